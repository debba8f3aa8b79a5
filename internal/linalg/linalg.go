// Package linalg factorises dense real and complex matrices, in 64-bit arithmetic whatever their element type.
//
// Each algorithm is written once, in Go, for both kinds of number. Nearly all of its arithmetic is in a few kernels: the
// product, matrix times vector either way, substitution, and the sweep of a reduction. A kernel is a plain loop in Go,
// and the same loop in IR, which is compiled once the matrices are large or many enough to repay that.
//
// Vectors are always rows, so that kernels read consecutive elements: QR is done as LQ of the transpose, and
// eigenvectors are transposed on their way out.
//
//	LU, Cholesky       recursion on the product
//	QR                 Householder reflectors in blocks; a tall matrix in pieces that fit the cache
//	symmetric, SVD     reduction to two diagonals in one pass for each reflector, then divide and conquer
//	general eigen      reduction to Hessenberg form in the same way, then the QR iteration
//
// Results do not depend on the number of threads. Their last bits depend on whether the kernels are compiled. The
// reductions pass over the whole matrix for each row, so they slow down once it exceeds the last cache.
package linalg

import (
	"context"
	"errors"
	"slices"

	"github.com/blazar-lang/blazar/internal/array"
)

// Operation is a function of one matrix, or of a matrix and right sides with as many rows.
type Operation struct {
	Name     string
	Operands int
	Results  []Result
	// effort is about how many multiplications it takes, in units of rows * columns * the lesser of them.
	effort            float64
	onReal, onComplex func(w *work, in, out []*array.Array)
}

// Result describes a matrix that an operation gives.
type Result struct {
	Kind          Kind
	Rows, Columns Extent
}

// Kind is what numbers a result holds.
type Kind uint8

// The kinds. Alike is complex if the operands are.
const (
	Alike Kind = iota
	Real
	Complex
	Integer
)

// Elem returns the element type of a result, given the type of real results.
func (k Kind) Elem(scalar array.Elem, ofComplex bool) array.Elem {
	switch {
	case k == Integer:
		return array.Int32
	case k == Real, k == Alike && !ofComplex:
		return scalar
	case scalar == array.Float32:
		return array.Complex64
	default:
		return array.Complex128
	}
}

// Extent says how long a result is. It is an index into what Extents returns.
type Extent uint8

const (
	one Extent = iota
	rows
	columns
	shorter
	sides
)

// Extents lists the lengths that results may have, given those of the first operand and the columns of the last.
func Extents[N any](unit, m, n, lesser, lastColumns N) [5]N {
	return [...]N{one: unit, rows: m, columns: n, shorter: lesser, sides: lastColumns}
}

// Operations lists what the package can do. The caller sees to it that a matrix is square where it must be.
func Operations() []Operation {
	square, values, count := Result{Alike, rows, rows}, Result{Real, one, shorter}, Result{Integer, one, one}
	left, right, solution := Result{Alike, rows, shorter}, Result{Alike, shorter, columns}, Result{Alike, columns, sides}
	return []Operation{
		{"svd", 1, []Result{left, values, {Alike, columns, shorter}, count}, 6, svd[float64], svd[complex128]},
		{"singular_values", 1, []Result{values, count}, 2, singularValues[float64], singularValues[complex128]},
		{"symeig", 1, []Result{square, values}, 3, hermitianEigen[float64], hermitianEigen[complex128]},
		{"eig", 1, []Result{{Complex, rows, rows}, {Complex, one, rows}}, 10, generalEigen, nil},
		{"qr", 1, []Result{left, right}, 2, qr[float64], qr[complex128]},
		{"least_squares", 2, []Result{solution}, 1.5, leastSquares[float64], leastSquares[complex128]},
		{"cholesky", 1, []Result{square}, 0.2, cholesky[float64], cholesky[complex128]},
		{"lu", 1, []Result{left, right, {Integer, one, rows}}, 0.3, lu[float64], lu[complex128]},
		{"determinant", 1, []Result{{Alike, one, one}, {Alike, one, one}}, 0.3, determinant[float64], determinant[complex128]},
		{"solve", 2, []Result{solution}, 0.3, solve[float64], solve[complex128]},
		{"inverse", 1, []Result{square}, 1, inverse[float64], inverse[complex128]},
	}
}

var (
	errNotFinite     = errors.New("the matrix holds NaN or infinity")
	errNoConvergence = errors.New("the factorisation of the matrix does not converge")
	errSingular      = errors.New("the matrix is singular; lstsq and pinv take any matrix")
)

// plainWork is about how many multiplications plain Go does in the time that it takes to compile the kernels.
const plainWork = 1 << 23

// Solver runs operations, one at a time. The zero value compiles nothing and uses one thread.
type Solver struct {
	Kernels *Kernels
	// Eager uses the kernels from the first matrix on.
	Eager bool
	// done counts the multiplications so far.
	done float64
}

// Run returns the results of an operation. The operands are all real or all complex, in floating point. Real results
// have the element type scalar.
func (s *Solver) Run(ctx context.Context, op *Operation, scalar array.Elem, operands ...*array.Array) (results []*array.Array, err error) {
	if slices.ContainsFunc(operands, func(a *array.Array) bool { return a.Len() == 0 }) {
		return nil, errors.New("the matrix is empty")
	}
	m, n, isComplex := operands[0].Extent(0), operands[0].Extent(1), operands[0].Elem().IsComplex()
	extents := Extents(1, m, n, min(m, n), operands[len(operands)-1].Extent(1))
	results = make([]*array.Array, len(op.Results))
	for i, r := range op.Results {
		if results[i], err = array.New(r.Kind.Elem(scalar, isComplex), extents[r.Rows], extents[r.Columns]); err != nil {
			return nil, err
		}
	}
	run, passes := op.onReal, op.effort*float64(min(m, n))+float64((op.Operands-1)*extents[sides])
	if isComplex {
		if run, passes = op.onComplex, 4*passes; run == nil {
			return nil, errors.New("the matrix must be real")
		}
	}
	kernels := s.Kernels
	if s.done += passes * float64(m) * float64(n); s.done < plainWork && !s.Eager {
		kernels = nil
	}
	return results, perform(ctx, kernels, func(w *work) { run(w, operands, results) })
}
