package lower

import (
	"cmp"
	"slices"

	"github.com/blazar-lang/blazar/internal/kernel/matmul"
)

// filter says that a product is a convolution along time, or along its cells, and is computed in groups of rows.
type filter struct {
	matmul.Filter
	// chains lists the pieces. In each chain, a row reads from one piece what the row before it reads from the next.
	chains [][]int
	// step is the frames from a row to the next, or 0 if that is the next cell.
	step int
	// inputs has a row for each chain of a group, which several groups may share.
	inputs *stage
}

// candidates returns the ways in which a product may be a convolution. Plans check them row by row.
func (s *stage) candidates() (filters []*filter) {
	first := s.pieces[0]
	if s.isRecurrent || slices.ContainsFunc(s.pieces, func(p piece) bool { return p.access.from != first.access.from || p.columns != first.columns }) {
		return nil
	}
	lead := func(k int) int { return s.pieces[k].access.route.lead() }
	alongTime := s.chained(func(a, b piece) bool { return a.column == b.column && slices.Equal(a.access.cells, b.access.cells) })
	for _, chain := range alongTime {
		slices.SortFunc(chain, func(j, k int) int { return cmp.Compare(lead(j), lead(k)) })
	}
	if alongTime != nil && lead(alongTime[0][1]) > lead(alongTime[0][0]) {
		filters = append(filters, &filter{chains: alongTime, step: lead(alongTime[0][1]) - lead(alongTime[0][0])})
	}
	if alongCells := s.chained(func(a, b piece) bool { return slices.Equal(a.access.route, b.access.route) }); alongCells != nil && s.cells > 1 {
		filters = append(filters, &filter{chains: alongCells})
	}
	return filters
}

// chained sorts the pieces into classes, or returns nil unless those are equally long and suit a filter.
func (s *stage) chained(alike func(a, b piece) bool) (chains [][]int) {
	for k, p := range s.pieces {
		at := slices.IndexFunc(chains, func(chain []int) bool { return alike(s.pieces[chain[0]], p) })
		if at < 0 {
			at, chains = len(chains), append(chains, nil)
		}
		chains[at] = append(chains[at], k)
	}
	taps := len(chains[0])
	if taps < 2 || taps >= matmul.MostPoints || slices.ContainsFunc(chains, func(chain []int) bool { return len(chain) != taps }) {
		return nil
	}
	return chains
}

// The costs of a filter, in multiplications: of each input and each product at a point, and as a factor, of evaluating
// the weights.
const (
	inputCost   = 14
	productCost = 5
	weightsCost = 1.12
	// noveltyCost stands for compiling the kernels of a filter that no other product has.
	noveltyCost = 1.07
)

// chooseFilter returns the cheapest way to compute the rows that a usual chunk needs of a product, or nil for the plain one.
func (p *planner) chooseFilter(s *stage) (best *filter) {
	t := p.tables[s.number]
	least := float64(t.rows() * len(s.pieces) * s.pieces[0].columns * s.width)
	for _, f := range s.candidates() {
		runs, terms := p.runs(s, f), len(f.chains)*s.pieces[0].columns
		for way := (matmul.Filter{Outputs: 2, Taps: len(f.chains[0])}); way.Points() <= matmul.MostPoints; way.Outputs++ {
			groups := 0
			for _, run := range runs {
				groups += (len(run) + way.Outputs - 1) / way.Outputs
			}
			each := weightsCost*float64(terms*s.width) + float64(inputCost*terms+productCost*s.width)
			if !slices.ContainsFunc(p.steps, func(other *Step) bool { return other.filtering() == way }) {
				each *= noveltyCost
			}
			if cost := float64(groups*way.Points()) * each; cost < least {
				least, best = cost, &filter{Filter: way, chains: f.chains, step: f.step}
			}
		}
	}
	return best
}

// runs cuts the rows of a product's plain table into those that follow each other under a filter.
func (p *planner) runs(s *stage, f *filter) (runs [][]int) {
	t, needs := p.tables[s.number], &p.needs[s.number]
	pieces := func(row int) []int32 { return t.row(row)[t.columns-len(s.pieces):] }
	successor := func(row int) int {
		next := row + 1
		if f.step != 0 {
			i := needs.rows[row/s.cells]
			next = int(needs.numbers.get(index{i.t + f.step, i.x})-1)*s.cells + row%s.cells
		}
		if next < 0 || f.step == 0 && next%s.cells == 0 {
			return absent
		}
		own, following := pieces(row), pieces(next)
		for _, chain := range f.chains {
			for j, piece := range chain[1:] {
				if own[piece] != following[chain[j]] {
					return absent
				}
			}
		}
		return next
	}
	taken, all := make([]bool, t.rows()), make([]int, 0, t.rows())
	for first := range taken {
		start := len(all)
		for row := first; row != absent && !taken[row]; row = successor(row) {
			all, taken[row] = append(all, row), true
		}
		if len(all) > start {
			runs = append(runs, all[start:])
		}
	}
	return runs
}

// group replaces the plain table of a filtered product by that of its groups, and makes the table of their inputs.
func (p *planner) group(s *stage) {
	f, plain := s.filter, p.tables[s.number]
	own := plain.columns - len(s.pieces) // the target and the operands
	groups, inputs := &table{columns: f.Outputs*own + len(f.chains)}, &table{columns: 1 + f.Points()}
	// The chains of a convolution's neighbouring frames or heights have the same inputs.
	known := map[[matmul.MostPoints]int32]int32{}
	for _, run := range p.runs(s, f) {
		for rows := range slices.Chunk(run, f.Outputs) {
			for _, row := range rows {
				groups.entries = append(groups.entries, plain.row(row)[:own]...)
			}
			for range f.Outputs - len(rows) {
				groups.entries = append(append(groups.entries, discarded), slices.Repeat([]int32{zeros}, own-1)...)
			}
			for _, chain := range f.chains {
				starts := [matmul.MostPoints]int32{zeros, zeros, zeros, zeros, zeros, zeros}
				for i, row := range rows {
					for j, piece := range chain {
						starts[i+j] = plain.row(row)[own+piece]
					}
				}
				place, isKnown := known[starts]
				if !isKnown {
					place = int32(inputs.rows() * f.inputs.pitch())
					inputs.entries = append(append(inputs.entries, place), starts[:f.Points()]...)
					if len(f.chains) > 1 {
						known[starts] = place
					}
				}
				groups.entries = append(groups.entries, place)
			}
		}
	}
	groups.entries, inputs.entries = slices.Clone(groups.entries), slices.Clone(inputs.entries) // plans are kept
	groups.size, inputs.size = plain.size, inputs.rows()*f.inputs.pitch()
	p.tables[s.number], p.tables[f.inputs.number] = groups, inputs
}

// evaluation returns the stage that evaluates the inputs of a filtered product.
func (s *stage) evaluation() *stage {
	first, points := s.pieces[0], s.filter.Points()
	return &stage{kind: evaluated, node: s.node, cells: 1, width: points * first.columns, pieces: slices.Repeat([]piece{first}, points), filter: s.filter}
}
