package profile

import (
	"cmp"
	"container/heap"
	"slices"
	"time"
)

// Node is a function as reached through one chain of callers.
type Node struct {
	Parent, Function int // indices of the tree and of Profile.Functions
	Calls            int64
	Own, Cumulative  time.Duration
	// Estimated says that the figures were worked out from those of direct callers, and may be far off.
	Estimated bool
}

// The bounds of a tree that is rebuilt from a flat table, which could otherwise grow exponentially.
const (
	maxEstimatedNodes = 40_000
	maxEstimatedDepth = 256
)

// Tree gives the call tree by function, depth first, the heaviest sibling first. It may have several roots.
// From paths it is exact. From a flat table it is estimated below any function with several callers, and the lightest
// branches are left out, so that a node's own time and its children's may add up to less than its Cumulative.
func (p *Profile) Tree() []Node {
	var nodes []Node
	if p.Flat != nil {
		nodes = estimateTree(p.Flat)
	} else {
		nodes = p.exactTree()
	}
	order := depthFirst(len(nodes), func(i int) int { return nodes[i].Parent },
		func(a, b int) int { return cmp.Compare(nodes[b].Cumulative, nodes[a].Cumulative) })
	sorted := make([]Node, len(nodes))
	position := make([]int, len(nodes))
	for to, from := range order {
		position[from], sorted[to] = to, nodes[from]
		if parent := nodes[from].Parent; parent != NoParent {
			sorted[to].Parent = position[parent]
		}
	}
	return sorted
}

func (p *Profile) exactTree() (nodes []Node) {
	var indices map[[2]int]int
	nodeOf := make([]int, len(p.Paths))
	for i, cumulative := range p.cumulative() {
		path, parent := p.Paths[i], NoParent
		if path.Parent != NoParent {
			parent = nodeOf[path.Parent]
		}
		nodeOf[i] = intern(&indices, &nodes, [2]int{parent, path.Function}, Node{Parent: parent, Function: path.Function})
		node := &nodes[nodeOf[i]]
		node.Calls += path.Calls
		node.Own += path.Time
		node.Cumulative += cumulative
	}
	return nodes
}

// roots gives, as edges from NoParent, the calls that came from outside the profile. Every function can be reached
// from them.
func (t *Table) roots() (roots []Edge) {
	outside := make([]int64, len(t.Functions))
	called := make([]bool, len(t.Functions))
	for _, edge := range t.Edges {
		outside[edge.Callee] -= edge.Calls
		called[edge.Callee] = called[edge.Callee] || edge.Caller != edge.Callee
	}
	callees := t.Callees()
	reached := make([]bool, len(t.Functions))
	start := func(f int, figures Figures) {
		roots = append(roots, Edge{NoParent, f, figures})
		for pending := []int{f}; len(pending) > 0; pending = pending[1:] {
			if next := pending[0]; !reached[next] {
				reached[next] = true
				for _, edge := range callees[next] {
					pending = append(pending, edge.Callee)
				}
			}
		}
	}
	var rest []int
	for f, figures := range t.Functions {
		switch calls := outside[f] + figures.Calls; {
		case !called[f]:
			if figures.Cumulative == 0 { // as the root of Python's module profile has
				for _, edge := range callees[f] {
					figures.Cumulative += edge.Cumulative
				}
			}
			start(f, figures)
		case calls > 0:
			share := ratio(calls, figures.Primitive)
			start(f, Figures{calls, calls, scaled(figures.Own, share), scaled(figures.Cumulative, share)})
		default:
			rest = append(rest, f)
		}
	}
	// What is left is in or below a cycle whose entry is unknown.
	slices.SortStableFunc(rest, func(a, b int) int { return cmp.Compare(t.Functions[b].Cumulative, t.Functions[a].Cumulative) })
	for _, f := range rest {
		if !reached[f] {
			start(f, t.Functions[f])
		}
	}
	return roots
}

// estimator grows a tree from a flat table, always at the heaviest node that has no children yet.
type estimator struct {
	table   *Table
	callees [][]Edge
	entries []int // how many ways lead into each function
	nodes   []Node
	open    []int // a heap of nodes
	above   []int // for each function, one more than the last node that had it on its path
}

func estimateTree(t *Table) []Node {
	count := len(t.Functions)
	e := &estimator{table: t, callees: t.Callees(), entries: make([]int, count), above: make([]int, count)}
	roots := t.roots()
	for _, edge := range slices.Concat(roots, t.Edges) {
		if edge.Caller != edge.Callee {
			e.entries[edge.Callee]++
		}
	}
	for _, root := range roots {
		e.grow(Node{Parent: NoParent, Function: root.Callee, Calls: root.Calls, Cumulative: root.Cumulative, Estimated: e.entries[root.Callee] > 1})
	}
	for limit := len(e.nodes) + maxEstimatedNodes; len(e.open) > 0 && len(e.nodes) < limit; {
		e.expand(heap.Pop(e).(int), limit)
	}
	return e.nodes
}

func (e *estimator) grow(node Node) {
	whole := e.table.Functions[node.Function]
	node.Own = min(node.Cumulative, scaled(whole.Own, ratio(node.Cumulative, whole.Cumulative)))
	e.nodes = append(e.nodes, node)
	heap.Push(e, len(e.nodes)-1)
}

// expand shares a node's time, other than its own, among the callees that are not on its path. A root may come
// once more: Python's exec runs the program, and below that every module that is imported.
func (e *estimator) expand(i, limit int) {
	node, depth := e.nodes[i], 1
	e.above[node.Function] = i + 1
	for at := i; e.nodes[at].Parent != NoParent; at = e.nodes[at].Parent {
		e.above[e.nodes[at].Function] = i + 1
		depth++
	}
	edges := slices.DeleteFunc(slices.Clone(e.callees[node.Function]), func(edge Edge) bool { return e.above[edge.Callee] == i+1 })
	if len(edges) == 0 {
		e.nodes[i].Own = node.Cumulative
	}
	if depth == maxEstimatedDepth {
		return
	}
	var weight time.Duration
	for _, edge := range edges {
		weight += edge.Cumulative
	}
	estimated := node.Estimated || e.table.EdgesEstimated || e.entries[node.Function] > 1 || len(edges) < len(e.callees[node.Function])
	share := 1.0
	if estimated {
		share = ratio(node.Cumulative, e.table.Functions[node.Function].Cumulative)
	}
	// The heaviest calls of a root that is entered again contain the others, so they take what they need first.
	nested := node.Parent == NoParent && e.entries[node.Function] > 1
	left := node.Cumulative - node.Own
	for _, edge := range edges[:min(len(edges), limit-len(e.nodes))] {
		child := Node{Parent: i, Function: edge.Callee, Calls: scaled(edge.Calls, share), Cumulative: min(left, edge.Cumulative), Estimated: estimated}
		if estimated && !nested {
			child.Cumulative = scaled(left, ratio(edge.Cumulative, weight))
		}
		left -= child.Cumulative
		weight -= edge.Cumulative
		if child.Cumulative > 0 || !estimated {
			e.grow(child)
		}
	}
}

func (e *estimator) Len() int      { return len(e.open) }
func (e *estimator) Swap(a, b int) { e.open[a], e.open[b] = e.open[b], e.open[a] }
func (e *estimator) Push(node any) { e.open = append(e.open, node.(int)) }

func (e *estimator) Less(a, b int) bool {
	return e.nodes[e.open[a]].Cumulative > e.nodes[e.open[b]].Cumulative
}

func (e *estimator) Pop() any {
	last := e.open[len(e.open)-1]
	e.open = e.open[:len(e.open)-1]
	return last
}

// estimatePaths makes paths of a flat profile's tree, and shares each function's calls and own time among its nodes,
// so that those stay exact.
func (p *Profile) estimatePaths() []Path {
	tree := p.Flat.complete(p.Tree())
	weights := make([]time.Duration, len(p.Functions))
	for _, node := range tree {
		weights[node.Function] += node.Cumulative + 1
	}
	paths := make([]Path, len(tree))
	left := slices.Clone(p.Flat.Functions)
	for i, node := range tree {
		f := node.Function
		share := ratio(node.Cumulative+1, weights[f])
		paths[i] = Path{Parent: node.Parent, Function: f, Line: p.Functions[f].Line,
			Calls: scaled(left[f].Calls, share), Time: scaled(left[f].Own, share), Estimated: node.Estimated}
		weights[f] -= node.Cumulative + 1
		left[f].Calls -= paths[i].Calls
		left[f].Own -= paths[i].Time
	}
	return paths
}

// complete gives each function that a tree leaves out a node without figures, below the heaviest one of a caller.
func (t *Table) complete(tree []Node) []Node {
	placed := make([]bool, len(t.Functions))
	var pending []int
	for i, node := range tree {
		placed[node.Function], pending = true, append(pending, i)
	}
	slices.SortStableFunc(pending, func(a, b int) int { return cmp.Compare(tree[b].Cumulative, tree[a].Cumulative) })
	for callees := t.Callees(); len(pending) > 0; pending = pending[1:] {
		caller := tree[pending[0]].Function
		for _, edge := range callees[caller] {
			if !placed[edge.Callee] {
				placed[edge.Callee], pending = true, append(pending, len(tree))
				tree = append(tree, Node{Parent: pending[0], Function: edge.Callee, Estimated: true})
			}
		}
		callees[caller] = nil
	}
	return tree
}
