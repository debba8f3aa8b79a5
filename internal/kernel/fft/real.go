package fft

import (
	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/kernel"
)

// halfPlane is the spectrum of a real plane. Since X[-k,-j] is the conjugate of X[k,j], it keeps the
// columns up to the middle one. Column 0 comes last, in a tile of its own: it alone is its own opposite, and
// the opposites of the others run backwards through memory without a break.
//
// The columns are stored as tiles, so they are transformed where they lie. A tile has room for whole bundles of rows.
//
// Rows are transformed in pairs, as z = x + iy, where X[j] = (Z[j] + Z*[-j]) / 2 and Y[j] = (Z[j] - Z*[-j]) / 2i.
type halfPlane struct {
	*transform
	kept lines
	// fullWidth counts the elements in a row of the plane.
	fullWidth *ir.Value
	// work is the first of so many tiles.
	work  tile
	tiles *ir.Value
}

func (t *transform) isPlane() bool {
	return !t.inStages() && len(t.Axes) == 2 && t.Batch.IsInt(1) && isFew(t.Channels) && t.Axes[1].Range.Max > maxChannels
}

// newHalfPlane makes room for columns that will first be transformed in the given direction.
func (t *transform) newHalfPlane(way direction) *halfPlane {
	fullWidth, lanes := t.Mul(t.Axes[1], t.Channels), t.Machine.Lanes
	width := t.Min(t.Mul(t.AddInt(t.Div(t.Axes[1], t.Int(2)), 1), t.Channels), fullWidth)
	tiles := t.AddInt(t.CeilDiv(t.Mul(t.Div(t.Axes[1], t.Int(2)), t.Channels), t.Int(lanes)), 1)
	p := t.plan(t.Axes[0], 1, way)
	points := t.Select(t.Le(p.field(planPoints), t.AddInt(t.Axes[0], maxRadix)), p.field(planPoints), t.Int(0))
	pitch := t.Max(t.MulInt(t.CeilDiv(t.Axes[0], t.Int(2*lanes)), 2*lanes), points)
	kept := lines{count: t.Int(1), length: t.Axes[0], width: width, apart: int(t.Channels.Int)}
	return &halfPlane{t, kept, fullWidth, t.tilesApart(p, tiles, pitch), tiles}
}

// pairs is a bundle of pairs of rows, with the tile in which they are transformed.
type pairs struct {
	bundle
	data tile
}

func (h *halfPlane) eachPairs(way direction, body func(pairs)) {
	p := plan{h.ask(pairQuestion, h.Axes[1], int(h.Channels.Int), way), h.Library}
	h.eachBundle(h.CeilDiv(h.Axes[0], h.Int(2)), p, func(b bundle, data tile) { body(pairs{b, data}) })
}

// row returns the first or second row of a pair. An odd last row is paired with itself.
func (h *halfPlane) row(pair, which *ir.Value) *ir.Value {
	return h.Min(h.Add(h.MulInt(pair, 2), which), h.AddInt(h.Axes[0], -1))
}

// crossing is where a bundle of pairs meets a tile of columns. For each of those columns, kept gives a part of the first
// or second row of a lane's pair, and paired a part of the pair's own or opposite element.
type crossing struct {
	kept   func(column, which, part int) ir.Place
	paired func(column, side, part int) ir.Place
}

// The sides of a column's entry in the plan.
const (
	ownSide = iota
	oppositeSide
)

func (h *halfPlane) eachCrossing(p pairs, body func(crossing)) {
	lanes := h.Machine.Lanes
	numbers := h.View(p.data.view.Args[0], h.MulInt(p.data.view.Extents()[0], 2*lanes))
	h.Each(h.Int(lanes), ir.Parallel, func(lane *ir.Value) {
		h.Each(h.tiles, ir.Serial, func(index *ir.Value) {
			entries, row := h.Add(p.data.field(planColumns), h.MulInt(index, 2*lanes)), h.MulInt(h.Add(p.first, lane), 2)
			body(crossing{
				kept: func(column, which, part int) ir.Place {
					return h.work.further(index).part(h.AddInt(row, which), h.Int(part), h.Int(column))
				},
				paired: func(column, side, part int) ir.Place {
					return h.At(numbers, ir.Inside, h.Add(p.data.int(h.AddInt(entries, 2*column+side)), h.AddInt(lane, part*lanes)))
				},
			})
		})
	})
}

// across returns a value for each column of a tile.
func (h *halfPlane) across(value func(column int) *ir.Value) []*ir.Value {
	values := make([]*ir.Value, h.Machine.Lanes)
	for column := range values {
		values[column] = value(column)
	}
	return values
}

func (h *halfPlane) forwardRows(x Source) {
	h.eachPairs(forward, func(p pairs) {
		h.Each(h.Int(2), ir.Serial, func(which *ir.Value) {
			p.sweep(h.fullWidth, 1, func(lane, pair *ir.Value, run []*ir.Value) {
				for i, z := range mapped(run, func(e *ir.Value) kernel.Complex { return x(h.offset(h.row(pair, which), h.fullWidth, e)) }) {
					h.Store(p.data.part(run[i], which, lane), z.Re)
				}
			})
		})
		p.data.transform()
		h.eachCrossing(p, func(c crossing) {
			for which := range 2 {
				// Dividing by i exchanges the parts and changes one sign.
				h.separate(c, which, 0, ir.OpAdd, which, 0.5)
				h.separate(c, which, 1, ir.OpSub, 1-which, 0.5-float64(which))
			}
		})
	})
}

// separate sets one part of one row of each pair from a part of the pair's own and opposite elements.
func (h *halfPlane) separate(c crossing, which, part int, op ir.Op, from int, factor float64) {
	for column, x := range h.across(func(column int) *ir.Value {
		return h.Mul(h.Binary(op, h.Load(c.paired(column, ownSide, from)), h.Load(c.paired(column, oppositeSide, from))), h.number(factor))
	}) {
		h.Store(c.kept(column, which, part), x)
	}
}

func (h *halfPlane) inverseRows() *ir.Value {
	result := h.allocate(1)
	h.eachPairs(inverse, func(p pairs) {
		h.eachCrossing(p, func(c crossing) {
			row := func(which, part int) []*ir.Value {
				return h.across(func(column int) *ir.Value { return h.Load(c.kept(column, which, part)) })
			}
			// The own element is x + iy and the opposite x* + iy*. Where they are one, the own counts.
			for part := range 2 {
				reals, imaginaries := row(part, 0), row(1-part, 1)
				ops := [2]ir.Op{ir.OpAdd, ir.OpSub}
				for column, x := range reals {
					h.Store(c.paired(column, oppositeSide, part), h.Binary(ops[part], x, imaginaries[column]))
					h.Store(c.paired(column, ownSide, part), h.Binary(ops[1-part], x, imaginaries[column]))
				}
			}
		})
		p.data.transform()
		h.Each(h.Int(2), ir.Serial, func(which *ir.Value) {
			p.sweep(h.fullWidth, 1, func(lane, pair *ir.Value, run []*ir.Value) {
				for i, x := range mapped(run, func(e *ir.Value) *ir.Value { return h.Load(p.data.part(p.data.position(e), which, lane)) }) {
					result.Store(h.Builder, h.offset(h.row(pair, which), h.fullWidth, run[i]), kernel.ComplexOf(x))
				}
			})
		})
	})
	return result.Buffer()
}
