package kernel

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/ir"
)

// Complex is a complex number in the IR. One that is known to be real has no Im.
type Complex struct{ Re, Im *ir.Value }

// ComplexOf returns the number that has one part or two.
func ComplexOf(parts ...*ir.Value) Complex {
	if len(parts) == 1 {
		return Complex{Re: parts[0]}
	}
	return Complex{parts[0], parts[1]}
}

// Parts returns the real part, and the imaginary one if there is one.
func (z Complex) Parts() []*ir.Value {
	if z.Im == nil {
		return []*ir.Value{z.Re}
	}
	return []*ir.Value{z.Re, z.Im}
}

// Plus returns z + w. Both are real or neither is.
func (z Complex) Plus(b *ir.Builder, w Complex) Complex {
	if z.Im == nil {
		return Complex{Re: b.Add(z.Re, w.Re)}
	}
	return Complex{b.Add(z.Re, w.Re), b.Add(z.Im, w.Im)}
}

// Conjugate returns z with its imaginary part negated.
func (z Complex) Conjugate(b *ir.Builder) Complex {
	if z.Im != nil {
		z.Im = b.Neg(z.Im)
	}
	return z
}

// Minus returns z - w. Both are real or neither is.
func (z Complex) Minus(b *ir.Builder, w Complex) Complex {
	if z.Im == nil {
		return Complex{Re: b.Sub(z.Re, w.Re)}
	}
	return Complex{b.Sub(z.Re, w.Re), b.Sub(z.Im, w.Im)}
}

// Times returns z * w. If z is real, so is w.
func (z Complex) Times(b *ir.Builder, w Complex) Complex {
	switch {
	case z.Im == nil:
		return Complex{Re: b.Mul(z.Re, w.Re)}
	case w.Im == nil:
		return Complex{b.Mul(z.Re, w.Re), b.Mul(z.Im, w.Re)}
	}
	return Complex{b.Sub(b.Mul(z.Re, w.Re), b.Mul(z.Im, w.Im)), b.Add(b.Mul(z.Re, w.Im), b.Mul(z.Im, w.Re))}
}

// Flat is a buffer seen as a row of real or complex elements.
type Flat struct {
	view  *ir.Value
	parts int
}

// NewFlat views so many elements of a buffer, each of one part or two.
func NewFlat(b *ir.Builder, buffer, count *ir.Value, parts int) Flat {
	return Flat{b.View(buffer, b.MulInt(count, parts)), parts}
}

// AllocFlat returns a new array with unspecified elements, as many as the product of the extents.
func AllocFlat(b *ir.Builder, part array.Elem, parts int, extents ...*ir.Value) Flat {
	count := b.Int(1)
	for _, extent := range extents {
		count = b.Mul(count, extent)
	}
	if parts > 1 {
		extents = append(slices.Clip(extents), b.Int(parts))
	}
	return NewFlat(b, b.Alloc(part, false, extents...), count, parts)
}

// Buffer returns the memory behind f.
func (f Flat) Buffer() *ir.Value { return f.view.Args[0] }

// Reals returns f with each part as an element of its own.
func (f Flat) Reals() Flat { return Flat{f.view, 1} }

// Load reads the element at an offset.
func (f Flat) Load(b *ir.Builder, offset *ir.Value) Complex {
	parts := make([]*ir.Value, f.parts)
	for i := range parts {
		parts[i] = b.Load(f.place(b, offset, i))
	}
	return ComplexOf(parts...)
}

// Store writes the element at an offset. A real one takes the real part of z.
func (f Flat) Store(b *ir.Builder, offset *ir.Value, z Complex) {
	for i, part := range z.Parts()[:f.parts] {
		b.Store(f.place(b, offset, i), part)
	}
}

func (f Flat) place(b *ir.Builder, offset *ir.Value, part int) ir.Place {
	return b.At(f.view, ir.Inside, b.AddInt(b.MulInt(offset, f.parts), part))
}
