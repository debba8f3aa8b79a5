package regalloc

import "slices"

// Allocate replaces the virtual registers of f by registers of file, in place, and returns the bytes that
// spill slots take. They are aligned to their sizes if the first is aligned for vectors. It also drops dead
// instructions and reorders the blocks. Params and Args mean nothing afterwards.
func Allocate(f *Func, file File) (spillBytes int) {
	f.splitEdges()
	f.findLoops()
	f.removeDead()
	a := &allocator{Func: f, file: file}
	a.number()
	a.listUses()
	a.findLiveness()
	a.surveyBlocks()
	a.prepareMoves()
	a.output = slices.Grow(a.output, int(a.positions+a.positions/2))
	a.out = a.output
	for _, b := range f.Blocks {
		a.allocateBlock(b)
	}
	for _, b := range f.Blocks {
		hoistMoves(b)
	}
	return a.assignSlots()
}

type allocator struct {
	*Func
	file             File
	positions, ranks int32 // bounds

	state
	block    *Block
	position int32
	out      []Inst // the current block's; its spare capacity is for the next blocks
	origin   int32
	mover
}

// state says what the registers hold. A live value that is in none of them is in memory.
type state struct {
	holds [maxRegisters + 1]Reg
	used  RegSet
	saved RegSet // those whose values are in memory too
}

func (s *state) find(r Reg) Reg {
	for reg := range s.used.All() {
		if s.holds[reg] == r {
			return reg
		}
	}
	return None
}

func (s *state) put(reg, r Reg, saved bool) {
	s.holds[reg] = r
	s.used |= reg.set()
	if saved {
		s.saved |= reg.set()
	}
}

func (s *state) clear(reg Reg) {
	s.used &^= reg.set()
	s.saved &^= reg.set()
}

// adopt makes s the current state.
func (a *allocator) adopt(s *state) {
	for reg := range a.used.All() {
		a.value(a.holds[reg]).reg = None
	}
	a.state = *s
	for reg := range a.used.All() {
		a.value(a.holds[reg]).reg = reg
	}
}

func (a *allocator) assign(reg, r Reg, saved bool) {
	a.put(reg, r, saved)
	a.value(r).reg = reg
}

func (a *allocator) free(reg Reg) {
	a.value(a.holds[reg]).reg = None
	a.clear(reg)
}

func (a *allocator) emit(in Inst) {
	in.Origin = a.origin
	a.out = append(a.out, in)
}

func (a *allocator) allocateBlock(b *Block) {
	a.enterBlock(b)
	a.block, a.position = b, b.first
	if cap(a.out) < len(b.Insts) {
		a.out = make([]Inst, 0, len(b.Insts)+len(b.Insts)/2+64)
	}
	for i := range b.Insts {
		in := &b.Insts[i]
		a.position, a.origin = a.position+1, in.Origin
		if in.transfers() {
			a.call(in)
		} else {
			a.instruction(in)
		}
	}
	b.Insts, a.out = slices.Clip(a.out), a.out[len(a.out):]
	b.exit = a.state
	if b.Loop != nil && b.Loop.Latch == b {
		a.connect(b, &b.Loop.entry)
	}
}

// call saves what outlives an instruction that destroys every register, and passes its arguments.
func (a *allocator) call(in *Inst) {
	transfer := a.Transfers[in.Transfer]
	var wanted RegSet
	for _, use := range transfer.Uses {
		a.addMove(use.Reg, use.Value)
		wanted |= use.Reg.set()
		if reg := a.value(use.Value).reg; use.dies {
			a.saved |= reg.set()
		}
	}
	for reg := range a.used.All() {
		a.save(reg)
	}
	a.flushMoves(a.used | wanted)
	a.adopt(&state{})
	a.emit(*in)
	for _, def := range transfer.Defs {
		if a.value(def.Value).uses > 0 {
			a.assign(def.Reg, def.Value, false)
		}
	}
}

func (a *allocator) instruction(in *Inst) {
	var operands [readCount]Reg
	locked := in.Clobbers
	for k := range operands {
		if operands[k] = *in.read(k); operands[k].isVirtual() {
			locked |= a.value(operands[k]).reg.set()
		}
	}
	for reg := range (a.used & in.Clobbers).All() {
		if to := a.displace(reg, locked); slices.Contains(operands[:], a.holds[to]) {
			locked |= to.set()
		}
	}
	finished := a.finishedOperands(&operands)
	tied, inPlace := a.chooseTie(in, finished)
	folded := a.chooseFold(in, tied)

	for k, r := range &operands {
		if r.isVirtual() && k != folded && (k != tied || inPlace) {
			*in.read(k) = a.load(r, locked)
			locked |= in.read(k).set()
		}
	}
	dst := None
	switch {
	case inPlace:
		dst = in.Src[tied]
	case tied >= 0:
		dst = a.take(in.Dst, locked, 0)
		a.copy(dst, a.place(operands[tied]), a.value(operands[tied]))
		in.Src[tied] = dst
	case in.Early:
		dst = a.take(in.Dst, locked, 0)
	}
	var vacated RegSet
	for k, r := range &operands {
		if finished.Has(k) && a.value(r).reg != None {
			vacated |= a.value(r).reg.set()
			a.free(a.value(r).reg)
		}
	}
	if dst == None && in.Dst != None {
		dst = a.take(in.Dst, in.Clobbers, vacated)
	}
	if in.Dst != None && a.value(in.Dst).uses > 0 {
		a.define(dst, in.Dst)
	}

	if in.Dst = dst; folded >= 0 {
		in.Src[folded], in.Mem = Memory, a.address(a.slotOf(operands[folded]))
	}
	if in.Op != Move || in.Dst != in.Src[0] {
		a.out = append(a.out, *in)
	}
}

func (a *allocator) define(reg, r Reg) {
	a.assign(reg, r, false)
	if v := a.value(r); v.feeds && !a.value(v.hint).settled {
		a.value(v.hint).prefers = reg
	}
}

// finishedOperands returns the operands whose registers are free after the current instruction: those that
// die, and those that the loop leaves in memory and has no further use for in this iteration.
func (a *allocator) finishedOperands(operands *[readCount]Reg) Sources {
	finished, l := a.dying[a.position], a.block.Loop
	if l == nil {
		return finished
	}
	for k, r := range operands {
		if !r.isVirtual() || l.defines(a.value(r)) {
			continue
		}
		v := a.value(r)
		switch {
		case l.entry.used.Has(v.reg) && l.entry.holds[v.reg] == r:
			finished &^= 1 << k
		case (v.reg == None || a.saved.Has(v.reg)) && a.nextUse(v) > a.key(a.block, l.Latch.last) && !l.pins(r):
			finished |= 1 << k
		}
	}
	return finished
}

// chooseTie returns the source that shares the result's register, or -1. Unless it can be overwritten in
// place, it must be copied there first.
func (a *allocator) chooseTie(in *Inst, finished Sources) (tied int, inPlace bool) {
	const (
		copied = iota + 1
		loaded
		overwritten
		overwrittenUnclaimed
		overwrittenAsHinted
	)
	tied, best := -1, 0
	for k, r := range &in.Src {
		if !in.Tie.Has(k) || !r.isVirtual() {
			continue
		}
		merit := overwritten
		switch reg := a.value(r).reg; {
		case reg == None:
			merit = loaded
		case !finished.Has(k):
			merit = copied
		case reg == a.wanted(in.Dst):
			merit = overwrittenAsHinted
		case !a.claimed().Has(reg):
			merit = overwrittenUnclaimed
		}
		if merit > best {
			tied, best = k, merit
		}
	}
	return tied, best >= overwritten
}

// chooseFold returns the source that becomes a memory operand, or -1.
func (a *allocator) chooseFold(in *Inst, tied int) int {
	for k := len(in.Src) - 1; k >= 0; k-- {
		r := in.Src[k]
		if in.Fold.Has(k) && k != tied && r.isVirtual() && a.value(r).reg == None && !slices.Contains(in.Src[:k], r) {
			return k
		}
	}
	return -1
}

// load returns a register that holds r.
func (a *allocator) load(r Reg, locked RegSet) Reg {
	v := a.value(r)
	if v.reg == None {
		reg := a.take(r, locked, 0)
		a.copy(reg, a.place(r), v)
		a.assign(reg, r, true)
	}
	return v.reg
}

// displace moves the value in reg to a register that is not locked, and returns that.
func (a *allocator) displace(reg Reg, locked RegSet) Reg {
	r := a.holds[reg]
	to, saved := a.take(r, locked, 0), a.saved.Has(reg)
	a.copy(to, reg, a.value(r))
	a.free(reg)
	a.assign(to, r, saved)
	return to
}
