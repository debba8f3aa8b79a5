package mapping

import (
	"errors"
	"slices"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/device/gpu/emit"
	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/opt"
)

// The arrays that a point makes lie in a thread's own memory, in the block's shared memory, or in scratch: global
// memory with a slice for each thread or block of the launch.
const (
	mostOwnBytes = 1 << 10
	// surelyShared is shared memory that every device has.
	surelyShared = 24 << 10
	// mostScratch bounds the scratch of a launch, which has fewer blocks otherwise.
	mostScratch = 512 << 20
)

// bytesFor emits a count of bytes, a multiple of 16, that holds an old allocation wherever it runs.
func (t *thread) bytesFor(alloc *ir.Value) *ir.Value {
	bytes := t.wide(int64(alloc.Type.Elem.Size()))
	for _, extent := range alloc.Args {
		if !t.isFixed(extent) && extent.Range.Min < 0 {
			t.problem = errUnbounded
		}
		// A negative extent is for the CPU to report.
		most := t.upperBound(extent, 0)
		bytes = t.times(t.Max(bytes, t.wide(1)), t.Select(t.Lt(most, t.wide(0)), t.wide(huge), t.Max(most, t.wide(1))))
	}
	if bytes.Range.Min > mostScratch/blockThreads && slices.ContainsFunc(alloc.Args, func(extent *ir.Value) bool { return !t.isFixed(extent) }) {
		t.problem = errUnbounded
	}
	return t.padded(bytes)
}

var errUnbounded = errors.New("it makes an array whose size is not known before it starts")

func (t *thread) padded(bytes *ir.Value) *ir.Value { return t.And(t.AddInt(bytes, 15), t.wide(-16)) }

// isPassedOn reports whether a buffer is more than indexed. It must then be global, and one array may not stand for
// the next that the same operation makes.
func (t *thread) isPassedOn(alloc *ir.Value) bool {
	if alloc.Block.Find(func(v *ir.Value) bool { return v.Op != ir.OpView && v.Uses(alloc) }) == nil {
		return false
	}
	for block := alloc.Block; block.Owner != nil && !block.Owner.IsParallel(); block = block.Parent {
		if block.Owner.IsLoop() {
			t.problem = errors.New("a loop in it makes an array and hands it on")
		}
	}
	return true
}

// inScratch returns the slice of a new array for the thread, or for its block.
func (t *thread) inScratch(alloc *ir.Value, size int) *ir.Value {
	blocks, threads := t.Convert(ir.I64, t.Blocks), t.Convert(ir.I64, t.Threads)
	owner := t.Convert(ir.I64, t.Block)
	if size == sizeThreadScratch {
		owner = t.Add(t.Mul(owner, threads), t.Convert(ir.I64, t.Thread))
	}
	before, bytes := t.Mul(blocks, t.Add(t.sizes[sizeBlockScratch], t.Mul(threads, t.sizes[sizeThreadScratch]))), t.bytesFor(alloc)
	t.sizes[size] = t.Add(t.sizes[size], bytes)
	return emit.Part(t.Builder, alloc.Type.Elem, t.scratch, t.Add(before, t.Mul(owner, bytes)))
}

func (t *thread) inShared(elem array.Elem, bytes *ir.Value) *ir.Value {
	offset := t.sizes[sizeShared]
	t.sizes[sizeShared] = t.Add(offset, bytes)
	return emit.Part(t.Builder, elem, t.shared, offset)
}

func (t *thread) isOwn(alloc *ir.Value) bool {
	bytes, bounded := opt.MostBytes(alloc)
	return bounded && bytes <= mostOwnBytes && !t.isPassedOn(alloc)
}

func (t *thread) allocateForThread(r *ir.Rewriter, alloc *ir.Value) {
	if bytes, _ := opt.MostBytes(alloc); t.isOwn(alloc) {
		r.Bind(alloc, t.Emit(ir.OpStack, alloc.Type, bytes, nil))
	} else {
		t.isPassedOn(alloc)
		r.Bind(alloc, t.inScratch(alloc, sizeThreadScratch))
	}
	if alloc.Int != 0 {
		opt.Clear(t.Builder, ir.Serial, r.Map(alloc), r.MapAll(alloc.Args))
	}
}

func (t *thread) allocateForBlock(alloc *ir.Value) {
	if t.isPassedOn(alloc) || t.variant.Far {
		t.Bind(alloc, t.inScratch(alloc, sizeBlockScratch))
	} else {
		t.Bind(alloc, t.inShared(alloc.Type.Elem, t.bytesFor(alloc)))
	}
	if alloc.Int != 0 {
		t.clearTogether(t.View(t.Map(alloc), t.Product(t.MapAll(alloc.Args))))
	}
}

func (t *thread) clearTogether(view *ir.Value) {
	t.meet()
	t.stride(t.Thread, t.Threads, view.Extents()[0], func(i *ir.Value) {
		t.Store(t.At(view, ir.Inside, i), t.Zero(ir.ValueOf(view.Type.Elem)))
	})
	t.meet()
}

// meet emits a barrier, unless no memory has been touched since the last.
func (t *thread) meet() {
	for _, v := range slices.Backward(t.Builder.Block().Values) {
		if v.Op == ir.OpBarrier {
			return
		}
		if v.IsAccess() || len(v.Blocks) > 0 {
			break
		}
	}
	t.Barrier()
}

// slots returns new shared memory for each of some values, with so many elements.
func (t *thread) slots(values []*ir.Value, count int) []*ir.Value {
	var views []*ir.Value
	for _, x := range values {
		elem := x.Type.Storage()
		views = append(views, t.View(t.inShared(elem, t.padded(t.wide(int64(count*elem.Size())))), t.Int(count)))
	}
	return views
}

func (t *thread) storeSlots(views []*ir.Value, at *ir.Value, values []*ir.Value) {
	for k, x := range values {
		t.Store(t.At(views[k], ir.Inside, at), t.asNumber(x))
	}
}

// loadSlots returns values with the types of some others.
func (t *thread) loadSlots(views []*ir.Value, at *ir.Value, like []*ir.Value) (values []*ir.Value) {
	for k, x := range like {
		values = append(values, t.Convert(x.Type, t.Load(t.At(views[k], ir.Inside, at))))
	}
	return values
}

func (t *thread) asNumber(x *ir.Value) *ir.Value { return t.Convert(ir.ValueOf(x.Type.Storage()), x) }

// combine merges partial results into totals.
func (t *thread) combine(ops []ir.Op, partials, totals []*ir.Value) (merged []*ir.Value) {
	for k, op := range ops {
		merged = append(merged, t.Binary(op, partials[k], totals[k]))
	}
	return merged
}

// reduce gives every thread the combination of all threads' values: first within each warp, then across the warps.
func (t *thread) reduce(ops []ir.Op, values []*ir.Value) []*ir.Value {
	if len(values) == 0 {
		return nil
	}
	const halvings = 5 // of a warp
	values = t.For(ir.Counter{Lo: t.Int(0), Hi: t.Int(halvings), Schedule: ir.Serial}, values, func(k *ir.Value, own []*ir.Value) []*ir.Value {
		var others []*ir.Value
		for _, x := range own {
			others = append(others, t.Convert(x.Type, emit.Exchange(t.Builder, t.asNumber(x), t.Shl(t.Int(1), k))))
		}
		return t.combine(ops, others, own)
	})
	warp, views := t.Int(emit.Warp), t.slots(values, blockThreads/emit.Warp)
	t.meet()
	t.When(t.Eq(t.Rem(t.Thread, warp), t.Int(0)), func() { t.storeSlots(views, t.Div(t.Thread, warp), values) })
	t.meet()
	return t.For(ir.Counter{Lo: t.Int(1), Hi: t.Div(t.Threads, warp), Schedule: ir.Serial}, t.loadSlots(views, t.Int(0), values),
		func(w *ir.Value, totals []*ir.Value) []*ir.Value {
			return t.combine(ops, t.loadSlots(views, w, values), totals)
		})
}
