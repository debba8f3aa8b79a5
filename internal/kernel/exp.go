package kernel

import (
	"math"

	"github.com/blazar-lang/blazar/internal/ir"
)

// exponential is p(r) * 2^n, where n is in the low bits of a float that was rounded by adding a magic number.
type exponential struct {
	p          polynomial
	r, shifted num
	// isSmall says that n is far from overflow, and then shifted is biased for one power of two instead of two.
	isSmall bool
}

// headroom is the binary places by which a small exponential scales its polynomial down and its power of two up, so
// that the latter reaches below the subnormals. That needs no branch: a Gaussian weight underflows all the time.
func (f format) headroom() int { return f.fraction + 3 }

// reduceExponent divides x into n steps and a rest, which less computes from the limited x and n.
func reduceExponent(p polynomial, x num, step float64, less func(x, n num) num) exponential {
	f, known := x.format(), ir.BoundsOf(x.v)
	isSmall := known.Hi < step*float64(f.bias-f.headroom())
	if least := -step * float64(f.bias+f.fraction+1); known.Lo < least {
		x = x.atLeast(least)
	}
	magic := f.magic() + float64(f.bias+f.headroom())
	if !isSmall {
		x, magic = x.atMost(step*float64(f.bias+3)), f.magic()+float64(2*f.bias)
	}
	shifted := x.fma(1/step, magic)
	return exponential{p, less(x, shifted.sub(magic)), shifted, isSmall}
}

// times returns the value times a power of two near 1. Both ways round alike.
func (e exponential) times(factor float64) num {
	f, n := e.r.format(), e.shifted.bits()
	if e.isSmall {
		return e.p.scaled(math.Ldexp(factor, -f.headroom())).at(e.r).mul(n.shl(f.fraction).float())
	}
	half := n.binary(ir.OpShrU, 1).shl(f.fraction)
	return e.p.scaled(factor).at(e.r).mul(half.float()).mul(n.shl(f.fraction).sub(half).float())
}

// nearestPower returns the integer n nearest to x*factor, and 2^n. That is 0 for n = -bias.
func nearestPower(x num, factor float64) (n, power num) {
	f := x.format()
	magic := f.magic() + float64(f.bias)
	shifted := x.fma(factor, magic)
	return shifted.sub(magic), shifted.bits().shl(f.fraction).float()
}

// lessLn2 returns x - n * log(2).
func lessLn2(x, n num) num {
	step := x.wideOf(ln2)
	return n.fma(step.lo.neg(), n.fma(step.hi.neg(), x))
}

func exp(x num) num { return reduceExponent(expPoly, x, math.Ln2, lessLn2).times(1) }

func exp2(x num) num {
	return reduceExponent(exp2Poly, x, 1, func(x, n num) num { return x.sub(n) }).times(1)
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
	tail := r.mul(r).fma(expFinePoly.above(2, r), linear.lo)
	fraction := linear.hi.add(excess.fma(linear.hi.add(tail), tail))
	half, first := nearestPower(n, 0.5)
	_, second := nearestPower(n.sub(half), 1)
	return fraction.mul(first).mul(second)
}

// halfExp returns e^x / 2, which is finite for a little longer than e^x.
func halfExp(x num) num { return reduceExponent(expFinePoly, x, math.Ln2, lessLn2).times(0.5) }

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
	r := lessLn2(a, n)
	m := power.fma(r.mul(r).fma(expFinePoly.above(2, r), r), power.sub(1))
	return m.div(m.add(2)).timesSign(x)
}
