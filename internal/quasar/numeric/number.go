// Package numeric is the meaning of Quasar's numbers: operators, element-wise functions and conversions.
//
// Each is written once, as an IR builder over Terms. Compiled code calls the builder. The interpreter
// builds the same IR once for each combination of operand types and evaluates it on Numbers, so the
// two agree bit for bit. The one exception is described at Pow.
//
// A value is an Int32 (`int`), Int64, Uint64, Float32, Float64, Complex64 or Complex128, and mixed operands
// widen in that order. Wherever a parameter is called scalar it is the program's precision, Float32
// or Float64: the type in which integers are divided, or given to a function of real numbers.
package numeric

import (
	"math"
	"unsafe"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/ir"
)

// Number is a value in the interpreter. Im is 0 unless it is complex.
type Number struct {
	Elem   array.Elem
	Re, Im ir.Bits
}

// ValueElem returns the type of the value that an element reads as.
func ValueElem(elem array.Elem) array.Elem {
	if elem == array.Uint32 {
		return array.Int64
	}
	return max(elem, array.Int32)
}

// ComplexElem returns the complex type whose parts are of a float type.
func ComplexElem(part array.Elem) array.Elem {
	if part == array.Float32 {
		return array.Complex64
	}
	return array.Complex128
}

// Widest returns the type that values of two types are both widened to.
func Widest(x, y array.Elem) array.Elem {
	part := max(ValueElem(x).Part(), ValueElem(y).Part())
	if x.IsComplex() || y.IsComplex() {
		return ComplexElem(part)
	}
	return part
}

// PartType returns the IR type of a value's real part.
func PartType(elem array.Elem) ir.Type { return ir.ValueOf(ValueElem(elem).Part()) }

// Int returns n, wrapped to 32 bits, as an `int`.
func Int(n int) Number { return Number{Elem: array.Int32, Re: ir.Bits(int32(n))} }

// Float returns x rounded to a precision.
func Float(scalar array.Elem, x float64) Number {
	return Number{Elem: scalar, Re: ir.FloatBits(ir.ValueOf(scalar), x)}
}

// Complex returns z with both parts rounded to a precision.
func Complex(scalar array.Elem, z complex128) Number {
	return Number{ComplexElem(scalar), Float(scalar, real(z)).Re, Float(scalar, imag(z)).Re}
}

// Limits returns `minvalue` and `maxvalue` of an element type. For floats the first is the smallest normal number.
func Limits(elem array.Elem) (least, most Number) {
	switch part := elem.Part(); part {
	case array.Float32:
		return Float(part, 0x1p-126), Float(part, math.MaxFloat32)
	case array.Float64:
		return Float(part, 0x1p-1022), Float(part, math.MaxFloat64)
	}
	least, most = Number{Elem: ValueElem(elem)}, Number{Elem: ValueElem(elem), Re: math.MaxUint64 >> (64 - 8*elem.Size())}
	if !elem.IsUnsigned() {
		most.Re >>= 1
		least.Re = ^most.Re
	}
	return least, most
}

// Float64 returns the nearest float64 to the real part.
func (n Number) Float64() float64 {
	switch {
	case n.Elem == array.Uint64:
		return float64(n.Re)
	case n.Elem.IsInteger():
		return float64(int64(n.Re))
	default:
		return n.Re.Float(ir.ValueOf(n.Elem.Part()))
	}
}

// Complex128 returns the nearest complex128.
func (n Number) Complex128() complex128 {
	return complex(n.Float64(), Number{Elem: n.Elem, Re: n.Im}.Float64())
}

// Int64 returns the real part truncated towards zero and saturated. NaN gives 0.
func (n Number) Int64() int64 {
	switch {
	case n.Elem == array.Uint64:
		return int64(min(n.Re, math.MaxInt64))
	case n.Elem.IsInteger():
		return int64(n.Re)
	default:
		return int64(ir.Eval(ir.OpConvert, ir.I64, PartType(n.Elem), n.Re, 0, 0))
	}
}

// IsTrue reports whether n counts as true: whether it is not zero.
func (n Number) IsTrue() bool {
	if n.Elem.IsInteger() {
		return n.Re != 0
	}
	return n.Complex128() != 0
}

// Load returns element i of an array, in row-major order.
func Load(a *array.Array, i int) Number { return elements{a.Elem(), array.Read[uint8](a)}.load(i) }

// Store converts n and makes it element i of an array, in row-major order.
func Store(a *array.Array, i int, n Number, mode Overflow) error {
	n, err := Convert(n, a.Elem(), mode)
	if err == nil {
		elements{a.Elem(), array.Write[uint8](a)}.store(i, n)
	}
	return err
}

// elements is the acquired memory of an array.
type elements struct {
	elem  array.Elem
	bytes []byte
}

func at[T any](e elements, i int) *T {
	var element T
	return (*T)(unsafe.Pointer(&e.bytes[i*int(unsafe.Sizeof(element))]))
}

func (e elements) load(i int) Number {
	n := Number{Elem: ValueElem(e.elem)}
	switch e.elem {
	case array.Int8:
		n.Re = ir.Bits(*at[int8](e, i))
	case array.Uint8:
		n.Re = ir.Bits(*at[uint8](e, i))
	case array.Int16:
		n.Re = ir.Bits(*at[int16](e, i))
	case array.Uint16:
		n.Re = ir.Bits(*at[uint16](e, i))
	case array.Int32:
		n.Re = ir.Bits(*at[int32](e, i))
	case array.Uint32, array.Float32:
		n.Re = ir.Bits(*at[uint32](e, i))
	case array.Complex64:
		n.Re, n.Im = ir.Bits(*at[uint32](e, 2*i)), ir.Bits(*at[uint32](e, 2*i+1))
	case array.Complex128:
		n.Re, n.Im = *at[ir.Bits](e, 2*i), *at[ir.Bits](e, 2*i+1)
	default:
		n.Re = *at[ir.Bits](e, i)
	}
	return n
}

// store writes a number that has been converted to the element type.
func (e elements) store(i int, n Number) {
	if e.elem.IsComplex() {
		parts := elements{e.elem.Part(), e.bytes}
		parts.store(2*i, n)
		parts.store(2*i+1, Number{Re: n.Im})
		return
	}
	switch e.elem.Size() {
	case 1:
		*at[uint8](e, i) = uint8(n.Re)
	case 2:
		*at[uint16](e, i) = uint16(n.Re)
	case 4:
		*at[uint32](e, i) = uint32(n.Re)
	default:
		*at[ir.Bits](e, i) = n.Re
	}
}
