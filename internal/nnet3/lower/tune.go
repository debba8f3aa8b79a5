package lower

import "slices"

const (
	// probeRows bounds the chunk that tuning looks at.
	probeRows = 64
	// A batch may keep a share of the size of the weights live, within bounds. More rows would read them less often.
	leastRoom, roomShare, mostRoom = 9 << 17, 14, 7 << 18
	gpuRoom                        = 64 << 20
)

// tune chooses the filters, the cut and the length of merged chunks, by planning a usual chunk.
func (p *Program) tune(rows int) {
	total := 0
	for _, w := range p.weights {
		total += w.Size()
	}
	if p.room = min(max(total/roomShare, leastRoom), mostRoom); p.machine.Blocks {
		p.room = gpuRoom
	} else if p.isRecurrent = slices.ContainsFunc(p.steps, func(s *Step) bool { return s.isRecurrent }); p.isRecurrent {
		p.room = mostRoom
	}
	merges := p.hidesChunks()
	if merges && rows > 1 {
		rows = max(rows, probeRows/2)
	}
	rows = min(max(rows, 1), probeRows)
	for _, context := range []int{lastWindow / 5, lastWindow} {
		usual := Request{First: -context, Last: rows*p.subsampling + context, HasIVector: true, Rows: rows}
		if planner, err := p.plainTables(usual); err == nil {
			p.chooseFilters(planner)
			plan, _ := p.Plan(usual) // filters do not fail
			p.cut = p.bestCut(p.roomOf(plan))
			if plan.peaks = p.roomOf(plan).around(p.cut); merges {
				p.mergedRows = p.longestChunk(plan)
			}
			return
		}
	}
}

func (p *Program) chooseFilters(usual *planner) {
	stages := make([]*stage, len(p.steps))
	for i, s := range p.steps {
		if stages[i] = s.stage; s.kind == product && !p.machine.Blocks {
			s.filter = usual.chooseFilter(s.stage)
		}
	}
	p.arrange(stages)
}

// hidesChunks reports whether a row of the output is the same in any chunk that has it, given the same i-vector.
func (p *Program) hidesChunks() bool {
	varies := make([]bool, len(p.steps)) // with the features
	for _, s := range p.steps {
		varies[s.number] = s.kind == supplied && s.node.Name == "input"
		for _, a := range s.reads {
			if s.kind == windowed || s.isRecurrent || a.route.has(when, unless) || a.route.has(setT) && varies[a.from.number] {
				return false
			}
			varies[s.number] = varies[s.number] || varies[a.from.number]
		}
	}
	return true
}

// longestChunk returns how many rows of output fill the room, but so many at least that their context costs little.
func (p *Program) longestChunk(usual *Plan) int {
	const contexts = 4
	frames, own := max(len(usual.frames), 1), usual.Rows*p.subsampling
	context, fitting := frames-own, p.room*frames/max(usual.front+usual.crossing, usual.back)
	return max(fitting-context, contexts*context)/p.subsampling + 1
}
