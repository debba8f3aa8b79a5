package cpu

import (
	"context"
	"errors"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/device"
	"github.com/blazar-lang/blazar/internal/ir"
)

// compile builds a function of one i32 and runs it through every pass.
func compile(t *testing.T, d *Device, body func(b *ir.Builder, n *ir.Value) *ir.Value) device.Executable {
	t.Helper()
	m := &ir.Module{}
	b := ir.NewBuilder(m.NewFunc("main", ir.F32))
	b.Finish(body(b, b.Param(ir.I32)))
	code, err := pipeline(d)(m)
	if err != nil {
		t.Fatal(err)
	}
	return code
}

func call(ctx context.Context, code device.Executable, n int) (ir.Bits, error) {
	results, err := code.Run(ctx, &device.Call{Args: []device.Value{{Bits: ir.Bits(n)}}})
	if err != nil {
		return 0, err
	}
	return results[0].Bits, nil
}

func spinWhile(b *ir.Builder, condition *ir.Value) {
	b.While(nil, func([]*ir.Value) *ir.Value { return condition }, func([]*ir.Value) []*ir.Value { return nil })
}

func TestCancellationEndsAnEndlessKernel(t *testing.T) {
	code := compile(t, newDevice(t, 3), func(b *ir.Builder, n *ir.Value) *ir.Value {
		b.Each(n, ir.Parallel, func(i *ir.Value) { spinWhile(b, b.Ne(i, b.Int(5))) })
		return b.Zero(ir.F32)
	})
	ctx, cancel := context.WithTimeout(context.Background(), 20*time.Millisecond)
	defer cancel()
	if _, err := call(ctx, code, 100_000); !errors.Is(err, context.DeadlineExceeded) {
		t.Fatalf("got %v", err)
	}
}

func TestTheLowestFailureWinsAndStopsLaterIterations(t *testing.T) {
	code := compile(t, newDevice(t, 4), func(b *ir.Builder, n *ir.Value) *ir.Value {
		b.Each(n, ir.Parallel, func(i *ir.Value) {
			b.Check(b.Ne(i, b.Int(1003)), []string{"first at ", ""}, i)
			b.Check(b.Ne(i, b.Int(1001)), []string{"second at ", ""}, i)
			spinWhile(b, b.Gt(i, b.Int(1001)))
		})
		return b.Zero(ir.F32)
	})
	if _, err := call(context.Background(), code, 100_000); err == nil || err.Error() != "second at 1001" {
		t.Fatalf("got %v", err)
	}
}

func TestEndlessRecursionFails(t *testing.T) {
	code := compile(t, newDevice(t, 1), func(b *ir.Builder, n *ir.Value) *ir.Value {
		return b.Sqrt(b.Call(b.Func, b.AddInt(n, 1))[0])
	})
	if _, err := call(context.Background(), code, 0); err == nil || !strings.Contains(err.Error(), "recursion is too deep") {
		t.Fatalf("got %v", err)
	}
}

func TestImpossibleAllocationFails(t *testing.T) {
	code := compile(t, newDevice(t, 1), func(b *ir.Builder, n *ir.Value) *ir.Value {
		view := b.View(b.Alloc(array.Float32, false, n, n), n, n)
		return b.Load(b.At(view, ir.Safe, b.Int(0), b.Int(0)))
	})
	for n, want := range map[int]string{1_000_000: "1000000x1000000", -1: "negative"} {
		if _, err := call(context.Background(), code, n); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("for %d got %v", n, err)
		}
	}
}

func TestRoundedSumsDoNotDependOnTheThreadCount(t *testing.T) {
	sumAndHistogram := func(b *ir.Builder, n *ir.Value) *ir.Value {
		total, bins := b.Var(ir.F32), b.View(b.Alloc(array.Float32, true, b.Int(7)), b.Int(7))
		b.Each(n, ir.Auto, func(i *ir.Value) {
			x, bin := b.Sqrt(b.Convert(ir.F32, i)), b.At(bins, ir.Circular, b.Mul(i, i))
			b.Set(total, b.Add(b.Get(total), x))
			b.Store(bin, b.Add(b.Load(bin), x))
		})
		return b.Add(b.Get(total), b.Load(b.At(bins, ir.Inside, b.Int(1))))
	}
	const n = 300_000
	var want float64
	for i := range int32(n) {
		want += math.Sqrt(float64(i)) * float64(1+ir.BoolBits((i*i%7+7)%7 == 1))
	}
	var first ir.Bits
	for _, threads := range []int{1, 2, 7} {
		got, err := call(context.Background(), compile(t, newDevice(t, threads), sumAndHistogram), n)
		if threads == 1 {
			first = got
		}
		if err != nil || got != first || math.Abs(got.Float(ir.F32)/want-1) > 1e-6 {
			t.Errorf("%d threads give %v, %v; one gives %v, and the exact sum is %v", threads, got.Float(ir.F32), err, first.Float(ir.F32), want)
		}
	}
}
