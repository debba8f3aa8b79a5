package lower

import (
	"errors"
	"slices"

	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/quasar/syntax"
	"github.com/blazar-lang/blazar/internal/quasar/value"
)

// typeOf looks up the names in an annotation of the current function.
func (l *lowerer) typeOf(written *syntax.Type) *value.Type {
	t, err := value.EvalType(written, l.typeSlots(l.frame.slots, nil, written), l.Scalar)
	l.must(err)
	return t
}

// typeSlots adds to values the variables that an annotation names. It allocates them if it must.
func (l *lowerer) typeSlots(slots []symbol, values []value.Value, written *syntax.Type) []value.Value {
	if written == nil {
		return values
	}
	if name := written.Name; name != nil && name.Binding != nil && name.Binding.Scope == syntax.Local {
		if values == nil {
			values = make([]value.Value, len(slots))
		}
		if s := l.read(slots[name.Binding.Slot]); s != nil {
			values[name.Binding.Slot] = l.specimen(s)
		}
	}
	for _, part := range append(slices.Clip(written.Args), written.Pointee) {
		values = l.typeSlots(slots, values, part)
	}
	return values
}

// declared converts a value to an annotation. Explain, if not nil, adds to the error.
func (l *lowerer) declared(s symbol, written *syntax.Type, explain func(error) error) symbol {
	t := l.typeOf(written)
	if s = l.convert(s, t, explain); l.isDevice() && t.IsShort() {
		return l.shortOf(s.(tensor))
	}
	return s
}

// convert is value.Convert.
func (l *lowerer) convert(s symbol, t *value.Type, explain func(error) error) symbol {
	mismatch := func(fill *blanks) error {
		err := value.Mismatch(t, fill.describe(s))
		if explain != nil {
			return explain(err)
		}
		return err
	}
	if explain != nil && (t.Mode == syntax.Checked || t.Elem != nil && t.Elem.Mode == syntax.Checked) {
		defer l.explainOverflows(len(l.b.Block().Values), explain)
	}
	a, isArray := s.(tensor)
	switch {
	case t.Kind == value.AnyType:
		return s
	case t.Kind == value.NumberType:
		n := l.requireNumber(s, mismatch)
		l.require(l.b.Bool(t.Number.IsComplex() || !n.Elem.IsComplex()), mismatch)
		return l.castWith(n, t.Number, value.Overflow(t.Mode))
	case t.Kind == value.ArrayType && isArray:
		return l.convertArray(a, t, mismatch)
	case t.Kind == value.ArrayType && l.isCell(s):
		return l.convertCell(s, t, mismatch)
	}
	if box, ok := s.(boxedObject); ok && value.Fit(value.Null, t) >= value.Misfit {
		l.require(box.present, func(fill *blanks) error { s = constant{value.Null}; return mismatch(fill) })
		s = box
	}
	l.require(l.b.Bool(value.Fit((&blanks{l: l}).value(s), t) < value.Misfit), mismatch)
	return s
}

// explainOverflows rewords the checks that package numeric has emitted since the block had so many operations.
func (l *lowerer) explainOverflows(first int, explain func(error) error) {
	for v := range l.emittedSince(first) {
		if pieces, ok := v.Aux.([]string); ok && v.Op == ir.OpCheck && pieces[0] == "" {
			v.Aux = append([]string{messageOf(explain(errors.New("")))}, pieces[1:]...)
		}
	}
}

// requireNumber returns a number, or the element of an array that must have only one.
func (l *lowerer) requireNumber(s symbol, problem func(*blanks) error) number {
	if n, ok := s.(number); ok {
		return n
	}
	t, ok := s.(tensor)
	if !ok {
		l.fail(problem)
	}
	l.require(l.areOnes(t.header().extents), problem)
	return l.element(l.current(t), &position{indices: l.ints(make([]int, len(t.header().extents)))})
}

func (l *lowerer) convertArray(a tensor, t *value.Type, mismatch func(*blanks) error) symbol {
	a = l.withShapeOf(a, t, mismatch)
	switch elem := a.header().elem; {
	case t.Elem.Kind == value.AnyType, t.Elem.Number == elem:
		return a
	case t.Elem.Kind != value.NumberType:
		l.refuse("it converts an array to a cell array")
	case elem.IsComplex() && !t.Elem.Number.IsComplex():
		l.fail(mismatch)
	}
	return l.converted(a, t.Elem.Number, value.Overflow(t.Elem.Mode))
}

// withShapeOf requires the rank and the extents of a type, and returns the array with those as constants.
func (l *lowerer) withShapeOf(a tensor, t *value.Type, mismatch func(*blanks) error) tensor {
	fits, extents := l.shapeFits(a.header().extents, t)
	truth, known := l.decide(fits)
	if known {
		fits = l.b.Bool(truth)
	}
	if l.require(fits, mismatch); slices.Equal(extents, a.header().extents) {
		return a
	}
	reshaped := *l.inMemory(a)
	if reshaped.extents = extents; !known {
		reshaped.buffer = l.b.Pin(reshaped.buffer)
	}
	return &reshaped
}

// shapeFits returns whether extents suit an array type, and what they are if they do.
func (l *lowerer) shapeFits(extents []*ir.Value, t *value.Type) (*ir.Value, []*ir.Value) {
	wanted := slices.Clone(t.Extents)
	if t.Rank == syntax.AnyExtent {
		return l.b.Bool(true), extents
	}
	if wanted == nil {
		wanted = slices.Repeat([]int{syntax.AnyExtent}, t.Rank)
	}
	if t.Rank == 1 {
		wanted = []int{1, wanted[0]}
	}
	fits, fitted := l.b.Bool(true), slices.Clone(l.padded(extents, len(wanted)))
	for d, extent := range fitted {
		want := 1
		if d < len(wanted) {
			want = wanted[d]
		}
		if want != syntax.AnyExtent {
			fits, fitted[d] = l.b.And(fits, l.b.Eq(extent, l.b.Int(want))), l.b.Int(want)
		}
	}
	return fits, l.normalised(fitted)
}

// convertCell accepts a cell array as it is. The types of its elements are dealt with as they are read.
func (l *lowerer) convertCell(s symbol, t *value.Type, mismatch func(*blanks) error) symbol {
	fits, _ := l.shapeFits(l.extents(s), t)
	l.require(fits, mismatch)
	unchanged := t.Elem.Kind == value.AnyType
	switch c := s.(type) {
	case *boxedCell:
		unchanged = unchanged || c.layout.Elem.Equal(t.Elem) || l.holdsOnly(c.layout, t.Elem)
	case *Input:
		if unchanged = unchanged || c.CellElem.Equal(t.Elem); !unchanged && t.Elem.Kind != value.NumberType {
			l.needBox(c) // whose layout vouches for every element
		}
	case *list:
		unchanged = unchanged || t.Elem.Kind != value.NumberType &&
			!slices.ContainsFunc(c.items, func(item symbol) bool { return l.convert(item, t.Elem, nil) != item })
	}
	if !unchanged {
		l.refuse("it converts the elements of a cell array")
	}
	return s
}

// holdsOnly reports whether the elements of the cell arrays with a layout need no conversion to a type.
func (l *lowerer) holdsOnly(layout *Layout, t *value.Type) bool {
	switch f := layout.Forms[0]; {
	case f == nil:
		return true
	case f.Kind == ArrayForm:
		return t.Kind == value.ArrayType && t.Elem.Number == f.Elem && (t.Rank == syntax.AnyExtent || value.Rank(f.Shape) <= t.Rank)
	case f.Kind == CellBoxForm:
		return t.Kind == value.ArrayType && (t.Elem.Kind == value.AnyType || l.holdsOnly(f.Layout, t.Elem))
	default:
		return f.Kind == ObjectBoxForm && f.Layout.Class == t.Class
	}
}

// zero is value.Zero.
func (l *lowerer) zero(t *value.Type, depth int) symbol {
	switch {
	case t.Kind == value.ArrayType && t.IsFixed():
		return l.newArrayOf(t.Elem, l.ints(t.Extents))
	case t.Kind == value.ArrayType:
		return l.newArrayOf(t.Elem, l.ints([]int{0}))
	case t.Kind == value.ClassType && !t.Pointer && (depth == 0 || t.Class.Def.Kind != syntax.DynamicClass):
		if depth == 0 {
			_, err := value.Zero(t)
			l.must(err)
		}
		return l.newObject(t.Class, mapped(t.Class.Types, func(field *value.Type) symbol { return l.zero(field, depth+1) }))
	case t.Kind == value.ClassType:
		return constant{value.Null}
	}
	v, err := value.Zero(t)
	l.must(err)
	return l.known(v, "")
}

// unshared turns a short vector, which is a value, into an array that can be referred to.
func (l *lowerer) unshared(s symbol) symbol {
	switch s := s.(type) {
	case *small:
		if s.short {
			return l.newSmall(s.arrayHeader, s.items)
		}
	case *tuple:
		return &tuple{mapped(s.results, l.unshared)}
	}
	return s
}

// extents returns the size of any value.
func (l *lowerer) extents(s symbol) []*ir.Value {
	switch s := s.(type) {
	case tensor:
		return s.header().extents
	case *boxedCell:
		return s.extents
	case *Input:
		if s.Kind == value.CellKind {
			return mapped(s.Parts, l.partOf(ir.I32))
		}
	}
	if _, isConstant := s.(constant); !isConstant && l.formOf(s).isString() {
		l.refuse("it needs the length of a string that changes")
	}
	return l.ints((&blanks{l: l}).value(s).Shape())
}
