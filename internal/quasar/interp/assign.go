package interp

import (
	"fmt"
	"slices"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/quasar/numeric"
	"github.com/blazar-lang/blazar/internal/quasar/syntax"
	"github.com/blazar-lang/blazar/internal/quasar/value"
)

// storer is a compiled target. It returns the value as stored.
type storer func(*frame, value.Value) value.Value

func (c *compiler) assign(e *syntax.Assign) evaluator {
	if e.Op != syntax.NoOp {
		return c.compound(e)
	}
	if targets, ok := e.Target.(*syntax.ArrayLit); ok {
		return c.multipleAssign(targets, e.Value)
	}
	x := c.operand(e.Value)
	switch target := e.Target.(type) {
	case *syntax.Name:
		if slot := target.Binding.Slot; storesAsItIs(target) {
			return func(f *frame) value.Value {
				v := x.in(f)
				f.Slots[slot] = v
				return v
			}
		}
	case *syntax.Field:
		owner, field := c.operand(target.X), &fieldSite{Field: target}
		return func(f *frame) value.Value {
			v := x.in(f)
			return field.write(f.t, owner.in(f), v)
		}
	case *syntax.Index:
		indexed := c.indexing(target)
		return func(f *frame) value.Value { return indexed.modify(f, nil, x.in(f)) }
	}
	store := c.target(e.Target)
	return func(f *frame) value.Value { return store(f, x.in(f)) }
}

func (c *compiler) target(e syntax.Expr) storer {
	switch e := e.(type) {
	case *syntax.Name:
		return c.storeName(e)
	case *syntax.Index:
		return c.storeIndex(e)
	case *syntax.Field:
		owner, field := c.operand(e.X), &fieldSite{Field: e}
		return func(f *frame, v value.Value) value.Value { return field.write(f.t, owner.in(f), v) }
	case *syntax.ArrayLit:
		return c.unpack(e, false)
	case *syntax.Annotated:
		store, declared := c.target(e.X), c.annotation(e.Type)
		if _, declares := e.X.(*syntax.Name); declares {
			return store
		}
		return func(f *frame, v value.Value) value.Value {
			v, err := declared.convert(f, v)
			f.t.check(e.At, err)
			return store(f, v)
		}
	default:
		return func(_ *frame, v value.Value) value.Value { return v }
	}
}

func (c *compiler) storeName(name *syntax.Name) storer {
	slot, declared := name.Binding.Slot, c.annotation(name.Declared)
	switch {
	case declared != nil:
		return func(f *frame, v value.Value) value.Value {
			v, err := declared.convert(f, v)
			if err != nil {
				f.t.raise(name.At, fmt.Errorf("assignment to `%s`: %w", name.Text, err))
			}
			f.Slots[slot] = v
			return v
		}
	case !storesAsItIs(name):
		return func(f *frame, v value.Value) value.Value {
			if v.IsInt() && f.isWidened(name.Binding) {
				v = value.Cast(v, f.t.scalar)
			} else if v.IsShort() && v.Array().Elem() == array.Int32 && f.isWidened(name.Binding) {
				v = value.Short(f.t.cast(&name.At, v.Array(), f.t.scalar))
			}
			f.Slots[slot] = v
			return v
		}
	default:
		return func(f *frame, v value.Value) value.Value {
			f.Slots[slot] = v
			return v
		}
	}
}

func (c *compiler) multipleAssign(targets *syntax.ArrayLit, from syntax.Expr) evaluator {
	var x evaluator
	if list, ok := from.(*syntax.ArrayLit); ok && len(list.Elems) == len(targets.Elems) && len(list.Elems) > 1 {
		items := c.exprs(list.Elems) // each keeps its type, so that [a, b] = [b, a] swaps anything
		x = func(f *frame) value.Value { return value.Tuple(evaluateAll(f, items)...) }
	} else {
		x = c.effect(from)
	}
	isSize := false
	if call, ok := from.(*syntax.Call); ok {
		name, named := call.Func.(*syntax.Name)
		isSize = named && name.Text == "size"
	}
	store := c.unpack(targets, isSize)
	return func(f *frame) value.Value {
		v := x(f)
		if !v.IsDefined() && len(targets.Elems) > 0 {
			f.t.noValue(from)
		}
		return store(f, v).First()
	}
}

// unpack compiles [a, b] as a target. The result of size is padded with 1 or cut to fit.
func (c *compiler) unpack(e *syntax.ArrayLit, isSize bool) storer {
	stores := make([]storer, len(e.Elems))
	for i, target := range e.Elems {
		stores[i] = c.target(target)
	}
	return func(f *frame, v value.Value) value.Value {
		items := v.Results()
		switch {
		case len(stores) == 0:
		case items != nil:
			if len(items) < len(stores) {
				f.t.failf(e.At, "cannot assign %d results to %d targets", len(items), len(stores))
			}
		case len(stores) == 1 && !isSize:
			items = []value.Value{v}
		case isSize && v.IsNumber():
			items = []value.Value{v}
		case v.IsIndexable() && (isSize || v.Len() == len(stores)):
			items = f.t.spread(e.At, v)
		default:
			f.t.failf(e.At, "cannot unpack %s into %d targets", value.Describe(v), len(stores))
		}
		for i, store := range stores {
			if i < len(items) {
				store(f, items[i])
			} else {
				store(f, value.Int(1))
			}
		}
		return v
	}
}

func (c *compiler) compound(e *syntax.Assign) evaluator {
	right, o := c.operand(e.Value), c.operator(e, e.Op, numeric.BinaryOperator(e.Op, e.Target, e.Value))
	switch target := e.Target.(type) {
	case *syntax.Index:
		x := c.indexing(target)
		return func(f *frame) value.Value { return x.modify(f, o, right.in(f)) }
	case *syntax.Field:
		owner, field := c.operand(target.X), &fieldSite{Field: target}
		return func(f *frame) value.Value {
			t, y, object := f.t, right.in(f), owner.in(f)
			return field.write(t, object, t.update(o, field.read(t, object), y))
		}
	}
	name := e.Target.(*syntax.Name)
	left, store := c.operand(name), c.storeName(name)
	if slot := name.Binding.Slot; storesAsItIs(name) {
		general := func(f *frame) value.Value {
			y, v := right.in(f), left.in(f)
			if v.IsInt() && y.IsInt() && o.op <= syntax.Mul {
				v = onTwoInts(o.op, v, y)
			} else {
				v = f.t.update(o, v, y)
			}
			f.Slots[slot] = v
			return v
		}
		if e.Op == syntax.Add && right.constant.IsInt() {
			return increment(slot, right.constant.Int(), general)
		}
		return general
	}
	return func(f *frame) value.Value {
		y := right.in(f)
		return store(f, f.t.update(o, left.in(f), y))
	}
}

// increment adds a constant to a variable that holds an int, and leaves any other to general.
//
//go:noinline
func increment(slot, by int, general evaluator) evaluator {
	return func(f *frame) value.Value {
		if place := &f.Slots[slot]; place.IsInt() {
			*place = value.Int(place.Int() + by)
			return *place
		}
		return general(f)
	}
}

func storesAsItIs(name *syntax.Name) bool {
	return name.Declared == nil && !name.Binding.Widened && name.Binding.WidenedBy == nil
}

// isWidened reports whether an int that a variable of device code is given becomes a scalar.
func (f *frame) isWidened(b *syntax.Binding) bool {
	return b.Widened || slices.ContainsFunc(b.WidenedBy, func(input *syntax.Binding) bool { return value.GivesScalars(f.Slots[input.Slot]) })
}
