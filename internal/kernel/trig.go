package kernel

import (
	"math"

	"github.com/blazar-lang/blazar/internal/ir"
)

// halfPiParts sum to pi/2, for float32 and for float64. They are all positive, so that -0 keeps its sign.
var halfPiParts = [3][2]float64{
	{0x1.921fb4p0, 0x1.921fb54442d18p0},
	{0x1.4442dp-24, 0x1.1a62633145c06p-54},
	{0x1.846988p-48, 0x1.c1cd129024e08p-107},
}

// angle is a whole number of quarter turns, in the low bits of an integer, and the sine and cosine of the rest.
// The sine, cosine and tangent of one x share all of it.
type angle struct{ quarters, sin, cos num }

func reduceAngle(x num) angle {
	magic := x.format().magic()
	shifted := x.fma(2/math.Pi, magic)
	r := x
	for _, part := range halfPiParts {
		r = shifted.sub(magic).fma(-x.byType(part[0], part[1]), r)
	}
	r, shifted = bothUnlessRare(r, shifted, x.abs().gt(x.byType(0x1p16, 0x1p40)), func() (num, num) {
		r, quarters := reduceHuge(x.pin())
		return r.convert(x.v.Type), quarters.convert(x.v.Type).add(magic)
	})
	square := r.mul(r)
	return angle{shifted.bits(), r.mul(sinPoly.at(square)), cosPoly.at(square)}
}

// reduceHuge multiplies x by as many digits of 2/pi as it needs, exactly, and drops whole turns from each
// product (the method of Payne and Hanek). The results are float64.
func reduceHuge(x num) (r, quarters num) {
	terms := productsWithTwoOverPi(x)
	quarters = terms[0].like(0)
	rest := quarters.widen()
	for _, term := range terms {
		term = term.mul(0.25).round().fma(-4, term)
		sum := exactSum(rest.hi, term)
		whole := sum.hi.round()
		quarters = quarters.add(whole)
		if rest.hi = sum.hi.sub(whole); !x.isSingle() {
			rest = exactSum(rest.hi, sum.lo.add(rest.lo))
		}
	}
	return rest.mul(rest.hi.wideOf(halfPi)).rounded(), quarters
}

// productsWithTwoOverPi returns float64 terms, largest first, that sum to x * 2/pi less a multiple of 4.
func productsWithTwoOverPi(x num) (terms []num) {
	if x.isSingle() {
		for k, digit := range twoOverPiShort {
			terms = append(terms, x.convert(ir.F64).mul(math.Ldexp(digit, -29*(k+1))))
		}
		return terms
	}
	// Skip the digits that give only multiples of 4, and scale x to make up for them.
	const bits, window = 53, 5
	choose := func(value func(skip int) float64) num {
		chosen := x.like(value(0))
		for skip := 1; skip+window <= len(twoOverPiLong); skip++ {
			chosen = chosen.unless(x.abs().ge(math.Ldexp(2, bits*(skip+1))), value(skip))
		}
		return chosen
	}
	scaled := x.mul(choose(func(skip int) float64 { return math.Ldexp(1, -bits*skip) }))
	for k := range window {
		product := exactProduct(scaled, choose(func(skip int) float64 { return math.Ldexp(twoOverPiLong[skip+k], -bits*(k+1)) }))
		terms = append(terms, product.hi, product.lo)
	}
	return terms
}

func (a angle) isOdd() num { return a.quarters.and(1).eq(1) }

// halfTurns moves the bit that counts half turns to the top.
func halfTurns(quarters num) num { return quarters.shl(quarters.v.Type.Bits() - 2) }

func sin(x num) num {
	a := reduceAngle(x)
	return a.sin.unless(a.isOdd(), a.cos).flip(halfTurns(a.quarters))
}

func cos(x num) num {
	a := reduceAngle(x)
	return a.cos.unless(a.isOdd(), a.sin).flip(halfTurns(a.quarters.add(1)))
}

func tan(x num) num {
	a := reduceAngle(x)
	return a.sin.unless(a.isOdd(), a.cos.neg()).div(a.cos.unless(a.isOdd(), a.sin))
}

// asinReduced returns asin(|x|) up to one half. Beyond that, it returns half of acos(|x|).
func asinReduced(x num) (value, beyond num) {
	a := x.abs()
	beyond = a.gt(0.5)
	square := a.mul(a).unless(beyond, a.fma(-0.5, 0.5))
	return asinPoly.odd(a.unless(beyond, square.sqrt()), square), beyond
}

func asin(x num) num {
	value, beyond := asinReduced(x)
	return value.unless(beyond, value.fma(-2, math.Pi/2)).timesSign(x)
}

func acos(x num) num {
	value, beyond := asinReduced(x)
	value = value.timesSign(x)
	return value.from(math.Pi/2).unless(beyond, value.fma(2, x.like(0).unless(x.lt(0), math.Pi)))
}

func atan(x num) num { return atan2(x, x.like(1)) }

func atan2(y, x num) num {
	height, width := y.abs(), x.abs()
	ratio := height.atMost(width).div(width.atLeast(height))
	// The diagonal is exact, and takes in the zeros and infinities whose ratio is NaN.
	diagonal := x.like(math.Pi/4).unless(width.eq(0), 0)
	result := atanPoly.odd(ratio, ratio.mul(ratio)).unless(height.eq(width), diagonal)
	result = result.unless(height.gt(width), result.from(math.Pi/2))
	return result.unless(x.bits().lt(0), result.from(math.Pi)).timesSign(y)
}
