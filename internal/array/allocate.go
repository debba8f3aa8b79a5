package array

import "unsafe"

// alignment keeps vector accesses at the start of an array within one cache line.
const alignment = 64

// Allocate returns zeroed storage.
func Allocate(size int) (*Storage, error) {
	if size < alignment {
		words := make([]uint64, size/8+1)
		return &Storage{unsafe.Slice((*byte)(unsafe.Pointer(&words[0])), len(words)*8)[:size]}, nil
	}
	bytes := make([]byte, size+alignment)
	skip := int(-uintptr(unsafe.Pointer(&bytes[0])) % alignment)
	return &Storage{bytes[skip : skip+size]}, nil
}
