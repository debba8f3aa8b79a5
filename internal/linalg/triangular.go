package linalg

import (
	"errors"
	"math"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/kernel"
)

// triangle says which part of a square matrix counts.
type triangle uint8

const (
	lower     triangle = iota
	unitLower          // with ones on the diagonal
	upper
)

const (
	// leafRows is the largest triangle that is not divided further.
	leafRows = 32
	// stripColumns of a leaf's right sides stay in the cache.
	stripColumns = 256
)

// half returns where to divide some rows, so that the first part is a whole number of cache lines wide.
func half(n int) int { return roundUp(n/2, lineNumbers) }

// divideBy replaces x by t⁻¹ * x.
func (x matrix[T]) divideBy(w *work, t matrix[T], shape triangle) {
	strips := 1 // by the sizes alone, since a narrow strip is rounded differently
	if x.columns >= 4*lineNumbers && t.rows*x.columns >= sharedWork/2 {
		strips = roundUp(ceilDiv(x.columns, stripColumns), 2)
	}
	width := roundUp(ceilDiv(x.columns, strips), lineNumbers)
	w.each(ceilDiv(x.columns, width), t.rows*t.rows*x.columns/16, func(w *work, strip int) {
		x.columnsOf(strip*width, min((strip+1)*width, x.columns)).divideStrip(w, t, shape)
	})
}

func (x matrix[T]) divideStrip(w *work, t matrix[T], shape triangle) {
	n := t.rows
	if n <= leafRows {
		x.substitute(w, t, shape)
		return
	}
	first, second := [2]int{0, half(n)}, [2]int{half(n), n}
	if shape == upper {
		first, second = second, first
	}
	known, rest := x.rowsOf(first[0], first[1]), x.rowsOf(second[0], second[1])
	known.divideStrip(w, t.part(first[0], first[1], first[0], first[1]), shape)
	if between := t.part(second[0], second[1], first[0], first[1]); x.columns == 1 {
		rest.subtractColumn(w, between, known)
	} else {
		rest.subtractProduct(w, between, known)
	}
	rest.divideStrip(w, t.part(second[0], second[1], second[0], second[1]), shape)
}

// subtractColumn is subtractProduct for one column, which would leave most of a tile empty.
func (x matrix[T]) subtractColumn(w *work, a, b matrix[T]) {
	column, sums := borrow[T](w, forSums, 1, b.rows).row(0), borrow[T](w, forMixedSums, 1, x.rows).row(0)
	for i := range column {
		column[i] = conj(b.row(i)[0])
	}
	dots(w, sums, column, a)
	for i, sum := range sums {
		x.row(i)[0] -= conj(sum)
	}
}

// substitute is divideBy for a small triangle.
func (x matrix[T]) substitute(w *work, t matrix[T], shape triangle) {
	n := t.rows
	if w.compiles(n * n * x.columns / 2) {
		w.call(routine{substituteKernel, parts[T]()}, x.address(), uint64(x.stride), t.address(), uint64(t.stride), uint64(n), uint64(x.columns), uint64(shape))
		return
	}
	for step := range n {
		i, first := step, 0
		if shape == upper {
			i, first = n-1-step, n-step
		}
		y := x.row(i)
		if plainCombine(y, -1, t.row(i)[first:][:step], x.rowsOf(first, first+step)); shape != unitLower {
			divisor := t.row(i)[i]
			for j := range y {
				y[j] /= divisor
			}
		}
	}
}

func emitSubstitute(e emitter) {
	sides, factor, n, columns, shape := e.window(), e.window(), e.count(), e.count(), e.count()
	x, t, isUpper := e.view(sides, n, columns), e.view(factor, n, n), e.Eq(shape, e.Int(int(upper)))
	e.Each(n, ir.Serial, func(step *ir.Value) {
		first := e.Select(isUpper, e.Sub(n, step), e.Int(0))
		i := e.Select(isUpper, e.AddInt(first, -1), step)
		divisor := t.at(i, i).Parts()
		for part := range divisor {
			divisor[part] = e.Select(e.Eq(shape, e.Int(int(unitLower))), e.Float(ir.F64, float64(1-part)), divisor[part])
		}
		e.Each(columns, ir.Parallel, func(j *ir.Value) {
			rest := e.remainder(x.at(i, j), step,
				func(p *ir.Value) kernel.Complex { return t.at(i, e.Add(first, p)) },
				func(p *ir.Value) kernel.Complex { return x.at(e.Add(first, p), j) })
			x.set(i, j, e.quotient(rest, kernel.ComplexOf(divisor...)))
		})
	})
}

// quotient returns x / y, and squares no number that could overflow.
func (e emitter) quotient(x, y kernel.Complex) kernel.Complex {
	if y.Im == nil {
		return kernel.ComplexOf(e.Div(x.Re, y.Re))
	}
	size := e.Max(e.Abs(y.Re), e.Abs(y.Im))
	unit := kernel.ComplexOf(e.Div(y.Re, size), e.Neg(e.Div(y.Im, size)))
	z, length := x.Times(e.Builder, unit), y.Times(e.Builder, unit).Re
	return kernel.ComplexOf(e.Div(z.Re, length), e.Div(z.Im, length))
}

// divide divides each element of x by a number that lies on the heap.
func divide[T number](w *work, x, divisor []T) {
	const brief = 1 << 20
	for ; len(x) > 0; x = x[min(len(x), brief):] {
		rowMatrix(x[:min(len(x), brief)]).substitute(w, rowMatrix(divisor[:1]), lower)
	}
}

// cholesky gives the upper triangular R with A = Rᴴ * R. It reads the upper triangle.
func cholesky[T number](w *work, in, out []*array.Array) {
	a := loaded[T](w, operand(in[0]), in[0].Extent(0), in[0].Extent(0))
	a.takeRoot(w)
	a.storeTriangle(w, result(out[0]), true)
}

// takeRoot leaves R in the upper triangle, and Rᴴ in the lower.
func (x matrix[T]) takeRoot(w *work) {
	n := x.rows
	if n > leafRows {
		h := half(n)
		corner, right, below := x.part(0, h, 0, h), x.part(0, h, h, n), x.part(h, n, 0, h)
		corner.takeRoot(w)
		right.divideBy(w, corner, lower)
		below.load(w, right.grid().transposed().conjugated())
		x.part(h, n, h, n).subtractAboveDiagonal(w, below, right)
		x.part(h, n, h, n).takeRoot(w)
		return
	}
	for i := range n {
		row := x.row(i)
		subtractCombination(w, row[i:], row[:i], x.part(0, i, i, n))
		if !(re(row[i]) > 0) {
			w.fail(errors.New("the matrix is not positive definite"))
		}
		root := math.Sqrt(re(row[i]))
		row[i] = numberOf[T](root, 0)
		for j := i + 1; j < n; j++ {
			row[j] = numberOf[T](re(row[j])/root, im(row[j])/root)
			x.row(j)[i] = conj(row[j])
		}
	}
}

// subtractAboveDiagonal is subtractProduct, but may leave out what lies below the diagonal.
func (x matrix[T]) subtractAboveDiagonal(w *work, a, b matrix[T]) {
	const width = 48
	n, strips := x.rows, ceilDiv(x.rows, width)
	w.each(strips, n*n*a.columns/32, func(w *work, piece int) {
		// Short and long strips alternate, so that any run of them has its share of the work.
		left := piece / 2 * width
		if piece%2 == 0 {
			left = (strips-1)*width - left
		}
		right := min(left+width, n)
		x.part(0, right, left, right).subtractProduct(w, a.rowsOf(0, right), b.columnsOf(left, right))
	})
}
