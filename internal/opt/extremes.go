package opt

import (
	"cmp"
	"math"
	"slices"

	"github.com/blazar-lang/blazar/internal/ir"
)

// SimplifyExtremes finds the largest or smallest of some floats with the processor's own comparison, starting from
// an infinity, instead of testing each for NaN. That all were NaN shows afterwards: the opposite extreme has
// not moved either. The largest of absolute values needs no such witness.
func SimplifyExtremes(_ *Context, f *ir.Func) {
	uses := UseCounts(f)
	RewriteLoops(f, func(loop *ir.Value) func(*ir.Rewriter) {
		if !loop.IsParallel() || loop.Body().End.Op != ir.OpYield {
			return nil
		}
		terms := make([]*ir.Value, len(loop.Carried()))
		for k, carried := range loop.Carried() {
			next := loop.Body().End.Args[k]
			if (next.Op == ir.OpMax || next.Op == ir.OpMin) && next.Type.IsFloat() && next.Uses(carried) && uses[carried.ID] == 1 && uses[next.ID] == 1 {
				terms[k] = next.Args[1-slices.Index(next.Args, carried)]
			}
		}
		if cmp.Or(terms...) == nil {
			return nil
		}
		return func(r *ir.Rewriter) { emitExtremes(r, loop, terms) }
	})
}

// extreme is a reduction that replaces, or bears witness for, the k-th of a loop.
type extreme struct {
	k  int
	op ir.Op
}

func emitExtremes(r *ir.Rewriter, loop *ir.Value, terms []*ir.Value) {
	counter, initial := ir.CounterOf(loop, r.Map(loop.Args[0]), r.Map(loop.Args[1])), r.MapAll(loop.Initial())
	start := func(e extreme) *ir.Value { return r.Const(terms[e.k].Type, ir.Identity(e.op, terms[e.k].Type)) }
	var extremes []extreme // the wanted one of each term first
	for k, term := range terms {
		switch op := loop.Carried()[k].Reduction(); {
		case term == nil:
		case op == ir.OpMin:
			extremes = append(extremes, extreme{k, ir.OpLesser}, extreme{k, ir.OpGreater})
		case term.Op == ir.OpAbs:
			extremes = append(extremes, extreme{k, ir.OpGreater})
		default:
			extremes = append(extremes, extreme{k, ir.OpGreater}, extreme{k, ir.OpLesser})
		}
	}
	own := len(terms)
	for _, e := range extremes {
		counter.Reductions, initial = append(counter.Reductions, e.op), append(initial, start(e))
	}
	results := r.For(counter, initial, func(i *ir.Value, carried []*ir.Value) []*ir.Value {
		next := r.Inline(loop.Body(), append([]*ir.Value{i}, carried[:own]...)...)
		for at, e := range extremes {
			next = append(next, r.Binary(e.op, r.Map(terms[e.k]), carried[own+at]))
		}
		return next
	})
	r.BindAll(loop.Results, results)
	for at, e := range extremes {
		if at > 0 && extremes[at-1].k == e.k {
			continue
		}
		found := results[own+at]
		isEmpty := r.Eq(found, start(e))
		if at+1 < len(extremes) && extremes[at+1].k == e.k {
			isEmpty = r.And(isEmpty, r.Eq(results[own+at+1], start(extremes[at+1])))
		}
		r.Bind(loop.Results[e.k], r.Binary(counter.Reductions[e.k], initial[e.k], r.Select(isEmpty, r.Float(found.Type, math.NaN()), found)))
	}
}
