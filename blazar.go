// Package blazar runs programs in the array language Quasar. Load a program, then Run it as the command line
// does, or Start it and Call its functions on Go slices. A fault in a program is an *Error.
//
// This package is the one place that wires the front end to the rest of the system.
package blazar

import (
	"cmp"
	"context"
	"io"
	"path/filepath"

	"github.com/blazar-lang/blazar/internal/debug"
	"github.com/blazar-lang/blazar/internal/figure"
	"github.com/blazar-lang/blazar/internal/progress"
	"github.com/blazar-lang/blazar/internal/quasar/builtin"
	"github.com/blazar-lang/blazar/internal/quasar/interp"
	"github.com/blazar-lang/blazar/internal/quasar/resolve"
	"github.com/blazar-lang/blazar/internal/quasar/syntax"
	"github.com/blazar-lang/blazar/internal/source"
)

// Options configures a run. The zero value runs in single precision and discards output.
type Options struct {
	// Double makes scalar a float64.
	Double bool
	// Figures is the folder that figures are saved in. If it is empty, one is made when first needed.
	Figures string
	// Screen is for the blazar command, which shows figures in a browser through it. With one, Run serves the events of
	// forms until they are closed.
	Screen *figure.Screen
	// Device runs compiled code. If it is nil, the best one on this machine does.
	Device *Device
	// Compile says which parts of the program are compiled.
	Compile Compile
	// Check looks for data races, reads of uninitialised memory, stray indices and the first NaN, at much cost in speed.
	// Findings go to Stderr, and make Run fail once the program has ended.
	Check bool
	// DisabledPasses names optimisations to leave out. See PassNames.
	DisabledPasses []string
	// Timings, if set, receives the compiler's figures when Run or Close ends, also after an error.
	Timings *Timings
	// Profile, if set, receives where the time went when Run or Close ends, also after an error. While it is recorded,
	// GOMAXPROCS is one higher, and no code is taken from the cache on disk.
	Profile *Profile
	// Remarks, if set, receives what the compiler did with the lines that it compiled, or refused to, when Run or Close
	// ends. No code is then taken from the cache on disk.
	Remarks *[]Remark

	// Stdout takes what the program prints, and Stderr its warnings. If Stderr is a terminal, it shows progress.
	Stdout, Stderr io.Writer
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

// Program is a loaded file with its imports. It may be run many times, also concurrently.
type Program struct {
	Warnings Diagnostics
	module   *syntax.Module
	debugger *debug.Debugger // or nil
}

// Load reads a program. A mistake in a function or a branch is an error only when a run reaches it.
func Load(path string) (*Program, error) { return load(path, false) }

// Parse is Load for a program that is in memory. Messages call it name, and its imports are sought in name's folder.
func Parse(name, text string) (*Program, error) {
	file, err := source.Decode(name, []byte(text))
	if err != nil {
		return nil, err
	}
	return resolved(file, false)
}

// Check is Load, but reports every mistake as an error.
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
		return nil, located(err)
	}
	return diagnostics, nil
}

func load(path string, strict bool) (*Program, error) {
	file, err := source.Read(path)
	if err != nil {
		return nil, err
	}
	return resolved(file, strict)
}

func resolved(file *source.File, strict bool) (*Program, error) {
	module, diagnostics := resolve.Program(file, resolve.Options{Library: interp.Library{}, Strict: strict})
	if err := diagnostics.Err(); err != nil {
		return nil, located(err)
	}
	return &Program{Warnings: diagnostics, module: module}, nil
}

// Run executes the program's top level and then its main, whose arguments are made from the words in
// args. If ctx ends first, the error wraps the context's.
func (p *Program) Run(ctx context.Context, args []string, options Options) error {
	e, err := newEngine(options)
	if err != nil {
		return err
	}
	e.debugger = p.debugger
	e.library.Screen = options.Screen
	return p.run(ctx, args, e, e.newInterpreter(p.dir()))
}

func (p *Program) run(ctx context.Context, args []string, e *engine, session *interp.Session) error {
	ctx = progress.NewContext(ctx, e.meter)
	err := session.Run(ctx, p.module, args)
	if err == nil && e.library.Screen != nil {
		e.meter.Clear()
		_, err = session.Call(ctx, builtin.EventLoop(), nil, nil)
	}
	err = cmp.Or(located(err), session.Close(), e.findings.err())
	e.close(p.module.File.Name, err)
	return err
}

func (p *Program) dir() string { return filepath.Dir(p.module.File.Name) }
