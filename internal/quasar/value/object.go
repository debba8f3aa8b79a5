package value

import (
	"fmt"
	"slices"

	"github.com/blazar-lang/blazar/internal/quasar/syntax"
)

// Object is an open record, or an instance of a class. The zero Object is an empty record.
type Object struct {
	Class *Class // nil for a record
	// Names are in the order of creation, a class's own first. Objects share them, so they are never changed in place.
	Names  []string
	Values []Value
}

// NewObject returns an empty record, or for a class an instance whose fields have no values yet.
func NewObject(class *Class) *Object {
	if class == nil {
		const usualFields = 4
		o, room := WithRoom[Object](usualFields)
		o.Values = room[:0]
		return o
	}
	o, values := WithRoom[Object](len(class.Names))
	o.Class, o.Names, o.Values = class, class.Names, values
	return o
}

// Complete gives each field of a new instance that has no value the default of its type.
func (o *Object) Complete() error { return o.complete(0) }

func (o *Object) complete(depth int) (err error) {
	for i, field := range o.Class.Types {
		if err == nil && !o.Values[i].IsDefined() {
			o.Values[i], err = zero(field, depth+1)
		}
	}
	return err
}

// Get reads a field.
func (o *Object) Get(name string) (Value, bool) {
	if i := slices.Index(o.Names, name); i >= 0 {
		return o.Values[i], true
	}
	return Value{}, false
}

// Set writes or adds a field, without regard to what the class allows.
func (o *Object) Set(name string, v Value) {
	if i := slices.Index(o.Names, name); i >= 0 {
		o.Values[i] = v
		return
	}
	o.Names = append(slices.Clip(o.Names), name) // instances share their class's names
	o.Values = append(o.Values, v)
}

// IsOpen reports whether o takes new fields.
func (o *Object) IsOpen() bool { return o.Class == nil || o.Class.Def.Kind == syntax.DynamicClass }

// FieldType returns the declared type of a field, or nil.
func (o *Object) FieldType(name string) *Type {
	if o.Class != nil {
		if i := slices.Index(o.Class.Names, name); i >= 0 {
			return o.Class.Types[i]
		}
	}
	return nil
}

// maxZeroDepth stops a class that contains itself other than through a pointer.
const maxZeroDepth = 100

// Zero returns a fresh default value of a type: 0, "", an array that is empty unless the type fixes
// its size, an instance with default fields, or null.
func Zero(t *Type) (Value, error) { return zero(t, 0) }

func zero(t *Type, depth int) (Value, error) {
	if depth > maxZeroDepth {
		return Value{}, fmt.Errorf("%s contains itself; refer to it through a pointer, as in ^%[1]s", t)
	}
	switch t.Kind {
	case NumberType:
		return Cast(Int(0), t.Number), nil
	case StringType:
		return String(""), nil
	case ArrayType:
		if t.IsFixed() {
			return construct(t, t.Extents, depth)
		}
		return construct(t, []int{0}, depth)
	case ClassType:
		if t.Pointer || depth > 0 && t.Class.Def.Kind == syntax.DynamicClass {
			return Null, nil
		}
		o := NewObject(t.Class)
		return OfObject(o), o.complete(depth)
	default:
		return Null, nil
	}
}

// Construct returns an array of the element type of t with default elements.
func Construct(t *Type, extents []int) (Value, error) { return construct(t, extents, 0) }

func construct(t *Type, extents []int, depth int) (Value, error) {
	if t.Elem.Kind == NumberType {
		a, err := NewArray(t.Elem.Number, extents...)
		return OfArray(a), err
	}
	c, err := NewCell(t.Elem, extents...)
	for i := 0; err == nil && t.Elem.Kind != AnyType && i < len(c.Items); i++ {
		c.Items[i], err = zero(t.Elem, depth+1)
	}
	return OfCell(c), err
}
