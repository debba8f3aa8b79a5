package linalg

import (
	"math"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/kernel"
	"github.com/blazar-lang/blazar/internal/kernel/matmul"
)

// productForm says what multiply does.
type productForm struct{ adjoint, subtracts bool }

// setProduct makes c = a * b.
func (c matrix[T]) setProduct(w *work, a, b matrix[T]) { c.multiply(w, a, b, productForm{}) }

// setDots makes c = a * bᴴ.
func (c matrix[T]) setDots(w *work, a, b matrix[T]) { c.multiply(w, a, b, productForm{adjoint: true}) }

// subtractProduct takes a * b from c.
func (c matrix[T]) subtractProduct(w *work, a, b matrix[T]) {
	c.multiply(w, a, b, productForm{subtracts: true})
}

const (
	// sharedProduct is the fewest multiplications that are worth handing to another thread.
	sharedProduct = 1 << 16
	// briefProduct takes a few milliseconds, for which a kernel may hold up the collector.
	briefProduct = 1 << 26
	// Tiles of registers divide a piece of so many rows and columns.
	pieceRows, pieceColumns = 24, 16
)

func (c matrix[T]) multiply(w *work, a, b matrix[T], form productForm) {
	multiplications := c.rows * c.columns * a.columns * parts[T]() * parts[T]()
	pieces := max(min(w.threads, multiplications/sharedProduct), roundUp(multiplications/briefProduct, w.threads))
	if pieces <= 1 {
		c.multiplyAlone(w, a, b, form)
		return
	}
	// Pieces that lie above each other pack the same part of b, so columns are divided first.
	across := max(min(pieces, c.columns/(4*pieceColumns)), 1)
	down := ceilDiv(pieces, across)
	height, width := roundUp(ceilDiv(c.rows, down), pieceRows), roundUp(ceilDiv(c.columns, across), pieceColumns)
	down, across = ceilDiv(c.rows, height), ceilDiv(c.columns, width)
	w.each(down*across, multiplications, func(w *work, piece int) {
		top, left := piece%down*height, piece/down*width
		bottom, right := min(top+height, c.rows), min(left+width, c.columns)
		var factor matrix[T]
		if form.adjoint {
			factor = b.rowsOf(left, right)
		} else {
			factor = b.columnsOf(left, right)
		}
		c.part(top, bottom, left, right).multiplyBy(w, a.rowsOf(top, bottom), factor, form, w.kernels != nil)
	})
}

func (c matrix[T]) multiplyAlone(w *work, a, b matrix[T], form productForm) {
	c.multiplyBy(w, a, b, form, w.compiles(c.rows*c.columns*a.columns/2))
}

func (c matrix[T]) multiplyBy(w *work, a, b matrix[T], form productForm, compiled bool) {
	if compiled {
		r, scale, overwrites := routine{productKernel, parts[T]()}, 1.0, uint64(1)
		if form.adjoint {
			r.number = adjointProductKernel
		}
		if form.subtracts {
			scale, overwrites = -1, 0
		}
		scratch := borrow[float64](w, forPacking, 1, matmul.UpdateScratch(w.kernels.machine)/8)
		w.call(r, a.address(), uint64(a.stride), b.address(), uint64(b.stride), c.address(), uint64(c.stride),
			uint64(c.rows), uint64(a.columns), uint64(c.columns), math.Float64bits(scale), overwrites, scratch.address())
		return
	}
	for i := range c.rows {
		switch y := c.row(i); {
		case form.adjoint:
			plainDots(y, a.row(i), b)
		case form.subtracts:
			plainCombine(y, -1, a.row(i), b)
		default:
			clear(y)
			plainCombine(y, 1, a.row(i), b)
		}
	}
}

func emitProduct(e emitter, adjoint bool) {
	matmul.Update{
		Elem: Alike.Elem(array.Float64, e.parts == 2), AdjointB: adjoint,
		A: e.window(), B: e.window(), C: e.window(), M: e.count(), K: e.count(), N: e.count(),
		Scale: e.Param(ir.F64), Overwrites: e.Param(ir.Bool), Scratch: e.vector(),
	}.Emit(e.Builder, e.machine)
}

// dots makes y = x * bᴴ.
func dots[T number](w *work, y, x []T, b matrix[T]) {
	if w.compiles(b.rows * b.columns) {
		w.call(routine{dotsKernel, parts[T]()}, address(y), address(x), b.address(), uint64(b.stride), uint64(b.rows), uint64(b.columns))
	} else {
		plainDots(y, x, b)
	}
}

func plainDots[T number](y, x []T, b matrix[T]) {
	for i := range y {
		y[i] = dot(x, b.row(i))
	}
}

// dot returns x * yᴴ.
func dot[T number](x, y []T) (sum T) {
	for j, factor := range y[:len(x)] {
		sum += x[j] * conj(factor)
	}
	return sum
}

func emitDots(e emitter) {
	target, vector, window, rows, columns := e.vector(), e.vector(), e.window(), e.count(), e.count()
	y, x, b, together := e.line(target, rows), e.line(vector, columns), e.view(window, rows, columns), 4/e.parts
	e.Each(e.CeilDiv(rows, e.Int(together)), ir.Serial, func(group *ir.Value) {
		row := func(k int) *ir.Value { return e.Min(e.AddInt(e.MulInt(group, together), k), e.AddInt(rows, -1)) }
		for k, sum := range e.sums(columns, together, func(j *ir.Value, sums []kernel.Complex) {
			for k := range sums {
				sums[k] = e.plus(sums[k], x.at(j).Conjugate(e.Builder), b.at(row(k), j))
			}
		}) {
			y.set(row(k), sum.Conjugate(e.Builder))
		}
	})
}

// subtractCombination takes x * b from y.
func subtractCombination[T number](w *work, y, x []T, b matrix[T]) {
	if w.compiles(b.rows * b.columns) {
		w.call(routine{combineKernel, parts[T]()}, address(y), address(x), b.address(), uint64(b.stride), uint64(b.rows), uint64(b.columns))
	} else {
		plainCombine(y, -1, x, b)
	}
}

func plainCombine[T number](y []T, sign T, x []T, b matrix[T]) {
	for i, factor := range x {
		addMultiple(y, sign*factor, b.row(i))
	}
}

func addMultiple[T number](y []T, factor T, x []T) {
	for j, element := range x[:len(y)] {
		y[j] += factor * element
	}
}

func emitCombine(e emitter) {
	target, vector, window, rows, columns := e.vector(), e.vector(), e.window(), e.count(), e.count()
	y, x, b := e.line(target, columns), e.line(vector, rows), e.view(window, rows, columns)
	e.Each(columns, ir.Parallel, func(j *ir.Value) {
		y.set(j, e.remainder(y.at(j), rows, x.at, func(i *ir.Value) kernel.Complex { return b.at(i, j) }))
	})
}

// remainder takes so many products from a number, in order.
func (e emitter) remainder(z kernel.Complex, terms *ir.Value, left, right func(term *ir.Value) kernel.Complex) kernel.Complex {
	return e.carry(ir.Counter{Lo: e.Int(0), Hi: terms, Schedule: ir.Serial}, []kernel.Complex{z}, func(term *ir.Value, rest []kernel.Complex) {
		rest[0] = e.minus(rest[0], left(term), right(term))
	})[0]
}
