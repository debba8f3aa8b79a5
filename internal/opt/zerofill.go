package opt

import "github.com/blazar-lang/blazar/internal/ir"

// Clear stores zero in every element of a view of one dimension.
func Clear(b *ir.Builder, view *ir.Value) {
	b.Each(view.Extents()[0], ir.Parallel, func(i *ir.Value) {
		b.Store(b.At(view, ir.Inside, i), b.Zero(ir.ValueOf(view.Type.Elem)))
	})
}
