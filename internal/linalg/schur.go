package linalg

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/lapack/gonum"
)

// schur runs the QR iteration on Zᵀ H Z, until H is triangular but for a 2x2 block for each pair of complex eigenvalues.
//
// Each pair of shifts makes a bulge, which is chased down the diagonal. While many rows are unfinished, a window at their end
// gives both eigenvalues that have converged and shifts for a chain of bulges, after Braman, Byers and Mathias. Only
// the neighbourhood of a chain is kept up to date. The rest of H and Z gets a whole list of reflectors at once.
type schur struct {
	// h and z are padded with zeros, so that the last reflector can be as long as the others, and rows fill the lanes.
	h, z   matrix[float64]
	n      int
	list   []float64
	window *window // made when it is first needed
}

// A reflector in the list is its first row, τ and the last two elements of its vector.
const reflectorNumbers = 4

// bulge is a pair of real or conjugate shifts.
type bulge struct{ re, im [2]float64 }

const (
	// windowRows are the fewest unfinished rows that repay a window.
	windowRows  = 160
	chainBulges = 8
	// chainSteps are taken between two updates of the rest.
	chainSteps = 3 * lineNumbers
)

func triangularise(w *work, h, z matrix[float64]) {
	s := &schur{h: h, z: z, n: h.rows - 1, list: uninitialised[float64](w, reflectorNumbers*chainBulges*chainSteps)}
	const patience, mostRounds = 10, 1000
	for end, idle := s.n, 1; end > 0; idle++ {
		switch top := s.unreducedFrom(end); {
		case end-top <= 2:
			if end-top == 2 {
				s.standardise(top)
			}
			end, idle = top, 0
		case idle == mostRounds:
			w.fail(errNoConvergence)
		case idle%patience == 0:
			s.chase(w, top, end, []bulge{s.exceptional(end)})
		case end-top < windowRows:
			s.chase(w, top, end, []bulge{s.lastShifts(end)})
		default:
			converged, bulges := s.deflateEarly(w, end)
			if end -= converged; converged > 0 {
				idle = 0
			}
			for chain := range slices.Chunk(bulges, chainBulges) {
				s.chase(w, top, end, chain)
			}
		}
	}
}

// unreducedFrom returns the row after the last negligible element below the diagonal, and clears that.
func (s *schur) unreducedFrom(end int) int {
	for i := end - 1; i > 0; i-- {
		row := s.h.row(i)
		if math.Abs(row[i-1]) <= max(epsilon*(math.Abs(row[i])+math.Abs(s.h.row(i - 1)[i-1])), negligible) {
			row[i-1] = 0
			return i
		}
	}
	return 0
}

// standardise makes a 2x2 block triangular, or else gives it equal elements on its diagonal.
func (s *schur) standardise(k int) {
	x, y := s.h.row(k)[k:], s.h.row(k + 1)[k:]
	var cos, sin float64
	x[0], x[1], y[0], y[1], _, _, _, _, cos, sin = gonum.Implementation{}.Dlanv2(x[0], x[1], y[0], y[1])
	rotate(s.h.columnsOf(k+2, s.n+1), k, k+1, cos, sin)
	rotate(s.z.columnsOf(0, s.n), k, k+1, cos, sin)
	for i := range k {
		pair := s.h.row(i)[k:]
		pair[0], pair[1] = cos*pair[0]+sin*pair[1], cos*pair[1]-sin*pair[0]
	}
}

// lastShifts returns the eigenvalues of the last two rows. Of real ones, the nearer serves twice.
func (s *schur) lastShifts(end int) (b bulge) {
	x, y := s.h.row(end - 2)[end-2:], s.h.row(end - 1)[end-2:]
	_, _, _, _, b.re[0], b.im[0], b.re[1], b.im[1], _, _ = gonum.Implementation{}.Dlanv2(x[0], x[1], y[0], y[1])
	if b.im[0] == 0 {
		if math.Abs(b.re[1]-y[1]) < math.Abs(b.re[0]-y[1]) {
			b.re[0] = b.re[1]
		}
		b.re[1] = b.re[0]
	}
	return b
}

// exceptional returns EISPACK's shifts for breaking a cycle.
func (s *schur) exceptional(end int) bulge {
	size := math.Abs(s.h.row(end - 1)[end-2]) + math.Abs(s.h.row(end - 2)[end-3])
	re, im := s.h.row(end - 1)[end-1]+0.75*size, math.Sqrt(0.4375)*size
	return bulge{[2]float64{re, re}, [2]float64{im, -im}}
}

// window is room for a copy of the last unfinished rows, with the row and column before them, and for what LAPACK needs.
type window struct {
	h, basis, v, t, wv matrix[float64]
	re, im, room       []float64
}

func newWindow(w *work, n int) *window {
	size := 1 + min(int(1.6*math.Sqrt(float64(n))), windowRows-8)
	square := func() matrix[float64] { return newMatrix[float64](w, size, size) }
	return &window{square(), square(), square(), square(), square(), zeros[float64](w, size), zeros[float64](w, size), zeros[float64](w, size*size)}
}

// deflateEarly transforms the window so that its last rows have converged. Unless those are many, it also returns shifts.
func (s *schur) deflateEarly(w *work, end int) (converged int, bulges []bulge) {
	if s.window == nil {
		s.window = newWindow(w, s.n)
	}
	x := s.window
	size, stride := x.h.rows, x.h.stride
	lo, place := end-size+1, s.h.part(end-size+1, end, end-size, end)
	x.h.rowsOf(1, size).load(w, place.grid())
	clear(x.h.row(0))
	x.basis.clear(w)
	for i := range size {
		x.basis.row(i)[i] = 1
	}
	shifts, converged := gonum.Implementation{}.Dlaqr23(true, true, size, 0, size-1, size-1, x.h.elements(), stride, 0, size-1, x.basis.elements(), stride,
		x.re, x.im, x.v.elements(), stride, size, x.t.elements(), stride, size, x.wv.elements(), stride, x.room, len(x.room), 0)
	x.h.rowsOf(1, size).store(w, place.grid())
	turned := x.v.part(1, size, 1, size)
	turned.load(w, x.basis.grid().from(1, 1).transposed())
	s.updateRest(w, lo, end, size*size, func(w *work, rows matrix[float64]) {
		old := borrow[float64](w, forSums, rows.rows, rows.columns)
		old.load(w, rows.grid())
		rows.setProduct(w, turned, old)
	})
	if 3*converged > size {
		return converged, nil // the next window is likely to have more
	}
	first := size - converged - shifts
	return converged, paired(x.re[first:][:shifts], x.im[first:])
}

// paired makes bulges from some shifts, in which conjugates are neighbours.
func paired(re, im []float64) (bulges []bulge) {
	waiting := -1 // a real shift without a partner
	for i := len(re) - 1; i >= 0; i-- {
		switch {
		case im[i] != 0:
			bulges = append(bulges, bulge{[2]float64{re[i], re[i]}, [2]float64{im[i], -im[i]}})
			i--
		case waiting >= 0:
			bulges, waiting = append(bulges, bulge{re: [2]float64{re[waiting], re[i]}}), -1
		default:
			waiting = i
		}
	}
	return bulges
}
