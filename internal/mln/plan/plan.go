// Package plan chooses how to solve a graph of factors exactly, by estimated cost.
//
// Peel finds what can be summed out for next to nothing. For each independent part of the rest, Choose weighs a
// junction tree, enumeration, two ways of counting, and decoupling by fields. The first two condition on some
// variables when their tables would not fit.
// Estimates come from sizes alone, never from a clock or the number of threads, so the same input gets the same plan.
package plan

import (
	"cmp"
	"math"
	"sync"

	"github.com/blazar-lang/blazar/internal/mln/count"
	"github.com/blazar-lang/blazar/internal/mln/factor"
	"github.com/blazar-lang/blazar/internal/mln/field"
)

// Method is a way to solve a part.
type Method string

// The methods.
const (
	JunctionTree Method = "junction tree"
	Enumeration  Method = "enumeration"
	Counting     Method = "counting"
	Walking      Method = "counting without tables"
	Decoupling   Method = "decoupling"
)

// Seconds on one core, measured on a Zen 3.
const (
	// perCell is for both passes over a cell of a clique.
	perCell = 8e-9
	// perFaceCell is for building a cell of an enumeration's table, and for reading the marginals from it.
	perFaceCell = 8e-9
	// perWorld is for summing a world of an enumeration, and perBestWorld for comparing one.
	perWorld, perBestWorld = 0.1e-9, 0.25e-9
	// perFactor and perCall are paid for each value of the conditioned variables.
	perFactor, perCall = 300e-9, 20e-6
	// perCounted is for an addition into or out of a lifted table.
	perCounted = 2.5e-9
	// negligible is not worth further planning.
	negligible = 300e-6
)

// Options steer the choice.
type Options struct {
	// Memory is the most bytes for the tables of one part.
	Memory float64
	// Limit is the most seconds that a plan may take. A slower one is of interest only for its estimate.
	Limit float64
	// Maximise asks for the best world in place of marginals.
	Maximise bool
	// Force, if set, is chosen wherever it applies, whatever it costs.
	Force Method
}

// Fits reports whether so many cells fit in the memory, and in one array.
func (o Options) Fits(cells float64) bool { return cells <= min(o.Memory/8, 1.5e9) }

// Plan is a method with all that it needs.
type Plan struct {
	Method Method
	// Seconds is the estimate for one core. It is infinite if the method is hopeless.
	Seconds float64
	// Cells is the size of the smallest junction tree found, whichever method is chosen, or 0 if it is astronomical.
	Cells float64
	// CountingBytes, unless 0, is the memory without which counting was no option.
	CountingBytes float64
	// Conditioned lists variables for each of whose joint values the method runs anew.
	Conditioned []int32
	// Order is that in which a junction tree sums out the other variables.
	Order []int32
	// Groups divide the other variables of an enumeration. No factor reaches all three.
	Groups [3][]int32
	// Classes are what counting lifts, and Decoupled is the graph that decoupling makes. Inner is the plan for either result.
	Classes   *count.Classes
	Decoupled *field.Graph
	Inner     *Plan
	// Walk is what counting without tables follows.
	Walk *count.Walk
}

func hopeless() *Plan { return &Plan{Method: JunctionTree, Seconds: math.Inf(1)} }

// Choose returns the cheapest plan that it finds for a connected graph.
func Choose(g *factor.Graph, options Options) *Plan {
	if !g.HasSigns() {
		return choose(g, options, true)
	}
	single, owned := walking(count.Find(g, count.Search{}), options), walking(count.Find(g, count.Search{ByOwner: true}), options)
	if single.Seconds < owned.Seconds {
		return single
	}
	return owned
}

func choose(g *factor.Graph, options Options, mayTransform bool) *Plan {
	orders := newOrderSearch(g)
	best := orders.plan(options)
	consider := func(method Method, find func() *Plan) {
		isForced := options.Force == method
		if !isForced && (best.Seconds < negligible || best.Method == options.Force) {
			return
		}
		if p := find(); p.Seconds < best.Seconds || isForced && p.Seconds <= options.Limit {
			best = p
		}
	}
	// Looking for structure takes about as long as this many runs.
	const runs = 10
	maySearch := func() bool { return mayTransform && (best.Seconds > runs*perRun(g) || options.Force != "") }
	countingBytes := 0.0
	for _, search := range []count.Search{{}, {ByOwner: true}, {Mixed: true}, {ByOwner: true, Mixed: true}} {
		if !maySearch() || search.Mixed && options.Maximise {
			continue
		}
		classes := sync.OnceValue(func() *count.Classes { return count.Find(g, search) })
		consider(Counting, func() *Plan {
			p := counting(classes(), options)
			if p.CountingBytes > 0 {
				countingBytes = min(cmp.Or(countingBytes, p.CountingBytes), p.CountingBytes)
			}
			return p
		})
		consider(Walking, func() *Plan { return walking(classes(), options) })
	}
	if maySearch() {
		consider(Decoupling, func() *Plan { return decoupling(g, options) })
	}
	consider(Enumeration, func() *Plan { return enumeration(g, options, best.Seconds) })
	consider(JunctionTree, func() *Plan { return orders.improve(best.Seconds, options.Limit).plan(options) })
	if best.CountingBytes = countingBytes; orders.order != nil {
		best.Cells = orders.cells
	}
	return best
}

func walking(classes *count.Classes, options Options) *Plan {
	const worthProbing = 0.1 // seconds
	walk := classes.NewWalk(options.Maximise)
	if walk == nil {
		return hopeless()
	}
	return &Plan{Method: Walking, Seconds: perCall + walk.Additions(worthProbing/perCounted)*perCounted, Walk: walk}
}

func counting(classes *count.Classes, options Options) *Plan {
	if classes == nil {
		return hopeless()
	}
	// A lifted table has a marginal and a copy for the kernels.
	const copies = 3
	cells, additions := classes.Size()
	if needed := (copies + 1) * cells; !options.Fits(needed) {
		p := hopeless()
		p.CountingBytes = 8 * needed
		return p
	}
	options.Memory -= 8 * copies * cells
	lifted := choose(classes.Shape(), options, false)
	return &Plan{Method: Counting, Seconds: lifted.Seconds + additions*perCounted, Classes: classes, Inner: lifted}
}

func decoupling(g *factor.Graph, options Options) *Plan {
	decoupled := field.Introduce(g, options.Maximise)
	if decoupled == nil {
		return hopeless()
	}
	inner := choose(&decoupled.Graph, options, false)
	return &Plan{Method: Decoupling, Seconds: perRun(g) + float64(decoupled.Runs())*inner.Seconds, Decoupled: decoupled, Inner: inner}
}

// perRun returns the seconds that go into handing a graph's tables to the kernels.
func perRun(g *factor.Graph) float64 { return perCall + float64(len(g.Factors))*perFactor }
