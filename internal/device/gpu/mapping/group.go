package mapping

import (
	"math"
	"slices"

	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/opt"
)

// guessedWidth stands for the length of an inner loop that nothing bounds.
const guessedWidth = 32

// together emits a point that the threads of a block run in step. All hold the same values. Whatever writes to memory
// is a section between two barriers, which the threads either share or leave to the first of them.
type together struct {
	*thread
	shares, unfit bool
	// neighbourly counts the accesses that the shared loops spread well over the threads.
	neighbourly int
}

// group emits a variant in which a block runs whole points. It reports false if the variant does not apply.
func (t *thread) group() bool {
	g := &together{thread: t}
	t.variant.Strides, t.variant.Points, t.sizes[sizeItems] = true, 1, t.sizes[sizePoints]
	extents := t.points.extents(t.Rewriter)
	decode := t.decoder(extents, inOrder(t.points))
	t.Rule = g.rule
	t.eachItem(t.Block, t.Blocks, func(item *ir.Value) {
		t.point(item, func() { t.setAll(t.totals, t.points.run(t.Rewriter, decode(item), t.getAll(t.totals))) })
	})
	t.storeResults(t.getAll(t.totals))
	_, flat := t.points.mostNeighbourly()
	t.variant.Preferred = g.neighbourly > flat || t.kernel.Meets
	return g.shares && !g.unfit
}

func inOrder(n nest) []int {
	order := make([]int, len(n))
	for d := range order {
		order[d] = d
	}
	return order
}

func (g *together) rule(v *ir.Value) bool {
	switch {
	case v.Op == ir.OpAlloc:
		g.allocateForBlock(v)
	case isTeam(v):
		g.team(v)
	case g.variant.Form == Group && isWorthSharing(v) && g.share(v):
	case g.isForOne(v):
		g.leaveToFirst(v)
	default:
		return g.inOrder(g.Rewriter, v)
	}
	return true
}

func writes(v *ir.Value) bool { return holdsOp(v, ir.OpStore, ir.OpAtomic) }

// isForOne reports whether an operation writes, has no work to share, and hands on nothing but numbers.
func (g *together) isForOne(v *ir.Value) bool {
	return writes(v) && !hasBarrier(v) && (g.variant.Form == Team || !holds(v, isWorthSharing)) && !slices.ContainsFunc(v.Results, (*ir.Value).IsBuffer) &&
		!slices.ContainsFunc(v.Blocks, func(b *ir.Block) bool {
			return b.Find(func(x *ir.Value) bool { return x.Op == ir.OpBreak && x.Owner != v && !b.Defines(x.Owner) }) != nil
		})
}

// section emits code in which each thread goes its own way. If it may fail, body sets a variable to the rank of what
// it is about to run, and the whole block leaves the point after the lowest failure.
func (g *together) section(v *ir.Value, body func(rank *ir.Value)) {
	if writes(v) {
		g.meet()
	}
	rank := g.Var(ir.I32)
	g.Rule = g.alone(g.Rewriter)
	g.untilFailure(func() { body(rank) })
	if g.Rule = g.rule; writes(v) {
		g.meet()
	}
	if !holdsOp(v, ir.OpCheck) {
		return
	}
	g.unfit = g.unfit || g.variant.Form == Team // which need not be made of whole warps
	none := g.Int(math.MaxInt32)
	own := g.Select(g.hasFailed(), g.Get(rank), none)
	lowest := g.reduce([]ir.Op{ir.OpMin}, []*ir.Value{own})[0]
	g.When(g.Ne(lowest, none), func() {
		g.Set(g.words[0], g.Select(g.Eq(own, lowest), g.Get(g.words[0]), g.Int(0)))
		g.Break(g.stop)
	})
}

func (g *together) leaveToFirst(v *ir.Value) {
	views := g.slots(v.Results, 1)
	g.section(v, func(*ir.Value) {
		g.When(g.Eq(g.Thread, g.Int(0)), func() {
			if g.Visit(v); g.Reachable() {
				g.storeSlots(views, g.Int(0), g.MapAll(v.Results))
			}
		})
	})
	g.BindAll(v.Results, g.loadSlots(views, g.Int(0), v.Results))
}

// share spreads the iterations of a parallel nest over the threads. It reports false if a loop inside does that better.
func (g *together) share(loop *ir.Value) bool {
	n := nestOf(loop, rectangularIn(loop), g.from.isConstant)
	// The count must fit an i32, which the host sees to if it knows the bounds.
	isCountable := func() bool {
		return n.mostPoints() <= mostItems || !slices.ContainsFunc(n, func(v *ir.Value) bool { return !g.hasFixedBounds(v) }) ||
			len(n) == 1 && loop.Args[0].Range.Min >= 0
	}
	for len(n) > 1 && !isCountable() {
		n = n[:len(n)-1]
	}
	_, own := n.mostNeighbourly()
	if n.body().Find(func(v *ir.Value) bool { return isWorthSharing(v) && neighbourly(v) > own }) != nil {
		return false
	}
	g.shares, g.neighbourly = true, g.neighbourly+own
	g.sizes[sizeWidth] = g.Max(g.sizes[sizeWidth], g.width(n))
	var totals []*ir.Value
	for _, identity := range identities(g.Builder, loop) {
		totals = append(totals, g.Var(identity.Type))
		g.Set(totals[len(totals)-1], identity)
	}
	g.section(loop, func(rank *ir.Value) { g.spread(n, rank, totals) })
	ops := ir.CounterOf(loop, nil, nil).Reductions
	g.BindAll(loop.Results, g.combine(ops, g.reduce(ops, g.getAll(totals)), g.MapAll(loop.Initial())))
	return true
}

// spread gives each thread every so many iterations, in a counted loop that the vendors' compilers unroll.
func (g *together) spread(n nest, rank *ir.Value, totals []*ir.Value) {
	count, decode := g.trips(n[0]), func(i *ir.Value) []*ir.Value { return []*ir.Value{i} }
	if len(n) > 1 {
		count, decode = g.count(n), g.decoder(n.extents(g.Rewriter), inOrder(n))
	}
	last := g.Convert(ir.I32, g.Sub(g.AddInt(count, -1), g.Convert(ir.I64, g.Thread)))
	rounds := g.Select(g.Lt(last, g.Int(0)), g.Int(0), g.AddInt(g.Div(last, g.Threads), 1))
	g.Each(rounds, ir.Serial, func(round *ir.Value) {
		i := g.Add(g.Mul(round, g.Threads), g.Thread)
		g.Set(rank, i)
		g.setAll(totals, n.run(g.Rewriter, decode(i), g.getAll(totals)))
	})
}

// width emits about how many iterations a nest has. It is exact if the bounds are fixed.
func (g *together) width(n nest) *ir.Value {
	width := g.wide(1)
	for _, loop := range n {
		lo, hi := loop.Args[0], loop.Args[1]
		if g.hasFixedBounds(loop) {
			width = g.times(width, g.trips(loop))
			continue
		}
		if k := slices.Index(hi.Args, lo); hi.Op == ir.OpAdd && k >= 0 {
			hi = hi.Args[1-k]
		}
		most := g.Max(g.upperBound(hi, 0), g.wide(1))
		width = g.times(width, g.Select(g.Lt(most, g.wide(mostItems/2)), g.Min(most, g.wide(blockThreads)), g.wide(guessedWidth)))
	}
	return width
}

// team makes the threads of the block those of a threads loop.
func (g *together) team(loop *ir.Value) {
	n := nest(loop.ThreadNest())
	if g.shares || !opt.WaitsTogether(loop) || holdsOp(loop, ir.OpCheck) ||
		slices.ContainsFunc(n, func(v *ir.Value) bool { return !g.hasFixedBounds(v) }) ||
		n.body().Find(isTeam) != nil {
		g.unfit = true
		return
	}
	g.shares, g.sizes[sizeWidth] = true, g.count(n)
	g.meet()
	g.Rule = g.alone(g.Rewriter)
	n.run(g.Rewriter, g.decoder(n.extents(g.Rewriter), inOrder(n))(g.Thread), nil)
	g.Rule = g.rule
	g.meet()
}
