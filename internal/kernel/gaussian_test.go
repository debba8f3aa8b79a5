package kernel

import (
	"errors"
	"testing"

	"github.com/blazar-lang/blazar/internal/ir"
)

// The interpreter evaluates exp without knowing where its operand comes from.
func TestAGaussianIsShorterAndRoundsAlike(t *testing.T) {
	for _, typ := range floatTypes {
		build := func(operand func(x num) num) *Program {
			return NewProgram(func(b *ir.Builder) []*ir.Value { return values(exp(operand(num{b, b.Param(typ)}))) })
		}
		bounded, general := build(func(x num) num { return x.abs().from(60) }), build(func(x num) num { return x.from(60) })
		if len(bounded.code) >= len(general.code) {
			t.Errorf("%s: %d instructions against %d", typ, len(bounded.code), len(general.code))
		}
		for x := 0.0; x < 900; x += 0.37 {
			args, results := []ir.Bits{ir.FloatBits(typ, x)}, make([]ir.Bits, 2)
			if err := errors.Join(bounded.Run(args, results), general.Run(args, results[1:])); err != nil || results[0] != results[1] {
				t.Fatalf("%s: exp(60 - %v) has the bits %x: %v", typ, x, results, err)
			}
		}
	}
}
