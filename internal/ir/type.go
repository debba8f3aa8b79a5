package ir

import (
	"fmt"

	"github.com/blazar-lang/blazar/internal/array"
)

// Kind is the sort of a value, or of each lane of a vector.
type Kind uint8

// The kinds. A mask is a vector of truth values that selects among lanes of its width.
const (
	KindVoid Kind = iota
	KindBool
	KindI32
	KindI64
	KindF32
	KindF64
	KindMask32
	KindMask64
	KindBuffer
	KindView
)

var kindNames = [...]string{"void", "bool", "i32", "i64", "f32", "f64", "m32", "m64", "buffer", "view"}

func (k Kind) String() string { return kindNames[k] }

// Type is the type of a value. Types compare with ==.
type Type struct {
	Kind  Kind
	Lanes uint8      // 0 for a scalar
	Elem  array.Elem // of a buffer or view; never complex
}

// The scalar types.
var (
	Void = Type{}
	Bool = Type{Kind: KindBool}
	I32  = Type{Kind: KindI32}
	I64  = Type{Kind: KindI64}
	F32  = Type{Kind: KindF32}
	F64  = Type{Kind: KindF64}
)

// BufferOf returns the type of flat memory that holds elem.
func BufferOf(elem array.Elem) Type { return Type{Kind: KindBuffer, Elem: elem} }

// ValueOf returns the type that a load of elem gives. Narrow integers extend by their own signedness;
// uint32 and uint64 keep their bits.
func ValueOf(elem array.Elem) Type {
	switch elem {
	case array.Float32:
		return F32
	case array.Float64:
		return F64
	case array.Int64, array.Uint64:
		return I64
	default:
		return I32
	}
}

// Storage returns the element type that holds a number or truth value of type t unchanged.
func (t Type) Storage() array.Elem {
	switch t.Kind {
	case KindF32:
		return array.Float32
	case KindF64:
		return array.Float64
	case KindI64:
		return array.Int64
	default:
		return array.Int32
	}
}

// IsInt reports whether t, or each lane of it, is an integer.
func (t Type) IsInt() bool { return t.Kind == KindI32 || t.Kind == KindI64 }

// IsFloat reports whether t, or each lane of it, is a float.
func (t Type) IsFloat() bool { return t.Kind == KindF32 || t.Kind == KindF64 }

// IsTruth reports whether t is Bool or a mask.
func (t Type) IsTruth() bool {
	return t.Kind == KindBool || t.Kind == KindMask32 || t.Kind == KindMask64
}

// IsVector reports whether t has lanes.
func (t Type) IsVector() bool { return t.Lanes > 0 }

// Bits returns the width of t, or of one lane: 32 or 64.
func (t Type) Bits() int {
	switch t.Kind {
	case KindI64, KindF64, KindMask64, KindBuffer:
		return 64
	default:
		return 32
	}
}

// Lane returns the type of one lane of a vector, or t itself for a scalar.
func (t Type) Lane() Type {
	if t.IsTruth() {
		return Bool
	}
	t.Lanes = 0
	return t
}

// With returns the type of kind k that has t's lanes.
func (t Type) With(k Kind) Type { return Type{Kind: k, Lanes: t.Lanes} }

// Truth returns the type of a comparison of values of type t.
func (t Type) Truth() Type {
	switch {
	case !t.IsVector():
		return Bool
	case t.Bits() == 64:
		return t.With(KindMask64)
	default:
		return t.With(KindMask32)
	}
}

func (t Type) String() string {
	switch {
	case t.Kind == KindBuffer || t.Kind == KindView:
		return fmt.Sprintf("%s<%s>", t.Kind, t.Elem)
	case t.IsVector():
		return fmt.Sprintf("%sx%d", t.Kind, t.Lanes)
	default:
		return t.Kind.String()
	}
}
