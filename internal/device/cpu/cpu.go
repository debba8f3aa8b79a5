// Package cpu is the device that runs IR as native code on all cores.
//
// It outlines each outermost parallel loop as a kernel over a range of iterations, splits borders,
// vectorises, and lowers the rest to machine-level IR for package codegen. What native code cannot do
// itself (allocate, fork, fail, call a service) is an exit that a Go loop serves.
package cpu

import (
	"fmt"
	"runtime"
	"sync"

	"github.com/blazar-lang/blazar/internal/device"
	"github.com/blazar-lang/blazar/internal/device/cpu/codegen"
	"github.com/blazar-lang/blazar/internal/device/cpu/exec"
	"github.com/blazar-lang/blazar/internal/device/cpu/vectorize"
	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/kernel"
	"github.com/blazar-lang/blazar/internal/opt"
	"github.com/blazar-lang/blazar/internal/profile/record"
)

// Options configure the device.
type Options struct {
	// Threads is the most that run a loop; 0 means one for each core.
	Threads int
	// ISA names the instruction set; "" means the best that the processor has.
	ISA string
	// SelfTest, unless nil, is asked instead of the function SelfTest, for instance to remember its verdict.
	SelfTest func(isa string) error
	// Eager makes the smallest loops fork, stream and run in tiles, so that small tests reach that code.
	Eager bool
}

// Device is the processor that this program runs on.
type Device struct {
	// target is settled when it is first needed, since that may take a self-test.
	target func() vectorize.Target
	pool   *exec.Pool
	spares *spares
	// launchWork is the estimated number of operations from which threads pay for themselves.
	launchWork float64
	// streamBytes is the memory that a launch must sweep for its outputs to bypass the cache.
	streamBytes int64
	// tileBytes leaves room in a core's second-level cache for the rows that stages lag behind each other.
	tileBytes int64
}

// New returns the device, or says why this processor or system cannot run generated code.
func New(options Options) (device.Device, error) {
	candidates, err := nativeTargets(options.ISA)
	if err != nil {
		return nil, err
	}
	if options.Threads <= 0 {
		options.Threads = runtime.GOMAXPROCS(0)
	}
	if options.SelfTest == nil {
		options.SelfTest = SelfTest
	}
	d := &Device{
		target: sync.OnceValue(func() vectorize.Target {
			return vectorize.Target{ISA: firstTrusted(candidates, options.SelfTest)}
		}),
		pool:        exec.NewPool(options.Threads),
		spares:      &spares{},
		launchWork:  600_000,
		streamBytes: 16 << 20,
		tileBytes:   320 << 10,
	}
	if options.Eager {
		d.launchWork, d.streamBytes, d.tileBytes = 50, 64, 64
	}
	return d, nil
}

// Name implements device.Device.
func (d *Device) Name() string { return "cpu" }

// Describe implements device.Device.
func (d *Device) Describe() string {
	return fmt.Sprintf("%s, %s, %d threads", processorName(), d.target().ISA.Machine().Name, d.pool.Workers())
}

// Machine implements device.Device. Few processors have smaller caches than the typical ones, and larger gain little.
func (d *Device) Machine() kernel.Machine {
	isa, m := d.target().ISA.Machine(), kernel.Typical
	m.Lanes = max(m.Lanes, isa.VectorBytes/4) // a shorter loop would be taken for the channels of a pixel
	m.Registers = isa.VectorRegisters() * isa.VectorBytes / (4 * m.Lanes)
	m.Workers = d.pool.Workers()
	m.Prefetches = d.target().ISA.Supports(codegen.Query{Op: ir.OpPrefetch})
	return m
}

// passes returns the pipeline from target-neutral to machine-level IR.
func (d *Device) passes(exits *exitTable, layout *record.Layout) []opt.Pass {
	o := &outliner{exits: exits, layout: layout, launchWork: d.launchWork, similar: map[kernelKey][]*ir.Func{}, launches: map[*ir.Func][]*launchExit{}}
	return []opt.Pass{
		{Name: "barriers", Run: opt.SplitBarriers, Required: true},
		{Name: "jam", Run: opt.JamRecurrences},
		{Name: "extremes", Run: opt.SimplifyExtremes},
		{Name: "join", Run: opt.JoinRows},
		{Name: "stores", Run: opt.MergeStores},
		{Name: "outline", Run: o.outline, Parts: []string{partTile, partWindow, partPairs, partCount}},
		{Name: "skim", Run: opt.SkimSearches},
		{Name: "fission", Run: opt.FreeMathFromRecurrences},
		{Name: "stack", Run: allocateOnStack},
		{Name: "periods", Run: opt.UnrollPeriods},
		{Name: "flatten", Run: flattenViews, Required: true},
		{Name: "choose", Run: func(c *opt.Context, f *ir.Func) { o.choose(c, f, d.target()) }, Required: true, Parts: []string{vectorize.PartBands}},
		{Name: "reuse", Run: o.reuseInKernel},
		{Name: "atomics", Run: opt.DropAtomics}, // only lanes can collide now
		{Name: "unroll", Run: opt.Unroll},       // the loops that choose made serial
		{Name: "wraps", Run: opt.SplitAtWraps},
		{Name: "split", Run: opt.SplitBorders},
		{Name: "interleave", Run: vectorize.FlattenChannels, Required: true},
		{Name: "rows", Run: d.target().UnrollRows},
		{Name: "forward", Run: opt.Forward},
		{Name: "hoist", Run: opt.Hoist},
		{Name: "checks", Run: opt.RaiseChecks},
		{Name: "fma", Run: opt.FuseMultiplyAdd}, // before expand, so that math functions round as they are written
		{Name: "expand", Run: expand, Required: true},
		{Name: "polls", Run: insertPolls, Required: true},
		{Name: "vectorize", Run: func(c *opt.Context, f *ir.Func) { d.target().Vectorize(c, f, o.cacheSwitches(f)) }, Parts: []string{vectorize.PartLift}},
		{Name: "resident", Run: d.keepResident},
		{Name: "keep", Run: keepScratch},
		{Name: "lower", Run: exits.lower, Required: true},
		{Name: "marks", Run: o.mark, Required: true},
		{Name: "schedule", Run: d.schedule},
	}
}

// Switches returns the names of the device's optional passes.
func Switches() []string {
	unusable := Device{target: func() vectorize.Target { return vectorize.Target{} }}
	return opt.Switches(unusable.passes(nil, nil))
}

// Compile implements device.Device.
func (d *Device) Compile(m *ir.Module, options device.Options) (device.Executable, error) {
	e := &executable{device: d, module: m}
	if options.Profile {
		e.layout = &record.Layout{Device: d.Name()}
	}
	var err error
	if e.remarks, err = opt.Run(m, d.passes(&e.exits, e.layout), opt.Options(options)); err != nil {
		return nil, err
	}
	e.results = m.Funcs[0].Results
	e.code, err = codegen.Compile(d.target().ISA, m)
	if err != nil {
		return nil, err
	}
	if e.program, err = exec.Load(e.code); err != nil {
		return nil, err
	}
	return e, nil
}

type executable struct {
	image
	device  *Device
	program *exec.Program
	// What follows is not saved.
	module  *ir.Module
	remarks []ir.Remark
	layout  *record.Layout // nil unless it is profiled
}

func (e *executable) Remarks() []ir.Remark { return e.remarks }

func (e *executable) Assembly() string {
	if e.module == nil {
		return ""
	}
	listing, err := codegen.Listing(e.device.target().ISA, e.module)
	if err != nil {
		return err.Error()
	}
	return listing
}
