// Package syntax reads PracMLN's models, evidence, queries and projects.
//
// A statement is one line. Comments are blanked out in place, so every span points into the file as it was written.
// Formulas come out resolved: an atom refers to its predicate, and a variable to its domain. Weights are arithmetic,
// and are never executed. Reading stops at the first error.
//
// Limits: a formula has 200 variables and 200 levels of brackets, includes nest 64 deep and number 10,000, and a
// weight expands to 64 KB.
package syntax

import "github.com/blazar-lang/blazar/internal/source"

const maxNesting, maxVariables = 200, 200

// Grammar is one of PracMLN's two ways to write formulas.
type Grammar uint8

// The grammars.
const (
	// Prac writes a variable as ?x, and binds ^ tighter than v.
	Prac Grammar = iota
	// Standard starts a variable with a lower-case letter, and binds v tighter than ^.
	Standard
)

// Model is a model file with all that it includes.
type Model struct {
	Grammar    Grammar
	Predicates []*Predicate
	Domains    []DomainLine
	Rules      []*Rule
	Warnings   source.Diagnostics

	byName map[string]*Predicate
}

// NoBlock is the Block of a predicate whose atoms are independent.
const NoBlock = -1

// Predicate is a declaration.
type Predicate struct {
	Name string
	Span source.Span
	// Index is its place in Model.Predicates.
	Index   int
	Domains []string
	// Block is the argument that is marked ! or ?, and Optional says that the mark is ?.
	Block    int
	Optional bool
	Fuzzy    bool
}

// DomainLine adds constants to a domain.
type DomainLine struct {
	Domain    string
	Constants []string
}

// Statement is a whole formula.
type Statement struct {
	Span    source.Span
	Formula *Formula
	// Variables are the free and the quantified ones, in order of appearance.
	Variables []*Variable
}

// Rule is a hard or soft formula of a model.
type Rule struct {
	Statement
	// Unique lists the variables of a #unique line.
	Unique []*Variable

	weight     string // with its variables replaced
	weightSpan source.Span
}

// Op is the kind of a formula.
type Op uint8

// The kinds of formula.
const (
	Atom Op = iota
	Equal
	Not
	And
	Or
	Implies
	Iff
	Exists
)

// Formula is a node of a formula's tree.
type Formula struct {
	Op Op
	// Negated marks !p(x) and x =/= y, and Starred marks *p(x).
	Negated, Starred bool
	Span             source.Span
	// Predicates has an atom's predicate, or the several of p|q(x).
	Predicates []*Predicate
	Terms      []Term
	Operands   []*Formula
	// Bound lists the variables of a quantifier.
	Bound []*Variable
}

// Walk visits a formula and all that it contains, from left to right.
func (f *Formula) Walk(visit func(*Formula)) {
	visit(f)
	for _, operand := range f.Operands {
		operand.Walk(visit)
	}
}

// Term is a variable or, if that is nil, a constant.
type Term struct {
	Variable *Variable
	Span     source.Span
}

// Variable is a variable of one statement. The name of a template's variable starts with a plus.
type Variable struct {
	Name, Domain string
	Span         source.Span
	// Index is its place in Statement.Variables.
	Index      int
	Quantified bool
}

// Evidence is one database.
type Evidence struct {
	Domains []DomainLine
	Facts   []Fact
	// Constants has each that a fact mentions, once for each domain that it is mentioned in.
	Constants []Constant
	arguments []int32
}

// Constant is a member of a domain.
type Constant struct{ Domain, Name string }

// Arguments returns those of a fact, as places in Constants.
func (e *Evidence) Arguments(f *Fact) []int32 {
	return e.arguments[f.arguments:][:len(f.Predicate.Domains)]
}

// Fact gives an atom its truth, from 0 to 1.
type Fact struct {
	Span      source.Span
	Predicate *Predicate
	Truth     float64
	arguments int32 // where they start in the evidence's list
	// HasValue says that the line starts with a number.
	HasValue bool
}

// Predicate returns the predicate with a name, or nil.
func (m *Model) Predicate(name string) *Predicate { return m.byName[name] }

// Undeclared returns the error for a name that is no predicate of the model.
func (m *Model) Undeclared(name source.Span) *source.Diagnostic {
	var names []string
	for _, p := range m.Predicates {
		names = append(names, p.Name)
	}
	d := source.Errorf(name, "the predicate %s is not declared", name.Text())
	if d.Suggestion = source.Suggest(name.Text(), names); d.Suggestion == "" {
		d = d.Note(source.Span{}, "the model declares each predicate before its first use, as in %s(domain)", name.Text())
	}
	return d
}
