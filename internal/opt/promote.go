package opt

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/ir"
)

// Promote turns variables into SSA values. Each construct gains a result, and each loop a carried
// value, for every outer variable that it assigns.
func Promote(_ *Context, f *ir.Func) {
	if !Contains(f, ir.OpVar) {
		ir.RemoveDead(f) // which would count as uses
		return
	}
	p := promoter{assigned: map[*ir.Value][]*ir.Value{}}
	for v := range f.Body.All() {
		if v.Op == ir.OpSet {
			p.noteAssignment(v)
		}
	}
	ir.Rewrite(f, p.rewrite)
}

// promoter keeps the current value of a variable as the rewriter's copy of it.
type promoter struct {
	assigned map[*ir.Value][]*ir.Value // by construct
}

func (p *promoter) noteAssignment(set *ir.Value) {
	variable := set.Args[0]
	for block := set.Block; block != variable.Block; block = block.Parent {
		if slices.Contains(p.assigned[block.Owner], variable) {
			return
		}
		p.assigned[block.Owner] = append(p.assigned[block.Owner], variable)
	}
}

func (p *promoter) rewrite(r *ir.Rewriter, v *ir.Value) bool {
	switch v.Op {
	case ir.OpVar:
		r.Bind(v, r.Zero(v.Type))
	case ir.OpGet:
		r.Bind(v, r.Map(v.Args[0]))
	case ir.OpSet:
		r.Bind(v.Args[0], r.Map(v.Args[1]))
	case ir.OpBreak:
		r.Break(r.Map(v.Owner), r.MapAll(slices.Concat(v.Args, p.assigned[v.Owner]))...)
	default:
		if len(p.assigned[v]) == 0 {
			return false
		}
		r.BindAll(slices.Concat(v.Results, p.assigned[v]), p.thread(r, v))
	}
	return true
}

// thread copies a construct with the variables that it assigns after its own values.
func (p *promoter) thread(r *ir.Rewriter, v *ir.Value) []*ir.Value {
	variables := p.assigned[v]
	before := r.MapAll(variables)
	run := func(block *ir.Block, values []*ir.Value) []*ir.Value {
		r.BindAll(slices.Concat(block.Params, variables), values)
		return append(r.Inline(block), r.MapAll(variables)...)
	}
	switch v.Op {
	case ir.OpIf:
		side := func(k int) ir.Body { return func() []*ir.Value { return run(v.Blocks[k], before) } }
		return r.IfLike(v, r.Map(v.Args[0]), side(0), side(1))
	case ir.OpScope:
		return r.Scope(ir.TypesOf(slices.Concat(v.Results, variables)), func(scope *ir.Value) []*ir.Value {
			r.Bind(v, scope)
			return run(v.Body(), before)
		})
	case ir.OpFor:
		counter := ir.CounterOf(v, r.Map(v.Args[0]), r.Map(v.Args[1]))
		counter.Reductions = append(counter.Reductions, make([]ir.Op, len(variables))...)
		return r.For(counter, append(r.MapAll(v.Initial()), before...), func(i *ir.Value, carried []*ir.Value) []*ir.Value {
			return run(v.Body(), append([]*ir.Value{i}, carried...))
		})
	default:
		r.Loop(append(r.MapAll(v.Initial()), before...), func(carried []*ir.Value) []*ir.Value { return run(v.Body(), carried) })
		return nil
	}
}
