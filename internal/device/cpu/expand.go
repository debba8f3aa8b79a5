package cpu

import (
	"math/bits"

	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/opt"
)

// expand spells out the operations that no processor has: math functions, index mappings, and integer
// division that is total.
func expand(_ *opt.Context, f *ir.Func) {
	opt.ExpandMath(f)
	if f.Body.Find(isCompoundInt) != nil {
		ir.Rewrite(f, expandInt)
	}
}

func isCompoundInt(v *ir.Value) bool {
	return v.Type.IsInt() && (v.Op == ir.OpDiv || v.Op == ir.OpRem || v.Op == ir.OpMirror || v.Op == ir.OpWrap)
}

func expandInt(r *ir.Rewriter, v *ir.Value) bool {
	if !isCompoundInt(v) {
		return false
	}
	b, x, y := r.Builder, r.Map(v.Args[0]), r.Map(v.Args[1])
	switch v.Op {
	case ir.OpDiv:
		r.Bind(v, divide(b, x, y))
	case ir.OpRem:
		r.Bind(v, remainder(b, x, y))
	case ir.OpWrap:
		r.Bind(v, wrap(b, x, b.Max(y, b.IntOf(y.Type, 1))))
	default:
		r.Bind(v, mirror(b, x, b.Max(y, b.IntOf(y.Type, 1))))
	}
	return true
}

// safeDivisor replaces the two divisors that can trap by 1.
func safeDivisor(b *ir.Builder, y *ir.Value) *ir.Value {
	one := b.IntOf(y.Type, 1)
	return b.Select(b.Or(b.Eq(y, b.Zero(y.Type)), b.Eq(y, b.Neg(one))), one, y)
}

func divide(b *ir.Builder, x, y *ir.Value) *ir.Value {
	if y.IsConst() && y.Type == ir.I32 && y.Int > 1 {
		return divideByConstant(b, x, y.Int)
	}
	quotient := b.Div(x, safeDivisor(b, y))
	quotient = b.Select(b.Eq(y, b.IntOf(y.Type, -1)), b.Neg(x), quotient)
	return b.Select(b.Eq(y, b.Zero(y.Type)), y, quotient)
}

func remainder(b *ir.Builder, x, y *ir.Value) *ir.Value {
	if y.IsConst() && y.Type == ir.I32 && y.Int > 1 {
		return b.Sub(x, b.Mul(divideByConstant(b, x, y.Int), y))
	}
	return b.Rem(x, safeDivisor(b, y))
}

// divideByConstant multiplies by a rounded-up reciprocal (Granlund and Montgomery, 1994).
func divideByConstant(b *ir.Builder, x *ir.Value, d int64) *ir.Value {
	shift := bits.Len64(uint64(d - 1))
	if d&(d-1) == 0 {
		return b.Shr(b.Add(x, b.And(b.Shr(x, b.Int(31)), b.Int(int(d-1)))), b.Int(shift))
	}
	// The multiplier needs 33 bits with its sign; its top bit is the addition of x.
	multiplier := int64(1)<<(31+shift)/d + 1
	high := b.Add(b.Binary(ir.OpMulHigh, x, b.IntOf(ir.I32, multiplier)), x)
	return b.Sub(b.Shr(high, b.Int(shift-1)), b.Shr(x, b.Int(31)))
}

// wrap and mirror take n >= 1. They divide only for an index more than one period away.

func wrap(b *ir.Builder, i, n *ir.Value) *ir.Value {
	zero := b.Zero(i.Type)
	lift := func(x *ir.Value) *ir.Value { return b.Select(b.Lt(x, zero), b.Add(x, n), x) }
	near := b.Select(b.Lt(i, n), lift(i), b.Sub(i, n))
	return b.IfRare(b.Not(b.Within(near, n)),
		func() []*ir.Value { return []*ir.Value{lift(remainder(b, b.Pin(i), n))} },
		func() []*ir.Value { return []*ir.Value{near} })[0]
}

func mirror(b *ir.Builder, i, n *ir.Value) *ir.Value {
	reflect := func(offset *ir.Value) *ir.Value { return b.Sub(b.AddInt(n, -1), offset) }
	distance := b.Abs(i)
	near := b.Select(b.Within(distance, n), distance, reflect(b.Sub(distance, n)))
	return b.IfRare(b.Not(b.Within(near, n)), func() []*ir.Value {
		// Division truncates, so the sign of i only flips those of the quotient and the offset.
		far := b.Pin(i)
		periods := divide(b, far, n)
		offset := b.Abs(b.Sub(far, b.Mul(periods, n)))
		return []*ir.Value{b.Select(b.Convert(ir.Bool, b.And(periods, b.IntOf(i.Type, 1))), reflect(offset), offset)}
	}, func() []*ir.Value { return []*ir.Value{near} })[0]
}
