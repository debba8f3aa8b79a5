package regalloc

import (
	"math"
	"slices"
)

// value is what the allocator knows about a virtual register.
type value struct {
	class    Class
	size     uint8
	constant int32 // its number, or -1

	def              int32 // position; 0 for a constant
	rank             int32 // in order of definition
	end              int32 // no position after this has it live
	uses             int32
	firstUse         int32 // in allocator.useKeys
	askedAt, nextUse int32 // keys with no use between them
	seenIn           int32 // the first position of the last block where the survey met it

	hint    Reg  // the value that it flows into, whose register it should get
	feeds   bool // it is an argument of hint, not merely an operand on the way there
	prefers Reg
	settled bool // prefers will not change
	carries Reg  // the parameter of a loop that it is the next value of

	reg       Reg   // where it is now, or None for memory
	home      Reg   // of a parameter: where it is when its block starts
	slot      Reg   // the value whose spill slot it has, usually itself
	spilled   bool  // its own slot is in use
	storedFor int32 // the first position of the loop before which it was last stored
}

// removeDead counts uses, and drops the instructions whose results have none.
func (f *Func) removeDead() {
	for _, b := range f.Blocks {
		for _, arg := range b.Args {
			f.value(arg).uses++
		}
	}
	for _, b := range slices.Backward(f.Blocks) {
		kept, needed := len(b.Insts), true
		for i := len(b.Insts) - 1; i >= 0; i-- {
			in := &b.Insts[i]
			if in.Effect || in.Dst != None {
				needed = in.Effect || f.value(in.Dst).uses > 0
			}
			if !needed {
				continue
			}
			f.eachUse(in, func(r Reg, _ bool) { f.value(r).uses++ })
			kept--
			b.Insts[kept] = *in
		}
		b.Insts = b.Insts[kept:]
	}
}

func (f *Func) eachUse(in *Inst, visit func(r Reg, foldable bool)) {
	if in.transfers() {
		for _, use := range f.Transfers[in.Transfer].Uses {
			visit(use.Value, false)
		}
		return
	}
	for k := range readCount {
		if r := *in.read(k); r.isVirtual() {
			visit(r, in.Fold.Has(k))
		}
	}
}

// eachDefinition visits the values that a numbered block defines, in order.
func (f *Func) eachDefinition(b *Block, visit func(v *value, position int32)) {
	for _, param := range b.Params {
		visit(f.value(param), b.first)
	}
	for i := range b.Insts {
		in, position := &b.Insts[i], b.first+1+int32(i)
		if in.Dst != None {
			visit(f.value(in.Dst), position)
		} else if in.transfers() {
			for _, def := range f.Transfers[in.Transfer].Defs {
				visit(f.value(def.Value), position)
			}
		}
	}
}

// number gives every instruction a position, and every value a rank.
func (a *allocator) number() {
	a.positions = 1
	for _, b := range a.Blocks {
		b.first, b.last, b.firstRank = a.positions, a.positions+int32(len(b.Insts))+1, a.ranks
		a.positions = b.last + 1
		a.eachDefinition(b, func(v *value, position int32) {
			v.def, v.end, v.rank = position, position, a.ranks
			a.ranks++
		})
	}
}

// key orders uses. Those in rare blocks come after all others, so they never look near from a usual one.
func (a *allocator) key(b *Block, position int32) int32 {
	if b.Rarity > 0 {
		return position + a.positions
	}
	return position
}

// listUses sorts each value's uses by key, and sums what they would cost if it were in memory.
func (a *allocator) listUses() {
	total := int32(0)
	for i := range a.values {
		v := &a.values[i]
		v.firstUse, total, v.uses = total, total+v.uses, 0
	}
	a.useKeys, a.useCosts = Zeroed(a.useKeys, int(total)), Zeroed(a.useCosts, int(total)+1)
	for _, rare := range []bool{false, true} {
		for _, b := range a.Blocks {
			if b.Rarity > 0 == rare {
				a.listUsesIn(b)
			}
		}
	}
	for i := range total {
		a.useCosts[i+1] += a.useCosts[i]
	}
}

func (a *allocator) listUsesIn(b *Block) {
	const (
		deepest  = 10
		loadCost = 3 // against 1 for a memory operand
	)
	frequency := int64(1)
	if b.Loop != nil {
		frequency <<= 3 * min(b.Loop.depth, deepest)
	}
	key := a.key(b, b.first)
	note := func(r Reg, foldable bool) {
		v := a.value(r)
		i := v.firstUse + v.uses
		v.uses++
		a.useKeys[i], a.useCosts[i+1] = key, frequency
		if !foldable {
			a.useCosts[i+1] *= loadCost
		}
	}
	for i := range b.Insts {
		key++
		a.eachUse(&b.Insts[i], note)
	}
	key++
	for _, arg := range b.Args {
		note(arg, false)
	}
}

// useIndex returns the index in useKeys of v's first use from key on, or of the end of its uses.
func (a *allocator) useIndex(v *value, key int32) int32 {
	i, _ := slices.BinarySearch(a.useKeys[v.firstUse:v.firstUse+v.uses], key)
	return v.firstUse + int32(i)
}

// nextUse returns the key of v's first use after the current instruction.
func (a *allocator) nextUse(v *value) int32 {
	now := a.key(a.block, a.position)
	if now < v.askedAt || now >= v.nextUse {
		v.askedAt, v.nextUse = now, math.MaxInt32
		if i := a.useIndex(v, now+1); i < v.firstUse+v.uses {
			v.nextUse = a.useKeys[i]
		}
	}
	return v.nextUse
}

// costIn returns what keeping v in memory would cost the loop.
func (a *allocator) costIn(l *Loop, v *value) int64 {
	from, to := a.key(l.Header, l.Header.first), a.key(l.Header, l.Latch.last)
	return a.useCosts[a.useIndex(v, to+1)] - a.useCosts[a.useIndex(v, from)]
}
