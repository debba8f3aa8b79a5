package targettest

import (
	"math"
	"testing"

	"github.com/blazar-lang/blazar/internal/ir"
)

// steppedLengths are the ways to count steps that a loop can follow without dividing.
var steppedLengths = []struct {
	emit func(b *ir.Builder, x, step *ir.Value) *ir.Value
	want func(x, step int) int
}{
	{
		func(b *ir.Builder, x, step *ir.Value) *ir.Value { return b.Max(b.Div(x, step), b.Int(0)) },
		func(x, step int) int { return max(x/step, 0) },
	},
	{
		func(b *ir.Builder, x, step *ir.Value) *ir.Value {
			return b.Select(b.Lt(b.Int(0), x), b.AddInt(b.Div(b.AddInt(x, -1), step), 1), b.Int(0))
		},
		func(x, step int) int { return (max(x, 0) + step - 1) / step },
	},
}

func (s *suite) testSteps(t *testing.T) {
	module := &ir.Module{}
	for _, length := range steppedLengths {
		b := ir.NewBuilder(module.NewFunc("steps", ir.I32, ir.I32))
		x, step := b.Param(ir.I32), b.BoundedParam(ir.I32, ir.Range{Min: 1, Max: math.MaxInt32})
		counter := ir.Counter{Lo: b.Int(0), Hi: length.emit(b, x, step)}
		b.Finish(b.For(counter, []*ir.Value{b.Int(0), b.Int(0)}, func(i *ir.Value, carried []*ir.Value) []*ir.Value {
			return []*ir.Value{b.AddInt(carried[0], 1), b.Mul(i, step)}
		})...)
	}
	program, results := s.load(t, module), []uint64{0, 0}
	for fn, length := range steppedLengths {
		for _, x := range []int{math.MinInt32, -7, 0, 1, 6, 7, 8, 1 << 30, math.MaxInt32} {
			for _, step := range []int{1, 3, 7, 1 << 30, math.MaxInt32 - 1, math.MaxInt32} {
				want := length.want(x, step)
				if want > 100 {
					continue
				}
				if err := s.thread.Call(program, fn, []uint64{uint64(x), uint64(step)}, results, nil); err != nil {
					t.Fatal(err)
				}
				if count, last := int(int32(results[0])), int(int32(results[1])); count != want || last != max(want-1, 0)*step {
					t.Errorf("form %d takes %d steps of %d, up to %d, for %d; want %d", fn, count, step, last, x, want)
				}
			}
		}
	}
}
