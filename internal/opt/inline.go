package opt

import (
	"math"
	"slices"

	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/source"
)

const (
	// A function with several callers is inlined only up to this size, since a tree of calls grows exponentially.
	maxInlinedSize = 2000
	// A recursive function is inlined into itself up to this size and depth, which saves most of its calls.
	selfInlineSize  = 1000
	selfInlineDepth = 5
)

// Inline replaces calls by the bodies of their functions, and drops the functions that nothing calls any
// more. It treats the whole module when it is given the entry.
func Inline(c *Context, entry *ir.Func) {
	if entry != c.Module.Funcs[0] || len(c.Module.Funcs) == 1 && len(callees(entry)) == 0 {
		return
	}
	in := inliner{calls: map[*ir.Func]int{}, done: map[*ir.Func]bool{}, recursive: map[*ir.Func]bool{}}
	for _, f := range c.Module.Funcs {
		for v := range f.Body.All() {
			if v.Op == ir.OpCall {
				in.calls[v.Callee()]++
			}
		}
	}
	in.visit(entry)
	c.Module.Funcs = reachable(entry)
	// A recursive call may pass one buffer twice.
	entry.DisjointParams = entry.DisjointParams && !in.recursive[entry]
	for _, f := range c.Module.Funcs {
		f.Isolated = isIsolated(f)
	}
}

type inliner struct {
	calls           map[*ir.Func]int
	done, recursive map[*ir.Func]bool
	active          []*ir.Func
}

// visit inlines into f after its callees have had their turn. Every cycle of calls keeps a recursive function.
func (in *inliner) visit(f *ir.Func) {
	if in.recursive[f] = in.recursive[f] || slices.Contains(in.active, f); in.done[f] {
		return
	}
	in.done[f], in.active = true, append(in.active, f)
	called := callees(f)
	for _, g := range called {
		in.visit(g)
	}
	in.active = in.active[:len(in.active)-1]
	if own := *f; len(called) > 0 {
		ir.Rewrite(f, func(r *ir.Rewriter, v *ir.Value) bool { return in.rewrite(r, v, &own, 0) })
	}
}

// rewrite inlines a call in the function whose body used to be own's.
func (in *inliner) rewrite(r *ir.Rewriter, call *ir.Value, own *ir.Func, depth int) bool {
	if call.Op != ir.OpCall {
		return false
	}
	callee := call.Callee()
	if callee == r.Func {
		callee = own
		if depth++; depth > selfInlineDepth || !fitsSelfInlined(own, call.Callee(), depth) {
			return false
		}
	} else if in.recursive[callee] || callee.Shared || in.calls[callee] > 1 && callee.Body.Size() > maxInlinedSize && !Contains(callee, ir.OpBarrier) {
		return false
	}
	sites := siteExtender{caller: r.Site, extended: map[*source.Site]*source.Site{}}
	inner := ir.NewRewriter(r.Builder, callee)
	inner.Rule = func(v *ir.Value) bool {
		if callee != own {
			inner.Site = sites.extend(v.Site)
		}
		return callee == own && in.rewrite(inner, v, own, depth)
	}
	r.BindAll(call.Results, inner.Inline(callee.Body, r.MapAll(call.Args)...))
	return true
}

// fitsSelfInlined reports whether a small function without loops stays small with its calls of f inlined so deep.
func fitsSelfInlined(own, f *ir.Func, depth int) bool {
	calls := 0
	for v := range own.Body.All() {
		if v.IsLoop() {
			return false // its calls are not what takes the time
		}
		calls += int(ir.BoolBits(v.Op == ir.OpCall && v.Callee() == f))
	}
	return float64(own.Body.Size())*math.Pow(float64(calls), float64(depth)) <= selfInlineSize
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

// IsRecursive reports whether f may come to call itself.
func IsRecursive(f *ir.Func) bool {
	return slices.ContainsFunc(reachable(f), func(g *ir.Func) bool { return slices.Contains(callees(g), f) })
}

func isIsolated(f *ir.Func) bool {
	return !slices.ContainsFunc(f.Body.Params, (*ir.Value).IsBuffer) && !ReachesOut(f)
}

// ReachesOut reports whether a function may use a service, or memory that it is not given.
func ReachesOut(f *ir.Func) bool {
	isOutward := func(v *ir.Value) bool {
		return v.Op == ir.OpService || v.Op == ir.OpExit || v.Op == ir.OpResolve || v.Op == ir.OpHandle || v.Op == ir.OpBarrier
	}
	return slices.ContainsFunc(reachable(f), func(g *ir.Func) bool { return g.Body.Find(isOutward) != nil })
}
