package opt

import "github.com/blazar-lang/blazar/internal/ir"

// DropAtomics makes an atomic update a plain load and store where no two iterations can meet, as with
// `+=` on a thread's own pixel.
func DropAtomics(c *Context, f *ir.Func) {
	if f != c.Module.Funcs[0] || !Contains(f, ir.OpAtomic) {
		return // any other function may be called from a parallel loop
	}
	d := NewDependences(f)
	effects := map[*ir.Value]Effects{}
	isPrivate := func(atomic *ir.Value) bool {
		for block := atomic.Block; block.Owner != nil; block = block.Parent {
			loop := block.Owner
			if loop.Op != ir.OpFor || loop.Schedule() < ir.Parallel {
				continue
			}
			if _, known := effects[loop]; !known {
				effects[loop] = EffectsOf(block)
			}
			if effects[loop].Opaque != nil || d.conflict(loop, atomic, effects[loop].Accesses) != nil {
				return false
			}
		}
		return true
	}
	ir.Rewrite(f, func(r *ir.Rewriter, v *ir.Value) bool {
		if v.Op != ir.OpAtomic || !isPrivate(v) {
			return false
		}
		PlainUpdate(r, v, r.MapPlace(v))
		return true
	})
}

// PlainUpdate emits an old atomic as a load and a store at place.
func PlainUpdate(r *ir.Rewriter, atomic *ir.Value, place ir.Place) {
	updated := r.Inline(atomic.Body(), r.Load(place))[0]
	r.Store(place, updated)
	r.Bind(atomic.Results[0], r.Select(place.Valid, updated, r.Zero(updated.Type)))
}

// AtomicOperand returns op and x for an atomic that merges x into the element with a commutative op,
// or subtracts it. The operand is nil for any other update.
func AtomicOperand(atomic *ir.Value) (ir.Op, *ir.Value) {
	body := atomic.Body()
	update, old := body.End.Args[0], body.Params[0]
	if len(body.Values) != 1 || update != body.Values[0] || len(update.Args) != 2 || update.Args[0] == update.Args[1] {
		return ir.OpInvalid, nil
	}
	oldFirst := update.Args[0] == old
	switch combiner := combinerOf(update, oldFirst); {
	case combiner == ir.OpInvalid, combiner == ir.OpLesser, combiner == ir.OpGreater:
		return ir.OpInvalid, nil
	case oldFirst:
		return update.Op, update.Args[1]
	default:
		return update.Op, update.Args[0]
	}
}

// UseCounts returns, by ID, how many operands name each value of f.
func UseCounts(f *ir.Func) []int32 {
	counts := make([]int32, f.NumValues())
	for v := range f.Body.All() {
		for _, arg := range v.Args {
			counts[arg.ID]++
		}
	}
	return counts
}
