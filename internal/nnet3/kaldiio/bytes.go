package kaldiio

import "unsafe"

// bytesOf returns the memory of some numbers. Like the rest of Blazar, it assumes a little-endian processor.
func bytesOf[T number](data []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(data))), len(data)*sizeOf[T]())
}

type number interface {
	uint8 | uint16 | int32 | float32 | float64
}

func sizeOf[T number]() int { return int(unsafe.Sizeof(T(0))) }

func floatsIn(data []byte) []float32 {
	return unsafe.Slice((*float32)(unsafe.Pointer(unsafe.SliceData(data))), len(data)/4)
}
