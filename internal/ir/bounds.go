package ir

import "math"

// Bounds hold every lane of a float unless that is NaN. Here -0 is below 0, so that the sign of a quotient is known.
type Bounds struct {
	Lo, Hi float64
	NaN    bool // whether it may be
}

// BoundsOf follows the last few operations that give a float. That shows, say, that -d*d / (2*s*s) is not positive,
// or that a clamped number is safe to convert.
func BoundsOf(v *Value) Bounds { return boundsOf(v, 0) }

func unbounded() Bounds { return Bounds{math.Inf(-1), math.Inf(1), true} }

func boundsOf(v *Value, depth int) Bounds {
	const maxDepth = 7
	if depth > maxDepth {
		return unbounded()
	}
	arg := func(k int) Bounds { return boundsOf(v.Args[k], depth+1) }
	switch v.Op {
	case OpConst:
		if x := v.Float(); !math.IsNaN(x) {
			return Bounds{x, x, false}
		}
	case OpConvert:
		if x := v.Args[0]; x.Type.IsInt() {
			return Bounds{float64(x.Range.Min), float64(x.Range.Max), false}.widened()
		}
	case OpPin:
		return arg(0)
	case OpAbs:
		return Bounds{0, math.Inf(1), true}
	case OpSqrt:
		return Bounds{math.Copysign(0, -1), math.Inf(1), true}
	case OpNeg:
		return arg(0).neg()
	case OpFloor, OpCeil, OpTrunc, OpRoundEven:
		x := arg(0)
		return Bounds{math.Floor(x.Lo), math.Ceil(x.Hi), x.NaN}
	case OpMin, OpLesser:
		return arg(0).least(arg(1), v.Op == OpMin)
	case OpMax, OpGreater:
		return arg(0).neg().least(arg(1).neg(), v.Op == OpMax).neg()
	case OpAdd:
		return arg(0).plus(arg(1))
	case OpSub:
		return arg(0).plus(arg(1).neg())
	case OpMul:
		return productBounds(v, depth)
	case OpFMA:
		return productBounds(v, depth).plus(arg(2))
	case OpDiv:
		if y := arg(1); math.Signbit(y.Lo) == math.Signbit(y.Hi) {
			return arg(0).times(Bounds{1 / y.Hi, 1 / y.Lo, y.NaN}.widened())
		}
	}
	return unbounded()
}

func productBounds(v *Value, depth int) Bounds {
	square := Bounds{0, math.Inf(1), true}
	switch x, y := v.Args[0], v.Args[1]; {
	case x == y:
		return square
	case x.Op == OpNeg && x.Args[0] == y, y.Op == OpNeg && y.Args[0] == x:
		return square.neg()
	default:
		return boundsOf(x, depth+1).times(boundsOf(y, depth+1))
	}
}

func (b Bounds) neg() Bounds { return Bounds{-b.Hi, -b.Lo, b.NaN} }

func (b Bounds) isFinite() bool { return !math.IsInf(b.Lo, 0) && !math.IsInf(b.Hi, 0) }

func (b Bounds) hasZero() bool { return b.Lo <= 0 && b.Hi >= 0 }

// least bounds the smaller of two. That is c if b is NaN, and b if c is and NaN is skipped. Of two zeros it may be either.
func (b Bounds) least(c Bounds, skipsNaN bool) Bounds {
	least := Bounds{min(b.Lo, c.Lo), min(b.Hi, c.Hi), c.NaN && (b.NaN || !skipsNaN)}
	if b.NaN {
		least.Hi = max(least.Hi, c.Hi)
	}
	if c.NaN && skipsNaN {
		least.Hi = max(least.Hi, b.Hi)
	}
	if least.Hi == 0 {
		least.Hi = math.Abs(least.Hi)
	}
	return least
}

func (b Bounds) plus(c Bounds) Bounds {
	sum := Bounds{b.Lo + c.Lo, b.Hi + c.Hi, b.NaN || c.NaN || !b.isFinite() && !c.isFinite()}
	if math.IsNaN(sum.Lo) || math.IsNaN(sum.Hi) {
		return unbounded()
	}
	return sum.widened()
}

func (b Bounds) times(c Bounds) Bounds {
	corner := func(x, y float64) float64 {
		if x == 0 || y == 0 { // times infinity, the other corners cover the rest
			return math.Copysign(0, x) * math.Copysign(0, y)
		}
		return x * y
	}
	p, q, r, s := corner(b.Lo, c.Lo), corner(b.Lo, c.Hi), corner(b.Hi, c.Lo), corner(b.Hi, c.Hi)
	return Bounds{min(p, q, r, s), max(p, q, r, s), b.NaN || c.NaN || b.hasZero() && !c.isFinite() || c.hasZero() && !b.isFinite()}.widened()
}

// widened allows for rounding, underflow and overflow in either float type. Signs stay as they are.
func (b Bounds) widened() Bounds {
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
	return Bounds{-up(-b.Lo), up(b.Hi), b.NaN}
}
