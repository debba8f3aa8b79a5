package count

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/blazar-lang/blazar/internal/mln/factor"
)

// orbit is the bonds that differ only by interchangeable units. With their units in order of class, they have one table.
type orbit struct {
	bonds []int32
	axes  []axis
}

// axis is the units of a bond that are in one class.
type axis struct {
	class int32
	// taken is their number, and members and types are the class's.
	taken, members, types int
}

func (a axis) tuples() int { return int(math.Round(math.Pow(float64(a.types), float64(a.taken)))) }

func (a axis) histograms() float64 {
	count := 1.0
	for i := 1; i < a.types; i++ {
		count = math.Round(count * float64(a.members+i) / float64(i))
	}
	return count
}

func (c *Classes) axis(class int32) axis {
	return axis{class: class, members: len(c.classes[class]), types: len(c.units[c.classes[class][0]].types)}
}

// formOrbits gives the first orbits to the classes alone, in order.
func (c *Classes) formOrbits() {
	var orbitOf factor.Scopes
	var classes []int32
	for i := range c.bonds {
		b := &c.bonds[i]
		slices.SortStableFunc(b.units, func(x, y int32) int { return cmp.Compare(c.units[x].class, c.units[y].class) })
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

// Size returns the cells of the lifted graph's tables, and the additions that filling them takes.
func (c *Classes) Size() (cells, additions float64) {
	for _, o := range c.orbits {
		own := 1.0
		for _, a := range o.axes {
			own *= a.histograms()
		}
		cells, additions = cells+own, additions+own*float64(o.axes[len(o.axes)-1].tuples())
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

// Lift returns the lifted graph. For the best world a histogram counts once, and otherwise as often as it occurs.
func (c *Classes) Lift(ctx context.Context, maximise bool) (*factor.Graph, error) {
	lifted := c.Shape()
	for i, o := range c.orbits {
		f, first := &lifted.Factors[i], c.bonds[o.bonds[0]]
		f.Log = c.tabulate(first.units, first.factors)
		for k := range o.axes {
			f.Log = o.change(ctx, k, f.Log, true)
		}
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		isAlone := i < len(c.classes)
		if isAlone && !maximise {
			o.axes[0].addArrangements(f.Log)
		}
		if isAlone && maximise || !maximise && c.isWanted(o) {
			f.Marginal = make([]float64, len(f.Log))
		}
	}
	return lifted, nil
}

func (c *Classes) isWanted(o orbit) bool {
	return slices.ContainsFunc(o.bonds, func(b int32) bool {
		return slices.ContainsFunc(c.bonds[b].factors, func(f int32) bool { return c.graph.Factors[f].Marginal != nil })
	})
}

// Lower fills the marginals of the graph from those of the lifted one.
func (c *Classes) Lower(ctx context.Context, lifted *factor.Graph) error {
	for i, o := range c.orbits {
		marginal := lifted.Factors[i].Marginal
		if marginal == nil {
			continue
		}
		for k := range slices.Backward(o.axes) {
			marginal = o.change(ctx, k, marginal, false)
		}
		for _, b := range o.bonds {
			for _, at := range c.bonds[b].factors {
				if f := &c.graph.Factors[at]; f.Marginal != nil {
					clear(f.Marginal)
					for tuple, cell := range c.cells(f, c.bonds[b].units) {
						f.Marginal[cell] += marginal[tuple]
					}
				}
			}
		}
	}
	return ctx.Err()
}

// LowerWorld is Lower for a lifted graph whose marginals are one world.
func (c *Classes) LowerWorld(lifted *factor.Graph) {
	world := make([]int32, len(c.graph.Variables))
	for class, members := range c.classes {
		counts := c.axis(int32(class)).firstHistogram()
		for range slices.Index(lifted.Factors[class].Marginal, 1) {
			nextHistogram(counts)
		}
		for unitType, count := range counts {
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

func (a axis) firstHistogram() []int { return append([]int{a.members}, make([]int, a.types-1)...) }

func nextHistogram(counts []int) {
	if first := slices.IndexFunc(counts, func(n int) bool { return n > 0 }); first+1 < len(counts) {
		moved := counts[first]
		counts[first] = 0
		counts[0], counts[first+1] = moved-1, counts[first+1]+1
	}
}

// addArrangements adds to each histogram the logarithm of its multinomial coefficient.
func (a axis) addArrangements(log []float64) {
	factorials, counts := make([]float64, a.members+1), a.firstHistogram()
	for n := range factorials {
		factorials[n], _ = math.Lgamma(float64(n + 1))
	}
	for h := range log {
		sum := factorials[a.members]
		for _, n := range counts {
			sum -= factorials[n]
		}
		log[h] += sum
		nextHistogram(counts)
	}
}

// way is a tuple of types, and how many lists of distinct units have it.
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

// change turns one axis of a table, whose earlier axes are histograms and whose later ones are tuples. Upwards it sums
// the logarithms of all the sets of units in each histogram. Downwards it gives the probabilities for one such set.
// It stops early if the context ends.
func (o orbit) change(ctx context.Context, k int, from []float64, upwards bool) []float64 {
	const pollEvery = 1 << 12
	a, before, after, scale := o.axes[k], 1, 1, 1.0
	for _, other := range o.axes[:k] {
		before *= int(other.histograms())
	}
	for _, other := range o.axes[k+1:] {
		after *= other.tuples()
	}
	histograms, tuples := int(a.histograms()), a.tuples()
	length := tuples
	for i := range a.taken {
		if upwards {
			scale, length = scale/float64(i+1), histograms
		} else {
			scale /= float64(a.members - i)
		}
	}
	to, counts := make([]float64, before*length*after), a.firstHistogram()
	var ways []way
	for h := 0; h < histograms && (h%pollEvery != 0 || ctx.Err() == nil); h++ {
		ways = appendWays(ways[:0], counts, way{count: scale}, a.taken)
		for outer := range before {
			for inner := range after {
				byHistogram, byTuple := (outer*histograms+h)*after+inner, outer*tuples*after+inner
				if upwards {
					sum := 0.0
					for _, w := range ways {
						sum += w.count * from[byTuple+w.tuple*after]
					}
					to[byHistogram] = sum
				} else if p := from[byHistogram]; p > 0 {
					for _, w := range ways {
						to[byTuple+w.tuple*after] += w.count * p
					}
				}
			}
		}
		nextHistogram(counts)
	}
	return to
}
