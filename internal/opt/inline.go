package opt

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/source"
)

const (
	// inlineBudget bounds the operations that inlining adds to one function, since a tree of calls can
	// grow exponentially.
	inlineBudget = 50_000
	// A recursive function up to this size is inlined into itself, which saves most of its calls.
	selfInlineSize  = 24
	selfInlineDepth = 3
)

// Inline replaces calls by the bodies of their functions, and drops the functions that nothing calls any more.
func Inline(c *Context, f *ir.Func) {
	if len(c.Module.Funcs) == 1 && len(callees(f)) == 0 {
		return
	}
	in := inliner{into: f, budget: inlineBudget, recursive: map[*ir.Func]bool{}, own: *f}
	for _, g := range reachable(f) {
		in.recursive[g] = slices.ContainsFunc(callees(g), func(h *ir.Func) bool { return slices.Contains(reachable(h), g) })
	}
	isolated := isIsolated(f)
	// A recursive call may pass one buffer twice.
	f.DisjointParams = f.DisjointParams && !in.recursive[f]
	ir.Rewrite(f, func(r *ir.Rewriter, v *ir.Value) bool { return in.rewrite(r, v, 0) })
	f.Isolated = isolated
	if f == c.Module.Funcs[0] {
		c.Module.Funcs = reachable(f)
	}
}

type inliner struct {
	into      *ir.Func
	own       ir.Func // the function as it was before this pass
	budget    int
	recursive map[*ir.Func]bool
}

func (in *inliner) rewrite(r *ir.Rewriter, call *ir.Value, depth int) bool {
	if call.Op != ir.OpCall {
		return false
	}
	callee := call.Callee()
	if callee == in.into {
		callee = &in.own
		if depth++; depth > selfInlineDepth || callee.Body.Size() > selfInlineSize {
			return false
		}
	} else if in.recursive[callee] || callee.Shared || in.budget < 0 {
		return false
	}
	in.budget -= callee.Body.Size()
	sites := siteExtender{caller: r.Site, extended: map[*source.Site]*source.Site{}}
	inner := ir.NewRewriter(r.Builder, callee)
	inner.Rule = func(v *ir.Value) bool {
		if depth == 0 {
			inner.Site = sites.extend(v.Site)
		}
		return in.rewrite(inner, v, depth)
	}
	r.BindAll(call.Results, inner.Inline(callee.Body, r.MapAll(call.Args)...))
	return true
}

// siteExtender puts a call at the end of the call chains of an inlined body.
type siteExtender struct {
	caller   *source.Site
	extended map[*source.Site]*source.Site
}

func (s siteExtender) extend(site *source.Site) *source.Site {
	if site == nil {
		return s.caller
	}
	if s.extended[site] == nil {
		s.extended[site] = &source.Site{Span: site.Span, Function: site.Function, Caller: s.extend(site.Caller)}
	}
	return s.extended[site]
}

func callees(f *ir.Func) []*ir.Func {
	var called []*ir.Func
	for v := range f.Body.All() {
		if v.Op == ir.OpCall && !slices.Contains(called, v.Callee()) {
			called = append(called, v.Callee())
		}
	}
	return called
}

// reachable returns f, then the functions that it may come to call.
func reachable(f *ir.Func) []*ir.Func {
	found := []*ir.Func{f}
	for i := 0; i < len(found); i++ {
		for _, g := range callees(found[i]) {
			if !slices.Contains(found, g) {
				found = append(found, g)
			}
		}
	}
	return found
}

func isIsolated(f *ir.Func) bool {
	reachesOut := func(v *ir.Value) bool {
		return v.Op == ir.OpService || v.Op == ir.OpResolve || v.Op == ir.OpHandle || v.Op == ir.OpBarrier
	}
	return !slices.ContainsFunc(f.Body.Params, func(p *ir.Value) bool { return p.Type.Kind == ir.KindBuffer }) &&
		!slices.ContainsFunc(reachable(f), func(g *ir.Func) bool { return g.Body.Find(reachesOut) != nil })
}
