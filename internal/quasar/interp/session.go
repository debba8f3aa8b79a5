package interp

import (
	"cmp"
	"context"
	"errors"
	"maps"

	"github.com/blazar-lang/blazar/internal/quasar/check"
	"github.com/blazar-lang/blazar/internal/quasar/syntax"
	"github.com/blazar-lang/blazar/internal/quasar/value"
	"github.com/blazar-lang/blazar/internal/source"
)

// Session is an interpreter that outlives one piece of work. It serves one goroutine at a time. A failure of the
// program is a *source.Diagnostic, which wraps the context's error if that has ended, and leaves the session usable.
type Session struct {
	t    *thread
	site callSite // of the latest Call
	// prompt holds the variables that entries share. See Enter.
	prompt *frame
}

// NewSession returns a session in which nothing has run. Dir is the folder of the program's file.
func NewSession(dir string, options Options) *Session {
	p := &program{
		options: options, ctx: context.Background(), dir: dir,
		modules: map[*syntax.Module]*frame{}, standard: map[*source.File]*frame{},
		library: map[string]value.Value{}, state: map[any]any{}, adopted: map[*syntax.Function]*function{},
	}
	maps.Copy(p.state, options.State)
	if options.Check != nil {
		p.checker = &check.Checker{}
	}
	if options.Debugger != nil {
		if p.debugging = (&debugging{Debugger: options.Debugger}); options.Accelerator != nil {
			p.options.Accelerator = stepping{options.Accelerator}
		}
		options.Debugger.Attach(func() { p.alerted.Store(true) })
	}
	return &Session{t: &thread{program: p, scalar: options.Scalar}}
}

// do runs work until it ends, fails or is cancelled.
func (s *Session) do(ctx context.Context, work func()) error {
	p := s.t.program
	p.ctx = ctx
	if p.alerted.Store(ctx.Err() != nil || p.debugging != nil); ctx.Done() != nil {
		defer context.AfterFunc(ctx, func() { p.alerted.Store(true) })()
	}
	if cursor := p.options.Cursor; cursor != nil {
		cursor.Move(cursor.Root())
		defer cursor.Move(nil)
	}
	s.t.heed()
	err := errors.Unwrap(s.t.protect(work))
	p.failed = err != nil
	return err
}

// Failed implements value.Thread.
func (p *program) Failed() bool { return p.failed }

// Thread returns the session as built-in functions see it.
func (s *Session) Thread() value.Thread { return s.t }

// Close does the work that was left for the end of the run, such as saving figures.
func (s *Session) Close() (err error) {
	if cursor := s.t.options.Cursor; cursor != nil && len(s.t.atExit) > 0 {
		cursor.Move(cursor.Root().Call(cursor.Function(s, "<saving figures and files>", source.Span{})))
		defer cursor.Move(nil)
	}
	for p := s.t.program; len(p.atExit) > 0; {
		last := p.atExit[len(p.atExit)-1]
		p.atExit = p.atExit[:len(p.atExit)-1]
		err = cmp.Or(err, last())
	}
	return err
}

// Loaded is a module whose top level has run. It never changes, so any number of sessions may share it.
type Loaded struct {
	// Globals holds the variables, functions and types of the top level, imported ones too.
	Globals map[string]value.Value
	modules map[*syntax.Module]*frame
}

// Load runs a module's top level, but not its main.
func (s *Session) Load(ctx context.Context, module *syntax.Module) (*Loaded, error) {
	loaded := &Loaded{}
	return loaded, s.do(ctx, func() {
		loaded.Globals, loaded.modules = s.t.load(module).variables(), maps.Clone(s.t.modules)
	})
}

func (f *frame) variables() map[string]value.Value {
	byName := map[string]value.Value{}
	for _, b := range f.Func.Locals {
		if v := f.Slots[b.Slot]; v.IsDefined() {
			byName[b.Name] = v
		}
	}
	return byName
}

// Share lets a new session use what another has loaded, without running any top level again.
func (s *Session) Share(loaded *Loaded) { maps.Copy(s.t.modules, loaded.modules) }

// Call calls a function or a type, which may come from another session. The last len(names) arguments are passed
// by name. Several results come as a tuple.
func (s *Session) Call(ctx context.Context, fn value.Value, args []value.Value, names []string) (result value.Value, err error) {
	site := &s.site
	*site = callSite{}
	if candidates := value.Candidates(fn); candidates != nil && (names != nil || checkCount(candidates[0].Func, len(args)) != nil) {
		site.at = candidates[0].Func.At // for want of a calling line to blame
	}
	err = s.do(ctx, func() { result = s.t.call(site, s.t.forwarded(fn, args, names), args, names) })
	return result, err
}

// adopt returns this program's own code for a function that another session has made.
func (p *program) adopt(foreign *function) *function {
	code := p.adopted[foreign.Function]
	if code == nil {
		code = newFunction(p, foreign.Function)
		code.isLasting, p.adopted[foreign.Function] = foreign.isLasting, code
	}
	return code
}
