package vectorize

import (
	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/opt"
)

// UnrollRows prepares the inner loops in which each lane walks along its own row, as in a recurrence or a
// sum over the last axis. Unrolled by the length of a register, their accesses form squares.
func (t Target) UnrollRows(_ *opt.Context, f *ir.Func) {
	var lanes *shapes
	affines := opt.Affines{}
	opt.RewriteLoops(f, func(loop *ir.Value) func(*ir.Rewriter) {
		if loop.IsParallel() && loop.Body().Find((*ir.Value).IsLoop) != nil {
			lanes = analyse(loop, false)
		}
		if lanes == nil || !lanes.loop.Body().Defines(loop) || lanes.divergent[loop] || lanes.ordered || loop.Body().Find(func(v *ir.Value) bool {
			return v.IsAccess() && v.Block == loop.Body() && v.Predicate().IsTrue() && t.walksRow(lanes, v, affines)
		}) == nil {
			return nil
		}
		return func(r *ir.Rewriter) {
			lo, hi, n := r.Map(loop.Args[0]), r.Map(loop.Args[1]), t.lanes()
			trips := countTrips(r.Builder, lo, hi)
			blocks := ir.Counter{Lo: r.Int(0), Hi: r.Convert(ir.I32, r.Div(trips, r.IntOf(ir.I64, int64(n)))), Schedule: ir.Serial}
			carried := r.For(blocks, r.MapAll(loop.Initial()), func(block *ir.Value, carried []*ir.Value) []*ir.Value {
				for k := 0; k < n && r.Reachable(); k++ {
					carried = r.Inline(loop.Body(), append([]*ir.Value{r.AddInt(r.Add(lo, r.MulInt(block, n)), k)}, carried...)...)
				}
				return carried
			})
			r.BindAll(loop.Results, r.CopyFor(loop, ir.CounterOf(loop, r.Add(lo, r.MulInt(blocks.Hi, n)), hi), carried))
		}
	})
}

// walksRow reports whether an access takes consecutive elements in the rounds of a short innermost loop,
// at places that lie far apart from lane to lane.
func (t Target) walksRow(s *shapes, access *ir.Value, affines opt.Affines) bool {
	const maxUnrolledSize = 400
	loop := access.Block.Owner
	if loop == s.loop || loop.Op != ir.OpFor || access.Op == ir.OpAtomic || !isFarApart(s.of(access.Indices()[0])) || s.divergent[loop] {
		return false
	}
	moving, _ := affines.Of(access.Indices()[0]).Split(loop.Body())
	return len(moving.Terms) == 1 && moving.Terms[0].Atom == loop.Index() && moving.Terms[0].Factor*moving.Terms[0].Factor == 1 &&
		opt.MaxTrips(loop) >= int64(t.lanes()) && loop.Body().Size()*t.lanes() <= maxUnrolledSize &&
		loop.Body().Find(func(v *ir.Value) bool { return len(v.Blocks) > 0 }) == nil
}
