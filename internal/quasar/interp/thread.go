package interp

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/quasar/numeric"
	"github.com/blazar-lang/blazar/internal/quasar/value"
	"github.com/blazar-lang/blazar/internal/source"
)

const (
	// MaxCallDepth is how deep calls may nest.
	MaxCallDepth = 100_000
	// maxTries is how many try statements may be active, each of which takes some of Go's stack.
	maxTries = 4 * MaxCallDepth
)

// thread is a line of execution: the program's own, or a kernel's point that waits at barriers.
type thread struct {
	*program
	scalar array.Elem

	top   *frame
	site  *callSite // of the built-in function being called
	tries int
	// passesNaN reports that an operand of the checked operation holds a NaN that is meant.
	passesNaN bool
	// makesConstant stops all offers, since the accelerator may be what asked for the constant.
	makesConstant bool

	args     []value.Value // a stack of evaluated arguments
	axes     []axis        // a stack of evaluated indices
	offsets  []int         // scratch space for one selection
	joiner   value.Joiner
	appended *array.Array // scratch space for one number

	launch *launch // the innermost that this thread is a point of
	wait   func()  // suspends the point at a barrier, if it has a coroutine
}

func (t *thread) push(f *frame, from *callSite) {
	if t.link(f, from); !t.admits(f) {
		t.refuse(f)
	}
	t.top = f
}

// link prepares a frame to be the top one.
func (t *thread) link(f *frame, from *callSite) {
	top, depth := t.top, 1
	if top != nil {
		depth += top.depth
	}
	f.t, f.caller, f.from, f.depth = t, top, from, depth
}

func (t *thread) admits(f *frame) bool {
	return f.depth <= MaxCallDepth && !t.alerted.Load()
}

// refuse fails a call that is too deep, or comes after an interruption.
func (t *thread) refuse(f *frame) {
	if t.poll(&f.from.at); f.depth <= MaxCallDepth {
		return // it was only the debugger
	}
	t.fail(source.Errorf(f.from.at, "recursion is too deep: %d calls are active", f.depth-1).
		Note(source.Span{}, "check that `%s` has a case that does not call it again", f.Func.Name))
}

func (t *thread) pop() { t.top = t.top.caller }

// dropArgs pops the argument stack, letting go of the values.
func (t *thread) dropArgs(base int) {
	for i := len(t.args) - 1; i >= base; i-- { // for a few, faster than the call that clear makes
		t.args[i] = value.Value{}
	}
	t.args = t.args[:base]
}

func (t *thread) poll(at *source.Span) {
	if t.alerted.Load() {
		t.interrupt(at)
	}
}

func (t *thread) interrupt(at *source.Span) {
	t.heed()
	t.check(*at, t.ctx.Err())
}

// failure is the panic that carries an error of the program.
type failure struct {
	diagnostic *source.Diagnostic
	// calls is the innermost call that the diagnostic's stack still lacks. A failure that is caught
	// never needs them, so it costs the same at any depth.
	calls *frame
}

func (e *failure) Error() string { return e.Unwrap().Error() }

func (e *failure) Unwrap() error {
	for ; e.calls != nil; e.calls = e.calls.caller {
		if f := e.calls; f.caller != nil || !f.code.isModule {
			e.diagnostic.Stack = append(e.diagnostic.Stack, source.Call{Function: f.Func.Name, From: f.from.at})
		}
	}
	return e.diagnostic
}

// fail raises d, below the active calls.
func (t *thread) fail(d *source.Diagnostic) {
	if name := t.failedLibraryCall(d); name != "" && !strings.Contains(d.Message, name) && !errors.Is(d.Cause, context.Canceled) {
		d.Message = name + ": " + d.Message
	}
	t.showFailure(d)
	panic(&failure{d, t.top})
}

// failedLibraryCall names the library function that the program called, if d arose inside it and it was no operator.
func (t *thread) failedLibraryCall(d *source.Diagnostic) (name string) {
	place, inlined, f := d.Span, d.Stack, t.top
	for place.File != nil && place.File.Library && (len(inlined) > 0 || f != nil) {
		if len(inlined) > 0 {
			name, place, inlined = inlined[0].Function, inlined[0].From, inlined[1:]
		} else {
			name, place, f = f.Func.Name, f.from.at, f.caller
		}
	}
	if name == "" || !(Library{}).Has(name) || strings.HasPrefix(name, "__") {
		return ""
	}
	return name
}

func (t *thread) failf(at source.Span, format string, args ...any) {
	t.fail(source.Errorf(at, format, args...))
}

// check raises err, if it is not nil.
func (t *thread) check(at source.Span, err error) {
	if err != nil {
		t.raise(at, err)
	}
}

func (t *thread) raise(at source.Span, err error) {
	if raised, ok := errors.AsType[*failure](err); ok {
		panic(raised)
	}
	d := source.Diagnostic{Span: at, Message: err.Error(), Cause: err}
	if placed, ok := errors.AsType[*source.Diagnostic](err); ok {
		d = *placed
		d.Stack = slices.Clip(d.Stack)
		if d.Span.File == nil {
			d.Span = at
		}
	}
	if errors.Is(err, context.Canceled) {
		d.Message = "interrupted"
	}
	t.fail(&d)
}

// protect runs body and returns the failure that ends it, if any, with the thread as it was before.
func (t *thread) protect(body func()) (err error) {
	top, site, tries, args, axes, launch, wait := t.top, t.site, t.tries, len(t.args), len(t.axes), t.launch, t.wait
	defer func() {
		r := recover()
		if r == nil {
			return
		}
		if lost, ok := r.(array.Lost); ok {
			r = &failure{&source.Diagnostic{Message: lost.Error(), Cause: lost}, t.top}
		}
		raised, ok := r.(*failure)
		if !ok {
			panic(r)
		}
		t.dropArgs(args)
		t.dropAxes(axes)
		t.top, t.site, t.tries, t.launch, t.wait, err = top, site, tries, launch, wait, raised
	}()
	body()
	return nil
}

// Context implements value.Thread.
func (t *thread) Context() context.Context { return t.ctx }

// Scalar implements value.Thread.
func (t *thread) Scalar() array.Elem { return t.scalar }

// Stdout implements value.Thread.
func (t *thread) Stdout() io.Writer { return t.options.Stdout }

// Stderr implements value.Thread.
func (t *thread) Stderr() io.Writer { return t.options.Stderr }

// Dir implements value.Thread.
func (t *thread) Dir() string { return t.dir }

// CallSite implements value.Thread.
func (t *thread) CallSite() source.Span {
	at := t.currentSite().at
	for f := t.top; f != nil && (at.File == nil || at.File.Library); f = f.caller {
		at = f.from.at
	}
	return at
}

func (t *thread) currentSite() *callSite {
	if t.site == nil {
		return &callSite{}
	}
	return t.site
}

// Call implements value.Thread.
func (t *thread) Call(fn value.Value, args ...value.Value) (result value.Value, err error) {
	err = t.protect(func() { result = t.call(&callSite{at: t.currentSite().at}, fn, args, nil) })
	return result, err
}

// Map implements value.Thread.
func (t *thread) Map(f *numeric.Func, operands ...value.Value) (result value.Value, err error) {
	err = t.protect(func() { result = t.apply(t.currentSite(), f, operands...) })
	return result, err
}

// Global implements value.Thread.
func (t *thread) Global(name string) (value.Value, bool) {
	v := t.lookup(name)
	return v, v.IsDefined()
}

// State implements value.Thread.
func (t *thread) State(key any, create func() any) any {
	if _, ok := t.state[key]; !ok {
		t.state[key] = create()
	}
	return t.state[key]
}

// AtExit implements value.Thread.
func (t *thread) AtExit(work func() error) { t.atExit = append(t.atExit, work) }
