package cpu

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/opt"
)

// queuePlan lets the launches of the entry function wait in a queue, and empties it before host code
// touches memory that they may use. A nil plan launches at once.
type queuePlan struct {
	drainCode int64
	drains    map[*ir.Value]bool // the operations that the queue must be empty for
	waiting   *ir.Value          // variable: whether the queue holds a launch
}

func planQueue(f *ir.Func, loops []*ir.Value, exits *exitTable) *queuePlan {
	holdsLaunch, repeats := map[*ir.Value]bool{}, len(loops) > 1
	var written []*ir.Value
	for _, loop := range loops {
		written = append(written, opt.EffectsOf(loop.Body()).Written...)
		for block := loop.Block; block.Owner != nil; block = block.Parent {
			holdsLaunch[block.Owner], repeats = true, repeats || block.Owner.IsLoop()
		}
	}
	if !repeats {
		return nil
	}
	aliases := opt.NewAliases(f)
	// Any buffer but a parameter, even a callee's own, may be in the recycled memory of one that a waiting launch uses.
	isConstant := func(buffer *ir.Value) bool {
		return buffer.Op == ir.OpParam && buffer.Block == f.Body && !slices.ContainsFunc(written, func(w *ir.Value) bool { return aliases.May(w, buffer) })
	}
	mustWait := func(v *ir.Value) bool {
		return v.IsAccess() && (v.Op != ir.OpLoad || !isConstant(v.Buffer())) || v.Op == ir.OpCall
	}
	q := &queuePlan{drainCode: exits.add(drainExit{}), drains: map[*ir.Value]bool{}}
	var visit func(block *ir.Block)
	visit = func(block *ir.Block) {
		for _, v := range block.Values {
			switch {
			case slices.Contains(loops, v):
			case holdsLaunch[v]:
				for _, inner := range v.Blocks {
					visit(inner)
				}
			default:
				q.drains[v] = v.Holds(mustWait)
			}
		}
	}
	visit(f.Body)
	return q
}

// before emits what must precede an old operation.
func (q *queuePlan) before(r *ir.Rewriter, v *ir.Value) {
	if q == nil {
		return
	}
	if q.waiting == nil {
		q.waiting = r.Var(ir.Bool)
	}
	if q.drains[v] {
		r.IfRare(r.Get(q.waiting), func() []*ir.Value { return r.EmitCall(ir.OpExit, nil, q.drainCode, nil) }, nil)
		r.Set(q.waiting, r.Bool(false))
	}
}

func (q *queuePlan) isWaiting(r *ir.Rewriter) *ir.Value {
	if q == nil {
		return r.Bool(false)
	}
	return r.Get(q.waiting)
}

func (q *queuePlan) setWaiting(r *ir.Rewriter, waiting *ir.Value) {
	if q != nil {
		r.Set(q.waiting, waiting)
	}
}
