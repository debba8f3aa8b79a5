package fft_test

import (
	"bytes"
	"fmt"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/compiler"
	"github.com/blazar-lang/blazar/internal/device"
	"github.com/blazar-lang/blazar/internal/device/cpu"
	"github.com/blazar-lang/blazar/internal/device/reference"
	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/kernel"
	"github.com/blazar-lang/blazar/internal/kernel/fft"
	"github.com/blazar-lang/blazar/internal/kernel/kerneltest"
)

type task int

const (
	forward task = iota
	inverse      // of the response
	filter       // the inverse of the transform times the response
)

// problem is a task on an array whose extents are the batch, the axes and the channels. Those up to 4 are constants.
type problem struct {
	task task
	// elem is that of the input and of an inverse.
	elem    array.Elem
	extents []int
}

func (p problem) complexElem() array.Elem {
	if p.elem.Part() == array.Float64 {
		return array.Complex128
	}
	return array.Complex64
}

func count(extents []int) int {
	n := 1
	for _, extent := range extents {
		n *= extent
	}
	return n
}

func (p problem) build(machine kernel.Machine) *ir.Module {
	module, buffer, isReal := &ir.Module{}, ir.BufferOf(p.elem.Part()), p.elem.IsFloat()
	b := ir.NewBuilder(module.NewFunc("transform", buffer))
	input, factors := b.Param(buffer), b.Param(buffer)
	extents, total := kerneltest.Extents(b, 4, p.extents...), b.Int(1)
	for _, extent := range extents {
		total = b.Mul(total, extent)
	}
	source := func(f kernel.Flat) fft.Source { return func(at *ir.Value) kernel.Complex { return f.Load(b, at) } }
	x, response := source(kernel.NewFlat(b, input, total, p.elem.Size()/p.elem.Part().Size())), source(kernel.NewFlat(b, factors, total, 2))
	shape := fft.Shape{Batch: extents[0], Axes: extents[1 : len(extents)-1], Channels: extents[len(extents)-1]}
	library := fft.Library{Module: module, Machine: machine, Part: p.elem.Part(), Ask: func(b *ir.Builder, results []ir.Type, args ...*ir.Value) []*ir.Value {
		return b.Service(0, results, args...)
	}}
	if p.task == inverse {
		b.Finish(library.Inverse(b, shape, isReal, response))
		return module
	}
	product := func(at *ir.Value, z kernel.Complex) kernel.Complex { return z.Times(b, response(at)) }
	switch spectrum := library.Forward(b, shape, isReal, x); {
	case p.task == forward:
		b.Finish(spectrum.Finish())
	case spectrum.CanInvert(isReal):
		b.Finish(spectrum.Invert(product))
	default:
		stored := source(kernel.NewFlat(b, spectrum.Finish(), total, 2))
		b.Finish(library.Inverse(b, shape, isReal, func(at *ir.Value) kernel.Complex { return product(at, stored(at)) }))
	}
	return module
}

func (p problem) compile(t testing.TB, on device.Device, machine kernel.Machine, verify bool) device.Executable {
	t.Helper()
	request := compiler.Request{Build: func() (*ir.Module, any, error) { return p.build(machine), nil, nil }}
	computation, err := compiler.New(on, compiler.Options{Options: device.Options{Verify: verify}}).Compile(request)
	if err != nil {
		t.Fatal(p, err)
	}
	return computation.Executable
}

// prepare returns the operands, and a function that runs compiled code on them.
func (p problem) prepare(t testing.TB, machine kernel.Machine) (x, response *array.Array, run func(device.Executable) *array.Array) {
	random, plans := rand.New(rand.NewPCG(1, 2)), fft.NewPlans(machine, p.elem.Part())
	x, response = kerneltest.Random(t, random, p.elem, count(p.extents)), kerneltest.Random(t, random, p.complexElem(), count(p.extents))
	call := &device.Call{Args: []device.Value{{Storage: x.Storage()}, {Storage: response.Storage()}}}
	for _, extent := range p.extents {
		call.Args = append(call.Args, device.Value{Bits: ir.Bits(extent)})
	}
	call.Serve = func(_ int, args []device.Value) ([]device.Value, error) {
		numbers := make([]int, len(args))
		for i, arg := range args {
			numbers[i] = int(int32(arg.Bits))
		}
		tables, err := plans.Answer(numbers...)
		if err != nil {
			return nil, err
		}
		return []device.Value{{Storage: tables[0]}, {Storage: tables[1]}}, nil
	}
	return x, response, func(code device.Executable) *array.Array {
		results, err := code.Run(t.Context(), call)
		if err != nil {
			t.Fatal(p, err)
		}
		if p.task == forward {
			return array.Over(results[0].Storage, p.complexElem(), x.Len())
		}
		return array.Over(results[0].Storage, p.elem, x.Len())
	}
}

// definition transforms by the defining sums.
func (p problem) definition(x []complex128, sign float64) []complex128 {
	for axis := 1; axis < len(p.extents)-1; axis++ {
		n, stride, y := p.extents[axis], count(p.extents[axis+1:]), make([]complex128, len(x))
		roots := make([]complex128, n)
		for k := range roots {
			roots[k] = cmplx.Rect(math.Pow(float64(n), -max(sign, 0)), sign*2*math.Pi*float64(k)/float64(n))
		}
		for at := range y {
			k := at / stride % n
			for j := range n {
				y[at] += x[at+(j-k)*stride] * roots[j*k%n]
			}
		}
		x = y
	}
	return x
}

func (p problem) check(t *testing.T, code device.Executable, machine kernel.Machine) {
	t.Helper()
	x, response, run := p.prepare(t, machine)
	want := kerneltest.Numbers(response)
	if p.task != inverse {
		for i, z := range p.definition(kerneltest.Numbers(x), -1) {
			if want[i] *= z; p.task == forward {
				want[i] = z
			}
		}
	}
	if p.task != forward {
		for i, z := range p.definition(slices.Clone(want), 1) {
			if want[i] = z; p.elem.IsFloat() {
				want[i] = complex(real(z), 0)
			}
		}
	}
	roundings := 12.0
	if p.elem.Part() == array.Float64 {
		roundings += math.Sqrt(float64(slices.Max(p.extents))) * 4 // of the definition itself
	}
	kerneltest.Compare(t, fmt.Sprint(p), run(code), want, roundings)
}

func native(t testing.TB, threads int) device.Device {
	t.Helper()
	on, err := cpu.New(cpu.Options{Threads: threads})
	if err != nil {
		t.Skip(err)
	}
	return on
}

// checkRandom tries problems in which the definition takes at most so many multiplications.
func checkRandom(t *testing.T, on device.Device, machine kernel.Machine, problems, work int) {
	random := rand.New(rand.NewPCG(3, uint64(work)))
	extent := func() int { return random.IntN(2 << random.IntN(11)) }
	for problems > 0 {
		p := problem{task(random.IntN(3)), kerneltest.Elems[random.IntN(4)], []int{1}}
		for range []int{1, 1, 2, 2, 2, 2, 2, 2, 3, 3}[random.IntN(10)] {
			p.extents = append(p.extents, max(extent(), min(random.IntN(8), 1)))
		}
		if p.extents = append(p.extents, []int{1, 1, 1, 3, 9}[random.IntN(5)]); random.IntN(4) == 0 {
			p.extents[0] = extent()
		}
		if count(p.extents)*slices.Max(p.extents) <= work {
			p.check(t, p.compile(t, on, machine, true), machine)
			problems--
		}
	}
}

func TestRandomShapesOnTheProcessor(t *testing.T) {
	on := native(t, 3)
	checkRandom(t, on, on.Machine(), 80, 5_000_000)
}

// The reference device also catches any access outside an array.
func TestRandomShapesForOtherMachines(t *testing.T) {
	checkRandom(t, reference.New(), kernel.Typical, 60, 200_000)
	checkRandom(t, reference.New(), kernel.Machine{Lanes: 16, Registers: 32, NearCache: 2 << 10, FarCache: 64 << 10, Workers: 5}, 30, 100_000)
	gpu := kernel.Typical
	gpu.Blocks = true
	checkRandom(t, reference.New(), gpu, 30, 20_000)
}

func TestOneCompilationServesEveryLength(t *testing.T) {
	on := native(t, 2)
	for _, extents := range [][]int{{1, 5, 1}, {9, 5, 1}, {1, 18, 5, 1}} {
		p := problem{filter, array.Float32, extents}
		code := p.compile(t, on, on.Machine(), true)
		for n := range 140 {
			extents[len(extents)-2] = n
			p.check(t, code, on.Machine())
		}
	}
}

// The tiles of a half plane have room for the plan, or borrow it, and end in part of a bundle and of a tile.
func TestEveryEdgeOfARealPlane(t *testing.T) {
	on := native(t, 2)
	for i, task := range []task{forward, inverse, filter, forward, filter} {
		extents := []int{1, 5, 5, 1 + i/3*2}
		p := problem{task, array.Float32, extents}
		code := p.compile(t, on, on.Machine(), true)
		for _, extents[1] = range []int{5, 15, 16, 17, 61, 67} {
			for _, extents[2] = range []int{5, 6, 16, 17, 18, 67} {
				p.check(t, code, on.Machine())
			}
		}
	}
}

func TestThreadsDoNotChangeTheResult(t *testing.T) {
	for _, extents := range [][]int{{1, 301, 256, 1}, {1, 100_003, 1}} {
		p := problem{filter, array.Float32, extents}
		result := func(threads int) []byte {
			on := native(t, threads)
			_, _, run := p.prepare(t, on.Machine())
			return run(p.compile(t, on, on.Machine(), false)).Storage().Acquire(array.ForRead)
		}
		if !bytes.Equal(result(1), result(7)) {
			t.Errorf("%v depends on the number of threads", p)
		}
	}
}

// Speed rests on choices of the optimiser that no result shows.
func TestPassesShareOneFunctionAndMoveWholeRegisters(t *testing.T) {
	on := native(t, 2)
	code := problem{filter, array.Float32, []int{1, 100, 100, 1}}.compile(t, on, on.Machine(), false)
	if listing := code.Assembly(); strings.Count(listing, "\nfft:") != 1 || strings.Contains(listing, "gather") {
		t.Error("the butterflies were inlined, or elements are gathered one by one")
	}
	for _, remark := range code.Remarks() {
		if strings.Contains(remark.Text, "too scattered") {
			t.Error(remark.Text)
		}
	}
}

func BenchmarkCompile(b *testing.B) {
	on := native(b, 0)
	for b.Loop() {
		problem{filter, array.Float32, []int{1, 100, 100, 1}}.compile(b, on, on.Machine(), false)
	}
}

func BenchmarkTransform(b *testing.B) {
	for _, p := range []problem{
		{filter, array.Float32, []int{1, 1024, 1024, 1}}, {filter, array.Float32, []int{1, 1080, 1920, 1}},
		{filter, array.Float32, []int{1, 1021, 1021, 1}}, {filter, array.Float32, []int{1, 512, 512, 3}},
		{filter, array.Float64, []int{1, 1024, 1024, 1}}, {filter, array.Float32, []int{1, 64, 64, 1}},
		{forward, array.Float32, []int{1, 1024, 1024, 1}}, {forward, array.Complex64, []int{1, 1024, 1024, 1}},
		{forward, array.Complex64, []int{1, 1 << 20, 1}}, {forward, array.Complex64, []int{1, 1024, 1}},
		{forward, array.Complex64, []int{1024, 1024, 1}}, {forward, array.Complex64, []int{1, 100, 100, 100, 1}},
	} {
		name := fmt.Sprintf("%s/%v/%s", [...]string{"forward", "inverse", "filter"}[p.task], p.elem, array.FormatShape(p.extents))
		b.Run(name, func(b *testing.B) {
			on := native(b, 0)
			code := p.compile(b, on, on.Machine(), false)
			_, _, run := p.prepare(b, on.Machine())
			kerneltest.Best(b, func() { run(code) })
		})
	}
}
