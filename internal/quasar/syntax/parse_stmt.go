package syntax

import (
	"slices"
	"strings"

	"github.com/blazar-lang/blazar/internal/source"
)

// endsBlock reports whether t ends a list of statements.
func (p *parser) endsBlock(t *token) bool {
	return t.kind == tokEOF || t.kind == tokKeyword && keywords[t.text] || t.is("|") && slices.Contains(p.open, "match")
}

func (p *parser) endsStatement(t *token) bool {
	return t.startsLine || t.is(";") || t.is(",") || t.kind == tokAttribute || p.endsBlock(t)
}

func (p *parser) skipSeparators() {
	for p.tok.is(";") || p.tok.is(",") {
		p.next()
	}
}

func (p *parser) statements() []Stmt {
	p.enter()
	defer p.leave()
	var list []Stmt
	for p.skipSeparators(); !p.endsBlock(p.tok); p.skipSeparators() {
		if p.skipProse() {
			continue
		}
		var s Stmt
		if fault := p.recovering(p.at, func() { s = p.statement() }); fault != nil {
			s = fault.Statement()
		}
		if s != nil {
			list = append(list, s)
		}
	}
	return list
}

// statement returns nil for text that is ignored.
func (p *parser) statement() Stmt {
	p.operators, p.statementStart = 0, p.at
	first := p.tok
	switch {
	case first.kind == tokAttribute:
		return p.attribute()
	case first.is("for"):
		return p.forLoop()
	}
	p.schedule = Automatic
	switch {
	case first.is("function"):
		return p.funcDef()
	case first.is("type") && p.peek(1).kind == tokName && (p.peek(2).is(":") || p.peek(2).is("[")):
		return p.typeDef()
	case first.is("if"):
		return p.ifChain()
	case first.is("while"):
		p.begin()
		loop := &While{Cond: p.header(), Body: p.statements()}
		loop.Located = p.end(first)
		return loop
	case first.is("match"):
		return p.match()
	case first.is("try"):
		return p.try()
	}
	s := p.simpleStatement()
	if s != nil && !p.endsStatement(p.tok) {
		p.expected("the end of the statement")
	}
	return s
}

func (p *parser) simpleStatement() Stmt {
	first := p.tok
	switch {
	case p.accept("break"):
		return &Break{p.from(first.start)}
	case p.accept("continue"):
		return &Continue{p.from(first.start)}
	case p.accept("return"):
		if !p.endsStatement(p.tok) {
			p.fail(source.Errorf(p.span(p.tok), "`return` takes no value").
				Note(source.Span{}, "assign to the output instead: the y of function y = f(x)"))
		}
		return &Return{p.from(first.start)}
	case p.accept("syncthreads"):
		if p.continuesWith("(") { // an optional scope, such as (block), changes nothing
			p.list(")", func() { p.expr() })
		}
		return &Barrier{p.from(first.start)}
	case p.accept("import"):
		if p.tok.kind != tokString {
			p.expected("a file name in double quotes")
		}
		path := p.next().text
		return &Import{Located: p.from(first.start), Path: path}
	case p.accept("reduction"):
		return p.rule(first)
	case first.is("repeat"):
		p.begin()
		loop := &Repeat{Body: p.statements()}
		if !p.accept("until") {
			p.failUnclosed(first, "until")
		}
		p.open = p.open[:len(p.open)-1]
		loop.Until = p.expr()
		loop.Located = p.from(first.start)
		return loop
	}
	x := p.printOrExpr(true)
	switch x := x.(type) {
	case *Name:
		if !p.atPrompt {
			p.ignoreName(x)
			return nil
		}
	case *Annotated:
		if name, ok := x.X.(*Name); ok {
			return &Declare{Located: x.Located, Name: name, Type: x.Type}
		}
	}
	return &ExprStmt{Located: p.from(first.start), X: x}
}

// ignoreName warns, once for each run of them, of names that stand alone.
func (p *parser) ignoreName(name *Name) {
	if n := len(p.diagnostics); n > 0 {
		last := p.diagnostics[n-1]
		if last.Severity == source.Warning && last.Span.End <= name.At.Start && strings.Trim(p.file.Text[last.Span.End:name.At.Start], " \t,") == "" {
			last.Span.End = name.At.End
			return
		}
	}
	d := source.Warningf(name.At, "a name on its own does nothing and is ignored")
	if p.endsStatement(p.tok) {
		d = d.Note(source.Span{}, "`print %s` shows a value, and `%[1]s()` calls a function", name.Text)
	}
	p.warn(d)
}

// header reads the expression that follows a block's keyword. The block is read even if it is faulty.
func (p *parser) header() Expr {
	var x Expr
	fault := p.recovering(p.at-1, func() {
		if p.tok.startsLine {
			p.expected("an expression")
		}
		x = p.expr()
		p.endHeader()
	})
	if fault != nil {
		return fault
	}
	if assign, ok := x.(*Assign); ok && (assign.Op == NoOp || assign.Op == BitXor) {
		p.warn(source.Warningf(assign.At, "this condition assigns, and does not compare").
			Note(source.Span{}, "the comparisons are == and !="))
	}
	return x
}

// endHeader fails if what follows on the line cannot be a statement, and so was meant to be part of the header.
func (p *parser) endHeader() {
	t := p.tok
	isOperator := (t.is("and") || t.is("or")) && !p.endsStatement(p.peek(1)) && p.peek(1).start > t.end && !isMarkOfCode(*p.peek(1))
	if !p.endsStatement(t) && (isOperator || t.kind != tokName && t.kind != tokKeyword) {
		p.expected("the end of the line")
	}
}

func (p *parser) ifChain() Stmt {
	first := p.begin()
	s := &If{}
	for more := true; more; more = p.accept("elseif") {
		s.Branches = append(s.Branches, &Branch{Cond: p.header(), Body: p.statements()})
	}
	if p.accept("else") {
		if p.continuesWith("if") {
			p.elseIf = p.span(p.tok)
		}
		s.Else = p.statements()
	}
	s.Located = p.end(first)
	return s
}

func (p *parser) forLoop() Stmt {
	first := p.begin()
	loop := &For{Schedule: p.schedule}
	if p.schedule == Automatic {
		loop.Schedule = p.defaultSchedule
	}
	p.schedule = Automatic
	fault := p.recovering(p.at-1, func() {
		loop.Var = p.name()
		p.expect("=")
		loop.Over = p.expr()
		p.endHeader()
	})
	loop.Body = p.statements()
	if loop.Located = p.end(first); fault != nil {
		return p.fault(first.start, fault.Problem).Statement()
	}
	return loop
}

func (p *parser) match() Stmt {
	first := p.begin()
	s := &Match{Subject: p.header()}
	if _, faulty := s.Subject.(*Fault); !p.accept("with") && !faulty {
		s.Subject = p.recovering(p.at-1, func() { p.expected("`with`") })
	}
	for p.skipSeparators(); p.tok.kind != tokEOF && p.skipProse(); {
		continue
	}
	for p.accept("|") {
		arm := &Arm{}
		fault := p.recovering(p.at-1, func() {
			for more := !p.accept("_"); more; more = p.accept(",") {
				arm.Values = append(arm.Values, p.conditional())
			}
			p.expect("->")
		})
		if fault != nil {
			arm.Values = []Expr{fault}
		}
		arm.Body = p.statements()
		s.Arms = append(s.Arms, arm)
	}
	s.Located = p.end(first)
	return s
}

func (p *parser) try() Stmt {
	first := p.begin()
	s := &Try{Body: p.statements()}
	if !p.accept("catch") {
		p.failUnclosed(first, "catch")
	}
	if p.tok.kind == tokName && !p.tok.startsLine && p.endsStatement(p.peek(1)) {
		s.Var = p.name()
	}
	s.Handler = p.statements()
	s.Located = p.end(first)
	return s
}

var schedules = map[string]Schedule{
	"parallel for": ForceParallel, "force_parallel": ForceParallel,
	"serial for": ForceSerial, "force_serial": ForceSerial,
	"interpreted for": Interpreted,
}

func (p *parser) attribute() Stmt {
	t := p.next()
	a := &Attribute{Located: Located{p.span(t)}, Values: map[string]string{}}
	parts := slices.DeleteFunc(scan(t.text, 0), func(t token) bool { return t.kind == tokSymbol && !t.is("=") })
	for i := 0; parts[i].kind != tokEOF; i++ {
		if parts[i+1].is("=") && parts[i+2].kind != tokEOF {
			a.Values[parts[i].text] = parts[i+2].text
			i += 2
		} else {
			a.Words = append(a.Words, parts[i].text)
		}
	}
	switch words := strings.Join(a.Words, " "); words {
	case "loop_parallelizer off":
		p.defaultSchedule = Interpreted
	case "loop_parallelizer on":
		p.defaultSchedule = Automatic
	default:
		if schedule, ok := schedules[words]; ok {
			p.schedule = schedule
		}
	}
	return a
}
