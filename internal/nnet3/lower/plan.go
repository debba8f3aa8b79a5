package lower

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/blazar-lang/blazar/internal/array"
)

// Request is the shape of a chunk.
type Request struct {
	// First and Last are the frames on which features are supplied.
	First, Last int
	// HasIVector says that one is supplied, at frame 0.
	HasIVector bool
	// Rows is how many are wanted of the output, from frame 0 on, at the program's subsampling.
	Rows int
}

// Plan says which rows of each stage a request needs, and where they find their operands. It never changes.
type Plan struct {
	Request
	program *Program
	tables  []*table // by step
	// frames lists the frames of the features that are read.
	frames []int
	peaks
}

// Bytes returns about how much memory the plan takes.
func (p *Plan) Bytes() int {
	bytes := 8 * len(p.frames)
	for _, t := range p.tables {
		bytes += 4*(len(t.entries)+len(t.list)) + 8*len(t.waves)
	}
	return bytes
}

// table has a row for each cell that a stage computes. An entry is a place in the matrix that its column refers to.
type table struct {
	columns int
	entries []int32
	// waves, for a recurrent stage, has the end of each wave's rows.
	waves []int
	// list has the places of the rows that windows sum.
	list []int32
	// size is that of the stage's matrix.
	size int
}

// Entries that are no place in a matrix.
const (
	zeros     = -1
	discarded = -2
)

func (t *table) rows() int           { return len(t.entries) / t.columns }
func (t *table) row(row int) []int32 { return t.entries[row*t.columns:][:t.columns] }

// wave returns the entries of the rows in one.
func (t *table) wave(wave int) []int32 {
	switch {
	case t.waves == nil && wave == 0:
		return t.entries
	case wave >= len(t.waves):
		return nil
	case wave == 0:
		return t.entries[:t.waves[0]*t.columns]
	}
	return t.entries[t.waves[wave-1]*t.columns : t.waves[wave]*t.columns]
}

// pitch returns the distance between the rows of a stage. It keeps those of a tile out of each other's cache sets.
func (s *stage) pitch() int {
	const line = 16
	lines := (s.rowWidth() + line - 1) / line
	if s.isOutput || s.rowWidth() < line {
		return s.rowWidth()
	}
	return (lines | 1) * line
}

type planner struct {
	*Program
	*supply
	needs  []needs // by step
	tables []*table
}

// needs are the rows of a stage.
type needs struct {
	rows []index
	// numbers count them from 1.
	numbers grid
	// visited is how many have asked for their own operands.
	visited int
	// For a recurrent stage: the wave of each row, the last wave that reads it, and its place among the stored rows.
	waves, lastRead, slots []int
}

func (n *needs) add(i index) {
	if n.numbers.get(i) == 0 {
		n.rows = append(n.rows, i)
		n.numbers.set(i, int32(len(n.rows)))
	}
}

func (n *needs) slot(row int) int {
	if n.slots != nil {
		return n.slots[row]
	}
	return row
}

// Plan works out a request.
func (p *Program) Plan(r Request) (*Plan, error) {
	planner, err := p.plainTables(r)
	if err != nil {
		return nil, err
	}
	plan := &Plan{Request: r, program: p, tables: planner.tables}
	for _, s := range p.steps {
		if s.kind == product && s.filter != nil {
			planner.group(s.stage)
		}
		if s.kind == supplied && s.node.Name == "input" {
			for _, i := range planner.needs[s.number].rows {
				plan.frames = append(plan.frames, i.t)
			}
		}
	}
	plan.peaks = p.roomOf(plan).around(p.cut)
	return plan, nil
}

func (p *Program) plainTables(r Request) (*planner, error) {
	ivector := noFrames
	if r.HasIVector {
		ivector = frames{0, 0}
	}
	pl := &planner{Program: p, supply: p.conditions.supply(frames{r.First, r.Last}, ivector), needs: make([]needs, len(p.steps)), tables: make([]*table, len(p.steps))}
	for row := range r.Rows {
		i := index{t: row * p.subsampling}
		if !pl.holds(p.computable, i) && !pl.overreached {
			return nil, fmt.Errorf("%s is not computable at frame %d from frames %d to %d of the input", p.name, i.t, r.First, r.Last)
		}
		pl.needs[p.output.number].add(i)
	}
	for _, phase := range slices.Backward(p.phases) {
		if err := pl.spreadNeeds(phase); err != nil {
			return nil, err
		}
	}
	for _, phase := range p.phases {
		if phase[0].isRecurrent {
			if err := pl.findWaves(phase); err != nil {
				return nil, err
			}
		}
		for _, s := range phase {
			pl.tables[s.number] = pl.tabulate(s) // which has no rows yet for the inputs of a filter
		}
	}
	return pl, nil
}

// eachRead visits the rows that a row reads.
func (p *planner) eachRead(s *Step, i index, visit func(from *stage, at index)) {
	follow := func(i index) bool {
		for _, a := range s.distinct {
			if at, arrives := a.route.follow(i, p.supply); arrives && p.reaches(at) {
				visit(a.from, at)
			}
		}
		return !p.overreached
	}
	if s.kind == windowed {
		s.window.each(i, p.hull(s.within), p.supply, follow)
	} else {
		follow(i)
	}
}

// spreadNeeds asks for all that a phase reads, and sorts its rows.
func (p *planner) spreadNeeds(phase []*Step) error {
	need := func(from *stage, at index) { p.needs[from.number].add(at) }
	for grew := true; grew; {
		grew = false
		for _, s := range phase {
			for n := &p.needs[s.number]; n.visited < len(n.rows); n.visited++ {
				p.eachRead(s, n.rows[n.visited], need)
				grew = true
			}
		}
	}
	if p.overreached {
		return errOutOfReach
	}
	for _, s := range phase {
		n := &p.needs[s.number]
		if len(n.rows) > array.MaxNumbers/(2*s.pitch()) {
			return fmt.Errorf("the chunk is too long: %s would have %d rows of %d", s.node.Name, len(n.rows), s.rowWidth())
		}
		slices.SortFunc(n.rows, func(a, b index) int { return cmp.Or(cmp.Compare(a.x, b.x), cmp.Compare(a.t, b.t)) })
		for row, i := range n.rows {
			n.numbers.set(i, int32(row+1))
		}
	}
	return nil
}

// place returns where a row starts in its matrix.
func (p *planner) place(from *stage, at index) int32 {
	n := &p.needs[from.number]
	return int32(n.slot(int(n.numbers.get(at)-1)) * p.steps[from.number].rowPitch)
}

func (p *planner) tabulate(s *Step) *table {
	n := &p.needs[s.number]
	t := &table{columns: 1 + len(s.reads)}
	if s.kind == supplied || s.kind == windowed {
		t.columns = len(s.sources)
	}
	t.entries = make([]int32, t.columns*s.cells*len(n.rows))
	for position, row := range n.byWave() {
		entries, target := t.entries[position*s.cells*t.columns:], n.slot(row)*s.rowPitch
		for cell := range s.cells {
			entries[cell*t.columns] = int32(target + cell*s.width)
		}
		t.size = max(t.size, target+s.rowPitch)
		switch s.kind {
		case supplied:
			entries[1] = int32(row * s.width)
		case windowed:
			start := len(t.list)
			p.eachRead(s, n.rows[row], func(from *stage, at index) { t.list = append(t.list, p.place(from, at)+int32(s.pieces[0].column)) })
			entries[1], entries[2] = int32(start), int32(len(t.list))
		default:
			for k := range s.reads {
				p.fillColumn(s, n.rows[row], k, entries[1+k:], t.columns)
			}
		}
		if n.waves != nil {
			for len(t.waves) <= n.waves[row] {
				t.waves = append(t.waves, position*s.cells)
			}
			t.waves[n.waves[row]] += s.cells
		}
	}
	return t
}

// fillColumn writes where the cells of a row find what the stage's k-th access reads.
func (p *planner) fillColumn(s *Step, i index, k int, entries []int32, pitch int) {
	a := s.reads[k]
	at, arrives := a.route.follow(i, p.supply)
	var place int32
	if arrives {
		place = p.place(a.from, at)
	}
	if piece := k - (len(s.reads) - len(s.pieces)); piece >= 0 {
		place += int32(s.pieces[piece].column)
	}
	for cell := range s.cells {
		switch entry := &entries[cell*pitch]; {
		case !arrives || a.cells != nil && a.cells[cell] == absent:
			*entry = zeros
		case a.cells != nil:
			*entry = place + int32(a.cells[cell])
		default:
			*entry = place
		}
	}
}
