package numeric

import (
	"errors"
	"fmt"
	"math"
	"sync/atomic"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/ir"
)

// Overflow says what becomes of a number that an integer type cannot hold.
type Overflow uint8

// The overflow modes. In each, a float is first truncated towards zero.
const (
	Saturating Overflow = iota // the nearest value; NaN gives 0
	Unchecked                  // the low bits; a float beyond 32 bits, or 64 for the widest types, saturates first
	Checked                    // a failure

	overflowCount
)

var errComplexToReal = errors.New("cannot convert a complex number to a real one; use real, imag or abs")

var conversions [overflowCount][array.Complex128 + 1][valueKinds]atomic.Pointer[evaluator]

// Convert returns the value that an element of type to reads as after n is stored in it.
func Convert(n Number, to array.Elem, mode Overflow) (Number, error) {
	if n.Elem == to {
		return n, nil
	}
	return conversion(n.Elem, to, mode).call(n)
}

func conversion(from, to array.Elem, mode Overflow) *evaluator {
	slot := &conversions[mode][to][kindOf(from)]
	if slot.Load() == nil {
		slot.Store(newEvaluator([]array.Elem{from}, func(b *ir.Builder, x []Term) (Term, error) {
			return BuildConvert(b, x[0], to, mode)
		}))
	}
	return slot.Load()
}

// BuildConvert is Convert for a Term. It refuses only to make a complex number real.
func BuildConvert(b *ir.Builder, x Term, to array.Elem, mode Overflow) (Term, error) {
	switch {
	case to.IsComplex():
		x = toFloat(b, x, to.Part())
		return complexOf(x.Re, imaginary(b, x)), nil
	case x.Elem.IsComplex():
		return Term{}, errComplexToReal
	case to.IsFloat():
		return toFloat(b, x, to), nil
	case x.Elem == to:
		return x, nil
	}
	if mode == Checked {
		requireFit(b, x, to)
	}
	wide := ValueElem(to)
	if x.Elem.IsFloat() {
		x = truncated(b, x, wide, mode)
	}
	if mode == Saturating {
		x = saturated(b, x, to)
	}
	result := b.Convert(PartType(wide), x.Re)
	if spare := int64(8 * (wide.Size() - to.Size())); mode == Unchecked && spare > 0 {
		if to.IsUnsigned() {
			result = b.And(result, b.IntOf(result.Type, 1<<(8*to.Size())-1))
		} else {
			result = b.Shr(b.Shl(result, b.IntOf(result.Type, spare)), b.IntOf(result.Type, spare))
		}
	}
	return Term{Elem: wide, Re: result}, nil
}

// toFloat converts each part of x to a float type.
func toFloat(b *ir.Builder, x Term, part array.Elem) Term {
	t := ir.ValueOf(part)
	re := b.Convert(t, x.Re)
	switch {
	case x.Im != nil:
		return complexOf(re, b.Convert(t, x.Im))
	case x.Elem == array.Uint64:
		// Halving keeps the lowest bit, so that the rounding is that of the whole.
		one := b.IntOf(ir.I64, 1)
		half := b.Convert(t, b.Or(b.ShrU(x.Re, one), b.And(x.Re, one)))
		re = b.Select(isNegative(b, x.Re), b.Add(half, half), re)
	}
	return Real(re)
}

// truncated converts a float to a type of integer value, saturating.
func truncated(b *ir.Builder, x Term, to array.Elem, mode Overflow) Term {
	signed := b.Convert(PartType(to), x.Re)
	if to != array.Uint64 {
		return Real(signed)
	}
	if mode == Saturating {
		signed = b.Max(signed, b.Zero(ir.I64))
	}
	middle := b.Float(x.Re.Type, 1<<63)
	upper := flipSign(b, b.Convert(ir.I64, b.Sub(x.Re, middle)))
	return Term{Elem: to, Re: b.Select(b.Ge(x.Re, middle), upper, signed)}
}

// saturated limits an integer to what an element can hold, without changing its type.
func saturated(b *ir.Builder, x Term, to array.Elem) Term {
	ownLeast, ownMost := Limits(x.Elem)
	least, most := Limits(to)
	if most.Re < ownMost.Re {
		x = minimum(b, x, Const(b, Number{Elem: x.Elem, Re: most.Re}))
	}
	if least.Int64() > ownLeast.Int64() {
		x = maximum(b, x, Const(b, Number{Elem: x.Elem, Re: least.Re}))
	}
	return x
}

func requireFit(b *ir.Builder, x Term, to array.Elem) {
	var fits *ir.Value
	shown := x.Re
	if x.Elem.IsFloat() {
		least, most := Limits(to)
		whole := b.Trunc(x.Re)
		fits = b.And(b.Ge(whole, b.Float(whole.Type, least.Float64())), b.Lt(whole, b.Float(whole.Type, most.Float64()+1)))
	} else {
		fits = b.Eq(saturated(b, x, to).Re, x.Re)
	}
	if x.Elem == array.Uint64 {
		shown = toFloat(b, x, array.Float64).Re // a message would show the bits as signed
	}
	b.Check(fits, []string{"", fmt.Sprintf(" does not fit in %s", to)}, shown)
}

func isNegative(b *ir.Builder, x *ir.Value) *ir.Value { return b.Lt(x, b.Zero(x.Type)) }

// flipSign maps the order of unsigned 64-bit integers onto that of signed ones.
func flipSign(b *ir.Builder, x *ir.Value) *ir.Value { return b.Xor(x, b.IntOf(ir.I64, math.MinInt64)) }
