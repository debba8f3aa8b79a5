package interp

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/quasar/syntax"
	"github.com/blazar-lang/blazar/internal/quasar/value"
)

// updating is a compound assignment, with its operator.
type updating struct {
	*syntax.Assign
	operator *operator
}

// storeIndex is compiler.store for X[indices]. Update is nil for a plain assignment.
func (c *compiler) storeIndex(update *updating, target *syntax.Index, result place, stored operand, free place) {
	x, operands := c.indexing(target)
	operands, c.free = append([]operand{stored}, operands...), free
	op, run := x.opcode(opSetItem, opSetElement), func(f *frame, all []value.Value) value.Value { return x.store(f, nil, all[0], all[1:]) }
	if update != nil {
		run = c.checking(update.Assign, operands, func(f *frame, all []value.Value) value.Value { return x.store(f, update.operator, all[0], all[1:]) })
	}
	if update != nil || result != nowhere {
		op = opGeneral
	}
	c.emit(target, op, result, operands, run)
}

// store stores v, or with an operator combines it with what is there.
func (x *indexing) store(f *frame, o *operator, v value.Value, operands []value.Value) value.Value {
	t, mark := f.t, len(f.t.axes)
	base, parts, mode := x.split(operands)
	if base.IsShort() { // a value: the variable gets a changed copy
		changed := t.copyOf(base.Array())
		if x.checked != nil {
			t.checker.Copied(base.Array(), changed)
		}
		base = value.Short(changed)
	}
	if position := x.element(t, base, parts); position < 0 {
		v = x.modifySelection(f, base, mode, mark, o, v)
	} else {
		if o != nil {
			v = t.update(o, base.Item(position), v)
		}
		if x.checked != nil {
			x.checkStore(t, base, position, o, v)
		} else {
			t.setElement(&x.At, base, position, v, x.overflow)
		}
	}
	if base.IsShort() && x.variable != nowhere {
		*f.at(x.variable) = base
	}
	return v
}

// modifySelection is modify for the axes above mark.
func (x *indexing) modifySelection(f *frame, base value.Value, written syntax.Mode, mark int, o *operator, v value.Value) value.Value {
	t, s, mode := f.t, x.selection(f, base, mark), x.modeFor(written, o == nil)
	work := func() {
		if o != nil {
			old := t.gather(&s, base, mode)
			v = t.update(o, old, reshapedLike(old, v))
		}
		t.scatter(&s, base, mode, v, x.overflow)
	}
	if x.checked == nil {
		work()
	} else {
		if base.Kind() == value.ArrayKind && v.Kind() == value.ArrayKind {
			t.report(t.checker.Whole(x.stored, v))
		}
		x.checkSelection(t, &s, base, written, accessOf(o), work)
	}
	t.dropAxes(mark)
	return v
}

// reshapedLike gives v the shape of a selection if they differ only in extents of 1.
func reshapedLike(selected, v value.Value) value.Value {
	if a := v.Array(); a != nil && selected.Array() != nil && !slices.Equal(a.Shape(), selected.Shape()) && sameApartFromOnes(a.Shape(), selected.Shape()) {
		return value.OfArray(array.Over(a.Storage(), a.Elem(), selected.Shape()...))
	}
	return v
}
