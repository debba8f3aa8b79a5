package opt

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/ir"
)

// UnrollPeriods makes one iteration of each few that read at the same fraction of the counter, as in y[j] = x[j/2].
// That load then moves along one element at a time, and the stores fill pixels.
func UnrollPeriods(c *Context, f *ir.Func) {
	RewriteLoops(f, func(loop *ir.Value) func(*ir.Rewriter) {
		period := periodOf(loop)
		if period == 0 {
			return nil
		}
		c.Remark(loop.Site, "%d iterations at once", period)
		return func(r *ir.Rewriter) {
			hi := r.Max(r.Map(loop.Args[1]), r.Int(0))
			periods := r.Div(hi, r.Int(int(period)))
			r.Each(periods, ir.Parallel, func(k *ir.Value) {
				for phase := range period {
					emitPhase(r.Fork(), loop, k, phase, period)
				}
			})
			r.CopyFor(loop, ir.Counter{Lo: r.MulInt(periods, int(period)), Hi: hi, Schedule: ir.Serial}, nil)
		}
	})
}

// fraction is a counter plus an offset, divided by a constant: the quotient, or else the remainder.
type fraction struct {
	offset, divisor int64
	isQuotient      bool
}

func fractionOf(v, counter *ir.Value) (f fraction, ok bool) {
	if v.Type != ir.I32 || !v.Op.IsPure() || len(v.Args) != 2 || !v.Args[1].IsConst() {
		return f, false
	}
	base, offset := ir.SplitConstant(v.Args[0])
	switch n := v.Args[1].Int; {
	case base != counter || offset < 0 || v.Args[0].Range.Min < 0:
		return f, false
	case v.Op == ir.OpShr, v.Op == ir.OpShrU:
		return fraction{offset, 1 << (n & 31), true}, true
	case v.Op == ir.OpAnd && n&(n+1) == 0:
		return fraction{offset, n + 1, false}, true
	default:
		return fraction{offset, n, v.Op == ir.OpDiv}, v.Op == ir.OpDiv || v.Op == ir.OpRem || v.Op == ir.OpWrap
	}
}

// periodOf returns the small divisor of the counter of a light row that fills a matrix, or 0.
func periodOf(loop *ir.Value) int64 {
	const largest = 100
	if !isRow(loop) || !loop.Args[0].IsInt(0) || len(loop.Results) > 0 || loop.Body().Size() > largest || loop.Body().Find(func(v *ir.Value) bool {
		return v.IsLoop() || canFail(v) || v.Op == ir.OpAtomic || v.Op == ir.OpStore && slices.Index(v.Indices(), loop.Index()) != len(v.Indices())-1
	}) != nil {
		return 0
	}
	for _, v := range loop.Body().Values {
		if f, ok := fractionOf(v, loop.Index()); ok && f.isQuotient && f.divisor > 1 && f.divisor <= MaxChannels {
			return f.divisor
		}
	}
	return 0
}

// emitPhase emits the iteration k*period + phase.
func emitPhase(r *ir.Rewriter, loop, k *ir.Value, phase, period int64) {
	r.Rule = func(v *ir.Value) bool {
		f, ok := fractionOf(v, loop.Index())
		switch {
		case !ok || f.divisor != period:
			return false
		case f.isQuotient:
			r.Bind(v, r.AddInt(k, int((phase+f.offset)/period)))
		default:
			r.Bind(v, r.Int(int((phase+f.offset)%period)))
		}
		return true
	}
	r.Inline(loop.Body(), r.AddInt(r.MulInt(k, int(period)), int(phase)))
}
