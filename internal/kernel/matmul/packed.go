package matmul

import (
	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/kernel"
)

// depthBytes is the part of a row of A that is multiplied in one go. It decides how sums are rounded, so
// it is the same on every machine.
const depthBytes = 2048

// packer multiplies by way of a copy of part of B, which stays in the far cache while a few rows of A
// at a time, read in place, stay in the near one. The copy is laid out in panels as wide as a tile of
// registers, in the order in which it is read.
//
// It counts real numbers. A complex product is the real one in which each element of B is the block
// [re im; -im re], so only packing knows the difference.
type packer struct {
	*emitter
	// A tile has so many rows, of so many accumulators in each lane, which makes it panelWidth wide.
	rows, accumulators, panelWidth int
	// The copy is at most so deep and wide.
	depth, width int
}

func (e *emitter) packing() method {
	size, lanes := e.Elem.Part().Size(), e.machine.Lanes
	// A row of a tile takes two registers, and all rows three quarters of them. Each row also needs an address.
	const maxRows = 8
	p := packer{emitter: e, rows: min(e.machine.Registers*3/8, maxRows), accumulators: 8 / size, depth: depthBytes / size}
	if e.N.Range.Max*int64(e.parts) <= int64(lanes) {
		p.accumulators = 1
	}
	p.panelWidth = p.accumulators * lanes
	p.width = max(e.machine.FarCache/2/depthBytes/p.panelWidth, 1) * p.panelWidth
	return method{rows: p.rows, columns: p.panelWidth / e.parts, widest: p.width / e.parts, emit: p.multiply}
}

func (p packer) multiply(c kernel.Flat, k block) {
	layers := p.divide(k.terms.length, p.CeilDiv(k.terms.length, p.Int(p.depth/p.parts)), 1)
	panels := p.CeilDiv(p.MulInt(k.columns.length, p.parts), p.Int(p.panelWidth))
	packed := p.scratch(panels, p.MulInt(layers.length, p.parts), p.Int(p.panelWidth))
	strip := p.scratch(p.Int(p.rows), p.Int(p.width))
	p.Each(layers.pieces, ir.Serial, func(layer *ir.Value) {
		terms := p.piece(layers, layer)
		terms.start = p.Add(terms.start, k.terms.start)
		p.pack(packed, terms, k.columns)
		p.Each(p.CeilDiv(k.rows.length, p.Int(p.rows)), ir.Serial, func(index *ir.Value) {
			rows := p.piece(cut{extent: k.rows.length, length: p.Int(p.rows)}, index)
			rows.start = p.Add(rows.start, k.rows.start)
			p.Each(panels, ir.Serial, func(panel *ir.Value) { p.tile(strip, packed, panel, rows.start, terms) })
			p.deliver(c, strip, k, rows, p.Eq(layer, p.Int(0)))
		})
	})
}

func (p packer) scratch(extents ...*ir.Value) *ir.Value {
	return p.View(p.Alloc(p.Elem.Part(), false, extents...), extents...)
}

// reals views a matrix as real numbers.
func (p packer) reals(buffer, rows, columns *ir.Value) *ir.Value {
	return p.View(buffer, rows, p.MulInt(columns, p.parts))
}

// pack copies some rows and columns of B, and fills the last panel up with zeros.
func (p packer) pack(packed *ir.Value, terms, columns span) {
	perPanel := p.Int(p.panelWidth / p.parts)
	put := func(panel, term, column *ir.Value, z kernel.Complex) {
		rows := []kernel.Complex{z}
		if z.Im != nil {
			rows = append(rows, kernel.Complex{Re: p.Neg(z.Im), Im: z.Re})
		}
		for r, row := range rows {
			for i, x := range row.Parts() {
				p.Store(p.At(packed, ir.Inside, panel, p.AddInt(p.MulInt(term, p.parts), r), p.AddInt(p.MulInt(column, p.parts), i)), x)
			}
		}
	}
	copyRun := func(panel, term, count *ir.Value) {
		start := p.offset(p.Add(terms.start, term), p.N, p.offset(panel, perPanel, columns.start))
		p.Each(count, ir.Parallel, func(j *ir.Value) { put(panel, term, j, p.b.Load(p.Builder, p.Add(start, j))) })
	}
	whole, rest := p.Div(columns.length, perPanel), p.Rem(columns.length, perPanel)
	p.Each(terms.length, ir.Serial, func(term *ir.Value) {
		p.Each(whole, ir.Serial, func(panel *ir.Value) { copyRun(panel, term, perPanel) })
		p.When(p.Lt(p.Int(0), rest), func() {
			p.Each(perPanel, ir.Parallel, func(j *ir.Value) { put(whole, term, j, kernel.ComplexOf(p.zeros(p.parts)...)) })
			copyRun(whole, term, rest)
		})
	})
}

// tile multiplies a few rows of A by one panel, in registers. Rows past the end of A repeat its last.
func (p packer) tile(strip, packed, panel, firstRow *ir.Value, terms span) {
	a, lanes := p.reals(p.A, p.M, p.K), p.machine.Lanes
	p.Each(p.Int(lanes), ir.Parallel, func(lane *ir.Value) {
		counter := p.upTo(p.MulInt(terms.length, p.parts), ir.Serial)
		sums := p.For(counter, p.zeros(p.rows*p.accumulators), func(term *ir.Value, sums []*ir.Value) []*ir.Value {
			right := make([]*ir.Value, p.accumulators)
			for j := range right {
				right[j] = p.Load(p.At(packed, ir.Inside, panel, term, p.AddInt(lane, j*lanes)))
			}
			for i := range p.rows {
				row := p.Min(p.AddInt(firstRow, i), p.AddInt(p.M, -1))
				left := p.Load(p.At(a, ir.Inside, row, p.Add(p.MulInt(terms.start, p.parts), term)))
				for j, y := range right {
					sums[i*len(right)+j] = p.Add(sums[i*len(right)+j], p.Mul(left, y))
				}
			}
			return sums
		})
		for at, sum := range sums {
			column := p.AddInt(p.Add(p.MulInt(panel, p.panelWidth), lane), at%p.accumulators*lanes)
			p.Store(p.At(strip, ir.Inside, p.Int(at/p.accumulators), column), sum)
		}
	})
}

// deliver adds a strip of tiles to the result. Only here do the edges of the result matter.
func (p packer) deliver(c kernel.Flat, strip *ir.Value, k block, rows span, isFirst *ir.Value) {
	width := p.MulInt(k.columns.length, p.parts)
	result := c.Reals()
	write := func(adds bool) ir.Body {
		return func() []*ir.Value {
			p.Each(rows.length, ir.Serial, func(i *ir.Value) {
				start := p.MulInt(p.Add(k.origin, p.offset(p.Add(rows.start, i), p.N, k.columns.start)), p.parts)
				p.Each(width, ir.Parallel, func(j *ir.Value) {
					x := kernel.ComplexOf(p.Load(p.At(strip, ir.Inside, i, j)))
					if adds {
						x = x.Plus(p.Builder, result.Load(p.Builder, p.Add(start, j)))
					}
					result.Store(p.Builder, p.Add(start, j), x)
				})
			})
			return nil
		}
	}
	p.If(isFirst, write(false), write(true))
}
