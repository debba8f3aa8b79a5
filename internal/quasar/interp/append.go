package interp

import (
	"github.com/blazar-lang/blazar/internal/quasar/value"
)

// appendRow is how horzcat grows a list, so it must not take time in proportion to the first.
func appendRow(t *thread, site *callSite, x, y value.Value) value.Value {
	a, b := x.Cell(), y.Cell()
	if a == nil || b == nil || value.Rank(a.Shape) > 1 || value.Rank(b.Shape) > 1 || a.Elem != b.Elem && !a.Elem.Equal(b.Elem) {
		return value.Value{}
	}
	longer, err := a.Append(b.Items)
	t.check(site.at, err)
	t.spend(&site.at, smallValue+2*valueSize*len(b.Items))
	return value.OfCell(longer)
}
