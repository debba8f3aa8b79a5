package opt

import (
	"math"

	"github.com/blazar-lang/blazar/internal/ir"
)

// SplitAtWraps cuts a parallel loop where a shifted counter wraps around, as in a circular shift by half a row. Each
// piece then reads consecutive elements. A short shift is left to SplitBorders.
func SplitAtWraps(c *Context, f *ir.Func) {
	RewriteLoops(f, func(loop *ir.Value) func(*ir.Rewriter) {
		wrap, shift := onlyWrap(loop)
		if wrap == nil {
			return nil
		}
		c.Remark(loop.Site, "cut where an index wraps around")
		return func(r *ir.Rewriter) {
			hi, offset, extent := r.Map(loop.Args[1]), shift.Emit(r, ir.I32), r.Map(wrap.Args[1])
			wide := func(x *ir.Value) *ir.Value { return r.Convert(ir.I64, x) }
			initial := append([]*ir.Value{r.Map(loop.Args[0])}, r.MapAll(loop.Initial())...)
			r.BindAll(loop.Results, r.While(initial, func(state []*ir.Value) *ir.Value { return r.Lt(state[0], hi) }, func(state []*ir.Value) []*ir.Value {
				start := r.PinWithin(state[0], loop.Index().Range)
				shifted := r.Add(start, offset)
				first := r.Wrap(shifted, extent)
				// The sum may also wrap around as an int does.
				length := r.Min(r.Max(r.Sub(wide(extent), wide(first)), r.IntOf(ir.I64, 1)), r.Sub(r.IntOf(ir.I64, math.MaxInt32+1), wide(shifted)))
				end := r.Min(r.Convert(ir.I32, r.Min(r.Add(wide(start), length), wide(hi))), hi)
				piece := r.Fork()
				piece.Rule = func(v *ir.Value) bool {
					if v == wrap {
						piece.Bind(v, r.Add(piece.Map(loop.Index()), r.Sub(first, start)))
					}
					return v == wrap
				}
				return append([]*ir.Value{end}, piece.CopyFor(loop, ir.CounterOf(loop, start, end), state[1:])...)
			})[1:])
		}
	})
}

// onlyWrap returns the one wrap that moves with the counter, and what it adds to that, if it wraps around about once.
func onlyWrap(loop *ir.Value) (wrap *ir.Value, shift Affine) {
	const shortShift = 16
	if !loop.IsParallel() || MaxTrips(loop) <= 2*shortShift {
		return nil, shift
	}
	body, affines := loop.Body(), Affines{}
	for v := range body.All() {
		if v.Op != ir.OpWrap || v.Type != ir.I32 || affines.Of(v.Args[0]).Factor(loop.Index()) == 0 {
			continue
		}
		moving, fixed := affines.Of(v.Args[0]).Split(body)
		// The bounds of a kernel's own loop are parameters.
		spansLoop := mentions(loop.Args[1], v.Args[1]) || loop.Args[1].Op == ir.OpParam && loop.Args[0].Op == ir.OpParam
		if wrap != nil || len(moving.Terms) != 1 || moving.Factor(loop.Index()) != 1 || body.Defines(v.Args[1]) || v.Args[1].Range.Max <= 2*shortShift ||
			!spansLoop || fixed.Range().Within(-shortShift, shortShift) {
			return nil, shift
		}
		wrap, shift = v, fixed
	}
	return wrap, shift
}
