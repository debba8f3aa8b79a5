package interp

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/quasar/numeric"
	"github.com/blazar-lang/blazar/internal/quasar/syntax"
	"github.com/blazar-lang/blazar/internal/quasar/value"
)

// due counts an occasion at a site, which is nil if there is no accelerator, and reports whether to offer it.
func (t *thread) due(site *Site) bool {
	if site == nil || t.launch != nil || t.makesConstant {
		return false
	}
	site.Visits++
	if site.Skip > 0 {
		site.Skip--
		return false
	}
	return true
}

func (t *thread) offer(site *Site, f *frame) Offer {
	return Offer{Thread: t, Site: site, Frame: &f.Frame, InTry: t.tries > 0}
}

// newSite returns nil if there is nobody to make offers to, or the work must be watched.
func (c *compiler) newSite(node syntax.Node) *Site {
	if c.checked {
		return nil
	}
	return c.newOperationSite(node)
}

// newOperationSite is newSite for a launch or a single operation on arrays.
func (c *compiler) newOperationSite(node syntax.Node) *Site {
	if c.options.Accelerator == nil {
		return nil
	}
	return &Site{Node: node, resumer: resumer{compiler: c}}
}

// offerLoop returns whether the loop is over, and if so how control goes on.
func (f *frame) offerLoop(site *Site, rest *Rounds) (flow, bool) {
	outcome, err := f.t.options.Accelerator.Loop(f.t.offer(site, f), rest)
	f.t.check(site.Node.Span(), err)
	switch outcome {
	case Returned:
		return returning, true
	case Departed:
		next := site.resumer.finish(f, site.Unfinished)
		if next < breaking {
			site.resumer.endRound(f, site.Node)
		}
		return afterLoop(next), next >= breaking
	default:
		return proceeding, outcome == Finished
	}
}

// offering returns an evaluator that offers e before it falls back on interpret.
func (c *compiler) offering(e syntax.Expr, interpret evaluator) evaluator {
	site, w := c.newSite(e), c.newWatch(e)
	if w == nil {
		return interpret
	}
	accelerator := c.options.Accelerator
	c.watches[e], w.plain = w, interpret
	w.offering = func(f *frame) value.Value {
		if w.sees(f) && f.t.due(site) {
			result, done, err := accelerator.Expr(f.t.offer(site, f))
			if f.t.check(e.Span(), err); done {
				return result
			}
		}
		return interpret(f)
	}
	return w.offering
}

// lengthOfRun returns how many statements at the start of a list are offered together.
func lengthOfRun(list []syntax.Stmt) int {
	const longest = 64
	list = list[:min(len(list), longest)]
	end := slices.IndexFunc(list, func(s syntax.Stmt) bool {
		statement, ok := s.(*syntax.ExprStmt)
		if !ok {
			return true
		}
		switch x := statement.X.(type) {
		case *syntax.Assign:
			_, definesFunction := x.Value.(*syntax.Lambda)
			return definesFunction
		case *syntax.Call:
			name, named := x.Func.(*syntax.Name)
			return !named || name.Binding.Scope != syntax.Local && name.Text != "parallel_do"
		}
		return true
	})
	if end < 0 {
		return len(list)
	}
	return end
}

// offeringRun returns the steps of some expression statements. What is left of them is offered before each but the last.
func (c *compiler) offeringRun(run []syntax.Stmt) block {
	c.enter()
	defer c.leave()
	steps, watches, sites := make(block, len(run)), make([]*watch, len(run)), make([]*Site, len(run))
	reaches, offers := make([]executor, len(run)), false
	for i, s := range run {
		e := s.(*syntax.ExprStmt).X
		steps[i].expr, reaches[i] = c.effect(e), c.reaching(s)
		if c.watches[e].mayBypass(&steps[i].expr); i < len(run)-1 {
			watches[i], sites[i] = c.newWatch(e), c.newSite(s)
			offers = offers || watches[i] != nil
		}
	}
	if !offers && reaches[0] == nil {
		return steps
	}
	for i, s := range run {
		c.before(s, &steps[i])
	}
	// Statements that keep finding no large array, as in a loop on numbers, stop looking for a while.
	const patience, pause = 4, 252
	accelerator, idle := c.options.Accelerator, 0
	return block{{stmt: func(f *frame) flow {
		looks := f.t.launch == nil && f.t.tries == 0
		if looks {
			looks, idle = idle < patience, (idle+1)%(patience+pause)
		}
		if !looks && reaches[0] == nil {
			for i := range steps {
				f.do(steps[i].expr, steps[i].stmt)
			}
			return proceeding
		}
		for i := 0; i < len(steps); {
			if reaches[i] != nil {
				reaches[i](f)
			}
			large := looks && watches[i] != nil && watches[i].findsLarge(f)
			if large {
				idle = 0
			}
			if large && f.t.due(sites[i]) {
				done, err := accelerator.Statements(f.t.offer(sites[i], f), run[i:])
				if f.t.check(run[i].Span(), err); done > 0 {
					i += done
					continue
				}
			}
			f.do(steps[i].expr, steps[i].stmt)
			i++
		}
		return proceeding
	}}}
}

// onlyIndex returns the variable in x[i], which may hold a vector of indices, or nil.
func onlyIndex(e syntax.Expr) *syntax.Name {
	if index, ok := e.(*syntax.Index); ok && len(index.Indices) == 1 {
		name, _ := index.Indices[0].(*syntax.Name)
		return name
	}
	return nil
}

// isSlice reports whether e indexes with a colon or a range.
func isSlice(e syntax.Expr) bool {
	index, ok := e.(*syntax.Index)
	return ok && slices.ContainsFunc(index.Indices, func(i syntax.Expr) bool {
		switch i.(type) {
		case *syntax.Colon, *syntax.Range:
			return true
		}
		return false
	})
}

// isArrayWork reports whether e is of a form that Accelerator.Expr is offered.
func isArrayWork(e syntax.Expr) bool {
	switch e := e.(type) {
	case *syntax.Unary, *syntax.Binary:
		return true
	case *syntax.Call:
		name := syntax.LibraryCallee(e)
		return slices.Contains(wholeArrayFunctions, name) || numeric.Lookup(name) != nil
	}
	return isSlice(e) || onlyIndex(e) != nil
}

var wholeArrayFunctions = []string{
	"sum", "prod", "mean", "min", "max", "any", "all", "dotprod",
	"fft1", "fft2", "fft3", "ifft1", "ifft2", "ifft3", "irealfft1", "irealfft2", "irealfft3",
}

// offerMap offers an element-wise operation if an operand is large.
func (t *thread) offerMap(site *callSite, fn *numeric.Func, operands []value.Value) (value.Value, bool) {
	if site.offer == nil || !slices.ContainsFunc(operands, t.isLarge) {
		return value.Value{}, false
	}
	if t.wakeWatches(); !t.due(site.offer) {
		return value.Value{}, false
	}
	result, done, err := t.options.Accelerator.Map(t.offer(site.offer, t.top), fn, slices.Clone(operands))
	t.check(site.at, err)
	return result, done
}
