package vectorize

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/opt"
)

// A light stencil is bound by its loads, since most of them straddle two aligned blocks and count twice.
// Loading a few anchors and sliding the other taps out of them with one shuffle each moves that work to idle units.

// slide is contiguous loads at constant distances from one index, which are made together.
type slide struct {
	lowest, highest int // distances
}

// minSlideLoads is the fewest taps that share enough anchors.
const minSlideLoads = 3

// findSlides returns the slides of the loop, by load, if it does so little with each tap that loading is what limits it.
func (l *loopEmitter) findSlides(dependences opt.Dependences) map[*ir.Value]*slide {
	const operationsPerLoad, widest = 3.5, 128 // the load included; elements
	slides := map[*ir.Value]*slide{}
	for taps := range families(l.shapes, dependences, func(index shape) bool { return index == linear(1) || isInterleaved(index) && index.stride > 0 }) {
		// Whole pixels are taps too, each as long as it has channels.
		first, channels := taps[0], int(l.of(taps[0].Indices()[0]).stride)
		isPartial := func(v *ir.Value) bool {
			return channels > 1 && (len(l.groups[v].channels) < channels || slices.Contains(l.groups[v].channels, nil))
		}
		family := &slide{distanceOf(first), distanceOf(taps[len(taps)-1]) + 1 - channels}
		if first.Op == ir.OpLoad && first.Predicate().IsTrue() && first.View().Type.Elem.Size() >= 4 &&
			len(taps) >= minSlideLoads*channels && family.highest-family.lowest <= widest && !slices.ContainsFunc(taps, isPartial) {
			for _, v := range taps {
				slides[v] = family
			}
		}
	}
	if _, operations := l.pressure(); float64(operations) > operationsPerLoad*float64(len(slides)) {
		return nil
	}
	return slides
}

type anchor struct {
	family   *slide
	distance int
}

// loadSliding returns so many registers of a slide, from a distance past its index, given one of its loads.
func (b *body) loadSliding(v *ir.Value, start, count int) vector {
	family := b.slides[v]
	t := b.registerType(v.Type)
	n := int(t.Lanes)
	reach := n
	if b.ISA.Machine().VectorBytes == 32 {
		reach = n / 2 // AVX2 slides each half of a register on its own
	}
	read := func(distance int) *ir.Value {
		at := anchor{family, distance}
		if b.anchors[at] == nil {
			b.anchors[at] = b.access(ir.OpRead, t, b.runAt(v, distance-distanceOf(v)), nil)
		}
		return b.anchors[at]
	}
	x := make(vector, count)
	for k := range x {
		wanted := start + k*n
		shift := (wanted%reach + reach) % reach
		// The anchors must lie within what the taps themselves read.
		if below := wanted - shift; shift == 0 || below < family.lowest || below+reach > family.highest+(len(x)-1)*n {
			x[k] = read(wanted)
		} else {
			sources := make([]int, n)
			for lane := range sources {
				if sources[lane] = lane + shift; lane%reach+shift >= reach {
					sources[lane] += n - reach
				}
			}
			x[k] = b.Shuffle(read(below), read(below+reach), sources)
		}
	}
	return x
}

// countWeights returns how many uniform floats the lanes compute with.
func (l *loopEmitter) countWeights() int {
	weights := map[*ir.Value]bool{}
	for v := range l.loop.Body().All() {
		for _, arg := range v.Args {
			if l.of(v).varying && arg.Type.IsFloat() && l.of(arg) == uniform {
				weights[arg] = true
			}
		}
	}
	return len(weights)
}

// slidingChannels returns the most channels that a tap has.
func (l *loopEmitter) slidingChannels() (channels int) {
	for load := range l.slides {
		channels = max(channels, int(l.of(load.Indices()[0]).stride))
	}
	return channels
}
