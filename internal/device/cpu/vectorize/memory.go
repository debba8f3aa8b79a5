package vectorize

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/device/cpu/codegen"
	"github.com/blazar-lang/blazar/internal/ir"
)

// accessMask returns the lanes that make an access, or nil for all.
func (b *body) accessMask(access *ir.Value) vector {
	if b.of(access.Predicate()) == uniform && b.Decide(b.Map(access.Predicate())).IsTrue() {
		return b.mask
	}
	return fullAsNil(b.within(b.vectorOf(access.Predicate())))
}

// maskFor returns a mask with one register for each register of a value of type t.
func (b *body) maskFor(t ir.Type, mask vector) vector {
	if mask != nil && t.Bits() == 64 {
		return b.widen(ir.KindMask64, mask)
	}
	return mask
}

// run is consecutive elements, from a distance past an i32 index into a flat view.
type run struct {
	view, index *ir.Value
	distance    int
}

func (b *body) runAt(access *ir.Value, distance int) run {
	return run{b.Map(access.View()), b.Map(access.Indices()[0]), distance}
}

func (r run) buffer() *ir.Value { return r.view.Args[0] }

func (r run) plus(distance int) run { return run{r.view, r.index, r.distance + distance} }

func (b *body) element(r run, lane *ir.Value) ir.Place {
	return b.At(r.view, ir.Inside, b.AddInt(b.Add(r.index, lane), r.distance))
}

func (b *body) access(op ir.Op, t ir.Type, r run, aux any, rest ...*ir.Value) *ir.Value {
	return b.Emit(op, t, int64(r.distance), aux, append([]*ir.Value{r.buffer(), b.Convert(ir.I64, r.index)}, rest...)...)
}

func (b *body) load(v *ir.Value) {
	if b.isPrivate(v) {
		b.vectors[v] = b.loadPrivate(v)
		return
	}
	index, mask := b.of(v.Indices()[0]), b.accessMask(v)
	if b.needsNoMask(v) {
		mask = nil
	}
	if index == uniform {
		place := b.At(b.Map(v.View()), ir.Inside, b.Map(v.Indices()[0]))
		place.Valid = b.anyOf(mask)
		if b.of(v) == uniform {
			b.Bind(v, b.Load(place))
		} else {
			b.vectors[v] = b.lanewise(ir.OpSelect, v.Type, mask, b.splat(b.Load(place)), b.splat(b.Zero(v.Type)))
		}
		return
	}
	t, count := b.registerType(v.Type), b.registerCount(v.Type)
	switch b.vectors[v] = b.loadKnown(v, mask); {
	case b.vectors[v] != nil:
	case index == linear(1) && b.slides[v] != nil && mask == nil:
		b.vectors[v] = b.loadSliding(v, distanceOf(v), count)
	case index == linear(1):
		b.prefetch(v, 0, b.width())
		b.vectors[v] = b.readRun(t, count, b.unlessAbsent(v, b.runAt(v, 0)), b.maskFor(t, mask))
	case index == linear(-1):
		b.vectors[v] = b.reverse(b.readRun(t, count, b.runAt(v, 1-b.width()), b.reverse(b.maskFor(t, mask))))
	case b.groups[v] != nil:
		b.vectors[v] = b.loadChannel(v, b.maskFor(t, mask))
	case b.squares[v] != nil && (b.squares[v].whole || b.mask == nil || b.origin != nil): // a tail seldom runs
		b.vectors[v] = b.loadSquare(v)
	default:
		b.vectors[v] = b.gather(b.Map(v.View()), b.vectorOf(v.Indices()[0]), mask)
	}
}

// unlessAbsent returns the run of a load, or the start of its array if no lane can make it, as in a row beyond the edge. Even
// with all its lanes off, a load takes hundreds of cycles where there is no memory.
func (b *body) unlessAbsent(load *ir.Value, r run) run {
	const maxDepth = 4
	var isPresent func(condition *ir.Value, depth int) *ir.Value
	isPresent = func(condition *ir.Value, depth int) *ir.Value {
		switch {
		case b.of(condition) == uniform:
			return b.Decide(b.Map(condition))
		case condition.Op == ir.OpAnd && depth < maxDepth:
			return b.And(isPresent(condition.Args[0], depth+1), isPresent(condition.Args[1], depth+1))
		}
		return b.Bool(true)
	}
	r.index = b.Select(isPresent(load.Predicate(), 0), r.index, b.Int(0))
	return r
}

func (b *body) readRun(t ir.Type, count int, r run, mask vector) vector {
	x := make(vector, count)
	for k := range x {
		at := r.plus(k * int(t.Lanes))
		whole := func() []*ir.Value { return vector{b.access(ir.OpRead, t, at, nil)} }
		switch {
		case mask == nil:
			x[k] = whole()[0]
		case b.ISA.Supports(codegen.Query{Op: ir.OpRead, Result: t, Operand: r.buffer().Type, Masked: true}):
			x[k] = b.access(ir.OpRead, t, at, nil, mask[k])
		default:
			x[k] = b.If(b.All(mask[k]), whole, func() []*ir.Value {
				return b.collect(t, 1, mask[k:k+1], func(lane *ir.Value) *ir.Value { return b.Load(b.element(at, lane)) })
			})[0]
		}
	}
	return x
}

func (b *body) gather(view *ir.Value, indices, mask vector) vector {
	t := b.registerType(ir.ValueOf(view.Type.Elem))
	x := make(vector, b.registerCount(t))
	if b.ISA.Supports(codegen.Query{Op: ir.OpGather, Result: t, Operand: view.Args[0].Type, Masked: true}) {
		if mask == nil {
			mask = b.splat(b.Bool(true))
		}
		perPart := len(x) / b.parts
		for k, lanes := range b.maskFor(t, mask) {
			x[k] = b.Emit(ir.OpGather, t, int64(k%perPart), nil, view.Args[0], indices[k/perPart], lanes)
		}
		return x
	}
	whole := func() []*ir.Value {
		for k := range x {
			x[k] = b.pack(t, func(lane int) *ir.Value { return b.Load(b.At(view, ir.Inside, b.laneOf(indices, k*int(t.Lanes)+lane))) })
		}
		return x
	}
	if mask == nil {
		return whole()
	}
	return b.If(b.allOf(mask), whole, func() []*ir.Value {
		spilled := b.spill(indices)
		return b.collect(t, len(x), mask, func(lane *ir.Value) *ir.Value { return b.Load(b.At(view, ir.Inside, b.readLane(spilled, lane))) })
	})
}

func (b *body) laneOf(x vector, lane int) *ir.Value {
	n := int(x[0].Type.Lanes)
	return b.Extract(x[lane/n], lane%n)
}

func (b *body) store(v *ir.Value) {
	index, mask, t := b.of(v.Indices()[0]), b.accessMask(v), v.Stored().Type
	switch {
	case b.isPrivate(v):
		b.storePrivate(v)
	case index == linear(1):
		b.writeRun(v, b.runAt(v, 0), b.vectorOf(v.Stored()), b.maskFor(t, mask))
	case index == linear(-1):
		b.writeRun(v, b.runAt(v, 1-b.width()), b.reverse(b.vectorOf(v.Stored())), b.reverse(b.maskFor(t, mask)))
	case b.groups[v] != nil:
		if g := b.groups[v]; v == g.last {
			b.storeChannels(g, b.maskFor(t, mask))
		}
	case b.squares[v] != nil:
		if q := b.squares[v]; v == q.last {
			b.storeSquare(q)
		}
	case index == uniform && b.of(v.Stored()) == uniform:
		place := b.At(b.Map(v.View()), ir.Inside, b.Map(v.Indices()[0]))
		place.Valid = b.anyOf(mask)
		b.Store(place, b.Map(v.Stored()))
	default:
		b.scatter(v, mask)
	}
}

func (b *body) writeRun(store *ir.Value, r run, x, mask vector) {
	n := int(x[0].Type.Lanes)
	whole := func(aux any) ir.Body {
		return func() []*ir.Value {
			for k, register := range x {
				b.access(ir.OpWrite, ir.Void, r.plus(k*n), aux, register)
			}
			return nil
		}
	}
	complete := whole(nil)
	if streams := b.streaming[store]; streams != nil {
		complete = func() []*ir.Value { return b.If(streams, whole(ir.Streaming{}), whole(nil)) }
	}
	if mask == nil {
		complete()
		return
	}
	some := func() []*ir.Value {
		for k, register := range x {
			if b.ISA.Supports(codegen.Query{Op: ir.OpWrite, Result: register.Type, Operand: r.buffer().Type, Masked: true}) {
				b.access(ir.OpWrite, ir.Void, r.plus(k*n), nil, register, mask[k])
				continue
			}
			lanes := b.spill(vector{register})
			b.eachLane(mask[k:k+1], func(lane *ir.Value) { b.Store(b.element(r.plus(k*n), lane), b.readLane(lanes, lane)) })
		}
		return nil
	}
	if b.hasMaskRegisters() && b.origin == nil {
		some()
		return
	}
	// Other masked stores are slow even where they exist.
	if b.ownsLanes == nil || !b.isCertainStore(store) {
		b.If(b.allOf(mask), complete, some)
		return
	}
	// No other thread has the elements of the other lanes, so they can be written back as they are.
	b.If(b.ownsLanes, func() []*ir.Value {
		for k, old := range b.readRun(x[0].Type, len(x), r, nil) {
			b.access(ir.OpWrite, ir.Void, r.plus(k*n), nil, b.Select(mask[k], x[k], old))
		}
		return nil
	}, some)
}

func (b *body) scatter(v *ir.Value, mask vector) {
	index, value := b.laneReader(v.Indices()[0]), b.laneReader(v.Stored())
	b.eachLaneQuickly(mask, func(lane *ir.Value) { b.Store(b.At(b.Map(v.View()), ir.Inside, index(lane)), value(lane)) })
}

func (b *body) reverse(x vector) vector {
	if x == nil {
		return nil
	}
	last := len(x)*int(x[0].Type.Lanes) - 1
	return b.rearrange(x, len(x), func(lane int) int { return last - lane })
}

// rearrange returns count registers whose lanes are the given lanes of x.
func (b *body) rearrange(x vector, count int, source func(lane int) int) vector {
	n := int(x[0].Type.Lanes)
	result := make(vector, count)
	for k := range result {
		picks := make([]pick, n)
		for lane := range picks {
			from := source(k*n + lane)
			picks[lane] = pick{x[from/n], from % n}
		}
		result[k] = b.assemble(picks)
	}
	return result
}

// pick is a lane of a register. Without a register, any value will do.
type pick struct {
	register *ir.Value
	lane     int
}

// assemble builds a register from lanes of any number of others.
func (b *body) assemble(picks []pick) *ir.Value {
	n := len(picks)
	var registers []*ir.Value
	blended, clashes, inPlace := make([]pick, n), false, true
	for lane, p := range picks {
		if p.register == nil {
			continue
		}
		if !slices.Contains(registers, p.register) {
			registers = append(registers, p.register)
		}
		clashes = clashes || blended[p.lane].register != nil && blended[p.lane] != p
		inPlace = inPlace && p.lane == lane
		blended[p.lane] = p
	}
	sources := make([]int, n)
	shuffle := func(x, y *ir.Value, source func(lane int, p pick) int) *ir.Value {
		for lane, p := range picks {
			if sources[lane] = -1; p.register != nil {
				sources[lane] = source(lane, p)
			}
		}
		return b.Shuffle(x, y, sources)
	}
	switch {
	case len(registers) <= 2:
		return shuffle(registers[0], registers[len(registers)-1], func(_ int, p pick) int { return p.lane + n*slices.Index(registers, p.register) })
	case !clashes && !inPlace:
		// Blends are cheaper than permutations, so gather the lanes where they stand and permute once.
		x := b.assemble(blended)
		return shuffle(x, x, func(_ int, p pick) int { return p.lane })
	}
	halves := [2][]pick{make([]pick, n), make([]pick, n)}
	half := func(p pick) int { return 2 * slices.Index(registers, p.register) / len(registers) }
	for lane, p := range picks {
		if p.register != nil {
			halves[half(p)][lane] = p
		}
	}
	return shuffle(b.assemble(halves[0]), b.assemble(halves[1]), func(lane int, p pick) int { return lane + n*half(p) })
}
