package ir

import "math/bits"

// SplitConstant returns v as rest + c.
func SplitConstant(v *Value) (rest *Value, c int64) {
	if v.Op == OpAdd && v.Args[1].IsConst() {
		return v.Args[0], v.Args[1].Int
	}
	return v, 0
}

// foldInt moves constant terms outwards, so that neighbouring indices share all but their last addition.
func (b *Builder) foldInt(op Op, x, y *Value) *Value {
	t := x.Type
	restX, cx := SplitConstant(x)
	restY, cy := SplitConstant(y)
	switch op {
	case OpAdd:
		switch {
		case y.IsInt(0):
			return x
		case y.IsConst() && cx != 0:
			return b.Add(restX, b.IntOf(t, cx+y.Int))
		case cx != 0 || cy != 0:
			return b.Add(b.Add(restX, restY), b.IntOf(t, cx+cy))
		case y.Op == OpSub && y.Args[1] == x:
			return y.Args[0]
		case y.Op == OpNeg:
			return b.Sub(x, y.Args[0])
		case x.Op == OpNeg && !y.IsConst():
			return b.Sub(y, x.Args[0])
		}
	case OpSub:
		switch {
		case x == y:
			return b.Zero(t)
		case y.IsConst():
			return b.Add(x, b.IntOf(t, -y.Int))
		case x.IsConst():
			return b.Add(b.Neg(y), x)
		case cx != 0 || cy != 0:
			return b.Add(b.Sub(restX, restY), b.IntOf(t, cx-cy))
		case y.Op == OpNeg:
			return b.Add(x, y.Args[0])
		case x.Op == OpAdd && x.Args[0] == y:
			return x.Args[1]
		case x.Op == OpAdd && x.Args[1] == y:
			return x.Args[0]
		}
	case OpNeg:
		switch {
		case x.Op == OpNeg:
			return x.Args[0]
		case cx != 0:
			return b.Add(b.Neg(restX), b.IntOf(t, -cx))
		}
	case OpMul:
		switch {
		case y.IsInt(0):
			return y
		case y.IsInt(1):
			return x
		case y.IsInt(-1):
			return b.Neg(x)
		case y.IsConst() && cx != 0:
			return b.Add(b.Mul(restX, y), b.IntOf(t, cx*y.Int))
		case y.IsConst() && x.Op == OpMul && x.Args[1].IsConst():
			return b.Mul(x.Args[0], b.IntOf(t, x.Args[1].Int*y.Int))
		}
	case OpAnd, OpOr, OpXor, OpShl, OpShr, OpShrU:
		return foldBitwise(op, x, y)
	default:
		if !t.IsVector() {
			return b.foldBounded(op, x, y)
		}
	}
	return nil
}

func foldBitwise(op Op, x, y *Value) *Value {
	switch {
	case op == OpAnd && y.IsInt(0):
		return y
	case y.IsInt(0), x == y && (op == OpAnd || op == OpOr), op == OpAnd && y.IsInt(-1):
		return x
	case op == OpAnd && y.IsConst() && y.Int&(y.Int+1) == 0 && x.Range.Within(0, y.Int):
		return x
	}
	return nil
}

// foldBounded applies what the operands' ranges allow.
func (b *Builder) foldBounded(op Op, x, y *Value) *Value {
	powerOfTwo := y.IsConst() && y.Int > 0 && y.Int&(y.Int-1) == 0
	switch op {
	case OpAbs:
		if x.Range.Min >= 0 {
			return x
		}
	case OpMin, OpMax:
		small, large := x, y
		if !atMost(small, large, 0, 0) {
			if small, large = y, x; !atMost(small, large, 0, 0) {
				return nil
			}
		}
		if op == OpMin {
			return small
		}
		return large
	case OpDiv:
		if y.IsInt(1) || powerOfTwo && x.Range.Min >= 0 {
			return b.Shr(x, b.IntOf(x.Type, int64(bits.TrailingZeros64(uint64(y.Int)))))
		}
	case OpRem, OpWrap, OpMirror:
		if x.Range.Min >= 0 && atMost(x, y, 1, 0) {
			return x
		}
		if powerOfTwo && (op == OpWrap || op == OpRem && x.Range.Min >= 0) {
			return b.And(x, b.IntOf(x.Type, y.Int-1))
		}
	}
	return nil
}

func (b *Builder) foldComparison(op Op, x, y *Value) *Value {
	if x.Type.IsVector() {
		return nil
	}
	switch op {
	case OpEq, OpNe:
		if x == y || atMost(x, y, 1, 0) || atMost(y, x, 1, 0) {
			return b.Bool((x == y) == (op == OpEq))
		}
	case OpLt, OpLe:
		margin := int64(BoolBits(op == OpLt))
		if atMost(x, y, margin, 0) {
			return b.Bool(true)
		}
		if atMost(y, x, 1-margin, 0) {
			return b.Bool(false)
		}
	case OpWithin:
		if x.Range.Min >= 0 && atMost(x, y, 1, 0) {
			return b.Bool(true)
		}
		if y.Range.Min >= 0 && (x.Range.Max < 0 || y.Range.Max == 0 || atMost(y, x, 0, 0)) {
			return b.Bool(false)
		}
	}
	return nil
}

// IsLess reports whether the integer x is certainly below y.
func IsLess(x, y *Value) bool { return atMost(x, y, 1, 0) }

// atMost reports whether x + margin <= y is certain, in exact arithmetic.
func atMost(x, y *Value, margin int64, depth int) bool {
	const maxDepth, safe = 4, 1 << 61
	if x == y {
		return margin <= 0
	}
	if !x.Range.Within(-safe, safe) || !y.Range.Within(-safe, safe) {
		return false
	}
	if x.Range.Max+margin <= y.Range.Min {
		return true
	}
	if x.Range.Min+margin > y.Range.Max || depth == maxDepth {
		return false
	}
	if rest, c := SplitConstant(x); c != 0 && cannotWrap(x) {
		return atMost(rest, y, margin+c, depth)
	}
	if rest, c := SplitConstant(y); c != 0 && cannotWrap(y) {
		return atMost(x, rest, margin-c, depth)
	}
	depth++
	if loop := x.CountedBy(); loop != nil && atMost(loop.Args[1], y, margin-1, depth) {
		return true
	}
	if loop := y.CountedBy(); loop != nil && atMost(x, loop.Args[0], margin, depth) {
		return true
	}
	switch x.Op {
	case OpMin:
		return atMost(x.Args[0], y, margin, depth) || atMost(x.Args[1], y, margin, depth)
	case OpMax:
		return atMost(x.Args[0], y, margin, depth) && atMost(x.Args[1], y, margin, depth)
	case OpMirror, OpWrap, OpRem:
		return x.Args[1].Range.Min > 0 && atMost(x.Args[1], y, margin-1, depth)
	}
	return y.Op == OpMax && (atMost(x, y.Args[0], margin, depth) || atMost(x, y.Args[1], margin, depth))
}

func cannotWrap(v *Value) bool {
	exact, ok := ExactRange(v)
	return ok && exact == v.Range
}
