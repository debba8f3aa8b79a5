package reference

import (
	"math"
	"testing"

	"github.com/blazar-lang/blazar/internal/device"
	"github.com/blazar-lang/blazar/internal/ir"
)

func TestShortcutsAgreeWithEval(t *testing.T) {
	patterns := []ir.Bits{0, 1, 2, 7, 1<<31 - 1, 1 << 31, 1<<32 - 1, 0x3f800000, 0xbf800001, 0x7f800000, 0x7fc00000, 0x00800000, 0x33800000}
	for kind, ops := range shortcuts {
		operand := ir.Type{Kind: kind}
		for op := range ops {
			m := &ir.Module{}
			b := ir.NewBuilder(m.NewFunc("f"))
			result := b.Binary(op, b.Param(operand), b.Param(operand))
			b.Func.Results = []ir.Type{result.Type}
			b.Finish(result)
			code, err := New().Compile(m, device.Options{Verify: true})
			if err != nil {
				t.Fatal(err)
			}
			isNaN := func(x ir.Bits) bool { return result.Type.IsFloat() && math.IsNaN(x.Float(result.Type)) }
			for _, x := range patterns {
				for _, y := range patterns {
					got, err := code.Run(t.Context(), &device.Call{Args: []device.Value{{Bits: x}, {Bits: y}}})
					if err != nil {
						t.Fatal(err)
					}
					want := ir.Eval(op, result.Type, operand, x.Canonical(operand), y.Canonical(operand), 0)
					if got[0].Bits != want && (!isNaN(want) || !isNaN(got[0].Bits)) {
						t.Errorf("%s %s %#x, %#x = %#x, want %#x", op, operand, x, y, got[0].Bits, want)
					}
				}
			}
		}
	}
}
