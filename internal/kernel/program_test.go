package kernel

import (
	"testing"

	"github.com/blazar-lang/blazar/internal/ir"
)

func TestProgramExchangesCarriedValues(t *testing.T) {
	gcd := NewProgram(func(b *ir.Builder) []*ir.Value {
		return b.While([]*ir.Value{b.Param(ir.I32), b.Param(ir.I32)},
			func(v []*ir.Value) *ir.Value { return b.Convert(ir.Bool, v[0]) },
			func(v []*ir.Value) []*ir.Value { return []*ir.Value{b.Rem(v[1], v[0]), v[0]} })[1:]
	})
	if got := run(t, gcd, 1071, 462); got != 21 {
		t.Errorf("got %d, want 21", got)
	}
}

func TestProgramReportsFailedCheck(t *testing.T) {
	p := NewProgram(func(b *ir.Builder) []*ir.Value {
		x := b.Param(ir.F32)
		b.Check(b.Lt(x, b.Float(ir.F32, 1)), []string{"got ", ", which is too much"}, x)
		return nil
	})
	if err := p.Run([]ir.Bits{ir.FloatBits(ir.F32, 0.5)}, nil); err != nil {
		t.Error(err)
	}
	if err := p.Run([]ir.Bits{ir.FloatBits(ir.F32, 2.5)}, nil); err == nil || err.Error() != "got 2.5, which is too much" {
		t.Errorf("got error %v", err)
	}
}
