package opt

import "github.com/blazar-lang/blazar/internal/ir"

// DropAtomics makes an atomic update a plain load and store where no two iterations can meet, as with
// `+=` on a thread's own pixel.
func DropAtomics(c *Context, f *ir.Func) {
	d, isCalled := NewDependences(f), c.IsCalled(f)
	needless := func(v *ir.Value) bool {
		return v.Op == ir.OpAtomic && (!isCalled || v.Sharing() == ir.Exclusive) && d.isPrivate(v)
	}
	if f.Body.Find(needless) == nil {
		return
	}
	ir.Rewrite(f, func(r *ir.Rewriter, v *ir.Value) bool {
		if !needless(v) {
			return false
		}
		place := r.MapPlace(v)
		updated := r.Inline(v.Body(), r.Load(place))[0]
		r.Store(place, updated)
		r.Bind(v.Results[0], r.Select(place.Valid, updated, r.Zero(updated.Type)))
		return true
	})
}

// IsPlainSum reports whether v is an atomic that adds to, or subtracts from, an element that is a whole
// value, and whose result nothing uses. Such updates can be gathered elsewhere and merged later.
func IsPlainSum(v *ir.Value, uses []int32) bool {
	if v.Op != ir.OpAtomic || uses[v.Results[0].ID] > 0 || v.View().Type.Elem.Size() < 4 {
		return false
	}
	op, _ := AtomicOperand(v)
	return op == ir.OpAdd || op == ir.OpSub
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
