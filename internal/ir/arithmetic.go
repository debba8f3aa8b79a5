package ir

// Unary returns a pure operation of one operand whose result has the operand's type.
func (b *Builder) Unary(op Op, x *Value) *Value { return b.Pure(op, x.Type, 0, nil, x) }

// Binary returns a pure operation of two operands of one type.
func (b *Builder) Binary(op Op, x, y *Value) *Value {
	if op.IsComparison() {
		return b.Pure(op, x.Type.Truth(), 0, nil, x, y)
	}
	return b.Pure(op, x.Type, 0, nil, x, y)
}

// Add returns x + y.
func (b *Builder) Add(x, y *Value) *Value { return b.Binary(OpAdd, x, y) }

// Sub returns x - y.
func (b *Builder) Sub(x, y *Value) *Value { return b.Binary(OpSub, x, y) }

// Mul returns x * y.
func (b *Builder) Mul(x, y *Value) *Value { return b.Binary(OpMul, x, y) }

// Div returns x / y.
func (b *Builder) Div(x, y *Value) *Value { return b.Binary(OpDiv, x, y) }

// Rem returns the remainder of x / y, for integers.
func (b *Builder) Rem(x, y *Value) *Value { return b.Binary(OpRem, x, y) }

// Min returns the smaller operand, skipping a NaN.
func (b *Builder) Min(x, y *Value) *Value { return b.Binary(OpMin, x, y) }

// Max returns the larger operand, skipping a NaN.
func (b *Builder) Max(x, y *Value) *Value { return b.Binary(OpMax, x, y) }

// Lesser returns x if x < y, else y.
func (b *Builder) Lesser(x, y *Value) *Value { return b.Binary(OpLesser, x, y) }

// Greater returns x if x > y, else y.
func (b *Builder) Greater(x, y *Value) *Value { return b.Binary(OpGreater, x, y) }

// And returns x & y.
func (b *Builder) And(x, y *Value) *Value { return b.Binary(OpAnd, x, y) }

// Or returns x | y.
func (b *Builder) Or(x, y *Value) *Value { return b.Binary(OpOr, x, y) }

// Xor returns x ^ y.
func (b *Builder) Xor(x, y *Value) *Value { return b.Binary(OpXor, x, y) }

// Shl returns x << y.
func (b *Builder) Shl(x, y *Value) *Value { return b.Binary(OpShl, x, y) }

// Shr returns x >> y, keeping the sign.
func (b *Builder) Shr(x, y *Value) *Value { return b.Binary(OpShr, x, y) }

// ShrU returns x >> y, shifting zeros in.
func (b *Builder) ShrU(x, y *Value) *Value { return b.Binary(OpShrU, x, y) }

// Eq returns x == y.
func (b *Builder) Eq(x, y *Value) *Value { return b.Binary(OpEq, x, y) }

// Ne returns x != y.
func (b *Builder) Ne(x, y *Value) *Value { return b.Binary(OpNe, x, y) }

// Lt returns x < y.
func (b *Builder) Lt(x, y *Value) *Value { return b.Binary(OpLt, x, y) }

// Le returns x <= y.
func (b *Builder) Le(x, y *Value) *Value { return b.Binary(OpLe, x, y) }

// Within returns 0 <= x < y, for y >= 0.
func (b *Builder) Within(x, y *Value) *Value { return b.Binary(OpWithin, x, y) }

// Mirror returns the index x reflected into an extent y.
func (b *Builder) Mirror(x, y *Value) *Value { return b.Binary(OpMirror, x, y) }

// Wrap returns the index x wrapped into an extent y.
func (b *Builder) Wrap(x, y *Value) *Value { return b.Binary(OpWrap, x, y) }

// Neg returns -x.
func (b *Builder) Neg(x *Value) *Value { return b.Unary(OpNeg, x) }

// Abs returns |x|.
func (b *Builder) Abs(x *Value) *Value { return b.Unary(OpAbs, x) }

// Not returns the complement of x.
func (b *Builder) Not(x *Value) *Value { return b.Unary(OpNot, x) }

// Sqrt returns the square root of x.
func (b *Builder) Sqrt(x *Value) *Value { return b.Unary(OpSqrt, x) }

// Floor returns x rounded down.
func (b *Builder) Floor(x *Value) *Value { return b.Unary(OpFloor, x) }

// Ceil returns x rounded up.
func (b *Builder) Ceil(x *Value) *Value { return b.Unary(OpCeil, x) }

// Trunc returns x rounded towards zero.
func (b *Builder) Trunc(x *Value) *Value { return b.Unary(OpTrunc, x) }

// Gt returns x > y.
func (b *Builder) Gt(x, y *Value) *Value { return b.Lt(y, x) }

// Ge returns x >= y.
func (b *Builder) Ge(x, y *Value) *Value { return b.Le(y, x) }

// AddInt returns the integer x plus a constant.
func (b *Builder) AddInt(x *Value, n int) *Value { return b.Add(x, b.IntOf(x.Type, int64(n))) }

// MulInt returns the integer x times a constant.
func (b *Builder) MulInt(x *Value, n int) *Value { return b.Mul(x, b.IntOf(x.Type, int64(n))) }

// Product multiplies i32 values, such as the extents of an array.
func (b *Builder) Product(factors []*Value) *Value {
	total := b.Int(1)
	for _, factor := range factors {
		total = b.Mul(total, factor)
	}
	return total
}

// CeilDiv returns x / y rounded up, for integers x >= 0 and y > 0.
func (b *Builder) CeilDiv(x, y *Value) *Value { return b.Div(b.Add(x, b.AddInt(y, -1)), y) }

// FMA returns x*y + z, rounded once.
func (b *Builder) FMA(x, y, z *Value) *Value { return b.Pure(OpFMA, x.Type, 0, nil, x, y, z) }

// Select returns x if the condition holds, else y.
func (b *Builder) Select(condition, x, y *Value) *Value {
	return b.Pure(OpSelect, x.Type, 0, nil, condition, x, y)
}

// Convert returns the number x in type t. True is 1, and any number but zero is true.
func (b *Builder) Convert(t Type, x *Value) *Value {
	switch {
	case t == x.Type:
		return x
	case t.IsTruth():
		return b.Ne(x, b.Zero(x.Type))
	case x.Type.IsTruth():
		return b.Select(x, b.Const(t, convert(t, I32, 1)), b.Zero(t))
	default:
		return b.Pure(OpConvert, t, 0, nil, x)
	}
}

// Bitcast returns the bits of x as type t.
func (b *Builder) Bitcast(t Type, x *Value) *Value { return b.Pure(OpBitcast, t, 0, nil, x) }

// Math returns an elementary function of floats of one type.
func (b *Builder) Math(f MathFunc, args ...*Value) *Value {
	return b.Pure(OpMath, args[0].Type, int64(f), nil, args...)
}
