package interp

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/quasar/numeric"
	"github.com/blazar-lang/blazar/internal/quasar/syntax"
	"github.com/blazar-lang/blazar/internal/quasar/value"
	"github.com/blazar-lang/blazar/internal/source"
)

// gather reads the selected element, or a copy of the selected elements.
func (t *thread) gather(s *selection, from value.Value, mode syntax.Mode) value.Value {
	a := from.Array()
	if s.isElement() {
		switch position := t.position(s, mode); {
		case position >= 0:
			return from.Item(position)
		case a != nil:
			return value.Cast(value.Int(0), a.Elem())
		default:
			return value.Int(0)
		}
	}
	if start, count := s.run(); a == nil && count > 0 {
		return value.OfCell(from.Cell().Run(start, count))
	} else if count > 0 {
		result, size := t.newArray(s.at, a.Elem(), 1, count), a.Elem().Size()
		copy(array.Overwrite[uint8](result), array.Read[uint8](a)[start*size:])
		return value.OfArray(result)
	}
	var room [4]int
	var l layout
	shape := s.resultShape(room[:0])
	if a == nil {
		result, err := value.NewCell(from.Cell().Elem, shape...)
		if t.check(*s.at, err); len(result.Items) > 0 {
			t.locate(s, mode, &l)
			transfer(&l, from.Cell().Items, result.Items, reading)
		}
		return value.OfCell(result)
	}
	result := t.newArray(s.at, a.Elem(), shape...)
	if result.Len() > 0 {
		t.locate(s, mode, &l)
		transferElements(&l, a, result, reading)
	}
	return value.OfArray(result)
}

// scatter stores v in the selected elements.
func (t *thread) scatter(s *selection, into value.Value, mode syntax.Mode, v value.Value, overflow numeric.Overflow) {
	if s.isElement() {
		if position := t.position(s, mode); position >= 0 {
			t.setElement(s.at, into, position, v, overflow)
		}
		return
	}
	var room [4]int
	shape := s.resultShape(room[:0])
	count, err := array.Count(array.Uint8, shape)
	t.check(*s.at, err)
	fills := !v.IsIndexable() || into.Kind() == value.CellKind && v.Kind() != value.CellKind || v.Kind() == value.ArrayKind && v.Len() == 1
	if !fills && !sameApartFromOnes(v.Shape(), shape) && (count > 0 || v.Len() > 0) {
		t.failf(*s.at, "cannot store %s in a selection of size %s", value.Describe(v), array.FormatShape(shape))
	}
	if count == 0 {
		return
	}
	var l layout
	if c := into.Cell(); c != nil {
		items := []value.Value{v}
		if !fills {
			items = slices.Clone(v.Cell().Items)
		}
		for i, item := range items {
			items[i] = t.asItem(s.at, c, item)
		}
		t.locate(s, mode, &l)
		transfer(&l, c.Writable(), items, writing)
		return
	}
	a := into.Array()
	stored := t.asElements(s.at, a, v, overflow)
	t.locate(s, mode, &l)
	transferElements(&l, a, stored, writing)
}

func sameApartFromOnes(a, b []int) bool {
	for {
		for len(a) > 0 && a[0] == 1 {
			a = a[1:]
		}
		for len(b) > 0 && b[0] == 1 {
			b = b[1:]
		}
		if len(a) == 0 || len(b) == 0 || a[0] != b[0] {
			return len(a) == 0 && len(b) == 0
		}
		a, b = a[1:], b[1:]
	}
}

// asElements returns v as an array with the elements of target, and storage of its own.
func (t *thread) asElements(at *source.Span, target *array.Array, v value.Value, overflow numeric.Overflow) *array.Array {
	a := v.Array()
	var err error
	switch {
	case v.Kind() == value.CellKind:
		v, err = value.Convert(v, value.ArrayOf(value.NumberOf(target.Elem()), syntax.AnyExtent))
		a = v.Array()
	case a == nil:
		a = t.newArray(at, target.Elem(), 1)
		t.setElement(at, value.OfArray(a), 0, v, overflow)
	case a.Elem() != target.Elem():
		a, err = numeric.ConvertArray(a, target.Elem(), overflow)
	case a.Storage() == target.Storage():
		a = t.copyOf(a)
	}
	t.check(*at, err)
	return a
}

func (t *thread) asItem(at *source.Span, c *value.Cell, v value.Value) value.Value {
	if v.Kind() == value.NullKind || c.Elem.Kind == value.AnyType {
		return t.unshared(v)
	}
	v, err := value.Convert(t.unshared(v), c.Elem)
	t.check(*at, err)
	return v
}

func (t *thread) setElement(at *source.Span, into value.Value, position int, v value.Value, overflow numeric.Overflow) {
	a := into.Array()
	if a == nil {
		into.Cell().Writable()[position] = t.asItem(at, into.Cell(), v)
		return
	}
	if storesPlainly(a, v) {
		value.SetAt(a, position, v)
		return
	}
	n, ok := v.AsNumber()
	if !ok {
		t.failf(*at, "cannot store %s in one element of %s", value.Describe(v), value.Describe(into))
	}
	t.check(*at, numeric.Store(a, position, n.Number(), overflow))
}

// storesPlainly reports whether v is a number that cannot overflow an element of a.
func storesPlainly(a *array.Array, v value.Value) bool {
	return v.Elem() == a.Elem() || v.IsInt() && a.Elem().IsFloat()
}

type direction bool

const (
	reading direction = false
	writing direction = true
)

func transferElements(l *layout, whole, part *array.Array, way direction) {
	switch whole.Elem().Size() {
	case 1:
		transferAs[uint8](l, whole, part, way)
	case 2:
		transferAs[uint16](l, whole, part, way)
	case 4:
		transferAs[uint32](l, whole, part, way)
	case 8:
		transferAs[uint64](l, whole, part, way)
	default:
		transferAs[complex128](l, whole, part, way)
	}
}

func transferAs[T array.Number](l *layout, whole, part *array.Array, way direction) {
	if way == reading {
		transfer(l, array.Read[T](whole), array.Write[T](part), way)
	} else {
		transfer(l, array.Write[T](whole), array.Read[T](part), way)
	}
}

// transfer copies between the selected elements of whole and all those of part. A part of one element fills the selection.
func transfer[T any](l *layout, whole, part []T, way direction) {
	last, next, step := l.lists[l.rank-1], 0, min(1, len(part)-1)
	l.rows(0, 0, func(base int) {
		for _, offset := range last {
			switch position := base + offset; {
			case position < 0:
			case way == reading:
				part[next] = whole[position]
			default:
				whole[position] = part[next]
			}
			next += step
		}
	})
}
