package ground

import (
	"context"
	"encoding/binary"
	"math"
	"slices"

	"github.com/blazar-lang/blazar/internal/mln/factor"
	"github.com/blazar-lang/blazar/internal/mln/syntax"
	"github.com/blazar-lang/blazar/internal/source"
)

// family is rules that differ only in their weights and in the constants that they ask of open blocks, as the entries of
// a transition matrix do. They are ground together: one join, and for each binding one addition of tables.
type family []*rule

func (b *Base) families() (families []family) {
	indexOf := map[string]int{}
	var key []byte
	for _, r := range b.rules {
		if !r.hasPatterns() || r.Unique != nil {
			families = append(families, family{r})
			continue
		}
		key = r.root.appendForm(append(key[:0], byte(truthOf(r.isHard()))))
		at, exists := indexOf[string(key)]
		if !exists {
			at = len(families)
			indexOf[string(key)], families = at, append(families, nil)
		}
		families[at] = append(families[at], r)
	}
	return families
}

// hasPatterns reports whether the rule has many groundings, each with the same few atoms.
func (r *rule) hasPatterns() bool {
	const maxLeaves = 16
	return len(r.free) > 0 && len(r.free) == len(r.domains) && r.leaves(r.root) <= maxLeaves
}

func (n *node) appendForm(form []byte) []byte {
	form = append(form, byte(n.op), byte(truthOf(n.negated)), byte(len(n.operands)))
	if n.relation != nil {
		form = binary.AppendUvarint(form, uint64(n.relation.Index))
	}
	for i, a := range n.arguments {
		if form = binary.AppendVarint(form, int64(a.variable)); a.variable < 0 && (!n.varies || i != n.relation.Block) {
			form = append(append(form, a.name...), 0)
		}
	}
	for _, operand := range n.operands {
		form = operand.appendForm(form)
	}
	return form
}

func (f family) spans() (spans []source.Span) {
	for _, r := range f {
		spans = append(spans, r.Span)
	}
	return spans
}

// stamp is what a binding adds to one table. Its scope counts among the binding's own variables.
type stamp struct {
	scope []int32
	cells []int32
	logs  []float64
}

// grounder adds a family to a network.
//
// What a binding adds depends only on its pattern: the truths of the known atoms, and which of the others share a
// variable. There are few patterns, so each is worked out once.
type grounder struct {
	*Network
	family
	*binding
	observer Observer

	leaves []*node
	stamps map[string][]stamp
	// pattern and variables, in order, describe the binding at hand.
	pattern          []byte
	variables, scope []int32
}

func (n *Network) addFamily(ctx context.Context, f family, memory float64, observer Observer) (err error) {
	g := grounder{Network: n, family: f, binding: newBinding(ctx, f[0].statement), observer: observer}
	if f[0].hasPatterns() {
		g.stamps = map[string][]stamp{}
		f[0].root.walk(func(leaf *node) {
			if len(leaf.operands) == 0 {
				g.leaves = append(g.leaves, leaf)
			}
		})
	}
	g.each(g.groundings(f[0].isHard()), func() bool {
		if f[0].isUnique(g.values) {
			err = g.add()
		}
		if n.Bytes > memory {
			err = tooLarge(f[0].Span, memory)
		}
		return err == nil
	}, nil)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return err
}

func (g *grounder) add() (err error) {
	const maxPatterns = 1 << 12
	if g.stamps == nil || !g.describe() {
		return g.addEach(&g.Tables, g.observe)
	}
	stamps, isKnown := g.stamps[string(g.pattern)]
	if !isKnown && len(g.stamps) == maxPatterns {
		return g.addEach(&g.Tables, g.observe)
	} else if !isKnown {
		if stamps, err = g.cut(); err != nil {
			return err
		}
		g.stamps[string(g.pattern)] = stamps
	}
	for _, s := range stamps {
		g.scope = g.scope[:0]
		for _, own := range s.scope {
			g.scope = append(g.scope, g.observe(g.variables[own]))
		}
		table := g.Table(g.scope).Log
		for i, cell := range s.cells {
			table[cell] += s.logs[i]
		}
	}
	return nil
}

func (g *grounder) observe(variable int32) int32 {
	if g.observer != nil {
		g.observer.Mention(variable)
	}
	return variable
}

// addEach adds the grounding of each rule to some tables, with its variables renamed.
func (g *grounder) addEach(tables *factor.Tables, rename func(int32) int32) error {
	for _, r := range g.family {
		b := *g.binding
		b.statement = r.statement
		e := g.instance(&b)
		for i := range e {
			if e[i].Op == factor.Is {
				e[i].Variable = rename(e[i].Variable)
			}
		}
		isCrisp := e[0].Truth == 0 || e[0].Truth == 1
		if e[0].Op != factor.Constant {
			isCrisp = tables.Add(r.term(e, g.values))
		}
		if r.isHard() && !isCrisp {
			return source.Errorf(r.Span, "a hard formula must be true or false, but %s can have a truth in between", b.excerpt())
		} else if r.isHard() && e[0].Op == factor.Constant && e[0].Truth == 0 {
			return source.Errorf(r.Span, "the evidence contradicts this hard formula: %s is false", b.excerpt())
		}
	}
	return nil
}

// term takes a grounding to be about the constant of its first free variable. Without one it is about the rule alone.
func (r *rule) term(e factor.Expression, values []int32) factor.Term {
	term := factor.Term{Expression: e, Weight: r.weight, Owner: math.MinInt32 + r.Span.Start, Role: 1<<63 | uint64(r.Span.Start)}
	if len(r.free) > 0 {
		term.Owner = r.domains[r.free[0]].first + values[r.free[0]]
	}
	return term
}

// describe finds the pattern of the binding, unless it has none that is sure to fit in tables.
func (g *grounder) describe() bool {
	g.nodes, g.variables, g.pattern = g.nodes[:0], g.variables[:0], g.pattern[:0]
	for _, leaf := range g.leaves {
		n := g.append(g.binding, leaf, false)[0]
		if leaf.varies && !g.describeBlock(leaf, n) {
			return false
		}
		if at, found := slices.BinarySearch(g.variables, n.Variable); n.Op == factor.Is && !found {
			g.variables = slices.Insert(g.variables, at, n.Variable)
		}
	}
	for _, n := range g.nodes {
		if g.pattern = append(g.pattern, byte(n.Op)); n.Op == factor.Constant {
			g.pattern = binary.LittleEndian.AppendUint64(g.pattern, math.Float64bits(n.Truth))
		} else {
			g.pattern = append(g.pattern, byte(slices.Index(g.variables, n.Variable)))
			g.pattern = binary.LittleEndian.AppendUint64(g.pattern, uint64(g.Size(n.Variable))<<32|uint64(n.Value))
		}
	}
	// A pattern is worked out in tables of its own, which is dear unless the family fills much of them.
	const cheapCells, cellsEach = 256, 64
	return g.SurelyFits(g.variables, len(g.leaves)) && g.Cells(g.variables) <= float64(cheapCells+cellsEach*len(g.family))
}

// describeBlock covers what the other rules ask of an atom's block. That is known if the evidence names its true atom,
// or says nothing about it.
func (g *grounder) describeBlock(atom *node, n factor.Node) bool {
	r := atom.relation
	if n.Op == factor.Is {
		return g.Size(n.Variable) == r.size(r.Block)+int(truthOf(r.Optional))
	}
	key, _ := g.key(atom)
	chosen := r.chosen.find(r.blockOf(key))
	if len(chosen) > 0 {
		g.pattern = binary.LittleEndian.AppendUint32(append(g.pattern, '='), uint32(r.argument(chosen[0], r.Block)))
	}
	return len(chosen) > 0
}

// cut works out the stamps of the binding at hand.
func (g *grounder) cut() (stamps []stamp, err error) {
	var own factor.Tables
	for _, v := range g.variables {
		own.Variables = append(own.Variables, g.Variables[v])
	}
	err = g.addEach(&own, func(v int32) int32 { return int32(slices.Index(g.variables, v)) })
	for _, f := range own.Factors {
		s := stamp{scope: f.Scope}
		for cell, log := range f.Log {
			if log != 0 {
				s.cells, s.logs = append(s.cells, int32(cell)), append(s.logs, log)
			}
		}
		stamps = append(stamps, s)
	}
	return stamps, err
}

// varies reports whether an atom asks a constant of a block that the evidence leaves open.
func varies(f *syntax.Formula, r *relation) bool {
	return r.Block != syntax.NoBlock && !r.closed && f.Terms[r.Block].Variable == nil
}
