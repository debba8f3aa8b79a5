package interp

import (
	"github.com/blazar-lang/blazar/internal/quasar/check"
	"github.com/blazar-lang/blazar/internal/quasar/syntax"
	"github.com/blazar-lang/blazar/internal/quasar/value"
)

// loopExits gathers the links of a loop's break and continue statements.
type loopExits struct {
	breaks, continues links
	nests             int
}

// loop compiles the rest of a loop, given its first instruction and the label before that. Before and after add to the
// body, and return the links by which they end the loop.
func (c *compiler) loop(s syntax.Stmt, top *detour, head *instruction, before func() links, body []syntax.Stmt, after func() links) {
	if counted, ok := s.(*syntax.For); !ok || counted.Schedule != syntax.Interpreted {
		head.site = c.newSite(s)
	}
	first := c.take()
	c.open = linkOf(&head.other)
	c.leave(0, &c.returns)
	c.open = first

	exits := &loopExits{breaks: append(before(), linkOf(&head.jump)...), nests: c.nests}
	c.loops = append(c.loops, exits)
	c.block(body)
	c.loops = c.loops[:len(c.loops)-1]
	c.join(exits.continues)
	c.reach(s) // the time is the loop's own again
	c.point(syntax.Point{Node: s, IsEnd: true})
	ended := after()
	top.goTo(c.take())
	exits.breaks = append(exits.breaks, ended...)
	c.open = exits.breaks
}

func nothing() links { return nil }

// conditionLoop compiles while, which has a test before its body, or repeat, which has one after it.
func (c *compiler) conditionLoop(s syntax.Stmt, while syntax.Expr, body []syntax.Stmt, until syntax.Expr) {
	before, after := nothing, nothing
	if while != nil {
		before = func() links {
			c.root(while)
			return c.condition(while)
		}
	} else {
		after = func() (ended links) {
			c.root(until)
			again := c.condition(until)
			ended, c.open = c.open, again
			return ended
		}
	}
	top := c.label()
	c.loop(s, top, c.add(&instruction{op: opLoop, at: s.Span()}), before, body, after)
}

func (c *compiler) forLoop(s *syntax.For) {
	depth, free := len(c.loops), c.free
	c.loopIndex[s], c.loopDepth = depth, max(c.loopDepth, depth+1)
	c.root(s.Over)
	over, isRange := s.Over.(*syntax.Range)
	switch {
	case !isRange:
		c.startItems(s.Over, depth)
		c.rounds(s, c.hold(s.Over).place, func() {})
	case c.checked && !c.Device && (s.Schedule == syntax.ForceParallel || s == c.forced):
		c.startRange(over, depth)
		c.checkedRounds(s, depth)
	default:
		c.startRange(over, depth)
		c.rounds(s, c.constant(value.Value{}), func() {})
	}
	c.free = free
}

func (c *compiler) startRange(over *syntax.Range, depth int) {
	op := opRange
	if over.Step != nil {
		op = opGeneral
	}
	unused := c.constant(value.Value{}) // which is what the general way gives
	c.operation(over, op, unused, boundsOf(over), func(f *frame, bounds []value.Value) (none value.Value) {
		f.rounds[depth] = Rounds{Range: f.t.rangeOf(over, bounds)}
		return none
	}).loop = depth
}

// startItems leaves the array that a loop runs over in the first free temporary.
func (c *compiler) startItems(over syntax.Expr, depth int) {
	free := c.free
	operands := c.operands(over)
	c.free = free
	c.emit(over, opGeneral, c.temporary(), operands, c.checkingInputs(operands, []syntax.Expr{over}, func(f *frame, x []value.Value) value.Value {
		items := x[0]
		if items.IsNumber() {
			items = value.CellOf(items)
		} else if !items.IsIndexable() {
			f.t.failf(over.Span(), "cannot loop over %s", value.Describe(items))
		}
		f.rounds[depth] = Rounds{Range: value.Range{Count: items.Len()}}
		return items
	}))
}

// rounds compiles a for loop that has been started, over the items at a place, or if that is empty over a range.
// Each round begins with what begin adds.
func (c *compiler) rounds(s *syntax.For, items place, begin func()) {
	top := c.label()
	head := c.add(&instruction{op: opRound, at: s.At, a: items, loop: c.loopIndex[s], result: placeOf(s.Var.Binding)})
	c.loop(s, top, head, func() links {
		if begin(); !c.storesAsItIs(s.Var) {
			head.result = c.temporary()
			c.storeName(s.Var, check.Write, operand{head.result, s.Var})
		}
		return nil
	}, s.Body, nothing)
}

// offerLoop offers the loop whose first instruction is head. It returns what follows, or nil for the next round.
func (f *frame) offerLoop(head *instruction, rest *Rounds) *instruction {
	if head.op == opRound && f.at(head.a).IsDefined() {
		if rest.Next > 0 {
			return nil
		}
		rest = &Rounds{Items: *f.at(head.a)}
	}
	outcome, err := f.t.options.Accelerator.Loop(f.t.offer(head.site, f), rest)
	switch f.t.check(head.at, err); {
	case outcome == Returned:
		return head.other
	case outcome == Departed:
		for _, leg := range head.site.Unfinished {
			if depth, counts := f.code.loopIndex[leg.Loop]; counts {
				f.rounds[depth] = Rounds{Range: leg.Rounds}
			}
		}
		return f.code.starts[head.site.Unfinished[0].Statements[0]].next
	case outcome == Finished, rest != nil && !rest.Items.IsDefined() && rest.Next >= rest.Count:
		return head.jump
	}
	return nil
}
