// Package ground turns a model and its evidence into a graph of factors.
//
// It never lists all groundings. Variables are bound one at a time, each time the one with the fewest values for which
// the evidence leaves the formula undecided, which indexes on the true atoms of closed predicates give at once. So a
// formula costs what survives the evidence, and an atom gets a variable only when something mentions it. The same
// join first counts, if the sizes of the domains alone do not show that the memory will do.
//
// Limits: a template makes at most 65,536 copies with * and |, and a predicate has at most 2^63 atoms.
package ground

import (
	"math"
	"slices"

	"github.com/blazar-lang/blazar/internal/mln/syntax"
	"github.com/blazar-lang/blazar/internal/source"
)

// World says which atoms without evidence are false.
type World struct {
	// Unqueried closes the predicates that have no block and occur in no query.
	Unqueried bool
	// Closed names further predicates to close.
	Closed []string
}

// Base is a model with its domains, evidence and queries, ready to be ground.
type Base struct {
	Warnings source.Diagnostics

	model     *syntax.Model
	domains   map[string]*domain
	relations []*relation // by predicate
	rules     []*rule
	queries   []syntax.Statement
	// asksUnknown says that no query was given.
	asksUnknown bool
}

// NewBase checks the evidence against the model. Without queries, it asks for all that the evidence leaves unknown.
func NewBase(model *syntax.Model, evidence *syntax.Evidence, queries []syntax.Statement, world World) (*Base, error) {
	b := &Base{model: model, domains: map[string]*domain{}, queries: queries, asksUnknown: len(queries) == 0}
	values, err := b.addDomains(evidence)
	if err != nil {
		return nil, err
	}
	for _, p := range model.Predicates {
		r, err := b.newRelation(p)
		if err != nil {
			return nil, err
		}
		if b.relations = append(b.relations, r); b.asksUnknown {
			b.queries = append(b.queries, p.AllAtoms(p.Span))
		}
	}
	if err := b.addFacts(evidence, values); err != nil {
		return nil, err
	}
	if err := b.close(world); err != nil {
		return nil, err
	}
	return b, b.addRules()
}

func (b *Base) close(world World) error {
	for _, name := range world.Closed {
		switch p := b.model.Predicate(name); {
		case p == nil:
			b.Warnings = append(b.Warnings, source.Warningf(source.Span{}, "--cw-preds names %s, which is not declared", name))
		case p.Block != syntax.NoBlock && !p.Optional:
			return source.Errorf(p.Span, "%s cannot be closed by --cw-preds, since each of its blocks needs a true atom", name)
		default:
			b.relations[p.Index].closed = true
		}
	}
	isQueried := make([]bool, len(b.relations))
	for _, query := range b.queries {
		query.Formula.Walk(func(f *syntax.Formula) {
			for _, p := range f.Predicates {
				isQueried[p.Index] = true
			}
		})
	}
	for i, r := range b.relations {
		r.closed = r.closed || r.isComplete() || world.Unqueried && !isQueried[i] && r.Block == syntax.NoBlock
		if r.Fuzzy && !r.closed {
			return source.Errorf(r.Span, "the fuzzy atom %s has no value: give it one in the evidence, or close %s with --cw-preds", r.text(r.firstUnknown()), r.Name)
		}
	}
	return nil
}

// rule is one copy of a model's formula.
type rule struct {
	*syntax.Rule
	*statement
	weight float64
}

func (r *rule) isHard() bool { return math.IsInf(r.weight, 1) }

func (b *Base) addRules() error {
	sizeOf := func(name string) int {
		if d := b.domains[name]; d != nil {
			return len(d.names)
		}
		return -1
	}
	for _, written := range b.model.Rules {
		weight, err := written.Weight(sizeOf)
		if err != nil {
			return err
		}
		copies, err := b.copies(written.Statement)
		if err != nil {
			return err
		}
		for _, s := range copies {
			if weight != 0 {
				b.rules = append(b.rules, &rule{written, s, weight})
			}
		}
	}
	b.tameWeights()
	return nil
}

// tameWeights scales down astronomical weights together, so that their sums stay finite. They stay astronomical.
func (b *Base) tameWeights() {
	const dangerous, astronomical, scale = 0x1p900, 0x1p500, 0x1p-124
	if slices.ContainsFunc(b.rules, func(r *rule) bool { return !r.isHard() && math.Abs(r.weight) > dangerous }) {
		for _, r := range b.rules {
			if math.Abs(r.weight) > astronomical {
				r.weight *= scale
			}
		}
	}
}

// HardRules lists the hard formulas, in order.
func (b *Base) HardRules() (hard []*syntax.Rule) {
	for _, r := range b.rules {
		if r.isHard() {
			hard = append(hard, r.Rule)
		}
	}
	return slices.Compact(hard)
}

// With returns the base with only some of the model's formulas, and no queries.
func (b *Base) With(rules []*syntax.Rule) *Base {
	isKept := map[*syntax.Rule]bool{}
	for _, r := range rules {
		isKept[r] = true
	}
	part := &Base{rules: slices.DeleteFunc(slices.Clone(b.rules), func(r *rule) bool { return !isKept[r.Rule] })}
	if len(part.rules) > 0 {
		part.relations = b.relations
	}
	return part
}
