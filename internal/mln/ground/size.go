package ground

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/blazar-lang/blazar/internal/mln/factor"
	"github.com/blazar-lang/blazar/internal/mln/syntax"
	"github.com/blazar-lang/blazar/internal/source"
)

// The bytes that each thing takes from grounding to the answer, measured on chains and on complete graphs.
const (
	groundingBytes = 700
	disjunctBytes  = 1200
	questionBytes  = 400
	printedBytes   = 100
)

func tooLarge(formula source.Span, memory float64) *source.Diagnostic {
	return source.Errorf(formula, "grounding this would pass the memory limit of %s", formatMemory(memory))
}

// assignments returns how many ways there are to bind some variables.
func (s *statement) assignments(variables []int) float64 {
	count := 1.0
	for _, v := range variables {
		count *= float64(len(s.domains[v].names))
	}
	return count
}

// leaves bounds the atoms of one grounding.
func (s *statement) leaves(n *node) float64 {
	count := truthOf(len(n.operands) == 0)
	for _, operand := range n.operands {
		count += s.leaves(operand)
	}
	return count * s.assignments(n.bound)
}

func (s *statement) quantifiedLeaves() float64 {
	return s.leaves(s.root) * truthOf(len(s.free) < len(s.domains))
}

func (b *Base) checkSize(ctx context.Context, families []family, memory float64, observer Observer) error {
	left := memory
	for _, query := range b.queries {
		s, err := b.query(query)
		if err != nil {
			return err
		}
		count := s.assignments(s.free)
		if left -= count * (questionBytes + s.leaves(s.root)*printedBytes); left < 0 {
			return tooLarge(query.Span, memory).Note(source.Span{}, "as a query it has %.3g groundings: ask for fewer, or raise --memory", count)
		}
	}
	if firstTooLarge(families, left, func(f family, each, _ float64) float64 {
		return f[0].assignments(f[0].free) * (each + f[0].quantifiedLeaves()*disjunctBytes)
	}) == nil {
		return nil
	}
	r := firstTooLarge(families, left, func(f family, each, limit float64) float64 {
		if observer != nil {
			observer.Enter(f.spans())
		}
		return f[0].joinedBytes(ctx, each, limit)
	})
	if r == nil || ctx.Err() != nil {
		return ctx.Err()
	}
	return tooLarge(r.Span, memory).Note(source.Span{},
		"it has up to %.3g ground atoms, and the evidence decides too few: close predicates with --cw or --cw-preds, or raise --memory",
		r.assignments(r.free)*r.leaves(r.root))
}

// firstTooLarge returns the rule at which an estimate passes a limit, or nil. Rules of one shape share their tables.
func firstTooLarge(families []family, limit float64, estimate func(f family, each, limit float64) float64) *rule {
	byShape := map[string]float64{}
	for _, f := range families {
		shape, cells := f[0].shape()
		shared := byShape[shape]
		bytes := max(estimate(f, groundingBytes+16*cells, limit+shared), shared)
		if byShape[shape], limit = bytes, limit+shared-bytes; limit < 0 {
			return f[0]
		}
	}
	return nil
}

// shape names a rule's atoms without their values in blocks, and returns the cells that each grounding adds to a table.
func (r *rule) shape() (name string, cells float64) {
	var atoms []string
	cells, sharing, isQuantified := 1.0, 1.0, false
	r.root.walk(func(n *node) {
		if isQuantified = isQuantified || n.op == syntax.Exists; n.op != syntax.Atom {
			return
		}
		atom, size := n.relation.Name, 2
		for i, a := range n.arguments {
			if i != n.relation.Block {
				atom += " " + a.name
			} else if size = n.relation.size(i); a.variable >= 0 {
				atom, sharing = atom+" "+a.name, sharing*float64(size)
			}
		}
		if isNew := cells <= factor.MaxCells && !slices.Contains(atoms, atom); isNew && !n.relation.closed {
			cells *= float64(size)
		}
		atoms = append(atoms, atom)
	})
	if isQuantified || cells > factor.MaxCells || cells == 0 {
		return strconv.Itoa(int(r.Span.Start)) + r.Span.File.Name, 0
	}
	return strings.Join(atoms, ","), cells / sharing
}

// joinedBytes estimates a rule's memory from the groundings that the join finds. It stops early beyond a limit.
func (r *rule) joinedBytes(ctx context.Context, each, limit float64) (bytes float64) {
	b := newBinding(ctx, r.statement)
	var count func(s search, body *node, each float64)
	count = func(s search, body *node, each float64) {
		quantifiers := outermostQuantifiers(body)
		whole := func(n int) bool {
			bytes += float64(n) * each
			return bytes <= limit
		}
		visit := func() bool {
			for _, q := range quantifiers {
				count(b.witnesses(q), q.operands[0], disjunctBytes)
			}
			return whole(1)
		}
		if len(quantifiers) > 0 {
			b.each(s, visit, nil)
		} else {
			b.each(s, visit, whole)
		}
	}
	count(b.groundings(r.isHard()), r.root, each)
	return bytes
}

func outermostQuantifiers(n *node) (found []*node) {
	if n.op == syntax.Exists {
		return []*node{n}
	}
	for _, operand := range n.operands {
		found = append(found, outermostQuantifiers(operand)...)
	}
	return found
}

func formatMemory(bytes float64) string {
	if bytes >= 1<<30 {
		return fmt.Sprintf("%.4g GiB", bytes/(1<<30))
	}
	return fmt.Sprintf("%.4g MiB", bytes/(1<<20))
}
