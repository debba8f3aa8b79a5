package builtin

import (
	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/array/fourier"
	"github.com/blazar-lang/blazar/internal/quasar/value"
)

func fourierRows() []row {
	return []row{
		{"fft1(x: numbers)", transform(1, forward), "The transform of each row, or of a column, unscaled. Any size takes O(n log n)."},
		{"fft2(x: numbers)", transform(2, forward), "The two-dimensional transform of each channel."},
		{"fft3(x: numbers)", transform(3, forward), "The three-dimensional transform."},
		{"ifft1(x: numbers)", transform(1, inverse), "The inverse of fft1."},
		{"ifft2(x: numbers)", transform(2, inverse), "The inverse of fft2."},
		{"ifft3(x: numbers)", transform(3, inverse), "The inverse of fft3."},
		{"irealfft1(x: numbers)", transform(1, realInverse), "The real part of ifft1."},
		{"irealfft2(x: numbers)", transform(2, realInverse), "The real part of ifft2."},
		{"irealfft3(x: numbers)", transform(3, realInverse), "The real part of ifft3."},
	}
}

type direction int

const (
	forward direction = iota
	inverse
	realInverse
)

func transform(rank int, way direction) func(call) (value.Value, error) {
	return func(c call) (value.Value, error) {
		x := c.array(0)
		result, err := withParts(x, value.ComplexOf(c.Scalar()))
		first := 0
		if rank == 1 && x.Extent(1) > 1 {
			first = 1
		}
		for d := first; err == nil && d < first+rank; d++ {
			err = fourier.Transform(result, d, way != forward)
		}
		if err == nil && way == realInverse {
			result, err = withParts(result, c.Scalar())
		}
		return arrayResult(result, err)
	}
}

// withParts copies an array into float or complex elements, adding or dropping imaginary parts.
func withParts(a *array.Array, elem array.Elem) (*array.Array, error) {
	result, err := array.New(elem, a.Shape()...)
	if err != nil {
		return nil, err
	}
	var converted []float64
	done := 0
	for _, block := range a.Reals() {
		converted = converted[:0]
		switch {
		case a.Elem().IsComplex() == elem.IsComplex():
			converted = append(converted, block...)
		case elem.IsComplex():
			for _, x := range block {
				converted = append(converted, x, 0)
			}
		default:
			for i := 0; i < len(block); i += 2 {
				converted = append(converted, block[i])
			}
		}
		result.SetReals(done, converted)
		done += len(converted)
	}
	return result, nil
}
