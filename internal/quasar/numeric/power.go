package numeric

import (
	"math"

	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/quasar/syntax"
)

// BinaryOperator is Operator for the expression `x op y`, whose spelling decides whether a power of integers is
// an integer. It is when the exponent is a literal that is not negative, unless the result is a constant
// that does not fit.
func BinaryOperator(op syntax.Op, x, y syntax.Expr) *Func {
	if exponent, literal := y.(*syntax.IntLit); operators[op] == Pow && literal && exponent.Value >= 0 {
		result := math.Pow(constantValue(x), float64(exponent.Value))
		if math.IsNaN(result) || result >= math.MinInt32 && result <= math.MaxInt32 {
			return IntPow
		}
	}
	return operators[op]
}

// constantValue returns the value of arithmetic on int literals, or NaN for any other expression.
func constantValue(e syntax.Expr) float64 {
	switch e := e.(type) {
	case *syntax.IntLit:
		return float64(e.Value)
	case *syntax.Unary:
		if e.Op == syntax.Negate {
			return -constantValue(e.X)
		}
	case *syntax.Binary:
		switch operators[e.Op] {
		case Add:
			return constantValue(e.X) + constantValue(e.Y)
		case Sub:
			return constantValue(e.X) - constantValue(e.Y)
		case Mul:
			return constantValue(e.X) * constantValue(e.Y)
		case Pow:
			return math.Pow(constantValue(e.X), constantValue(e.Y))
		}
	}
	return math.NaN()
}

// maxSimpleExponent is the largest |k| for which x^k is multiplied out. The error is below |k| ulps.
const maxSimpleExponent = 8

// simpleExponents counts the whole ones, and one half.
const simpleExponents = 2*maxSimpleExponent + 2

// simpleExponent numbers the exponents that need no logarithm.
func simpleExponent(n Number) (index int, ok bool) {
	k := n.Float64()
	switch {
	case n.Elem.IsComplex():
		return 0, false
	case k == 0.5:
		return simpleExponents - 1, true
	default:
		return int(k) + maxSimpleExponent, k == math.Trunc(k) && math.Abs(k) <= maxSimpleExponent
	}
}

func power(b *ir.Builder, x, y Term) Term {
	if n, known := y.Constant(); known {
		if _, simple := simpleExponent(n); simple {
			return simplePower(b, x, n.Float64())
		}
	}
	switch {
	case x.Elem.IsInteger():
		return integerPower(b, x, y)
	case x.Im == nil && y.Im == nil:
		return Real(b.Math(ir.Pow, x.Re, y.Re))
	default:
		return complexPower(b, x, y)
	}
}

func simplePower(b *ir.Builder, x Term, k float64) Term {
	switch {
	case k == 0.5:
		return squareRoot(b, x)
	case k == 0:
		return Term{Elem: x.Elem, Re: constant(b, x, 1).Re}.withIm(func() *ir.Value { return b.Zero(x.Re.Type) })
	case k == 1:
		return x
	case k < 0:
		return divide(b, constant(b, x, 1), simplePower(b, x, -k))
	}
	root := simplePower(b, x, math.Floor(k/2))
	square := multiply(b, root, root)
	if math.Mod(k, 2) == 0 {
		return square
	}
	return multiply(b, square, x)
}

// integerPower squares and multiplies, wrapping. The exponent is a 31-bit literal; when the IR has it as a
// constant, the selects fold away.
func integerPower(b *ir.Builder, x, y Term) Term {
	result := constant(b, x, 1)
	for bit := range 31 {
		set := b.Convert(ir.Bool, b.And(y.Re, b.IntOf(y.Re.Type, 1<<bit)))
		result, x = choose(b, set, multiply(b, result, x), result), multiply(b, x, x)
	}
	return result
}
