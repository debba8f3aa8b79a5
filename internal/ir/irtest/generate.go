// Package irtest generates random modules and compares what two pipelines make of them.
//
// A generated program always ends, and has one right outcome however its loops are scheduled: parallel
// iterations never race, floats are reordered only where every order is exact, and the bits of a NaN
// are never looked at. Multiply-add fusing must be off in a pipeline that is compared. The generator knows
// the inputs, so it also writes accesses that are in bounds for reasons no compiler can see.
//
// Each seed draws its own subset of the features, which keeps plain vectorisable loops as common as
// tangled ones. Options.Idioms instead composes the shapes that particular passes look for. Programs use no
// machine-level operations.
package irtest

import (
	"math/rand/v2"
	"slices"
	"strings"
	"sync"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/source"
)

// Feature is a set of things that programs may contain.
type Feature uint32

// The features. Without any, a program is `for` loops of 32-bit arithmetic, loads and stores.
const (
	Wide        Feature = 1 << iota // i64 and f64
	Narrow                          // 8-bit and 16-bit elements
	RareOps                         // division, shifts, rounding, bit casts, and the like
	Math                            // elementary functions
	Gathers                         // indices that depend on data
	Branches                        // `if`
	While                           // `loop`
	Breaks                          // scopes, and breaks out of them
	Variables                       // var, get and set
	Carried                         // loop-carried values that are not reductions
	Reductions                      // declared, and left for a pass to find
	Atomics                         // atomic updates
	Calls                           // calls and bounded recursion
	Allocations                     // temporaries, also in loops and carried by them
	Aliases                         // several views of a buffer, chosen buffers, handles
	Services                        // services in host code
	Checks                          // checks and checked accesses, which fail in a few programs
	Barriers                        // threads loops with shared memory
	Pressure                        // more live values than there are registers
	Large                           // now and then, loops long enough to be given to several threads

	// AllFeatures is every feature, so that Without: AllFeatures &^ Wide leaves only Wide.
	AllFeatures Feature = 1<<iota - 1
)

// Options narrow what is generated.
type Options struct {
	// Without is never used.
	Without Feature
	// With is used by every seed, unless it is in Without.
	With Feature
	// Statements bounds the size of a program; 0 leaves it to the seed.
	Statements int
	// Idioms makes programs out of the shapes that particular passes look for, and near misses of them.
	Idioms bool
}

const (
	usualTrips    = 1500   // the most times that a statement runs
	largeTrips    = 70_000 // the same, in a large program
	maxStatements = 40
	maxNesting    = 6
	numSites      = 1 << 10
)

// siteFile has nothing but lines, so that failures can be told apart by theirs.
var siteFile = sync.OnceValue(func() *source.File { return source.NewFile("random", strings.Repeat("\n", numSites)) })

// Generate returns the program of a seed, with default options.
func Generate(seed uint64) *Program { return Options{}.Generate(seed) }

// Generate returns a fresh copy of the program of a seed.
func (o Options) Generate(seed uint64) *Program {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0)), program: &Program{Module: &ir.Module{}}, maxTrips: usualTrips}
	g.features = Feature(g.Uint32())
	switch g.IntN(4) {
	case 0:
		g.features &= Feature(g.Uint32())
	case 1:
		g.features |= Feature(g.Uint32())
	}
	g.features = (g.features | o.With) &^ o.Without
	g.budget = 3 + g.IntN(maxStatements-2)
	if g.chance(6) && g.has(Large) {
		g.maxTrips, g.budget = largeTrips, 2+g.budget/5
	}
	if o.Statements > 0 {
		g.budget = min(g.budget, o.Statements)
	}
	if o.Idioms {
		g.compose()
	} else {
		g.entry()
	}
	return g.program
}

type generator struct {
	*rand.Rand
	setting
	program  *Program
	features Feature
	budget   int // statements left
	maxTrips int
	sites    int32
	roots    uint
	written  uint64 // the roots that hold something computed
}

// setting is what the code being generated may use. A nested block works on a copy.
type setting struct {
	b         *ir.Builder
	values    []*ir.Value
	unused    []*ir.Value // of this block: nothing observable depends on them yet
	zero      *ir.Value   // an i32 that is 0 only at run time
	sizes     []bounded
	counters  []bounded
	windows   []window
	variables []variable
	exits     []exit
	trips     int // bounds how often this code runs
	nesting   int
	parallel  bool
	mayFail   bool
}

// nested runs body in a copy of the setting.
func (g *generator) nested(body func()) {
	outer := g.setting
	g.windows, g.variables, g.unused = slices.Clone(g.windows), slices.Clone(g.variables), nil
	g.nesting++
	body()
	g.setting = outer
}

func (g *generator) has(f Feature) bool { return g.features&f == f }

func (g *generator) chance(percent int) bool { return g.IntN(100) < percent }

func (g *generator) between(lo, hi int) int { return lo + g.IntN(hi-lo+1) }

func pick[T any](g *generator, choices ...T) T { return choices[g.IntN(len(choices))] }

// pickRecent favours the end of a list.
func pickRecent[T any](g *generator, choices []T) T {
	return choices[max(g.IntN(len(choices)), g.IntN(len(choices)), g.IntN(len(choices)))]
}

func filter[T any](items []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !keep(item) })
}

// affords reports whether the current code may run n times as often.
func (g *generator) affords(n int) bool { return g.trips*max(n, 1) <= g.maxTrips }

func (g *generator) newSite() *source.Site {
	g.sites = (g.sites + 1) % numSites
	return &source.Site{Span: source.Span{File: siteFile(), Start: g.sites, End: g.sites}}
}

// begin starts a function with an empty setting.
func (g *generator) begin(name string, results []ir.Type) {
	f := g.program.Module.NewFunc(name, results...)
	f.Site = g.newSite()
	g.setting = setting{b: ir.NewBuilder(f), trips: max(g.trips, 1), nesting: g.nesting, parallel: g.parallel, mayFail: g.mayFail}
}

func (g *generator) entry() {
	g.mayFail = g.chance(12)
	g.begin("main", nil)
	g.parameters()
	for g.budget > 0 && g.b.Reachable() {
		if g.chance(50) {
			g.budget--
			g.b.Site = g.newSite()
			g.kernel()
		} else {
			g.statement()
		}
	}
	g.offer(g.value(g.scalarType()))
	results := g.unused
	g.program.results = scalarSlots(ir.TypesOf(results))
	for _, w := range g.windows {
		if w.temporary && g.chance(45) {
			results = append(results, w.buffer())
			g.program.results = append(g.program.results, w.slot())
		}
	}
	g.b.Func.Results = ir.TypesOf(results)
	g.b.Finish(results...)
}

func (g *generator) scalarParameter(t ir.Type, bits ir.Bits) *ir.Value {
	g.program.inputs = append(g.program.inputs, input{slot: slot{Type: t}, bits: bits})
	return g.b.Param(t)
}

func (g *generator) sizeParameter(n int) bounded {
	param := g.scalarParameter(ir.I32, ir.Bits(n))
	param.Range = ir.Range{Min: int64(pick(g, 0, 0, min(n, 1), min(n, 5))), Max: int64(pick(g, array.MaxNumbers, array.MaxNumbers, 1<<20, n+7))}
	return bounded{param, n, n}
}

func (g *generator) parameters() {
	g.zero = g.scalarParameter(ir.I32, 0)
	lengths := []int{pick(g, 1, 2, 3, 5, 6, 7, 9), pick(g, 8, 11, 15, 16, 17, 23, 32, 33, 37), pick(g, 31, 40, 63, 64, 67, 71, 130)}
	if g.chance(6) {
		lengths[g.IntN(len(lengths))] = 0
	}
	if g.maxTrips == largeTrips {
		lengths = pick(g, []int{g.between(100, 150), g.between(130, 400)}, []int{3, g.between(17_000, 66_000)})
	}
	for _, n := range append(lengths, pick(g, lengths...)) {
		g.sizes = append(g.sizes, g.sizeParameter(n))
	}
	for range g.between(1, 4) {
		t := g.scalarType()
		g.values = append(g.values, g.scalarParameter(t, g.bits(t, 15)))
	}
	shape := g.shape()
	for range g.between(3, 7) {
		if g.chance(30) {
			shape = g.shape()
		}
		elem := g.elem()
		w := g.newWindow(g.b.Param(ir.BufferOf(elem)), shape)
		g.windows = append(g.windows, w)
		g.program.inputs = append(g.program.inputs, input{slot: w.slot(), contents: g.contents(elem, count(shape))})
	}
}

// shape returns one to three extents whose elements the current code can afford to visit.
func (g *generator) shape() []bounded {
	var shape []bounded
	for d := range pick(g, 1, 1, 2, 2, 3) {
		extent := pickRecent(g, g.sizes)
		if g.chance([]int{8, 20, 70}[d]) || !g.affords(count(shape)*extent.hi) {
			extent = pick(g, g.sizes[0], g.constant(g.between(1, 4)))
		}
		if g.affords(count(shape) * extent.hi) {
			shape = append(shape, extent)
		}
	}
	if len(shape) == 0 {
		return []bounded{g.constant(1)}
	}
	if len(shape) > 1 && g.chance(50) {
		shape[0], shape[1] = shape[1], shape[0]
	}
	return shape
}
