package opt

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/ir"
)

// maxFusedSize keeps the streams of a fused loop within what a processor's registers and prefetchers follow.
const maxFusedSize = 60

// maxFollowers keeps the search for the end of a group linear.
const maxFollowers = 32

// Fuse joins consecutive element-wise loops over one range, such as the updates and the inner product of a
// solver's step, so that each array passes through the processor once.
func Fuse(c *Context, f *ir.Func) {
	d := NewDependences(f)
	groups := map[*ir.Value]fused{} // by last member
	delayed := map[*ir.Value]bool{}
	var visit func(block *ir.Block)
	visit = func(block *ir.Block) {
		var group fused
		for _, v := range block.Values {
			needsGroup := slices.ContainsFunc(v.Args, group.gives)
			switch {
			case isElementwise(v) && !needsGroup && d.canJoin(group, v):
				if len(group.loops) > 0 {
					last := group.loops[len(group.loops)-1]
					delete(groups, last)
					for _, earlier := range append([]*ir.Value{last}, group.followers...) {
						delayed[earlier] = true
					}
					groups[v] = fused{append(group.loops, v), group.followers}
				}
				group.loops = append(group.loops, v)
			case isElementwise(v):
				group = fused{loops: []*ir.Value{v}}
			case needsGroup && v.Op.IsPure() && len(group.followers) < maxFollowers:
				group.followers = append(slices.Clip(group.followers), v)
			case needsGroup, !v.Op.IsPure() && (v.Op != ir.OpAlloc || c.Module.ExactFailures):
				group = fused{}
				for _, inner := range v.Blocks {
					visit(inner)
				}
			}
		}
	}
	if visit(f.Body); len(groups) == 0 {
		return
	}
	ir.Rewrite(f, func(r *ir.Rewriter, v *ir.Value) bool {
		group, isLast := groups[v]
		if isLast {
			emitFused(r, group.loops)
			for _, follower := range group.followers {
				r.Site = follower.Site
				r.Copy(follower)
			}
		}
		return delayed[v] || isLast
	})
}

// fused is loops that become one, where the last stands.
type fused struct {
	loops []*ir.Value
	// followers are the pure operations among them that need their results, and so must wait.
	followers []*ir.Value
}

// gives reports whether a value exists only after the loops.
func (g fused) gives(v *ir.Value) bool {
	return v.Op == ir.OpResult && slices.Contains(g.loops, v.Owner) || slices.Contains(g.followers, v)
}

// isElementwise reports whether v is a parallel loop of plain arithmetic, loads and stores.
func isElementwise(v *ir.Value) bool {
	return v.IsParallel() && !v.IsThreads() && v.Body().End.Op == ir.OpYield &&
		!slices.ContainsFunc(v.Body().Values, func(x *ir.Value) bool { return !x.Op.IsPure() && x.Op != ir.OpLoad && x.Op != ir.OpStore })
}

// canJoin reports whether an iteration of next needs only the same iteration of the loops before it, and shares an array with them.
func (d Dependences) canJoin(group fused, next *ir.Value) bool {
	size, shares, later := next.Body().Size(), len(group.loops) == 0, EffectsOf(next.Body())
	if next.Body().Find(func(v *ir.Value) bool { return slices.ContainsFunc(v.Args, group.gives) }) != nil {
		return false
	}
	for _, loop := range group.loops {
		if size += loop.Body().Size(); size > maxFusedSize || !slices.Equal(loop.Args[:2], next.Args[:2]) {
			return false
		}
		for _, x := range EffectsOf(loop.Body()).Accesses {
			for _, y := range later.Accesses {
				if !d.aliases.May(x.Buffer(), y.Buffer()) {
					continue
				}
				sameRow := x.View() == y.View() && slices.Index(x.Indices(), loop.Index()) == 0 && slices.Index(y.Indices(), next.Index()) == 0
				if shares = true; !sameRow && (x.Op == ir.OpStore || y.Op == ir.OpStore) {
					return false
				}
			}
		}
	}
	return shares
}

func emitFused(r *ir.Rewriter, group []*ir.Value) {
	counter := ir.Counter{Lo: r.Map(group[0].Args[0]), Hi: r.Map(group[0].Args[1]), Schedule: ir.Parallel}
	var initial, results []*ir.Value
	for _, loop := range group {
		counter.Reductions = append(counter.Reductions, ir.CounterOf(loop, nil, nil).Reductions...)
		initial, results = append(initial, r.MapAll(loop.Initial())...), append(results, loop.Results...)
	}
	r.BindAll(results, r.For(counter, initial, func(i *ir.Value, carried []*ir.Value) []*ir.Value {
		var next []*ir.Value
		for _, loop := range group {
			own := carried[len(next):][:len(loop.Results)]
			next = append(next, r.Inline(loop.Body(), append([]*ir.Value{i}, own...)...)...)
		}
		return next
	}))
}

// DropUnreadArrays removes the arrays that are only ever stored into, as fused temporaries are.
func DropUnreadArrays(_ *Context, f *ir.Func) {
	unread := map[*ir.Value]bool{}
	for v := range f.Body.All() {
		if v.Op == ir.OpAlloc {
			unread[v] = true
		}
		if v.IsAccess() && v.Op != ir.OpStore {
			delete(unread, v.Buffer())
		}
		for _, arg := range v.Args {
			if v.Op != ir.OpView && arg.Op == ir.OpAlloc {
				delete(unread, arg)
			}
		}
	}
	if len(unread) > 0 {
		ir.Rewrite(f, func(_ *ir.Rewriter, v *ir.Value) bool { return v.Op == ir.OpStore && unread[v.Buffer()] })
	}
}
