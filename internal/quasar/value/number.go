package value

import (
	"math"

	"github.com/blazar-lang/blazar/internal/array"
)

// Cast converts a number as a store into an array does: towards zero, saturating, and keeping the
// real part of a complex number.
func Cast(v Value, elem array.Elem) Value {
	switch {
	case elem.IsComplex():
		return Complex(elem, v.Complex())
	case elem.IsFloat():
		return Scalar(elem, v.Float())
	}
	x, span := v.Float(), math.Ldexp(1, 8*elem.Size())
	if x != x {
		x = 0
	}
	if elem.IsUnsigned() {
		return Value{kind: NumberKind, elem: elem, bits: uint64(max(0, min(x, span-1)))}
	}
	return Value{kind: NumberKind, elem: elem, bits: uint64(int64(max(-span/2, min(x, span/2-1))))}
}
