package kernel

import (
	"math"
	"math/big"
	"sync"

	"github.com/blazar-lang/blazar/internal/ir"
)

// This file computes the functions from their series, with far more bits than a float has. It shares nothing
// with the definitions or with the script that fitted them.

const referenceBits = 192

type exact = *big.Float

func bigOf(x float64) exact  { return big.NewFloat(x).SetPrec(referenceBits) }
func plus(x, y exact) exact  { return new(big.Float).Add(x, y) }
func minus(x, y exact) exact { return new(big.Float).Sub(x, y) }
func times(x, y exact) exact { return new(big.Float).Mul(x, y) }
func over(x, y exact) exact  { return new(big.Float).Quo(x, y) }
func root(x exact) exact     { return new(big.Float).Sqrt(x) }
func negated(x exact) exact  { return new(big.Float).Neg(x) }
func modulus(x exact) exact  { return new(big.Float).Abs(x) }

func nearest(x exact) float64 {
	f, _ := x.Float64()
	return f
}

func whole(x exact) exact {
	n, _ := x.Int(nil)
	return new(big.Float).SetPrec(x.Prec()).SetInt(n)
}

// series sums terms from the first, each the one before times x and a ratio of integers.
func series(first, x exact, ratio func(k float64) (above, below float64)) exact {
	sum, term := first, first
	for k := 1.0; term.Sign() != 0 && term.MantExp(nil) > sum.MantExp(nil)-int(sum.Prec()); k++ {
		above, below := ratio(k)
		term = over(times(times(term, x), big.NewFloat(above)), big.NewFloat(below))
		sum = plus(sum, term)
	}
	return sum
}

// oddSeries is atanh(x) if square is x^2, and atan(x) if it is -x^2.
func oddSeries(x, square exact) exact {
	return series(x, square, func(k float64) (float64, float64) { return 2*k - 1, 2*k + 1 })
}

var bigLn2 = sync.OnceValue(func() exact {
	third := over(bigOf(1), bigOf(3))
	return times(bigOf(2), oddSeries(third, times(third, third)))
})

// longPi has enough bits to reduce the largest float64.
var longPi = sync.OnceValue(func() exact {
	return times(bigOf(4), bigAtan(bigOf(1).SetPrec(1400)))
})

func bigPi() exact { return bigOf(0).Set(longPi()) }

func bigExp(x exact) exact {
	n := math.Round(max(-5000, min(5000, nearest(x)*math.Log2E)))
	if math.Abs(n) == 5000 {
		return new(big.Float).SetMantExp(bigOf(1), int(n))
	}
	fraction := series(bigOf(1), minus(x, times(bigOf(n), bigLn2())), func(k float64) (float64, float64) { return 1, k })
	return fraction.SetMantExp(fraction, int(n))
}

func bigLog(x exact) exact {
	e := times(x, bigOf(math.Sqrt2/2)).MantExp(nil)
	m := new(big.Float).SetMantExp(x, -e)
	s := over(minus(m, bigOf(1)), plus(m, bigOf(1)))
	return plus(times(bigOf(2), oddSeries(s, times(s, s))), times(bigOf(float64(e)), bigLn2()))
}

func bigAtan(x exact) exact {
	for range 3 {
		x = over(x, plus(bigOf(1), root(plus(bigOf(1), times(x, x)))))
	}
	return times(bigOf(8), oddSeries(x, negated(times(x, x))))
}

func bigSin(x exact) exact {
	turn := times(bigOf(2), longPi())
	r := bigOf(0).Set(minus(x, times(whole(over(x, turn)), turn)))
	return series(r, negated(times(r, r)), func(k float64) (float64, float64) { return 1, 2 * k * (2*k + 1) })
}

func bigCos(x exact) exact { return bigSin(plus(x, over(longPi(), bigOf(2)))) }

func bigAtan2(y, x exact) exact {
	if x.Sign() > 0 {
		return bigAtan(over(y, x))
	}
	if y.Sign() == 0 {
		return bigPi()
	}
	return minus(times(bigPi(), bigOf(math.Copysign(0.5, nearest(y)))), bigAtan(over(x, y)))
}

func bigCosh(x exact) exact { return over(plus(bigExp(x), bigExp(negated(x))), bigOf(2)) }

func bigSinh(x exact) exact {
	if math.Abs(nearest(x)) > 1 {
		return minus(bigExp(x), bigCosh(x))
	}
	return series(x, times(x, x), func(k float64) (float64, float64) { return 1, 2 * k * (2*k + 1) })
}

// nearIdentity avoids the cancellation in an odd function whose slope at 0 is 1.
func nearIdentity(f func(x exact) exact) func(x exact) exact {
	return func(x exact) exact {
		if math.Abs(nearest(x)) < 0x1p-60 {
			return x
		}
		return times(f(modulus(x)), bigOf(float64(x.Sign())))
	}
}

func erfSlope(x exact) exact {
	return over(times(bigOf(2), bigExp(negated(times(x, x)))), root(bigPi()))
}

func bigErf(x exact) exact {
	if math.Abs(nearest(x)) > 7 {
		return times(minus(bigOf(1), bigErfc(modulus(x))), bigOf(float64(x.Sign())))
	}
	return times(erfSlope(x), series(x, times(x, x), func(k float64) (float64, float64) { return 2, 2*k + 1 }))
}

func bigErfc(x exact) exact {
	if nearest(x) <= 7 {
		return minus(bigOf(1), bigErf(x))
	}
	fraction := x // Laplace's continued fraction
	for k := 60.0; k > 0; k-- {
		fraction = plus(x, over(bigOf(k/2), fraction))
	}
	return over(erfSlope(x), times(bigOf(2), fraction))
}

// newton refines a guess at the y where a residual, whose slope is that of erf, is zero.
func newton(guess float64, residual func(y exact) exact) exact {
	y := bigOf(guess)
	for range 100 {
		step := over(residual(y), erfSlope(y))
		if y = minus(y, step); step.Sign() == 0 || step.MantExp(nil) < y.MantExp(nil)-40 {
			return y
		}
	}
	panic("no convergence")
}

func bigErfinv(x exact) exact {
	return newton(math.Erfinv(nearest(x)), func(y exact) exact { return minus(bigErf(y), x) })
}

func bigErfcinv(c exact) exact {
	guess := math.Erfcinv(nearest(c))
	if w := -nearest(bigLog(c)); w > 20 {
		guess = math.Sqrt(w - math.Log(math.Pi*w)/2)
	}
	return newton(guess, func(y exact) exact { return minus(c, bigErfc(y)) })
}

// bigLgamma shifts x until six terms of Stirling's series give 110 bits.
func bigLgamma(x exact) exact {
	if x.Sign() < 0 {
		return minus(bigLog(over(bigPi(), modulus(bigSin(times(longPi(), x))))), bigLgamma(minus(bigOf(1), x)))
	}
	factors := bigOf(1)
	for ; nearest(x) < 250; x = plus(x, bigOf(1)) {
		factors = times(factors, x)
	}
	sum := plus(minus(times(minus(x, bigOf(0.5)), bigLog(x)), x), bigLog(over(root(times(bigOf(2), bigPi())), factors)))
	power := x
	for _, denominator := range []float64{12, -360, 1260, -1680, 1188, -360360.0 / 691} {
		sum, power = plus(sum, over(bigOf(1), times(bigOf(denominator), power))), times(power, times(x, x))
	}
	return sum
}

func bigGamma(x exact) exact {
	if x.Sign() < 0 && math.Mod(math.Floor(nearest(x)), 2) != 0 {
		return negated(bigExp(bigLgamma(x)))
	}
	return bigExp(bigLgamma(x))
}

func bigCathetus(x exact) exact { return root(minus(bigOf(1), times(x, x))) }

var unaryReferences = map[ir.MathFunc]func(x exact) exact{
	ir.Exp: bigExp, ir.Log: bigLog, ir.Sin: bigSin, ir.Cos: bigCos, ir.Atan: bigAtan, ir.Sinh: bigSinh, ir.Cosh: bigCosh,
	ir.Erf: bigErf, ir.Erfc: bigErfc, ir.Erfinv: bigErfinv, ir.Erfcinv: bigErfcinv, ir.Lgamma: bigLgamma, ir.Gamma: bigGamma,

	ir.Exp2:  func(x exact) exact { return bigExp(times(x, bigLn2())) },
	ir.Log2:  func(x exact) exact { return over(bigLog(x), bigLn2()) },
	ir.Log10: func(x exact) exact { return over(bigLog(x), bigLog(bigOf(10))) },
	ir.Tan:   func(x exact) exact { return over(bigSin(x), bigCos(x)) },
	ir.Asin:  func(x exact) exact { return bigAtan2(x, bigCathetus(x)) },
	ir.Acos:  func(x exact) exact { return bigAtan2(bigCathetus(x), x) },
	ir.Tanh:  func(x exact) exact { return over(bigSinh(x), bigCosh(x)) },
	ir.Asinh: nearIdentity(func(x exact) exact { return bigLog(plus(x, root(plus(times(x, x), bigOf(1))))) }),
	ir.Acosh: func(x exact) exact { return bigLog(plus(x, root(minus(times(x, x), bigOf(1))))) },
	ir.Atanh: nearIdentity(func(x exact) exact { return bigLog(root(over(plus(bigOf(1), x), minus(bigOf(1), x)))) }),
}

// reference returns f where it is finite and defined.
func reference(f ir.MathFunc, x, y float64) exact {
	switch f {
	case ir.Pow:
		sign := math.Copysign(1, math.Pow(math.Copysign(1, x), y))
		return times(bigOf(sign), bigExp(times(bigOf(y), bigLog(bigOf(math.Abs(x))))))
	case ir.Atan2:
		return bigAtan2(bigOf(x), bigOf(y))
	case ir.Hypot:
		return root(plus(times(bigOf(x), bigOf(x)), times(bigOf(y), bigOf(y))))
	case ir.Fmod:
		return bigOf(math.Mod(x, y))
	default:
		return unaryReferences[f](bigOf(x))
	}
}
