package linalg

import (
	"math"
	"math/cmplx"

	"gonum.org/v1/gonum/lapack"
	"gonum.org/v1/gonum/lapack/gonum"

	"github.com/blazar-lang/blazar/internal/array"
)

// generalEigen gives the eigenvectors of a real matrix as columns, and the eigenvalues. As in LAPACK, a vector has
// length 1, and the largest element of a complex one is real.
func generalEigen(w *work, in, out []*array.Array) {
	n, from := in[0].Extent(0), normalised(w, in[0])
	a, balance := loaded[float64](w, from, n, n), uninitialised[float64](w, n)
	lo, hi := gonum.Implementation{}.Dgebal(lapack.PermuteScale, n, a.elements(), a.stride, balance)
	var largest float64
	for i := range n {
		largest = max(largest, math.Abs(a.row(i)[largestAt(a.row(i))]))
	}
	scale := unitScale(largest) // balancing may have made it far smaller
	h, z := hessenberg(w, a.grid().scaled(scale), n)
	triangularise(w, h, z)
	t := quasiTriangle{h, uninitialised[complex128](w, n)}
	t.readValues()
	a.setProduct(w, loaded[float64](w, z.grid().transposed(), n, n), t.vectors(w))
	gonum.Implementation{}.Dgebak(lapack.PermuteScale, lapack.EVRight, n, lo, hi, balance, n, a.elements(), a.stride)

	packed, vectors := loaded[float64](w, a.grid().transposed(), n, n), newMatrix[complex128](w, n, n)
	w.ranges(n, 4*n, func(_ *work, lo, hi int) {
		for i := lo; i < hi; i++ {
			unpack(vectors.row(i), packed, i, imag(t.values[i]))
		}
	})
	vectors.store(w, result(out[0]).transposed())
	scaleBy(reinterpret[float64](t.values), 1/scale)
	rowMatrix(t.values).store(w, result(out[1]).scaled(1/from.scale))
}

// unpack writes a vector, which is real or has its parts in two rows, and normalises it.
func unpack(x []complex128, packed matrix[float64], i int, imaginary float64) {
	if imaginary < 0 {
		i--
	}
	for j, element := range packed.row(i) {
		x[j] = complex(element, 0)
	}
	if sign := math.Copysign(1, imaginary); imaginary != 0 {
		for j, element := range packed.row(i + 1) {
			x[j] += complex(0, sign*element)
		}
	}
	reals := reinterpret[float64](x)
	scaleBy(reals, unitScale(reals[largestAt(reals)]))
	if scaleBy(reals, 1/math.Sqrt(dot(reals, reals))); imaginary == 0 {
		return
	}
	at := 0
	for j, element := range x {
		if real(element*conj(element)) > real(x[at]*conj(x[at])) {
			at = j
		}
	}
	size := complex(cmplx.Abs(x[at]), 0)
	scaleBy(x, size/x[at])
	x[at] = size
}

// quasiTriangle is a matrix in Schur's form, with its eigenvalues. Of a pair, the one above the real axis comes first.
type quasiTriangle struct {
	matrix[float64]
	values []complex128
}

// startsPair reports whether a row and the next are a block, which has equal elements on its diagonal.
func (t quasiTriangle) startsPair(i int) bool { return i >= 0 && t.row(i + 1)[i] != 0 }

func (t quasiTriangle) readValues() {
	for i := range t.values {
		switch {
		case t.startsPair(i):
			t.values[i] = complex(t.row(i)[i], math.Sqrt(math.Abs(t.row(i)[i+1]))*math.Sqrt(math.Abs(t.row(i + 1)[i])))
		case t.startsPair(i - 1):
			t.values[i] = conj(t.values[i-1])
		default:
			t.values[i] = complex(t.row(i)[i], 0)
		}
	}
}

// boundary returns where a band of rows or columns starts. None divides a pair.
func (t quasiTriangle) boundary(band int) int {
	const width = 24
	i := min(band*width, len(t.values))
	if t.startsPair(i - 1) {
		i++
	}
	return i
}

// vectors returns the eigenvectors as the columns of a triangular matrix, a pair's as its real and imaginary part. It
// solves for a band of them at a time, from the diagonal upwards.
func (t quasiTriangle) vectors(w *work) matrix[float64] {
	n, bands := len(t.values), 0
	for t.boundary(bands) < n {
		bands++
	}
	x := zeroMatrix[float64](w, n, n)
	w.each(bands, n*n*n/16, func(w *work, band int) {
		left, right := t.boundary(band), t.boundary(band+1)
		for rows := band; rows >= 0; rows-- {
			top, bottom := t.boundary(rows), t.boundary(rows+1)
			x.part(top, bottom, left, right).subtractProduct(w, t.part(top, bottom, bottom, right), x.part(bottom, right, left, right))
			for j := left; j < right; j++ {
				if imag(t.values[j]) >= 0 {
					t.substituteInto(x, j, top, bottom, borrow[complex128](w, forSums, 1, bottom-top).row(0))
				}
			}
		}
	})
	return x
}

// substituteInto finds some rows of the vector in column j, where x has the right sides that the later rows leave.
func (t quasiTriangle) substituteInto(x matrix[float64], j, top, bottom int, y []complex128) {
	value, width := t.values[j], 1
	if imag(value) != 0 {
		width = 2
	}
	vector := x.part(0, j+width, j, j+width)
	y = y[:min(bottom, j+width)-top]
	for i := range y {
		row := vector.row(top + i)
		y[i] = complex(row[0], float64(width-1)*row[width-1])
	}
	known := len(y)
	if j < bottom {
		known = j - top
		if y[known] = 1; width == 2 {
			y[known+1] = complex(0, imag(value)/t.row(j)[j+1])
		}
	}
	rest := func(i int) complex128 {
		re, im := real(y[i]), imag(y[i])
		for k, factor := range t.row(top + i)[top+known : top+len(y)] {
			re, im = re-factor*real(y[known+k]), im-factor*imag(y[known+k])
		}
		return complex(re, im)
	}
	// A value that is repeated counts as different by a rounding.
	least := max(2*epsilon*magnitude(value), negligible)
	for known > 0 {
		i, last := known-1, top+known-1
		d := complex(t.row(last)[last], 0) - value
		if t.startsPair(last - 1) {
			y[i-1], y[i] = solveTwo(d, t.row(last - 1)[last], t.row(last)[last-1], rest(i-1), rest(i), least)
			known -= 2
		} else {
			y[i] = rest(i) * reciprocal(d, least)
			known--
		}
		if growth := magnitude(y[known]) + magnitude(y[i]); growth > 1/negligible {
			scaleBy(y, complex(1/growth, 0))
			for row := range vector.rows {
				scaleBy(vector.row(row), 1/growth)
			}
		}
	}
	for i, element := range y {
		copy(vector.row(top+i), []float64{real(element), imag(element)})
	}
}

// reciprocal takes a number to be at least so large.
func reciprocal(z complex128, least float64) complex128 {
	if magnitude(z) < least {
		return complex(1/least, 0)
	}
	unit := 1 / (real(z)*real(z) + imag(z)*imag(z))
	return complex(real(z)*unit, -imag(z)*unit)
}

// solveTwo solves the system with the rows [d, above] and [below, d], by complete pivoting.
func solveTwo(d complex128, above, below float64, first, second complex128, least float64) (x, y complex128) {
	if math.Abs(below) > math.Abs(above) {
		y, x = solveTwo(d, below, above, second, first, least)
		return x, y
	}
	b, c := complex(above, 0), complex(below, 0)
	if magnitude(d) >= math.Abs(above) {
		inverse := reciprocal(d, least)
		y = (second - c*inverse*first) * reciprocal(d-c*inverse*b, least)
		return (first - b*y) * inverse, y
	}
	inverse := reciprocal(b, least)
	x = (second - d*inverse*first) * reciprocal(c-d*inverse*d, least)
	return x, (first - d*x) * inverse
}
