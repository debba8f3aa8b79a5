package lower

import (
	"fmt"
	"slices"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/quasar/numeric"
	"github.com/blazar-lang/blazar/internal/quasar/syntax"
	"github.com/blazar-lang/blazar/internal/quasar/value"
)

func (l *lowerer) assign(e *syntax.Assign) symbol {
	if e.Op != syntax.NoOp {
		return l.compound(e)
	}
	targets, unpacks := e.Target.(*syntax.ArrayLit)
	if !unpacks {
		l.refuseGrowth(e)
		return l.store(e.Target, l.value(e.Value))
	}
	var s symbol
	if from, ok := e.Value.(*syntax.ArrayLit); ok && len(from.Elems) == len(targets.Elems) && len(from.Elems) > 1 {
		s = &tuple{l.values(from.Elems)} // each keeps its type
	} else if s = l.evaluate(e.Value); s == nil && len(targets.Elems) > 0 {
		defer l.at(e.Value)()
		l.failf("this gives no value")
	}
	call, isSize := e.Value.(*syntax.Call)
	if isSize {
		name, named := call.Func.(*syntax.Name)
		isSize = named && name.Text == "size"
	}
	l.unpack(targets, s, isSize)
	return first(s)
}

// store assigns to a target, and returns the value as stored.
func (l *lowerer) store(target syntax.Expr, s symbol) symbol {
	defer l.at(target)()
	switch target := target.(type) {
	case *syntax.Name:
		return l.assignName(target, s)
	case *syntax.Index:
		return l.modify(target, nil, s)
	case *syntax.Field:
		return l.setField(target, l.value(target.X), s)
	case *syntax.ArrayLit:
		l.unpack(target, s, false)
	case *syntax.Annotated:
		if _, declares := target.X.(*syntax.Name); !declares {
			s = l.declared(s, target.Type, nil)
		}
		return l.store(target.X, s)
	}
	return s
}

func (l *lowerer) assignName(name *syntax.Name, s symbol) symbol {
	defer l.at(name)()
	if name.Declared != nil {
		s = l.declared(s, name.Declared, func(err error) error { return fmt.Errorf("assignment to `%s`: %w", name.Text, err) })
	} else if l.isWidened(name.Binding) {
		if n, ok := s.(number); ok && n.Elem == array.Int32 {
			s = l.cast(n, l.Scalar)
		} else if v, ok := s.(*small); ok && v.short && v.elem == array.Int32 {
			s = l.converted(v, l.Scalar, numeric.Saturating)
		}
	}
	if output, ok := l.frame.slots[name.Binding.Slot].(*common); ok {
		l.writeCommon(output, s)
	} else {
		l.frame.set(name.Binding.Slot, l.asFlag(name.Binding.Slot, s))
	}
	return s
}

// isWidened reports whether an int that a variable of device code is given becomes a scalar.
func (l *lowerer) isWidened(b *syntax.Binding) bool {
	return b.Widened || slices.ContainsFunc(b.WidenedBy, func(input *syntax.Binding) bool {
		return value.GivesScalars((&blanks{l: l}).value(l.frame.slots[input.Slot]))
	})
}

// unpack assigns to [a, b]. The result of size is padded with 1 or cut to fit.
func (l *lowerer) unpack(targets *syntax.ArrayLit, s symbol, isSize bool) {
	defer l.at(targets)()
	count := len(targets.Elems)
	var items []symbol
	_, isNumber := s.(number)
	switch results, isTuple := s.(*tuple); {
	case count == 0:
	case isTuple:
		if items = results.results; len(items) < count {
			l.failf("cannot assign %d results to %d targets", len(items), count)
		}
	case count == 1 && !isSize, isSize && isNumber:
		items = []symbol{s}
	default:
		problem := func(fill *blanks) error {
			return fmt.Errorf("cannot unpack %s into %d targets", fill.describe(s), count)
		}
		l.require(l.b.Bool(!isNumber && l.isData(s)), problem)
		if isSize {
			items = l.spread(s)
			break
		}
		l.require(l.b.Eq(l.count(l.extents(s)), l.b.Int(count)), problem)
		if t, ok := s.(tensor); ok {
			items = mapped(l.itemsOf(t, count), func(n number) symbol { return n })
		} else {
			items = l.spread(s)
		}
	}
	for i, target := range targets.Elems {
		if i < len(items) {
			l.store(target, items[i])
		} else {
			l.store(target, l.int(1))
		}
	}
}

// updater is the operator of a compound assignment.
type updater struct {
	op     syntax.Op
	fn     *numeric.Func
	assign *syntax.Assign
}

func (l *lowerer) combine(u *updater, old, operand symbol) symbol {
	defer l.at(u.assign)()
	return l.binary(u.op, u.fn, old, operand)
}

func (l *lowerer) compound(e *syntax.Assign) symbol {
	u, operand := &updater{e.Op, numeric.BinaryOperator(e.Op, e.Target, e.Value), e}, l.value(e.Value)
	switch target := e.Target.(type) {
	case *syntax.Index:
		defer l.at(target)()
		return l.modify(target, u, operand)
	case *syntax.Field:
		owner := l.value(target.X)
		defer l.at(target)()
		return l.updateField(target, owner, u, operand)
	}
	name := e.Target.(*syntax.Name)
	if output, ok := l.frame.slots[name.Binding.Slot].(*common); ok && output.memory != nil {
		return l.updateCommon(output, u, operand)
	}
	if l.taps != nil && l.taps.assign == e {
		return l.assignName(name, l.putOff(u, l.value(name).(tensor), operand))
	}
	return l.assignName(name, l.update(u, l.value(name), operand, true))
}

// update is combine, but works in place on an array that keeps its shape and type. A small one that only
// the variable being assigned refers to can be replaced instead.
func (l *lowerer) update(u *updater, old, operand symbol, rebinds bool) symbol {
	target, isArray := old.(tensor)
	if z, isLazy := old.(*lazy); isLazy {
		target = l.inMemory(z)
		old = target
	}
	s := l.combine(u, old, operand)
	result, givesArray := s.(tensor)
	if !isArray || !givesArray || isShort(old) || result.header().elem != target.header().elem || !l.keepsShape(target, result) {
		return s
	}
	if v, ok := target.(*small); ok && rebinds && l.holders(v, nil) == 1 && !v.origin.inMemory {
		return l.changed(v, l.itemsOf(result, len(v.items)))
	}
	a := l.inMemory(target)
	l.scatter(a, l.wholeOf(a.extents), result)
	return a
}

// keepsShape reports whether an operation on an array gave one of its shape.
func (l *lowerer) keepsShape(old, result tensor) bool {
	b, same := l.b, l.b.Bool(true)
	got := l.padded(result.header().extents, len(old.header().extents))
	for d, extent := range l.padded(old.header().extents, len(got)) {
		// What the broadcast has checked is not always known to the builder.
		if equal := b.Decide(b.Eq(extent, got[d])); !equal.IsTrue() {
			same = b.And(same, equal)
		}
	}
	return l.is(same, true)
}

// changed returns a small array as it is after a store.
func (l *lowerer) changed(v *small, items []number) *small {
	l.recall(v.lender)
	after := *v
	after.items, after.steps = items, nil
	return &after
}
