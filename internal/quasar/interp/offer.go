package interp

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/quasar/numeric"
	"github.com/blazar-lang/blazar/internal/quasar/syntax"
	"github.com/blazar-lang/blazar/internal/quasar/value"
)

// due counts an occasion at a site, which is nil if there is no accelerator, and reports whether to offer it.
func (t *thread) due(site *Site) bool {
	if t.skips(site) {
		return false
	}
	site.Visits++
	return t.launch == nil && !t.makesConstant
}

// skips counts an occasion only if the accelerator has asked not to be offered it, and reports that.
func (*thread) skips(site *Site) bool {
	if site == nil {
		return true
	}
	if site.Skip > 0 {
		site.Visits, site.Skip = site.Visits+1, site.Skip-1
		return true
	}
	return false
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
	return &Site{Node: node}
}

// offering begins an expression. If that is to be offered, it returns the link that skips its instructions, with the
// value at result, or if that is nowhere in the first free temporary.
func (c *compiler) offering(e syntax.Expr, result place) links {
	_, isAssignment := e.(*syntax.Assign)
	inside := c.offered
	if c.offered = isArrayWork(e); !isAssignment && (inside || !c.offered) || syntax.Appends(e) {
		return nil
	}
	site, w := c.newSite(e), c.watch(e)
	if w == nil {
		return nil
	}
	if result == nowhere && !isAssignment {
		result = c.temporary()
	}
	w.control = func(f *frame) *instruction {
		if !w.sees(f) || !f.t.due(site) {
			return w.next
		}
		v, done, err := f.t.options.Accelerator.Expr(f.t.offer(site, f))
		if f.t.check(e.Span(), err); !done {
			return w.next
		}
		if result != nowhere {
			*f.at(result) = v
		}
		return w.jump
	}
	return linkOf(&w.jump)
}

// offeringRun offers some expression statements together. After will hold the labels that follow each.
func (c *compiler) offeringRun(run []syntax.Stmt, after []*detour) {
	site, w := c.newSite(run[0]), c.watch(run[0].(*syntax.ExprStmt).X)
	if w == nil {
		return
	}
	w.control = func(f *frame) *instruction {
		if !w.sees(f) || f.t.tries > 0 || !f.t.due(site) {
			return w.next
		}
		done, err := f.t.options.Accelerator.Statements(f.t.offer(site, f), run)
		if f.t.check(run[0].Span(), err); done == 0 {
			return w.next
		}
		return after[done-1].next
	}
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
			return definesFunction || syntax.Appends(x)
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
		return worksOnArrays(syntax.LibraryCallee(e))
	}
	return isSlice(e) || onlyIndex(e) != nil
}

// worksOnArrays reports whether compiled code has a faster way for a built-in function.
func worksOnArrays(name string) bool {
	return slices.Contains(wholeArrayFunctions, name) || numeric.Lookup(name) != nil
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
