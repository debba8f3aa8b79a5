package mln

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/blazar-lang/blazar/internal/mln/count"
	"github.com/blazar-lang/blazar/internal/mln/factor"
	"github.com/blazar-lang/blazar/internal/mln/lower"
	"github.com/blazar-lang/blazar/internal/mln/plan"
)

func (j *job) newSolver() *lower.Solver {
	return &lower.Solver{
		Options: plan.Options{Memory: cmp.Or(j.tableMemory, float64(j.Memory)), Limit: j.TimeLimit.Seconds(), Maximise: j.MostProbable, Force: j.force},
		Compile: j.profile.compile(j.Compiler), Machine: j.Compiler.Device().Machine(), Expect: j.expect,
	}
}

// solve finds the exact answers.
func (j *job) solve(ctx context.Context) error {
	var work []float64
	if j.Cursor != nil {
		work = make([]float64, len(j.network.Variables))
	}
	defer j.profile.infer(work)()
	if len(j.network.Wide) == 0 || j.MostProbable || j.force != "" {
		j.network.Narrow()
		return j.explain(j.solveTables(ctx, j.TimeLimit.Seconds(), work))
	}
	return j.explain(j.solveWide(ctx, work))
}

// solveWide chooses what to make of the terms that are too long for a table. Circuits suit a sparse graph, and only
// Skolem variables keep constants interchangeable.
func (j *job) solveWide(ctx context.Context, work []float64) error {
	const quick = 0.2 // seconds that it is not worth planning the other way to save
	ground, limit := j.network.Tables, j.TimeLimit.Seconds()
	// Try returns the seconds that a way would take if it gives up, and otherwise 0.
	try := func(rewrite func(*factor.Tables), limit float64) (float64, error) {
		j.network.Tables = ground.Fork()
		rewrite(&j.network.Tables)
		err := j.solveTables(ctx, limit, work)
		if refusal, isRefusal := errors.AsType[*lower.OutOfReach](err); isRefusal {
			return refusal.Seconds, err
		} else if errors.Is(err, count.ErrImprecise) {
			return math.Inf(1), err
		}
		return 0, err
	}
	skolem, skolemErr := try((*factor.Tables).Skolemise, min(quick, limit))
	if skolem == 0 {
		return skolemErr
	}
	circuits, err := try((*factor.Tables).Narrow, min(skolem, limit))
	if circuits <= skolem {
		return err
	} else if skolem > limit {
		return skolemErr
	}
	if skolem, skolemErr = try((*factor.Tables).Skolemise, limit); skolem == 0 {
		return skolemErr
	}
	_, err = try((*factor.Tables).Narrow, limit)
	return err
}

// solveTables answers from a network that has no wide terms, unless that would take more than some seconds.
func (j *job) solveTables(ctx context.Context, limit float64, work []float64) error {
	n, solver := j.network, j.newSolver()
	solver.Limit, solver.Work = limit, work
	for _, question := range n.Questions {
		for _, leaf := range question.Expression {
			if leaf.Op == factor.Is {
				n.Marginal(leaf.Variable)
			}
		}
	}
	log, err := solver.Solve(ctx, &n.Graph)
	switch {
	case err != nil:
	case factor.IsForbidden(log):
		return j.unsatisfiable(ctx)
	case j.MostProbable:
		j.answerFromWorld()
	default:
		err = j.answerFromMarginals(ctx, solver)
	}
	j.result.Methods = solver.Methods
	return err
}

func (j *job) answerFromWorld() {
	world := make([]int32, len(j.network.Variables))
	for _, f := range j.network.Factors {
		if f.Marginal != nil {
			world[f.Scope[0]] = int32(slices.Index(f.Marginal, 1))
		}
	}
	for i, question := range j.network.Questions {
		j.answer(i, math.Ceil(question.Truth(world)))
	}
}

// answer keeps rounding from taking a probability out of its range.
func (j *job) answer(question int, probability float64) {
	j.result.Answers[question].Probability = max(0, min(probability, 1))
}

func (j *job) answerFromMarginals(ctx context.Context, solver *lower.Solver) error {
	var formulas []int
	for i, question := range j.network.Questions {
		switch root := question.Expression[0]; {
		case root.Op == factor.Constant:
			j.answer(i, math.Ceil(root.Truth))
		case root.Op == factor.Is && root.Negated:
			j.answer(i, 1-j.network.Marginal(root.Variable)[root.Value])
		case root.Op == factor.Is:
			j.answer(i, j.network.Marginal(root.Variable)[root.Value])
		default:
			formulas = append(formulas, i)
		}
	}
	if len(formulas) == 0 {
		return nil
	}
	model := factor.Graph{Variables: j.network.Variables, Factors: slices.Clone(j.network.Factors)}
	for i := range model.Factors {
		model.Factors[i].Marginal = nil
	}
	formulas, err := j.answerTogether(ctx, solver, model, formulas)
	if err != nil {
		return err
	}
	return j.answerSeparately(ctx, solver, model, formulas)
}

// answerTogether gives each short formula a table in the graph, and solves that once. The tables connect variables, so
// it gives up if that costs more than solving the model once for each. It returns the formulas that are left.
func (j *job) answerTogether(ctx context.Context, solver *lower.Solver, model factor.Graph, formulas []int) (left []int, err error) {
	tables := factor.Tables{Graph: model}
	tables.Factors = slices.Clip(tables.Factors)
	var short []int
	for _, i := range formulas {
		if tables.Bytes < solver.Memory/2 && tables.Want(j.network.Questions[i].Expression) {
			short = append(short, i)
		} else {
			left = append(left, i)
		}
	}
	if len(short) == 0 {
		return left, nil
	}
	limit := solver.Limit
	solver.Limit = min(limit, solver.Seconds*float64(2+len(short)))
	_, err = solver.Solve(ctx, &tables.Graph)
	solver.Limit = limit
	if _, isCostly := errors.AsType[*lower.OutOfReach](err); isCostly {
		return formulas, nil
	}
	for _, i := range short {
		j.answer(i, tables.Probability(j.network.Questions[i].Expression))
	}
	return left, err
}

// solvedPart is an independent part of the model, with the logarithm of its sum of scores.
type solvedPart struct{ log, seconds float64 }

// answerSeparately solves, for each formula, the parts of the model that it touches with and without the formula.
func (j *job) answerSeparately(ctx context.Context, solver *lower.Solver, model factor.Graph, formulas []int) error {
	if len(formulas) == 0 {
		return nil
	}
	solver.Total = true
	parts, places := model.Split()
	solved, touched, seconds := map[int32]solvedPart{}, make([][]int32, len(formulas)), 0.0
	for k, i := range formulas {
		for _, v := range j.network.Questions[i].Variables() {
			touched[k] = append(touched[k], places[v].Part)
		}
		slices.Sort(touched[k])
		touched[k] = slices.Compact(touched[k])
		for _, part := range touched[k] {
			if _, isSolved := solved[part]; !isSolved {
				before := solver.Seconds
				log, err := solver.Solve(ctx, parts[part])
				if err != nil {
					return err
				}
				solved[part] = solvedPart{log, solver.Seconds - before}
			}
			seconds += solved[part].seconds
		}
	}
	if solver.Seconds+seconds > solver.Limit {
		return &lower.OutOfReach{Seconds: solver.Seconds + seconds, Part: parts[touched[0][0]], Plan: &plan.Plan{Method: "once for each formula query"}}
	}
	for k, i := range formulas {
		var tables factor.Tables
		offsets, without := map[int32]int32{}, 0.0
		for _, part := range touched[k] {
			offsets[part], without = tables.Append(parts[part]), without+solved[part].log
		}
		e := slices.Clone(j.network.Questions[i].Expression)
		for at, node := range e {
			if place := places[node.Variable]; node.Op == factor.Is {
				e[at].Variable = offsets[place.Part] + place.Index
			}
		}
		isOpposite := requireEvent(&tables, e)
		with, err := solver.Solve(ctx, &tables.Graph)
		if err != nil {
			return err
		}
		if j.answer(i, math.Exp(with-without)); isOpposite {
			j.answer(i, -math.Expm1(with-without))
		}
	}
	return nil
}

// requireEvent forbids the worlds where a formula is false or, if that falls into more pieces, those where it is not.
// The pieces of a quantifier treat all constants alike, so that counting still applies.
func requireEvent(tables *factor.Tables, e factor.Expression) (isOpposite bool) {
	if e.Negate(); e.IsConjunction() {
		tables.Require(e, func(truth float64) bool { return truth == 1 })
		return true
	}
	e.Negate()
	tables.Require(e, func(truth float64) bool { return truth > 0 })
	return false
}
