package numeric

import (
	"math"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/kernel"
)

// constant returns a real number of the type of like's parts.
func constant(b *ir.Builder, like Term, n int) Term {
	return Term{Elem: like.Elem.Part(), Re: b.Convert(like.Re.Type, b.Int(n))}
}

// with returns another real value of x's type.
func (x Term) with(value *ir.Value) Term { return Term{Elem: x.Elem, Re: value} }

// choose selects between two values of one type.
func choose(b *ir.Builder, condition *ir.Value, x, y Term) Term {
	return x.with(b.Select(condition, x.Re, y.Re)).withIm(func() *ir.Value { return b.Select(condition, x.Im, y.Im) })
}

// compare applies OpEq, OpLt or OpLe to real numbers. Of two integers, only one need be unsigned.
func compare(b *ir.Builder, op ir.Op, x, y Term) *ir.Value {
	if x.Elem != array.Uint64 && y.Elem != array.Uint64 {
		return b.Binary(op, x.Re, y.Re)
	}
	unsigned := b.Binary(op, flipSign(b, x.Re), flipSign(b, y.Re))
	switch {
	case x.Elem != array.Uint64:
		return b.Select(isNegative(b, x.Re), b.Bool(op != ir.OpEq), unsigned)
	case y.Elem != array.Uint64:
		return b.And(b.Not(isNegative(b, y.Re)), unsigned)
	default:
		return unsigned
	}
}

func less(b *ir.Builder, x, y Term) *ir.Value { return compare(b, ir.OpLt, x, y) }

func atMost(b *ir.Builder, x, y Term) *ir.Value { return compare(b, ir.OpLe, x, y) }

func equal(b *ir.Builder, x, y Term) *ir.Value {
	return b.And(compare(b, ir.OpEq, x, y), b.Eq(imaginary(b, x), imaginary(b, y)))
}

func minimum(b *ir.Builder, x, y Term) Term {
	if x.Elem == array.Uint64 {
		return choose(b, less(b, x, y), x, y)
	}
	return x.with(b.Min(x.Re, y.Re))
}

func maximum(b *ir.Builder, x, y Term) Term {
	if x.Elem == array.Uint64 {
		return choose(b, less(b, y, x), x, y)
	}
	return x.with(b.Max(x.Re, y.Re))
}

func clamp(b *ir.Builder, x []Term) Term {
	low, high := constant(b, x[0], 0), x[len(x)-1]
	if len(x) == 3 {
		low = x[1]
	}
	return maximum(b, minimum(b, x[0], high), low)
}

func saturate(b *ir.Builder, x Term) Term {
	return minimum(b, maximum(b, x, constant(b, x, 0)), constant(b, x, 1))
}

func absolute(b *ir.Builder, x Term) Term {
	switch {
	case x.Im != nil:
		return Real(b.Math(ir.Hypot, x.Re, x.Im))
	case x.Elem == array.Uint64:
		return x
	default:
		return x.with(b.Abs(x.Re))
	}
}

// sign leaves zeros and NaN as they are.
func sign(b *ir.Builder, x Term) Term {
	zero := constant(b, x, 0)
	return choose(b, less(b, zero, x), constant(b, x, 1), choose(b, less(b, x, zero), constant(b, x, -1), x))
}

// round adds the float just below one half: adding one half itself would round that very float up to 1.
func round(b *ir.Builder, x Term) Term {
	half := b.Const(x.Re.Type, ir.FloatBits(x.Re.Type, 0.5)-1)
	return Real(b.Trunc(b.Add(x.Re, kernel.CopySign(b, half, x.Re))))
}

func fraction(b *ir.Builder, x Term) Term { return Real(b.Sub(x.Re, b.Floor(x.Re))) }

func remainder(b *ir.Builder, x, y Term) Term {
	switch {
	case x.Elem.IsFloat():
		return Real(b.Math(ir.Fmod, x.Re, y.Re))
	case x.Elem != array.Uint64:
		return Real(b.Rem(x.Re, y.Re))
	}
	// Half of x is safe to divide as signed, and leaves a remainder below 2y.
	one := constant(b, x, 1).Re
	quotient := b.Shl(b.Div(b.ShrU(x.Re, one), y.Re), one)
	rest := choose(b, isNegative(b, y.Re), x, x.with(b.Sub(x.Re, b.Mul(quotient, y.Re))))
	return choose(b, Truth(b, y), choose(b, less(b, rest, y), rest, subtract(b, rest, y)), y)
}

func periodize(b *ir.Builder, i, n Term) Term {
	if i.Elem == array.Int32 {
		return Real(b.Wrap(i.Re, n.Re))
	}
	rest := remainder(b, i, n)
	return choose(b, less(b, rest, constant(b, i, 0)), add(b, rest, n), rest)
}

func mirror(b *ir.Builder, i, n Term) Term {
	if i.Elem == array.Int32 {
		return Real(b.Mirror(i.Re, n.Re))
	}
	period := add(b, n, n)
	rest := remainder(b, absolute(b, i), period)
	return choose(b, less(b, rest, n), rest, subtract(b, subtract(b, period, constant(b, i, 1)), rest))
}

func lerp(b *ir.Builder, x []Term) Term {
	t := x[2]
	return add(b, multiply(b, x[0], subtract(b, constant(b, t, 1), t)), multiply(b, x[1], t))
}

func either(b *ir.Builder, x []Term) Term {
	condition, then, otherwise := Truth(b, x[0]), x[1], x[2]
	if then.Im == nil && otherwise.Im == nil {
		return then.with(b.Select(condition, then.Re, otherwise.Re))
	}
	return makeComplex(b, []Term{
		Real(b.Select(condition, then.Re, otherwise.Re)), Real(b.Select(condition, imaginaryPart(b, then).Re, imaginaryPart(b, otherwise).Re)),
	})
}

// nextPowerOfTwo rounds a float's significand up into its exponent, and fills the bits below the highest of an integer less 1.
func nextPowerOfTwo(b *ir.Builder, x Term) Term {
	t, one := x.Re.Type, constant(b, x, 1).Re
	if t.IsFloat() {
		word, significand := ir.I32, int64(1<<23-1)
		if t == ir.F64 {
			word, significand = ir.I64, 1<<52-1
		}
		up := b.And(b.Add(b.Bitcast(word, b.Greater(x.Re, one)), b.IntOf(word, significand)), b.IntOf(word, ^significand))
		return x.with(b.Select(isNaN(b, x), x.Re, b.Bitcast(t, up)))
	}
	bits := b.Sub(b.Max(x.Re, one), one)
	for shift := int64(1); shift < int64(8*x.Elem.Size()); shift *= 2 {
		bits = b.Or(bits, b.Shr(bits, b.IntOf(t, shift)))
	}
	return x.with(b.Add(bits, one))
}

func hypotenuse(b *ir.Builder, x, y Term) Term { return absolute(b, makeComplex(b, []Term{x, y})) }

func shiftRight(b *ir.Builder, x, n Term) Term {
	if x.Elem == array.Uint64 {
		return x.with(b.ShrU(x.Re, n.Re))
	}
	return x.with(b.Shr(x.Re, n.Re))
}

func toInt(b *ir.Builder, x Term) Term {
	if x.Elem.IsInteger() {
		x = saturated(b, x, array.Int32)
	}
	return Real(b.Convert(ir.I32, x.Re))
}

func reciprocalRoot(b *ir.Builder, x Term) Term {
	return divide(b, constant(b, x, 1), squareRoot(b, x))
}

func factorial(b *ir.Builder, n Term) Term {
	return Real(b.Math(ir.Gamma, add(b, n, constant(b, n, 1)).Re))
}

// anyPart reports whether a test holds for either part of x.
func anyPart(b *ir.Builder, x Term, test func(part *ir.Value) *ir.Value) *ir.Value {
	return b.Or(test(x.Re), test(imaginary(b, x)))
}

func isNaN(b *ir.Builder, x Term) *ir.Value {
	return anyPart(b, x, func(part *ir.Value) *ir.Value { return b.Ne(part, part) })
}

func isInfinite(b *ir.Builder, x Term) *ir.Value {
	return anyPart(b, x, func(part *ir.Value) *ir.Value { return b.Eq(b.Abs(part), b.Float(part.Type, math.Inf(1))) })
}

func isFinite(b *ir.Builder, x Term) *ir.Value {
	return b.Not(anyPart(b, x, func(part *ir.Value) *ir.Value {
		return b.Not(b.Lt(b.Abs(part), b.Float(part.Type, math.Inf(1))))
	}))
}

func unequal(b *ir.Builder, x, y Term) *ir.Value { return b.Not(equal(b, x, y)) }

func isZero(b *ir.Builder, x Term) *ir.Value { return b.Not(Truth(b, x)) }
