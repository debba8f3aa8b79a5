package factor

import (
	"math"
	"slices"
)

// A ground formula is tabulated if it has two variables or at most maxCases cases to tell apart, and its table at most
// MaxCells cells.
const (
	maxVariables = 8
	maxCases     = 1 << maxVariables
	MaxCells     = 1 << 22
)

// Tables adds ground formulas to a graph. Those over the same variables share a table.
//
// A formula mentions few of a block's values, and cannot tell the others apart. It is evaluated once for each case, and
// written only where it differs from the case of the others, so a large table costs little for each formula.
type Tables struct {
	Graph
	// Wide has the terms that are too long for a table.
	Wide []Term
	// Bytes is the memory that the tables and those terms take.
	Bytes float64

	// scopes are those of the last factors: any that the graph had before are left alone.
	scopes Scopes
	cells  Slab[float64]
	// The rest describes the formula at hand: its variables, the values of each that it mentions, and a case.
	scope     []int32
	mentioned [][]int32
	world     []int32
}

// Add adds a term. It reports whether its truth is 0 or 1 in every world, which is only checked if it is hard.
func (t *Tables) Add(term Term) (isCrisp bool) {
	isHard, isCrisp := math.IsInf(term.Weight, 1), true
	add := func(e Expression) {
		if !t.classify(e) {
			const nodeBytes = 24
			t.Wide, t.Bytes = append(t.Wide, Term{slices.Clone(e), term.Weight, term.Owner, term.Role}), t.Bytes+float64(len(e)*nodeBytes)
			isCrisp = isCrisp && !(isHard && slices.ContainsFunc(e, func(n Node) bool { return n.Op == Constant }))
			return
		}
		// Taking away the first case leaves the table sparse. With a huge weight it would cost precision.
		const moderate = 1e4
		base := 0.0
		if math.Abs(term.Weight) <= moderate {
			base = LogOf(term.Weight, e.Truth(t.world))
		}
		t.write(e, func(truth float64) float64 {
			isCrisp = isCrisp && !(isHard && 0 < truth && truth < 1)
			return LogOf(term.Weight, truth) - base
		})
	}
	if isHard {
		conjuncts(term.Expression, add)
	} else {
		add(term.Expression)
	}
	return isCrisp
}

// Require forbids the worlds in which the truth of an expression fails a test, which higher truths pass more easily.
func (t *Tables) Require(e Expression, passes func(truth float64) bool) {
	logOf := func(truth float64) float64 {
		if passes(truth) {
			return 0
		}
		return Forbidden()
	}
	conjuncts(e, func(part Expression) {
		if t.classify(part) {
			t.write(part, logOf)
		} else {
			t.addCircuit(part, logOf)
		}
	})
}

// conjuncts visits the parts whose least truth is that of an expression. One that has constants stays whole.
func conjuncts(e Expression, visit func(Expression)) {
	if !e.IsConjunction() || e[len(e)-1].Op == Constant {
		visit(e)
		return
	}
	e.Operands(func(operand Expression) {
		if e[0].Negated {
			operand.Negate()
			defer operand.Negate()
		}
		conjuncts(operand, visit)
	})
}

// Want asks for what Probability needs, and reports whether the expression is short enough for that.
func (t *Tables) Want(e Expression) bool {
	if !t.classify(e) {
		return false
	}
	t.Marginal(t.scope...)
	return true
}

// Marginal asks for the probabilities of some variables, in ascending order, and returns where solving will put them.
func (t *Tables) Marginal(scope ...int32) []float64 {
	f := t.Table(scope)
	if f.Marginal == nil {
		f.Marginal = t.cells.Take(len(f.Log))
	}
	return f.Marginal
}

// Probability returns how likely a wanted expression is to have a truth above 0, once the graph is solved.
func (t *Tables) Probability(e Expression) (p float64) {
	t.classify(e)
	marginal := t.Table(t.scope).Marginal
	t.eachCase(0, func() {
		if e.Truth(t.world) > 0 {
			t.eachCell(0, 0, func(cell int) { p += marginal[cell] })
		}
	})
	return p
}

// SurelyFits reports whether every expression with so many atoms, over some variables, is short enough for a table.
func (t *Tables) SurelyFits(variables []int32, atoms int) bool {
	// Each atom at most doubles the cases.
	return len(variables) <= maxVariables && (atoms <= maxVariables || t.Cells(variables) <= maxCases) && t.Cells(variables) <= MaxCells
}

// classify makes an expression the one at hand and sets the first case, unless it is too long.
func (t *Tables) classify(e Expression) bool {
	t.scope = t.scope[:0]
	for _, n := range e {
		if n.Op != Is {
			continue
		}
		if at, found := slices.BinarySearch(t.scope, n.Variable); !found && len(t.scope) == maxVariables {
			return false
		} else if !found {
			t.scope = slices.Insert(t.scope, at, n.Variable)
		}
	}
	if t.mentioned == nil {
		t.mentioned = make([][]int32, maxVariables)
	}
	t.growWorld()
	cases := 1.0
	for i, v := range t.scope {
		values := t.mentioned[i][:0]
		for _, n := range e {
			if n.Op == Is && n.Variable == v {
				values = append(values, n.Value)
			}
		}
		slices.Sort(values)
		t.mentioned[i] = slices.Compact(values)
		t.world[v] = t.other(i) % t.Variables[v].Size
		cases *= float64(min(len(t.mentioned[i])+1, t.Size(v)))
	}
	return len(t.scope) == 1 || (cases <= maxCases || len(t.scope) == 2) && t.Cells(t.scope) <= MaxCells
}

func (t *Tables) growWorld() {
	for len(t.world) < len(t.Variables) {
		t.world = Push(t.world, 0)
	}
}

// other returns the first value of a variable in the scope that is not mentioned. It stands for all such.
func (t *Tables) other(i int) (value int32) {
	for int(value) < len(t.mentioned[i]) && t.mentioned[i][value] == value {
		value++
	}
	return value
}

func (t *Tables) eachCase(i int, visit func()) {
	if i == len(t.scope) {
		visit()
		return
	}
	v := t.scope[i]
	if t.world[v] = t.other(i); t.world[v] < t.Variables[v].Size {
		t.eachCase(i+1, visit)
	}
	for _, t.world[v] = range t.mentioned[i] {
		t.eachCase(i+1, visit)
	}
}

// eachCell visits the cells of the current case.
func (t *Tables) eachCell(i, outer int, visit func(cell int)) {
	if i == len(t.scope) {
		visit(outer)
		return
	}
	v, mentioned := t.scope[i], t.mentioned[i]
	if outer *= t.Size(v); slices.Contains(mentioned, t.world[v]) {
		t.eachCell(i+1, outer+int(t.world[v]), visit)
		return
	}
	for value := range t.Variables[v].Size {
		if len(mentioned) > 0 && mentioned[0] == value {
			mentioned = mentioned[1:]
		} else {
			t.eachCell(i+1, outer+int(value), visit)
		}
	}
}

func (t *Tables) write(e Expression, logOf func(truth float64) float64) {
	var table []float64
	t.eachCase(0, func() {
		if log := logOf(e.Truth(t.world)); log != 0 {
			if table == nil {
				table = t.Table(t.scope).Log
			}
			t.eachCell(0, 0, func(cell int) { table[cell] += log })
		}
	})
}

// Table returns the factor over a scope. The pointer is good until the next call.
func (t *Tables) Table(scope []int32) *Factor {
	number, isNew := t.scopes.Number(scope)
	if isNew {
		t.Factors = Push(t.Factors, Factor{Scope: t.scopes.Lists[number], Log: t.cells.Take(int(t.Cells(scope)))})
		t.Bytes += 8 * t.Cells(scope)
	}
	return &t.Factors[len(t.Factors)-len(t.scopes.Lists)+int(number)]
}
