package opt

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/ir"
)

const (
	// maxTinyTrips is the longest loop that a device spells out whole.
	maxTinyTrips = 128
	// TinySize bounds the operations of a tiny loop before its math functions and index mappings are expanded.
	TinySize = 100
)

// IsTiny reports whether a parallel loop is short, and each of its indices is a constant in each iteration.
// Its borders need no splitting: spelt out, they fold away, and neighbours come from shuffles of aligned loads.
func IsTiny(loop *ir.Value, maxSize int) bool {
	trips, constant := Trips(loop)
	if !constant || !loop.IsParallel() || trips > maxTinyTrips || loop.Body().Size() > maxSize {
		return false
	}
	var isKnown func(v *ir.Value) bool
	known := map[*ir.Value]bool{loop.Index(): true}
	areKnown := func(values []*ir.Value) bool {
		return !slices.ContainsFunc(values, func(v *ir.Value) bool { return !isKnown(v) })
	}
	isKnown = func(v *ir.Value) bool {
		if _, seen := known[v]; !seen && v.Op == ir.OpResult && v.Owner.Op == ir.OpIf {
			known[v] = areKnown(v.Owner.Args) && areKnown(v.Owner.Arriving(slices.Index(v.Owner.Results, v)))
		} else if !seen {
			known[v] = (v.Op.IsPure() || v.Op == ir.OpPin) && areKnown(v.Args)
		}
		return known[v]
	}
	return loop.Body().Find(func(v *ir.Value) bool {
		return v.IsLoop() || v.Op == ir.OpAtomic || v.IsAccess() && !areKnown(slices.Concat(v.Indices(), v.View().Extents(), v.Args[1:2]))
	}) == nil
}
