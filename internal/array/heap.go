package array

import (
	"fmt"
	"runtime/debug"
	"sync/atomic"
)

// approvedHeap is a size of the heap up to which CheckHeap need not ask the system again.
var approvedHeap atomic.Int64

// CheckHeap returns an error if the heap is about to outgrow the memory. Code that keeps making small objects calls
// it after every few megabytes of them, since running out is otherwise fatal.
func CheckHeap() error { return checkHeap(heapCapacity) }

func checkHeap(capacity func() int64) error {
	const objects = "/memory/classes/heap/objects:bytes"
	used := heapMetric(objects)
	if used < max(approvedHeap.Load(), probeInterval/2) {
		return nil
	}
	// The collector needs memory of its own to follow many small objects.
	limit := capacity()/8*7 - probeInterval/2
	if used > limit {
		debug.FreeOSMemory()
		if used = heapMetric(objects); used > limit/8*7 { // with less room, little but collecting would be done
			approvedHeap.Store(0)
			return fmt.Errorf("%w: the program's values take %s, and there is no room for more", ErrOutOfMemory, formatBytes(used))
		}
	}
	approvedHeap.Store(min(limit, used+probeInterval))
	return nil
}
