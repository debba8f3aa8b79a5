package vectorize

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/opt"
)

// nestedSums keeps the partial reductions of a vectorised loop in registers while the loops around it go on with
// the same reductions, so that the lanes are folded once for the whole nest. It has the variables, by vectorised loop.
type nestedSums map[*ir.Value][]*ir.Value

// plan returns what emits a loop if it is the outermost of such a nest, and otherwise nil.
func (n nestedSums) plan(t Target, outer *ir.Value, uses []int32) func(*ir.Rewriter) {
	isShared := func(v *ir.Value) bool { return uses[v.ID] > 1 }
	loop := outer
	for !loop.IsParallel() {
		inner := opt.InnerReduction(loop)
		if inner == nil || slices.ContainsFunc(loop.Carried(), isShared) || slices.ContainsFunc(inner.Results, isShared) {
			return nil
		}
		loop = inner
	}
	if _, planned := n[loop]; planned {
		return nil
	}
	n[loop] = nil
	return func(r *ir.Rewriter) {
		l := loopEmitter{Target: t, Rewriter: r, shapes: analyse(loop, false)}
		b := l.newBody(1)
		n[loop] = b.variables(b.identities())
		r.Copy(outer)
		r.BindAll(outer.Results, l.foldInto(r.MapAll(outer.Results), b.getAll(n[loop])))
	}
}
