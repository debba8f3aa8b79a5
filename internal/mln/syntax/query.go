package syntax

import (
	"strconv"

	"github.com/blazar-lang/blazar/internal/source"
)

// ReadQueries reads predicates, atoms and formulas, separated by commas. A predicate becomes an atom of variables.
func (m *Model) ReadQueries(file *source.File) (queries []Statement, err error) {
	defer catch(&err)
	s := &scanner{file: file, text: file.Text, grammar: m.Grammar}
	for !s.atEnd() {
		if !s.accept(",") {
			queries = append(queries, m.query(s))
		}
	}
	return queries, nil
}

func (m *Model) query(s *scanner) Statement {
	start := s.start()
	if name := s.name(); name != "" && (s.atEnd() || s.sees(",")) {
		span := source.Span{File: s.file, Start: int32(start), End: int32(start + len(name))}
		if m.Predicate(name) == nil {
			panic(m.Undeclared(span))
		}
		return m.Predicate(name).AllAtoms(span)
	}
	s.at = start
	query := m.statement(s)
	if !s.atEnd() && !s.sees(",") {
		s.expected("^, v, =>, <=> or a comma")
	}
	query.Formula.Walk(func(f *Formula) {
		isTemplate := f.Starred || len(f.Predicates) > 1
		for _, term := range f.Terms {
			isTemplate = isTemplate || term.Span.Text()[0] == '+'
		}
		if isTemplate {
			fail(f.Span, "a query cannot be a template")
		}
	})
	return query
}

// AllAtoms returns the query, written at some place, for every atom of a predicate.
func (p *Predicate) AllAtoms(span source.Span) Statement {
	query := Statement{Span: span, Formula: &Formula{Span: span, Predicates: []*Predicate{p}}}
	for i, domain := range p.Domains {
		v := &Variable{Name: strconv.Itoa(i), Domain: domain, Span: span, Index: i}
		query.Variables, query.Formula.Terms = append(query.Variables, v), append(query.Formula.Terms, Term{v, span})
	}
	return query
}
