package datafile

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/bits"
	"unsafe"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/array/cores"
)

// NewArray returns an array for a caller that sets every element, with its bytes.
func NewArray(elem array.Elem, shape ...int) (*array.Array, []byte, error) {
	count, err := array.Count(elem, shape)
	if err != nil {
		return nil, nil, err
	}
	storage, err := array.AllocateUninitialised(count * elem.Size())
	if err != nil {
		return nil, nil, err
	}
	a := array.Over(storage, elem, shape...)
	return a, array.Overwrite[uint8](a), nil
}

// As returns the same memory as numbers of another type.
func As[To, From array.Real](data []From) []To {
	var to To
	var from From
	return unsafe.Slice((*To)(unsafe.Pointer(unsafe.SliceData(data))), uintptr(len(data))*unsafe.Sizeof(from)/unsafe.Sizeof(to))
}

// Swap reverses the bytes of each number of the given size.
func Swap(data []byte, size int) {
	switch size {
	case 2:
		const low = 0x00ff00ff00ff00ff
		for ; len(data) >= 8; data = data[8:] {
			x := binary.LittleEndian.Uint64(data)
			binary.LittleEndian.PutUint64(data, x&low<<8|x>>8&low)
		}
		numbers := As[uint16](data)
		for i, x := range numbers {
			numbers[i] = bits.ReverseBytes16(x)
		}
	case 4:
		numbers := As[uint32](data)
		for i, x := range numbers {
			numbers[i] = bits.ReverseBytes32(x)
		}
	case 8:
		numbers := As[uint64](data)
		for i, x := range numbers {
			numbers[i] = bits.ReverseBytes64(x)
		}
	}
}

// Half returns the value of a 16-bit float.
func Half(half uint16) float32 {
	sign, rest := uint32(half&0x8000)<<16, uint32(half&0x7fff)
	switch {
	case rest >= 0x7c00:
		return math.Float32frombits(sign | 0x7f800000 | rest<<13)
	case rest >= 0x400:
		return math.Float32frombits(sign | (rest<<13 + (127-15)<<23))
	default:
		return math.Float32frombits(sign | math.Float32bits(float32(rest)*0x1p-24))
	}
}

// Halves returns the Float32 values of a Uint16 array that holds 16-bit floats.
func Halves(a *array.Array) (*array.Array, error) {
	result, data, err := NewArray(array.Float32, a.Shape()...)
	if err != nil {
		return nil, err
	}
	to, from := As[float32](data), array.Read[uint16](a)
	cores.Spans(len(from), 4, func(start, end int) {
		for i := start; i < end; i++ {
			to[i] = Half(from[i])
		}
	})
	return result, nil
}

// Convert returns a if its elements have the type elem, and otherwise a copy. Towards an integer type it
// rounds and clips, and NaN gives 0. Complex numbers convert to complex numbers only.
func Convert(a *array.Array, elem array.Elem) (*array.Array, error) {
	if a.Elem() == elem {
		return a, nil
	}
	if a.Elem().IsComplex() != elem.IsComplex() {
		return nil, fmt.Errorf("cannot convert %s numbers to %s", a.Elem(), elem)
	}
	result, to, err := NewArray(elem, a.Shape()...)
	if err != nil {
		return nil, err
	}
	from, fromSize := array.Read[uint8](a), a.Elem().Size()
	cores.Spans(a.Len(), elem.Size(), func(start, end int) {
		start += convertVectors(to[start*elem.Size():end*elem.Size()], elem, from[start*fromSize:], a.Elem())
		converters[a.Elem().Part()](to[start*elem.Size():end*elem.Size()], elem.Part(), from[start*fromSize:end*fromSize])
	})
	return result, nil
}

var converters = [...]func(to []byte, elem array.Elem, from []byte){
	array.Int8: convert[int8], array.Uint8: convert[uint8], array.Int16: convert[int16], array.Uint16: convert[uint16],
	array.Int32: convert[int32], array.Uint32: convert[uint32], array.Int64: convert[int64], array.Uint64: convert[uint64],
	array.Float32: convert[float32], array.Float64: convert[float64],
}

func convert[From array.Real](to []byte, elem array.Elem, data []byte) {
	switch from := As[From](data); elem {
	case array.Float32:
		cast(As[float32](to), from)
	case array.Float64:
		cast(As[float64](to), from)
	case array.Int8:
		round(As[int8](to), from, math.MinInt8, math.MaxInt8)
	case array.Uint8:
		round(to, from, 0, math.MaxUint8)
	case array.Int16:
		round(As[int16](to), from, math.MinInt16, math.MaxInt16)
	case array.Uint16:
		round(As[uint16](to), from, 0, math.MaxUint16)
	case array.Int32:
		round(As[int32](to), from, math.MinInt32, math.MaxInt32)
	case array.Uint32:
		round(As[uint32](to), from, 0, math.MaxUint32)
	case array.Int64:
		round(As[int64](to), from, math.MinInt64, math.MaxInt64)
	default:
		round(As[uint64](to), from, 0, math.MaxUint64)
	}
}

func cast[To, From array.Real](to []To, from []From) {
	to = to[:len(from)]
	for i, x := range from {
		to[i] = To(x)
	}
}

func round[To, From array.Real](to []To, from []From, low, high To) {
	to = to[:len(from)]
	const half = 0.5 - 0x1p-54 // a half itself would carry into the last bit of some
	bottom, top, isWhole := float64(low), float64(high), From(1)/2 == 0
	for i, number := range from {
		switch x := float64(number); {
		case x >= top:
			to[i] = high
		case x <= bottom:
			to[i] = low
		case isWhole: // a float64 may not hold it
			to[i] = To(number)
		case x >= 0:
			to[i] = To(x + half)
		case x < 0:
			to[i] = To(x - half)
		default:
			to[i] = 0
		}
	}
}

// Gather copies count items of a size in bytes. They lie toStep and fromStep bytes apart, and the first
// comes from the position at, so that fromStep may be negative.
func Gather(to []byte, toStep int, from []byte, at, fromStep, count, size int) {
	switch {
	case toStep == size && fromStep == size:
		copy(to[:count*size], from[at:])
	case size == 1:
		for i := range count {
			to[i*toStep] = from[at+i*fromStep]
		}
	case size == 2:
		for i := range count {
			*(*[2]byte)(to[i*toStep:]) = [2]byte(from[at+i*fromStep:])
		}
	case size == 3:
		for i := range count {
			*(*[3]byte)(to[i*toStep:]) = [3]byte(from[at+i*fromStep:])
		}
	case size == 4:
		for i := range count {
			*(*[4]byte)(to[i*toStep:]) = [4]byte(from[at+i*fromStep:])
		}
	default:
		for i := range count {
			copy(to[i*toStep:][:size], from[at+i*fromStep:])
		}
	}
}
