package regalloc

// mover orders moves that must seem to happen at once.
type mover struct {
	moves []move
	spare RegSet

	// Slots for when no register is spare: to break a cycle, and to borrow a register.
	cycleSlot, borrowSlot [Classes]Reg
}

// move copies a value between two places.
type move struct {
	to, from Reg
	value    *value
}

func (a *allocator) prepareMoves() {
	var widest [Classes]uint8
	for i := range a.values {
		v := &a.values[i]
		widest[v.class] = max(widest[v.class], v.size)
	}
	for class := range Classes {
		for _, slot := range []*Reg{&a.cycleSlot[class], &a.borrowSlot[class]} {
			*slot = a.NewValue(class, int(widest[class]))
			a.value(*slot).end = a.positions
		}
	}
	places := int(firstVirtual) + len(a.values)
	a.readers, a.writer = Zeroed(a.readers, places), Zeroed(a.writer, places)
}

// addMove schedules a copy of r, from where it is now.
func (a *allocator) addMove(to, r Reg) {
	if from := a.place(r); from != to {
		a.moves = append(a.moves, move{to, from, a.value(r)})
		a.readers[from]++
		a.writer[to] = int32(len(a.moves))
	}
}

// flushMoves emits the scheduled moves. It may destroy the registers that are not busy.
func (a *allocator) flushMoves(busy RegSet) {
	a.spare = ^busy
	for _, m := range a.moves {
		a.moveChain(m.to)
	}
	// Only cycles are left.
	for i := range a.moves {
		m := &a.moves[i]
		if a.writer[m.to] == 0 {
			continue
		}
		blocked, aside := m.from, a.cycleSlot[m.value.class]
		if reg := firstOf(a.spare & a.file[m.value.class]); reg != None {
			aside = reg
			a.spare &^= reg.set()
		}
		a.copy(aside, blocked, m.value)
		m.from = aside
		a.readers[blocked]--
		a.readers[aside]++
		a.moveChain(blocked)
		a.spare = ^busy
	}
	a.moves = a.moves[:0]
}

// moveChain emits the move to a place that no move reads any more, and then those that this unblocks.
func (a *allocator) moveChain(to Reg) {
	for a.writer[to] != 0 && a.readers[to] == 0 {
		m := a.moves[a.writer[to]-1]
		a.copy(to, m.from, m.value)
		a.writer[to] = 0
		a.readers[m.from]--
		to = m.from
	}
}

// copy emits a copy of v between places. Only flushMoves may ask for one from memory to memory.
func (a *allocator) copy(to, from Reg, v *value) {
	switch {
	case to.isVirtual() && from.isVirtual():
		a.copyMemory(to, from, v)
	case to.isVirtual():
		a.emit(Inst{Op: Store, Size: v.size, Src: [3]Reg{from}, Mem: a.address(to)})
	case !from.isVirtual():
		a.emit(Inst{Op: Move, Size: v.size, Dst: to, Src: [3]Reg{from}})
	case a.value(from).constant >= 0:
		a.emit(Inst{Op: Constant, Size: v.size, Dst: to, Imm: int64(a.value(from).constant)})
	default:
		a.emit(Inst{Op: Load, Size: v.size, Dst: to, Mem: a.address(from)})
	}
}

func (a *allocator) copyMemory(to, from Reg, v *value) {
	reg := firstOf(a.spare&a.file[v.class], a.file[v.class])
	slot, borrowed := a.borrowSlot[v.class], !a.spare.Has(reg)
	if borrowed {
		a.copy(slot, reg, a.value(slot))
	}
	a.copy(reg, from, v)
	a.copy(to, reg, v)
	if borrowed {
		a.copy(reg, slot, a.value(slot))
	}
}
