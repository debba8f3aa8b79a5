package opt

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/ir"
)

const (
	// MaxTinyTrips is the longest loop, and array, that a device spells out whole.
	MaxTinyTrips = 128
	maxTinySize  = 2000 * 8
)

// IsTiny reports whether a parallel loop is short, and each of its indices is a constant in each iteration.
// Its borders need no splitting: spelt out, they fold away, and neighbours come from shuffles of aligned loads.
func IsTiny(loop *ir.Value) bool {
	trips, constant := Trips(loop)
	if !constant || !loop.IsParallel() || trips > MaxTinyTrips || trips*unrolledSize(loop.Body()) > maxTinySize {
		return false
	}
	known := map[*ir.Value]bool{loop.Index(): true}
	isUnknown := func(v *ir.Value) bool { return !known[v] && !v.IsConst() }
	for v := range loop.Body().All() {
		known[v] = v.Op.IsPure() && !slices.ContainsFunc(v.Args, isUnknown)
		switch {
		case v.IsLoop(), v.Op == ir.OpAtomic:
			return false
		case v.IsAccess() && (slices.ContainsFunc(v.Indices(), isUnknown) || isUnknown(v.Predicate()) || slices.ContainsFunc(v.View().Extents(), isUnknown)):
			return false
		}
	}
	return true
}
