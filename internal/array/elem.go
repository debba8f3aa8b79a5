package array

// Elem is the type of an array's elements.
type Elem uint8

// The element types.
const (
	Int8 Elem = iota + 1
	Uint8
	Int16
	Uint16
	Int32
	Uint32
	Int64
	Uint64
	Float32
	Float64
	Complex64
	Complex128
)

var elems = [...]struct {
	name string
	size int
}{
	Int8: {"int8", 1}, Uint8: {"uint8", 1},
	Int16: {"int16", 2}, Uint16: {"uint16", 2},
	Int32: {"int32", 4}, Uint32: {"uint32", 4},
	Int64: {"int64", 8}, Uint64: {"uint64", 8},
	Float32: {"float32", 4}, Float64: {"float64", 8},
	Complex64: {"complex64", 8}, Complex128: {"complex128", 16},
}

func (e Elem) String() string { return elems[e].name }

// Size returns the bytes that one element takes.
func (e Elem) Size() int { return elems[e].size }

// IsInteger reports whether e is one of the eight integer types.
func (e Elem) IsInteger() bool { return e >= Int8 && e <= Uint64 }

// IsUnsigned reports whether e is an unsigned integer type.
func (e Elem) IsUnsigned() bool { return e == Uint8 || e == Uint16 || e == Uint32 || e == Uint64 }

// IsFloat reports whether e is a real floating-point type.
func (e Elem) IsFloat() bool { return e == Float32 || e == Float64 }

// IsComplex reports whether e is a pair of floats.
func (e Elem) IsComplex() bool { return e == Complex64 || e == Complex128 }

// Part returns the type of the real part: e itself unless it is complex.
func (e Elem) Part() Elem {
	switch e {
	case Complex64:
		return Float32
	case Complex128:
		return Float64
	default:
		return e
	}
}

// Real is the Go types of the elements that are not complex.
type Real interface {
	int8 | uint8 | int16 | uint16 | int32 | uint32 | int64 | uint64 | float32 | float64
}

// Number is the Go types of the elements.
type Number interface {
	Real | complex64 | complex128
}
