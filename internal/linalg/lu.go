package linalg

import (
	"math"
	"math/cmplx"

	"github.com/blazar-lang/blazar/internal/array"
)

// elimination is A[order, :] = L * U, by partial pivoting. The matrix holds both factors.
type elimination[T number] struct {
	matrix[T]
	order           []int
	spare           []T // a row
	odd, isSingular bool
}

// panelColumns are eliminated one by one.
const panelColumns = 16

func eliminate[T number](w *work, a *array.Array) *elimination[T] {
	m, n := a.Extent(0), a.Extent(1)
	e := &elimination[T]{matrix: loaded[T](w, operand(a), m, n), order: uninitialised[int](w, m), spare: uninitialised[T](w, n)}
	for i := range e.order {
		e.order[i] = i
	}
	if e.factorise(w, 0, min(m, n)); n > m {
		e.columnsOf(m, n).divideBy(w, e.columnsOf(0, m), unitLower)
	}
	return e
}

// factorise eliminates some columns, which are up to date with those before.
func (e *elimination[T]) factorise(w *work, lo, hi int) {
	if hi-lo <= panelColumns {
		e.factorisePanel(w, lo, hi)
		return
	}
	mid := lo + roundUp((hi-lo)/2, panelColumns)
	e.factorise(w, lo, mid)
	solved := e.part(lo, mid, mid, hi)
	solved.divideBy(w, e.part(lo, mid, lo, mid), unitLower)
	e.part(mid, e.rows, mid, hi).subtractProduct(w, e.part(mid, e.rows, lo, mid), solved)
	e.factorise(w, mid, hi)
}

// factorisePanel works on a copy whose rows are the columns.
func (e *elimination[T]) factorisePanel(w *work, lo, hi int) {
	place := e.part(lo, e.rows, lo, hi)
	panel := borrow[T](w, forPiece, place.columns, place.rows)
	panel.load(w, place.grid().transposed())
	for j := range panel.rows {
		column := panel.row(j)
		for i := range j {
			addMultiple(column[i+1:j], -column[i], panel.row(i)[i+1:])
		}
		subtractCombination(w, column[j:], column[:j], panel.part(0, j, j, panel.columns))
		if pivot := j + largestAt(column[j:]); pivot != j {
			for i := range panel.rows {
				row := panel.row(i)
				row[j], row[pivot] = row[pivot], row[j]
			}
			e.exchange(lo+j, lo+pivot)
		}
		if column[j] == 0 {
			e.isSingular = true
		} else {
			divide(w, column[j+1:], column[j:])
		}
	}
	panel.store(w, place.grid().transposed())
}

func largestAt[T number](x []T) (at int) {
	largest := magnitude(x[0])
	for i, element := range x {
		if size := magnitude(element); size > largest {
			at, largest = i, size
		}
	}
	return at
}

func (e *elimination[T]) exchange(i, j int) {
	copy(e.spare, e.row(i))
	copy(e.row(i), e.row(j))
	copy(e.row(j), e.spare)
	e.order[i], e.order[j], e.odd = e.order[j], e.order[i], !e.odd
}

// lu gives L, U and the order of the rows.
func lu[T number](w *work, in, out []*array.Array) {
	e := eliminate[T](w, in[0])
	k := min(e.rows, e.columns)
	e.columnsOf(0, k).storeTriangle(w, result(out[0]), false)
	e.rowsOf(0, k).storeTriangle(w, result(out[1]), true)
	for i := range k {
		out[0].SetReals(i*(k+1)*parts[T](), []float64{1})
	}
	order := array.Write[int32](out[2])
	for i, row := range e.order {
		order[i] = int32(row)
	}
}

// determinant gives it and its logarithm. The exponent is kept apart, so that no partial product overflows.
func determinant[T number](w *work, in, out []*array.Array) {
	e := eliminate[T](w, in[0])
	fraction, exponent := T(1), 0
	if e.odd {
		fraction = -1
	}
	shifted := func(x T, by int) T { return numberOf[T](math.Ldexp(re(x), by), math.Ldexp(im(x), by)) }
	for i := range e.rows {
		fraction *= e.row(i)[i]
		_, shift := math.Frexp(magnitude(fraction))
		fraction, exponent = shifted(fraction, -shift), exponent+shift
	}
	logarithm := complex(math.Log(re(fraction)), 0)
	if parts[T]() == 2 {
		logarithm = cmplx.Log(complex(re(fraction), im(fraction)))
	}
	whole := shifted(fraction, exponent)
	out[0].SetReals(0, []float64{re(whole), im(whole)}[:parts[T]()])
	out[1].SetReals(0, []float64{real(logarithm) + float64(exponent)*math.Ln2, imag(logarithm)}[:parts[T]()])
}

func eliminateRegular[T number](w *work, a *array.Array) *elimination[T] {
	e := eliminate[T](w, a)
	if e.isSingular {
		w.fail(errSingular)
	}
	return e
}

// solve gives the X with A * X = B.
func solve[T number](w *work, in, out []*array.Array) {
	e, b := eliminateRegular[T](w, in[0]), operand(in[1])
	x := newMatrix[T](w, e.rows, in[1].Extent(1))
	w.ranges(x.rows, x.columns/2, func(w *work, lo, hi int) {
		for i := lo; i < hi; i++ {
			x.rowsOf(i, i+1).load(w, b.from(e.order[i], 0))
		}
	})
	x.divideBy(w, e.matrix, unitLower)
	x.divideBy(w, e.matrix, upper)
	x.store(w, result(out[0]))
}

// inverse solves for the identity in strips, which skips the zeros above the diagonal, and then puts the columns in order.
func inverse[T number](w *work, in, out []*array.Array) {
	e, to := eliminateRegular[T](w, in[0]), result(out[0])
	n := e.rows
	x, width := identity[T](w, n), min(roundUp(ceilDiv(n, 8), 2*lineNumbers), stripColumns)
	w.each(ceilDiv(n, width), n*n*n/32, func(w *work, piece int) {
		left := piece * width
		strip := x.columnsOf(left, min(left+width, n))
		strip.rowsOf(left, n).divideStrip(w, e.part(left, n, left, n), unitLower)
		strip.divideStrip(w, e.matrix, upper)
	})
	w.ranges(n, n, func(w *work, lo, hi int) {
		ordered := borrow[T](w, forPiece, 1, n)
		for i := lo; i < hi; i++ {
			row := ordered.row(0)
			for j, element := range x.row(i) {
				row[e.order[j]] = element
			}
			ordered.store(w, to.from(i, 0))
		}
	})
}
