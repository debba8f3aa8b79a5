package numeric

import (
	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/kernel"
)

// This file has the operations that take both real and complex numbers. A real operand has no imaginary part
// to multiply by, which saves work and keeps infinities from turning into NaN.

func complexOf(re, im *ir.Value) Term { return Term{ComplexElem(re.Type.Storage()), re, im} }

func imaginary(b *ir.Builder, x Term) *ir.Value {
	if x.Im == nil {
		return b.Zero(x.Re.Type)
	}
	return x.Im
}

// eachPart applies one function to both parts.
func eachPart(x Term, f func(part *ir.Value) *ir.Value) Term {
	return x.with(f(x.Re)).withIm(func() *ir.Value { return f(x.Im) })
}

func negate(b *ir.Builder, x Term) Term { return eachPart(x, b.Neg) }

func conjugate(b *ir.Builder, x Term) Term {
	return x.withIm(func() *ir.Value { return b.Neg(x.Im) })
}

func add(b *ir.Builder, x, y Term) Term {
	switch re := b.Add(x.Re, y.Re); {
	case y.Im == nil:
		return Term{x.Elem, re, x.Im}
	case x.Im == nil:
		return complexOf(re, y.Im)
	default:
		return complexOf(re, b.Add(x.Im, y.Im))
	}
}

func subtract(b *ir.Builder, x, y Term) Term {
	re := b.Sub(x.Re, y.Re)
	if y.Im == nil {
		return Term{x.Elem, re, x.Im}
	}
	return complexOf(re, b.Sub(imaginary(b, x), y.Im))
}

func multiply(b *ir.Builder, x, y Term) Term {
	switch {
	case y.Im == nil:
		return eachPart(x, func(part *ir.Value) *ir.Value { return b.Mul(part, y.Re) })
	case x.Im == nil:
		return multiply(b, y, x)
	default:
		return complexOf(b.Sub(b.Mul(x.Re, y.Re), b.Mul(x.Im, y.Im)), b.Add(b.Mul(x.Re, y.Im), b.Mul(x.Im, y.Re)))
	}
}

// divide scales a complex divisor by its larger part (Smith's method), so that no square overflows.
func divide(b *ir.Builder, x, y Term) Term {
	if y.Im == nil {
		return eachPart(x, func(part *ir.Value) *ir.Value { return b.Div(part, y.Re) })
	}
	wide, one := b.Ge(b.Abs(y.Re), b.Abs(y.Im)), constant(b, y, 1).Re
	large, small := b.Select(wide, y.Re, y.Im), b.Select(wide, y.Im, y.Re)
	ratio := b.Select(b.Eq(small, b.Zero(small.Type)), small, b.Div(small, large))
	scaled := complexOf(b.Select(wide, one, ratio), b.Select(wide, ratio, one))
	return divide(b, multiply(b, x, conjugate(b, scaled)), Real(b.FMA(small, ratio, large)))
}

func angle(b *ir.Builder, x Term) Term { return Real(b.Math(ir.Atan2, imaginary(b, x), x.Re)) }

// squareRoot finds the larger part of a complex root, where nothing cancels, and divides for the other.
func squareRoot(b *ir.Builder, x Term) Term {
	if x.Im == nil {
		return Real(b.Sqrt(x.Re))
	}
	half := b.Float(x.Re.Type, 0.5)
	large := b.Sqrt(b.FMA(b.Abs(x.Re), half, b.Mul(absolute(b, x).Re, half)))
	small := b.Select(b.Convert(ir.Bool, large), b.Div(b.Mul(b.Abs(x.Im), half), large), large)
	left := isNegative(b, x.Re)
	return complexOf(b.Select(left, small, large), kernel.CopySign(b, b.Select(left, large, small), x.Im))
}

func complexExp(b *ir.Builder, z Term) Term {
	return multiply(b, complexOf(b.Math(ir.Cos, z.Im), b.Math(ir.Sin, z.Im)), Real(b.Math(ir.Exp, z.Re)))
}

func complexLog(b *ir.Builder, z Term) Term {
	return complexOf(b.Math(ir.Log, absolute(b, z).Re), angle(b, z).Re)
}

func complexSin(b *ir.Builder, z Term) Term {
	return complexOf(b.Mul(b.Math(ir.Sin, z.Re), b.Math(ir.Cosh, z.Im)), b.Mul(b.Math(ir.Cos, z.Re), b.Math(ir.Sinh, z.Im)))
}

func complexCos(b *ir.Builder, z Term) Term {
	return complexOf(b.Mul(b.Math(ir.Cos, z.Re), b.Math(ir.Cosh, z.Im)), b.Mul(b.Math(ir.Sin, z.Re), b.Math(ir.Sinh, b.Neg(z.Im))))
}

// complexTan is the addition formula, whose terms stay finite far from the real axis.
func complexTan(b *ir.Builder, z Term) Term {
	tan, tanh := b.Math(ir.Tan, z.Re), b.Math(ir.Tanh, z.Im)
	return divide(b, complexOf(tan, tanh), complexOf(constant(b, z, 1).Re, b.Neg(b.Mul(tan, tanh))))
}

func complexPower(b *ir.Builder, x, y Term) Term {
	zero := b.Zero(x.Re.Type)
	ofZero := complexOf(b.Math(ir.Pow, zero, y.Re), zero)
	return choose(b, Truth(b, x), complexExp(b, multiply(b, complexLog(b, x), y)), ofZero)
}

func makeComplex(b *ir.Builder, x []Term) Term {
	if len(x) == 1 {
		return complexOf(x[0].Re, imaginary(b, x[0]))
	}
	if x[0].Im == nil && x[1].Im == nil {
		return complexOf(x[0].Re, x[1].Re)
	}
	return add(b, x[0], complexOf(b.Neg(imaginary(b, x[1])), x[1].Re))
}

func realPart(_ *ir.Builder, x Term) Term { return Term{Elem: x.Elem.Part(), Re: x.Re} }

func imaginaryPart(b *ir.Builder, x Term) Term { return Term{Elem: x.Elem.Part(), Re: imaginary(b, x)} }
