package kernel

import (
	"math"

	"github.com/blazar-lang/blazar/internal/ir"
)

// unit is what one step of the exponent counts in the results of split. For a float32 that saves a shift.
func (x num) unit() float64 { return x.byType(0x1p23, 1) }

// splitNormal returns a positive normal x as (1+f) * 2^(e/unit), with 1+f between the square roots of 1/2 and 2.
// For any other float32, |e| is at least 126 units.
func splitNormal(x num) (f, e num) {
	form := x.format()
	offset := x.bits().sub(x.like(math.Sqrt2 / 2).bits())
	exponent := offset.and(offset.like(-1).shl(form.fraction))
	f = x.bits().sub(exponent).float().sub(1)
	if x.isSingle() {
		return f, exponent.convert(ir.F32)
	}
	// AVX2 can neither shift nor convert a signed 64-bit integer.
	biased := offset.add(x.like(1).bits()).binary(ir.OpShrU, form.fraction)
	return f, biased.or(x.like(form.magic()).bits()).float().sub(form.magic() + float64(form.bias))
}

// split is splitNormal for any x. Where the logarithm is infinite or NaN, so is e, and f is finite.
func split(x num) (f, e num) {
	form := x.format()
	f, e = splitNormal(x)
	// Adding one to the exponent makes infinity and NaN negative, or nearly zero if they had a sign.
	step := x.bits().like(1).shl(form.fraction)
	return bothUnlessRare(f, e, x.bits().add(step).lt(step.add(step)), func() (num, num) {
		x := x.pin()
		f, e := splitNormal(x.mul(math.Ldexp(1, form.fraction)))
		e = e.sub(float64(form.fraction)*x.unit()).unless(x.isInf(), x).unless(x.eq(0), math.Inf(-1))
		return f, e.unless(x.ge(0).not(), math.NaN())
	})
}

// logReduced returns log(1+f) for an f from split.
func logReduced(f num) num {
	if f.isSingle() {
		return f.mul(f).fma(logPoly.inPairs(1, f), f)
	}
	// One division halves the length of the polynomial, and 2s is f - sf.
	s := f.div(f.add(2))
	square := s.mul(s)
	return s.fma(square.fma(logRatioPoly.above(1, square), f.neg()), f)
}

func log(x num) num {
	f, e := split(x)
	return e.fma(math.Ln2/x.unit(), logReduced(f))
}

func log2(x num) num {
	f, e := split(x)
	return logReduced(f).fma(math.Log2E, e.mul(1/x.unit()))
}

// log10 is exact at the powers of ten, since all but the last rounding are of small terms.
func log10(x num) num {
	f, e := split(x)
	step := x.wideOf(log10Of2)
	if step.lo.v.Float() < 0 {
		// Parts of one sign, or an infinite e would give NaN.
		lower := step.hi.bits().sub(1).float()
		step = wide{lower, step.hi.sub(lower).add(step.lo)}
	}
	return e.fma(step.hi.div(x.unit()), logReduced(f).fma(math.Log10E, e.mul(step.lo.div(x.unit()))))
}

// logWide returns the logarithm of a float64 to about 64 bits. It is NaN unless x is positive and finite.
func logWide(x num) wide {
	f, e := split(x)
	denominator := orderedSum(f.like(2), f)
	inverse := denominator.hi.into(1)
	ratio := f.mul(inverse)
	s := wide{ratio, ratio.neg().fma(denominator.lo, ratio.neg().fma(denominator.hi, f)).mul(inverse)}
	square := s.mul(s)
	series := x.wideOf(twoThirds).addSmaller(square.hi.mul(logTailPoly.at(square.hi)).widen())
	reduced := wide{s.hi.add(s.hi), s.lo.add(s.lo)}.addSmaller(square.mul(s).mul(series))
	return x.wideOf(ln2).scale(e).addSmaller(reduced)
}

// logOfWide is logWide for a wide operand.
func logOfWide(x wide) wide {
	result := logWide(x.hi)
	return wide{result.hi, result.lo.add(x.lo.div(x.hi))}
}

// log1p returns log(1+u). Where x is so large that u is 2x or has overflowed, it returns log(2x).
func log1p(u, x num) num {
	sum, large := u.add(1), x.gt(x.byType(0x1p13, 0x1p28))
	lost := u.sub(sum.sub(1)).div(sum).unless(sum.isInf(), 0)
	f, e := split(sum.unless(large, x))
	return e.unless(large, e.add(x.unit())).fma(math.Ln2/x.unit(), logReduced(f).add(lost.unless(large, 0)))
}

func asinh(x num) num {
	a := x.abs()
	return log1p(a.fma(a.div(a.fma(a, 1).sqrt().add(1)), a), a).timesSign(x)
}

func acosh(x num) num {
	d := x.sub(1)
	return log1p(d.add(d.fma(d, d.add(d)).sqrt()), x).unless(x.lt(1), math.NaN())
}

func atanh(x num) num {
	a := x.abs()
	return log1p(a.add(a).div(a.from(1)), a.like(0)).mul(0.5).timesSign(x)
}
