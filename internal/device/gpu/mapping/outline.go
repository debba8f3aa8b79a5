package mapping

import (
	"errors"
	"fmt"
	"slices"

	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/opt"
)

// These keep the vendors' compilers within seconds, and within their limits on nesting.
const (
	mostValues = 20_000
	mostDepth  = 120
)

// outlined is a loop as a function of what it captures. Its body holds pure values and the loop, in that order.
type outlined struct {
	*ir.Func
	args []*ir.Value
	// By parameter: whether it may be written, whether no other is the same memory, and whether nothing writes its memory.
	written, alone, constant []bool
}

func (o *outlined) loop() *ir.Value {
	return o.Body.Find(func(v *ir.Value) bool { return v.Op == ir.OpFor })
}

func outline(host *ir.Func, aliases *opt.Aliases, loop *ir.Value) (*outlined, error) {
	o := &outlined{Func: &ir.Func{Site: loop.Site, Results: ir.TypesOf(loop.Results)}}
	r := ir.NewRewriter(ir.NewBuilder(o.Func), host)
	capture := func(v *ir.Value) {
		for _, x := range v.Args {
			if !loop.Body().Defines(x) {
				o.capture(r, x)
			}
		}
	}
	capture(&ir.Value{Args: loop.Args[:2]})
	for v := range loop.Body().All() {
		capture(v)
	}
	in := inliner{}
	r.Site, r.Rule = loop.Site, in.rule(r, nil)
	counter := ir.CounterOf(loop, r.Map(loop.Args[0]), r.Map(loop.Args[1]))
	if isTeam(loop) {
		r.Each(r.Int(1), ir.Parallel, func(*ir.Value) { r.CopyFor(loop, counter, nil) }) // the only block
		r.Finish()
	} else {
		r.Finish(r.CopyFor(loop, counter, identities(r.Builder, loop))...)
	}
	ir.RemoveDead(o.Func)
	if in.problem != nil {
		return nil, in.problem
	}
	if o.loop() == nil {
		return nil, errors.New("it does nothing")
	}
	o.findWrites(aliases)
	return o, nil
}

// capture makes a parameter of a value. Views are rebuilt, and so are offsets, which show how indices relate to extents.
func (o *outlined) capture(r *ir.Rewriter, v *ir.Value) {
	switch {
	case r.Map(v) != nil:
	case v.IsConst(), v.Op == ir.OpView, v.Op == ir.OpAdd && v.Type == ir.I32 && v.Args[1].IsConst():
		for _, arg := range v.Args {
			o.capture(r, arg)
		}
		r.Copy(v)
	default:
		o.args = append(o.args, v)
		r.Bind(v, r.BoundedParam(v.Type, v.Range))
	}
}

func (o *outlined) findWrites(aliases *opt.Aliases) {
	changed := map[*ir.Value]bool{}
	for v := range o.Body.All() {
		if v.Op == ir.OpStore || v.Op == ir.OpAtomic {
			changed[v.Buffer()] = true
		} else if v.Op != ir.OpView {
			for _, arg := range v.Args {
				changed[arg] = true // a buffer that is passed on is lost from sight
			}
		}
	}
	for _, param := range o.Body.Params {
		o.written = append(o.written, param.IsBuffer() && changed[param])
	}
	for k, x := range o.args {
		alone, constant := x.IsBuffer(), x.IsBuffer() && !o.written[k]
		for other, y := range o.args {
			if other != k && x.IsBuffer() && y.IsBuffer() && aliases.May(x, y) {
				alone, constant = false, constant && !o.written[other]
			}
		}
		o.alone, o.constant = append(o.alone, alone), append(o.constant, constant)
	}
}

// isConstant reports whether nothing changes a buffer during a launch.
func (o *outlined) isConstant(buffer *ir.Value) bool {
	k := slices.Index(o.Body.Params, buffer)
	return k >= 0 && o.constant[k]
}

// inliner copies the functions that a loop calls into it, and notes what a GPU cannot do.
type inliner struct{ problem error }

func (in *inliner) rule(r *ir.Rewriter, active []*ir.Func) func(*ir.Value) bool {
	return func(v *ir.Value) bool {
		switch {
		case v.Op == ir.OpResolve, v.Op == ir.OpHandle:
			in.problem = errors.New("it reaches arrays through a cell array or an object")
		case r.Func.NumValues() > mostValues, r.Block().Depth > mostDepth:
			in.problem = errors.New("it is too large")
		case v.Op != ir.OpCall:
		case slices.Contains(active, v.Callee()):
			in.problem = fmt.Errorf("`%s` calls itself", v.Callee().Name)
		case v.Callee().Shared:
			in.problem = fmt.Errorf("`%s` is laid out for a processor's caches", v.Callee().Name)
		case in.problem == nil:
			callee := ir.NewRewriter(r.Builder, v.Callee())
			callee.Rule = in.rule(callee, append(active, v.Callee()))
			r.BindAll(v.Results, callee.Inline(v.Callee().Body, r.MapAll(v.Args)...))
			return true
		}
		return false
	}
}
