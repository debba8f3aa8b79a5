package cpu

import (
	"fmt"
	"slices"

	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/opt"
)

// outliner turns each outermost parallel loop into a kernel: a function of a range of iterations and of
// what the loop captures, which returns its partial reductions.
type outliner struct {
	exits      *exitTable
	launchWork float64
	kernels    []*ir.Func
}

const (
	// fewTrips is too few iterations to share among threads if a loop inside has more.
	fewTrips = 8
	// guessedTrips stands for the length of an inner loop that is not known before the launch.
	guessedTrips = 32
	mathWork     = 20
)

func (o *outliner) outline(c *opt.Context, f *ir.Func) {
	if slices.Contains(o.kernels, f) {
		return
	}
	aliases, old := opt.NewAliases(f), *f
	var enclosing *ir.Value
	opt.RewriteLoops(f, func(loop *ir.Value) func(*ir.Rewriter) {
		if enclosing != nil && enclosing.Body().Defines(loop) || !o.isWorthThreads(loop) {
			return nil
		}
		enclosing = loop
		captures := capturesOf(loop)
		kernel := c.Module.NewFunc(fmt.Sprintf("%s.kernel%d", f.Name, len(o.kernels)), ir.TypesOf(loop.Results)...)
		kernel.Site, kernel.DisjointParams = loop.Site, areDisjoint(loop, captures.passed, aliases)
		buildKernel(kernel, &old, loop, captures)
		o.kernels = append(o.kernels, kernel)
		launch := launchExit{kernel: len(c.Module.Funcs) - 1, params: len(kernel.Body.Params), types: kernel.Results}
		for _, carried := range loop.Carried() {
			launch.reductions = append(launch.reductions, carried.Reduction())
		}
		code := o.exits.add(launch)
		return func(r *ir.Rewriter) {
			args := r.MapAll(slices.Concat(loop.Args[:2], captures.passed))
			work := estimateWork(r, loop, loop)
			partial := r.If(r.Lt(work, r.Float(ir.F64, o.launchWork)),
				func() []*ir.Value { return r.Call(kernel, args...) },
				func() []*ir.Value { return r.EmitCall(ir.OpExit, kernel.Results, code, nil, append(args, work)...) })
			for k, result := range loop.Results {
				r.Bind(result, r.Binary(launch.reductions[k], partial[k], r.Map(loop.Initial()[k])))
			}
		}
	})
}

func (o *outliner) isWorthThreads(loop *ir.Value) bool {
	isLonger := func(inner *ir.Value) bool { return inner.IsParallel() && opt.MaxTrips(inner) > fewTrips }
	return loop.IsParallel() && mostWork(loop) >= o.launchWork && (opt.MaxTrips(loop) > fewTrips || loop.Body().Find(isLonger) == nil)
}

func ownWork(v *ir.Value) float64 {
	switch v.Op {
	case ir.OpMath:
		return mathWork
	case ir.OpCall:
		return guessedTrips * float64(v.Callee().Body.Size())
	default:
		return 1
	}
}

// mostWork bounds the operations that v runs. A `loop` or a call has no bound.
func mostWork(v *ir.Value) float64 {
	const endless = 1e18
	work := ownWork(v)
	for _, block := range v.Blocks {
		for _, inner := range block.Values {
			work += mostWork(inner)
		}
	}
	switch v.Op {
	case ir.OpFor:
		return min(work*float64(opt.MaxTrips(v)), endless)
	case ir.OpLoop, ir.OpCall:
		return endless
	default:
		return work
	}
}

// estimateWork emits, before the launched loop, about how many operations the construct v in it will run.
func estimateWork(r *ir.Rewriter, v, launched *ir.Value) *ir.Value {
	fixed, work := 1.0, r.Zero(ir.F64)
	for _, block := range v.Blocks {
		for _, inner := range block.Values {
			if fixed += ownWork(inner); len(inner.Blocks) > 0 {
				work = r.Add(work, estimateWork(r, inner, launched))
			}
		}
	}
	work = r.Add(work, r.Float(ir.F64, fixed))
	switch {
	case !v.IsLoop():
		return work
	case v.Op == ir.OpLoop || slices.ContainsFunc(v.Args[:2], launched.Body().Defines):
		return r.Mul(work, r.Float(ir.F64, guessedTrips))
	}
	trips := r.Sub(r.Convert(ir.F64, r.Map(v.Args[1])), r.Convert(ir.F64, r.Map(v.Args[0])))
	return r.Mul(work, r.Greater(trips, r.Zero(ir.F64)))
}

// captures are the outer values that a loop uses. Those that say how indices relate to extents are
// computed again in the kernel, where later passes can see through them.
type captures struct {
	passed, recomputed []*ir.Value
}

func capturesOf(loop *ir.Value) captures {
	var c captures
	seen := map[*ir.Value]bool{}
	var capture func(v *ir.Value)
	capture = func(v *ir.Value) {
		if seen[v] || loop.Body().Defines(v) {
			return
		}
		seen[v] = true
		isIndexing := v.Type == ir.I32 || v.Type == ir.Bool
		if v.IsConst() || v.Op == ir.OpView || v.Op.IsPure() && isIndexing && !v.Args[0].Type.IsFloat() {
			for _, arg := range v.Args {
				capture(arg)
			}
			c.recomputed = append(c.recomputed, v)
		} else {
			c.passed = append(c.passed, v)
		}
	}
	capture(loop.Args[0])
	capture(loop.Args[1])
	for v := range loop.Body().All() {
		for _, arg := range v.Args {
			capture(arg)
		}
	}
	return c
}

func areDisjoint(loop *ir.Value, passed []*ir.Value, aliases *opt.Aliases) bool {
	effects := opt.EffectsOf(loop.Body())
	isBuffer := func(v *ir.Value) bool { return v.Type.Kind == ir.KindBuffer }
	for i, x := range passed {
		if isBuffer(x) && effects.MayWrite(x, aliases) &&
			slices.ContainsFunc(slices.Concat(passed[:i], passed[i+1:]), func(y *ir.Value) bool { return isBuffer(y) && aliases.May(x, y) }) {
			return false
		}
	}
	return true
}

func buildKernel(kernel, host *ir.Func, loop *ir.Value, c captures) {
	r := ir.NewRewriter(ir.NewBuilder(kernel), host)
	lo, hi := r.Param(ir.I32), r.Param(ir.I32)
	for _, v := range c.passed {
		r.Bind(v, r.BoundedParam(v.Type, v.Range))
	}
	for _, v := range c.recomputed {
		r.Visit(v)
	}
	r.Site = loop.Site
	identities := make([]*ir.Value, len(loop.Results))
	for k, carried := range loop.Carried() {
		identities[k] = r.Const(carried.Type, ir.Identity(carried.Reduction(), carried.Type))
	}
	// The range lies within the loop's own bounds; saying so keeps what is known about the counter.
	counter := ir.CounterOf(loop, r.Max(lo, r.Map(loop.Args[0])), r.Min(hi, r.Map(loop.Args[1])))
	r.Finish(r.CopyFor(loop, counter, identities)...)
}
