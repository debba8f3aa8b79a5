package lower

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/linalg"
	"github.com/blazar-lang/blazar/internal/quasar/numeric"
	"github.com/blazar-lang/blazar/internal/quasar/value"
)

// factorise has the interpreter run an operation, whose results have sizes that follow from those of its operands.
func (l *lowerer) factorise(fn *value.Builtin, op *linalg.Operation, args []symbol) symbol {
	operands := mapped(args, func(s symbol) *arrayHeader { return l.numericArgument(fn.Name, s).header() })
	isComplex := slices.ContainsFunc(operands, func(h *arrayHeader) bool { return h.elem.IsComplex() })
	m, n := operands[0].extents[0], operands[0].extents[1]
	if op.Name == "symeig" && !isComplex && m.IsConst() && m == n && m.Int > 0 && m.Int <= linalg.TinySide {
		return l.tinyEigen(args[0], int(m.Int))
	}
	extents := linalg.Extents(l.b.Int(1), m, n, l.b.Min(m, n), operands[len(operands)-1].extents[1])
	headers := mapped(op.Results, func(r linalg.Result) *arrayHeader {
		return &arrayHeader{elem: r.Kind.Elem(l.Scalar, isComplex), extents: []*ir.Value{extents[r.Rows], extents[r.Columns]}}
	})
	if len(headers) == 1 {
		return &dense{*headers[0], l.service(args, arrayForm(headers[0]), fn.Call).(*dense).buffer}
	}
	served := l.service(args, &Form{Kind: TupleForm, Parts: mapped(headers, arrayForm)}, fn.Call).(*tuple)
	results := make([]symbol, len(headers))
	for i, h := range headers {
		results[i] = &dense{*h, served.results[i].(*dense).buffer}
	}
	return &tuple{results}
}

// tinyEigen needs no service, so the loop around it can be parallel.
func (l *lowerer) tinyEigen(a symbol, n int) symbol {
	vectors, values := linalg.TinyEigen(l.b, n, mapped(l.itemsOf(a, n*n), func(x number) *ir.Value { return l.cast(x, array.Float64).Re }))
	rounded := func(x *ir.Value) number { return l.cast(numeric.Real(x), l.Scalar) }
	square := arrayHeader{elem: l.Scalar, extents: l.ints([]int{n, n})}
	return &tuple{[]symbol{l.newSmall(square, mapped(vectors, rounded)), l.vector(l.Scalar, mapped(values, rounded))}}
}
