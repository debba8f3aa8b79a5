package kernel

import (
	"math"

	"github.com/blazar-lang/blazar/internal/ir"
)

// maxQuickExponent bounds the exponents that do not magnify the error of a float32 logarithm past 4 ulps.
const maxQuickExponent = 3

// pow stays in float32 for exponents like those of gamma curves. Whole and half exponents take the precise way,
// since users expect exact results from them. All tests of y alone fold, or move out of a loop over x.
func pow(x, y num) num {
	quick := y.abs().le(maxQuickExponent).and(y.add(y).isWhole().not())
	if !x.isSingle() || quick.v.IsFalse() {
		return powPrecise(x, y)
	}
	f, e := splitNormal(x)
	form, unit := x.format(), x.unit()
	fraction, factor := f.mul(log2Poly.scaled(unit).inPairs(0, f)), y.mul(1/unit)
	shifted := factor.fma(e.add(fraction), form.magic())
	// The large product y*e cancels against the integer before anything is rounded.
	r := factor.fma(fraction, factor.fma(e, shifted.from(form.magic())))
	result := exp2Poly.at(r).bits().add(shifted.bits().shl(form.fraction)).float()

	// Within this limit x and the result are both normal. Processors have more units that compare integers.
	limit := y.abs().atLeast(1).into(120*unit).unless(quick.not(), -1)
	return result.unlessRare(e.abs().bits().gt(limit.bits()), func() num {
		// Black pixels are common enough to deserve a way round the precise code.
		x, y := x.pin(), y.pin()
		ofZero := y.like(0).unless(y.lt(0), math.Inf(1))
		return ofZero.unlessRare(x.ne(0).or(quick.not()), func() num { return powPrecise(x.pin(), y.pin()) })
	})
}

func powPrecise(x, y num) num {
	a := x.abs()
	var magnitude num
	if x.isSingle() {
		magnitude = exp2(log2(a.convert(ir.F64)).mul(y.convert(ir.F64))).convert(ir.F32)
	} else {
		magnitude = expWide(logWide(a).scale(y))
	}
	return magnitude.unlessRare(x.le(0).or(magnitude.isNaN()), func() num { return powSpecial(x.pin(), y.pin(), magnitude.pin()) })
}

// powSpecial applies the rules of C99 to |x|^y, which is right only for finite operands and an x that is not zero.
func powSpecial(x, y, magnitude num) num {
	a := x.abs()
	limit := x.like(math.Inf(1)).unless(a.gt(1).xor(y.gt(0)), 0).unless(a.eq(1), 1)
	result := magnitude.unless(a.eq(0).or(x.isInf()).or(y.isInf()), limit)
	result = result.unless(y.isWhole().and(y.mul(0.5).isWhole().not()), result.timesSign(x))
	imaginary := x.lt(0).and(x.isInf().not()).and(y.isWhole().not())
	return result.unless(imaginary.or(x.isNaN()).or(y.isNaN()), math.NaN()).unless(y.eq(0).or(x.eq(1)), 1)
}

func hypot(x, y num) num {
	squares := func(x, y num) num { return x.fma(x, y.mul(y)) }
	sum := squares(x, y)
	ordinary := sum.gt(x.byType(0x1p-100, 0x1p-900)).and(sum.lt(math.Inf(1)))
	return sum.sqrt().unlessRare(ordinary.not(), func() num {
		x, y, large := x.pin(), y.pin(), sum.pin().gt(1)
		up, down := x.like(x.byType(0x1p100, 0x1p600)), x.like(x.byType(0x1p-100, 0x1p-600))
		scale := up.unless(large, down)
		root := squares(x.mul(scale), y.mul(scale)).sqrt()
		return root.mul(down.unless(large, up)).unless(x.isInf().or(y.isInf()), math.Inf(1))
	})
}

// fmod is exact. One step of division is enough while the quotient fits a significand.
func fmod(x, y num) num {
	a, divisor := x.abs(), y.abs()
	radix := math.Ldexp(1, x.format().fraction)
	ordinary := a.div(divisor).lt(radix).and(divisor.lt(math.Inf(1)))
	return divisionStep(a, divisor).unlessRare(ordinary.not(), func() num {
		a, divisor := a.pin(), divisor.pin()
		undefined := a.lt(math.Inf(1)).and(divisor.gt(0)).not()
		rest := longDivision(a.unless(undefined, 0), divisor.unless(undefined.or(divisor.isInf()), 1), radix)
		return rest.unless(divisor.isInf(), a).unless(undefined, math.NaN())
	}).timesSign(x)
}

// divisionStep corrects for a quotient that was rounded up to an integer.
func divisionStep(a, divisor num) num {
	rest := a.div(divisor).unary(ir.OpTrunc).fma(divisor.neg(), a)
	return rest.unless(rest.lt(0), rest.add(divisor))
}

// longDivision returns the remainder of finite numbers, taking one digit of the quotient at a time.
func longDivision(a, divisor num, radix float64) num {
	b := a.b
	top := b.While(values(divisor),
		func(v []*ir.Value) *ir.Value { return a.with(v[0]).mul(radix).le(a).v },
		func(v []*ir.Value) []*ir.Value { return values(a.with(v[0]).mul(radix)) })
	return a.with(b.While([]*ir.Value{a.v, top[0]},
		func(v []*ir.Value) *ir.Value { return a.with(v[1]).ge(divisor).v },
		func(v []*ir.Value) []*ir.Value {
			return values(divisionStep(a.with(v[0]), a.with(v[1])), a.with(v[1]).div(radix))
		})[0])
}
