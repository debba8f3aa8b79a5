//go:build unix

package kaldiio

import (
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

// evict drops the whole pages within a part of a mapped file.
func evict(data []byte) {
	page := os.Getpagesize()
	skip := int(-uintptr(unsafe.Pointer(unsafe.SliceData(data))) % uintptr(page))
	if size := (len(data) - skip) / page * page; size > 0 {
		_ = unix.Madvise(data[skip:skip+size], unix.MADV_DONTNEED) // only advice
	}
}
