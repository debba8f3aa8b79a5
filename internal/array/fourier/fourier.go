// Package fourier computes discrete Fourier transforms of any size along one dimension of an array.
// It serves the interpreter, and so is the independent check on the transforms that package kernel/fft compiles.
//
// Lines are transformed in float64 by gonum, whose time grows with the largest prime factor of the
// length. Lengths with a large one go through Bluestein's convolution, so every size takes O(n log n).
package fourier

import (
	"math"
	"math/bits"
	"math/cmplx"
	"runtime"
	"sync"

	"gonum.org/v1/gonum/dsp/fourier"

	"github.com/blazar-lang/blazar/internal/array"
)

const (
	// maxDirectFactor is about where Bluestein's two longer transforms become the cheaper way.
	maxDirectFactor = 31
	// minPerWorker is the elements that pay for a goroutine and its tables.
	minPerWorker = 1 << 15
	// scratchPerPoint bounds the bytes that one worker needs for each point of a line.
	scratchPerPoint = 320
)

// Transform replaces each line along a dimension of a complex array with its transform. The forward
// transform is unscaled, and the inverse divides by the length.
func Transform(a *array.Array, dimension int, inverse bool) error {
	length := a.Extent(dimension)
	if length < 2 || a.Len() == 0 {
		return nil
	}
	stride := 1
	for _, extent := range a.Shape()[dimension+1:] {
		stride *= extent
	}
	count := a.Len() / length
	workers := max(1, min(runtime.GOMAXPROCS(0), count, a.Len()/minPerWorker))
	if err := array.Reserve(workers * length * scratchPerPoint); err != nil {
		return err
	}
	var work func(first, end int)
	if a.Elem() == array.Complex64 {
		work = lines[complex64]{array.Write[complex64](a), length, stride, inverse}.transform
	} else {
		work = lines[complex128]{array.Write[complex128](a), length, stride, inverse}.transform
	}
	var group sync.WaitGroup
	for w := range workers {
		group.Go(func() { work(w*count/workers, (w+1)*count/workers) })
	}
	group.Wait()
	return nil
}

// lines is an array seen as runs of length elements that lie stride apart.
type lines[T complex64 | complex128] struct {
	data           []T
	length, stride int
	inverse        bool
}

func (l lines[T]) transform(first, end int) {
	forward := newPlan(l.length)
	line := make([]complex128, l.length)
	// The inverse is the conjugate of the forward transform of the conjugate.
	sign, scale := 1.0, 1.0
	if l.inverse {
		sign, scale = -1, 1/float64(l.length)
	}
	for index := first; index < end; index++ {
		data := l.data[index/l.stride*l.stride*l.length+index%l.stride:]
		for k := range line {
			z := complex128(data[k*l.stride])
			line[k] = complex(real(z), sign*imag(z))
		}
		forward(line)
		for k, z := range line {
			// Adding zero turns the negative zeros of conjugation back into plain ones.
			data[k*l.stride] = T(complex(scale*real(z), sign*scale*imag(z)+0))
		}
	}
}

// newPlan returns a function that transforms n points in place. It is not safe for concurrent use.
func newPlan(n int) func([]complex128) {
	rest := n
	for factor := 2; factor <= maxDirectFactor; factor++ {
		for rest%factor == 0 {
			rest /= factor
		}
	}
	if rest > 1 {
		return newBluestein(n)
	}
	direct := fourier.NewCmplxFFT(n)
	return func(line []complex128) { direct.Coefficients(line, line) }
}

// newBluestein uses 2jk = j² + k² - (k-j)², which makes the transform a convolution with a chirp.
func newBluestein(n int) func([]complex128) {
	size := 1 << bits.Len(uint(2*n-2))
	padded := fourier.NewCmplxFFT(size)
	chirp, filter, work := make([]complex128, n), make([]complex128, size), make([]complex128, size)
	for k := range chirp {
		// Reducing k² first keeps the angle accurate.
		chirp[k] = cmplx.Rect(1, -math.Pi*float64(k*k%(2*n))/float64(n))
		filter[k] = cmplx.Conj(chirp[k]) / complex(float64(size), 0)
		filter[(size-k)%size] = filter[k]
	}
	padded.Coefficients(filter, filter)
	return func(line []complex128) {
		for k, z := range line {
			work[k] = z * chirp[k]
		}
		clear(work[n:])
		padded.Coefficients(work, work)
		for k := range work {
			work[k] *= filter[k]
		}
		padded.Sequence(work, work)
		for k := range line {
			line[k] = work[k] * chirp[k]
		}
	}
}
