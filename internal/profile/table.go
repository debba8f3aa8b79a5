package profile

import (
	"cmp"
	"slices"
	"time"
)

// Figures are cProfile's. Primitive calls are those made while the function, or the edge, was not already active.
// Only they add to Cumulative, so recursion is not counted twice.
type Figures struct {
	Calls, Primitive int64
	Own, Cumulative  time.Duration
}

func (f *Figures) add(other Figures) {
	f.Calls += other.Calls
	f.Primitive += other.Primitive
	f.Own += other.Own
	f.Cumulative += other.Cumulative
}

// Edge holds the figures of a function under one of its callers. Both are indices of Profile.Functions.
type Edge struct {
	Caller, Callee int
	Figures
}

// Table has the figures of each function and of each pair of caller and callee.
type Table struct {
	// Functions parallels Profile.Functions.
	Functions []Figures
	Edges     []Edge
	// EdgesEstimated says that only the calls of Edges are known, and that times were shared out by them.
	EdgesEstimated bool
}

// Total is the sum of all own times: what shares are shares of.
func (p *Profile) Total() (total time.Duration) {
	for _, path := range p.Paths {
		total += path.Time
	}
	if p.Flat != nil {
		for _, f := range p.Flat.Functions {
			total += f.Own
		}
	}
	return total
}

// Table sums up the profile by function. The result must not be changed.
func (p *Profile) Table() *Table {
	if p.Flat != nil {
		return p.Flat
	}
	table := &Table{Functions: make([]Figures, len(p.Functions))}
	var edges edgeSet
	edgeOf := make([]int, len(p.Paths))
	for i, path := range p.Paths {
		edgeOf[i] = -1
		if path.Parent != NoParent {
			edgeOf[i] = edges.index(p.Paths[path.Parent].Function, path.Function)
		}
	}
	table.Edges = edges.list
	cumulative := p.cumulative()
	figures := func(i int, repeated bool) Figures {
		f := Figures{Calls: p.Paths[i].Calls, Own: p.Paths[i].Time}
		if !repeated {
			f.Primitive, f.Cumulative = f.Calls, cumulative[i]
		}
		return f
	}
	for i, repeated := range p.repeats(len(p.Functions), func(i int) int { return p.Paths[i].Function }) {
		table.Functions[p.Paths[i].Function].add(figures(i, repeated))
	}
	for i, repeated := range p.repeats(len(table.Edges), func(i int) int { return edgeOf[i] }) {
		if edgeOf[i] >= 0 {
			table.Edges[edgeOf[i]].add(figures(i, repeated))
		}
	}
	return table
}

// Callers lists the edges into each function, the heaviest first.
func (t *Table) Callers() [][]Edge { return t.group(func(e Edge) int { return e.Callee }) }

// Callees lists the edges out of each function, the heaviest first.
func (t *Table) Callees() [][]Edge { return t.group(func(e Edge) int { return e.Caller }) }

func (t *Table) group(end func(Edge) int) [][]Edge {
	groups := make([][]Edge, len(t.Functions))
	for _, edge := range t.Edges {
		groups[end(edge)] = append(groups[end(edge)], edge)
	}
	for _, group := range groups {
		slices.SortStableFunc(group, func(a, b Edge) int { return cmp.Compare(b.Cumulative, a.Cumulative) })
	}
	return groups
}

// cumulative gives the time of each path with all that is below it.
func (p *Profile) cumulative() []time.Duration {
	times := make([]time.Duration, len(p.Paths))
	for i, path := range slices.Backward(p.Paths) {
		times[i] += path.Time
		if path.Parent != NoParent {
			times[path.Parent] += times[i]
		}
	}
	return times
}

// repeats says of each path whether one above it has the same key. Keys are below count; negative ones never match.
func (p *Profile) repeats(count int, key func(path int) int) []bool {
	parent := func(i int) int { return p.Paths[i].Parent }
	repeated := make([]bool, len(p.Paths))
	active := make([]int, count)
	above := NoParent
	for _, i := range depthFirst(len(p.Paths), parent, cmp.Compare) {
		for ; above != parent(i); above = parent(above) {
			if k := key(above); k >= 0 {
				active[k]--
			}
		}
		if k := key(i); k >= 0 {
			repeated[i] = active[k] > 0
			active[k]++
		}
		above = i
	}
	return repeated
}

// depthFirst lists the nodes of a forest, each directly before all that is below it, and siblings in the given order.
// Parents must come before their children.
func depthFirst(count int, parent func(int) int, order func(a, b int) int) []int {
	sizes, sorted := make([]int, count), make([]int, count)
	for i := count - 1; i >= 0; i-- {
		sorted[i] = i
		sizes[i]++
		if above := parent(i); above != NoParent {
			sizes[above] += sizes[i]
		}
	}
	slices.SortFunc(sorted, func(a, b int) int { return cmp.Or(order(a, b), a-b) })
	positions := make([]int, count) // first among the siblings, and then in the list
	taken := make([]int, count+1)   // below each node; the roots come first
	for _, i := range sorted {
		positions[i] = taken[parent(i)+1]
		taken[parent(i)+1] += sizes[i]
	}
	listed := make([]int, count)
	for i := range count {
		if above := parent(i); above != NoParent {
			positions[i] += positions[above] + 1
		}
		listed[positions[i]] = i
	}
	return listed
}

// edgeSet lists edges in the order of their first mention.
type edgeSet struct {
	list    []Edge
	indices map[[2]int]int
}

func (s *edgeSet) index(caller, callee int) int {
	return intern(&s.indices, &s.list, [2]int{caller, callee}, Edge{Caller: caller, Callee: callee})
}

func (s *edgeSet) add(caller, callee int, figures Figures) {
	i := s.index(caller, callee)
	s.list[i].add(figures)
}

// intern returns the index in a list of the item with a key. If there is none, it appends fresh.
func intern[K comparable, T any](indices *map[K]int, list *[]T, key K, fresh T) int {
	i, known := (*indices)[key]
	if !known {
		if *indices == nil {
			*indices = map[K]int{}
		}
		i = len(*list)
		(*indices)[key] = i
		*list = append(*list, fresh)
	}
	return i
}

// ratio is part/whole, or 0 if there is no whole.
func ratio[T ~int64 | ~float64](part, whole T) float64 {
	if whole <= 0 {
		return 0
	}
	return float64(part) / float64(whole)
}

// scaled returns a share, of at most 1, of an amount.
func scaled[T ~int64](amount T, share float64) T {
	return min(amount, T(float64(amount)*min(share, 1)+0.5))
}
