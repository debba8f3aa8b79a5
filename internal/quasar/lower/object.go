package lower

import (
	"fmt"
	"slices"

	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/quasar/syntax"
	"github.com/blazar-lang/blazar/internal/quasar/value"
	"github.com/blazar-lang/blazar/internal/source"
)

// fieldType returns the declared type of a field, or nil.
func (l *lowerer) fieldType(owner symbol, name string) *value.Type {
	if o := (&blanks{l: l}).value(owner).Object(); o != nil {
		return o.FieldType(name)
	}
	return nil
}

func (l *lowerer) field(e *syntax.Field, owner symbol) symbol {
	s := l.findField(e, owner)
	if s == nil {
		l.fail(missingField(e, owner))
	}
	return s
}

// findField returns nil if there is no such field.
func (l *lowerer) findField(e *syntax.Field, owner symbol) symbol {
	switch o := owner.(type) {
	case *record:
		if i := slices.Index(o.class.Names, e.Name); i >= 0 {
			return o.fields[i]
		}
	case boxedObject:
		if i := slices.Index(o.layout.Names, e.Name); i >= 0 {
			l.require(o.present, missingField(e, constant{value.Null}))
			return l.loadFromBox(l.fieldWords(o, i), o.layout, i)
		}
	case *Input:
		if o.Kind == value.ObjectKind || o.Kind == value.HostKind {
			l.readsFields = true
			return l.read(l.input(o, step{origin: FromField, name: e.Name}))
		}
	}
	return nil
}

func missingField(e *syntax.Field, owner symbol) func(*blanks) error {
	return func(fill *blanks) error {
		at, v := e.At, fill.value(owner)
		at.Start = at.End - int32(len(e.Name))
		d := source.Errorf(at, "%s has no field `%s`", value.Describe(v), e.Name)
		if o := v.Object(); o != nil {
			d.Suggestion = source.Suggest(e.Name, o.Names)
		}
		return d
	}
}

// storesFields notes that objects with a layout have an identity that matters, so each lives in one box.
func (l *lowerer) storesFields(layout *Layout) {
	if l.useBoxes(); !layout.stored {
		layout.stored, l.restart = true, true
		l.startOver()
	}
}

// writableField returns the box of an object and the number of a field that the program may assign.
func (l *lowerer) writableField(e *syntax.Field, owner symbol) (boxedObject, int) {
	v := (&blanks{l: l}).value(owner)
	o := v.Object()
	switch {
	case v.Kind() == value.HostKind:
		l.refuse("it sets a field of %s", value.Describe(v))
	case o == nil || o.Class != nil && o.Class.Def.Kind != syntax.DynamicClass && o.FieldType(e.Name) == nil:
		l.fail(missingField(e, owner))
	case o.Class != nil && o.Class.Def.Kind == syntax.ImmutableClass:
		l.must(source.Errorf(e.At, "cannot change a field of %s, which is immutable", value.Describe(v)).
			Note(o.Class.Def.Name.At, "declare it as a `mutable class` to allow that"))
	case !slices.Contains(o.Names, e.Name):
		l.refuse("it adds the field `%s`", e.Name)
	}
	layout := l.objectLayout(o.Class, o.Names)
	l.storesFields(layout)
	l.calling.WritesBoxes = true
	box := l.boxOf(owner, layout)
	l.require(box.present, missingField(e, constant{value.Null}))
	return box, slices.Index(o.Names, e.Name)
}

func (l *lowerer) setField(e *syntax.Field, owner, s symbol) symbol {
	box, i := l.writableField(e, owner)
	s = l.asField(l.fieldType(owner, e.Name), e.Name, s)
	l.storeInBox(l.fieldWords(box, i), box.layout, i, s)
	return s
}

func (l *lowerer) updateField(e *syntax.Field, owner symbol, u *updater, operand symbol) symbol {
	box, _ := l.writableField(e, owner)
	if l.parallel != nil && box.buffer.Op != ir.OpAlloc {
		l.revise(&l.parallel.inOrder) // other threads may have the same object
	}
	old := l.field(e, owner)
	if updated := l.update(u, old, operand, false); updated != old {
		return l.setField(e, owner, updated)
	}
	return old
}

func (l *lowerer) asField(declared *value.Type, name string, s symbol) symbol {
	if s = l.unshared(s); declared == nil {
		return s
	}
	return l.convert(s, declared, func(err error) error { return fmt.Errorf("field `%s`: %w", name, err) })
}

func (l *lowerer) newObject(class *value.Class, fields []symbol) symbol {
	o := &record{class, keep(fields)}
	// One that refers to another of its class may be the start of a chain of any length.
	links := slices.ContainsFunc(fields, func(field symbol) bool { other, ok := field.(*record); return ok && other.class == class })
	if layout := l.objectLayout(class, class.Names); layout.stored || links {
		return l.boxOf(o, layout)
	}
	return o
}

func (l *lowerer) instantiate(class *value.Class, args arguments) symbol {
	namesFields := args.names != nil && !slices.ContainsFunc(args.names, func(name string) bool { return !slices.Contains(class.Names, name) })
	if declared := class.Declared(); declared.Constructors.IsDefined() && !namesFields {
		// A constructor builds its result with the default one, which it cannot hide from itself.
		constructors := l.candidates(l.known(declared.Constructors, class.Def.Name.At.String()))
		if best := l.chooseOverload(constructors, args, value.Truncating); best.fits && best.fn != l.frame.fn {
			return l.run(best, args)
		}
	}
	positional := len(args.values) - len(args.names)
	if positional > len(class.Names) {
		l.failf("%s has %d fields, but got %d", class.Def.Name.Text, len(class.Names), positional)
	}
	fields := make([]symbol, len(class.Names))
	for k, name := range slices.Concat(class.Names[:positional], args.names) {
		i := slices.Index(class.Names, name)
		if i < 0 && class.Def.Kind == syntax.DynamicClass {
			l.refuse("it adds the field `%s`", name)
		} else if i < 0 {
			l.failf("%s has no field `%s`", class.Def.Name.Text, name)
		}
		fields[i] = l.asField(class.Types[i], name, args.values[k])
	}
	for i, given := range fields {
		if given == nil {
			fields[i] = l.zero(class.Types[i], 1)
		}
	}
	return l.newObject(class, fields)
}

// cellOffset returns the position of the one element that is selected from a cell array, or -1 for none.
func (l *lowerer) cellOffset(s *selection) *ir.Value {
	if s.shape != nil {
		l.refuse("it takes a slice of a cell array")
	}
	indices, valid := l.locate(s, nil)
	return l.b.Select(l.b.Decide(valid), l.offsetOf(&position{indices: indices}, s.extents), l.b.Int(-1))
}

// item returns the element of a cell array at a position. One outside reads as zero.
func (l *lowerer) item(cell symbol, offset *ir.Value) symbol {
	l.wantConstant(offset)
	switch c := cell.(type) {
	case *list:
		return l.itemOfList(c.items, offset)
	case *Input:
		_, fixed := constantShape(l.extents(c))
		if items := c.sample.Cell().Items; fixed && !offset.IsConst() && len(items) > 0 && items[0].Kind() == value.FunctionKind {
			return l.itemOfList(l.spread(c), offset) // a box cannot hold different functions
		}
		if offset.IsConst() && offset.Int >= 0 && (fixed || l.is(l.b.Lt(offset, l.count(l.extents(c))), true)) {
			return l.read(l.input(c, step{origin: FromItem, index: int(offset.Int)}))
		}
	}
	box := l.cellInBox(cell)
	return l.loadFromBox(l.itemWords(box, offset), box.layout, 0)
}

func (l *lowerer) itemOfList(items []symbol, offset *ir.Value) symbol {
	switch {
	case offset.IsConst() && (offset.Int < 0 || offset.Int >= int64(len(items))), len(items) == 0:
		return l.int(0)
	case offset.IsConst():
		return l.read(items[offset.Int])
	}
	return l.either(items, offset, func(item symbol) symbol { return item })
}

func (l *lowerer) cellInBox(s symbol) *boxedCell {
	if in, ok := s.(*Input); ok && in.Kind == value.CellKind {
		l.useBoxes()
		l.needBox(in)
	}
	box, ok := s.(*boxedCell)
	if !ok {
		l.refuse("it loops over or changes %s that it has made", l.formOf(s))
	}
	return box
}

func (l *lowerer) modifyItem(cell symbol, offset *ir.Value, u *updater, operand symbol) symbol {
	if made, ok := cell.(*list); ok {
		return l.storeInList(made, offset, u, operand)
	}
	if l.useBoxes(); !l.boxesCells {
		l.boxesCells, l.restart = true, true
		l.startOver()
	}
	box := l.cellInBox(cell)
	if l.calling.WritesBoxes = true; u != nil {
		if l.parallel != nil {
			l.revise(&l.parallel.inOrder)
		}
		old := l.item(box, offset)
		if operand = l.update(u, old, operand, false); operand == old {
			return old
		}
	}
	stored := l.unshared(operand)
	if !isNull(stored) {
		stored = l.convert(stored, box.layout.Elem, nil)
	}
	l.storeInBox(l.itemWords(box, offset), box.layout, 0, stored)
	return operand
}

// construct calls a type.
func (l *lowerer) construct(t *value.Type, args arguments) symbol {
	count := len(args.values)
	switch l.must(t.Err); {
	case t.Kind == value.ClassType:
		return l.instantiate(t.Class, args)
	case t.Kind == value.ObjectType && count == len(args.names):
		l.refuse("it makes an object()")
	case args.names != nil:
		l.failf("%s takes no named arguments", t)
	case t.Kind == value.ArrayType:
		s := l.constructArray(t, args.values)
		if l.isDevice() && t.IsShort() {
			return l.shortOf(s.(tensor))
		}
		return s
	case count == 1 && t.Kind == value.StringType:
		return l.joinText(args.values)
	case count == 1 && t.Kind == value.NumberType:
		if a, ok := args.values[0].(tensor); ok && (t.Number.IsComplex() || !a.header().elem.IsComplex()) {
			return l.converted(a, t.Number, value.Overflow(t.Mode))
		} else if ok || l.isCell(args.values[0]) {
			t = value.ArrayOf(t, syntax.AnyExtent)
		}
		return l.convert(args.values[0], t, nil)
	}
	l.failf("cannot call the type %s with %s", t, value.CountOfArguments(count, count))
	return nil
}

func (l *lowerer) constructArray(t *value.Type, args []symbol) symbol {
	switch {
	case len(args) == 0:
		return l.zero(t, 0)
	case t.IsShort(): // the arguments are its elements
		return l.convert(l.arrayOf(args, 0, true), t, nil)
	default:
		return l.newArrayOf(t.Elem, l.dims("", args))
	}
}

// wordOf returns the handle of a buffer, or 0 if it is not present.
func (l *lowerer) wordOf(buffer, present *ir.Value) *ir.Value {
	return l.b.If(present,
		func() []*ir.Value { return []*ir.Value{l.b.Handle(buffer)} },
		func() []*ir.Value { return []*ir.Value{l.b.Zero(ir.I64)} })[0]
}
