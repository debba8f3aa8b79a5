package cpu

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/opt"
)

// EstimateTraffic emits, in front of an old loop and as f64, the bytes that it must read and write, counting each
// element once in each direction, and its floating-point operations, an elementary function counting as one. The
// operations are 0 if their number depends on the data.
func EstimateTraffic(r *ir.Rewriter, loop *ir.Value) (bytes, flops *ir.Value) {
	type stream struct {
		buffer *ir.Value
		op     ir.Op
	}
	var seen []stream
	bytes = r.Zero(ir.F64)
	for _, access := range opt.EffectsOf(loop.Body()).Accesses {
		s := stream{access.Buffer(), access.Op}
		if slices.Contains(seen, s) || loop.Body().Defines(access.View()) {
			continue
		}
		seen = append(seen, s)
		e := estimator{r: r, launched: loop, weigh: func(v *ir.Value) float64 { return float64(ir.BoolBits(v.Op == s.op && v.Buffer() == s.buffer)) }}
		elements := r.Lesser(e.of(loop), r.Convert(ir.F64, r.Product(r.MapAll(access.View().Extents()))))
		bytes = r.Add(bytes, r.Mul(elements, r.Float(ir.F64, float64(s.buffer.Type.Elem.Size()))))
	}
	e := estimator{r: r, launched: loop, weigh: flopsOf}
	if flops = e.of(loop); e.hasGuessed || loop.Body().Find(func(v *ir.Value) bool { return v.Op == ir.OpCall }) != nil {
		flops = r.Zero(ir.F64)
	}
	return bytes, flops
}

func flopsOf(v *ir.Value) float64 {
	switch {
	case !v.Type.IsFloat():
		return 0
	case v.Op == ir.OpFMA:
		return 2
	}
	counted := []ir.Op{ir.OpAdd, ir.OpSub, ir.OpMul, ir.OpDiv, ir.OpSqrt, ir.OpMin, ir.OpMax, ir.OpLesser, ir.OpGreater, ir.OpMath}
	return float64(ir.BoolBits(slices.Contains(counted, v.Op)))
}
