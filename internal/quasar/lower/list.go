package lower

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/quasar/value"
)

// maxListLength is the longest cell(n) that a region makes, such as the levels of a pyramid. Loops that fill one are unrolled.
const maxListLength = 16

// list is a cell vector that the region makes. It exists only during translation, so a store must be at a constant
// place and certain to happen, and come before the list is first taken apart.
type list struct {
	items []symbol
	// block is where the list was made, for as long as it may change.
	block *ir.Block
}

func (l *lowerer) newList(items []symbol) symbol {
	return &list{keep(mapped(items, l.unshared)), l.b.Block()}
}

// emptyList implements cell(n).
func (l *lowerer) emptyList(elem *value.Type, extents []*ir.Value) symbol {
	shape, fixed := constantShape(l.normalised(extents))
	if elem.Kind != value.AnyType || !fixed || len(shape) > 2 || shape[0] != 1 || shape[1] < 0 || shape[1] > maxListLength {
		l.refuse("it makes a cell array")
	}
	return l.newList(slices.Repeat([]symbol{constant{value.Null}}, shape[1]))
}

func (l *lowerer) storeInList(c *list, offset *ir.Value, u *updater, operand symbol) symbol {
	if l.wantConstant(offset); !offset.IsConst() || c.block != l.b.Block() {
		for around := l.branches; around != nil && c.block != nil; around = around.outer {
			if around.counter != nil && around.counter.Block.Depth > c.block.Depth {
				l.revise(&around.decision.decided)
			}
		}
		l.refuse("it changes a cell array that it has made, in a branch or a long loop")
	}
	if u != nil {
		operand = l.update(u, l.itemOfList(c.items, offset), operand, false)
	}
	eachList(operand, func(held *list) {
		if held == c {
			l.refuse("a cell array that it makes comes to hold itself")
		}
	})
	if offset.Int >= 0 {
		c.items[offset.Int] = keep([]symbol{l.unshared(operand)})[0]
	}
	return operand
}

// requireOneHolder refuses a list that the interpreter would get twice, as two cell arrays.
func (l *lowerer) requireOneHolder(s symbol, seen map[*list]bool) {
	eachList(s, func(held *list) {
		if seen[held] {
			l.refuse("a cell array that it makes has two names afterwards")
		}
		seen[held] = true
	})
}

// eachList visits the lists that a symbol is or holds, outermost first.
func eachList(s symbol, visit func(*list)) {
	var parts []symbol
	switch s := s.(type) {
	case *list:
		visit(s)
		parts = s.items
	case partial:
		parts = []symbol{s.value}
	case *tuple:
		parts = s.results
	case *record:
		parts = s.fields
	case *closure:
		parts = s.captured
	case *overloads:
		parts = s.funcs
	case *oneOf:
		parts = s.alternatives
	}
	for _, part := range parts {
		eachList(part, visit)
	}
}
