package linalg

import "math"

// reflectRow turns a row into a reflector that starts at some column, which becomes v.
func (s *sweeper[T]) reflectRow(w *work, row []T, first int) (tau T, beta float64) {
	tau, beta = reflect(w, row[first:])
	clear(row[:first])
	copy(s.v, row)
	return tau, beta
}

// tridiagonalise reduces a Hermitian matrix, given by its upper triangle, to Qᴴ T Q. T is real, with d on its diagonal and
// e beside it. Q leaves out the first row and column.
func tridiagonalise[T number](w *work, from grid, n int) (d, e []float64, q *reflectors[T]) {
	s := newSweeper[T](w, hermitian, from, n, n)
	for i := range n {
		row := s.a.row(i)
		for j := i / s.grain * s.grain; j < i; j++ {
			row[j] = conj(s.a.row(j)[i])
		}
		row[i] = numberOf[T](re(row[i]), 0)
	}
	// The change is symmetric.
	s.q, s.s, s.weights = s.r, s.p, s.v
	d, e = zeros[float64](w, n), zeros[float64](w, n)
	taus := uninitialised[T](w, n-1)
	for k := range n {
		row := s.updateRow(k, k)
		if d[k] = re(row[k]); k == n-1 {
			break
		}
		taus[k], e[k] = s.reflectRow(w, row, k+1)
		down, tau := s.sweep(w, k+1, k+1, 0), conj(taus[k])
		v, change := s.v[k+1:n], s.r[k+1:n]
		var overlap T
		for j := range change {
			change[j] = tau * (conj(s.across[k+1+j]) + down[k+1+j])
			overlap += change[j] * conj(v[j])
		}
		addMultiple(change, numberOf[T](-re(taus[k]*overlap)/2, 0), v)
		copy(s.p[k+1:], v)
	}
	return d, e, gathered(w, s.a.part(0, n-1, 1, n), taus)
}

// bidiagonal is a matrix with no more rows than columns as Leftᵀ B Right. B is real, with d on its diagonal and e below.
// The left reflectors leave out the first row and column.
type bidiagonal[T number] struct {
	d, e              []float64
	left, right       matrix[T]
	leftTau, rightTau []T
}

// bidiagonalise takes a matrix whose largest element is near 1.
func bidiagonalise[T number](w *work, from grid, m, n int) bidiagonal[T] {
	s := newSweeper[T](w, reflected, from, m, n)
	b := bidiagonal[T]{
		zeros[float64](w, m), zeros[float64](w, m), newMatrix[T](w, m-1, m-1), s.a.part(0, m, 0, n), uninitialised[T](w, m-1), uninitialised[T](w, m),
	}
	for k := range m {
		if b.rightTau[k], b.d[k] = s.reflectRow(w, s.updateRow(k, k), k); k == m-1 {
			break
		}
		tau := b.rightTau[k]
		down := s.sweep(w, k+1, k, tau)
		clear(b.left.row(k)[:k])
		u := b.left.row(k)[k:]
		for i := range u {
			u[i] = conj(s.weights[k+1+i])
		}
		head := u[0]
		b.leftTau[k], b.e[k] = reflect(w, u)
		var overlap T
		for i, element := range u {
			x := tau * s.across[k+1+i]
			s.p[k+1+i], s.r[k+1+i] = conj(x), conj(element)
			overlap += conj(element) * x
		}
		// The sweep has combined the rows by the column, of which u is a multiple but for its first element. That fails only
		// for a column so small that the products underflow, and it is as good as 0.
		var factor T
		if math.Abs(b.e[k]) < 0x1p-400 {
			b.leftTau[k] = 0
		} else if b.leftTau[k] != 0 {
			factor = b.leftTau[k] / conj(head-numberOf[T](b.e[k], 0))
		}
		next, ofNext, ofV := s.a.row(k+1), factor*numberOf[T](b.e[k], 0), b.leftTau[k]*overlap
		s.q[k], s.s[k] = 0, 0
		for j := k + 1; j < n; j++ {
			s.q[j], s.s[j] = s.v[j], factor*down[j]-ofNext*next[j]-ofV*s.v[j]
		}
	}
	return b
}

// hessenberg reduces a matrix to Zᵀ H Z, where H is 0 below its first subdiagonal. It works on the transpose. H and Z have
// a further row of zeros, and as many columns of them as there are lanes.
func hessenberg(w *work, from grid, n int) (h, z matrix[float64]) {
	s := newSweeper[float64](w, general, from.transposed(), n, n)
	s.weights = s.v
	columns, taus := zeroMatrix[float64](w, n, n+1), uninitialised[float64](w, n-1)
	for k := range n {
		row := s.updateRow(k, 0)
		if copy(columns.row(k), row[:k+1]); k == n-1 {
			break
		}
		taus[k], columns.row(k)[k+1] = s.reflectRow(w, row, k+1)
		down, tau := s.sweep(w, k+1, 0, 0), taus[k]
		overlap := tau * dot(s.v[k+1:n], s.across[k+1:])
		for j, element := range s.v[:n] {
			s.p[j], s.q[j], s.r[j], s.s[j] = tau*s.across[j], element, element, tau*(down[j]-overlap*element)
		}
	}
	h, z = zeroMatrix[float64](w, n+1, n+w.lanes()), zeroMatrix[float64](w, n+1, n+w.lanes())
	h.part(0, n, 0, n).load(w, columns.grid().transposed())
	for i := range n {
		z.row(i)[i] = 1
	}
	gathered(w, s.a.part(0, n-1, 1, n), taus).apply(w, z.part(1, n, 1, n), n-1, true)
	return h, z
}
