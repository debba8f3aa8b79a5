package lower

import (
	"slices"
	"strings"

	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/kernel"
	"github.com/blazar-lang/blazar/internal/kernel/fft"
	"github.com/blazar-lang/blazar/internal/quasar/numeric"
	"github.com/blazar-lang/blazar/internal/quasar/value"
)

// A transform starts out in the hope that not all of it is needed: that a spectrum only goes, element by
// element, into an inverse, and that of an inverse only the real part is taken. Its value is then a lazy
// array that stands for that one use. Reading it in any other way revises the decision.

// transforms is the state of one pass.
type transforms struct {
	library *fft.Library
	hopes   map[tensor]*hope
}

// hope is a transform that can serve one use, in the block where it began.
type hope struct {
	decision *decision
	block    *ir.Block

	spectrum *fft.Spectrum
	rank     int
	// While an inverse takes in the spectrum, this is its element at the offset at.
	at      *ir.Value
	element number

	realPart *dense
}

// transform translates a function such as fft2, ifft1 or irealfft3.
func (l *lowerer) transform(fn *value.Builtin, args []symbol) symbol {
	x, rank := l.numericArgument(fn.Name, args[0]), int(fn.Name[len(fn.Name)-1]-'0')
	shape, ok := l.transformShape(x.header().extents, rank)
	if !ok {
		return l.callHost(fn, args)
	}
	h := arrayHeader{elem: value.ComplexOf(l.Scalar), extents: x.header().extents}
	hoped := &hope{decision: l.nextDecision(), block: l.b.Block(), rank: rank}
	if !strings.HasPrefix(fn.Name, "i") {
		hoped.spectrum = l.fourier().Forward(l.b, shape, !x.header().elem.IsComplex(), l.elementsOf(l.inMemory(x), false))
		if hoped.decision.inMemory {
			return &dense{h, hoped.spectrum.Finish()}
		}
		return l.hopeFor(h, hoped)
	}
	takesReal := strings.HasPrefix(fn.Name, "ireal")
	result := l.invert(x, shape, rank, takesReal || !hoped.decision.inMemory)
	switch {
	case result.elem.IsComplex() && takesReal:
		return l.apply(numeric.Lookup("real"), result)
	case result.elem.IsComplex() || takesReal:
		return result
	}
	hoped.realPart = result
	return l.hopeFor(h, hoped)
}

// transformShape reports false for what is left to the interpreter: a few numbers, or an axis that is not known yet.
func (l *lowerer) transformShape(extents []*ir.Value, rank int) (fft.Shape, bool) {
	if shape, fixed := constantShape(extents); fixed && l.fitsRegisters(shape) || l.launch != nil {
		return fft.Shape{}, false
	}
	first := 0
	if rank == 1 {
		isColumn, known := l.decide(l.b.And(l.isOne(extents[1]), l.b.Not(l.isOne(extents[0]))))
		if !known {
			return fft.Shape{}, false
		} else if !isColumn {
			first = 1
		}
	}
	extents = l.padded(extents, rank)
	return fft.Shape{Batch: l.count(extents[:first]), Axes: extents[first : first+rank], Channels: l.count(extents[first+rank:])}, true
}

func (l *lowerer) fourier() *fft.Library {
	if l.parallel != nil {
		l.revise(&l.parallel.inOrder)
	}
	if l.Analyses.plans == nil {
		l.Analyses.plans = fft.NewPlans(l.Machine, l.Scalar)
	}
	if l.transforms.library == nil {
		ask := func(b *ir.Builder, results []ir.Type, args ...*ir.Value) []*ir.Value {
			l.calling.Services = append(l.calling.Services, Service{Site: b.Site, Tables: l.Analyses.plans.Answer})
			if l.Machine.Blocks {
				return b.Service(len(l.calling.Services)-1, results, args...) // in a parallel loop, transforms could not run on a GPU
			}
			return b.EmitCall(ir.OpService, results, int64(len(l.calling.Services)-1), ir.Lookup{}, args...)
		}
		l.transforms = transforms{&fft.Library{Module: l.module, Machine: l.Machine, Part: l.Scalar, Ask: ask}, map[tensor]*hope{}}
	}
	return l.transforms.library
}

// hopeFor returns the array that stands for the hoped use.
func (l *lowerer) hopeFor(h arrayHeader, hoped *hope) tensor {
	t := l.compute(h, recipe{flat: true, element: func(p *position) number {
		if hoped.at != nil && hoped.at == p.offset {
			return hoped.element
		}
		l.moveToMemory(hoped.decision)
		return l.zeroOf(h.elem)
	}})
	l.transforms.hopes[t] = hoped
	return t
}

// claim returns the hope behind an array if it is wanted and can be fulfilled here, which happens once.
func (l *lowerer) claim(t tensor, wanted func(*hope) bool) *hope {
	hoped := l.transforms.hopes[t]
	if hoped == nil || hoped.block != l.b.Block() || !wanted(hoped) {
		return nil
	}
	delete(l.transforms.hopes, t)
	return hoped
}

// realPartOf returns real(s) if s is an inverse transform that has only that, and otherwise nil.
func (l *lowerer) realPartOf(s symbol) symbol {
	t, _ := s.(tensor)
	if hoped := l.claim(t, func(h *hope) bool { return h.realPart != nil }); hoped != nil {
		return hoped.realPart
	}
	return nil
}

// invert returns the inverse transform. If realOnly is set, it may be just the real part.
func (l *lowerer) invert(y tensor, shape fft.Shape, rank int, realOnly bool) *dense {
	library, h := l.fourier(), arrayHeader{elem: value.ComplexOf(l.Scalar), extents: y.header().extents}
	// A pass along rows would spell a formula out for many elements.
	if y = l.current(y); !isFlat(y) || rank == 1 {
		y = l.inMemory(y)
	}
	elements := l.elementsOf(y, true)
	hoped := l.claimSpectrum(y, map[tensor]bool{}, func(t tensor, s *hope) bool {
		if s.spectrum == nil || s.rank != rank || !s.spectrum.CanInvert(false) && !s.spectrum.CanInvert(realOnly) {
			return false
		}
		same, _ := l.decide(l.sameExtents(t.header().extents, h.extents))
		return same
	})
	if realOnly = realOnly && (hoped == nil || hoped.spectrum.CanInvert(true)); realOnly {
		h.elem = l.Scalar
	}
	if hoped == nil {
		return &dense{h, library.Inverse(l.b, shape, realOnly, elements)}
	}
	defer func() { hoped.at = nil }()
	return &dense{h, hoped.spectrum.Invert(func(offset *ir.Value, z kernel.Complex) kernel.Complex {
		hoped.at, hoped.element = offset, numeric.TermOf(value.ComplexOf(l.Scalar), z.Re, z.Im)
		return elements(offset)
	})}
}

// claimSpectrum finds a wanted spectrum among the arrays that t is computed from.
func (l *lowerer) claimSpectrum(t tensor, seen map[tensor]bool, wanted func(tensor, *hope) bool) *hope {
	z, isLazy := t.(*lazy)
	if !isLazy || seen[t] {
		return nil
	}
	seen[t] = true
	hoped := l.claim(t, func(h *hope) bool { return wanted(t, h) })
	for _, operand := range slices.Backward(z.operands) {
		if hoped == nil {
			hoped = l.claimSpectrum(operand, seen, wanted)
		}
	}
	return hoped
}

// elementsOf reads an array in the program's precision. However often the transform emits that, each element is computed once.
func (l *lowerer) elementsOf(t tensor, asComplex bool) fft.Source {
	elem, emitted := l.Scalar, false
	if asComplex || t.header().elem.IsComplex() {
		elem = value.ComplexOf(elem)
	}
	return func(offset *ir.Value) kernel.Complex {
		var n number
		l.repeating(emitted, func() { n, emitted = l.element(t, &position{offset: offset}), true })
		return kernel.ComplexOf(l.cast(n, elem).Parts()...)
	}
}
