package lower

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/quasar/numeric"
)

func (l *lowerer) count(extents []*ir.Value) *ir.Value { return l.b.Product(extents) }

func (l *lowerer) offsetOf(p *position, extents []*ir.Value) *ir.Value {
	if p.offset != nil {
		return p.offset
	}
	offset := l.b.Int(0)
	for d, extent := range extents {
		if d < len(p.indices) {
			offset = l.b.Add(l.b.Mul(offset, extent), p.indices[d])
		}
	}
	return offset
}

// indicesOf returns so many indices of a position, which may lack those for extents of 1 at the end.
func (l *lowerer) indicesOf(p *position, rank int) []*ir.Value {
	return slices.Concat(p.indices, l.ints(make([]int, rank)))[:rank]
}

// coordinates returns the indices of a row-major offset.
func (l *lowerer) coordinates(offset *ir.Value, extents []*ir.Value) []*ir.Value {
	indices := make([]*ir.Value, len(extents))
	for d := len(extents) - 1; d > 0; d-- {
		indices[d], offset = l.b.Rem(offset, extents[d]), l.b.Div(offset, extents[d])
	}
	indices[0] = offset
	return indices
}

// padded returns extents with 1s added up to a rank.
func (l *lowerer) padded(extents []*ir.Value, rank int) []*ir.Value {
	return append(slices.Clip(extents), slices.Repeat([]*ir.Value{l.b.Int(1)}, max(0, rank-len(extents)))...)
}

// normalised fits extents to the language's model of shapes, as far as they are constants.
func (l *lowerer) normalised(extents []*ir.Value) []*ir.Value {
	if len(extents) == 1 {
		return []*ir.Value{l.b.Int(1), extents[0]}
	}
	for len(extents) > 2 && extents[len(extents)-1].IsInt(1) {
		extents = extents[:len(extents)-1]
	}
	return l.padded(extents, 2)
}

// placeAt returns an element that is known to exist.
func (l *lowerer) placeAt(a *dense, p *position) ir.Place {
	if p.offset != nil {
		return l.place(a, []*ir.Value{l.count(a.extents)}, []*ir.Value{p.offset}, l.b.Bool(true))
	}
	return l.place(a, a.extents, p.indices, l.b.Bool(true))
}

// place returns an element of an array seen with some extents. The view leaves out those of 1, so that it is
// the same however a vec is indexed. For a complex element it has one more, which the indices lack.
func (l *lowerer) place(a *dense, extents, indices []*ir.Value, valid *ir.Value) ir.Place {
	p := ir.Place{Valid: valid}
	var kept []*ir.Value
	for d, extent := range extents {
		if !extent.IsInt(1) {
			kept, p.Indices = append(kept, extent), append(p.Indices, indices[d])
		}
	}
	if kept == nil {
		kept, p.Indices = []*ir.Value{l.b.Int(1)}, []*ir.Value{l.b.Int(0)}
	}
	p.View = l.b.View(a.buffer, l.withParts(a.elem, kept)...)
	return p
}

// partsAt returns the place of each part of an element.
func (l *lowerer) partsAt(elem array.Elem, p ir.Place) []ir.Place {
	if !elem.IsComplex() {
		return []ir.Place{p}
	}
	return mapped([]int{0, 1}, func(part int) ir.Place {
		return ir.Place{View: p.View, Valid: p.Valid, Indices: append(slices.Clip(p.Indices), l.b.Int(part))}
	})
}

func (l *lowerer) loadElement(elem array.Elem, p ir.Place) number {
	return numeric.Loaded(l.b, elem, mapped(l.partsAt(elem, p), l.b.Load)...)
}

// storeElement converts a number and stores it. The caller notes the store if others may have read the array.
func (l *lowerer) storeElement(elem array.Elem, p ir.Place, n number, overflow numeric.Overflow) {
	parts, err := numeric.Stored(l.b, n, elem, overflow)
	l.must(err)
	for i, place := range l.partsAt(elem, p) {
		l.b.Store(place, parts[i])
	}
}

// noteStore makes stale the lazy arrays that read a buffer. A nil one is any.
func (l *lowerer) noteStore(buffer *ir.Value) { l.stores = append(l.stores, buffer) }

// spreadOver gives the indices, in turn, to the extents that are not 1.
func (l *lowerer) spreadOver(extents, indices []*ir.Value) []*ir.Value {
	return mapped(extents, func(extent *ir.Value) *ir.Value {
		if extent.IsInt(1) {
			return l.b.Int(0)
		}
		return take(&indices, 1)[0]
	})
}

// reshaping returns how to read an array in row-major order within other extents, which hold as many elements.
func (l *lowerer) reshaping(t tensor, extents []*ir.Value) recipe {
	t = l.current(t)
	own, wanted := withoutOnes(t.header().extents), withoutOnes(extents)
	alike, known := len(own) == len(wanted), true
	if alike && len(own) > 1 {
		alike, known = l.decide(l.sameExtents(own, wanted))
	}
	alike = alike && known
	first, end, splits := splitDimension(own, wanted)
	if !alike && !splits && !isFlat(t) {
		t = l.inMemory(t)
	}
	return recipe{operands: []tensor{t}, flat: isFlat(t), element: func(p *position) number {
		if p.offset != nil || slices.Equal(t.header().extents, extents) {
			return l.element(t, p)
		}
		if !alike && isFlat(t) {
			return l.element(t, &position{offset: l.offsetOf(p, extents)})
		}
		var indices []*ir.Value
		for d, extent := range extents {
			if !extent.IsInt(1) {
				indices = append(indices, p.indices[d])
			}
		}
		if !alike {
			indices = slices.Replace(indices, first, end, l.offsetOf(&position{indices: indices[first:end]}, wanted[first:end]))
		}
		return l.element(t, &position{indices: l.spreadOver(t.header().extents, indices)})
	}}
}

// splitDimension reports whether wanted differs from own only in that one dimension has become those from first up to end.
func splitDimension(own, wanted []*ir.Value) (first, end int, ok bool) {
	for first = range own {
		end = first + 1 + len(wanted) - len(own)
		if end > first && slices.Equal(own[:first], wanted[:first]) && slices.Equal(own[first+1:], wanted[end:]) {
			return first, end, true
		}
	}
	return 0, 0, false
}

func (l *lowerer) reshaped(t tensor, extents []*ir.Value) tensor {
	r := l.reshaping(t, extents)
	r.copies = true
	return l.compute(arrayHeader{elem: t.header().elem, extents: extents}, r)
}

// forReading is inMemory for code that only reads the array, and does so at once. A copy lends it its original.
func (l *lowerer) forReading(t tensor) *dense {
	for from := l.current(t); isLazy(from) && from.(*lazy).copies; {
		from = from.(*lazy).operands[0]
		if original, ok := from.(*dense); ok {
			return &dense{arrayHeader{elem: original.elem, extents: t.header().extents}, original.buffer}
		}
	}
	return l.inMemory(t)
}
