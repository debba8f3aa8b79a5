package lower

import (
	"context"
	"fmt"
	"slices"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/compiler"
	"github.com/blazar-lang/blazar/internal/device"
	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/mln/factor"
	"github.com/blazar-lang/blazar/internal/mln/plan"
)

func request(name string, build func() *ir.Module) compiler.Request {
	return compiler.Request{Key: "mln " + name, Build: func() (*ir.Module, any, error) { return build(), nil, nil }}
}

func stepsRequest(maximise, vectors bool) compiler.Request {
	return request(fmt.Sprint("steps", maximise, vectors), func() *ir.Module { return stepsKernel(maximise, vectors) })
}

// FirstRequest returns the kernel that nearly every graph needs, so that it can be compiled while the graph is built.
func FirstRequest(maximise bool) compiler.Request { return stepsRequest(maximise, false) }

// call runs a kernel on arrays and then sizes, and returns its result if it has one.
func (s *Solver) call(ctx context.Context, kernel compiler.Request, arrays []*array.Array, sizes ...int) (float64, error) {
	computation, err := s.Compile(kernel)
	if err != nil {
		return 0, err
	}
	var args []device.Value
	for _, a := range arrays {
		args = append(args, device.Value{Storage: a.Storage()}, device.Value{Bits: ir.Bits(a.Len())})
	}
	for _, size := range sizes {
		args = append(args, device.Value{Bits: ir.Bits(size)})
	}
	results, err := computation.Executable.Run(ctx, &device.Call{Args: args})
	if err != nil || len(results) == 0 {
		return 0, err
	}
	return results[0].Bits.Float(ir.F64), nil
}

// passes runs a program, on its own graph or on any with the same shape.
type passes struct {
	*Solver
	*program
	arena *array.Array
	// arrays are the arguments of the kernel.
	arrays []*array.Array
}

func (s *Solver) newPasses(t *plan.Tree) (*passes, error) {
	p := newProgram(t)
	arena, err := array.New(array.Float64, int(p.cells))
	if err != nil {
		return nil, err
	}
	words := func(data []int32) *array.Array { return array.Borrow(data, []int{len(data)}) }
	return &passes{s, p, arena, []*array.Array{arena, words(p.steps), words(p.lists)}}, nil
}

func (p *passes) run(ctx context.Context, from, to int) error {
	if from == to {
		return nil
	}
	_, err := p.call(ctx, stepsRequest(p.Maximise, p.vectors), p.arrays, from, to)
	return err
}

// eachInput visits the factors of a graph that nodes take, with their tables.
func (p *passes) eachInput(g *factor.Graph, visit func(f *factor.Factor, table []float64)) {
	arena := array.Write[float64](p.arena)
	for _, n := range p.Nodes {
		for _, operand := range n.Operands {
			if int(operand) < len(g.Factors) {
				visit(&g.Factors[operand], arena[p.places[operand]:][:len(g.Factors[operand].Log)])
			}
		}
	}
}

// up computes the messages. Each factor enters with its largest cell at 0, and the sum of those shifts is returned.
func (p *passes) up(ctx context.Context, g *factor.Graph) (shift float64, err error) {
	p.eachInput(g, func(f *factor.Factor, table []float64) {
		top := slices.Max(f.Log)
		for i, log := range f.Log {
			table[i] = log - top
		}
		shift += top
	})
	if factor.IsForbidden(shift) {
		return shift, nil
	}
	return shift, p.run(ctx, 0, p.stepsUp)
}

// down fills the marginals of the factors that nodes take, once the wanted messages of the rest hold their own.
func (p *passes) down(ctx context.Context, g *factor.Graph) error {
	if err := p.run(ctx, p.stepsUp, len(p.steps)/stepWords); err != nil {
		return err
	}
	p.eachInput(g, func(f *factor.Factor, table []float64) { copy(f.Marginal, table) })
	return nil
}

// solve runs both passes, and between them has the graph of the remaining tables solved.
func (p *passes) solve(ctx context.Context, g *factor.Graph, solveRest func(*factor.Graph) (float64, error)) (float64, error) {
	log, err := p.up(ctx, g)
	if err != nil || factor.IsForbidden(log) {
		return log, err
	}
	rest := &factor.Graph{Variables: g.Variables, Factors: make([]factor.Factor, 0, len(p.Rest))}
	var messages []factor.Factor
	var marginals factor.Slab[float64]
	for _, table := range p.Rest {
		if int(table) < len(g.Factors) {
			rest.Factors = append(rest.Factors, g.Factors[table])
			continue
		}
		message := factor.Factor{Scope: p.Scope(table), Log: p.table(p.arena, table)}
		if len(message.Scope) == 0 {
			log, message.Log[0] = log+message.Log[0], 1
			continue
		}
		if p.wanted[table] {
			message.Marginal = marginals.Take(len(message.Log))
			messages = factor.Push(messages, message)
		}
		rest.Factors = append(rest.Factors, message)
	}
	if len(rest.Factors) > 0 && !factor.IsForbidden(log) {
		restLog, err := solveRest(rest)
		if err != nil {
			return 0, err
		}
		log += restLog
	}
	if factor.IsForbidden(log) {
		return log, nil
	}
	for _, message := range messages {
		copy(message.Log, message.Marginal)
	}
	return log, p.down(ctx, g)
}
