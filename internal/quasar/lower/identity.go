package lower

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/quasar/syntax"
)

// keepIdentities sees that an object or a cell vector which the region has made comes back to the interpreter as one,
// however many variables hold it. Each form comes back by itself, and a merge forgets which were the same, so any two
// that are alike count.
func (l *lowerer) keepIdentities() {
	var made []*Form
	var visit func(*Form)
	visit = func(f *Form) {
		if f.Kind == ListForm || f.Kind == RecordForm && f.Class.Def.Kind != syntax.ImmutableClass {
			switch {
			case !slices.ContainsFunc(made, func(g *Form) bool { return g.Class == f.Class && len(g.Parts) == len(f.Parts) }):
				made = append(made, f)
			case f.Kind == ListForm:
				l.refuse("two variables may be left with one cell array that it makes")
			default:
				layout := l.objectLayout(f.Class, f.Class.Names)
				layout.stored, l.restart = true, l.restart || !layout.stored
			}
		}
		for _, part := range f.Parts {
			visit(part)
		}
	}
	for _, output := range l.calling.Outputs {
		visit(output.Form)
	}
	if l.calling.Result != nil {
		visit(l.calling.Result)
	}
}
