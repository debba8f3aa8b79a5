package blazar

import (
	"context"
	"sync"

	"github.com/blazar-lang/blazar/internal/compiler"
	"github.com/blazar-lang/blazar/internal/mln"
	"github.com/blazar-lang/blazar/internal/profile/record"
	"github.com/blazar-lang/blazar/internal/progress"
	"github.com/blazar-lang/blazar/internal/quasar/builtin"
)

// MLNQuery is a query on a Markov logic network in PracMLN's files. It needs only Model, or ModelText; Evidence and
// Queries are usual. Its other fields are the flags of blazar mln query, and docs/mln.md lists them.
type MLNQuery = mln.Request

// MLNResult has the Answers of a query, sorted by their text, and writes them as text, JSON or CSV.
type MLNResult = mln.Result

// MLNAnswer is a ground Query with its Probability and, if it was sampled, the standard Error of that.
type MLNAnswer = mln.Answer

// QueryMLN answers a query. Of the options it uses Device, DisabledPasses, Timings, Profile and Stderr, which takes
// warnings and progress. A fault in a file is an *Error. Calls may run concurrently.
func QueryMLN(ctx context.Context, query MLNQuery, options Options) (*MLNResult, error) {
	c, err := options.queryCompiler()
	if err != nil {
		return nil, err
	}
	e := engineWith(options, c, policies[CompileAuto])
	runner := mln.Runner{Compiler: c}
	if e.recorder != nil {
		runner.Cursor = e.recorder.NewCursor()
	}
	result, err := runner.Run(progress.NewContext(ctx, e.meter), query)
	_, _ = e.stderr.Write([]byte(Render(result.Warnings))) // which the result also has
	if e.close(query.Model, err); err != nil {
		return nil, located(err)
	}
	return result, nil
}

// usualQueryCompiler serves the queries that ask for nothing special. All models need the same few kernels.
var usualQueryCompiler = sync.OnceValues(func() (*compiler.Compiler, error) { return Options{}.compiler(compiler.Options{}) })

func (o Options) queryCompiler() (*compiler.Compiler, error) {
	if o.Device == nil && o.DisabledPasses == nil && o.Timings == nil && o.Profile == nil {
		return usualQueryCompiler()
	}
	o.Profile = nil // whose lines are formulas, and not those of the kernels
	return o.compiler(compiler.Options{})
}

// markovLogic returns what answers the queries of one Quasar interpreter.
func (e *engine) markovLogic(cursor *record.Cursor) builtin.MarkovLogic {
	runner := mln.Runner{Compiler: e.compiler, Cursor: cursor}
	return func(ctx context.Context, q builtin.MarkovQuery) (answers builtin.MarkovAnswers, err error) {
		request := MLNQuery{Model: q.Model, Evidence: q.Evidence, ModelText: q.ModelText, EvidenceText: q.EvidenceText, Queries: q.Queries}
		if err = request.Set(q.Options); err == nil && runner.Compiler == nil { // as when the program itself is interpreted
			runner.Compiler, err = e.options.compiler(compiler.Options{})
		}
		if err != nil {
			return answers, err
		}
		result, err := runner.Run(ctx, request)
		_, _ = e.stderr.Write([]byte(Render(result.Warnings)))
		for _, a := range result.Answers {
			answers.Queries = append(answers.Queries, a.Query)
			answers.Probabilities, answers.Errors = append(answers.Probabilities, a.Probability), append(answers.Errors, a.Error)
		}
		return answers, err
	}
}
