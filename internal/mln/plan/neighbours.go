package plan

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/mln/factor"
)

// neighbourhood says which variables share a table, while they are summed out one by one.
type neighbourhood struct {
	graph *factor.Graph
	// lists may still hold variables that are gone.
	lists  [][]int32
	degree []int32
	gone   []bool
	// sets repeats the lists that have been too long to scan.
	sets  map[int32]map[int32]struct{}
	marks []int
	mark  int
}

func newNeighbourhood(g *factor.Graph) *neighbourhood {
	count := len(g.Variables)
	n := &neighbourhood{
		graph: g, lists: make([][]int32, count), degree: make([]int32, count), gone: make([]bool, count),
		sets: map[int32]map[int32]struct{}{}, marks: make([]int, count),
	}
	var slab factor.Slab[int32]
	for v, factors := range g.Incidence() {
		n.mark++
		n.marks[v], n.gone[v] = n.mark, len(factors) == 0
		n.lists[v] = slab.Take(len(factors))[:0]
		for _, f := range factors {
			for _, other := range g.Factors[f].Scope {
				if n.marks[other] != n.mark {
					n.marks[other], n.lists[v] = n.mark, append(n.lists[v], other)
				}
			}
		}
		n.degree[v] = int32(len(n.lists[v]))
	}
	return n
}

// of returns the neighbours of a variable.
func (n *neighbourhood) of(v int32) []int32 {
	if len(n.lists[v]) > int(n.degree[v]) {
		n.lists[v] = slices.DeleteFunc(n.lists[v], func(other int32) bool { return n.gone[other] })
	}
	return n.lists[v]
}

// cells returns the size of the clique in which a variable would be summed out.
func (n *neighbourhood) cells(v int32) float64 {
	return float64(n.graph.Size(v)) * n.graph.Cells(n.of(v))
}

// strangers visits those of some variables that are not neighbours of v, nor v itself.
func (n *neighbourhood) strangers(v int32, others []int32, visit func(int32)) {
	const scanned = 16
	if int(n.degree[v]) <= scanned*len(others) {
		n.mark++
		for _, neighbour := range n.of(v) {
			n.marks[neighbour] = n.mark
		}
		for _, other := range others {
			if other != v && n.marks[other] != n.mark {
				visit(other)
			}
		}
		return
	}
	set := n.sets[v]
	if set == nil {
		set = make(map[int32]struct{}, n.degree[v])
		for _, neighbour := range n.of(v) {
			set[neighbour] = struct{}{}
		}
		n.sets[v] = set
	}
	for _, other := range others {
		if _, isKnown := set[other]; other != v && !isKnown {
			visit(other)
		}
	}
}

// fill counts the pairs of neighbours that summing out a variable would connect.
func (n *neighbourhood) fill(v int32) (pairs int) {
	for i, neighbour := range n.of(v) {
		n.strangers(neighbour, n.lists[v][i+1:], func(int32) { pairs++ })
	}
	return pairs
}

// eliminate removes a variable and connects its neighbours, which it returns.
func (n *neighbourhood) eliminate(v int32) []int32 {
	clique := n.of(v)
	n.gone[v] = true
	for _, neighbour := range clique {
		if n.degree[neighbour]--; len(clique) == 1 {
			break
		}
		n.strangers(neighbour, clique, func(other int32) {
			n.lists[neighbour], n.degree[neighbour] = append(n.lists[neighbour], other), n.degree[neighbour]+1
			if set := n.sets[neighbour]; set != nil {
				set[other] = struct{}{}
			}
		})
	}
	return clique
}

// Peel returns an order for the variables that can be summed out in small tables without harm to any method: those whose
// neighbours have two owners at most, and those with a few neighbours that are connected already. That is all of a tree
// or a chain, and in a model about pairs of constants the atoms of each pair. Signed variables stay.
func Peel(g *factor.Graph) (order []int32) {
	const maxDegree, maxCells, maxConnected = 11, 1 << 12, 4
	n := newNeighbourhood(g)
	var byDegree [maxDegree + 1][]int32
	offer := func(v int32) {
		if degree := n.degree[v]; degree <= maxDegree && !g.Variables[v].Signed {
			byDegree[degree] = append(byDegree[degree], v)
		}
	}
	for v := range slices.Backward(g.Variables) {
		offer(int32(v))
	}
	for {
		degree := slices.IndexFunc(byDegree[:], func(waiting []int32) bool { return len(waiting) > 0 })
		if degree < 0 {
			return order
		}
		last := len(byDegree[degree]) - 1
		v := byDegree[degree][last]
		if byDegree[degree] = byDegree[degree][:last]; n.gone[v] || int(n.degree[v]) != degree || n.cells(v) > maxCells {
			continue
		}
		if owners := n.owners(v); owners <= 2 || owners <= maxConnected && n.fill(v) == 0 {
			order = append(order, v)
			for _, neighbour := range n.eliminate(v) {
				offer(neighbour)
			}
		}
	}
}

// owners counts the distinct owners of a variable's neighbours.
func (n *neighbourhood) owners(v int32) (count int) {
	variables := n.graph.Variables
	for i, neighbour := range n.of(v) {
		if !slices.ContainsFunc(n.lists[v][:i], func(earlier int32) bool { return variables[earlier].Owner == variables[neighbour].Owner }) {
			count++
		}
	}
	return count
}
