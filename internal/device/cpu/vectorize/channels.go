package vectorize

import (
	"math"
	"slices"

	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/opt"
)

// deepestPixel is the most channels of a pixel that is flattened or prefetched. More fill vectors by themselves.
const deepestPixel = 64

// isChannelLoop reports whether a parallel loop has at most so many iterations, as a constant.
func isChannelLoop(v *ir.Value, most int64) bool {
	if !v.IsParallel() {
		return false
	}
	trips, constant := opt.Trips(v)
	return constant && trips <= most
}

// flattensDeep reports whether a loop is over a few more channels than those of a colour, and promises to become one
// with the loop around it once that has lost its borders.
func flattensDeep(channels *ir.Value) bool {
	pixels := channels.Block.Owner
	if !isChannelLoop(channels, deepestPixel/2) || pixels == nil || pixels.Op != ir.OpFor || soleChannelLoop(pixels) != channels {
		return false
	}
	across, along := analyse(pixels, true), analyse(channels, true)
	return channels.Body().Find(func(v *ir.Value) bool {
		if v.IsAccess() {
			index := v.Indices()[0]
			return along.of(index).varying || across.of(index) != linear(int64(along.of(index).stride)*channels.Args[1].Int)
		}
		return v.IsLoop() || along.of(v).varying && slices.ContainsFunc(v.Args, func(arg *ir.Value) bool { return along.of(arg).stride != 0 })
	}) == nil
}

// FlattenChannels removes the loops over channels that Choose left. Where a pixel and its channel are
// only ever used as n*pixel + channel, one loop runs over that number; otherwise the channels are unrolled.
func FlattenChannels(_ *opt.Context, f *ir.Func) {
	opt.RewriteLoops(f, func(loop *ir.Value) func(*ir.Rewriter) {
		if owner := loop.Block.Owner; isChannelLoop(loop, opt.MaxChannels) || isChannelLoop(loop, deepestPixel) && owner != nil && owner.IsParallel() {
			return func(r *ir.Rewriter) {
				r.BindAll(loop.Results, opt.UnrollLoop(r, loop, int(loop.Args[0].Int), int(loop.Args[1].Int), r.MapAll(loop.Initial())))
			}
		}
		channels := soleChannelLoop(loop)
		if channels == nil || !movesTogether(loop, channels) {
			return nil
		}
		return func(r *ir.Rewriter) {
			n := int(channels.Args[1].Int)
			lo := r.Map(loop.Args[0])
			counter := ir.CounterOf(loop, r.MulInt(lo, n), r.MulInt(r.Max(r.Map(loop.Args[1]), r.Int(0)), n))
			r.BindAll(loop.Results, r.For(counter, r.MapAll(loop.Initial()), func(element *ir.Value, carried []*ir.Value) []*ir.Value {
				r.Bind(loop.Index(), r.Int(0))
				r.BindAll(loop.Carried(), carried)
				for _, v := range loop.Body().Values {
					if v != channels {
						r.Visit(v)
					}
				}
				return r.Inline(channels.Body(), append([]*ir.Value{element}, carried...)...)
			}))
		}
	})
}

// soleChannelLoop returns the loop over channels 0 to n-1 that is all that a parallel loop does.
func soleChannelLoop(loop *ir.Value) *ir.Value {
	values := loop.Body().Values
	if !loop.IsParallel() || len(values) == 0 || loop.Body().End.Op != ir.OpYield {
		return nil
	}
	channels := values[len(values)-1]
	if !isChannelLoop(channels, deepestPixel) || !channels.Args[0].IsInt(0) ||
		slices.ContainsFunc(values[:len(values)-1], func(v *ir.Value) bool { return !v.Op.IsPure() || slices.ContainsFunc(v.Args, isCarriedBy(loop)) }) ||
		!slices.Equal(channels.Initial(), loop.Carried()) || !slices.Equal(channels.Results, loop.Body().End.Args) {
		return nil
	}
	limit := int64(math.MaxInt32) / max(channels.Args[1].Int, 1)
	if !loop.Args[0].Range.Within(0, limit) || loop.Args[1].Range.Max > limit {
		return nil
	}
	return channels
}

func isCarriedBy(loop *ir.Value) func(*ir.Value) bool {
	return func(v *ir.Value) bool { return slices.Contains(loop.Carried(), v) }
}

// movesTogether reports whether everything but sums and multiples sees the two counters only as n*pixel + channel.
func movesTogether(pixels, channels *ir.Value) bool {
	affines := opt.Affines{}
	for v := range pixels.Body().All() {
		if v.Type == ir.I32 && v.Op.IsPure() && affines.Of(v).Factor(v) == 0 {
			continue // taken apart, so its users decide
		}
		for _, arg := range v.Args {
			if arg.Type != ir.I32 {
				continue
			}
			if form := affines.Of(arg); form.Factor(pixels.Index()) != channels.Args[1].Int*form.Factor(channels.Index()) {
				return false
			}
		}
	}
	return true
}
