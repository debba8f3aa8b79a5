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
	// Scratch is a view of as many numbers as the Schedule asks for.
	Scratch *ir.Value
	// Sizes are those that the Schedule gives.
	Sizes  [SizeCount]*ir.Value
	Filter Filter
	// IsNarrow is what the Schedule says.
	IsNarrow bool
	// Start returns where a piece of a row lies.
	Start func(row, piece *ir.Value) *ir.Value
	// Touched returns where in Pieces the rows start that delivering a row reads or writes, so they can be fetched early.
	Touched func(row *ir.Value) []*ir.Value
	// Deliver begins a row, and returns what finishes each of its columns, given a sum for each output. A column may
	// be finished twice, so that must not read what it writes.
	Deliver func(row *ir.Value) func(column *ir.Value, sums []*ir.Value)
}

// Emit computes the product. Each sum takes its terms in order, whatever the machine and the other rows.
func (p Spliced) Emit(b *ir.Builder, machine kernel.Machine) {
	product := Product{Elem: array.Float32, M: p.Sizes[sizeRows], K: p.Sizes[sizeUsedTerms], N: p.Sizes[sizeColumns]}
	s := splicer{emitter: &emitter{Builder: b, Product: product, machine: machine, parts: 1}, Spliced: p, tileShape: splicedTile(machine)}
	if machine.AlwaysBlocks() {
		s.onGPU()
		return
	}
	rows := cut{s.M, b.CeilDiv(s.M, p.Sizes[sizeTaskRows]), p.Sizes[sizeTaskRows]}
	panels := cut{extent: b.CeilDiv(s.N, b.Int(s.panelWidth)), length: b.Min(p.Sizes[sizeTaskPanels], b.Int(mostPanels))}
	tasks, crews := b.Mul(rows.pieces, b.CeilDiv(panels.extent, panels.length)), p.Sizes[sizeCrews]
	b.Each(crews, ir.Parallel, func(crew *ir.Value) {
		sums := b.MulInt(crew, waitingSums+cachedWeights(machine))
		b.Each(b.CeilDiv(b.Sub(tasks, crew), crews), ir.Serial, func(round *ir.Value) {
			task := s.offset(round, crews, crew)
			own := s.piece(panels, b.Div(task, rows.pieces))
			splicedTask{
				splicer: s, band: s.piece(rows, b.Rem(task, rows.pieces)), firstPanel: own.start, panels: own.length,
				sums: sums, evaluated: b.AddInt(sums, waitingSums),
			}.emit()
		})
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
	// Lines beyond a factor repeat its last, and so do those of the result.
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
		finish := s.Deliver(s.Min(row, s.AddInt(s.M, -1)))
		for j, column := range columns {
			finish(s.Min(column, s.AddInt(s.N, -1)), sums[j:j+1])
		}
	})
}
