package cpu

import (
	"context"
	"testing"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/device"
	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/ir/irtest"
	"github.com/blazar-lang/blazar/internal/source"
)

// agree requires a function from one i32 to another to give what the reference device does.
func agree(t *testing.T, d *Device, n int, body func(m *ir.Module, b *ir.Builder, n *ir.Value) *ir.Value, disabled ...string) {
	t.Helper()
	var results []ir.Bits
	for _, compile := range []irtest.Pipeline{irtest.Reference, pipeline(d, disabled...)} {
		m := &ir.Module{}
		b := ir.NewBuilder(m.NewFunc("main", ir.I32))
		b.Finish(body(m, b, b.BoundedParam(ir.I32, ir.Range{Min: 1, Max: 1 << 24})))
		code, err := compile(m)
		if err != nil {
			t.Fatal(err)
		}
		result, err := call(context.Background(), code, n)
		if err != nil {
			t.Fatal(err)
		}
		results = append(results, result)
	}
	if results[0] != results[1] {
		t.Errorf("got %d, want %d", results[1], results[0])
	}
}

// outOfLine adds a function of one i32 that is never inlined.
func outOfLine(m *ir.Module, result ir.Type, body func(b *ir.Builder, n *ir.Value) *ir.Value) *ir.Func {
	f := m.NewFunc("f", result)
	f.Shared = true
	b := ir.NewBuilder(f)
	b.Finish(body(b, b.BoundedParam(ir.I32, ir.Range{Min: 0, Max: 1 << 24})))
	return f
}

// filled returns the view of a new array that holds x + i at i.
func filled(b *ir.Builder, n, x *ir.Value) *ir.Value {
	view := b.View(b.Alloc(array.Int32, false, n), n)
	b.Each(n, ir.Serial, func(i *ir.Value) { b.Store(b.At(view, ir.Inside, i), b.Add(x, i)) })
	return view
}

func sumOf(b *ir.Builder, n *ir.Value, term func(i *ir.Value) *ir.Value) *ir.Value {
	return b.For(ir.Counter{Lo: b.Int(0), Hi: n}, []*ir.Value{b.Int(0)}, func(i *ir.Value, sum []*ir.Value) []*ir.Value {
		return []*ir.Value{b.Add(sum[0], term(i))}
	})[0]
}

func TestACallDoesNotRecycleWhatAWaitingLaunchUses(t *testing.T) {
	agree(t, eager(t, 2), 1000, func(m *ir.Module, b *ir.Builder, n *ir.Value) *ir.Value {
		scratch := outOfLine(m, ir.I32, func(b *ir.Builder, n *ir.Value) *ir.Value {
			return b.Load(b.At(filled(b, n, n), ir.Safe, b.Int(3)))
		})
		kept, temporary := filled(b, n, b.Int(0)), filled(b, n, b.Int(7))
		b.Each(n, ir.Parallel, func(i *ir.Value) { b.Store(b.At(kept, ir.Inside, i), b.Load(b.At(temporary, ir.Safe, b.AddInt(i, 1)))) })
		other := b.View(b.Alloc(array.Int32, false, b.AddInt(n, 1)), n) // the temporary dies here
		first := b.Call(scratch, n)[0]
		b.Each(n, ir.Parallel, func(i *ir.Value) { b.Store(b.At(other, ir.Inside, i), b.Load(b.At(kept, ir.Safe, b.AddInt(i, 1)))) })
		return b.Add(first, sumOf(b, n, func(i *ir.Value) *ir.Value { return b.Load(b.At(other, ir.Safe, b.AddInt(i, 1))) }))
	})
}

func TestKernelsThatCallNamesakesAreNotShared(t *testing.T) {
	agree(t, eager(t, 2), 100, func(m *ir.Module, b *ir.Builder, n *ir.Value) *ir.Value {
		b.Site = &source.Site{Span: source.Span{File: source.NewFile("loop", "for")}}
		sumOfMultiples := func(factor int) *ir.Value {
			f := outOfLine(m, ir.I32, func(b *ir.Builder, i *ir.Value) *ir.Value { return b.MulInt(i, factor) })
			return sumOf(b, n, func(i *ir.Value) *ir.Value { return b.Call(f, i)[0] })
		}
		return b.Sub(sumOfMultiples(5), sumOfMultiples(3))
	})
}

func TestALoopOfLaunchesIsNotVectorised(t *testing.T) {
	agree(t, eager(t, 2), 1, func(_ *ir.Module, b *ir.Builder, n *ir.Value) *ir.Value {
		rows, columns := b.Int(8), b.Int(5000)
		x := b.View(b.Alloc(array.Int32, true, rows, columns), rows, columns)
		b.Each(rows, ir.Parallel, func(k *ir.Value) {
			scale := b.Div(b.Mul(b.Xor(k, n), b.Add(k, n)), n)
			b.Each(columns, ir.Parallel, func(i *ir.Value) { b.Store(b.At(x, ir.Inside, k, i), b.Mul(i, scale)) })
		})
		return b.Load(b.At(x, ir.Inside, b.Int(5), b.Int(9)))
	}, partTile)
}

func TestArraysThatCallsReturnAreReused(t *testing.T) {
	const calls = 100
	m := &ir.Module{}
	b := ir.NewBuilder(m.NewFunc("main", ir.I32))
	n := b.BoundedParam(ir.I32, ir.Range{Min: 1, Max: 1 << 24})
	fresh := outOfLine(m, ir.BufferOf(array.Int32), func(b *ir.Builder, n *ir.Value) *ir.Value { return filled(b, n, n).Args[0] })
	b.Finish(sumOf(b, b.Int(calls), func(i *ir.Value) *ir.Value { return b.Load(b.At(b.View(b.Call(fresh, n)[0], n), ir.Safe, i)) }))
	code, err := pipeline(newDevice(t, 1), "parallelize")(m)
	if err != nil {
		t.Fatal(err)
	}
	allocations := testing.AllocsPerRun(1, func() {
		if _, err := code.Run(context.Background(), &device.Call{Args: []device.Value{{Bits: 1000}}}); err != nil {
			t.Error(err)
		}
	})
	if allocations >= calls {
		t.Errorf("%d calls allocate %v times", calls, allocations)
	}
}

func TestHundredsOfLiveArraysKeepTheirContents(t *testing.T) {
	agree(t, newDevice(t, 1), 9, func(_ *ir.Module, b *ir.Builder, n *ir.Value) *ir.Value {
		return sumOf(b, b.Min(n, b.Int(3)), func(round *ir.Value) *ir.Value {
			var views []*ir.Value
			for k := range 200 {
				views = append(views, filled(b, n, b.AddInt(round, k)))
			}
			sum := round
			for _, view := range views {
				sum = b.Add(b.MulInt(sum, 3), b.Load(b.At(view, ir.Safe, round)))
			}
			return sum
		})
	})
}

func TestAConjunctionWithSharedPartsCompilesQuickly(t *testing.T) {
	agree(t, newDevice(t, 1), 50, func(_ *ir.Module, b *ir.Builder, n *ir.Value) *ir.Value {
		x := filled(b, n, n)
		return sumOf(b, n, func(i *ir.Value) *ir.Value {
			next, ok := b.Load(b.At(x, ir.Safe, b.AddInt(i, 1))), b.Bool(true)
			for k := range 60 {
				ok = b.And(b.And(ok, b.Ne(next, b.Int(-1-k))), b.And(ok, b.Ne(next, b.Int(1000+k))))
			}
			b.Check(ok, []string{"never"})
			return next
		})
	})
}
