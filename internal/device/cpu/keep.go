package cpu

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/opt"
)

const (
	// scratchBytes is the room for one array. A larger one takes far longer to fill than to allocate. The odd number
	// of cache lines keeps the starts of the arrays in different sets of a cache.
	scratchBytes = 128<<10 + 7*cacheLine
	// mostScratch bounds the arrays in one frame. Only the pages that are used take memory.
	mostScratch = 32
)

// keepScratch puts a temporary array of a loop or a kernel in the frame whenever it turns out to be small. Asking Go for
// one would take as long as a thousand operations.
func keepScratch(c *opt.Context, f *ir.Func) {
	if !opt.Contains(f, ir.OpAlloc) {
		return
	}
	isCalled, mayLaunch := c.IsCalled(f), !slices.ContainsFunc(c.Module.Funcs[1:], opt.ReachesOut)
	scratch := slices.DeleteFunc(slices.Collect(f.Body.All()), func(v *ir.Value) bool {
		return v.Op != ir.OpAlloc || v.Int != 0 || !isCalled && !isInLoop(v) || !staysInBlock(v, mayLaunch)
	})
	if len(scratch) == 0 || opt.IsRecursive(f) {
		return
	}
	slices.SortStableFunc(scratch, func(x, y *ir.Value) int { return y.Block.Depth - x.Block.Depth })
	scratch = scratch[:min(len(scratch), mostScratch)]
	ir.Rewrite(f, func(r *ir.Rewriter, v *ir.Value) bool {
		if v.Op != ir.OpAlloc || !slices.Contains(scratch, v) {
			return false
		}
		extents, room := r.MapAll(v.Args), r.IntOf(ir.I64, int64(scratchBytes/v.Type.Elem.Size()))
		fits, count := r.Bool(true), r.IntOf(ir.I64, 1)
		for _, extent := range extents {
			count = r.Mul(count, r.Convert(ir.I64, extent)) // it wraps only once it has not fitted
			fits = r.And(fits, r.And(r.Le(r.Int(0), extent), r.Le(count, room)))
		}
		r.Bind(v, r.IfRare(r.Not(fits),
			func() []*ir.Value { return []*ir.Value{r.Alloc(v.Type.Elem, false, extents...)} },
			func() []*ir.Value { return []*ir.Value{r.Emit(ir.OpStack, v.Type, scratchBytes, nil)} })[0])
		return true
	})
}

func isInLoop(v *ir.Value) bool {
	owner := v.Block.Owner
	return owner != nil && (owner.IsLoop() || isInLoop(owner))
}

// staysInBlock reports whether a buffer is only indexed, or lent to functions that cannot keep it. MayLaunch says that no kernel can.
func staysInBlock(buffer *ir.Value, mayLaunch bool) bool {
	indexing := []ir.Op{ir.OpView, ir.OpRead, ir.OpWrite, ir.OpGather, ir.OpPrefetch, ir.OpBitcast}
	escapes := buffer.Block.Find(func(v *ir.Value) bool {
		switch {
		case !v.Uses(buffer), slices.Contains(indexing, v.Op):
			return false
		case v.Op == ir.OpCall:
			return slices.ContainsFunc(v.Results, (*ir.Value).IsBuffer) || opt.ReachesOut(v.Callee())
		}
		return !mayLaunch || v.Op != ir.OpExit || v.Int < 0 // which is to a guest
	})
	return escapes == nil
}
