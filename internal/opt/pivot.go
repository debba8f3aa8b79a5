package opt

import (
	"math"
	"slices"

	"github.com/blazar-lang/blazar/internal/ir"
)

// SplitAtPivots handles a loop whose iterations are independent but for one, which writes what all the
// others read, as row k does in d[i,j] = min(d[i,j], d[i,k] + d[k,j]). Which one that is, only the run
// knows. The iterations before it, the pivot, and those after it become three parallel loops in a row.
func SplitAtPivots(c *Context, f *ir.Func) {
	d := NewDependences(f)
	RewriteLoops(f, func(loop *ir.Value) func(*ir.Rewriter) {
		if loop.Op != ir.OpFor || loop.Schedule() != ir.Auto || len(loop.Carried()) > 0 || MaxTrips(loop) <= maxUnrolledTrips ||
			loop.Args[0].Range.Max == math.MaxInt32 {
			return nil
		}
		effects := EffectsOf(loop.Body())
		pivot := d.findPivot(loop, effects)
		if pivot == nil || obstacle(c, loop, d, effects.Written) != "" {
			return nil
		}
		return func(r *ir.Rewriter) {
			lo, hi := r.Map(loop.Args[0]), r.Map(loop.Args[1])
			at := r.Max(lo, r.Min(r.Map(pivot), r.AddInt(r.Max(hi, r.AddInt(lo, 1)), -1)))
			r.For(ir.Counter{Lo: r.Int(0), Hi: r.Int(3), Schedule: ir.Serial}, nil, func(part *ir.Value, _ []*ir.Value) []*ir.Value {
				pick := func(before, own, after *ir.Value) *ir.Value {
					return r.Select(r.Eq(part, r.Int(0)), before, r.Select(r.Eq(part, r.Int(1)), own, after))
				}
				next := r.AddInt(at, 1)
				return r.CopyFor(loop, ir.Counter{Lo: r.Max(lo, pick(lo, at, next)), Hi: r.Min(hi, pick(at, next, hi)), Schedule: ir.Parallel}, nil)
			})
		}
	})
}

// findPivot returns the one invariant index at which all conflicts of a loop happen, or nil.
func (d Dependences) findPivot(loop *ir.Value, effects Effects) *ir.Value {
	if effects.isVast() {
		return nil
	}
	var pivot *ir.Value
	for _, write := range effects.Accesses {
		for others := effects.Accesses; write.Op != ir.OpLoad; {
			read := d.conflict(loop, write, others)
			if read == nil {
				break
			}
			dimension := slices.Index(write.Indices(), loop.Index())
			if read.Op != ir.OpLoad || read.View() != write.View() || loop.Body().Defines(read.View()) || dimension < 0 {
				return nil
			}
			index := read.Indices()[dimension]
			if loop.Body().Defines(index) || pivot != nil && pivot != index {
				return nil
			}
			pivot, others = index, others[slices.Index(others, read)+1:]
		}
	}
	return pivot
}
