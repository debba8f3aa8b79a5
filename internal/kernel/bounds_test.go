package kernel

import (
	"errors"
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
func randomFormula(r *rand.Rand, x num, at ir.Bits, depth int) (num, ir.Bits) {
	t := x.v.Type
	if depth == 0 && r.IntN(2) == 0 {
		return x, at
	} else if depth == 0 {
		c := awkwardNumber(r)
		return x.like(c), ir.FloatBits(t, c)
	}
	p, pBits := randomFormula(r, x, at, depth-1)
	q, qBits := randomFormula(r, x, at, r.IntN(depth))
	if r.IntN(3) == 0 {
		q, qBits = p, pBits
	}
	ops := []ir.Op{ir.OpAbs, ir.OpSqrt, ir.OpNeg, ir.OpAdd, ir.OpSub, ir.OpMul, ir.OpMul, ir.OpDiv}
	k := r.IntN(len(ops))
	if k < 3 {
		return p.unary(ops[k]), ir.Eval(ops[k], t, t, pBits, 0, 0)
	}
	return p.binary(ops[k], q), ir.Eval(ops[k], t, t, pBits, qBits, 0)
}

func TestBoundsHold(t *testing.T) {
	r, informative := rand.New(rand.NewPCG(1, 2)), 0
	for i := range 20_000 {
		b, typ := ir.NewBuilder(&ir.Func{}), floatTypes[i%2]
		formula, bits := randomFormula(r, num{b, b.Param(typ)}, ir.FloatBits(typ, awkwardNumber(r)), 1+r.IntN(4))
		known, got := boundsOf(formula.v, 0), bits.Float(typ)
		if !math.IsNaN(got) && (got < known.lo || got > known.hi) {
			t.Fatalf("formula %d gives %v, outside %v", i, got, known)
		}
		if known != unbounded && !formula.v.IsConst() {
			informative++
		}
	}
	if informative < 2000 {
		t.Errorf("only %d formulas have bounds", informative)
	}
}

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
