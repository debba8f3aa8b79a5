package irtest_test

import (
	"slices"
	"testing"

	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/ir/irtest"
)

func TestSameSeedSameProgram(t *testing.T) {
	for seed := range uint64(50) {
		if first, second := irtest.Generate(seed).Module.String(), irtest.Generate(seed).Module.String(); first != second {
			t.Fatalf("seed %d gave\n%s\nand then\n%s", seed, first, second)
		}
	}
}

func TestEveryOperationAppears(t *testing.T) {
	seen := map[ir.Op]bool{}
	for seed := range uint64(200) {
		for _, f := range irtest.Generate(seed).Module.Funcs {
			for v := range f.Body.All() {
				seen[v.Op] = true
			}
		}
	}
	for op := ir.OpYield; !op.IsMachineLevel(); op++ {
		if !seen[op] && op != ir.OpCount { // which no device meets
			t.Errorf("no program has %s", op)
		}
	}
}

// Parallel loops must give one outcome in any order, or devices would be blamed for the generator's races.
func TestParallelLoopsMayRunBackwards(t *testing.T) {
	backwards := func(r *ir.Rewriter, v *ir.Value) bool {
		if v.Op != ir.OpFor || v.Schedule() < ir.Parallel {
			return false
		}
		lo, hi := r.Map(v.Args[0]), r.Map(v.Args[1])
		r.BindAll(v.Results, r.For(ir.CounterOf(v, lo, hi), r.MapAll(v.Initial()), func(i *ir.Value, carried []*ir.Value) []*ir.Value {
			return r.Inline(v.Body(), slices.Insert(carried, 0, r.Sub(r.AddInt(r.Add(lo, hi), -1), i))...)
		}))
		return true
	}
	irtest.Compare(t, 300, irtest.Options{Without: irtest.Checks}, irtest.After(func(f *ir.Func) { ir.Rewrite(f, backwards) }))
}

func TestWrongCodeIsCaught(t *testing.T) {
	minForMax := irtest.After(func(f *ir.Func) {
		for v := range f.Body.All() {
			if v.Op == ir.OpMax && v.Type.IsFloat() {
				v.Op = ir.OpMin
			}
		}
	})
	const seeds = 100
	caught := 0
	for seed := range uint64(seeds) {
		if (irtest.Options{Without: irtest.Math}).Mismatch(seed, irtest.Reference, minForMax) != nil {
			caught++
		}
	}
	if caught < seeds/3 {
		t.Errorf("only %d of %d programs show that max became min", caught, seeds)
	}
}
