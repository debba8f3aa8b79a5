package ir

import (
	"cmp"
	"math"
	"slices"
)

// fold returns a simpler value that equals v bit for bit, or nil. Commutative operands arrive with any
// constant last.
func (b *Builder) fold(v *Value) *Value {
	if v.Op.IsMachineLevel() {
		return b.foldMachine(v)
	}
	if v.Op == OpConst || v.Op == OpMath || v.Op == OpView {
		return nil
	}
	if constant := b.evaluate(v); constant != nil {
		return constant
	}
	if v.Op == OpSelect {
		return b.foldSelect(v.Args[0], v.Args[1], v.Args[2])
	}
	x := v.Args[0]
	if x.Op == OpSelect && x.Args[1].IsConst() && x.Args[2].IsConst() && !x.Type.IsVector() &&
		(len(v.Args) == 1 || len(v.Args) == 2 && v.Args[1].IsConst()) {
		arm := func(k int) *Value { return b.Pure(v.Op, v.Type, 0, nil, append([]*Value{x.Args[k]}, v.Args[1:]...)...) }
		return b.Select(x.Args[0], arm(1), arm(2))
	}
	switch {
	case v.Op == OpConvert:
		return b.foldConvert(v.Type, x)
	case v.Op == OpBitcast:
		return foldBitcast(v.Type, x)
	case x.Type.IsFloat():
		return b.foldFloat(v.Op, x, v.Args[len(v.Args)-1])
	case x.Type.IsTruth():
		return b.foldTruth(v.Op, x, v.Args[len(v.Args)-1])
	case v.Op.IsComparison():
		return b.foldComparison(v.Op, x, v.Args[1])
	default:
		return b.foldInt(v.Op, x, v.Args[len(v.Args)-1])
	}
}

// evaluate folds an operation on constants, lane by lane if need be.
func (b *Builder) evaluate(v *Value) *Value {
	lanes := 1
	for _, arg := range v.Args {
		if arg.Op == OpLanes {
			lanes = int(arg.Type.Lanes)
		} else if !arg.IsConst() {
			return nil
		}
	}
	var storage [16]Bits
	results := storage[:0]
	for lane := range lanes {
		var x [3]Bits
		for i, arg := range v.Args {
			x[i] = arg.LaneBits(lane)
		}
		results = append(results, Eval(v.Op, v.Type, v.Args[0].Type, x[0], x[1], x[2]))
	}
	return b.Lanes(v.Type, results)
}

func (b *Builder) foldSelect(condition, x, y *Value) *Value {
	switch {
	case condition.IsTrue(), x == y:
		return x
	case condition.IsFalse():
		return y
	case condition.Op == OpNot:
		return b.Select(condition.Args[0], y, x)
	case x.Op == OpSelect && x.Args[0] == condition:
		return b.Select(condition, x.Args[1], y)
	case x.Op == OpSelect && excludes(condition, x.Args[0]):
		return b.Select(condition, x.Args[2], y)
	case y.Op == OpSelect && y.Args[0] == condition:
		return b.Select(condition, x, y.Args[2])
	case condition.Op == OpLt && condition.Args[0] == x && condition.Args[1] == y:
		return b.Binary(orderedOp(OpMin, OpLesser, x.Type), x, y)
	case condition.Op == OpLt && condition.Args[0] == y && condition.Args[1] == x:
		return b.Binary(orderedOp(OpMax, OpGreater, x.Type), x, y)
	case x.Type != condition.Type:
		return nil
	case x.IsTrue():
		return b.Or(condition, y)
	case x.IsFalse():
		return b.And(b.Not(condition), y)
	case y.IsTrue():
		return b.Or(b.Not(condition), x)
	case y.IsFalse():
		return b.And(condition, x)
	}
	return nil
}

// excludes reports whether two conditions compare one integer with different constants.
func excludes(p, q *Value) bool {
	return p.Op == OpEq && q.Op == OpEq && p.Args[0] == q.Args[0] && p.Args[0].Type.IsInt() &&
		p.Args[1].IsConst() && q.Args[1].IsConst() && p.Args[1] != q.Args[1]
}

func orderedOp(forInts, forFloats Op, t Type) Op {
	if t.IsFloat() {
		return forFloats
	}
	return forInts
}

func (b *Builder) foldTruth(op Op, x, y *Value) *Value {
	opposite := x.Op == OpNot && x.Args[0] == y || y.Op == OpNot && y.Args[0] == x
	switch {
	case op == OpNot:
		return b.foldNot(x)
	case op == OpAnd && (y.IsTrue() || x == y), op == OpOr && (y.IsFalse() || x == y), op == OpXor && y.IsFalse():
		return x
	case op == OpAnd && (y.IsFalse() || opposite), op == OpXor && x == y:
		return b.Zero(x.Type)
	case op == OpOr && (y.IsTrue() || opposite):
		return b.Const(x.Type, 1)
	case op == OpXor && y.IsTrue():
		return b.Not(x)
	case op != OpXor && y.Op == op && (y.Args[0] == x || y.Args[1] == x):
		return y
	case op == OpAnd && y.Op == OpNot && y.Args[0].Op == OpAnd:
		// The lanes that stay when some of them leave: x and not (x and c) is x and not c.
		if k := slices.Index(y.Args[0].Args, x); k >= 0 {
			return b.And(x, b.Not(y.Args[0].Args[1-k]))
		}
	}
	return nil
}

func (b *Builder) foldNot(x *Value) *Value {
	switch {
	case x.Op == OpNot:
		return x.Args[0]
	case x.Type.IsVector():
		return nil // masks have "and not", but often lack the opposite comparison
	case x.Op == OpEq:
		return b.Ne(x.Args[0], x.Args[1])
	case x.Op == OpNe:
		return b.Eq(x.Args[0], x.Args[1])
	case x.Op == OpLt && x.Args[0].Type.IsInt():
		return b.Le(x.Args[1], x.Args[0])
	case x.Op == OpLe && x.Args[0].Type.IsInt():
		return b.Lt(x.Args[1], x.Args[0])
	}
	return nil
}

func (b *Builder) foldFloat(op Op, x, y *Value) *Value {
	switch op {
	case OpNeg:
		if x.Op == OpNeg {
			return x.Args[0]
		}
	case OpFloor, OpCeil, OpTrunc, OpRoundEven:
		if x.Op >= OpFloor && x.Op <= OpRoundEven || x.Op == OpConvert && x.Args[0].Type.IsInt() {
			return x
		}
	case OpMin, OpMax:
		// Only zeros and NaN can tell the order of the operands.
		if x.IsConst() && x.Float() != 0 && !math.IsNaN(x.Float()) {
			return b.Binary(op, y, x)
		}
	case OpAdd, OpSub, OpMul, OpDiv:
		if y.IsConst() {
			return b.foldFloatConstant(op, x, y.Float())
		}
	}
	return nil
}

func (b *Builder) foldFloatConstant(op Op, x *Value, c float64) *Value {
	fraction, exponent := math.Frexp(c)
	switch {
	case op == OpAdd && c == 0 && math.Signbit(c), op == OpMul && c == 1:
		return x
	case op == OpSub:
		return b.Add(x, b.Float(x.Type, -c))
	case op == OpDiv && math.Abs(fraction) == 0.5 && exponent > -100 && exponent < 100:
		return b.Mul(x, b.Float(x.Type, 1/c))
	}
	return nil
}

func foldBitcast(t Type, x *Value) *Value {
	switch {
	case x.Type == t:
		return x
	case x.Op == OpBitcast && x.Args[0].Type == t:
		return x.Args[0]
	}
	return nil
}

func (b *Builder) foldConvert(t Type, x *Value) *Value {
	switch {
	case t.IsVector():
		return nil
	case x.Op == OpConvert && x.Type.Bits() == 64 && x.Args[0].Type.Bits() == 32 && (x.Type.IsFloat() || x.Args[0].Type.IsInt()):
		return b.Convert(t, x.Args[0]) // the widening was exact
	case x.Type.IsFloat() && t.IsInt() && x.Op == OpTrunc:
		return b.Convert(t, x.Args[0])
	case x.Type.IsFloat() && t.IsInt():
		if n := cmp.Or(b.wholeNumber(x, 0), b.wholeQuotient(x, 0)); n != nil {
			return b.Convert(t, n)
		}
	}
	return nil
}

// wholeNumber returns the i32 that equals a float whose arithmetic is provably exact, or nil. It turns
// indices that were computed in floats back into ones whose stride can be seen.
func (b *Builder) wholeNumber(x *Value, depth int) *Value {
	const maxDepth = 6
	limit := int64(1 << 24)
	if x.Type == F64 {
		limit = math.MaxInt32 - 1
	}
	var n *Value
	switch {
	case depth == maxDepth:
	case x.IsConst() && x.Float() == math.Trunc(x.Float()) && math.Abs(x.Float()) <= float64(limit):
		n = b.Int(int(x.Float()))
	case x.Op == OpConvert && x.Args[0].Type == I32:
		n = x.Args[0]
	case x.Op == OpFloor, x.Op == OpTrunc:
		n = b.wholeQuotient(x.Args[0], depth+1)
	case x.Op == OpNeg, x.Op == OpAbs:
		if operand := b.wholeNumber(x.Args[0], depth+1); operand != nil {
			n = b.Unary(x.Op, operand)
		}
	case x.Op == OpAdd, x.Op == OpSub, x.Op == OpMul, x.Op == OpMin, x.Op == OpMax:
		if left := b.wholeNumber(x.Args[0], depth+1); left != nil {
			if right := b.wholeNumber(x.Args[1], depth+1); right != nil {
				if r, ok := combineRanges(x.Op, left.Range, right.Range, 32); ok && r.Within(-limit, limit) {
					return b.Binary(x.Op, left, right)
				}
			}
		}
	}
	if n == nil || !n.Range.Within(-limit, limit) {
		return nil
	}
	return n
}

// wholeQuotient returns the i32 that a float rounds down to, if that is a small count over a constant one, or nil.
// Such a quotient is never rounded up to the next whole number.
func (b *Builder) wholeQuotient(x *Value, depth int) *Value {
	const small = 1 << 23
	if x.Op != OpDiv && x.Op != OpMul || !x.Args[1].IsConst() {
		return nil
	}
	divisor := x.Args[1].Float()
	if fraction, _ := math.Frexp(divisor); x.Op == OpMul && fraction != 0.5 {
		return nil
	} else if x.Op == OpMul {
		divisor = 1 / divisor
	}
	count := b.wholeNumber(x.Args[0], depth)
	if count == nil || !count.Range.Within(0, small) || divisor != math.Trunc(divisor) || divisor < 1 || divisor > small {
		return nil
	}
	return b.Div(count, b.Int(int(divisor)))
}
