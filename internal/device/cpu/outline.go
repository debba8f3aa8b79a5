package cpu

import (
	"fmt"
	"slices"

	"github.com/blazar-lang/blazar/internal/device/cpu/vectorize"
	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/opt"
	"github.com/blazar-lang/blazar/internal/profile/record"
	"github.com/blazar-lang/blazar/internal/source"
)

// The first parameters of every kernel. What its loop captures follows.
const (
	paramLo        = iota
	paramHi        // the range of iterations
	paramStream    // whether arrays that it only writes should bypass the cache
	paramPrefetch  // whether arrays that it reads are likely to be in no cache
	paramExclusive // whether no other thread has the arrays that it sums into
	fixedParams
)

// fewTrips is too few iterations to share among threads if a loop inside has more.
const fewTrips = 8

// The optional parts of outlining.
const (
	// partTile lets the entry function's launches wait, so that consecutive ones run tile by tile.
	partTile = "tile"
	// partWindow keeps the arrays that such launches hand to each other out of memory.
	partWindow = "window"
	// partPairs runs tall stencils two rows at a time.
	partPairs = "pairs"
	// partCount keeps histograms in integers.
	partCount = "count"
)

// outliner turns each outermost parallel loop into a kernel: a function of a range of iterations and of
// what the loop captures, which returns its partial reductions.
type outliner struct {
	exits      *exitTable
	launchWork float64
	kernels    []*ir.Func
	layout     *record.Layout // nil unless the code is profiled
	similar    map[kernelKey][]*ir.Func
	launches   map[*ir.Func][]*launchExit // by kernel
}

func (o *outliner) outline(c *opt.Context, f *ir.Func) {
	if slices.Contains(o.kernels, f) {
		return
	}
	loops := o.findLoops(f.Body)
	if len(loops) == 0 {
		return
	}
	host := hostFunc{Func: *f, aliases: opt.NewAliases(f), dependences: opt.NewDependences(f), uses: opt.UseCounts(f), isCalled: c.IsCalled(f)}
	var queue *queuePlan
	if c.Enabled(partTile) && !host.isCalled && !c.Module.ExactFailures {
		queue = planQueue(f, loops, o.exits)
	}
	if queue != nil && c.Enabled(partWindow) {
		host.contents = opt.NewContents(c.Module)
	}
	launches := map[*ir.Value]*launchSite{}
	for _, loop := range loops {
		site := host.newLaunchSite(loop, queue != nil)
		if c.Enabled(partPairs) {
			if site.pairs = opt.PlanRowPairs(loop); site.pairs != nil {
				site.exit.together = 2
			}
		}
		site.kernel = o.share(c.Module, site.buildKernel(&host, c.Enabled(partCount) && !c.Module.ExactFailures))
		site.exit.kernel, site.exit.number = slices.Index(c.Module.Funcs, site.kernel), slices.Index(o.kernels, site.kernel)
		o.launches[site.kernel] = append(o.launches[site.kernel], site.exit)
		site.code, launches[loop] = o.exits.add(site.exit), site
	}
	for i, loop := range loops {
		if i > 0 && launches[loop].exit.waits && launches[loops[i-1]].exit.waits && followsAtOnce(loops[i-1], loop) {
			launches[loops[i-1]].next = launches[loop]
		}
	}
	ir.Rewrite(f, func(r *ir.Rewriter, v *ir.Value) bool {
		queue.before(r, v)
		if site := launches[v]; site != nil {
			if o.layout != nil {
				tally(r, v, site.exit.number)
			}
			site.emit(r, queue, o.launchWork)
			return true
		}
		return false
	})
	opt.Promote(c, f)
}

// followsAtOnce reports whether only arithmetic that needs nothing from the first loop stands before the second.
func followsAtOnce(first, second *ir.Value) bool {
	values := first.Block.Values
	return first.Block == second.Block && len(first.Results) == 0 &&
		!slices.ContainsFunc(values[slices.Index(values, first)+1:slices.Index(values, second)], func(v *ir.Value) bool { return !v.Op.IsPure() })
}

// share adds a kernel to the module, unless the same loop of the source has given an equal one before.
func (o *outliner) share(m *ir.Module, kernel *ir.Func) *ir.Func {
	key := kernelKey{values: kernel.NumValues(), disjoint: kernel.DisjointParams}
	if kernel.Site != nil {
		key.span = kernel.Site.Span
	}
	if o.layout != nil {
		key.origin = kernel.Site
	}
	// Only the latest few are tried, since a loop may give any number that differ in a constant.
	const tried = 8
	similar := o.similar[key]
	for _, known := range similar[max(0, len(similar)-tried):] {
		if kernel.Name = known.Name; known.String() == kernel.String() && slices.EqualFunc(outwardOperations(known), outwardOperations(kernel), sameOutward) {
			return known
		}
	}
	kernel.Name = fmt.Sprintf("kernel%d", len(o.kernels))
	m.Funcs, o.kernels, o.similar[key] = append(m.Funcs, kernel), append(o.kernels, kernel), append(similar, kernel)
	if o.layout != nil {
		o.layout.Kernels = append(o.layout.Kernels, kernel.Site)
	}
	return kernel
}

// kernelKey is what equal kernels plainly have in common.
type kernelKey struct {
	span     source.Span
	values   int
	disjoint bool
	// origin keeps apart the kernels of different calls, which a profile charges to different lines.
	origin *source.Site
}

// outwardOperations returns those that a function's text does not say all about: where they fail, or what they call.
func outwardOperations(f *ir.Func) []*ir.Value {
	var found []*ir.Value
	for v := range f.Body.All() {
		if v.Op == ir.OpCheck || v.Op == ir.OpAlloc || v.Op == ir.OpCall {
			found = append(found, v)
		}
	}
	return found
}

func sameOutward(x, y *ir.Value) bool {
	if x.Op == ir.OpCall {
		return x.Callee() == y.Callee() // the specialisations of a function share its name
	}
	return sameCalls(x.Site, y.Site)
}

func sameCalls(x, y *source.Site) bool {
	return x == y || x != nil && y != nil && x.Span == y.Span && sameCalls(x.Caller, y.Caller)
}

func (o *outliner) findLoops(block *ir.Block) []*ir.Value {
	isLonger := func(inner *ir.Value) bool { return inner.IsParallel() && opt.MaxTrips(inner) > fewTrips }
	var loops []*ir.Value
	for _, v := range block.Values {
		if v.IsParallel() && mostWork(v) >= o.launchWork && (opt.MaxTrips(v) > fewTrips || v.Body().Find(isLonger) == nil) {
			loops = append(loops, v)
			continue
		}
		for _, inner := range v.Blocks {
			loops = append(loops, o.findLoops(inner)...)
		}
	}
	return loops
}

// choose picks the loops to vectorise, and keeps the pieces of a kernel's launches to whole vectors or bands.
func (o *outliner) choose(c *opt.Context, f *ir.Func, target vectorize.Target) {
	together := int64(target.Choose(c, f))
	for _, launch := range o.launches[f] {
		launch.together = max(launch.together, together)
	}
}

// reuseInKernel lets the iterations of one call of a kernel, which run in order now, share their temporary arrays.
func (o *outliner) reuseInKernel(c *opt.Context, f *ir.Func) {
	if slices.Contains(o.kernels, f) {
		opt.ReuseBuffers(c, f)
	}
}

// cacheSwitches returns the parameters that steer a kernel's use of the cache. Other functions have none.
func (o *outliner) cacheSwitches(f *ir.Func) vectorize.CacheSwitches {
	if !slices.Contains(o.kernels, f) {
		return vectorize.CacheSwitches{}
	}
	return vectorize.CacheSwitches{Stream: f.Body.Params[paramStream], Prefetch: f.Body.Params[paramPrefetch]}
}
