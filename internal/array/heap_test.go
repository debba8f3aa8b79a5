package array

import (
	"errors"
	"runtime"
	"testing"
)

func TestCheckHeapCountsOnlyWhatIsAlive(t *testing.T) {
	const size = 96 << 20
	runtime.GC()
	capacity := heapMetric("/memory/classes/heap/objects:bytes")*4/3 + size
	approvedHeap.Store(0)
	block := make([]byte, size)
	if err := checkHeap(func() int64 { return capacity }); !errors.Is(err, ErrOutOfMemory) {
		t.Errorf("a full heap: got %v", err)
	}
	runtime.KeepAlive(block)
	if err := checkHeap(func() int64 { return capacity }); err != nil {
		t.Errorf("a heap of garbage: got %v", err)
	}
}
