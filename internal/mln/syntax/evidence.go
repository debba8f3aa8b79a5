package syntax

import (
	"math"
	"strconv"
	"strings"

	"github.com/blazar-lang/blazar/internal/source"
)

type evidenceReader struct {
	Evidence
	model         *Model
	ignoreUnknown bool
	// separator is the --- that has ended the database, if any.
	separator source.Span
	terms     []source.Span
	// places has those in Constants by name, for each predicate and argument. Those of one domain are the same.
	places [][]map[string]int32
}

// ReadEvidence reads a database. With ignoreUnknown it skips the atoms of undeclared predicates.
func (m *Model) ReadEvidence(input *Input, ignoreUnknown bool) (e *Evidence, err error) {
	defer catch(&err)
	r := evidenceReader{model: m, ignoreUnknown: ignoreUnknown}
	byDomain := map[string]map[string]int32{}
	for _, p := range m.Predicates {
		var places []map[string]int32
		for _, domain := range p.Domains {
			if byDomain[domain] == nil {
				byDomain[domain] = map[string]int32{}
			}
			places = append(places, byDomain[domain])
		}
		r.places = append(r.places, places)
	}
	facts := strings.Count(input.File.Text, "(")
	r.Facts, r.arguments = make([]Fact, 0, facts), make([]int32, 0, facts+strings.Count(input.File.Text, ","))
	(&includer{kind: EvidenceFile, grammar: m.Grammar, handle: r.line}).read(input)
	r.places = nil
	return &r.Evidence, nil
}

func (r *evidenceReader) line(s *scanner) {
	switch {
	case s.rest() == "---":
		if len(r.Facts)+len(r.Domains) > 0 {
			r.separator = s.remainder()
		}
	case r.separator.File != nil:
		fail(r.separator, "a second database starts here, but a query takes only one")
	case s.sees("?"):
		fail(s.remainder(), "an atom cannot be marked as unknown: leave it out")
	case s.sees("#"):
		fail(s.remainder(), "unknown directive; a comment starts with //")
	default:
		if line, found := s.domainLine(); found {
			r.Domains = append(r.Domains, line)
		} else {
			r.fact(s)
		}
	}
}

func (r *evidenceReader) fact(s *scanner) {
	fact := Fact{Span: s.remainder()}
	fact.Truth, fact.HasValue = takeValue(s)
	if s.accept("!") {
		fact.Truth = roundValue(1 - fact.Truth)
	}
	start := s.start()
	if s.name() == "" {
		s.expected("an atom")
	}
	name := s.since(start)
	r.terms = s.arguments(r.terms[:0])
	atom := s.since(start)
	s.accept(".")
	s.expectEnd()
	if fact.Predicate = r.model.Predicate(name.Text()); fact.Predicate == nil {
		if r.ignoreUnknown {
			return
		}
		panic(r.model.Undeclared(name))
	}
	checkArity(fact.Predicate, atom, len(r.terms))
	fact.arguments = int32(len(r.arguments))
	for i, term := range r.terms {
		r.arguments = append(r.arguments, r.place(fact.Predicate, i, term))
	}
	r.Facts = append(r.Facts, fact)
}

// place returns that of an argument in Constants.
func (r *evidenceReader) place(p *Predicate, argument int, term source.Span) int32 {
	name, places := term.Text(), r.places[p.Index][argument]
	if place, isKnown := places[name]; isKnown {
		return place
	}
	if r.model.Grammar.IsVariable(name) {
		d := source.Errorf(term, "evidence has constants only, but %s is a variable", name)
		if r.model.Grammar == Standard {
			d = d.Note(source.Span{}, "a constant may start in lower case only with --grammar prac")
		}
		panic(d)
	}
	places[name], r.Constants = int32(len(r.Constants)), append(r.Constants, Constant{p.Domains[argument], name})
	return places[name]
}

// takeValue takes the number that a line starts with. Without one the value is 1.
func takeValue(s *scanner) (value float64, found bool) {
	start, ahead := s.start(), *s
	if !strings.ContainsRune("0123456789.-", rune(s.rest()[0])) || ahead.name() != "" && ahead.sees("(") {
		return 1, false
	}
	text := takeWeight(s)
	value, err := strconv.ParseFloat(text, 64)
	if err != nil || !isDigit(rune(text[0])) || value > 1 {
		fail(s.since(start), "a truth value is a number from 0 to 1 that starts with a digit, such as 0.8")
	}
	return roundValue(value), true
}

func roundValue(x float64) float64 { return math.Round(x*1e6) / 1e6 }
