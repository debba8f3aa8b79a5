package linalg

import (
	"math"

	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/kernel"
)

// sweeper reduces a matrix by reflectors from both sides. Each pair of them needs the products of the matrix with
// vectors, and then changes it by rank two. A sweep makes one pair's change and takes the next one's products while
// a few rows are in the nearest cache, so the matrix passes through the others once for each pair:
//
//	a -= pᴴ q + rᴴ s,  across = a vᴴ,  down = weights * a
//
// The matrix and the vectors are padded with zeros, and a vector is 0 where it is not in use. So a sweep may take whole
// groups of rows and columns.
type sweeper[T number] struct {
	kind       sweepKind
	a          matrix[T]
	p, q, r, s []T
	v, weights []T
	across     []T
	// downs has a row for each piece of a sweep. The first takes their sum.
	downs matrix[T]
	// turned has i times q, s and v. With them a complex row is swept as a real one, and its parts are never taken apart.
	turned matrix[T]
	// grain is the columns in a group, which fill the lanes.
	grain int
}

type sweepKind int

const (
	// general has given weights.
	general sweepKind = iota
	// hermitian keeps only the groups on and above the diagonal, and leaves those on it out of down.
	hermitian
	// reflected makes each weight the conjugate of what the row has in the column left, less τ times its part of across.
	// That is the first column after reflecting by v, which starts there.
	reflected
	sweepKinds
)

const (
	group = 4
	// A sweep is cut into pieces by its size alone, since they decide how down is rounded.
	mostPieces = 32
)

func newSweeper[T number](w *work, kind sweepKind, from grid, rows, columns int) *sweeper[T] {
	grain := group
	if w.compiles(rows * columns) {
		grain = w.lanes()
	}
	height, width := roundUp(rows, group), roundUp(columns, grain)
	if kind != hermitian {
		height = rows + group - 1
	}
	a := newMatrix[T](w, height, width)
	a.rowsOf(rows, height).clear(w)
	a.part(0, rows, columns, width).clear(w)
	a.part(0, rows, 0, columns).load(w, from)
	vectors := zeroMatrix[T](w, 10, max(height, width))
	return &sweeper[T]{
		kind: kind, grain: grain, a: a, p: vectors.row(0), q: vectors.row(1), r: vectors.row(2), s: vectors.row(3), v: vectors.row(4),
		weights: vectors.row(5), across: vectors.row(6), turned: vectors.rowsOf(7, 10), downs: newMatrix[T](w, piecesOf(height*width), width),
	}
}

func piecesOf(elements int) int {
	if elements < 3*sharedWork {
		return 1
	}
	return min(2<<int(math.Log2(max(float64(elements)/(16*sharedWork), 1))), mostPieces)
}

// updateRow makes the waiting change in one row, from some column on, ahead of the sweep that leaves it out.
func (s *sweeper[T]) updateRow(i, left int) []T {
	row, p, r := s.a.row(i), conj(s.p[i]), conj(s.r[i])
	for j := left; j < len(row); j++ {
		row[j] -= p*s.q[j] + r*s.s[j]
	}
	s.p[i], s.r[i] = 0, 0
	return row
}

// sweep passes over the rows from top and the columns from left, and returns down.
func (s *sweeper[T]) sweep(w *work, top, left int, tau T) []T {
	w.poll()
	if s.kind == hermitian {
		top = top / group * group
	}
	groups := (s.a.rows - top) / group
	elements := groups * group * (s.a.columns - left)
	if s.kind == hermitian {
		elements /= 2
	}
	if parts[T]() == 2 && s.grain > group {
		for k, x := range [...][]T{s.q, s.s, s.v} {
			turned := s.turned.row(k)
			for j := left / s.grain * s.grain; j < s.a.columns; j++ {
				turned[j] = numberOf[T](-im(x[j]), re(x[j]))
			}
		}
	}
	pieces := min(piecesOf(elements), s.downs.rows)
	if pieces == 1 {
		s.sweepRows(w, top, groups, left, tau, s.downs.row(0))
		return s.downs.row(0)
	}
	boundary := func(piece int) int {
		share := float64(piece) / float64(pieces)
		if s.kind == hermitian {
			share = 1 - math.Sqrt(1-share)
		}
		return int(share*float64(groups) + 0.5)
	}
	w.each(pieces, elements, func(w *work, piece int) {
		s.sweepRows(w, top+boundary(piece)*group, boundary(piece+1)-boundary(piece), left, tau, s.downs.row(piece))
	})
	down := s.downs.row(0)
	for piece := 1; piece < pieces; piece++ {
		addMultiple(down[left:], 1, s.downs.row(piece)[left:])
	}
	return down
}

func (s *sweeper[T]) sweepRows(w *work, top, groups, left int, tau T, down []T) {
	from := left / s.grain * s.grain
	if clear(down[from:]); s.grain > group {
		// The imaginary parts of the weights have a sum of their own.
		imaginary := borrow[T](w, forSums, 1, len(down)).row(0)
		if parts[T]() == 2 {
			clear(imaginary[from:])
		}
		w.call(routine{sweepKernels + int(s.kind), parts[T]()}, s.a.address(), uint64(s.a.stride*parts[T]()), uint64(top), uint64(groups), uint64(left), uint64(s.a.columns),
			address(s.p), address(s.r), address(s.weights), address(s.across), address(s.q), address(s.turned.row(0)), address(s.s), address(s.turned.row(1)),
			address(s.v), address(s.turned.row(2)), address(down), address(imaginary), math.Float64bits(re(tau)), math.Float64bits(im(tau)))
		if parts[T]() == 2 {
			addMultiple(down[from:], numberOf[T](0, 1), imaginary[from:])
		}
		return
	}
	for i := top; i < top+groups*group; i++ {
		first, firstDown := left, left
		if s.kind == hermitian {
			first = i / group * group
			firstDown = first + group
		}
		row, p, r := s.a.row(i), conj(s.p[i]), conj(s.r[i])
		var sum T
		for j := first; j < len(row); j++ {
			row[j] -= p*s.q[j] + r*s.s[j]
			sum += row[j] * conj(s.v[j])
		}
		if s.across[i] = sum; s.kind == reflected {
			s.weights[i] = conj(row[left] - tau*sum)
		}
		addMultiple(down[firstDown:], s.weights[i], row[firstDown:])
	}
}

// emit indexes the rows by real numbers. A complex factor is two real ones, of a vector and of its turned copy.
func (kind sweepKind) emit(e emitter) {
	window, top, groups, left, columns := e.window(), e.count(), e.count(), e.count(), e.count()
	reals, bottom, width := emitter{e.Builder, e.machine, 1}, e.Add(top, e.MulInt(groups, group)), e.MulInt(columns, e.parts)
	a := reals.view(window, bottom, width)
	byRow := func() line { return e.line(e.vector(), bottom) }
	byColumn := func() []line { return []line{reals.line(e.vector(), width), reals.line(e.vector(), width)}[:e.parts] }
	p, r, weights, across, q, s, v, down := byRow(), byRow(), byRow(), byRow(), byColumn(), byColumn(), byColumn(), byColumn()
	tau := kernel.ComplexOf([]*ir.Value{e.Param(ir.F64), e.Param(ir.F64)}[:e.parts]...)
	grain, together := e.machine.Lanes, 2/e.parts
	e.Each(groups, ir.Serial, func(index *ir.Value) {
		i := e.Add(top, e.MulInt(index, group))
		first := e.MulInt(e.Div(left, e.Int(grain)), grain*e.parts)
		firstDown := first
		if kind == hermitian {
			first = e.MulInt(e.Div(i, e.Int(grain)), grain*e.parts)
			firstDown = e.AddInt(first, grain*e.parts)
		}
		e.Each(e.Int(group/together), ir.Serial, func(turn *ir.Value) {
			row := func(k int) *ir.Value { return e.AddInt(e.Add(i, e.MulInt(turn, together)), k) }
			var ps, rs [][]*ir.Value
			for k := range together {
				ps, rs = append(ps, p.at(row(k)).Conjugate(e.Builder).Parts()), append(rs, r.at(row(k)).Conjugate(e.Builder).Parts())
			}
			sums := reals.inLanes(first, width, together*e.parts, func(j *ir.Value, sums []kernel.Complex) {
				elements := make([]kernel.Complex, together)
				for k := range elements {
					elements[k] = a.at(row(k), j)
					for part := range e.parts {
						elements[k] = e.minus(e.minus(elements[k], kernel.ComplexOf(ps[k][part]), q[part].at(j)), kernel.ComplexOf(rs[k][part]), s[part].at(j))
					}
					for part := range e.parts {
						sums[k*e.parts+part] = e.plus(sums[k*e.parts+part], v[part].at(j), elements[k])
					}
				}
				for k, element := range elements {
					a.set(row(k), j, element)
				}
			})
			for k := range together {
				var sum, head []*ir.Value
				for part := range e.parts {
					sum, head = append(sum, sums[k*e.parts+part].Re), append(head, a.at(row(k), e.AddInt(e.MulInt(left, e.parts), part)).Re)
				}
				if across.set(row(k), kernel.ComplexOf(sum...)); kind == reflected {
					weights.set(row(k), e.minus(kernel.ComplexOf(head...), tau, kernel.ComplexOf(sum...)).Conjugate(e.Builder))
				}
			}
		})
		var factors [group][]*ir.Value
		for k := range factors {
			factors[k] = weights.at(e.AddInt(i, k)).Parts()
		}
		reals.inLanes(firstDown, width, 0, func(j *ir.Value, _ []kernel.Complex) {
			sums := make([]kernel.Complex, e.parts)
			for part := range sums {
				sums[part] = down[part].at(j)
				for k, factor := range factors {
					sums[part] = e.plus(sums[part], kernel.ComplexOf(factor[part]), a.at(e.AddInt(i, k), j))
				}
			}
			for part, sum := range sums {
				down[part].set(j, sum)
			}
		})
	})
}
