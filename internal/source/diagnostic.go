package source

import (
	"fmt"
	"slices"
	"strings"
)

// Severity says whether a diagnostic stops the program.
type Severity uint8

// The severities.
const (
	Error Severity = iota
	Warning
)

func (s Severity) String() string { return [...]string{Error: "error", Warning: "warning"}[s] }

// Diagnostic is a problem in a program, found before or while it runs.
type Diagnostic struct {
	Severity   Severity
	Span       Span
	Message    string
	Notes      []Note
	Suggestion string // a name to write in place of the span's text
	Stack      []Call // innermost first
	Cause      error
}

// Note adds to a diagnostic, with or without a place of its own.
type Note struct {
	Span    Span
	Message string
}

// Call is an active call: the function, and the place it was called from. That place is nowhere for
// the function that the program starts in.
type Call struct {
	Function string
	From     Span
}

// Errorf returns an error at span.
func Errorf(span Span, format string, args ...any) *Diagnostic {
	return &Diagnostic{Span: span, Message: fmt.Sprintf(format, args...)}
}

// Warningf returns a warning at span.
func Warningf(span Span, format string, args ...any) *Diagnostic {
	return &Diagnostic{Severity: Warning, Span: span, Message: fmt.Sprintf(format, args...)}
}

// ErrorAt returns an error at a site, with the inlined calls that lead there as its stack.
func ErrorAt(site *Site, message string) *Diagnostic {
	d := &Diagnostic{Span: site.Span, Message: message}
	for ; site.Caller != nil; site = site.Caller {
		d.Stack = append(d.Stack, Call{site.Function, site.Caller.Span})
	}
	return d
}

// Note adds a note and returns d.
func (d *Diagnostic) Note(span Span, format string, args ...any) *Diagnostic {
	d.Notes = append(d.Notes, Note{span, fmt.Sprintf(format, args...)})
	return d
}

// Visible returns the place to blame and the calls that lead to it, leaving out library code.
func (d *Diagnostic) Visible() (Span, []Call) {
	hidden := func(s Span) bool { return s.File == nil || s.File.Library }
	var blamed Span
	var stack []Call
	place := d.Span
	for i := 0; ; i++ {
		if blamed.File == nil && !hidden(place) {
			blamed = place
		}
		if i == len(d.Stack) {
			break
		}
		call := d.Stack[i]
		if !hidden(place) {
			stack = append(stack, call)
		} else if len(stack) > 0 {
			stack[len(stack)-1].From = call.From // the library called back
		}
		place = call.From
	}
	if blamed.File == nil {
		return d.Span, d.Stack
	}
	return blamed, stack
}

// Error returns the first line of the rendered diagnostic.
func (d *Diagnostic) Error() string {
	if span, _ := d.Visible(); span.File != nil {
		return fmt.Sprintf("%s: %s: %s", span, d.Severity, d.Message)
	}
	return fmt.Sprintf("%s: %s", d.Severity, d.Message)
}

func (d *Diagnostic) Unwrap() error { return d.Cause }

// Diagnostics is a list of problems in the order found.
type Diagnostics []*Diagnostic

// Err returns the list as an error if it holds more than warnings, and otherwise nil.
func (list Diagnostics) Err() error {
	if slices.ContainsFunc(list, func(d *Diagnostic) bool { return d.Severity == Error }) {
		return list
	}
	return nil
}

func (list Diagnostics) Error() string {
	lines := make([]string, len(list))
	for i, d := range list {
		lines[i] = d.Error()
	}
	return strings.Join(lines, "\n")
}
