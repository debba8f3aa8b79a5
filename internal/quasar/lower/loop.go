package lower

import (
	"errors"
	"math"

	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/quasar/syntax"
)

// exit is where a break, continue or return goes.
type exit struct {
	scope  *ir.Value
	merge  *merge
	result symbol // what arrives with it
}

func (l *lowerer) leave(to *exit) {
	to.merge.arrive(to.result)
	l.b.Break(to.scope)
	panic(deadEnd{})
}

func (l *lowerer) leaveIf(condition *ir.Value, to *exit) {
	l.b.When(condition, func() { l.reach(func() { l.leave(to) }) })
	l.goOn()
}

// scoped translates code that may leave early, and returns the merged result. If it cannot, there is no scope.
func (l *lowerer) scoped(leaves bool, live slotSet, body func(*exit) symbol) symbol {
	if !leaves {
		return body(nil)
	}
	m := l.newMerge(live)
	l.b.Scope(nil, func(scope *ir.Value) []*ir.Value {
		l.reach(func() { m.arrive(body(&exit{scope: scope, merge: m})) })
		return nil
	})
	return m.close()
}

// rounds is a loop that is being translated.
type rounds struct {
	l     *lowerer
	loop  syntax.Stmt
	facts *loopFacts
	head  *merge
	done  *exit
	// resumable and remaining are as beginRound takes them.
	resumable bool
	remaining []*ir.Value
}

// enterLoop starts the merge at the head of a loop.
func (l *lowerer) enterLoop(loop syntax.Stmt, live slotSet, done *exit) *rounds {
	r := &rounds{l: l, loop: loop, facts: l.Analyses.loop(l.frame.fn, loop), done: done}
	d := l.nextDecision()
	d.isLoop = true
	l.expectChange(d, r.facts.assigned, live)
	r.head = l.mergeAt(d, live)
	r.head.arrive(nil)
	return r
}

// noteLoop records that the program has a loop or a kernel here.
func (l *lowerer) noteLoop(ordered bool) {
	l.calling.Loops = append(l.calling.Loops, Loop{l.b.Site, ordered})
	l.hostLoops[l.b.Site.Span] = !l.isDevice() && !l.frame.fn.At.File.Library
}

// round translates the inside of the loop.
func (r *rounds) round(inside func()) []*ir.Value {
	r.l.reach(func() {
		r.l.loops++
		r.head.resume()
		inside()
		r.head.arrive(nil)
	})
	return nil
}

// body translates the statements of one round.
func (r *rounds) body(statements []syntax.Stmt) {
	l, frame := r.l, r.l.frame
	onBreak, onContinue, trail := frame.onBreak, frame.onContinue, l.trail
	defer func() { frame.onBreak, frame.onContinue, l.trail = onBreak, onContinue, trail }()
	l.beginRound(r.loop, r.resumable, r.remaining)
	l.scoped(r.facts.continues, frame.live.tail[r.loop], func(next *exit) symbol {
		frame.onBreak, frame.onContinue = l.endOf(r.loop, r.done), next
		l.statements(statements)
		return nil
	})
}

// count notes which rounds of a for come after the one with a counter.
func (r *rounds) count(over sequence, i *ir.Value) {
	b := r.l.b
	if r.resumable = over.step != nil && r.l.trail != nil; r.resumable {
		next := over.at(b.AddInt(i, 1)).(number).Re
		r.resumable, r.remaining = next.Type == ir.I32 || r.loop == r.l.region.Node, []*ir.Value{next, over.step, b.AddInt(b.Sub(over.hi, i), -1)}
	}
}

// conditionalLoop translates a while, or with testFirst false a repeat.
func (l *lowerer) conditionalLoop(loop syntax.Stmt, body []syntax.Stmt, condition syntax.Expr, testFirst bool) {
	if l.isSliced(loop) {
		l.slicedLoop(loop, body, condition, testFirst)
		return
	}
	l.endlessLoop(loop, testFirst, func(r *rounds) { r.tested(body, condition, r.done) })
}

// endlessLoop translates a loop that goes on until a round leaves it.
func (l *lowerer) endlessLoop(loop syntax.Stmt, resumable bool, inside func(*rounds)) {
	live := l.frame.live
	l.scoped(true, live.after[loop], func(done *exit) symbol {
		l.noteLoop(false)
		r := l.enterLoop(loop, live.head[loop], done)
		r.resumable = resumable
		l.b.Loop(nil, func([]*ir.Value) []*ir.Value { return r.round(func() { inside(r) }) })
		r.head.verify()
		return nil
	})
}

// tested translates the round of a while or repeat, which leaves for an exit when its condition says so.
func (r *rounds) tested(body []syntax.Stmt, condition syntax.Expr, to *exit) {
	_, testFirst := r.loop.(*syntax.While)
	if testFirst {
		r.l.leaveIf(r.l.b.Not(r.l.condition(condition)), to)
	}
	if r.body(body); !testFirst {
		r.l.leaveIf(r.l.condition(condition), to)
	}
}

// sequence is what a for loop runs over: a value for each count from lo up to hi.
type sequence struct {
	lo, hi *ir.Value
	at     func(count *ir.Value) symbol
	// endless, if not nil, is true where there are more rounds than a counter can tell.
	endless *ir.Value
	// step is nil unless it is a range.
	step *ir.Value
}

func (l *lowerer) forLoop(loop *syntax.For) {
	if r, ok := loop.Over.(*syntax.Range); ok {
		l.countedLoop(loop, l.rangeSequence(r))
		return
	}
	l.loopOver(loop, l.value(loop.Over))
}

// loopOver translates a for loop over the elements of a value.
func (l *lowerer) loopOver(loop *syntax.For, items symbol) {
	switch over := items.(type) {
	case number:
		l.unrolledLoop(loop, 1, func(int) symbol { return over })
	case *list:
		l.unrolledLoop(loop, len(over.items), func(k int) symbol { return l.read(over.items[k]) })
	case tensor:
		if isLazy(over) && over.header().steps == nil || !isShort(over) && l.isHeld(over) {
			over = l.inMemory(over)
		}
		l.countedLoop(loop, sequence{lo: l.b.Int(0), hi: l.count(over.header().extents), at: func(i *ir.Value) symbol {
			return l.element(l.current(over), &position{offset: i})
		}})
	default:
		cell := l.cellInBox(over)
		l.countedLoop(loop, sequence{lo: l.b.Int(0), hi: l.count(cell.extents), at: func(i *ir.Value) symbol {
			return l.loadFromBox(l.itemWords(cell, i), cell.layout, 0)
		}})
	}
}

// isHeld reports whether a variable refers to a small array.
func (l *lowerer) isHeld(t tensor) bool {
	v, ok := t.(*small)
	return ok && l.holders(v, nil) > 0
}

// unrolledLoop repeats the body for values that may differ in type.
func (l *lowerer) unrolledLoop(loop *syntax.For, count int, item func(k int) symbol) {
	facts := l.Analyses.loop(l.frame.fn, loop)
	l.scoped(facts.breaks, l.frame.live.after[loop], func(done *exit) symbol {
		r := &rounds{l: l, loop: loop, facts: facts, done: done}
		for k := range count {
			l.assignName(loop.Var, item(k))
			r.body(loop.Body)
		}
		return nil
	})
}

func (l *lowerer) countedLoop(loop *syntax.For, over sequence) {
	if l.unrollsTaps(loop, over) {
		return
	}
	var short branch
	if over.lo.IsConst() && over.hi.IsConst() && over.hi.Int-over.lo.Int <= maxListLength && over.endless == nil && loop.Schedule == syntax.Automatic {
		// What cannot be translated for any counter may be for each of a few.
		d, outer := l.nextDecision(), l.branches
		if d.decided {
			l.unrolledLoop(loop, int(over.hi.Int-over.lo.Int), func(k int) symbol { return over.at(l.b.AddInt(over.lo, k)) })
			return
		}
		short, l.branches = branch{decision: d, outer: outer, long: over.hi.Int-over.lo.Int > maxFixedExtent}, &short
		defer func() { l.branches = outer }()
	}
	facts, live, slot := l.Analyses.loop(l.frame.fn, loop), l.frame.live, loop.Var.Binding.Slot
	// The last value of a counter is known without carrying it, which would keep the rounds in order.
	carried := live.head[loop].with()
	if !facts.assigned.has(slot) {
		carried.remove(slot)
	}
	if !facts.breaks && !facts.returns {
		defer l.watchFlags(facts.assigned, carried)()
	}
	l.scoped(facts.breaks, live.after[loop], func(done *exit) symbol {
		outer := l.context
		schedule := l.schedule(loop, facts)
		l.noteLoop(schedule == ir.Serial)
		r := l.enterLoop(loop, carried, done)
		l.b.For(ir.Counter{Lo: over.lo, Hi: over.hi, Schedule: schedule}, nil, func(i *ir.Value, _ []*ir.Value) []*ir.Value {
			return r.round(func() {
				short.counter = i
				l.assignName(loop.Var, over.at(i))
				r.count(over, i)
				r.body(loop.Body)
			})
		})
		l.context = outer
		r.head.close()
		if over.endless != nil {
			l.require(l.b.Not(over.endless), func(*blanks) error {
				return errors.New("a compiled for loop runs at most 2147483647 rounds; use a while loop")
			})
		}
		if !facts.assigned.has(slot) && live.after[loop].has(slot) {
			l.choose(l.b.Lt(over.lo, over.hi), live.after[loop], func() symbol {
				l.assignName(loop.Var, over.at(l.b.AddInt(over.hi, -1)))
				return nil
			}, func() symbol { return nil })
		}
		return nil
	})
}

// schedule decides how the rounds of a loop may run, and enters the context of that.
func (l *lowerer) schedule(loop *syntax.For, facts *loopFacts) ir.Schedule {
	asked := loop.Schedule
	if asked == syntax.Automatic && l.forced.inner == loop {
		// An inner loop that updates elements is better run in order than with atomics.
		if asked = l.forced.schedule; asked == syntax.ForceParallel && facts.updatesElements {
			asked = syntax.Automatic
		}
	}
	if asked == syntax.Interpreted && !l.isDevice() {
		l.refuse("the program asks for the loop to be interpreted")
	}
	l.forced = forcedNest{asked, syntax.OnlyLoop(loop.Body)}
	switch {
	case asked == syntax.ForceSerial:
		return ir.Serial
	case asked == syntax.ForceParallel && !facts.breaks && !facts.returns && (!l.region.InTry || l.launch != nil):
		return l.enterParallel()
	default:
		return ir.Auto
	}
}

// forcedNest passes what an attribute asks on to the loop that is directly inside.
type forcedNest struct {
	schedule syntax.Schedule
	inner    *syntax.For
}

// enterParallel starts code whose rounds the program says are independent.
func (l *lowerer) enterParallel() ir.Schedule {
	if d := l.nextDecision(); l.parallel == nil {
		l.parallel = d
	}
	if l.parallel.inOrder {
		return ir.Auto
	}
	return ir.Parallel
}

func (l *lowerer) rangeSequence(r *syntax.Range) sequence {
	defer l.at(r)()
	bounds, b := l.rangeBounds(r), l.b
	if last := bounds.last.Re; bounds.areInts() && bounds.step.Re.IsInt(1) && l.belowLimit(last) {
		return l.intSequence(bounds.first.Re, b.AddInt(last, 1))
	}
	steps, endless := l.progression(bounds)
	return l.stepSequence(steps, endless)
}

// belowLimit reports whether one can be added to an int. Subtracting is taken not to have wrapped.
func (l *lowerer) belowLimit(n *ir.Value) bool {
	if n.Op == ir.OpAdd && n.Args[1].IsConst() && n.Args[1].Int < 0 {
		return true
	}
	below, known := l.decide(l.b.Lt(n, l.b.Int(math.MaxInt32)))
	return below && known
}

func (l *lowerer) intSequence(lo, hi *ir.Value) sequence {
	return sequence{lo: lo, hi: hi, step: l.b.Int(1), at: func(i *ir.Value) symbol { return l.intOf(i) }}
}

func (l *lowerer) stepSequence(steps *progression, endless *ir.Value) sequence {
	return sequence{lo: l.b.Int(0), hi: steps.count, endless: endless, step: steps.step.Re, at: func(i *ir.Value) symbol { return l.stepAt(steps, i) }}
}
