package lower

import (
	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/kernel/matmul"
	"github.com/blazar-lang/blazar/internal/quasar/numeric"
	"github.com/blazar-lang/blazar/internal/quasar/stdlib"
	"github.com/blazar-lang/blazar/internal/quasar/value"
)

// isProduct reports whether x * y may be a matrix product. Two vecs of one length multiply element by element.
func (l *lowerer) isProduct(x, y *arrayHeader) bool {
	elementwise, known := l.decide(l.b.And(l.isVec(x.extents), l.sameExtents(x.extents, y.extents)))
	return !known || !elementwise
}

func (l *lowerer) isSquare(extents []*ir.Value) bool {
	b := l.b
	return l.is(b.And(b.And(b.Eq(extents[0], extents[1]), b.Not(l.isOne(extents[0]))), l.areOnes(extents[2:])), false)
}

func (l *lowerer) matrixProduct(x, y tensor) symbol {
	p, q := x.header().extents, y.header().extents
	var result symbol
	if left, right, ok := l.smallFactors(p, q); ok {
		result = l.smallProduct(x, y, left, right)
	} else if isThin(p, q) {
		result = l.thinProduct(x, y)
	} else {
		result = l.callLibrary(stdlib.MatrixProduct, x, y)
	}
	if l.isDevice() && (isShort(x) || isShort(y)) {
		return l.shortIfItFits(result)
	}
	return result
}

// plainProduct stands in for the loops of stdlib.PlainProduct.
func (l *lowerer) plainProduct(x, y tensor) tensor {
	p, q := x.header(), y.header()
	product := matmul.Product{Elem: p.elem, M: p.extents[0], K: p.extents[1], N: q.extents[1]}
	product.A, product.TransposedA = l.factor(x)
	product.B, product.TransposedB = l.factor(y)
	h := arrayHeader{elem: p.elem, extents: []*ir.Value{product.M, product.N}}
	l.requireSize(h.elem, h.extents)
	return &dense{h, product.Emit(l.b, l.Machine)}
}

// factor returns the buffer of a matrix, or that of its transpose if it is a view of one.
func (l *lowerer) factor(t tensor) (buffer *ir.Value, transposed bool) {
	if view, ok := l.current(t).(*lazy); ok && view.transposes != nil {
		return l.forReading(view.transposes).buffer, true
	}
	return l.forReading(t).buffer, false
}

// smallFactors returns the shapes of two matrices if they and their product fit in registers.
func (l *lowerer) smallFactors(p, q []*ir.Value) (left, right []int, ok bool) {
	left, leftFixed := constantShape(p)
	right, rightFixed := constantShape(q)
	if !leftFixed || !rightFixed || len(left) > 2 || len(right) > 2 || !l.fitsRegisters(left) || !l.fitsRegisters(right) {
		return nil, nil, false
	}
	if left[1] == right[0] {
		return left, right, l.fitsRegisters([]int{left[0], right[1]})
	}
	return left, right, left[0] > 1 && right[0] == 1 && left[1] == right[1]
}

func (l *lowerer) smallProduct(x, y tensor, left, right []int) tensor {
	rows, inner, columns := left[0], left[1], right[1]
	shape := []int{rows, columns}
	if inner != right[0] { // a vec counts as a column, and gives a vec
		columns, shape = 1, []int{1, rows}
	}
	elem := l.Scalar
	if x.header().elem.IsComplex() || y.header().elem.IsComplex() {
		elem = value.ComplexOf(elem)
	}
	a, b, items := l.itemsOf(x, rows*inner), l.itemsOf(y, inner*columns), make([]number, rows*columns)
	for i := range items {
		items[i] = l.zeroOf(elem)
		for k := range inner {
			items[i] = l.build(numeric.Add, items[i], l.build(numeric.Mul, l.cast(a[i/columns*inner+k], elem), l.cast(b[k*columns+i%columns], elem)))
		}
	}
	return l.newSmall(arrayHeader{elem: elem, extents: l.ints(shape)}, items)
}

func (l *lowerer) zeroOf(elem array.Elem) number { return l.cast(l.int(0), elem) }
