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
	// mayWrap says that the counter or the count may leave 32 bits, as for a loop that the interpreter has begun.
	mayWrap bool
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
	advance, limit := Affine{}.Plus(w.step, w.direction).Range(), atomOf(w.limit)
	last := limit.Plus(w.step, 1).plusConstant(w.direction * (w.inclusive - 1))
	distance := limit.Plus(atomOf(loop.Initial()[w.position]), -1)
	w.mayWrap = !fitsInt32(last) || (Affine{}).Plus(distance, w.direction).Range().Max >= math.MaxInt32
	// A loop around the `for` would cost an inner one more than it gains.
	if advance.Min < 1 || !fitsInt32(w.step) || w.mayWrap && isInLoop(loop) {
		return nil
	}
	return w
}

func isInLoop(v *ir.Value) bool {
	owner := v.Block.Owner
	return owner != nil && (owner.IsLoop() || isInLoop(owner))
}

// enter emits what comes before the test in a round.
func (w *steppedWhile) enter(r *ir.Rewriter, carried []*ir.Value) {
	body := w.loop.Body()
	r.BindAll(body.Params, carried)
	for _, v := range body.Values[:slices.Index(body.Values, w.test)] {
		r.Visit(v)
	}
}

// emit keeps a loop that may wrap around its `for`. Unless it does wrap, that has a single round.
func (w *steppedWhile) emit(r *ir.Rewriter) {
	initial := r.MapAll(w.loop.Initial())
	if !w.mayWrap {
		w.enter(r, w.emitFor(r, initial))
		r.Visit(w.test.Blocks[0].End)
		return
	}
	r.Loop(initial, func(carried []*ir.Value) []*ir.Value {
		w.enter(r, carried)
		r.Visit(w.test)
		r.Site = w.loop.Site
		return w.emitFor(r, slices.Clone(carried))
	})
}

// emitFor runs the rounds up to the limit, or as many as 32 bits can count, and returns the carried values after them.
func (w *steppedWhile) emitFor(r *ir.Rewriter, initial []*ir.Value) []*ir.Value {
	start, limit, step := initial[w.position], r.Map(w.limit), w.step.Emit(r, ir.I32)
	signed := func(x *ir.Value) *ir.Value { return r.MulInt(r.Convert(ir.I64, x), int(w.direction)) }
	// With a distance of at least 1 the count is (distance-1)/step + 1, which divides in 32 bits.
	wide := r.Max(r.AddInt(r.Sub(signed(limit), signed(start)), int(w.inclusive)), r.Zero(ir.I64))
	distance := r.Convert(ir.I32, r.Min(wide, r.Convert(ir.I64, r.Int(math.MaxInt32))))
	advance := r.Max(r.MulInt(step, int(w.direction)), r.Int(1))
	count := r.Select(r.Lt(r.Int(0), distance), r.AddInt(r.Div(r.AddInt(distance, -1), advance), 1), r.Int(0))
	within := ir.Range{Min: start.Range.Min, Max: limit.Range.Max - 1 + w.inclusive}
	if w.direction < 0 {
		within = ir.Range{Min: limit.Range.Min + 1 - w.inclusive, Max: start.Range.Max}
	}
	final := r.For(ir.Counter{Lo: r.Int(0), Hi: count}, initial, func(i *ir.Value, carried []*ir.Value) []*ir.Value {
		if carried[w.position] = r.Add(start, r.Mul(i, step)); !step.IsConst() {
			carried[w.position] = r.PinWithin(carried[w.position], within) // no affine form says as much
		}
		w.enter(r, carried)
		return r.InlineFrom(w.loop.Body(), slices.Index(w.loop.Body().Values, w.test)+1)
	})
	final[w.position] = r.Add(start, r.Mul(count, step))
	return final
}

// wrapsItsFor reports whether a loop is what remains of a `while` around the `for` that does its work.
func wrapsItsFor(loop *ir.Value) bool {
	return loop.Site != nil && loop.Body().Find(func(v *ir.Value) bool { return v.Op == ir.OpFor && v.Site == loop.Site }) != nil
}
