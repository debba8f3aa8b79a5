package factor

import "slices"

// Op is the kind of a node of a ground formula.
type Op uint8

// The kinds of node.
const (
	Constant Op = iota
	Is          // a variable has a value
	And
	Or
	Iff
)

// Node is the root of a part of an Expression.
type Node struct {
	Op      Op
	Negated bool // never set on a Constant
	// Length counts the nodes of that part.
	Length          int32
	Variable, Value int32
	Truth           float64
}

// Expression is a ground formula in prefix order. Its truth runs from 0 to 1, as in fuzzy logic.
type Expression []Node

// Operands calls visit for each operand of the root.
func (e Expression) Operands(visit func(Expression)) {
	for rest := e[1:]; len(rest) > 0; rest = rest[rest[0].Length:] {
		visit(rest[:rest[0].Length])
	}
}

// Negate turns the expression into its opposite, in place.
func (e Expression) Negate() {
	if e[0].Op == Constant {
		e[0].Truth = 1 - e[0].Truth
	} else {
		e[0].Negated = !e[0].Negated
	}
}

// Combine returns the truth of And, Or or Iff.
func (op Op) Combine(x, y float64) float64 {
	switch op {
	case And:
		return min(x, y)
	case Or:
		return max(x, y)
	default:
		return min(max(1-x, y), max(x, 1-y))
	}
}

// Truth evaluates the expression, given the value of each variable.
func (e Expression) Truth(world []int32) (truth float64) {
	switch root := &e[0]; root.Op {
	case Constant:
		return root.Truth
	case Is:
		if (world[root.Variable] == root.Value) != root.Negated {
			return 1
		}
		return 0
	default:
		truth = e[1:].Truth(world)
		for at := 1 + e[1].Length; at < root.Length; at += e[at].Length {
			if root.Op == And && truth == 0 || root.Op == Or && truth == 1 {
				break
			}
			truth = root.Op.Combine(truth, e[at:].Truth(world))
		}
		if root.Negated {
			return 1 - truth
		}
		return truth
	}
}

// Term is a ground formula with its weight, which is +Inf if it is hard.
type Term struct {
	Expression
	Weight float64
	// Owner and Role are for a variable that stands for it.
	Owner int32
	Role  uint64
}

// LogOf returns what a weight adds to the logarithm of a score at some truth. The best truth adds 0, so that a huge
// weight takes no precision from the worlds that matter.
func LogOf(weight, truth float64) float64 {
	switch {
	case weight < 0:
		return weight * truth
	case truth == 1:
		return 0
	default:
		return weight * (truth - 1)
	}
}

// Variables lists those that the expression mentions, in order.
func (e Expression) Variables() (variables []int32) {
	for _, n := range e {
		if n.Op == Is {
			variables = append(variables, n.Variable)
		}
	}
	slices.Sort(variables)
	return slices.Compact(variables)
}

// IsConjunction reports whether the expression is true as far as all of its operands are, or all of their opposites.
func (e Expression) IsConjunction() bool {
	return e[0].Op == And && !e[0].Negated || e[0].Op == Or && e[0].Negated
}
