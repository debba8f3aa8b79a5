package numeric

import (
	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/ir"
)

// Term is a value in code that is being built. Im is nil unless it is complex.
type Term struct {
	Elem   array.Elem
	Re, Im *ir.Value
}

// Real returns the signed integer or float x as a Term.
func Real(x *ir.Value) Term { return Term{Elem: x.Type.Storage(), Re: x} }

// TermOf returns the Term that has the given Parts.
func TermOf(elem array.Elem, parts ...*ir.Value) Term {
	if elem.IsComplex() {
		return Term{elem, parts[0], parts[1]}
	}
	return Term{Elem: elem, Re: parts[0]}
}

// Parts returns the real part, and the imaginary one if there is any.
func (x Term) Parts() []*ir.Value {
	if x.Im == nil {
		return []*ir.Value{x.Re}
	}
	return []*ir.Value{x.Re, x.Im}
}

// Constant returns the value of x, if it is a constant.
func (x Term) Constant() (n Number, ok bool) {
	if !x.Re.IsConst() || x.Im != nil && !x.Im.IsConst() {
		return n, false
	}
	n = Number{Elem: x.Elem, Re: ir.Bits(x.Re.Int)}
	if x.Im != nil {
		n.Im = ir.Bits(x.Im.Int)
	}
	return n, true
}

// Const returns n as a Term.
func Const(b *ir.Builder, n Number) Term {
	return Term{Elem: n.Elem, Re: b.Const(PartType(n.Elem), n.Re)}.withIm(func() *ir.Value {
		return b.Const(PartType(n.Elem), n.Im)
	})
}

// Param adds a parameter for each part of a value.
func Param(b *ir.Builder, elem array.Elem) Term {
	part := func() *ir.Value { return b.Param(PartType(elem)) }
	return Term{Elem: ValueElem(elem), Re: part()}.withIm(part)
}

func (x Term) withIm(im func() *ir.Value) Term {
	if x.Elem.IsComplex() {
		x.Im = im()
	}
	return x
}

// FromBool returns the `int` 1 or 0 for an ir.Bool. Truth folds it back to the same ir.Bool.
func FromBool(b *ir.Builder, truth *ir.Value) Term { return Real(b.Convert(ir.I32, truth)) }

// Truth returns whether x is not zero, as an ir.Bool.
func Truth(b *ir.Builder, x Term) *ir.Value {
	if x.Im == nil {
		return b.Convert(ir.Bool, x.Re)
	}
	return b.Or(b.Convert(ir.Bool, x.Re), b.Convert(ir.Bool, x.Im))
}

// Loaded returns the value of an element, given what the loads of its parts gave.
func Loaded(b *ir.Builder, elem array.Elem, parts ...*ir.Value) Term {
	if elem == array.Uint32 {
		return Real(b.And(b.Convert(ir.I64, parts[0]), b.IntOf(ir.I64, 1<<32-1)))
	}
	return TermOf(ValueElem(elem), parts...)
}

// Stored converts x to an element, and returns what to store in each of its parts.
func Stored(b *ir.Builder, x Term, elem array.Elem, mode Overflow) ([]*ir.Value, error) {
	x, err := BuildConvert(b, x, elem, mode)
	if err != nil {
		return nil, err
	}
	if elem == array.Uint32 {
		x.Re = b.Convert(ir.I32, x.Re)
	}
	return x.Parts(), nil
}
