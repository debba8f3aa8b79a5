package ground

import (
	"context"
	"slices"

	"github.com/blazar-lang/blazar/internal/mln/syntax"
)

const unbound = -1

// binding gives values to some of a statement's variables.
type binding struct {
	*statement
	ctx    context.Context
	values []int32
	steps  int
}

func newBinding(ctx context.Context, s *statement) *binding {
	return &binding{statement: s, ctx: ctx, values: slices.Repeat([]int32{unbound}, len(s.domains))}
}

func (b *binding) value(a argument) int32 {
	if a.variable < 0 {
		return a.value
	}
	return b.values[a.variable]
}

func (b *binding) name(a argument) string {
	if a.variable < 0 {
		return a.name
	}
	return b.domains[a.variable].names[b.values[a.variable]]
}

// key returns that of an atom as far as its arguments have values, and a bit for each that has.
func (b *binding) key(atom *node) (key, given uint64) {
	for i, a := range atom.arguments {
		if value := b.value(a); value != unbound {
			key, given = key+uint64(value)*atom.relation.strides[i], given|1<<i
		}
	}
	return key, given
}

// choices are values of a variable: all of them, or a sorted list.
type choices struct {
	all    bool
	values []int32
}

func (c choices) isEmpty() bool { return !c.all && len(c.values) == 0 }

func fewer(x, y choices) choices {
	if x.all || !y.all && len(y.values) < len(x.values) {
		return y
	}
	return x
}

func union(x, y choices) choices {
	switch {
	case x.all || y.isEmpty():
		return x
	case y.all || x.isEmpty():
		return y
	}
	values := slices.Concat(x.values, y.values)
	slices.Sort(values)
	return choices{values: slices.Compact(values)}
}

// exceptions returns values of the variable x outside which the evidence makes a formula wholly true, or wholly false,
// whatever the other unbound variables become.
func (b *binding) exceptions(n *node, x int, truth bool) choices {
	truth = truth != n.negated
	switch n.op {
	case syntax.Atom:
		return b.atomExceptions(n, x, truth)
	case syntax.Equal:
		return b.equalityExceptions(n, x, truth)
	case syntax.Not:
		return b.exceptions(n.operands[0], x, !truth)
	case syntax.Exists:
		if !truth {
			return b.exceptions(n.operands[0], x, false)
		}
	case syntax.Iff:
		if truth {
			return union(b.exceptions(n.operands[0], x, false), b.exceptions(n.operands[1], x, false))
		}
	default:
		oneDecides := truth != (n.op == syntax.And)
		result := choices{all: oneDecides}
		for i, operand := range n.operands {
			if next := b.exceptions(operand, x, truth != (n.op == syntax.Implies && i == 0)); oneDecides {
				result = fewer(result, next)
			} else if result = union(result, next); result.all {
				break
			}
		}
		return result
	}
	return choices{all: true}
}

func (b *binding) atomExceptions(atom *node, x int, truth bool) choices {
	if atom.varies {
		return choices{all: true}
	}
	key, given := b.key(atom)
	if given == 1<<len(atom.arguments)-1 {
		known, isKnown := atom.relation.known(key)
		return choices{all: !isKnown || known != truthOf(truth)}
	}
	if truth || !atom.relation.closed {
		return choices{all: true}
	}
	if at := slices.IndexFunc(atom.arguments, func(a argument) bool { return a.variable == x }); at >= 0 {
		return choices{values: atom.relation.lookup(given, key, at)}
	}
	return choices{all: len(atom.relation.lookup(given, key, 0)) > 0}
}

func (b *binding) equalityExceptions(n *node, x int, truth bool) choices {
	first, second := n.arguments[0], n.arguments[1]
	if b.value(first) == unbound {
		first, second = second, first
	}
	switch {
	case b.value(first) == unbound:
	case b.value(second) != unbound:
		return choices{all: truth != (b.name(first) == b.name(second))}
	case second.variable == x && !truth:
		if value, exists := b.domains[x].find(b.name(first)); exists {
			return choices{values: []int32{value}}
		}
		return choices{}
	}
	return choices{all: true}
}

func truthOf(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}

// search looks for the values of some variables that matter.
type search struct {
	variables []int
	// matter returns the values of a variable that may matter, given those that are bound. If it is nil, all do.
	matter func(x int) choices
}

// groundings returns the search for the groundings of a rule. A soft one matters unless the evidence decides it, and a hard
// one unless the evidence makes it true.
func (b *binding) groundings(isHard bool) search {
	return search{b.free, func(x int) choices {
		if isHard {
			return b.exceptions(b.root, x, true)
		}
		return fewer(b.exceptions(b.root, x, true), b.exceptions(b.root, x, false))
	}}
}

// witnesses returns the search for the disjuncts of a quantifier that may be true.
func (b *binding) witnesses(quantifier *node) search {
	return search{quantifier.bound, func(x int) choices { return b.exceptions(quantifier.operands[0], x, false) }}
}

// everything returns the search for all assignments, the last variable running fastest.
func everything(variables []int) search { return search{variables: variables} }

// narrowest returns the unbound variable with the fewest values that matter, and how many variables are unbound.
func (b *binding) narrowest(s search) (variable int, values choices, count, open int) {
	for _, x := range s.variables {
		if b.values[x] != unbound {
			continue
		}
		c, n := choices{all: true}, len(b.domains[x].names)
		if s.matter != nil {
			c = s.matter(x)
		}
		if !c.all {
			n = len(c.values)
		}
		if open++; open == 1 || n < count && s.matter != nil || n == 0 {
			variable, values, count = x, c, n
		}
	}
	return variable, values, count, open
}

// each visits the assignments that a search finds, for as long as visit gives true and the context lasts. If whole is
// set, it is told how many values the last variable has, in place of their being visited.
func (b *binding) each(s search, visit func() bool, whole func(count int) bool) bool {
	const pollEvery = 1 << 12
	if b.steps++; b.steps%pollEvery == 0 && b.ctx.Err() != nil {
		b.steps--
		return false
	}
	x, values, count, open := b.narrowest(s)
	if open == 0 {
		return visit()
	} else if open == 1 && whole != nil {
		return whole(count)
	}
	proceeds := true
	for i := 0; i < count && proceeds; i++ {
		if b.values[x] = int32(i); !values.all {
			b.values[x] = values.values[i]
		}
		proceeds = b.each(s, visit, whole)
	}
	b.values[x] = unbound
	return proceeds
}
