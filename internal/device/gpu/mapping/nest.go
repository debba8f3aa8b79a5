package mapping

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/opt"
)

const (
	// huge is where counts saturate. The product of two fits an int64.
	huge = 1 << 31
	// channels is the longest loop that goes through the parts of one pixel.
	channels = 4
	// fewestShared is the fewest iterations that the threads of a block share.
	fewestShared = 16
)

// nest is parallel loops, outermost first, each of which holds the next and otherwise only what may be done again for
// each point. All carry the same reductions.
type nest []*ir.Value

// nestOf finds the nest that a loop starts. An inner loop joins if admits says so. Loads of constant buffers may be repeated.
func nestOf(loop *ir.Value, admits, isConstant func(*ir.Value) bool) nest {
	n := nest{loop}
	for {
		outer := n[len(n)-1]
		var inner *ir.Value
		for _, v := range outer.Body().Values {
			switch {
			case inner != nil && slices.ContainsFunc(inner.Results, v.Uses):
				return n
			case v.Op.IsPure(), v.Op == ir.OpPin, v.Op == ir.OpLoad && isConstant(v.Buffer()):
			case inner == nil && v.IsParallel() && !isTeam(v):
				inner = v
			default:
				return n
			}
		}
		if inner == nil || !passesReductions(outer, inner) || !admits(inner) {
			return n
		}
		n = append(n, inner)
	}
}

// rectangularIn admits the inner loops whose bounds come from outside a loop.
func rectangularIn(loop *ir.Value) func(inner *ir.Value) bool {
	return func(inner *ir.Value) bool { return !slices.ContainsFunc(inner.Args[:2], loop.Body().Defines) }
}

func never(*ir.Value) bool { return false }

func passesReductions(outer, inner *ir.Value) bool {
	end := outer.Body().End
	return end.Op == ir.OpYield && slices.Equal(inner.Initial(), outer.Carried()) && slices.Equal(end.Args, inner.Results) &&
		slices.EqualFunc(inner.Carried(), outer.Carried(), func(x, y *ir.Value) bool { return x.Reduction() == y.Reduction() })
}

func (n nest) body() *ir.Block { return n[len(n)-1].Body() }

// operations lists what one point does.
func (n nest) operations() []*ir.Value {
	var all []*ir.Value
	for _, loop := range n {
		for _, v := range loop.Body().Values {
			if !slices.Contains(n, v) {
				all = append(all, v)
			}
		}
	}
	return all
}

func (n nest) mostPoints() int64 {
	points := int64(1)
	for _, loop := range n {
		points = min(points*min(opt.MaxTrips(loop), huge), huge)
	}
	return points
}

func isWorthSharing(v *ir.Value) bool {
	return v.IsParallel() && (opt.MaxTrips(v) >= fewestShared ||
		nestOf(v, func(*ir.Value) bool { return true }, never).mostPoints() >= fewestShared)
}

// enter binds the counters, given their distances from the lower bounds, and what the loops carry.
func (n nest) enter(r *ir.Rewriter, distances, carried []*ir.Value) {
	for d, loop := range n {
		r.Bind(loop.Index(), r.PinWithin(r.Add(r.Map(loop.Args[0]), distances[d]), loop.Index().Range))
		r.BindAll(loop.Carried(), carried)
	}
}

// leave copies the end of a point, and returns what it carries on.
func (n nest) leave(r *ir.Rewriter) []*ir.Value { return r.InlineFrom(n.body(), len(n.body().Values)) }

// run copies the code of a point, and returns what it carries on.
func (n nest) run(r *ir.Rewriter, distances, carried []*ir.Value) []*ir.Value {
	n.enter(r, distances, carried)
	for _, v := range n.operations() {
		if r.Reachable() {
			r.Visit(v)
		}
	}
	return n.leave(r)
}

// extents emits the number of iterations of each loop, which are known to be few enough.
func (n nest) extents(r *ir.Rewriter) []*ir.Value {
	var extents []*ir.Value
	for _, loop := range n {
		lo, hi := r.Map(loop.Args[0]), r.Map(loop.Args[1])
		extents = append(extents, r.Max(r.Sub(r.Max(hi, lo), lo), r.Int(0)))
	}
	return extents
}

// neighbourly counts the accesses inside a loop that go to neighbouring elements in neighbouring iterations.
func neighbourly(loop *ir.Value) int {
	affines, count := opt.Affines{}, 0
	var follows func(index *ir.Value, depth int) bool
	follows = func(index *ir.Value, depth int) bool {
		return slices.ContainsFunc(affines.Of(index).Terms, func(t opt.Term) bool {
			const deepest = 3
			isLimited := depth < deepest && slices.Contains([]ir.Op{ir.OpMin, ir.OpMax, ir.OpMirror, ir.OpWrap, ir.OpPin}, t.Atom.Op)
			return max(t.Factor, -t.Factor) <= channels && (t.Atom == loop.Index() || isLimited && follows(t.Atom.Args[0], depth+1))
		})
	}
	for v := range loop.Body().All() {
		if !v.IsAccess() {
			continue
		}
		for d, index := range slices.Backward(v.Indices()) {
			if follows(index, 0) {
				count++
				break
			}
			if v.View().Extents()[d].Range.Max > channels {
				break
			}
		}
	}
	return count
}

// mostNeighbourly returns the loop of the nest that suits neighbouring threads best, and how well.
func (n nest) mostNeighbourly() (best, count int) {
	best = len(n) - 1
	for d, loop := range slices.Backward(n) {
		if own := neighbourly(loop); own > count && opt.MaxTrips(loop) > channels {
			best, count = d, own
		}
	}
	return best, count
}

// order returns the loops from the one that changes most slowly among threads to the one that changes fastest.
func (n nest) order() []int {
	best, count := n.mostNeighbourly()
	var slow, fast []int
	for d, loop := range n {
		if d == best || d > best && (opt.MaxTrips(loop) <= channels || neighbourly(loop) >= count) {
			fast = append(fast, d)
		} else {
			slow = append(slow, d)
		}
	}
	return append(slow, fast...)
}
