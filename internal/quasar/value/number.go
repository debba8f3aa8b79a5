package value

import (
	"math"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/quasar/numeric"
	"github.com/blazar-lang/blazar/internal/quasar/syntax"
)

// OfNumber returns n as a value.
func OfNumber(n numeric.Number) Value {
	switch {
	case n.Elem == array.Float32:
		return ofFloat32(math.Float32frombits(uint32(n.Re)))
	case n.Elem.IsComplex():
		return Complex(n.Elem, n.Complex128())
	default:
		return number(n.Elem, uint64(n.Re))
	}
}

func ofFloat32(x float32) Value {
	return Value{tag: float32Tag, bits: math.Float64bits(float64(x))}
}

// Number returns the number that v is.
func (v Value) Number() numeric.Number {
	switch {
	case v.Elem() == array.Float32:
		return numeric.Number{Elem: v.Elem(), Re: ir.Bits(math.Float32bits(float32(math.Float64frombits(v.bits))))}
	case v.Elem().IsComplex():
		return numeric.Complex(v.Elem().Part(), v.Complex())
	default:
		return numeric.Number{Elem: v.Elem(), Re: ir.Bits(v.bits)}
	}
}

// Cast converts a number as a store into an array does: towards zero and saturating. Where elem is
// real it keeps the real part.
func Cast(v Value, elem array.Elem) Value {
	switch {
	case v.Elem() == elem:
		return v
	case v.Elem() == array.Int32 && elem.IsFloat():
		return Scalar(elem, float64(v.Int()))
	case v.Elem().IsComplex() && !elem.IsComplex():
		v = Scalar(v.Elem().Part(), v.Float())
	}
	n, err := numeric.Convert(v.Number(), elem, numeric.Saturating)
	if err != nil {
		panic(err)
	}
	return OfNumber(n)
}

// Overflow returns what the mode of a number type says about conversions to it.
func Overflow(mode syntax.Mode) numeric.Overflow {
	switch mode {
	case syntax.Checked:
		return numeric.Checked
	case syntax.Unchecked:
		return numeric.Unchecked
	default:
		return numeric.Saturating
	}
}
