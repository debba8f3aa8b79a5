package kernel

import (
	"math"

	"github.com/blazar-lang/blazar/internal/ir"
)

// erfSmall is erf up to 1.
func erfSmall(x num) num { return x.mul(erfPoly.at(x.mul(x))) }

// erfcLarge is erfc from one half up.
func erfcLarge(a num) num {
	a = a.atMost(28)
	scaled := erfcPoly.at(a.sub(3).div(a.add(3))).div(a.fma(2, 1))
	return expWide(exactProduct(a.neg(), a)).mul(scaled)
}

func erf(x num) num {
	a := x.abs()
	return erfcLarge(a).from(1).timesSign(x).unless(a.lt(1), erfSmall(x))
}

func erfc(x num) num {
	a := x.abs()
	tail := erfcLarge(a)
	return tail.unless(x.lt(0), tail.from(2)).unless(a.lt(0.5), erfSmall(x).from(1))
}

func erfinv(x num) num { return inverseErf(x, x.neg().fma(x, 1)) }

func erfcinv(c num) num { return inverseErf(c.from(1), c.neg().fma(c, c.add(c)).unless(c.gt(2), -1)) }

// inverseErf returns erfinv(x), given an accurate 1 - x^2.
func inverseErf(x, complement num) num {
	w := log(complement).neg()
	return x.mul(erfinvPoly.at(w.sub(2)).unlessRare(w.gt(4), func() num {
		w := w.pin()
		u := log(w)
		ratio := erfinvNearPoly.at(u.sub(2.25)).unless(u.gt(3), erfinvFarPoly.at(u.sub(4.75)))
		return w.sqrt().mul(ratio).unless(w.isInf(), w)
	}))
}

// stirlingFrom is where Stirling's formula starts to be used.
const stirlingFrom = 10

// stirlingConstant is (log(2 pi) - 1) / 2.
var stirlingConstant = precise{0.4189385332046727, 1.6728209650585413e-17}

// logFactorial returns lgamma(1+a), for an a that is not negative. It shifts a small a up, and divides by the
// factors that this brings in.
func logFactorial(a num) wide {
	small := a.lt(stirlingFrom)
	factors := exactSum(a, a.like(1))
	for k := 2; k < stirlingFrom; k++ {
		factors = factors.mul(exactSum(a, a.like(k)))
	}
	factors = a.like(1).widen().unless(small, factors)
	z := exactSum(a, a.like(1).unless(small, stirlingFrom))
	inverse := z.hi.into(1)
	remainder := a.wideOf(stirlingConstant).addSmaller(inverse.mul(stirlingPoly.at(inverse.mul(inverse))).widen())
	leading := z.add(a.like(-0.5).widen()).mul(logOfWide(z).add(a.like(-1).widen()))
	return leading.add(remainder).add(logOfWide(factors).neg())
}

// logGamma returns log|gamma(x)| for a float64, reflecting a negative one. Its hi is infinite at the poles.
func logGamma(x num) wide {
	a, negative := x.abs(), x.lt(0)
	r := a.sub(a.round()).abs()
	sine := exactProduct(r, r.mul(r).mul(sinPiPoly.above(1, r.mul(r)))) // sin(pi r)/pi - r
	divisor := a.widen().unless(negative, r.widen().addSmaller(sine))
	factorial := logFactorial(a)
	result := factorial.unless(negative, factorial.neg()).add(logOfWide(divisor).neg())
	result.hi = result.hi.unless(result.hi.isNaN().and(x.eq(x)), math.Inf(1))
	return result
}

// logGammaOfSingle is logGamma for an operand that came from a float32, where plain float64 has digits to spare.
func logGammaOfSingle(x num) num {
	a, negative := x.abs(), x.lt(0)
	small, factors := a.lt(stirlingFrom), a.add(1)
	for k := 2; k < stirlingFrom; k++ {
		factors = factors.mul(a.add(k))
	}
	z, r := a.add(a.like(1).unless(small, stirlingFrom)), a.sub(a.round()).abs()
	inverse := z.into(1)
	stirling := z.sub(0.5).fma(log(z).sub(1), inverse.fma(stirlingPoly.at(inverse.mul(inverse)), stirlingConstant.hi))
	rest := a.unless(negative, r.mul(sinPiPoly.at(r.mul(r))).into(1))
	result := stirling.sub(log(rest.unless(small, rest.mul(factors))))
	result = result.unless(negative, result.neg())
	return result.unless(result.isNaN().and(x.eq(x)), math.Inf(1))
}

func lgamma(operand num) num {
	x := operand.convert(ir.F64)
	var result num
	if operand.isSingle() {
		result = logGammaOfSingle(x)
	} else {
		result = logGamma(x).hi
	}
	for i, nearZero := range []polynomial{lgammaOnePoly, lgammaTwoPoly} {
		t := x.sub(i + 1)
		result = result.unless(t.abs().lt(0.125), t.fma(nearZero.at(t), 0))
	}
	return result.convert(operand.v.Type)
}

func gamma(x num) num {
	var magnitude num
	if x.isSingle() {
		magnitude = exp(logGammaOfSingle(x.convert(ir.F64))).convert(ir.F32)
	} else {
		magnitude = expWide(logGamma(x))
	}
	oddFloor := x.unary(ir.OpFloor).mul(0.5).isWhole().not()
	signed := magnitude.unless(x.lt(0).and(oddFloor), magnitude.neg()).unless(x.eq(0), x.into(1))
	return signed.unless(x.lt(0).and(x.isWhole()), math.NaN())
}
