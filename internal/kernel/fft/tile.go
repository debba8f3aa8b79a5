package fft

import (
	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/kernel"
)

// tables is an answer of Plans, as the running code sees it.
type tables struct {
	*ir.Builder
	ints    *ir.Value
	factors kernel.Flat
	header  []*ir.Value
}

func (l *Library) tableTypes() []ir.Type {
	return []ir.Type{ir.BufferOf(array.Int32), ir.BufferOf(l.Part)}
}

func (t *transform) ask(question int, length *ir.Value, channels int, way direction) tables {
	buffers := t.Ask(t.Builder, t.tableTypes(), t.Int(question), length, t.Int(channels), t.Int(int(way)))
	return openTables(t.Builder, buffers[0], buffers[1])
}

func openTables(b *ir.Builder, ints, factors *ir.Value) tables {
	header := make([]*ir.Value, headerLength)
	for i := range header {
		header[i] = b.Max(b.Load(b.At(b.View(ints, b.Int(headerLength)), ir.Inside, b.Int(i))), b.Int(0))
	}
	return tables{b, b.View(ints, header[intCount]), kernel.NewFlat(b, factors, header[factorCount], 2), header}
}

func (t tables) field(name int) *ir.Value { return t.header[name] }

func (t tables) int(at *ir.Value) *ir.Value { return t.Load(t.At(t.ints, ir.Inside, at)) }

func (t tables) factor(at *ir.Value) kernel.Complex { return t.factors.Load(t.Builder, at) }

// plan is the tables that say how to transform a tile.
type plan struct {
	tables
	library *Library
}

func (t *transform) plan(length *ir.Value, channels int, way direction) plan {
	return plan{t.ask(planQuestion, length, channels, way), t.Library}
}

// position returns the point at which a transformed tile has an element.
func (p plan) position(e *ir.Value) *ir.Value { return p.int(p.AddInt(e, headerLength)) }

// tile holds a line for each lane. A point is all their real parts, then all their imaginary parts.
type tile struct {
	plan
	// The view has the points of one or more tiles, which lie pitch apart. This one starts at the point origin.
	view, origin, pitch *ir.Value
}

// newTiles returns the first of some tiles.
func (t *transform) newTiles(p plan, count *ir.Value) tile {
	return t.tilesApart(p, count, p.field(planPoints))
}

// tilesApart is newTiles with room for at least so many points in each. An odd number spreads them over the sets of a cache.
func (t *transform) tilesApart(p plan, count, pitch *ir.Value) tile {
	pitch = t.Or(pitch, t.Int(1))
	first := p.over(t.Alloc(t.Part, false, count, pitch, t.Int(2), t.Int(t.Machine.Lanes)), t.Mul(count, pitch), t.Int(0))
	first.pitch = pitch
	return first
}

func (p plan) over(buffer, points, origin *ir.Value) tile {
	return tile{plan: p, view: p.View(buffer, points, p.Int(2), p.Int(p.library.Machine.Lanes)), origin: origin}
}

// further returns the tile that lies so many further on.
func (t tile) further(count *ir.Value) tile {
	t.origin = t.Add(t.origin, t.Mul(count, t.pitch))
	return t
}

func (t tile) part(point, part, lane *ir.Value) ir.Place {
	return t.At(t.view, ir.Inside, t.Add(t.origin, point), part, lane)
}

func (t tile) get(point, lane *ir.Value) kernel.Complex {
	return kernel.Complex{Re: t.Load(t.part(point, t.Int(0), lane)), Im: t.Load(t.part(point, t.Int(1), lane))}
}

func (t tile) put(point, lane *ir.Value, z kernel.Complex) {
	for i, x := range z.Parts() {
		t.Store(t.part(point, t.Int(i), lane), x)
	}
}

// result returns an element of the transform.
func (t tile) result(e, lane *ir.Value) kernel.Complex { return t.get(t.position(e), lane) }

// transform runs the plan. Lanes that were not filled compute something that nobody reads.
func (t tile) transform() {
	l := t.library
	if l.tileFunction == nil {
		l.tileFunction = l.Module.NewFunc("fft")
		l.tileFunction.Shared, l.tileFunction.DisjointParams = true, true
		b := ir.NewBuilder(l.tileFunction)
		types := l.tableTypes()
		p := plan{openTables(b, b.Param(types[0]), b.Param(types[1])), l}
		p.over(b.Param(types[1]), b.Param(ir.I32), b.Param(ir.I32)).runSteps()
		b.Finish()
	}
	t.Call(l.tileFunction, t.ints.Args[0], t.factors.Buffer(), t.view.Args[0], t.view.Extents()[0], t.origin)
}
