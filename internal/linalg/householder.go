package linalg

import "math"

// reflect finds the H = I - τ vᴴ v that turns a row x into a real multiple β of its first unit vector, and replaces x by v,
// which starts with 1. The sign of β is LAPACK's.
func reflect[T number](w *work, x []T) (tau T, beta float64) {
	const safe = 0x1p900
	tail, scale := x[1:], 1.0
	energy := energyOf(w, tail)
	if !(energy > 1/safe && energy+magnitude(x[0])*magnitude(x[0]) < safe) {
		var largest float64
		for _, element := range tail {
			largest = max(largest, magnitude(element))
		}
		if largest == 0 && im(x[0]) == 0 {
			beta, x[0] = re(x[0]), 1
			return 0, beta
		}
		scale = unitScale(max(largest, magnitude(x[0])))
		scaleBy(x, numberOf[T](scale, 0))
		energy = energyOf(w, tail)
	}
	first := x[0]
	beta = -math.Copysign(math.Sqrt(re(first*conj(first))+energy), re(first))
	x[0] -= numberOf[T](beta, 0)
	divide(w, tail, x)
	x[0] = 1
	return numberOf[T]((beta-re(first))/beta, im(first)/beta), beta / scale
}

// energyOf returns the sum of the squares.
func energyOf[T number](w *work, x []T) float64 {
	sum, reals := borrow[float64](w, forSums, 1, 1).row(0), reinterpret[float64](x)
	dots(w, sum, reals, rowMatrix(reals))
	return sum[0]
}

func scaleBy[T number](x []T, factor T) {
	for j := range x {
		x[j] *= factor
	}
}

// reflectors is a unitary matrix Q = Hₖᴴ ... H₁ᴴ. A run of these factors is I - Vᴴ S V with a lower triangular S, so
// that it is applied by products.
type reflectors[T number] struct {
	// Row i of v is 0 before column i.
	v   matrix[T]
	tau []T
	// s has the S of each block, one below the other.
	s matrix[T]
}

// leafReflectors are applied one row at a time.
const leafReflectors = 16

func newReflectors[T number](w *work, v matrix[T], tau []T) *reflectors[T] {
	block := 2 * leafReflectors
	if v.rows > 512 {
		block *= 2
	}
	return &reflectors[T]{v, tau, zeroMatrix[T](w, v.rows, min(block, v.rows))}
}

// gathered returns the Q of finished reflectors.
func gathered[T number](w *work, v matrix[T], tau []T) *reflectors[T] {
	q := newReflectors(w, v, tau)
	if v.rows > 0 {
		w.each(ceilDiv(v.rows, q.s.columns), v.rows*v.columns*q.s.columns/8, func(w *work, block int) {
			q.build(w, block*q.s.columns, min((block+1)*q.s.columns, v.rows), nil)
		})
	}
	return q
}

// triangulate factorises the first rows of a, as many as l has columns, into l * Q. The other rows of l become those of
// a, times Qᴴ. It takes a over.
func triangulate[T number](w *work, a, l matrix[T]) *reflectors[T] {
	k := l.columns
	q := newReflectors(w, a.rowsOf(0, k), uninitialised[T](w, k))
	for lo := 0; lo < k; lo += q.s.columns {
		hi := min(lo+q.s.columns, k)
		q.build(w, lo, hi, &l)
		q.applyRun(w, a.part(hi, a.rows, lo, a.columns), lo, hi, true)
	}
	l.rowsOf(k, l.rows).load(w, a.part(k, a.rows, 0, k).grid())
	return q
}

// run returns V and S of some reflectors in one block.
func (q *reflectors[T]) run(lo, hi int) (v, s matrix[T]) {
	left := lo % q.s.columns
	return q.v.part(lo, hi, lo, q.v.columns), q.s.part(lo, hi, left, left+hi-lo)
}

// build computes the S of a run. Given l, it first makes the reflectors from the rows in their place.
func (q *reflectors[T]) build(w *work, lo, hi int, l *matrix[T]) {
	if hi-lo <= leafReflectors {
		q.buildLeaf(w, lo, hi, l)
		return
	}
	h := roundUp((hi-lo)/2, leafReflectors)
	v, s := q.run(lo, hi)
	if q.build(w, lo, lo+h, l); l != nil {
		q.applyRun(w, v.rowsOf(h, v.rows), lo, lo+h, true)
	}
	q.build(w, lo+h, hi, l)
	overlap, mixed := borrow[T](w, forSums, v.rows-h, h), borrow[T](w, forMixedSums, v.rows-h, h)
	overlap.setDots(w, v.part(h, v.rows, h, v.columns), v.part(0, h, h, v.columns))
	mixed.setProduct(w, overlap, s.part(0, h, 0, h))
	s.part(h, s.rows, 0, h).subtractProduct(w, s.part(h, s.rows, h, s.rows), mixed)
}

func (q *reflectors[T]) buildLeaf(w *work, lo, hi int, l *matrix[T]) {
	v, s := q.run(lo, hi)
	scratch := borrow[T](w, forMixedSums, 2, leafReflectors)
	for i := range v.rows {
		row, sums, mixed := v.row(i), scratch.row(0)[:i], scratch.row(1)[:i]
		if l != nil {
			dots(w, sums, row, v.rowsOf(0, i))
			plainDots(mixed, sums, s.part(0, i, 0, i))
			subtractCombination(w, row, mixed, v.rowsOf(0, i))
			q.finish(w, lo+i, l.row(lo+i))
		}
		tau := conj(q.tau[lo+i])
		dots(w, sums, row[i:], v.part(0, i, i, v.columns))
		plainCombine(s.row(i)[:i], -tau, sums, s.part(0, i, 0, i))
		s.row(i)[i] = tau
	}
}

// finish splits a row into its reflector and its part of the triangle.
func (q *reflectors[T]) finish(w *work, i int, triangular []T) {
	row := q.v.row(i)
	clear(triangular[copy(triangular, row[:i]):])
	clear(row[:i])
	tau, beta := reflect(w, row[i:])
	q.tau[i], triangular[i] = tau, numberOf[T](beta, 0)
}

// applyRun multiplies c, which starts at the run's first column, by the run or by its adjoint.
func (q *reflectors[T]) applyRun(w *work, c matrix[T], lo, hi int, adjoint bool) {
	v, s := q.run(lo, hi)
	c.inBands(w, v.rows, func(w *work, band matrix[T]) { band.reflectBy(w, v, s, band.columns, adjoint) })
}

// reflectBy multiplies by I - Vᴴ S V or its adjoint. Only so many columns are not 0.
func (c matrix[T]) reflectBy(w *work, v, s matrix[T], filled int, adjoint bool) {
	sums, mixed := borrow[T](w, forSums, c.rows, v.rows), borrow[T](w, forMixedSums, c.rows, v.rows)
	sums.setDots(w, c.columnsOf(0, filled), v.columnsOf(0, filled))
	mixed.multiply(w, sums, s, productForm{adjoint: adjoint})
	c.subtractProduct(w, mixed, v)
}

// inBands shares out rows that each meet so many reflectors. The bands depend on the sizes alone.
func (c matrix[T]) inBands(w *work, depth int, body func(w *work, band matrix[T])) {
	if c.rows == 0 {
		return
	}
	const tallest = 192
	bands := 1
	if c.rows >= 4*pieceRows {
		bands = roundUp(ceilDiv(c.rows, tallest), 2)
	}
	height := roundUp(ceilDiv(c.rows, bands), pieceRows/4)
	w.each(ceilDiv(c.rows, height), c.rows*c.columns*depth/8, func(w *work, band int) {
		body(w, c.rowsOf(band*height, min((band+1)*height, c.rows)))
	})
}

// apply multiplies c by Q. Only so many of its columns are not 0, and if it is triangular, none left of the diagonal.
func (q *reflectors[T]) apply(w *work, c matrix[T], filled int, triangular bool) {
	k := q.v.rows
	if k == 0 {
		return
	}
	for lo := (k - 1) / q.s.columns * q.s.columns; lo >= 0; lo -= q.s.columns {
		top := 0
		if triangular {
			top = lo
		}
		v, s := q.run(lo, min(lo+q.s.columns, k))
		width := filled - lo
		c.part(top, c.rows, lo, c.columns).inBands(w, v.rows, func(w *work, band matrix[T]) { band.reflectBy(w, v, s, width, false) })
		filled = c.columns
	}
}
