package codegen

import (
	"math"

	"github.com/blazar-lang/blazar/internal/ir"
)

// Hazards says which cases the conversion of a float to an integer must be ready for.
type Hazards struct{ NaN, Overflow bool }

// HazardsOf looks for a clamp before a conversion to i32 or i64. Overflow is only that towards positive numbers.
func HazardsOf(x *ir.Value) Hazards {
	const (
		maxDepth = 5
		safe     = 1 << 30 // with room for rounding
	)
	b := boundsOf(x, maxDepth)
	return Hazards{NaN: b.nan, Overflow: b.max > safe}
}

// bounds holds for every lane of a float, apart from rounding errors.
type bounds struct {
	max float64 // unless it is NaN
	nan bool
}

func boundsOf(v *ir.Value, depth int) bounds {
	unknown := bounds{math.Inf(1), true}
	if v.IsConst() && !math.IsNaN(v.Float()) {
		return bounds{max: v.Float()}
	}
	if depth == 0 || len(v.Args) == 0 {
		return unknown
	}
	last := v.Args[len(v.Args)-1]
	finite := last.IsConst() && last.Type.IsFloat() && math.Abs(last.Float()) < 1<<24
	switch {
	case v.Op == ir.OpLesser, v.Op == ir.OpGreater:
		x, y := boundsOf(v.Args[0], depth-1), boundsOf(last, depth-1)
		if v.Op == ir.OpGreater {
			y.max = max(x.max, y.max)
		} else if !x.nan && !y.nan {
			y.max = min(x.max, y.max)
		}
		return y
	case v.Op == ir.OpFloor, v.Op == ir.OpCeil, v.Op == ir.OpTrunc, v.Op == ir.OpRoundEven:
		x := boundsOf(last, depth-1)
		return bounds{x.max + 1, x.nan}
	case v.Op == ir.OpAdd && finite:
		x := boundsOf(v.Args[0], depth-1)
		return bounds{max(x.max, 0) + math.Abs(last.Float()), x.nan}
	case v.Op == ir.OpMul && finite && last.Float() > 0:
		x := boundsOf(v.Args[0], depth-1)
		return bounds{x.max * last.Float(), x.nan}
	}
	return unknown
}
