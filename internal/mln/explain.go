package mln

import (
	"context"
	"errors"
	"fmt"
	"math"
	"sort"
	"time"

	"github.com/blazar-lang/blazar/internal/mln/factor"
	"github.com/blazar-lang/blazar/internal/mln/lower"
	"github.com/blazar-lang/blazar/internal/mln/syntax"
	"github.com/blazar-lang/blazar/internal/source"
)

const day, year = 24 * time.Hour, 365 * 24 * time.Hour

// explain says of an inference that is out of reach what it would cost, and what to do instead.
func (j *job) explain(err error) error {
	refusal, isRefusal := errors.AsType[*lower.OutOfReach](err)
	if !isRefusal {
		return err
	}
	worlds := 0.0
	for _, v := range refusal.Part.Variables {
		worlds += math.Log2(float64(v.Size))
	}
	cost := fmt.Sprintf("about %s on one core (%s)", formatSeconds(refusal.Seconds), refusal.Plan.Method)
	if refusal.Seconds > 2e6*year.Seconds() {
		cost = "millions of years"
	}
	d := source.Errorf(source.Span{}, "exact inference is out of reach: the estimated cost is %s, and the limit is %s", cost, formatSeconds(j.TimeLimit.Seconds()))
	d = d.Note(source.Span{}, "the hardest part has %d unknowns that depend on each other, with 2^%.0f worlds", len(refusal.Part.Variables), worlds)
	if refusal.Plan.Cells > 0 {
		d = d.Note(source.Span{}, "the smallest junction tree found for it has 2^%.0f cells", math.Log2(refusal.Plan.Cells))
	}
	if gibibytes := refusal.Plan.CountingBytes / (1 << 30); gibibytes > 0 && gibibytes < 12 {
		d = d.Note(source.Span{}, "counting over interchangeable constants would apply with --memory %.0fG", math.Ceil(gibibytes))
	}
	if d.Cause = err; !j.MostProbable {
		d = d.Note(source.Span{}, "--method mcsat or --method gibbs estimates the answers by sampling")
	}
	return d.Note(source.Span{}, "more evidence, --cw or --cw-preds may make the problem smaller, and --time-limit raises the limit")
}

func formatSeconds(seconds float64) string {
	for _, unit := range []struct {
		name   string
		length time.Duration
	}{{"years", year}, {"days", day}, {"hours", time.Hour}, {"minutes", time.Minute}} {
		if count := seconds / unit.length.Seconds(); count >= 2 {
			return fmt.Sprintf("%.0f %s", count, unit.name)
		}
	}
	return fmt.Sprintf("%.3g s", seconds)
}

// isUnsatisfiable reports whether some hard formulas can quickly be shown to contradict each other, given the evidence.
func (j *job) isUnsatisfiable(ctx context.Context, hard []*syntax.Rule) bool {
	const seconds = 2
	n, err := j.base.With(hard).Ground(ctx, float64(j.Memory), nil)
	if err != nil {
		return false
	}
	solver := j.newSolver()
	solver.Limit = min(solver.Limit, seconds)
	n.Narrow()
	log, err := solver.Solve(ctx, &n.Graph)
	return err == nil && factor.IsForbidden(log)
}

// unsatisfiable blames the two ends of a shortest run of hard formulas that allows no world.
func (j *job) unsatisfiable(ctx context.Context) error {
	hard := j.base.HardRules()
	last := sort.Search(len(hard)-1, func(i int) bool { return j.isUnsatisfiable(ctx, hard[:i+1]) })
	first := sort.Search(last, func(i int) bool { return !j.isUnsatisfiable(ctx, hard[i+1:last+1]) })
	if ctx.Err() != nil {
		return ctx.Err()
	}
	d := source.Errorf(hard[last].Span, "the hard formulas are unsatisfiable: given the evidence, no world is left once this one must hold")
	if first < last {
		d = d.Note(hard[first].Span, "the conflict starts with this one")
	}
	return d
}
