package codegen

import "github.com/blazar-lang/blazar/internal/ir"

// Hazards says which cases the conversion of a float to an integer must be ready for.
type Hazards struct{ NaN, Overflow bool }

// HazardsOf looks for a clamp before a conversion to i32 or i64. Overflow is only that towards positive numbers.
func HazardsOf(x *ir.Value) Hazards {
	known := ir.BoundsOf(x)
	return Hazards{NaN: known.NaN, Overflow: known.Hi >= 1<<31}
}
