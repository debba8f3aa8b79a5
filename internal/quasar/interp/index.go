package interp

import (
	"cmp"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/quasar/check"
	"github.com/blazar-lang/blazar/internal/quasar/numeric"
	"github.com/blazar-lang/blazar/internal/quasar/syntax"
	"github.com/blazar-lang/blazar/internal/quasar/value"
	"github.com/blazar-lang/blazar/internal/source"
)

// indexing is a compiled X[indices], to be read or written. Its operands are X, the parts of the indices, and if X is a
// field its owner.
type indexing struct {
	*syntax.Index
	field *syntax.Field // X, if it is one
	// isPlain says that each index is one operand. Displacement is set if the only one is pos + [i, j], in device code,
	// whose operands are pos, i and j: so a stencil allocates nothing.
	isPlain      bool
	displacement *operator
	// mode, declared and variable describe X, if it is a variable.
	mode        syntax.Mode
	declared    *annotation
	variable    place
	overflow    numeric.Overflow
	device      bool
	defaultMode syntax.Mode
	// In a function that is checked, these are the sites of the elements and of an array that is stored in them.
	checked, stored *check.Site
}

// indexing compiles the operands, and holds their temporaries.
func (c *compiler) indexing(e *syntax.Index) (*indexing, []operand) {
	x := &indexing{Index: e, isPlain: true, defaultMode: syntax.DefaultMode.In(c.Function), variable: nowhere, device: c.Device}
	if c.checked {
		x.checked, x.stored = c.checker.NewSite(e.At, e.X.Span().Text()), c.checker.NewSite(e.At, "the stored array")
	}
	if base, ok := e.X.(*syntax.Name); ok {
		if x.mode, x.declared, x.overflow = base.Mode, c.annotation(base.Declared), value.Overflow(base.Overflow); base.Binding.Scope == syntax.Local {
			x.variable = placeOf(base.Binding)
		}
	}
	var operands, owner []operand
	if x.field, _ = e.X.(*syntax.Field); x.field != nil {
		owner = c.operands(x.field.X)
		c.field(x.field, c.temporary(), owner[0])
		operands = append(operands, c.hold(e.X))
	} else {
		operands = c.operands(e.X)
	}
	for _, index := range e.Indices {
		parts := c.partsOf(x, index)
		x.isPlain = x.isPlain && len(parts) == 1 && parts[0] == index
		operands = append(operands, c.operands(parts...)...)
	}
	return x, append(operands, owner...)
}

func (c *compiler) partsOf(x *indexing, index syntax.Expr) []syntax.Expr {
	switch index := index.(type) {
	case *syntax.Colon:
		return nil
	case *syntax.Range:
		return boundsOf(index)
	case *syntax.Spread:
		return []syntax.Expr{index.X}
	case *syntax.Binary:
		if offset, ok := index.Y.(*syntax.ArrayLit); ok && c.Device && len(x.Indices) == 1 && (index.Op == syntax.Add || index.Op == syntax.Sub) {
			x.displacement = c.operator(index, index.Op, numeric.Operator(index.Op))
			return append([]syntax.Expr{index.X}, offset.Elems...)
		}
	}
	return []syntax.Expr{index}
}

// opcode returns the quick way for one plain index or two, if the access has that.
func (x *indexing) opcode(one, two opcode) opcode {
	switch {
	case !x.isPlain || x.checked != nil || len(x.Indices) > 2:
		return opGeneral
	case len(x.Indices) == 1:
		return one
	default:
		return two
	}
}

// split returns X, the parts of the indices, and the access mode that the program has written. That of a field of
// a class is in its declaration.
func (x *indexing) split(operands []value.Value) (base value.Value, parts []value.Value, mode syntax.Mode) {
	if x.field == nil {
		return operands[0], operands[1:], x.mode
	}
	last := len(operands) - 1
	if o := operands[last].Object(); o != nil {
		if declared := o.FieldType(x.field.Name); declared != nil {
			mode = declared.Mode
		}
	}
	return operands[0], operands[1:last], mode
}

// element returns the position that the indices give, if they are ints inside the array, as is usual. Otherwise it
// pushes their axes on the thread's stack and returns -1.
func (x *indexing) element(t *thread, base value.Value, parts []value.Value) int {
	position := -1
	switch {
	case !base.IsIndexable():
	case x.displacement != nil:
		position = displaced(base, parts[0], parts[1:], x.displacement.op)
	case !x.isPlain:
	case len(parts) > 1:
		position = positionOf(base.Shape(), parts)
	case parts[0].IsInt() && uint(parts[0].Int()) < uint(base.Len()):
		position = parts[0].Int()
	default:
		position = displaced(base, parts[0], nil, syntax.Add)
	}
	if position < 0 {
		x.pushAxes(t, parts)
	}
	return position
}

func positionOf(shape []int, indices []value.Value) (position int) {
	for d, i := range indices {
		n := extent(shape, d)
		if !i.IsInt() || uint(i.Int()) >= uint(n) || len(indices) < len(shape) {
			return -1
		}
		position = position*n + i.Int()
	}
	return position
}

// displaced is positionOf for an ivec of coordinates, to which steps are added, or from which they are subtracted, if there are any.
func displaced(base, origin value.Value, steps []value.Value, op syntax.Op) (position int) {
	shape, point := base.Shape(), origin.Array()
	if point == nil || point.Elem() != array.Int32 || point.Len() != len(shape) || shape[0] == 1 || steps != nil && (len(steps) != len(shape) || !origin.IsShort()) {
		return -1
	}
	for d, coordinate := range array.Read[int32](point) {
		i := int(coordinate)
		switch {
		case steps == nil:
		case !steps[d].IsInt():
			return -1
		case op == syntax.Add:
			i += steps[d].Int()
		default:
			i -= steps[d].Int()
		}
		if uint(i) >= uint(shape[d]) {
			return -1
		}
		position = position*shape[d] + i
	}
	return position
}

func (x *indexing) pushAxes(t *thread, parts []value.Value) {
	if o := x.displacement; o != nil {
		offset := x.Indices[0].(*syntax.Binary).Y.(*syntax.ArrayLit)
		t.pushAxis(x.Indices[0], t.binary(o, parts[0], shortIfItFits(t.arrayOf(&offset.At, parts[1:], levelsIn(offset), true))))
		return
	}
	for _, index := range x.Indices {
		used := 1
		switch index := index.(type) {
		case *syntax.Colon:
			t.axes, used = append(t.axes, axis{form: wholeAxis, step: 1}), 0
		case *syntax.Range:
			a := t.rangeAxis(&index.At, t.rangeOf(index, parts))
			if t.axes, used = append(t.axes, a), 2; index.Step != nil {
				used++
			}
		case *syntax.Spread:
			for _, v := range t.spread(index.At, parts[0]) {
				t.pushAxis(index, v)
			}
		default:
			t.pushAxis(index, parts[0])
		}
		parts = parts[used:]
	}
}

// selection interprets the axes above mark. They stay on the stack.
func (x *indexing) selection(f *frame, base value.Value, mark int) selection {
	t := f.t
	if !base.IsIndexable() {
		d := source.Errorf(x.At, "cannot index %s", value.Describe(base))
		switch base.Kind() {
		case value.FunctionKind:
			d = d.Note(source.Span{}, "functions are called with ( )")
		case value.StringKind:
			d.Message = "a string cannot be changed"
		}
		t.fail(d)
	}
	s := selection{at: &x.At, extents: base.Shape(), axes: t.axes[mark:]}
	if len(s.axes) != 1 {
		return s
	}
	only, isColumn := s.axes[0], len(s.extents) == 2 && s.extents[1] == 1 && s.extents[0] != 1
	isVec := value.Rank(s.extents) == 1 && (x.declared == nil || x.declared.in(f).Rank <= 1)
	isPoint := only.form == listAxis && (!isColumn || only.count <= 3) || only.form == rangeAxis && value.Rank(s.extents) > 1 && !isColumn
	if isPoint && !isVec && only.count > 0 && only.count <= syntax.MaxRank {
		t.axes = t.axes[:mark]
		for k := range only.count {
			t.axes = append(t.axes, axis{form: singleAxis, first: only.at(k), count: 1})
		}
		s.axes = t.axes[mark:]
		return s
	}
	s.linear = true
	if only.form == listAxis && !isColumn {
		s.shape = only.list.Shape()
	} else if only.form != singleAxis && isColumn {
		s.shape = []int{only.countIn(base.Len()), 1}
	}
	return s
}

// modeFor returns what becomes of an index outside the array, given the mode as the program has written it.
func (x *indexing) modeFor(written syntax.Mode, overwrites bool) syntax.Mode {
	mode := cmp.Or(written, x.defaultMode)
	if overwrites && mode != syntax.Checked {
		return syntax.Safe
	}
	return mode
}
