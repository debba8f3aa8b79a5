package irtest

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/ir"
)

// bounded is an i32 that the generator, though perhaps no compiler, knows to lie in [lo, hi].
type bounded struct {
	*ir.Value
	lo, hi int
}

func (x bounded) inside(extent bounded) bool { return x.lo >= 0 && x.hi < extent.hi }

func (g *generator) constant(n int) bounded { return bounded{g.b.Int(n), n, n} }

// opaque returns n as a value that is known only at run time.
func (g *generator) opaque(n int) bounded { return bounded{g.b.AddInt(g.zero, n), n, n} }

func (g *generator) plus(x, y bounded) bounded {
	return bounded{g.b.Add(x.Value, y.Value), x.lo + y.lo, x.hi + y.hi}
}

// times multiplies x by a value that is known exactly.
func (g *generator) times(x, factor bounded) bounded {
	lo, hi := x.lo*factor.hi, x.hi*factor.hi
	return bounded{g.b.Mul(x.Value, factor.Value), min(lo, hi), max(lo, hi)}
}

// reversed returns length-1-x.
func (g *generator) reversed(x, length bounded) bounded {
	return g.plus(g.plus(length, g.constant(-1)), g.times(x, g.constant(-1)))
}

// masked returns a value that depends on data and lies in [0, mask].
func (g *generator) masked(mask int) bounded {
	return bounded{g.b.And(g.leaf(ir.I32), g.b.Int(mask)), 0, mask}
}

func count(shape []bounded) int {
	n := 1
	for _, extent := range shape {
		n *= extent.hi
	}
	return n
}

func plain(values []bounded) []*ir.Value {
	result := make([]*ir.Value, len(values))
	for i, v := range values {
		result[i] = v.Value
	}
	return result
}

// window is the part of a view that the current iteration may touch, and what it may do there. Giving
// each iteration of a parallel loop its own windows is what rules out races.
type window struct {
	view     *ir.Value
	lengths  []bounded
	origin   []*ir.Value // nil if the window is the whole view
	valid    *ir.Value   // whether the window lies inside the view
	roots    uint64      // the buffers that it may be in, as a set
	writable bool
	update   ir.Op // if set, the window allows this atomic update and nothing else
	// revisited says that a loop which a pass might reorder can write one element more than once.
	revisited bool
	temporary bool
}

func (g *generator) newWindow(buffer *ir.Value, shape []bounded) window {
	g.roots++
	return window{view: g.b.View(buffer, plain(shape)...), lengths: shape, valid: g.b.Bool(true), roots: 1 << (g.roots % 64), writable: true}
}

func (w window) buffer() *ir.Value { return w.view.Args[0] }
func (w window) elem() array.Elem  { return w.view.Type.Elem }
func (w window) holds() ir.Type    { return ir.ValueOf(w.elem()) }
func (w window) slot() slot        { return slot{w.buffer().Type, count(w.lengths)} }
func (w window) isWhole() bool     { return w.origin == nil }
func (w window) isReadable() bool  { return w.update == ir.OpInvalid }
func (w window) canAlias() bool    { return w.isWhole() && w.isReadable() }
func (w window) isOutput() bool    { return w.writable || !w.isReadable() }

// separate restricts the windows so that iterations with different i do not meet. If the first is
// writable it stays so.
func (g *generator) separate(i bounded) {
	var kept []window
	var read, written uint64
	for k, w := range g.windows {
		switch mayWrite := w.writable && w.roots&read == 0; {
		case w.roots&written != 0:
			continue
		case !w.isReadable():
		case mayWrite && (k == 0 || g.chance(25)):
			w = g.partition(w, i)
		case mayWrite && g.has(Atomics) && w.elem().IsInteger() && g.chance(25):
			w.writable, w.update = false, g.reduction(w.holds())
		default:
			w.writable = false
		}
		if w.isOutput() {
			written |= w.roots
		} else {
			read |= w.roots
		}
		kept = append(kept, w)
	}
	g.windows = kept
}

// partition returns the part of w that belongs to iteration i.
func (g *generator) partition(w window, i bounded) window {
	d := slices.IndexFunc(w.lengths, func(length bounded) bool { return length.hi == i.hi+1 })
	if d < 0 {
		d = max(slices.IndexFunc(w.lengths, func(length bounded) bool { return length.hi > i.hi }), 0)
	}
	length, span, start := w.lengths[d], g.constant(1), i
	switch room := length.hi / max(i.hi+1, 1); {
	case room > 1 && g.chance(80):
		span = pick(g, g.constant(min(room, 4)), g.constant(min(room, 3)), g.opaque(room))
		start = g.times(i, span)
	case g.chance(8):
		start = g.reversed(i, length)
	case g.chance(9):
		start = g.plus(i, g.constant(g.between(-2, 2)))
	}
	for _, end := range []bounded{start, g.plus(start, g.plus(span, g.constant(-1)))} {
		if !end.inside(length) || g.chance(15) {
			w.valid = g.b.And(w.valid, g.b.Within(end.Value, length.Value))
		}
	}
	if w.isWhole() {
		w.origin = slices.Repeat([]*ir.Value{g.b.Int(0)}, len(w.lengths))
	}
	w.origin, w.lengths = slices.Clone(w.origin), slices.Clone(w.lengths)
	w.origin[d], w.lengths[d] = g.b.Add(w.origin[d], start.Value), span
	return w
}

// affine returns i, or something near it, a multiple of it, or its sum with another counter.
func (g *generator) affine(i bounded) bounded {
	if g.chance(15) {
		i = g.times(i, pick(g, g.constant(2), g.constant(2), g.constant(3), g.constant(4), g.constant(-1), g.opaque(g.IntN(3))))
	}
	if last := g.counters[len(g.counters)-1]; g.chance(20) || last.hi-last.lo < 5 && last != i && g.chance(50) {
		i = g.plus(i, pick(g, last, last, g.times(last, g.constant(-1)), pick(g, g.counters...)))
	}
	if g.chance(40) {
		i = g.plus(i, pick(g, g.constant(g.between(-1, 1)), g.constant(g.between(-3, 9)), g.opaque(g.between(-2, 2))))
	}
	return i
}

// index returns a plausible index for an extent, which may lie outside it.
func (g *generator) index(extent bounded, tidy bool) bounded {
	const unknown = 1 << 31
	fitting := filter(g.counters, func(i bounded) bool { return i.hi <= extent.hi && i.hi >= extent.hi-3 })
	if len(fitting) == 0 || !tidy && g.chance(15) {
		fitting = g.counters
	}
	switch {
	case !tidy && g.has(Gathers) && g.chance(10):
		return bounded{g.b.Convert(ir.I32, pickRecent(g, g.values)), -unknown, unknown}
	case !tidy && g.has(Gathers) && extent.hi > 0 && g.chance(15):
		return bounded{g.b.Wrap(g.b.Convert(ir.I32, pickRecent(g, g.values)), extent.Value), 0, extent.hi - 1}
	case len(fitting) == 0, extent.hi == 1 && g.chance(90), extent.hi <= 4 && g.chance(40), g.chance(4):
		return g.constant(g.IntN(max(extent.hi, 1)))
	case tidy:
		return pickRecent(g, fitting)
	case g.chance(8):
		return g.reversed(pickRecent(g, fitting), extent)
	case g.chance(5):
		i := pickRecent(g, fitting)
		return bounded{g.b.Div(i.Value, g.b.Int(2)), i.lo / 2, i.hi / 2}
	default:
		return g.affine(pickRecent(g, fitting))
	}
}

// place chooses an element of a window, and how to deal with indices outside it.
func (g *generator) place(w window) ir.Place {
	b, tidy, inside := g.b, g.chance(45), true
	indices := make([]bounded, len(w.lengths))
	for d, length := range w.lengths {
		indices[d] = g.index(length, tidy)
		inside = inside && indices[d].inside(length)
	}
	if !w.isWhole() {
		place := ir.Place{View: w.view, Valid: w.valid}
		for d, index := range indices {
			if !index.inside(w.lengths[d]) {
				place.Valid = b.And(place.Valid, b.Within(index.Value, w.lengths[d].Value))
			}
			place.Indices = append(place.Indices, b.Add(w.origin[d], index.Value))
		}
		return place
	}
	switch {
	case g.has(Checks) && (inside && g.chance(40) || g.mayFail && g.chance(15)):
		at := plain(indices)
		b.Site = g.newSite()
		b.Check(b.At(w.view, ir.Safe, at...).Valid, slices.Repeat([]string{" index "}, len(at)), at...)
	case !inside || g.chance(40):
		return b.At(w.view, pick(g, ir.Safe, ir.Safe, ir.Circular, ir.Mirrored, ir.Clamped), plain(indices)...)
	}
	return b.At(w.view, ir.Inside, plain(indices)...)
}

// load reads some window, by preference one that holds type t, or returns nil if there is none.
func (g *generator) load(t ir.Type) *ir.Value {
	readable := filter(g.windows, window.isReadable)
	if len(readable) == 0 {
		return nil
	}
	w := pickRecent(g, readable)
	if w.holds() != t {
		w = pick(g, readable...)
	}
	place := g.place(w)
	if !g.has(Branches) || !g.chance(10) {
		return g.b.Load(place)
	}
	guard := place.Valid
	place.Valid = g.b.Bool(true)
	loaded := g.b.If(guard,
		func() []*ir.Value { return []*ir.Value{g.b.Load(place)} },
		func() []*ir.Value { return []*ir.Value{g.literal(w.holds())} })
	if loaded == nil {
		return nil
	}
	return loaded[0]
}

// store writes what is still unused to some window that allows it.
func (g *generator) store() {
	if outputs := filter(g.windows, window.isOutput); len(outputs) > 0 {
		g.write(pick(g, outputs[0], pick(g, outputs...)))
	}
}

func (g *generator) write(w window) {
	b, t := g.b, w.holds()
	if !w.isReadable() {
		x := g.term(w.update, t)
		if w.elem().Size() < 4 && (w.update == ir.OpMin || w.update == ir.OpMax) {
			x = b.And(x, b.Int(127)) // must fit the element, or the order would matter
		}
		b.Atomic(g.place(w), func(old *ir.Value) *ir.Value { return b.Binary(w.update, old, x) })
		return
	}
	x, place := g.digest(t), g.place(w)
	if g.has(Atomics) && !w.revisited && w.elem().Size() >= 4 && g.chance(8) {
		g.offer(b.Atomic(place, func(old *ir.Value) *ir.Value { return b.Sub(b.Mul(old, g.literal(t)), x) }))
		return
	}
	// Overwriting hides the mistakes of earlier statements.
	if g.chance(15) || g.written&w.roots != 0 && g.chance(75) {
		x = b.Add(b.Load(place), x)
	}
	g.written |= w.roots
	if w.revisited {
		x = g.ordered(x)
	}
	b.Store(place, x)
}

// alias adds a second way to reach the memory of a window.
func (g *generator) alias() {
	whole := filter(g.windows, window.canAlias)
	if len(whole) == 0 {
		return
	}
	b, w := g.b, pick(g, whole...)
	other := pick(g, filter(whole, func(o window) bool { return o.elem() == w.elem() && count(o.lengths) >= count(w.lengths) })...)
	buffer := w.buffer()
	switch {
	case other.view != w.view:
		buffer = b.Select(g.condition(0), buffer, other.buffer())
		w.roots, w.writable, w.revisited = w.roots|other.roots, w.writable && other.writable, w.revisited || other.revisited
	case !g.parallel && g.chance(40):
		buffer = b.Resolve(w.elem(), b.Handle(buffer))
	case len(w.lengths) > 1 && g.chance(50):
		w.lengths = slices.Clone(w.lengths)
		slices.Reverse(w.lengths)
	default:
		flat := g.constant(1)
		for _, length := range w.lengths {
			flat = g.times(flat, length)
		}
		w.lengths = []bounded{flat}
	}
	w.view = b.View(buffer, plain(w.lengths)...)
	g.windows = append(g.windows, w)
}

// guardedView uses a view that fits its buffer only where a condition holds, and is far too large elsewhere.
func (g *generator) guardedView() {
	whole := filter(g.windows, window.canAlias)
	if len(whole) == 0 {
		return
	}
	b, w := g.b, pick(g, whole...)
	n := count(w.lengths)
	length := g.opaque(n + pick(g, 0, 0, 1<<30)).Value
	b.If(b.Le(length, b.Int(n)), g.block(nil, func() {
		w.lengths = []bounded{{b.Pin(b.Max(length, b.Int(0))), n, n}}
		w.view = b.View(w.buffer(), w.lengths[0].Value)
		g.windows = append(g.windows, w)
		g.offer(b.Load(b.At(w.view, ir.Safe, b.AddInt(length, -1))))
		g.statements(g.between(1, 2))
	}), nil)
}

// temporary allocates a buffer and gives each element a value.
func (g *generator) temporary(elem array.Elem, shape []bounded) window {
	zeroed := g.chance(35)
	w := g.newWindow(g.b.Alloc(elem, zeroed, plain(shape)...), shape)
	w.temporary, g.written = true, g.written|w.roots
	if !zeroed || g.chance(40) {
		g.fill(w)
	}
	return w
}

// fill writes every element of a whole window that the setting does not hold yet.
func (g *generator) fill(w window) {
	g.nested(func() {
		g.exits = nil
		g.sweep(w.lengths, pick(g, ir.Parallel, ir.Parallel, ir.Auto), func(indices []*ir.Value) {
			g.statements(g.IntN(2))
			g.b.Store(g.b.At(w.view, ir.Inside, indices...), g.digest(w.holds()))
		})
	})
}

// affordableShape returns the shape of some window, as array expressions have, or else a new one.
func (g *generator) affordableShape() []bounded {
	if windows := filter(g.windows, func(w window) bool { return w.isWhole() && g.affords(count(w.lengths)) }); len(windows) > 0 && g.chance(75) {
		return pick(g, windows...).lengths
	}
	return g.shape()
}

func (g *generator) allocate() {
	w := g.temporary(g.elem(), g.affordableShape())
	g.windows = append(g.windows, w)
	if g.chance(70) {
		g.kernel()
	}
}

// histogram counts into a fresh buffer, which unlike others is known to take float sums exactly.
func (g *generator) histogram() {
	shape := g.shape()
	w := g.newWindow(g.b.Alloc(g.elem(), true, plain(shape)...), shape)
	w.temporary = true
	bins := w
	bins.writable, bins.update = false, ir.OpAdd
	g.nested(func() {
		g.sweep(g.affordableShape(), ir.Parallel, func([]*ir.Value) {
			g.statements(g.IntN(2))
			g.write(bins)
		})
	})
	g.windows = append(g.windows, w)
}

// iterate writes a loop that computes each step from the last, into a new buffer or by swapping two.
func (g *generator) iterate() {
	steps := pick(g, g.constant(2), g.opaque(g.IntN(4)))
	if !g.affords(steps.hi) {
		return
	}
	trips := g.trips
	g.trips *= max(steps.hi, 1)
	elem, shape := g.elem(), g.affordableShape()
	initial := []*ir.Value{g.temporary(elem, shape).buffer()}
	swaps := g.chance(50)
	if swaps {
		initial = append(initial, g.b.Alloc(elem, false, plain(shape)...))
	}
	counter := ir.Counter{Lo: g.b.Int(0), Hi: steps.Value, Schedule: pick(g, ir.Auto, ir.Serial)}
	last := g.b.For(counter, initial, func(_ *ir.Value, buffers []*ir.Value) (next []*ir.Value) {
		g.nested(func() {
			g.repeat()
			previous := g.newWindow(buffers[0], shape)
			g.windows = append(g.windows, previous, previous)
			if swaps {
				next = []*ir.Value{buffers[1], buffers[0]}
			} else {
				next = []*ir.Value{g.b.Alloc(elem, g.chance(50), plain(shape)...)}
			}
			g.fill(g.newWindow(next[0], shape))
		})
		return next
	})
	g.trips = trips
	w := g.newWindow(last[0], shape)
	w.temporary = true
	g.windows = append(g.windows, w)
}
