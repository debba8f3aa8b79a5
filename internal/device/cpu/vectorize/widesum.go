package vectorize

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/ir"
)

// addPairwise emits a step of a sum that is kept in f64 for accuracy, or returns nil if v is anything else. Its f32
// terms are first added in pairs, part to part, which is nearly as accurate and spares most of the conversions.
func (b *body) addPairwise(v *ir.Value) vector {
	if v.Op != ir.OpAdd || v.Type != ir.F64 || v.Block != b.loop.Body() || b.mask != nil {
		return nil
	}
	k := slices.Index(b.loop.Body().End.Args, v)
	if k < 0 || b.loop.Carried()[k].Reduction() != ir.OpAdd || !v.Uses(b.loop.Carried()[k]) {
		return nil
	}
	total := b.loop.Carried()[k]
	term := v.Args[1-slices.Index(v.Args, total)]
	if term.Op != ir.OpConvert || term.Args[0].Type != ir.F32 {
		return nil
	}
	sums := slices.Clone(b.vectorOf(total))
	for i, half := range b.widen(ir.KindF64, vector{b.fold(ir.OpAdd, b.vectorOf(term.Args[0]))}) {
		sums[i] = b.Add(sums[i], half)
	}
	return sums
}
