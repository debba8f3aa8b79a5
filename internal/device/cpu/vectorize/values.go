package vectorize

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/device/cpu/codegen"
	"github.com/blazar-lang/blazar/internal/ir"
)

// vector is the registers of one value, lowest lanes first. Truth values are always 32-bit masks.
type vector []*ir.Value

// body emits one copy of a loop's body. The rewriter holds the scalars: uniform values, and lane 0 of linear ones.
type body struct {
	*loopEmitter
	parts   int
	vectors map[*ir.Value]vector
	windows map[*group]vector
	pixels  map[*group]vector // of packed groups, one in each lane
	anchors map[anchor]*ir.Value
	// transposed has the loads of a square, one after another.
	transposed map[*square]vector
	// origin, if set, is an iteration that lies a whole number of vectors before lane 0.
	origin *ir.Value

	// ownsLanes, if set, is the condition that the lanes which a tail turns off are iterations of this loop too.
	ownsLanes *ir.Value

	// mask is the lanes that are running, or nil for all.
	mask vector
	// exits are the enclosing scopes that lanes leave one by one, innermost last.
	exits []*exit
	// maskIsStaying says that mask is exactly the lanes that have not left the innermost of them.
	maskIsStaying bool
	failures      *failures
	lags          []*lag
	// streaming has, for a store, the condition under which it bypasses the cache.
	streaming map[*ir.Value]*ir.Value
}

func (l *loopEmitter) newBody(parts int) *body {
	return &body{
		loopEmitter: l, parts: parts, vectors: map[*ir.Value]vector{},
		windows: map[*group]vector{}, pixels: map[*group]vector{}, anchors: map[anchor]*ir.Value{}, transposed: map[*square]vector{},
	}
}

// width returns the number of iterations that run at once.
func (b *body) width() int { return b.parts * b.lanes() }

// registerType returns the type of the registers that hold scalars of type t.
func (b *body) registerType(t ir.Type) ir.Type {
	if t == ir.Bool {
		t.Kind = ir.KindMask32
	}
	t.Lanes = uint8(b.lanes() * 32 / t.Bits())
	return t
}

func (b *body) registerCount(t ir.Type) int { return b.parts * t.Bits() / 32 }

func (b *body) splat(x *ir.Value) vector {
	return slices.Repeat(vector{b.Splat(b.registerType(x.Type), x)}, b.registerCount(x.Type))
}

// ramp returns the i32 lanes first, first + stride, and so on.
func (b *body) ramp(first *ir.Value, stride int) vector {
	ramp := b.splat(first)
	for part := range ramp {
		steps := make([]ir.Bits, b.lanes())
		for lane := range steps {
			steps[lane] = ir.Bits((part*b.lanes() + lane) * stride)
		}
		ramp[part] = b.Add(ramp[part], b.Lanes(ramp[part].Type, steps))
	}
	return ramp
}

func (b *body) lanesBelow(n *ir.Value) vector {
	return b.lanewise(ir.OpLt, ir.Bool, b.ramp(b.Int(0), 1), b.splat(n))
}

// vectorOf returns the lanes of an old value of any shape.
func (b *body) vectorOf(old *ir.Value) vector {
	switch s := b.of(old); {
	case s.varying:
		return b.vectors[old]
	case s == uniform:
		return b.splat(b.Map(old))
	case old.Op == ir.OpAdd && old.Args[1].IsConst():
		return b.lanewise(ir.OpAdd, ir.I32, b.vectorOf(old.Args[0]), b.vectorOf(old.Args[1])) // neighbours share a broadcast
	default:
		return b.ramp(b.Map(old), int(s.stride))
	}
}

// pass returns old values as a construct passes them on to receivers, whose shapes are no narrower: a
// scalar or the registers of each. Without values, where no lane arrives, it returns zeros.
func (b *body) pass(old, receivers []*ir.Value) []*ir.Value {
	var flat []*ir.Value
	for k, receiver := range receivers {
		switch isVarying := b.of(receiver).varying; {
		case old == nil && isVarying:
			flat = append(flat, b.splat(b.Zero(receiver.Type))...)
		case old == nil:
			flat = append(flat, b.Zero(receiver.Type))
		case isVarying:
			flat = append(flat, b.vectorOf(old[k])...)
		default:
			flat = append(flat, b.Map(old[k]))
		}
	}
	return flat
}

// unflatten divides what pass returned among the receivers.
func (b *body) unflatten(receivers, flat []*ir.Value) []vector {
	each := make([]vector, len(receivers))
	for k, receiver := range receivers {
		n := 1
		if b.of(receiver).varying {
			n = b.registerCount(receiver.Type)
		}
		each[k], flat = flat[:n:n], flat[n:]
	}
	return each
}

func (b *body) bindAll(receivers, flat []*ir.Value) {
	if !b.Reachable() {
		return
	}
	for k, registers := range b.unflatten(receivers, flat) {
		if b.of(receivers[k]).varying {
			b.vectors[receivers[k]] = registers
		} else {
			b.Bind(receivers[k], registers[0])
		}
	}
}

// blend takes, for varying receivers, the lanes of mask from taken and the others from kept.
func (b *body) blend(receivers []*ir.Value, mask vector, taken, kept []*ir.Value) []*ir.Value {
	var flat []*ir.Value
	others := b.unflatten(receivers, kept)
	for k, registers := range b.unflatten(receivers, taken) {
		flat = append(flat, b.lanewise(ir.OpSelect, receivers[k].Type, mask, registers, others[k])...)
	}
	return flat
}

// compute emits a varying pure operation.
func (b *body) compute(v *ir.Value) {
	if b.vectors[v] = b.periodic(v); b.vectors[v] != nil {
		return
	}
	if b.vectors[v] = b.addPairwise(v); b.vectors[v] != nil {
		return
	}
	operands := make([]vector, len(v.Args))
	for i, arg := range v.Args {
		operands[i] = b.vectorOf(arg)
	}
	b.vectors[v] = b.lanewise(v.Op, v.Type, operands...)
}

// lanewise applies an operation whose scalar result has type t to vectors of any one length.
func (b *body) lanewise(op ir.Op, t ir.Type, operands ...vector) vector {
	from := operands[0][0].Type
	switch {
	case op == ir.OpConvert && t.Bits() != from.Bits():
		return b.resize(t, operands[0])
	case op == ir.OpSelect && t.Bits() == 64:
		operands = []vector{b.widen(ir.KindMask64, operands[0]), operands[1], operands[2]}
	case op == ir.OpDiv && t == ir.I32:
		// Doubles hold every quotient of 32-bit integers closely enough to truncate.
		return b.resize(t, b.lanewise(op, ir.F64, b.resize(ir.F64, operands[0]), b.resize(ir.F64, operands[1])))
	case op == ir.OpRem && t == ir.I32:
		return b.lanewise(ir.OpSub, t, operands[0], b.lanewise(ir.OpMul, t, b.lanewise(ir.OpDiv, t, operands...), operands[1]))
	}
	registerType := b.registerType(t)
	if op.IsComparison() {
		registerType = from.Truth()
	}
	result := make(vector, len(operands[0]))
	args := make([]*ir.Value, len(operands))
	for k := range result {
		for i, operand := range operands {
			args[i] = operand[k]
		}
		result[k] = b.instruction(op, registerType, args...)
	}
	if registerType.Kind == ir.KindMask64 {
		return b.narrow(ir.KindMask32, result)
	}
	return result
}

// instruction emits one operation on registers, lane by lane if the target lacks it.
func (b *body) instruction(op ir.Op, t ir.Type, args ...*ir.Value) *ir.Value {
	switch {
	case op == ir.OpPin:
		return b.Pin(args[0])
	case t.IsFloat() && (op == ir.OpMin || op == ir.OpMax), // a later pass spells these out
		b.ISA.Supports(codegen.Query{Op: op, Result: t, Operand: args[0].Type}):
		return b.Pure(op, t, 0, nil, args...)
	}
	return b.pack(t, func(lane int) *ir.Value {
		scalars := make([]*ir.Value, len(args))
		for i, arg := range args {
			scalars[i] = b.Extract(arg, lane)
		}
		return b.Pure(op, t.Lane(), 0, nil, scalars...)
	})
}

// pack builds a register from its lanes.
func (b *body) pack(t ir.Type, scalar func(lane int) *ir.Value) *ir.Value {
	held := t
	switch t.Kind {
	case ir.KindMask32:
		held.Kind = ir.KindI32
	case ir.KindMask64:
		held.Kind = ir.KindI64
	}
	scalars := make([]*ir.Value, t.Lanes)
	for lane := range scalars {
		scalars[lane] = b.Convert(held.Lane(), scalar(lane))
	}
	return b.Convert(t, b.Pure(ir.OpPack, held, 0, nil, scalars...))
}

// resize converts numbers to the type t of the other width.
func (b *body) resize(t ir.Type, x vector) vector {
	switch from := x[0].Type.Lane(); {
	case from == ir.F32 && t == ir.I64:
		return b.lanewise(ir.OpConvert, t, b.widen(ir.KindF64, x))
	case from == ir.I64 && t == ir.F32:
		result := make(vector, len(x)/2)
		for k := range result {
			half := b.lanes() / 2
			result[k] = b.pack(b.registerType(t), func(lane int) *ir.Value { return b.Convert(t, b.Extract(x[2*k+lane/half], lane%half)) })
		}
		return result
	case t.Bits() == 64:
		return b.widen(t.Kind, x)
	default:
		return b.narrow(t.Kind, x)
	}
}

func (b *body) widen(kind ir.Kind, x vector) vector {
	t := ir.Type{Kind: kind, Lanes: uint8(b.lanes() / 2)}
	wide := make(vector, 2*len(x))
	for k := range wide {
		wide[k] = b.Pure(ir.OpWiden, t, int64(k%2), nil, x[k/2])
	}
	return wide
}

func (b *body) narrow(kind ir.Kind, x vector) vector {
	t := ir.Type{Kind: kind, Lanes: uint8(b.lanes())}
	narrow := make(vector, len(x)/2)
	for k := range narrow {
		narrow[k] = b.Pure(ir.OpNarrow, t, 0, nil, x[2*k], x[2*k+1])
	}
	return narrow
}
