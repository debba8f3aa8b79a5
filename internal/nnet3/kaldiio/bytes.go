package kaldiio

import "unsafe"

// bytesOf returns the memory of some floats. Like the rest of Blazar, it assumes a little-endian processor.
func bytesOf(data []float32) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(data))), 4*len(data))
}
