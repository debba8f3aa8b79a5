package lower

import (
	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/quasar/numeric"
	"github.com/blazar-lang/blazar/internal/quasar/value"
)

// isThin reports whether each element of a matrix product is a sum of a few terms, as in an outer product or a
// change of colour space.
func isThin(p, q []*ir.Value) bool {
	return len(p) == 2 && len(q) == 2 && p[1] == q[0] && isChannels(p[1])
}

// thinProduct computes each element where it is used, so that the product fuses with the formulas around it.
func (l *lowerer) thinProduct(x, y tensor) tensor {
	rows, terms, columns := x.header().extents[0], x.header().extents[1], y.header().extents[1]
	h := arrayHeader{elem: l.Scalar, extents: []*ir.Value{rows, columns}}
	if x.header().elem.IsComplex() || y.header().elem.IsComplex() {
		h.elem = value.ComplexOf(h.elem)
	}
	l.requireSize(h.elem, h.extents)
	x, y = l.readOften(l.current(x), columns), l.readOften(l.current(y), rows)
	return l.compute(h, recipe{operands: []tensor{x, y}, work: int(terms.Int) * loadCost, element: func(p *position) number {
		total := l.zeroOf(h.elem)
		factor := func(t tensor, i, j *ir.Value) number {
			return l.cast(l.element(t, &position{indices: []*ir.Value{i, j}}), h.elem)
		}
		l.spellOut([]*ir.Value{terms}, func(_ int, k []*ir.Value) {
			total = l.build(numeric.Add, total, l.build(numeric.Mul, factor(x, p.indices[0], k[0]), factor(y, k[0], p.indices[1])))
		})
		return total
	}})
}
