package numeric

import (
	"math"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/quasar/syntax"
)

// BinaryOperator is Operator for the expression `x op y`, whose spelling decides whether a power of integers is
// an integer. It is when the exponent is a literal that is not negative, unless the result is a constant
// that does not fit.
func BinaryOperator(op syntax.Op, x, y syntax.Expr) *Func {
	if exponent, literal := y.(*syntax.IntLit); operators[op] == Pow && literal && exponent.Value >= 0 {
		result := math.Pow(constantValue(x, maxConstantDepth), float64(exponent.Value))
		if math.IsNaN(result) || result >= math.MinInt32 && result <= math.MaxInt32 {
			return IntPow
		}
	}
	return operators[op]
}

// maxConstantDepth keeps a long chain of powers from taking quadratic time.
const maxConstantDepth = 100

// constantValue returns the value of arithmetic on int literals, or NaN for any other expression.
func constantValue(e syntax.Expr, depth int) float64 {
	if depth == 0 {
		return math.NaN()
	}
	switch e := e.(type) {
	case *syntax.IntLit:
		return float64(e.Value)
	case *syntax.Unary:
		if e.Op == syntax.Negate {
			return -constantValue(e.X, depth-1)
		}
	case *syntax.Binary:
		switch operators[e.Op] {
		case Add:
			return constantValue(e.X, depth-1) + constantValue(e.Y, depth-1)
		case Sub:
			return constantValue(e.X, depth-1) - constantValue(e.Y, depth-1)
		case Mul:
			return constantValue(e.X, depth-1) * constantValue(e.Y, depth-1)
		case Pow:
			return math.Pow(constantValue(e.X, depth-1), constantValue(e.Y, depth-1))
		}
	}
	return math.NaN()
}

// The largest exponents that are multiplied out, in the type of the base and for a float32 in float64.
const (
	maxDirectExponent  = 8
	maxWidenedExponent = 64
)

// simpleExponents bounds what simpleExponent returns.
const simpleExponents = 4*maxWidenedExponent + 1

// simpleExponent numbers the whole and half exponents that may need no logarithm.
func simpleExponent(n Number) (index int, ok bool) {
	halves := 2 * n.Float64()
	if n.Elem.IsComplex() || halves != math.Trunc(halves) || math.Abs(halves) > 2*maxWidenedExponent {
		return 0, false
	}
	return int(halves) + 2*maxWidenedExponent, true
}

func power(b *ir.Builder, x, y Term) Term {
	if n, known := y.Constant(); known {
		switch _, simple := simpleExponent(n); {
		case simple && math.Abs(n.Float64()) <= maxDirectExponent:
			return simplePower(b, x, n.Float64())
		case simple && x.Elem.Part() == array.Float32:
			return toFloat(b, simplePower(b, toFloat(b, x, array.Float64), n.Float64()), array.Float32)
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
	case k == 0:
		return x.with(constant(b, x, 1).Re).withIm(func() *ir.Value { return b.Zero(x.Re.Type) })
	case k == 0.5:
		return squareRoot(b, x)
	case k == 1:
		return x
	case k < 0:
		return divide(b, constant(b, x, 1), simplePower(b, x, -k))
	}
	if rest := math.Mod(k, 1); rest != 0 {
		return multiply(b, simplePower(b, x, k-rest), squareRoot(b, x))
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
