package mapping

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/device/gpu/emit"
	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/opt"
)

// thread builds one variant. Its function takes the kernel's parameters, then those that Plan.Args lists.
type thread struct {
	*ir.Rewriter
	emit.Position
	from    *outlined
	kernel  *Kernel
	variant Variant
	options Options
	points  nest
	problem error

	report, scratch, serial, items *ir.Value
	shared                         *ir.Value
	sizes                          [sizeCount]*ir.Value
	divisors                       []*ir.Value
	// totals are variables with the thread's share of the reductions.
	totals []*ir.Value
	failure
}

func newThread(from *outlined, kernel *Kernel, variant Variant, options Options) *thread {
	b := ir.NewBuilder(&ir.Func{Site: from.Site})
	t := &thread{Rewriter: ir.NewRewriter(b, from.Func), from: from, kernel: kernel, variant: variant, options: options}
	for _, param := range from.Body.Params {
		t.Bind(param, b.BoundedParam(param.Type, param.Range))
	}
	t.report, t.scratch = b.Param(ir.BufferOf(array.Int64)), b.Param(ir.BufferOf(array.Uint8))
	t.serial, t.items = b.Param(ir.I64), b.BoundedParam(ir.I32, ir.Range{Min: 1, Max: mostItems})
	for _, v := range from.Body.Values {
		if v.Op.IsPure() {
			t.Copy(v)
		}
	}
	for i := range t.sizes {
		t.sizes[i] = b.Zero(ir.I64)
	}
	t.Position, t.shared = emit.Locate(b), emit.Shared(b)
	t.Thread, t.Block = b.PinWithin(t.Thread, ir.Range{Max: mostThreads - 1}), b.PinWithin(t.Block, ir.Range{Max: mostItems})
	t.Threads = b.PinWithin(t.Threads, ir.Range{Min: 1, Max: mostThreads})
	t.points = nestOf(from.loop(), t.hasFixedBounds, from.isConstant)
	t.sizes[sizePoints] = t.count(t.points)
	for _, identity := range identities(b, t.points[0]) {
		t.totals = append(t.totals, b.Var(identity.Type))
		b.Set(t.totals[len(t.totals)-1], identity)
	}
	t.declareFailure()
	return t
}

func (t *thread) isFixed(old *ir.Value) bool { return old.Block == t.from.Body }

func (t *thread) hasFixedBounds(loop *ir.Value) bool {
	return t.isFixed(loop.Args[0]) && t.isFixed(loop.Args[1])
}

func (t *thread) wide(n int64) *ir.Value { return t.IntOf(ir.I64, n) }

// times multiplies two counts, and saturates.
func (t *thread) times(x, y *ir.Value) *ir.Value { return t.Min(t.Mul(x, y), t.wide(huge)) }

// trips emits the iterations of a loop with fixed bounds, as a count.
func (t *thread) trips(loop *ir.Value) *ir.Value {
	span := t.Sub(t.Convert(ir.I64, t.Map(loop.Args[1])), t.Convert(ir.I64, t.Map(loop.Args[0])))
	return t.Min(t.Max(span, t.wide(0)), t.wide(huge))
}

func (t *thread) count(n nest) *ir.Value {
	points := t.wide(1)
	for _, loop := range n {
		points = t.times(points, t.trips(loop))
	}
	return points
}

// upperBound emits an i64 that is known before the launch, and that an old i32 never exceeds.
func (t *thread) upperBound(v *ir.Value, depth int) *ir.Value {
	const deepest = 6
	if t.isFixed(v) {
		return t.Convert(ir.I64, t.Map(v))
	}
	most := t.wide(v.Range.Max)
	of := func(x *ir.Value) *ir.Value { return t.upperBound(x, depth+1) }
	switch loop := v.CountedBy(); {
	case depth == deepest:
	case loop != nil:
		return t.Min(most, t.AddInt(of(loop.Args[1]), -1))
	case v.Op == ir.OpPin:
		return t.Min(most, of(v.Args[0]))
	case v.Op == ir.OpMin, v.Op == ir.OpMax, v.Op == ir.OpAdd && v.Args[0].Range.Min+v.Args[1].Range.Min >= -huge,
		v.Op == ir.OpMul && min(v.Args[0].Range.Min, v.Args[1].Range.Min) >= 0:
		return t.Min(most, t.Binary(v.Op, of(v.Args[0]), of(v.Args[1])))
	case v.Op == ir.OpSelect:
		return t.Min(most, t.Max(of(v.Args[1]), of(v.Args[2])))
	}
	return most
}

// divider returns a function that divides a count by an extent. One that is known before the launch becomes a
// multiplication, by a reciprocal that the host works out.
func (t *thread) divider(extent *ir.Value) func(x *ir.Value) *ir.Value {
	if extent.IsConst() || !t.isMeasurable(extent) {
		return func(x *ir.Value) *ir.Value { return t.Div(x, t.Max(extent, t.Int(1))) }
	}
	t.divisors = append(t.divisors, t.Convert(ir.I64, extent))
	reciprocal, low := t.Param(ir.I64), t.wide(1<<32-1)
	return func(x *ir.Value) *ir.Value {
		product := t.Mul(t.And(t.Convert(ir.I64, x), low), t.And(reciprocal, low))
		return t.Convert(ir.I32, t.ShrU(product, t.ShrU(reciprocal, t.wide(32))))
	}
}

// isMeasurable reports whether a new value follows from the kernel's parameters alone.
func (t *thread) isMeasurable(v *ir.Value) bool {
	pending, seen := []*ir.Value{v}, map[*ir.Value]bool{}
	for i := 0; i < len(pending); i++ {
		if v = pending[i]; seen[v] {
			continue
		}
		if seen[v] = true; !v.Op.IsPure() && !slices.Contains(t.Func.Body.Params[:len(t.from.args)], v) {
			return false
		}
		pending = append(pending, v.Args...)
	}
	return true
}

// decoder returns a function from a count to the coordinates within some extents, which change in the given order.
func (t *thread) decoder(extents []*ir.Value, order []int) func(count *ir.Value) []*ir.Value {
	dividers := make([]func(*ir.Value) *ir.Value, len(extents))
	for _, d := range order[1:] {
		dividers[d] = t.divider(extents[d])
	}
	return func(count *ir.Value) []*ir.Value {
		coordinates := make([]*ir.Value, len(extents))
		for _, d := range slices.Backward(order[1:]) {
			rest := dividers[d](count)
			coordinates[d], count = t.Sub(count, t.Mul(rest, extents[d])), rest
		}
		coordinates[order[0]] = count
		return coordinates
	}
}

// rank returns how many points come before one when the loops run in order.
func (t *thread) rank(coordinates, extents []*ir.Value) *ir.Value {
	rank := t.Int(0)
	for d, coordinate := range coordinates {
		rank = t.Add(t.Mul(rank, extents[d]), coordinate)
	}
	return rank
}

// stride emits body for first, first + step and so on, below a count.
func (t *thread) stride(first, step, count *ir.Value, body func(i *ir.Value)) {
	t.While([]*ir.Value{first}, func(i []*ir.Value) *ir.Value { return t.Lt(i[0], count) }, func(i []*ir.Value) []*ir.Value {
		body(t.PinWithin(i[0], ir.Range{Max: mostItems}))
		return []*ir.Value{t.Add(i[0], step)}
	})
}

// eachItem emits body for those of the launch's items that fall to this thread or block.
func (t *thread) eachItem(first, step *ir.Value, body func(item *ir.Value)) {
	t.When(t.Not(t.followsFailure()), func() {
		if t.variant.Strides {
			t.stride(first, step, t.items, body)
		} else {
			t.When(t.Lt(first, t.items), func() { body(t.PinWithin(first, ir.Range{Max: mostItems})) })
		}
	})
}

func (t *thread) getAll(variables []*ir.Value) []*ir.Value {
	values := make([]*ir.Value, len(variables))
	for k, variable := range variables {
		values[k] = t.Get(variable)
	}
	return values
}

// setAll assigns variables, unless control cannot get here.
func (t *thread) setAll(variables, values []*ir.Value) {
	for k := 0; k < len(variables) && t.Reachable(); k++ {
		t.Set(variables[k], values[k])
	}
}

// alone returns the rule for code that a thread runs by itself.
func (t *thread) alone(r *ir.Rewriter) func(*ir.Value) bool {
	return func(v *ir.Value) bool {
		switch {
		case v.Op == ir.OpAlloc:
			t.allocateForThread(r, v)
		case v.Op == ir.OpAtomic && r.Map(v.View()).Type != v.View().Type: // a count in a private copy
			t.Atomic(r.MapPlace(v), func(old *ir.Value) *ir.Value { return t.AddInt(old, 1) })
		case v.Op == ir.OpLoop && t.variant.Form == Flat && t.words != nil:
			t.copyWatching(r, v)
		default:
			return t.inOrder(r, v)
		}
		return true
	}
}

// inOrder is the part of a rule that makes loops serial, and checks leave the point.
func (t *thread) inOrder(r *ir.Rewriter, v *ir.Value) bool {
	switch v.Op {
	case ir.OpFor:
		counter := ir.Counter{Lo: r.Map(v.Args[0]), Hi: r.Map(v.Args[1]), Schedule: ir.Serial}
		r.BindAll(v.Results, r.CopyFor(v, counter, r.MapAll(v.Initial())))
	case ir.OpCheck:
		t.check(r, v)
	default:
		return false
	}
	return true
}

// measure returns a function from the kernel's parameters to the variant's sizes.
func (t *thread) measure() *ir.Func {
	wanted := slices.Concat(t.sizes[:], t.divisors)
	f := &ir.Func{Results: ir.TypesOf(wanted)}
	r := ir.NewRewriter(ir.NewBuilder(f), t.Func)
	for _, param := range t.Func.Body.Params[:len(t.from.args)] {
		r.Bind(param, r.BoundedParam(param.Type, param.Range))
	}
	var need func(v *ir.Value)
	need = func(v *ir.Value) {
		if r.Map(v) == nil {
			for _, arg := range v.Args {
				need(arg)
			}
			r.Copy(v)
		}
	}
	for _, v := range wanted {
		need(v)
	}
	r.Finish(r.MapAll(wanted)...)
	return f
}

// finish returns the variant's text.
func (t *thread) finish() string {
	t.variant.Divisors = len(t.divisors)
	t.variant.FitsShared = t.sizes[sizeShared].Range.Max <= surelyShared
	threads := blockThreads
	if width := t.sizes[sizeWidth]; t.variant.Form == Team {
		threads = int(max(1, min(width.Range.Max, mostThreads)))
	}
	t.Finish()
	ir.RemoveDead(t.Func)
	opt.ExpandMath(t.Func)
	opt.Sink(t.Func)
	var constant []*ir.Value
	for k, is := range t.from.constant {
		if is {
			constant = append(constant, t.Func.Body.Params[k])
		}
	}
	return emit.Kernel(t.Func, threads, constant)
}
