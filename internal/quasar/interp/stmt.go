package interp

import (
	"errors"

	"github.com/blazar-lang/blazar/internal/array/datafile"
	"github.com/blazar-lang/blazar/internal/quasar/numeric"
	"github.com/blazar-lang/blazar/internal/quasar/syntax"
	"github.com/blazar-lang/blazar/internal/quasar/value"
)

// flow is how control leaves a statement.
type flow uint8

const (
	proceeding flow = iota
	continuing
	breaking
	returning
)

// executor is a compiled statement.
type executor func(*frame) flow

// step is a statement of a block: any statement, or else an expression. A debugger may put the first around the second.
type step struct {
	expr evaluator
	stmt executor
}

// block is a compiled list of statements.
type block []step

func (b block) run(f *frame) (next flow) {
	for _, s := range b {
		if next = f.do(s.expr, s.stmt); next != proceeding {
			break
		}
	}
	return next
}

// do takes the parts of a step as parameters because Go inlines it then.
func (f *frame) do(expr evaluator, stmt executor) flow {
	if stmt != nil {
		return stmt(f)
	}
	expr(f)
	return proceeding
}

func (c *compiler) block(list []syntax.Stmt) (steps block) {
	c.enter()
	defer c.leave()
	c.blocks++
	watches, statements := map[int]*watch{}, map[int]syntax.Stmt{}
	for len(list) > 0 {
		run := list[:max(1, lengthOfRun(list))]
		list = list[len(run):]
		if _, isExpr := run[0].(*syntax.ExprStmt); isExpr {
			for i, s := range c.offeringRun(run) {
				if s.expr != nil {
					watches[len(steps)], statements[len(steps)] = c.watches[run[i].(*syntax.ExprStmt).X], run[i]
				}
				steps = append(steps, s)
			}
		} else if s := c.stmt(run[0]); s != nil {
			if reach := c.reaching(run[0]); reach != nil {
				steps = append(steps, step{stmt: reach})
			}
			statements[len(steps)] = run[0]
			steps = append(steps, step{stmt: s})
		}
	}
	c.blocks--
	for i, w := range watches { // the steps move no more
		w.mayBypass(&steps[i].expr)
	}
	for i, s := range statements {
		c.before(s, &steps[i])
	}
	return steps
}

// stmt compiles a statement that is no expression. It returns nil for one that does nothing.
func (c *compiler) stmt(s syntax.Stmt) executor {
	c.enter()
	defer c.leave()
	switch s := s.(type) {
	case *syntax.If:
		return c.ifChain(s)
	case *syntax.For:
		return c.forLoop(s)
	case *syntax.While:
		return c.conditionLoop(s, c.condition(&condition{}, s.Cond), s.Body, nil)
	case *syntax.Repeat:
		return c.conditionLoop(s, nil, s.Body, c.condition(&condition{}, s.Until))
	case *syntax.Match:
		return c.match(s)
	case *syntax.Try:
		return c.try(s)
	case *syntax.Break:
		return func(*frame) flow { return breaking }
	case *syntax.Continue:
		return func(*frame) flow { return continuing }
	case *syntax.Return:
		return func(*frame) flow { return returning }
	case *syntax.Barrier:
		return func(f *frame) flow {
			if f.t.wait != nil {
				f.t.wait()
			}
			return proceeding
		}
	case *syntax.Import:
		return c.importStmt(s)
	case *syntax.FuncDef:
		return c.funcDef(s)
	case *syntax.TypeDef:
		return func(f *frame) flow {
			f.defineType(s)
			return proceeding
		}
	default:
		return nil
	}
}

func (c *compiler) ifChain(s *syntax.If) executor {
	type branch struct {
		condition
		body block
	}
	branches := make([]branch, len(s.Branches))
	for i, b := range s.Branches {
		c.condition(&branches[i].condition, b.Cond)
		branches[i].body = c.block(b.Body)
	}
	otherwise := c.block(s.Else)
	return func(f *frame) flow {
		for i := range branches {
			if b := &branches[i]; b.holds(f) {
				return b.body.run(f)
			}
		}
		return otherwise.run(f)
	}
}

// afterLoop returns how control goes on when a loop's body breaks or returns.
func afterLoop(next flow) flow {
	if next == returning {
		return returning
	}
	return proceeding
}

// loopSite returns nil for a loop that must be interpreted.
func (c *compiler) loopSite(s *syntax.For) *Site {
	if s.Schedule == syntax.Interpreted {
		return nil
	}
	return c.newSite(s)
}

func (c *compiler) forLoop(s *syntax.For) executor {
	store := c.storeName(s.Var)
	over, isRange := s.Over.(*syntax.Range)
	if c.checked && !c.Device && isRange && (s.Schedule == syntax.ForceParallel || s == c.forced) {
		return c.checkedLoop(s, store)
	}
	body := c.loopBody(s, s.Body)
	if !isRange {
		return c.forEach(s, store, body)
	}
	evaluate, rounds := c.rangeOf(over), c.rounds(s, store, body)
	return func(f *frame) flow { return rounds(f, evaluate(f)) }
}

// rounds compiles a for loop over any range.
func (c *compiler) rounds(s *syntax.For, store storer, body block) func(*frame, value.Range) flow {
	site, slot, plain := c.loopSite(s), s.Var.Binding.Slot, storesAsItIs(s.Var)
	end := c.endOf(s)
	return func(f *frame, r value.Range) flow {
		for k := 0; k < r.Count; k++ {
			if f.t.due(site) {
				rest := Rounds{Range: r, Next: k}
				if next, over := f.offerLoop(site, &rest); over || rest.Next >= r.Count {
					return next
				}
				k = rest.Next
			}
			f.t.poll(&s.At)
			if plain && r.First.IsInt() {
				f.Slots[slot] = value.Int(r.First.Int() + k*r.Step.Int())
			} else {
				store(f, r.At(k))
			}
			if next := body.run(f); next >= breaking {
				return afterLoop(next)
			}
			end.pass(f)
		}
		return proceeding
	}
}

func (c *compiler) forEach(s *syntax.For, store storer, body block) executor {
	if c.checked {
		c.readWhole[s.Over] = true
	}
	evaluate, site, end := c.expr(s.Over), c.loopSite(s), c.endOf(s)
	return func(f *frame) flow {
		items := evaluate(f)
		if items.IsNumber() {
			items = value.CellOf(items)
		}
		if !items.IsIndexable() {
			f.t.failf(s.Over.Span(), "cannot loop over %s", value.Describe(items))
		}
		for k := range items.Len() {
			if f.t.due(site) && k == 0 && items.Kind() == value.ArrayKind {
				if next, over := f.offerLoop(site, &Rounds{Items: items}); over {
					return next
				}
			}
			f.t.poll(&s.At)
			store(f, items.Item(k))
			if next := body.run(f); next >= breaking {
				return afterLoop(next)
			}
			end.pass(f)
		}
		return proceeding
	}
}

// conditionLoop compiles while, which has a test before its body, or repeat, which has one after it.
func (c *compiler) conditionLoop(s syntax.Stmt, while *condition, list []syntax.Stmt, until *condition) executor {
	body, site, at, end := c.loopBody(s, list), c.newSite(s), s.Span(), c.endOf(s)
	return func(f *frame) flow {
		for {
			if f.t.due(site) {
				if next, over := f.offerLoop(site, nil); over {
					return next
				}
			}
			if f.t.poll(&at); while != nil && !while.holds(f) {
				return proceeding
			}
			if next := body.run(f); next >= breaking {
				return afterLoop(next)
			}
			if end.pass(f); until != nil && until.holds(f) {
				return proceeding
			}
		}
	}
}

func (c *compiler) match(s *syntax.Match) executor {
	subject := c.operand(s.Subject)
	values, bodies := make([][]*operand, len(s.Arms)), make([]block, len(s.Arms))
	for i, arm := range s.Arms {
		for _, candidate := range arm.Values {
			values[i] = append(values[i], c.operand(candidate))
		}
		bodies[i] = c.block(arm.Body)
	}
	o := &operator{op: syntax.Equal, fn: numeric.Equal, site: callSite{at: s.Subject.Span()}}
	return func(f *frame) flow {
		x := subject.in(f)
		for i, body := range bodies {
			fits := len(values[i]) == 0
			for k := 0; k < len(values[i]) && !fits; k++ {
				if y := values[i][k].in(f); x.Kind() == value.StringKind && y.Kind() == value.StringKind {
					fits = x.Text() == y.Text()
				} else {
					fits = f.t.truth(&o.site.at, f.t.binary(o, x, y))
				}
			}
			if fits {
				return body.run(f)
			}
		}
		return proceeding
	}
}

func (c *compiler) try(s *syntax.Try) executor {
	body, handler := c.block(s.Body), c.block(s.Handler)
	var store storer
	if s.Var != nil {
		store = c.storeName(s.Var)
	}
	return func(f *frame) (next flow) {
		t := f.t
		t.tries++
		err := t.protect(func() { next = body.run(f) })
		t.tries--
		if err == nil {
			return next
		}
		raised, _ := errors.AsType[*failure](err)
		if t.ctx.Err() != nil || datafile.IsClosedOutput(raised.diagnostic.Cause) {
			panic(raised)
		}
		if store != nil {
			store(f, value.String(raised.diagnostic.Message))
		}
		return handler.run(f)
	}
}
