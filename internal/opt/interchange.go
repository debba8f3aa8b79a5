package opt

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/ir"
)

// Interchange reorders nests of loops that run against the order of memory, as those written column by column or
// plane by plane do. A parallel loop around several such loops is repeated for each.
func Interchange(c *Context, f *ir.Func) {
	const deepest = 4
	movedSerial := false
	for range deepest {
		changed, d := false, NewDependences(f)
		RewriteLoops(f, func(outer *ir.Value) func(*ir.Rewriter) {
			inners := innerLoops(outer)
			if len(inners) == 0 || slices.ContainsFunc(inners, func(inner *ir.Value) bool { return !runsAgainstMemory(outer, inner, d.affines) }) ||
				!outer.IsParallel() && (len(inners) > 1 || !d.keepsToItsRow(inners[0])) {
				return nil
			}
			changed, movedSerial = true, movedSerial || !outer.IsParallel()
			c.Remark(outer.Site, "exchanged with the loop inside it")
			return func(r *ir.Rewriter) {
				for _, inner := range inners {
					emitExchanged(r, outer, inner)
				}
			}
		})
		if !changed {
			break
		}
	}
	if movedSerial { // which may now update one element
		Accumulate(c, f)
	}
}

// innerLoops returns the parallel loops that are all that another does.
func innerLoops(outer *ir.Value) []*ir.Value {
	isPlain := func(loop *ir.Value) bool {
		return loop.Op == ir.OpFor && len(loop.Carried()) == 0 && loop.Body().End.Op == ir.OpYield
	}
	if !isPlain(outer) || outer.Schedule() != ir.Parallel && outer.Schedule() != ir.Auto {
		return nil
	}
	body := outer.Body()
	inners := slices.DeleteFunc(slices.Clone(body.Values), func(v *ir.Value) bool { return v.Op.IsPure() })
	if slices.ContainsFunc(inners, func(v *ir.Value) bool {
		return !isPlain(v) || v.Schedule() != ir.Parallel || slices.ContainsFunc(v.Args, body.Defines) || mayFail(v.Body())
	}) {
		return nil
	}
	return inners
}

// keepsToItsRow reports whether the iterations of a loop never meet, whatever the counter of the loop around it.
func (d Dependences) keepsToItsRow(loop *ir.Value) bool {
	effects, around := EffectsOf(loop.Body()), loop.Block
	if effects.Opaque != nil || effects.isVast() || MaxTrips(loop) <= MaxChannels {
		return false
	}
	return !slices.ContainsFunc(effects.Accesses, func(write *ir.Value) bool {
		row := slices.IndexFunc(write.Indices(), func(index *ir.Value) bool {
			moving, _ := d.affines.Of(index).Split(around)
			return slices.Equal(moving.Terms, []Term{{loop.Index(), 1}})
		})
		return write.Op != ir.OpLoad && (row < 0 || around.Defines(write.View()) || slices.ContainsFunc(effects.Accesses, func(v *ir.Value) bool {
			return d.aliases.May(v.Buffer(), write.Buffer()) && (v.View() != write.View() || v.Indices()[row] != write.Indices()[row])
		}))
	})
}

// runsAgainstMemory reports whether the inner of two loops steps along an earlier dimension than the outer, in a
// store and in every other access that both move. A serial loop also makes way for a load.
func runsAgainstMemory(outer, inner *ir.Value, affines Affines) (against bool) {
	for _, access := range EffectsOf(inner.Body()).Accesses {
		dimension := func(loop *ir.Value) int {
			return slices.IndexFunc(access.Indices(), func(index *ir.Value) bool { return affines.Of(index).Factor(loop.Index()) != 0 })
		}
		switch slow, fast := dimension(outer), dimension(inner); {
		case access.Op == ir.OpAtomic, slow >= 0 && slow < fast:
			return false
		case fast >= 0 && fast < slow && (access.Op == ir.OpStore || !outer.IsParallel() && access.Block == inner.Body()):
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
