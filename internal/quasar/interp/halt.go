package interp

import (
	"context"
	"errors"

	"github.com/blazar-lang/blazar/internal/quasar/resolve"
	"github.com/blazar-lang/blazar/internal/quasar/syntax"
	"github.com/blazar-lang/blazar/internal/quasar/value"
	"github.com/blazar-lang/blazar/internal/source"
)

// Halt is a program that waits for its debugger. It is valid until the method that was given it returns.
type Halt struct{ t *thread }

// Frame returns the variables of the innermost call.
func (h Halt) Frame() *value.Frame { return &h.t.top.Frame }

// Depth counts the active calls.
func (h Halt) Depth() int { return h.t.top.depth }

// Calls yields the active calls from the innermost on, each with the place that it was called from.
func (h Halt) Calls(yield func(*value.Frame, source.Span) bool) {
	for f := h.t.top; f != nil && yield(&f.Frame, f.from.at); {
		f = f.caller
	}
}

// Thread returns the number of the launch that is being interpreted, and that of its current thread. Both are 0 in
// host code.
func (h Halt) Thread() (launch, thread int) {
	if l := h.t.launch; l != nil {
		return l.number, l.current
	}
	return 0, 0
}

// Position returns the place in its grid of the current thread, or nil in host code.
func (h Halt) Position() []int {
	if l := h.t.launch; l != nil {
		return l.positionOf(l.current)
	}
	return nil
}

// Globals returns the variables of the top level of a file, or nil.
func (h Halt) Globals(file *source.File) *value.Frame {
	for module, f := range h.t.modules {
		if module.File == file {
			return &f.Frame
		}
	}
	return nil
}

// Forgotten stands in a variable that compiled code has assigned, but has not stored since nothing reads it.
type Forgotten struct{}

// TypeName implements value.Host.
func (Forgotten) TypeName() string { return "optimised away" }

// FieldNames implements value.Host.
func (Forgotten) FieldNames() []string { return nil }

// Field implements value.Host.
func (Forgotten) Field(string) (value.Value, bool) { return value.Value{}, false }

// SetField implements value.Host.
func (Forgotten) SetField(string, value.Value) error { return errors.ErrUnsupported }

// Wreck is the cause of a failure in compiled code under a debugger.
type Wreck struct {
	// Frames holds what is known of the variables of the calls in the diagnostic's stack, by their place in it.
	Frames map[int]*value.Frame
}

func (*Wreck) Error() string { return "compiled code has failed" }

// Snippet is text that a debugger evaluates, as an entry at a prompt.
type Snippet struct {
	// Variables are the names that it may read or assign.
	Variables []string
	module    *syntax.Module
	code      *function
}

// NewSnippet compiles text that may use some variables. In device code, a single expression has its semantics.
func (h Halt) NewSnippet(text string, variables []string, inDevice bool) (*Snippet, error) {
	module, diagnostics := resolve.NewPrompt(Library{}, variables...).Entry(source.NewFile("<console>", text))
	if err := diagnostics.Err(); err != nil {
		return nil, err
	}
	s := &Snippet{module: module}
	module.Top.Device = inDevice && s.IsExpression()
	s.code = h.t.moduleCode(module)
	for _, b := range module.Top.Locals {
		s.Variables = append(s.Variables, b.Name)
	}
	return s, nil
}

// IsExpression reports whether the text is one expression, and no assignment.
func (s *Snippet) IsExpression() bool {
	return len(s.module.Top.Body) == 0 && s.module.Top.Result != nil
}

// Reads reports whether the text has a name anywhere but as the target of a plain assignment.
func (s *Snippet) Reads(name string) (reads bool) {
	var target syntax.Node
	syntax.Walk(s.module.Top, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.Assign:
			if n.Op == syntax.NoOp {
				target = n.Target
			}
		case *syntax.Name:
			reads = reads || n.Text == name && n != target
		}
		return true
	})
	return reads
}

// Evaluate runs a snippet on the values of its variables, which it may change. It returns the value of its last
// expression, if any. It stops at no point, and ends with an error if ctx does.
func (h Halt) Evaluate(ctx context.Context, s *Snippet, values []value.Value) (result value.Value, err error) {
	p := h.t.program
	outer := p.ctx
	if ctx != outer {
		defer context.AfterFunc(ctx, func() { p.alerted.Store(true) })()
	}
	p.ctx, p.debugging.evaluating = ctx, true
	defer func() { p.ctx, p.debugging.evaluating = outer, false }()
	t := &thread{program: p, scalar: h.t.scalar, tries: 1} // since the program goes on after a failure
	f := &frame{Frame: value.Frame{Slots: values}, t: t}
	f.layOut(s.code)
	err = t.protect(func() { result = f.enter(s.module) })
	copy(values, f.Slots)
	return result, errors.Unwrap(err)
}

// Context returns the context of the run.
func (h Halt) Context() context.Context { return h.t.ctx }
