package irtest

import (
	"github.com/blazar-lang/blazar/internal/ir"
)

// team generates what the threads of one block do together. Barriers go only where all unfinished
// threads arrive, and each use of shared memory has barriers of its own.
type team struct {
	*generator
	thread   bounded     // counts through the block
	size     bounded     // of the block
	shared   *ir.Value   // a view with an element for each thread
	uniform  []*ir.Value // values that are the same for every thread
	finished *ir.Value   // the scope whose end finishes a thread
}

// blocks emits a parallel loop over blocks of threads that cover a writable window.
func (g *generator) blocks() {
	if g.parallel || !g.chooseTarget() {
		return
	}
	b, shape, size := g.b, []bounded(nil), g.constant(1)
	for _, n := range pick(g, []int{g.between(1, 20)}, []int{pick(g, 8, 16, 32)}, []int{g.between(1, 3), pick(g, 3, 8, 9)}, []int{2, 2, g.between(1, 4)}) {
		shape = append(shape, pick(g, g.constant(n), g.constant(n), g.opaque(n)))
		size = g.times(size, shape[len(shape)-1])
	}
	numBlocks := g.opaque((g.windows[0].lengths[0].hi + size.hi - 1) / size.hi)
	if !g.affords(numBlocks.hi * size.hi) {
		return
	}
	b.Each(numBlocks.Value, ir.Parallel, func(block *ir.Value) {
		g.nested(func() {
			t := team{generator: g, size: size, uniform: append([]*ir.Value{block}, g.values...)}
			t.shared = b.View(b.Alloc(g.elem(), true, size.Value), size.Value)
			t.nest(shape, g.constant(0), bounded{block, 0, numBlocks.hi - 1})
		})
	})
}

func (t *team) nest(shape []bounded, thread, block bounded) {
	if len(shape) > 0 {
		t.b.Each(shape[0].Value, ir.Threads, func(i *ir.Value) {
			t.values = append(t.values, i)
			t.nest(shape[1:], t.plus(t.times(thread, shape[0]), bounded{i, 0, shape[0].hi - 1}), block)
		})
		return
	}
	position := t.plus(t.times(block, t.size), thread)
	t.thread, t.variables = thread, filter(t.variables, func(v variable) bool { return v.reduction == ir.OpInvalid })
	t.enter(counted{t.constant(0), t.constant(position.hi + 1), ir.Threads, true}, position.Value)
	if t.has(Checks) && t.chance(30) {
		t.check()
	}
	// Between barriers it is not defined which of two failing threads gets there first.
	t.mayFail = false
	t.b.Scope(nil, func(scope *ir.Value) []*ir.Value {
		t.finished, t.exits = scope, []exit{{scope, nil}}
		t.nesting = min(t.nesting, maxNesting-3)
		t.together(t.between(2, 4))
		t.store()
		return nil
	})
}

// together emits n steps that all unfinished threads take.
func (t *team) together(n int) {
	for ; n > 0 && t.b.Reachable(); n-- {
		steps := []func(){t.exchange, t.exchange, t.b.Barrier, func() { t.statements(2) }, func() { t.statements(1) }}
		if t.budget > 0 && t.nesting < maxNesting {
			steps = append(steps, t.branch, t.loop, t.loop, t.while, t.scope, t.dropOut, t.declare)
		}
		t.budget--
		pick(t.generator, steps...)()
	}
}

// exchange lets each thread read what another wrote.
func (t *team) exchange() {
	b := t.b
	b.Store(b.At(t.shared, ir.Inside, t.thread.Value), t.digest(ir.ValueOf(t.shared.Type.Elem)))
	b.Barrier()
	other := pick(t.generator, b.AddInt(t.thread.Value, t.between(-2, 2)), t.reversed(t.thread, t.size).Value, b.Xor(t.thread.Value, b.Int(1)))
	t.offer(b.Load(b.At(t.shared, pick(t.generator, ir.Safe, ir.Circular, ir.Clamped), other)))
	if t.chance(30) {
		t.uniform = append(t.uniform, b.Load(b.At(t.shared, ir.Inside, b.Int(0))))
	}
	b.Barrier()
}

// same returns a value in [0, mask] that all threads agree on, though perhaps only at run time.
func (t *team) same(mask int) *ir.Value {
	b := t.b
	x := b.Convert(ir.I32, pickRecent(t.generator, t.uniform))
	if t.chance(20) {
		x = b.Add(x, b.Mul(t.thread.Value, t.zero))
	}
	return b.And(b.AddInt(x, t.IntN(4)), b.Int(mask))
}

func (t *team) sameCondition() *ir.Value { return t.b.Ne(t.same(3), t.b.Int(0)) }

// block returns a body of steps that yields the given types.
func (t *team) block(types []ir.Type, steps func()) ir.Body {
	return t.generator.block(types, func() {
		uniform := t.uniform
		steps()
		t.uniform = uniform
	})
}

func (t *team) declare() {
	v := variable{Value: t.b.Var(t.scalarType()), writable: true}
	t.variables = append(t.variables, v)
	t.useVariable()
	t.together(2)
	t.offer(t.b.Get(v.Value))
}

func (t *team) branch() {
	types := t.scalarTypes(2)
	side := t.block(types, func() { t.together(t.IntN(3)) })
	t.offer(t.b.If(t.sameCondition(), side, side)...)
}

func (t *team) scope() {
	types := t.scalarTypes(2)
	t.offer(t.b.Scope(types, func(scope *ir.Value) []*ir.Value {
		return t.block(types, func() {
			t.together(t.IntN(2))
			t.b.When(t.b.Not(t.sameCondition()), func() { t.b.Break(scope, t.block(types, func() { t.together(t.IntN(2)) })()...) })
			t.together(t.between(1, 2))
		})()
	})...)
}

func (t *team) loop() { t.loopUntil(t.same(3), true) }

// loopUntil emits a `for` of at most three iterations.
func (t *team) loopUntil(hi *ir.Value, isUniform bool) {
	if !t.affords(3) {
		return
	}
	c := counted{lo: t.constant(0), hi: bounded{hi, 0, 3}, schedule: pick(t.generator, ir.Auto, ir.Serial)}
	t.counted(c, func(i bounded) {
		uniform := t.uniform
		if isUniform {
			t.uniform = append(t.uniform, i.Value)
		}
		t.together(t.between(1, 3))
		t.uniform = uniform
	})
}

// while emits the loop of a tree reduction, which halves a stride until it is 0.
func (t *team) while() {
	if !t.affords(3) {
		return
	}
	b, x := t.b, t.value(t.numberType())
	t.offer(b.While([]*ir.Value{t.same(7), x},
		func(carried []*ir.Value) *ir.Value { return b.Gt(carried[0], b.Int(0)) },
		func(carried []*ir.Value) []*ir.Value {
			next := t.block([]ir.Type{x.Type}, func() {
				t.trips *= 3
				t.repeat()
				t.uniform = append(t.uniform, carried[0])
				t.offer(carried...)
				t.together(t.between(1, 2))
			})()
			return []*ir.Value{b.Shr(carried[0], b.Int(1)), t.ordered(next[0])}
		})...)
}

// dropOut has some threads finish early: at once, or after they alone have taken more steps.
func (t *team) dropOut() {
	b := t.b
	finish := func() []*ir.Value { b.Break(t.finished); return nil }
	switch stay := b.Or(t.condition(0), b.Lt(t.thread.Value, b.Int(t.IntN(6)))); t.IntN(5) {
	case 0:
		b.If(stay, t.block(nil, func() { t.together(2) }), finish)
	case 1:
		t.loopUntil(t.masked(3).Value, false)
		t.flush()
		finish()
	default:
		b.If(stay, nil, finish)
	}
}
