// Package lower carries out plans: it solves a graph of factors exactly, with kernels from the shared compiler.
//
// There are few kernels, and every size, stride and offset is a run-time value, so a new model compiles nothing. One of
// them runs a list of steps over the tables of a tree, in logarithms on the way up and in probabilities on the way down.
// The others enumerate worlds as a matrix product. The best world takes the same passes, with a maximum for each sum,
// and comes out as marginals of 0 and 1.
package lower

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/blazar-lang/blazar/internal/compiler"
	"github.com/blazar-lang/blazar/internal/kernel"
	"github.com/blazar-lang/blazar/internal/mln/factor"
	"github.com/blazar-lang/blazar/internal/mln/plan"
	"github.com/blazar-lang/blazar/internal/progress"
)

// Solver solves graphs, one at a time.
type Solver struct {
	plan.Options
	// Compile is a compiler's, and Machine describes its device.
	Compile func(compiler.Request) (*compiler.Computation, error)
	Machine kernel.Machine
	// Expect is told of a kernel that will soon be needed.
	Expect func(compiler.Request)
	// Total asks for the whole sum of scores. Otherwise a part that is not asked about, and forbids nothing, is left out.
	Total bool

	// Seconds adds up the estimates for all that has been solved, and may not pass the Limit. Work, unless nil, does
	// so by each variable's origin.
	Seconds float64
	Work    []float64
	// Methods lists those that have been used.
	Methods []string
}

// OutOfReach is the error for a graph that would take too long.
type OutOfReach struct {
	// Seconds is the estimate for one core, or infinite if that is astronomical.
	Seconds float64
	// Part is the costliest of the graph's independent parts, and Plan the best for it.
	Part *factor.Graph
	Plan *plan.Plan
}

func (e *OutOfReach) Error() string {
	return fmt.Sprintf("exact inference would take %.3g seconds", e.Seconds)
}

// Solve fills the marginals of a graph, and returns the logarithm of the sum of its scores, or of the best. If that is
// minus infinity, no world is possible and the marginals mean nothing.
func (s *Solver) Solve(ctx context.Context, g *factor.Graph) (float64, error) {
	kept, satisfiable := g.Possible()
	if !satisfiable {
		return factor.Forbidden(), nil
	} else if kept == nil {
		return s.peel(ctx, g)
	}
	r := g.Restrict(kept)
	log, err := s.peel(ctx, &r.Graph)
	r.Mix(0, 1)
	return log + r.Log, err
}

func (s *Solver) peel(ctx context.Context, g *factor.Graph) (float64, error) {
	var order []int32
	if s.Force == "" || s.Force == plan.Decoupling { // which needs the pairs that peeling leaves
		order = plan.Peel(g)
	}
	tree, cells := plan.Eliminate(g, order), 0.0
	for i := range tree.Nodes {
		if n := &tree.Nodes[i]; n.Variable != plan.None {
			s.charge(g.Variables[n.Variable:][:1], tree.Seconds(n))
		}
		cells += g.Cells(tree.Nodes[i].Scope)
	}
	if !s.Fits(cells) && s.Force == "" { // the parts can then condition
		tree = plan.Eliminate(g, nil)
	} else if len(order) > 0 {
		s.note(string(plan.JunctionTree))
	}
	p, err := s.newPasses(tree)
	if err != nil {
		return 0, err
	}
	return p.solve(ctx, g, func(rest *factor.Graph) (float64, error) {
		parts, _ := rest.Split()
		return s.solveParts(ctx, parts)
	})
}

func (s *Solver) charge(variables []factor.Variable, seconds float64) {
	if s.Seconds += seconds; s.Work != nil {
		for _, v := range variables {
			s.Work[v.Origin] += seconds / float64(len(variables))
		}
	}
}

func (s *Solver) note(method string) {
	if !slices.Contains(s.Methods, method) {
		s.Methods = append(s.Methods, method)
	}
}

// solveParts plans all parts before it starts on any.
func (s *Solver) solveParts(ctx context.Context, parts []*factor.Graph) (total float64, err error) {
	parts = slices.DeleteFunc(parts, func(part *factor.Graph) bool {
		return !s.Total && !part.HasSigns() && !slices.ContainsFunc(part.Factors, func(f factor.Factor) bool { return f.Marginal != nil || f.IsHard() })
	})
	plans, seconds, costliest := make([]*plan.Plan, len(parts)), 0.0, 0
	for i := 0; i < len(parts) && !math.IsInf(seconds, 1); i++ {
		if ctx.Err() != nil {
			return 0, ctx.Err()
		}
		plans[i] = plan.Choose(parts[i], s.Options)
		if seconds += plans[i].Seconds; plans[i].Seconds > plans[costliest].Seconds {
			costliest = i
		}
	}
	if len(parts) > 0 && s.Seconds+seconds > s.Limit {
		return 0, &OutOfReach{s.Seconds + seconds, parts[costliest], plans[costliest]}
	}
	for i := 0; i < len(parts) && err == nil && !factor.IsForbidden(total); i++ {
		s.charge(parts[i].Variables, plans[i].Seconds)
		var log float64
		log, err = s.follow(ctx, parts[i], plans[i])
		total += log
	}
	return total, err
}

func (s *Solver) follow(ctx context.Context, g *factor.Graph, p *plan.Plan) (float64, error) {
	switch s.note(string(p.Method)); {
	case p.Method == plan.Counting:
		return s.countOver(ctx, p)
	case p.Method == plan.Walking:
		return p.Walk.Solve(ctx, s.Machine.Workers)
	case p.Method == plan.Decoupling:
		return s.decouple(ctx, p)
	case len(p.Conditioned) > 0:
		return s.condition(ctx, g, p)
	}
	solve, err := s.prepare(g, p)
	if err != nil {
		return 0, err
	}
	return solve(ctx, g)
}

// solution solves graphs of one shape.
type solution func(context.Context, *factor.Graph) (float64, error)

// prepare lays out a plan for a graph that has none of the conditioned variables.
func (s *Solver) prepare(shape *factor.Graph, p *plan.Plan) (solution, error) {
	if p.Method == plan.Enumeration {
		e, err := s.newEnumerator(shape, p.Groups)
		return e.solve, err
	}
	tree, err := s.newPasses(plan.Eliminate(shape, p.Order))
	return func(ctx context.Context, g *factor.Graph) (float64, error) { return tree.solve(ctx, g, nil) }, err
}

func (s *Solver) countOver(ctx context.Context, p *plan.Plan) (float64, error) {
	lifted, err := p.Classes.Lift(ctx, s.Maximise, s.Machine.Workers)
	if err != nil {
		return 0, err
	}
	log, err := s.follow(ctx, lifted, p.Inner)
	switch {
	case err != nil || factor.IsForbidden(log):
	case s.Maximise:
		p.Classes.LowerWorld(lifted)
	default:
		err = p.Classes.Lower(ctx, lifted)
	}
	return log, err
}

func (s *Solver) decouple(ctx context.Context, p *plan.Plan) (float64, error) {
	g, done, runs := &p.Decoupled.Graph, 0.0, float64(p.Decoupled.Runs())
	solve := func(ctx context.Context, g *factor.Graph) (float64, error) { return s.condition(ctx, g, p.Inner) }
	if s.note(string(p.Inner.Method)); len(p.Inner.Conditioned) == 0 {
		var err error
		if solve, err = s.prepare(g, p.Inner); err != nil {
			return 0, err
		}
	}
	return p.Decoupled.Solve(func() (float64, error) {
		if done++; ctx.Err() != nil {
			return 0, ctx.Err()
		}
		progress.From(ctx).Report("inference", done, runs)
		return solve(ctx, g)
	})
}

// condition solves the graph for each joint value of the conditioned variables, and mixes the answers by their scores.
func (s *Solver) condition(ctx context.Context, g *factor.Graph, p *plan.Plan) (total float64, err error) {
	if p.Method == plan.JunctionTree {
		s.note("conditioning")
	}
	kept, runs := make([][]int32, len(g.Variables)), int(g.Cells(p.Conditioned))
	var solve solution
	total = factor.Forbidden()
	for run := range runs {
		digits := run
		for _, v := range p.Conditioned {
			kept[v], digits = []int32{int32(digits % g.Size(v))}, digits/g.Size(v)
		}
		r := g.Restrict(kept)
		if solve == nil {
			if solve, err = s.prepare(&r.Graph, p); err != nil {
				return 0, err
			}
		}
		log := r.Log
		if !factor.IsForbidden(log) {
			rest, err := solve(ctx, &r.Graph)
			if err != nil {
				return 0, err
			}
			log += rest
		}
		total = s.mix(r, total, log)
		if progress.From(ctx).Report("inference", float64(run+1), float64(runs)); ctx.Err() != nil {
			return 0, ctx.Err()
		}
	}
	return total, nil
}

// mix adds the answer for one restriction to those so far, and returns the new total.
func (s *Solver) mix(r *factor.Restriction, total, log float64) float64 {
	switch {
	case factor.IsForbidden(log) || s.Maximise && log <= total:
		return total
	case s.Maximise:
		r.Mix(0, 1)
		return log
	}
	top := max(total, log)
	held, added := math.Exp(total-top), math.Exp(log-top)
	r.Mix(held/(held+added), added/(held+added))
	return top + math.Log(held+added)
}
