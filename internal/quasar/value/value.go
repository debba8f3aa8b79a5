// Package value defines the values of a running Quasar program, their types, and how built-in
// functions are called.
//
// A Value is four words and holds a real number without allocating. Everything else is a reference.
// Arrays and cells follow the language's model of shapes: at least two extents, with trailing 1s
// after the second dropped, so that a vec is 1xN. Make them with NewArray and NewCell, which see to that.
package value

import (
	"math"

	"github.com/blazar-lang/blazar/internal/array"
)

// Kind is the class of a Value.
type Kind uint8

// The kinds of value.
const (
	// Undefined is the zero Value: an empty slot, or the result of a function without outputs.
	Undefined Kind = iota
	NumberKind
	StringKind
	ArrayKind
	CellKind
	ObjectKind
	NullKind
	TypeKind
	FunctionKind
	HostKind
	// TupleKind carries the results of a call that has several. It is never stored.
	TupleKind
)

// Value is any Quasar value.
type Value struct {
	kind Kind
	elem array.Elem // of a number, and otherwise 0
	bits uint64     // an integer, or a float64; for an array, 1 if it is a short vector
	ref  any        // for a complex number, the imaginary part
}

// Null is null and nullptr.
var Null = Value{kind: NullKind}

// Int returns an int, wrapped to 32 bits.
func Int(n int) Value { return Value{kind: NumberKind, elem: array.Int32, bits: uint64(int32(n))} }

// Bool returns the int 1 or 0.
func Bool(b bool) Value {
	if b {
		return Int(1)
	}
	return Int(0)
}

// Scalar returns x rounded to elem, which is Float32 or Float64.
func Scalar(elem array.Elem, x float64) Value {
	if elem == array.Float32 {
		x = float64(float32(x))
	}
	return Value{kind: NumberKind, elem: elem, bits: math.Float64bits(x)}
}

// Complex returns z rounded to elem, which is Complex64 or Complex128.
func Complex(elem array.Elem, z complex128) Value {
	if elem == array.Complex64 {
		z = complex128(complex64(z))
	}
	return Value{kind: NumberKind, elem: elem, bits: math.Float64bits(real(z)), ref: imag(z)}
}

// ComplexOf returns the complex type whose parts have the type scalar.
func ComplexOf(scalar array.Elem) array.Elem {
	if scalar == array.Float64 {
		return array.Complex128
	}
	return array.Complex64
}

// String returns a string value.
func String(s string) Value { return Value{kind: StringKind, ref: s} }

// OfArray returns a reference to a, whose shape must follow the model.
func OfArray(a *array.Array) Value { return Value{kind: ArrayKind, ref: a} }

// MaxShort is the greatest length of a short vector.
const MaxShort = 32

// Short returns a as a vecN of device code. That is a value, so nobody may store into a again.
func Short(a *array.Array) Value { return Value{kind: ArrayKind, bits: 1, ref: a} }

// OfCell returns a reference to c.
func OfCell(c *Cell) Value { return Value{kind: CellKind, ref: c} }

// OfObject returns a reference to o.
func OfObject(o *Object) Value { return Value{kind: ObjectKind, ref: o} }

// OfType returns t as a value.
func OfType(t *Type) Value { return Value{kind: TypeKind, ref: t} }

// OfFunction returns f as a value.
func OfFunction(f Function) Value { return Value{kind: FunctionKind, ref: f} }

// OfHost returns a reference to h.
func OfHost(h Host) Value { return Value{kind: HostKind, ref: h} }

// Tuple returns the several results of a call.
func Tuple(results ...Value) Value { return Value{kind: TupleKind, ref: results} }

// Kind returns the class of v.
func (v Value) Kind() Kind { return v.kind }

// IsDefined reports whether v is not the zero Value.
func (v Value) IsDefined() bool { return v.kind != Undefined }

// IsNumber reports whether v is a number of any type.
func (v Value) IsNumber() bool { return v.kind == NumberKind }

// IsInt reports whether v is an int.
func (v Value) IsInt() bool { return v.elem == array.Int32 }

// IsScalar reports whether v is a real floating-point number.
func (v Value) IsScalar() bool { return v.elem == array.Float32 || v.elem == array.Float64 }

// IsShort reports whether v is a vecN of device code.
func (v Value) IsShort() bool { return v.kind == ArrayKind && v.bits == 1 }

// Elem returns the type of a number, and 0 for any other value.
func (v Value) Elem() array.Elem { return v.elem }

// Int returns a number that has an integer type.
func (v Value) Int() int { return int(v.bits) }

// Float returns any number, or its real part.
func (v Value) Float() float64 {
	switch {
	case v.elem >= array.Float32:
		return math.Float64frombits(v.bits)
	case v.elem == array.Uint64:
		return float64(v.bits)
	default:
		return float64(int64(v.bits))
	}
}

// Complex returns any number.
func (v Value) Complex() complex128 {
	im, _ := v.ref.(float64)
	return complex(v.Float(), im)
}

// Text returns the text of a string, and "" for any other value.
func (v Value) Text() string { return as[string](v) }

// Array returns the numeric array that v is, or nil.
func (v Value) Array() *array.Array { return as[*array.Array](v) }

// Cell returns the cell array that v is, or nil.
func (v Value) Cell() *Cell { return as[*Cell](v) }

// Object returns the record or class instance that v is, or nil.
func (v Value) Object() *Object { return as[*Object](v) }

// Type returns the type that v is, or nil. TypeOf gives the type that v has.
func (v Value) Type() *Type { return as[*Type](v) }

// Function returns the function that v is, or nil.
func (v Value) Function() Function { return as[Function](v) }

// Closure returns the single Quasar function that v is, or nil.
func (v Value) Closure() *Closure { return as[*Closure](v) }

// Host returns the host object that v is, or nil.
func (v Value) Host() Host { return as[Host](v) }

// Results returns the results that a tuple holds, or nil.
func (v Value) Results() []Value { return as[[]Value](v) }

// First returns the first result of a tuple, and any other value as it is.
func (v Value) First() Value {
	if v.kind == TupleKind {
		return v.Results()[0]
	}
	return v
}

// Same reports whether v and w are the same number, bit for bit, equal strings or the same reference.
// Neither may be a tuple.
func (v Value) Same(w Value) bool { return v == w }

func as[T any](v Value) T {
	t, _ := v.ref.(T)
	return t
}
