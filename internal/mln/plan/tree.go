package plan

import (
	"cmp"
	"math"
	"slices"

	"github.com/blazar-lang/blazar/internal/mln/factor"
)

// None is the variable of a node that only adds tables up.
const None = -1

// Node makes a table, its message, by adding others and summing out a variable.
type Node struct {
	Variable int32
	Scope    []int32
	Operands []int32
}

// Tree is a forest of nodes, each after its operands. Tables are numbered with the graph's factors first, and then the
// nodes' messages.
type Tree struct {
	Graph *factor.Graph
	Nodes []Node
	// Rest lists the tables that no node takes.
	Rest []int32

	// rank sorts scopes, so that a message and its parent's clique mostly run the same way in memory.
	rank []int32
	slab factor.Slab[int32]
}

// Scope returns the variables of a table.
func (t *Tree) Scope(table int32) []int32 {
	if node := int(table) - len(t.Graph.Factors); node >= 0 {
		return t.Nodes[node].Scope
	}
	return t.Graph.Factors[table].Scope
}

// Cells returns the size of a node's clique.
func (t *Tree) Cells(n *Node) float64 {
	if n.Variable == None {
		return t.Graph.Cells(n.Scope)
	}
	return t.Graph.Cells(n.Scope) * float64(t.Graph.Size(n.Variable))
}

// Seconds estimates the time that a node takes.
func (t *Tree) Seconds(n *Node) float64 { return perFactor + t.Cells(n)*perCell }

func newTree(g *factor.Graph, order []int32) *Tree {
	t := &Tree{Graph: g, rank: make([]int32, len(g.Variables)), Nodes: make([]Node, 0, len(order))}
	for v := range t.rank {
		t.rank[v] = int32(len(order) + v)
	}
	for i, v := range order {
		t.rank[v] = int32(i)
	}
	return t
}

// Eliminate returns the tree that sums out some variables in an order.
func Eliminate(g *factor.Graph, order []int32) *Tree {
	const usualOperands = 4
	t, buckets := newTree(g, order), make([][]int32, len(order))
	file := func(table int32) {
		first := int32(len(order))
		for _, v := range t.Scope(table) {
			first = min(first, t.rank[v])
		}
		if int(first) < len(order) {
			if buckets[first] == nil {
				buckets[first] = t.slab.Take(usualOperands)[:0]
			}
			buckets[first] = append(buckets[first], table)
		} else {
			t.Rest = append(t.Rest, table)
		}
	}
	for table := range g.Factors {
		file(int32(table))
	}
	for i, v := range order {
		if len(buckets[i]) > 0 {
			file(t.add(Node{v, t.union(buckets[i])[1:], buckets[i]}))
		}
	}
	return t
}

// Faces returns the tree whose rest is the three tables of an enumeration. Each is over a group and the next.
func Faces(g *factor.Graph, groups [3][]int32) *Tree {
	t := newTree(g, slices.Concat(groups[:]...))
	var faces [3]Node
	for i := range faces {
		faces[i] = Node{Variable: None, Scope: slices.Concat(groups[i], groups[(i+1)%3])}
	}
	for table, f := range g.Factors {
		i := slices.IndexFunc(faces[:], func(face Node) bool { return t.growth(face.Scope, f.Scope) == 0 })
		faces[i].Operands = append(faces[i].Operands, int32(table))
	}
	for _, face := range faces {
		t.Rest = append(t.Rest, t.add(face))
	}
	return t
}

func (t *Tree) union(tables []int32) []int32 {
	const usual = 32
	scope := make([]int32, 0, usual)
	for _, table := range tables {
		for _, v := range t.Scope(table) {
			if at, found := slices.BinarySearchFunc(scope, v, func(x, y int32) int { return cmp.Compare(t.rank[x], t.rank[y]) }); !found {
				scope = slices.Insert(scope, at, v)
			}
		}
	}
	return t.slab.Clone(scope)
}

// growth returns how many times larger a table over a scope gets with some more variables, or 0 if it has them all.
func (t *Tree) growth(scope, more []int32) (times float64) {
	for _, v := range more {
		if !slices.Contains(scope, v) {
			times = max(times, 1) * float64(t.Graph.Size(v))
		}
	}
	return times
}

// add appends a node and returns its table. Each operand costs a pass over the clique, so small ones are first added up
// in tables of a middle size.
func (t *Tree) add(n Node) int32 {
	const smallClique, fewOperands, shrinkage = 256, 2, 8
	if cells := t.Cells(&n); cells > smallClique && len(n.Operands) > fewOperands {
		groups := t.gather(n.Operands, cells/shrinkage)
		n.Operands = nil
		for _, group := range groups {
			if len(group.Operands) == 1 {
				n.Operands = append(n.Operands, group.Operands[0])
			} else {
				n.Operands = append(n.Operands, t.add(Node{None, t.union(group.Operands), group.Operands}))
			}
		}
	}
	t.Nodes = append(t.Nodes, n)
	return int32(len(t.Graph.Factors) + len(t.Nodes) - 1)
}

// gather puts each table, the widest first, in the group that it enlarges least, within so many cells.
func (t *Tree) gather(tables []int32, limit float64) (groups []Node) {
	slices.SortStableFunc(tables, func(x, y int32) int { return len(t.Scope(y)) - len(t.Scope(x)) })
	for _, table := range tables {
		scope, best, least := t.Scope(table), len(groups), math.Inf(1)
		for i := 0; i < len(groups) && least > 0; i++ {
			if growth := t.growth(groups[i].Scope, scope); growth < least && max(growth, 1)*t.Graph.Cells(groups[i].Scope) <= limit {
				best, least = i, growth
			}
		}
		if best == len(groups) {
			groups = append(groups, Node{})
		}
		group := &groups[best]
		group.Operands = append(group.Operands, table)
		for _, v := range scope {
			if !slices.Contains(group.Scope, v) {
				group.Scope = append(group.Scope, v)
			}
		}
	}
	return groups
}
