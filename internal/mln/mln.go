// Package mln answers queries on Markov logic networks, written as PracMLN writes them.
//
// Package syntax reads the files, and ground turns them into the tables of package factor. For exact answers plan
// chooses a method for each independent part, with count and field looking for symmetry, and lower carries it out with compiled
// kernels. Package sample estimates them instead. Nothing is ever approximated unasked.
package mln

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/blazar-lang/blazar/internal/compiler"
	"github.com/blazar-lang/blazar/internal/mln/factor"
	"github.com/blazar-lang/blazar/internal/mln/ground"
	"github.com/blazar-lang/blazar/internal/mln/lower"
	"github.com/blazar-lang/blazar/internal/mln/plan"
	"github.com/blazar-lang/blazar/internal/mln/sample"
	"github.com/blazar-lang/blazar/internal/profile/record"
	"github.com/blazar-lang/blazar/internal/source"
)

// Answer is the probability of one ground query.
type Answer struct {
	// Query is an atom or a formula, such as Cancer(Ann).
	Query       string
	Probability float64
	// Error is the standard error of a sampled probability.
	Error float64
}

// Result answers a Request.
type Result struct {
	// Answers are sorted by the bytes of their queries.
	Answers []Answer
	// Methods names those that were used, such as "junction tree" or "gibbs".
	Methods []string
	Sampled bool
	// Warnings are also given beside an error.
	Warnings source.Diagnostics
}

// Runner answers requests. Without a cursor it is safe for concurrent use.
type Runner struct {
	Compiler *compiler.Compiler
	// Cursor, if set, is told where the time goes.
	Cursor *record.Cursor

	// Tests set these, to reach every method on small models. See plan.Options.
	force       plan.Method
	tableMemory float64
}

// job is one request under way.
type job struct {
	Runner
	Request
	profile   *profiler
	base      *ground.Base
	network   *ground.Network
	result    Result
	compiling sync.WaitGroup
}

// Run answers a request. The result is never nil.
func (r Runner) Run(ctx context.Context, request Request) (*Result, error) {
	j := &job{Runner: r, Request: request, profile: newProfiler(r.Cursor)}
	defer j.profile.close()
	defer j.compiling.Wait()
	if !j.samples() {
		j.expect(lower.FirstRequest(j.MostProbable))
	}
	err := j.run(ctx)
	if err != nil {
		j.result.Answers = nil
	}
	if errors.Is(err, context.Canceled) {
		err = &source.Diagnostic{Message: "interrupted", Cause: err}
	}
	return &j.result, err
}

func (j *job) run(ctx context.Context) error {
	err := j.read()
	if err == nil {
		j.network, err = j.base.Ground(ctx, float64(j.Memory), j.profile.observer())
	}
	if err != nil {
		return err
	}
	j.base = j.base.With(j.base.HardRules()) // which lets go of the evidence, unless that may have to explain a conflict
	if len(j.network.Questions) == 0 {
		j.result.Warnings = append(j.result.Warnings, source.Warningf(source.Span{}, "there is no unknown atom: the evidence gives them all, or the domains have no constants"))
	}
	j.result.Answers = make([]Answer, len(j.network.Questions))
	for i, question := range j.network.Questions {
		j.result.Answers[i].Query = question.Text
	}
	if j.samples() {
		return j.sample(ctx)
	}
	return j.solve(ctx)
}

// expect compiles a kernel in the background, unless a profile is to show the time. Any error will come up again.
func (j *job) expect(kernel compiler.Request) {
	if j.Cursor == nil {
		j.compiling.Go(func() { _, _ = j.Compiler.Compile(kernel) })
	}
}

func (j *job) read() error {
	if err := j.complete(); err != nil {
		return err
	}
	model, err := j.readModel()
	if err != nil {
		return err
	}
	j.result.Warnings = model.Warnings
	evidence, err := j.readEvidence(model)
	if err != nil {
		return err
	}
	queries, err := model.ReadQueries(source.NewFile("query", strings.ReplaceAll(j.Queries, "\n", " ")))
	if err != nil {
		return err
	}
	if j.base, err = ground.NewBase(model, evidence, queries, ground.World{Unqueried: j.ClosedWorld, Closed: j.closed()}); err != nil {
		return err
	}
	j.result.Warnings = append(j.result.Warnings, j.base.Warnings...)
	return nil
}

func (j *job) sample(ctx context.Context) error {
	defer j.profile.infer(nil)()
	if _, satisfiable := j.network.Possible(); !satisfiable {
		return j.unsatisfiable(ctx)
	}
	questions := make([]factor.Expression, len(j.network.Questions))
	for i, question := range j.network.Questions {
		questions[i] = question.Expression
	}
	estimates, err := sample.Run(ctx, &j.network.Tables, questions, sample.Options{
		Slice: j.Method == "mcsat", Steps: j.Steps, Chains: j.Chains, Seed: j.Seed, Threads: j.Compiler.Device().Machine().Workers,
	})
	if hard := j.base.HardRules(); errors.Is(err, sample.ErrNoWorld) {
		if j.isUnsatisfiable(ctx, hard) {
			return j.unsatisfiable(ctx)
		}
		return source.Errorf(hard[0].Span, "%v, of which this is the first", err)
	}
	for i, e := range estimates {
		j.result.Answers[i].Probability, j.result.Answers[i].Error = e.Probability, e.Error
	}
	j.result.Methods, j.result.Sampled = []string{j.Method}, true
	j.warnOfSlowMixing()
	return err
}

// warnOfSlowMixing looks for an answer whose samples are worth only a few in each chain.
func (j *job) warnOfSlowMixing() {
	const fewSamples, visible = 4, 0.01
	at := slices.IndexFunc(j.result.Answers, func(a Answer) bool {
		return a.Error > max(visible, math.Sqrt(a.Probability*(1-a.Probability)/float64(fewSamples*j.Chains)))
	})
	if at >= 0 {
		j.result.Warnings = append(j.result.Warnings, source.Warningf(source.Span{},
			"the chains disagree on %s, so the answers may be further off than their errors say: raise --steps", j.result.Answers[at].Query))
	}
}
