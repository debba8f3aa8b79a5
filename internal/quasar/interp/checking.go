package interp

import (
	"fmt"
	"slices"
	"strings"

	"github.com/blazar-lang/blazar/internal/quasar/check"
	"github.com/blazar-lang/blazar/internal/quasar/numeric"
	"github.com/blazar-lang/blazar/internal/quasar/syntax"
	"github.com/blazar-lang/blazar/internal/quasar/value"
	"github.com/blazar-lang/blazar/internal/source"
)

// A checked run wraps the general functions of the user's code in tests, and offers none of it but single operations
// on arrays. The library is trusted: a call of it counts as a read of its arguments, and runs as it always does.

// isChecked reports whether the accesses of a function are watched.
func (p *program) isChecked(fn *syntax.Function) bool { return p.checker != nil && !fn.At.File.Library }

// report hands on a finding, which may be nil, with the loops and the calls around it.
func (t *thread) report(d *source.Diagnostic) {
	if d == nil {
		return
	}
	var rounds []string
	for f, at := t.top, d.Span; f != nil; f, at = f.caller, f.from.at {
		if t.isChecked(f.Func) {
			rounds = append(f.roundsAround(at), rounds...)
		}
	}
	if rounds != nil {
		const innermost = 6
		d = d.Note(source.Span{}, "in the round with %s", strings.Join(rounds[max(0, len(rounds)-innermost):], ", "))
	}
	_ = (&failure{d, t.top}).Unwrap()
	t.options.Check(d)
}

// roundsAround returns the variables of the for loops around a place, with their values.
func (f *frame) roundsAround(at source.Span) (rounds []string) {
	syntax.Walk(f.Func, func(n syntax.Node) bool {
		around := n.Span().File == at.File && n.Span().Start <= at.Start && at.End <= n.Span().End
		if loop, ok := n.(*syntax.For); ok && around && at.Start >= loop.Over.Span().End {
			if v := f.Slots[loop.Var.Binding.Slot]; v.IsNumber() {
				rounds = append(rounds, fmt.Sprint(loop.Var.Text, " = ", v))
			}
		}
		_, isFunction := n.(*syntax.Function)
		return around && (!isFunction || n == syntax.Node(f.Func))
	})
	return rounds
}

// looksOnlyAtShape lists the library's functions that read no element of an argument.
var looksOnlyAtShape = []string{
	"size", "numel", "ndims", "type", "isempty", "isscalar", "isvector", "ismatrix", "isreal", "iscomplex",
	"parallel_do", "serial_do", "shared", "shared_zeros", "max_block_size", "opt_block_size",
}

// inputs returns the operands of which an expression reads every element, and whether it computes numbers from them.
func inputs(e syntax.Expr) (operands []syntax.Expr, computes bool) {
	switch e := e.(type) {
	case *syntax.Unary:
		return []syntax.Expr{e.X}, false
	case *syntax.Binary:
		return []syntax.Expr{e.X, e.Y}, e.Op < syntax.Equal
	case *syntax.ArrayLit:
		return e.Elems, false
	case *syntax.Assign:
		if _, isElement := e.Target.(*syntax.Index); e.Op != syntax.NoOp && !isElement {
			return []syntax.Expr{e.Target, e.Value}, true
		} else if e.Op != syntax.NoOp {
			return []syntax.Expr{e.Value}, true
		}
	case *syntax.Call:
		if name := syntax.LibraryCallee(e); name != "" && !slices.Contains(looksOnlyAtShape, name) {
			return e.Args, true
		}
	}
	return nil, false
}

func isOfConstants(e syntax.Expr) bool {
	constant := true
	syntax.Walk(e, func(n syntax.Node) bool {
		if name, ok := n.(*syntax.Name); ok {
			constant = constant && name.Binding.Scope == syntax.Library && (numeric.Lookup(name.Text) != nil || name.Text == "pi")
		}
		return constant
	})
	return constant
}

// checking wraps the general function of an expression in tests, if the function is checked.
func (c *compiler) checking(e syntax.Expr, operands []operand, run general) general {
	if !c.checked {
		return run
	}
	whole, computes := inputs(e)
	if allocate := run; syntax.LibraryCallee(e) == "uninit" {
		run = func(f *frame, dims []value.Value) value.Value {
			v := allocate(f, dims)
			f.t.checker.Unset(v.Array(), e.Span())
			return v
		}
	}
	if computes {
		run = c.checkingResult(e, run)
	}
	return c.checkingInputs(operands, whole, run)
}

// checkingInputs notes that the operands which are among some expressions are read whole.
func (c *compiler) checkingInputs(operands []operand, whole []syntax.Expr, run general) general {
	if !c.checked || whole == nil {
		return run
	}
	sites := make([]*check.Site, len(operands))
	for i, o := range operands {
		if i < len(whole) && whole[i] == o.expr {
			sites[i] = c.checker.NewSite(o.expr.Span(), o.expr.Span().Text())
		}
	}
	return func(f *frame, x []value.Value) value.Value {
		t, outer := f.t, f.t.passesNaN
		t.passesNaN = false
		for i, site := range sites {
			if site != nil && x[i].Kind() == value.ArrayKind {
				t.report(t.checker.Whole(site, x[i]))
			}
			t.passesNaN = t.passesNaN || site != nil && t.checker.Passes(x[i])
		}
		v := run(f, x)
		t.passesNaN = outer
		return v
	}
}

func (c *compiler) checkingResult(e syntax.Expr, run general) general {
	site := c.checker.NewSite(e.Span(), "")
	return func(f *frame, x []value.Value) value.Value {
		t, v := f.t, run(f, x)
		if !v.IsInt() && !t.passesNaN && t.checker.IsNewNaN(v.First()) {
			t.report(t.checker.Result(site, v.First(), isOfConstants(e)))
		}
		return v
	}
}

// checkingOutput wraps the reading of a variable, or the making of its next value, if it is a kernel's output.
func (c *compiler) checkingOutput(name *syntax.Name, access check.Access, run general) general {
	output := c.kernelOutput(name)
	if output < 0 {
		return run
	}
	site := c.checker.NewSite(name.At, name.Text)
	return func(f *frame, x []value.Value) value.Value {
		v := run(f, x)
		f.t.report(f.t.checker.Output(site, output, storeOf(access, f.Slots[name.Binding.Slot], v)))
		return v
	}
}

// kernelOutput returns which output of a checked kernel e names, or -1. Its threads have those in common.
func (c *compiler) kernelOutput(e syntax.Expr) int {
	name, named := e.(*syntax.Name)
	return slices.IndexFunc(c.Outputs, func(p *syntax.Param) bool {
		return named && c.checked && c.Kind == syntax.KernelFunc && p.Name.Binding == name.Binding
	})
}

// storeOf refines an access by the values before and after it.
func storeOf(access check.Access, before, after value.Value) check.Access {
	if access == check.Write && before.Same(after) {
		return check.Rewrite
	}
	return access
}

// checkedRounds is rounds for a loop over a range whose rounds the program says are independent. The loop that is alone
// inside it runs side by side too, unless it adds to elements.
func (c *compiler) checkedRounds(s *syntax.For, depth int) {
	if inner := syntax.OnlyLoop(s.Body); inner != nil && inner.Schedule == syntax.Automatic && !updatesElements(inner) {
		c.forced = inner
	}
	in := c.nest(func() {
		c.rounds(s, c.constant(value.Value{}), func() {
			c.do(func(f *frame) {
				rounds := f.t.checker.Innermost()
				rounds.NextBlock()
				rounds.Resume(f.rounds[depth].Next - 1)
			})
		})
	})
	in.control = func(f *frame) *instruction {
		r := f.rounds[depth].Range
		f.t.checker.Begin(check.Threads{Describe: func(k int) string { return fmt.Sprint("the round ", s.Var.Text, " = ", r.At(k)) }}, f.Slots)
		defer f.t.checker.End()
		_, next := f.t.execute(f, in.next)
		return next
	}
}

func updatesElements(loop *syntax.For) (updates bool) {
	syntax.Walk(loop, func(n syntax.Node) bool {
		if assign, ok := n.(*syntax.Assign); ok && assign.Op != syntax.NoOp {
			_, isElement := assign.Target.(*syntax.Index)
			updates = updates || isElement
		}
		return !updates
	})
	return updates
}
