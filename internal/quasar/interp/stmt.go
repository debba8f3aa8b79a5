package interp

import (
	"errors"

	"github.com/blazar-lang/blazar/internal/array/datafile"
	"github.com/blazar-lang/blazar/internal/quasar/check"
	"github.com/blazar-lang/blazar/internal/quasar/numeric"
	"github.com/blazar-lang/blazar/internal/quasar/syntax"
	"github.com/blazar-lang/blazar/internal/quasar/value"
)

func (c *compiler) block(list []syntax.Stmt) {
	c.blocks++
	for len(list) > 0 {
		run := list[:max(1, lengthOfRun(list))]
		list = list[len(run):]
		after := make([]*detour, len(run))
		for i, s := range run {
			if len(c.loops) > 0 && c.options.Accelerator != nil {
				c.starts[s] = c.label()
			}
			switch s.(type) {
			case *syntax.Declare, *syntax.Attribute:
				continue
			}
			if c.reach(s); i < len(run)-1 {
				c.offeringRun(run[i:], after[i:])
			}
			if syntax.Runs(s) {
				c.point(syntax.Point{Node: s})
			}
			if c.stmt(s); len(run) > 1 {
				after[i] = c.label()
			}
		}
	}
	c.blocks--
}

func (c *compiler) stmt(s syntax.Stmt) {
	switch s := s.(type) {
	case *syntax.ExprStmt:
		c.root(s.X)
		c.expr(s.X, nowhere, false)
	case *syntax.If:
		c.ifChain(s)
	case *syntax.For:
		c.forLoop(s)
	case *syntax.While:
		c.conditionLoop(s, s.Cond, s.Body, nil)
	case *syntax.Repeat:
		c.conditionLoop(s, nil, s.Body, s.Until)
	case *syntax.Match:
		c.match(s)
	case *syntax.Try:
		c.try(s)
	case *syntax.Break:
		loop := c.loops[len(c.loops)-1]
		c.leave(loop.nests, &loop.breaks)
	case *syntax.Continue:
		loop := c.loops[len(c.loops)-1]
		c.leave(loop.nests, &loop.continues)
	case *syntax.Return:
		c.leave(0, &c.returns)
	case *syntax.Barrier:
		c.do(func(f *frame) {
			if f.t.wait != nil {
				f.t.wait()
			}
		})
	case *syntax.Import:
		c.importStmt(s)
	case *syntax.FuncDef:
		c.funcDef(s)
	case *syntax.TypeDef:
		c.do(func(f *frame) { f.defineType(s) })
	}
}

// leave adds the open links to those of a place that lies in only so many nests.
func (c *compiler) leave(nests int, to *links) {
	for range c.nests - nests {
		c.stop(0)
	}
	*to = append(*to, c.take()...)
}

// nest compiles a body that a call of execute runs. It returns the instruction whose control makes that call, from its
// next on, and returns what the call does.
func (c *compiler) nest(body func()) *instruction {
	in := c.add(&instruction{op: opControl})
	c.nests++
	body()
	c.nests--
	c.stop(0)
	return in
}

func (c *compiler) ifChain(s *syntax.If) {
	var after links
	for _, b := range s.Branches {
		c.root(b.Cond)
		otherwise := c.condition(b.Cond)
		c.block(b.Body)
		after = append(after, c.take()...)
		c.open = otherwise
	}
	c.block(s.Else)
	c.join(after)
}

func (c *compiler) match(s *syntax.Match) {
	compared := []syntax.Expr{s.Subject}
	for _, arm := range s.Arms {
		compared = append(compared, arm.Values...)
	}
	c.root(compared...)
	free := c.free
	subject := c.operand(s.Subject)
	o := &operator{op: syntax.Equal, fn: numeric.Equal, site: callSite{at: s.Subject.Span()}}
	fitting := make([]links, len(s.Arms))
	for i, arm := range s.Arms {
		for _, e := range arm.Values {
			held := c.free
			candidate := c.operand(e)
			c.free = held
			in := c.emit(s.Subject, opEqual, c.constant(value.Value{}), []operand{subject, candidate}, o.binary)
			in.wanted = equal
			ways := c.exitsOf(in, false)
			fitting[i], c.open = append(fitting[i], ways.holds...), ways.fails
		}
		if len(arm.Values) == 0 {
			fitting[i] = c.take()
		}
	}
	c.free = free
	after := c.take()
	for i, arm := range s.Arms {
		c.open = fitting[i]
		c.block(arm.Body)
		after = append(after, c.take()...)
	}
	c.open = after
}

func (c *compiler) try(s *syntax.Try) {
	message := c.temporary()
	in := c.nest(func() { c.block(s.Body) })
	in.control = func(f *frame) (next *instruction) {
		t := f.t
		if t.tries == maxTries {
			t.failf(s.At, "recursion is too deep: %d try statements are active", maxTries)
		}
		t.tries++
		err := t.protect(func() { _, next = t.execute(f, in.next) })
		if t.tries--; err == nil {
			return next
		}
		raised, _ := errors.AsType[*failure](err)
		if t.ctx.Err() != nil || datafile.IsClosedOutput(raised.diagnostic.Cause) {
			panic(raised)
		}
		f.empty(message, f.code.end)
		*f.at(message) = value.String(raised.diagnostic.Message)
		return in.jump
	}
	after := c.take()
	if c.open = linkOf(&in.jump); s.Var != nil {
		c.storeName(s.Var, check.Write, operand{message, s.Var})
	}
	c.block(s.Handler)
	c.join(after)
}
