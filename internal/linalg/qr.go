package linalg

import (
	"math"

	"github.com/blazar-lang/blazar/internal/array"
)

// lq is a matrix as L * Q, where Q has orthonormal rows.
//
// A very wide matrix is cut into pieces that fit the cache. Each is factorised on its own, and their triangles side by
// side make a narrower matrix with the same L. The first columns go into that as they are, so that the signs in L are
// those of the plain method.
type lq[T number] struct {
	l      matrix[T]
	length int
	pieces []*reflectors[T]
	// narrower is set if there is more than one piece.
	narrower *lq[T]
}

// stack is some grids above each other, each with its number of rows.
type stack []layer

type layer struct {
	grid
	rows int
}

// factoriseLQ makes k reflectors from the first rows of a matrix, and applies them to all. If Q is not wanted, it does not keep them.
func factoriseLQ[T number](w *work, a stack, k, length int, wantsQ bool) *lq[T] {
	rows := 0
	for _, part := range a {
		rows += part.rows
	}
	load := func(w *work, m matrix[T], first int) matrix[T] {
		top := 0
		for _, part := range a {
			m.rowsOf(top, top+part.rows).load(w, part.from(0, first))
			top += part.rows
		}
		return m
	}
	const cached = 1 << 14
	count := (length - k) / max(12*k, cached/rows)
	if count < 2 {
		l := newMatrix[T](w, rows, k)
		return &lq[T]{l: l, length: length, pieces: []*reflectors[T]{triangulate(w, load(w, newMatrix[T](w, rows, length), 0), l)}}
	}
	f, triangles := &lq[T]{length: length, pieces: make([]*reflectors[T], count)}, newMatrix[T](w, rows, (count+1)*k)
	load(w, triangles.columnsOf(0, k), 0)
	w.each(count, rows*length, func(w *work, i int) {
		first, end := f.columnsOf(i, k)
		var piece matrix[T]
		if wantsQ {
			piece = newMatrix[T](w, rows, end-first)
		} else {
			piece = borrow[T](w, forPiece, rows, end-first)
		}
		f.pieces[i] = triangulate(w, load(w, piece, first), triangles.columnsOf((i+1)*k, (i+2)*k))
	})
	f.narrower = factoriseLQ[T](w, stack{{triangles.grid(), rows}}, k, triangles.columns, wantsQ)
	f.l = f.narrower.l
	return f
}

// columnsOf returns the columns of a piece. The first k belong to none.
func (f *lq[T]) columnsOf(piece, k int) (first, end int) {
	return k + (f.length-k)*piece/len(f.pieces), k + (f.length-k)*(piece+1)/len(f.pieces)
}

// expand writes x * Q. Triangular says that x is 0 below its diagonal.
func (f *lq[T]) expand(w *work, x matrix[T], triangular bool, to grid) {
	k := x.columns
	through := func(w *work, q *reflectors[T], x, y matrix[T], to grid) {
		y.columnsOf(0, k).load(w, x.grid())
		y.columnsOf(k, y.columns).clear(w)
		q.apply(w, y, k, triangular)
		y.store(w, to)
	}
	if f.narrower == nil {
		through(w, f.pieces[0], x, newMatrix[T](w, x.rows, f.length), to)
		return
	}
	spread := newMatrix[T](w, x.rows, f.narrower.length)
	f.narrower.expand(w, x, triangular, spread.grid())
	spread.columnsOf(0, k).store(w, to)
	triangular = false
	w.each(len(f.pieces), x.rows*f.length, func(w *work, i int) {
		first, end := f.columnsOf(i, k)
		through(w, f.pieces[i], spread.columnsOf((i+1)*k, (i+2)*k), borrow[T](w, forPiece, x.rows, end-first), to.from(0, first))
	})
}

// qr gives the thin Q, and R.
func qr[T number](w *work, in, out []*array.Array) {
	m, n := in[0].Extent(0), in[0].Extent(1)
	f := factoriseLQ[T](w, stack{{operand(in[0]).transposed(), n}}, min(m, n), m, true)
	f.l.store(w, result(out[1]).transposed())
	f.expand(w, identity[T](w, min(m, n)), true, result(out[0]).transposed())
}

// leastSquares gives the shortest X that brings A * X closest to B. It works on their transposes.
func leastSquares[T number](w *work, in, out []*array.Array) {
	m, n, p := in[0].Extent(0), in[0].Extent(1), in[1].Extent(1)
	a, b, noise := normalised(w, in[0]), operand(in[1]).transposed(), noiseOf(out[0], m, n)
	to := result(out[0]).scaled(a.scale)
	var sides matrix[T]
	if m < n {
		sides = loaded[T](w, b, p, m)
	} else {
		l := factoriseLQ[T](w, stack{{a.transposed(), n}, {b, p}}, n, m, false).l
		m, a, sides = n, l.grid().transposed(), l.rowsOf(n, n+p)
		if r := loaded[T](w, a, n, n); r.conditionBound(w)*noise < 1 {
			x := loaded[T](w, sides.grid().transposed(), n, p)
			x.divideBy(w, r, upper)
			x.store(w, to)
			return
		}
	}
	right := newMatrix[T](w, m, n)
	left, values := decompose[T](w, a, m, n, right.grid())
	rank := rankOf(values, noise)
	weights, x := newMatrix[T](w, p, rank), newMatrix[T](w, p, n)
	weights.setDots(w, sides, left.rowsOf(0, rank))
	for i := range p {
		for j, weight := range weights.row(i) {
			weights.row(i)[j] = conj(weight) / numberOf[T](values[j], 0)
		}
	}
	x.setProduct(w, weights, right.rowsOf(0, rank))
	x.store(w, to.transposed().conjugated())
}

// conditionBound is at least the ratio of the greatest singular value of an upper triangular matrix to its least, or NaN.
func (r matrix[T]) conditionBound(w *work) float64 {
	n, inverse := r.rows, identity[T](w, r.rows)
	const width = 8 * lineNumbers
	w.each(ceilDiv(n, width), n*n*n/64, func(w *work, strip int) {
		end := min((strip+1)*width, n)
		inverse.part(0, end, strip*width, end).divideStrip(w, r.part(0, end, 0, end), upper)
	})
	var energy, inverseEnergy float64
	for i := range n {
		energy, inverseEnergy = energy+energyOf(w, r.row(i)), inverseEnergy+energyOf(w, inverse.row(i))
	}
	return math.Sqrt(energy * inverseEnergy)
}
