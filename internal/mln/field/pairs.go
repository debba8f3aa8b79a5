package field

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/blazar-lang/blazar/internal/mln/factor"
)

// pair is the sum of the factors over two variables of one size, which are in ascending order.
type pair struct {
	scope, factors []int32
	log            []float64
}

// interaction returns what a cell adds beyond the first row and column.
func (p *pair) interaction(size, i, j int) float64 {
	return p.log[i*size+j] - p.log[i*size] - p.log[j] + p.log[0]
}

func pairsOf(g *factor.Graph) (pairs []pair, scopes *factor.Scopes) {
	scopes = &factor.Scopes{}
	var cells factor.Slab[float64]
	for at, f := range g.Factors {
		if len(f.Scope) != 2 || g.Size(f.Scope[0]) != g.Size(f.Scope[1]) || g.Size(f.Scope[0]) > maxSize {
			continue
		}
		number, isNew := scopes.Number([]int32{slices.Min(f.Scope), slices.Max(f.Scope)})
		if isNew {
			pairs = factor.Push(pairs, pair{scope: scopes.Lists[number], log: cells.Take(len(f.Log))})
		}
		p, size := &pairs[number], g.Size(f.Scope[0])
		p.factors = append(p.factors, int32(at))
		for cell, log := range f.Log {
			if f.Scope[0] > f.Scope[1] {
				cell = cell%size*size + cell/size
			}
			p.log[cell] += log
		}
	}
	return pairs, scopes
}

// group is the pairs with one interaction.
type group struct {
	size        int
	interaction []float64
	pairs       map[int32]*pair // by number
	degrees     map[int32]int
}

// groupsOf sorts the pairs that forbid nothing, and returns the groups that are large enough to be of use.
func groupsOf(g *factor.Graph, pairs []pair) (large []*group) {
	const grain, fewestPairs = 1e-9, fewestMembers * (fewestMembers - 1) / 2
	numbers, order := map[string][]int32{}, []string(nil)
	var key []byte
	for number := range pairs {
		p, size := &pairs[number], g.Size(pairs[number].scope[0])
		if key = key[:0]; slices.ContainsFunc(p.log, factor.IsForbidden) {
			continue
		}
		for cell := range p.log {
			key = binary.LittleEndian.AppendUint64(key, uint64(int64(math.Round(p.interaction(size, cell/size, cell%size)/grain))))
		}
		if numbers[string(key)] = append(numbers[string(key)], int32(number)); len(numbers[string(key)]) == fewestPairs {
			order = append(order, string(key))
		}
	}
	for _, key := range order {
		large = append(large, newGroup(g, pairs, numbers[key]))
	}
	return large
}

func newGroup(g *factor.Graph, pairs []pair, numbers []int32) *group {
	first := &pairs[numbers[0]]
	alike := &group{size: g.Size(first.scope[0]), pairs: map[int32]*pair{}, degrees: map[int32]int{}}
	for cell := range first.log {
		alike.interaction = append(alike.interaction, first.interaction(alike.size, cell/alike.size, cell%alike.size))
	}
	for _, number := range numbers {
		p, isClose := &pairs[number], true
		for cell, log := range alike.interaction {
			isClose = isClose && factor.AreClose(log, p.interaction(alike.size, cell/alike.size, cell%alike.size))
		}
		if isClose {
			alike.pairs[number] = p
			alike.degrees[p.scope[0]]++
			alike.degrees[p.scope[1]]++
		}
	}
	return alike
}

// members returns, in order, the variables that are paired with most of each other, if there are such.
func (g *group) members() (members []int32) {
	most, ends := 0, 0
	for _, degree := range g.degrees {
		most = max(most, degree)
	}
	for v, degree := range g.degrees {
		if 2*degree > most {
			members, ends = append(members, v), ends+degree
		}
	}
	if n := len(members); n < fewestMembers || 3*ends < 2*n*(n-1) {
		return nil
	}
	slices.Sort(members)
	return members
}

// columns returns those of a matrix whose product with its transpose is the interaction, if there is one. The method is
// Cholesky's. Pairs that do not interact need no column.
func (g *group) columns() (columns [][]float64, exist bool) {
	left := slices.Clone(g.interaction)
	for pivot := range g.size {
		if log := left[pivot*g.size+pivot]; log > 0 && !factor.AreClose(log, 0) {
			column := make([]float64, g.size)
			for i := range column {
				column[i] = left[pivot*g.size+i] / math.Sqrt(log)
			}
			for cell := range left {
				left[cell] -= column[cell/g.size] * column[cell%g.size]
			}
			columns = append(columns, column)
		}
	}
	for cell, log := range g.interaction {
		if !factor.AreClose(log, log-left[cell]) {
			return nil, false
		}
	}
	return columns, true
}
