package opt

import (
	"math"
	"slices"

	"github.com/blazar-lang/blazar/internal/ir"
)

// CountWhileLoops turns a `while` that steps an integer towards a fixed limit into a `for`, whose length is
// known on entry. It can then be parallel, lose its bounds checks, and needs no polling.
func CountWhileLoops(_ *Context, f *ir.Func) {
	affines := Affines{}
	RewriteLoops(f, func(loop *ir.Value) func(*ir.Rewriter) {
		if w := matchWhile(loop, affines); w != nil {
			return w.emit
		}
		return nil
	})
}

// steppedWhile is a loop that goes on while direction*(limit - counter) + inclusive > 0.
type steppedWhile struct {
	loop, test           *ir.Value
	position             int // of the counter among the carried values
	limit                *ir.Value
	step                 Affine
	direction, inclusive int64
}

func matchWhile(loop *ir.Value, affines Affines) *steppedWhile {
	if loop.Op != ir.OpLoop {
		return nil
	}
	values := loop.Body().Values
	at := slices.IndexFunc(values, func(v *ir.Value) bool { return !v.Op.IsPure() })
	if at < 0 || values[at].Op != ir.OpIf || values[at].Blocks[0].End.Op != ir.OpBreak || values[at].Blocks[1].End.Op != ir.OpYield ||
		len(values[at].Results)+values[at].Blocks[0].Size()+values[at].Blocks[1].Size() > 0 {
		return nil
	}
	ends := values[at].Args[0]
	if ends.Op != ir.OpLt && ends.Op != ir.OpLe {
		return nil
	}
	w := &steppedWhile{loop: loop, test: values[at], inclusive: int64(ir.BoolBits(ends.Op == ir.OpLt))}
	counter := ends.Args[1]
	if w.limit, w.direction = ends.Args[0], 1; loop.Body().Defines(w.limit) {
		counter, w.limit, w.direction = w.limit, counter, -1
	}
	if w.position = slices.Index(loop.Carried(), counter); w.position < 0 || loop.Body().Defines(w.limit) {
		return nil
	}
	step := stepOf(loop, w.position, affines)
	if step == nil {
		return nil
	}
	w.step = *step
	// The counter must advance, and neither it nor the count may wrap around.
	advance, limit := Affine{}.Plus(w.step, w.direction).Range(), atomOf(w.limit)
	last := limit.Plus(w.step, 1).plusConstant(w.direction * (w.inclusive - 1))
	distance := limit.Plus(atomOf(loop.Initial()[w.position]), -1)
	if advance.Min < 1 || !fitsInt32(w.step) || !fitsInt32(last) || (Affine{}).Plus(distance, w.direction).Range().Max >= math.MaxInt32 {
		return nil
	}
	return w
}

func (w *steppedWhile) emit(r *ir.Rewriter) {
	body, initial := w.loop.Body(), r.MapAll(w.loop.Initial())
	start, limit, step := initial[w.position], r.Map(w.limit), w.step.Emit(r, ir.I32)
	signed := func(x *ir.Value) *ir.Value { return r.MulInt(r.Convert(ir.I64, x), int(w.direction)) }
	// With a distance of at least 1 the count is (distance-1)/step + 1, which divides in 32 bits.
	distance := r.Convert(ir.I32, r.Max(r.AddInt(r.Sub(signed(limit), signed(start)), int(w.inclusive)), r.Zero(ir.I64)))
	advance := r.Max(r.MulInt(step, int(w.direction)), r.Int(1))
	count := r.Select(r.Lt(r.Int(0), distance), r.AddInt(r.Div(r.AddInt(distance, -1), advance), 1), r.Int(0))
	within := ir.Range{Min: start.Range.Min, Max: limit.Range.Max - 1 + w.inclusive}
	if w.direction < 0 {
		within = ir.Range{Min: limit.Range.Min + 1 - w.inclusive, Max: start.Range.Max}
	}
	at := slices.Index(body.Values, w.test)
	enter := func(carried []*ir.Value, counter *ir.Value) {
		carried[w.position] = counter
		r.BindAll(body.Params, carried)
		for _, v := range body.Values[:at] {
			r.Visit(v)
		}
	}
	final := r.For(ir.Counter{Lo: r.Int(0), Hi: count}, initial, func(i *ir.Value, carried []*ir.Value) []*ir.Value {
		counter := r.Add(start, r.Mul(i, step))
		if !step.IsConst() {
			counter = r.PinWithin(counter, within) // no affine form says as much
		}
		enter(carried, counter)
		return r.InlineFrom(body, at+1)
	})
	enter(final, r.Add(start, r.Mul(count, step)))
	r.Visit(w.test.Blocks[0].End)
}
