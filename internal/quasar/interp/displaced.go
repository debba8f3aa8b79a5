package interp

import (
	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/quasar/numeric"
	"github.com/blazar-lang/blazar/internal/quasar/syntax"
	"github.com/blazar-lang/blazar/internal/quasar/value"
)

// displaced compiles an index. The pos + [i, j] of a stencil allocates nothing: each evaluation gives the same vector,
// which is used up before the next.
func (c *compiler) displaced(e syntax.Expr) *operand {
	sum, ok := e.(*syntax.Binary)
	if !ok || !c.Device || sum.Op != syntax.Add && sum.Op != syntax.Sub {
		return c.operand(e)
	}
	offset, ok := sum.Y.(*syntax.ArrayLit)
	if !ok {
		return c.operand(e)
	}
	c.enter()
	defer c.leave()
	origin, elems, levels := c.operand(sum.X), c.exprs(offset.Elems), levelsIn(offset)
	o := c.operator(sum, sum.Op, numeric.Operator(sum.Op))
	var point *array.Array
	return &operand{slot: -1, evaluate: func(f *frame) value.Value {
		t, from := f.t, origin.in(f)
		base := f.pushAll(elems)
		steps := t.args[base:]
		plain := from.IsShort() && from.Len() == len(steps) && (from.Array().Elem() == array.Int32 || from.Array().Elem() == t.scalar)
		for _, step := range steps {
			plain = plain && step.IsInt()
		}
		if !plain {
			by := shortIfItFits(t.arrayOf(&offset.At, steps, levels, true))
			t.dropArgs(base)
			return t.binary(o, from, by)
		}
		if point == nil {
			point = t.newArray(&sum.At, array.Int32, len(steps))
		}
		coordinates := array.Overwrite[int32](point)
		for d, step := range steps {
			coordinates[d] = int32(indexOf(t.binary(o, value.At(from.Array(), d), step)))
		}
		t.args = t.args[:base] // ints keep nothing alive
		return value.Short(point)
	}}
}
