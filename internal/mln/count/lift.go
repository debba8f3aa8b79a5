package count

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sync"

	"github.com/blazar-lang/blazar/internal/mln/factor"
)

// orbit is the bonds that differ only by interchangeable units. With their units in order of class, they have one table.
type orbit struct {
	bonds []int32
	axes  []axis
	// wanted groups the bonds that have marginals by the kinds of their units.
	wanted, kinds [][]int32
}

// axis is the units of a bond that are in one class.
type axis struct {
	class int32
	// taken is their number, and members and types are the class's.
	taken, members, types int
}

func (a axis) tuples() int { return int(math.Round(math.Pow(float64(a.types), float64(a.taken)))) }

func (a axis) histograms() float64 { return histograms(a.members, a.types) }

func (c *Classes) axis(class int32) axis {
	return axis{class: class, members: len(c.classes[class]), types: len(c.units[c.classes[class][0]].types)}
}

// formOrbits gives the first orbits to the classes alone, in order.
func (c *Classes) formOrbits() {
	var orbitOf factor.Scopes
	var classes []int32
	for i := range c.bonds {
		b := &c.bonds[i]
		slices.SortStableFunc(b.units, func(x, y int32) int {
			return cmp.Or(cmp.Compare(c.units[x].class, c.units[y].class), cmp.Compare(c.units[x].kind, c.units[y].kind))
		})
		b.log, classes = nil, classes[:0]
		for _, u := range b.units {
			classes = append(classes, c.units[u].class)
		}
		at, isNew := orbitOf.Number(classes)
		if isNew {
			c.orbits = append(c.orbits, orbit{axes: c.axes(classes)})
		}
		c.orbits[at].bonds = append(c.orbits[at].bonds, int32(i))
	}
	for i := range c.orbits {
		c.orbits[i].kinds, c.orbits[i].wanted = c.wantedBonds(c.orbits[i])
	}
}

func (c *Classes) axes(classes []int32) (axes []axis) {
	for i, class := range classes {
		if i == 0 || class != classes[i-1] {
			axes = append(axes, c.axis(class))
		}
		axes[len(axes)-1].taken++
	}
	return axes
}

// Size returns the cells of the lifted graph's tables, and the additions that filling and reading them take.
func (c *Classes) Size() (cells, additions float64) {
	for _, o := range c.orbits {
		own, weighing := 1.0, 0.0
		for _, a := range o.axes {
			switch own *= a.histograms(); {
			case len(c.kindsOf[a.class]) == 1:
			case a.taken > 1:
				weighing += c.weighing(a)
			case len(o.axes) == 1: // the weights without one member are kept
				kinds := float64(len(c.kindsOf[a.class]))
				cells, additions = cells+own*kinds, additions+c.weighing(a)*(1+kinds)
			}
		}
		cells, additions = cells+own, additions+(own*float64(o.axes[len(o.axes)-1].tuples())+weighing)*float64(1+len(o.wanted))
	}
	return cells, additions
}

// Shape returns the lifted graph without tables. Its Size must be one that fits in memory.
func (c *Classes) Shape() *factor.Graph {
	lifted := &factor.Graph{}
	for class := range c.classes {
		lifted.Variables = append(lifted.Variables, factor.Variable{Size: int32(c.axis(int32(class)).histograms())})
	}
	for _, o := range c.orbits {
		var f factor.Factor
		for _, a := range o.axes {
			f.Scope = append(f.Scope, a.class)
		}
		lifted.Factors = append(lifted.Factors, f)
	}
	return lifted
}

// Lift returns the lifted graph. For the best world a histogram counts once, and no class may be mixed.
func (c *Classes) Lift(ctx context.Context, maximise bool, threads int) (*factor.Graph, error) {
	lifted := c.Shape()
	for i, o := range c.orbits {
		f, first := &lifted.Factors[i], c.bonds[o.bonds[0]]
		isAlone := i < len(c.classes)
		switch {
		case isAlone && maximise:
			f.Log = alike(o.axes[0].members, c.kinds[c.kindsOf[i][0]].own, false)
		case isAlone:
			f.Log = c.weights(ctx, o.axes[0], nil)
		default:
			f.Log = c.tabulate(first.units, first.factors)
			for k := range o.axes {
				f.Log = o.layout(k).raise(ctx, f.Log, threads)
			}
		}
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if isAlone && maximise || !maximise && len(o.wanted) > 0 {
			f.Marginal = make([]float64, len(f.Log))
		}
	}
	return lifted, nil
}

// Lower fills the marginals of the graph from those of the lifted one.
func (c *Classes) Lower(ctx context.Context, lifted *factor.Graph) error {
	for i, o := range c.orbits {
		for group, bonds := range o.wanted {
			marginal, kinds := lifted.Factors[i].Marginal, o.kinds[group]
			for k, a := range slices.Backward(o.axes) {
				start := len(kinds) - a.taken
				marginal, kinds = o.layout(k).lower(ctx, marginal, c.drawsOf(ctx, a, kinds[start:], lifted.Factors[a.class].Log)), kinds[:start]
			}
			if ctx.Err() != nil {
				return ctx.Err()
			}
			for _, b := range bonds {
				c.project(c.bonds[b], marginal)
			}
		}
	}
	return nil
}

// project fills the marginals of a bond's factors from its own.
func (c *Classes) project(b bond, marginal []float64) {
	for _, at := range b.factors {
		if f := &c.graph.Factors[at]; f.Marginal != nil {
			clear(f.Marginal)
			for tuple, cell := range c.cells(f, b.units) {
				f.Marginal[cell] += marginal[tuple]
			}
		}
	}
}

// LowerWorld is Lower for a lifted graph whose marginals are one world.
func (c *Classes) LowerWorld(lifted *factor.Graph) {
	c.setWorld(func(class int) []int {
		counts := firstHistogram(len(c.classes[class]), c.axis(int32(class)).types)
		for range slices.Index(lifted.Factors[class].Marginal, 1) {
			nextHistogram(counts)
		}
		return counts
	})
}

// setWorld fills the marginals with a world that has some histogram of each class.
func (c *Classes) setWorld(histogram func(class int) []int) {
	world := make([]int32, len(c.graph.Variables))
	for class, members := range c.classes {
		for unitType, count := range histogram(class) {
			for _, u := range members[:count] {
				for _, v := range c.units[u].variables {
					world[v] = c.value(v, unitType)
				}
			}
			members = members[count:]
		}
	}
	c.graph.SetWorld(world)
}

// way is a tuple of types, with how often or how likely it is.
type way struct {
	tuple int
	count float64
}

// appendWays extends a way by so many units, drawn from a histogram.
func appendWays(ways []way, counts []int, from way, units int) []way {
	for unitType, n := range counts {
		switch next := (way{from.tuple*len(counts) + unitType, from.count * float64(n)}); {
		case n == 0:
		case units == 1:
			ways = append(ways, next)
		default:
			counts[unitType]--
			ways = appendWays(ways, counts, next, units-1)
			counts[unitType]++
		}
	}
	return ways
}

// counted returns the draws that count the lists of distinct members with each tuple, in some unit.
func (a axis) counted(unit float64) draws {
	return func(ways []way, counts []int) []way { return appendWays(ways, counts, way{count: 1 / unit}, a.taken) }
}

// layout is that of a table in which one axis of an orbit is being changed. The axes before it are histograms, and
// those after it tuples.
type layout struct {
	axis
	before, after int
}

func (o orbit) layout(k int) layout {
	l := layout{o.axes[k], 1, 1}
	for _, other := range o.axes[:k] {
		l.before *= int(other.histograms())
	}
	for _, other := range o.axes[k+1:] {
		l.after *= other.tuples()
	}
	return l
}

// raise turns tuples into histograms: it sums the logarithms of all the sets of units in each. Threads share out the
// histograms. It stops early if the context ends.
func (l layout) raise(ctx context.Context, from []float64, threads int) []float64 {
	histograms, tuples, draw := int(l.histograms()), l.tuples(), l.counted(math.Gamma(float64(l.taken+1)))
	to := make([]float64, l.before*histograms*l.after)
	part := func(start, end int) {
		var ways []way
		l.each(ctx, start, end, func(h int, counts []int) {
			ways = draw(ways[:0], counts)
			for outer := range l.before {
				for inner := range l.after {
					sum, byTuple := 0.0, from[outer*tuples*l.after+inner:]
					for _, w := range ways {
						sum += w.count * byTuple[w.tuple*l.after]
					}
					to[(outer*histograms+h)*l.after+inner] = sum
				}
			}
		})
	}
	var parts sync.WaitGroup
	threads = min(threads, 1+histograms/pollEvery)
	for i := 1; i < threads; i++ {
		parts.Go(func() { part(histograms*i/threads, histograms*(i+1)/threads) })
	}
	part(0, histograms/threads)
	parts.Wait()
	return to
}

// lower turns the probabilities of histograms into those of the tuples of one set of units. Most histograms are too
// improbable to change a sum. It stops early if the context ends.
func (l layout) lower(ctx context.Context, from []float64, draw draws) []float64 {
	histograms, tuples, negligible := int(l.histograms()), l.tuples(), 1e-17/float64(len(from))
	to := make([]float64, l.before*tuples*l.after)
	var ways []way
	l.each(ctx, 0, histograms, func(h int, counts []int) {
		ways = ways[:0]
		for outer := range l.before {
			for inner, p := range from[(outer*histograms+h)*l.after:][:l.after] {
				if p < negligible {
					continue
				} else if len(ways) == 0 {
					ways = draw(ways, counts)
				}
				for _, w := range ways {
					to[(outer*tuples+w.tuple)*l.after+inner] += w.count * p
				}
			}
		}
	})
	return to
}

func (a axis) each(ctx context.Context, start, end int, visit func(h int, counts []int)) {
	counts := firstHistogram(a.members, a.types)
	for h := 0; h < end && (h%pollEvery != 0 || ctx.Err() == nil); h++ {
		if h >= start {
			visit(h, counts)
		}
		nextHistogram(counts)
	}
}
