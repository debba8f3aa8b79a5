package interp

import (
	"errors"
	"slices"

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

func (c *compiler) block(list []syntax.Stmt) executor {
	c.enter()
	defer c.leave()
	c.blocks++
	var steps []executor
	for len(list) > 0 {
		run := list[:max(1, lengthOfRun(list))]
		if list = list[len(run):]; len(run) > 1 {
			steps = append(steps, c.offeringRun(run)...)
		} else if step := c.stmt(run[0]); step != nil {
			steps = append(steps, step)
		}
	}
	c.blocks--
	if len(steps) == 1 {
		return steps[0]
	}
	return func(f *frame) flow {
		for _, step := range steps {
			if next := step(f); next != proceeding {
				return next
			}
		}
		return proceeding
	}
}

// stmt returns nil for a statement that does nothing.
func (c *compiler) stmt(s syntax.Stmt) executor {
	c.enter()
	defer c.leave()
	switch s := s.(type) {
	case *syntax.ExprStmt:
		x := c.effect(s.X)
		return func(f *frame) flow {
			x(f)
			return proceeding
		}
	case *syntax.If:
		return c.ifChain(s)
	case *syntax.For:
		return c.forLoop(s)
	case *syntax.While:
		return c.conditionLoop(s, c.condition(s.Cond), s.Body, nil)
	case *syntax.Repeat:
		return c.conditionLoop(s, nil, s.Body, c.condition(s.Until))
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
		holds func(*frame) bool
		body  executor
	}
	branches := make([]branch, len(s.Branches))
	for i, b := range s.Branches {
		branches[i] = branch{c.condition(b.Cond), c.block(b.Body)}
	}
	otherwise := c.block(s.Else)
	return func(f *frame) flow {
		for _, b := range branches {
			if b.holds(f) {
				return b.body(f)
			}
		}
		return otherwise(f)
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
	store, body := c.storeName(s.Var), c.block(s.Body)
	over, isRange := s.Over.(*syntax.Range)
	if !isRange {
		return c.forEach(s, store, body)
	}
	evaluate, site := c.rangeOf(over), c.loopSite(s)
	return func(f *frame) flow {
		r := evaluate(f)
		for k := 0; k < r.Count; k++ {
			if f.t.due(site) {
				rest := Rounds{Range: r, Next: k}
				if next, over := f.offerLoop(site, &rest); over || rest.Next >= r.Count {
					return next
				}
				k = rest.Next
			}
			f.t.poll(&s.At)
			store(f, r.At(k))
			if next := body(f); next >= breaking {
				return afterLoop(next)
			}
		}
		return proceeding
	}
}

func (c *compiler) forEach(s *syntax.For, store storer, body executor) executor {
	evaluate := c.expr(s.Over)
	return func(f *frame) flow {
		items := evaluate(f)
		if items.IsNumber() {
			items = value.CellOf(items)
		}
		if !items.IsIndexable() {
			f.t.failf(s.Over.Span(), "cannot loop over %s", value.Describe(items))
		}
		for k := range items.Len() {
			f.t.poll(&s.At)
			store(f, items.Item(k))
			if next := body(f); next >= breaking {
				return afterLoop(next)
			}
		}
		return proceeding
	}
}

// conditionLoop compiles while, which has a test before its body, or repeat, which has one after it.
func (c *compiler) conditionLoop(s syntax.Stmt, while func(*frame) bool, list []syntax.Stmt, until func(*frame) bool) executor {
	body, site, at := c.block(list), c.newSite(s), s.Span()
	return func(f *frame) flow {
		for {
			if f.t.due(site) {
				if next, over := f.offerLoop(site, nil); over {
					return next
				}
			}
			if f.t.poll(&at); while != nil && !while(f) {
				return proceeding
			}
			if next := body(f); next >= breaking || until != nil && until(f) {
				return afterLoop(next)
			}
		}
	}
}

func (c *compiler) match(s *syntax.Match) executor {
	subject := c.expr(s.Subject)
	values, bodies := make([][]evaluator, len(s.Arms)), make([]executor, len(s.Arms))
	for i, arm := range s.Arms {
		values[i], bodies[i] = c.exprs(arm.Values), c.block(arm.Body)
	}
	site := &callSite{at: s.Subject.Span()}
	return func(f *frame) flow {
		x := subject(f)
		equals := func(candidate evaluator) bool {
			return f.t.truth(&site.at, f.t.binary(site, syntax.Equal, numeric.Equal, x, candidate(f)))
		}
		for i, body := range bodies {
			if len(values[i]) == 0 || slices.ContainsFunc(values[i], equals) {
				return body(f)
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
		err := t.protect(func() { next = body(f) })
		t.tries--
		raised, failed := errors.AsType[*failure](err)
		if !failed {
			return next
		}
		if t.ctx.Err() != nil {
			panic(raised)
		}
		if store != nil {
			store(f, value.String(raised.diagnostic.Message))
		}
		return handler(f)
	}
}
