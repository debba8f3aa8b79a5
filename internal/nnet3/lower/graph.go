package lower

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/nnet3/model"
)

type stageKind uint8

const (
	computed  stageKind = iota // by the formulas of its parts
	product                    // of its pieces and weights, which its one part finishes
	windowed                   // the count of the rows in a window, their sum, and maybe that of their squares
	supplied                   // copied from the chunk's features or i-vector
	evaluated                  // the inputs of a filtered product, at the filter's points
)

// stage is a matrix that one kernel computes. A row is some equally wide cells, which are computed alike.
type stage struct {
	kind  stageKind
	node  *model.Node
	cells int
	width int // of a cell
	parts row

	// pieces are what a product multiplies, or the one that a window sums.
	pieces  []piece
	weights *Weights
	filter  *filter // of a product, and of the stage that evaluates its inputs

	window  window
	within  *condition // holds for all the rows that a window sums
	squares bool

	// number is its place in the order of evaluation, and phase that of its recurrence, or its own if it is in none.
	number, phase int
	isRecurrent   bool
	isOutput      bool
}

// piece is some columns that are read in place, and the first of the weights' terms that they meet.
type piece struct {
	part
	term int
}

func (s *stage) rowWidth() int { return s.cells * s.width }

func (s *stage) read() row {
	return row{{&formula{kind: read, access: &access{from: s}}, s.rowWidth()}}
}

// operands lists the distinct accesses of the stage's formulas.
func (s *stage) operands() (operands []*access) {
	for _, f := range s.parts.nodes() {
		if f.access != nil && !slices.ContainsFunc(operands, f.access.equal) {
			operands = append(operands, f.access)
		}
	}
	return operands
}

// accesses lists the operands, and then those of the pieces.
func (s *stage) accesses() []*access {
	accesses := s.operands()
	for _, p := range s.pieces {
		accesses = append(accesses, p.access)
	}
	return accesses
}

// graph turns nodes into stages. A node's value stays a formula if only one other uses it.
type graph struct {
	*conditions
	values map[*model.Node]row
	uses   map[*model.Node]int
	// open has the nodes that are being lowered, with the stage of each that a recurrence has come back to.
	open    map[*model.Node]*stage
	current *model.Node
}

// largestFormula bounds what is fused across nodes, and so the time to compile a kernel.
const largestFormula = 48

func newGraph(output *model.Node) *graph {
	g := &graph{
		conditions: newConditions(), current: output,
		values: map[*model.Node]row{}, uses: map[*model.Node]int{}, open: map[*model.Node]*stage{},
	}
	g.countUse(output)
	return g
}

func (g *graph) countUse(node *model.Node) {
	if g.uses[node]++; g.uses[node] > 1 {
		return
	}
	if node.Source != nil {
		g.countUse(node.Source)
	}
	for pending := slices.Clone(node.Input); len(pending) > 0; pending = pending[1:] {
		if pending = append(pending, pending[0].Args...); pending[0].Kind == model.Ref {
			g.countUse(pending[0].Node)
		}
	}
}

func (g *graph) newStage(kind stageKind, cells int, parts row) *stage {
	return &stage{kind: kind, node: g.current, cells: cells, width: parts.width(), parts: parts}
}

func (g *graph) value(node *model.Node) row {
	if value := g.values[node]; value != nil {
		return value
	}
	if standIn, isOpen := g.open[node]; isOpen {
		if standIn == nil {
			g.open[node] = &stage{node: node, cells: 1, width: node.Dim}
		}
		return g.open[node].read()
	}
	outer := g.current
	g.open[node], g.current = nil, node
	value := g.lowerNode(node)
	switch standIn := g.open[node]; {
	case standIn != nil:
		standIn.parts, value = value, standIn.read()
	case g.uses[node] > 1 || slices.ContainsFunc(value, func(p part) bool { return p.size > largestFormula }):
		value = g.stored(value)
	}
	delete(g.open, node)
	g.values[node], g.current = value, outer
	return value
}

func (g *graph) lowerNode(node *model.Node) row {
	switch node.Kind {
	case model.InputNode:
		return (&stage{kind: supplied, node: node, cells: 1, width: node.Dim}).read()
	case model.DimRangeNode:
		return g.value(node.Source).slice(node.DimOffset, node.Dim)
	case model.ComponentNode:
		if op, isConstant := node.Component.Op.(model.Constant); isConstant {
			return constantRow(op.Values)
		}
	}
	var input row
	for _, d := range node.Input {
		input = append(input, g.lowerDescriptor(d, nil)...)
	}
	if node.Kind == model.OutputNode {
		return input
	}
	return g.component(node.Component, input)
}

func constantRow(values []float32) row { return row{{scaled(constant(0), nil, values), len(values)}} }

// lowerDescriptor returns a descriptor's value at the end of a route. A choice is a sum, of which routes leave one term.
func (g *graph) lowerDescriptor(d *model.Descriptor, r route) row {
	guard := func(kind moveKind) route { return r.then(move{kind: kind, test: g.descriptor(d.Args[0])}) }
	switch d.Kind {
	case model.Ref:
		return g.moved(g.value(d.Node), r).each(func(x *formula) *formula { return times(x, d.Value) })
	case model.Const:
		return g.moved(row{{constant(d.Value), d.Dim}}, r)
	case model.IfDefined:
		return g.lowerDescriptor(d.Args[0], guard(when))
	case model.Failover:
		return fold(ir.OpAdd, g.lowerDescriptor(d.Args[0], guard(when)), g.lowerDescriptor(d.Args[1], guard(unless)))
	case model.Sum, model.Switch:
		terms := make([]row, len(d.Args))
		for k, arg := range d.Args {
			own := r
			if d.Kind == model.Switch {
				own = r.then(move{kind: phaseT, a: len(terms), b: k})
			}
			terms[k] = g.lowerDescriptor(arg, own)
		}
		return fold(ir.OpAdd, terms...)
	}
	return g.lowerDescriptor(d.Args[0], r.then(moveOf(d)))
}

// stored returns a row whose parts only read. Equally wide neighbours, which may have much in common, share a stage.
func (g *graph) stored(r row) (stored row) {
	for len(r) > 0 {
		count := 1
		if r[0].kind == read {
			stored = append(stored, r[0])
		} else {
			for count < len(r) && r[count].kind != read && r[count].columns == r[0].columns && sharesNodes(r[count-1], r[count]) {
				count++
			}
			stored = append(stored, g.newStage(computed, 1, r[:count]).read()...)
		}
		r = r[count:]
	}
	return stored
}

func sharesNodes(a, b part) bool {
	return len(row{a, b}.nodes()) < len(row{a}.nodes())+len(row{b}.nodes())
}

// whole returns what reads all of a row from one place.
func (g *graph) whole(r row) *formula {
	if len(r) > 1 || r[0].kind != read {
		r = g.newStage(computed, 1, r).read()
	}
	return r[0].formula
}

// moved returns a row as it is at the end of a route, and zeros where that leads nowhere.
func (g *graph) moved(r row, along route) row {
	if len(along) == 0 {
		return r
	}
	return g.stored(r).each(func(x *formula) *formula { return x.via(along) })
}

// multiply returns weights·x + bias for each cell, where the parts of x only read.
func (g *graph) multiply(cells int, x row, weights model.Matrix, bias []float32) row {
	s := g.newStage(product, cells, row{{scaled(&formula{kind: sums}, nil, bias), weights.Rows}})
	s.weights = &Weights{matrix: weights}
	term := 0
	for _, p := range x {
		s.pieces, term = append(s.pieces, piece{p, term}), term+p.columns
	}
	return s.read()
}
