package interp

import (
	"github.com/blazar-lang/blazar/internal/quasar/syntax"
	"github.com/blazar-lang/blazar/internal/quasar/value"
	"github.com/blazar-lang/blazar/internal/source"
)

// condition is a compiled expression that decides a branch.
//
// Most only compare ints, strings and references that lie at hand, perhaps joined by && and ||. These run as a list of
// tests, in one call. They have no effects, so on meeting anything else the condition starts again as an expression.
type condition struct {
	tests []test
	operand
	at source.Span
}

// test is a comparison, and the positions of the tests that follow if it fails and if it holds.
type test struct {
	sides  [2]side
	wanted ordering
	next   [2]int
}

// The positions that end a list of tests.
const (
	conditionFails = -1 - iota
	conditionHolds
)

// side is a constant or a variable, or else a variable's field, item, or sum with a multiple of another side.
type side struct {
	slot     int // or -1
	constant value.Value
	field    *fieldSite
	other    *side
	sign     int // 0 if other is an index
}

func (c *compiler) condition(into *condition, e syntax.Expr) *condition {
	into.at = e.Span()
	c.operandAt(&into.operand, e)
	if !c.checked && c.addTests(&into.tests, e, [2]int{conditionFails, conditionHolds}) < 0 {
		into.tests = nil
	}
	return into
}

// addTests returns the position of an expression's first test, which comes last in the list, or -1 if it is not simple.
func (c *compiler) addTests(tests *[]test, e syntax.Expr, next [2]int) int {
	b, ok := e.(*syntax.Binary)
	switch {
	case !ok:
	case b.Op == syntax.And || b.Op == syntax.Or:
		second := c.addTests(tests, b.Y, next)
		if next[value.Bool(b.Op == syntax.And).Int()] = second; second >= 0 {
			return c.addTests(tests, b.X, next)
		}
	case b.Op.IsComparison():
		if x, y := c.side(b.X), c.side(b.Y); x != nil && y != nil {
			*tests = append(*tests, test{[2]side{*x, *y}, orderings[b.Op], next})
			return len(*tests) - 1
		}
	}
	return -1
}

// side returns nil for an expression that is not at hand.
func (c *compiler) side(e syntax.Expr) *side {
	with := func(base, other syntax.Expr, sign int) *side {
		x, y := c.plainSide(base), c.plainSide(other)
		if x == nil || y == nil {
			return nil
		}
		x.other, x.sign = y, sign
		return x
	}
	switch e := e.(type) {
	case *syntax.Field:
		if s := c.plainSide(e.X); s != nil {
			s.field = &fieldSite{Field: e}
			return s
		}
	case *syntax.Index:
		if len(e.Indices) == 1 {
			return with(e.X, e.Indices[0], 0)
		}
	case *syntax.Binary:
		if sign := map[syntax.Op]int{syntax.Add: 1, syntax.Sub: -1}[e.Op]; sign != 0 {
			return with(e.X, e.Y, sign)
		}
	}
	return c.plainSide(e)
}

func (c *compiler) plainSide(e syntax.Expr) *side {
	if name, ok := e.(*syntax.Name); ok && name.Binding.Scope == syntax.Local {
		return &side{slot: name.Binding.Slot}
	} else if isLiteral(e) {
		return &side{slot: -1, constant: c.node(e)(nil)}
	}
	return nil
}

func (s *side) base(slots []value.Value) value.Value {
	if s.slot >= 0 {
		return slots[s.slot]
	}
	return s.constant
}

// derive returns the side's value, given its base, or the zero Value if that takes more work.
func (s *side) derive(slots []value.Value, base value.Value) (v value.Value) {
	if s.field != nil {
		if o := base.Object(); o != nil && s.field.find(o) >= 0 {
			return o.Values[s.field.index]
		}
		return v
	}
	switch other, cell := s.other.base(slots), base.Cell(); {
	case !other.IsInt():
	case s.sign != 0 && base.IsInt():
		return value.Int(base.Int() + s.sign*other.Int())
	case s.sign == 0 && cell != nil && uint(other.Int()) < uint(len(cell.Items)):
		return cell.Items[other.Int()]
	}
	return v
}

func (c *condition) holds(f *frame) bool {
	slots := f.Slots
	for at := len(c.tests) - 1; at >= 0; {
		t := &c.tests[at]
		left, right := &t.sides[0], &t.sides[1]
		x, y := left.base(slots), right.base(slots)
		if left.field != nil || left.other != nil {
			x = left.derive(slots, x)
		}
		if right.field != nil || right.other != nil {
			y = right.derive(slots, y)
		}
		var found ordering
		switch {
		case x.IsInt() && y.IsInt():
			found = orderOf(x.Int(), y.Int())
		case x.Kind() == value.StringKind && y.Kind() == value.StringKind:
			found = orderOfText(x.Text(), y.Text())
		case y == value.Null && x.IsDefined() && (t.wanted == equal || t.wanted&unordered != 0):
			if found = unordered; x == y {
				found = equal
			}
		default:
			return c.evaluates(f)
		}
		if at = t.next[0]; t.wanted&found != 0 {
			at = t.next[1]
		}
		if at < 0 {
			return at == conditionHolds
		}
	}
	return c.evaluates(f)
}

func (c *condition) evaluates(f *frame) bool { return f.t.truth(&c.at, c.in(f)) }
