// Package kerneltest has what the tests of the matrix product and the FFT share: data and comparison.
package kerneltest

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/ir"
)

// Elems are the element types that the builders take.
var Elems = []array.Elem{array.Float32, array.Float64, array.Complex64, array.Complex128}

// Random returns a vector of numbers between -1 and 1.
func Random(t testing.TB, random *rand.Rand, elem array.Elem, count int) *array.Array {
	t.Helper()
	a, err := array.New(elem, count)
	if err != nil {
		t.Fatal(err)
	}
	reals := make([]float64, count*elem.Size()/elem.Part().Size())
	for i := range reals {
		reals[i] = 2*random.Float64() - 1
	}
	a.SetReals(0, reals)
	return a
}

// Numbers returns the elements of an array.
func Numbers(a *array.Array) []complex128 {
	var reals []float64
	for _, block := range a.Reals() {
		reals = append(reals, block...)
	}
	numbers := make([]complex128, a.Len())
	for i := range numbers {
		if a.Elem().IsComplex() {
			numbers[i] = complex(reals[2*i], reals[2*i+1])
		} else {
			numbers[i] = complex(reals[i], 0)
		}
	}
	return numbers
}

// Extents adds a parameter for each size, and returns it, or the size itself if it is at most fixed.
func Extents(b *ir.Builder, fixed int, sizes ...int) []*ir.Value {
	extents := make([]*ir.Value, len(sizes))
	for i, size := range sizes {
		if extents[i] = b.BoundedParam(ir.I32, ir.Range{Max: array.MaxNumbers}); size <= fixed {
			extents[i] = b.Int(size)
		}
	}
	return extents
}

// Compare fails the test unless each element is within so many roundings of the largest wanted one, or of 1.
func Compare(t testing.TB, name string, got *array.Array, want []complex128, roundings float64) {
	t.Helper()
	tolerance := roundings * 0x1p-24
	if got.Elem().Part() == array.Float64 {
		tolerance = roundings * 0x1p-53
	}
	largest := 1.0
	for _, z := range want {
		largest = max(largest, cmplx.Abs(z))
	}
	for i, z := range Numbers(got) {
		if distance := cmplx.Abs(z - want[i]); math.IsNaN(distance) || distance > tolerance*largest {
			t.Fatalf("%s: element %d is %v, want %v", name, i, z, want[i])
		}
	}
}

// Best is a benchmark loop that also reports its fastest round, which a busy machine disturbs least.
func Best(b *testing.B, round func()) {
	best := time.Duration(math.MaxInt64)
	for b.Loop() {
		start := time.Now()
		round()
		best = min(best, time.Since(start))
	}
	b.ReportMetric(best.Seconds()*1e6, "best-µs")
}
