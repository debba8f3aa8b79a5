package kernel

import (
	"math"

	"github.com/blazar-lang/blazar/internal/ir"
)

// bounds holds a float unless that is NaN. Here -0 is below 0, so that the sign of a quotient is known.
type bounds struct{ lo, hi float64 }

var (
	unbounded   = bounds{math.Inf(-1), math.Inf(1)}
	notNegative = bounds{0, math.Inf(1)}
)

// boundsOf follows the last few operations that give a float, which shows, say, that -d*d / (2*s*s) is not positive.
func boundsOf(v *ir.Value, depth int) bounds {
	const maxDepth = 7
	if depth > maxDepth {
		return unbounded
	}
	arg := func(k int) bounds { return boundsOf(v.Args[k], depth+1) }
	product := func() bounds {
		if x, y := v.Args[0], v.Args[1]; x == y {
			return notNegative
		} else if x.Op == ir.OpNeg && x.Args[0] == y || y.Op == ir.OpNeg && y.Args[0] == x {
			return notNegative.neg()
		}
		return arg(0).times(arg(1))
	}
	b := unbounded
	switch v.Op {
	case ir.OpConst:
		b = bounds{v.Float(), v.Float()}
	case ir.OpConvert:
		if x := v.Args[0]; x.Type.IsInt() {
			b = bounds{float64(x.Range.Min), float64(x.Range.Max)}
		}
	case ir.OpPin:
		return arg(0)
	case ir.OpAbs:
		return notNegative
	case ir.OpSqrt:
		return bounds{math.Copysign(0, -1), math.Inf(1)}
	case ir.OpNeg:
		return arg(0).neg()
	case ir.OpAdd:
		b = arg(0).plus(arg(1))
	case ir.OpSub:
		b = arg(0).plus(arg(1).neg())
	case ir.OpMul:
		b = product()
	case ir.OpFMA:
		b = product().plus(arg(2))
	case ir.OpDiv:
		if y := arg(1); math.Signbit(y.lo) == math.Signbit(y.hi) {
			b = arg(0).times(bounds{1 / y.hi, 1 / y.lo})
		}
	}
	if math.IsNaN(b.lo) || math.IsNaN(b.hi) {
		return unbounded
	}
	return b.widened()
}

func (b bounds) neg() bounds { return bounds{-b.hi, -b.lo} }

func (b bounds) plus(c bounds) bounds { return bounds{b.lo + c.lo, b.hi + c.hi} }

func (b bounds) times(c bounds) bounds {
	corner := func(x, y float64) float64 {
		if x == 0 || y == 0 { // times infinity, the other corners cover the rest
			return math.Copysign(0, x) * math.Copysign(0, y)
		}
		return x * y
	}
	p, q, r, s := corner(b.lo, c.lo), corner(b.lo, c.hi), corner(b.hi, c.lo), corner(b.hi, c.hi)
	return bounds{min(p, q, r, s), max(p, q, r, s)}.widened()
}

// widened allows for rounding, underflow and overflow in either float type. Signs stay as they are.
func (b bounds) widened() bounds {
	up := func(x float64) float64 {
		const tiny, huge, slack = 0x1p-120, 0x1p120, 0x1p-22
		switch {
		case x > huge:
			return math.Inf(1)
		case x > 0:
			return max(x*(1+slack), tiny)
		case x > -tiny:
			return math.Copysign(0, x)
		}
		return max(x, -huge) * (1 - slack)
	}
	return bounds{-up(-b.lo), up(b.hi)}
}
