package array

import (
	"math"
	"unsafe"

	"golang.org/x/sys/windows"
)

var globalMemoryStatus = windows.NewLazySystemDLL("kernel32.dll").NewProc("GlobalMemoryStatusEx")

// memoryStatus is MEMORYSTATUSEX.
type memoryStatus struct {
	length, _     uint32
	physical, _   uint64
	_, commitLeft uint64
	_             [3]uint64
}

// heapCapacity returns the machine's memory, or less if Windows would not commit that much to the heap.
func heapCapacity() int64 {
	status := memoryStatus{length: uint32(unsafe.Sizeof(memoryStatus{}))}
	if ok, _, _ := globalMemoryStatus.Call(uintptr(unsafe.Pointer(&status))); uint32(ok) == 0 {
		return math.MaxInt64
	}
	committed := heapMetric("/memory/classes/total:bytes") - heapMetric("/memory/classes/heap/released:bytes")
	return min(int64(status.physical), int64(status.commitLeft)+committed)
}

func adviseHugePages([]byte) {}
