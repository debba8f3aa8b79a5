package ir_test

import (
	"testing"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/ir"
)

func TestPrint(t *testing.T) {
	m := &ir.Module{}
	b := ir.NewBuilder(m.NewFunc("sum", ir.F32))
	buffer, n := b.Param(ir.BufferOf(array.Float32)), b.BoundedParam(ir.I32, ir.Range{Max: 100})
	view := b.View(buffer, n)
	counter := ir.Counter{Lo: b.Int(0), Hi: n, Schedule: ir.Parallel, Reductions: []ir.Op{ir.OpAdd}}
	b.Finish(b.For(counter, []*ir.Value{b.Float(ir.F32, 1.5)}, func(i *ir.Value, sum []*ir.Value) []*ir.Value {
		x := b.Load(b.At(view, ir.Safe, b.AddInt(i, 1)))
		b.Check(b.Eq(x, x), []string{"NaN at "}, i)
		return []*ir.Value{b.Add(sum[0], b.Math(ir.Exp, x))}
	})...)
	ir.RemoveDead(b.Func)
	const want = `func @sum(%0:buffer<float32>, %1:i32 in [0, 100]) -> f32 {
  %2 = view %0, %1
  %3:f32 = for parallel %4 = 0 until %1 (%5 = 1.5:f32 by add) {
    %6 = add %4, 1
    %7 = within %6, %1
    %8 = load %2[%6] if %7
    %9 = eq %8, %8
    check ["NaN at "] %9, %4
    %10 = math exp %8
    %11 = add %5, %10
    yield %11
  }
  yield %3
}
`
	if got := m.String(); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	if err := ir.Check(m); err != nil {
		t.Error(err)
	}
}
