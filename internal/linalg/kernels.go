package linalg

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/compiler"
	"github.com/blazar-lang/blazar/internal/device"
	"github.com/blazar-lang/blazar/internal/diskcache"
	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/kernel"
	"github.com/blazar-lang/blazar/internal/kernel/matmul"
)

// Kernels compiles each kernel when it is first needed. Solvers may share one, also concurrently.
type Kernels struct {
	host    device.Host
	disk    *diskcache.Cache
	machine kernel.Machine
	code    [kernelCount][2]atomic.Pointer[func(args []uint64) error]
	// compiling guards compiler.
	compiling sync.Mutex
	compiler  *compiler.Compiler
	starting  sync.Once
}

// NewKernels returns the kernels for a processor. The cache may be nil.
func NewKernels(host device.Host, disk *diskcache.Cache) *Kernels {
	return &Kernels{host: host, disk: disk}
}

// start waits until the kernels are wanted, since the device may first test itself.
func (k *Kernels) start() {
	k.starting.Do(func() {
		k.machine = k.host.Machine()
		k.compiler = compiler.New(k.host, compiler.Options{Options: device.Options{Disabled: k.host.Launching()}, Disk: k.disk})
	})
}

// The kernels.
const (
	productKernel = iota
	adjointProductKernel
	dotsKernel
	combineKernel
	substituteKernel
	reflectKernel
	sweepKernels
	copyKernels = sweepKernels + int(sweepKinds)
	kernelCount = copyKernels + 8
)

// routine is a kernel for numbers of so many parts.
type routine struct{ number, parts int }

func (r routine) emit(e emitter) {
	switch {
	case r.number <= adjointProductKernel:
		emitProduct(e, r.number == adjointProductKernel)
	case r.number == dotsKernel:
		emitDots(e)
	case r.number == combineKernel:
		emitCombine(e)
	case r.number == substituteKernel:
		emitSubstitute(e)
	case r.number == reflectKernel:
		emitReflect(e)
	case r.number < copyKernels:
		sweepKind(r.number - sweepKernels).emit(e)
	default:
		copierOf(r.number).emit(e)
	}
}

// compiles reports whether so many multiplications are for a compiled kernel. Fewer do not repay the call.
func (w *work) compiles(multiplications int) bool { return w.kernels != nil && multiplications >= 96 }

// lanes returns how many columns a kernel takes at once.
func (w *work) lanes() int {
	if w.kernels == nil {
		return 1
	}
	return w.kernels.machine.Lanes
}

func (w *work) call(r routine, args ...uint64) {
	code := w.kernels.code[r.number][r.parts-1].Load()
	if code == nil {
		code = w.compile(r)
	}
	w.args = append(w.args[:0], args...)
	if err := (*code)(w.args); err != nil {
		w.fail(err)
	}
}

func (w *work) compile(r routine) *func(args []uint64) error {
	k := w.kernels
	k.compiling.Lock()
	defer k.compiling.Unlock()
	slot := &k.code[r.number][r.parts-1]
	if slot.Load() == nil {
		computation, err := k.compiler.Compile(compiler.Request{Build: func() (*ir.Module, any, error) {
			module := &ir.Module{}
			b := ir.NewBuilder(module.NewFunc("kernel"))
			r.emit(emitter{b, k.machine, r.parts})
			b.Finish()
			return module, nil, nil
		}})
		if err != nil {
			w.fail(err)
		}
		k.compiler.Flush()
		slot.Store(new(k.host.Routine(computation.Executable)))
	}
	return slot.Load()
}

// emitter builds a kernel. Its methods count, vector and window each declare the next parameters.
type emitter struct {
	*ir.Builder
	machine kernel.Machine
	parts   int
}

func (e emitter) count() *ir.Value  { return e.BoundedParam(ir.I32, ir.Range{Max: array.MaxNumbers}) }
func (e emitter) vector() *ir.Value { return e.Param(ir.BufferOf(array.Float64)) }

func (e emitter) window() matmul.Window { return e.windowOf(array.Float64) }

func (e emitter) windowOf(part array.Elem) matmul.Window {
	return matmul.Window{Buffer: e.Param(ir.BufferOf(part)), RowStep: e.count()}
}

// view is a matrix in a kernel.
type view struct {
	b       *ir.Builder
	flat    kernel.Flat
	rowStep *ir.Value
}

func (e emitter) view(w matmul.Window, rows, columns *ir.Value) view {
	return view{e.Builder, w.Flat(e.Builder, rows, columns, e.parts), w.RowStep}
}

func (v view) at(i, j *ir.Value) kernel.Complex {
	return v.flat.Load(v.b, v.b.Add(v.b.Mul(i, v.rowStep), j))
}

func (v view) set(i, j *ir.Value, z kernel.Complex) {
	v.flat.Store(v.b, v.b.Add(v.b.Mul(i, v.rowStep), j), z)
}

// line is a vector in a kernel.
type line struct {
	b    *ir.Builder
	flat kernel.Flat
}

func (e emitter) line(buffer, length *ir.Value) line {
	return line{e.Builder, kernel.NewFlat(e.Builder, buffer, length, e.parts)}
}

func (l line) at(j *ir.Value) kernel.Complex     { return l.flat.Load(l.b, j) }
func (l line) set(j *ir.Value, z kernel.Complex) { l.flat.Store(l.b, j, z) }

func (e emitter) span(lo, hi *ir.Value, schedule ir.Schedule, body func(i *ir.Value)) {
	e.For(ir.Counter{Lo: lo, Hi: hi, Schedule: schedule}, nil, func(i *ir.Value, _ []*ir.Value) []*ir.Value {
		body(i)
		return nil
	})
}

// plus returns sum + x * y, in a form whose products all fuse.
func (e emitter) plus(sum, x, y kernel.Complex) kernel.Complex {
	sum.Re = e.Add(sum.Re, e.Mul(x.Re, y.Re))
	if sum.Im != nil {
		sum.Re = e.Sub(sum.Re, e.Mul(x.Im, y.Im))
		sum.Im = e.Add(e.Add(sum.Im, e.Mul(x.Re, y.Im)), e.Mul(x.Im, y.Re))
	}
	return sum
}

// minus returns sum - x * y.
func (e emitter) minus(sum, x, y kernel.Complex) kernel.Complex {
	if x.Re = e.Neg(x.Re); x.Im != nil {
		x.Im = e.Neg(x.Im)
	}
	return e.plus(sum, x, y)
}

func (e emitter) zeros(count int) []kernel.Complex {
	return slices.Repeat([]kernel.Complex{kernel.ComplexOf(slices.Repeat([]*ir.Value{e.Zero(ir.F64)}, e.parts)...)}, count)
}

// carry runs a loop whose body changes some numbers in place, and returns the last of them.
func (e emitter) carry(counter ir.Counter, initial []kernel.Complex, body func(i *ir.Value, numbers []kernel.Complex)) []kernel.Complex {
	split := func(numbers []kernel.Complex) (values []*ir.Value) {
		for _, z := range numbers {
			values = append(values, z.Parts()...)
		}
		return values
	}
	join := func(values []*ir.Value) (numbers []kernel.Complex) {
		for parts := range slices.Chunk(values, e.parts) {
			numbers = append(numbers, kernel.ComplexOf(parts...))
		}
		return numbers
	}
	return join(e.For(counter, split(initial), func(i *ir.Value, carried []*ir.Value) []*ir.Value {
		numbers := join(carried)
		body(i, numbers)
		return split(numbers)
	}))
}

// sums runs a parallel loop that adds to so many numbers, which start at 0.
func (e emitter) sums(length *ir.Value, count int, body func(j *ir.Value, sums []kernel.Complex)) []kernel.Complex {
	return e.carry(ir.Counter{Lo: e.Int(0), Hi: length, Schedule: ir.Parallel, Reductions: slices.Repeat([]ir.Op{ir.OpAdd}, count*e.parts)}, e.zeros(count), body)
}

// inLanes is sums for a whole number of lanes, which leaves no odd ends to mask.
func (e emitter) inLanes(lo, hi *ir.Value, count int, body func(j *ir.Value, sums []kernel.Complex)) []kernel.Complex {
	steps := ir.Counter{Lo: e.Int(0), Hi: e.Div(e.Sub(hi, lo), e.Int(e.machine.Lanes)), Schedule: ir.Serial}
	return e.sums(e.Int(e.machine.Lanes), count, func(lane *ir.Value, totals []kernel.Complex) {
		for k, sum := range e.carry(steps, e.zeros(count), func(step *ir.Value, sums []kernel.Complex) {
			body(e.Add(e.Add(lo, lane), e.MulInt(step, e.machine.Lanes)), sums)
		}) {
			totals[k] = totals[k].Plus(e.Builder, sum)
		}
	})
}
