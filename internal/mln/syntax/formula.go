package syntax

import (
	"slices"
	"strings"
	"unicode"

	"github.com/blazar-lang/blazar/internal/source"
)

// parser reads one formula, and resolves its names.
type parser struct {
	*scanner
	model     *Model
	variables []*Variable
	// quantified has the variables of the quantifiers around the present place, the innermost last.
	quantified []*Variable
	depth      int
}

// statement takes a formula, and leaves whatever follows it.
func (m *Model) statement(s *scanner) Statement {
	p := parser{scanner: s, model: m}
	f := p.formula()
	for _, v := range p.variables {
		if v.Domain == "" {
			fail(v.Span, "%s has no domain, since it is no atom's argument", v.Name)
		}
	}
	return Statement{Span: f.Span, Formula: f, Variables: p.variables}
}

func (p *parser) formula() *Formula {
	if p.depth++; p.depth > maxNesting {
		fail(p.remainder(), "brackets may nest at most %d deep", maxNesting)
	}
	f := p.arrow(Iff, "<=>", func() *Formula { return p.arrow(Implies, "=>", p.junction) })
	p.depth--
	return f
}

func (p *parser) arrow(op Op, token string, operand func() *Formula) *Formula {
	f := p.chain(op, token, operand)
	if f.Op == op && len(f.Operands) > 2 {
		fail(f.Span, "%s does not chain: add brackets", token)
	}
	return f
}

func (p *parser) junction() *Formula {
	if p.grammar == Standard {
		return p.chain(And, "^", func() *Formula { return p.chain(Or, "v", p.item) })
	}
	return p.chain(Or, "v", func() *Formula { return p.chain(And, "^", p.item) })
}

func (p *parser) chain(op Op, token string, operand func() *Formula) *Formula {
	start, first := p.start(), operand()
	if !p.sees(token) {
		return first
	}
	f := &Formula{Op: op, Operands: []*Formula{first}}
	for p.accept(token) {
		f.Operands = append(f.Operands, operand())
		f.Span = p.since(start)
	}
	return f
}

func (p *parser) bracketed() *Formula {
	p.expect("(")
	f := p.formula()
	p.expect(")")
	return f
}

func (p *parser) item() *Formula {
	start, f := p.start(), &Formula{}
	switch {
	case p.sees("("):
		return p.bracketed()
	case p.seesQuantifier():
		p.quantifier(f)
	case p.accept("*"):
		f.Starred = true
		p.atom(f)
	case p.accept("!"):
		p.negation(f)
	case p.seesAtom():
		p.atom(f)
	default:
		p.equality(f)
	}
	f.Span = p.since(start)
	return f
}

func (p *parser) negation(f *Formula) {
	switch {
	case p.sees("("):
		f.Op, f.Operands = Not, []*Formula{p.bracketed()}
	case p.sees("!") || p.seesQuantifier():
		fail(p.remainder(), "what is negated here needs brackets: !(...)")
	default:
		f.Negated = true
		p.atom(f)
	}
}

func (p *parser) seesQuantifier() bool {
	after, found := strings.CutPrefix(p.rest(), "EXIST")
	return found && after != "" && unicode.IsSpace(rune(after[0]))
}

func (p *parser) seesAtom() bool {
	ahead := *p.scanner
	return ahead.name() != "" && (ahead.sees("(") || ahead.sees("|"))
}

func (p *parser) quantifier(f *Formula) {
	p.expect("EXIST")
	for more := true; more; more = p.accept(",") {
		name := p.term()
		if p.requireVariable(name); name.Text()[0] == '+' {
			fail(name, "a template's variable cannot be quantified")
		}
		v := p.declare(name)
		v.Quantified, f.Bound = true, append(f.Bound, v)
	}
	outer := p.quantified
	p.quantified = append(p.quantified, f.Bound...)
	f.Op, f.Operands = Exists, []*Formula{p.bracketed()}
	p.quantified = outer
}

func (p *parser) declare(name source.Span) *Variable {
	if len(p.variables) == maxVariables {
		fail(name, "a formula may have at most %d variables", maxVariables)
	}
	v := &Variable{Name: name.Text(), Span: name, Index: len(p.variables)}
	p.variables = append(p.variables, v)
	return v
}

func (p *parser) resolve(term source.Span) Term {
	if !p.grammar.IsVariable(term.Text()) {
		return Term{Span: term}
	}
	for _, v := range slices.Backward(p.quantified) {
		if v.Name == term.Text() {
			return Term{v, term}
		}
	}
	for _, v := range p.variables {
		if v.Name == term.Text() && !v.Quantified {
			return Term{v, term}
		}
	}
	return Term{p.declare(term), term}
}

func (p *parser) equality(f *Formula) {
	left := p.term()
	if f.Negated = p.accept("=/="); !f.Negated && (p.sees("=>") || !p.accept("=")) {
		if left.Text() == "FORALL" {
			fail(left, "there is no FORALL: free variables are universal")
		} else if p.sees("!=") {
			fail(p.remainder(), "inequality is written =/=")
		}
		p.expected("(, = or =/=")
	}
	f.Op = Equal
	for _, term := range []source.Span{left, p.term()} {
		if term.Text()[0] == '+' {
			fail(term, "a template's variable can only be an atom's argument")
		}
		f.Terms = append(f.Terms, p.resolve(term))
	}
}

func (p *parser) atom(f *Formula) {
	start := p.start()
	for more := true; more; more = p.accept("|") {
		f.Predicates = append(f.Predicates, p.predicate())
	}
	var usual [4]source.Span
	terms := p.arguments(usual[:0])
	f.Terms = make([]Term, len(terms))
	for i, term := range terms {
		f.Terms[i] = p.resolve(term)
	}
	for _, predicate := range f.Predicates {
		checkArity(predicate, p.since(start), len(f.Terms))
		for i, term := range f.Terms {
			if v, domain := term.Variable, predicate.Domains[i]; v != nil && v.Domain == "" {
				v.Domain = domain
			} else if v != nil && v.Domain != domain {
				fail(term.Span, "%s is used in two domains, %s and %s", v.Name, v.Domain, domain)
			}
		}
	}
}

func (p *parser) predicate() *Predicate {
	start, name := p.start(), p.name()
	predicate := p.model.Predicate(name)
	switch {
	case name == "":
		p.expected("a predicate")
	case predicate == nil && name == "count":
		fail(p.since(start), "count constraints are not supported: mark an argument of the declaration with ! (exactly one) or ? (at most one)")
	case predicate == nil:
		panic(p.model.Undeclared(p.since(start)))
	}
	return predicate
}
