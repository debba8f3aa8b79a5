package lower

import (
	"iter"
	"slices"

	"github.com/blazar-lang/blazar/internal/ir"
)

// merge is a point where paths of control meet: the end of a branch, the head or the exit of a loop.
//
// A variable that is the same symbol on every path passes through untouched. Any other takes one form,
// and those of its leaves that differ travel in IR variables. These must be declared before the paths
// part, so they are laid out as the previous pass found necessary.
type merge struct {
	l        *lowerer
	decision *decision
	frame    *activation
	block    *ir.Block
	live     slotSet
	before   []symbol
	storage  map[int][]*ir.Value // by slot: the IR variable of each leaf that varies
	paths    []path
}

// path is the state in which control arrives at a merge.
type path struct {
	slots  []symbol
	leaves map[int][]*ir.Value // of the slots that fit the layout
}

// placement is how one variable passes a merge.
type placement struct {
	form   *Form
	varies []bool    // by leaf
	origin *decision // of the small array that comes out
}

// newMerge prepares a merge of the live variables and, if it is given one, a value beside them.
func (l *lowerer) newMerge(live slotSet) *merge {
	return l.mergeAt(l.nextDecision(), live)
}

func (l *lowerer) mergeAt(d *decision, live slotSet) *merge {
	m := &merge{l: l, decision: d, frame: l.frame, block: l.b.Block(), live: live, storage: map[int][]*ir.Value{}}
	m.before = slices.Clone(m.frame.slots)
	for slot, p := range m.placements() {
		m.declare(slot, p)
	}
	return m
}

// placements visits the variables that have one, in order.
func (m *merge) placements() iter.Seq2[int, *placement] {
	return func(yield func(int, *placement) bool) {
		for slot, p := range m.decision.placements {
			if p != nil && !yield(slot, p) {
				return
			}
		}
	}
}

func (m *merge) declare(slot int, p *placement) {
	m.storage[slot] = make([]*ir.Value, len(p.varies))
	for i, t := range p.form.Leaves() {
		if p.varies[i] {
			m.storage[slot][i] = m.l.b.Var(t)
		}
	}
}

// expectChange lets the numbers among some variables vary from the start, which saves a loop a pass for each
// link in a chain of assignments.
func (l *lowerer) expectChange(d *decision, assigned, live slotSet) {
	if d.placements != nil {
		return
	}
	d.placements = make([]*placement, len(l.frame.slots)+1)
	for slot, s := range l.frame.slots {
		if !assigned.has(slot) || !live.has(slot) {
			continue
		}
		if n, ok := l.load(s).(number); ok {
			d.placements[slot] = &placement{l.formOf(n), slices.Repeat([]bool{true}, len(n.Parts())), &decision{}}
		}
	}
}

// arrive ends a path with the current variables and a value, which may be nil.
func (m *merge) arrive(result symbol) {
	l := m.l
	if !l.b.Reachable() {
		return
	}
	arrived := path{slots: append(slices.Clone(m.frame.slots), result), leaves: map[int][]*ir.Value{}}
	for slot, p := range m.placements() {
		if s := arrived.slots[slot]; l.fits(s, p.form) {
			arrived.leaves[slot] = l.leavesOf(s, p.form)
			for i, variable := range m.storage[slot] {
				if variable != nil && arrived.leaves[slot][i] != nil {
					l.b.Set(variable, arrived.leaves[slot][i])
				}
			}
			m.noteCopy(arrived, slot, p)
		}
	}
	m.paths = append(m.paths, arrived)
}

// noteCopy allows for a small array that passes a merge as a copy, which is wrong if something else refers to it.
func (m *merge) noteCopy(arrived path, slot int, p *placement) {
	s := arrived.slots[slot]
	if sometimes, ok := s.(partial); ok {
		s = sometimes.value
	}
	if v, ok := s.(*small); ok && !v.short && p.form.Kind == SmallForm {
		if !slices.Contains(p.origin.sources, v.origin) {
			p.origin.sources = append(p.origin.sources, v.origin)
		}
		if m.l.holders(v, m.live) > 1 || slot == len(m.before) && m.l.holders(v, m.live) > 0 {
			m.l.moveToMemory(v.origin)
		}
	}
}

// rewind puts the variables back as they were when the merge was made, for the start of another path.
func (m *merge) rewind() { copy(m.frame.slots, m.before) }

// resume sets the variables to their merged state, as far as the paths so far and the layout tell, and
// returns the merged value.
func (m *merge) resume() symbol {
	state := slices.Clone(m.paths[0].slots)
	for slot, p := range m.placements() {
		leaves := make([]*ir.Value, len(p.varies))
		for i, t := range p.form.Leaves() {
			if variable := m.storage[slot][i]; variable != nil {
				leaves[i] = m.l.b.Get(variable)
			} else if leaves[i] = m.common(slot, i); leaves[i] == nil {
				leaves[i] = m.l.b.Zero(t)
			}
		}
		if _, fitted := m.paths[0].leaves[slot]; fitted {
			state[slot] = m.l.rebuild(p.form, &leaves, p.origin)
		}
	}
	for slot := range m.before {
		if !m.live.has(slot) && state[slot] != m.before[slot] {
			state[slot] = nil
		}
	}
	copy(m.frame.slots, state)
	return state[len(m.before)]
}

// common returns a leaf as the first path that has it gives it.
func (m *merge) common(slot, leaf int) *ir.Value {
	for _, arrived := range m.paths {
		if leaves := arrived.leaves[slot]; leaves != nil && leaves[leaf] != nil {
			return leaves[leaf]
		}
	}
	return nil
}

// close continues after the merge, and returns the merged value. It does not return if no path arrives.
func (m *merge) close() symbol {
	if len(m.paths) == 0 {
		m.l.b.Unreachable()
		panic(deadEnd{})
	}
	m.verify()
	return m.resume()
}

// verify revises the layout if the paths need more than it has.
func (m *merge) verify() {
	if m.decision.placements == nil {
		m.decision.placements = make([]*placement, len(m.before)+1)
	}
	for slot, p := range m.decision.placements {
		var before symbol
		if slot < len(m.before) {
			if before = m.before[slot]; !m.live.has(slot) {
				continue
			}
		}
		if p == nil && !slices.ContainsFunc(m.paths, func(arrived path) bool { return arrived.slots[slot] != before }) {
			continue
		}
		if p == nil || slices.ContainsFunc(m.paths, func(arrived path) bool { return arrived.leaves[slot] == nil }) {
			p = m.widen(slot, p)
		}
		m.verifyLeaves(slot, p)
	}
}

// widen gives a variable a form that all its paths fit.
func (m *merge) widen(slot int, old *placement) *placement {
	l := m.l
	p := &placement{origin: &decision{}}
	if old != nil {
		p.form, p.origin = old.form, old.origin
	}
	for _, arrived := range m.paths {
		form := l.formOf(l.read(arrived.slots[slot]))
		if p.form == nil {
			p.form = form
		} else if joined := l.join(p.form, form); joined != nil {
			p.form = joined
		} else if slot < len(m.before) {
			l.refuse("`%s` is %s on one path and %s on another", m.frame.fn.Locals[slot].Name, p.form, form)
		} else {
			l.refuse("the result is %s on one path and %s on another", p.form, form)
		}
	}
	p.varies = make([]bool, len(p.form.Leaves()))
	for _, arrived := range m.paths {
		arrived.leaves[slot] = l.leavesOf(arrived.slots[slot], p.form)
	}
	m.decision.placements[slot] = p
	m.declare(slot, p)
	l.revised = true
	return p
}

func (m *merge) verifyLeaves(slot int, p *placement) {
	for i, t := range p.form.Leaves() {
		common := m.common(slot, i)
		differs := func(arrived path) bool { return arrived.leaves[slot][i] != nil && arrived.leaves[slot][i] != common }
		// A leaf that the first path lacks is not yet known at the head of a loop.
		late := m.paths[0].leaves[slot][i] == nil && m.decision.isLoop
		if p.varies[i] || common == nil || !late && common.Block.Encloses(m.block) && !slices.ContainsFunc(m.paths, differs) {
			continue
		}
		p.varies[i], m.storage[slot][i], m.l.revised = true, m.l.b.Var(t), true
	}
}

// choose runs one of two pieces of code and merges the variables and the values that they give.
func (l *lowerer) choose(condition *ir.Value, live slotSet, then, otherwise func() symbol) symbol {
	if condition = l.b.Decide(condition); condition.IsTrue() {
		return then()
	} else if condition.IsFalse() {
		return otherwise()
	}
	m := l.newMerge(live)
	side := func(run func() symbol) ir.Body {
		return func() []*ir.Value {
			m.rewind()
			l.reach(func() { m.arrive(run()) })
			return nil
		}
	}
	l.b.If(condition, side(then), side(otherwise))
	return m.close()
}
