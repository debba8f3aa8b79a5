package opt

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/ir"
)

// ParallelizeScatters makes a loop parallel if all that keeps it in order is sums or extremes in elements that
// the data picks, as in h[level] += 1. They become atomics, which a device gives private copies.
func ParallelizeScatters(c *Context, f *ir.Func) {
	d, uses := NewDependences(f), UseCounts(f)
	updates := map[*ir.Value]update{} // by the store, or the branch around it
	var enclosing *ir.Value
	for loop := range f.Body.All() {
		if loop.Op != ir.OpFor || enclosing != nil && enclosing.Body().Defines(loop) {
			continue
		}
		if loop.Schedule() >= ir.Parallel {
			enclosing = loop
		}
		if loop.Schedule() != ir.Auto {
			continue
		}
		effects := EffectsOf(loop.Body())
		found := map[*ir.Value]update{}
		targets := slices.DeleteFunc(slices.Clone(effects.Written), func(buffer *ir.Value) bool {
			return !d.onlyScattersInto(buffer, loop, effects, uses, found)
		})
		if len(targets) > 0 && obstacle(c, loop, d, targets) == "" {
			markParallel(loop)
			enclosing = loop
			for inner := range loop.Body().All() {
				if inner.Op == ir.OpFor && inner.Schedule() == ir.Auto && obstacle(c, inner, d, targets) == "" {
					markParallel(inner)
				}
			}
			for store, u := range found {
				if slices.Contains(targets, store.Buffer()) {
					updates[u.replaced] = u
				}
			}
		}
	}
	if len(updates) == 0 {
		return
	}
	ir.Rewrite(f, func(r *ir.Rewriter, v *ir.Value) bool {
		u, ok := updates[v]
		if ok {
			r.AtomicAs(ir.Repeatable, r.MapPlace(u.store), func(old *ir.Value) *ir.Value { return Update(r.Builder, u.op, old, r.Map(u.operand)) })
		}
		return ok
	})
}

// update is a store of an element combined with an operand.
type update struct {
	op             ir.Op
	operand, store *ir.Value
	// replaced is the store, or the branch that makes it only if the operand beats the element.
	replaced *ir.Value
}

// matchUpdate returns the update that a load and a store make up, if nothing else sees what the element held.
func matchUpdate(load, store *ir.Value, uses []int32) (u update, ok bool) {
	if load.Op != ir.OpLoad || store.Op != ir.OpStore || !covers(load, store) || uses[load.ID] != 1 {
		return u, false
	}
	if combined := store.Stored(); load.Block == store.Block {
		if !combined.Uses(load) || uses[combined.ID] != 1 || combinerOf(combined, combined.Args[0] == load) == ir.OpInvalid {
			return u, false
		}
		return update{combined.Op, combined.Args[1-slices.Index(combined.Args, load)], store, store}, true
	}
	branch := store.Block.Owner
	if branch.Op != ir.OpIf || branch.Block != load.Block || len(branch.Results) > 0 || branch.Blocks[0].Size() != 1 || branch.Blocks[1].Size() > 0 ||
		store.Block != branch.Blocks[0] || branch.Holds(func(v *ir.Value) bool { return v == v.Block.End && v.Op != ir.OpYield }) {
		return u, false
	}
	test, operand := branch.Args[0], store.Stored()
	if test.Op != ir.OpLt || uses[test.ID] != 1 || !test.Uses(load) || !test.Uses(operand) || operand == load {
		return u, false
	}
	extremes := [2]ir.Op{ir.OpMax, ir.OpMin}
	if operand.Type.IsFloat() {
		extremes = [2]ir.Op{ir.OpGreater, ir.OpLesser}
	}
	return update{extremes[slices.Index(test.Args, load)], operand, store, branch}, true
}

// onlyScattersInto reports whether each access of a loop to a buffer is half of an update of an element that
// the counters alone do not determine, and the updates commute. It notes them in found, by store.
func (d Dependences) onlyScattersInto(buffer, loop *ir.Value, effects Effects, uses []int32, found map[*ir.Value]update) bool {
	if effects.isVast() || loop.Body().Defines(buffer) || buffer.Type.Elem.Size() < 4 {
		return false
	}
	accesses := slices.DeleteFunc(slices.Clone(effects.Accesses), func(v *ir.Value) bool { return !d.aliases.May(v.Buffer(), buffer) })
	var stores []*ir.Value
	scattered := false
	for pair := range slices.Chunk(accesses, 2) {
		u, ok := matchUpdate(pair[0], pair[len(pair)-1], uses)
		if !ok || loop.Body().Defines(u.store.View()) {
			return false
		}
		found[u.store], stores = u, append(stores, u.store)
		scattered = scattered || slices.ContainsFunc(u.store.Indices(), func(index *ir.Value) bool { return d.isIrregular(index, loop) })
	}
	return scattered && d.conflict(loop, stores[0], accesses) != nil && MergesByColumn(stores, func(v *ir.Value) ir.Op { return mergeFor(found[v].op) }) != nil
}

// isIrregular reports whether an index changes within a loop other than by multiples of counters.
func (d Dependences) isIrregular(index, loop *ir.Value) bool {
	moving, _ := d.affines.Of(index).Split(loop.Body())
	return slices.ContainsFunc(moving.Terms, func(t Term) bool { return t.Atom.CountedBy() == nil })
}
