package lower

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/quasar/syntax"
	"github.com/blazar-lang/blazar/internal/source"
)

// A profiled translation counts the calls of the user's functions exactly, and at almost no cost: a call that every
// round of a loop makes is counted by multiplying, and any other in a variable, which the passes treat as one more sum.

// countCall notes that the current function has been entered.
func (l *lowerer) countCall(fn *syntax.Function) {
	if l.Entered != nil && !fn.At.File.Library {
		l.Entered(fn)
		defer l.at(fn)()
		l.b.Emit(ir.OpCount, ir.Void, 0, nil)
	}
}

// counter is a count in some function. In the entry function it may be told apart by the call that leads there.
type counter struct{ count, through *ir.Value }

func (c counter) site() *source.Site {
	own := c.count.Site
	if c.through == nil || own.Caller == nil {
		return own
	}
	from := &source.Site{Span: own.Caller.Span, Function: own.Caller.Function, Caller: c.through.Site}
	return &source.Site{Span: own.Span, Function: own.Function, Caller: from}
}

// reportCounts replaces the counts of a module. Other functions return theirs, and the entry function hands all
// to a service, before each of its own and at its end.
func (l *lowerer) reportCounts() {
	entry, counters := l.module.Funcs[0], map[*ir.Func][]counter{}
	for _, f := range l.module.Funcs[1:] {
		counters[f] = countsBelow(f, map[*ir.Func]bool{})
	}
	for v := range entry.Body.All() {
		switch v.Op {
		case ir.OpCount:
			counters[entry] = append(counters[entry], counter{count: v})
		case ir.OpCall:
			for _, c := range counters[v.Callee()] {
				counters[entry] = append(counters[entry], counter{c.count, v})
			}
		}
	}
	if len(counters[entry]) == 0 {
		return
	}
	for _, f := range l.module.Funcs[1:] {
		f.Results = slices.Concat(f.Results, slices.Repeat([]ir.Type{ir.I64}, len(counters[f])))
	}
	l.calling.Services = append(l.calling.Services, Service{Counted: mapped(counters[entry], counter.site)})
	for _, f := range l.module.Funcs {
		(&counting{all: counters, own: counters[f], isEntry: f == entry, service: len(l.calling.Services) - 1}).rewrite(f)
	}
}

func countsBelow(f *ir.Func, seen map[*ir.Func]bool) (found []counter) {
	seen[f] = true
	for v := range f.Body.All() {
		if v.Op == ir.OpCount {
			found = append(found, counter{count: v})
		} else if v.Op == ir.OpCall && !seen[v.Callee()] {
			found = append(found, countsBelow(v.Callee(), seen)...)
		}
	}
	return found
}

// counting rewrites one function.
type counting struct {
	*ir.Rewriter
	all     map[*ir.Func][]counter
	own     []counter
	isEntry bool
	service int

	variables map[counter]*ir.Value
	// shared is a view of the sums that the threads of a block make, since these carry no variables. It may be nil.
	shared *ir.Value
	after  map[*ir.Value][]*ir.Value // counts, by the outermost loop that they leave
}

func (c *counting) rewrite(f *ir.Func) {
	old := f.Body
	c.variables, c.after = map[counter]*ir.Value{}, map[*ir.Value][]*ir.Value{}
	needsShared := false
	for v := range old.All() {
		if v.Op == ir.OpCount {
			c.after[outermostSteady(v)] = append(c.after[outermostSteady(v)], v)
		}
		needsShared = needsShared || v.Op == ir.OpCount && isInThreads(outermostSteady(v)) || v.Op == ir.OpCall && isInThreads(v)
	}
	c.Rewriter, _ = ir.Reopen(f)
	c.Rule = c.visit
	for _, each := range c.own {
		c.variables[each] = c.Var(ir.I64)
	}
	if n := c.Int(len(c.own)); needsShared {
		c.shared = c.View(c.Alloc(ir.I64.Storage(), true, n), n)
	}
	results := c.Inline(old)
	if c.isEntry {
		c.Service(c.service, nil, c.take()...)
	} else {
		results = append(results, c.take()...)
	}
	c.Finish(results...)
}

func isInThreads(v *ir.Value) bool {
	for v = v.Block.Owner; v != nil && !v.IsThreads(); {
		v = v.Block.Owner
	}
	return v != nil
}

// outermostSteady returns the count itself, or the outermost loop that makes it a known number of times.
func outermostSteady(count *ir.Value) *ir.Value {
	var bounds []*ir.Value
	for v := count; ; v = v.Block.Owner {
		loop := v.Block.Owner
		if loop == nil || loop.Op != ir.OpFor || slices.ContainsFunc(bounds, loop.Body().Defines) || loop.Body().Escape() != nil ||
			loop.Body().Find(func(x *ir.Value) bool { return x.Op == ir.OpService }) != nil {
			return v
		}
		bounds = append(bounds, loop.Args[:2]...)
	}
}

func (c *counting) visit(v *ir.Value) bool {
	switch {
	case v.Op == ir.OpCount:
	case v.Op == ir.OpCall:
		results := c.Call(v.Callee(), c.MapAll(v.Args)...)
		c.BindAll(v.Results, results)
		for k, each := range c.all[v.Callee()] {
			if c.isEntry {
				each.through = v
			}
			c.add(v, each, results[len(results)-len(c.all[v.Callee()])+k])
		}
	case v.Op == ir.OpService && c.isEntry:
		c.Service(c.service, nil, c.take()...)
		return false
	case c.after[v] != nil:
		c.Copy(v)
	default:
		return false
	}
	for _, count := range c.after[v] {
		times := c.IntOf(ir.I64, 1)
		for inner := count; inner != v; {
			inner = inner.Block.Owner
			trips := c.Sub(c.Convert(ir.I64, c.Map(inner.Args[1])), c.Convert(ir.I64, c.Map(inner.Args[0])))
			times = c.Mul(times, c.Max(trips, c.Zero(ir.I64)))
		}
		c.add(v, counter{count: count}, times)
	}
	return true
}

// add counts where an old operation stands.
func (c *counting) add(at *ir.Value, to counter, times *ir.Value) {
	if isInThreads(at) {
		c.Atomic(c.At(c.shared, ir.Inside, c.Int(slices.Index(c.own, to))), func(old *ir.Value) *ir.Value { return c.Add(old, times) })
	} else {
		c.Set(c.variables[to], c.Add(c.Get(c.variables[to]), times))
	}
}

// take returns the counts so far, and starts them again.
func (c *counting) take() []*ir.Value {
	totals := make([]*ir.Value, len(c.own))
	for k, each := range c.own {
		totals[k] = c.Get(c.variables[each])
		if c.Set(c.variables[each], c.Zero(ir.I64)); c.shared != nil {
			place := c.At(c.shared, ir.Inside, c.Int(k))
			totals[k] = c.Add(totals[k], c.Load(place))
			c.Store(place, c.Zero(ir.I64))
		}
	}
	return totals
}

// UnreadAssignments returns the statements of a function that give a variable a value which nothing reads.
func (a *Analyses) UnreadAssignments(fn *syntax.Function) (found []*syntax.Assign) {
	for e, live := range a.liveness(fn).afterExpr {
		if assign, ok := e.(*syntax.Assign); ok {
			if name, ok := assign.Target.(*syntax.Name); ok && name.Binding.Scope == syntax.Local && !live.has(name.Binding.Slot) {
				found = append(found, assign)
			}
		}
	}
	slices.SortFunc(found, func(x, y *syntax.Assign) int { return int(x.At.Start - y.At.Start) })
	return found
}
