package syntax

import (
	"strings"

	"github.com/blazar-lang/blazar/internal/source"
)

// printOrExpr also reads print without brackets. Where a comma means something else it takes one item.
func (p *parser) printOrExpr(manyItems bool) Expr {
	after := p.peek(1)
	_, assigned := assignmentOps[after.text]
	if !p.tok.is("print") || assigned && after.kind == tokSymbol {
		return p.expr()
	}
	if follower := p.afterBracket(after); after.is("(") && !after.startsLine &&
		(p.endsStatement(follower) && !follower.is(",") || follower.is(")") || !manyItems) {
		return p.expr()
	}
	name := p.name()
	call := &Call{Func: name}
	for more := !p.endsStatement(p.tok) && !p.tok.is(")"); more; more = manyItems && !p.lineEnded() && p.accept(",") {
		call.Args = append(call.Args, p.expr())
	}
	call.Located = p.from(name.At.Start)
	return call
}

func (p *parser) expr() Expr {
	p.enter()
	defer p.leave()
	if p.startsLambda() {
		return p.lambda()
	}
	start := p.tok.start
	x := p.conditional()
	if p.continuesWith(":") && isAnnotatable(x) {
		p.next()
		x = &Annotated{X: x, Type: p.typ(), Located: p.from(start)}
	}
	op, ok := assignmentOps[p.tok.text]
	if !ok || p.tok.kind != tokSymbol || p.lineEnded() {
		return x
	}
	p.checkTarget(x, op)
	p.next()
	return &Assign{Op: op, Target: x, Value: p.expr(), Located: p.from(start)}
}

func isAnnotatable(x Expr) bool {
	switch x.(type) {
	case *Name, *Field:
		return true
	}
	return false
}

func (p *parser) checkTarget(x Expr, op Op) {
	switch x := x.(type) {
	case *Name, *Index, *Field:
		return
	case *Blank, *Annotated:
		if op == NoOp {
			return
		}
	case *ArrayLit:
		if op == NoOp {
			for _, target := range x.Elems {
				p.checkTarget(target, op)
			}
			return
		}
	case *Call:
		p.fail(source.Errorf(x.At, "cannot assign to a call").Note(source.Span{}, "arrays are indexed with [ ]"))
	}
	d := source.Errorf(x.Span(), "cannot assign to this with `%s`", p.tok.text)
	if op == NoOp || op == BitXor {
		d = d.Note(source.Span{}, "the comparisons are == and !=")
	}
	p.fail(d)
}

func (p *parser) startsLambda() bool {
	return p.tok.is("__kernel__") || p.tok.is("__device__") ||
		p.tok.kind == tokName && p.peek(1).is("->") || p.tok.is("(") && p.afterBracket(p.tok).is("->")
}

func (p *parser) lambda() Expr {
	start := p.tok.start
	fn := &Function{Name: "<lambda>", Kind: p.funcKind()}
	fn.Params = p.params(fn.Kind)
	p.expect("->")
	fn.Result = p.lambdaBody()
	fn.Located = p.from(start)
	return &Lambda{Located: fn.Located, Func: fn}
}

// lambdaBody keeps a mistake to the lambda, if that is the rest of a line.
func (p *parser) lambdaBody() (body Expr) {
	if p.brackets > 0 {
		return p.printOrExpr(false)
	}
	fault := p.recovering(p.at-1, func() { body = p.printOrExpr(true) })
	if fault == nil {
		return body
	}
	if strings.Contains(fault.At.Text(), "\n") { // it may have taken in the next statement
		panic(abandon{fault.Problem})
	}
	return fault
}

func (p *parser) conditional() Expr {
	start := p.tok.start
	x := p.binary(levelOr)
	if !p.continuesWith("?") {
		return x
	}
	p.enter()
	defer p.leave()
	p.next()
	then := p.conditional()
	p.expect(":")
	return &Conditional{Cond: x, Then: then, Else: p.conditional(), Located: p.from(start)}
}

// operator returns the binary operator at the current token; the level is 0 if there is none.
func (p *parser) operator() (op Op, level int) {
	if p.tok.kind != tokSymbol || p.lineEnded() {
		return NoOp, 0
	}
	entry := binaryOps[p.tok.text]
	return entry.op, entry.level
}

// binary reads the operators of the given level and those that bind more tightly.
func (p *parser) binary(lowest int) Expr {
	start := p.tok.start
	x := p.signed(p.power)
	for op, level := p.operator(); level >= lowest; op, level = p.operator() {
		p.countOperator()
		p.next()
		y := p.binary(level + 1)
		switch {
		case level != levelRange:
			x = &Binary{Op: op, X: x, Y: y, Located: p.from(start)}
		case p.continuesWith(".."):
			p.next()
			x = &Range{First: x, Step: y, Last: p.binary(level + 1), Located: p.from(start)}
		default:
			x = &Range{First: x, Last: y, Located: p.from(start)}
		}
	}
	return x
}

// signed reads an operand with any unary operators before it.
func (p *parser) signed(operand func() Expr) Expr {
	op, ok := unaryOps[p.tok.text]
	if !ok || p.tok.kind != tokSymbol {
		return operand()
	}
	p.enter()
	defer p.leave()
	start := p.next().start
	return &Unary{Op: op, X: p.signed(operand), Located: p.from(start)}
}

func (p *parser) power() Expr {
	start := p.tok.start
	x := p.postfix()
	for op, level := p.operator(); level == levelPow; op, level = p.operator() {
		p.countOperator()
		p.next()
		x = &Binary{Op: op, X: x, Y: p.signed(p.postfix), Located: p.from(start)}
	}
	return x
}

func (p *parser) postfix() Expr {
	start := p.tok.start
	x := p.primary()
	for {
		var items []Expr
		switch {
		case p.continuesWith("("):
			p.list(")", func() { items = append(items, p.argument(items)) })
			x = &Call{Func: x, Args: items, Located: p.from(start)}
		case p.continuesWith("["):
			if p.peek(1).is("]") {
				p.next()
				p.expected("an index")
			}
			p.list("]", func() { items = append(items, p.index()) })
			x = &Index{X: x, Indices: items, Located: p.from(start)}
		case p.continuesWith("."):
			p.next()
			if p.tok.kind != tokName && (p.tok.kind != tokKeyword || p.tok.startsLine) {
				p.expected("a field name")
			}
			x = &Field{X: x, Name: p.next().text, Located: p.from(start)}
		default:
			return x
		}
		p.countOperator()
	}
}

func (p *parser) argument(earlier []Expr) Expr {
	start := p.tok.start
	if p.tok.kind == tokName && p.peek(1).is(":=") {
		name := p.next().text
		p.next()
		return &NamedArg{Name: name, Value: p.expr(), Located: p.from(start)}
	}
	if len(earlier) > 0 {
		if _, named := earlier[len(earlier)-1].(*NamedArg); named {
			p.fail(source.Errorf(p.span(p.tok), "an argument after a named one must be named too"))
		}
	}
	if p.accept("...") {
		return &Spread{X: p.expr(), Located: p.from(start)}
	}
	return p.expr()
}

func (p *parser) index() Expr {
	start := p.tok.start
	switch {
	case p.accept(":"):
		return &Colon{p.from(start)}
	case p.accept("..."):
		return &Spread{X: p.expr(), Located: p.from(start)}
	case p.tok.is("^") || p.startsSignature() || p.tok.kind == tokName && p.peek(1).is("'"):
		return &TypeLit{Type: p.typ(), Located: p.from(start)}
	case p.tok.is("end"):
		p.fail(source.Errorf(p.span(p.tok), "there is no `end` index").Note(source.Span{}, "the last index of v is numel(v)-1"))
	}
	p.enter()
	defer p.leave()
	return p.conditional()
}

// startsSignature reports whether the current token opens square brackets that have an arrow directly inside.
func (p *parser) startsSignature() bool {
	end := min(int(p.tok.closer), len(p.tokens))
	for i := p.at + 1; p.tok.is("[") && i < end; i = max(i, int(p.tokens[i].closer)) + 1 {
		if p.tokens[i].is("->") {
			return true
		}
	}
	return false
}

func (p *parser) primary() Expr {
	first := p.tok
	here := Located{p.span(first)}
	switch {
	case first.kind == tokName && p.peek(1).is("{") && !p.peek(1).startsLine:
		t := &Type{Name: p.name(), Rank: p.rank(), Located: p.from(first.start)}
		return &TypeLit{Located: t.Located, Type: t}
	case first.kind == tokName:
		return p.name()
	case first.kind == tokNumber:
		return p.number()
	case first.kind == tokString:
		return &StringLit{Located: here, Value: unquote(p.next().text)}
	case first.kind == tokInterpolation:
		return p.interpolation()
	case p.accept("true"):
		return &IntLit{Located: here, Value: 1}
	case p.accept("false"):
		return &IntLit{Located: here}
	case p.accept("null"), p.accept("nullptr"):
		return &Null{here}
	case p.accept("_"):
		return &Blank{here}
	case p.accept("??"):
		return &TypeLit{Located: here, Type: &Type{Located: here}}
	case first.is("["):
		var elems []Expr
		p.list("]", func() { elems = append(elems, p.expr()) })
		return &ArrayLit{Elems: elems, Located: p.from(first.start)}
	case first.is("`"):
		return p.cell()
	case first.is("("):
		return p.sequence()
	}
	p.expected("an expression")
	return nil
}

func (p *parser) cell() Expr {
	open := p.next()
	p.brackets++
	var elems []Expr
	for more := !p.tok.is("'") && !p.tok.is("´"); more; more = p.accept(",") {
		elems = append(elems, p.expr())
	}
	if p.tok.is("´") {
		p.close(open, "´")
	} else {
		p.close(open, "'")
	}
	return &CellLit{Elems: elems, Located: p.from(open.start)}
}

func (p *parser) sequence() Expr {
	open := p.next()
	p.brackets++
	var exprs []Expr
	for more := true; more; more = p.accept(";") {
		if !p.tok.is(";") && !p.tok.is(")") {
			exprs = append(exprs, p.printOrExpr(true))
		}
	}
	p.close(open, ")")
	if len(exprs) == 1 {
		return exprs[0]
	}
	return &Sequence{Exprs: exprs, Located: p.from(open.start)}
}
