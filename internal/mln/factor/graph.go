// Package factor holds the graph of tables that grounding builds and every method of inference reads, and the
// operations that make smaller graphs of it.
//
// A table holds logarithms of scores, so no weight overflows, and a forbidden cell is minus infinity. Whoever wants to
// know about some variables adds a Marginal to a factor over them. Smaller graphs share these slices, so that solving
// a part answers for the whole.
package factor

import (
	"math"
	"slices"
)

// Variable is an unknown atom, a block of atoms of which one is true, or the truth of a part of a long formula.
type Variable struct {
	// Size is its number of values.
	Size int32
	// Owner stands for the constant that it says something about, and Role for what it says. They are hints: two
	// constants may be interchangeable if they own variables with the same roles.
	Owner int32
	Role  uint64
	// Origin is the index, in the graph that grounding made, of the variable that it is or is derived from.
	Origin int32
	// Signed says that a score changes its sign if the variable has its last value. Where it may have that, it may have
	// its first too. Marginals may then be negative, except those that sum over all such variables.
	Signed bool
}

// Factor is a table over distinct variables, of which the last runs fastest.
type Factor struct {
	Scope []int32
	Log   []float64
	// Marginal, unless nil, receives the probability of each cell.
	Marginal []float64
}

// Graph gives each world the sum of one cell from each factor as the logarithm of its score.
type Graph struct {
	Variables []Variable
	Factors   []Factor
}

// Forbidden returns the logarithm of a score of zero.
func Forbidden() float64 { return math.Inf(-1) }

// IsForbidden reports whether a logarithm is that of zero.
func IsForbidden(log float64) bool { return log < -math.MaxFloat64 }

// AreClose reports whether two logarithms differ by no more than the same sum may in another order.
func AreClose(x, y float64) bool {
	const relative, most = 1e-13, 1e-10
	return x == y || math.Abs(x-y) <= min(relative*(1+math.Abs(x)), most)
}

// IsHard reports whether the factor forbids some cell.
func (f *Factor) IsHard() bool { return slices.ContainsFunc(f.Log, IsForbidden) }

// HasSigns reports whether some variable is signed.
func (g *Graph) HasSigns() bool {
	return slices.ContainsFunc(g.Variables, func(v Variable) bool { return v.Signed })
}

// Size returns the number of values of a variable.
func (g *Graph) Size(v int32) int { return int(g.Variables[v].Size) }

// Cells returns the size of a table over some variables, which may be far too large to exist.
func (g *Graph) Cells(scope []int32) float64 {
	cells := 1.0
	for _, v := range scope {
		cells *= float64(g.Variables[v].Size)
	}
	return cells
}

// Stride returns how far apart the values of a variable lie in a table over a scope, or 0 if it is not in the scope.
func (g *Graph) Stride(scope []int32, v int32) int {
	if at := slices.Index(scope, v); at >= 0 {
		return int(g.Cells(scope[at+1:]))
	}
	return 0
}

// Cell returns the place of a world in a table over a scope.
func (g *Graph) Cell(scope, world []int32) (cell int) {
	for _, v := range scope {
		cell = cell*g.Size(v) + int(world[v])
	}
	return cell
}

// SetWorld fills the marginals with the certainty of one world.
func (g *Graph) SetWorld(world []int32) {
	for _, f := range g.Factors {
		if f.Marginal != nil {
			clear(f.Marginal)
			f.Marginal[g.Cell(f.Scope, world)] = 1
		}
	}
}

// Incidence lists the factors of each variable, in order.
func (g *Graph) Incidence() [][]int32 {
	counts, total := make([]int32, len(g.Variables)), 0
	for _, f := range g.Factors {
		total += len(f.Scope)
		for _, v := range f.Scope {
			counts[v]++
		}
	}
	lists, room := make([][]int32, len(g.Variables)), make([]int32, total)
	for v, count := range counts {
		lists[v], room = room[:0:count], room[count:]
	}
	for i, f := range g.Factors {
		for _, v := range f.Scope {
			lists[v] = append(lists[v], int32(i))
		}
	}
	return lists
}

// Spread replaces each offset of a list by its sums with so many steps, in order.
func Spread(offsets []int32, count int, step func(i int) int32) []int32 {
	before := len(offsets)
	offsets = slices.Grow(offsets, before*(count-1))[:before*count]
	for at := before - 1; at >= 0; at-- {
		for i := count - 1; i >= 0; i-- {
			offsets[at*count+i] = offsets[at] + step(i)
		}
	}
	return offsets
}

// sets is a partition of the numbers below its length.
type sets []int32

// newSets puts each number in a set of its own.
func newSets(count int) sets {
	s := make(sets, count)
	for i := range s {
		s[i] = int32(i)
	}
	return s
}

// find returns the number that stands for the set of another.
func (s sets) find(v int32) int32 {
	for s[v] != v {
		s[v] = s[s[v]]
		v = s[v]
	}
	return v
}

// join merges the sets of some numbers.
func (s sets) join(numbers []int32) {
	for _, v := range numbers {
		s[s.find(v)] = s.find(numbers[0])
	}
}

// Place says which part of a graph a variable is in, and its index there.
type Place struct{ Part, Index int32 }

// Split returns the independent parts of a graph whose factors all have variables. A variable without factors is in
// part -1.
func (g *Graph) Split() (parts []*Graph, places []Place) {
	joined := newSets(len(g.Variables))
	for _, f := range g.Factors {
		joined.join(f.Scope)
	}
	places, partOf := slices.Repeat([]Place{{Part: -1}}, len(joined)), slices.Repeat([]int32{-1}, len(joined))
	var scopes Slab[int32]
	for _, f := range g.Factors {
		root := joined.find(f.Scope[0])
		if partOf[root] < 0 {
			partOf[root], parts = int32(len(parts)), append(parts, &Graph{})
		}
		part := parts[partOf[root]]
		f.Scope = scopes.Clone(f.Scope)
		for i, v := range f.Scope {
			if places[v].Part < 0 {
				places[v], part.Variables = Place{partOf[root], int32(len(part.Variables))}, append(part.Variables, g.Variables[v])
			}
			f.Scope[i] = places[v].Index
		}
		part.Factors = Push(part.Factors, f)
	}
	return parts, places
}

// Append adds another graph beside this one, and returns the index of its first variable.
func (g *Graph) Append(other *Graph) (first int32) {
	first, g.Variables = int32(len(g.Variables)), append(g.Variables, other.Variables...)
	for _, f := range other.Factors {
		f.Scope = slices.Clone(f.Scope)
		for i := range f.Scope {
			f.Scope[i] += first
		}
		g.Factors = append(g.Factors, f)
	}
	return first
}
