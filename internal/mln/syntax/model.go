package syntax

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/blazar-lang/blazar/internal/source"
)

// modelReader holds what one statement of a model leaves for later ones.
type modelReader struct {
	*Model
	includer
	fuzzyLogic bool
	// fuzzy and unique are the directives that wait for their declaration and formula.
	fuzzy           source.Span
	unique          []source.Span
	weightVariables map[string]string
}

// ReadModel reads files as one model. Without fuzzyLogic, #fuzzy has no effect.
func ReadModel(inputs []*Input, grammar Grammar, fuzzyLogic bool) (m *Model, err error) {
	defer catch(&err)
	r := modelReader{Model: &Model{Grammar: grammar, byName: map[string]*Predicate{}}, fuzzyLogic: fuzzyLogic, weightVariables: map[string]string{}}
	r.includer = includer{kind: ModelFile, grammar: grammar, handle: r.line}
	for _, input := range inputs {
		r.read(input)
	}
	for _, rule := range r.Rules {
		rule.weight = expandWeight(rule.weight, rule.weightSpan, r.weightVariables)
	}
	return r.Model, nil
}

func (r *modelReader) line(s *scanner) {
	if s.sees("#") {
		r.directive(s)
	} else if line, found := s.domainLine(); found {
		r.Domains = append(r.Domains, line)
	} else if isConstraint(*s) {
		r.Warnings = append(r.Warnings, source.Warningf(s.remainder(), "probability constraints are ignored"))
	} else if name, text, found := weightVariable(*s); found {
		r.weightVariables[name] = text
	} else if strings.HasSuffix(s.text, ".") {
		r.hardRule(s)
	} else if p := declaration(*s); p != nil {
		r.declare(p)
	} else {
		r.softRule(s)
	}
}

func (r *modelReader) directive(s *scanner) {
	switch whole, text := s.remainder(), s.rest(); {
	case text == "#fuzzy":
		r.fuzzy = whole
	case s.accept("#unique"):
		s.expect("{")
		for more := true; more; more = s.accept(",") {
			r.unique = append(r.unique, s.term())
		}
		s.expect("}")
		s.expectEnd()
	case text == "#fixweight", text == "#group", text == "#group.", s.sees("#AdaptiveMLNDependency"):
	default:
		fail(whole, "unknown directive; a comment starts with //")
	}
}

// isConstraint reports whether a statement is like P(f) = 0.3.
func isConstraint(s scanner) bool {
	if !slices.Contains([]string{"P", "R", "SE"}, s.name()) || !s.sees("(") {
		return false
	}
	sign := strings.LastIndexByte(s.text[s.at:], '=')
	if sign < 0 || !strings.HasSuffix(strings.TrimSpace(s.text[s.at:s.at+sign]), ")") {
		return false
	}
	_, err := strconv.ParseFloat(strings.TrimSpace(s.text[s.at+sign+1:]), 64)
	return err == nil
}

func weightVariable(s scanner) (name, text string, found bool) {
	if !s.accept("$") {
		return "", "", false
	}
	name = s.run(isWordCharacter)
	found = name != "" && s.accept("=")
	return name, s.rest(), found
}

// declaration returns the predicate that a statement declares, or nil.
func declaration(s scanner) *Predicate {
	whole, name := s.remainder(), s.name()
	if name == "" || name[0] == '!' || !s.accept("(") {
		return nil
	}
	p, marks := &Predicate{Name: name, Span: whole, Block: NoBlock}, 0
	for more := true; more; more = s.accept(",") {
		domain := s.domainName()
		if domain == "" {
			return nil
		}
		if optional := s.accept("?"); optional || s.accept("!") {
			p.Block, p.Optional, marks = len(p.Domains), optional, marks+1
		}
		p.Domains = append(p.Domains, domain)
	}
	if !s.accept(")") || !s.atEnd() {
		return nil
	}
	if marks > 1 {
		fail(whole, "only one argument may be marked with ! or ?")
	}
	return p
}

func (r *modelReader) declare(p *Predicate) {
	if r.fuzzy.File != nil {
		if p.Block != NoBlock {
			fail(p.Span, "a fuzzy predicate may not have an argument marked with ! or ?")
		}
		if p.Fuzzy = r.fuzzyLogic; !p.Fuzzy {
			r.Warnings = append(r.Warnings, source.Warningf(r.fuzzy, "%s is an ordinary predicate without --logic fuzzy", p.Name))
		}
		r.fuzzy = source.Span{}
	}
	switch old := r.byName[p.Name]; {
	case old == nil:
		p.Index = len(r.Predicates)
		r.Predicates, r.byName[p.Name] = append(r.Predicates, p), p
	case !slices.Equal(old.Domains, p.Domains) || old.Block != p.Block || old.Optional != p.Optional || p.Fuzzy && !old.Fuzzy:
		panic(source.Errorf(p.Span, "%s is declared again, differently; if this is a formula, it needs a weight or a full stop", p.Name).
			Note(old.Span, "it was first declared here"))
	}
}

// isFormula reports whether what is left of a statement is a formula.
func (r *modelReader) isFormula(s scanner) bool {
	err := func() (err error) {
		defer catch(&err)
		r.statement(&s)
		return nil
	}()
	return err == nil && s.atEnd()
}

func (r *modelReader) hardRule(s *scanner) {
	s.text = s.text[:len(s.text)-1]
	if after := *s; !r.isFormula(*s) && takeWeight(&after) != "" && r.isFormula(after) {
		fail(s.remainder(), "a formula has a weight or a full stop, but not both")
	}
	r.addRule(s, &Rule{weight: hardWeight})
}

func (r *modelReader) softRule(s *scanner) {
	const missing = "this formula has neither a weight in front nor a full stop at its end"
	start, whole := s.start(), *s
	startsAsNumber := strings.ContainsRune("0123456789+-.$", rune(s.rest()[0]))
	if !startsAsNumber && r.isFormula(whole) {
		fail(whole.remainder(), missing)
	}
	rule := &Rule{weight: takeWeight(s)}
	switch rule.weightSpan = s.since(start); {
	case s.atEnd() && startsAsNumber:
		fail(rule.weightSpan, "a weight needs a space and a formula after it")
	case s.atEnd():
		fail(rule.weightSpan, "this is no formula with a weight or a full stop, nor a declaration, whose domains start in lower case")
	case slices.ContainsFunc([]string{"^", "v ", "=", "<=>"}, s.sees) && !startsAsNumber:
		fail(whole.remainder(), missing)
	}
	r.addRule(s, rule)
}

// takeWeight takes all before the first blank outside brackets.
func takeWeight(s *scanner) string {
	depth := 0
	s.rest()
	return s.run(func(r rune) bool {
		switch r {
		case '(':
			depth++
		case ')':
			depth--
		}
		return depth > 0 || !unicode.IsSpace(r)
	})
}

func (r *modelReader) addRule(s *scanner, rule *Rule) {
	rule.Statement = r.statement(s)
	if !s.atEnd() {
		s.expected("^, v, =>, <=> or the end of the line")
	}
	for _, name := range r.unique {
		at := slices.IndexFunc(rule.Variables, func(v *Variable) bool { return v.Name == name.Text() })
		if at < 0 || name.Text()[0] != '+' || slices.Contains(rule.Unique, rule.Variables[at]) {
			fail(name, "#unique lists variables of the next formula, each once and with its plus")
		}
		rule.Unique = append(rule.Unique, rule.Variables[at])
	}
	r.Rules, r.unique = append(r.Rules, rule), nil
}
