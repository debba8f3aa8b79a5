package matmul_test

import (
	"fmt"
	"math/rand/v2"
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

// convolution has so many groups of outputs. Each output sums the filter's taps over rows of two pieces.
type convolution struct {
	matmul.Filter
	groups, width, columns, threads int
}

func (c convolution) terms() int { return 2 * c.Taps * c.width }

// build packs the weights, evaluates the inputs and multiplies.
func (c convolution) build(machine kernel.Machine, schedule *matmul.Schedule) *ir.Module {
	module, floats := &ir.Module{}, ir.BufferOf(array.Float32)
	b := ir.NewBuilder(module.NewFunc("convolve", floats))
	x, weights, scales := b.View(b.Param(floats), b.Int(c.groups*c.Outputs+c.Taps), b.Int(2), b.Int(c.width)), b.Param(floats), b.Param(floats)
	allocate := func(size int) *ir.Value { return b.View(b.Alloc(array.Float32, false, b.Int(size)), b.Int(size)) }
	p := matmul.Spliced{
		Table: b.View(b.Param(ir.BufferOf(array.Int32)), b.Int(len(schedule.Table))), Filter: c.Filter, IsNarrow: schedule.IsNarrow(),
		Pieces: allocate(2 * c.groups * c.Points() * c.width), Weights: allocate(matmul.PackedSize(machine, c.columns, c.terms())),
		Scratch: allocate(matmul.ScratchSize(machine, c.threads)),
		Start: func(row, piece *ir.Value) *ir.Value {
			return b.MulInt(b.Add(b.MulInt(row, 2), piece), c.Points()*c.width)
		},
		Touched: func(*ir.Value) []*ir.Value { return []*ir.Value{b.Int(0)} },
	}
	for i := range p.Sizes {
		p.Sizes[i] = b.BoundedParam(ir.I32, ir.Range{Max: array.MaxNumbers})
	}
	matmul.Pack(b, machine, p.Weights.Args[0], weights, scales, b.Int(c.columns), b.Int(c.terms()))
	b.Each(b.Int(2*c.groups*c.width), ir.Serial, func(at *ir.Value) {
		j, piece, group := b.Rem(at, b.Int(c.width)), b.Rem(b.Div(at, b.Int(c.width)), b.Int(2)), b.Div(at, b.Int(2*c.width))
		inputs := make([]*ir.Value, c.Points())
		for k := range inputs {
			inputs[k] = b.Load(b.At(x, ir.Inside, b.AddInt(b.MulInt(group, c.Outputs), k), piece, j))
		}
		for point, value := range c.EvaluateInputs(b, inputs) {
			b.Store(b.At(p.Pieces, ir.Inside, b.Add(p.Start(group, piece), b.AddInt(j, point*c.width))), value)
		}
	})
	y := allocate(c.groups * c.Outputs * c.columns)
	p.Deliver = func(row *ir.Value) func(*ir.Value, []*ir.Value) {
		return func(column *ir.Value, sums []*ir.Value) {
			for i, sum := range sums {
				b.Store(b.At(y, ir.Inside, b.Add(b.MulInt(b.AddInt(b.MulInt(row, c.Outputs), i), c.columns), column)), sum)
			}
		}
	}
	p.Emit(b, machine)
	b.Finish(y.Args[0])
	return module
}

func (c convolution) check(t *testing.T, on device.Device, machine kernel.Machine) {
	t.Helper()
	pieces := []matmul.Piece{{Width: c.width}, {Width: c.width}}
	for k := range 2 * c.Taps {
		pieces[k%2].Terms = append(pieces[k%2].Terms, k*c.width)
	}
	schedule, random, rows := matmul.NewSchedule(machine, c.columns, c.terms(), pieces, c.Filter), rand.New(rand.NewPCG(1, 2)), c.groups*c.Outputs
	computation, err := compiler.New(on, compiler.Options{}).Compile(compiler.Request{Build: func() (*ir.Module, any, error) {
		return c.build(machine, schedule), nil, nil
	}})
	if err != nil {
		t.Fatal(c, err)
	}
	var args []device.Value
	var numbers [][]complex128
	for _, count := range []int{(rows + c.Taps) * 2 * c.width, c.columns * c.terms(), c.columns} {
		a := kerneltest.Random(t, random, array.Float32, count)
		args, numbers = append(args, device.Value{Storage: a.Storage()}), append(numbers, kerneltest.Numbers(a))
	}
	args = append(args, device.Value{Storage: array.Borrow(schedule.Table, []int{len(schedule.Table)}).Storage()})
	for _, size := range schedule.Sizes(c.groups, c.threads) {
		args = append(args, device.Value{Bits: ir.Bits(size)})
	}
	results, err := computation.Executable.Run(t.Context(), &device.Call{Args: args})
	if err != nil {
		t.Fatal(c, err)
	}
	want := make([]complex128, rows*c.columns)
	for at := range want {
		row, column := at/c.columns, at%c.columns
		for k := range c.terms() {
			want[at] += numbers[0][row*2*c.width+k] * numbers[1][column*c.terms()+k] * numbers[2][column]
		}
	}
	kerneltest.Compare(t, fmt.Sprint(c), array.Over(results[0].Storage, array.Float32, len(want)), want, 200)
}

func TestSplicedProductsWithEveryFilter(t *testing.T) {
	on, err := cpu.New(cpu.Options{Threads: 3})
	if err != nil {
		t.Skip(err)
	}
	random := rand.New(rand.NewPCG(3, 4))
	for taps := 1; taps < matmul.MostPoints; taps++ {
		for outputs := 1; outputs+taps-1 <= matmul.MostPoints && (outputs == 1 || taps > 1); outputs++ {
			c := convolution{matmul.Filter{Outputs: outputs, Taps: taps}, 1 + random.IntN(30), 1 + random.IntN(300), 1 + random.IntN(150), 1 + random.IntN(3)}
			c.check(t, on, on.Machine())
		}
	}
	// The sums of so many rows cannot all wait at once.
	convolution{matmul.Filter{Outputs: 2, Taps: 2}, 700, 170, 100, 1}.check(t, on, on.Machine())
}

func TestSplicedProductsOnOtherMachines(t *testing.T) {
	wide := kernel.Machine{Lanes: 16, Registers: 32, NearCache: 1 << 10, FarCache: 1 << 10, Workers: 2}
	blocks := kernel.Typical
	blocks.Blocks = true
	for _, machine := range []kernel.Machine{wide, blocks} {
		convolution{matmul.Plain, 11, 9, 37, 1}.check(t, reference.New(), machine)
		convolution{matmul.Plain, 3, 5, 2, 1}.check(t, reference.New(), machine)
	}
	convolution{matmul.Filter{Outputs: 4, Taps: 3}, 9, 90, 40, 2}.check(t, reference.New(), wide)
}
