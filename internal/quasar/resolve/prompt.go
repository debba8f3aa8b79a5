package resolve

import (
	"maps"
	"slices"
	"strings"

	"github.com/blazar-lang/blazar/internal/quasar/syntax"
	"github.com/blazar-lang/blazar/internal/source"
)

// Prompt resolves the entries of an interactive session. Each is a module whose top level starts with the
// variables, declarations and rules of those before it, in the same slots.
type Prompt struct {
	library Library
	locals  []*syntax.Binding
	earlier *scope // has only the declarations
	rules   []*syntax.Rule
}

// NewPrompt returns a prompt that has the given variables.
func NewPrompt(library Library, variables ...string) *Prompt {
	p := &Prompt{library: library, earlier: newScope(&syntax.Function{}, nil)}
	for slot, name := range variables {
		p.locals = append(p.locals, &syntax.Binding{Name: name, Slot: slot, Assigned: true})
	}
	return p
}

// Entry parses and resolves the next entry. If that ends in an expression to show, with no semicolon after it,
// the expression is the Result of its top level. An entry with errors changes nothing, and may not run.
func (p *Prompt) Entry(file *source.File) (*syntax.Module, source.Diagnostics) {
	r := &resolver{Options: Options{Library: p.library}, byPath: map[string]*module{}}
	r.resume, r.optional = map[syntax.Expr][]*syntax.Rule{}, map[*syntax.Name]bool{} // for the rules of earlier entries
	m := r.add(syntax.ParseEntry(file))
	m.Top.Locals, m.rules = slices.Clone(p.locals), slices.Clone(p.rules)
	m.Top.Imported = true // later entries read its variables
	m.top = r.function(m.Top, p.earlier, m)
	m.hoist()
	r.linkImports()
	r.reserveUnknown(m.top)
	r.bindScopes()
	if slices.ContainsFunc(r.diagnostics, func(d *source.Diagnostic) bool { return d.Severity == source.Error && d.Span.File == file }) {
		return nil, r.diagnostics
	}
	r.tolerate(m.Module) // what it imports
	takeResult(m.Module)
	p.locals, p.rules = m.Top.Locals, m.rules
	maps.Copy(p.earlier.declared, m.top.declared)
	return m.Module, r.diagnostics
}

// reserveUnknown gives a slot to each name that a function uses and a later entry may define.
func (r *resolver) reserveUnknown(top *scope) {
	for _, s := range r.scopes {
		for _, u := range s.uses {
			outer := s
			for outer != top && outer.parent != nil && outer.locals[u.name.Text] == nil {
				outer = outer.parent
			}
			if s != top && outer == top && u.role == asValue && !r.Library.Has(u.name.Text) {
				top.local(u.name.Text)
			}
		}
	}
}

func takeResult(m *syntax.Module) {
	body := m.Top.Body
	if len(body) == 0 {
		return
	}
	last, isExpr := body[len(body)-1].(*syntax.ExprStmt)
	if !isExpr || strings.HasPrefix(strings.TrimSpace(m.File.Text[last.At.End:]), ";") {
		return
	}
	if _, assigns := last.X.(*syntax.Assign); !assigns {
		m.Top.Body, m.Top.Result = body[:len(body)-1], last.X
	}
}
