package matmul_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"testing"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/compiler"
	"github.com/blazar-lang/blazar/internal/device"
	"github.com/blazar-lang/blazar/internal/device/cpu"
	"github.com/blazar-lang/blazar/internal/device/reference"
	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/kernel"
	"github.com/blazar-lang/blazar/internal/kernel/kerneltest"
	"github.com/blazar-lang/blazar/internal/kernel/matmul"
)

// problem is a product whose extents up to fixed are constants.
type problem struct {
	elem           array.Elem
	m, k, n, fixed int
	layout
}

// layout says which factors are stored as their transposes, and whether they share one buffer.
type layout struct{ transposedA, transposedB, shared bool }

func (p problem) compile(t testing.TB, on device.Device, machine kernel.Machine, verify bool) device.Executable {
	t.Helper()
	options := compiler.Options{Options: device.Options{Verify: verify}}
	computation, err := compiler.New(on, options).Compile(compiler.Request{Build: func() (*ir.Module, any, error) {
		module, buffer := &ir.Module{}, ir.BufferOf(p.elem.Part())
		b := ir.NewBuilder(module.NewFunc("product", buffer))
		x, y := b.Param(buffer), b.Param(buffer)
		extents := kerneltest.Extents(b, p.fixed, p.m, p.k, p.n)
		if p.shared {
			y, extents[2] = x, extents[0]
		}
		b.Finish(matmul.Product{
			Elem: p.elem, A: x, B: y, M: extents[0], K: extents[1], N: extents[2], TransposedA: p.transposedA, TransposedB: p.transposedB,
		}.Emit(b, machine))
		return module, nil, nil
	}})
	if err != nil {
		t.Fatal(p, err)
	}
	return computation.Executable
}

func (p problem) factors(t testing.TB) (a, b *array.Array) {
	random := rand.New(rand.NewPCG(1, 2))
	if a = kerneltest.Random(t, random, p.elem, p.m*p.k); p.shared {
		return a, a
	}
	return a, kerneltest.Random(t, random, p.elem, p.k*p.n)
}

func (p problem) run(t testing.TB, code device.Executable, a, b *array.Array) *array.Array {
	t.Helper()
	args := []device.Value{{Storage: a.Storage()}, {Storage: b.Storage()}, {Bits: ir.Bits(p.m)}, {Bits: ir.Bits(p.k)}, {Bits: ir.Bits(p.n)}}
	results, err := code.Run(t.Context(), &device.Call{Args: args})
	if err != nil {
		t.Fatal(p, err)
	}
	return array.Over(results[0].Storage, p.elem, p.m*p.n)
}

func (p problem) check(t *testing.T, on device.Device, machine kernel.Machine) {
	t.Helper()
	a, b := p.factors(t)
	x, y, want := kerneltest.Numbers(a), kerneltest.Numbers(b), make([]complex128, p.m*p.n)
	offset := func(row, rows, column, columns int, transposed bool) int {
		if transposed {
			return column*rows + row
		}
		return row*columns + column
	}
	for at := range want {
		for term := range p.k {
			want[at] += x[offset(at/p.n, p.m, term, p.k, p.transposedA)] * y[offset(term, p.k, at%p.n, p.n, p.transposedB)]
		}
	}
	kerneltest.Compare(t, fmt.Sprint(on.Name(), p), p.run(t, p.compile(t, on, machine, true), a, b), want, float64(16+p.k/16))
}

func native(t testing.TB, threads int) device.Device {
	t.Helper()
	on, err := cpu.New(cpu.Options{Threads: threads})
	if err != nil {
		t.Skip(err)
	}
	return on
}

var layouts = []layout{{}, {}, {}, {true, false, false}, {false, true, false}, {true, true, false}, {true, false, true}, {false, true, true}}

// randomProblem returns a product of at most so many multiplications, whose extents are spread over all sizes.
func randomProblem(random *rand.Rand, work int) problem {
	extent := func() int { return random.IntN(2 << random.IntN(13)) }
	for {
		p := problem{kerneltest.Elems[random.IntN(4)], extent(), extent(), extent(), []int{-1, 4, 16}[random.IntN(3)], layouts[random.IntN(len(layouts))]}
		if p.shared {
			p.n = p.m
		}
		if (p.m+1)*(p.k+1)*(p.n+1) <= work {
			return p
		}
	}
}

func TestRandomShapesOnTheProcessor(t *testing.T) {
	on, random := native(t, 3), rand.New(rand.NewPCG(3, 4))
	for range 150 {
		randomProblem(random, 4_000_000).check(t, on, on.Machine())
	}
	for _, l := range layouts[2:] { // several blocks each way, and sums in slices
		problem{array.Float32, 150, 1100, 150, 4, l}.check(t, on, on.Machine())
		problem{array.Complex64, 21, 2500, 21, 4, l}.check(t, on, on.Machine())
	}
}

// The reference device also catches any access outside a matrix.
func TestRandomShapesForOtherMachines(t *testing.T) {
	machines := []kernel.Machine{kernel.Typical, {Lanes: 16, Registers: 32, NearCache: 4 << 10, FarCache: 64 << 10, Workers: 5}}
	random := rand.New(rand.NewPCG(5, 6))
	for i := range 100 {
		randomProblem(random, 60_000).check(t, reference.New(), machines[i%2])
	}
	gpu := kernel.Typical
	gpu.Blocks = true
	for i, l := range layouts[2:] {
		problem{kerneltest.Elems[i%4], 130, 19, 130, 4, l}.check(t, reference.New(), gpu)
	}
}

func TestThreadsDoNotChangeTheResult(t *testing.T) {
	for _, shape := range [][3]int{{301, 700, 203}, {49, 9000, 49}, {1, 3000, 900}, {900, 3000, 1}, {1, 500_000, 1}} {
		p := problem{array.Float32, shape[0], shape[1], shape[2], 4, layout{}}
		a, b := p.factors(t)
		product := func(threads int) []byte {
			on := native(t, threads)
			return p.run(t, p.compile(t, on, on.Machine(), false), a, b).Storage().Acquire(array.ForRead)
		}
		if alone := product(1); !bytes.Equal(alone, product(2)) || !bytes.Equal(alone, product(7)) {
			t.Errorf("%v depends on the number of threads", p)
		}
	}
}

// Speed rests on choices of the optimiser that no result shows.
func TestTheTileStaysInRegisters(t *testing.T) {
	const fewestProducts = 12
	product, stack := regexp.MustCompile(`vfmadd\d+p[sd]|fmla`), regexp.MustCompile(`\[r?sp`)
	on := native(t, 2)
	for _, elem := range kerneltest.Elems {
		blocks := regexp.MustCompile(`(?m)^\.L\d+:`).Split(problem{elem, 100, 100, 100, 4, layout{}}.compile(t, on, on.Machine(), false).Assembly(), -1)
		if !slices.ContainsFunc(blocks, func(block string) bool {
			return len(product.FindAllString(block, -1)) >= fewestProducts && !stack.MatchString(block)
		}) {
			t.Errorf("%s: no loop multiplies a whole tile without the stack", elem)
		}
	}
}

func BenchmarkCompile(b *testing.B) {
	on := native(b, 0)
	for b.Loop() {
		problem{array.Float32, 100, 100, 100, 4, layout{}}.compile(b, on, on.Machine(), false)
	}
}

func BenchmarkProduct(b *testing.B) {
	shapes := [][3]int{
		{1024, 1024, 1024}, {1001, 999, 1003}, {200, 200, 200}, {32, 32, 32}, {1 << 20, 3, 3}, {49, 100_000, 49},
		{2000, 2000, 1}, {1, 2000, 2000}, {1000, 1, 1000}, {100_000, 12, 12},
	}
	for _, elem := range kerneltest.Elems[:3] {
		for _, shape := range shapes {
			p := problem{elem, shape[0], shape[1], shape[2], 16, layout{}}
			b.Run(fmt.Sprintf("%v/%s", elem, array.FormatShape(shape[:])), func(b *testing.B) {
				on := native(b, 0)
				code := p.compile(b, on, on.Machine(), false)
				x, y := p.factors(b)
				kerneltest.Best(b, func() { p.run(b, code, x, y) })
			})
		}
	}
}
