package fourier

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/blazar-lang/blazar/internal/array"
)

func noise(t *testing.T, shape ...int) *array.Array {
	a, err := array.New(array.Complex128, shape...)
	if err != nil {
		t.Fatal(err)
	}
	random := rand.New(rand.NewPCG(1, 2))
	for i := range 2 * a.Len() {
		array.Write[float64](a)[i] = random.NormFloat64()
	}
	return a
}

func near(a, b complex128) bool { return cmplx.Abs(a-b) < 1e-9 }

func TestAgreesWithTheDefinition(t *testing.T) {
	for _, n := range []int{0, 1, 2, 3, 16, 31, 37, 60, 74, 257} {
		a := noise(t, 2, n, 3)
		input := slices.Clone(array.Read[complex128](a))
		want := make([]complex128, len(input))
		for i := range want {
			outer, k, inner := i/(3*n), i/3%n, i%3
			for j := range n {
				want[i] += input[(outer*n+j)*3+inner] * cmplx.Rect(1, -2*math.Pi*float64(j*k)/float64(n))
			}
		}
		if err := Transform(a, 1, false); err != nil || !slices.EqualFunc(array.Read[complex128](a), want, near) {
			t.Errorf("%d points are wrong (%v)", n, err)
		}
	}
}

func TestInverseUndoesForward(t *testing.T) {
	a := noise(t, 8191, 10)
	input := slices.Clone(array.Read[complex128](a))
	for _, inverse := range []bool{false, true} {
		for dimension := range 3 {
			if err := Transform(a, dimension, inverse); err != nil {
				t.Fatal(err)
			}
		}
		if slices.EqualFunc(array.Read[complex128](a), input, near) != inverse {
			t.Errorf("wrong after the pass with inverse = %t", inverse)
		}
	}
}
