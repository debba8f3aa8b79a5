//go:build unix

package kaldiio

import (
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

// mapFile returns the bytes of a file for the life of the process, or nil if it cannot be mapped.
func mapFile(file *os.File, size int64) []byte {
	data, _ := unix.Mmap(int(file.Fd()), 0, int(size), unix.PROT_READ, unix.MAP_PRIVATE) // not every file system can
	return data
}

// evict drops the whole pages within some memory. Those of a mapped file come back when they are read.
func evict(data []byte) {
	page := os.Getpagesize()
	skip := int(-uintptr(unsafe.Pointer(unsafe.SliceData(data))) % uintptr(page))
	if size := (len(data) - skip) / page * page; size > 0 {
		_ = unix.Madvise(data[skip:skip+size], unix.MADV_DONTNEED) // only advice
	}
}
