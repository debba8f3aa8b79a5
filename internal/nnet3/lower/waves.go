package lower

import (
	"cmp"
	"fmt"
	"slices"
)

// findWaves puts each row of a recurrence into the wave after those that it reads.
func (p *planner) findWaves(phase []*Step) (err error) {
	const unknown, open = -1, -2
	for _, s := range phase {
		n := &p.needs[s.number]
		n.waves, n.lastRead = slices.Repeat([]int{unknown}, len(n.rows)), make([]int, len(n.rows))
	}
	within := func(s *Step, row int, visit func(from *Step, row int)) {
		p.eachRead(s, p.needs[s.number].rows[row], func(from *stage, at index) {
			if from.phase == s.phase {
				visit(p.steps[from.number], int(p.needs[from.number].numbers.get(at)-1))
			}
		})
	}
	var waveOf func(s *Step, row int) int
	waveOf = func(s *Step, row int) int {
		wave := &p.needs[s.number].waves[row]
		switch *wave {
		case open:
			err = fmt.Errorf("a row of %s depends on itself", s.node.Name)
		case unknown:
			own := 0
			*wave = open
			within(s, row, func(from *Step, row int) { own = max(own, waveOf(from, row)+1) })
			*wave = own
			within(s, row, func(from *Step, row int) { last := &p.needs[from.number].lastRead[row]; *last = max(*last, own) })
		}
		return *wave
	}
	for _, s := range phase {
		for row := range p.needs[s.number].rows {
			waveOf(s, row)
		}
	}
	for _, s := range phase {
		if s.lastPhase == s.phase && err == nil {
			p.needs[s.number].reuseSlots()
		}
	}
	return err
}

// byWave lists the rows in the order in which they are computed.
func (n *needs) byWave() []int {
	rows := make([]int, len(n.rows))
	for row := range rows {
		rows[row] = row
	}
	if n.waves != nil {
		slices.SortStableFunc(rows, func(a, b int) int { return cmp.Compare(n.waves[a], n.waves[b]) })
	}
	return rows
}

// reuseSlots stores the rows that only their own recurrence reads over those that it has finished with.
func (n *needs) reuseSlots() {
	n.slots = make([]int, len(n.rows))
	var stored []int
	for _, row := range n.byWave() {
		if n.slots[row] = len(stored); len(stored) > 0 && n.lastRead[stored[0]] < n.waves[row] {
			n.slots[row], stored = n.slots[stored[0]], stored[1:]
		}
		stored = append(stored, row)
	}
}
