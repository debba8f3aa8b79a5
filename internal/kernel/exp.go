package kernel

import "math"

// exponential is fraction * root^2, where root is a power of two. Two such factors reach from below the
// subnormals to beyond overflow, so neither needs a branch: a Gaussian weight underflows all the time.
type exponential struct{ fraction, root num }

func (e exponential) value() num { return e.fraction.mul(e.root).mul(e.root) }

// nearestPower returns the integer n nearest to x*factor, and 2^n. That is 0 for n = -bias.
func nearestPower(x num, factor float64) (n, power num) {
	f := x.format()
	magic := f.magic() + float64(f.bias)
	shifted := x.fma(factor, magic)
	return shifted.sub(magic), shifted.bits().shl(f.fraction).float()
}

// limitExponent keeps x where nearestPower(x, 1/step) works.
func limitExponent(x num, step float64) num {
	limit := step * float64(x.format().bias)
	return x.atLeast(-limit).atMost(limit)
}

// lessLn2 returns x - n * times * log(2).
func lessLn2(x, n num, times float64) num {
	step := x.wideOf(ln2)
	return n.fma(step.lo.mul(-times), n.fma(step.hi.mul(-times), x))
}

func expFactors(x num) exponential {
	x = limitExponent(x, 2*math.Ln2)
	n, root := nearestPower(x, math.Log2E/2)
	return exponential{expPoly.at(lessLn2(x, n, 2)), root}
}

func exp(x num) num { return expFactors(x).value() }

func exp2(x num) num {
	x = limitExponent(x, 2)
	n, root := nearestPower(x, 0.5)
	return exponential{exp2Poly.at(n.fma(-2, x)), root}.value()
}

// expWide errs by less than half an ulp before its last rounding, so a result that is a float comes out
// exactly. If x.hi is beyond the range, x.lo may be anything.
func expWide(x wide) num {
	limit := 1.5 * math.Ln2 * float64(x.hi.format().bias)
	hi := x.hi.atLeast(-limit).atMost(limit)
	n, _ := nearestPower(hi, math.Log2E)
	step := hi.wideOf(ln2)
	r, excess := n.fma(step.hi.neg(), hi), n.fma(step.lo.neg(), x.lo.unless(hi.ne(x.hi), 0))
	linear := orderedSum(r.like(1), r)
	tail := r.mul(r).fma(expNarrowPoly.above(2, r), linear.lo)
	fraction := linear.hi.add(excess.fma(linear.hi.add(tail), tail))
	half, first := nearestPower(n, 0.5)
	_, second := nearestPower(n.sub(half), 1)
	return fraction.mul(first).mul(second)
}

// halfExp returns e^x / 2, which is finite for a little longer than e^x.
func halfExp(x num) num {
	e := expFactors(x)
	e.fraction = e.fraction.mul(0.5)
	return e.value()
}

func sinh(x num) num {
	a := x.abs()
	half := halfExp(a)
	return half.sub(half.into(0.25)).unless(a.lt(1), sinhPoly.odd(a, a.mul(a))).timesSign(x)
}

func cosh(x num) num {
	half := halfExp(x.abs())
	return half.add(half.into(0.25))
}

// tanh is m / (m + 2) for m = e^2x - 1.
func tanh(x num) num {
	a := x.abs().atMost(x.byType(10, 20))
	a = a.add(a)
	n, power := nearestPower(a, math.Log2E)
	r := lessLn2(a, n, 1)
	m := power.fma(r.mul(r).fma(expNarrowPoly.above(2, r), r), power.sub(1))
	return m.div(m.add(2)).timesSign(x)
}
