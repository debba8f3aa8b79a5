// Package field takes the dense part out of a graph in which most pairs of some variables attract each other alike, as
// an open relation makes them. Evidence on that relation spoils the symmetry that counting needs, but not this.
//
// If all pairs interact by a positive semidefinite matrix L·Lᵀ, the sum of their logarithms is ½|s|², less a term for
// each variable, where s adds up the rows of L for their values. And exp(½s²) is the mean of exp(z·s) over a normal z.
// So a new variable for each column of L, a field, can stand in for all those pairs. Only the pairs that differ stay.
//
// A field's values are evenly spaced. For a normal density that rule is exact to rounding, whatever s is.
package field

import (
	"math"
	"slices"

	"github.com/blazar-lang/blazar/internal/mln/factor"
)

const (
	// spacing is that of a field's values, for a relative error of 2·exp(-2π²/spacing²). They go on for so many standard
	// deviations beyond all s.
	spacing, tail = 0.72, 8.5
	// maxSize bounds the values of a variable whose pairs are looked at, and maxCells the tables of one field.
	maxSize, maxCells = 4, 1 << 24
	fewestMembers     = 4
)

// Graph has the variables of another with the same marginals, and after them the fields.
type Graph struct {
	factor.Graph
	// Log is what its logarithms lack of the other's.
	Log float64
	// Own has, by variable, the index of a factor over it alone that has a marginal, if it feels a field.
	Own map[int32]int
	// Dropped lists the other's factors that are gone and have marginals. They are over two such variables.
	Dropped []factor.Factor

	maximise bool
}

// Introduce returns nil if no field applies. For the best world only variables of two values feel one.
func Introduce(g *factor.Graph, maximise bool) *Graph {
	pairs, scopes := pairsOf(g)
	d := &Graph{Graph: factor.Graph{Variables: slices.Clip(g.Variables)}, Own: map[int32]int{}, maximise: maximise}
	isGone := make([]bool, len(g.Factors))
	for _, alike := range groupsOf(g, pairs) {
		d.decouple(alike, scopes, isGone)
	}
	if len(d.Own) == 0 {
		return nil
	}
	for i, f := range g.Factors {
		if !isGone[i] {
			d.Factors = append(d.Factors, f)
		} else if f.Marginal != nil {
			d.Dropped = factor.Push(d.Dropped, f)
		}
	}
	return d
}

// decouple gives a group its fields, if it suits them, and marks the factors that they replace.
func (d *Graph) decouple(alike *group, scopes *factor.Scopes, isGone []bool) {
	members := alike.members()
	columns, exist := alike.columns()
	isTooLarge := func(column []float64) bool {
		_, count := d.values(column, len(members))
		return count*float64(len(members)*alike.size) > maxCells
	}
	if members == nil || !exist || d.maximise && alike.size > 2 && columns != nil || slices.ContainsFunc(columns, isTooLarge) {
		return
	}
	undone := make([]float64, len(alike.interaction))
	for cell, log := range alike.interaction {
		undone[cell] = -log
	}
	for i, x := range members {
		for value := range alike.size {
			d.own(x)[value] -= alike.interaction[value*alike.size+value] / 2
		}
		for _, y := range members[:i] {
			if p := alike.pairs[scopes.Find([]int32{y, x})]; p != nil {
				d.dissolve(p, isGone)
			} else if columns != nil {
				d.Factors = append(d.Factors, factor.Factor{Scope: []int32{y, x}, Log: undone})
			}
		}
	}
	for _, column := range columns {
		d.addField(members, column)
	}
}

// own returns the table of a variable alone.
func (d *Graph) own(v int32) []float64 {
	at, exists := d.Own[v]
	if !exists {
		at, d.Own[v] = len(d.Factors), len(d.Factors)
		d.Factors = append(d.Factors, factor.Factor{Scope: []int32{v}, Log: make([]float64, d.Size(v)), Marginal: make([]float64, d.Size(v))})
	}
	return d.Factors[at].Log
}

// dissolve keeps all of a pair but its interaction.
func (d *Graph) dissolve(p *pair, isGone []bool) {
	first, second := d.own(p.scope[0]), d.own(p.scope[1])
	for value := range first {
		first[value] += p.log[value*len(second)] - p.log[0]
		second[value] += p.log[value] - p.log[0]
	}
	d.Log += p.log[0]
	for _, f := range p.factors {
		isGone[f] = true
	}
}

// values returns those of a field by their number, and how many there are. For the best world they are all that s can
// be, since z·s - ½z² is largest at z = s, where it is ½s².
func (d *Graph) values(column []float64, members int) (value func(int) float64, count float64) {
	if d.maximise {
		return func(i int) float64 { return float64(i) * column[1] }, float64(members + 1)
	}
	least, most := float64(members)*slices.Min(column)-tail, float64(members)*slices.Max(column)+tail
	return func(i int) float64 { return least + float64(i)*spacing }, math.Ceil((most-least)/spacing) + 1
}

func (d *Graph) addField(members []int32, column []float64) {
	value, count := d.values(column, len(members))
	field := int32(len(d.Variables))
	d.Variables = append(d.Variables, factor.Variable{Size: int32(count), Owner: math.MinInt32, Origin: d.Variables[members[0]].Origin})
	var density, pull []float64
	for i := range int(count) {
		density = append(density, -value(i)*value(i)/2)
		for _, strength := range column {
			pull = append(pull, value(i)*strength)
		}
	}
	if d.Factors = append(d.Factors, factor.Factor{Scope: []int32{field}, Log: density}); !d.maximise {
		d.Log += math.Log(spacing / math.Sqrt(2*math.Pi))
	}
	for _, v := range members {
		d.Factors = append(d.Factors, factor.Factor{Scope: []int32{field, v}, Log: pull})
	}
}

// Runs returns how often Solve solves the graph.
func (d *Graph) Runs() (runs int) {
	if len(d.Dropped) > 0 && !d.maximise {
		for v := range d.Own {
			runs += d.Size(v)
		}
	}
	return runs + 1
}

// Solve fills the marginals of the other graph, and returns its logarithm. It is given what solves this graph.
//
// The marginals of the dropped pairs come from holding their first variable at each of its values in turn.
func (d *Graph) Solve(solve func() (float64, error)) (float64, error) {
	total, err := solve()
	if err != nil || factor.IsForbidden(total) || len(d.Dropped) == 0 {
		return total + d.Log, err
	}
	marginal := func(v int32) []float64 { return d.Factors[d.Own[v]].Marginal }
	byFirst := make([][]factor.Factor, len(d.Variables))
	for _, f := range d.Dropped {
		byFirst[f.Scope[0]] = append(byFirst[f.Scope[0]], f)
	}
	priors := make([][]float64, len(d.Variables))
	for v := range d.Own {
		priors[v] = slices.Clone(marginal(v))
	}
	for v, dropped := range byFirst {
		for value := 0; value < len(priors[v]) && dropped != nil; value++ {
			if p := priors[v][value]; p > 0 && !d.maximise {
				if err := d.holding(int32(v), value, solve); err != nil {
					return 0, err
				}
			}
			for _, f := range dropped {
				for other, p := range marginal(f.Scope[1]) {
					f.Marginal[value*len(priors[v])+other] = priors[v][value] * p
				}
			}
		}
	}
	if !d.maximise {
		_, err = solve() // for the marginals of the factors that have stayed
	}
	return total + d.Log, err
}

func (d *Graph) holding(v int32, value int, solve func() (float64, error)) error {
	own := &d.Factors[d.Own[v]]
	free := own.Log
	own.Log = slices.Repeat([]float64{factor.Forbidden()}, len(free))
	own.Log[value] = 0
	_, err := solve()
	own.Log = free
	return err
}
