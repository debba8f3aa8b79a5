package kernel

import (
	"math"
	"math/rand/v2"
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

func TestBatchesAgreeWithSingleRuns(t *testing.T) {
	eachFunction(t, func(t *testing.T, f ir.MathFunc, typ ir.Type) {
		p := NewProgram(func(b *ir.Builder) []*ir.Value {
			return []*ir.Value{b.Math(f, []*ir.Value{b.Param(typ), b.Param(typ)}[:f.Arity()]...)}
		})
		// The lanes of the first batches take the same branches; those of the last do not.
		r, operands := rand.New(rand.NewPCG(2, uint64(f))), make([][2]ir.Bits, 3*maxLanes-5)
		for i := range operands {
			x, y := []sampler{between(0.1, 0.9), between(1e13, 2e13), anyBits}[i/maxLanes](r, typ)
			operands[i] = [2]ir.Bits{ir.FloatBits(typ, x), ir.FloatBits(typ, y)}
		}
		seen := 0
		err := p.RunEach(len(operands), func(first int, args Columns) {
			for lane := range args[0] {
				args[0][lane], args[1][lane] = operands[first+lane][0], operands[first+lane][1]
			}
		}, func(first int, results Columns) {
			for lane, got := range results[0] {
				x := operands[first+lane]
				if want := Eval(f, typ, x[0], x[1]); got != want && !(math.IsNaN(got.Float(typ)) && math.IsNaN(want.Float(typ))) {
					t.Errorf("at %#x got %#x, want %#x", x, got, want)
				}
				seen++
			}
		})
		if err != nil || seen != len(operands) {
			t.Errorf("%d results (error %v)", seen, err)
		}
	})
}

func TestBatchRoundsOnce(t *testing.T) {
	// The product is a little below half an ulp of z, by less than a float64 sum can show.
	x, y, z := ofSingle(1+0x1p-23), ofSingle(0x1p-24-0x1p-47), ofSingle(1+0x1p-23)
	got := []ir.Bits{0}
	if fmaSingle(got, []ir.Bits{x}, []ir.Bits{y}, []ir.Bits{z}); got[0] != z {
		t.Errorf("got %#x, want %#x", got[0], z)
	}
}

func TestExpansionsAreWellFormed(t *testing.T) {
	eachFunction(t, func(t *testing.T, f ir.MathFunc, typ ir.Type) {
		m := &ir.Module{}
		b := ir.NewBuilder(m.NewFunc(f.String(), typ))
		b.Finish(Expand(b, f, []*ir.Value{b.Param(typ), b.Param(typ)}[:f.Arity()]...))
		if err := ir.Check(m); err != nil {
			t.Error(err)
		}
	})
}
