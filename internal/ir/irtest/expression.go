package irtest

import (
	"github.com/blazar-lang/blazar/internal/ir"
)

var (
	commonIntOps   = []ir.Op{ir.OpAdd, ir.OpAdd, ir.OpSub, ir.OpMul, ir.OpMin, ir.OpMax, ir.OpAnd, ir.OpOr, ir.OpXor}
	commonFloatOps = []ir.Op{ir.OpAdd, ir.OpAdd, ir.OpSub, ir.OpMul, ir.OpMul, ir.OpMin, ir.OpMax}
	rareIntOps     = []ir.Op{
		ir.OpDiv, ir.OpRem, ir.OpShl, ir.OpShr, ir.OpShrU, ir.OpNeg, ir.OpAbs, ir.OpNot, ir.OpBitcast,
		ir.OpMulHigh, ir.OpMirror, ir.OpWrap,
	}
	rareFloatOps = []ir.Op{
		ir.OpDiv, ir.OpDiv, ir.OpLesser, ir.OpGreater, ir.OpFMA, ir.OpNeg, ir.OpAbs, ir.OpSqrt,
		ir.OpFloor, ir.OpCeil, ir.OpTrunc, ir.OpRoundEven, ir.OpBitcast,
	}
)

// offer makes new values available, and remembers to make something depend on them.
func (g *generator) offer(values ...*ir.Value) {
	g.values = append(g.values, values...)
	g.unused = append(g.unused, values...)
}

func (g *generator) value(t ir.Type) *ir.Value { return g.expression(t, g.IntN(3)) }

func (g *generator) valuesOf(types []ir.Type) []*ir.Value {
	values := make([]*ir.Value, len(types))
	for i, t := range types {
		values[i] = g.value(t)
	}
	return values
}

func (g *generator) literal(t ir.Type) *ir.Value { return g.b.Const(t, g.bits(t, 20)) }

// leaf returns a value that is seldom constant.
func (g *generator) leaf(t ir.Type) *ir.Value {
	if last := len(g.unused) - 1; last >= 0 && g.chance(40) {
		x := g.unused[last]
		g.unused = g.unused[:last]
		return g.b.Convert(t, x)
	}
	if g.chance(40) {
		if x := g.load(t); x != nil {
			g.values = append(g.values, x)
			return g.b.Convert(t, x)
		}
	}
	candidates := filter(g.values, func(v *ir.Value) bool { return v.Type == t })
	if len(candidates) == 0 || g.chance(20) {
		candidates = g.values
	}
	return g.b.Convert(t, pickRecent(g, candidates))
}

// operand returns the second operand of an operation, which is often constant.
func (g *generator) operand(t ir.Type, depth int) *ir.Value {
	if g.chance(30) {
		return g.literal(t)
	}
	return g.expression(t, depth)
}

func (g *generator) expression(t ir.Type, depth int) *ir.Value {
	b := g.b
	if t == ir.Bool {
		return g.condition(depth)
	}
	if depth == 0 {
		return g.leaf(t)
	}
	depth--
	switch {
	case g.chance(8):
		return b.Select(g.condition(depth), g.operand(t, depth), g.operand(t, depth))
	case g.chance(9):
		return b.Convert(t, g.expression(g.scalarType(), depth))
	case g.chance(3):
		return b.Min(b.Max(g.expression(t, depth), b.Zero(t)), b.Convert(t, b.Int(255)))
	case g.has(Math) && t.IsFloat() && g.chance(6):
		f := ir.MathFunc(g.IntN(int(ir.MathFuncCount)))
		return b.Math(f, []*ir.Value{g.expression(t, depth), g.operand(t, 0)}[:f.Arity()]...)
	case g.has(RareOps) && g.chance(45):
		return g.rare(g.expression(t, depth), depth)
	}
	ops := commonIntOps
	if t.IsFloat() {
		ops = commonFloatOps
	}
	x, y := g.expression(t, depth), g.operand(t, depth)
	if g.chance(20) {
		x, y = y, x
	}
	return b.Binary(pick(g, ops...), x, y)
}

// rare applies one of the less common operations to x.
func (g *generator) rare(x *ir.Value, depth int) *ir.Value {
	b, t, op := g.b, x.Type, pick(g, rareIntOps...)
	if t.IsFloat() {
		op = pick(g, rareFloatOps...)
	}
	switch op {
	case ir.OpNeg, ir.OpAbs, ir.OpNot, ir.OpSqrt, ir.OpFloor, ir.OpCeil, ir.OpTrunc, ir.OpRoundEven:
		return b.Unary(op, x)
	case ir.OpFMA:
		return b.FMA(x, g.operand(t, depth), g.operand(t, depth))
	case ir.OpBitcast:
		if t.IsFloat() {
			return b.Bitcast(t, b.Xor(g.bitsOf(x), g.operand(counterpart(t), 0)))
		}
		return g.bitsOf(b.Add(b.Bitcast(counterpart(t), x), g.operand(counterpart(t), 0)))
	case ir.OpMulHigh, ir.OpMirror, ir.OpWrap:
		return b.Convert(t, b.Binary(op, b.Convert(ir.I32, x), pick(g, pick(g, g.sizes...).Value, g.operand(ir.I32, 0))))
	default:
		return b.Binary(op, x, g.operand(t, depth))
	}
}

// counterpart returns the float type as wide as an integer type, and the other way round.
func counterpart(t ir.Type) ir.Type {
	switch t {
	case ir.I32:
		return ir.F32
	case ir.F32:
		return ir.I32
	case ir.I64:
		return ir.F64
	default:
		return ir.I64
	}
}

// bitsOf returns the bits of a float, or 0 for a NaN, whose own are unspecified.
func (g *generator) bitsOf(x *ir.Value) *ir.Value {
	t := counterpart(x.Type)
	return g.b.Select(g.b.Eq(x, x), g.b.Bitcast(t, x), g.b.Zero(t))
}

func (g *generator) condition(depth int) *ir.Value {
	b := g.b
	comparison := pick(g, ir.OpLt, ir.OpLt, ir.OpLt, ir.OpLe, ir.OpLe, ir.OpEq, ir.OpNe)
	switch {
	case depth > 0 && g.chance(35):
		return b.Binary(pick(g, ir.OpAnd, ir.OpOr, ir.OpXor), g.condition(depth-1), g.condition(depth-1))
	case depth > 0 && g.chance(15):
		return b.Not(g.condition(depth - 1))
	case depth > 0 && g.chance(8):
		return b.Select(g.condition(0), g.condition(0), g.condition(0))
	case g.chance(10):
		return g.leaf(ir.Bool)
	case g.chance(12):
		return b.Eq(b.And(g.leaf(ir.I32), b.Int(pick(g, 1, 3, 15))), b.Int(g.IntN(2)))
	case len(g.counters) > 0 && g.chance(35):
		// The tests that programs write at the borders of an array.
		index := g.affine(pickRecent(g, g.counters)).Value
		limit := pick(g, b.Int(g.IntN(3)), b.AddInt(pick(g, g.sizes...).Value, -g.IntN(3)))
		if g.chance(25) {
			return b.Within(index, pick(g, g.sizes...).Value)
		}
		if g.chance(50) {
			index, limit = limit, index
		}
		return b.Binary(comparison, index, limit)
	}
	t := g.numberType()
	return b.Binary(comparison, g.expression(t, max(depth-1, 0)), g.operand(t, 0))
}

// digest returns a value that depends on all that is still unused.
func (g *generator) digest(t ir.Type) *ir.Value {
	b, sum := g.b, g.value(t)
	for _, x := range g.unused {
		switch {
		case t == ir.Bool:
			sum = b.Xor(sum, b.Convert(t, x))
		case t.IsInt() && x.Type.IsFloat() && g.has(RareOps):
			sum = b.Add(sum, b.Convert(t, g.bitsOf(x)))
		default:
			sum = b.Binary(pick(g, ir.OpAdd, ir.OpSub), sum, b.Convert(t, x))
		}
	}
	g.unused = nil
	return sum
}

// ordered returns x in a form that no pass can take for a step of a float reduction, and reorder.
func (g *generator) ordered(x *ir.Value) *ir.Value {
	if !x.Type.IsFloat() {
		return x
	}
	return g.b.Greater(x, g.b.Float(x.Type, -1e6))
}

// reduction returns an operation that can reduce values of type t.
func (g *generator) reduction(t ir.Type) ir.Op {
	switch {
	case t == ir.Bool:
		return pick(g, ir.OpAnd, ir.OpOr, ir.OpXor)
	case t.IsFloat():
		return pick(g, ir.OpAdd, ir.OpAdd, ir.OpAdd, ir.OpMin, ir.OpMax, ir.OpMul)
	default:
		return pick(g, ir.OpAdd, ir.OpAdd, ir.OpAdd, ir.OpMin, ir.OpMax, ir.OpMul, ir.OpAnd, ir.OpOr, ir.OpXor)
	}
}

// term returns an operand for which the reduction op gives the same bits in any order.
func (g *generator) term(op ir.Op, t ir.Type) *ir.Value {
	b := g.b
	switch {
	case t.IsFloat() && op == ir.OpAdd:
		return b.Convert(t, b.AddInt(b.And(g.digest(ir.I32), b.Int(3)), -1))
	case t.IsFloat() && op == ir.OpMul:
		return b.Select(g.digest(ir.Bool), b.Float(t, -1), b.Float(t, 1))
	case t.IsFloat():
		return b.Add(g.digest(t), b.Zero(t)) // leaves no -0
	case op == ir.OpMul:
		return b.Or(g.digest(t), b.IntOf(t, 1))
	default:
		return g.digest(t)
	}
}
