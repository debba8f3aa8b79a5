package opt

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/ir"
)

// Interchange reorders nests of parallel loops that run against the order of memory, as those written column by
// column or channel by channel do. A loop around several such loops is repeated for each.
func Interchange(c *Context, f *ir.Func) {
	const deepest = 4
	for range deepest {
		changed, affines := false, Affines{}
		RewriteLoops(f, func(outer *ir.Value) func(*ir.Rewriter) {
			inners := innerLoops(outer)
			if len(inners) == 0 || slices.ContainsFunc(inners, func(inner *ir.Value) bool { return !runsAgainstMemory(outer, inner, affines) }) {
				return nil
			}
			changed = true
			c.Remark(outer.Site, "exchanged with the loop inside it")
			return func(r *ir.Rewriter) {
				for _, inner := range inners {
					emitExchanged(r, outer, inner)
				}
			}
		})
		if !changed {
			return
		}
	}
}

// innerLoops returns the loops that are all that another does, if the iterations of each may run in any order.
func innerLoops(outer *ir.Value) []*ir.Value {
	isFree := func(loop *ir.Value) bool {
		return loop.Op == ir.OpFor && loop.Schedule() == ir.Parallel && len(loop.Carried()) == 0 && loop.Body().End.Op == ir.OpYield
	}
	if !isFree(outer) {
		return nil
	}
	body := outer.Body()
	inners := slices.DeleteFunc(slices.Clone(body.Values), func(v *ir.Value) bool { return v.Op.IsPure() })
	if slices.ContainsFunc(inners, func(v *ir.Value) bool {
		return !isFree(v) || slices.ContainsFunc(v.Args, body.Defines) || mayFail(v.Body())
	}) {
		return nil
	}
	return inners
}

// runsAgainstMemory reports whether the inner of two loops steps along an earlier dimension than the outer, in a
// store and in every other access that both move.
func runsAgainstMemory(outer, inner *ir.Value, affines Affines) (against bool) {
	for _, access := range EffectsOf(inner.Body()).Accesses {
		dimension := func(loop *ir.Value) int {
			return slices.IndexFunc(access.Indices(), func(index *ir.Value) bool { return affines.Of(index).Factor(loop.Index()) != 0 })
		}
		switch slow, fast := dimension(outer), dimension(inner); {
		case access.Op == ir.OpAtomic, slow >= 0 && slow < fast:
			return false
		case fast >= 0 && fast < slow && access.Op == ir.OpStore:
			against = true
		}
	}
	return against
}

func emitExchanged(r *ir.Rewriter, outer, inner *ir.Value) {
	each := func(loop *ir.Value, body func()) {
		r.Site = loop.Site
		r.For(ir.CounterOf(loop, r.Map(loop.Args[0]), r.Map(loop.Args[1])), nil, func(i *ir.Value, _ []*ir.Value) []*ir.Value {
			r.Bind(loop.Index(), i)
			body()
			return nil
		})
	}
	each(inner, func() {
		each(outer, func() {
			for _, v := range outer.Body().Values {
				if v.Op.IsPure() {
					r.Visit(v)
				}
			}
			r.Inline(inner.Body())
		})
	})
}
