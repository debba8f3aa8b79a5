package linalg

import (
	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/lapack/gonum"

	"github.com/blazar-lang/blazar/internal/array"
)

// hermitianEigen gives the eigenvectors as columns, and the eigenvalues in ascending order. It reads the upper triangle.
func hermitianEigen[T number](w *work, in, out []*array.Array) {
	n := in[0].Extent(0)
	if n <= TinySide && parts[T]() == 1 {
		tinyEigen(w, in[0], out[0], out[1])
		return
	}
	a := normalised(w, in[0])
	d, e, q := tridiagonalise[T](w, a, n)
	c, order := conquer(w, d, e, false)
	vectors := ordered[T](w, c.right, order, n)
	q.apply(w, vectors.columnsOf(1, n), n-1, false)
	vectors.store(w, result(out[0]).transposed().conjugated())
	rowMatrix(picked(w, d, order)).store(w, result(out[1]).scaled(1/a.scale))
}

func picked(w *work, x []float64, order []int) []float64 {
	y := uninitialised[float64](w, len(order))
	for i, at := range order {
		y[i] = x[at]
	}
	return y
}

// svd gives U, the singular values in descending order, V, and the rank.
func svd[T number](w *work, in, out []*array.Array) {
	m, n, a := in[0].Extent(0), in[0].Extent(1), normalised(w, in[0])
	short, long := result(out[0]).transposed(), result(out[2]).transposed().conjugated()
	if m > n {
		a, short, long = a.transposed(), long, short
	}
	left, values := decompose[T](w, a, min(m, n), max(m, n), long)
	left.store(w, short)
	storeValues(w, values, a.scale, m, n, out[1], out[3])
}

func storeValues(w *work, values []float64, scale float64, m, n int, to, rank *array.Array) {
	rowMatrix(values).store(w, result(to).scaled(1/scale))
	array.Write[int32](rank)[0] = int32(rankOf(values, noiseOf(to, m, n)))
}

// isWide reports whether a matrix is reduced faster by way of its triangular factor.
func isWide(m, n int) bool { return 4*n > 5*m+16 }

// decompose finds A = leftᵀ diag(values) right, for a normalised matrix with no more rows than columns.
func decompose[T number](w *work, a grid, m, n int, right grid) (left matrix[T], values []float64) {
	if isWide(m, n) {
		f, square := factoriseLQ[T](w, stack{{a, m}}, m, n, true), newMatrix[T](w, m, m)
		left, values = decompose[T](w, f.l.grid(), m, m, square.grid())
		f.expand(w, square, false, right)
		return left, values
	}
	b := bidiagonalise[T](w, a, m, n)
	c, order := conquer(w, b.d, b.e, true) // of the transpose
	left = ordered[T](w, c.right, order, m)
	gathered(w, b.left, b.leftTau).apply(w, left.columnsOf(1, m), m-1, false)
	vectors := ordered[T](w, c.left, order, n)
	gathered(w, b.right, b.rightTau).apply(w, vectors, m, false)
	vectors.store(w, right)
	return left, picked(w, b.d, order)
}

// singularValues gives them in descending order, and the rank.
func singularValues[T number](w *work, in, out []*array.Array) {
	m, n, a := in[0].Extent(0), in[0].Extent(1), normalised(w, in[0])
	scale, short, long := a.scale, min(m, n), max(m, n)
	if m > n {
		a = a.transposed()
	}
	if isWide(short, long) {
		a, long = factoriseLQ[T](w, stack{{a, short}}, short, long, false).l.grid(), short
	}
	b := bidiagonalise[T](w, a, short, long)
	if !(gonum.Implementation{}).Dbdsqr(blas.Upper, short, 0, 0, 0, b.d, b.e, nil, 1, nil, 1, nil, 1, zeros[float64](w, 4*short)) {
		w.fail(errNoConvergence)
	}
	storeValues(w, b.d, scale, m, n, out[0], out[1])
}

// noiseOf returns the share of the greatest singular value that may come from rounding, of elements like those of an array or
// in the factorisation.
func noiseOf(like *array.Array, m, n int) float64 {
	if like.Elem().Part() == array.Float32 {
		return 0x1p-23 * float64(min(m, n))
	}
	return 0x1p-52 * float64(max(m, n))
}

func rankOf(values []float64, noise float64) (rank int) {
	for rank < len(values) && values[rank] > noise*values[0] {
		rank++
	}
	return rank
}
