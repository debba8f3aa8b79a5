package opt

import (
	"cmp"
	"slices"

	"github.com/blazar-lang/blazar/internal/ir"
)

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

// MergeOf returns the operation by which partial results of an atomic can be gathered elsewhere and merged later: a sum
// or an extreme, of an element that is a whole value, whose result nothing uses. Otherwise it returns OpInvalid.
func MergeOf(v *ir.Value, uses []int32) ir.Op {
	if v.Op != ir.OpAtomic || uses[v.Results[0].ID] > 0 || v.View().Type.Elem.Size() < 4 {
		return ir.OpInvalid
	}
	op, _ := AtomicOperand(v)
	return mergeFor(op)
}

func mergeFor(update ir.Op) ir.Op {
	switch update {
	case ir.OpSub:
		return ir.OpAdd
	case ir.OpAdd, ir.OpMin, ir.OpMax, ir.OpLesser, ir.OpGreater:
		return update
	}
	return ir.OpInvalid
}

// MergesByColumn returns how partial results of some updates of one view merge. That is one operation for all elements,
// or one for each of a few columns. It returns nil if the updates do not commute.
func MergesByColumn(accesses []*ir.Value, mergeOf func(*ir.Value) ir.Op) []ir.Op {
	const mostColumns = 64
	view, first := accesses[0].View(), mergeOf(accesses[0])
	if slices.ContainsFunc(accesses, func(v *ir.Value) bool { return mergeOf(v) == ir.OpInvalid || v.View() != view }) {
		return nil
	}
	if !slices.ContainsFunc(accesses, func(v *ir.Value) bool { return mergeOf(v) != first }) {
		return []ir.Op{first}
	}
	last := len(view.Extents()) - 1
	if last < 0 || !view.Extents()[last].IsConst() || !view.Extents()[last].Range.Within(1, mostColumns) {
		return nil
	}
	merges := make([]ir.Op, view.Extents()[last].Int)
	for _, v := range accesses {
		column := v.Indices()[last]
		if !column.IsConst() || !column.Range.Within(0, int64(len(merges)-1)) || cmp.Or(merges[column.Int], mergeOf(v)) != mergeOf(v) {
			return nil
		}
		merges[column.Int] = mergeOf(v)
	}
	for column, merge := range merges {
		merges[column] = cmp.Or(merge, ir.OpAdd)
	}
	return merges
}

// Update emits what an atomic with an operation and an operand, as AtomicOperand gives them, makes of an element.
func Update(b *ir.Builder, op ir.Op, old, operand *ir.Value) *ir.Value {
	if op == ir.OpLesser || op == ir.OpGreater {
		return b.Binary(op, operand, old)
	}
	return b.Binary(op, old, operand)
}

// AtomicOperand returns op and x for an atomic that merges x into the element as a reduction
// would, or subtracts it. The operand is nil for any other update.
func AtomicOperand(atomic *ir.Value) (ir.Op, *ir.Value) {
	body := atomic.Body()
	update, old := body.End.Args[0], body.Params[0]
	if len(body.Values) != 1 || update != body.Values[0] || len(update.Args) != 2 || update.Args[0] == update.Args[1] {
		return ir.OpInvalid, nil
	}
	oldFirst := update.Args[0] == old
	switch {
	case combinerOf(update, oldFirst) == ir.OpInvalid:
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
