package lower

import (
	"fmt"
	"slices"
	"strings"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/quasar/value"
)

// Layout says how objects with the same fields, or the elements of a cell array, lie in a box.
//
// A box is a buffer of 64-bit words that stands in for a value whose parts the code picks at run time or
// changes. Each leaf of each form takes a word: a buffer its handle, or 0 if there is none, and any other
// its bits. The caller of the program copies values into boxes, and back if they have changed.
type Layout struct {
	Class *value.Class
	Names []string
	// Elem is the declared type of the elements of a cell array, and nil for objects.
	Elem *value.Type
	// Forms has one for each field, or one for all elements. It is nil where no value has been seen.
	Forms []*Form

	stored bool // the code assigns a field, so every such object needs its box
}

// Offset returns the word at which a field starts, or with len(Forms) the size of an object or element.
func (y *Layout) Offset(field int) int {
	words := 0
	for _, f := range y.Forms[:field] {
		if f != nil {
			words += len(f.Leaves())
		}
	}
	return words
}

func (l *lowerer) layout(key string, create func() *Layout) *Layout {
	if l.layouts[key] == nil {
		l.layouts[key] = create()
	}
	return l.layouts[key]
}

func (l *lowerer) objectLayout(class *value.Class, names []string) *Layout {
	return l.layout(fmt.Sprintf("%p %s", class, strings.Join(names, " ")), func() *Layout {
		return &Layout{Class: class, Names: names, Forms: make([]*Form, len(names))}
	})
}

// cellLayout returns the layout for a cell array. Those of untyped elements have one for each place they are found in.
func (l *lowerer) cellLayout(elem *value.Type, place string) *Layout {
	if elem.Kind == value.ClassType || elem.Kind == value.ArrayType && elem.Elem.Kind == value.NumberType {
		place = ""
	}
	return l.layout(fmt.Sprintf("%s %p %s", elem, elem.Class, place), func() *Layout { return &Layout{Elem: elem, Forms: make([]*Form, 1)} })
}

// useBoxes notes that the program has boxes.
func (l *lowerer) useBoxes() {
	if l.region.Kind == ExprRegion {
		l.refuse("it picks from a cell array or changes an object")
	}
	l.calling.Boxes = true
}

// boxedForm returns the form of an input in a box, with layouts that hold all that it reaches.
func (l *lowerer) boxedForm(in *Input) *Form {
	l.useBoxes()
	if form := l.surveyed[in.sample]; form != nil {
		return form
	}
	var pending []value.Value
	formOf := func(v value.Value, place string) *Form {
		form := l.surveyed[v]
		if form == nil {
			if form = l.formInBox(v, place); form.Layout != nil {
				l.surveyed[v], pending = form, append(pending, v)
			}
		}
		return form
	}
	form := formOf(in.sample, in.path)
	for len(pending) > 0 {
		v := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		layout := l.surveyed[v].Layout
		place := fmt.Sprintf("%p", layout)
		if c := v.Cell(); c != nil {
			for _, item := range c.Items {
				l.admit(layout, 0, formOf(item, place))
			}
			continue
		}
		for i, field := range v.Object().Values {
			l.admit(layout, i, formOf(field, place+layout.Names[i]))
		}
	}
	return form
}

func (l *lowerer) formInBox(v value.Value, place string) *Form {
	switch v.Kind() {
	case value.NumberKind:
		return &Form{Kind: NumberForm, Elem: v.Elem()}
	case value.ArrayKind:
		return &Form{Kind: ArrayForm, Elem: v.Array().Elem(), Shape: mapped(v.Shape(), classOfExtent), Short: v.IsShort()}
	case value.StringKind:
		return &Form{Kind: OpaqueForm}
	case value.ObjectKind:
		return &Form{Kind: ObjectBoxForm, Layout: l.objectLayout(v.Object().Class, v.Object().Names)}
	case value.CellKind:
		return &Form{Kind: CellBoxForm, Layout: l.cellLayout(v.Cell().Elem, place), Shape: mapped(v.Shape(), classOfExtent)}
	}
	return &Form{Kind: ConstantForm, Constant: v}
}

// admit widens a field of a layout to hold a form.
func (l *lowerer) admit(layout *Layout, field int, form *Form) {
	old := layout.Forms[field]
	if old != nil {
		joined := l.join(old, form)
		if joined == nil {
			l.refuse("one field or cell array holds both %s and %s", old, form)
		}
		if form = joined; form.equal(old) {
			return
		}
	}
	layout.Forms[field], l.revised = form, true
}

// needBox asks for an input to be boxed, and starts the translation again.
func (l *lowerer) needBox(in *Input) {
	in.boxed, l.restart = true, true
	l.startOver()
}

// boxOf returns an object or null as a box. A record is copied, which nothing can notice.
func (l *lowerer) boxOf(s symbol, layout *Layout) boxedObject {
	switch s := s.(type) {
	case boxedObject:
		return s
	case *Input:
		l.needBox(s)
	case *record:
		l.useBoxes()
		box := boxedObject{layout, l.b.Alloc(array.Int64, false, l.b.Int(layout.Offset(len(layout.Forms)))), l.b.Bool(true)}
		for i, field := range s.fields {
			l.storeInBox(l.fieldWords(box, i), layout, i, field)
		}
		return box
	}
	return boxedObject{layout, l.b.Zero(ir.BufferOf(array.Int64)), l.b.Bool(false)}
}

// words gives the place of each word of a field or element.
type words func(word int) ir.Place

func (l *lowerer) fieldWords(box boxedObject, field int) words {
	// An absent object has no words, so its view must not be seen before the test for null.
	view := l.b.View(l.b.Pin(box.buffer), l.b.Int(box.layout.Offset(len(box.layout.Forms))))
	return func(word int) ir.Place { return l.b.At(view, ir.Inside, l.b.Int(box.layout.Offset(field)+word)) }
}

func (l *lowerer) itemWords(c *boxedCell, offset *ir.Value) words {
	view := l.b.View(c.buffer, l.count(c.extents), l.b.Int(c.layout.Offset(1)))
	return func(word int) ir.Place { return l.b.At(view, ir.Safe, offset, l.b.Int(word)) }
}

func (l *lowerer) loadFromBox(at words, layout *Layout, field int) symbol {
	form, b := layout.Forms[field], l.b
	if form == nil {
		l.refuse("it reads from a cell array or field that holds nothing yet")
	}
	if form.Kind == ConstantForm {
		return l.known(form.Constant, fmt.Sprintf("%p.%d", layout, field))
	}
	var leaves []*ir.Value
	for i, t := range form.Leaves() {
		word := b.Load(at(i))
		switch {
		case t.Kind == ir.KindBuffer:
			word = b.If(b.Convert(ir.Bool, word),
				func() []*ir.Value { return []*ir.Value{b.Resolve(t.Elem, word)} },
				func() []*ir.Value { return []*ir.Value{b.Zero(t)} })[0]
		case t == ir.F32:
			word = b.Bitcast(t, b.Convert(ir.I32, word))
		case t == ir.F64:
			word = b.Bitcast(t, word)
		default:
			word = b.Convert(t, word)
		}
		leaves = append(leaves, word)
	}
	return l.rebuild(form, &leaves, nil)
}

func (l *lowerer) storeInBox(at words, layout *Layout, field int, s symbol) {
	s = l.read(s)
	form := l.formForBox(s)
	l.pileInBox(form)
	l.admit(layout, field, form)
	b, leaves := l.b, l.allLeavesOf(s, layout.Forms[field])
	for i, leaf := range leaves {
		word := leaf
		switch {
		case leaf.IsBuffer():
			present := b.Bool(true)
			if layout.Forms[field].Kind == ObjectBoxForm {
				present = leaves[1]
			}
			word = l.wordOf(leaf, present)
		case leaf.Type == ir.F32:
			word = b.Bitcast(ir.I32, leaf)
		case leaf.Type == ir.F64:
			word = b.Bitcast(ir.I64, leaf)
		}
		b.Store(at(i), b.Convert(ir.I64, word))
	}
}

func (l *lowerer) formForBox(s symbol) *Form {
	form := l.formOf(s)
	if object := l.joinObjects(form, form); object != nil {
		return object
	}
	switch {
	case form.isString():
		return &Form{Kind: OpaqueForm}
	case form.Kind == SmallForm:
		return &Form{Kind: ArrayForm, Elem: form.Elem, Shape: mapped(form.Shape, classOfExtent), Short: form.Short}
	case form.Kind == InputForm && form.Input.Kind == value.CellKind:
		l.needBox(form.Input)
	case !slices.Contains([]FormKind{NumberForm, ArrayForm, ConstantForm, CellBoxForm}, form.Kind):
		l.refuse("it stores %s in an object or cell array", form)
	}
	return form
}
