package lower

import "slices"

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
	load    int
	arena   arena
	// bases has, by step and chunk, where its matrix starts, and inputs the same for what it is copied from.
	bases, inputs [][]int
	held          [][]extent // by step
}

// Command is one call of a step's kernel, on some rows of the table.
type Command struct {
	Step        *Step
	start, rows int
}

// NewBatch returns an empty batch.
func (p *Program) NewBatch() *Batch {
	count := len(p.steps)
	return &Batch{program: p, Zeros: p.margin, bases: make([][]int, count), inputs: make([][]int, count), held: make([][]extent, count)}
}

// Reset empties the batch.
func (b *Batch) Reset() { b.plans, b.load = b.plans[:0], 0 }

// Add adds a chunk, unless the batch has others and is too full for it.
func (b *Batch) Add(plan *Plan) bool {
	if len(b.plans) > 0 && b.load+plan.load() > b.program.room {
		return false
	}
	b.plans, b.load = append(b.plans, plan), b.load+plan.load()
	return true
}

// Lay makes the commands.
func (b *Batch) Lay() {
	p, all := b.program, extent{0, len(b.plans)}
	b.Commands, b.Table, b.InputSize = b.Commands[:0], b.Table[:0], 0
	b.arena = arena{start: 2 * p.margin, end: 2 * p.margin}
	for _, s := range p.steps {
		b.bases[s.number], b.held[s.number] = slices.Grow(b.bases[s.number][:0], all.end)[:all.end], nil
		if b.inputs[s.number] = b.inputs[s.number][:0]; s.kind == supplied {
			for _, plan := range b.plans {
				b.inputs[s.number] = append(b.inputs[s.number], b.InputSize)
				b.InputSize += plan.tables[s.number].rows() * s.width
			}
		}
	}
	spare := p.room
	for _, s := range p.steps {
		if s.phase < p.cut && s.lastPhase >= p.cut {
			spare -= b.place(s, all)
		}
	}
	for group := (extent{}); group.end < all.end && p.cut > 0; {
		used := b.plans[group.end].front
		for group = (extent{group.end, group.end + 1}); group.end < all.end && used+b.plans[group.end].front <= spare; group.end++ {
			used += b.plans[group.end].front
		}
		b.layPhases(p.phases[:p.cut], group)
	}
	b.layPhases(p.phases[p.cut:], all)
	b.ArenaSize, b.OutputStart = b.arena.end, b.bases[p.output.number][0]
}

// place finds room for a step's matrices in some chunks, and returns their size.
func (b *Batch) place(s *Step, chunks extent) (size int) {
	for chunk := chunks.start; chunk < chunks.end; chunk++ {
		b.bases[s.number][chunk] = size
		size += b.plans[chunk].tables[s.number].size
	}
	if !s.WritesOuter() {
		own := b.arena.take(size)
		b.held[s.number] = append(b.held[s.number], own)
		for chunk := chunks.start; chunk < chunks.end; chunk++ {
			b.bases[s.number][chunk] += own.start
		}
	}
	return size
}

func (b *Batch) layPhases(phases [][]*Step, chunks extent) {
	for _, phase := range phases {
		waves := 1
		for _, s := range phase {
			if b.held[s.number] == nil {
				b.place(s, chunks)
			}
			for _, plan := range b.plans[chunks.start:chunks.end] {
				waves = max(waves, len(plan.tables[s.number].waves))
			}
		}
		for wave := range waves {
			for _, s := range phase {
				b.layCommand(s, chunks, wave)
			}
		}
		for _, s := range b.program.steps {
			if s.lastPhase == phase[0].phase {
				for _, own := range b.held[s.number] {
					b.arena.release(own)
				}
				b.held[s.number] = nil
			}
		}
	}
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
