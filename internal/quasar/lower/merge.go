package lower

import (
	"maps"
	"slices"

	"github.com/blazar-lang/blazar/internal/ir"
)

// resultSlot stands for the value that passes a merge beside the variables.
const resultSlot = -1

// change is an assignment to a variable, with what it replaced.
type change struct {
	slot int
	old  symbol
}

// set assigns a variable. The journal lets a merge look at just the variables that its paths have assigned.
func (a *activation) set(slot int, s symbol) {
	a.journal, a.slots[slot] = append(a.journal, change{slot, a.slots[slot]}), s
}

// undo takes back the assignments since the journal had so many.
func (a *activation) undo(mark int) {
	for _, c := range slices.Backward(a.journal[mark:]) {
		a.slots[c.slot] = c.old
	}
	a.journal = a.journal[:mark]
}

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
	mark     int                 // in the frame's journal
	before   map[int]symbol      // of the slots that are placed, or that some path has assigned
	storage  map[int][]*ir.Value // by slot: the IR variable of each leaf that varies
	paths    []path
}

// path is the state in which control arrives at a merge.
type path struct {
	assigned map[int]symbol
	leaves   map[int][]*ir.Value // of the slots that fit their placements
}

// placement is how one variable passes a merge.
type placement struct {
	form   *Form
	varies []bool    // by leaf
	origin *decision // of the small array that comes out
}

// newMerge prepares a merge of the live variables and, if it is given one, a value beside them.
func (l *lowerer) newMerge(live slotSet) *merge { return l.mergeAt(l.nextDecision(), live) }

func (l *lowerer) mergeAt(d *decision, live slotSet) *merge {
	m := &merge{
		l: l, decision: d, frame: l.frame, block: l.b.Block(), live: live, mark: len(l.frame.journal),
		before: map[int]symbol{resultSlot: nil}, storage: map[int][]*ir.Value{},
	}
	for _, slot := range inOrder(d.placements) {
		if m.declare(slot); slot != resultSlot {
			m.before[slot] = m.frame.slots[slot]
		}
	}
	return m
}

func inOrder[T any](bySlot map[int]T) []int { return slices.Sorted(maps.Keys(bySlot)) }

func (m *merge) declare(slot int) {
	p := m.decision.placements[slot]
	m.storage[slot] = make([]*ir.Value, len(p.varies))
	for i, t := range p.form.Leaves() {
		if p.varies[i] {
			m.storage[slot][i] = m.l.b.Var(t)
		}
	}
}

// expectChange lets the numbers and small arrays among some variables vary from the start, which saves a loop a
// pass for each link in a chain of assignments.
func (l *lowerer) expectChange(d *decision, assigned, live slotSet) {
	if d.placements != nil {
		return
	}
	d.placements = map[int]*placement{}
	for slot := range assigned.all() {
		if !live.has(slot) {
			continue
		}
		if form := l.formOf(l.read(l.frame.slots[slot])); form.Kind == NumberForm || form.Kind == SmallForm {
			d.placements[slot] = &placement{form, slices.Repeat([]bool{true}, len(form.Leaves())), &decision{}}
		}
	}
}

// on returns what a variable holds on a path.
func (m *merge) on(arrived path, slot int) symbol {
	if s, ok := arrived.assigned[slot]; ok {
		return s
	}
	return m.before[slot]
}

// arrive ends a path with the current variables and a value, which may be nil.
func (m *merge) arrive(result symbol) {
	l := m.l
	if !l.b.Reachable() {
		return
	}
	arrived := path{assigned: map[int]symbol{resultSlot: result}, leaves: map[int][]*ir.Value{}}
	for _, c := range m.frame.journal[m.mark:] {
		if _, seen := m.before[c.slot]; !seen {
			m.before[c.slot] = c.old
		}
		arrived.assigned[c.slot] = m.frame.slots[c.slot]
	}
	for _, slot := range inOrder(m.decision.placements) {
		s, p := m.on(arrived, slot), m.decision.placements[slot]
		if !l.fits(s, p.form) {
			continue
		}
		arrived.leaves[slot] = l.leavesOf(s, p.form)
		for i, variable := range m.storage[slot] {
			if variable != nil && arrived.leaves[slot][i] != nil {
				l.b.Set(variable, arrived.leaves[slot][i])
			}
		}
		if m.noteCopy(s, slot, p); m.decision.isLoop {
			l.noteKeptText(p.form)
		}
	}
	m.paths = append(m.paths, arrived)
}

// noteCopy allows for a small array that passes a merge as a copy, which is wrong if something else refers to it.
func (m *merge) noteCopy(s symbol, slot int, p *placement) {
	if sometimes, ok := s.(partial); ok {
		s = sometimes.value
	}
	v, ok := s.(*small)
	if !ok || v.short || p.form.Kind != SmallForm {
		return
	}
	p.origin.sources = appendNew(p.origin.sources, v.origin)
	if holders := m.l.holders(v, m.live); holders > 1 || slot == resultSlot && holders > 0 || p.origin.inMemory {
		m.l.moveToMemory(v.origin)
	}
}

// rewind puts the variables back as they were when the merge was made, for the start of another path.
func (m *merge) rewind() { m.frame.undo(m.mark) }

// resume sets the variables to their merged state, as far as the paths so far and the layout tell, and
// returns the merged value.
func (m *merge) resume() (result symbol) {
	m.rewind()
	for _, slot := range inOrder(m.before) {
		s := m.before[slot]
		if _, fitted := m.paths[0].leaves[slot]; fitted {
			s = m.merged(slot)
			m.noteWidening(slot, s)
		} else if slot != resultSlot && !m.live.has(slot) {
			s = nil
		}
		if slot == resultSlot {
			result = s
		} else if s != m.before[slot] {
			m.frame.set(slot, s)
		}
	}
	return result
}

func (m *merge) merged(slot int) symbol {
	p := m.decision.placements[slot]
	leaves := make([]*ir.Value, len(p.varies))
	for i, t := range p.form.Leaves() {
		if variable := m.storage[slot][i]; variable != nil {
			leaves[i] = m.l.b.Get(variable)
		} else if leaves[i] = m.common(slot, i); leaves[i] == nil {
			leaves[i] = m.l.b.Zero(t)
		}
	}
	return m.l.rebuild(p.form, &leaves, p.origin)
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
	for _, slot := range inOrder(m.before) {
		changes := func(arrived path) bool { return m.on(arrived, slot) != m.before[slot] }
		misfits := func(arrived path) bool { _, fitted := arrived.leaves[slot]; return !fitted }
		if slot != resultSlot && !m.live.has(slot) || m.decision.placements[slot] == nil && !slices.ContainsFunc(m.paths, changes) {
			continue
		}
		if slices.ContainsFunc(m.paths, misfits) {
			m.widen(slot)
		}
		m.verifyLeaves(slot)
	}
}

// widen gives a variable a form that all its paths fit.
func (m *merge) widen(slot int) {
	l := m.l
	p := &placement{origin: &decision{}}
	if old := m.decision.placements[slot]; old != nil {
		p.form, p.origin = old.form, old.origin
	}
	for _, arrived := range m.paths {
		form := l.formOf(l.read(m.on(arrived, slot)))
		if p.form == nil {
			p.form = form
		} else if joined := l.join(p.form, form); joined != nil {
			p.form = joined
		} else if slot != resultSlot {
			l.refuse("`%s` is %s on one path and %s on another", m.frame.fn.Locals[slot].Name, p.form, form)
		} else {
			l.refuse("the result is %s on one path and %s on another", p.form, form)
		}
	}
	p.varies = make([]bool, len(p.form.Leaves()))
	for _, arrived := range m.paths {
		arrived.leaves[slot] = l.leavesOf(m.on(arrived, slot), p.form)
	}
	if m.decision.placements == nil {
		m.decision.placements = map[int]*placement{}
	}
	m.decision.placements[slot], l.revised = p, true
	m.declare(slot)
}

func (m *merge) verifyLeaves(slot int) {
	p := m.decision.placements[slot]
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

// deepestBranch keeps the time for a chain of elseif, which grows with its square, to a fraction of a second.
const deepestBranch = 2000

// choose runs one of two pieces of code and merges the variables and the values that they give.
func (l *lowerer) choose(condition *ir.Value, live slotSet, then, otherwise func() symbol) symbol {
	if condition = l.b.Decide(condition); condition.IsTrue() {
		return then()
	} else if condition.IsFalse() {
		return otherwise()
	}
	if l.b.Block().Depth > deepestBranch {
		l.refuse("it has more than %d branches inside one another", deepestBranch)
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
