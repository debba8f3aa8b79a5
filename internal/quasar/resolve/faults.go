package resolve

import (
	"slices"
	"strings"

	"github.com/blazar-lang/blazar/internal/quasar/syntax"
	"github.com/blazar-lang/blazar/internal/source"
)

// faultf reports a mistake that makes the current statement fail if it runs.
func (w *walker) faultf(at source.Span, format string, args ...any) {
	w.fault(source.Errorf(at, format, args...))
}

func (w *walker) fault(d *source.Diagnostic) {
	if w.report(d); w.problem == nil {
		w.problem = d
	}
}

// isInFaultyText reports whether text that could not be read may have defined a name.
func (r *resolver) isInFaultyText(name string) bool {
	return slices.ContainsFunc(r.faults, func(f *syntax.Fault) bool { return strings.Contains(f.At.Text(), name) })
}

// tolerate turns errors into warnings, unless every run of the module would get to one of them.
func (r *resolver) tolerate(main *syntax.Module) {
	for _, s := range main.Top.Body {
		if fault := syntax.FaultOf(s); fault != nil {
			if !slices.Contains(r.diagnostics, fault.Problem) {
				r.report(fault.Problem)
			}
			return
		}
	}
	for i, d := range r.diagnostics {
		if d.Severity == source.Error {
			warning := *d
			warning.Severity, warning.Notes = source.Warning, slices.Clip(d.Notes)
			r.diagnostics[i] = warning.Note(source.Span{}, "the program goes on, and fails only if it needs this")
		}
	}
}
