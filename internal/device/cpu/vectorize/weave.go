package vectorize

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/opt"
)

// weave returns the lanes of one old value for each channel, interleaved as memory has them. Where the
// channels are computed alike from interleaved loads, it computes on the interleaved registers and needs
// no shuffle; the versions by channel then die.
func (b *body) weave(channels []*ir.Value) vector {
	w := weaver{body: b, feasible: map[pixel]bool{}, woven: map[pixel]vector{}}
	var p pixel
	copy(p[:], channels)
	if w.stride = len(channels); w.isFeasible(p) {
		return w.emit(p)
	}
	return b.interleave(channels)
}

// pixel is an old value for each channel.
type pixel [opt.MaxChannels]*ir.Value

type weaver struct {
	*body
	stride   int
	feasible map[pixel]bool
	woven    map[pixel]vector
}

func (w *weaver) every(p pixel, holds func(v *ir.Value) bool) bool {
	return !slices.ContainsFunc(p[:w.stride], func(v *ir.Value) bool { return !holds(v) })
}

func (w *weaver) operand(p pixel, i int) pixel {
	for channel := range w.stride {
		p[channel] = p[channel].Args[i]
	}
	return p
}

// isLeaf reports whether interleaving p costs no more than one permutation a register.
func (w *weaver) isLeaf(p pixel) bool {
	return w.every(p, func(v *ir.Value) bool { return v == p[0] }) || w.every(p, func(v *ir.Value) bool { return w.of(v) == uniform })
}

func (w *weaver) isWindow(p pixel) bool {
	g := w.groups[p[0]]
	return w.windows[g] != nil && !g.reversed && g.stride == w.stride && slices.Equal(g.channels, p[:w.stride])
}

func (w *weaver) isFeasible(p pixel) bool {
	feasible, known := w.feasible[p]
	if known {
		return feasible
	}
	first := p[0]
	alike := func(v *ir.Value) bool {
		return v.Op == first.Op && v.Op.IsPure() && v.Type == first.Type && w.of(v).varying && v.Args[0].Type == first.Args[0].Type
	}
	if feasible = w.isLeaf(p) || w.isWindow(p); !feasible && w.every(p, alike) {
		feasible = true
		for i := range first.Args {
			feasible = feasible && w.isFeasible(w.operand(p, i))
		}
	}
	w.feasible[p] = feasible
	return feasible
}

func (w *weaver) emit(p pixel) vector {
	if w.woven[p] != nil {
		return w.woven[p]
	}
	switch {
	case w.isLeaf(p):
		w.woven[p] = w.interleave(p[:w.stride])
	case w.isWindow(p):
		w.woven[p] = w.windows[w.groups[p[0]]]
	default:
		operands := make([]vector, len(p[0].Args))
		for i := range operands {
			operands[i] = w.emit(w.operand(p, i))
		}
		w.woven[p] = w.lanewise(p[0].Op, p[0].Type, operands...)
	}
	return w.woven[p]
}

// interleave shuffles the lanes of one old value for each channel into the order of memory.
func (b *body) interleave(channels []*ir.Value) vector {
	stride, count := len(channels), b.registerCount(channels[0].Type)
	n := int(b.registerType(channels[0].Type).Lanes)
	// With three different channels, one permutation of each puts every lane where it ends up, in
	// whichever register that is, and blends do the rest.
	placed := stride == 3 && (channels[0] != channels[1] || channels[0] != channels[2])
	var planes vector
	for channel, old := range channels {
		plane := b.vectorOf(old)
		if placed {
			sources := make([]int, n)
			for lane := range sources {
				sources[(stride*lane+channel)%n] = lane
			}
			plane = b.rearrange(plane, count, func(lane int) int { return lane/n*n + sources[lane%n] })
		}
		planes = append(planes, plane...)
	}
	return b.rearrange(planes, stride*count, func(at int) int {
		channel, lane := at%stride, at/stride
		if placed {
			lane = lane/n*n + at%n
		}
		return channel*count*n + lane
	})
}
