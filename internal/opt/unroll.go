package opt

import "github.com/blazar-lang/blazar/internal/ir"

const (
	maxUnrolledTrips = 32
	// maxUnrolledSize bounds the operations of an unrolled nest, and so the time to compile it.
	maxUnrolledSize = 700
	// MaxChannels is the largest extent that is treated as the channels of a pixel.
	MaxChannels = 4
	// mathSize is about what an elementary function expands to.
	mathSize = 20
)

// Unroll replaces short loops of constant length by copies of their bodies. It leaves the parallel
// loops that a device may want to spread over lanes or threads.
func Unroll(c *Context, f *ir.Func) {
	if f.Body.Find(isUnrollable) == nil {
		return
	}
	ir.Rewrite(f, func(r *ir.Rewriter, loop *ir.Value) bool {
		if loop.Op != ir.OpFor {
			return false
		}
		lo, hi := r.Map(loop.Args[0]), r.Map(loop.Args[1])
		if !lo.IsConst() || !hi.IsConst() || !worthUnrolling(loop, hi.Int-lo.Int) {
			return false
		}
		if hi.Int-lo.Int > 1 {
			c.Remark(loop.Site, "unrolled")
		}
		r.BindAll(loop.Results, unrollInRuns(r, loop, int(lo.Int), int(hi.Int)))
		return true
	})
}

// UnrollLoop emits the iterations lo to hi of an old loop one after another, and returns its results.
func UnrollLoop(r *ir.Rewriter, loop *ir.Value, lo, hi int, carried []*ir.Value) []*ir.Value {
	for i := lo; i < hi && r.Reachable(); i++ {
		carried = r.Inline(loop.Body(), append([]*ir.Value{r.Int(i)}, carried...)...)
	}
	return carried
}

// unrollInRuns is UnrollLoop, but sums the taps of a large filter in short runs. In one chain each would wait for the last.
func unrollInRuns(r *ir.Rewriter, loop *ir.Value, lo, hi int) []*ir.Value {
	const longestRun = 7
	totals := r.MapAll(loop.Initial())
	if !isLongSum(loop, hi-lo) {
		return UnrollLoop(r, loop, lo, hi, totals)
	}
	runs, t := (hi-lo+longestRun-1)/longestRun, totals[0].Type
	for run := 0; run < runs && r.Reachable(); run++ {
		start := []*ir.Value{r.Const(t, ir.Identity(ir.OpAdd, t))}
		if sum := UnrollLoop(r, loop, lo+(hi-lo)*run/runs, lo+(hi-lo)*(run+1)/runs, start); r.Reachable() {
			totals[0] = r.Add(totals[0], sum[0])
		}
	}
	return totals
}

// isLongSum reports whether a loop of so many rounds is one sum of many weighted floats, or the innermost part of one.
func isLongSum(loop *ir.Value, trips int) bool {
	const fewestTrips, fewestTerms, tapLoads = 5, 28, 2
	isHeavy := func(v *ir.Value) bool {
		return v.Op == ir.OpMath || v.Op == ir.OpLoop || v.Op == ir.OpFor && MaxTrips(v) > 1
	}
	if !loop.IsParallel() || len(loop.Results) != 1 || !loop.Results[0].Type.IsFloat() || loop.Carried()[0].Reduction() != ir.OpAdd ||
		trips < fewestTrips || loop.Body().Find(isHeavy) != nil || len(EffectsOf(loop.Body()).Accesses) > tapLoads {
		return false
	}
	if outer := loop.Block.Owner; outer != nil && InnerReduction(outer) == loop {
		return int64(trips)*MaxTrips(outer) >= fewestTerms
	}
	return trips >= fewestTerms
}

// Trips returns the constant length of a `for`, if it has one.
func Trips(loop *ir.Value) (int64, bool) {
	lo, hi := loop.Args[0], loop.Args[1]
	return hi.Int - lo.Int, lo.IsConst() && hi.IsConst()
}

// MaxTrips bounds the length of a `for`.
func MaxTrips(loop *ir.Value) int64 { return max(0, loop.Args[1].Range.Max-loop.Args[0].Range.Min) }

func isUnrollable(v *ir.Value) bool {
	if v.Op != ir.OpFor {
		return false
	}
	trips, constant := Trips(v)
	return constant && worthUnrolling(v, trips)
}

func worthUnrolling(loop *ir.Value, trips int64) bool {
	switch {
	case loop.Schedule() == ir.Threads:
		return false
	case trips <= 1:
		return true
	case trips > maxUnrolledTrips:
		return false
	case loop.IsParallel() && len(loop.Carried()) == 0:
		if outer := loop.Block.Owner; trips > MaxChannels || outer != nil && outer.IsParallel() {
			return false
		}
	}
	return trips*unrolledSize(loop.Body()) <= maxUnrolledSize
}

// unrolledSize counts operations with every inner loop unrolled. A long or unbounded one exceeds any budget.
func unrolledSize(block *ir.Block) int64 {
	var size int64
	for _, v := range block.Values {
		copies := int64(1)
		switch v.Op {
		case ir.OpMath:
			size += mathSize
		case ir.OpFor:
			copies = MaxTrips(v)
		case ir.OpLoop, ir.OpService, ir.OpExit:
			return maxUnrolledSize
		}
		for _, inner := range v.Blocks {
			size += copies * unrolledSize(inner)
		}
		if size++; size > maxUnrolledSize || copies > maxUnrolledTrips {
			return maxUnrolledSize
		}
	}
	return size
}
