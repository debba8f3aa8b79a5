// Package matmul builds the matrix product in target-neutral IR, for real and complex floats of either width.
//
// The method follows from what is known about the extents while the code is built; each is correct for any.
// A tiny or shallow product is the plain formula, a product with few columns is a dot product for each row,
// and one with few rows adds up multiples of the rows of the second factor. Any other is blocked for the
// caches and the registers, after Goto and van de Geijn, or on a GPU for shared memory.
//
// Either factor may be given as its transpose, which is read in place unless a copy is faster. Of a matrix
// times its own transpose, only half is computed.
//
// Update is a product between parts of larger matrices, as factorisations need it.
//
// Spliced is the product of a network's layer: its right factor is packed once, its rows are gathered from pieces
// that stay where they are, and the caller finishes each sum. With a Filter it convolves in fewer multiplications.
//
// The order of the additions depends on the extents alone, never on the number of threads.
package matmul

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/kernel"
)

// Product is the product of two dense row-major matrices: A has M rows and K columns, and B has K rows and N columns.
type Product struct {
	Elem    array.Elem
	A, B    *ir.Value
	M, K, N *ir.Value
	// TransposedA and TransposedB say that the buffer holds the transpose of the factor.
	TransposedA, TransposedB bool
	// Into, if set, is a buffer with room for the result, which overlaps neither factor.
	Into *ir.Value
}

const (
	// shallow is the longest sum that is written out.
	shallow = 8
	// thin is the most rows or columns that are too few to fill a tile of registers.
	thin = 4
	// tiny is the largest extent of a product that does not repay packing.
	tiny = 16
)

// Emit computes the product and returns its buffer, which is new unless Into is set.
func (p Product) Emit(b *ir.Builder, machine kernel.Machine) *ir.Value {
	if p.TransposedA && p.N.IsInt(1) || p.TransposedB && p.M.IsInt(1) {
		// A vector lies in memory just as its transpose does.
		p = Product{p.Elem, p.B, p.A, p.N, p.K, p.M, !p.TransposedB && !p.N.IsInt(1), !p.TransposedA && !p.M.IsInt(1), p.Into}
	}
	e := emitter{Builder: b, Product: p, machine: machine, parts: p.Elem.Size() / p.Elem.Part().Size()}
	e.a, e.b = e.factor(p.A, p.M, p.K, p.TransposedA), e.factor(p.B, p.K, p.N, p.TransposedB)
	c := e.result()
	isTiny, hasFewRows := b.Bool(true), p.M.IsConst() && p.M.Int <= thin
	for _, extent := range []*ir.Value{p.M, p.K, p.N} {
		isTiny = b.And(isTiny, b.Le(extent, b.Int(tiny)))
	}
	switch {
	case p.K.Range.Max <= shallow || isTiny.IsTrue():
		if p.TransposedB {
			e.b = e.straightened(e.b, p.K, p.N, b.Or(isTiny, b.Bool(hasFewRows)))
		}
		e.direct(c)
	case p.N.IsConst() && int(p.N.Int)*e.parts <= thin && (!p.TransposedA || hasFewRows):
		e.dots(c, hasFewRows)
	default:
		onGPU := e.tiled
		if hasFewRows && !p.TransposedB {
			onGPU = e.direct
		}
		e.preferBlocks(func() { onGPU(c) }, func() { e.blocked(c, isTiny, hasFewRows) })
	}
	return c.Buffer()
}

// blocked emits the product for the caches and the registers of a processor.
func (e *emitter) blocked(c kernel.Flat, isTiny *ir.Value, hasFewRows bool) {
	if e.TransposedA {
		e.a = e.straightened(e.a, e.M, e.K, e.And(e.Bool(e.parts == 1), e.Le(e.M, e.Int(nearRowBytes/e.Elem.Size()))))
	}
	by := e.packing()
	if hasFewRows && !e.TransposedB {
		by = e.combining()
	}
	e.If(isTiny, func() []*ir.Value { e.bounded(tiny).direct(c); return nil }, func() []*ir.Value { e.inBlocks(c, by); return nil })
}

type emitter struct {
	*ir.Builder
	Product
	machine kernel.Machine
	parts   int
	a, b    factor
	update  *Update // or nil
}

// bounded tells the optimiser that no extent is above a limit.
func (e *emitter) bounded(limit int) *emitter {
	small := *e
	small.M, small.K, small.N = e.Min(e.M, e.Int(limit)), e.Min(e.K, e.Int(limit)), e.Min(e.N, e.Int(limit))
	return &small
}

func (e *emitter) flat(buffer, rows, columns *ir.Value) kernel.Flat {
	return kernel.NewFlat(e.Builder, buffer, e.Mul(rows, columns), e.parts)
}

func (e *emitter) allocate(rows, columns *ir.Value) kernel.Flat {
	return kernel.AllocFlat(e.Builder, e.Elem.Part(), e.parts, rows, columns)
}

func (e *emitter) result() kernel.Flat {
	if e.Into != nil {
		return e.flat(e.Into, e.M, e.N)
	}
	return e.allocate(e.M, e.N)
}

// offset returns where a row and column lie in a matrix of some width.
func (e *emitter) offset(row, width, column *ir.Value) *ir.Value {
	return e.Add(e.Mul(row, width), column)
}

// addTerm returns sum + A[i,p] * B[p,j].
func (e *emitter) addTerm(sum kernel.Complex, i, p, j *ir.Value) kernel.Complex {
	x, y := e.element(e.a, i, p), e.element(e.b, p, j)
	return sum.Plus(e.Builder, x.Times(e.Builder, y))
}

func (e *emitter) zeros(count int) []*ir.Value {
	return slices.Repeat([]*ir.Value{e.Zero(ir.ValueOf(e.Elem.Part()))}, count)
}

// upTo counts from 0.
func (e *emitter) upTo(n *ir.Value, schedule ir.Schedule) ir.Counter {
	return ir.Counter{Lo: e.Int(0), Hi: n, Schedule: schedule}
}

// direct emits the definition, and leaves it to the optimiser to unroll it and to choose the lanes.
func (e *emitter) direct(c kernel.Flat) {
	e.Each(e.M, ir.Parallel, func(i *ir.Value) {
		e.Each(e.N, ir.Parallel, func(j *ir.Value) {
			sum := e.For(e.upTo(e.K, ir.Serial), e.zeros(e.parts), func(p *ir.Value, sum []*ir.Value) []*ir.Value {
				return e.addTerm(kernel.ComplexOf(sum...), i, p, j).Parts()
			})
			c.Store(e.Builder, e.offset(i, e.N, j), kernel.ComplexOf(sum...))
		})
	})
}

// dots reads each row of A once, and sums its products with all the columns of B side by side. If A has few rows,
// they go side by side too.
func (e *emitter) dots(c kernel.Flat, hasFewRows bool) {
	columns, rows, groups := int(e.N.Int), 1, e.M
	if hasFewRows {
		rows, groups = int(e.M.Int), e.Int(1)
	}
	count := rows * columns
	sum := func(sums []*ir.Value, at int) kernel.Complex { return kernel.ComplexOf(sums[at*e.parts:][:e.parts]...) }
	e.Each(groups, ir.Parallel, func(i *ir.Value) {
		terms := e.upTo(e.K, ir.Parallel)
		terms.Reductions = slices.Repeat([]ir.Op{ir.OpAdd}, count*e.parts)
		sums := e.For(terms, e.zeros(count*e.parts), func(p *ir.Value, sums []*ir.Value) (next []*ir.Value) {
			for at := range count {
				next = append(next, e.addTerm(sum(sums, at), e.AddInt(i, at/columns), p, e.Int(at%columns)).Parts()...)
			}
			return next
		})
		for at := range count {
			c.Store(e.Builder, e.offset(i, e.N, e.Int(at)), sum(sums, at))
		}
	})
}

// combining adds a few rows of B at a time to each row of the result, which stays in the cache. B is read once, in place.
func (e *emitter) combining() method {
	together := 8 / e.parts
	width := e.machine.NearCache / (2 * max(int(e.M.Int), 1) * e.Elem.Size())
	width -= width % (2 * e.machine.Lanes)
	return method{rows: thin, columns: 2 * e.machine.Lanes, widest: e.Int(width), emit: func(c kernel.Flat, k block) {
		update := func(next func(i, j, offset *ir.Value) kernel.Complex) {
			e.Each(e.M, ir.Serial, func(i *ir.Value) {
				e.Each(k.columns.length, ir.Parallel, func(j *ir.Value) {
					j = e.Add(k.columns.start, j)
					offset := e.Add(k.origin, e.offset(i, e.N, j))
					c.Store(e.Builder, offset, next(i, j, offset))
				})
			})
		}
		addRows := func(first *ir.Value, count int) {
			update(func(i, j, offset *ir.Value) kernel.Complex {
				sum := c.Load(e.Builder, offset)
				for p := range count {
					sum = e.addTerm(sum, i, e.AddInt(e.Add(k.terms.start, first), p), j)
				}
				return sum
			})
		}
		update(func(_, _, _ *ir.Value) kernel.Complex { return kernel.ComplexOf(e.zeros(e.parts)...) })
		groups := e.Div(k.terms.length, e.Int(together))
		e.Each(groups, ir.Serial, func(group *ir.Value) { addRows(e.MulInt(group, together), together) })
		e.Each(e.Rem(k.terms.length, e.Int(together)), ir.Serial, func(p *ir.Value) { addRows(e.Add(e.MulInt(groups, together), p), 1) })
	}}
}
