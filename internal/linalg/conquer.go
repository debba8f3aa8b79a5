package linalg

import (
	"cmp"
	"math"
	"slices"
)

// conquest finds the eigenvectors of a real symmetric tridiagonal matrix, or the singular vectors of an upper bidiagonal one, by
// divide and conquer. In the bases of its two halves, the matrix is diagonal but for one vector z, which leaves a secular
// equation. Its vectors times those bases are the basis of the whole.
//
// A part has the rows and columns from lo up to hi of every matrix here, and those elements of every list, so that parts are
// independent. A bidiagonal part has one more column, and so one more right vector, which it maps to 0. The whole is padded to match.
type conquest struct {
	d, e, z []float64
	// The rows of the bases are the vectors. A symmetric matrix has no left basis.
	right, left   matrix[float64]
	singular      bool
	kept, mixture matrix[float64]
	secular       matrix[float64]
	order, slots  []int
	reach         []int
}

// The halves of a basis in which a row is not 0.
const (
	inFirst = 1 + iota
	inSecond
	inBoth
	// deflated marks a row that is a vector of the whole already.
	deflated = 0
)

const (
	// negligible is far below any rounding of a matrix whose norm is near 1, and its powers do not underflow.
	negligible = 0x1p-200
	// vanishing stands in for a singular value of 0.
	vanishing = 0x1p-300
)

// conquer replaces d by the values, and returns their places in ascending order of eigenvalues or descending order of singular values.
func conquer(w *work, d, e []float64, singular bool) (*conquest, []int) {
	n, width, largest := len(d), len(d), 0.0
	for i := range d {
		largest = max(largest, math.Abs(d[i]), math.Abs(e[i]))
	}
	scale := unitScale(largest)
	scaleBy(d, scale)
	scaleBy(e, scale)
	lists := uninitialised[int](w, 3*n)
	c := &conquest{d: d, e: e, singular: singular, order: lists[:n], slots: lists[n : 2*n], reach: lists[2*n:]}
	if singular {
		c.left, width = identity[float64](w, n), n+1
	}
	c.right, c.z = identity[float64](w, width), uninitialised[float64](w, width)
	c.kept, c.mixture, c.secular = newMatrix[float64](w, n, width), newMatrix[float64](w, n, n), newMatrix[float64](w, 4, n)
	c.divide(w, 0, n)
	for i := range d {
		if c.order[i] = i; singular && d[i] < vanishing*0x1p10 {
			d[i] = 0
		}
	}
	scaleBy(d, 1/scale)
	slices.SortFunc(c.order, func(i, j int) int {
		if singular {
			return cmp.Or(cmp.Compare(d[j], d[i]), i-j)
		}
		return cmp.Or(cmp.Compare(d[i], d[j]), i-j)
	})
	return c, c.order
}

func (c *conquest) divide(w *work, lo, hi int) {
	mid := (lo + hi) / 2
	second := mid
	switch {
	case c.singular && lo < hi:
		second++
	case hi-lo < 2:
		return
	default:
		c.d[mid-1] -= math.Abs(c.e[mid-1])
		c.d[mid] -= math.Abs(c.e[mid-1])
	}
	if hi-lo < 2*leafRows {
		c.divide(w, lo, mid)
		c.divide(w, second, hi)
	} else {
		halves := [2][2]int{{lo, mid}, {second, hi}}
		w.each(2, math.MaxInt, func(w *work, i int) { c.divide(w, halves[i][0], halves[i][1]) })
	}
	m := merger{conquest: c, lo: lo, second: second, hi: hi}
	if c.singular {
		m.coupleSingular(mid)
	} else {
		m.coupleSymmetric()
	}
	m.merge(w)
}

// merger joins two parts. The columns of the second start at second.
type merger struct {
	*conquest
	lo, second, hi int
	// An element of z is negligible up to smallZ, and one of the matrix up to tolerance.
	smallZ, tolerance float64
}

// couple takes z from a column of each half, and sorts the rows by their values.
func (m *merger) couple(firstWeight, secondWeight, norm float64) {
	for i := m.lo; i < m.hi; i++ {
		if m.order[i] = i; i < m.second {
			m.z[i], m.reach[i] = firstWeight*m.right.row(i)[m.second-1], inFirst
		} else {
			m.z[i], m.reach[i] = secondWeight*m.right.row(i)[m.second], inSecond
		}
		norm = max(norm, math.Abs(m.d[i]))
	}
	m.tolerance = max(8*epsilon*norm, negligible)
	d := m.d
	slices.SortFunc(m.order[m.lo:m.hi], func(i, j int) int { return cmp.Compare(d[i], d[j]) })
}

func (m *merger) coupleSymmetric() {
	link := m.e[m.second-1]
	root := math.Sqrt(math.Abs(link))
	m.couple(root, math.Copysign(root, link), math.Abs(link))
	m.smallZ = m.tolerance / (root * math.Sqrt2)
}

// coupleSingular takes the row between the parts as z. That row then stands for the pole 0, with the vectors that the parts map to 0.
func (m *merger) coupleSingular(mid int) {
	own, link := m.d[mid], m.e[mid]
	m.d[mid] = -math.SmallestNonzeroFloat64 // comes first
	m.couple(own, link, max(math.Abs(own), math.Abs(link)))
	m.d[mid], m.reach[mid], m.smallZ = 0, inBoth, m.tolerance
	m.z[m.hi] = link * m.right.row(m.hi)[m.second]
	m.absorb(mid, m.hi)
	for _, i := range m.order[m.lo+1 : m.hi] {
		if m.d[i] <= m.tolerance && math.Abs(m.z[i]) > m.smallZ {
			m.absorb(mid, i)
		}
	}
	if math.Abs(m.z[mid]) < vanishing {
		m.z[mid] = vanishing
	}
}

// absorb rotates two right vectors so that the first takes over the other's part of z, and returns the rotation.
func (m *merger) absorb(i, other int) (cos, sin float64) {
	if m.z[other] == 0 {
		return 1, 0
	}
	// The scale keeps subnormal numbers from spoiling the rotation.
	x, y := m.z[i]*0x1p500, m.z[other]*0x1p500
	length := math.Hypot(x, y)
	cos, sin = x/length, y/length
	m.z[i], m.z[other] = length*0x1p-500, 0
	rotate(m.part(m.right), i-m.lo, other-m.lo, cos, sin)
	return cos, sin
}

// part returns the merger's share of a basis.
func (m *merger) part(basis matrix[float64]) matrix[float64] {
	end := m.hi + basis.rows - len(m.d)
	return basis.part(m.lo, end, m.lo, end)
}

func rotate(a matrix[float64], i, j int, cos, sin float64) {
	x, y := a.row(i), a.row(j)
	for k := range x {
		x[k], y[k] = cos*x[k]+sin*y[k], cos*y[k]-sin*x[k]
	}
}

// deflate sets aside the rows that z hardly touches, and one of any two whose values are so close that a rotation makes that so.
// It returns the others in ascending order.
func (m *merger) deflate() []int {
	order, fixed := m.order[m.lo:m.hi], 0
	if m.singular {
		fixed = 1
	}
	live := order[:fixed]
	for _, i := range order[fixed:] {
		if math.Abs(m.z[i]) <= m.smallZ {
			m.reach[i] = deflated
			continue
		}
		if len(live) > fixed {
			last := live[len(live)-1]
			if gap, x, y := m.d[i]-m.d[last], m.z[i], m.z[last]; gap*math.Abs(x*y) <= m.tolerance*(x*x+y*y) {
				cos, sin := m.absorb(i, last)
				if m.singular {
					rotate(m.part(m.left), i-m.lo, last-m.lo, cos, sin)
				}
				m.d[i], m.d[last] = m.d[i]-gap*sin*sin, m.d[last]+gap*sin*sin
				m.reach[i], m.reach[last], live = m.reach[i]|m.reach[last], deflated, live[:len(live)-1]
			}
		}
		live = append(live, i)
	}
	return live
}

func (m *merger) merge(w *work) {
	live := m.deflate()
	k := len(live)
	if k < 2 {
		m.mergeAlone(live)
		return
	}
	lists := m.secular.columnsOf(m.lo, m.lo+k)
	s := secular{lists.row(0), lists.row(1), m.singular, lists.row(2), lists.row(3)}
	// Rows are kept in the order first, both, second, so that each half of the columns is one product without the zeros.
	var counts [inBoth + 1]int
	for j, i := range live {
		s.poles[j], s.z[j] = m.d[i], m.z[i]
		counts[m.reach[i]]++
	}
	slots, next := m.slots[m.lo:][:k], [...]int{inFirst: 0, inBoth: counts[inFirst], inSecond: k - counts[inSecond]}
	for j, i := range live {
		slots[j] = next[m.reach[i]]
		next[m.reach[i]]++
	}
	mixture := m.mixture.part(m.lo, m.lo+k, m.lo, m.lo+k)
	s.mix(w, solving, slots, mixture)
	s.mix(w, fitting, slots, mixture)
	s.mix(w, rightVectors, slots, mixture)
	if m.transform(w, m.right, live, counts); m.singular {
		s.mix(w, leftVectors, slots, mixture)
		m.transform(w, m.left, live, counts)
	}
	m.makeRoom(k, func(to, from int) { m.d[to] = m.d[from] })
	for i := range k {
		m.d[m.lo+i] = s.root(i)
	}
}

// mergeAlone finishes a part in which at most one row is left, which stays in its place.
func (m *merger) mergeAlone(live []int) {
	for _, i := range live {
		if !m.singular {
			m.d[i] += m.z[i] * m.z[i]
		} else if m.d[i] = math.Abs(m.z[i]); m.z[i] < 0 {
			scaleBy(m.part(m.right).row(i-m.lo), -1)
		}
	}
}

// The stages of a merge, each of which needs all of the one before.
const (
	solving = iota
	fitting
	rightVectors
	leftVectors
)

// mix runs a stage for every root.
func (s secular) mix(w *work, stage int, slots []int, mixture matrix[float64]) {
	if k := len(s.poles); k < leafRows {
		s.mixSome(stage, slots, mixture, 0, k)
	} else {
		shared := s
		w.ranges(k, 4*k, func(_ *work, lo, hi int) { shared.mixSome(stage, slots, mixture, lo, hi) })
	}
}

func (s *secular) mixSome(stage int, slots []int, mixture matrix[float64], lo, hi int) {
	for i := lo; i < hi; i++ {
		switch stage {
		case solving:
			s.solve(i)
		case fitting:
			s.fit(i)
		case rightVectors:
			s.vector(i, slots, mixture.row(i))
		default:
			s.toLeftVector(i, slots, mixture.row(i))
		}
	}
}

// makeRoom moves the deflated rows among the first k to the places of live ones.
func (m *merger) makeRoom(k int, move func(to, from int)) {
	to := m.lo + k
	for from := m.lo; from < m.lo+k; from++ {
		if m.reach[from] == deflated {
			for m.reach[to] == deflated {
				to++
			}
			move(to, from)
			to++
		}
	}
}

// transform replaces the live rows of a basis by their mixtures, which come first.
func (m *merger) transform(w *work, whole matrix[float64], live []int, counts [inBoth + 1]int) {
	k, basis := len(live), m.part(whole)
	kept, mixture := m.kept.part(m.lo, m.lo+k, m.lo, m.lo+basis.columns), m.mixture.part(m.lo, m.lo+k, m.lo, m.lo+k)
	for j, i := range live {
		copy(kept.row(m.slots[m.lo+j]), basis.row(i-m.lo))
	}
	m.makeRoom(k, func(to, from int) { copy(basis.row(to-m.lo), basis.row(from-m.lo)) })
	split, end, skipped, used := m.second-m.lo, basis.columns, counts[inFirst], k-counts[inSecond]
	basis.part(0, k, 0, split).setProduct(w, mixture.columnsOf(0, used), kept.part(0, used, 0, split))
	basis.part(0, k, split, end).setProduct(w, mixture.columnsOf(skipped, k), kept.part(skipped, k, split, end))
}

// ordered returns the rows of a basis in some order, with so many columns, of which the further ones are 0.
func ordered[T number](w *work, basis matrix[float64], order []int, columns int) matrix[T] {
	n := len(order)
	x := newMatrix[T](w, n, columns)
	w.ranges(n, columns, func(_ *work, lo, hi int) {
		for i := lo; i < hi; i++ {
			row := x.row(i)
			for j, element := range basis.row(order[i])[:n] {
				row[j] = numberOf[T](element, 0)
			}
			clear(row[n:])
		}
	})
	return x
}
