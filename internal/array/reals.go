package array

import "iter"

// realsBlock is the most numbers in a block of Reals. It is even, so no complex element is split.
const realsBlock = 1024

// Reals yields the numbers of an array in order as blocks of float64, each with its position, so that
// one loop serves every element type. A complex element is two numbers. A block is read-only, and
// valid until the next one.
func (a *Array) Reals() iter.Seq2[int, []float64] {
	return func(yield func(int, []float64) bool) {
		count := a.length * a.elem.Size() / a.elem.Part().Size()
		buffer := make([]float64, min(count, realsBlock))
		for start := 0; start < count; start += realsBlock {
			block := buffer[:min(count-start, realsBlock)]
			a.CopyReals(block, start)
			if !yield(start, block) {
				return
			}
		}
	}
}

// CopyReals fills dst with the array's numbers from position start on. A complex element is two numbers.
func (a *Array) CopyReals(dst []float64, start int) { wideners[a.elem.Part()](a, dst, start) }

var wideners = [...]func(a *Array, dst []float64, start int){
	Int8: widen[int8], Uint8: widen[uint8], Int16: widen[int16], Uint16: widen[uint16],
	Int32: widen[int32], Uint32: widen[uint32], Int64: widen[int64], Uint64: widen[uint64],
	Float32: widen[float32], Float64: widen[float64],
}

func widen[T Real](a *Array, dst []float64, start int) {
	for i, x := range Read[T](a)[start:][:len(dst)] {
		dst[i] = float64(x)
	}
}

// SetReals stores numbers from position start on, in an array of floats or complex numbers.
func (a *Array) SetReals(start int, src []float64) {
	switch a.elem.Part() {
	case Float64:
		copy(Write[float64](a)[start:], src)
	case Float32:
		dst := Write[float32](a)[start:][:len(src)]
		for i, x := range src {
			dst[i] = float32(x)
		}
	default:
		panic("array: SetReals on " + a.elem.String())
	}
}

// Copy returns a new array with the same elements.
func (a *Array) Copy() (*Array, error) {
	result, err := New(a.elem, a.shape...)
	if err == nil {
		copy(Overwrite[uint8](result), Read[uint8](a))
	}
	return result, err
}
