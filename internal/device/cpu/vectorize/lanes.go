package vectorize

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/ir"
)

// This file runs scalar code for one lane after another, passing the lanes through the stack.

func (b *body) stack(elem array.Elem, count int) *ir.Value {
	return b.Emit(ir.OpStack, ir.BufferOf(elem), int64(count*elem.Size()), nil)
}

// spill returns a buffer that holds the lanes of a vector of numbers.
func (b *body) spill(x vector) *ir.Value {
	t := x[0].Type
	buffer := b.stack(t.Storage(), len(x)*int(t.Lanes))
	b.writeLanes(buffer, b.Zero(ir.I64), x)
	return buffer
}

func (b *body) writeLanes(buffer, index *ir.Value, x vector) {
	for k, register := range x {
		b.Emit(ir.OpWrite, ir.Void, int64(k)*int64(register.Type.Lanes), nil, buffer, index, register)
	}
}

func (b *body) readLane(buffer, lane *ir.Value) *ir.Value {
	return b.Emit(ir.OpRead, ir.ValueOf(buffer.Type.Elem), 0, nil, buffer, b.Convert(ir.I64, lane))
}

// laneReader makes the lanes of an old value available to scalar code.
func (b *body) laneReader(old *ir.Value) func(lane *ir.Value) *ir.Value {
	switch s := b.of(old); {
	case s == uniform:
		return func(*ir.Value) *ir.Value { return b.Map(old) }
	case !s.varying:
		return func(lane *ir.Value) *ir.Value { return b.Add(b.Map(old), b.MulInt(lane, int(s.stride))) }
	case old.Type == ir.Bool:
		bits := b.maskBits(b.vectors[old])
		return func(lane *ir.Value) *ir.Value { return b.hasLane(bits, lane) }
	}
	buffer := b.spill(b.vectors[old])
	return func(lane *ir.Value) *ir.Value { return b.readLane(buffer, lane) }
}

// maskBits returns an integer with a bit for each lane of a mask; nil has all the body's lanes on.
func (b *body) maskBits(mask vector) *ir.Value {
	t := ir.I32
	if b.width() > t.Bits() {
		t = ir.I64
	}
	if mask == nil {
		return b.IntOf(t, 1<<b.width()-1)
	}
	bits := b.Zero(t)
	for k, register := range mask {
		own := b.Convert(t, b.Pure(ir.OpMaskBits, ir.I32, 0, nil, register))
		bits = b.Or(bits, b.Shl(own, b.IntOf(t, int64(k)*int64(register.Type.Lanes))))
	}
	return bits
}

func (b *body) hasLane(bits, lane *ir.Value) *ir.Value {
	return b.Convert(ir.Bool, b.And(b.ShrU(bits, b.Convert(bits.Type, lane)), b.IntOf(bits.Type, 1)))
}

func (b *body) lowestLane(bits *ir.Value) *ir.Value {
	if bits.Type == ir.I32 {
		return b.Pure(ir.OpLowBit, ir.I32, 0, nil, bits)
	}
	const half = 32
	low, high := b.Convert(ir.I32, bits), b.Convert(ir.I32, b.ShrU(bits, b.IntOf(ir.I64, half)))
	return b.Select(b.Eq(low, b.Int(0)), b.AddInt(b.lowestLane(high), half), b.lowestLane(low))
}

// eachLane runs emit for the lanes of a mask, lowest first.
func (b *body) eachLane(mask vector, emit func(lane *ir.Value)) {
	b.While([]*ir.Value{b.maskBits(mask)},
		func(left []*ir.Value) *ir.Value { return b.Convert(ir.Bool, left[0]) },
		func(left []*ir.Value) []*ir.Value {
			emit(b.lowestLane(left[0]))
			return []*ir.Value{b.And(left[0], b.AddInt(left[0], -1))}
		})
}

// eachLaneQuickly is eachLane with straight-line code for a full mask.
func (b *body) eachLaneQuickly(mask vector, emit func(lane *ir.Value)) {
	whole := func() []*ir.Value {
		for lane := range b.width() {
			emit(b.Int(lane))
		}
		return nil
	}
	some := func() []*ir.Value { b.eachLane(mask, emit); return nil }
	switch {
	case mask == nil:
		whole()
	case b.origin == nil:
		some() // a head or tail
	default:
		b.If(b.allOf(mask), whole, some)
	}
}

// collect builds count registers of type t from the scalars that emit gives for the lanes of a mask. The other lanes are 0.
func (b *body) collect(t ir.Type, count int, mask vector, emit func(lane *ir.Value) *ir.Value) vector {
	result := make(vector, count)
	for k := range result {
		result[k] = b.Zero(t)
	}
	buffer := b.spill(result)
	b.eachLane(mask, func(lane *ir.Value) {
		x := emit(lane)
		b.Emit(ir.OpWrite, ir.Void, 0, nil, buffer, b.Convert(ir.I64, lane), x)
	})
	for k := range result {
		result[k] = b.Emit(ir.OpRead, t, int64(k)*int64(t.Lanes), nil, buffer, b.Zero(ir.I64))
	}
	return result
}

// atomic updates memory lane by lane, since lanes may name the same element.
func (b *body) atomic(v *ir.Value) {
	at, mask := slices.IndexFunc(b.lags, func(l *lag) bool { return l.atomic == v }), b.accessMask(v)
	if at < 0 {
		b.updateLanes(v, mask)
		return
	}
	b.IfRare(b.Not(b.allOf(mask)),
		func() []*ir.Value { b.updateLanes(v, mask); return nil },
		func() []*ir.Value { b.lagBehind(b.lags[at]); return nil })
}

func (b *body) updateLanes(v *ir.Value, mask vector) {
	update := v.Body()
	readers := map[*ir.Value]func(*ir.Value) *ir.Value{}
	var inputs []*ir.Value
	for user := range update.All() {
		for _, arg := range user.Args {
			if !update.Defines(arg) && readers[arg] == nil {
				readers[arg], inputs = b.laneReader(arg), append(inputs, arg)
			}
		}
	}
	index := b.laneReader(v.Indices()[0])
	apply := func(lane *ir.Value) *ir.Value {
		place := b.At(b.Map(v.View()), ir.Inside, index(lane))
		outer, scalars := b.MapAll(inputs), make([]*ir.Value, len(inputs))
		for i, input := range inputs {
			scalars[i] = readers[input](lane)
		}
		b.BindAll(inputs, scalars)
		defer b.BindAll(inputs, outer)
		return b.AtomicAs(v.Sharing(), place, func(old *ir.Value) *ir.Value { return b.Inline(update, old)[0] })
	}
	result := v.Results[0]
	if b.uses[result.ID] == 0 {
		b.eachLane(mask, func(lane *ir.Value) { apply(lane) })
		return
	}
	b.vectors[result] = b.collect(b.registerType(result.Type), b.registerCount(result.Type), mask, apply)
}
