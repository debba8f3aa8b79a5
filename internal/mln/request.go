package mln

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/blazar-lang/blazar/internal/mln/syntax"
	"github.com/blazar-lang/blazar/internal/source"
)

// The defaults of a Request.
const (
	DefaultSteps     = 1000
	DefaultChains    = 16
	DefaultMemory    = 4 << 30
	DefaultTimeLimit = 10 * time.Minute
)

// Request is a query. The zero value of each setting is PracMLN's default, except that the method is exact.
type Request struct {
	// Model, Evidence and Extension are paths, or members of a project such as x.pracmln:name.mln. The extension is
	// appended to the model. If Model is a whole project, its last query gives all that is not set here.
	Model, Evidence, Extension string
	// ModelText and EvidenceText, unless empty, stand in for the files, which then only name them in messages.
	ModelText, EvidenceText string
	// Queries has predicates, atoms and formulas, with commas between. Without any, all unknown atoms are asked for.
	Queries string

	// Grammar is prac or standard, and Logic is fol or fuzzy.
	Grammar, Logic string
	// ClosedWorld makes the unknown atoms false for predicates without blocks that are in no query, and Closed for
	// the predicates that it names.
	ClosedWorld bool
	Closed      []string
	// IgnoreUnknown skips evidence on predicates that are not declared.
	IgnoreUnknown bool

	// Method is exact, mcsat or gibbs.
	Method string
	// MostProbable asks for the most probable world, so every answer is 0 or 1. It needs the exact method.
	MostProbable bool
	// Steps is how many samples each of the Chains takes.
	Steps, Chains int
	Seed          uint64

	// Memory is the most bytes for the grounding, and again for the tables of exact inference.
	Memory int64
	// TimeLimit is the longest estimate, for one core, at which exact inference still starts.
	TimeLimit time.Duration
}

// Validate reports a setting that is out of range.
func (r *Request) Validate() error {
	const maxSteps, maxChains = 100_000_000, 1000
	for _, c := range []struct {
		name, value string
		words       []string
	}{
		{"grammar", r.Grammar, []string{"prac", "standard"}}, {"logic", r.Logic, []string{"fol", "fuzzy"}},
		{"method", r.Method, []string{"exact", "mcsat", "gibbs"}},
	} {
		if c.value != "" && !slices.Contains(c.words, c.value) {
			return fmt.Errorf("there is no %s %q: choose one of %s", c.name, c.value, strings.Join(c.words, ", "))
		}
	}
	switch {
	case r.Model == "" && r.ModelText == "":
		return errors.New("a query needs a model: give it with -i")
	case r.MostProbable && r.samples():
		return errors.New("the most probable world needs the exact method")
	case r.Steps < 0 || r.Steps > maxSteps:
		return fmt.Errorf("the steps are %d: choose from 1 to %d", r.Steps, maxSteps)
	case r.Chains < 0 || r.Chains == 1 || r.Chains > maxChains:
		return fmt.Errorf("the chains are %d: choose from 2 to %d, since the error comes from their spread", r.Chains, maxChains)
	case r.Memory < 0 || r.TimeLimit < 0:
		return errors.New("a limit may not be negative")
	}
	return nil
}

func (r *Request) samples() bool { return r.Method == "mcsat" || r.Method == "gibbs" }

// complete fills in what is not set.
func (r *Request) complete() error {
	if err := r.Validate(); err != nil {
		return err
	}
	r.Steps, r.Chains = cmp.Or(r.Steps, DefaultSteps), cmp.Or(r.Chains, DefaultChains)
	r.Memory, r.TimeLimit = cmp.Or(r.Memory, DefaultMemory), cmp.Or(r.TimeLimit, DefaultTimeLimit)
	if r.ModelText == "" && syntax.IsProject(r.Model) {
		return r.adoptProject(r.Model)
	}
	return nil
}

func (r *Request) adoptProject(project string) error {
	saved, err := syntax.ReadSettings(project)
	if err != nil {
		return err
	} else if saved.Model == "" {
		return fmt.Errorf("%[1]s has no saved query: name a model in it, as in %[1]s:name.mln", project)
	}
	member := func(name string, isUsed bool) string {
		if name == "" || !isUsed {
			return ""
		}
		return project + ":" + name
	}
	r.Model, r.Evidence = member(saved.Model, true), cmp.Or(r.Evidence, member(saved.Evidence, true))
	r.Extension, r.Queries = cmp.Or(r.Extension, member(saved.Extension, bool(saved.UseExtension))), cmp.Or(r.Queries, string(saved.Queries))
	names := map[string]string{"StandardGrammar": "standard", "FuzzyLogic": "fuzzy"}
	r.Grammar, r.Logic = cmp.Or(r.Grammar, names[saved.Grammar]), cmp.Or(r.Logic, names[saved.Logic])
	r.ClosedWorld, r.IgnoreUnknown = r.ClosedWorld || bool(saved.ClosedWorld), r.IgnoreUnknown || bool(saved.IgnoreUnknown)
	if r.Closed == nil {
		r.Closed = strings.Split(string(saved.Closed), ",")
	}
	return nil
}

func (r *Request) closed() (names []string) {
	for _, name := range r.Closed {
		if name = strings.TrimSpace(name); name != "" {
			names = append(names, name)
		}
	}
	return names
}

func open(path, text, unnamed string, kind syntax.Kind) (*syntax.Input, error) {
	switch {
	case text != "" || path == "":
		return syntax.FromText(cmp.Or(path, unnamed), text)
	case syntax.IsProject(path):
		return nil, fmt.Errorf("%[1]s is a whole project: name a file in it, as in %[1]s:name", path)
	}
	return syntax.Open(path, kind)
}

func (r *Request) readModel() (*syntax.Model, error) {
	model, err := open(r.Model, r.ModelText, "model", syntax.ModelFile)
	if err != nil {
		return nil, err
	}
	extension, err := open(r.Extension, "", "extension", syntax.ExtensionFile)
	if err != nil {
		return nil, err
	}
	grammar := syntax.Prac
	if r.Grammar == "standard" {
		grammar = syntax.Standard
	}
	m, err := syntax.ReadModel([]*syntax.Input{model, extension}, grammar, r.Logic == "fuzzy")
	if err == nil && len(m.Predicates) == 0 {
		return nil, source.Errorf(source.Span{File: model.File}, "the model declares no predicate")
	}
	return m, err
}

func (r *Request) readEvidence(model *syntax.Model) (*syntax.Evidence, error) {
	input, err := open(r.Evidence, r.EvidenceText, "evidence", syntax.EvidenceFile)
	if err != nil {
		return nil, err
	}
	return model.ReadEvidence(input, r.IgnoreUnknown)
}
