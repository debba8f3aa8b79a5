package opt

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/ir"
)

// Hoist moves loads of elements that a loop does not change, such as filter weights, in front of it, and
// likewise whole loops that only read them, such as that of mean(x). The builder already does so for pure operations.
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
		isInvariant := func(inner *ir.Value) bool {
			return !inner.Holds(func(v *ir.Value) bool {
				return v.Op == ir.OpLoad && effects.MayWrite(v.Buffer(), aliases) ||
					slices.ContainsFunc(v.Args, func(arg *ir.Value) bool { return varies(arg) && !inner.Body().Defines(arg) })
			})
		}
		var liftedLoop *ir.Value
		for v := range body.All() {
			if liftedLoop != nil && liftedLoop.Body().Defines(v) {
				continue
			}
			isUnwritten = isUnwritten && v.Op != ir.OpStore && !v.IsLoop()
			movable := v.Op.IsPure() || v.Op == ir.OpLoad && (isUnwritten || isTable(v.Buffer()) || !effects.MayWrite(v.Buffer(), aliases))
			movable = movable || v.IsLookup() && v.Block == body && loop.Op == ir.OpFor && body.Escape() == nil
			if v.Op == ir.OpFor && isCertainIn(loop, v) && onlyReads(v.Body()) && isInvariant(v) {
				movable, liftedLoop = true, v
			}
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
	ir.Rewrite(f, (&hoister{lifted: lifted, before: before}).rewrite)
}

// isCertainIn reports whether only loops that have iterations stand between an operation and the outside of a loop.
func isCertainIn(loop, v *ir.Value) bool {
	owner := v.Block.Owner
	return owner.Op == ir.OpFor && ir.IsLess(owner.Args[0], owner.Args[1]) && (owner == loop || isCertainIn(loop, owner))
}

type hoister struct {
	lifted map[*ir.Value]bool
	before map[*ir.Value][]*ir.Value // by loop
	// isAhead says that a lifted loop is being copied.
	isAhead bool
}

func (h *hoister) rewrite(r *ir.Rewriter, v *ir.Value) bool {
	switch {
	case h.lifted[v]:
	case h.isAhead && v.Op == ir.OpLoad:
		loadAhead(r, v)
	default:
		h.emitBefore(r, v)
		return false
	}
	return true
}

func (h *hoister) emitBefore(r *ir.Rewriter, loop *ir.Value) {
	for _, invariant := range h.before[loop] {
		r.Site = invariant.Site
		switch invariant.Op {
		case ir.OpLoad:
			loadAhead(r, invariant)
		case ir.OpService:
			lookUpAhead(r, invariant, r.Lt(r.Map(loop.Args[0]), r.Map(loop.Args[1])))
		case ir.OpFor:
			wasAhead := h.isAhead
			h.isAhead = true
			h.emitBefore(r, invariant)
			r.Copy(invariant)
			h.isAhead = wasAhead
		default:
			r.Copy(invariant)
		}
	}
	r.Site = loop.Site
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
