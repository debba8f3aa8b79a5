// Package interp runs resolved Quasar programs.
//
// Each function is compiled, at its first call, to a graph of instructions over a frame that holds its constants, variables
// and temporaries. An instruction has one general function, which is its whole meaning, and may have a quick way for the
// commonest operands: a case of execute. What is seldom needed, such as a debugger's points and the tests for large
// arrays, lies on detours that are linked out of the graph while they are closed.
//
// Arithmetic on int and scalar is done in place and allocates nothing; all other arithmetic is that of
// package numeric. Kernels are interpreted on one thread, point by point; only those that can reach a
// barrier get a coroutine for each point of a block. An Accelerator may take over the hot parts.
//
// A failure of the program travels as a panic that holds a *source.Diagnostic, up to the nearest try
// statement or entry point. Calls nest at most MaxCallDepth deep.
package interp

import (
	"cmp"
	"context"
	"io"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/profile/record"
	"github.com/blazar-lang/blazar/internal/quasar/check"
	"github.com/blazar-lang/blazar/internal/quasar/syntax"
	"github.com/blazar-lang/blazar/internal/quasar/value"
	"github.com/blazar-lang/blazar/internal/source"
)

// Options configures a run.
type Options struct {
	// Scalar is array.Float32 or array.Float64.
	Scalar         array.Elem
	Stdout, Stderr io.Writer
	// State supplies what built-in functions find through value.Thread.State.
	State map[any]any
	// Accelerator may be nil, to interpret everything.
	Accelerator Accelerator
	// Cursor, if set, is moved to each line that runs.
	Cursor *record.Cursor
	// Check, if set, makes the run look for the faults that package check describes, and is told of each.
	Check func(*source.Diagnostic)
	// Debugger, if set, may stop the run.
	Debugger Debugger
}

// program is the state of a run that all its threads share.
type program struct {
	options Options
	ctx     context.Context
	// alerted is set once ctx has ended, or a debugger wants a word.
	alerted atomic.Bool
	dir     string

	modules  map[*syntax.Module]*frame
	standard map[*source.File]*frame
	library  map[string]value.Value
	state    map[any]any
	atExit   []func() error
	failed   bool // the latest work of the session
	adopted  map[*syntax.Function]*function

	checker   *check.Checker // nil unless the run is checked
	debugging *debugging     // nil unless it has a debugger

	spareLaunches []*launch
	asleep        []*watch
	spent         int // see spend
}

// Run executes a module's top level and then its main, to which it passes args. A failure of the
// program is a *source.Diagnostic; if ctx ends, it wraps the context's error.
func Run(ctx context.Context, module *syntax.Module, args []string, options Options) error {
	s := NewSession(filepath.Dir(module.File.Name), options)
	return cmp.Or(s.Run(ctx, module, args), s.Close())
}

// Run is the function Run, but for the work that Close does.
func (s *Session) Run(ctx context.Context, module *syntax.Module, args []string) error {
	return s.do(ctx, func() { s.t.start(module, args) })
}

// mainFor returns the main that takes so many arguments. It is nil if there is no main and are no arguments.
func mainFor(module *syntax.Module, count int, note string) (*syntax.FuncDef, *source.Diagnostic) {
	var mains []*syntax.FuncDef
	for _, s := range module.Hoisted {
		if def, ok := s.(*syntax.FuncDef); ok && def.Name.Text == "main" {
			mains = append(mains, def)
		}
	}
	switch {
	case mains == nil && count == 0:
		return nil, nil
	case mains == nil:
		return nil, source.Errorf(source.Span{}, "%s has no function main to take the arguments", module.File.Name).Note(source.Span{}, "%s", note)
	}
	def := mains[max(0, slices.IndexFunc(mains, func(def *syntax.FuncDef) bool { return checkCount(def.Func, count) == nil }))]
	if err := checkCount(def.Func, count); err != nil {
		return nil, source.Errorf(def.Name.At, "%s", err).Note(source.Span{}, "%s", note)
	}
	return def, nil
}

// CheckEach returns an error unless a module's main takes a file's path and so many more arguments.
func CheckEach(module *syntax.Module, more int) error {
	if _, problem := mainFor(module, 1+more, "in a batch its arguments are a file's path, and then the words after the program's name"); problem != nil {
		return problem
	}
	return nil
}

// start runs the file that the user named.
func (t *thread) start(module *syntax.Module, words []string) {
	def, problem := mainFor(module, len(words), "its arguments are the words after the file name on the command line; flags come before that")
	if problem != nil {
		t.fail(problem)
	}
	if def == nil {
		t.load(module)
		return
	}
	args := make([]value.Value, len(words))
	for i, word := range words {
		args[i] = t.argumentOf(word, def.Func.Params[min(i, len(def.Func.Params)-1)])
	}
	main := t.load(module).Slots[def.Name.Binding.Slot]
	t.call(&callSite{}, main, args, nil)
}

func (t *thread) argumentOf(word string, param *syntax.Param) value.Value {
	wantsText := param.Type != nil && param.Type.Name != nil && param.Type.Name.Text == "string"
	if n, err := strconv.ParseInt(word, 10, 32); err == nil && !wantsText {
		return value.Int(int(n))
	}
	// The test for a digit keeps words such as "inf" as they are.
	if x, err := strconv.ParseFloat(word, 64); err == nil && !wantsText && strings.ContainsAny(word, "0123456789") {
		return value.Scalar(t.scalar, x)
	}
	return value.String(word)
}
