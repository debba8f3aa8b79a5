package ir_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/blazar-lang/blazar/internal/ir"
)

var awkward = []float64{0, 1e-44, 1e-30, 0.3, 1, 7, 88, 1e20, 3e38, 1e300, math.Inf(1)}

func awkwardNumber(r *rand.Rand) float64 {
	return math.Copysign(awkward[r.IntN(len(awkward))], r.Float64()-0.5)
}

// randomFormula returns a value that is computed from x, with what it is for some number.
func randomFormula(r *rand.Rand, b *ir.Builder, x *ir.Value, at ir.Bits, depth int) (*ir.Value, ir.Bits) {
	t := x.Type
	if depth == 0 && r.IntN(2) == 0 {
		return x, at
	} else if depth == 0 {
		c := awkwardNumber(r)
		return b.Float(t, c), ir.FloatBits(t, c)
	}
	p, pBits := randomFormula(r, b, x, at, depth-1)
	q, qBits := randomFormula(r, b, x, at, r.IntN(depth))
	if r.IntN(3) == 0 {
		q, qBits = p, pBits
	}
	ops := []ir.Op{ir.OpAbs, ir.OpSqrt, ir.OpNeg, ir.OpFloor, ir.OpRoundEven, ir.OpAdd, ir.OpSub, ir.OpMul, ir.OpMul, ir.OpDiv, ir.OpMin, ir.OpMax, ir.OpLesser, ir.OpGreater}
	k := r.IntN(len(ops))
	if k < 5 {
		return b.Unary(ops[k], p), ir.Eval(ops[k], t, t, pBits, 0, 0)
	}
	return b.Binary(ops[k], p, q), ir.Eval(ops[k], t, t, pBits, qBits, 0)
}

func TestBoundsHold(t *testing.T) {
	r, informative := rand.New(rand.NewPCG(1, 2)), 0
	for i := range 60_000 {
		b, typ := ir.NewBuilder(&ir.Func{}), []ir.Type{ir.F32, ir.F64}[i%2]
		formula, bits := randomFormula(r, b, b.Param(typ), ir.FloatBits(typ, awkwardNumber(r)), 1+r.IntN(4))
		known, got := ir.BoundsOf(formula), bits.Float(typ)
		if math.IsNaN(got) && !known.NaN || got < known.Lo || got > known.Hi {
			t.Fatalf("formula %d gives %v, outside %v", i, got, known)
		}
		if (!math.IsInf(known.Lo, -1) || !math.IsInf(known.Hi, 1)) && !formula.IsConst() {
			informative++
		}
	}
	if informative < 6000 {
		t.Errorf("only %d formulas have bounds", informative)
	}
}
