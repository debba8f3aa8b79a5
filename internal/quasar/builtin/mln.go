package builtin

import (
	"context"
	"strings"

	"github.com/blazar-lang/blazar/internal/quasar/value"
)

// MarkovLogicKey is the key under which a thread's State may hold a MarkovLogic.
type MarkovLogicKey struct{}

// MarkovLogic answers queries on Markov logic networks. The embedder supplies it, since that is another front end.
type MarkovLogic func(context.Context, MarkovQuery) (MarkovAnswers, error)

// MarkovQuery gives the model and the evidence each as a path or as text.
type MarkovQuery struct {
	Model, ModelText, Evidence, EvidenceText, Queries string
	Options                                           []string
}

// MarkovAnswers has an element of each list for each ground query.
type MarkovAnswers struct {
	Queries               []string
	Probabilities, Errors []float64
}

func markovRows() []row {
	return []row{
		{"mln_query(model, evidence, queries: string, ...options: string)", mlnQuery, `The probabilities of the queries' groundings as a vec; a second result has their text, and a third their standard errors if they were sampled. The model and the evidence are each a path, or a cell vector of lines. Options are the flags of "blazar mln query" without their dashes, such as "cw", "map" and "method=gibbs".`},
	}
}

// fileOrLines returns the path or the text that an argument gives.
func (c call) fileOrLines(i int) (path, text string, err error) {
	if c.args[i].Kind() == value.StringKind {
		file, member, isMember := strings.Cut(c.text(i), ".pracmln:")
		if !isMember {
			path, _ = c.findFile(file)
			return path, "", nil
		}
		path, _ = c.findFile(file + ".pracmln")
		return path + ":" + member, "", nil
	}
	lines := []value.Value{c.args[i]}
	if cell := c.args[i].Cell(); cell != nil {
		lines = cell.Items
	}
	var joined strings.Builder
	for _, line := range lines {
		if line.Kind() != value.StringKind {
			return "", "", c.errorf("the model and the evidence are each a path or a cell vector of strings, but got %s", value.Describe(line))
		}
		joined.WriteString(line.Text() + "\n")
	}
	return "", joined.String(), nil
}

func mlnQuery(c call) (_ value.Value, err error) {
	answer, isAvailable := c.State(MarkovLogicKey{}, func() any { return nil }).(MarkovLogic)
	if !isAvailable {
		return c.fail("Markov logic is not available here")
	}
	query := MarkovQuery{Queries: c.text(2)}
	for _, option := range c.args[3:] {
		query.Options = append(query.Options, option.Text())
	}
	if query.Model, query.ModelText, err = c.fileOrLines(0); err == nil {
		query.Evidence, query.EvidenceText, err = c.fileOrLines(1)
	}
	if err != nil {
		return none, err
	}
	answers, err := answer(c.Context(), query)
	if err != nil {
		return c.fail("%v", err)
	}
	var vectors [2]value.Value
	for i, numbers := range [][]float64{answers.Probabilities, answers.Errors} {
		vector, err := value.NewArray(c.Scalar(), len(numbers))
		if err != nil {
			return none, err
		}
		vector.SetReals(0, numbers)
		vectors[i] = value.OfArray(vector)
	}
	return value.Tuple(vectors[0], cellOfStrings(answers.Queries), vectors[1]), nil
}
