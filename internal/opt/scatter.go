package opt

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/ir"
)

// ParallelizeScatters makes a loop parallel if all that keeps it in order is sums into elements that
// the data picks, as in h[level] += 1. The sums become atomics, which a device gives private copies.
func ParallelizeScatters(c *Context, f *ir.Func) {
	d, uses := NewDependences(f), UseCounts(f)
	sums := map[*ir.Value]*ir.Value{} // the load, by store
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
		found := map[*ir.Value]*ir.Value{}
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
			for store, load := range found {
				if slices.Contains(targets, store.Buffer()) {
					sums[store] = load
				}
			}
		}
	}
	if len(sums) == 0 {
		return
	}
	ir.Rewrite(f, func(r *ir.Rewriter, store *ir.Value) bool {
		load := sums[store]
		if load == nil {
			return false
		}
		sum := store.Stored()
		operand := r.Map(sum.Args[1-slices.Index(sum.Args, load)])
		r.AtomicAs(ir.Repeatable, r.MapPlace(store), func(old *ir.Value) *ir.Value { return r.Binary(sum.Op, old, operand) })
		return true
	})
}

// onlyScattersInto reports whether each access of a loop to a buffer is half of a sum into an element that
// the counters alone do not determine. It notes the sums in found.
func (d Dependences) onlyScattersInto(buffer, loop *ir.Value, effects Effects, uses []int32, found map[*ir.Value]*ir.Value) bool {
	if effects.isVast() || loop.Body().Defines(buffer) || buffer.Type.Elem.Size() < 4 {
		return false
	}
	accesses := slices.DeleteFunc(slices.Clone(effects.Accesses), func(v *ir.Value) bool { return !d.aliases.May(v.Buffer(), buffer) })
	scattered := false
	for pair := range slices.Chunk(accesses, 2) {
		load, store := pair[0], pair[len(pair)-1]
		if load.Op != ir.OpLoad || store.Op != ir.OpStore || load.Block != store.Block || !covers(load, store) || load.View() != accesses[0].View() ||
			loop.Body().Defines(load.View()) {
			return false
		}
		sum := store.Stored()
		if !sum.Uses(load) || uses[load.ID] != 1 || uses[sum.ID] != 1 || combinerOf(sum, sum.Args[0] == load) != ir.OpAdd {
			return false
		}
		found[store] = load
		scattered = scattered || slices.ContainsFunc(store.Indices(), func(index *ir.Value) bool { return d.isIrregular(index, loop) })
	}
	return scattered && d.conflict(loop, accesses[1], accesses) != nil
}

// isIrregular reports whether an index changes within a loop other than by multiples of counters.
func (d Dependences) isIrregular(index, loop *ir.Value) bool {
	moving, _ := d.affines.Of(index).Split(loop.Body())
	return slices.ContainsFunc(moving.Terms, func(t Term) bool { return t.Atom.CountedBy() == nil })
}
