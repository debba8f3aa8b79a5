package cpu

import (
	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/opt"
)

// flattenViews gives every access one index. An element's offset fits an i32, so the wrapping sums are exact.
func flattenViews(_ *opt.Context, f *ir.Func) {
	if f.Body.Find(func(v *ir.Value) bool { return v.Op == ir.OpView && len(v.Extents()) != 1 }) == nil {
		return
	}
	ir.Rewrite(f, func(r *ir.Rewriter, v *ir.Value) bool {
		if !v.IsAccess() {
			return false
		}
		place := r.MapPlace(v)
		offset := r.Int(0)
		for d, index := range place.Indices {
			offset = r.Add(r.Mul(offset, place.View.Extents()[d]), index)
		}
		place.View, place.Indices = r.View(place.View.Args[0], r.Product(place.View.Extents())), []*ir.Value{offset}
		r.CopyAccess(v, place)
		return true
	})
}

// maxStackBytes bounds one array in a frame.
const maxStackBytes = 16 << 10

// allocateOnStack moves small arrays that are only ever indexed into the frame.
func allocateOnStack(_ *opt.Context, f *ir.Func) {
	small := map[*ir.Value]int64{}
	for v := range f.Body.All() {
		if bytes, ok := opt.MostBytes(v); ok && bytes <= maxStackBytes {
			small[v] = bytes
		}
		for _, arg := range v.Args {
			if v.Op != ir.OpView && len(small) > 0 {
				delete(small, arg)
			}
		}
	}
	if len(small) == 0 {
		return
	}
	ir.Rewrite(f, func(r *ir.Rewriter, v *ir.Value) bool {
		bytes, ok := small[v]
		if !ok {
			return false
		}
		buffer := r.Emit(ir.OpStack, v.Type, bytes, nil)
		if r.Bind(v, buffer); v.Int != 0 {
			opt.Clear(r.Builder, ir.Parallel, buffer, r.MapAll(v.Args))
		}
		return true
	})
}

// pollWork is how many operations may run between two polls: a few hundredths of a second.
const pollWork = 1 << 27

// insertPolls makes long loops and recursive functions notice an interrupt.
func insertPolls(_ *opt.Context, f *ir.Func) {
	for v := range f.Body.All() {
		if v.Op == ir.OpLoop || v.Op == ir.OpFor && (mostWork(v) > pollWork || v.Body().Find(isExit) != nil) {
			for _, block := range pollingBlocks(v) {
				f.Insert(block, 0, ir.OpPoll)
			}
		}
	}
	if opt.Contains(f, ir.OpCall) {
		f.Insert(f.Body, 0, ir.OpPoll)
	}
}

// pollingBlocks returns where a long loop polls: in its body, or in the branches that alone make it long.
func pollingBlocks(loop *ir.Value) []*ir.Block {
	var branches []*ir.Block
	rest := 0.0
	for _, v := range loop.Body().Values {
		if v.Op == ir.OpIf && v.Blocks[0].Find((*ir.Value).IsLoop) != nil && len(v.Blocks[1].Values) == 0 {
			branches = append(branches, v.Blocks[0])
		} else {
			rest += mostWork(v)
		}
	}
	if loop.Op == ir.OpLoop || loop.Body().Find(isExit) != nil || (rest+1)*float64(opt.MaxTrips(loop)) > pollWork {
		return []*ir.Block{loop.Body()}
	}
	return branches
}

func isExit(v *ir.Value) bool { return v.Op == ir.OpExit || v.Op == ir.OpService || v.Op == ir.OpAlloc }
