package vectorize

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/opt"
)

func isInterleaved(index shape) bool {
	return !index.varying && index.stride >= 2 && index.stride <= opt.MaxChannels
}

// group is loads, or stores, of the channels of one interleaved pixel. They are made together, as whole
// registers: loads at the first of them and stores at the last.
type group struct {
	stride   int
	channels []*ir.Value // by distance from the lowest; nil for one that is not read
	last     *ir.Value
}

// groupChannels finds the groups of a loop. Every interleaved load has one, but stores only if they fill the pixel.
func groupChannels(s *shapes, dependences opt.Dependences) map[*ir.Value]*group {
	const longestStretch = 64
	groups := map[*ir.Value]*group{}
	var visit func(block *ir.Block)
	visit = func(block *ir.Block) {
		// The accesses of a stretch run under one mask and can be reordered freely.
		var stretch, stores []*ir.Value
		flush := func() {
			formGroups(s, stretch, groups)
			stretch, stores = nil, nil
		}
		for _, v := range block.Values {
			switch {
			case v.Op == ir.OpLoad || v.Op == ir.OpStore:
				if len(stores) == longestStretch || slices.ContainsFunc(stores, func(store *ir.Value) bool { return !dependences.Distinct(store, v) }) {
					flush()
				}
				if stretch = append(stretch, v); v.Op == ir.OpStore {
					stores = append(stores, v)
				}
			case v.Op.HasEffect() || len(v.Blocks) > 0:
				flush()
				for _, inner := range v.Blocks {
					visit(inner)
				}
			}
		}
		flush()
	}
	visit(s.loop.Body())
	return groups
}

func formGroups(s *shapes, stretch []*ir.Value, groups map[*ir.Value]*group) {
	type family struct {
		op                    ir.Op
		view, predicate, base *ir.Value
	}
	distance := func(v *ir.Value) int { _, c := ir.SplitConstant(v.Indices()[0]); return int(c) }
	families := map[family][]*ir.Value{}
	for _, v := range stretch {
		if base, _ := ir.SplitConstant(v.Indices()[0]); isInterleaved(s.of(v.Indices()[0])) {
			key := family{v.Op, v.View(), v.Predicate(), base}
			families[key] = append(families[key], v)
		}
	}
	for key, members := range families {
		slices.SortStableFunc(members, func(x, y *ir.Value) int { return distance(x) - distance(y) })
		for len(members) > 0 {
			g := &group{stride: int(s.of(key.base).stride)}
			lowest, taken := distance(members[0]), 0
			for _, v := range members {
				channel := distance(v) - lowest
				if channel >= g.stride || channel < len(g.channels) {
					break
				}
				g.channels = append(append(g.channels, make([]*ir.Value, channel-len(g.channels))...), v)
				if taken++; g.last == nil || v.ID > g.last.ID {
					g.last = v
				}
			}
			if key.op == ir.OpLoad || taken == g.stride {
				for _, v := range members[:taken] {
					groups[v] = g
				}
			}
			members = members[taken:]
		}
	}
}

// loadChannel returns one channel of a group, reading the group's window if this is its first load.
func (b *body) loadChannel(v *ir.Value, mask vector) vector {
	g := b.groups[v]
	channel := slices.Index(g.channels, v)
	t, count := b.registerType(v.Type), b.registerCount(v.Type)
	n, gap := int(t.Lanes), g.stride-len(g.channels)
	if b.windows[g] == nil {
		start := b.runAt(v, -channel)
		if mask != nil {
			b.windows[g] = b.readRun(t, g.stride*count, start, b.windowMask(g, mask))
		} else {
			// The array may end with the last channel that is read, so the last register starts early.
			window := b.readRun(t, g.stride*count-1, start, nil)
			b.windows[g] = append(window, b.readRun(t, 1, start.plus(len(window)*n-min(gap, n)), nil)...)
		}
	}
	lastStart := (g.stride*count - 1) * n
	return b.rearrange(b.windows[g], count, func(lane int) int {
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
	values := make([]*ir.Value, g.stride)
	for channel, store := range g.channels {
		values[channel] = store.Stored()
	}
	if mask != nil {
		mask = b.windowMask(g, mask)
	}
	b.writeRun(g.last, b.runAt(g.channels[0], 0), b.weave(values), mask)
}
