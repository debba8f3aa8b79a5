package array

import (
	"math"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
)

func TestAllocateIsZeroedAndAligned(t *testing.T) {
	var group sync.WaitGroup
	for _, size := range []int{0, 1, 63, 64, 65, 1000, largeSize, 5<<20 + 3} {
		group.Go(func() {
			for range 4 {
				storage, err := Allocate(size)
				if err != nil {
					t.Error(err)
					return
				}
				bytes := storage.Acquire(ForWrite)
				if len(bytes) != size || slices.ContainsFunc(bytes, func(b byte) bool { return b != 0 }) {
					t.Errorf("%d bytes: got %d, or not all zero", size, len(bytes))
				}
				if storage.Address()%8 != 0 || size >= alignment && storage.Address()%alignment != 0 {
					t.Errorf("%d bytes start at %#x", size, storage.Address())
				}
				for i := range bytes {
					bytes[i] = 1
				}
			}
		})
	}
	group.Wait()
}

func TestBudgetRefusesWhatDoesNotFit(t *testing.T) {
	b := budget{capacity: func() int64 { return 1e9 }}
	if err := b.reserve(5e8); err != nil {
		t.Fatal(err)
	}
	for _, size := range []int64{2e9, math.MaxInt64} {
		if err := b.reserve(size); err == nil || !strings.Contains(err.Error(), "out of memory: cannot allocate") {
			t.Errorf("reserving %d bytes: got %v", size, err)
		}
	}
}

func TestBudgetNoticesManySmallBlocks(t *testing.T) {
	b := budget{capacity: func() int64 { return 0 }}
	for range probeInterval / largeSize {
		if b.reserve(largeSize) != nil {
			return
		}
	}
	t.Error("a full machine was never noticed")
}

func TestGarbageIsCollectedEarly(t *testing.T) {
	const size = 32 << 20
	live, err := Allocate(8 * size)
	if err != nil {
		t.Fatal(err)
	}
	for range 6 {
		if _, err := Allocate(size); err != nil {
			t.Fatal(err)
		}
		if heap := heapMetric("/memory/classes/heap/objects:bytes"); heap > 10*size {
			t.Fatalf("the heap holds %s", formatBytes(heap))
		}
	}
	runtime.KeepAlive(live)
}

func TestRealsCoverEveryNumber(t *testing.T) {
	a, err := New(Complex64, 3, 700)
	if err != nil {
		t.Fatal(err)
	}
	want := make([]float64, 2*a.Len())
	for i := range want {
		want[i] = float64(i)
	}
	a.SetReals(0, want)
	copied, err := a.Copy()
	if err != nil {
		t.Fatal(err)
	}
	got := make([]float64, len(want))
	for start, block := range copied.Reals() {
		copy(got[start:], block)
	}
	if !slices.Equal(got, want) || Read[complex64](copied)[1] != 2+3i {
		t.Error("numbers changed between SetReals and Reals")
	}
}
