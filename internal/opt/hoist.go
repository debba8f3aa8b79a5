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
		isUnwritten := loop.IsParallel() && effects.arePlain()
		for v := range body.All() {
			isUnwritten = isUnwritten && v.Op != ir.OpStore && !v.IsLoop()
			movable := v.Op.IsPure() || v.Op == ir.OpLoad && (isUnwritten || isTable(v.Buffer()) || !effects.MayWrite(v.Buffer(), aliases))
			movable = movable || v.IsLookup() && v.Block == body && loop.Op == ir.OpFor && body.Escape() == nil
			if movable && !lifted[v] && !slices.ContainsFunc(v.Args, varies) {
				lifted[v] = true
				for _, result := range v.Results {
					lifted[result] = true
				}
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
			switch invariant.Op {
			case ir.OpLoad:
				loadAhead(r, invariant)
			case ir.OpService:
				lookUpAhead(r, invariant, r.Lt(r.Map(v.Args[0]), r.Map(v.Args[1])))
			default:
				r.Copy(invariant)
			}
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

// lookUpAhead emits an old lookup, for the smallest tables unless they will be needed.
func lookUpAhead(r *ir.Rewriter, lookup, needed *ir.Value) {
	args := r.MapAll(lookup.Args)
	for i, arg := range args {
		if !arg.IsConst() {
			args[i] = r.Select(needed, arg, r.Int(0))
		}
	}
	r.BindAll(lookup.Results, r.EmitCall(ir.OpService, ir.TypesOf(lookup.Results), lookup.Int, lookup.Aux, args...))
}

// HoistLookups is Hoist for a function with lookups, which keep a loop in order for as long as they are in it.
func HoistLookups(c *Context, f *ir.Func) {
	if f.Body.Find((*ir.Value).IsLookup) != nil {
		Hoist(c, f)
	}
}
