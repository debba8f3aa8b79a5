package cpu

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/ir"
)

// rootsPerSkip keeps the lists of roots linear in all: for so many of them, one later operation of the block has none.
const rootsPerSkip = 32

// collects reports whether an operation may add arrays to the heap, and so first frees the dead ones.
func collects(v *ir.Value) bool {
	return v.Op == ir.OpAlloc || v.Op == ir.OpService || v.Op == ir.OpCall && slices.ContainsFunc(v.Results, (*ir.Value).IsBuffer)
}

// liveBuffers returns, for each operation of f that collects, the buffers made in f, or if asked for passed to it,
// that may be used at or after it. Native code has no other roots, so any other array of this activation is garbage there.
// Where very many are live, it leaves out some operations, which must then free nothing.
func liveBuffers(f *ir.Func, withParams bool) map[*ir.Value][]*ir.Value {
	live := map[*ir.Value][]*ir.Value{}
	if f.Body.Find(collects) == nil {
		return live
	}
	// Positions count operations in the order of the text. An operation ends with the last one inside it.
	start, end := make([]int, f.NumValues()), make([]int, f.NumValues())
	position := 0
	for v := range f.Body.All() {
		position++
		start[v.ID], end[v.ID] = position, position
		if v == v.Block.End && v.Block.Owner != nil {
			end[v.Block.Owner.ID] = position
		}
	}
	lastUse := make([]int, f.NumValues())
	for v := range f.Body.All() {
		for _, used := range v.Args {
			if used.Op == ir.OpView {
				used = used.Args[0]
			}
			if !used.IsBuffer() {
				continue
			}
			last := start[v.ID]
			for block := v.Block; block != used.Block; block = block.Parent {
				if block.Owner.IsLoop() {
					last = end[block.Owner.ID]
				}
			}
			lastUse[used.ID] = max(lastUse[used.ID], last)
		}
	}

	var visit func(block *ir.Block, visible []*ir.Value)
	visit = func(block *ir.Block, visible []*ir.Value) {
		define := func(values ...*ir.Value) {
			for _, v := range values {
				if lastUse[v.ID] > 0 && !v.IsConst() {
					visible = append(visible, v)
				}
			}
		}
		if block.Owner != nil || withParams {
			define(block.Params...)
		}
		skips := 0
		for _, v := range block.Values {
			if collects(v) && skips > 0 {
				skips--
			} else if collects(v) {
				var still []*ir.Value
				for _, buffer := range visible {
					if lastUse[buffer.ID] >= start[v.ID] {
						still = append(still, buffer)
					}
				}
				live[v], visible, skips = still, still[:len(still):len(still)], len(still)/rootsPerSkip
			}
			for _, inner := range v.Blocks {
				visit(inner, visible[:len(visible):len(visible)])
			}
			define(v)
			define(v.Results...)
		}
	}
	visit(f.Body, nil)
	return live
}
