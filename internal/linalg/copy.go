package linalg

import (
	"math"
	"sync/atomic"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/kernel"
)

// grid is a way to read or write a matrix of either precision. It counts real numbers.
type grid struct {
	singles             []float32
	doubles             []float64
	rowStep, columnStep int
	// Elements are multiplied by scale on their way in or out, and their imaginary parts also by sign.
	scale, sign float64
}

func gridOf(a *array.Array, access array.Access) grid {
	parts, bytes := a.Elem().Size()/a.Elem().Part().Size(), a.Storage().Acquire(access)[:a.Len()*a.Elem().Size()]
	g := grid{rowStep: a.Extent(1) * parts, columnStep: parts, scale: 1, sign: 1}
	if a.Elem().Part() == array.Float32 {
		g.singles = reinterpret[float32](bytes)
	} else {
		g.doubles = reinterpret[float64](bytes)
	}
	return g
}

func operand(a *array.Array) grid { return gridOf(a, array.ForRead) }
func result(a *array.Array) grid  { return gridOf(a, array.ForWrite) }

func (m matrix[T]) grid() grid {
	return grid{doubles: reinterpret[float64](m.elements()), rowStep: m.stride * parts[T](), columnStep: parts[T](), scale: 1, sign: 1}
}

func (g grid) transposed() grid {
	g.rowStep, g.columnStep = g.columnStep, g.rowStep
	return g
}

func (g grid) conjugated() grid {
	g.sign = -g.sign
	return g
}

func (g grid) scaled(factor float64) grid {
	g.scale *= factor
	return g
}

// from returns the part that starts at an element.
func (g grid) from(row, column int) grid {
	if at := row*g.rowStep + column*g.columnStep; g.singles != nil {
		g.singles = g.singles[at:]
	} else {
		g.doubles = g.doubles[at:]
	}
	return g
}

func (m matrix[T]) load(w *work, from grid) {
	copyGrid(w, m.grid(), from, m.rows, m.columns, parts[T]())
}
func (m matrix[T]) store(w *work, to grid) { copyGrid(w, to, m.grid(), m.rows, m.columns, parts[T]()) }

func loaded[T number](w *work, from grid, rows, columns int) matrix[T] {
	m := newMatrix[T](w, rows, columns)
	m.load(w, from)
	return m
}

// storeTriangle stores the upper triangle with the diagonal, or what lies below that.
func (m matrix[T]) storeTriangle(w *work, to grid, upper bool) {
	w.ranges(m.rows, m.columns/4, func(w *work, lo, hi int) {
		for i := lo; i < hi; i++ {
			left, right := 0, min(i, m.columns)
			if upper {
				left, right = right, m.columns
			}
			if left < right {
				copyRows(w, to.from(i, left), m.grid().from(i, left), 1, right-left, parts[T]())
			}
		}
	})
}

// copyGrid copies between two grids, of which at most one has single precision.
func copyGrid(w *work, to, from grid, rows, columns, parts int) {
	if rows == 0 || columns == 0 {
		return
	}
	if to.columnStep != parts {
		to, from, rows, columns = to.transposed(), from.transposed(), columns, rows
	}
	if rows*columns < 4*sharedWork {
		copyRows(w, to, from, rows, columns, parts)
		return
	}
	const bandRows, bandColumns = 64, 1 << 14
	down := ceilDiv(rows, bandRows)
	w.ranges(down*ceilDiv(columns, bandColumns), min(rows, bandRows)*min(columns, bandColumns)/2, func(w *work, lo, hi int) {
		for band := lo; band < hi; band++ {
			i, j := band%down*bandRows, band/down*bandColumns
			copyRows(w, to.from(i, j), from.from(i, j), min(bandRows, rows-i), min(bandColumns, columns-j), parts)
		}
	})
}

// copyRows is copyGrid on one thread, into consecutive elements.
func copyRows(w *work, to, from grid, rows, columns, parts int) {
	scale, sign := to.scale*from.scale, to.sign*from.sign
	if w.compiles(rows * columns * 2) {
		k := copier{to.singles != nil, from.singles != nil, from.columnStep != parts}
		w.call(k.routine(parts), address(to.singles)|address(to.doubles), uint64(to.rowStep/parts), address(from.singles)|address(from.doubles),
			uint64(max(from.rowStep, from.columnStep)/parts), uint64(rows), uint64(columns), math.Float64bits(scale), math.Float64bits(scale*sign))
		return
	}
	for part := range parts {
		switch {
		case to.singles != nil:
			convert(to.singles[part:], from.doubles[part:], &to, &from, rows, columns, scale)
		case from.singles != nil:
			convert(to.doubles[part:], from.singles[part:], &to, &from, rows, columns, scale)
		default:
			convert(to.doubles[part:], from.doubles[part:], &to, &from, rows, columns, scale)
		}
		scale *= sign
	}
}

func convert[To, From float32 | float64](target []To, source []From, to, from *grid, rows, columns int, scale float64) {
	for i := range rows {
		for j := range columns {
			target[i*to.rowStep+j*to.columnStep] = To(scale * float64(source[i*from.rowStep+j*from.columnStep]))
		}
	}
}

// copier is the kernel behind copyRows.
type copier struct{ toSingle, fromSingle, transposes bool }

func (c copier) routine(parts int) routine {
	number := copyKernels
	for bit, set := range [...]bool{c.toSingle, c.fromSingle, c.transposes} {
		if set {
			number += 1 << bit
		}
	}
	return routine{number, parts}
}

func copierOf(number int) copier {
	bits := number - copyKernels
	return copier{bits&1 != 0, bits&2 != 0, bits&4 != 0}
}

func (c copier) emit(e emitter) {
	elem := map[bool]array.Elem{true: array.Float32, false: array.Float64}
	to, from, rows, columns := e.windowOf(elem[c.toSingle]), e.windowOf(elem[c.fromSingle]), e.count(), e.count()
	scales := []*ir.Value{e.Param(ir.F64), e.Param(ir.F64)}
	target := e.view(to, rows, columns)
	var read func(i, j *ir.Value) kernel.Complex
	if c.transposes {
		source := e.view(from, columns, rows)
		read = func(i, j *ir.Value) kernel.Complex { return source.at(j, i) }
	} else {
		read = e.view(from, rows, columns).at
	}
	copyRun := func(i, first *ir.Value, length int) {
		run := make([]kernel.Complex, length)
		for k := range run {
			numbers := read(i, e.AddInt(first, k)).Parts()
			for part, x := range numbers {
				numbers[part] = e.Convert(ir.ValueOf(elem[c.toSingle]), e.Mul(e.Convert(ir.F64, x), scales[part]))
			}
			run[k] = kernel.ComplexOf(numbers...)
		}
		for k, z := range run {
			target.set(i, e.AddInt(first, k), z)
		}
	}
	if !c.transposes {
		e.Each(rows, ir.Serial, func(i *ir.Value) { e.Each(columns, ir.Parallel, func(j *ir.Value) { copyRun(i, j, 1) }) })
		return
	}
	// Each lane has a row, and loads a run of it before it stores any, so that a device can turn whole squares.
	length := e.machine.Lanes / e.parts
	runs := e.Div(columns, e.Int(length))
	e.Each(runs, ir.Serial, func(run *ir.Value) {
		e.Each(rows, ir.Parallel, func(i *ir.Value) { copyRun(i, e.MulInt(run, length), length) })
	})
	e.span(e.MulInt(runs, length), columns, ir.Serial, func(j *ir.Value) { e.Each(rows, ir.Serial, func(i *ir.Value) { copyRun(i, j, 1) }) })
}

// normalised returns an operand scaled by a power of two, so that its largest number is near 1. The iterative methods
// then neither overflow nor meet NaN, on which they need not end.
func normalised(w *work, a *array.Array) grid {
	g := operand(a)
	var largest float64
	if g.singles != nil {
		largest = float64(math.Float32frombits(largestBits(w, reinterpret[uint32](g.singles))))
	} else {
		largest = math.Float64frombits(largestBits(w, reinterpret[uint64](g.doubles)))
	}
	if math.IsNaN(largest) || math.IsInf(largest, 0) {
		w.fail(errNotFinite)
	}
	return g.scaled(unitScale(largest))
}

// unitScale returns a power of two that brings a number near 1, and whose reciprocal is finite.
func unitScale(x float64) float64 {
	_, exponent := math.Frexp(x)
	return math.Ldexp(1, -min(max(exponent, -1020), 1020))
}

// largestBits finds the largest magnitude among floats by their bits, in which NaN is above all.
func largestBits[Bits uint32 | uint64](w *work, floats []Bits) Bits {
	var all atomic.Uint64
	w.ranges(len(floats), 1, func(_ *work, lo, hi int) {
		var largest Bits
		for _, bits := range floats[lo:hi] {
			largest = max(largest, bits<<1)
		}
		for seen := all.Load(); seen < uint64(largest) && !all.CompareAndSwap(seen, uint64(largest)); {
			seen = all.Load()
		}
	})
	return Bits(all.Load() >> 1)
}
