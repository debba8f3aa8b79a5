package lower

import (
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
