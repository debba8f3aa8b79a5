package lower

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/ir"
)

// A tile of a transposing sweep has so many rows and columns.
const tileRows, tileColumns = 64, 512

// isChannels reports whether an extent is so small a constant that loops over it are spelt out.
func isChannels(extent *ir.Value) bool { return extent.IsConst() && extent.Int <= maxFixedExtent }

// isDepth reports whether an extent is a constant that is small enough to spell out where that pays.
func isDepth(extent *ir.Value) bool { return extent.IsConst() && extent.Int <= maxFixedDepth }

// lastLong returns the last dimension that is more than channels, which vectors run along, or -1.
func lastLong(extents []*ir.Value) int {
	d := len(extents) - 1
	for d >= 0 && isChannels(extents[d]) {
		d--
	}
	return d
}

// replaced returns a copy of extents or indices with another at one place.
func replaced(values []*ir.Value, d int, v *ir.Value) []*ir.Value {
	values = slices.Clone(values)
	values[d] = v
	return values
}

// eachElement emits body for every position within some extents, in a form that the given arrays can be read at.
func (l *lowerer) eachElement(extents []*ir.Value, arrays []tensor, body func(*position)) {
	switch shape, fixed := constantShape(extents); {
	case fixed && (l.fitsRegisters(shape) || slices.ContainsFunc(arrays, isSmall) && product(shape) <= maxValues):
		l.spellOut(extents, func(_ int, indices []*ir.Value) { body(&position{indices: indices}) })
	case !slices.ContainsFunc(arrays, func(t tensor) bool { return !isFlat(t) }):
		l.nest([]*ir.Value{l.count(extents)}, ir.Parallel, func(i []*ir.Value) { body(&position{offset: i[0]}) })
	default:
		l.sweep(extents, arrays, body)
	}
}

// spellOut emits body for each offset within constant extents, without a loop.
func (l *lowerer) spellOut(extents []*ir.Value, body func(offset int, indices []*ir.Value)) {
	for i := range int(l.count(extents).Int) {
		var indices []*ir.Value
		if len(extents) > 0 {
			indices = l.coordinates(l.b.Int(i), extents)
		}
		l.repeating(i > 0, func() { body(i, indices) })
	}
}

// nest emits a loop for each extent but those of 1, the first outermost.
func (l *lowerer) nest(extents []*ir.Value, schedule ir.Schedule, body func(indices []*ir.Value)) {
	var level func(indices []*ir.Value)
	level = func(indices []*ir.Value) {
		switch d := len(indices); {
		case d == len(extents):
			body(indices)
		case extents[d].IsInt(1):
			level(append(indices, l.b.Int(0)))
		default:
			l.span(l.b.Int(0), extents[d], schedule, func(i *ir.Value) { level(append(indices, i)) })
		}
	}
	level(make([]*ir.Value, 0, len(extents)))
}

// span emits a loop from lo up to hi.
func (l *lowerer) span(lo, hi *ir.Value, schedule ir.Schedule, body func(i *ir.Value)) {
	l.b.For(ir.Counter{Lo: lo, Hi: hi, Schedule: schedule}, nil, func(i *ir.Value, _ []*ir.Value) []*ir.Value {
		l.reach(func() { body(i) })
		return nil
	})
}

// piece returns the bounds of the k-th piece of some length in the span from lo up to hi.
func (l *lowerer) piece(lo, hi, length, k *ir.Value) (first, end *ir.Value) {
	b := l.b
	first = b.Add(lo, b.Mul(k, length))
	return first, b.Add(first, b.Min(length, b.Sub(hi, first)))
}

// eachPiece emits a loop over the pieces of some length that the span from lo up to hi falls into.
func (l *lowerer) eachPiece(lo, hi, length *ir.Value, schedule ir.Schedule, body func(first, end *ir.Value)) {
	l.span(l.b.Int(0), l.b.CeilDiv(l.b.Sub(hi, lo), length), schedule, func(k *ir.Value) { body(l.piece(lo, hi, length, k)) })
}

func runsAcross(t tensor) bool {
	z, ok := t.(*lazy)
	return ok && z.across > 0
}

// sweep emits body for all indices within some extents, in an order that suits the memory of the given arrays.
func (l *lowerer) sweep(extents []*ir.Value, arrays []tensor, body func(*position)) {
	along := lastLong(extents)
	for _, t := range arrays {
		if z, _ := t.(*lazy); runsAcross(t) && z.across-1 < along && !extents[z.across-1].IsInt(1) {
			l.sweepAcross(extents, z.across-1, along, body)
			return
		}
	}
	l.nest(extents, ir.Parallel, func(indices []*ir.Value) { body(&position{indices: indices}) })
}

// sweepAcross serves an operand whose memory runs across the vectors. Each lane takes a few of its consecutive
// elements at once, which a device can move as a whole and transpose in registers.
func (l *lowerer) sweepAcross(extents []*ir.Value, across, along int, body func(*position)) {
	b, zero, channels := l.b, l.b.Int(0), extents[along+1:]
	// strip emits the columns from left up to right of a constant number of rows.
	strip := func(outer []*ir.Value, top, rows, left, right *ir.Value) {
		l.span(left, right, ir.Parallel, func(column *ir.Value) {
			l.spellOut(slices.Concat([]*ir.Value{rows}, channels), func(_ int, inner []*ir.Value) {
				body(&position{indices: slices.Concat(replaced(outer, across, b.Add(top, inner[0])), []*ir.Value{column}, inner[1:])})
			})
		})
	}
	height, width := extents[across], extents[along]
	l.nest(replaced(extents[:along], across, b.Int(1)), ir.Parallel, func(outer []*ir.Value) {
		if isDepth(height) {
			strip(outer, zero, height, zero, width)
			return
		}
		rows := b.Int(l.Machine.Lanes)
		l.eachPiece(zero, height, b.Int(tileRows), ir.Parallel, func(top, bottom *ir.Value) {
			strips := b.Div(b.Sub(bottom, top), rows)
			l.eachPiece(zero, width, b.Int(tileColumns), ir.Serial, func(left, right *ir.Value) {
				l.span(zero, strips, ir.Serial, func(k *ir.Value) { strip(outer, b.Add(top, b.Mul(k, rows)), rows, left, right) })
			})
			l.span(b.Add(top, b.Mul(strips, rows)), bottom, ir.Serial, func(row *ir.Value) {
				l.repeating(true, func() { strip(outer, row, b.Int(1), zero, width) })
			})
		})
	})
}
