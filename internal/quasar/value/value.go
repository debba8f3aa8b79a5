// Package value defines the values of a running Quasar program, their types, and how built-in
// functions are called.
//
// A Value holds a real number without allocating. Everything else is a reference.
// Arrays and cells follow the language's model of shapes: at least two extents, with trailing 1s
// after the second dropped, so that a vec is 1xN. Make them with NewArray and NewCell, which see to that.
package value

import (
	"math"
	"unsafe"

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

// Value is any Quasar value. It is three words, so that two of them and more pass in registers.
type Value struct {
	tag tag
	// bits is an integer or a float64; the lengths of a string; the length of a tuple.
	bits uint64
	// ref points at what the tag says. For a complex number that is the imaginary part.
	ref unsafe.Pointer
}

// tag holds a Kind in its lowest byte, the type of a number in the next, and above that a variety of the kind.
type tag uint32

const (
	elemShift    = 8
	firstVariety = 1 << 16

	intTag      = tag(NumberKind) | tag(array.Int32)<<elemShift
	float32Tag  = tag(NumberKind) | tag(array.Float32)<<elemShift
	float64Tag  = tag(NumberKind) | tag(array.Float64)<<elemShift
	shortTag    = tag(ArrayKind) | firstVariety
	bufferedTag = tag(StringKind) | firstVariety

	closureTag   = tag(FunctionKind)
	overloadsTag = tag(FunctionKind) | firstVariety
	builtinTag   = tag(FunctionKind) | 2*firstVariety
)

func number(elem array.Elem, bits uint64) Value {
	return Value{tag: tag(NumberKind) | tag(elem)<<elemShift, bits: bits}
}

func reference[T any](t tag, to *T) Value { return Value{tag: t, ref: unsafe.Pointer(to)} }

// refIf returns what v points at if it has a tag, and otherwise nil.
func (v Value) refIf(t tag) unsafe.Pointer {
	if v.tag != t {
		return nil
	}
	return v.ref
}

// Null is null and nullptr.
var Null = Value{tag: tag(NullKind)}

// Int returns an int, wrapped to 32 bits.
func Int(n int) Value { return Value{tag: intTag, bits: uint64(int32(n))} }

// Bool returns the int 1 or 0.
func Bool(b bool) Value {
	var bits uint64
	if b {
		bits = 1
	}
	return Value{tag: intTag, bits: bits}
}

// Scalar returns x rounded to elem, which is Float32 or Float64.
func Scalar(elem array.Elem, x float64) Value {
	if elem == array.Float32 {
		x = float64(float32(x))
	}
	return number(elem, math.Float64bits(x))
}

// Complex returns z rounded to elem, which is Complex64 or Complex128.
func Complex(elem array.Elem, z complex128) Value {
	if elem == array.Complex64 {
		z = complex128(complex64(z))
	}
	v := number(elem, math.Float64bits(real(z)))
	v.ref = unsafe.Pointer(new(imag(z)))
	return v
}

// ComplexOf returns the complex type whose parts have the type scalar.
func ComplexOf(scalar array.Elem) array.Elem {
	if scalar == array.Float64 {
		return array.Complex128
	}
	return array.Complex64
}

// OfArray returns a reference to a, whose shape must follow the model.
func OfArray(a *array.Array) Value { return reference(tag(ArrayKind), a) }

// MaxShort is the greatest length of a short vector.
const MaxShort = 32

// Short returns a as a vecN of device code. That is a value, so nobody may store into a again.
func Short(a *array.Array) Value { return reference(shortTag, a) }

// OfCell returns a reference to c.
func OfCell(c *Cell) Value { return reference(tag(CellKind), c) }

// OfObject returns a reference to o.
func OfObject(o *Object) Value { return reference(tag(ObjectKind), o) }

// OfType returns t as a value.
func OfType(t *Type) Value { return reference(tag(TypeKind), t) }

// OfFunction returns f as a value.
func OfFunction(f Function) Value {
	switch f := f.(type) {
	case *Closure:
		return reference(closureTag, f)
	case *Overloads:
		return reference(overloadsTag, f)
	default:
		return reference(builtinTag, f.(*Builtin))
	}
}

// OfHost returns a reference to h.
func OfHost(h Host) Value { return reference(tag(HostKind), &h) }

// Tuple returns the several results of a call.
func Tuple(results ...Value) Value {
	return Value{tag(TupleKind), uint64(len(results)), unsafe.Pointer(unsafe.SliceData(results))}
}

// Kind returns the class of v.
func (v Value) Kind() Kind { return Kind(v.tag) }

// IsDefined reports whether v is not the zero Value.
func (v Value) IsDefined() bool { return v.tag != 0 }

// IsNumber reports whether v is a number of any type.
func (v Value) IsNumber() bool { return v.Kind() == NumberKind }

// IsInt reports whether v is an int.
func (v Value) IsInt() bool { return v.tag == intTag }

// IsScalar reports whether v is a real floating-point number.
func (v Value) IsScalar() bool { return v.tag == float32Tag || v.tag == float64Tag }

// IsString reports whether v is a string.
func (v Value) IsString() bool { return v.Kind() == StringKind }

// IsNull reports whether v is null.
func (v Value) IsNull() bool { return v.tag == tag(NullKind) }

// IsShort reports whether v is a vecN of device code.
func (v Value) IsShort() bool { return v.tag == shortTag }

// Elem returns the type of a number, and 0 for any other value.
func (v Value) Elem() array.Elem { return array.Elem(uint8(v.tag >> elemShift)) }

// Int returns a number that has an integer type.
func (v Value) Int() int { return int(v.bits) }

// ScalarFloat is Float for a scalar.
func (v Value) ScalarFloat() float64 { return math.Float64frombits(v.bits) }

// Float returns any number, or its real part.
func (v Value) Float() float64 {
	switch elem := v.Elem(); {
	case elem >= array.Float32:
		return math.Float64frombits(v.bits)
	case elem == array.Uint64:
		return float64(v.bits)
	default:
		return float64(int64(v.bits))
	}
}

// Complex returns any number.
func (v Value) Complex() complex128 {
	if v.Elem().IsComplex() {
		return complex(v.Float(), *(*float64)(v.ref))
	}
	return complex(v.Float(), 0)
}

// Array returns the numeric array that v is, or nil.
func (v Value) Array() *array.Array {
	if v.Kind() != ArrayKind {
		return nil
	}
	return (*array.Array)(v.ref)
}

// Cell returns the cell array that v is, or nil.
func (v Value) Cell() *Cell { return (*Cell)(v.refIf(tag(CellKind))) }

// Object returns the record or class instance that v is, or nil.
func (v Value) Object() *Object { return (*Object)(v.refIf(tag(ObjectKind))) }

// Type returns the type that v is, or nil. TypeOf gives the type that v has.
func (v Value) Type() *Type { return (*Type)(v.refIf(tag(TypeKind))) }

// Closure returns the single Quasar function that v is, or nil.
func (v Value) Closure() *Closure { return (*Closure)(v.refIf(closureTag)) }

// Builtin returns the function in Go that v is, or nil.
func (v Value) Builtin() *Builtin { return (*Builtin)(v.refIf(builtinTag)) }

// Function returns the function that v is, or nil.
func (v Value) Function() Function {
	switch v.tag {
	case closureTag:
		return (*Closure)(v.ref)
	case overloadsTag:
		return (*Overloads)(v.ref)
	case builtinTag:
		return (*Builtin)(v.ref)
	default:
		return nil
	}
}

// Host returns the host object that v is, or nil.
func (v Value) Host() Host {
	if v.Kind() != HostKind {
		return nil
	}
	return *(*Host)(v.ref)
}

// Results returns the results that a tuple holds, or nil.
func (v Value) Results() []Value {
	if v.Kind() != TupleKind {
		return nil
	}
	return unsafe.Slice((*Value)(v.ref), v.bits)
}

// First returns the first result of a tuple, and any other value as it is.
func (v Value) First() Value {
	if v.Kind() == TupleKind {
		return *(*Value)(v.ref)
	}
	return v
}

// Same reports whether v and w are the same number, bit for bit, equal strings or the same reference.
// Neither may be a tuple. Go's == also tells apart equal strings, complex numbers and hosts that were made apart.
func (v Value) Same(w Value) bool {
	switch {
	case v.bits != w.bits || v.Kind() != w.Kind():
		return false
	case v.Kind() == StringKind:
		return v.Text() == w.Text()
	case v.Kind() == HostKind:
		return v.Host() == w.Host()
	case v.Elem().IsComplex() && v.tag == w.tag:
		return *(*uint64)(v.ref) == *(*uint64)(w.ref)
	default:
		return v == w
	}
}
