package interp

import (
	"fmt"
	"slices"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/quasar/check"
	"github.com/blazar-lang/blazar/internal/quasar/numeric"
	"github.com/blazar-lang/blazar/internal/quasar/syntax"
	"github.com/blazar-lang/blazar/internal/quasar/value"
)

// assign compiles an assignment, whose own value is what it has stored.
func (c *compiler) assign(e *syntax.Assign, result place) {
	free := c.free
	switch target, _ := e.Target.(*syntax.Name); {
	case e.Op != syntax.NoOp:
		c.compound(e, result)
	case target != nil && c.storesAsItIs(target):
		c.expr(e.Value, placeOf(target.Binding), true)
		c.reread(target, result)
	case isList(e.Target):
		c.multipleAssign(e.Target.(*syntax.ArrayLit), e.Value, result)
	default:
		c.store(e.Target, result, c.operand(e.Value), free)
	}
	c.free = free
}

func isList(e syntax.Expr) bool {
	_, ok := e.(*syntax.ArrayLit)
	return ok
}

// reread gives an assignment to a variable its value, if that is wanted.
func (c *compiler) reread(name *syntax.Name, result place) {
	if result != nowhere {
		c.move(result, operand{placeOf(name.Binding), name})
	}
}

// store compiles the storing of a value in a target. The temporaries from free on are given back at its end.
func (c *compiler) store(target syntax.Expr, result place, stored operand, free place) {
	switch target := target.(type) {
	case *syntax.Name:
		c.free = free
		c.storeName(target, check.Write, stored)
		c.reread(target, result)
	case *syntax.Index:
		c.storeIndex(nil, target, result, stored, free)
	case *syntax.Field:
		owner := c.operand(target.X)
		c.free = free
		c.setField(target, result, stored, owner)
	case *syntax.Annotated:
		if _, declares := target.X.(*syntax.Name); !declares {
			c.free = free
			c.emit(target, opGeneral, c.temporary(), []operand{stored}, c.converting(target))
			stored = c.hold(stored.expr)
		}
		c.store(target.X, result, stored, free)
	case *syntax.ArrayLit:
		c.unpack(target, stored, false)
	default:
		c.move(result, stored)
	}
	c.free = free
}

func (c *compiler) storesAsItIs(name *syntax.Name) bool {
	return name.Declared == nil && !name.Binding.Widened && name.Binding.WidenedBy == nil && c.kernelOutput(name) < 0
}

// storeName compiles the storing of a value in a variable, as the given kind of access.
func (c *compiler) storeName(name *syntax.Name, access check.Access, stored operand) {
	op, declared, convert := opMove, c.annotation(name.Declared), first
	if declared != nil {
		op, convert = opConvert, func(f *frame, x []value.Value) value.Value {
			v, err := declared.convert(f, x[0])
			if err != nil {
				f.t.raise(name.At, fmt.Errorf("assignment to `%s`: %w", name.Text, err))
			}
			return v
		}
	} else if name.Binding.Widened || name.Binding.WidenedBy != nil {
		op, convert = opWiden, func(f *frame, x []value.Value) value.Value { return f.widened(name, x[0]) }
	}
	if c.kernelOutput(name) >= 0 {
		op = opGeneral
	}
	c.emit(name, op, placeOf(name.Binding), []operand{stored}, c.checkingOutput(name, access, convert)).declared = declared
}

// widened returns what a variable of device code that may be widened holds once it is given v.
func (f *frame) widened(name *syntax.Name, v value.Value) value.Value {
	if v.IsInt() && f.isWidened(name.Binding) {
		return value.Cast(v, f.t.scalar)
	} else if v.IsShort() && v.Array().Elem() == array.Int32 && f.isWidened(name.Binding) {
		return value.Short(f.t.cast(&name.At, v.Array(), f.t.scalar))
	}
	return v
}

// isWidened reports whether an int that a variable of device code is given becomes a scalar.
func (f *frame) isWidened(b *syntax.Binding) bool {
	return b.Widened || slices.ContainsFunc(b.WidenedBy, func(input *syntax.Binding) bool { return value.GivesScalars(f.Slots[input.Slot]) })
}

func (c *compiler) multipleAssign(targets *syntax.ArrayLit, from syntax.Expr, result place) {
	var whole operand
	if list, ok := from.(*syntax.ArrayLit); ok && len(list.Elems) == len(targets.Elems) && len(list.Elems) > 1 {
		items := make([]operand, len(list.Elems))
		for i, e := range list.Elems { // each keeps its type, so that [a, b] = [b, a] swaps anything
			c.expr(e, c.temporary(), true)
			items[i] = c.hold(e)
		}
		c.storeEach(targets, items)
		whole = items[0]
	} else {
		c.expr(from, c.temporary(), false)
		whole = c.hold(from)
		call, _ := from.(*syntax.Call)
		c.unpack(targets, whole, call != nil && call.Func.Span().Text() == "size")
	}
	if result != nowhere {
		c.emit(from, opGeneral, result, []operand{whole}, func(_ *frame, x []value.Value) value.Value { return x[0].First() })
	}
}

// unpack compiles [a, b] as a target. The result of size is padded with 1 or cut to fit.
func (c *compiler) unpack(targets *syntax.ArrayLit, whole operand, isSize bool) {
	count, items := len(targets.Elems), make([]operand, len(targets.Elems))
	if count == 0 {
		return
	}
	for i, target := range targets.Elems {
		items[i] = c.hold(target)
	}
	c.emit(targets, opGeneral, nowhere, []operand{whole}, func(f *frame, x []value.Value) (none value.Value) {
		v, values := x[0], x[0].Results()
		switch {
		case values != nil:
			if len(values) < count {
				f.t.failf(targets.At, "cannot assign %d results to %d targets", len(values), count)
			}
		case count == 1 && !isSize, isSize && v.IsNumber():
			values = x
		case v.IsIndexable() && (isSize || v.Len() == count):
			values = f.t.spread(targets.At, v)
		default:
			f.t.failf(targets.At, "cannot unpack %s into %d targets", value.Describe(v), count)
		}
		for i, item := range items {
			if *f.at(item.place) = value.Int(1); i < len(values) {
				*f.at(item.place) = values[i]
			}
		}
		return none
	})
	c.storeEach(targets, items)
}

func (c *compiler) storeEach(targets *syntax.ArrayLit, items []operand) {
	for i, target := range targets.Elems {
		c.store(target, nowhere, items[i], c.free)
	}
}

// compound evaluates the right side first.
func (c *compiler) compound(e *syntax.Assign, result place) {
	free := c.free
	y := c.operand(e.Value)
	o := c.operator(e, e.Op, numeric.BinaryOperator(e.Op, e.Target, e.Value))
	update := func(result place, operands ...operand) {
		c.emit(e, opcodes[e.Op], result, operands, c.checking(e, operands, func(f *frame, x []value.Value) value.Value {
			return f.t.update(o, x[0], x[1])
		}))
	}
	switch target := e.Target.(type) {
	case *syntax.Index:
		c.storeIndex(&updating{e, o}, target, result, y, free)
	case *syntax.Field:
		owner := c.operand(target.X)
		field := operand{c.temporary(), target}
		c.field(target, field.place, owner)
		update(field.place, field, y)
		c.free = free
		c.setField(target, result, field, owner)
	case *syntax.Name:
		old := operand{placeOf(target.Binding), target}
		if c.free = free; c.storesAsItIs(target) {
			update(old.place, old, y)
		} else {
			update(c.temporary(), old, y)
			c.storeName(target, check.Update, operand{c.temporary(), e})
		}
		c.reread(target, result)
	}
}
