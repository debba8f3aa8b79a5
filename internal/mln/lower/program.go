package lower

import (
	"encoding/binary"
	"slices"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/mln/factor"
	"github.com/blazar-lang/blazar/internal/mln/plan"
)

// The kinds of step. The first three add up the tables of a node's operands, in its clique.
const (
	add         = iota // and the clique is the node's table
	collect            // and sums out the variable, which gives the node's table
	distribute         // and turns the clique into probabilities, given those in the node's table
	project            // sums a clique's probabilities into an operand's table
	projectDeep        // the same, where the sums are long and few
)

// stepOf is one step, in Go or in the IR. A table is seen as rows and columns. Where the cell that belongs to one of its
// cells lies in another table is the sum of an offset for the row and one for the column, both read from lists.
type stepOf[Word any] struct {
	kind, rows, columns Word
	// table and clique are places in the arena.
	table, clique Word
	// A step that adds has outer values of its variable, and inner operands at innerList. One that projects sums the
	// cells at so many outer times inner offsets.
	outer, inner                              Word
	rowList, columnList, outerList, innerList Word
}

const stepWords = 11

func (s *stepOf[Word]) words() [stepWords]*Word {
	return [...]*Word{&s.kind, &s.rows, &s.columns, &s.table, &s.clique, &s.outer, &s.inner, &s.rowList, &s.columnList, &s.outerList, &s.innerList}
}

// The words of an operand: its place in the arena, the stride of the node's variable, and its two lists.
const (
	operandTable = iota
	operandStride
	operandRows
	operandColumns
	operandWords
)

// longRow is the length from which a row takes no more variables.
const longRow = 256

// program is both passes over a tree. The way up leaves each node's message in its table. The way down replaces each
// wanted table by its probabilities, and builds each clique anew, so only one is ever stored.
type program struct {
	*plan.Tree
	// places has where each table starts in the arena, and wanted whether its probabilities are needed.
	places []int32
	wanted []bool
	// clique is where the clique at hand goes, and cells is the size of the arena.
	clique, cells int32
	steps, lists  []int32
	// stepsUp counts the steps of the way up.
	stepsUp int
	vectors bool

	listAt map[string]int32
	key    []byte
}

func newProgram(t *plan.Tree) *program {
	factors := len(t.Graph.Factors)
	p := &program{
		Tree: t, places: make([]int32, factors+len(t.Nodes)), wanted: make([]bool, factors+len(t.Nodes)),
		steps: make([]int32, 0, stepWords*(3*len(t.Nodes)+factors)), listAt: map[string]int32{},
	}
	for i, f := range t.Graph.Factors {
		p.wanted[i] = f.Marginal != nil
	}
	var largest, total float64
	for i := range t.Nodes {
		n := &t.Nodes[i]
		for _, operand := range n.Operands {
			if p.wanted[factors+i] = p.wanted[factors+i] || p.wanted[operand]; int(operand) < factors {
				p.place(operand)
			}
		}
		p.place(int32(factors + i))
		if total += t.Cells(n); n.Variable != plan.None {
			largest = max(largest, t.Cells(n))
		}
	}
	const worthVectors, worthVectorsEach = 1 << 15, 32
	p.clique, p.cells = p.cells, p.cells+int32(largest)
	p.vectors = total > worthVectors && total > worthVectorsEach*float64(len(t.Nodes))
	p.lists = make([]int32, 1, operandWords*len(p.places)+longRow) // the first is the offset of no variables
	p.emitSteps()
	return p
}

func (p *program) place(table int32) {
	p.places[table], p.cells = p.cells, p.cells+int32(p.Graph.Cells(p.Scope(table)))
}

func (p *program) emitSteps() {
	factors, sums := len(p.Graph.Factors), make([]stepOf[int32], len(p.Nodes))
	for i := range p.Nodes {
		sums[i] = p.sum(&p.Nodes[i], p.places[factors+i])
		p.emit(sums[i])
	}
	p.stepsUp = len(p.Nodes)
	var clique []int32
	for i, n := range slices.Backward(p.Nodes) {
		step := sums[i]
		if clique = clique[:0]; n.Variable != plan.None && p.wanted[factors+i] {
			step.kind, clique = distribute, append(clique, n.Variable)
			p.emit(step)
		}
		clique = append(clique, n.Scope...)
		for _, operand := range n.Operands {
			if p.wanted[operand] {
				p.emit(p.projection(clique, step.clique, operand))
			}
		}
	}
}

func (p *program) emit(step stepOf[int32]) {
	for _, word := range step.words() {
		p.steps = append(p.steps, *word)
	}
}

// split divides a scope into the variables of the rows and those of the columns.
func (p *program) split(scope []int32) (rows, columns []int32) {
	at := len(scope)
	for at > 0 && p.Graph.Cells(scope[at:]) < longRow {
		at--
	}
	return scope[:at], scope[at:]
}

func (p *program) count(scope []int32) int32 { return int32(p.Graph.Cells(scope)) }

func (p *program) sum(n *plan.Node, table int32) stepOf[int32] {
	rows, columns := p.split(n.Scope)
	step := stepOf[int32]{
		kind: add, rows: p.count(rows), columns: p.count(columns), table: table, clique: table,
		outer: 1, inner: int32(len(n.Operands)), innerList: int32(len(p.lists)),
	}
	if n.Variable != plan.None {
		step.kind, step.clique, step.outer = collect, p.clique, int32(p.Graph.Size(n.Variable))
	}
	p.lists = append(p.lists, make([]int32, operandWords*len(n.Operands))...)
	for i, operand := range n.Operands {
		scope := p.Scope(operand)
		words := [operandWords]int32{
			operandTable: p.places[operand], operandStride: int32(p.Graph.Stride(scope, n.Variable)),
			operandRows: p.list(rows, scope), operandColumns: p.list(columns, scope),
		}
		copy(p.lists[int(step.innerList)+i*operandWords:], words[:])
	}
	return step
}

func (p *program) projection(clique []int32, place, operand int32) stepOf[int32] {
	const usual, fewColumns = 32, 8
	rows, columns := p.split(p.Scope(operand))
	others := append(make([]int32, 0, usual), clique...)
	outer, inner := p.split(slices.DeleteFunc(others, func(v int32) bool { return slices.Contains(p.Scope(operand), v) }))
	step := stepOf[int32]{
		kind: project, rows: p.count(rows), columns: p.count(columns), table: p.places[operand], clique: place,
		outer: p.count(outer), inner: p.count(inner),
		rowList: p.list(rows, clique), columnList: p.list(columns, clique), outerList: p.list(outer, clique), innerList: p.list(inner, clique),
	}
	// Lanes go where the clique runs fastest, so that they share cache lines.
	if step.inner >= longRow/2 && (step.columns < fewColumns || inner[len(inner)-1] == clique[len(clique)-1]) {
		step.kind = projectDeep
	}
	return step
}

// list returns where to find the offset, in a table over a scope, of each joint value of some variables.
func (p *program) list(variables, scope []int32) int32 {
	if len(variables) == 0 {
		return 0
	}
	p.key = p.key[:0]
	for _, v := range variables {
		p.key = binary.LittleEndian.AppendUint64(p.key, uint64(p.Graph.Size(v))<<32|uint64(p.Graph.Stride(scope, v)))
	}
	at, exists := p.listAt[string(p.key)]
	if !exists {
		offsets := make([]int32, 1, p.count(variables))
		for _, v := range variables {
			stride := p.Graph.Stride(scope, v)
			offsets = factor.Spread(offsets, p.Graph.Size(v), func(i int) int32 { return int32(i * stride) })
		}
		at = int32(len(p.lists))
		p.listAt[string(p.key)], p.lists = at, append(p.lists, offsets...)
	}
	return at
}

// table returns the cells of a table. They are good until a kernel next runs.
func (p *program) table(arena *array.Array, table int32) []float64 {
	return array.Write[float64](arena)[p.places[table]:][:p.count(p.Scope(table))]
}
