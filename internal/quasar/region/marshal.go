package region

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/device"
	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/quasar/lower"
	"github.com/blazar-lang/blazar/internal/quasar/numeric"
	"github.com/blazar-lang/blazar/internal/quasar/value"
)

func next(leaves *[]device.Value) device.Value {
	leaf := (*leaves)[0]
	*leaves = (*leaves)[1:]
	return leaf
}

func nextNumber(elem array.Elem, leaves *[]device.Value) value.Value {
	t := numeric.PartType(elem)
	n := numeric.Number{Elem: numeric.ValueElem(elem), Re: next(leaves).Bits.Canonical(t)}
	if elem.IsComplex() {
		n.Im = next(leaves).Bits.Canonical(t)
	}
	return value.OfNumber(n)
}

func nextShape(f *lower.Form, leaves *[]device.Value) []int {
	shape := make([]int, len(f.Shape))
	for d := range shape {
		shape[d] = int(int32(next(leaves).Bits))
	}
	return value.Normalize(shape)
}

// valueOf makes a value from the first leaves of a list, and removes them.
func (e *entry) valueOf(f *lower.Form, leaves *[]device.Value) value.Value {
	if f.Optional && next(leaves).Bits&1 == 0 {
		*leaves = (*leaves)[len(f.Leaves())-1:]
		return value.Value{}
	}
	var parts []value.Value
	for _, part := range f.Parts {
		parts = append(parts, e.valueOf(part, leaves))
	}
	switch f.Kind {
	case lower.NumberForm:
		return nextNumber(f.Elem, leaves)
	case lower.ArrayForm:
		storage := next(leaves).Storage
		return arrayValue(f, array.Over(storage, f.Elem, nextShape(f, leaves)...))
	case lower.SmallForm:
		a, _ := array.New(f.Elem, f.Shape...) // too small to be refused
		for i := range a.Len() {
			value.SetAt(a, i, nextNumber(f.Elem, leaves))
		}
		return arrayValue(f, a)
	case lower.InputForm:
		return e.inputs[f.Input.Position]
	case lower.OpaqueForm:
		return e.opaqueValue(int(int32(next(leaves).Bits)))
	case lower.TupleForm:
		return value.Tuple(parts...)
	case lower.ListForm:
		return value.CellOf(parts...)
	case lower.RecordForm:
		return value.OfObject(&value.Object{Class: f.Class, Names: f.Class.Names, Values: parts})
	case lower.ObjectBoxForm:
		if box := next(leaves).Storage; next(leaves).Bits&1 != 0 {
			return e.unbox(box, f.Layout)
		}
		return value.Null
	case lower.CellBoxForm:
		box := next(leaves).Storage
		nextShape(f, leaves)
		return e.unbox(box, f.Layout)
	default:
		return f.Constant
	}
}

func arrayValue(f *lower.Form, a *array.Array) value.Value {
	if f.Short {
		return value.Short(a)
	}
	return value.OfArray(a)
}

func (e *entry) opaqueValue(handle int) value.Value {
	switch constants := e.calling.Constants; {
	case handle < 0:
		return e.inputs[-1-handle]
	case handle < len(constants):
		return constants[handle]
	default:
		return e.opaque[handle-len(constants)]
	}
}

// setOpaque keeps a string in a place of the entry's list, and returns its handle.
func (e *entry) setOpaque(place int, v value.Value) device.Value {
	e.opaque = append(e.opaque, make([]value.Value, max(0, place+1-len(e.opaque)))...)
	e.opaque[place] = v
	return device.Value{Bits: ir.Bits(len(e.calling.Constants) + place)}
}

func appendNumber(leaves []device.Value, v value.Value, elem array.Elem) []device.Value {
	n := value.Cast(v, numeric.ValueElem(elem)).Number()
	if leaves = append(leaves, device.Value{Bits: n.Re}); elem.IsComplex() {
		leaves = append(leaves, device.Value{Bits: n.Im})
	}
	return leaves
}

// appendShape adds the extents of an array or cell array, and reports whether they are as a form says.
func appendShape(leaves []device.Value, shape []int, f *lower.Form) ([]device.Value, bool) {
	fits := len(shape) <= len(f.Shape)
	for d, want := range f.Shape {
		extent := 1
		if d < len(shape) {
			extent = shape[d]
		}
		fits = fits && (extent == want || want == lower.AnyExtent || want == lower.Several && extent >= 2)
		leaves = append(leaves, device.Value{Bits: ir.Bits(extent)})
	}
	return leaves, fits
}

// appendLeaves takes apart the result of a service or the contents of a box, and reports whether it fits the form.
func (e *entry) appendLeaves(leaves []device.Value, v value.Value, f *lower.Form) ([]device.Value, bool) {
	switch f.Kind {
	case lower.NumberForm:
		if !v.IsNumber() || numeric.Widest(v.Elem(), f.Elem) != f.Elem {
			return nil, false
		}
		return appendNumber(leaves, v, f.Elem), true
	case lower.ArrayForm:
		if a := v.Array(); a != nil && a.Elem() == f.Elem {
			return appendShape(append(leaves, device.Value{Storage: a.Storage()}), a.Shape(), f)
		}
	case lower.SmallForm:
		for i := range v.Len() {
			leaves = appendNumber(leaves, v.Item(i), f.Elem)
		}
		return leaves, slices.Equal(v.Shape(), f.Shape)
	case lower.TupleForm:
		fits := v.Kind() == value.TupleKind && len(v.Results()) == len(f.Parts)
		for i := 0; fits && i < len(f.Parts); i++ {
			leaves, fits = e.appendLeaves(leaves, v.Results()[i], f.Parts[i])
		}
		return leaves, fits
	case lower.OpaqueForm:
		return append(leaves, e.setOpaque(max(len(e.opaque), len(e.calling.Services)), v)), v.Kind() == value.StringKind
	case lower.ConstantForm:
		return leaves, v.Same(f.Constant)
	case lower.ObjectBoxForm:
		if v.Kind() == value.NullKind {
			return append(leaves, device.Value{}, device.Value{}), true
		}
		box, ok := e.box(v, f.Layout)
		return append(leaves, device.Value{Storage: box}, device.Value{Bits: 1}), ok
	case lower.CellBoxForm:
		if box, ok := e.box(v, f.Layout); ok {
			return appendShape(append(leaves, device.Value{Storage: box}), v.Shape(), f)
		}
	}
	return nil, false
}
