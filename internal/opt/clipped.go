package opt

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/ir"
)

// UnclipWindows gives a short window that is cut off at the edges, as in max(0, j-r)..min(n-1, j+r), its whole length
// in every iteration of the loop that moves it, and a test instead. Those iterations can then run in step.
func UnclipWindows(_ *Context, f *ir.Func) {
	affines := Affines{}
	RewriteLoops(f, func(loop *ir.Value) func(*ir.Rewriter) {
		lo, hi, length := unclipped(loop, affines)
		if lo.clip == nil && hi.clip == nil || !movesWithRow(loop, lo.free, affines) {
			return nil
		}
		return func(r *ir.Rewriter) {
			whole := ir.CounterOf(loop, r.Int(0), r.Int(int(length)))
			r.BindAll(loop.Results, r.For(whole, r.MapAll(loop.Initial()), func(offset *ir.Value, carried []*ir.Value) []*ir.Value {
				i, isInside := r.Add(lo.free.Emit(r, ir.I32), offset), r.Bool(true)
				if lo.clip != nil {
					isInside = r.Le(lo.clip.Emit(r, ir.I32), i)
				}
				if hi.clip != nil {
					isInside = r.And(isInside, r.Lt(i, hi.clip.Emit(r, ir.I32)))
				}
				return r.If(isInside, func() []*ir.Value { return r.Inline(loop.Body(), append([]*ir.Value{i}, carried...)...) },
					func() []*ir.Value { return carried })
			}))
		}
	})
}

// edge is a bound of a loop: what it is away from the borders, and what it never passes, if anything.
type edge struct {
	free Affine
	clip *Affine
}

func edgeOf(bound *ir.Value, clipping ir.Op, affines Affines) edge {
	base, offset := ir.SplitConstant(bound)
	if base == nil || base.Op != clipping {
		return edge{free: affines.Of(bound)}
	}
	free, clip := base.Args[0], base.Args[1]
	if free.Block.Depth < clip.Block.Depth {
		free, clip = clip, free
	}
	limit := affines.Of(clip).plusConstant(offset)
	if !fitsInt32(affines.Of(clip)) || !fitsInt32(affines.Of(free)) || !fitsInt32(limit) {
		return edge{free: affines.Of(bound)}
	}
	return edge{affines.Of(free).plusConstant(offset), &limit}
}

// unclipped returns the edges and the whole length of a short window, and otherwise zeros.
func unclipped(loop *ir.Value, affines Affines) (lo, hi edge, length int64) {
	const longest = 129
	if loop.Op != ir.OpFor || loop.IsThreads() {
		return edge{}, edge{}, 0
	}
	lo, hi = edgeOf(loop.Args[0], ir.OpMax, affines), edgeOf(loop.Args[1], ir.OpMin, affines)
	gap := hi.free.Plus(lo.free, -1)
	if len(gap.Terms) > 0 || gap.Constant < 1 || gap.Constant > longest || !fitsInt32(lo.free) || !fitsInt32(hi.free) {
		return edge{}, edge{}, 0
	}
	return lo, hi, gap.Constant
}

// movesWithRow reports whether the start of a window takes one step for each of the nearest long loop around it.
func movesWithRow(window *ir.Value, start Affine, affines Affines) bool {
	for block := window.Block; block.Owner != nil; block = block.Parent {
		if loop := block.Owner; loop.Op == ir.OpFor && MaxTrips(loop) > maxUnrolledTrips {
			if _, _, length := unclipped(loop, affines); length == 0 {
				return slices.Contains(start.Terms, Term{loop.Index(), 1})
			}
		}
	}
	return false
}
