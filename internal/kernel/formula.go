package kernel

import (
	"math"

	"github.com/blazar-lang/blazar/internal/ir"
)

// num is a value with its builder, so that formulas read from left to right.
type num struct {
	b *ir.Builder
	v *ir.Value
}

// An operand is a num, or a Go constant that takes the type of the num beside it.
type operand any

// format describes a float type.
type format struct {
	word     ir.Type // the integer of the same width
	fraction int     // bits after the point
	bias     int
}

func (x num) format() format {
	if x.v.Type.Bits() == 32 {
		return format{ir.I32, 23, 127}
	}
	return format{ir.I64, 52, 1023}
}

// magic is the float that, added to a small one, rounds it to an integer and leaves that in its low bits.
func (f format) magic() float64 { return math.Ldexp(1.5, f.fraction) }

func (x num) isSingle() bool { return x.v.Type == ir.F32 }

// byType returns the constant for x's float type.
func (x num) byType(single, double float64) float64 {
	if x.isSingle() {
		return single
	}
	return double
}

func (x num) with(v *ir.Value) num { return num{x.b, v} }

// like returns y as a num; a constant gets the type of x.
func (x num) like(y operand) num {
	switch y := y.(type) {
	case float64:
		return x.with(x.b.Float(x.v.Type, y))
	case int:
		return x.with(x.b.Convert(x.v.Type, x.b.IntOf(ir.I64, int64(y))))
	default:
		return y.(num)
	}
}

func (x num) unary(op ir.Op) num             { return x.with(x.b.Unary(op, x.v)) }
func (x num) binary(op ir.Op, y operand) num { return x.with(x.b.Binary(op, x.v, x.like(y).v)) }

func (x num) add(y operand) num  { return x.binary(ir.OpAdd, y) }
func (x num) sub(y operand) num  { return x.binary(ir.OpSub, y) }
func (x num) mul(y operand) num  { return x.binary(ir.OpMul, y) }
func (x num) div(y operand) num  { return x.binary(ir.OpDiv, y) }
func (x num) and(y operand) num  { return x.binary(ir.OpAnd, y) }
func (x num) or(y operand) num   { return x.binary(ir.OpOr, y) }
func (x num) xor(y operand) num  { return x.binary(ir.OpXor, y) }
func (x num) shl(n int) num      { return x.binary(ir.OpShl, n) }
func (x num) eq(y operand) num   { return x.binary(ir.OpEq, y) }
func (x num) ne(y operand) num   { return x.binary(ir.OpNe, y) }
func (x num) lt(y operand) num   { return x.binary(ir.OpLt, y) }
func (x num) le(y operand) num   { return x.binary(ir.OpLe, y) }
func (x num) gt(y operand) num   { return x.like(y).lt(x) }
func (x num) ge(y operand) num   { return x.like(y).le(x) }
func (x num) from(y operand) num { return x.like(y).sub(x) } // y - x
func (x num) into(y operand) num { return x.like(y).div(x) } // y / x

func (x num) neg() num   { return x.unary(ir.OpNeg) }
func (x num) abs() num   { return x.unary(ir.OpAbs) }
func (x num) not() num   { return x.unary(ir.OpNot) }
func (x num) sqrt() num  { return x.unary(ir.OpSqrt) }
func (x num) round() num { return x.unary(ir.OpRoundEven) }

func (x num) isNaN() num   { return x.ne(x) }
func (x num) isWhole() num { return x.round().eq(x) }
func (x num) isInf() num   { return x.abs().eq(math.Inf(1)) }

// fma returns x*y + z, rounded once.
func (x num) fma(y, z operand) num { return x.with(x.b.FMA(x.v, x.like(y).v, x.like(z).v)) }

// atMost and atLeast limit x, and let NaN through.
func (x num) atMost(limit operand) num  { return x.like(limit).binary(ir.OpLesser, x) }
func (x num) atLeast(limit operand) num { return x.like(limit).binary(ir.OpGreater, x) }

// unless returns y where the condition holds, and x elsewhere.
func (x num) unless(condition num, y operand) num {
	return x.with(x.b.Select(condition.v, x.like(y).v, x.v))
}

func (x num) convert(t ir.Type) num { return x.with(x.b.Convert(t, x.v)) }
func (x num) pin() num              { return x.with(x.b.Pin(x.v)) }

// bits and float reinterpret between a float and the integer of its width.
func (x num) bits() num { return x.with(x.b.Bitcast(x.format().word, x.v)) }

func (x num) float() num {
	if x.v.Type == ir.I32 {
		return x.with(x.b.Bitcast(ir.F32, x.v))
	}
	return x.with(x.b.Bitcast(ir.F64, x.v))
}

// flip negates x where the top bit of an integer of its width is set.
func (x num) flip(word num) num {
	return x.bits().xor(word.and(word.like(1).shl(word.v.Type.Bits() - 1))).float()
}

// timesSign negates x where the sign bit of y is set.
func (x num) timesSign(y num) num { return x.flip(y.bits()) }

// CopySign returns a float whose sign bit is clear with the sign of another.
func CopySign(b *ir.Builder, magnitude, sign *ir.Value) *ir.Value {
	return num{b, magnitude}.timesSign(num{b, sign}).v
}

// unlessRare is unless for a condition that seldom holds. Fix must pin its inputs.
func (x num) unlessRare(condition num, fix func() num) num {
	return x.with(x.b.IfRare(condition.v, func() []*ir.Value { return values(fix()) }, yield(x))[0])
}

// bothUnlessRare is unlessRare for two values.
func bothUnlessRare(x, y, condition num, fix func() (num, num)) (num, num) {
	results := x.b.IfRare(condition.v, func() []*ir.Value { return values(fix()) }, yield(x, y))
	return x.with(results[0]), x.with(results[1])
}

func yield(nums ...num) ir.Body { return func() []*ir.Value { return values(nums...) } }

func values(nums ...num) []*ir.Value {
	list := make([]*ir.Value, len(nums))
	for i, x := range nums {
		list[i] = x.v
	}
	return list
}

// polynomial holds coefficients for each float type, lowest first.
type polynomial struct{ single, double []float64 }

// scaled returns p times a power of two.
func (p polynomial) scaled(factor float64) polynomial {
	times := func(coefficients []float64) (scaled []float64) {
		for _, c := range coefficients {
			scaled = append(scaled, c*factor)
		}
		return scaled
	}
	return polynomial{times(p.single), times(p.double)}
}

// at evaluates p by Horner's rule, which takes the fewest instructions.
func (p polynomial) at(x num) num { return p.above(0, x) }

// above evaluates the terms of p from the given degree up, divided by x to that degree.
func (p polynomial) above(degree int, x num) num {
	coefficients := p.double
	if x.isSingle() {
		coefficients = p.single
	}
	sum := x.like(coefficients[len(coefficients)-1])
	for i := len(coefficients) - 2; i >= degree; i-- {
		sum = sum.fma(x, coefficients[i])
	}
	return sum
}

// inPairs is above by two chains side by side, one for the even powers and one for the odd. It takes half the time,
// and one more instruction unless the square of x is needed anyway.
func (p polynomial) inPairs(degree int, x num) num {
	alternate := func(first int) polynomial {
		every := func(coefficients []float64) (chosen []float64) {
			for i := first; i < len(coefficients); i += 2 {
				chosen = append(chosen, coefficients[i])
			}
			return chosen
		}
		return polynomial{every(p.single), every(p.double)}
	}
	square := x.mul(x)
	return alternate(degree+1).at(square).fma(x, alternate(degree).at(square))
}

// odd returns x * p(x^2), for a p that starts with 1. The result for a zero may have either sign.
func (p polynomial) odd(x, square num) num { return x.mul(square).fma(p.above(1, square), x) }
