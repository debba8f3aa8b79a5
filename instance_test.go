package blazar_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/blazar-lang/blazar"
)

func startWith(t testing.TB, options blazar.Options, text string) *blazar.Instance {
	t.Helper()
	program, err := blazar.Parse("test.q", text)
	if err != nil {
		t.Fatal(blazar.Render(err))
	}
	instance, err := program.Start(t.Context(), options)
	if err != nil {
		t.Fatal(blazar.Render(err))
	}
	t.Cleanup(func() {
		if err := instance.Close(); err != nil {
			t.Error(err)
		}
	})
	return instance
}

func call(t testing.TB, instance *blazar.Instance, name string, args ...any) blazar.Results {
	t.Helper()
	results, err := instance.Call(t.Context(), name, args...)
	if err != nil {
		t.Error(blazar.Render(err))
	}
	return results
}

func TestValuesComeBackAsTheyWent(t *testing.T) {
	instance := startWith(t, blazar.Options{}, "same = x -> x")
	type metres float64
	for _, c := range []struct{ in, out any }{
		{-7, -7}, {uint8(200), 200}, {true, 1}, {metres(0.5), float32(0.5)}, {2i, complex64(2i)}, {"é", "é"}, {nil, nil},
		{int64(-1 << 60), int64(-1 << 60)}, {uint64(1<<64 - 1), uint64(1<<64 - 1)}, {uint32(1<<32 - 1), uint32(1<<32 - 1)},
		{[]uint16{1, 2}, blazar.Shaped([]uint16{1, 2}, 2)},
		{[]float32{}, blazar.Shaped([]float32{}, 0)},
		{blazar.Shaped([]complex64{1, 2i}, 2, 1, 1), blazar.Shaped([]complex64{1, 2i}, 2, 1)},
		{[]any{1, []string{"a"}}, []any{1, []any{"a"}}},
	} {
		if got := call(t, instance, "same", c.in); !reflect.DeepEqual(got, blazar.Results{c.out}) {
			t.Errorf("%#v came back as %#v", c.in, got)
		}
	}
}

func doubleInPlace[T blazar.Element](t *testing.T, options blazar.Options) {
	instance := startWith(t, options, "function y = twice(x)\n for i = 0..numel(x)-1\n x[i] = x[i] + x[i]\n end\n y = x\nend")
	data := slices.Repeat([]T{3}, 1001)
	var out []T
	if err := call(t, instance, "twice", data[1:]).Scan(&out); err != nil || &out[0] != &data[1] || data[0] != 3 || slices.Index(data[1:], 3) >= 0 || data[1000] != 6 {
		t.Errorf("%T: %v, or the slice was copied or not doubled", data, err)
	}
}

func TestSlicesAreNotCopied(t *testing.T) {
	for _, rule := range []blazar.Compile{blazar.CompileAlways, blazar.CompileNever} {
		single, double := blazar.Options{Compile: rule}, blazar.Options{Compile: rule, Double: true}
		for _, test := range []func(*testing.T, blazar.Options){
			doubleInPlace[int8], doubleInPlace[uint8], doubleInPlace[int16], doubleInPlace[uint16], doubleInPlace[int32],
			doubleInPlace[uint32], doubleInPlace[int64], doubleInPlace[uint64], doubleInPlace[float32], doubleInPlace[complex64],
		} {
			test(t, single)
		}
		doubleInPlace[float64](t, double)
		doubleInPlace[complex128](t, double)
	}
}

func TestOneSliceTwiceIsOneArray(t *testing.T) {
	instance := startWith(t, blazar.Options{Compile: blazar.CompileAlways}, "function [] = shift(x, y)\n for i = 1..numel(x)-1\n y[i] = x[i-1]\n end\nend")
	data := make([]float32, 100)
	data[0] = 7
	if call(t, instance, "shift", data, data); data[99] != 7 {
		t.Errorf("the loop did not see its own stores: %v", data)
	}
}

func TestBadCallsAreErrorsAndLeaveTheInstanceUsable(t *testing.T) {
	instance := startWith(t, blazar.Options{}, "\nfunction y = add(a : vec, b : vec)\n y = a + b\nend")
	data, cycle := make([]float32, 8), []any{nil}
	cycle[0] = cycle
	for want, args := range map[string][]any{
		"add: argument 2: it overlaps another slice":        {data[:4], data[3:7]},
		"set Options.Double to true":                        {[]float64{1}, data},
		"the shape 3x3 has 9 elements, but the slice has 8": {blazar.Shaped(data, 3, 3), data},
		"an extent is negative":                             {blazar.Shaped(data, -2, -4), data},
		"pass a []int32":                                    {[]int{1}, data},
		"does not fit the 32 bits":                          {1 << 40, data},
		"cannot pass a chan int":                            {make(chan int), data},
		"contains itself":                                   {cycle, data},
		"argument 2 follows a named one":                    {blazar.Named("a", data), data},
		"test.q:2:1: error: add takes 2 arguments":          {data},
		"test.q:2:27: error: argument `b` of add":           {data, "text"},
		"test.q:3:": {data[:2], data[2:]},
	} {
		if _, err := instance.Call(t.Context(), "add", args...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if _, err := instance.Call(t.Context(), "addd"); err == nil || !strings.Contains(err.Error(), "did you mean `add`") {
		t.Errorf("a misspelt name gave %v", err)
	}
	if got := call(t, instance, "add", []float32{1}, []float32{2}); fmt.Sprint(got) != "[{[3] [1]}]" {
		t.Errorf("got %v", got)
	}
	if err := instance.Close(); err != nil {
		t.Error(err)
	}
	if _, err := instance.Call(t.Context(), "add"); !errors.Is(err, blazar.ErrClosed) {
		t.Errorf("a call after Close gave %v", err)
	}
}

func TestSyntaxErrorsHaveAPlace(t *testing.T) {
	_, err := blazar.Parse("bad.q", "x = 1\ny = (2 +* 3)")
	if fault, ok := errors.AsType[*blazar.Error](err); !ok || fault.File != "bad.q" || fault.Line != 2 || fault.Column != 9 {
		t.Errorf("got %#v", err)
	}
}

func TestScanRefusesToLoseAnything(t *testing.T) {
	var n uint8
	var z complex128
	var floats []float64
	for _, c := range []struct{ result, pointer any }{
		{256, &n}, {-1, &n}, {float32(0.5), &n}, {2i, &n}, {"1", &n}, {nil, &n}, {1, n}, {blazar.Shaped([]float32{1}), &floats},
	} {
		if (blazar.Results{c.result}).Scan(c.pointer) == nil {
			t.Errorf("%#v went into a %T", c.result, c.pointer)
		}
	}
	if err := (blazar.Results{float32(3), "skipped", 4}).Scan(&n, nil, &z); err != nil || n != 3 || z != 4 {
		t.Errorf("got %v, %v, %v", n, z, err)
	}
}

func TestHandlesAndVariables(t *testing.T) {
	instance := startWith(t, blazar.Options{}, `
limit = 9
adder = n -> (x -> x + n)
apply = (f, x) -> f(x)
function o = count(o)
    o.n += 1
end`)
	record := call(t, instance, "count", call(t, instance, "count", map[string]any{"n": 40})[0])[0].(blazar.Handle)
	n, err := record.Field("n")
	limit, _ := instance.Variable("limit")
	sum := call(t, instance, "apply", call(t, instance, "adder", 2)[0], 3)
	if got := fmt.Sprint(n, err, limit, sum, instance.Functions(), call(t, instance, "max", 1, 2)); got != "42 <nil> 9 [5] [adder apply count] [2]" {
		t.Error(got)
	}
}

func TestBuiltInFunctionsOfLargeArraysAreCompiled(t *testing.T) {
	var timings blazar.Timings
	instance, x := startWith(t, blazar.Options{Timings: &timings}, ""), slices.Repeat([]float32{4}, 1<<20)
	var roots []float32
	if err := call(t, instance, "sqrt", x).Scan(&roots); err != nil || len(roots) != len(x) || roots[len(x)-1] != 2 {
		t.Errorf("got %d roots, and the error %v", len(roots), err)
	}
	if _, err := instance.Call(t.Context(), "max", x, x[:0]); err == nil || !strings.Contains(err.Error(), "cannot apply `max`") {
		t.Errorf("got the error %v", err)
	}
	if err := instance.Close(); err != nil || timings.Misses == 0 {
		t.Errorf("%d regions were compiled, and closing gave %v", timings.Misses, err)
	}
}

func TestTheLibraryNeedsNoCallingFunction(t *testing.T) {
	instance := startWith(t, blazar.Options{Figures: t.TempDir()}, "fill = __kernel__ (x : vec, pos : int) -> x[pos] = 2")
	kernel, err := instance.Variable("fill")
	x := make([]float32, 100000)
	call(t, instance, "parallel_do", len(x), x, kernel)
	call(t, instance, "imshow", blazar.Shaped(x, 1000, 100))
	call(t, instance, "randn", 300, 300)
	if got := call(t, instance, "sum", call(t, instance, "gaussian_filter", call(t, instance, "abs", x)[0], 0.1)[0]); err != nil || got[0] != float32(200000) {
		t.Errorf("got %v, %v", got, err)
	}
}

// rendezvous is a writer that lets nobody on until it is closed, and says when somebody waits.
type rendezvous struct{ waiting, open chan struct{} }

func (r rendezvous) Write(text []byte) (int, error) {
	r.waiting <- struct{}{}
	<-r.open
	return len(text), nil
}

func TestCallsOverlapAndShareTheirCode(t *testing.T) {
	gate, timings := rendezvous{make(chan struct{}), make(chan struct{})}, &blazar.Timings{}
	instance := startWith(t, blazar.Options{Stdout: gate, Timings: timings}, `
table = float(0..99999)
block = () -> print(1)
function total = weigh(x)
    total = sum(x .* table)
end`)
	var blocked, group sync.WaitGroup
	blocked.Go(func() { call(t, instance, "block") })
	<-gate.waiting
	for g := range 6 {
		group.Go(func() {
			x := make([]float32, 100000)
			x[g+1] = 2
			for range 20 {
				if got := call(t, instance, "weigh", x); !reflect.DeepEqual(got, blazar.Results{float32(2 * (g + 1))}) {
					t.Errorf("goroutine %d got %v", g, got)
				}
			}
		})
	}
	group.Wait()
	close(gate.open)
	blocked.Wait()
	if err := instance.Close(); err != nil || timings.Misses > 2 || timings.Hits < 100 {
		t.Errorf("%v; %v", err, timings)
	}
}

type writerFunc func()

func (f writerFunc) Write(text []byte) (int, error) { f(); return len(text), nil }

func TestCancellingEndsOneCall(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	instance := startWith(t, blazar.Options{Compile: blazar.CompileAlways, Stdout: writerFunc(cancel), Stderr: io.Discard}, `
function [] = __kernel__ wait(x : vec, pos : int)
    while x[pos] == 0
    end
end
function y = run(x)
    print "started"
    parallel_do(numel(x), x, wait)
    y = 1
end`)
	if _, err := instance.Call(ctx, "run", make([]float32, 64)); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	if got := call(t, instance, "run", []float32{1, 1}); !reflect.DeepEqual(got, blazar.Results{1}) {
		t.Errorf("the next call gave %v", got)
	}
}

// BenchmarkCall compares calls with the same loop in Go.
func BenchmarkCall(b *testing.B) {
	instance := startWith(b, blazar.Options{}, `
add = (a, b) -> a + b
function [] = axpy(a, x : vec, y : vec)
    for i = 0..numel(x)-1
        y[i] += a * x[i]
    end
end`)
	ctx := context.Background()
	measure := func(name, function string, args ...any) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if _, err := instance.Call(ctx, function, args...); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
	measure("numbers", "add", 1, 2)
	for _, n := range []int{16, 4096, 1 << 24} {
		x, y := slices.Repeat([]float32{1}, n), slices.Repeat([]float32{1}, n)
		measure(fmt.Sprint("axpy-", n), "axpy", 0.5, x, y)
		b.Run(fmt.Sprint("go-", n), func(b *testing.B) {
			for b.Loop() {
				for i := range x {
					y[i] += 0.5 * x[i]
				}
			}
		})
	}
}
