package interp

import (
	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/quasar/syntax"
	"github.com/blazar-lang/blazar/internal/quasar/value"
	"github.com/blazar-lang/blazar/internal/source"
)

// Lists grow by horzcat(list, `item'), horzcat(v, x) and [v, x], so these must not take time in proportion to the first part.

// appendRow is the shortcut of horzcat.
func appendRow(t *thread, site *callSite, x, y value.Value) value.Value {
	if a, b := x.Cell(), y.Cell(); isRow(a) && isRow(b) && a.Elem.Equal(b.Elem) {
		return t.appendItems(site, a, b.Items)
	}
	return t.appendNumbers(&site.at, x, y)
}

func isRow(c *value.Cell) bool { return c != nil && value.Rank(c.Shape) == 1 }

func (t *thread) appendItems(site *callSite, list *value.Cell, items []value.Value) value.Value {
	longer, err := list.Append(items)
	t.check(site.at, err)
	t.spend(&site.at, smallValue+2*valueSize*len(items))
	return value.OfCell(longer)
}

// appendingItem compiles horzcat(list, `item') without the cell for the item. It returns nil for any other call.
func (c *compiler) appendingItem(e *syntax.Call, list *arguments, result place, horzcat general) *instruction {
	item, _ := list.values[1].(*syntax.CellLit)
	if item == nil || len(item.Elems) != 1 {
		return nil
	}
	in := c.operation(e, opShortcut, result, []syntax.Expr{list.values[0], item.Elems[0]}, func(f *frame, x []value.Value) value.Value {
		x[1] = f.t.cellOf(x[1:])
		return horzcat(f, x)
	})
	in.call, in.shortcut = list.site, func(t *thread, site *callSite, x, y value.Value) (longer value.Value) {
		if a := x.Cell(); isRow(a) && a.Elem.Kind == value.AnyType {
			longer = t.appendItems(site, a, []value.Value{t.unshared(y)})
		}
		return longer
	}
	return in
}

// appendNumbers joins a vec and a number or another vec, if the first has elements that hold the second. Otherwise it
// returns the zero Value.
func (t *thread) appendNumbers(at *source.Span, x, y value.Value) value.Value {
	a, more := x.Array(), y.Array()
	if a == nil || x.IsShort() || a.Len() == 0 || value.Rank(a.Shape()) > 1 || value.Rank(y.Shape()) > 1 {
		return value.Value{}
	}
	if more == nil && (y.Elem() == a.Elem() || y.IsInt() && a.Elem() == t.scalar && t.holdsExactly(y)) {
		if t.appended == nil || t.appended.Elem() != a.Elem() {
			t.appended = t.newArray(at, a.Elem(), 1)
		}
		more = t.appended
		value.SetAt(more, 0, y)
	} else if more == nil || more.Elem() != a.Elem() {
		return value.Value{}
	}
	longer, added, err := array.Extend(a, more.Len())
	t.check(*at, err)
	t.spend(at, smallValue+2*len(added))
	copy(added, array.Read[uint8](more))
	return value.OfArray(longer)
}
