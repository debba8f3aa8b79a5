package ground

import (
	"context"
	"slices"
	"strings"

	"github.com/blazar-lang/blazar/internal/mln/factor"
	"github.com/blazar-lang/blazar/internal/mln/syntax"
	"github.com/blazar-lang/blazar/internal/source"
)

// Observer follows grounding, for a profile.
type Observer interface {
	// Enter says that the work from now on is for some formulas together, or with none for the queries.
	Enter(formulas []source.Span)
	// Mention is told of each variable in those of their groundings that survive the evidence.
	Mention(variable int32)
}

// Network is what the evidence leaves of a model's groundings.
type Network struct {
	factor.Tables
	Questions []Question

	// unknowns is by predicate.
	unknowns []literals
	// nodes is the ground formula that is being built.
	nodes factor.Expression
}

// Ground builds the network, unless it would take more than so many bytes. The observer may be nil.
func (b *Base) Ground(ctx context.Context, memory float64, observer Observer) (*Network, error) {
	families := b.families()
	if err := b.checkSize(ctx, families, memory, observer); err != nil {
		return nil, err
	}
	n := &Network{unknowns: make([]literals, len(b.relations))}
	for _, f := range families {
		if observer != nil {
			observer.Enter(f.spans())
		}
		if err := n.addFamily(ctx, f, memory, observer); err != nil {
			return nil, err
		}
	}
	if observer != nil {
		observer.Enter(nil)
	}
	err := b.ask(ctx, n)
	n.unknowns = nil
	return n, err
}

// isUnique reports whether the variables of a #unique line that share a domain have ascending constants.
func (r *rule) isUnique(values []int32) bool {
	for i, later := range r.Unique {
		for _, earlier := range r.Unique[:i] {
			if earlier.Domain == later.Domain && values[earlier.Index] >= values[later.Index] {
				return false
			}
		}
	}
	return true
}

// instance returns the grounding that a binding gives, simplified by the evidence. It is good until the next call.
func (n *Network) instance(b *binding) factor.Expression {
	n.nodes = n.nodes[:0]
	return n.append(b, b.root, false)
}

func (n *Network) constant(start int, truth float64) {
	n.nodes = append(n.nodes[:start], factor.Node{Op: factor.Constant, Length: 1, Truth: truth})
}

// append adds a formula or its opposite to the nodes, and returns what it has added.
func (n *Network) append(b *binding, f *node, opposite bool) factor.Expression {
	start := len(n.nodes)
	switch f.op {
	case syntax.Atom:
		n.atom(b, f)
	case syntax.Equal:
		n.constant(start, truthOf(b.name(f.arguments[0]) == b.name(f.arguments[1])))
	case syntax.Not:
		n.append(b, f.operands[0], true)
	case syntax.Iff:
		n.equivalence(b, f)
	case syntax.Exists:
		j := n.open(factor.Or)
		b.each(b.witnesses(f), func() bool { return j.take(n.append(b, f.operands[0], false)) }, nil)
		j.close()
	default:
		op := factor.Or
		if f.op == syntax.And {
			op = factor.And
		}
		j := n.open(op)
		for i, operand := range f.operands {
			if !j.take(n.append(b, operand, f.op == syntax.Implies && i == 0)) {
				break
			}
		}
		j.close()
	}
	if opposite != f.negated {
		n.nodes[start:].Negate()
	}
	return n.nodes[start:]
}

func (n *Network) equivalence(b *binding, f *node) {
	start := len(n.nodes)
	n.nodes = append(n.nodes, factor.Node{Op: factor.Iff})
	middle := start + 1 + len(n.append(b, f.operands[0], false))
	n.append(b, f.operands[1], false)
	fixed, other := n.nodes[start+1:middle], n.nodes[middle:]
	if fixed[0].Op != factor.Constant {
		fixed, other = other, fixed
	}
	switch truth := fixed[0].Truth; {
	case other[0].Op == factor.Constant:
		n.constant(start, factor.Iff.Combine(truth, other[0].Truth))
	case fixed[0].Op == factor.Constant && (truth == 0 || truth == 1):
		if n.nodes = append(n.nodes[:start], other...); truth == 0 {
			n.nodes[start:].Negate()
		}
	default:
		n.nodes[start].Length = int32(len(n.nodes) - start)
	}
}

// junction is an And or an Or that is being built. It gathers its constant operands in one, which comes last.
type junction struct {
	*Network
	op              factor.Op
	start, operands int
	neutral, truth  float64
}

func (n *Network) open(op factor.Op) junction {
	n.nodes = append(n.nodes, factor.Node{Op: op})
	neutral := truthOf(op == factor.And)
	return junction{Network: n, op: op, start: len(n.nodes) - 1, neutral: neutral, truth: neutral}
}

// take accepts the operand that was appended last, and reports whether further ones can matter.
func (j *junction) take(operand factor.Expression) bool {
	if operand[0].Op == factor.Constant {
		j.truth, j.nodes = j.op.Combine(j.truth, operand[0].Truth), j.nodes[:len(j.nodes)-1]
	} else {
		j.operands++
	}
	return j.truth != 1-j.neutral
}

func (j *junction) close() {
	switch {
	case j.operands == 0 || j.truth == 1-j.neutral:
		j.constant(j.start, j.truth)
	case j.operands == 1 && j.truth == j.neutral:
		j.nodes = slices.Delete(j.nodes, j.start, j.start+1)
	default:
		if j.truth != j.neutral {
			j.constant(len(j.nodes), j.truth)
		}
		j.nodes[j.start].Length = int32(len(j.nodes) - j.start)
	}
}

func (n *Network) atom(b *binding, f *node) {
	r := f.relation
	key, _ := b.key(f)
	l, exists := n.unknowns[r.Index].get(key)
	if !exists {
		if truth, isKnown := r.known(key); isKnown {
			n.constant(len(n.nodes), truth)
			return
		}
		n.addVariable(r, key)
		l, _ = n.unknowns[r.Index].get(key)
	}
	n.nodes = append(n.nodes, factor.Node{Op: factor.Is, Length: 1, Variable: l.variable, Value: l.value})
}

// addVariable gives a variable to an unknown atom, or to its block. Value 0 is false, or for a ? block none.
func (n *Network) addVariable(r *relation, key uint64) {
	index := int32(len(n.Variables))
	v := factor.Variable{Origin: index, Size: 1}
	if r.Block == syntax.NoBlock {
		v.Size = 2
		n.unknowns[r.Index].set(r, key, literal{index, 1})
	} else {
		if key = r.blockOf(key); !r.Optional {
			v.Size = 0
		}
		for i := range r.size(r.Block) {
			if atom := key + uint64(i)*r.strides[r.Block]; !r.hasFact(atom) {
				n.unknowns[r.Index].set(r, atom, literal{index, v.Size})
				v.Size++
			}
		}
	}
	if v.Owner, v.Role = r.ownerOf(key); v.Owner < 0 {
		v.Owner = -1 - index
	}
	n.Variables = factor.Push(n.Variables, v)
}

// ownerOf takes an atom to be about its argument from the largest domain. A block with no other argument has no owner.
func (r *relation) ownerOf(key uint64) (owner int32, role uint64) {
	const keyBits = 44
	at := -1
	for i := range r.domains {
		if i != r.Block && (at < 0 || r.size(i) > r.size(at)) {
			at = i
		}
	}
	if at < 0 {
		return -1, 0
	}
	constant := r.argument(key, at)
	return r.domains[at].first + constant, uint64(r.Index)<<keyBits | (key-uint64(constant)*r.strides[at])%(1<<keyBits)
}

// excerpt returns the start of a grounding's text.
func (b *binding) excerpt() string {
	const length = 200
	text := (&printer{binding: b}).text(length)
	if len(text) > length {
		return strings.ToValidUTF8(text[:length], "") + "..."
	}
	return text
}
