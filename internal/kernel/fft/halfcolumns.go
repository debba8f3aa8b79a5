package fft

import (
	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/kernel"
)

// isLast reports whether a strip holds the columns for the frequency 0.
func (h *halfPlane) isLast(s strip) *ir.Value { return h.Le(h.Sub(h.kept.width, h.Channels), s.first) }

// stored returns the first tile of a strip.
func (h *halfPlane) stored(s strip) tile {
	return h.work.further(h.CeilDiv(s.first, h.Int(h.Machine.Lanes)))
}

// ownOffset returns where the whole spectrum has an element of a strip.
func (h *halfPlane) ownOffset(s strip, row, column *ir.Value) *ir.Value {
	return h.offset(row, h.fullWidth, h.element(s, column))
}

// element returns the place of a kept column in a whole row.
func (h *halfPlane) element(s strip, column *ir.Value) *ir.Value {
	return h.Add(column, h.Select(h.isLast(s), h.Sub(h.Channels, h.kept.width), h.Channels))
}

// oppositeOffset returns where the whole spectrum has the element of the same channel with both frequencies negated.
func (h *halfPlane) oppositeOffset(s strip, row, column *ir.Value) *ir.Value {
	e, total := h.element(s, column), h.Select(h.isLast(s), h.Int(0), h.Axes[1])
	e = h.offset(h.Sub(total, h.Div(e, h.Channels)), h.Channels, h.Rem(e, h.Channels))
	return h.offset(h.oppositeRow(row), h.fullWidth, e)
}

func (h *halfPlane) oppositeRow(row *ir.Value) *ir.Value {
	return h.Select(h.Eq(row, h.Int(0)), row, h.Sub(h.Axes[0], row))
}

// copyColumns sets the first points of a tile.
func (h *halfPlane) copyColumns(to tile, from func(point, lane *ir.Value) kernel.Complex) {
	h.Each(h.Int(h.Machine.Lanes), ir.Parallel, func(lane *ir.Value) {
		h.Each(h.kept.length, ir.Serial, func(point *ir.Value) { to.put(point, lane, from(point, lane)) })
	})
}

// transformStored transforms the columns of a strip where they lie, and returns their first tile. A plan that
// needs more room than that borrows a spare tile.
func (h *halfPlane) transformStored(s strip, spare tile) tile {
	first := h.stored(s)
	spare.plan = first.plan
	s.eachTile(func(index *ir.Value) {
		data := first.further(index)
		h.If(h.Le(data.field(planPoints), data.pitch), func() []*ir.Value {
			data.transform()
			return nil
		}, func() []*ir.Value {
			h.copyColumns(spare, data.get)
			spare.transform()
			h.copyColumns(data, spare.get)
			return nil
		})
	})
	return first
}

// finish transforms the columns, and returns the whole spectrum.
func (h *halfPlane) finish() *ir.Value {
	whole := h.allocate(2)
	h.eachStrip(h.kept, []plan{h.work.plan}, func(s strip, tiles []tile) {
		data, isLast := h.transformStored(s, tiles[0]), h.isLast(s)
		h.When(h.And(h.Bool(h.Channels.IsInt(1)), h.Not(isLast)), func() {
			s.eachBackwards(func(at point) {
				whole.Store(h.Builder, h.oppositeOffset(s, at.index, at.column), h.conjugate(data.resultAt(at)))
			})
		})
		h.When(h.Or(h.Bool(h.Channels.IsInt(1)), isLast), func() {
			s.each(func(at point) { whole.Store(h.Builder, h.ownOffset(s, at.index, at.column), data.resultAt(at)) })
		})
	})
	if !h.Channels.IsInt(1) {
		h.spreadPixels(whole)
	}
	return whole.Buffer()
}

// spreadPixels writes all columns but the first. It goes row by row, since reflecting moves whole pixels, whose
// channels the tiles cut apart.
func (h *halfPlane) spreadPixels(whole kernel.Flat) {
	lanes, together := h.Int(h.Machine.Lanes), h.Sub(h.kept.width, h.Channels)
	h.Each(h.Axes[0], ir.Parallel, func(row *ir.Value) {
		own, opposite := h.Mul(row, h.fullWidth), h.Mul(h.oppositeRow(row), h.fullWidth)
		write := func(tile, lane *ir.Value) {
			whole.Store(h.Builder, h.offset(tile, lanes, h.Add(h.Add(own, h.Channels), lane)), h.work.further(tile).result(row, lane))
		}
		full := h.Div(together, lanes)
		h.Each(lanes, ir.Parallel, func(lane *ir.Value) { h.Each(full, ir.Serial, func(tile *ir.Value) { write(tile, lane) }) })
		h.Each(h.Rem(together, lanes), ir.Serial, func(lane *ir.Value) { write(full, lane) })
		h.each(ir.Counter{Lo: h.AddInt(h.Div(h.Axes[1], h.Int(2)), 1), Hi: h.Axes[1], Schedule: ir.Serial}, func(j *ir.Value) {
			for c := range int(h.Channels.Int) {
				z := whole.Load(h.Builder, h.offset(h.Sub(h.Axes[1], j), h.Channels, h.AddInt(own, c)))
				whole.Store(h.Builder, h.offset(j, h.Channels, h.AddInt(opposite, c)), h.conjugate(z))
			}
		})
	})
}

// invert returns the real part of the inverse of y. If y uses the spectrum, its columns are transformed first.
func (h *halfPlane) invert(y Formula, usesSpectrum bool) *ir.Value {
	h.eachStrip(h.kept, []plan{h.plan(h.kept.length, 1, inverse)}, func(s strip, tiles []tile) {
		var x tile
		if usesSpectrum {
			x = h.transformStored(s, tiles[0])
		}
		s.each(func(at point) {
			var own, opposite kernel.Complex
			if usesSpectrum {
				own = x.resultAt(at)
				opposite = kernel.Complex{Re: own.Re, Im: h.Neg(own.Im)}
			}
			own, opposite = y(h.ownOffset(s, at.index, at.column), own), y(h.oppositeOffset(s, at.index, at.column), opposite)
			tiles[0].further(at.tile).put(at.index, at.lane, h.scaled(kernel.Complex{Re: h.Add(own.Re, opposite.Re), Im: h.Sub(own.Im, opposite.Im)}, 0.5))
		})
		s.eachTile(func(index *ir.Value) {
			data, stored := tiles[0].further(index), h.stored(s).further(index)
			data.transform()
			h.copyColumns(stored, data.result)
			// An odd last row is paired with itself.
			last := h.Max(h.AddInt(h.kept.length, -1), h.Int(0))
			h.Each(h.Int(h.Machine.Lanes), ir.Parallel, func(lane *ir.Value) { stored.put(h.kept.length, lane, stored.get(last, lane)) })
		})
	})
	return h.inverseRows()
}
