// Package resolve loads a Quasar program with its imports, applies its rewrite rules and binds its
// names to slots.
//
// It works in two steps. The first walks each module in the order of its text, which is the order
// that rules and declarations take effect in, and records what every function reads and assigns. The
// second, once all modules are known, gives each name its binding, so that imports may form cycles.
//
// Real programs have mistakes in code that never runs, and import more than they use. So a name that is
// defined nowhere is bound as syntax.Unknown, and a statement with a mistake becomes a syntax.Fault. Both fail
// when they are reached. Only in strict mode are they, and a missing module, errors from the start.
package resolve

import (
	"cmp"
	"slices"

	"github.com/blazar-lang/blazar/internal/quasar/syntax"
	"github.com/blazar-lang/blazar/internal/source"
)

// Library is what a program can use without defining it.
type Library interface {
	// Has reports whether name is a function, constant or type.
	Has(name string) bool
	// Names lists them in a fixed order, for suggestions.
	Names() []string
	// HasModule reports whether an import of this bare file name is built in.
	HasModule(name string) bool
}

// Options configures Program.
type Options struct {
	Library Library
	// Strict makes an error of every mistake, also where it might never be reached.
	Strict bool
	// Files is where imports are found. If it is nil, they are on the disk.
	Files Files
}

type resolver struct {
	Options
	diagnostics source.Diagnostics
	modules     []*module
	byPath      map[string]*module
	scopes      []*scope // every function's, outer before inner
	suggestions int
	faults      []*syntax.Fault
	missing     []*syntax.Import   // of modules that could not be loaded
	problem     *source.Diagnostic // the first mistake in the statement being walked
	rewriter
}

// Program parses and resolves a file and all that it imports. The module may run only if the
// diagnostics hold no error.
func Program(file *source.File, options Options) (*syntax.Module, source.Diagnostics) {
	r := &resolver{Options: options, byPath: map[string]*module{}}
	main := r.load(file)
	r.linkImports()
	r.bindScopes()
	if !r.Strict {
		r.tolerate(main.Module)
	}
	order := map[*source.File]int{}
	for i, m := range r.modules {
		order[m.File] = i
	}
	slices.SortStableFunc(r.diagnostics, func(a, b *source.Diagnostic) int {
		return cmp.Or(order[a.Span.File]-order[b.Span.File], int(a.Span.Start-b.Span.Start))
	})
	return main.Module, r.diagnostics
}

// Expr parses and resolves a file that is one expression, as the body of a lambda defined in outer.
func Expr(file *source.File, outer *syntax.Function, library Library) (*syntax.Function, error) {
	x, err := syntax.ParseExpr(file)
	if err != nil {
		return nil, err
	}
	r := &resolver{Options: Options{Library: library}}
	around := newScope(outer, nil)
	fn := &syntax.Function{Located: syntax.Located{At: x.Span()}, Name: "<eval>", Result: x}
	r.function(fn, around, &module{})
	r.bindScopes()
	return fn, r.diagnostics.Err()
}

func (r *resolver) report(d *source.Diagnostic) { r.diagnostics = append(r.diagnostics, d) }

// Undefined returns the error for a use of a name that is bound as syntax.Unknown.
func Undefined(name *syntax.Name) *source.Diagnostic {
	d := source.Errorf(name.At, "`%s` is not defined", name.Text)
	if instead, known := foreignNames[name.Text]; known {
		return d.Note(source.Span{}, "write %s", instead)
	}
	d.Suggestion = name.Binding.Suggestion
	for _, missing := range name.Binding.Missing {
		d = d.Note(source.Span{}, "it may be in \"%s\", which could not be loaded", missing.Path)
	}
	return d
}

// foreignNames gives the spelling here of names that other array languages have.
var foreignNames = map[string]string{
	"length": "numel(x)", "len": "numel(x)", "range": "first..last", "rem": "mod(x, y)", "fix": "int(x)",
	"Inf": "1/0", "inf": "1/0", "NaN": "0/0", "nan": "0/0", "dot": "dotprod(a, b)", "double": "float(x)",
	"fft": "fft1(x)", "ifft": "ifft1(x)", "permute": "shuffledims(x, order)",
	"medfilt2": "immedfilt(x, r)", "median_filter": "immedfilt(x, r)", "imgaussfilt": "gaussian_filter(x, sigma)",
	"imagesc": "imshow(x, [])", "prctile": "percentile(x, p)", "figure": "only imshow or plot; each opens a figure",
}
