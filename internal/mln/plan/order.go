package plan

import (
	"container/heap"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/blazar-lang/blazar/internal/mln/factor"
)

// hopelessCells is where the search for an order gives up, and hopelessDegree where a clique is that large for certain.
const hopelessCells, hopelessDegree = 0x1p80, 80

// orderSearch keeps the best of the orders that it has tried.
type orderSearch struct {
	graph *factor.Graph
	order []int32
	// cells is the size of all its cliques.
	cells float64
	// least is the smallest clique that any order can start with.
	least float64
}

// newOrderSearch tries the quick heuristics: a sweep from one end, which suits grids, and the smallest clique first.
func newOrderSearch(g *factor.Graph) *orderSearch {
	s := &orderSearch{graph: g, cells: hopelessCells, least: hopelessCells}
	n := newNeighbourhood(g)
	for v := range g.Variables {
		s.least = min(s.least, n.cells(int32(v)))
	}
	s.try(sweep)
	s.try(greedy((*neighbourhood).cells))
	return s
}

// improve spends a small share of some seconds on orders that connect the fewest pairs, with ties broken at random.
func (s *orderSearch) improve(seconds, limit float64) *orderSearch {
	const share, maxSeconds, maxTries, perPair, mostGain = 0.05, 0.3, 64, 40e-9, 1e6
	if s.cells*perCell > limit*mostGain {
		return s
	}
	width := math.Log2(s.cells)
	budget, each := min(seconds*share, maxSeconds), float64(len(s.graph.Variables))*width*width*perPair
	random := rand.New(rand.NewPCG(1, 1))
	for try := 0; try < min(int(budget/each), maxTries) && 2*s.least*perCell < seconds; try++ {
		s.try(greedy(func(n *neighbourhood, v int32) float64 {
			return float64(n.fill(v)) + math.Log2(n.cells(v))/hopelessDegree + random.Float64()*float64(try%3)
		}))
	}
	return s
}

// heuristic returns what names the next variable to sum out, given the neighbours of the last.
type heuristic func(n *neighbourhood) (next func(changed []int32) int32)

func (s *orderSearch) try(h heuristic) {
	if s.least >= s.cells {
		return
	}
	n := newNeighbourhood(s.graph)
	next, order, cells := h(n), make([]int32, len(n.lists)), 0.0
	var changed []int32
	for i := range order {
		order[i] = next(changed)
		if cells += n.cells(order[i]); cells >= s.cells {
			return
		}
		changed = n.eliminate(order[i])
	}
	s.order, s.cells = order, cells
}

type candidate struct {
	score    float64
	variable int32
}

type candidates []candidate

func (c candidates) Len() int      { return len(c) }
func (c candidates) Swap(i, j int) { c[i], c[j] = c[j], c[i] }
func (c candidates) Less(i, j int) bool {
	return c[i].score < c[j].score || c[i].score == c[j].score && c[i].variable < c[j].variable
}
func (c *candidates) Push(x any) { *c = append(*c, x.(candidate)) }
func (c *candidates) Pop() any {
	last := (*c)[len(*c)-1]
	*c = (*c)[:len(*c)-1]
	return last
}

// greedy takes the variable with the lowest score each time.
func greedy(score func(*neighbourhood, int32) float64) heuristic {
	return func(n *neighbourhood) func([]int32) int32 {
		scores, waiting := slices.Repeat([]float64{-1}, len(n.lists)), &candidates{}
		offer := func(v int32) {
			latest := math.Inf(1)
			if n.degree[v] < hopelessDegree {
				latest = score(n, v)
			}
			if latest != scores[v] {
				scores[v] = latest
				heap.Push(waiting, candidate{latest, v})
			}
		}
		for v := range scores {
			offer(int32(v))
		}
		return func(changed []int32) int32 {
			for _, v := range changed {
				offer(v)
			}
			for {
				if c := heap.Pop(waiting).(candidate); !n.gone[c.variable] && c.score == scores[c.variable] {
					return c.variable
				}
			}
		}
	}
}

// sweep goes through the graph breadth first from a far end. It passes over hubs, which would make every variable near.
func sweep(n *neighbourhood) func([]int32) int32 {
	const hubRatio = 4
	median := slices.Sorted(slices.Values(n.degree))[len(n.degree)/2]
	var order, hubs []int32
	isSeen := make([]bool, len(n.lists))
	for v, degree := range n.degree {
		if isSeen[v] = degree > hubRatio*median; isSeen[v] {
			hubs = append(hubs, int32(v))
		}
	}
	for v := range isSeen {
		if isSeen[v] {
			continue
		}
		reached := n.breadthFirst(int32(v), isSeen)
		for range 2 {
			for _, other := range reached {
				isSeen[other] = false
			}
			reached = n.breadthFirst(reached[len(reached)-1], isSeen)
		}
		order = append(order, reached...)
	}
	order = append(order, hubs...)
	return func([]int32) (v int32) {
		v, order = order[0], order[1:]
		return v
	}
}

func (n *neighbourhood) breadthFirst(start int32, isSeen []bool) []int32 {
	reached := []int32{start}
	isSeen[start] = true
	for i := 0; i < len(reached); i++ {
		for _, neighbour := range n.of(reached[i]) {
			if !isSeen[neighbour] {
				reached, isSeen[neighbour] = append(reached, neighbour), true
			}
		}
	}
	return reached
}

// plan returns the junction tree of the best order. While its tables do not fit, it conditions on the variable that
// takes the most cells away.
func (s *orderSearch) plan(options Options) *Plan {
	if s.order == nil {
		return hopeless()
	}
	g, p := s.graph, &Plan{Method: JunctionTree, Order: s.order, Seconds: perRun(s.graph) + s.cells*perCell}
	if options.Fits(2*s.cells) || p.Seconds > options.Limit {
		return p
	}
	n, cliques := newNeighbourhood(g), make([][]int32, len(s.order))
	for i, v := range s.order {
		cliques[i] = append([]int32{v}, n.eliminate(v)...)
	}
	sized := factor.Graph{Variables: slices.Clone(g.Variables)}
	for runs := 1.0; runs < hopelessCells; {
		var messages, largest, total float64
		gains := make([]float64, len(g.Variables))
		for _, clique := range cliques {
			cells := sized.Cells(clique)
			messages, largest, total = messages+sized.Cells(clique[1:]), max(largest, cells), total+cells
			for _, v := range clique {
				gains[v] += cells * float64(min(sized.Size(v)-1, 1))
			}
		}
		v := int32(slices.Index(gains, slices.Max(gains)))
		if options.Fits(messages+largest) || gains[v] == 0 {
			p.Seconds = runs * (perRun(g) + total*perCell)
			p.Order = slices.DeleteFunc(slices.Clone(p.Order), func(v int32) bool { return slices.Contains(p.Conditioned, v) })
			return p
		}
		runs *= float64(sized.Size(v))
		p.Conditioned, sized.Variables[v].Size = append(p.Conditioned, v), 1
	}
	return hopeless()
}
