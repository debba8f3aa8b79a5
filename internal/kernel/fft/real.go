package fft

import (
	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/kernel"
)

// halfPlane is the spectrum of a real plane. Since X[-k,-j] is the conjugate of X[k,j], it keeps the
// columns up to the middle one. Column 0 comes last: it alone is its own opposite, and the opposites of
// the others run backwards through memory without a break.
//
// Rows are transformed in pairs, as z = x + iy, where X[j] = (Z[j] + Z*[-j]) / 2 and Y[j] = (Z[j] - Z*[-j]) / 2i.
type halfPlane struct {
	*transform
	kept lines
	// fullWidth counts the elements in a row of the plane.
	fullWidth *ir.Value
	work      kernel.Flat
}

func (t *transform) isPlane() bool {
	return len(t.Axes) == 2 && t.Batch.IsInt(1) && isFew(t.Channels) && t.Axes[1].Range.Max > maxChannels
}

func (t *transform) newHalfPlane() *halfPlane {
	fullWidth, lanes := t.Mul(t.Axes[1], t.Channels), t.Int(t.Machine.Lanes)
	width := t.Min(t.Mul(t.AddInt(t.Div(t.Axes[1], t.Int(2)), 1), t.Channels), fullWidth)
	// Rows an odd number of strips apart spread over all the sets of a cache.
	pitch := t.Mul(t.Or(t.CeilDiv(width, lanes), t.Int(1)), lanes)
	return &halfPlane{t, lines{t.Int(1), t.Axes[0], width, pitch, int(t.Channels.Int)}, fullWidth, kernel.AllocFlat(t.Builder, t.Part, 2, t.Axes[0], pitch)}
}

// isLast reports whether a kept column is one for the frequency 0.
func (h *halfPlane) isLast(column *ir.Value) *ir.Value {
	return h.Le(h.Sub(h.kept.width, h.Channels), column)
}

// shift returns what takes a kept column to its place in a whole row.
func (h *halfPlane) shift(column *ir.Value) *ir.Value {
	return h.Select(h.isLast(column), h.Sub(h.Channels, h.kept.width), h.Channels)
}

func (h *halfPlane) element(column *ir.Value) *ir.Value { return h.Add(column, h.shift(column)) }

// eachPairs emits body for bundles of pairs of rows, with a tile to work in.
func (h *halfPlane) eachPairs(way direction, body func(bundle, tile)) {
	p := h.plan(h.Axes[1], int(h.Channels.Int), way)
	h.eachBundle(h.CeilDiv(h.Axes[0], h.Int(2)), p, body)
}

// row returns the first or second row of a pair. An odd last row is paired with itself.
func (h *halfPlane) row(pair, which *ir.Value) *ir.Value {
	return h.Min(h.Add(h.MulInt(pair, 2), which), h.AddInt(h.Axes[0], -1))
}

func (h *halfPlane) forwardRows(x Source) {
	h.eachPairs(forward, func(pairs bundle, data tile) {
		h.Each(h.Int(2), ir.Serial, func(which *ir.Value) {
			pairs.sweep(h.fullWidth, 1, func(lane, pair *ir.Value, run []*ir.Value) {
				for i, z := range mapped(run, func(e *ir.Value) kernel.Complex { return x(h.offset(h.row(pair, which), h.fullWidth, e)) }) {
					h.Store(data.part(run[i], which, lane), z.Re)
				}
			})
		})
		data.transform()
		h.Each(h.Int(2), ir.Serial, func(which *ir.Value) {
			// Dividing by i exchanges the parts and changes one sign.
			other, half := h.Sub(h.Int(1), which), h.number(0.5)
			signed := h.Select(h.Eq(which, h.Int(0)), half, h.Neg(half))
			pairs.sweep(h.kept.width, 2, func(lane, pair *ir.Value, run []*ir.Value) {
				separated := func(column *ir.Value) kernel.Complex {
					own, opposite := data.position(h.element(column)), data.position(data.opposite(h.element(column)))
					part := func(at, part *ir.Value) *ir.Value { return h.Load(data.part(at, part, lane)) }
					return kernel.Complex{
						Re: h.Mul(h.Add(part(own, which), part(opposite, which)), half),
						Im: h.Mul(h.Sub(part(own, other), part(opposite, other)), signed),
					}
				}
				for i, z := range mapped(run, separated) {
					h.work.Store(h.Builder, h.offset(h.row(pair, which), h.kept.pitch, run[i]), z)
				}
			})
		})
	})
}

func (h *halfPlane) oppositeRow(row *ir.Value) *ir.Value {
	return h.Select(h.Eq(row, h.Int(0)), row, h.Sub(h.Axes[0], row))
}

// reflected returns the element of a row that has the channel of e, and whose frequency adds up with e's to a total.
func (h *halfPlane) reflected(e, total *ir.Value) *ir.Value {
	return h.offset(h.Sub(total, h.Div(e, h.Channels)), h.Channels, h.Rem(e, h.Channels))
}

// finish transforms the columns, and returns the whole spectrum.
func (h *halfPlane) finish() *ir.Value {
	h.columns(h.kept, forward, h.reader(h.work), h.writer(h.work, 2))
	whole := h.allocate(2)
	h.Each(h.Axes[0], ir.Parallel, func(row *ir.Value) {
		fill := func(lo, hi *ir.Value, element func(e *ir.Value) kernel.Complex) {
			h.Each(h.Sub(hi, lo), ir.Parallel, func(e *ir.Value) {
				whole.Store(h.Builder, h.offset(row, h.fullWidth, h.Add(lo, e)), element(h.Add(lo, e)))
			})
		}
		kept := func(row, column *ir.Value) kernel.Complex {
			return h.work.Load(h.Builder, h.offset(row, h.kept.pitch, column))
		}
		first := h.Min(h.Channels, h.kept.width)
		fill(h.Int(0), first, func(e *ir.Value) kernel.Complex { return kept(row, h.Add(h.Sub(h.kept.width, first), e)) })
		fill(first, h.kept.width, func(e *ir.Value) kernel.Complex { return kept(row, h.Sub(e, h.Channels)) })
		fill(h.kept.width, h.fullWidth, func(e *ir.Value) kernel.Complex {
			return h.conjugate(kept(h.oppositeRow(row), h.reflected(e, h.AddInt(h.Axes[1], -1))))
		})
	})
	return whole.Buffer()
}

// invert returns the real part of the inverse of y. If y uses the spectrum, its columns are transformed first.
func (h *halfPlane) invert(y Formula, usesSpectrum bool) *ir.Value {
	plans := []plan{h.plan(h.kept.length, 1, inverse)}
	if usesSpectrum {
		plans = append(plans, h.plan(h.kept.length, 1, forward))
	}
	h.eachStrip(h.kept, plans, func(s strip, tiles []tile) {
		spectrum := func(point) (own, opposite kernel.Complex) { return own, opposite }
		if usesSpectrum {
			x := s.transform(tiles[1], s.from(h.reader(h.work)))
			spectrum = func(at point) (own, opposite kernel.Complex) {
				own = x.resultAt(at)
				return own, kernel.Complex{Re: own.Re, Im: h.Neg(own.Im)}
			}
		}
		data := s.transform(tiles[0], func(at point) kernel.Complex {
			own, opposite := spectrum(at)
			e, total := h.Add(at.column, h.shift(s.first)), h.Select(h.isLast(s.first), h.Int(0), h.Axes[1])
			own = y(h.offset(at.index, h.fullWidth, e), own)
			opposite = y(h.offset(h.oppositeRow(at.index), h.fullWidth, h.reflected(e, total)), opposite)
			return h.scaled(kernel.Complex{Re: h.Add(own.Re, opposite.Re), Im: h.Sub(own.Im, opposite.Im)}, 0.5)
		})
		s.write(data, h.writer(h.work, 2))
	})
	return h.inverseRows()
}

func (h *halfPlane) inverseRows() *ir.Value {
	result := h.allocate(1)
	h.eachPairs(inverse, func(pairs bundle, data tile) {
		pairs.sweep(h.kept.width, 2, func(lane, pair *ir.Value, run []*ir.Value) {
			row := func(which int) []kernel.Complex {
				return mapped(run, func(e *ir.Value) kernel.Complex {
					return h.work.Load(h.Builder, h.offset(h.row(pair, h.Int(which)), h.kept.pitch, e))
				})
			}
			xs, ys := row(0), row(1)
			for i, e := range mapped(run, h.element) {
				x, y := xs[i], ys[i]
				data.put(data.opposite(e), lane, kernel.Complex{Re: h.Add(x.Re, y.Im), Im: h.Sub(y.Re, x.Im)})
				data.put(e, lane, kernel.Complex{Re: h.Sub(x.Re, y.Im), Im: h.Add(y.Re, x.Im)})
			}
		})
		data.transform()
		h.Each(h.Int(2), ir.Serial, func(which *ir.Value) {
			pairs.sweep(h.fullWidth, 1, func(lane, pair *ir.Value, run []*ir.Value) {
				for i, x := range mapped(run, func(e *ir.Value) *ir.Value { return h.Load(data.part(data.position(e), which, lane)) }) {
					result.Store(h.Builder, h.offset(h.row(pair, which), h.fullWidth, run[i]), kernel.ComplexOf(x))
				}
			})
		})
	})
	return result.Buffer()
}
