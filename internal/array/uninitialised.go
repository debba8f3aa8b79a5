package array

import "unsafe"

// mallocgc is the allocator behind make, which alone can skip the zeroing. The runtime keeps it open to linkname.
//
//go:linkname mallocgc runtime.mallocgc
func mallocgc(size uintptr, elementType unsafe.Pointer, needZero bool) unsafe.Pointer

// AllocateUninitialised is Allocate for a caller that sets every byte, on however many threads.
func AllocateUninitialised(size int) (*Storage, error) { return allocate(size, makeUninitialised) }

func makeUninitialised(n int) []byte {
	return unsafe.Slice((*byte)(mallocgc(uintptr(n), nil, false)), n)
}
