package matmul

import (
	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/kernel"
)

const (
	// nearRowBytes is the longest row of a matrix whose columns are read about as fast as rows.
	nearRowBytes = 512
	// band is the number of rows that are transposed together.
	band = 32
)

// factor is a matrix with the distances between its rows and between its columns.
type factor struct {
	kernel.Flat
	rowStep, columnStep *ir.Value
}

func (e *emitter) factor(buffer, rows, columns *ir.Value, transposed bool) factor {
	if transposed {
		return factor{e.flat(buffer, rows, columns), e.Int(1), rows}
	}
	return factor{e.flat(buffer, rows, columns), columns, e.Int(1)}
}

func (e *emitter) place(f factor, row, column *ir.Value) *ir.Value {
	return e.Add(e.Mul(row, f.rowStep), e.Mul(column, f.columnStep))
}

func (e *emitter) element(f factor, row, column *ir.Value) kernel.Complex {
	return f.Load(e.Builder, e.place(f, row, column))
}

// straightened returns a row-major copy of a transposed factor, unless it may stay as it is.
func (e *emitter) straightened(f factor, rows, columns, stays *ir.Value) factor {
	buffer := e.If(stays, func() []*ir.Value { return []*ir.Value{f.Buffer()} }, func() []*ir.Value {
		straight := e.allocate(rows, columns)
		e.eachBand(rows, func(part span) { e.copyBand(straight, f, columns, part, e.Int(0)) })
		return []*ir.Value{straight.Buffer()}
	})[0]
	return factor{e.flat(buffer, rows, columns), e.Select(stays, f.rowStep, columns), e.Select(stays, f.columnStep, e.Int(1))}
}

// mirror copies what lies below the diagonal of the result to its place above.
func (e *emitter) mirror(c kernel.Flat) {
	across := factor{c, e.Int(1), e.M}
	e.eachBand(e.M, func(part span) {
		end := e.Add(part.start, part.length)
		e.copyBand(c, across, e.M, part, end)
		e.Each(part.length, ir.Serial, func(row *ir.Value) {
			i := e.Add(part.start, row)
			e.Each(row, ir.Serial, func(j *ir.Value) {
				j = e.Add(part.start, j)
				c.Store(e.Builder, e.offset(j, e.M, i), e.element(across, j, i))
			})
		})
	})
}

func (e *emitter) eachBand(extent *ir.Value, body func(span)) {
	bands := cut{extent: extent, length: e.Int(band)}
	e.Each(e.CeilDiv(extent, bands.length), ir.Parallel, func(index *ir.Value) { body(e.piece(bands, index)) })
}

// copyBand copies some rows of a transposed matrix, from a first column on. Each lane has a row, and loads a
// register's worth of it before it stores any, so that a device can turn whole squares.
func (e *emitter) copyBand(to kernel.Flat, from factor, width *ir.Value, rows span, first *ir.Value) {
	copyRuns := func(first, runs *ir.Value, length int) {
		e.Each(rows.length, ir.Parallel, func(i *ir.Value) {
			i = e.Add(rows.start, i)
			e.Each(runs, ir.Serial, func(run *ir.Value) {
				j, elements := e.Add(first, e.MulInt(run, length)), make([]kernel.Complex, length)
				for k := range elements {
					elements[k] = e.element(from, i, e.AddInt(j, k))
				}
				for k, z := range elements {
					to.Store(e.Builder, e.offset(i, width, e.AddInt(j, k)), z)
				}
			})
		})
	}
	length := e.machine.Lanes / e.parts
	runs := e.Div(e.Sub(width, first), e.Int(length))
	copyRuns(first, runs, length)
	rest := e.Add(first, e.MulInt(runs, length))
	copyRuns(rest, e.Min(e.Sub(width, rest), e.Int(length-1)), 1)
}
