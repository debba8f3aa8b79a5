package linalg

import (
	"math"

	"gonum.org/v1/gonum/lapack/gonum"

	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/kernel"
)

// chase runs the chain of bulges, three rows apart, through the rows from top up to end.
func (s *schur) chase(w *work, top, end int, bulges []bulge) {
	length, h, stride := 3*(len(bulges)-1), s.h.elements(), s.h.stride
	// Each square ends on a cache line.
	for first := (top+2)/lineNumbers*lineNumbers - 2; first < end-1+length; first += chainSteps {
		lo, hi, list := max(top, first-length), min(first+chainSteps+2, end+1), s.list[:0]
		for head := first; head < min(first+chainSteps, end-1+length); head++ {
			for b := range bulges {
				if k := head - 3*b; k >= top && k < end-1 {
					r := s.advance(k, top, end, &bulges[b])
					r.onRows(h[k*stride+k:], stride, hi-k)
					r.onColumns(h[lo*stride+k:], stride, min(k+4, end)-lo)
					list = append(list, float64(k-lo), r.tau, r.v1, r.v2)
				}
			}
		}
		s.updateRest(w, lo, hi, len(list), func(w *work, rows matrix[float64]) { reflectByList(w, rows, list) })
	}
}

// updateRest transforms what the rows and columns from lo up to hi meet outside their own square, at some cost for each column.
func (s *schur) updateRest(w *work, lo, hi, cost int, transform func(w *work, rows matrix[float64])) {
	const width = 96
	ofZ, above, right := ceilDiv(s.n, width), ceilDiv(lo, width), ceilDiv(max(s.n-hi, 0), width)
	w.each(ofZ+above+right, s.n*cost/8, func(w *work, strip int) {
		switch {
		case strip < ofZ:
			transform(w, s.z.part(lo, hi, strip*width, min((strip+1)*width, s.n)))
		case strip < ofZ+above:
			columns := s.h.part((strip-ofZ)*width, min((strip-ofZ+1)*width, lo), lo, hi)
			rows := borrow[float64](w, forPiece, columns.columns, width).columnsOf(0, columns.rows)
			rows.load(w, columns.grid().transposed())
			transform(w, rows)
			rows.store(w, columns.grid().transposed())
		default:
			left := hi + (strip-ofZ-above)*width
			transform(w, s.h.part(lo, hi, left, min(left+width, s.n)))
		}
	})
}

// advance returns the reflector that starts a bulge, or that moves it on to row k and clears the column before.
func (s *schur) advance(k, top, end int, b *bulge) (r reflector) {
	var x [3]float64
	if k == top {
		gonum.Implementation{}.Dlaqr1(3, s.h.elements()[k*s.h.stride+k:], s.h.stride, b.re[0], b.im[0], b.re[1], b.im[1], x[:])
	} else {
		for i := range min(3, end-k) {
			x[i] = s.h.row(k + i)[k-1]
		}
	}
	beta := x[0]
	if tail := math.Abs(x[1]) + math.Abs(x[2]); tail > vanishing {
		beta = -math.Copysign(math.Sqrt(x[0]*x[0]+x[1]*x[1]+x[2]*x[2]), x[0])
		r = reflector{(beta - x[0]) / beta, x[1] / (x[0] - beta), x[2] / (x[0] - beta)}
	}
	if k > top {
		s.h.row(k)[k-1], s.h.row(k + 1)[k-1], s.h.row(k + 2)[k-1] = beta, 0, 0
	}
	return r
}

// reflector is I - τ vᵀ v with v = [1, v1, v2].
type reflector struct{ tau, v1, v2 float64 }

func (r reflector) onRows(data []float64, stride, columns int) {
	x, y, z, tau1, tau2 := data[:columns], data[stride:][:columns], data[2*stride:][:columns], r.tau*r.v1, r.tau*r.v2
	for j := range x {
		sum := x[j] + r.v1*y[j] + r.v2*z[j]
		x[j], y[j], z[j] = x[j]-sum*r.tau, y[j]-sum*tau1, z[j]-sum*tau2
	}
}

func (r reflector) onColumns(data []float64, stride, rows int) {
	tau1, tau2 := r.tau*r.v1, r.tau*r.v2
	for i := range rows {
		x := (*[3]float64)(data[i*stride:])
		sum := x[0] + r.v1*x[1] + r.v2*x[2]
		x[0], x[1], x[2] = x[0]-sum*r.tau, x[1]-sum*tau1, x[2]-sum*tau2
	}
}

// reflectByList may run on into the padding of the rows.
func reflectByList(w *work, rows matrix[float64], list []float64) {
	if w.compiles(len(list) * rows.columns) {
		w.call(routine{reflectKernel, 1}, rows.address(), uint64(rows.stride), uint64(rows.rows),
			uint64(roundUp(rows.columns, w.lanes())), address(list), uint64(len(list)/reflectorNumbers))
		return
	}
	for ; len(list) > 0; list = list[reflectorNumbers:] {
		reflector{list[1], list[2], list[3]}.onRows(rows.elements()[int(list[0])*rows.stride:], rows.stride, rows.columns)
	}
}

func emitReflect(e emitter) {
	window, rows, columns, numbers, count := e.window(), e.count(), e.count(), e.vector(), e.count()
	a, list := e.view(window, rows, columns), e.line(numbers, e.MulInt(count, reflectorNumbers))
	e.Each(count, ir.Serial, func(index *ir.Value) {
		field := func(k int) kernel.Complex { return list.at(e.AddInt(e.MulInt(index, reflectorNumbers), k)) }
		i, tau, v1, v2 := e.Convert(ir.I32, field(0).Re), field(1), field(2), field(3)
		factors := []kernel.Complex{tau, tau.Times(e.Builder, v1), tau.Times(e.Builder, v2)}
		e.inLanes(e.Int(0), columns, 0, func(j *ir.Value, _ []kernel.Complex) {
			x := []kernel.Complex{a.at(i, j), a.at(e.AddInt(i, 1), j), a.at(e.AddInt(i, 2), j)}
			sum := e.plus(e.plus(x[0], v1, x[1]), v2, x[2])
			for k, factor := range factors {
				a.set(e.AddInt(i, k), j, e.minus(x[k], factor, sum))
			}
		})
	})
}
