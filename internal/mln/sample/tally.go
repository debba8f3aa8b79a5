package sample

import (
	"math"

	"github.com/blazar-lang/blazar/internal/mln/factor"
)

// tally counts the samples of one chain in which each question holds.
type tally struct {
	// values counts those of each variable, from its start on. That answers the questions about one atom.
	starts, values []int32
	formulas       []int
	hits           []int64
}

func newTally(m *model, questions []factor.Expression) *tally {
	t := &tally{starts: make([]int32, len(m.Variables)+1), hits: make([]int64, len(questions))}
	for v, variable := range m.Variables {
		t.starts[v+1] = t.starts[v] + variable.Size
	}
	t.values = make([]int32, t.starts[len(m.Variables)])
	for i, question := range questions {
		if question[0].Op != factor.Is && question[0].Op != factor.Constant {
			t.formulas = append(t.formulas, i)
		}
	}
	return t
}

func (t *tally) add(world []int32, questions []factor.Expression) {
	for v, value := range world {
		t.values[t.starts[v]+value]++
	}
	for _, i := range t.formulas {
		if questions[i].Truth(world) > 0 {
			t.hits[i]++
		}
	}
}

// hitsOf returns those of a question, in so many samples.
func (t *tally) hitsOf(i int, root factor.Node, samples int64) int64 {
	switch root.Op {
	case factor.Constant:
		return samples * int64(math.Ceil(root.Truth))
	case factor.Is:
		hits := int64(t.values[t.starts[root.Variable]+root.Value])
		if root.Negated {
			return samples - hits
		}
		return hits
	default:
		return t.hits[i]
	}
}
