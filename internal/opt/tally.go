package opt

import (
	"cmp"
	"math"
	"slices"

	"github.com/blazar-lang/blazar/internal/ir"
)

// CountInInts turns a sum of ones and zeros in floats, as in sum(x > t), into a count. That is exact, and takes half the
// registers of a sum in f64.
func CountInInts(_ *Context, f *ir.Func) {
	uses := UseCounts(f)
	RewriteLoops(f, func(loop *ir.Value) func(*ir.Rewriter) {
		if !loop.IsParallel() || loop.Body().End.Op != ir.OpYield || MaxTrips(loop) > math.MaxInt32 {
			return nil
		}
		tests := make([]*ir.Value, len(loop.Carried()))
		for k, carried := range loop.Carried() {
			if next := loop.Body().End.Args[k]; next.Op == ir.OpAdd && next.Type == ir.F64 && next.Uses(carried) && uses[carried.ID] == 1 && uses[next.ID] == 1 {
				tests[k] = countedTest(next.Args[1-slices.Index(next.Args, carried)])
			}
		}
		if cmp.Or(tests...) == nil {
			return nil
		}
		return func(r *ir.Rewriter) { emitCounting(r, loop, tests) }
	})
}

// countedTest returns the condition under which a term is 1, if it is otherwise 0.
func countedTest(term *ir.Value) *ir.Value {
	if term.Op != ir.OpSelect || !term.Args[1].IsConst() || !term.Args[2].IsConst() || term.Args[1].Float() != 1 || term.Args[2].Int != 0 {
		return nil
	}
	return term.Args[0]
}

func emitCounting(r *ir.Rewriter, loop *ir.Value, tests []*ir.Value) {
	counter, totals := ir.CounterOf(loop, r.Map(loop.Args[0]), r.Map(loop.Args[1])), r.MapAll(loop.Initial())
	own := len(tests)
	counter.Reductions = append(counter.Reductions, slices.Repeat([]ir.Op{ir.OpAdd}, own)...)
	results := r.For(counter, slices.Concat(totals, slices.Repeat([]*ir.Value{r.Int(0)}, own)), func(i *ir.Value, carried []*ir.Value) []*ir.Value {
		next := append(r.Inline(loop.Body(), append([]*ir.Value{i}, carried[:own]...)...), carried[own:]...)
		for k, test := range tests {
			if test != nil {
				next[own+k] = r.Select(r.Map(test), r.AddInt(carried[own+k], 1), carried[own+k])
			}
		}
		return next
	})
	for k, test := range tests {
		if test != nil {
			// Without any term, a start of -0 stays that.
			results[k] = r.Select(r.Lt(counter.Lo, counter.Hi), r.Add(totals[k], r.Convert(ir.F64, results[own+k])), totals[k])
		}
	}
	r.BindAll(loop.Results, results[:own])
}
