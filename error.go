package blazar

import (
	"errors"
	"slices"

	"github.com/blazar-lang/blazar/internal/source"
)

// Error is a fault in a program, found while it is loaded or while it runs. If a context has ended the run, the
// error wraps the context's.
type Error struct {
	// File, Line and Column give the place in the user's own code. They are zero if there is none.
	File         string
	Line, Column int
	Message      string

	cause error
}

// Error returns the place and the message on one line, or a line for each of several faults.
func (e *Error) Error() string { return e.cause.Error() }

// Unwrap returns the cause.
func (e *Error) Unwrap() error { return e.cause }

// Render formats an error of this package for a terminal, with source lines and the call stack.
func Render(err error) string { return source.Render(err) }

// Diagnostics lists problems in a program. Its Err method is nil if they are all warnings.
type Diagnostics = source.Diagnostics

// located makes an *Error of a diagnostic, or of a list by its first error. It leaves any other error as it is.
func located(err error) error {
	d, _ := errors.AsType[*source.Diagnostic](err)
	if list, ok := errors.AsType[Diagnostics](err); ok {
		d = list[slices.IndexFunc(list, func(d *source.Diagnostic) bool { return d.Severity == source.Error })]
	}
	if d == nil {
		return err
	}
	e := &Error{Message: d.Message, cause: err}
	if span, _ := d.Visible(); span.File != nil {
		e.File = span.File.Name
		e.Line, e.Column = span.Position()
	}
	return e
}
