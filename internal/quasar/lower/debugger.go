package lower

import (
	"maps"
	"slices"

	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/quasar/syntax"
)

// Debugger says where the program may stop. No such point is translated.
type Debugger interface {
	// Stops reports whether a point has a breakpoint.
	Stops(p syntax.Point) bool
	// StopsIn reports whether any point of a function has.
	StopsIn(fn *syntax.Function) bool
}

// avoidStops refuses a statement or a function that has a breakpoint of its own.
func (l *lowerer) avoidStops(node syntax.Node) {
	if l.Debugger == nil || l.region.Done > 0 {
		return
	}
	hasBegun := node == l.region.Node && syntax.IsLoop(node) && l.inOwnFunction()
	if l.Debugger.Stops(syntax.Point{Node: node, IsEnd: true}) || !hasBegun && l.Debugger.Stops(syntax.Point{Node: node}) {
		l.refuse("it has a breakpoint")
	}
}

// forDebugger returns the variables to store after some statements. Near a breakpoint that is all of them.
func (l *lowerer) forDebugger(live slotSet) slotSet {
	if l.Debugger != nil && l.Debugger.StopsIn(l.frame.fn) {
		return l.frame.live.all
	}
	return live
}

// assignedByRegion lists the variables that a debugger cannot trust once the region has failed.
func (l *lowerer) assignedByRegion() []int {
	r := l.region
	if l.Debugger == nil || r.Kind == LaunchRegion || r.Kind == MapRegion {
		return nil
	}
	assigned := l.Analyses.loop(l.frame.fn, r.Node).assigned.with()
	for _, s := range r.Run {
		assigned = assigned.with(l.Analyses.loop(l.frame.fn, s).assigned)
	}
	switch node := r.Node.(type) {
	case *syntax.For:
		assigned.add(node.Var.Binding.Slot)
	case *syntax.Assign:
		eachTargetName(node.Target, func(name *syntax.Name) { assigned.add(name.Binding.Slot) })
	}
	return slices.Collect(assigned.all())
}

// suspending returns the liveness of a function one of whose loops may be left before any round, and taken up again.
func (f *liveness) suspending(loop syntax.Stmt) *liveness {
	changed := *f
	changed.after = maps.Clone(f.after)
	changed.after[loop] = f.after[loop].with(f.head[loop])
	return &changed
}

func (l *lowerer) isSliced(loop syntax.Stmt) bool {
	return l.region.Sliced && loop == l.region.Node && l.inOwnFunction()
}

// boundsSlice reports whether an input is where a slice of a for starts or ends.
func (l *lowerer) boundsSlice(in *Input) bool {
	return l.region.Sliced && in.Origin == FromOperand && in.Index >= len(l.region.Operands)-2
}

// endOf returns where a loop goes when it is over. One that is sliced keeps its usual exit for when it is suspended.
func (l *lowerer) endOf(loop syntax.Stmt, usual *exit) *exit {
	if l.isSliced(loop) {
		return l.lastRound
	}
	return usual
}

// suspension returns what starts each round of a while or repeat. It leaves one that has had its slice.
func (l *lowerer) suspension(loop syntax.Stmt, to *exit) func() {
	if !l.isSliced(loop) {
		return func() {}
	}
	b, left := l.b, l.b.Var(ir.I32)
	b.Set(left, l.load(l.input(nil, step{origin: FromOperand})).(number).Re)
	return func() {
		l.leaveIf(b.Le(b.Get(left), b.Int(0)), to)
		b.Set(left, b.AddInt(b.Get(left), -1))
	}
}

// unlessDone translates the thread at a position of a grid, for those that a debugger has not run.
func (l *lowerer) unlessDone(g grid, pos []*ir.Value, thread func()) {
	if len(g.done) == 0 {
		l.reach(thread)
		return
	}
	b, own := l.b, l.b.Int(0)
	for d, extent := range g.extents {
		own = b.Add(b.Mul(own, extent), pos[d])
	}
	isDue := b.Le(l.load(g.done[0]).(number).Re, own)
	for _, other := range g.done[1:] {
		isDue = b.And(isDue, b.Not(b.Eq(own, l.load(other).(number).Re)))
	}
	b.When(isDue, func() { l.reach(thread) })
}
