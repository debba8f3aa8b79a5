package lower

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/linalg"
	"github.com/blazar-lang/blazar/internal/quasar/value"
)

// factorise has the interpreter run an operation, whose results have sizes that follow from those of its operands.
func (l *lowerer) factorise(fn *value.Builtin, op *linalg.Operation, args []symbol) symbol {
	operands := mapped(args, func(s symbol) *arrayHeader { return l.numericArgument(fn.Name, s).header() })
	isComplex := slices.ContainsFunc(operands, func(h *arrayHeader) bool { return h.elem.IsComplex() })
	m, n := operands[0].extents[0], operands[0].extents[1]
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
