package lower

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/kernel"
	"github.com/blazar-lang/blazar/internal/kernel/matmul"
	"github.com/blazar-lang/blazar/internal/nnet3/model"
)

// Options say what a Program computes, and for what use.
type Options struct {
	// Output is the node that is wanted.
	Output *model.Node
	// Subsampling is the number of frames from one row of the output to the next.
	Subsampling int
	// ChunkRows is the length of a usual chunk. It steers speed, and so rounding.
	ChunkRows int
	// The output is (y + Shift)·Scale, and with Exp the exponential of that. Shift may be nil.
	Shift []float32
	Scale float32
	Exp   bool

	Machine kernel.Machine
}

// Program is a network as a list of kernels. It never changes once they have their code.
type Program struct {
	steps  []*Step
	phases [][]*Step
	output *stage

	name        string
	machine     kernel.Machine
	subsampling int
	conditions  *conditions
	computable  *condition
	weights     []*Weights
	kernels     []*Kernel

	// margin is the widest row, and so the size of the row of zeros and of the row that takes discarded results.
	margin int
	// room is how many numbers a batch should keep live. The phases before cut run on a few of its chunks at a time.
	room, cut   int
	isRecurrent bool
	// mergedRows is the longest that chunks should be merged to, or 0 if merging would show.
	mergedRows int
}

// New lowers a network.
func New(o Options) *Program {
	g := newGraph(o.Output)
	y := g.value(o.Output).scaled(nil, o.Shift).scaled(slices.Repeat([]float32{o.Scale}, o.Output.Dim), nil)
	if o.Exp {
		y = y.each(func(x *formula) *formula { return call(ir.Exp, x) })
	}
	p := &Program{
		output: g.newStage(computed, 1, y), name: o.Output.Name, machine: o.Machine, subsampling: o.Subsampling,
		conditions: g.conditions, computable: g.node(o.Output),
	}
	fuse(order(p.output))
	mergeProducts(order(p.output))
	p.output.isOutput = true
	for _, s := range order(p.output) {
		if s.kind == product {
			s.foldScales()
			p.share(s)
			s.hoist()
		}
	}
	p.arrange(order(p.output))
	p.tune(o.ChunkRows)
	for _, w := range p.weights {
		p.kernels = append(p.kernels, w.prepare()...)
	}
	for _, s := range p.steps {
		s.prepare()
		p.kernels = append(p.kernels, &s.Kernel)
	}
	return p
}

// share lists a product's weights, or gives it the equal ones of another node with the same component.
func (p *Program) share(s *stage) {
	for _, w := range p.weights {
		if w.equal(s.weights) {
			s.weights = w
			return
		}
	}
	s.weights.machine, p.weights = p.machine, append(p.weights, s.weights)
}

// arrange makes steps of the stages, which are in order.
func (p *Program) arrange(stages []*stage) {
	p.steps, p.phases = nil, nil
	previous := absent
	add := func(s *stage, isNewPhase bool) {
		if isNewPhase {
			p.phases = append(p.phases, nil)
		}
		s.number, s.phase, p.margin = len(p.steps), len(p.phases)-1, max(p.margin, s.rowWidth())
		step := newStep(s, p.machine)
		p.steps, p.phases[s.phase] = append(p.steps, step), append(p.phases[s.phase], step)
	}
	for _, s := range stages {
		if s.filter != nil {
			s.filter.inputs = s.evaluation()
			add(s.filter.inputs, true)
		}
		isNewPhase := s.phase != previous
		previous = s.phase
		add(s, isNewPhase)
	}
	p.findLastPhases()
}

func (p *Program) findLastPhases() {
	for _, s := range p.steps {
		for _, from := range s.stagesUsed() {
			p.steps[from.number].lastPhase = s.phase
		}
	}
	p.steps[p.output.number].lastPhase = len(p.phases)
}

// Kernels returns all that the weights and the steps need. Those with one key are the same.
func (p *Program) Kernels() []*Kernel { return p.kernels }

// Weights returns those of all products.
func (p *Program) Weights() []*Weights { return p.weights }

// Room returns about how many numbers the arena of a full batch has.
func (p *Program) Room() int { return p.room }

// Columns returns the width of the output.
func (p *Program) Columns() int { return p.output.rowWidth() }

// MergedRows returns the length up to which neighbouring chunks with one i-vector are best computed as one, or 0 if
// that would change the result.
func (p *Program) MergedRows() int { return p.mergedRows }

func (s *stage) filtering() matmul.Filter {
	if s.filter == nil {
		return matmul.Plain
	}
	return s.filter.Filter
}
