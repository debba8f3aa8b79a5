// Package kernel holds the IR builders that front ends and devices share.
package kernel

import "github.com/blazar-lang/blazar/internal/ir"

// Expand emits the definition of f for scalar operands of one float type.
func Expand(_ *ir.Builder, f ir.MathFunc, _ ...*ir.Value) *ir.Value {
	panic("kernel: no definition of " + f.String())
}
