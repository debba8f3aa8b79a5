package lower

import "github.com/blazar-lang/blazar/internal/quasar/syntax"

// refuseGrowth leaves an assignment to the interpreter if it appends to a list that grows for as long as the
// region's loop runs. The interpreter does that in place, where compiled code would copy the list each time.
func (l *lowerer) refuseGrowth(e *syntax.Assign) {
	if l.region.Kind > SteppedRegion || !l.inOwnFunction() || l.isDevice() || !syntax.Appends(e) {
		return
	}
	restarts := false
	syntax.Walk(l.region.Node, func(n syntax.Node) bool {
		other, assigns := n.(*syntax.Assign)
		restarts = restarts || assigns && other.Target.Span().Text() == e.Target.Span().Text() && !syntax.Appends(other)
		return !restarts
	})
	if !restarts {
		l.refuse("it appends to `%s`", e.Target.Span().Text())
	}
}
