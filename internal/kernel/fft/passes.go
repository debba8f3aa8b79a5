package fft

import (
	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/kernel"
)

// maxChannels is the most interleaved lines that share a lane. More are spread over the lanes.
const maxChannels = 4

// lines is an array seen as count matrices of length rows, whose columns are to be transformed.
type lines struct {
	count, length, width *ir.Value
	// apart counts the last columns, which must not share a strip with others.
	apart int
}

func dense(count, length, width *ir.Value) lines {
	return lines{count: count, length: length, width: width}
}

func (t *transform) linesAlong(axis int) lines {
	width := t.Mul(t.Channels, t.Product(t.Axes[axis+1:]))
	return dense(t.Mul(t.Batch, t.Product(t.Axes[:axis])), t.Axes[axis], width)
}

func isFew(channels *ir.Value) bool { return channels.IsConst() && channels.Int <= maxChannels }

// pass transforms along one axis. It may write where it reads.
func (t *transform) pass(axis int, way direction, from reader, to writer) {
	l, staged := t.linesAlong(axis), t.Bool(false)
	if t.inStages() {
		staged = t.isSmooth(l.length)
	}
	t.If(staged, func() []*ir.Value { t.stages(l, way, from, to); return nil }, func() []*ir.Value { t.inTiles(l, way, from, to); return nil })
}

func (t *transform) inTiles(l lines, way direction, from reader, to writer) {
	switch {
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
	t.eachBundle(l.count, p, func(rows bundle, data tile) {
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

// minShared is the fewest elements that repay threads.
const minShared = 1 << 15

// share emits body for runs of the counts below n. They are so long and run in parallel, unless the array is small.
func (t *transform) share(n, length *ir.Value, body func(run ir.Counter)) {
	length = t.Max(t.Select(t.Lt(t.count(), t.Int(minShared)), n, length), t.Int(1))
	t.Each(t.CeilDiv(n, length), ir.Parallel, func(task *ir.Value) {
		lo := t.Mul(task, length)
		body(ir.Counter{Lo: lo, Hi: t.Min(t.Add(lo, length), n), Schedule: ir.Serial})
	})
}

// each emits body for the counts of a run.
func (t *transform) each(run ir.Counter, body func(i *ir.Value)) {
	t.For(run, nil, func(i *ir.Value, _ []*ir.Value) []*ir.Value {
		body(i)
		return nil
	})
}

// eachBundle emits body with a tile to work in.
func (t *transform) eachBundle(rows *ir.Value, p plan, body func(bundle, tile)) {
	lanes := t.Int(t.Machine.Lanes)
	bundles := t.CeilDiv(rows, lanes)
	t.share(bundles, t.tilesPerTask(p, bundles), func(run ir.Counter) {
		data := t.newTiles(p, t.Int(1))
		t.each(run, func(i *ir.Value) {
			first := t.Mul(i, lanes)
			body(bundle{t, first, t.Min(t.Sub(rows, first), lanes)}, data)
		})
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
		rest := ir.Counter{Lo: r.MulInt(runs, length), Hi: size, Schedule: ir.Serial}
		r.each(rest, func(e *ir.Value) { body(lane, r.Add(r.first, lane), []*ir.Value{e}) })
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
	t.eachStrip(l, []plan{t.plan(l.length, 1, way)}, func(s strip, tiles []tile) { s.write(s.transform(tiles[0], s.from(from)), to) })
}

// strip is neighbouring columns of one matrix. It is several tiles wide, since memory is slow to serve
// single cache lines that lie far apart.
type strip struct {
	t *transform
	lines
	matrix, first, columns *ir.Value
}

// point is an element of a strip.
type point struct{ tile, lane, index, column, offset *ir.Value }

// tilesPerTask returns how many of some tiles one thread takes at a time: what its cache holds, if that leaves work for all.
func (t *transform) tilesPerTask(p plan, tiles *ir.Value) *ir.Value {
	const most, tasksPerWorker = 16, 4
	fitting := t.CeilDiv(t.Int(t.Machine.FarCache/(2*t.Machine.Lanes*t.Part.Size())), p.field(planPoints))
	return t.Max(t.Min(t.Min(fitting, t.CeilDiv(tiles, t.Int(tasksPerWorker*t.Machine.Workers))), t.Int(most)), t.Int(1))
}

// eachStrip emits body with the tiles for one strip under each of some plans, all for one length.
func (t *transform) eachStrip(l lines, plans []plan, body func(s strip, tiles []tile)) {
	together := t.Max(t.AddInt(l.width, -l.apart), t.Int(0))
	across := t.CeilDiv(together, t.Int(t.Machine.Lanes))
	room := t.Min(t.tilesPerTask(plans[0], t.Mul(l.count, across)), t.Max(across, t.Int(1)))
	width := t.MulInt(room, t.Machine.Lanes)
	strips := t.AddInt(t.CeilDiv(together, width), min(l.apart, 1))
	numbered := func(i *ir.Value) strip {
		matrix := t.Int(0)
		if !l.count.IsInt(1) {
			matrix, i = t.Div(i, strips), t.Rem(i, strips)
		}
		first := t.Mul(i, width)
		columns := t.Min(t.Sub(together, first), width)
		if l.apart > 0 {
			first, columns = t.Min(first, together), t.Select(t.Lt(first, together), columns, t.Sub(l.width, together))
		}
		return strip{t, l, matrix, first, t.Max(columns, t.Int(0))}
	}
	t.share(t.Mul(l.count, strips), t.Int(1), func(run ir.Counter) {
		tiles := mapped(plans, func(p plan) tile { return t.newTiles(p, room) })
		t.each(run, func(i *ir.Value) { body(numbered(i), tiles) })
	})
}

// each visits the tiles that are full row by row, and then the rest.
func (s strip) each(body func(point)) { s.visit(false, body) }

// eachBackwards is each for a body that stores a row from right to left. Devices reverse what they load more easily.
func (s strip) eachBackwards(body func(point)) { s.visit(true, body) }

func (s strip) visit(backwards bool, body func(point)) {
	t, lanes := s.t, s.t.Int(s.t.Machine.Lanes)
	visit := func(tile, lane, index, count *ir.Value) {
		if backwards {
			lane = t.Sub(t.AddInt(count, -1), lane)
		}
		column := t.Add(s.first, t.offset(tile, lanes, lane))
		body(point{tile, lane, index, column, t.offset(t.offset(s.matrix, s.length, index), s.width, column)})
	}
	full, rest := t.Div(s.columns, lanes), t.Rem(s.columns, lanes)
	t.Each(lanes, ir.Parallel, func(lane *ir.Value) {
		t.Each(s.length, ir.Serial, func(index *ir.Value) {
			t.Each(full, ir.Serial, func(tile *ir.Value) { visit(tile, lane, index, lanes) })
		})
	})
	t.Each(rest, ir.Parallel, func(lane *ir.Value) {
		t.Each(s.length, ir.Serial, func(index *ir.Value) { visit(full, lane, index, rest) })
	})
}

func (s strip) from(r reader) func(point) kernel.Complex {
	return func(at point) kernel.Complex { return r.read(at.offset) }
}

// eachTile emits body for each tile in use.
func (s strip) eachTile(body func(index *ir.Value)) {
	s.t.Each(s.t.CeilDiv(s.columns, s.t.Int(s.t.Machine.Lanes)), ir.Serial, body)
}

// transform fills and transforms the tiles from data on, and returns data.
func (s strip) transform(data tile, element func(point) kernel.Complex) tile {
	s.each(func(at point) { data.further(at.tile).put(at.index, at.lane, element(at)) })
	s.eachTile(func(index *ir.Value) { data.further(index).transform() })
	return data
}

// resultAt returns an element of the transformed strip that starts with this tile.
func (t tile) resultAt(at point) kernel.Complex { return t.further(at.tile).result(at.index, at.lane) }

func (s strip) write(data tile, to writer) {
	s.each(func(at point) { to.write(at.offset, data.resultAt(at)) })
}

func mapped[T, U any](items []T, f func(T) U) []U {
	result := make([]U, len(items))
	for i, item := range items {
		result[i] = f(item)
	}
	return result
}
