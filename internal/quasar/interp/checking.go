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

// A checked run wraps the expressions of the user's code in tests, and offers none of it but single operations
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

// checkedNode is node for a function that is checked.
func (c *compiler) checkedNode(e syntax.Expr) evaluator {
	operands, computes := inputs(e)
	for _, operand := range operands {
		c.readWhole[operand] = true
	}
	x := c.checkingOutputs(e)
	if computes {
		x = c.checkingResult(e, x)
	}
	if syntax.LibraryCallee(e) == "uninit" {
		x = markingUnset(e.Span(), x)
	}
	if c.readWhole[e] && !isLiteral(e) {
		x = c.checkingInput(e, x)
	}
	return x
}

func (c *compiler) checkingInput(e syntax.Expr, x evaluator) evaluator {
	checker, site := c.checker, c.checker.NewSite(e.Span(), e.Span().Text())
	input := &operand{slot: -1, evaluate: x}
	if name, ok := e.(*syntax.Name); ok && name.Binding.Scope == syntax.Local && c.kernelOutput(e) < 0 {
		input.slot = name.Binding.Slot
	}
	return func(f *frame) value.Value {
		v := input.in(f)
		if v.Kind() == value.ArrayKind {
			f.t.report(checker.Whole(site, v))
		}
		f.t.passesNaN = f.t.passesNaN || checker.Passes(v)
		return v
	}
}

func (c *compiler) checkingResult(e syntax.Expr, x evaluator) evaluator {
	checker, site := c.checker, c.checker.NewSite(e.Span(), "")
	return func(f *frame) value.Value {
		t, outer := f.t, f.t.passesNaN
		t.passesNaN = false
		v := x(f)
		if !v.IsInt() && !t.passesNaN && checker.IsNewNaN(v.First()) {
			t.report(checker.Result(site, v.First(), isOfConstants(e)))
		}
		t.passesNaN = outer
		return v
	}
}

func markingUnset(at source.Span, x evaluator) evaluator {
	return func(f *frame) value.Value {
		v := x(f)
		f.t.checker.Unset(v.Array(), at)
		return v
	}
}

// checkingOutputs is node, but notes the accesses to the outputs of a kernel, which its threads have in common.
func (c *compiler) checkingOutputs(e syntax.Expr) evaluator {
	access, variable := check.Read, e
	if assign, ok := e.(*syntax.Assign); ok {
		if access, variable = check.Write, assign.Target; assign.Op != syntax.NoOp {
			access, c.updated = check.Update, assign.Target
		}
	}
	output := c.kernelOutput(variable)
	if output < 0 || e == c.updated {
		return c.node(e)
	}
	x, slot := c.node(e), c.Outputs[output].Name.Binding.Slot
	site := c.checker.NewSite(variable.Span(), variable.Span().Text())
	return func(f *frame) value.Value {
		old := f.Slots[slot]
		v := x(f)
		f.t.report(f.t.checker.Output(site, output, storeOf(access, old, v)))
		return v
	}
}

// checksRead reports whether the reading of a variable is wrapped in a test.
func (c *compiler) checksRead(e syntax.Expr) bool {
	return c.checked && (c.readWhole[e] || c.kernelOutput(e) >= 0)
}

// kernelOutput returns which output of a kernel e names, or -1.
func (c *compiler) kernelOutput(e syntax.Expr) int {
	name, named := e.(*syntax.Name)
	return slices.IndexFunc(c.Outputs, func(p *syntax.Param) bool {
		return named && c.Kind == syntax.KernelFunc && p.Name.Binding == name.Binding
	})
}

// storeOf refines an access by the values before and after it.
func storeOf(access check.Access, before, after value.Value) check.Access {
	if access == check.Write && before.Same(after) {
		return check.Rewrite
	}
	return access
}

// checkedLoop returns the executor of a loop whose rounds the program says are independent. The loop that is alone
// inside it runs side by side too, unless it adds to elements.
func (c *compiler) checkedLoop(s *syntax.For, store storer) executor {
	if inner := syntax.OnlyLoop(s.Body); inner != nil && inner.Schedule == syntax.Automatic && !updatesElements(inner) {
		c.forced = inner
	}
	evaluate, body := c.rangeOf(s.Over.(*syntax.Range)), c.block(s.Body)
	return func(f *frame) flow {
		t, r := f.t, evaluate(f)
		rounds := t.checker.Begin(check.Threads{Describe: func(k int) string {
			return fmt.Sprint("the round ", s.Var.Text, " = ", r.At(k))
		}}, f.Slots)
		defer t.checker.End()
		for k := range r.Count {
			t.poll(&s.At)
			rounds.NextBlock()
			rounds.Resume(k)
			store(f, r.At(k))
			if next := body.run(f); next >= breaking {
				return afterLoop(next)
			}
		}
		return proceeding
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
