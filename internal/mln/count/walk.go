package count

import (
	"cmp"
	"math"
	"slices"

	"github.com/blazar-lang/blazar/internal/mln/factor"
)

const epsilon = 0x1p-52

// Walk sums over the joint histograms of classes whose bonds reach two units at most. The logarithm of a score is then a
// quadratic form in the counts, which are chosen one type after another.
//
// A type in which a signed variable has its last value is a shadow of its base. If no shadow affects another, each
// member's are summed on their own, given the counts of the bases. That visits fewer histograms, and cancels far less.
type Walk struct {
	classes *Classes
	// types has those that are counted, class by class, and after them the shadows that are not.
	types   []walkedType
	counted int
	groups  []group
	// numbers has, by class and by its own number for a type, the place in types.
	numbers [][]int

	// pair has the logarithm for two members by their types. That of a shadow with a counted type is what it adds to its
	// base's. Most has the largest of a row from each type to the end of its class.
	pair, most [][]float64
	factorials []float64
	// rounding bounds the error of one logarithm in the tables.
	rounding float64
	// margin is how far below the logarithm of the best score a histogram is passed over.
	margin                         float64
	members                        int
	maximise, hasSigns, wantsPairs bool
	// scout has the best histogram that estimating the cost has met.
	scout *walker
}

type walkedType struct {
	group, base int
	own, sign   float64
	shadows     []int
}

// group is a class, as a run of counted types.
type group struct{ first, end, members int }

// NewWalk returns nil unless there are classes, and they suit one. With maximise it looks for the best world.
func (c *Classes) NewWalk(maximise bool) *Walk {
	if c == nil {
		return nil
	}
	types := 0
	for class := range c.classes {
		types += c.axis(int32(class)).types
	}
	if c.Mixed || types > maxTypes || slices.ContainsFunc(c.orbits, func(o orbit) bool { return len(c.bonds[o.bonds[0]].units) > 2 }) {
		return nil
	}
	w := &Walk{classes: c, maximise: maximise, hasSigns: c.graph.HasSigns()}
	if w.arrange(true); !w.separateShadows() {
		w.arrange(false)
	}
	return w
}

// arrange numbers the types and fills their tables. The class with the most histograms comes last, where steps are cheapest.
func (w *Walk) arrange(hasShadows bool) {
	c := w.classes
	order := factor.Spread([]int32{0}, len(c.classes), func(class int) int32 { return int32(class) })
	slices.SortStableFunc(order, func(x, y int32) int { return cmp.Compare(c.axis(x).histograms(), c.axis(y).histograms()) })
	w.types, w.groups, w.numbers, w.members = nil, nil, make([][]int, len(order)), 0
	// Add appends the shadows of a class, or its other types.
	add := func(at int, class int32, shadows bool) {
		signs := c.units[c.classes[class][0]].signs
		for i, own := range c.kinds[c.kindsOf[class][0]].own {
			t, isShadow := walkedType{group: at, base: len(w.types), own: own, sign: 1}, false
			if signs != nil {
				if isShadow = hasShadows && signs[i].base != i; signs[i].isNegative {
					t.sign = -1
				}
			}
			if isShadow != shadows {
				continue
			} else if isShadow {
				t.base = w.numbers[class][signs[i].base]
				w.types[t.base].shadows = append(w.types[t.base].shadows, len(w.types))
			}
			w.numbers[class][i], w.types = len(w.types), append(w.types, t)
		}
	}
	for at, class := range order {
		first, a := len(w.types), c.axis(class)
		w.numbers[class] = make([]int, a.types)
		add(at, class, false)
		w.groups, w.members = append(w.groups, group{first, len(w.types), a.members}), w.members+a.members
	}
	w.counted = len(w.types)
	for at, class := range order {
		add(at, class, true)
	}
	w.fillPairs()
}

func square(size int) [][]float64 {
	return slices.Collect(slices.Chunk(make([]float64, size*size), size))
}

// pairsOf visits the cells of the table of an orbit of two units, with the places of their types.
func (w *Walk) pairsOf(o orbit, visit func(cell, x, y int)) {
	second := w.numbers[o.axes[len(o.axes)-1].class]
	for i, x := range w.numbers[o.axes[0].class] {
		for j, y := range second {
			visit(i*len(second)+j, x, y)
		}
	}
}

func (w *Walk) fillPairs() {
	c, largest := w.classes, 1.0
	w.pair = square(len(w.types))
	for _, o := range c.orbits[len(c.classes):] {
		first := c.bonds[o.bonds[0]]
		log := c.tabulate(first.units, first.factors)
		w.pairsOf(o, func(cell, x, y int) {
			if w.pair[x][y], w.pair[y][x] = log[cell], log[cell]; !factor.IsForbidden(log[cell]) {
				largest = max(largest, math.Abs(log[cell]))
			}
		})
		w.wantsPairs = w.wantsPairs || len(o.wanted) > 0
	}
	for _, t := range w.types {
		if !factor.IsForbidden(t.own) {
			largest = max(largest, math.Abs(t.own)/float64(w.members))
		}
	}
	w.rounding = largest * epsilon
}

// separateShadows makes their logarithms relative to those of their bases, and reports whether that is all they add.
func (w *Walk) separateShadows() bool {
	for s := w.counted; s < len(w.types); s++ {
		base := w.types[s].base
		w.types[s].own -= w.types[base].own
		for t, log := range w.pair[base][:w.counted] {
			if !factor.IsForbidden(log) {
				w.pair[s][t] -= log
			}
		}
		for other := w.counted; other <= s; other++ {
			second := w.types[other].base
			if !factor.AreClose(w.pair[s][other], w.pair[base][second]+w.pair[s][second]+w.pair[other][base]) {
				return false
			}
		}
	}
	return true
}
