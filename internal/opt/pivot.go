package opt

import (
	"math"
	"slices"

	"github.com/blazar-lang/blazar/internal/ir"
)

// SplitAtPivots handles a loop whose iterations are independent but for one, which writes what all the
// others read, as row k does in d[i,j] = min(d[i,j], d[i,k] + d[k,j]). Which one that is, only the run
// knows. The iterations before it, the pivot, and those after it become three parallel loops in a row.
// They stay one loop if the pivot would only store what is there already.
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
			matters := r.If(r.Lt(lo, hi), func() []*ir.Value { return []*ir.Value{emitChanges(r, loop, at)} },
				func() []*ir.Value { return []*ir.Value{r.Bool(false)} })[0]
			r.Each(r.Select(matters, r.Int(3), r.Int(1)), ir.Serial, func(part *ir.Value) {
				pick := func(before, own, after *ir.Value) *ir.Value {
					return r.Select(r.Eq(part, r.Int(0)), before, r.Select(r.Eq(part, r.Int(1)), own, after))
				}
				next := r.AddInt(at, 1)
				end := pick(r.Select(matters, at, hi), next, hi)
				r.CopyFor(loop, ir.Counter{Lo: r.Max(lo, pick(lo, at, next)), Hi: r.Min(hi, end), Schedule: ir.Parallel}, nil)
			})
		}
	})
	if Contains(f, ir.OpVar) {
		Promote(c, f)
	}
}

// emitChanges tries an iteration of a loop without its stores, and returns whether any might have changed memory.
func emitChanges(r *ir.Rewriter, loop, iteration *ir.Value) *ir.Value {
	if loop.Body().Find(func(v *ir.Value) bool { return canFail(v) || v.Op == ir.OpAtomic || v.Op == ir.OpLoop }) != nil {
		return r.Bool(true)
	}
	changes, trial := r.Var(ir.Bool), r.Fork()
	trial.Rule = func(v *ir.Value) bool {
		if v.Op == ir.OpStore {
			place := trial.MapPlace(v)
			r.Set(changes, r.Or(r.Get(changes), r.And(place.Valid, differ(r.Builder, r.Load(place), trial.Map(v.Stored())))))
		}
		return v.Op == ir.OpStore
	}
	trial.Inline(loop.Body(), r.PinWithin(iteration, loop.Index().Range))
	return r.Get(changes)
}

// differ returns whether two numbers have other bits.
func differ(b *ir.Builder, x, y *ir.Value) *ir.Value {
	if t, isFloat := map[ir.Type]ir.Type{ir.F32: ir.I32, ir.F64: ir.I64}[x.Type]; isFloat {
		x, y = b.Bitcast(t, x), b.Bitcast(t, y)
	}
	return b.Ne(x, y)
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
