package matmul

import (
	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/kernel"
)

// On a GPU a block of threads computes a square of the product. It takes the factors through shared memory in slabs of a
// few terms, and fetches the next slab while it multiplies. Each thread keeps runs of rows times runs of columns in registers.
const (
	threadsAcross = 16
	blockThreads  = threadsAcross * threadsAcross
	// runLength numbers are one wide load from shared memory.
	runLength = 4
	// fetched is how many elements of each slab a thread brings in.
	fetched = 4
)

// preferBlocks emits one of two methods, as the machine and the size of the product ask for.
func (e *emitter) preferBlocks(onGPU, onProcessor func()) {
	large := e.Bool(e.machine.Blocks)
	if e.machine.Blocks && e.machine.BlocksFrom > 0 {
		work := e.Mul(e.Mul(e.Convert(ir.F64, e.M), e.Convert(ir.F64, e.K)), e.Convert(ir.F64, e.N))
		large = e.Le(e.Float(ir.F64, e.machine.BlocksFrom), work)
	}
	e.If(large, func() []*ir.Value { onGPU(); return nil }, func() []*ir.Value { onProcessor(); return nil })
}

// slab is the part of a factor that a block is working on: some terms of the lines from first on, which are rows of A or
// columns of B.
type slab struct {
	*emitter
	source
	// tile views the slab by part, term and line.
	tile, first *ir.Value
	side, depth int
}

// source is a factor by line and term, which is zero beyond its extents.
type source struct {
	load        func(line, term, part *ir.Value) *ir.Value
	termsAdjoin bool
}

func (e *emitter) denseSource(buffer, lines *ir.Value, termsAdjoin bool) source {
	return source{termsAdjoin: termsAdjoin, load: func(line, term, part *ir.Value) *ir.Value {
		if termsAdjoin {
			return e.Load(e.At(e.View(buffer, lines, e.K, e.Int(e.parts)), ir.Safe, line, term, part))
		}
		return e.Load(e.At(e.View(buffer, e.K, lines, e.Int(e.parts)), ir.Safe, term, line, part))
	}}
}

func (e *emitter) newSlab(from source, first *ir.Value, side int) slab {
	s := slab{emitter: e, source: from, first: first, side: side, depth: fetched * blockThreads / side}
	// The padding spreads the terms of one line over the banks.
	extents := []*ir.Value{e.Int(e.parts), e.Int(s.depth), e.Int(side + runLength)}
	s.tile = e.View(e.Alloc(e.Elem.Part(), false, extents...), extents...)
	return s
}

// share calls visit for the numbers that a thread brings in. Neighbouring threads take neighbours in memory.
func (s slab) share(thread *ir.Value, visit func(part, term, line *ir.Value)) {
	for k := range fetched {
		n := s.AddInt(thread, k*blockThreads)
		term, line := s.Div(n, s.Int(s.side)), s.Rem(n, s.Int(s.side))
		if s.termsAdjoin {
			term, line = s.Rem(n, s.Int(s.depth)), s.Div(n, s.Int(s.depth))
		}
		for part := range s.parts {
			visit(s.Int(part), term, line)
		}
	}
}

// fetch reads a thread's share of the slab with some number. Beyond the matrix it is zero.
func (s slab) fetch(thread, number *ir.Value) (values []*ir.Value) {
	s.share(thread, func(part, term, line *ir.Value) {
		values = append(values, s.load(s.Add(s.first, line), s.Add(s.MulInt(number, s.depth), term), part))
	})
	return values
}

// put stores what fetch has read, and returns the values after those.
func (s slab) put(thread *ir.Value, values []*ir.Value) []*ir.Value {
	s.share(thread, func(part, term, line *ir.Value) {
		s.Store(s.At(s.tile, ir.Inside, part, term, line), values[0])
		values = values[1:]
	})
	return values
}

// lines returns those of the thread at some position across the block.
func (s slab) lines(position *ir.Value) (lines []*ir.Value) {
	for k := range s.side / threadsAcross {
		lines = append(lines, s.AddInt(s.MulInt(position, runLength), k/runLength*runLength*threadsAcross+k%runLength))
	}
	return lines
}

func (s slab) read(term *ir.Value, lines []*ir.Value) (elements []kernel.Complex) {
	for _, line := range lines {
		parts := make([]*ir.Value, s.parts)
		for part := range parts {
			parts[part] = s.Load(s.At(s.tile, ir.Inside, s.Int(part), term, line))
		}
		elements = append(elements, kernel.ComplexOf(parts...))
	}
	return elements
}

// tiled emits the product for a GPU.
func (e *emitter) tiled(c kernel.Flat) {
	side := threadsAcross * runLength
	if e.Elem == array.Float32 {
		side *= 2
	}
	result := e.View(c.Buffer(), e.M, e.N, e.Int(e.parts))
	a, b := e.denseSource(e.A, e.M, !e.TransposedA), e.denseSource(e.B, e.N, e.TransposedB)
	e.inSquares(a, b, side, func(row *ir.Value, columns, sums []*ir.Value) {
		for at, sum := range sums {
			e.Store(e.At(result, ir.Safe, row, columns[at/e.parts], e.Int(at%e.parts)), sum)
		}
	})
}

// inSquares multiplies, and has each thread deliver its rows, which may lie beyond the result, as may their columns.
func (e *emitter) inSquares(left, right source, side int, deliver func(row *ir.Value, columns, sums []*ir.Value)) {
	e.Each(e.CeilDiv(e.M, e.Int(side)), ir.Parallel, func(down *ir.Value) {
		e.Each(e.CeilDiv(e.N, e.Int(side)), ir.Parallel, func(across *ir.Value) {
			a, b := e.newSlab(left, e.MulInt(down, side), side), e.newSlab(right, e.MulInt(across, side), side)
			e.Each(e.Int(blockThreads), ir.Threads, func(thread *ir.Value) {
				rows, columns := a.lines(e.Div(thread, e.Int(threadsAcross))), b.lines(e.Rem(thread, e.Int(threadsAcross)))
				sums, width := e.sumSlabs(a, b, thread, rows, columns), len(columns)*e.parts
				for j, column := range columns {
					columns[j] = e.Add(b.first, column)
				}
				for i, row := range rows {
					deliver(e.Add(a.first, row), columns, sums[i*width:][:width])
				}
			})
		})
	})
}

// sumSlabs returns the parts of a thread's elements, row by row.
func (e *emitter) sumSlabs(a, b slab, thread *ir.Value, rows, columns []*ir.Value) []*ir.Value {
	count := len(rows) * len(columns) * e.parts
	withSlab := func(sums []*ir.Value, number *ir.Value) []*ir.Value {
		return append(append(sums, a.fetch(thread, number)...), b.fetch(thread, number)...)
	}
	slabs := e.upTo(e.CeilDiv(e.K, e.Int(a.depth)), ir.Serial)
	return e.For(slabs, withSlab(e.zeros(count), e.Int(0)), func(number *ir.Value, carried []*ir.Value) []*ir.Value {
		b.put(thread, a.put(thread, carried[count:]))
		e.Barrier()
		next := withSlab(nil, e.AddInt(number, 1))
		sums := e.For(e.upTo(e.Int(a.depth), ir.Serial), carried[:count], func(term *ir.Value, sums []*ir.Value) (more []*ir.Value) {
			left, right := a.read(term, rows), b.read(term, columns)
			for _, x := range left {
				for _, y := range right {
					more = append(more, kernel.ComplexOf(sums[len(more):][:e.parts]...).Plus(e.Builder, x.Times(e.Builder, y)).Parts()...)
				}
			}
			return more
		})
		e.Barrier()
		return append(sums, next...)
	})[:count]
}
