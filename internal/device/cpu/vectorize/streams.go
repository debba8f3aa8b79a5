package vectorize

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/device/cpu/codegen"
	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/opt"
)

// A store to an array that will not fit the cache anyway is faster past it, which saves reading each line first.

const (
	cacheLine = 64
	// minStreamedTrips keeps the partial lines at the ends of a row a small share of it.
	minStreamedTrips = 256
)

// streamSwitches returns the switch for each buffer that a kernel writes but never reads.
func streamSwitches(f *ir.Func, mayStream *ir.Value) map[*ir.Value]*ir.Value {
	effects, aliases := opt.EffectsOf(f.Body), opt.NewAliases(f)
	if mayStream == nil || effects.Opaque != nil {
		return nil
	}
	switches := map[*ir.Value]*ir.Value{}
	for _, buffer := range effects.Written {
		isRead := func(v *ir.Value) bool { return v.Op != ir.OpStore && aliases.May(v.Buffer(), buffer) }
		if buffer.Op == ir.OpParam && buffer.Block == f.Body && buffer.Type.Elem.Size() >= 4 && !slices.ContainsFunc(effects.Accesses, isRead) {
			switches[buffer] = mayStream
		}
	}
	return switches
}

// planStreams decides when each store streams. It returns how many iterations, as an i64, must come
// before the whole vectors to align the first such store.
func (b *body) planStreams(streamed map[*ir.Value]*ir.Value, lo, trips *ir.Value) (head *ir.Value) {
	b.streaming = map[*ir.Value]*ir.Value{}
	head = b.Zero(ir.I64)
	for _, v := range b.loop.Body().Values {
		first, stride := b.streamStart(v, streamed)
		if first == nil {
			continue
		}
		size := v.View().Type.Elem.Size()
		large := b.And(b.Map(streamed[v.Buffer()]), b.Le(b.IntOf(ir.I64, minStreamedTrips), trips))
		if large.IsFalse() {
			continue
		}
		// address returns that of the store in the iteration lo + skipped, in elements.
		address := func(skipped *ir.Value) *ir.Value {
			b.Bind(b.loop.Index(), b.Add(lo, b.Convert(ir.I32, skipped)))
			start := b.Div(b.Bitcast(ir.I64, b.Map(v.Buffer())), b.IntOf(ir.I64, int64(size)))
			return b.Add(start, b.Convert(ir.I64, first.Emit(b.Rewriter, ir.I32)))
		}
		inLine := b.IntOf(ir.I64, int64(cacheLine/size-1))
		if head.IsConst() {
			short := b.Neg(address(head))
			if stride == 3 {
				const inverseOfThree = 11 // modulo 16
				short, stride = b.MulInt(short, inverseOfThree), 1
			}
			head = b.Select(large, b.Div(b.And(short, inLine), b.IntOf(ir.I64, int64(stride))), head)
		}
		b.streaming[v] = b.And(large, b.Eq(b.And(address(head), inLine), b.Zero(ir.I64)))
	}
	return head
}

// streamStart returns the index of the first element that a store, or the group that it ends, writes,
// if consecutive iterations fill consecutive memory.
func (b *body) streamStart(v *ir.Value, streamed map[*ir.Value]*ir.Value) (first *opt.Affine, stride int) {
	if v.Op != ir.OpStore || streamed[v.Buffer()] == nil || !v.Predicate().IsTrue() || b.loop.Body().Defines(v.View()) ||
		!b.ISA.Supports(codegen.Query{Op: ir.OpWrite, Result: b.registerType(v.Stored().Type), Operand: v.Buffer().Type, Streaming: true}) {
		return nil, 0
	}
	lowest, stride := v, 1
	if g := b.groups[v]; g != nil && g.last == v {
		lowest, stride = g.channels[0], g.stride
	}
	form := opt.Affines{}.Of(lowest.Indices()[0])
	if moving, _ := form.Split(b.loop.Body()); !slices.Equal(moving.Terms, []opt.Term{{Atom: b.loop.Index(), Factor: int64(stride)}}) {
		return nil, 0
	}
	return &form, stride
}

// fenceStreams makes a function's streaming stores visible before it returns.
func fenceStreams(f *ir.Func) {
	if f.Body.Find(func(v *ir.Value) bool { return v.Aux == ir.Streaming{} }) != nil {
		f.Insert(f.Body, len(f.Body.Values), ir.OpFence)
	}
}
