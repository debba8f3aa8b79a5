package vectorize

import (
	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/opt"
)

// A parallel loop around the vectorised one may run several iterations at once. In a product of matrices, or a table of
// distances, they then share their loads. In a transposition their accesses form squares.

// PartBands names the switch of this part of Choose.
const PartBands = "bands"

// bandHeight is how many iterations share their loads, registers permitting.
const bandHeight = 4

// band is a plan to jam a loop.
type band struct {
	height     int
	reductions []ir.Op
}

// planBands returns the band around each chosen loop that gains from one. The other loops must still be parallel.
func (ch *chooser) planBands(block *ir.Block, bands map[*ir.Value]band) {
	for _, v := range block.Values {
		if !ch.chosen[v] {
			for _, inner := range v.Blocks {
				ch.planBands(inner, bands)
			}
			continue
		}
		// The further out a loop is, the further away is the cache that what it shares would come from.
		var best *ir.Value
		var height int
		for outer := v.Block.Owner; outer != nil && outer.Op == ir.OpFor; outer = outer.Block.Owner {
			if own := ch.heightOf(outer, v); own > 1 && opt.MaxTrips(outer) >= int64(own) {
				best, height = outer, own
			}
		}
		if best != nil {
			bands[best] = band{height, ir.CounterOf(best, nil, nil).Reductions}
		}
	}
}

// heightOf returns how many iterations of an outer loop should run at once around the lanes of another.
func (ch *chooser) heightOf(outer, lanes *ir.Value) int {
	const largestNest, largestSquare = 96, 40
	if !outer.IsParallel() || outer.Body().Size() > largestNest || !opt.CanJam(outer) {
		return 1
	}
	across, along := analyse(outer, true), analyse(lanes, true)
	transposes := func(v *ir.Value) bool {
		return v.IsAccess() && v.Block == lanes.Body() && v.View().Type.Elem.Size() >= 4 &&
			across.of(v.Indices()[0]) == linear(1) && isFarApart(along.of(v.Indices()[0])) && movesByRows(v.Indices()[0], lanes)
	}
	if outer.Body().Size() <= largestSquare && lanes.Body().Find(transposes) != nil {
		return ch.lanes()
	}
	// Sharing pays in the loop of a sum, or where a loop between the two makes the shared operand a whole matrix.
	isShared := func(v *ir.Value) bool {
		around, between := v.Block.Owner, lanes.Block.Owner
		return v.Op == ir.OpLoad && across.of(v) == uniform && along.of(v) != uniform && around.Op == ir.OpFor &&
			(len(around.Results) > 0 || between != outer && !between.IsParallel() && follows(v.Indices()[0], between))
	}
	shared := lanes.Body().Find(isShared)
	if shared == nil {
		return 1
	}
	const light = 24
	switch body := shared.Block; {
	case body.Size() > light || body.Find(func(v *ir.Value) bool { return v.Op == ir.OpMath || v.IsLoop() }) != nil:
		return 1
	case len(body.Owner.Results) > 2:
		return bandHeight / 2
	}
	return bandHeight
}

// movesByRows reports whether an index is a multiple of a loop's counter, plus what does not change with it.
func movesByRows(index, loop *ir.Value) bool {
	moving, _ := opt.Affines{}.Of(index).Split(loop.Body())
	return len(moving.Terms) == 1 && follows(moving.Terms[0].Atom, loop)
}

func jamBands(c *opt.Context, f *ir.Func, bands map[*ir.Value]band) {
	opt.RewriteLoops(f, func(loop *ir.Value) func(*ir.Rewriter) {
		b, ok := bands[loop]
		if !ok {
			return nil
		}
		c.Remark(loop.Site, "%d iterations at once", b.height)
		return func(r *ir.Rewriter) { opt.Jam(r, loop, b.height, b.reductions) }
	})
}
