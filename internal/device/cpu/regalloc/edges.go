package regalloc

import (
	"cmp"
	"slices"
)

// enterBlock decides what the registers hold at the start of b, and makes its predecessors agree.
func (a *allocator) enterBlock(b *Block) {
	preds := b.preds
	var entry state
	switch {
	case len(preds) == 0:
	case b.isHeader():
		preds = preds[:1]
		a.planLoop(b.Loop)
		entry = b.Loop.entry
	default:
		entry = a.planJoin(b)
	}
	for _, pred := range preds {
		if len(pred.Succs) == 1 {
			a.connect(pred, &entry)
		}
	}
	a.adopt(&entry)
}

// planJoin takes over the registers of the predecessor that runs most, or else that has the most to lose.
func (a *allocator) planJoin(b *Block) state {
	main := slices.MinFunc(b.preds, func(x, y *Block) int {
		return cmp.Or(cmp.Compare(x.Rarity, y.Rarity), cmp.Compare(y.exit.used.Len(), x.exit.used.Len()))
	})
	entry := main.exit
	for reg := range entry.used.All() {
		r := entry.holds[reg]
		if !a.livesInto(b, r) && (a.value(r).constant < 0 || !b.Loop.pins(r)) {
			entry.clear(reg)
			continue
		}
		for _, other := range b.preds {
			if other == main || other.Rarity > main.Rarity {
				continue
			}
			there := other.exit.find(r)
			if there == None && entry.saved.Has(reg) && !b.Loop.pins(r) {
				entry.clear(reg) // whoever needs it can load it
				break
			}
			if there != None && !other.exit.saved.Has(there) {
				entry.saved &^= reg.set()
			}
		}
	}
	a.placeParams(b, main, &entry, 0, [Classes]int{maxRegisters, maxRegisters, maxRegisters})
	for _, param := range b.Params {
		if v := a.value(param); v.feeds && !a.value(v.hint).settled {
			a.value(v.hint).prefers = v.home
		}
	}
	return entry
}

// placeParams gives registers to as many parameters of b as room allows: if possible those in which the
// predecessor from has the arguments.
func (a *allocator) placeParams(b, from *Block, entry *state, avoid RegSet, room [Classes]int) {
	for _, inherit := range []bool{true, false} {
		for k, param := range b.Params {
			v := a.value(param)
			if v.uses == 0 || v.home != None || room[v.class] <= 0 {
				continue
			}
			empty := a.file[v.class] &^ entry.used &^ avoid
			if inherit {
				v.home = firstOf(empty & from.exit.find(from.Args[k]).set())
			} else {
				v.home = firstOf(empty&a.value(a.target(param)).prefers.set(), empty&^from.exit.used, empty)
			}
			if v.home != None {
				entry.put(v.home, param, false)
				room[v.class]--
			}
		}
	}
}

// planLoop decides what the registers hold at a loop's header.
func (a *allocator) planLoop(l *Loop) {
	before := l.Header.preds[0]
	var room [Classes]int
	for _, param := range l.Header.Params {
		room[a.value(param).class]++
	}
	for class, registers := range a.file {
		// If the loop's own values do not fit, some carried ones had better stay in memory.
		room[class] = max(room[class]-max(l.pressure[class]-registers.Len(), 0), registers.Len()/2)
	}

	var homeless []Reg
	for _, r := range a.chooseInvariants(l) {
		if reg := before.exit.find(r); reg != None && !l.clobbers.Has(reg) {
			l.entry.put(reg, r, before.exit.saved.Has(reg))
		} else {
			homeless = append(homeless, r)
		}
	}
	a.placeParams(l.Header, before, &l.entry, l.clobbers, room)
	for _, param := range l.Header.Params {
		v := a.value(param)
		v.prefers, v.settled = v.home, true
	}
	for _, r := range homeless {
		if reg := firstOf(a.file[a.value(r).class] &^ l.entry.used &^ l.clobbers); reg != None {
			was := before.exit.find(r)
			l.entry.put(reg, r, was == None || before.exit.saved.Has(was))
		}
	}
}

// chooseInvariants returns the values from outside a loop that get the registers which its own values leave
// free: those that it uses most, and then those that merely are in a register already.
func (a *allocator) chooseInvariants(l *Loop) []Reg {
	if l.calls {
		return nil
	}
	type candidate struct {
		value Reg
		cost  int64
	}
	var candidates []candidate
	before := &l.Header.preds[0].exit
	for reg := range before.used.All() {
		if r := before.holds[reg]; a.value(r).constant >= 0 && l.Parent.pins(r) || a.livesInto(l.Header, r) {
			l.invariants = append(l.invariants, r)
		}
	}
	slices.Sort(l.invariants)
	a.adopt(before)
	for _, r := range slices.Compact(l.invariants) {
		if cost := a.costIn(l, a.value(r)); cost > 0 || a.value(r).reg != None {
			candidates = append(candidates, candidate{r, cost})
		}
	}
	slices.SortStableFunc(candidates, func(x, y candidate) int { return cmp.Compare(y.cost, x.cost) })

	var chosen []Reg
	taken := l.pressure
	for _, c := range candidates {
		// One that the loop never uses must not take the last register, which a temporary may need.
		class, spare := a.value(c.value).class, 0
		if c.cost == 0 {
			spare = 1
		}
		if taken[class]+spare < a.file[class].Len() {
			taken[class]++
			chosen = append(chosen, c.value)
		}
	}
	return chosen
}

// connect appends to a block what turns its last state into that of its only successor.
func (a *allocator) connect(from *Block, entry *state) {
	to := from.Succs[0]
	a.adopt(&from.exit)
	next := a.out
	a.block, a.position, a.out = from, from.last, from.Insts

	var unstored RegSet
	for reg := range entry.used.All() {
		r := entry.holds[reg]
		if v := a.value(r); v.def != to.first {
			a.addMove(reg, r)
			if !entry.saved.Has(reg) {
				unstored |= v.reg.set()
			}
		}
	}
	// What a loop keeps in memory was stored before it.
	if to.Index > from.Index {
		for reg := range (a.used &^ unstored).All() {
			if a.livesInto(to, a.holds[reg]) {
				a.save(reg)
			}
		}
	}
	for k, param := range to.Params {
		v, arg := a.value(param), from.Args[k]
		switch {
		case v.uses == 0:
		case v.home != None:
			a.addMove(v.home, arg)
		case a.slotOf(param) != a.slotOf(arg) || !a.saved.Has(a.value(arg).reg):
			a.addMove(a.slotOf(param), arg)
		}
	}
	a.flushMoves(a.used | entry.used)
	from.Insts, a.out = a.out, next
}

// hoistMoves empties a branch that only sets a register or two which the other branch does not need, by setting
// them before the test. That spares one of the two paths a jump.
func hoistMoves(b *Block) {
	const maxMoves = 2
	if len(b.Succs) != 2 || len(b.Insts) == 0 {
		return
	}
	test := b.Insts[len(b.Insts)-1]
	reads := append(test.Src[:], test.Mem.Base, test.Mem.Index)
	stays := func(in Inst) bool {
		return in.Op != Move && in.Op != Constant || b.exit.used.Has(in.Dst) || slices.Contains(reads, in.Dst)
	}
	for _, arm := range b.Succs {
		usual := arm.Rarity <= b.Rarity && arm.Loop == b.Loop && len(arm.Succs) == 1
		if n := len(arm.Insts); usual && test.Dst == None && n > 0 && n <= maxMoves && !slices.ContainsFunc(arm.Insts, stays) {
			b.Insts, arm.Insts = slices.Insert(b.Insts, len(b.Insts)-1, arm.Insts...), nil
			return
		}
	}
}
