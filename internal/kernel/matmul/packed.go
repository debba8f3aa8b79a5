package matmul

import (
	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/kernel"
)

const (
	// depthBytes is the part of a row of A that is multiplied in one go, and slicedDepthBytes that where the result is
	// small. They decide how sums are rounded, so they are the same on every machine.
	depthBytes, slicedDepthBytes = 4096, 1024
	// stripBytes bounds the sums that wait for delivery, which share the near cache with A.
	stripBytes = 12 << 10
	// symmetricTerms is the shortest sum that costs more than copying its result across the diagonal.
	symmetricTerms = 128
)

// packer multiplies by way of a copy of part of B, which stays in the far cache while a few rows of A
// at a time are read in place. The copy is laid out in panels as wide as a tile of registers, in the
// order in which it is read.
//
// It counts real numbers. A complex product is the real one in which each element of B is the block
// [re im; -im re], so only packing knows the difference.
type packer struct {
	*emitter
	tileShape
	// The copy has at most so many terms and panels.
	depth     *ir.Value
	maxPanels int
	lowerOnly *ir.Value
}

func (e *emitter) packing() method {
	size := e.Elem.Part().Size()
	p := packer{emitter: e, tileShape: tileFor(e.machine, size, e.N.Range.Max*int64(e.parts))}
	p.maxPanels = max(stripBytes/(p.rows*p.panelWidth*size), 1)
	p.depth = e.Select(e.Lt(e.Int(1), e.slices()), e.Int(slicedDepthBytes/e.Elem.Size()), e.Int(depthBytes/e.Elem.Size()))
	if e.update == nil && e.A == e.B && e.M == e.N && e.TransposedA != e.TransposedB {
		p.lowerOnly = e.Le(e.Int(symmetricTerms), e.K)
	}
	fitting := e.Div(e.Int(e.machine.FarCache/2/(p.panelWidth*e.Elem.Size())), e.Max(e.Min(e.K, p.depth), e.Int(1)))
	widest := e.MulInt(e.Max(e.Min(fitting, e.Int(p.maxPanels)), e.Int(1)), p.perPanel())
	return method{rows: p.rows, columns: p.perPanel(), widest: widest, lowerOnly: p.lowerOnly, emit: p.multiply}
}

// perPanel returns the columns of B in a panel.
func (p packer) perPanel() int { return p.panelWidth / p.parts }

// needed returns how many of a block's columns some of its rows need.
func (p packer) needed(rows, columns span) *ir.Value {
	if p.lowerOnly == nil {
		return columns.length
	}
	lower := p.Max(p.Sub(p.Add(rows.start, rows.length), columns.start), p.Int(0))
	return p.Select(p.lowerOnly, p.Min(lower, columns.length), columns.length)
}

func (p packer) multiply(c kernel.Flat, k block) {
	k.columns.length = p.needed(k.rows, k.columns)
	panelsFor := func(columns *ir.Value) *ir.Value { return p.CeilDiv(columns, p.Int(p.perPanel())) }
	layers := p.divide(k.terms.length, p.CeilDiv(k.terms.length, p.depth), 1)
	// One more row keeps the panels out of each other's cache sets.
	packed := p.roomToPack(panelsFor(k.columns.length), p.AddInt(p.MulInt(layers.length, p.parts), 1), p.Int(p.panelWidth))
	strip := p.scratch(p.Int(p.rows), p.Int(p.maxPanels*p.panelWidth))
	p.Each(layers.pieces, ir.Serial, func(layer *ir.Value) {
		terms := p.piece(layers, layer)
		terms = span{p.Add(terms.start, k.terms.start), p.Min(terms.length, p.Int(int(p.depth.Range.Max)))}
		p.pack(packed, terms, k.columns)
		p.Each(p.CeilDiv(k.rows.length, p.Int(p.rows)), ir.Serial, func(index *ir.Value) {
			part := k
			part.rows = p.piece(cut{extent: k.rows.length, length: p.Int(p.rows)}, index)
			part.rows.start = p.Add(part.rows.start, k.rows.start)
			part.columns.length = p.needed(part.rows, k.columns)
			p.Each(panelsFor(part.columns.length), ir.Serial, func(panel *ir.Value) { p.tile(strip, packed, panel, part.rows.start, terms) })
			p.deliver(c, strip, part, p.Eq(layer, p.Int(0)))
		})
	})
}

func (p packer) scratch(extents ...*ir.Value) *ir.Value {
	return p.View(p.Alloc(p.Elem.Part(), false, extents...), extents...)
}

func (p packer) roomToPack(extents ...*ir.Value) *ir.Value {
	if p.update != nil {
		return p.View(p.update.Scratch, extents...)
	}
	return p.scratch(extents...)
}

// pack copies some rows and columns of B. The last panel is filled up with numbers whose products nobody reads.
func (p packer) pack(packed *ir.Value, terms, columns span) {
	perPanel := p.Int(p.perPanel())
	put := func(panel, term, j *ir.Value, z kernel.Complex) {
		rows := []kernel.Complex{z}
		if z.Im != nil {
			rows = append(rows, kernel.Complex{Re: p.Neg(z.Im), Im: z.Re})
		}
		for r, row := range rows {
			for i, x := range row.Parts() {
				p.Store(p.At(packed, ir.Inside, panel, p.AddInt(p.MulInt(term, p.parts), r), p.AddInt(p.MulInt(j, p.parts), i)), x)
			}
		}
	}
	copyElement := func(panel, term, j *ir.Value) {
		column := p.Add(p.offset(panel, perPanel, columns.start), j)
		if p.TransposedB {
			column = p.Min(column, p.AddInt(p.N, -1))
		}
		put(panel, term, j, p.adjusted(p.element(p.b, p.Add(terms.start, term), column)))
	}
	if p.TransposedB {
		p.Each(p.CeilDiv(columns.length, perPanel), ir.Serial, func(panel *ir.Value) {
			p.Each(perPanel, ir.Parallel, func(j *ir.Value) {
				p.Each(terms.length, ir.Serial, func(term *ir.Value) { copyElement(panel, term, j) })
			})
		})
		return
	}
	whole, rest := p.Div(columns.length, perPanel), p.Rem(columns.length, perPanel)
	// With the lanes outermost, a device sees that they walk down the rows, and can fetch ahead.
	p.Each(perPanel, ir.Parallel, func(j *ir.Value) {
		p.Each(terms.length, ir.Serial, func(term *ir.Value) {
			p.Each(whole, ir.Serial, func(panel *ir.Value) { copyElement(panel, term, j) })
		})
	})
	p.When(p.Lt(p.Int(0), rest), func() {
		p.Each(terms.length, ir.Serial, func(term *ir.Value) {
			p.Each(perPanel, ir.Parallel, func(j *ir.Value) { put(whole, term, j, kernel.ComplexOf(p.zeros(p.parts)...)) })
			p.Each(rest, ir.Parallel, func(j *ir.Value) { copyElement(whole, term, j) })
		})
	})
}

// tile multiplies a few rows of A by one panel, in registers. Rows past the end of A repeat its last.
// If A is transposed, it is real and its rows in memory are short.
func (p packer) tile(strip, packed, panel, firstRow *ir.Value, terms span) {
	a := factor{p.a.Reals(), p.MulInt(p.a.rowStep, p.parts), p.Min(p.a.columnStep, p.Int(nearRowBytes))}
	left := func(i int, term *ir.Value) *ir.Value {
		start := p.place(a, p.Min(p.AddInt(firstRow, i), p.AddInt(p.M, -1)), p.MulInt(terms.start, p.parts))
		return a.Load(p.Builder, p.Add(start, p.Mul(term, a.columnStep))).Re
	}
	right := func(term, column *ir.Value) *ir.Value { return p.Load(p.At(packed, ir.Inside, panel, term, column)) }
	p.inLanes(p.Builder, func(t laneTile) {
		sums := t.accumulate(p.zeros(p.rows*p.accumulators), p.MulInt(terms.length, p.parts), left, right)
		for at, sum := range sums {
			row, column := t.position(at)
			p.Store(p.At(strip, ir.Inside, p.Int(row), p.Add(p.MulInt(panel, p.panelWidth), column)), sum)
		}
	})
}

// deliver adds a strip of tiles to the result. Only here do the edges of the result matter.
func (p packer) deliver(c kernel.Flat, strip *ir.Value, k block, isFirst *ir.Value) {
	width := p.MulInt(k.columns.length, p.parts)
	result, rowStep := c.Reals(), p.N
	if p.update != nil {
		rowStep, isFirst = p.update.C.RowStep, p.And(isFirst, p.update.Overwrites)
	}
	write := func(adds bool) ir.Body {
		return func() []*ir.Value {
			p.Each(k.rows.length, ir.Serial, func(i *ir.Value) {
				start := p.MulInt(p.Add(k.origin, p.offset(p.Add(k.rows.start, i), rowStep, k.columns.start)), p.parts)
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
