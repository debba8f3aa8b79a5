package builtin

import (
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/lapack/lapack64"
	"gonum.org/v1/gonum/mat"

	"github.com/blazar-lang/blazar/internal/array"
)

// factorisations work in float64 whatever the program's precision. Their callers check that sizes fit and are not 0.
func factorisations() []primitive {
	return []primitive{
		{"__svd(A: reals)", 4, onFinite(singularVectors)},
		{"__singular_values(A: reals)", 2, onFinite(singularValues)},
		{"__symeig(A: reals)", 2, onFinite(symmetricEigen)},
		{"__eig(A: reals)", 4, onFinite(generalEigen)},
		{"__qr(A: reals)", 2, onMatrices(householder)},
		{"__cholesky(A: reals)", 1, onMatrices(cholesky)},
		{"__lu(A: reals)", 2, onMatrices(packedLU)},
		{"__determinant(A: reals)", 1, onMatrices(determinant)},
		{"__solve(A: reals, B: reals)", 1, onMatrices(solveSquare)},
	}
}

// factorisation gets copies of the arguments, and may overwrite them.
type factorisation func(scalar array.Elem, args []*mat.Dense) ([][]float64, error)

var errNoConvergence = errors.New("the factorisation of the matrix does not converge")

// backgroundElements is the size from which a factorisation may take long enough for Ctrl-C to matter.
const backgroundElements = 1 << 14

func onMatrices(f factorisation) func(call) ([][]float64, error) {
	return func(c call) ([][]float64, error) {
		args, scalar := make([]*mat.Dense, len(c.args)), c.Scalar()
		for i := range args {
			a := c.array(i)
			elements, err := floatsOf(a)
			if err != nil {
				return nil, err
			}
			if a.Len() == 0 {
				return nil, errors.New("the matrix is empty")
			}
			args[i] = mat.NewDense(a.Extent(0), a.Len()/a.Extent(0), elements)
		}
		if c.array(0).Len() < backgroundElements {
			return f(scalar, args)
		}
		var results [][]float64
		done := make(chan error, 1)
		go func() {
			var err error
			results, err = f(scalar, args)
			done <- err
		}()
		select {
		case err := <-done:
			return results, err
		case <-c.Context().Done():
			return nil, c.Context().Err()
		}
	}
}

// onFinite guards the iterative methods, which need not end on NaN.
func onFinite(f factorisation) func(call) ([][]float64, error) {
	return onMatrices(func(scalar array.Elem, args []*mat.Dense) ([][]float64, error) {
		if slices.ContainsFunc(elementsOf(args[0]), func(x float64) bool { return math.IsNaN(x) || math.IsInf(x, 0) }) {
			return nil, errors.New("the matrix holds NaN or infinity")
		}
		return f(scalar, args)
	})
}

func elementsOf(m *mat.Dense) []float64 { return m.RawMatrix().Data }

func singularVectors(scalar array.Elem, args []*mat.Dense) ([][]float64, error) {
	var svd mat.SVD
	if !svd.Factorize(args[0], mat.SVDThin) {
		return nil, errNoConvergence
	}
	var u, v mat.Dense
	svd.UTo(&u)
	svd.VTo(&v)
	return [][]float64{elementsOf(&u), svd.Values(nil), elementsOf(&v), rankOf(&svd, scalar, args[0])}, nil
}

func singularValues(scalar array.Elem, args []*mat.Dense) ([][]float64, error) {
	var svd mat.SVD
	if !svd.Factorize(args[0], mat.SVDNone) {
		return nil, errNoConvergence
	}
	return [][]float64{svd.Values(nil), rankOf(&svd, scalar, args[0])}, nil
}

// rankOf counts the singular values above both the rounding of the elements and that of the factorisation.
func rankOf(svd *mat.SVD, scalar array.Elem, a *mat.Dense) []float64 {
	rows, columns := a.Dims()
	noise := 0x1p-52 * float64(max(rows, columns))
	if scalar == array.Float32 {
		noise = 0x1p-23 * float64(min(rows, columns))
	}
	return []float64{float64(svd.Rank(noise))}
}

func symmetricEigen(_ array.Elem, args []*mat.Dense) ([][]float64, error) {
	n, _ := args[0].Dims()
	var eigen mat.EigenSym
	if !eigen.Factorize(mat.NewSymDense(n, elementsOf(args[0])), true) {
		return nil, errNoConvergence
	}
	var vectors mat.Dense
	eigen.VectorsTo(&vectors)
	return [][]float64{elementsOf(&vectors), eigen.Values(nil)}, nil
}

func generalEigen(_ array.Elem, args []*mat.Dense) ([][]float64, error) {
	var eigen mat.Eigen
	if !eigen.Factorize(args[0], mat.EigenRight) {
		return nil, errNoConvergence
	}
	var vectors mat.CDense
	eigen.VectorsTo(&vectors)
	return append(partsOf(vectors.RawCMatrix().Data), partsOf(eigen.Values(nil))...), nil
}

func partsOf(numbers []complex128) [][]float64 {
	re, im := make([]float64, len(numbers)), make([]float64, len(numbers))
	for i, z := range numbers {
		re[i], im[i] = real(z), imag(z)
	}
	return [][]float64{re, im}
}

// withWorkspace asks a LAPACK routine how much room it wants, and then runs it.
func withWorkspace(routine func(work []float64, length int)) {
	wanted := []float64{0}
	routine(wanted, -1)
	routine(make([]float64, int(wanted[0])), int(wanted[0]))
}

// householder gives the thin Q, and rows whose upper triangle is R.
func householder(_ array.Elem, args []*mat.Dense) ([][]float64, error) {
	a := args[0].RawMatrix()
	tau := make([]float64, min(a.Rows, a.Cols))
	withWorkspace(func(work []float64, length int) { lapack64.Geqrf(a, tau, work, length) })
	q := mat.DenseCopyOf(args[0].Slice(0, a.Rows, 0, len(tau)))
	withWorkspace(func(work []float64, length int) { lapack64.Orgqr(q.RawMatrix(), tau, work, length) })
	return [][]float64{elementsOf(q), a.Data[:len(tau)*a.Cols]}, nil
}

// cholesky overwrites the upper triangle with the factor.
func cholesky(_ array.Elem, args []*mat.Dense) ([][]float64, error) {
	a := args[0].RawMatrix()
	if _, ok := lapack64.Potrf(blas64.Symmetric{N: a.Rows, Stride: a.Stride, Data: a.Data, Uplo: blas.Upper}); !ok {
		return nil, errors.New("the matrix is not positive definite")
	}
	return [][]float64{a.Data}, nil
}

// eliminate overwrites a with its factors L and U. Row i was exchanged with row swaps[i].
func eliminate(a *mat.Dense) (swaps []int, regular bool) {
	swaps = make([]int, min(a.RawMatrix().Rows, a.RawMatrix().Cols))
	return swaps, lapack64.Getrf(a.RawMatrix(), swaps)
}

func packedLU(_ array.Elem, args []*mat.Dense) ([][]float64, error) {
	swaps, _ := eliminate(args[0])
	order := make([]float64, args[0].RawMatrix().Rows)
	for i := range order {
		order[i] = float64(i)
	}
	for i, other := range swaps {
		order[i], order[other] = order[other], order[i]
	}
	return [][]float64{elementsOf(args[0]), order}, nil
}

// determinant gives it and its logarithm. The exponent is kept apart, so that no partial product overflows.
func determinant(_ array.Elem, args []*mat.Dense) ([][]float64, error) {
	swaps, _ := eliminate(args[0])
	fraction, exponent := 1.0, 0
	for i, other := range swaps {
		var shift int
		fraction, shift = math.Frexp(fraction * args[0].At(i, i))
		if exponent += shift; other != i {
			fraction = -fraction
		}
	}
	return [][]float64{{math.Ldexp(fraction, exponent), math.Log(fraction) + float64(exponent)*math.Ln2}}, nil
}

func solveSquare(_ array.Elem, args []*mat.Dense) ([][]float64, error) {
	swaps, regular := eliminate(args[0])
	if !regular {
		return nil, errors.New("the matrix is singular; lstsq and pinv take any matrix")
	}
	lapack64.Getrs(blas.NoTrans, args[0].RawMatrix(), args[1].RawMatrix(), swaps)
	return [][]float64{elementsOf(args[1])}, nil
}
