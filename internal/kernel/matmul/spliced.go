package matmul

import (
	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/kernel"
)

// PackedSize returns how many numbers Pack makes of weights with so many columns and terms.
func PackedSize(machine kernel.Machine, columns, terms int) int {
	width := splicedTile(machine).panelWidth
	return ceilDiv(columns, width) * width * terms
}

// Pack emits the copy of float32 weights, stored column after column, into the panels that a Spliced product reads.
// It multiplies each column by an element of a buffer of scales.
//
// The last panel overlaps the one before it, so that no code has to mind an edge. A lone one repeats its last column.
func Pack(b *ir.Builder, machine kernel.Machine, to, from, scales, columns, terms *ir.Value) {
	width := b.Int(splicedTile(machine).panelWidth)
	panels := b.CeilDiv(columns, width)
	to, from, scales = b.View(to, panels, terms, width), b.View(from, columns, terms), b.View(scales, columns)
	b.Each(panels, ir.Parallel, func(panel *ir.Value) {
		b.Each(width, ir.Parallel, func(j *ir.Value) {
			column := b.Min(b.Add(firstColumn(b, panel, width, columns), j), b.AddInt(columns, -1))
			scale := b.Load(b.At(scales, ir.Inside, column))
			b.Each(terms, ir.Serial, func(term *ir.Value) {
				b.Store(b.At(to, ir.Inside, panel, term, j), b.Mul(b.Load(b.At(from, ir.Inside, column, term)), scale))
			})
		})
	})
}

func firstColumn(b *ir.Builder, panel, width, columns *ir.Value) *ir.Value {
	return b.Max(b.Min(b.Mul(panel, width), b.Sub(columns, width)), b.Int(0))
}

// Spliced is a float32 product whose rows are made of pieces that lie anywhere in one buffer.
//
// Under a Filter, a row stands for Filter.Outputs rows of the result, and its pieces hold their inputs as evaluated at
// the points. The weights are evaluated a block at a time, and so take no more memory.
type Spliced struct {
	// Pieces, Weights and Table are views with one extent: of the pieces, of what Pack made, and of Schedule.Table.
	Pieces, Weights, Table *ir.Value
	// Sizes are those that the Schedule gives.
	Sizes  [SizeCount]*ir.Value
	Filter Filter
	// IsNarrow is what the Schedule says.
	IsNarrow bool
	// Start returns where a piece of a row lies.
	Start func(row, piece *ir.Value) *ir.Value
	// Deliver begins a row, and returns what finishes each of its columns, given a sum for each output. A column may
	// be finished twice, so that must not read what it writes.
	Deliver func(row *ir.Value) func(column *ir.Value, sums []*ir.Value)
}

// Emit computes the product. Each sum takes its terms in order, whatever the machine and the other rows.
func (p Spliced) Emit(b *ir.Builder, machine kernel.Machine) {
	product := Product{Elem: array.Float32, M: p.Sizes[sizeRows], K: p.Sizes[sizeUsedTerms], N: p.Sizes[sizeColumns]}
	s := splicer{emitter: &emitter{Builder: b, Product: product, machine: machine, parts: 1}, Spliced: p, tileShape: splicedTile(machine)}
	if usesBlocks(machine) {
		s.onGPU()
		return
	}
	rows := cut{s.M, b.CeilDiv(s.M, p.Sizes[sizeTaskRows]), p.Sizes[sizeTaskRows]}
	panels := cut{extent: b.CeilDiv(s.N, b.Int(s.panelWidth)), length: b.Min(p.Sizes[sizeTaskPanels], b.Int(mostPanels))}
	b.Each(b.Mul(rows.pieces, b.CeilDiv(panels.extent, panels.length)), ir.Parallel, func(task *ir.Value) {
		own := s.piece(panels, b.Div(task, rows.pieces))
		splicedTask{splicer: s, band: s.piece(rows, b.Rem(task, rows.pieces)), firstPanel: own.start, panels: own.length}.emit()
	})
}

type splicer struct {
	*emitter
	Spliced
	tileShape
}

func (s splicer) read(view, at *ir.Value) *ir.Value { return s.Load(s.At(view, ir.Inside, at)) }

func (s splicer) field(segment *ir.Value, field int) *ir.Value {
	return s.read(s.Table, s.AddInt(segment, field))
}

// weightsAt returns where a term of a panel starts.
func (s splicer) weightsAt(panel, term *ir.Value) *ir.Value {
	return s.MulInt(s.offset(panel, s.Sizes[sizeTerms], term), s.panelWidth)
}

func (s splicer) columnOf(panel *ir.Value) *ir.Value {
	return firstColumn(s.Builder, panel, s.Int(s.panelWidth), s.N)
}

func (s splicer) onGPU() {
	// Beyond its extents a factor is read at their ends, and not used.
	within := func(lines *ir.Value, load func(line, segment *ir.Value) *ir.Value) func(line, term, _ *ir.Value) *ir.Value {
		return func(line, term, _ *ir.Value) *ir.Value {
			x := load(s.Min(line, s.AddInt(lines, -1)), s.MulInt(s.Min(term, s.AddInt(s.K, -1)), segmentTerms+1))
			return s.Select(s.Lt(term, s.K), x, s.Zero(ir.F32))
		}
	}
	left := within(s.M, func(row, segment *ir.Value) *ir.Value {
		return s.read(s.Pieces, s.Add(s.Start(row, s.field(segment, segmentPiece)), s.field(segment, segmentOffset)))
	})
	right := within(s.N, func(column, segment *ir.Value) *ir.Value {
		panel := s.Div(column, s.Int(s.panelWidth))
		return s.read(s.Weights, s.Add(s.weightsAt(panel, s.field(segment, segmentTerms)), s.Sub(column, s.columnOf(panel))))
	})
	s.inSquares(source{left, true}, source{right, false}, threadsAcross*runLength, func(row *ir.Value, columns, sums []*ir.Value) {
		s.When(s.Lt(row, s.M), func() {
			finish := s.Deliver(row)
			for j, column := range columns {
				s.When(s.Lt(column, s.N), func() { finish(column, sums[j:j+1]) })
			}
		})
	})
}

// splicedTask computes a rectangle of the result.
type splicedTask struct {
	splicer
	band span
	panels, firstPanel *ir.Value
	// sums are laid out by row, panel, point and column, and evaluated by point, panel, term and column.
	sums, evaluated *ir.Value
	// The layer in hand has the segments from the first on.
	firstSegment, segments, isFirstLayer *ir.Value
}

func (t splicedTask) emit() {
	scratch := func(size int) *ir.Value { return t.View(t.Alloc(array.Float32, false, t.Int(size)), t.Int(size)) }
	if t.sums = scratch(waitingSums); t.Filter != Plain {
		t.evaluated = scratch(cachedWeights(t.machine))
	}
	layers := t.Sizes[sizeLayers]
	t.Each(layers, ir.Serial, func(layer *ir.Value) {
		t.firstSegment, t.isFirstLayer = t.field(layer, 0), t.Eq(layer, t.Int(0))
		t.segments = t.Div(t.Sub(t.field(layer, 1), t.firstSegment), t.Int(segmentTerms+t.Filter.Taps))
		if t.Filter != Plain {
			t.evaluateWeights()
		}
		unfinished := func(done []*ir.Value) *ir.Value { return t.Lt(done[0], t.band.length) }
		t.While([]*ir.Value{t.Int(0)}, unfinished, func(done []*ir.Value) []*ir.Value {
			// With one layer no sums wait, and all tiles use the same few rows of the scratch.
			first, slot := t.Add(t.band.start, done[0]), t.Select(t.Eq(layers, t.Int(1)), t.Int(0), done[0])
			left := t.Sub(t.band.length, done[0])
			rows := t.Min(t.multiplyRows(first, slot, left), left)
			t.When(t.Eq(layer, t.AddInt(layers, -1)), func() {
				t.deliver(first, slot, rows)
			})
			return []*ir.Value{t.Add(done[0], rows)}
		})
	})
}

func (t splicedTask) segment(number *ir.Value) *ir.Value {
	return t.Add(t.firstSegment, t.MulInt(number, segmentTerms+t.Filter.Taps))
}

func (t splicedTask) sumsAt(slot, panel, point *ir.Value) *ir.Value {
	return t.MulInt(t.Add(t.MulInt(t.offset(slot, t.panels, panel), t.Filter.Points()), point), t.panelWidth)
}

func (t splicedTask) evaluatedAt(point, panel, segment *ir.Value) *ir.Value {
	return t.MulInt(t.offset(t.offset(point, t.panels, panel), t.Sizes[sizeDepth], t.field(segment, segmentPosition)), t.panelWidth)
}

// evaluateWeights fills the scratch for the layer.
func (t splicedTask) evaluateWeights() {
	t.Each(t.panels, ir.Serial, func(panel *ir.Value) {
		t.Each(t.segments, ir.Serial, func(number *ir.Value) {
			segment := t.segment(number)
			from, to := make([]*ir.Value, t.Filter.Taps), make([]*ir.Value, t.Filter.Points())
			for j := range from {
				from[j] = t.weightsAt(t.Add(t.firstPanel, panel), t.field(segment, segmentTerms+j))
			}
			for point := range to {
				to[point] = t.evaluatedAt(t.Int(point), panel, segment)
			}
			vectors := t.MulInt(t.Min(t.field(segment, segmentLength), t.Int(layerTerms)), t.accumulators)
			t.inLanes(t.Builder, func(lane laneTile) {
				t.Each(vectors, ir.Serial, func(vector *ir.Value) {
					at, taps := t.Add(t.MulInt(vector, t.machine.Lanes), lane.lane), make([]*ir.Value, len(from))
					for j, start := range from {
						taps[j] = t.read(t.Weights, t.Add(start, at))
					}
					for point, start := range to {
						t.Store(t.At(t.evaluated, ir.Inside, t.Add(start, at)), t.Filter.evaluate(t.Builder, taps, point))
					}
				})
			})
		})
	})
}

// multiplyRows adds the layer to a row of tiles, and returns their height. Low tiles end a band that tall ones do not fit.
func (t splicedTask) multiplyRows(first, slot, left *ir.Value) *ir.Value {
	const lowRows = 4 // the fewest that keep a processor busy
	with := func(rows int) ir.Body {
		return func() []*ir.Value {
			t := t
			t.rows = rows
			t.Each(t.Int(t.Filter.Points()), ir.Serial, func(point *ir.Value) {
				t.Each(t.panels, ir.Serial, func(panel *ir.Value) { t.tile(first, slot, point, panel) })
			})
			return []*ir.Value{t.Int(rows)}
		}
	}
	isLow := t.Or(t.Le(left, t.Int(lowRows)), t.And(t.Lt(t.Int(t.rows), left), t.Le(left, t.Int(2*lowRows))))
	return t.If(isLow, with(min(lowRows, t.rows)), with(t.rows))[0]
}

// tile adds the layer to the sums of one point and panel. Rows past the end repeat the last.
func (t splicedTask) tile(first, slot, point, panel *ir.Value) {
	t.inLanes(t.Builder, func(lane laneTile) {
		places := make([]ir.Place, t.rows*t.accumulators)
		for at := range places {
			row, column := lane.position(at)
			places[at] = t.At(t.sums, ir.Inside, t.Add(t.sumsAt(t.AddInt(slot, row), panel, point), column))
		}
		sums := t.If(t.isFirstLayer, func() []*ir.Value { return t.zeros(len(places)) }, func() (sums []*ir.Value) {
			for _, place := range places {
				sums = append(sums, t.Load(place))
			}
			return sums
		})
		sums = t.For(t.upTo(t.segments, ir.Serial), sums, func(number *ir.Value, sums []*ir.Value) []*ir.Value {
			return t.addSegment(lane, sums, t.segment(number), first, point, panel)
		})
		for at, sum := range sums {
			t.Store(places[at], sum)
		}
	})
}

func (t splicedTask) addSegment(lane laneTile, sums []*ir.Value, segment, first, point, panel *ir.Value) []*ir.Value {
	piece, offset := t.field(segment, segmentPiece), t.Add(t.field(segment, segmentOffset), t.Mul(point, t.Sizes[sizePointStep]))
	starts := make([]*ir.Value, t.rows)
	for i := range starts {
		starts[i] = t.Add(t.Start(t.Min(t.AddInt(first, i), t.AddInt(t.M, -1)), piece), offset)
	}
	weights, origin := t.Weights, t.weightsAt(t.Add(t.firstPanel, panel), t.field(segment, segmentTerms))
	if t.Filter != Plain {
		weights, origin = t.evaluated, t.evaluatedAt(point, panel, segment)
	}
	return lane.accumulate(sums, t.Min(t.field(segment, segmentLength), t.Int(layerTerms)),
		func(i int, term *ir.Value) *ir.Value { return t.read(t.Pieces, t.Add(starts[i], term)) },
		func(term, column *ir.Value) *ir.Value {
			return t.read(weights, t.Add(t.Add(origin, t.MulInt(term, t.panelWidth)), column))
		})
}

func (t splicedTask) deliver(first, slot, rows *ir.Value) {
	t.inLanes(t.Builder, func(lane laneTile) {
		t.Each(rows, ir.Serial, func(i *ir.Value) {
			finish := t.Deliver(t.Add(first, i))
			t.Each(t.panels, ir.Serial, func(panel *ir.Value) {
				for at := range t.accumulators {
					_, j := lane.position(at)
					products := make([]*ir.Value, t.Filter.Points())
					for point := range products {
						products[point] = t.read(t.sums, t.Add(t.sumsAt(t.Add(slot, i), panel, t.Int(point)), j))
					}
					column := t.Add(t.columnOf(t.Add(t.firstPanel, panel)), j)
					if t.IsNarrow {
						column = t.Min(column, t.AddInt(t.N, -1))
					}
					finish(column, t.Filter.interpolate(t.Builder, products))
				}
			})
		})
	})
}
