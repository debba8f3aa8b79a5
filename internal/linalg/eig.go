package linalg

import (
	"gonum.org/v1/gonum/mat"

	"github.com/blazar-lang/blazar/internal/array"
)

// generalEigen gives the eigenvectors of a real matrix as columns, and the eigenvalues.
func generalEigen[T number](w *work, in, out []*array.Array) {
	n, a := in[0].Extent(0), normalised(w, in[0])
	m := matrix[float64]{uninitialised[float64](w, n*n), n, n, n}
	m.load(w, a)
	var eigen mat.Eigen
	if !eigen.Factorize(mat.NewDense(n, n, m.data), mat.EigenRight) {
		w.fail(errNoConvergence)
	}
	var vectors mat.CDense
	eigen.VectorsTo(&vectors)
	out[0].SetReals(0, reinterpret[float64](vectors.RawCMatrix().Data))
	values := reinterpret[float64](eigen.Values(nil))
	scaleBy(values, 1/a.scale)
	out[1].SetReals(0, values)
}
