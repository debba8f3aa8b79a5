package vectorize

import (
	"math"
	"slices"

	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/opt"
)

// Choose picks, in each nest, the parallel loop whose iterations make the cheapest lanes. It leaves
// only that loop parallel, and a loop over channels directly inside it. Views must be flat.
// It returns how many iterations of f's outermost loops run at once, at most.
func (t Target) Choose(c *opt.Context, f *ir.Func) (together int) {
	ch := chooser{Target: t, dependences: opt.NewDependences(f), rejected: map[*ir.Value]string{}, chosen: map[*ir.Value]bool{}}
	ch.cheapest(f.Body)
	bands := map[*ir.Value]band{}
	if c.Enabled(PartBands) {
		ch.planBands(f.Body, bands)
	}
	ch.settle(c, f.Body, nil)
	together = 1
	for _, v := range f.Body.Values {
		if together = max(together, bands[v].height); v.IsParallel() {
			together = max(together, t.lanes())
		}
	}
	jamBands(c, f, bands)
	return together
}

type chooser struct {
	Target
	dependences opt.Dependences
	// squares and groups are those of the loop that is being weighed.
	groups   map[*ir.Value]*group
	squares  map[*ir.Value]*square
	chosen   map[*ir.Value]bool
	rejected map[*ir.Value]string
}

// Rough costs, in issue slots.
const (
	mathCost       = 20
	divideCost     = 4
	atomicCost     = 4
	shuffledCost   = 2.5
	gatherLaneCost = 2.5
	storeLaneCost  = 3
	foldCost       = 8 // for each halving of a reduction's lanes
	setUpCost      = 12
	// A loop whose length differs by lane runs as long as its longest lane.
	divergenceCost = 1.6
	// A loop under a test of the data runs for all lanes if one passes, and often few do.
	sparsenessCost = 3
	// Vectors must promise this gain, since the estimate ignores the cache.
	worthwhileGain = 1.25
	// An array for each lane must promise more over vectors along one array, whose short loops are then spelt out.
	privateGain = 2
)

// Guesses at the lengths of loops: over an array, and over anything else, such as a window.
const (
	longTrips  = 256
	shortTrips = 12
)

func guessTrips(loop *ir.Value) float64 {
	switch {
	case loop.Op == ir.OpLoop:
		return shortTrips
	case opt.MaxTrips(loop) <= longTrips || loop.Args[0].Range.Min >= 0:
		return float64(min(opt.MaxTrips(loop), longTrips))
	default:
		return shortTrips
	}
}

func operationCost(v *ir.Value) float64 {
	switch v.Op {
	case ir.OpMath:
		return mathCost
	case ir.OpDiv, ir.OpRem, ir.OpSqrt:
		return divideCost
	case ir.OpAtomic:
		return atomicCost
	default:
		return 1
	}
}

// cheapest returns the cost of a block when each nest in it is run in the best way.
func (ch *chooser) cheapest(block *ir.Block) float64 {
	total := 0.0
	for _, v := range block.Values {
		cost := operationCost(v)
		for _, inner := range v.Blocks {
			cost += ch.cheapest(inner)
		}
		if v.IsLoop() {
			cost *= guessTrips(v)
		}
		if v.IsParallel() && !isChannelLoop(v, opt.MaxChannels) {
			cost = ch.weigh(v, cost)
		}
		total += cost
	}
	return total
}

// weigh decides between vectorising a loop and the given cost of not doing so, and returns the lower.
func (ch *chooser) weigh(loop *ir.Value, otherwise float64) float64 {
	s := analyse(loop, true)
	if reason := s.obstacle(); reason != "" {
		ch.rejected[loop] = reason
		return otherwise
	}
	lanes := float64(ch.lanes())
	ch.squares, ch.groups = ch.findSquares(s, ch.dependences), groupChannels(s, ch.dependences)
	cost := math.Ceil(guessTrips(loop)/lanes)*(1+ch.vectorCost(s, loop.Body())) + setUpCost + foldCost*math.Log2(lanes)*float64(len(loop.Carried()))
	margin := worthwhileGain
	if guessTrips(loop) <= shortTrips && s.sumsGathered() {
		margin = sparsenessCost
	}
	if loop.Body().Find(func(v *ir.Value) bool { return ch.chosen[v] }) != nil {
		if margin = 1; s.privateBytes() > 0 {
			margin = privateGain
		}
	}
	if cost*margin >= otherwise {
		ch.rejected[loop] = "it is too short, or its accesses too scattered, to gain"
		return otherwise
	}
	ch.chosen[loop] = true
	return cost
}

func (ch *chooser) vectorCost(s *shapes, block *ir.Block) float64 {
	total := 0.0
	for _, v := range block.Values {
		cost := operationCost(v)
		switch {
		case v.IsAccess():
			cost = ch.accessCost(s, v)
		case block == s.loop.Body() && !isChannelLoop(v, opt.MaxChannels) && flattensDeep(v):
			cost = ch.vectorCost(analyse(v, true), v.Body())
		case v.Type.Bits() == 64 && s.of(v).varying:
			cost *= 2
		default:
			for _, inner := range v.Blocks {
				cost += ch.vectorCost(s, inner)
			}
		}
		if v.IsLoop() {
			cost *= guessTrips(v)
		}
		if v.Op == ir.OpFor && s.divergent[v] {
			cost *= divergenceCost
		}
		if v.Op == ir.OpIf && s.divergent[v] && guardsParallelLoop(v) && opt.ComesFromMemory(v.Args[0]) {
			cost *= sparsenessCost
		}
		total += cost
	}
	return total
}

func guardsParallelLoop(branch *ir.Value) bool {
	return slices.ContainsFunc(branch.Blocks, func(side *ir.Block) bool {
		return side.Find(func(v *ir.Value) bool { return v.IsParallel() && opt.MaxTrips(v) > shortTrips }) != nil
	})
}

func (ch *chooser) accessCost(s *shapes, access *ir.Value) float64 {
	lanes, index := float64(ch.lanes()), s.of(access.Indices()[0])
	switch {
	case access.Op == ir.OpAtomic:
		return lanes * atomicCost
	case s.isPrivate(access) && index != uniform:
		return lanes * storeLaneCost
	case !index.varying && index.stride >= -1 && index.stride <= 1:
		return 1
	case access.Op == ir.OpLoad && ch.groups[access] != nil && len(ch.groups[access].channels) == 1:
		return shuffledCost + float64(ch.groups[access].stride) // whose loads no other channel shares
	case isInterleaved(index) && (index.stride > 0 || access.Op == ir.OpLoad):
		return shuffledCost
	case ch.squares[access] != nil, ch.walksRow(s, access, opt.Affines{}):
		return 1 + math.Log2(lanes) // a load, and a shuffle in each round of a transposition
	case access.Op == ir.OpLoad:
		return lanes * gatherLaneCost
	default:
		return lanes * storeLaneCost
	}
}

// settle makes serial the parallel loops that were not chosen, and says why where no other was.
func (ch *chooser) settle(c *opt.Context, block *ir.Block, vectorised *ir.Value) {
	for _, v := range block.Values {
		inner := vectorised
		switch {
		case v.Op != ir.OpFor:
		case vectorised == nil && ch.chosen[v]:
			inner = v
		case vectorised != nil && block == vectorised.Body() && (isChannelLoop(v, opt.MaxChannels) || flattensDeep(v)):
		default:
			if reason := ch.rejected[v]; reason != "" && vectorised == nil && v.Body().Find(func(x *ir.Value) bool { return ch.chosen[x] }) == nil {
				c.Remark(v.Site, "not vectorised: %s", reason)
			}
			v.MakeSerial()
		}
		for _, nested := range v.Blocks {
			ch.settle(c, nested, inner)
		}
	}
}

// obstacle says why the loop cannot be vectorised, or "" if it can.
func (s *shapes) obstacle() string {
	differsByLane := func(x *ir.Value) bool {
		return (x.IsBuffer() || x.Type.Kind == ir.KindView) && s.of(x) != uniform
	}
	tooLarge := s.inInterior && s.privateBytes() > maxPrivateBytes // once chosen, unrolling may have copied the arrays
	for v := range s.loop.Body().All() {
		switch v.Op {
		case ir.OpCall:
			return opt.Quote(v) + " calls a recursive function"
		case ir.OpExit:
			return "a loop inside it runs on threads"
		}
		if v.Op == ir.OpAlloc || v.Op == ir.OpHandle || v.Op == ir.OpStack && tooLarge || v.Op == ir.OpAtomic && s.isPrivate(v) {
			return opt.Quote(v) + " needs memory for each iteration"
		}
		for _, x := range append([]*ir.Value{v}, v.Results...) {
			if differsByLane(x) {
				return opt.Quote(v) + " picks a different array in each iteration"
			}
		}
	}
	return ""
}

// sumsGathered reports whether the loop reduces scattered elements, as that of a sparse row does. Gathers gain too little
// to pay for folding the lanes of a short one.
func (s *shapes) sumsGathered() bool {
	return len(s.loop.Carried()) > 0 && s.loop.Body().Find(func(v *ir.Value) bool { return v.Op == ir.OpLoad && s.of(v.Indices()[0]).varying }) != nil
}
