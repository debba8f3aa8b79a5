package ir_test

import (
	"testing"

	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/ir/irtest"
)

func TestRemoveDeadKeepsMeaning(t *testing.T) {
	irtest.Compare(t, 150, irtest.Options{}, irtest.After(ir.RemoveDead))
}

func TestRewriteKeepsMeaning(t *testing.T) {
	irtest.Compare(t, 150, irtest.Options{}, irtest.After(func(f *ir.Func) {
		ir.Rewrite(f, nil)
		ir.Rewrite(f, nil)
	}))
}

func TestAValueThatManyBranchesPassOnIsSettledQuickly(t *testing.T) {
	f := (&ir.Module{}).NewFunc("f", ir.I32)
	b := ir.NewBuilder(f)
	n := b.Param(ir.I32)
	repeat := func(x []*ir.Value, body func(i *ir.Value, x []*ir.Value) []*ir.Value) []*ir.Value {
		return b.For(ir.Counter{Lo: b.Int(0), Hi: n}, x, body)
	}
	b.Finish(repeat([]*ir.Value{n}, func(i *ir.Value, x []*ir.Value) []*ir.Value {
		for k := range 100 {
			x = b.If(b.Lt(b.Int(k), i),
				func() []*ir.Value { return repeat(x, func(_ *ir.Value, x []*ir.Value) []*ir.Value { return x }) },
				func() []*ir.Value { return x })
		}
		return x
	})...)
	if ir.Rewrite(f, nil); f.Body.End.Args[0] != f.Body.Params[0] {
		t.Errorf("the result is not the parameter:\n%s", f)
	}
}
