package prefault

import (
	"runtime"
	"syscall"
	"unsafe"
)

// marker is too large for a size class, so it lies where the heap is about to grow.
var marker *[40 << 10]byte

func init() {
	const populateWrite, length = 23, 2 << 20 // MADV_POPULATE_WRITE, since Linux 5.14
	if runtime.GOMAXPROCS(0) > 1 {
		marker = new([40 << 10]byte)
		start := uintptr(unsafe.Pointer(marker)) &^ uintptr(syscall.Getpagesize()-1)
		go func() { _, _, _ = syscall.Syscall(syscall.SYS_MADVISE, start, length, populateWrite) }()
	}
}
