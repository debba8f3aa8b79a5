package regalloc

import "slices"

// survey goes backwards through a block with the set of live values. It finds where each dies, which
// registers they would like, and how many the loop around needs.
type survey struct {
	*allocator
	block *Block
	loop  *Loop        // nil unless the block is on its usual path
	local [Classes]int // the live values that loop defines
}

func (a *allocator) surveyBlocks() {
	a.dying = Zeroed(a.dying, int(a.positions))
	for _, b := range slices.Backward(a.Blocks) {
		s := survey{allocator: a, block: b}
		if b.Loop != nil && b.Loop.usually(b) {
			s.loop, s.local = b.Loop, a.countDefinedIn(b.Loop, b.liveOut)
		}
		for k, arg := range b.Args {
			s.use(arg)
			s.hintArgument(b, arg, b.Succs[0].Params[k])
		}
		s.need(s.local)
		for i := len(b.Insts) - 1; i >= 0; i-- {
			s.instruction(&b.Insts[i], b.first+1+int32(i))
		}
		for _, param := range b.Params {
			s.define(param, b)
		}
		if b.isHeader() {
			a.passNeedsOut(b.Loop)
		}
	}
}

// isLive reports whether v, which is defined before the current place, is used after it.
func (s *survey) isLive(v *value) bool { return v.seenIn == s.block.first || s.outlives(s.block, v) }

// use makes r live, and reports whether this is its last use.
func (s *survey) use(r Reg) (dies bool) {
	v := s.value(r)
	if v.seenIn == s.block.first {
		return false
	}
	dies, v.seenIn = !s.outlives(s.block, v), s.block.first
	switch {
	case s.loop == nil:
	case !s.loop.defines(v):
		s.loop.invariants = append(s.loop.invariants, r)
	case dies:
		s.local[v.class]++
	}
	return dies
}

// define ends the life of r, which is a parameter of block unless that is nil.
func (s *survey) define(r Reg, block *Block) {
	v := s.value(r)
	// The next value of a parameter can take over its slot, and a loop then keeps it there without copying.
	if v.carries != None && !s.isLive(s.value(v.carries)) && (block == nil || s.value(v.carries).def < block.first) {
		v.slot = v.carries
	}
	if s.isLive(v) {
		s.local[v.class]--
	}
}

func (s *survey) need(registers [Classes]int) {
	if s.loop != nil {
		for class, n := range registers {
			s.loop.pressure[class] = max(s.loop.pressure[class], n)
		}
	}
}

func (s *survey) instruction(in *Inst, position int32) {
	if in.transfers() {
		s.call(in)
		return
	}
	if in.Dst != None {
		s.define(in.Dst, nil)
	}
	var dying Sources
	for k := range readCount {
		if r := *in.read(k); r.isVirtual() && s.use(r) {
			dying |= 1 << k
			s.hintOperand(r, in.Dst)
		}
	}
	s.dying[position] = dying
	if s.loop == nil {
		return
	}
	needed := s.local
	if in.Dst != None && (in.Early || in.Tie != 0 && in.Tie&dying == 0) {
		needed[s.value(in.Dst).class]++
	}
	if in.Clobbers != 0 {
		s.loop.clobbers |= in.Clobbers
		for class, registers := range s.file {
			needed[class] += (in.Clobbers & registers).Len()
		}
	}
	s.need(needed)
}

func (s *survey) call(in *Inst) {
	transfer := s.Transfers[in.Transfer]
	for _, def := range transfer.Defs {
		s.define(def.Value, nil)
	}
	for i := range transfer.Uses {
		use := &transfer.Uses[i]
		use.dies = s.use(use.Value)
		if v := s.value(use.Value); v.hint == None && v.constant < 0 {
			v.prefers, v.settled = use.Reg, true
		}
	}
	if s.loop != nil {
		s.loop.calls = true
	}
}

// target returns the value whose preference r follows.
func (a *allocator) target(r Reg) Reg {
	if hint := a.value(r).hint; hint != None {
		return hint
	}
	return r
}

func (s *survey) hintArgument(from *Block, arg, param Reg) {
	v := s.value(arg)
	switch {
	case v.constant >= 0:
	case from.Loop != nil && from.Loop.Latch == from:
		if from.Loop.defines(v) {
			v.hint, v.feeds, v.carries = param, true, param
		}
	case v.hint == None && from.Rarity <= from.Succs[0].Rarity:
		v.hint, v.feeds = s.target(param), true
	}
}

// hintOperand lets an operand that dies borrow the register that its user is heading for.
func (s *survey) hintOperand(operand, user Reg) {
	if user == None {
		return
	}
	v, u := s.value(operand), s.value(user)
	if v.hint == None && !v.settled && v.constant < 0 && v.class == u.class && (u.hint != None || u.settled) {
		v.hint = s.target(user)
	}
}

// passNeedsOut adds what a loop needs to the loop around it.
func (a *allocator) passNeedsOut(l *Loop) {
	slices.Sort(l.invariants)
	l.invariants = slices.Compact(l.invariants)
	outer := l.Parent
	if outer == nil || !outer.usually(l.Header) {
		return
	}
	for _, r := range l.invariants {
		if v := a.value(r); v.constant < 0 && !outer.defines(v) {
			outer.invariants = append(outer.invariants, r)
		}
	}
	for class, n := range a.countDefinedIn(outer, l.Header.liveIn) {
		outer.pressure[class] = max(outer.pressure[class], l.pressure[class]+n)
	}
	outer.clobbers |= l.clobbers
	outer.calls = outer.calls || l.calls
}
