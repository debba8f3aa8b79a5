package ground

import (
	"github.com/blazar-lang/blazar/internal/mln/syntax"
	"github.com/blazar-lang/blazar/internal/source"
)

// statement is a formula without templates, tied to the base's domains.
type statement struct {
	root *node
	free []int
	// domains has that of each variable, free or not.
	domains []*domain
}

// node is a part of a statement.
type node struct {
	op      syntax.Op
	negated bool
	// relation and arguments belong to an atom. An equality has two arguments as well.
	relation  *relation
	arguments []argument
	// varies marks an atom whose constant in a block differs within a family.
	varies   bool
	operands []*node
	bound    []int
}

// argument is a variable or, if that is negative, a constant.
type argument struct {
	variable int
	value    int32 // in an atom
	name     string
}

func (n *node) walk(visit func(*node)) {
	visit(n)
	for _, operand := range n.operands {
		operand.walk(visit)
	}
}

// copies expands the stars and bars of a template. A variable with a plus is like any other free one.
func (b *Base) copies(written syntax.Statement) (copies []*statement, err error) {
	const maxCopies = 1 << 16
	count := 1
	written.Formula.Walk(func(f *syntax.Formula) { count = min(count*alternatives(f), maxCopies+1) })
	if count > maxCopies {
		return nil, source.Errorf(written.Span, "a template may make at most %d copies with * and |", maxCopies)
	}
	var shared statement
	for _, v := range written.Variables {
		if shared.domains = append(shared.domains, b.domains[v.Domain]); !v.Quantified {
			shared.free = append(shared.free, v.Index)
		}
	}
	for choice := range count {
		s := shared
		s.root = b.node(written.Formula, &choice)
		copies = append(copies, &s)
	}
	return copies, nil
}

func alternatives(f *syntax.Formula) int {
	if f.Starred {
		return 2 * len(f.Predicates)
	}
	return max(len(f.Predicates), 1)
}

// node copies a formula. Each atom takes one digit of the choice.
func (b *Base) node(f *syntax.Formula, choice *int) *node {
	n := &node{op: f.Op, negated: f.Negated}
	if f.Op == syntax.Atom {
		digit := *choice % alternatives(f)
		*choice /= alternatives(f)
		n.relation, n.negated = b.relations[f.Predicates[digit%len(f.Predicates)].Index], f.Negated || digit >= len(f.Predicates)
		n.varies = varies(f, n.relation)
	}
	n.arguments, n.operands = make([]argument, 0, len(f.Terms)), make([]*node, 0, len(f.Operands))
	for i, term := range f.Terms {
		a := argument{variable: -1, name: term.Span.Text()}
		if term.Variable != nil {
			a.variable = term.Variable.Index
		} else if n.relation != nil {
			a.value, _ = n.relation.domains[i].find(a.name)
		}
		n.arguments = append(n.arguments, a)
	}
	for _, operand := range f.Operands {
		n.operands = append(n.operands, b.node(operand, choice))
	}
	for _, v := range f.Bound {
		n.bound = append(n.bound, v.Index)
	}
	return n
}
