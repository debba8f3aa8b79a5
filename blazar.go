// Package blazar runs programs in the array language Quasar. It is the one place that wires the front
// end to the rest of the system.
package blazar

import (
	"cmp"
	"context"
	"io"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/compiler"
	"github.com/blazar-lang/blazar/internal/progress"
	"github.com/blazar-lang/blazar/internal/quasar/builtin"
	"github.com/blazar-lang/blazar/internal/quasar/interp"
	"github.com/blazar-lang/blazar/internal/quasar/region"
	"github.com/blazar-lang/blazar/internal/quasar/resolve"
	"github.com/blazar-lang/blazar/internal/quasar/syntax"
	"github.com/blazar-lang/blazar/internal/source"
)

// Diagnostics lists problems in a program. Its Err method is nil if they are all warnings.
type Diagnostics = source.Diagnostics

// Render formats an error of this package for a terminal, with source lines and the call stack.
func Render(err error) string { return source.Render(err) }

// Options configures a run. The zero value runs in single precision and discards output.
type Options struct {
	// Double makes scalar a float64.
	Double bool
	// Figures is the folder that figures are saved in. If it is empty, one is made when first needed.
	Figures string
	// Device runs compiled code. If it is nil, the best one on this machine does.
	Device *Device
	// Compile says which parts of the program are compiled.
	Compile Compile
	// DisabledPasses names optimisations to leave out. See PassNames.
	DisabledPasses []string
	// Timings, if set, receives the compiler's figures when Run ends, also with an error.
	Timings *Timings

	Stdout, Stderr io.Writer

	discardFigures bool
}

// Compile is a rule for what to compile.
type Compile uint8

// The rules. They change how fast a program runs, and nothing else but the rounding of sums and fused multiply-adds.
const (
	// CompileAuto compiles what does enough work to repay it.
	CompileAuto Compile = iota
	// CompileAlways compiles all that it can at first entry, and fails if a kernel is not among that.
	CompileAlways
	// CompileNever interprets everything, kernels too.
	CompileNever
)

var policies = map[Compile]region.Policy{CompileAuto: region.WhenWorthwhile, CompileAlways: region.Always}

// Program is a loaded file with its imports. It may be run many times, also concurrently.
type Program struct {
	Warnings Diagnostics
	module   *syntax.Module
}

// Load reads a program. A name that is defined nowhere is an error only when a run reaches it.
func Load(path string) (*Program, error) { return load(path, false) }

// Check is Load, but reports every name that is defined nowhere.
func Check(path string) (warnings Diagnostics, err error) {
	program, err := load(path, true)
	if err != nil {
		return nil, err
	}
	return program.Warnings, nil
}

// CheckSyntax parses one file, without its imports.
func CheckSyntax(path string) (warnings Diagnostics, err error) {
	file, err := source.Read(path)
	if err != nil {
		return nil, err
	}
	_, diagnostics := syntax.Parse(file)
	if err := diagnostics.Err(); err != nil {
		return nil, err
	}
	return diagnostics, nil
}

func load(path string, strict bool) (*Program, error) {
	file, err := source.Read(path)
	if err != nil {
		return nil, err
	}
	module, diagnostics := resolve.Program(file, resolve.Options{Library: interp.Library{}, Strict: strict})
	if err := diagnostics.Err(); err != nil {
		return nil, err
	}
	return &Program{Warnings: diagnostics, module: module}, nil
}

// Run executes the program's top level and then its main, whose arguments are made from the words in
// args. If ctx ends first, the error wraps the context's.
func (p *Program) Run(ctx context.Context, args []string, options Options) error {
	policy, compiles := policies[options.Compile]
	if !compiles {
		return p.run(ctx, args, options, nil)
	}
	c, err := options.compiler(compiler.Options{})
	if err != nil {
		return err
	}
	accelerator := region.New(c, policy)
	err = p.run(ctx, args, options, accelerator)
	if c.Flush(); options.Timings != nil {
		*options.Timings = c.Timings()
		options.Timings.Hits += accelerator.Reentries()
	}
	return err
}

func (p *Program) run(ctx context.Context, args []string, options Options, accelerator interp.Accelerator) error {
	scalar := array.Float32
	if options.Double {
		scalar = array.Float64
	}
	meter := progress.Open(options.Stderr)
	defer meter.Close()
	return interp.Run(progress.NewContext(ctx, meter), p.module, args, interp.Options{
		Scalar:      scalar,
		Accelerator: accelerator,
		Stdout:      meter.Guard(cmp.Or(options.Stdout, io.Discard)),
		Stderr:      meter.Guard(cmp.Or(options.Stderr, io.Discard)),
		State:       map[any]any{builtin.OptionsKey{}: builtin.Options{Figures: options.Figures, DiscardFigures: options.discardFigures}},
	})
}
