package vectorize

import (
	"math/bits"
	"slices"

	"github.com/blazar-lang/blazar/internal/device/cpu/codegen"
	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/opt"
)

// A store to an array that will not fit the cache anyway is faster past it, which saves reading each line first.

const (
	cacheLine = 64
	// minAlignedTrips keeps the partial lines at the ends of a row a small share of it.
	minAlignedTrips = 256
	// minStreamedTrips is more, since a line at the end of a row that is both streamed and stored costs a trip to memory.
	minStreamedTrips = 512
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
		if buffer.Op == ir.OpParam && buffer.Block == f.Body && !slices.ContainsFunc(effects.Accesses, isRead) {
			switches[buffer] = mayStream
		}
	}
	return switches
}

// planAlignment returns how many iterations, as an i64, come before the whole vectors so that the first
// store that sweeps memory is aligned, and decides when each such store streams.
func (b *body) planAlignment(streamed map[*ir.Value]*ir.Value, lo, trips *ir.Value) (head *ir.Value) {
	b.streaming = map[*ir.Value]*ir.Value{}
	head = b.Zero(ir.I64)
	long := b.Le(b.IntOf(ir.I64, minAlignedTrips), trips)
	for _, v := range b.loop.Body().Values {
		first, stride := b.sweepStart(v)
		if first == nil || long.IsFalse() {
			continue
		}
		size := v.View().Type.Elem.Size()
		// address returns that of the store in the iteration lo + skipped, in elements.
		address := func(skipped *ir.Value) *ir.Value {
			b.Bind(b.loop.Index(), b.Add(lo, b.Convert(ir.I32, skipped)))
			start := b.ShrU(b.Bitcast(ir.I64, b.Map(v.Buffer())), b.IntOf(ir.I64, int64(bits.TrailingZeros(uint(size)))))
			return b.Add(start, b.Convert(ir.I64, first.Emit(b.Rewriter, ir.I32)))
		}
		inLine := b.IntOf(ir.I64, int64(cacheLine/size-1))
		if head.IsConst() {
			short := b.Neg(address(head))
			if stride == 3 {
				const inverseOfThree = 11 // modulo 16
				short, stride = b.MulInt(short, inverseOfThree), 1
			}
			head = b.Select(long, b.Div(b.And(short, inLine), b.IntOf(ir.I64, int64(stride))), head)
		}
		query := codegen.Query{Op: ir.OpWrite, Result: b.registerType(v.Stored().Type), Operand: v.Buffer().Type, Streaming: true}
		if mayStream := streamed[v.Buffer()]; mayStream != nil && b.ISA.Supports(query) {
			b.streaming[v] = b.And(b.And(b.Le(b.IntOf(ir.I64, minStreamedTrips), trips), b.Map(mayStream)), b.Eq(b.And(address(head), inLine), b.Zero(ir.I64)))
		}
	}
	return head
}

// sweepStart returns the index of the first element that a store, or the group that it ends, writes,
// if consecutive iterations fill consecutive memory.
func (b *body) sweepStart(v *ir.Value) (first *opt.Affine, stride int) {
	if v.Op != ir.OpStore || !v.Predicate().IsTrue() || b.loop.Body().Defines(v.View()) || v.View().Type.Elem.Size() < 4 {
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
