package profile

import (
	"cmp"
	"math"
	"slices"
	"time"
)

// Pruning says how much of the call graph to keep.
type Pruning struct {
	// Nodes is the most functions, up to MaxGraphNodes.
	Nodes int
	// NodeShare and EdgeShare are the parts of the total time below which nodes and edges are dropped.
	NodeShare, EdgeShare float64
}

// DefaultPruning is pprof's.
var DefaultPruning = Pruning{Nodes: 80, NodeShare: 0.005, EdgeShare: 0.001}

// MaxGraphNodes is far more than anyone can read.
const MaxGraphNodes = 1000

// mostBridged is how many dropped functions an estimated bridge is sought through.
const mostBridged = 4000

// edgesPerNode bounds the edges of a graph in which everything calls everything.
const edgesPerNode = 3

// Graph is the part of the call graph that is worth drawing. Nodes and edges come heaviest first.
type Graph struct {
	Nodes []GraphNode
	Edges []GraphEdge
	// DroppedNodes and DroppedEdges count what the whole graph has besides. Shown is the own time of Nodes.
	DroppedNodes, DroppedEdges int
	Shown                      time.Duration
}

// GraphNode is a function, by its index in Profile.Functions.
type GraphNode struct {
	Function int
	Figures
}

// GraphEdge joins two functions that have nodes.
type GraphEdge struct {
	Edge
	// Bridge says that the calls go through dropped functions. Only Cumulative is known then.
	Bridge bool
}

// Graph prunes the call graph as pprof does: it keeps heavy functions, branch points, roots and leaves before mere
// links in a chain, and bridges what it drops. A node stays joined to its callers, however light the edge.
func (p *Profile) Graph(pruning Pruning) *Graph {
	table, total := p.Table(), p.Total()
	callers := table.Callers()
	g := &Graph{Nodes: chooseNodes(table, callers, scaled(total, pruning.NodeShare), min(max(pruning.Nodes, 1), MaxGraphNodes))}
	kept := make([]bool, len(p.Functions))
	for _, node := range g.Nodes {
		kept[node.Function] = true
		g.Shown += node.Own
	}
	var edges []GraphEdge
	for _, edge := range table.Edges {
		if kept[edge.Caller] && kept[edge.Callee] {
			edges = append(edges, GraphEdge{Edge: edge})
		}
	}
	var bridges []Edge
	if p.Flat != nil {
		bridges = estimateBridges(callers, kept)
	} else {
		bridges = p.exactBridges(kept)
	}
	for _, bridge := range bridges {
		edges = append(edges, GraphEdge{bridge, true})
	}
	g.chooseEdges(edges, scaled(total, pruning.EdgeShare))
	g.DroppedNodes, g.DroppedEdges = len(p.Functions)-len(g.Nodes), len(table.Edges)
	for _, edge := range g.Edges {
		if !edge.Bridge {
			g.DroppedEdges--
		}
	}
	return g
}

func chooseNodes(table *Table, callers [][]Edge, least time.Duration, most int) (nodes []GraphNode) {
	callees := table.Callees()
	scores := make([]float64, len(table.Functions))
	for f, figures := range table.Functions {
		if figures.Cumulative >= least {
			nodes = append(nodes, GraphNode{f, figures})
			scores[f] = (entropy(callers[f], 0)+entropy(callees[f], figures.Own))*float64(figures.Cumulative) + float64(figures.Own)
		}
	}
	slices.SortStableFunc(nodes, func(a, b GraphNode) int { return cmp.Compare(scores[b.Function], scores[a.Function]) })
	nodes = nodes[:min(len(nodes), most)]
	slices.SortStableFunc(nodes, func(a, b GraphNode) int { return cmp.Compare(b.Cumulative, a.Cumulative) })
	return nodes
}

// entropy measures how evenly time is spread over edges and a function itself. An end of the graph counts one bit.
func entropy(edges []Edge, own time.Duration) (bits float64) {
	if len(edges) == 0 {
		return 1
	}
	total := own
	for _, edge := range edges {
		total += edge.Cumulative
	}
	add := func(part time.Duration) {
		if share := ratio(part, total); share > 0 {
			bits -= share * math.Log2(share)
		}
	}
	add(own)
	for _, edge := range edges {
		add(edge.Cumulative)
	}
	return bits
}

// exactBridges joins each path in a kept function to the nearest such path above it, where others lie between.
func (p *Profile) exactBridges(kept []bool) []Edge {
	var bridges edgeSet
	bridgeOf := make([]int, len(p.Paths))
	nearest := make([]int, len(p.Paths)) // the kept function at or above each path
	for i, path := range p.Paths {
		bridgeOf[i], nearest[i] = -1, -1
		if path.Parent != NoParent {
			nearest[i] = nearest[path.Parent]
		}
		if kept[path.Function] {
			if nearest[i] >= 0 && !kept[p.Paths[path.Parent].Function] {
				bridgeOf[i] = bridges.index(nearest[i], path.Function)
			}
			nearest[i] = path.Function
		}
	}
	cumulative := p.cumulative()
	for i, repeated := range p.repeats(len(bridges.list), func(i int) int { return bridgeOf[i] }) {
		if bridgeOf[i] >= 0 && !repeated {
			bridges.list[bridgeOf[i]].Cumulative += cumulative[i]
		}
	}
	return bridges.list
}

// estimateBridges passes the time that enters each kept function up through dropped ones, each of which shares it
// among its callers as it does its whole time. Once a search has met a kept function, it passes a bounded number of
// dropped ones, the heaviest callers first.
func estimateBridges(callers [][]Edge, kept []bool) []Edge {
	var bridges edgeSet
	flow := make([]time.Duration, len(kept))
	seen := make([]int, len(kept)) // one more than the last kept function whose search came by
	for callee := range kept {
		if !kept[callee] {
			continue
		}
		var order []int // callers before callees, but for cycles
		isJoined, room := false, mostBridged
		var visit func(int)
		visit = func(f int) {
			for _, edge := range callers[f] {
				up := edge.Caller
				if isJoined = isJoined || kept[up] && up != callee; !kept[up] && seen[up] != callee+1 && (room > 0 || !isJoined) {
					seen[up], flow[up], room = callee+1, 0, room-1
					visit(up)
					order = append(order, up)
				}
			}
		}
		visit(callee)
		for _, edge := range callers[callee] {
			flow[edge.Caller] = edge.Cumulative
		}
		for _, f := range slices.Backward(order) {
			var entering time.Duration
			for _, edge := range callers[f] {
				if edge.Caller != f {
					entering += edge.Cumulative
				}
			}
			for _, edge := range callers[f] {
				if part := scaled(flow[f], ratio(edge.Cumulative, entering)); kept[edge.Caller] {
					bridges.add(edge.Caller, callee, Figures{Cumulative: part})
				} else if edge.Caller != f {
					flow[edge.Caller] += part
				}
			}
		}
	}
	return bridges.list
}

// chooseEdges keeps a spanning forest, and then the heaviest edges but for bridges whose ends are joined anyway.
func (g *Graph) chooseEdges(edges []GraphEdge, least time.Duration) {
	slices.SortStableFunc(edges, func(a, b GraphEdge) int { return cmp.Compare(b.Cumulative, a.Cumulative) })
	chosen := g.spanningForest(edges)
	room := edgesPerNode * len(g.Nodes)
	callees := map[int][]int{}
	join := func(edge GraphEdge) {
		callees[edge.Caller] = append(callees[edge.Caller], edge.Callee)
		room--
	}
	for i, edge := range edges {
		if chosen[i] {
			join(edge)
		}
	}
	for i, edge := range edges {
		if !chosen[i] && room > 0 && edge.Cumulative >= least && (!edge.Bridge || !reaches(callees, edge.Caller, edge.Callee, map[int]bool{})) {
			chosen[i] = true
			join(edge)
		}
		if chosen[i] {
			g.Edges = append(g.Edges, edge)
		}
	}
}

// spanningForest marks, among edges that come heaviest first, one for each node that joins it to a root.
func (g *Graph) spanningForest(edges []GraphEdge) []bool {
	called := map[int]bool{}
	leaving := map[int][]int{}
	for i, edge := range edges {
		called[edge.Callee] = called[edge.Callee] || edge.Caller != edge.Callee
		leaving[edge.Caller] = append(leaving[edge.Caller], i)
	}
	chosen := make([]bool, len(edges))
	joined := make([]bool, len(g.Nodes))
	position := map[int]int{}
	best := make([]int, len(g.Nodes)) // the heaviest edge from a joined node; -1 for a root
	for n, node := range g.Nodes {
		position[node.Function], best[n] = n, -1
		if called[node.Function] {
			best[n] = len(edges)
		}
	}
	for range g.Nodes {
		next := -1
		for n := range g.Nodes {
			if !joined[n] && (next < 0 || best[n] < best[next]) {
				next = n
			}
		}
		joined[next] = true
		if i := best[next]; 0 <= i && i < len(edges) {
			chosen[i] = true
		}
		for _, i := range leaving[g.Nodes[next].Function] {
			n := position[edges[i].Callee]
			best[n] = min(best[n], i)
		}
	}
	return chosen
}

func reaches(callees map[int][]int, from, to int, seen map[int]bool) bool {
	if from == to {
		return true
	}
	seen[from] = true
	return slices.ContainsFunc(callees[from], func(next int) bool { return !seen[next] && reaches(callees, next, to, seen) })
}
