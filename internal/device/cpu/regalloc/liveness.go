package regalloc

import "slices"

// findLiveIns lists the values that are live into each block, by walking back from each use to the
// definition. Constants are not live anywhere: they can be made again.
func (a *allocator) findLiveIns() {
	blockAt := make([]int32, a.positions)
	for _, b := range a.Blocks {
		for position := b.first; position <= b.last; position++ {
			blockAt[position] = int32(b.Index)
		}
	}
	var pending []*Block
	for i := range a.values {
		r, v := firstVirtual+Reg(i), &a.values[i]
		if v.constant >= 0 {
			continue
		}
		v.end = v.def
		for _, key := range a.useKeys[v.firstUse : v.firstUse+v.uses] {
			position := key % a.positions
			v.end = max(v.end, position)
			for pending = append(pending, a.Blocks[blockAt[position]]); len(pending) > 0; {
				b := pending[len(pending)-1]
				pending = pending[:len(pending)-1]
				if v.def >= b.first || len(b.liveIn) > 0 && b.liveIn[len(b.liveIn)-1] == r {
					continue
				}
				b.liveIn = append(b.liveIn, r)
				for _, pred := range b.preds {
					v.end = max(v.end, pred.last)
					pending = append(pending, pred)
				}
			}
		}
	}
}

// newSet empties the set of values that mark stands for.
func (a *allocator) newSet() { a.mark++ }

func (a *allocator) marked(r Reg) bool { return a.value(r).mark == a.mark }

// survey goes backwards through a block with the set of live values. It finds where each dies, which
// registers they would like, and how many the loop around needs.
type survey struct {
	*allocator
	loop  *Loop        // nil unless the block is on its usual path
	local [Classes]int // the live values that loop defines
}

func (a *allocator) surveyBlocks() {
	a.dying = make([]Sources, a.positions)
	for _, b := range slices.Backward(a.Blocks) {
		a.newSet()
		s := survey{allocator: a}
		if b.Loop != nil && b.Loop.usually(b) {
			s.loop = b.Loop
		}
		for _, succ := range b.Succs {
			for _, r := range succ.liveIn {
				s.use(r)
			}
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

// use makes r live, and reports whether this is its last use.
func (s *survey) use(r Reg) (dies bool) {
	v := s.value(r)
	if v.mark == s.mark {
		return false
	}
	v.mark = s.mark
	switch {
	case s.loop == nil:
	case v.constant >= 0:
		s.loop.constants = append(s.loop.constants, r)
	case s.loop.defines(v):
		s.local[v.class]++
	}
	return true
}

// define ends the life of r, which is a parameter of block unless that is nil.
func (s *survey) define(r Reg, block *Block) {
	v := s.value(r)
	// The next value of a parameter can take over its slot, and a loop then keeps it there without copying.
	if v.carries != None && !s.marked(v.carries) && (block == nil || s.value(v.carries).def < block.first) {
		v.slot = v.carries
	}
	if s.marked(r) {
		v.mark = 0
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
	for k, r := range in.reads() {
		if r.isVirtual() && s.use(r) {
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
	transfer := s.transfer(in)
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
	outer := l.Parent
	if outer == nil || !outer.usually(l.Header) {
		return
	}
	needed := l.pressure
	for _, r := range l.Header.liveIn {
		if v := a.value(r); outer.defines(v) {
			needed[v.class]++
		}
	}
	for class, n := range needed {
		outer.pressure[class] = max(outer.pressure[class], n)
	}
	outer.clobbers |= l.clobbers
	outer.calls = outer.calls || l.calls
}
