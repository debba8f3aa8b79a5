package matmul

import "github.com/blazar-lang/blazar/internal/ir"

// splicedTask computes a rectangle of the result.
type splicedTask struct {
	splicer
	band               span
	panels, firstPanel *ir.Value
	// Where the scratch has sums, by row, panel, point and column, and evaluated weights, by point, panel, term and column.
	sums, evaluated *ir.Value
	// The layer in hand has the segments from the first on.
	firstSegment, segments, isFirstLayer, isLastLayer *ir.Value
}

func (t splicedTask) emit() {
	layers := t.Sizes[sizeLayers]
	t.Each(layers, ir.Serial, func(layer *ir.Value) {
		t.firstSegment, t.isFirstLayer, t.isLastLayer = t.field(layer, 0), t.Eq(layer, t.Int(0)), t.Eq(layer, t.AddInt(layers, -1))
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
			t.When(t.isLastLayer, func() {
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
	return t.Add(t.sums, t.MulInt(t.Add(t.MulInt(t.offset(slot, t.panels, panel), t.Filter.Points()), point), t.panelWidth))
}

func (t splicedTask) evaluatedAt(point, panel, segment *ir.Value) *ir.Value {
	term := t.offset(t.offset(point, t.panels, panel), t.Sizes[sizeDepth], t.field(segment, segmentPosition))
	return t.Add(t.evaluated, t.MulInt(term, t.panelWidth))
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
						t.Store(t.At(t.Scratch, ir.Inside, t.Add(start, at)), t.Filter.evaluate(t.Builder, taps, point))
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
				t.Each(t.panels, ir.Serial, func(panel *ir.Value) {
					t.When(t.And(t.isLastLayer, t.Bool(t.machine.Prefetches)), func() { t.prefetch(first, point, panel) })
					t.tile(first, slot, point, panel)
				})
			})
			return []*ir.Value{t.Int(rows)}
		}
	}
	isLow := t.Or(t.Le(left, t.Int(lowRows)), t.And(t.Lt(t.Int(t.rows), left), t.Le(left, t.Int(2*lowRows))))
	return t.If(isLow, with(min(lowRows, t.rows)), with(t.rows))[0]
}

// prefetch asks for one point's share of what delivering a tile will touch.
func (t splicedTask) prefetch(first, point, panel *ir.Value) {
	const lineNumbers = 16
	share, column := ceilDiv(t.rows, t.Filter.Points()), t.columnOf(t.Add(t.firstPanel, panel))
	for i := range share {
		row := t.Min(t.Add(first, t.AddInt(t.MulInt(point, share), i)), t.AddInt(t.M, -1))
		for _, start := range t.Touched(row) {
			for line := 0; line < t.panelWidth; line += lineNumbers {
				t.Builder.Emit(ir.OpPrefetch, ir.Void, 0, nil, t.Pieces.Args[0], t.Convert(ir.I64, t.AddInt(t.Add(start, column), line)))
			}
		}
	}
}

// tile adds the layer to the sums of one point and panel. Rows past the end repeat the last.
func (t splicedTask) tile(first, slot, point, panel *ir.Value) {
	t.inLanes(t.Builder, func(lane laneTile) {
		places := make([]ir.Place, t.rows*t.accumulators)
		for at := range places {
			row, column := lane.position(at)
			places[at] = t.At(t.Scratch, ir.Inside, t.Add(t.sumsAt(t.AddInt(slot, row), panel, point), column))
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
		weights, origin = t.Scratch, t.evaluatedAt(point, panel, segment)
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
						products[point] = t.read(t.Scratch, t.Add(t.sumsAt(t.Add(slot, i), panel, t.Int(point)), j))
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
