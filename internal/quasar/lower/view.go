package lower

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/quasar/numeric"
	"github.com/blazar-lang/blazar/internal/quasar/syntax"
)

// standIn translates a call of one of the library's array algorithms so that it fuses with the code around it.
// It returns nil for arguments that it does not serve, which leaves them, and all errors, to the library's source.
func (l *lowerer) standIn(fn *syntax.Function, all arguments) tensor {
	if fn == nil || !fn.At.File.Library || all.names != nil || len(all.values) == 0 {
		return nil
	}
	if parts, ok := all.values[0].(*list); ok && fn.Name == "__join" {
		d := l.indexOf(all.values[1].(number))
		if l.wantConstant(d); !d.IsConst() || d.Int < 0 || d.Int >= syntax.MaxRank || len(parts.items) < 2 {
			return nil
		}
		return l.joined(parts.items, int(d.Int))
	}
	t, ok := all.values[0].(tensor)
	if !ok {
		return nil
	}
	args := all.values[1:]
	switch fn.Name {
	case "transpose":
		return l.permuted(t, []int{1, 0})
	case "shuffledims":
		return l.permuted(t, l.constantInts(args[0]))
	case "__tiled":
		return l.tiled(t, l.dims("", args))
	case "__shifted":
		return l.shifted(t, args)
	case "__reduce", "__scan":
		return l.along(t, args, fn.Name == "__scan")
	}
	return nil
}

// constantInts returns the elements of a vec if they are all constant whole numbers, or else nil.
func (l *lowerer) constantInts(s symbol) []int {
	t, ok := s.(tensor)
	if !ok || !isSmall(t) || !l.isVec(t.header().extents).IsTrue() {
		return nil
	}
	var ints []int
	for _, item := range t.(*small).items {
		l.wantConstant(item.Re)
		whole := l.whole(item)
		if whole == nil || !whole.IsConst() {
			return nil
		}
		ints = append(ints, int(whole.Int))
	}
	return ints
}

// view returns an array whose elements are those of another, at the indices that origin gives.
func (l *lowerer) view(t tensor, extents []*ir.Value, across int, origin func(d int, indices []*ir.Value) *ir.Value) tensor {
	own := t.header().extents
	return l.compute(arrayHeader{elem: t.header().elem, extents: l.normalised(extents)}, recipe{
		operands: []tensor{t}, across: across,
		element: func(p *position) number {
			given := l.indicesOf(p, len(extents))
			indices := make([]*ir.Value, len(own))
			for d := range indices {
				indices[d] = origin(d, given)
			}
			return l.element(t, &position{indices: indices})
		},
	})
}

// permuted implements shuffledims, or returns nil unless order has each dimension once.
func (l *lowerer) permuted(t tensor, order []int) tensor {
	own := l.padded(t.header().extents, len(order))
	for d := range own {
		if !slices.Contains(order, d) {
			return nil
		}
	}
	extents := mapped(order, func(d int) *ir.Value { return own[d] })
	if slices.IsSorted(slices.DeleteFunc(slices.Clone(order), func(d int) bool { return own[d].IsInt(1) })) {
		return l.reshaped(t, l.normalised(extents))
	}
	// Channels that stay last move with their pixel.
	fastest := len(own) - 1
	for fastest > 0 && isChannels(own[fastest]) && (order[fastest] == fastest || own[fastest].IsInt(1)) {
		fastest--
	}
	view := l.view(l.current(t), extents, 1+slices.Index(order, fastest), func(d int, indices []*ir.Value) *ir.Value {
		return indices[slices.Index(order, d)]
	})
	if z, ok := view.(*lazy); ok && len(order) == 2 {
		z.transposes = z.operands[0]
	}
	return view
}

// tiled implements repmat. It returns nil where each lane of a vector would have to divide.
func (l *lowerer) tiled(t tensor, counts []*ir.Value) tensor {
	b, own := l.b, l.padded(t.header().extents, len(counts))
	if len(own) > len(counts) {
		return nil
	}
	extents := make([]*ir.Value, len(own))
	for d, count := range counts {
		extents[d] = b.Mul(count, own[d])
	}
	if d := lastLong(extents); d >= 0 && !counts[d].IsInt(1) && !own[d].IsConst() {
		return nil
	}
	l.requireSize(t.header().elem, extents)
	return l.view(l.readOften(l.current(t), l.count(counts)), extents, 0, func(d int, indices []*ir.Value) *ir.Value {
		if counts[d].IsInt(1) {
			return indices[d]
		}
		return b.Rem(indices[d], own[d])
	})
}

// shifted implements circshift.
func (l *lowerer) shifted(t tensor, by []symbol) tensor {
	own := t.header().extents
	if len(own) > len(by) {
		return nil
	}
	return l.view(l.current(t), own, 0, func(d int, indices []*ir.Value) *ir.Value {
		shift := l.indexOf(by[d].(number))
		if shift.IsInt(0) || own[d].IsInt(1) {
			return indices[d]
		}
		return l.b.Wrap(l.b.Sub(indices[d], shift), own[d])
	})
}

// joined implements cat, vertcat and horzcat for arrays of one type that are known to fit and not to be empty.
func (l *lowerer) joined(items []symbol, d int) tensor {
	var h arrayHeader
	parts := make([]tensor, len(items))
	for i, item := range items {
		t, ok := l.read(item).(tensor)
		if !ok || i > 0 && t.header().elem != h.elem {
			return nil
		}
		own, fits := l.padded(t.header().extents, d+1), l.b.Bool(true)
		if parts[i] = t; i == 0 {
			h = arrayHeader{elem: t.header().elem, extents: own}
		} else {
			fits = l.sameExtents(h.extents, replaced(own, d, h.extents[d]))
			h.extents = replaced(h.extents, d, l.b.Add(h.extents[d], own[d]))
		}
		for _, extent := range own {
			fits = l.b.And(fits, l.b.Lt(l.b.Int(0), extent))
		}
		if truth, known := l.decide(fits); !known || !truth || len(own) != len(h.extents) {
			return nil
		}
	}
	if shape, fixed := constantShape(h.extents); fixed && l.fitsRegisters(shape) {
		return nil
	}
	l.requireSize(h.elem, h.extents)
	a, parts := l.allocate(h, false), mapped(parts, l.current)
	l.nest(h.extents[:d], ir.Parallel, func(row []*ir.Value) {
		start := l.b.Int(0)
		for _, t := range parts {
			own := l.padded(t.header().extents, d+1)
			l.nest(own[d:], ir.Parallel, func(rest []*ir.Value) {
				from := slices.Concat(row, rest)
				to := &position{indices: replaced(from, d, l.b.Add(start, from[d]))}
				l.storeElement(a.elem, l.placeAt(a, to), l.element(t, &position{indices: from}), numeric.Unchecked)
			})
			start = l.b.Add(start, own[d])
		}
	})
	return a
}
