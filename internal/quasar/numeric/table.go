package numeric

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/quasar/syntax"
)

// The operators, and the functions that other operations are made of.
var (
	Add    = define("+", "x, y", numbers, binary(add), "The sum. Integers wrap.")
	Sub    = define("-", "x, y", numbers, binary(subtract), "The difference. Integers wrap.")
	Mul    = define("*", "x, y", numbers, binary(multiply), "The product. Integers wrap.")
	Div    = define("/", "x, y", inexact, binary(divide), "The quotient, a scalar even for two ints.")
	Negate = define("-", "x", numbers, unary(negate), "The negation.")
	Plus   = define("+", "x", numbers, first, "The number itself.")

	// Pow uses multiplications and a square root for a whole or half exponent k, wherever it knows the exponent:
	// in the interpreter unless that is an array, and in compiled code if it is a constant. Up to |k| = 8 it works
	// in the type of the base, and errs by at most |k| ulps; up to 64 it works in float64 for a float32 base.
	// Otherwise it is ir.Pow, which may differ in the last bits, and at -0 and -infinity as the square root does.
	Pow = define("pow", "x, y", inexact|exponents, binary(power), "x to the power y, as x .^ y.")
	// IntPow is Pow for an exponent that is an int literal and not negative. An integer base stays one, and wraps.
	IntPow = define("^", "x, y", numbers|exponents, binary(power), "x to a literal power.")

	Equal        = define("==", "x, y", numbers|mixedSigns, relation(equal), "1 if x equals y, else 0.")
	NotEqual     = define("!=", "x, y", numbers|mixedSigns, relation(unequal), "1 unless x equals y, else 0.")
	Less         = define("<", "x, y", reals|mixedSigns, relation(less), "1 if x is below y, else 0.")
	LessEqual    = define("<=", "x, y", reals|mixedSigns, relation(atMost), "1 if x is at most y, else 0.")
	Greater      = define(">", "x, y", reals|mixedSigns, swapped(relation(less)), "1 if x is above y, else 0.")
	GreaterEqual = define(">=", "x, y", reals|mixedSigns, swapped(relation(atMost)), "1 if x is at least y, else 0.")

	And = define("&&", "x, y", numbers, relation(logical(ir.OpAnd)), "1 if neither is zero, else 0.")
	Or  = define("||", "x, y", numbers, relation(logical(ir.OpOr)), "1 unless both are zero, else 0.")
	Not = define("!", "x", numbers, predicate(isZero), "1 if x is zero, else 0.")

	Min    = define("min", "a, b", reals, binary(minimum), "The smaller of two numbers, skipping NaN.")
	Max    = define("max", "a, b", reals, binary(maximum), "The larger of two numbers, skipping NaN.")
	BitAnd = define("and", "a, b", integers, operation(ir.OpAnd), "Bitwise and. Scalars are truncated first.")
	BitOr  = define("or", "a, b", integers, operation(ir.OpOr), "Bitwise or. Scalars are truncated first.")
	BitXor = define("xor", "a, b", integers, operation(ir.OpXor), "Bitwise exclusive or. Scalars are truncated first.")
)

var operators = [...]*Func{
	syntax.Add: Add, syntax.Sub: Sub, syntax.Mul: Mul, syntax.Div: Div, syntax.Pow: Pow,
	syntax.ElemMul: Mul, syntax.ElemDiv: Div, syntax.ElemPow: Pow,
	syntax.Equal: Equal, syntax.NotEqual: NotEqual, syntax.Less: Less, syntax.LessEqual: LessEqual,
	syntax.Greater: Greater, syntax.GreaterEqual: GreaterEqual, syntax.And: And, syntax.Or: Or,
	syntax.Min: Min, syntax.Max: Max, syntax.BitXor: BitXor, syntax.BitOr: BitOr, syntax.BitAnd: BitAnd,
	syntax.Negate: Negate, syntax.Plus: Plus, syntax.Not: Not,
}

// Functions lists what programs call by name.
var Functions = []*Func{
	Pow, Min, Max, BitAnd, BitOr, BitXor,
	define("not", "a", integers, operation(ir.OpNot), "Bitwise complement. A scalar is truncated first."),
	define("shl", "a, n", integers, operation(ir.OpShl), "a shifted left by n bits, with n modulo the width."),
	define("shr", "a, n", integers, binary(shiftRight), "a shifted right by n bits, keeping the sign."),

	define("abs", "x", numbers, unary(absolute), "The magnitude. An int stays an int."),
	define("sign", "x", reals, unary(sign), "-1, 0 or 1. An int stays an int."),
	define("floor", "x", floats, operation(ir.OpFloor), "x rounded down, as a scalar."),
	define("ceil", "x", floats, operation(ir.OpCeil), "x rounded up, as a scalar."),
	define("round", "x", floats, unary(round), "The nearest whole scalar, with halves away from zero."),
	define("frac", "x", floats, unary(fraction), "x - floor(x)."),
	define("int", "x", reals, unary(toInt), "x truncated towards zero, as an int."),
	define("float", "x", floats, first, "x as a scalar."),
	define("mod", "x, y", reals, binary(remainder), "The remainder of x / y, with the sign of x."),
	define("nextpow2", "x", reals, unary(nextPowerOfTwo), "The first of 1, 2, 4, 8, ... that is not below x. An int stays an int."),
	define("saturate", "x", floats, unary(saturate), "x limited to the range from 0 to 1."),
	define("clamp", "x, [lo], hi", reals, clamp, "x limited to the range from lo, or 0, to hi."),
	define("periodize", "i, N", reals, binary(periodize), "The index i wrapped into 0..N-1."),
	define("mirror_ext", "i, N", reals, binary(mirror), "The index i reflected into 0..N-1."),
	define("lerp", "a, b, t", inexact, lerp, "a*(1-t) + b*t."),
	define("ifelse", "condition, a, b", numbers, either, "a where the condition is not zero, and b elsewhere."),
	define("hypot", "x, y", floats, binary(hypotenuse), "sqrt(x^2 + y^2), without overflow on the way."),

	define("sqrt", "x", inexact, unary(squareRoot), "The square root; NaN for a negative real."),
	define("rsqrt", "x", inexact, unary(reciprocalRoot), "1/sqrt(x)."),
	elementary(ir.Exp, complexExp, "e to the power x."),
	elementary(ir.Exp2, nil, "2 to the power x."),
	elementary(ir.Log, complexLog, "The natural logarithm."),
	elementary(ir.Log2, nil, "The logarithm to base 2."),
	elementary(ir.Log10, nil, "The logarithm to base 10."),
	elementary(ir.Sin, complexSin, "The sine of x radians."),
	elementary(ir.Cos, complexCos, "The cosine of x radians."),
	elementary(ir.Tan, complexTan, "The tangent of x radians."),
	elementary(ir.Asin, nil, "The inverse sine, in radians."),
	elementary(ir.Acos, nil, "The inverse cosine, in radians."),
	elementary(ir.Atan, nil, "The inverse tangent, in radians."),
	define("atan2", "y, x", floats, mathFunc(ir.Atan2), "The angle of the point (x, y), from -pi to pi."),
	elementary(ir.Sinh, nil, "The hyperbolic sine."),
	elementary(ir.Cosh, nil, "The hyperbolic cosine."),
	elementary(ir.Tanh, nil, "The hyperbolic tangent."),
	elementary(ir.Asinh, nil, "The inverse hyperbolic sine."),
	elementary(ir.Acosh, nil, "The inverse hyperbolic cosine."),
	elementary(ir.Atanh, nil, "The inverse hyperbolic tangent."),
	elementary(ir.Erf, nil, "The error function."),
	elementary(ir.Erfc, nil, "1 - erf(x), accurate for large x."),
	elementary(ir.Erfinv, nil, "The inverse of erf."),
	elementary(ir.Erfcinv, nil, "The inverse of erfc."),
	elementary(ir.Gamma, nil, "The gamma function."),
	elementary(ir.Lgamma, nil, "log(abs(gamma(x)))."),
	define("factorial", "n", floats, unary(factorial), "1*2*...*n, as a scalar."),

	define("isnan", "x", inexact, predicate(isNaN), "1 if x is NaN, else 0."),
	define("isinf", "x", inexact, predicate(isInfinite), "1 if x is infinite, else 0."),
	define("isfinite", "x", inexact, predicate(isFinite), "1 if x is neither infinite nor NaN, else 0."),

	define("complex", "re, [im]", inexact, makeComplex, "The complex number re + im*1i."),
	define("real", "z", numbers, unary(realPart), "The real part."),
	define("imag", "z", numbers, unary(imaginaryPart), "The imaginary part."),
	define("conj", "z", numbers, unary(conjugate), "The complex conjugate."),
	define("angle", "z", inexact, unary(angle), "The phase, from -pi to pi."),
}

// Lookup returns the function with a name, or nil.
func Lookup(name string) *Func {
	if i := slices.IndexFunc(Functions, func(f *Func) bool { return f.Name == name }); i >= 0 {
		return Functions[i]
	}
	return nil
}

// Operator returns what an operator does to numbers. For a power, see BinaryOperator.
func Operator(op syntax.Op) *Func { return operators[op] }

func define(name, params string, domain domain, build builder, doc string) *Func {
	return &Func{Name: name, Params: params, Doc: doc, domain: domain, build: build}
}

// elementary defines a function of one float, and of a complex number if it has a builder for that.
func elementary(f ir.MathFunc, ofComplex func(*ir.Builder, Term) Term, doc string) *Func {
	if ofComplex == nil {
		return define(f.String(), "x", floats, mathFunc(f), doc)
	}
	return define(f.String(), "x", inexact, unary(func(b *ir.Builder, x Term) Term {
		if x.Im != nil {
			return ofComplex(b, x)
		}
		return Real(b.Math(f, x.Re))
	}), doc)
}

func first(_ *ir.Builder, x []Term) Term { return x[0] }

func unary(f func(*ir.Builder, Term) Term) builder {
	return func(b *ir.Builder, x []Term) Term { return f(b, x[0]) }
}

func binary(f func(b *ir.Builder, x, y Term) Term) builder {
	return func(b *ir.Builder, x []Term) Term { return f(b, x[0], x[1]) }
}

func swapped(f builder) builder {
	return func(b *ir.Builder, x []Term) Term { return f(b, []Term{x[1], x[0]}) }
}

func predicate(f func(*ir.Builder, Term) *ir.Value) builder {
	return func(b *ir.Builder, x []Term) Term { return FromBool(b, f(b, x[0])) }
}

func relation(f func(b *ir.Builder, x, y Term) *ir.Value) builder {
	return func(b *ir.Builder, x []Term) Term { return FromBool(b, f(b, x[0], x[1])) }
}

func logical(op ir.Op) func(b *ir.Builder, x, y Term) *ir.Value {
	return func(b *ir.Builder, x, y Term) *ir.Value { return b.Binary(op, Truth(b, x), Truth(b, y)) }
}

func operation(op ir.Op) builder {
	return func(b *ir.Builder, x []Term) Term {
		return x[0].with(b.Pure(op, x[0].Re.Type, 0, nil, realParts(x)...))
	}
}

func mathFunc(f ir.MathFunc) builder {
	return func(b *ir.Builder, x []Term) Term { return Real(b.Math(f, realParts(x)...)) }
}

func realParts(terms []Term) []*ir.Value {
	parts := make([]*ir.Value, len(terms))
	for i, x := range terms {
		parts[i] = x.Re
	}
	return parts
}
