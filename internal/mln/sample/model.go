package sample

import (
	"math"
	"slices"

	"github.com/blazar-lang/blazar/internal/mln/factor"
)

// potential is a table, or a term too wide for one.
type potential struct {
	factor.Factor
	term   factor.Expression
	weight float64
	// start is where its table begins among the scores.
	start int
	// least and most bound its logarithm.
	least, most float64
}

func (p *potential) isHard() bool { return factor.IsForbidden(p.least) }

// link ties a variable to a potential. In its table the variable's values lie a stride apart, which is 0 if it has none.
type link struct{ potential, stride int32 }

// model is what the chains share.
type model struct {
	factor.Graph
	potentials []potential
	incidence  [][]int32
	// links repeats the incidence of each variable with what a move of it alone needs.
	links [][]link
	// scores has the exponentials of all tables, each with its largest cell at 1.
	scores []float64
	// isWide marks the variables of the potentials that have no table.
	isWide []bool
}

func newModel(t *factor.Tables) *model {
	m := &model{Graph: factor.Graph{Variables: t.Variables, Factors: slices.Clone(t.Factors)}, isWide: make([]bool, len(t.Variables))}
	for _, f := range t.Factors {
		p := potential{Factor: f, least: slices.Min(f.Log), most: slices.Max(f.Log), start: len(m.scores)}
		for _, log := range f.Log {
			m.scores = factor.Push(m.scores, math.Exp(log-p.most))
		}
		m.potentials = factor.Push(m.potentials, p)
	}
	for _, term := range t.Wide {
		f := factor.Factor{Scope: term.Variables()}
		m.Factors, m.potentials = append(m.Factors, f), append(m.potentials, potential{Factor: f, term: term.Expression, weight: term.Weight, least: -math.Abs(term.Weight)})
		for _, v := range f.Scope {
			m.isWide[v] = true
		}
	}
	m.incidence, m.links = m.Incidence(), make([][]link, len(m.Variables))
	var slab factor.Slab[link]
	for v, around := range m.incidence {
		m.links[v] = slab.Take(len(around))
		for i, p := range around {
			if m.links[v][i].potential = p; m.potentials[p].Log != nil {
				m.links[v][i].stride = int32(m.Stride(m.potentials[p].Scope, int32(v)))
			}
		}
	}
	return m
}
