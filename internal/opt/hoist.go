package opt

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/ir"
)

// Hoist moves loads of elements that a loop does not change, such as filter weights, in front of it.
// The builder already does so for pure operations.
func Hoist(_ *Context, f *ir.Func) {
	aliases := NewAliases(f)
	lifted := map[*ir.Value]bool{}
	before := map[*ir.Value][]*ir.Value{} // by loop
	for loop := range f.Body.All() {
		if !loop.IsLoop() || isOneStep(loop) {
			continue
		}
		body := loop.Body()
		effects := EffectsOf(body)
		varies := func(v *ir.Value) bool { return !lifted[v] && body.Defines(v) }
		// Iterations of a parallel loop never read each other's stores, so only the same one's earlier stores count.
		isAtomic := func(v *ir.Value) bool { return v.Op == ir.OpAtomic }
		isUnwritten := loop.IsParallel() && effects.Opaque == nil && !slices.ContainsFunc(effects.Accesses, isAtomic)
		for v := range body.All() {
			isUnwritten = isUnwritten && v.Op != ir.OpStore && !v.IsLoop()
			movable := v.Op.IsPure() || v.Op == ir.OpLoad && (isUnwritten || !effects.MayWrite(v.Buffer(), aliases))
			if movable && !lifted[v] && !slices.ContainsFunc(v.Args, varies) {
				lifted[v] = true
				before[loop] = append(before[loop], v)
			}
		}
	}
	if len(before) == 0 {
		return
	}
	ir.Rewrite(f, func(r *ir.Rewriter, v *ir.Value) bool {
		for _, invariant := range before[v] {
			r.Site = invariant.Site
			if invariant.Op != ir.OpLoad {
				r.Copy(invariant)
				continue
			}
			loadAhead(r, invariant)
		}
		r.Site = v.Site
		return lifted[v]
	})
}

// loadAhead emits an old load where the branches and checks that kept its indices inside have not run.
func loadAhead(r *ir.Rewriter, load *ir.Value) {
	place := r.At(r.Map(load.View()), ir.Safe, r.MapAll(load.Indices())...)
	place.Valid = r.And(place.Valid, r.Map(load.Predicate()))
	r.Bind(load, r.Load(place))
}
