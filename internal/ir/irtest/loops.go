package irtest

import (
	"math"
	"slices"

	"github.com/blazar-lang/blazar/internal/ir"
)

// repeat notes that what follows runs in a loop that a pass might reorder.
func (g *generator) repeat() {
	for k := range g.windows {
		g.windows[k].revisited = true
	}
	for k := range g.variables {
		g.variables[k].revisited = true
	}
}

// counted describes a `for` to be generated.
type counted struct {
	lo, hi   bounded
	schedule ir.Schedule
	// independent iterations do not meet, whatever the schedule promises.
	independent bool
}

// enter sets up a nested setting for the body of a loop, and returns its counter.
func (g *generator) enter(c counted, index *ir.Value) bounded {
	i := bounded{index, c.lo.lo, c.hi.hi - 1}
	g.trips *= max(i.hi-i.lo+1, 1)
	g.counters, g.values = append(g.counters, i), append(g.values, index)
	g.parallel = g.parallel || c.schedule >= ir.Parallel
	switch {
	case c.independent:
		g.exits = nil
		g.separate(i)
		for k, v := range g.variables {
			g.variables[k].writable = v.reduction != ir.OpInvalid
		}
	case c.schedule != ir.Serial:
		g.repeat()
	}
	return i
}

// counted emits a `for` around body, with random reductions and carried values of its own.
func (g *generator) counted(c counted, body func(i bounded)) {
	b := g.b
	var initial []*ir.Value
	var reductions []ir.Op
	if g.has(Reductions) && g.chance(30) {
		for _, t := range g.scalarTypes(2) {
			op := g.reduction(t)
			initial, reductions = append(initial, g.term(op, t)), append(reductions, op)
		}
	}
	if g.has(Carried) && !c.independent {
		for _, t := range g.scalarTypes(3) {
			initial, reductions = append(initial, g.operand(t, 0)), append(reductions, ir.OpInvalid)
		}
	}
	counter := ir.Counter{Lo: c.lo.Value, Hi: c.hi.Value, Schedule: c.schedule}
	if g.chance(50) {
		counter.Reductions = reductions
	}
	g.offer(b.For(counter, initial, func(index *ir.Value, carried []*ir.Value) []*ir.Value {
		next := slices.Clone(carried)
		g.nested(func() {
			i := g.enter(c, index)
			free := slices.Index(append(reductions, ir.OpInvalid), ir.OpInvalid)
			g.values = append(g.values, carried[free:]...)
			body(i)
			for k, op := range reductions[:free] {
				next[k] = b.Binary(op, carried[k], g.term(op, carried[k].Type))
			}
			copy(next[free:], g.step(carried[free:], c.schedule == ir.Serial))
			g.flush()
		})
		return next
	})...)
}

// step returns the next values for carried ones that are not reductions.
func (g *generator) step(carried []*ir.Value, serial bool) []*ir.Value {
	next := make([]*ir.Value, len(carried))
	for k, x := range carried {
		switch t, other := x.Type, pick(g, carried...); {
		case other.Type == t && g.chance(20):
			next[k] = other
			continue
		case t.IsInt() && g.chance(20):
			next[k] = g.b.AddInt(x, g.between(-2, 3))
		case t != ir.Bool && g.chance(60):
			next[k] = g.b.Add(pick(g, x, g.b.Mul(x, g.literal(t))), g.digest(t))
		default:
			next[k] = g.digest(t)
		}
		if !serial {
			next[k] = g.ordered(next[k])
		}
	}
	return next
}

// sweep emits a perfect nest of independent loops over all of a shape.
func (g *generator) sweep(shape []bounded, schedule ir.Schedule, body func(indices []*ir.Value)) {
	var nest func(indices []*ir.Value)
	nest = func(indices []*ir.Value) {
		if len(indices) == len(shape) {
			body(indices)
			return
		}
		c := counted{g.constant(0), shape[len(indices)], schedule, true}
		g.b.Each(c.hi.Value, schedule, func(i *ir.Value) {
			g.nested(func() {
				g.enter(c, i)
				nest(append(indices, i))
			})
		})
	}
	// An array expression writes nothing but its result.
	if g.chance(80) {
		for k := range g.windows {
			g.windows[k].writable = false
		}
	}
	nest(nil)
}

// chooseTarget moves a writable window to the front, where loops keep it writable and stores favour it.
func (g *generator) chooseTarget() bool {
	k := g.IntN(len(g.windows) + 1)
	for range g.windows {
		if k = (k + 1) % len(g.windows); g.windows[k].writable && g.affords(count(g.windows[k].lengths)) {
			target := g.windows[k]
			g.windows = slices.Insert(slices.Delete(g.windows, k, k+1), 0, target)
			return true
		}
	}
	return false
}

// kernel emits a nest of loops over the elements of a writable window.
func (g *generator) kernel() {
	if !g.chooseTarget() {
		return
	}
	lengths := slices.Clone(g.windows[0].lengths)
	if last := len(lengths) - 1; last > 0 && lengths[last].hi <= 4 && g.chance(50) {
		lengths = lengths[:last] // the channels of a pixel
	} else if last == 0 && g.chance(15) {
		// An image stored flat, or interleaved channels.
		if width := pick(g, g.sizes[0], g.constant(g.between(2, 4))); width.hi > 0 {
			rows := lengths[0].hi / width.hi
			lengths = []bounded{{g.b.Div(lengths[0].Value, width.Value), rows, rows}, width}[:g.between(1, 2)]
		}
	}
	if len(lengths) > 1 && g.chance(10) {
		slices.Reverse(lengths)
	}
	g.kernelLoops(lengths, pick(g, ir.Parallel, ir.Parallel, ir.Auto))
}

func (g *generator) kernelLoops(lengths []bounded, schedule ir.Schedule) {
	if len(lengths) == 0 {
		g.statements(g.IntN(4))
		for range pick(g, 1, 1, 1, 2, 3) {
			g.store()
		}
		return
	}
	c := counted{g.constant(0), lengths[0], schedule, schedule == ir.Parallel || g.chance(60)}
	if g.chance(12) {
		c.lo, c.hi = g.constant(1), g.plus(c.hi, g.constant(-1))
	}
	g.counted(c, func(bounded) {
		if g.chance(15) {
			g.statements(1)
		}
		if g.chance(15) {
			schedule = pick(g, ir.Parallel, ir.Auto, ir.Serial)
		}
		g.kernelLoops(lengths[1:], schedule)
	})
}

// recurrence emits loops that read and write just one window, so that whether their iterations are
// independent turns on a few indices.
func (g *generator) recurrence() {
	if !g.chooseTarget() {
		return
	}
	var nest func(lengths []bounded)
	nest = func(lengths []bounded) {
		if len(lengths) == 0 {
			for range g.between(1, 2) {
				g.offer(g.b.Load(g.place(g.windows[0])))
				g.write(g.windows[0])
			}
			return
		}
		c := counted{lo: g.constant(g.IntN(2)), hi: g.plus(lengths[0], g.constant(-g.IntN(2)))}
		if g.chance(20) {
			c.hi = g.opaque(lengths[0].hi / 2)
		}
		g.b.For(ir.Counter{Lo: c.lo.Value, Hi: c.hi.Value}, nil, func(i *ir.Value, _ []*ir.Value) []*ir.Value {
			g.nested(func() {
				g.enter(c, i)
				nest(lengths[1:])
			})
			return nil
		})
	}
	nest(g.windows[0].lengths)
}

// loop emits a `for` with the bounds of taps, of a size, or of a count that differs between outer iterations.
func (g *generator) loop() {
	c := counted{lo: g.constant(0), hi: pick(g, g.sizes...), schedule: pick(g, ir.Auto, ir.Auto, ir.Serial, ir.Parallel)}
	c.independent = c.schedule == ir.Parallel
	switch radius := g.between(1, 2); {
	case g.chance(20):
		c.lo, c.hi = g.constant(-radius), g.constant(radius+1)
	case g.chance(21):
		c.hi = g.constant(g.between(1, 9))
	case g.chance(22):
		c.lo, c.hi = g.opaque(-radius), g.opaque(radius+1)
	case g.chance(30):
		c.lo, c.hi = pick(g, c.lo, g.masked(3)), g.masked(7)
	case len(g.counters) > 0 && g.chance(30):
		c.hi = pickRecent(g, g.counters)
		c.lo = pick(g, c.lo, c.lo, g.constant(1))
	case !c.independent && g.chance(6):
		start := pick(g, math.MaxInt32-11, math.MinInt32)
		c.lo, c.hi = g.opaque(start), g.opaque(start+11)
	}
	if g.affords(c.hi.hi - c.lo.lo) {
		g.counted(c, func(bounded) { g.statements(g.between(1, 3)) })
	}
}

// total reduces over a nest of loops, each of which declares the reduction.
func (g *generator) total() {
	t := g.scalarType()
	op, schedule := g.reduction(t), pick(g, ir.Parallel, ir.Parallel, ir.Auto)
	var nest func(shape []bounded, sum *ir.Value) *ir.Value
	nest = func(shape []bounded, sum *ir.Value) *ir.Value {
		if len(shape) == 0 {
			g.statements(g.IntN(2))
			return g.b.Binary(op, sum, g.term(op, t))
		}
		c := counted{g.constant(0), shape[0], schedule, true}
		counter := ir.Counter{Lo: c.lo.Value, Hi: c.hi.Value, Schedule: schedule, Reductions: []ir.Op{op}}
		return g.b.For(counter, []*ir.Value{sum}, func(i *ir.Value, sum []*ir.Value) []*ir.Value {
			g.nested(func() {
				g.enter(c, i)
				sum[0] = nest(shape[1:], sum[0])
			})
			return sum
		})[0]
	}
	g.offer(nest(g.affordableShape(), g.term(op, t)))
}

// while emits a `loop` that ends at a limit which depends on data, or sooner on a condition.
func (g *generator) while() {
	b, limit := g.b, pick(g, g.masked(7), g.masked(3), g.constant(5))
	if !g.affords(limit.hi + 1) {
		return
	}
	initial := append([]*ir.Value{b.Int(0)}, g.valuesOf(g.scalarTypes(3))...)
	types := ir.TypesOf(initial)
	g.offer(b.Scope(types, func(scope *ir.Value) []*ir.Value {
		b.Loop(initial, func(carried []*ir.Value) (next []*ir.Value) {
			g.nested(func() {
				g.enter(counted{lo: g.constant(0), hi: g.plus(limit, g.constant(1))}, carried[0])
				g.values, g.exits = append(g.values, carried[1:]...), append(g.exits, exit{scope, types})
				g.statements(pick(g, 0, 0, 1))
				done := b.Ge(carried[0], limit.Value)
				if g.chance(50) {
					done = b.Or(done, g.condition(0))
				}
				b.When(done, func() { b.Break(scope, carried...) })
				g.statements(g.IntN(3))
				next = append([]*ir.Value{b.AddInt(carried[0], 1)}, g.step(carried[1:], false)...)
				g.flush()
			})
			return next
		})
		return nil
	})...)
}
