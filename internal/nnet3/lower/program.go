package lower

import (
	"fmt"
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

// Program is a network as a list of kernels. It never changes.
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
	for _, s := range p.steps {
		for _, from := range s.stagesUsed() {
			p.steps[from.number].lastPhase = s.phase
		}
	}
	p.steps[p.output.number].lastPhase = len(p.phases)
}

const (
	// probeRows bounds the chunk that tuning looks at.
	probeRows = 64
	// A batch may keep a share of the size of the weights live, within bounds. More rows would read them less often.
	leastRoom, roomShare, mostRoom = 9 << 17, 14, 2 << 20
	gpuRoom                        = 64 << 20
)

// tune chooses the filters, the cut and the length of merged chunks, by planning a usual chunk.
func (p *Program) tune(rows int) {
	total := 0
	for _, w := range p.weights {
		total += w.Size()
	}
	if p.room = min(max(total/roomShare, leastRoom), mostRoom); p.machine.Blocks {
		p.room = gpuRoom
	} else if p.isRecurrent = slices.ContainsFunc(p.steps, func(s *Step) bool { return s.isRecurrent }); p.isRecurrent {
		p.room = mostRoom
	}
	merges := p.hidesChunks()
	if merges && rows > 1 {
		rows = max(rows, probeRows/2)
	}
	rows = min(max(rows, 1), probeRows)
	for _, context := range []int{lastWindow / 5, lastWindow} {
		usual := Request{First: -context, Last: rows*p.subsampling + context, HasIVector: true, Rows: rows}
		if planner, err := p.plainTables(usual); err == nil {
			p.chooseFilters(planner)
			plan, _ := p.Plan(usual) // filters do not fail
			p.cut = p.bestCut(p.roomOf(plan))
			if plan.peaks = p.roomOf(plan).around(p.cut); merges {
				p.mergedRows = p.longestChunk(plan)
			}
			return
		}
	}
}

func (p *Program) chooseFilters(usual *planner) {
	stages := make([]*stage, len(p.steps))
	for i, s := range p.steps {
		if stages[i] = s.stage; s.kind == product && !p.machine.Blocks {
			s.filter = usual.chooseFilter(s.stage)
		}
	}
	p.arrange(stages)
}

// hidesChunks reports whether a row of the output is the same in any chunk that has it, given the same i-vector.
func (p *Program) hidesChunks() bool {
	varies := make([]bool, len(p.steps)) // with the features
	for _, s := range p.steps {
		varies[s.number] = s.kind == supplied && s.node.Name == "input"
		for _, a := range s.reads {
			if s.kind == windowed || s.isRecurrent || a.route.has(when, unless) || a.route.has(setT) && varies[a.from.number] {
				return false
			}
			varies[s.number] = varies[s.number] || varies[a.from.number]
		}
	}
	return true
}

// longestChunk returns how many rows of output fill the room, but so many at least that their context costs little.
func (p *Program) longestChunk(usual *Plan) int {
	const contexts = 6
	frames, own := max(len(usual.frames), 1), usual.Rows*p.subsampling
	context, fitting := frames-own, p.room*frames/max(usual.front+usual.crossing, usual.back)
	return max(fitting-context, contexts*context)/p.subsampling + 1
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

// Describe returns a plan as text: its request, and a line for each step.
func (p *Program) Describe(plan *Plan) string {
	text := fmt.Sprintf("Computation request is input on t=%d:%d", plan.First, plan.Last)
	if plan.HasIVector {
		text += ", ivector on t=0"
	}
	text += fmt.Sprintf(", %s on t=0:%d:%d\nOptimized computation is:\n", p.name, p.subsampling, (plan.Rows-1)*p.subsampling)
	for _, s := range p.steps {
		t := plan.tables[s.number]
		text += fmt.Sprintf("m%d = %s  # %s: %d x %d", s.number, s.stage, s.node.Name, t.rows(), s.width)
		if s.isRecurrent {
			text += fmt.Sprintf(", in %d waves", len(slices.Compact(slices.DeleteFunc(slices.Clone(t.waves), func(end int) bool { return end == 0 }))))
		}
		text += "\n"
	}
	return text
}

func (s *stage) filtering() matmul.Filter {
	if s.filter == nil {
		return matmul.Plain
	}
	return s.filter.Filter
}
