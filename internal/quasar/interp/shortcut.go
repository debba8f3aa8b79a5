package interp

import (
	"github.com/blazar-lang/blazar/internal/quasar/value"
)

// A shortcut does the commonest calls of a library function of one or two arguments, for which calling it would
// take longer than the work. It returns the zero Value for any other call.
type shortcut struct {
	arity int
	try   func(t *thread, site *callSite, x, y value.Value) value.Value
}

var shortcuts = map[string]shortcut{
	"numel":   {1, quickNumel},
	"int":     {1, quickInt},
	"size":    {2, quickSize},
	"horzcat": {2, appendCells},
}

func quickNumel(_ *thread, _ *callSite, x, _ value.Value) value.Value { return value.Int(x.Len()) }

func quickInt(_ *thread, _ *callSite, x, _ value.Value) (n value.Value) {
	if x.IsInt() || x.IsScalar() {
		n = value.Int(indexOf(x))
	}
	return n
}

func quickSize(_ *thread, _ *callSite, x, d value.Value) (n value.Value) {
	if x.IsIndexable() && d.IsInt() && d.Int() >= 0 {
		n = value.Int(extent(x.Shape(), d.Int()))
	}
	return n
}

// appendCells is how a list grows, so it must not take time in proportion to the first.
func appendCells(t *thread, site *callSite, x, y value.Value) value.Value {
	a, b := x.Cell(), y.Cell()
	if a == nil || b == nil || len(a.Items) == 0 || value.Rank(a.Shape) > 1 || value.Rank(b.Shape) > 1 || !a.Elem.Equal(b.Elem) {
		return value.Value{}
	}
	longer, err := a.Append(b.Items)
	t.check(site.at, err)
	return value.OfCell(longer)
}

// call tries the shortcut before the function itself.
//
//go:noinline
func (s shortcut) call(callee evaluator, list *arguments) evaluator {
	first, second := list.values[0], list.values[len(list.values)-1]
	return func(f *frame) value.Value {
		t, x, y := f.t, first.in(f), value.Value{}
		if s.arity == 2 {
			y = second.in(f)
		}
		if v := s.try(t, list.site, x, y); v.IsDefined() {
			return v
		}
		base := len(t.args)
		t.args = append(t.args, x, y)
		v := t.call(list.site, callee(f), t.args[base:base+s.arity:base+s.arity], nil)
		t.dropArgs(base)
		return v
	}
}
