package cpu

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/opt"
)

// keptElements is the most that an array may have to be kept. A larger one takes far longer to fill than to allocate.
const keptElements = 1 << 15

// keepScratch lets an allocation in a loop take the small array that it made last time, if that had the same extents and
// never left its block. Asking Go for another would take as long as a thousand operations.
func keepScratch(c *opt.Context, f *ir.Func) {
	const mostKept = 12 // each is carried through all loops around it
	scratch := slices.DeleteFunc(slices.Collect(f.Body.All()), func(v *ir.Value) bool {
		return v.Op != ir.OpAlloc || v.Int != 0 || outermostLoop(v) == nil || !staysInBlock(v)
	})
	if len(scratch) == 0 || len(scratch) > mostKept {
		return
	}
	variables := map[*ir.Value][]*ir.Value{} // by allocation: whether it has an array, the array, and its extents
	ir.Rewrite(f, func(r *ir.Rewriter, v *ir.Value) bool {
		for _, alloc := range scratch {
			if v.IsLoop() && outermostLoop(alloc) == v {
				for _, t := range append([]ir.Type{ir.Bool, alloc.Type}, ir.TypesOf(alloc.Args)...) {
					variables[alloc] = append(variables[alloc], r.Var(t))
				}
			}
		}
		if variables[v] == nil {
			return false
		}
		has, last, lastExtents := variables[v][0], variables[v][1], variables[v][2:]
		fits, extents := r.Get(has), r.MapAll(v.Args)
		for i, extent := range extents {
			fits = r.And(fits, r.Eq(extent, r.Get(lastExtents[i])))
		}
		r.Bind(v, r.IfRare(r.Not(fits), func() []*ir.Value {
			fresh, isSmall := r.Alloc(v.Type.Elem, false, extents...), r.Le(r.Product(extents), r.Int(keptElements))
			r.Set(has, isSmall)
			r.Set(last, r.Select(isSmall, fresh, r.Zero(v.Type)))
			for i, extent := range extents {
				r.Set(lastExtents[i], extent)
			}
			return []*ir.Value{fresh}
		}, func() []*ir.Value { return []*ir.Value{r.Get(last)} })[0])
		return true
	})
	opt.Promote(c, f)
}

func outermostLoop(v *ir.Value) (loop *ir.Value) {
	for block := v.Block; block.Owner != nil; block = block.Parent {
		if block.Owner.IsLoop() {
			loop = block.Owner
		}
	}
	return loop
}

// staysInBlock reports whether a buffer is only indexed, or lent to functions that cannot keep it.
func staysInBlock(buffer *ir.Value) bool {
	indexing := []ir.Op{ir.OpView, ir.OpRead, ir.OpWrite, ir.OpGather, ir.OpPrefetch, ir.OpBitcast}
	return buffer.Block.Find(func(v *ir.Value) bool {
		isLent := v.Op == ir.OpCall && !slices.ContainsFunc(v.Results, (*ir.Value).IsBuffer) && !opt.ReachesOut(v.Callee())
		return v.Uses(buffer) && !isLent && !slices.Contains(indexing, v.Op)
	}) == nil
}
