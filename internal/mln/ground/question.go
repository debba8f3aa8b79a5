package ground

import (
	"context"
	"math"
	"slices"
	"strings"

	"github.com/blazar-lang/blazar/internal/mln/factor"
	"github.com/blazar-lang/blazar/internal/mln/syntax"
	"github.com/blazar-lang/blazar/internal/source"
)

// Question is a ground query.
type Question struct {
	Text string
	factor.Expression
}

// ask grounds the queries. The questions are sorted by their text, and none is repeated.
func (b *Base) ask(ctx context.Context, n *Network) error {
	var nodes factor.Slab[factor.Node]
	for _, query := range b.queries {
		s, err := b.query(query)
		if err != nil {
			return err
		}
		before, bound := len(n.Questions), newBinding(ctx, s)
		texts := printer{binding: bound}
		n.Questions = slices.Grow(n.Questions, int(s.assignments(s.free)))
		bound.each(everything(s.free), func() bool {
			if !b.asksUnknown || !bound.isGiven(s.root) {
				n.Questions = append(n.Questions, Question{texts.text(math.MaxInt), nodes.Clone(n.instance(bound))})
			}
			return true
		}, nil)
		if ctx.Err() != nil {
			return ctx.Err()
		} else if len(n.Questions) == before && !b.asksUnknown {
			return source.Errorf(query.Span, "this query has no groundings, since one of its domains has no constants")
		}
	}
	slices.SortFunc(n.Questions, func(x, y Question) int { return strings.Compare(x.Text, y.Text) })
	n.Questions = slices.CompactFunc(n.Questions, func(x, y Question) bool { return x.Text == y.Text })
	return nil
}

func (b *Base) query(query syntax.Statement) (*statement, error) {
	var unknown *source.Diagnostic
	eachConstant(query.Formula, func(constant source.Span, name string) {
		d := b.domains[name]
		if _, exists := d.find(constant.Text()); !exists && unknown == nil {
			unknown = source.Errorf(constant, "%s is no constant of this argument's domain", constant.Text())
			unknown.Suggestion = source.Suggest(constant.Text(), d.names)
		}
	})
	if unknown != nil {
		return nil, unknown
	}
	copies, err := b.copies(query)
	if err != nil {
		return nil, err
	}
	return copies[0], nil
}

func (b *binding) isGiven(atom *node) bool {
	key, _ := b.key(atom)
	_, isGiven := atom.relation.given(key)
	return isGiven
}

// printer writes a grounding as PracMLN does, and may stop once it has passed a length.
type printer struct {
	*binding
	strings.Builder
	limit int
}

// text returns that of the present grounding. Short texts share their memory, which a builder never writes twice.
func (p *printer) text(limit int) string {
	const usual, most = 64, 1 << 14
	if p.Cap()-p.Len() < usual {
		room := min(2*p.Cap()+usual, most)
		p.Reset()
		p.Grow(room)
	}
	start := p.Len()
	p.limit = start + min(limit, math.MaxInt-start)
	p.formula(p.root)
	return p.String()[start:]
}

func (p *printer) formula(n *node) {
	switch n.op {
	case syntax.Atom:
		if n.negated {
			p.WriteByte('!')
		}
		key, _ := p.key(n)
		n.relation.write(&p.Builder, key)
	case syntax.Equal:
		sign := "="
		if n.negated {
			sign = "=/="
		}
		p.WriteString(p.name(n.arguments[0]) + sign + p.name(n.arguments[1]))
	case syntax.Not:
		p.WriteByte('!')
		p.operand(n.operands[0])
	case syntax.Exists:
		p.disjunction(n)
	case syntax.Iff:
		p.operand(n.operands[0])
		p.WriteString(" <=> ")
		p.formula(n.operands[1])
	default:
		for i, operand := range n.operands {
			if i > 0 {
				p.WriteString([...]string{syntax.And: " ^ ", syntax.Or: " v ", syntax.Implies: " => "}[n.op])
			}
			p.operand(operand)
		}
	}
}

func (p *printer) operand(n *node) {
	if n.op == syntax.Atom {
		p.formula(n)
		return
	}
	p.WriteByte('(')
	p.formula(n)
	p.WriteByte(')')
}

func (p *printer) disjunction(quantifier *node) {
	separator := ""
	p.each(everything(quantifier.bound), func() bool {
		p.WriteString(separator)
		p.operand(quantifier.operands[0])
		separator = " v "
		return p.Len() <= p.limit
	}, nil)
	if separator == "" {
		p.WriteString("False")
	}
}
