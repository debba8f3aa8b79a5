package array

import "unsafe"

// ElemOf returns the element type that stands for T.
func ElemOf[T Number]() Elem {
	switch any(*new(T)).(type) {
	case int8:
		return Int8
	case uint8:
		return Uint8
	case int16:
		return Int16
	case uint16:
		return Uint16
	case int32:
		return Int32
	case uint32:
		return Uint32
	case int64:
		return Int64
	case uint64:
		return Uint64
	case float32:
		return Float32
	case float64:
		return Float64
	case complex64:
		return Complex64
	default:
		return Complex128
	}
}

// Borrow returns an array whose memory is that of a slice, which must have as many elements as the shape. Compiled
// code takes two storages to be apart, so no other array in use may have that memory under another Storage.
func Borrow[T Number](data []T, shape []int) *Array {
	parts := &small{}
	parts.storage.bytes = unsafe.Slice((*byte)(unsafe.Pointer(&parts.words)), smallSize)[:0] // has an address of its own
	if len(data) > 0 {
		parts.storage.bytes = unsafe.Slice((*byte)(unsafe.Pointer(&data[0])), len(data)*int(unsafe.Sizeof(data[0])))
	}
	parts.array = Array{ElemOf[T](), append(parts.shape[:0], shape...), len(data), &parts.storage}
	return &parts.array
}
