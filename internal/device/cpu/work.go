package cpu

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/opt"
)

// Work is counted in simple operations on one lane.
const (
	// guessedTrips stands for the length of an inner loop that is not known before the launch.
	guessedTrips = 32
	mathWork     = 30
	divisionWork = 6
	// scalarWork is what an operation costs without vectors.
	scalarWork = 4
)

func ownWork(v *ir.Value) float64 {
	switch v.Op {
	case ir.OpMath:
		return mathWork
	case ir.OpDiv, ir.OpRem, ir.OpSqrt:
		return divisionWork
	case ir.OpAtomic, ir.OpAlloc:
		return scalarWork * scalarWork
	case ir.OpCall:
		return scalarWork * guessedTrips * float64(v.Callee().Body.Size())
	default:
		return 1
	}
}

// mostWork bounds the operations that v runs. A `loop` or a call has no bound.
func mostWork(v *ir.Value) float64 {
	const endless = 1e18
	work := ownWork(v)
	for _, block := range v.Blocks {
		for _, inner := range block.Values {
			work += mostWork(inner)
		}
	}
	switch v.Op {
	case ir.OpFor:
		return min(work*float64(opt.MaxTrips(v)), endless)
	case ir.OpLoop, ir.OpCall:
		return endless
	default:
		return work
	}
}

// estimateWork emits, before the launched loop, about how many operations the construct v in it will run.
func estimateWork(r *ir.Rewriter, v, launched *ir.Value) *ir.Value {
	fixed, work := 1.0, r.Zero(ir.F64)
	for _, block := range v.Blocks {
		for _, inner := range block.Values {
			if fixed += ownWork(inner); len(inner.Blocks) > 0 {
				work = r.Add(work, estimateWork(r, inner, launched))
			}
		}
	}
	work = r.Add(work, r.Float(ir.F64, fixed))
	if !v.IsLoop() {
		return work
	}
	if v.Op == ir.OpFor {
		lo, hi := v.Args[0], v.Args[1]
		if k := slices.Index(hi.Args, lo); hi.Op == ir.OpAdd && k >= 0 && launched.Body().Defines(lo) {
			lo, hi = nil, hi.Args[1-k]
		}
		if trips := usualValue(r, hi, launched); trips != nil && (lo == nil || !launched.Body().Defines(lo)) {
			if lo != nil {
				trips = r.Sub(trips, r.Convert(ir.F64, r.Map(lo)))
			}
			return r.Mul(work, r.Greater(trips, r.Zero(ir.F64)))
		}
	}
	return r.Mul(work, r.Float(ir.F64, guessedTrips))
}

// usualValue emits, as an f64 before the launched loop, what a count in it is but for the last of some pieces.
// It returns nil if that is not known.
func usualValue(r *ir.Rewriter, count, launched *ir.Value) *ir.Value {
	inside := launched.Body().Defines
	switch {
	case !inside(count):
		return r.Convert(ir.F64, r.Map(count))
	case count.Op == ir.OpMin && inside(count.Args[0]) != inside(count.Args[1]):
		return usualValue(r, count.Args[ir.BoolBits(inside(count.Args[0]))], launched)
	case (count.Op == ir.OpAdd || count.Op == ir.OpDiv) && count.Args[1].IsConst():
		if x := usualValue(r, count.Args[0], launched); x != nil {
			return r.Binary(count.Op, x, usualValue(r, count.Args[1], launched))
		}
	}
	return nil
}
