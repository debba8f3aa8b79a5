package lower

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/quasar/syntax"
	"github.com/blazar-lang/blazar/internal/quasar/value"
)

// oneOf is a function that is picked from a few as the code runs.
type oneOf struct {
	which        *ir.Value
	alternatives []symbol
}

// alternatives returns the forms of the functions that a form stands for, or nil if it is anything else.
func (f *Form) alternatives() []*Form {
	switch {
	case f.Kind == OneOfForm:
		return f.Parts
	case f.Kind == ClosureForm, f.Kind == OverloadsForm, f.Kind == InputForm && f.Input.Kind == value.FunctionKind,
		f.Constant.Kind() == value.FunctionKind:
		return []*Form{f}
	}
	return nil
}

// sameCode returns the place among alternatives of the function that differs from f at most in its captures, or -1.
func sameCode(alternatives []*Form, f *Form) int {
	return slices.IndexFunc(alternatives, func(g *Form) bool { return g.equal(f) || f.Kind == ClosureForm && g.fn == f.fn })
}

// joinFunctions returns a choice among the functions of two forms. Those of the first keep their places.
func (l *lowerer) joinFunctions(f, g *Form) *Form {
	parts := slices.Clone(f.alternatives())
	for _, added := range g.alternatives() {
		if i := sameCode(parts, added); i < 0 {
			parts = append(parts, added)
		} else if parts[i] = l.join(parts[i], added); parts[i] == nil {
			return nil
		}
	}
	// A function that a loop wraps in itself would have a larger form after each pass.
	if slices.ContainsFunc(parts, func(part *Form) bool { return part.fn != nil && part.holds(part.fn) }) {
		l.refuse("it builds functions out of one another")
	}
	return &Form{Kind: OneOfForm, Parts: parts}
}

// holds reports whether a closure of fn is among the parts of f, at any depth.
func (f *Form) holds(fn *syntax.Function) bool {
	return slices.ContainsFunc(f.Parts, func(part *Form) bool { return part.fn == fn || part.holds(fn) })
}

// leavesOfChoice returns the number of the function, and then the leaves of every alternative.
func (l *lowerer) leavesOfChoice(s symbol, f *Form) []*ir.Value {
	given, ok := s.(*oneOf)
	if !ok {
		given = &oneOf{l.b.Int(0), []symbol{s}}
	}
	which, parts := l.b.Int(0), mapped(f.Parts, func(part *Form) []*ir.Value { return make([]*ir.Value, len(part.Leaves())) })
	for k, alternative := range given.alternatives {
		i := sameCode(f.Parts, l.formOf(alternative))
		which, parts[i] = l.b.Select(l.b.Eq(given.which, l.b.Int(k)), l.b.Int(i), which), l.leavesOf(alternative, f.Parts[i])
	}
	return append([]*ir.Value{which}, slices.Concat(parts...)...)
}

// either translates use for the item that an index picks. The last item stands for any other index.
func (l *lowerer) either(items []symbol, index *ir.Value, use func(symbol) symbol) symbol {
	var from func(k int) symbol
	from = func(k int) symbol {
		return l.choose(l.b.Or(l.b.Eq(index, l.b.Int(k)), l.b.Bool(k == len(items)-1)), l.frame.live.all,
			func() symbol { return use(l.read(items[k])) }, func() symbol { return from(k + 1) })
	}
	return from(0)
}
