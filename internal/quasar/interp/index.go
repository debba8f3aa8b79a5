package interp

import (
	"cmp"
	"slices"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/quasar/check"
	"github.com/blazar-lang/blazar/internal/quasar/numeric"
	"github.com/blazar-lang/blazar/internal/quasar/syntax"
	"github.com/blazar-lang/blazar/internal/quasar/value"
	"github.com/blazar-lang/blazar/internal/source"
)

// indexing is a compiled X[indices], to be read or written.
type indexing struct {
	*syntax.Index
	base    *operand   // of X, or if that is a field of its owner
	field   *fieldSite // X, if it is one
	indices []indexer
	plain   []*operand // the indices, if none is a colon, range or spread
	// mode, declared and slot describe the variable, if X is one. Otherwise slot is -1.
	mode        syntax.Mode
	declared    *annotation
	slot        int
	overflow    numeric.Overflow
	device      bool
	defaultMode syntax.Mode
	// In a function that is checked, these are the sites of the elements and of an array that is stored in them.
	checked, stored *check.Site
}

// indexer evaluates one index and pushes its axis, or axes, on the thread's stack.
type indexer func(*frame)

func (c *compiler) indexing(e *syntax.Index) *indexing {
	x := &indexing{Index: e, defaultMode: syntax.DefaultMode.In(c.Function), slot: -1, device: c.Device}
	if c.checked {
		x.checked, x.stored = c.checker.NewSite(e.At, e.X.Span().Text()), c.checker.NewSite(e.At, "the stored array")
	}
	if field, ok := e.X.(*syntax.Field); ok {
		x.base, x.field = c.operand(field.X), &fieldSite{Field: field}
	} else {
		x.base = c.operand(e.X)
	}
	if base, ok := e.X.(*syntax.Name); ok {
		x.mode, x.declared = base.Mode, c.annotation(base.Declared)
		if base.Binding.Scope == syntax.Local {
			x.slot = base.Binding.Slot
		}
		x.overflow = value.Overflow(base.Overflow)
	}
	for _, index := range e.Indices {
		x.indices = append(x.indices, c.indexer(x, index))
	}
	if len(x.plain) != len(x.indices) {
		x.plain = nil
	}
	return x
}

func (c *compiler) indexer(x *indexing, e syntax.Expr) indexer {
	at := e.Span()
	switch e := e.(type) {
	case *syntax.Colon:
		return func(f *frame) { f.t.axes = append(f.t.axes, axis{form: wholeAxis, step: 1}) }
	case *syntax.Range:
		first, firstIsLiteral := e.First.(*syntax.IntLit)
		if last, ok := e.Last.(*syntax.IntLit); ok && firstIsLiteral && e.Step == nil {
			a := axis{first: int(first.Value), step: 1, count: max(0, int(last.Value)-int(first.Value)+1)}
			return func(f *frame) { f.t.axes = append(f.t.axes, a) }
		}
		evaluate := c.rangeOf(e)
		return func(f *frame) {
			a := f.t.rangeAxis(&at, evaluate(f))
			f.t.axes = append(f.t.axes, a)
		}
	case *syntax.Spread:
		evaluate := c.expr(e.X)
		return func(f *frame) {
			for _, v := range f.t.spread(at, evaluate(f)) {
				f.t.pushAxis(&at, v)
			}
		}
	default:
		compile := c.operand
		if len(x.Indices) == 1 {
			compile = c.displaced
		}
		index := compile(e)
		x.plain = append(x.plain, index)
		return func(f *frame) { f.t.pushAxis(&at, index.in(f)) }
	}
}

// element evaluates the indices. If they are ints inside the array, as is usual, it returns the
// position. Otherwise it leaves their axes on the stack and returns -1.
func (x *indexing) element(f *frame, base value.Value) int {
	if len(x.plain) == 1 {
		return x.singleIndex(f.t, base, x.plain[0].in(f))
	}
	if !base.IsIndexable() || x.plain == nil || len(x.plain) > len(fewIndices{}) {
		for _, index := range x.indices {
			index(f)
		}
		return -1
	}
	var values fewIndices
	shape := base.Shape()
	position, inside := 0, len(x.plain) >= len(shape)
	for d, index := range x.plain {
		v, n := index.in(f), extent(shape, d)
		values[d], position, inside = v, position*n+v.Int(), inside && v.IsInt() && uint(v.Int()) < uint(n)
	}
	if inside {
		return position
	}
	for d, v := range values[:len(x.plain)] {
		at := x.Indices[d].Span()
		f.t.pushAxis(&at, v)
	}
	return -1
}

type fewIndices [4]value.Value

// singleIndex is element for one index, which may also be an ivec of coordinates.
func (x *indexing) singleIndex(t *thread, base, v value.Value) int {
	if v.IsInt() && uint(v.Int()) < uint(base.Len()) && base.IsIndexable() {
		return v.Int()
	}
	if p, a := v.Array(), base.Array(); p != nil && a != nil && p.Elem() == array.Int32 && p.Len() == len(a.Shape()) && a.Extent(0) > 1 {
		if position := positionOf(array.Read[int32](p), a.Shape()); position >= 0 {
			return position
		}
	}
	at := x.Indices[0].Span()
	t.pushAxis(&at, v)
	return -1
}

func positionOf(coordinates []int32, shape []int) (position int) {
	for d, i := range coordinates {
		if uint(i) >= uint(shape[d]) {
			return -1
		}
		position = position*shape[d] + int(i)
	}
	return position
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

// fieldOf returns the field that X is, with its access mode, which in a class is that of its declaration.
func (x *indexing) fieldOf(t *thread, owner value.Value) (value.Value, syntax.Mode) {
	v := x.field.read(t, owner)
	if o := owner.Object(); o != nil && o.Class != nil && x.field.index < len(o.Class.Types) {
		return v, o.Class.Types[x.field.index].Mode
	}
	return v, x.mode
}

// modeFor returns what becomes of an index outside the array, given the mode as the program has written it.
func (x *indexing) modeFor(written syntax.Mode, overwrites bool) syntax.Mode {
	mode := cmp.Or(written, x.defaultMode)
	if overwrites && mode != syntax.Checked {
		return syntax.Safe
	}
	return mode
}

func (c *compiler) index(e *syntax.Index) evaluator {
	x := c.indexing(e)
	return func(f *frame) value.Value {
		t, mark := f.t, len(f.t.axes)
		base, mode := x.base.in(f), x.mode
		if x.field != nil {
			base, mode = x.fieldOf(t, base)
		}
		if typ := base.Type(); typ != nil {
			return x.withElem(f, typ)
		}
		var position int
		if len(x.plain) != 1 || x.checked != nil {
			position = x.element(f, base)
		} else if i, c := x.plain[0].in(f), base.Cell(); c != nil && i.IsInt() && uint(i.Int()) < uint(len(c.Items)) {
			return c.Items[i.Int()]
		} else if base.Kind() == value.StringKind && i.IsInt() && uint(i.Int()) < uint(base.Characters()) {
			return base.Substring(i.Int(), 1)
		} else {
			position = x.singleIndex(t, base, i)
		}
		if position < 0 {
			v := x.read(f, base, mode, mark)
			t.dropAxes(mark)
			return v
		}
		if x.checked != nil {
			t.report(t.checker.Element(x.checked, base, position, check.Read))
		}
		return base.Item(position)
	}
}

func (x *indexing) read(f *frame, base value.Value, written syntax.Mode, mark int) (v value.Value) {
	if base.Kind() == value.StringKind {
		return x.substring(f, base, mark)
	}
	s := x.selection(f, base, mark)
	if x.checked != nil {
		x.checkSelection(f.t, &s, base, written, check.Read, func() {})
	}
	if v = f.t.gather(&s, base, x.modeFor(written, false)); x.device && base.Kind() == value.ArrayKind {
		return shortIfItFits(v)
	}
	return v
}

func (x *indexing) substring(f *frame, text value.Value, mark int) value.Value {
	if axes := f.t.axes[mark:]; len(axes) == 1 && axes[0].isRunIn(text.Len()) {
		return text.Substring(axes[0].first, axes[0].count)
	}
	runes := []rune(text.Text())
	codes := f.t.newArray(&x.At, array.Int32, len(runes))
	copy(array.Overwrite[rune](codes), runes)
	chosen := x.read(f, value.OfArray(codes), syntax.Checked, mark)
	if chosen.IsNumber() {
		return value.String(string(rune(chosen.Int())))
	}
	return value.String(string(array.Read[rune](chosen.Array())))
}

// withElem evaluates vec[T] and Box[T].
func (x *indexing) withElem(f *frame, typ *value.Type) value.Value {
	args := make([]value.Value, len(x.Indices))
	for i, index := range x.plain {
		args[i] = index.in(f)
	}
	result, err := typ.With(args)
	f.t.check(x.At, err)
	return value.OfType(result)
}

// modify evaluates X and the indices, and stores the operand, or with an operator combines it with what is there.
func (x *indexing) modify(f *frame, o *operator, operand value.Value) value.Value {
	t, mark := f.t, len(f.t.axes)
	base, mode := x.base.in(f), x.mode
	if x.field != nil {
		base, mode = x.fieldOf(t, base)
	}
	if base.IsShort() { // a value: the variable gets a changed copy
		changed := t.copyOf(base.Array())
		if x.checked != nil {
			t.checker.Copied(base.Array(), changed)
		}
		base = value.Short(changed)
	}
	v, position := operand, 0
	if len(x.plain) != 1 {
		position = x.element(f, base)
	} else if i, c := x.plain[0].in(f), base.Cell(); c != nil && i.IsInt() && uint(i.Int()) < uint(len(c.Items)) &&
		o == nil && c.Elem.Kind == value.AnyType && !x.device && x.checked == nil {
		c.Writable()[i.Int()] = v
		return v
	} else {
		position = x.singleIndex(t, base, i)
	}
	if position < 0 {
		v = x.modifySelection(f, base, mode, mark, o, operand)
	} else {
		if o != nil {
			v = t.update(o, base.Item(position), operand)
		}
		if x.checked != nil {
			x.checkStore(t, base, position, o, v)
		} else {
			t.setElement(&x.At, base, position, v, x.overflow)
		}
	}
	if base.IsShort() && x.slot >= 0 {
		f.Slots[x.slot] = base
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

func (c *compiler) storeIndex(e *syntax.Index) storer {
	x := c.indexing(e)
	return func(f *frame, v value.Value) value.Value { return x.modify(f, nil, v) }
}

// reshapedLike gives v the shape of a selection if they differ only in extents of 1.
func reshapedLike(selected, v value.Value) value.Value {
	if a := v.Array(); a != nil && selected.Array() != nil && !slices.Equal(a.Shape(), selected.Shape()) && sameApartFromOnes(a.Shape(), selected.Shape()) {
		return value.OfArray(array.Over(a.Storage(), a.Elem(), selected.Shape()...))
	}
	return v
}
