// Package fft builds discrete Fourier transforms of any size in target-neutral IR.
//
// The code does not depend on the sizes. Its heart is one function that transforms a tile: as many lines as
// the device has lanes, side by side, so that no butterfly ever moves a number between lanes. That function
// follows a plan, a list of steps with their factors, which the running code asks for by length (see Plans).
// A pass copies lines into a tile, transforms it and copies it out, and threads share the tiles. One long
// line is folded into a matrix, so that it fills the lanes too.
//
// The input of a pass is a formula, so element-wise work costs no trip through memory. A forward transform
// leaves its last pass undone, and an inverse of any element-wise function of it runs in that same pass.
//
// Real planes take half the work: two rows share a lane, and only half the spectrum is made. The same holds
// for the real part of an inverse, which is the inverse of the Hermitian part. Other real input is treated as
// complex, since lines that are independent must not see each other's rounding errors.
//
// A GPU has plain passes of its own: see stages.go.
//
// The forward transform is unscaled, and the inverse divides by the number of points.
package fft

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/kernel"
)

// Library emits the transforms of one module, which share a function that it adds to the module.
type Library struct {
	Module  *ir.Module
	Machine kernel.Machine
	// Part is the float type of all real and imaginary parts.
	Part array.Elem
	// Ask emits a service that gives the i32 arguments to Plans.Answer, and returns its buffers.
	Ask func(b *ir.Builder, results []ir.Type, args ...*ir.Value) []*ir.Value

	tileFunction *ir.Func
}

// Shape divides the extents of a dense row-major array.
type Shape struct {
	// Batch counts the independent transforms that follow one another, and Channels those that are interleaved.
	Batch, Channels *ir.Value
	// Axes are the extents to transform along.
	Axes []*ir.Value
}

// Source gives the element of an array at a row-major offset. It is called inside parallel loops.
type Source func(offset *ir.Value) kernel.Complex

// Formula gives the element of an array at an offset from that of a spectrum at the same offset.
type Formula func(offset *ir.Value, spectrum kernel.Complex) kernel.Complex

// Spectrum is a forward transform that is under way. One call of Finish or Invert uses it up.
type Spectrum struct {
	*transform
	work kernel.Flat
	// half takes the place of work for a real plane.
	half *halfPlane
	// pending says that the pass along the first axis has yet to run.
	pending bool
}

// Forward starts the transform of an array, and reads all of it.
func (l *Library) Forward(b *ir.Builder, shape Shape, isReal bool, x Source) *Spectrum {
	t := l.newTransform(b, shape)
	if isReal && t.isPlane() {
		h := t.newHalfPlane(forward)
		h.forwardRows(x)
		return &Spectrum{transform: t, half: h, pending: true}
	}
	s := &Spectrum{transform: t, work: t.allocate(2), pending: len(t.Axes) > 1 && !l.inStages()}
	from := t.widened(isReal, x)
	for axis := len(t.Axes) - 1; axis > 0 || axis == 0 && !s.pending; axis-- {
		t.pass(axis, forward, from, t.writer(s.work, 2))
		from = t.reader(s.work)
	}
	return s
}

// Finish completes the transform, and returns its buffer of complex numbers.
func (s *Spectrum) Finish() *ir.Value {
	if s.half != nil {
		return s.half.finish()
	}
	if s.pending {
		s.pass(0, forward, s.reader(s.work), s.writer(s.work, 2))
	}
	return s.work.Buffer()
}

// CanInvert reports whether Invert may be called.
func (s *Spectrum) CanInvert(realOnly bool) bool { return s.pending && realOnly == (s.half != nil) }

// Invert returns what Inverse would for a function of the spectrum, without ever storing either.
func (s *Spectrum) Invert(y Formula) *ir.Value {
	if s.half != nil {
		return s.half.invert(y, true)
	}
	lines := s.linesAlong(0)
	s.eachStrip(lines, []plan{s.plan(lines.length, 1, forward), s.plan(lines.length, 1, inverse)}, func(st strip, tiles []tile) {
		spectrum := st.transform(tiles[0], st.from(s.reader(s.work)))
		result := st.transform(tiles[1], func(at point) kernel.Complex { return s.scaled(y(at.offset, spectrum.resultAt(at)), 1) })
		st.write(result, s.writer(s.work, 2))
	})
	return s.invertFrom(1, s.reader(s.work), s.work, false)
}

// Inverse returns a new buffer with the inverse transform of an array, or with just its real part.
func (l *Library) Inverse(b *ir.Builder, shape Shape, realOnly bool, y Source) *ir.Value {
	t := l.newTransform(b, shape)
	if realOnly && t.isPlane() {
		return t.newHalfPlane(inverse).invert(func(offset *ir.Value, _ kernel.Complex) kernel.Complex { return y(offset) }, false)
	}
	var work kernel.Flat
	if !realOnly || len(t.Axes) > 1 {
		work = t.allocate(2)
	}
	return t.invertFrom(0, reader{2, func(offset *ir.Value) kernel.Complex { return t.scaled(y(offset), 1) }}, work, realOnly)
}

// invertFrom runs the inverse passes along the axes from the first given on.
func (t *transform) invertFrom(first int, from reader, work kernel.Flat, realOnly bool) *ir.Value {
	for axis := first; axis < len(t.Axes); axis++ {
		parts := 2
		if realOnly && axis == len(t.Axes)-1 {
			work, parts = t.allocate(1), 1
		}
		t.pass(axis, inverse, from, t.writer(work, parts))
		from = t.reader(work)
	}
	return work.Buffer()
}

// transform emits the code for one array.
type transform struct {
	*ir.Builder
	*Library
	Shape
}

func (l *Library) newTransform(b *ir.Builder, shape Shape) *transform {
	shape.Axes = slices.DeleteFunc(slices.Clone(shape.Axes), func(extent *ir.Value) bool { return extent.IsInt(1) })
	if len(shape.Axes) == 0 {
		shape.Axes = []*ir.Value{b.Int(1)}
	}
	return &transform{b, l, shape}
}

func (t *transform) count() *ir.Value { return t.Mul(t.Mul(t.Batch, t.Channels), t.Product(t.Axes)) }

// offset returns where a row and column lie in a matrix of some width.
func (t *transform) offset(row, width, column *ir.Value) *ir.Value {
	return t.Add(t.Mul(row, width), column)
}

// allocate returns a new array of the transform's size.
func (t *transform) allocate(parts int) kernel.Flat {
	return kernel.AllocFlat(t.Builder, t.Part, parts, append([]*ir.Value{t.Batch, t.Channels}, t.Axes...)...)
}

func (t *transform) number(x float64) *ir.Value { return t.Float(ir.ValueOf(t.Part), x) }

// scaled multiplies by a factor, and divides by the number of points.
func (t *transform) scaled(z kernel.Complex, factor float64) kernel.Complex {
	scale := t.Div(t.Float(ir.F64, factor), t.Convert(ir.F64, t.Product(t.Axes)))
	return z.Times(t.Builder, kernel.ComplexOf(t.Convert(ir.ValueOf(t.Part), scale)))
}

// conjugate subtracts from zero, which unlike negation leaves no negative zero.
func (t *transform) conjugate(z kernel.Complex) kernel.Complex {
	return kernel.Complex{Re: z.Re, Im: t.Sub(t.number(0), z.Im)}
}

// reader and writer are the two ends of a pass. Each has the parts that an element takes in memory.
type (
	reader struct {
		parts int
		read  Source
	}
	writer struct {
		parts int
		write func(offset *ir.Value, z kernel.Complex)
	}
)

func (t *transform) reader(f kernel.Flat) reader {
	return reader{2, func(offset *ir.Value) kernel.Complex { return f.Load(t.Builder, offset) }}
}

func (t *transform) writer(f kernel.Flat, parts int) writer {
	return writer{parts, func(offset *ir.Value, z kernel.Complex) { f.Store(t.Builder, offset, z) }}
}

// widened gives real elements an imaginary part.
func (t *transform) widened(isReal bool, x Source) reader {
	if !isReal {
		return reader{2, x}
	}
	return reader{1, func(offset *ir.Value) kernel.Complex { return kernel.Complex{Re: x(offset).Re, Im: t.number(0)} }}
}
