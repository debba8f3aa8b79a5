package lower

import "slices"

// index names a row of a node: its frame, and the spare coordinate.
type index struct{ t, x int }

type moveKind uint8

const (
	shift   moveKind = iota // by a in t, and b in x
	roundT                  // down to a multiple of a
	setT                    // to a
	setX                    // to a
	divideX                 // by a, rounding down
	phaseT                  // goes on only if t mod a is b
	phaseX                  // goes on only if x mod a is b
	when                    // goes on only if the test holds
	unless                  // goes on only if it does not
)

type move struct {
	kind moveKind
	a, b int
	test *condition
}

// route leads from the index of a row to that of a row which it reads, or to none.
type route []move

func later(frames int) route { return route{}.then(move{kind: shift, a: frames}) }

// then returns a longer route, in which neighbouring shifts are one.
func (r route) then(moves ...move) route {
	r = slices.Clone(r)
	for _, m := range moves {
		if last := len(r) - 1; m.kind == shift && last >= 0 && r[last].kind == shift {
			m.a, m.b, r = m.a+r[last].a, m.b+r[last].b, r[:last]
		}
		if m != (move{kind: shift}) && (m.kind != when || m.test.kind != always) && (m.kind != roundT || m.a != 1) {
			r = append(r, m)
		}
	}
	return r
}

// lead returns the shift in time that the route starts with.
func (r route) lead() int {
	if len(r) > 0 && r[0].kind == shift {
		return r[0].a
	}
	return 0
}

func (r route) has(kinds ...moveKind) bool {
	return slices.ContainsFunc(r, func(m move) bool { return slices.Contains(kinds, m.kind) })
}

// ignoresTime reports whether the route leads to the same place from all frames.
func (r route) ignoresTime() bool {
	at := slices.IndexFunc(r, func(m move) bool { return m.kind == setT })
	return at >= 0 && !r[:at].has(phaseT, when, unless)
}

func (r route) isShift() bool { return len(r) == 0 || len(r) == 1 && r[0].kind == shift }

func mod(x, m int) int { return (x%m + m) % m }

func (r route) follow(i index, s *supply) (index, bool) {
	for k := range r {
		passes := true
		switch m := &r[k]; m.kind {
		case shift:
			i.t, i.x = i.t+m.a, i.x+m.b
		case roundT:
			i.t -= mod(i.t, m.a)
		case setT:
			i.t = m.a
		case setX:
			i.x = m.a
		case divideX:
			i.x = (i.x - mod(i.x, m.a)) / m.a
		case phaseT:
			passes = mod(i.t, m.a) == m.b
		case phaseX:
			passes = mod(i.x, m.a) == m.b
		case when, unless:
			passes = s.holds(m.test, i) == (m.kind == when)
		}
		if !passes {
			return i, false
		}
	}
	return i, true
}

// origins bounds the frames from which the route may lead to some frames.
func (r route) origins(to frames) frames {
	for _, m := range slices.Backward(r) {
		switch m.kind {
		case shift:
			to = frames{to.first - m.a, to.last - m.a}
		case roundT:
			to.last += m.a - 1
		case setT:
			to = allFrames
		}
	}
	return to
}

// frames are those from the first to the last.
type frames struct{ first, last int }

const endless = 1 << 50

var (
	allFrames = frames{-endless, endless}
	noFrames  = frames{endless, -endless}
)

func (f frames) has(t int) bool { return f.first <= t && t <= f.last }

// grid holds a number, at first 0, for each index. It suits indexes that lie close together in time.
type grid []gridLine

type gridLine struct {
	x, first int
	cells    []int32
}

func (g grid) get(i index) int32 {
	for k := range g {
		if l := &g[k]; l.x == i.x && uint(i.t-l.first) < uint(len(l.cells)) {
			return l.cells[i.t-l.first]
		}
	}
	return 0
}

func (g *grid) set(i index, value int32) {
	k := 0
	for k < len(*g) && (*g)[k].x != i.x {
		k++
	}
	if k == len(*g) {
		*g = append(*g, gridLine{x: i.x, first: i.t})
	}
	l := &(*g)[k]
	if i.t < l.first {
		more := max(l.first-i.t, len(l.cells))
		l.cells, l.first = append(make([]int32, more, more+len(l.cells)), l.cells...), l.first-more
	}
	if more := i.t - l.first + 1 - len(l.cells); more > 0 {
		l.cells = append(l.cells, make([]int32, max(more, len(l.cells), 16))...)
	}
	l.cells[i.t-l.first] = value
}
