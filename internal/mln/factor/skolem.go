package factor

import (
	"math"
	"slices"
)

// Skolemise is Narrow in a way that treats all operands of a quantifier alike, so that counting still applies.
//
// A term scores u if some operand decides its longest junction, and v if none does. That is u in every world, plus v-u
// in those where none does. So a new variable chooses a summand: with value 0 it demands nothing, and with any other
// that no operand decides. Where v-u is negative, the variable is Signed.
//
// It stays exact only if every variable is summed over, so it does not suit the search for the best world.
func (t *Tables) Skolemise() {
	t.Wide = slices.DeleteFunc(slices.Clone(t.Wide), t.skolemise)
	t.Narrow()
}

// Fork returns tables that start as these do, and can be added to without changing them.
func (t *Tables) Fork() Tables {
	return Tables{Graph: Graph{Variables: slices.Clip(t.Variables), Factors: slices.Clip(t.Factors)}, Wide: t.Wide, Bytes: t.Bytes}
}

// skolemise reports whether it has replaced a term, which must be short but for one junction.
func (t *Tables) skolemise(term Term) bool {
	start := term.longestJunction()
	if start < 0 {
		return false
	}
	junction := term.Expression[start:][:term.Expression[start].Length]
	scope := slices.Concat(term.Expression[:start], term.Expression[start+len(junction):]).Variables()
	if t.Cells(scope) > maxCases || slices.ContainsFunc(term.Expression, func(n Node) bool { return n.Op == Constant }) {
		return false
	}
	always, more, less := t.summands(term, start, scope)
	columns := [][]float64{always}
	for _, column := range [][]float64{more, less} {
		if !IsForbidden(slices.Max(column)) {
			columns = append(columns, column)
		}
	}
	choice := int32(len(t.Variables))
	t.Variables = append(t.Variables, Variable{
		Size: int32(len(columns)), Signed: !IsForbidden(slices.Max(less)),
		Owner: term.Owner, Role: term.Role, Origin: t.Variables[junction[len(junction)-1].Variable].Origin,
	})
	table := t.Table(append(scope, choice)).Log
	for cell := range table {
		table[cell] = columns[cell%len(columns)][cell/len(columns)]
	}
	var demand Expression
	junction.Operands(func(operand Expression) {
		demand = append(append(demand[:0], Node{Op: Or, Length: 2 + operand[0].Length}, Node{Op: Is, Length: 1, Variable: choice}), operand...)
		if junction[0].Op == Or {
			demand[2:].Negate()
		}
		t.Require(demand, func(truth float64) bool { return truth == 1 })
	})
	return true
}

// longestJunction returns where the And or Or with the most operands starts, or -1.
func (e Expression) longestJunction() (start int) {
	start, most := -1, 0
	for at, n := range e {
		if n.Op != And && n.Op != Or {
			continue
		}
		count := 0
		if e[at:][:n.Length].Operands(func(Expression) { count++ }); count > most {
			start, most = at, count
		}
	}
	return start
}

// summands returns the logarithms of u, of v-u and of u-v, for each cell of the variables outside a term's junction.
func (t *Tables) summands(term Term, junction int, scope []int32) (always, more, less []float64) {
	e, root := slices.Clone(term.Expression), term.Expression[junction]
	logWith := func(isDecided bool) float64 {
		e[junction] = Node{Op: Constant, Length: root.Length}
		if isDecided == (root.Op == Or) != root.Negated {
			e[junction].Truth = 1
		}
		return LogOf(term.Weight, e.Truth(t.world))
	}
	t.growWorld()
	for cell := range int(t.Cells(scope)) {
		for _, v := range scope {
			t.world[v] = int32(cell / t.Stride(scope, v) % t.Size(v))
		}
		u, v := logWith(true), logWith(false)
		always, more, less = append(always, u), append(more, logExcess(v, u)), append(less, logExcess(u, v))
	}
	return always, more, less
}

// logExcess returns the logarithm of how far one score is above another, given theirs.
func logExcess(x, y float64) float64 {
	if x <= y {
		return Forbidden()
	}
	return x + math.Log(-math.Expm1(y-x))
}
