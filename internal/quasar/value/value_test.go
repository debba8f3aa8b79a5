package value

import (
	"math"
	"strings"
	"testing"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/quasar/numeric"
	"github.com/blazar-lang/blazar/internal/quasar/syntax"
	"github.com/blazar-lang/blazar/internal/source"
)

func TestTypesPrintAsTheyAreWritten(t *testing.T) {
	for _, text := range strings.Fields(`int uint8 scalar cscalar string object ?? vec cmat cube{4} cube{:}[int] ivec2
		cvec3 mat2x3 cube(:,:,3) vec[uint8](4) vec[mat[??]]`) {
		written, err := syntax.ParseType(source.NewFile("test.q", text))
		if err != nil {
			t.Fatal(err)
		}
		if got, err := EvalType(written, nil, array.Float32); err != nil || got.String() != text {
			t.Errorf("%s gives %v, %v", text, got, err)
		}
	}
	for _, name := range []string{"vec0", "vec33", "mat2", "vector", "format", "xvec2"} {
		if got := BuiltinType(name, array.Float32); got != nil {
			t.Errorf("%s is the type %s", name, got)
		}
	}
}

func TestElementsAgreeWithPackageNumeric(t *testing.T) {
	samples := []Value{Int(-1), Int(math.MaxInt32), Int(16777217), Scalar(array.Float32, -2.5), Scalar(array.Float64, 1e300)}
	for elem := array.Int8; elem <= array.Complex128; elem++ {
		a, err := NewArray(elem, 1)
		if err != nil {
			t.Fatal(err)
		}
		for _, v := range samples {
			SetAt(a, 0, v)
			want, err := numeric.Convert(v.Number(), elem, numeric.Saturating)
			if got := At(a, 0); err != nil || got.Number() != want || !got.Same(OfNumber(want)) {
				t.Errorf("%v stored as %v reads as %v, want %v (%v)", v, elem, got, OfNumber(want), err)
			}
		}
	}
}

func TestDecimalRangesKeepTheirEnd(t *testing.T) {
	for _, scalar := range []array.Elem{array.Float32, array.Float64} {
		tenths := func(n int) Value { return Scalar(scalar, float64(n)/10) }
		for first := -50; first < 50; first++ {
			for count := 1; count < 50; count++ {
				if r, err := NewRange(tenths(first), tenths(3), tenths(first+3*(count-1)), scalar); err != nil || r.Count != count {
					t.Fatalf("%v from %d tenths: %d elements, want %d (%v)", scalar, first, r.Count, count, err)
				}
			}
		}
	}
}
