package vectorize

import (
	"iter"
	"maps"
	"slices"

	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/opt"
)

func isInterleaved(index shape) bool {
	stride := max(index.stride, -index.stride)
	return !index.varying && stride >= 2 && stride <= opt.MaxChannels
}

// group is loads, or stores, of the channels of one interleaved pixel. They are made together, as whole
// registers: loads at the first of them and stores at the last.
type group struct {
	stride   int
	reversed bool        // higher lanes have lower addresses
	channels []*ir.Value // by distance from the lowest; nil for one that is not read
	last     *ir.Value
}

// families visits the sets of loads, or stores, whose indices have a wanted shape and differ by constants, and
// that may be made together. Each is in the order of those constants.
func families(s *shapes, dependences opt.Dependences, wanted func(index shape) bool) iter.Seq[[]*ir.Value] {
	const longestStretch = 64
	type family struct {
		op                    ir.Op
		view, predicate, base *ir.Value
		stretch               int
	}
	found := map[family][]*ir.Value{}
	// The accesses of a stretch run under one mask and can be reordered freely.
	var stretch int
	var stores []*ir.Value
	var visit func(block *ir.Block)
	visit = func(block *ir.Block) {
		for _, v := range block.Values {
			switch {
			case v.Op == ir.OpLoad || v.Op == ir.OpStore:
				if len(stores) == longestStretch || slices.ContainsFunc(stores, func(store *ir.Value) bool { return !dependences.Distinct(store, v) }) {
					stretch, stores = stretch+1, nil
				}
				if v.Op == ir.OpStore {
					stores = append(stores, v)
				}
				if base, _ := ir.SplitConstant(v.Indices()[0]); wanted(s.of(v.Indices()[0])) {
					key := family{v.Op, v.View(), v.Predicate(), base, stretch}
					if v.Op == ir.OpLoad && isFarApart(s.of(v.Indices()[0])) {
						key.predicate = nil // a square reads whatever lies inside the array
					}
					found[key] = append(found[key], v)
				}
			case v.Op.HasEffect() || len(v.Blocks) > 0:
				stretch, stores = stretch+1, nil
				for _, inner := range v.Blocks {
					visit(inner)
					stretch, stores = stretch+1, nil
				}
			}
		}
	}
	if s.loop.Body().Find(func(v *ir.Value) bool { return v.IsAccess() && wanted(s.of(v.Indices()[0])) }) != nil {
		visit(s.loop.Body())
	}
	for _, members := range found {
		slices.SortStableFunc(members, func(x, y *ir.Value) int { return distanceOf(x) - distanceOf(y) })
	}
	return maps.Values(found)
}

func distanceOf(access *ir.Value) int {
	_, distance := ir.SplitConstant(access.Indices()[0])
	return int(distance)
}

// firstWindow takes the leading members of a family that are distinct elements within width of the first. It
// returns them by distance, with nil for a gap, then the one that comes last in the code, and how many there are.
func firstWindow(members []*ir.Value, width int) (window []*ir.Value, last *ir.Value, taken int) {
	for _, v := range members {
		at := distanceOf(v) - distanceOf(members[0])
		if at >= width || at < len(window) {
			break
		}
		window = append(append(window, make([]*ir.Value, at-len(window))...), v)
		if taken++; last == nil || v.ID > last.ID {
			last = v
		}
	}
	return window, last, taken
}

// groupChannels finds the groups of a loop. Every interleaved load has one, but stores only if they fill the
// pixel and go forwards.
func groupChannels(s *shapes, dependences opt.Dependences) map[*ir.Value]*group {
	groups := map[*ir.Value]*group{}
	for members := range families(s, dependences, isInterleaved) {
		for len(members) > 0 {
			stride := int(s.of(members[0].Indices()[0]).stride)
			g := &group{stride: max(stride, -stride), reversed: stride < 0}
			var taken int
			g.channels, g.last, taken = firstWindow(members, g.stride)
			if members[0].Op == ir.OpLoad || taken == stride {
				for _, v := range members[:taken] {
					groups[v] = g
				}
			}
			members = members[taken:]
		}
	}
	return groups
}

// loadChannel returns one channel of a group, reading the group's window if this is its first load.
func (b *body) loadChannel(v *ir.Value, mask vector) vector {
	g := b.groups[v]
	channel := slices.Index(g.channels, v)
	if mask == nil {
		if x := b.loadPacked(g, v, channel); x != nil {
			return x
		}
	}
	t, count := b.registerType(v.Type), b.registerCount(v.Type)
	n, gap := int(t.Lanes), g.stride-len(g.channels)
	if b.windows[g] == nil {
		start := b.runAt(v, -channel)
		if g.reversed {
			start, mask = start.plus((1-b.width())*g.stride), b.reverse(mask)
		}
		b.prefetch(v, start.distance, g.stride*b.width())
		switch {
		case mask != nil:
			b.windows[g] = b.readRun(t, g.stride*count, b.unlessAbsent(v, start), b.windowMask(g, mask))
		case b.slides[v] != nil:
			b.windows[g] = b.loadSliding(v, distanceOf(v)-channel, g.stride*count)
		default:
			// The array may end with the last channel that is read, so the last register starts early.
			window := b.readRun(t, g.stride*count-1, start, nil)
			b.windows[g] = append(window, b.readRun(t, 1, start.plus(len(window)*n-min(gap, n)), nil)...)
		}
	}
	lastStart := (g.stride*count - 1) * n
	return b.rearrange(b.windows[g], count, func(lane int) int {
		if g.reversed {
			lane = b.width() - 1 - lane
		}
		at := lane*g.stride + channel
		if mask == nil && at >= lastStart {
			at += gap
		}
		return at
	})
}

// windowMask spreads each lane of a mask over the channels of its pixel, up to the last that the group has.
func (b *body) windowMask(g *group, mask vector) vector {
	spread := b.rearrange(mask, g.stride*len(mask), func(lane int) int { return lane / g.stride })
	for k, register := range spread {
		wanted := make([]ir.Bits, register.Type.Lanes)
		for lane := range wanted {
			wanted[lane] = ir.BoolBits((k*len(wanted)+lane)%g.stride < len(g.channels))
		}
		spread[k] = b.And(register, b.Lanes(register.Type, wanted))
	}
	return spread
}

func (b *body) storeChannels(g *group, mask vector) {
	if mask == nil && b.storePacked(g) {
		return
	}
	values := make([]*ir.Value, g.stride)
	for channel, store := range g.channels {
		values[channel] = store.Stored()
	}
	if mask != nil {
		mask = b.windowMask(g, mask)
	}
	b.writeRun(g.last, b.runAt(g.channels[0], 0), b.weave(values), mask)
}
