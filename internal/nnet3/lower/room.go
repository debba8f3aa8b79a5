package lower

import (
	"cmp"
	"slices"
)

// room has, by phase, the numbers that a plan keeps live during it, and those that earlier phases hand to it.
type room struct{ during, entering []int }

func (p *Program) roomOf(plan *Plan) room {
	r := room{make([]int, len(p.phases)+1), make([]int, len(p.phases)+1)}
	for _, s := range p.steps {
		size := plan.tables[s.number].size
		r.during[s.phase] += size
		for phase := s.phase + 1; phase <= s.lastPhase; phase++ {
			r.during[phase] += size
			r.entering[phase] += size
		}
	}
	return r
}

// peaks are the most numbers that a chunk keeps live before a cut and after it, and those that cross it.
type peaks struct{ front, crossing, back int }

func (r room) around(cut int) peaks {
	p := peaks{crossing: r.entering[cut], back: slices.Max(r.during[cut:])}
	if cut > 0 {
		p.front = slices.Max(r.during[:cut])
	}
	return p
}

// load returns how much of a batch's room the chunk counts for. That leaves half to the front, and keeps batches short
// enough to be shared out among cores.
func (p peaks) load() int {
	const mostGroups, least = 6, 1 << 10
	return max(p.back, 2*p.crossing, p.front/mostGroups, least)
}

// bestCut returns the cut with which a usual chunk reads the fewest weights. The first layers of a network often have
// far more rows than the rest, and would keep the whole batch small.
func (p *Program) bestCut(usual room) (best int) {
	weights := make([]float64, len(p.phases)+1) // before each phase
	for phase, steps := range p.phases {
		weights[phase+1] = weights[phase]
		for _, s := range steps {
			for _, piece := range s.pieces {
				if s.kind == product {
					weights[phase+1] += float64(piece.columns * s.width)
				}
			}
		}
	}
	var least float64
	for cut := range p.phases {
		own := usual.around(cut)
		batch := max(float64(p.room)/float64(own.load()), 1)
		group := max(min((float64(p.room)-batch*float64(own.crossing))/float64(own.front+1), batch), 1)
		if read := weights[cut]/group + (weights[len(p.phases)]-weights[cut])/batch; cut == 0 || read < least {
			best, least = cut, read
		}
		if p.phases[cut][0].isRecurrent {
			break // its waves want the whole batch
		}
	}
	return best
}

// extent is a run of chunks, visits or numbers.
type extent struct{ start, end int }

func (e extent) meets(other extent) bool { return e.start < other.end && other.start < e.end }

// block is a step's matrices for some chunks, side by side.
type block struct {
	step                *Step
	chunks, life, place extent
}

// allocate gives each block, the largest first, the lowest place from some start on that is free all its life. It
// returns the end of the highest. On entry a place has only its length.
func allocate(blocks []*block, start int) (end int) {
	const line = 16
	slices.SortStableFunc(blocks, func(a, b *block) int { return cmp.Compare(b.place.end, a.place.end) })
	var placed []*block // in the order of their places
	end = start
	for _, b := range blocks {
		size, at := b.place.end, (start/line+1)*line
		for _, other := range placed {
			if other.life.meets(b.life) && other.place.meets(extent{at, at + size}) {
				at = (other.place.end/line + 1) * line
			}
		}
		b.place, end = extent{at, at + size}, max(end, at+size)
		position, _ := slices.BinarySearchFunc(placed, at, func(other *block, at int) int { return cmp.Compare(other.place.start, at) })
		placed = slices.Insert(placed, position, b)
	}
	return end
}
