package lower

import "slices"

// fewestWaveRows is how many chunks a recurrence runs in the time of one, which is worth more room.
const fewestWaveRows = 4

// Batch is the commands that compute some chunks together. It may be reset and used again.
type Batch struct {
	Commands []Command
	// Table is what the commands find their rows by.
	Table []int32
	// ArenaSize is the numbers that the commands need. The first Zeros of them must be zeros.
	ArenaSize, Zeros int
	// InputSize is the numbers that Supply writes.
	InputSize int
	// OutputStart is where the rows of all chunks lie afterwards: in the arena, or at 0 in the outer buffer if
	// the program's last step writes there.
	OutputStart int

	program *Program
	plans   []*Plan
	// load is how much of the room the plans count for, and entries the length of their tables.
	load, entries int
	// bases has, by step and chunk, where its matrix starts, and inputs the same for what it is copied from.
	bases, inputs [][]int
}

// Command is one call of a step's kernel, on some rows of the table.
type Command struct {
	Step        *Step
	start, rows int
}

// NewBatch returns an empty batch.
func (p *Program) NewBatch() *Batch {
	count := len(p.steps)
	return &Batch{program: p, Zeros: p.margin, bases: make([][]int, count), inputs: make([][]int, count)}
}

// Reset empties the batch.
func (b *Batch) Reset() { b.plans, b.load, b.entries = b.plans[:0], 0, 0 }

// Add adds a chunk, unless the batch has others and is too full for it. Those of a program and of its Unfiltered
// twin do not mix.
func (b *Batch) Add(plan *Plan) bool {
	if len(b.plans) > 0 && plan.program != b.program {
		return false
	}
	b.program = plan.program
	room, front, crossing := b.program.room, plan.front, plan.crossing
	if b.program.isRecurrent && len(b.plans) < fewestWaveRows {
		room *= fewestWaveRows
	}
	for _, other := range b.plans {
		front, crossing = max(front, other.front), crossing+other.crossing
	}
	if len(b.plans) > 0 && (b.load+plan.load() > room || front+crossing > max(room, front)+room/8) {
		return false
	}
	b.plans, b.load = append(b.plans, plan), b.load+plan.load()
	for _, t := range plan.tables {
		b.entries += len(t.entries) + len(t.list)
	}
	return true
}

// visit is a phase, run on some of the chunks.
type visit struct {
	phase  []*Step
	chunks extent
}

// Lay makes the commands.
func (b *Batch) Lay() {
	b.Commands, b.Table, b.InputSize = b.Commands[:0], b.Table[:0], 0
	for _, s := range b.program.steps {
		b.bases[s.number] = slices.Grow(b.bases[s.number][:0], len(b.plans))[:len(b.plans)]
		if b.inputs[s.number] = b.inputs[s.number][:0]; s.kind == supplied {
			for _, plan := range b.plans {
				b.inputs[s.number] = append(b.inputs[s.number], b.InputSize)
				b.InputSize += plan.tables[s.number].rows() * s.width
			}
		}
	}
	visits := b.visits()
	b.place(visits)
	b.Table = slices.Grow(b.Table, b.entries)
	for _, v := range visits {
		waves := 1
		for _, s := range v.phase {
			for _, plan := range b.plans[v.chunks.start:v.chunks.end] {
				waves = max(waves, len(plan.tables[s.number].waves))
			}
		}
		for wave := range waves {
			for _, s := range v.phase {
				b.layCommand(s, v.chunks, wave)
			}
		}
	}
}

// visits runs the phases before the cut on as many chunks at a time as there is room for, and the rest on all.
func (b *Batch) visits() (visits []visit) {
	p, spare := b.program, b.program.room
	for _, plan := range b.plans {
		spare -= plan.crossing
	}
	for group := (extent{}); group.end < len(b.plans); {
		used := b.plans[group.end].front
		for group = (extent{group.end, group.end + 1}); group.end < len(b.plans) && used+b.plans[group.end].front <= spare; group.end++ {
			used += b.plans[group.end].front
		}
		for _, phase := range p.phases[:p.cut] {
			visits = append(visits, visit{phase, group})
		}
	}
	for _, phase := range p.phases[p.cut:] {
		visits = append(visits, visit{phase, extent{0, len(b.plans)}})
	}
	return visits
}

// place finds the bases of all matrices.
func (b *Batch) place(visits []visit) {
	p := b.program
	var blocks []*block
	for now, v := range visits {
		for _, s := range v.phase {
			own := &block{step: s, chunks: v.chunks, life: extent{now, now + s.lastPhase - s.phase + 1}}
			if s.lastPhase >= p.cut {
				own.life.end = len(visits) - len(p.phases) + s.lastPhase + 1
			}
			for chunk := v.chunks.start; chunk < v.chunks.end; chunk++ {
				b.bases[s.number][chunk] = own.place.end
				own.place.end += b.plans[chunk].tables[s.number].size
			}
			if !s.WritesOuter() {
				blocks = append(blocks, own)
			}
		}
	}
	b.ArenaSize = allocate(blocks, 2*p.margin)
	for _, own := range blocks {
		for chunk := own.chunks.start; chunk < own.chunks.end; chunk++ {
			b.bases[own.step.number][chunk] += own.place.start
		}
	}
	b.OutputStart = b.bases[p.output.number][0]
}

func (b *Batch) layCommand(s *Step, chunks extent, wave int) {
	// Each chunk's part of the lists comes before the rows, which refer to it.
	var lists []int
	for chunk := chunks.start; chunk < chunks.end && s.kind == windowed; chunk++ {
		t, base := b.plans[chunk].tables[s.number], b.bases[s.pieces[0].access.from.number][chunk]
		entries, start := t.wave(wave), len(b.Table)
		if len(entries) > 0 {
			start -= int(entries[1])
			b.extend(t.list[entries[1]:entries[len(entries)-1]], []int32{int32(base)})
		}
		lists = append(lists, start)
	}
	start, bases := len(b.Table), make([]int32, len(s.sources))
	for chunk := chunks.start; chunk < chunks.end; chunk++ {
		for column, from := range s.sources {
			switch {
			case from != nil:
				bases[column] = int32(b.bases[from.number][chunk])
			case s.kind == windowed:
				bases[column] = int32(lists[chunk-chunks.start])
			default:
				bases[column] = int32(b.inputs[s.number][chunk])
			}
		}
		b.extend(b.plans[chunk].tables[s.number].wave(wave), bases)
	}
	if len(b.Table) > start {
		b.Commands = append(b.Commands, Command{s, start, (len(b.Table) - start) / len(bases)})
	}
}

// extend appends rows of a plan's table, whose columns refer to matrices at some places.
func (b *Batch) extend(entries, bases []int32) {
	start := len(b.Table)
	b.Table = append(b.Table, entries...)
	for rows := b.Table[start:]; len(rows) > 0; rows = rows[len(bases):] {
		for column, base := range bases {
			switch entry := &rows[column]; *entry {
			case zeros:
				*entry = 0
			case discarded:
				*entry = int32(b.Zeros)
			default:
				*entry += base
			}
		}
	}
}

// Supply writes a chunk's part of the input, given its features at each frame and its i-vector.
func (b *Batch) Supply(input []float32, chunk int, features func(frame int) []float32, ivector []float32) {
	plan := b.plans[chunk]
	for _, s := range b.program.steps {
		if s.kind != supplied || plan.tables[s.number].size == 0 {
			continue
		}
		own := input[b.inputs[s.number][chunk]:]
		if s.node.Name != "input" {
			copy(own, ivector[:s.width])
			continue
		}
		for row, frame := range plan.frames {
			copy(own[row*s.width:], features(frame))
		}
	}
}
