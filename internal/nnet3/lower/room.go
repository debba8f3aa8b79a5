package lower

import "slices"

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
		batch := max(p.room/own.load(), 1)
		group := max(min((p.room-batch*own.crossing)/max(own.front, 1), batch), 1)
		if read := weights[cut]/float64(group) + (weights[len(p.phases)]-weights[cut])/float64(batch); cut == 0 || read < least {
			best, least = cut, read
		}
		if p.phases[cut][0].isRecurrent {
			break // its waves want the whole batch
		}
	}
	return best
}

// arena hands out places, each at the lowest that is free.
type arena struct {
	taken      []extent // in order
	start, end int
}

type extent struct{ start, end int }

func (a *arena) take(size int) extent {
	const line = 16
	size = (size/line + 1) * line
	start, at := (a.start/line+1)*line, 0
	for ; at < len(a.taken) && a.taken[at].start-start < size; at++ {
		start = a.taken[at].end
	}
	a.taken, a.end = slices.Insert(a.taken, at, extent{start, start + size}), max(a.end, start+size)
	return a.taken[at]
}

func (a *arena) release(e extent) {
	a.taken = slices.DeleteFunc(a.taken, func(own extent) bool { return own == e })
}
