package lower

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/quasar/syntax"
)

// maxTaps is the most rounds, of all its loops together, that a nest of taps is unrolled for.
const maxTaps = 49

// taps is a nest of short loops around one assignment to a large array, as in a filter that adds up shifted slices.
// Unrolled, its rounds make one lazy array, and so one pass over memory.
type taps struct {
	assign *syntax.Assign
	rounds int64
	// target is the memory that a compound assignment is due to update once the nest is over.
	target   *dense
	decision *decision
}

// onlyAssignment returns the assignment to a variable that is all that a nest does, or nil.
func onlyAssignment(loop *syntax.For) *syntax.Assign {
	for syntax.OnlyLoop(loop.Body) != nil {
		loop = syntax.OnlyLoop(loop.Body)
	}
	if len(loop.Body) == 1 {
		if statement, ok := loop.Body[0].(*syntax.ExprStmt); ok {
			if assign, ok := statement.X.(*syntax.Assign); ok {
				if name, ok := assign.Target.(*syntax.Name); ok && name.Declared == nil {
					return assign
				}
			}
		}
	}
	return nil
}

// unrollsTaps translates a loop if it is in a nest of taps. A nest that proves not to be one is decided against.
func (l *lowerer) unrollsTaps(loop *syntax.For, over sequence) bool {
	assign, outer := onlyAssignment(loop), l.taps
	if assign == nil || l.isDevice() || l.parallel != nil || l.region.InTry {
		return false
	}
	short := over.lo.IsConst() && over.hi.IsConst() && over.endless == nil && loop.Schedule == syntax.Automatic
	count := over.hi.Int - over.lo.Int
	unroll := func(nest taps) {
		l.taps = &nest
		l.unrolledLoop(loop, int(count), func(k int) symbol { return over.at(l.b.AddInt(over.lo, k)) })
		l.taps = outer
	}
	if outer != nil && outer.assign == assign {
		if !short || outer.rounds*count > maxTaps {
			l.revise(&outer.decision.isLoop)
			l.startOver()
		}
		unroll(taps{assign, outer.rounds * count, outer.target, outer.decision})
		return true
	}
	if !short || count > maxTaps {
		return false
	}
	nest, slot := taps{assign: assign, rounds: count, decision: l.nextDecision()}, assign.Target.(*syntax.Name).Binding.Slot
	before, ok := l.read(l.frame.slots[slot]).(tensor)
	if !ok || isSmall(before) || nest.decision.isLoop || !accumulates(assign) {
		return false
	}
	if assign.Op == syntax.NoOp {
		unroll(nest)
		return true
	}
	nest.target = l.inMemory(before)
	first := len(l.b.Block().Values)
	unroll(nest)
	// Nothing may have seen that the updates were put off.
	if slices.ContainsFunc(slices.Collect(l.emittedSince(first)), func(v *ir.Value) bool {
		return v.Op == ir.OpCall || v.Op == ir.OpService || v.IsAccess() && l.mayAlias(v.Buffer(), nest.target.buffer)
	}) {
		l.revise(&nest.decision.isLoop)
	}
	l.scatter(nest.target, l.wholeOf(nest.target.extents), l.read(l.frame.slots[slot]))
	l.frame.set(slot, nest.target)
	return true
}

// accumulates reports whether an assignment has the form y += e or y = y + e, for any operator, or y = max(y, e).
func accumulates(assign *syntax.Assign) bool {
	variable, mentions := assign.Target.(*syntax.Name).Binding, 0
	isVariable := func(n syntax.Node) bool { name, ok := n.(*syntax.Name); return ok && name.Binding == variable }
	syntax.Walk(assign.Value, func(n syntax.Node) bool {
		if isVariable(n) {
			mentions++
		}
		return true
	})
	switch value := assign.Value.(type) {
	case *syntax.Binary:
		if assign.Op == syntax.NoOp {
			return mentions == 1 && isVariable(value.X)
		}
	case *syntax.Call:
		if assign.Op == syntax.NoOp && syntax.LibraryCallee(value) != "" {
			return mentions == 1 && len(value.Args) == 2 && isVariable(value.Args[0])
		}
	}
	return mentions == 0 && assign.Op != syntax.NoOp
}

// putOff is update within a nest of taps: it leaves the memory of the array alone.
func (l *lowerer) putOff(u *updater, old tensor, operand symbol) symbol {
	result, ok := l.combine(u, old, operand).(*lazy)
	if !ok || result.elem != old.header().elem || !l.keepsShape(old, result) || l.mayRead(operand, l.taps.target) {
		l.revise(&l.taps.decision.isLoop)
		l.startOver()
	}
	return result
}
