package amd64

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/device/cpu/codegen"
	"github.com/blazar-lang/blazar/internal/device/cpu/exec"
	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/source"
)

var f32x8 = ir.Type{Kind: ir.KindF32, Lanes: 8}

// kernel builds a function of two buffers of floats and a count.
type kernel struct {
	*ir.Builder
	module *ir.Module
	x, y   *ir.Value
	n      *ir.Value
}

func newKernel(results ...ir.Type) kernel {
	module := &ir.Module{}
	b := ir.NewBuilder(module.NewFunc("kernel", results...))
	floats := ir.BufferOf(array.Float32)
	return kernel{b, module, b.Param(floats), b.Param(floats), b.BoundedParam(ir.I32, ir.Range{Max: 1 << 20})}
}

// loop runs body n times, with an index that advances by a vector.
func (k kernel) loop(initial []*ir.Value, body func(index *ir.Value, carried []*ir.Value) []*ir.Value) []*ir.Value {
	return k.For(ir.Counter{Lo: k.Int(0), Hi: k.n}, append(initial, k.Zero(ir.I64)), func(_ *ir.Value, carried []*ir.Value) []*ir.Value {
		index := carried[len(initial)]
		return append(body(index, carried[:len(initial)]), k.AddInt(index, 8))
	})[:len(initial)]
}

func (k kernel) read(buffer, index *ir.Value, offset int) *ir.Value {
	return k.Emit(ir.OpRead, f32x8, int64(offset), nil, buffer, index)
}

func (k kernel) write(index, x *ir.Value, offset int) {
	k.Emit(ir.OpWrite, ir.Void, int64(offset), nil, k.y, index, x)
}

func (target Target) listingOf(t *testing.T, module *ir.Module) string {
	t.Helper()
	listing, err := codegen.Listing(target, module)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if t.Failed() {
			t.Log("\n" + listing)
		}
	})
	return listing
}

// expectLoop compares the mnemonics of the first loop, from its label to the jump back, with a pattern.
func (target Target) expectLoop(t *testing.T, module *ir.Module, pattern string) {
	t.Helper()
	var mnemonics []string
	starts := map[string]int{}
	for line := range strings.Lines(target.listingOf(t, module)) {
		words := strings.Fields(line)
		if label, ok := strings.CutSuffix(words[0], ":"); ok {
			starts[label] = len(mnemonics)
			continue
		}
		mnemonics = append(mnemonics, words[0])
		if start, ok := starts[words[len(words)-1]]; ok && words[0][0] == 'j' {
			if got := strings.Join(mnemonics[start:], " "); !regexp.MustCompile("^" + pattern + "$").MatchString(got) {
				t.Errorf("the loop is\n%s\nwant\n%s", got, pattern)
			}
			return
		}
	}
	t.Error("there is no loop")
}

func TestLoopFoldsReadsAndKeepsConstants(t *testing.T) {
	k := newKernel()
	k.loop(nil, func(index *ir.Value, _ []*ir.Value) []*ir.Value {
		k.write(index, k.FMA(k.Neg(k.read(k.x, index, 1)), k.Float(f32x8, 3), k.read(k.y, index, 0)), 0)
		return nil
	})
	k.Finish()
	Target{}.expectLoop(t, k.module, `vmovups vfnmadd\d+ps vmovups add add jnz`)
}

func TestAccumulatorsStayInPlace(t *testing.T) {
	k := newKernel()
	sums := make([]*ir.Value, 12)
	for i := range sums {
		sums[i] = k.Zero(f32x8)
	}
	sums = k.loop(sums, func(index *ir.Value, sums []*ir.Value) (next []*ir.Value) {
		columns := []*ir.Value{k.read(k.y, index, 0), k.read(k.y, index, 8)}
		for row := range len(sums) / 2 {
			x := k.Splat(f32x8, k.Emit(ir.OpRead, ir.F32, int64(row), nil, k.x, index))
			next = append(next, k.FMA(x, columns[0], sums[2*row]), k.FMA(x, columns[1], sums[2*row+1]))
		}
		return next
	})
	for i, sum := range sums {
		k.write(k.Zero(ir.I64), sum, 8*i)
	}
	k.Finish()
	Target{}.expectLoop(t, k.module, `vmovups vmovups (vbroadcastss vfmadd231ps vfmadd231ps ){6}add add jnz`)
}

func TestSpilledInvariantsCostNoInstruction(t *testing.T) {
	k := newKernel()
	weights := make([]*ir.Value, 40)
	for i := range weights {
		weights[i] = k.read(k.y, k.Zero(ir.I64), 8*i)
	}
	k.loop(nil, func(index *ir.Value, _ []*ir.Value) []*ir.Value {
		x := k.read(k.x, index, 0)
		sum := k.Mul(x, x)
		for _, weight := range weights {
			sum = k.FMA(sum, x, weight)
		}
		k.write(index, sum, 0)
		return nil
	})
	k.Finish()
	Target{}.expectLoop(t, k.module, `vmovups vmulps (vfmadd213ps ){40}vmovups add add jnz`)
}

func TestRareExitCostsOnlyItsTest(t *testing.T) {
	k := newKernel()
	scale := k.read(k.y, k.Zero(ir.I64), 0)
	sum := k.loop([]*ir.Value{k.Zero(f32x8)}, func(index *ir.Value, sum []*ir.Value) []*ir.Value {
		x := k.read(k.x, index, 0)
		k.IfRare(k.Any(k.Lt(x, scale)), func() []*ir.Value { return k.EmitCall(ir.OpExit, nil, 1, nil, index) }, nil)
		return []*ir.Value{k.FMA(x, scale, sum[0])}
	})
	k.write(k.Zero(ir.I64), sum[0], 0)
	k.Finish()
	Target{}.expectLoop(t, k.module, `vmovups vcmpltps vtestps jnz vfmadd231ps add add jnz`)
}

func TestMasksFoldIntoInstructions(t *testing.T) {
	k, f32x16 := newKernel(), ir.Type{Kind: ir.KindF32, Lanes: 16}
	sum := k.loop([]*ir.Value{k.Zero(f32x16)}, func(index *ir.Value, sum []*ir.Value) []*ir.Value {
		x := k.Emit(ir.OpRead, f32x16, 0, nil, k.x, index)
		inside := k.And(k.Lt(x, k.Float(f32x16, 2)), k.Not(k.Lt(x, sum[0])))
		return []*ir.Value{k.Select(inside, k.Add(sum[0], x), sum[0])}
	})
	k.write(k.Zero(ir.I64), k.Mul(sum[0], k.Float(f32x16, 3)), 0)
	k.Finish()
	target := Target{AVX512: true}
	target.expectLoop(t, k.module, `vmovups vcmp\w+ vcmp\w+ vaddps add add jnz`)
	if listing := target.listingOf(t, k.module); !strings.Contains(listing, "{1to16}") {
		t.Error("the factor is not broadcast from the pool")
	}
}

func TestStridedUpdateTakesOneInstruction(t *testing.T) {
	k := newKernel()
	counts := k.Param(ir.BufferOf(array.Int32))
	k.Each(k.n, ir.Serial, func(i *ir.Value) {
		index := k.Convert(ir.I64, k.MulInt(i, 24))
		k.Emit(ir.OpWrite, ir.Void, 0, nil, counts, index, k.AddInt(k.Emit(ir.OpRead, ir.I32, 0, nil, counts, index), 1))
	})
	k.Finish()
	Target{}.expectLoop(t, k.module, `add add add jnz`)
}

func TestWhileLoopIsRotated(t *testing.T) {
	k := newKernel(ir.I32)
	k.Finish(k.While([]*ir.Value{k.Int(0), k.n},
		func(v []*ir.Value) *ir.Value { return k.And(k.Ne(v[1], k.Int(1)), k.Lt(v[0], k.n)) },
		func(v []*ir.Value) []*ir.Value {
			even := k.Eq(k.And(v[1], k.Int(1)), k.Int(0))
			return []*ir.Value{k.AddInt(v[0], 1), k.Select(even, k.Shr(v[1], k.Int(1)), k.AddInt(k.MulInt(v[1], 3), 1))}
		})[0])
	Target{}.expectLoop(t, k.module, `add mov sar lea add test cmov\w+ (mov )?cmp jz cmp jl`)
}

func fibonacci() *ir.Module {
	module := &ir.Module{}
	f := module.NewFunc("fib", ir.I32)
	b := ir.NewBuilder(f)
	b.Site = &source.Site{Span: source.Span{File: source.NewFile("fib.q", "\n  y = fib(n-1) + fib(n-2)\n"), Start: 3, End: 4}}
	n := b.Param(ir.I32)
	b.Finish(b.If(b.Lt(n, b.Int(2)),
		func() []*ir.Value { return []*ir.Value{n} },
		func() []*ir.Value {
			first := b.Call(f, b.AddInt(b.Pin(n), -1))[0]
			return []*ir.Value{b.Add(first, b.Call(f, b.AddInt(b.Pin(n), -2))[0])}
		})...)
	return module
}

func TestListingShowsSourceLinesAndCallees(t *testing.T) {
	listing := Target{}.listingOf(t, fibonacci())
	for _, want := range []string{"fib:\n", "; fib.q:2: y = fib(n-1) + fib(n-2)\n", "call fib\n", "jb fib.overflow\n"} {
		if !strings.Contains(listing, want) {
			t.Errorf("the listing lacks %q", want)
		}
	}
}

func BenchmarkCompile(b *testing.B) {
	k := newKernel()
	for range 5 {
		k.loop(nil, func(index *ir.Value, _ []*ir.Value) []*ir.Value {
			for part := range 4 {
				sum := k.Zero(f32x8)
				for tap := range 25 {
					sum = k.FMA(k.read(k.x, index, 8*part+tap), k.Float(f32x8, float64(tap)), sum)
				}
				k.write(index, sum, 8*part)
			}
			return nil
		})
	}
	k.Finish()
	b.ReportAllocs()
	for b.Loop() {
		if _, err := codegen.Compile(Target{}, k.module); err != nil {
			b.Fatal(err)
		}
	}
	b.ReportMetric(float64(k.Func.Body.Size()), "operations")
}

func TestBaseCaseNeedsNoFrame(t *testing.T) {
	if base, _, _ := strings.Cut(Target{}.listingOf(t, fibonacci()), "ret"); strings.Contains(base, "rsp") {
		t.Error("the first return comes after a prologue")
	}
}

func TestOversizedFrameIsRefused(t *testing.T) {
	k := newKernel()
	k.y = k.Emit(ir.OpStack, k.y.Type, 1<<40, nil)
	k.write(k.Zero(ir.I64), k.Zero(f32x8), 0)
	k.Finish()
	if _, err := codegen.Compile(Target{}, k.module); err == nil || !strings.Contains(err.Error(), "local arrays of kernel") {
		t.Errorf("got %v", err)
	}
}

func BenchmarkFibonacci(b *testing.B) {
	if !exec.Available || !(Target{}).Runs() {
		b.Skip("this machine cannot run AVX2 code")
	}
	code, err := codegen.Compile(Target{}, fibonacci())
	if err != nil {
		b.Fatal(err)
	}
	program, err := exec.Load(code)
	if err != nil {
		b.Fatal(err)
	}
	thread, err := exec.NewThread()
	if err != nil {
		b.Fatal(err)
	}
	defer thread.Release()
	for _, n := range []uint64{1, 30} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			args, results := []uint64{n}, []uint64{0}
			for b.Loop() {
				if err := thread.Call(program, 0, args, results, nil); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

// BenchmarkCompileLong has as many live values as branches. The time per operation should not grow.
func BenchmarkCompileLong(b *testing.B) {
	for _, n := range []int{1000, 16000} {
		k := newKernel()
		k.loop(nil, func(index *ir.Value, _ []*ir.Value) []*ir.Value {
			values := make([]*ir.Value, n)
			for i := range values {
				values[i] = k.read(k.x, index, i)
				k.When(k.Lt(k.n, k.Int(i)), func() { k.write(index, values[i/2], i) })
			}
			for i, x := range values {
				k.write(index, x, i)
			}
			return nil
		})
		k.Finish()
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			for b.Loop() {
				if _, err := codegen.Compile(Target{}, k.module); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*k.Func.Body.Size()), "ns/operation")
		})
	}
}
