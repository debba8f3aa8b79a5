package opt

import (
	"math"
	"slices"

	"github.com/blazar-lang/blazar/internal/ir"
)

// Counters puts loops in the form that the other passes expect. A window such as i-1..i+1 counts from
// zero, which shows its length, and an integer that only steps along is computed from the counter.
func Counters(_ *Context, f *ir.Func) {
	const deepest = 4
	for range deepest {
		if !simplifyCounters(f) {
			return
		}
	}
}

// simplifyCounters reports whether an inner loop has lost a carried value, which may show the step of an outer one.
func simplifyCounters(f *ir.Func) (mayShowMore bool) {
	affines, uses := Affines{}, UseCounts(f)
	RewriteLoops(f, func(loop *ir.Value) func(*ir.Rewriter) {
		if loop.Op != ir.OpFor {
			return nil
		}
		length, isWindow := windowLength(loop, affines)
		steps := make([]*Affine, len(loop.Carried()))
		for k := range steps {
			steps[k] = stepOf(loop, k, affines)
		}
		// Such a value is overwritten with the same in every iteration.
		isOnlySet := func(carried *ir.Value) bool {
			end := loop.Body().End
			return uses[carried.ID] == 0 && end.Op == ir.OpYield && !loop.Body().Defines(end.Args[slices.Index(loop.Carried(), carried)])
		}
		losesValue := slices.ContainsFunc(steps, func(s *Affine) bool { return s != nil }) || slices.ContainsFunc(loop.Carried(), isOnlySet)
		if !isWindow && !losesValue {
			return nil
		}
		mayShowMore = mayShowMore || losesValue && isInLoop(loop)
		return func(r *ir.Rewriter) {
			lo, hi, initial := r.Map(loop.Args[0]), r.Map(loop.Args[1]), r.MapAll(loop.Initial())
			counter, shift := ir.CounterOf(loop, lo, hi), r.Int(0)
			if isWindow {
				counter, shift = ir.CounterOf(loop, r.Int(0), length.Emit(r, ir.I32)), lo
			}
			stepped := func(values []*ir.Value, count *ir.Value) []*ir.Value {
				for k, step := range steps {
					if step != nil {
						values[k] = r.Add(initial[k], r.Mul(count, step.Emit(r, ir.I32)))
					}
				}
				return values
			}
			results := r.For(counter, initial, func(i *ir.Value, carried []*ir.Value) []*ir.Value {
				return r.Inline(loop.Body(), append([]*ir.Value{r.Add(i, shift)}, stepped(carried, r.Sub(i, counter.Lo))...)...)
			})
			r.BindAll(loop.Results, stepped(results, r.Sub(r.Max(hi, lo), lo)))
			for k, carried := range loop.Carried() {
				if isOnlySet(carried) {
					r.Bind(loop.Results[k], r.Select(r.Lt(lo, hi), r.Map(loop.Body().End.Args[k]), initial[k]))
				}
			}
		}
	})
	return mayShowMore
}

// windowLength returns hi - lo if both bounds move with an outer counter and the difference does not.
func windowLength(loop *ir.Value, affines Affines) (Affine, bool) {
	lo, hi := affines.Of(loop.Args[0]), affines.Of(loop.Args[1])
	length := hi.Plus(lo, -1)
	isCounter := func(t Term) bool { return t.Atom.CountedBy() != nil }
	moves := slices.ContainsFunc(lo.Terms, isCounter) && !slices.ContainsFunc(length.Terms, isCounter) ||
		len(lo.Terms) > 0 && len(length.Terms) == 0
	return length, moves && fitsInt32(lo) && fitsInt32(hi) && fitsInt32(length)
}

func fitsInt32(a Affine) bool { return a.Range().Within(math.MinInt32, math.MaxInt32) }

// stepOf returns the invariant amount by which each iteration advances a carried value, or nil.
func stepOf(loop *ir.Value, k int, affines Affines) *Affine {
	carried, end := loop.Carried()[k], loop.Body().End
	if carried.Type != ir.I32 || end.Op != ir.OpYield {
		return nil
	}
	varying, step := affines.Of(end.Args[k]).Plus(atomOf(carried), -1).Split(loop.Body())
	if len(varying.Terms) > 0 {
		return nil
	}
	return &step
}

// RewriteLoops replaces each loop for which plan returns an emitter. If there is none, f is not copied.
func RewriteLoops(f *ir.Func, plan func(loop *ir.Value) func(*ir.Rewriter)) {
	emitters := map[*ir.Value]func(*ir.Rewriter){}
	for v := range f.Body.All() {
		if v.IsLoop() {
			if emit := plan(v); emit != nil {
				emitters[v] = emit
			}
		}
	}
	if len(emitters) == 0 {
		return
	}
	ir.Rewrite(f, func(r *ir.Rewriter, v *ir.Value) bool {
		if !v.IsLoop() || emitters[v] == nil {
			return false
		}
		emitters[v](r)
		return true
	})
}
