package opt

import (
	"math"

	"github.com/blazar-lang/blazar/internal/ir"
)

// Band says that iteration i of a loop stays within Stride*i + Lo to Stride*i + Hi, both included. The
// bounds are i64 values that are known before the loop.
type Band struct {
	Stride int64
	Lo, Hi *ir.Value
}

// ContextAnalysis finds the rows of its inputs that each iteration of a loop needs, and those that it writes.
// It emits the bounds through a rewriter that stands in front of the loop.
type ContextAnalysis struct {
	r           *ir.Rewriter
	loop        *ir.Value
	first, last *ir.Value
	affines     Affines
	bands       map[*ir.Value]Band
	// Holds is the run-time condition for all the bands found so far: that no index wraps around.
	Holds *ir.Value
}

// NewContextAnalysis prepares to analyse an old `for`, whose outer values r has copied.
func NewContextAnalysis(r *ir.Rewriter, loop *ir.Value) *ContextAnalysis {
	return &ContextAnalysis{
		r: r, loop: loop, affines: Affines{}, bands: map[*ir.Value]Band{}, Holds: r.Bool(true),
		first: r.Convert(ir.I64, r.Map(loop.Args[0])), last: r.AddInt(r.Convert(ir.I64, r.Map(loop.Args[1])), -1),
	}
}

// maxBandStride keeps products with a counter and the length of a row inside an i64.
const maxBandStride = 1 << 12

// Of bounds an i32 of the loop.
func (c *ContextAnalysis) Of(v *ir.Value) Band {
	band, known := c.bands[v]
	if !known {
		if band = c.derive(v); abs(band.Stride) > maxBandStride {
			band = c.byRange(v)
		}
		c.bands[v] = band
	}
	return band
}

func (c *ContextAnalysis) byRange(v *ir.Value) Band {
	return Band{Lo: c.r.IntOf(ir.I64, v.Range.Min), Hi: c.r.IntOf(ir.I64, v.Range.Max)}
}

func (c *ContextAnalysis) at(counter *ir.Value, stride int64) *ir.Value {
	return c.r.Mul(counter, c.r.IntOf(ir.I64, stride))
}

func (c *ContextAnalysis) derive(v *ir.Value) Band {
	r := c.r
	switch inner := v.CountedBy(); {
	case !c.loop.Body().Defines(v):
		value := r.Convert(ir.I64, r.Map(v))
		return Band{0, value, value}
	case inner == c.loop:
		return Band{1, r.Zero(ir.I64), r.Zero(ir.I64)}
	case inner != nil:
		if lo, hi := c.Of(inner.Args[0]), c.Of(inner.Args[1]); lo.Stride == hi.Stride {
			return Band{lo.Stride, lo.Lo, r.AddInt(hi.Hi, -1)}
		}
	case v.Op == ir.OpMin, v.Op == ir.OpMax, v.Op == ir.OpMirror:
		return c.limited(v)
	case c.affines.Of(v).Factor(v) == 0:
		return c.sum(v)
	}
	return c.byRange(v)
}

func (c *ContextAnalysis) sum(v *ir.Value) Band {
	r, form := c.r, c.affines.Of(v)
	total := Band{Lo: r.IntOf(ir.I64, form.Constant), Hi: r.IntOf(ir.I64, form.Constant)}
	for _, t := range form.Terms {
		term := c.Of(t.Atom)
		if t.Factor < 0 {
			term.Lo, term.Hi = term.Hi, term.Lo
		}
		total = Band{total.Stride + t.Factor*term.Stride, r.Add(total.Lo, c.at(term.Lo, t.Factor)), r.Add(total.Hi, c.at(term.Hi, t.Factor))}
	}
	if total.Stride < 0 || total.Stride > maxBandStride {
		return c.byRange(v)
	}
	if !fitsInt32(form) {
		least, most := r.Add(c.at(c.first, total.Stride), total.Lo), r.Add(c.at(c.last, total.Stride), total.Hi)
		c.Holds = r.And(c.Holds, r.And(r.Le(r.IntOf(ir.I64, math.MinInt32), least), r.Le(most, r.IntOf(ir.I64, math.MaxInt32))))
	}
	return total
}

// limited widens the band of a clamped or reflected index by as far as the limit can move it.
func (c *ContextAnalysis) limited(v *ir.Value) Band {
	r, x, limit := c.r, c.Of(v.Args[0]), c.Of(v.Args[1])
	if x.Stride == 0 && v.Op != ir.OpMirror {
		x, limit = limit, x
	}
	if x.Stride == 0 || limit.Stride != 0 {
		return c.byRange(v)
	}
	belowLast, aboveFirst := r.Sub(limit.Lo, c.at(c.last, x.Stride)), r.Sub(limit.Hi, c.at(c.first, x.Stride))
	switch v.Op {
	case ir.OpMin:
		return Band{x.Stride, r.Min(x.Lo, belowLast), x.Hi}
	case ir.OpMax:
		return Band{x.Stride, x.Lo, r.Max(x.Hi, aboveFirst)}
	}
	fromEnd := r.Sub(r.AddInt(c.at(belowLast, 2), -1), x.Hi)
	fromStart := r.Neg(r.Add(x.Lo, c.at(c.first, 2*x.Stride)))
	return Band{x.Stride, r.Min(x.Lo, fromEnd), r.Max(x.Hi, fromStart)}
}
