package fft

import (
	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/kernel"
)

// maxChannels is the most interleaved lines that share a lane. More are spread over the lanes.
const maxChannels = 4

// lines is an array seen as count matrices of length rows, whose first width columns are to be transformed.
type lines struct {
	count, length, width *ir.Value
	// pitch is the distance between rows.
	pitch *ir.Value
	// apart counts the last columns, which must not share a strip with others.
	apart int
}

func dense(count, length, width *ir.Value) lines {
	return lines{count: count, length: length, width: width, pitch: width}
}

func (t *transform) linesAlong(axis int) lines {
	width := t.product(t.Channels, t.Axes[axis+1:])
	return dense(t.product(t.Batch, t.Axes[:axis]), t.Axes[axis], width)
}

func isFew(channels *ir.Value) bool { return channels.IsConst() && channels.Int <= maxChannels }

// pass transforms along one axis. It may write where it reads.
func (t *transform) pass(axis int, way direction, from reader, to writer) {
	switch l := t.linesAlong(axis); {
	case l.width.IsInt(1) && l.count.Range.Max <= maxChannels && l.length.Range.Max >= minFolded:
		t.long(l, way, from, to)
	case isFew(l.width):
		t.rows(l, way, from, to)
	default:
		t.columns(l, way, from, to)
	}
}

// rows gives each lane a whole matrix, whose elements are consecutive in memory.
func (t *transform) rows(l lines, way direction, from reader, to writer) {
	p, size := t.plan(l.length, int(l.width.Int), way), t.Mul(l.length, l.width)
	t.eachBundle(l.count, func(rows bundle) {
		data := t.newTile(p)
		rows.sweep(size, from.parts, func(lane, row *ir.Value, run []*ir.Value) {
			for i, z := range mapped(run, func(e *ir.Value) kernel.Complex { return from.read(t.offset(row, size, e)) }) {
				data.put(run[i], lane, z)
			}
		})
		data.transform()
		rows.write(size, to, data.result)
	})
}

// bundle is consecutive rows, as many as there are lanes or fewer.
type bundle struct {
	*transform
	first, lanes *ir.Value
}

func (t *transform) eachBundle(rows *ir.Value, body func(bundle)) {
	lanes := t.Int(t.Machine.Lanes)
	t.Each(t.CeilDiv(rows, lanes), ir.Parallel, func(i *ir.Value) {
		first := t.Mul(i, lanes)
		body(bundle{t, first, t.Min(t.Sub(rows, first), lanes)})
	})
}

// sweep emits body for runs of the elements of each row. A run has as many numbers as there are lanes, so a
// device can move a square of them with whole registers, if body makes all its loads before its stores.
func (r bundle) sweep(size *ir.Value, parts int, body func(lane, row *ir.Value, run []*ir.Value)) {
	length := r.Machine.Lanes / parts
	// A bundle that lacks rows has no squares.
	runs := r.Select(r.Lt(r.lanes, r.Int(r.Machine.Lanes)), r.Int(0), r.Div(r.Max(size, r.Int(0)), r.Int(length)))
	r.Each(r.Int(r.Machine.Lanes), ir.Parallel, func(lane *ir.Value) {
		r.Each(runs, ir.Serial, func(i *ir.Value) {
			run := make([]*ir.Value, length)
			for k := range run {
				run[k] = r.AddInt(r.MulInt(i, length), k)
			}
			body(lane, r.Add(r.first, lane), run)
		})
	})
	r.Each(r.lanes, ir.Serial, func(lane *ir.Value) {
		r.For(ir.Counter{Lo: r.MulInt(runs, length), Hi: size, Schedule: ir.Serial}, nil, func(e *ir.Value, _ []*ir.Value) []*ir.Value {
			body(lane, r.Add(r.first, lane), []*ir.Value{e})
			return nil
		})
	})
}

// write sets the elements of each row, where rows follow one another without gaps.
func (r bundle) write(size *ir.Value, to writer, element func(e, lane *ir.Value) kernel.Complex) {
	r.sweep(size, to.parts, func(lane, row *ir.Value, run []*ir.Value) {
		for i, z := range mapped(run, func(e *ir.Value) kernel.Complex { return element(e, lane) }) {
			to.write(r.offset(row, size, run[i]), z)
		}
	})
}

// columns gives each lane a column, so that neighbouring lanes are neighbours in memory.
func (t *transform) columns(l lines, way direction, from reader, to writer) {
	t.eachStrip(l, way, func(s strip, data tile) {
		s.transform(data, s.from(from))
		s.write(data, to)
	})
}

// strip is neighbouring columns of one matrix, as many as there are lanes or fewer.
type strip struct {
	t *transform
	lines
	matrix, first, lanes *ir.Value
}

// point is an element of a strip.
type point struct{ lane, index, column, offset *ir.Value }

// eachStrip emits body with a fresh tile.
func (t *transform) eachStrip(l lines, way direction, body func(strip, tile)) {
	p, lanes := t.plan(l.length, 1, way), t.Int(t.Machine.Lanes)
	together := t.Max(t.AddInt(l.width, -l.apart), t.Int(0))
	strips := t.CeilDiv(together, lanes)
	if l.apart > 0 {
		strips = t.AddInt(strips, 1)
	}
	t.Each(t.Mul(l.count, strips), ir.Parallel, func(i *ir.Value) {
		matrix := t.Int(0)
		if !l.count.IsInt(1) {
			matrix, i = t.Div(i, strips), t.Rem(i, strips)
		}
		first := t.Mul(i, lanes)
		count := t.Sub(together, first)
		if l.apart > 0 {
			first, count = t.Min(first, together), t.Select(t.Lt(first, together), count, t.Sub(l.width, together))
		}
		body(strip{t, l, matrix, first, t.Min(count, lanes)}, t.newTile(p))
	})
}

func (s strip) each(body func(point)) {
	t := s.t
	t.Each(s.lanes, ir.Parallel, func(lane *ir.Value) {
		column := t.Add(s.first, lane)
		t.Each(s.length, ir.Serial, func(index *ir.Value) {
			body(point{lane, index, column, t.offset(t.offset(s.matrix, s.length, index), s.pitch, column)})
		})
	})
}

func (s strip) from(r reader) func(point) kernel.Complex {
	return func(at point) kernel.Complex { return r.read(at.offset) }
}

// transform fills a tile and transforms it.
func (s strip) transform(data tile, element func(point) kernel.Complex) {
	s.each(func(at point) { data.put(at.index, at.lane, element(at)) })
	data.transform()
}

func (s strip) write(data tile, to writer) {
	s.each(func(at point) { to.write(at.offset, data.result(at.index, at.lane)) })
}

func mapped[T, U any](items []T, f func(T) U) []U {
	result := make([]U, len(items))
	for i, item := range items {
		result[i] = f(item)
	}
	return result
}
