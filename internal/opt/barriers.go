package opt

import (
	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/ir"
)

// SplitBarriers turns each threads loop into a parallel loop over the threads for each stretch between
// its barriers, with the constructs that hold barriers around those loops. It needs variables promoted
// and calls inlined: a barrier that is left in a called function fails when it is reached.
//
// A value that crosses a barrier is recomputed if that is cheap, and otherwise each thread keeps it in a
// slot. Where threads may take different ways, each also records the construct whose end it waits for, and
// sits out the stretches until then. Threads therefore never meet at two different barriers at once.
func SplitBarriers(c *Context, f *ir.Func) {
	if f.Body.Find(func(v *ir.Value) bool { return v.IsThreads() || v.Op == ir.OpBarrier }) == nil {
		return
	}
	ir.Rewrite(f, func(r *ir.Rewriter, v *ir.Value) bool {
		if v.Op == ir.OpBarrier {
			r.Fail([]string{"threads cannot be synchronised inside a recursive function"})
			return true
		}
		if !v.IsThreads() {
			return false
		}
		plan := planTeam(v)
		if plan == nil {
			r.CopyFor(v, ir.Counter{Lo: r.Map(v.Args[0]), Hi: r.Map(v.Args[1]), Schedule: ir.Parallel}, nil)
			return true
		}
		if plan.isMasked() {
			c.Remark(v.Site, "split at its barriers, with a test for each thread, since they may not all take the same way")
		} else {
			c.Remark(v.Site, "split at its barriers into loops over the threads")
		}
		(&team{Rewriter: r, teamPlan: plan}).split()
		return true
	})
	ir.Rewrite(f, nil) // drops the scopes that nothing leaves
}

// running is the state of a thread that waits for nothing.
const running = 0

// team emits the code that runs all threads of one block.
type team struct {
	*ir.Rewriter
	*teamPlan
	extents []*ir.Value
	storage [array.Float64 + 1]*ir.Value // by element: a view of slot, then thread
	states  *ir.Value                    // a flat view of the first i32 slot
	// rejoin is the scope to leave when no thread is running: some may be waiting at its end.
	rejoin *ir.Value

	pending []func() // what each thread does in the stretch that is being collected

	// These hold while a stretch is emitted.
	thread  []*ir.Value
	present map[*ir.Value]bool
	sitOut  *ir.Value // the scope around the stretch
}

func (t *team) split() {
	outer, exists := t.Rule, t.Bool(true)
	t.Rule = func(v *ir.Value) bool { return t.rewrite(v) || outer(v) }
	for _, loop := range t.nest {
		lo, hi := t.Map(loop.Args[0]), t.Map(loop.Args[1])
		t.extents, exists = append(t.extents, t.Sub(hi, lo)), t.And(exists, t.Lt(lo, hi))
	}
	t.When(exists, func() {
		t.allocate()
		t.untilNoneRuns(func() { t.block(t.body, nil) })
	})
	t.Rule = outer
}

func (t *team) allocate() {
	for elem, n := range t.numSlots {
		if n > 0 {
			extents := append([]*ir.Value{t.Int(n)}, t.extents...)
			t.storage[elem] = t.View(t.Alloc(array.Elem(elem), false, extents...), extents...)
		}
	}
	if t.isMasked() {
		size := t.Int(1)
		for _, extent := range t.extents {
			size = t.Mul(size, extent)
		}
		t.states = t.View(t.storage[array.Int32].Args[0], size)
		t.Each(size, ir.Parallel, func(i *ir.Value) { t.Store(t.At(t.states, ir.Inside, i), t.Int(running)) })
	}
}

// block emits a block of the spine, and returns the uniform values among those it yields. Each thread that
// gets to the yield runs atYield last, unless it is nil.
func (t *team) block(block *ir.Block, atYield func()) []*ir.Value {
	for _, v := range t.operations(block) {
		switch {
		case v.Op == ir.OpBarrier:
			t.flush()
		case t.onSpine(v):
			if t.construct(v); !t.Reachable() {
				return nil
			}
		case t.private[v] > 0:
			t.Bind(v, t.storage[v.Type.Elem].Args[0])
			t.later(func() { t.clearPrivate(v) })
		case t.varying[v]:
			t.later(func() { t.run(v) })
		default:
			t.Visit(v)
		}
	}
	end := block.End
	if end.Op == ir.OpUnreachable || t.divergent[end.Owner] > 0 {
		t.later(func() { t.run(end) })
		t.flush()
		t.Break(t.rejoin)
		return nil
	}
	t.later(func() { t.pass(end.Args, destination(end)) })
	if end.Op == ir.OpYield && atYield != nil {
		t.later(atYield)
	}
	t.flush()
	passed := t.MapAll(t.uniform(end.Args, destination(end)))
	if end.Op == ir.OpBreak {
		t.Break(t.Map(end.Owner), passed...)
	}
	return passed
}

// uniform returns those of values whose targets are the same for all threads.
func (t *team) uniform(values, targets []*ir.Value) (kept []*ir.Value) {
	for k, target := range targets {
		if !t.varying[target] {
			kept = append(kept, values[k])
		}
	}
	return kept
}

func (t *team) construct(v *ir.Value) {
	if v.IsLoop() {
		t.later(func() { t.pass(v.Initial(), v.Carried()) })
	}
	switch {
	case t.divergent[v] == 0:
		t.flush()
		t.Site = v.Site
		t.BindAll(t.uniform(v.Results, v.Results), t.uniformConstruct(v))
		return
	case v.Op == ir.OpIf:
		t.divergentIf(v)
	case v.Op == ir.OpFor:
		t.divergentFor(v)
	default:
		t.untilNoneRuns(func() { t.block(v.Body(), nil) })
	}
	t.wake(t.divergent[v])
}

// uniformConstruct emits a construct as plain control flow, and returns its uniform results.
func (t *team) uniformConstruct(v *ir.Value) []*ir.Value {
	iterate := func(carried []*ir.Value) []*ir.Value {
		t.BindAll(t.uniform(v.Carried(), v.Carried()), carried)
		t.stopIfNoneRuns()
		return t.block(v.Body(), nil)
	}
	switch v.Op {
	case ir.OpIf:
		side := func(k int) ir.Body { return func() []*ir.Value { return t.block(v.Blocks[k], nil) } }
		return t.IfLike(v, t.Map(v.Args[0]), side(0), side(1))
	case ir.OpScope:
		return t.Scope(ir.TypesOf(t.uniform(v.Results, v.Results)), func(scope *ir.Value) []*ir.Value {
			t.Bind(v, scope)
			return t.block(v.Body(), nil)
		})
	case ir.OpFor:
		counter := ir.Counter{Lo: t.Map(v.Args[0]), Hi: t.Map(v.Args[1]), Schedule: ir.Serial}
		return t.For(counter, t.MapAll(t.uniform(v.Initial(), v.Carried())), func(i *ir.Value, carried []*ir.Value) []*ir.Value {
			t.Bind(v.Index(), i)
			return iterate(carried)
		})
	default:
		t.Loop(t.MapAll(t.uniform(v.Initial(), v.Carried())), iterate)
		return nil
	}
}

// divergentIf runs both sides in turn. A thread waits for the second with the negated number of the `if`.
func (t *team) divergentIf(v *ir.Value) {
	number := t.divergent[v]
	t.later(func() { t.waitUnless(t.restore(v.Args[0]), -number) })
	t.untilNoneRuns(func() {
		t.stopIfNoneRuns()
		t.block(v.Blocks[0], func() { t.waitUnless(t.Bool(false), number) })
	})
	t.wake(-number)
	t.untilNoneRuns(func() {
		t.stopIfNoneRuns()
		t.block(v.Blocks[1], nil)
	})
}

// divergentFor repeats the body for as long as any thread has counts left.
func (t *team) divergentFor(v *ir.Value) {
	t.later(func() { t.save(v.Index(), t.restore(v.Args[0])) })
	t.untilNoneRuns(func() {
		t.Loop(nil, func([]*ir.Value) []*ir.Value {
			t.later(func() { t.waitUnless(t.Lt(t.restore(v.Index()), t.restore(v.Args[1])), t.divergent[v]) })
			t.stopIfNoneRuns()
			return t.block(v.Body(), func() { t.save(v.Index(), t.AddInt(t.restore(v.Index()), 1)) })
		})
	})
}

// untilNoneRuns emits code that the team leaves once none of its threads is running.
func (t *team) untilNoneRuns(body func()) {
	t.flush()
	outer := t.rejoin
	t.Scope(nil, func(scope *ir.Value) []*ir.Value {
		t.rejoin = scope
		body()
		return nil
	})
	t.rejoin = outer
}

func (t *team) stopIfNoneRuns() {
	if t.flush(); !t.isMasked() {
		return
	}
	counter := ir.Counter{Lo: t.Int(0), Hi: t.states.Extents()[0], Schedule: ir.Parallel, Reductions: []ir.Op{ir.OpMax}}
	some := t.For(counter, []*ir.Value{t.Int(0)}, func(i *ir.Value, some []*ir.Value) []*ir.Value {
		runs := t.Eq(t.Load(t.At(t.states, ir.Inside, i)), t.Int(running))
		return []*ir.Value{t.Max(some[0], t.Convert(ir.I32, runs))}
	})
	t.When(t.Eq(some[0], t.Int(0)), func() { t.Break(t.rejoin) })
}

// wake lets the threads that wait with a number run again.
func (t *team) wake(number int) {
	t.Each(t.states.Extents()[0], ir.Parallel, func(i *ir.Value) {
		place := t.At(t.states, ir.Inside, i)
		state := t.Load(place)
		t.Store(place, t.Select(t.Eq(state, t.Int(number)), t.Int(running), state))
	})
}

// later adds to what each running thread does in the current stretch.
func (t *team) later(step func()) { t.pending = append(t.pending, step) }

// flush ends the current stretch and emits its loops.
func (t *team) flush() {
	steps := t.pending
	if t.pending = nil; len(steps) == 0 {
		return
	}
	t.Site, t.thread, t.present = t.nest[0].Site, nil, map[*ir.Value]bool{}
	t.eachThread(func() {
		runs := t.Bool(true)
		if t.isMasked() {
			runs = t.Eq(t.Load(t.state()), t.Int(running))
		}
		t.When(runs, func() { t.takeSteps(steps) })
	})
}

func (t *team) eachThread(body func()) {
	d := len(t.thread)
	if d == len(t.nest) {
		body()
		return
	}
	loop := t.nest[d]
	counter := ir.Counter{Lo: t.Map(loop.Args[0]), Hi: t.Map(loop.Args[1]), Schedule: ir.Parallel}
	t.For(counter, nil, func(i *ir.Value, _ []*ir.Value) []*ir.Value {
		t.Bind(loop.Index(), i)
		t.thread, t.present[loop.Index()] = append(t.thread, t.Sub(i, counter.Lo)), true
		t.eachThread(body)
		return nil
	})
}
