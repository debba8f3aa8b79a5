package regalloc

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
)

// wanted returns the register that r would best be in, or None.
func (a *allocator) wanted(r Reg) Reg {
	if l := a.block.Loop; l != nil && !l.defines(a.value(r)) {
		return l.entry.find(r)
	}
	return a.value(a.target(r)).prefers
}

// claimed returns the registers that the current loop needs back by its end.
func (a *allocator) claimed() RegSet {
	if l := a.block.Loop; l != nil {
		return l.entry.used | l.clobbers
	}
	return 0
}

// take returns an empty register for r that is not locked, if possible one of those just vacated.
func (a *allocator) take(r Reg, locked, vacated RegSet) Reg {
	allowed := a.file[a.value(r).class] &^ locked
	empty := allowed &^ a.used
	if empty == 0 {
		return a.evict(allowed)
	}
	unclaimed := empty &^ a.claimed()
	return firstOf(empty&a.wanted(r).set(), unclaimed&vacated, unclaimed, empty&vacated, empty)
}

// firstOf returns a register from the first set that has one, or None.
func firstOf(sets ...RegSet) Reg {
	for _, s := range sets {
		if s != 0 {
			return s.first()
		}
	}
	return None
}

// evict empties the one of some registers that will be missed least.
func (a *allocator) evict(candidates RegSet) Reg {
	victim, best := None, int64(-1)
	for reg := range candidates.All() {
		if distance := a.distance(reg); distance > best {
			victim, best = reg, distance
		}
	}
	a.save(victim)
	a.free(victim)
	return victim
}

// distance rates how well the value in reg can be done without: mainly by how far off its next use is.
func (a *allocator) distance(reg Reg) int64 {
	const beyond = math.MaxInt32
	r := a.holds[reg]
	v := a.value(r)
	next, now := a.nextUse(v), a.key(a.block, a.position)
	distance := int64(next - now)
	if a.saved.Has(reg) {
		distance *= 2 // it costs a load, but no store
	}
	l := a.block.Loop
	switch {
	case l == nil:
	case l.defines(v):
		if v.carries != None && a.value(v.carries).home == None && next >= a.key(a.block, l.Latch.last) {
			distance += 8 * beyond // it is on its way to memory in any case
		}
	case l.pressure[v.class] > a.file[v.class].Len():
	case l.entry.used.Has(reg) && l.entry.holds[reg] == r:
		distance += 2 * beyond // the loop's own values fit, and should stay
	default:
		distance += 4 * beyond
	}
	return distance
}

// save makes sure that the value in reg is in memory too. If the value comes from outside a loop that
// usually gets here, it is stored once, before that loop.
func (a *allocator) save(reg Reg) {
	if a.saved.Has(reg) {
		return
	}
	a.saved |= reg.set()
	r := a.holds[reg]
	v := a.value(r)
	var outermost *Loop
	for l := a.block.Loop; l != nil && !l.defines(v); l = l.Parent {
		if v.storedFor == l.Header.first {
			return
		}
		if l.usually(a.block) {
			outermost = l
		}
	}
	if outermost == nil {
		a.copy(a.slotOf(r), reg, v)
		return
	}
	v.storedFor = outermost.Header.first
	if from := outermost.entry.find(r); from != None && !outermost.entry.saved.Has(from) {
		before := outermost.Header.preds[0]
		before.Insts = append(before.Insts, Inst{Op: Store, Size: v.size, Src: [3]Reg{from}, Mem: a.address(a.slotOf(r))})
	}
}

// slotOf returns the value that names r's place in memory.
func (a *allocator) slotOf(r Reg) Reg {
	for a.value(r).slot != r {
		r = a.value(r).slot
	}
	return r
}

// place returns where r is: a physical register, or else a virtual one that stands for its memory.
func (a *allocator) place(r Reg) Reg {
	if reg := a.value(r).reg; reg != None {
		return reg
	}
	return a.slotOf(r)
}

// address returns the memory operand for a place. Until assignSlots, a slot's Disp is the place itself.
func (a *allocator) address(place Reg) Address {
	v := a.value(place)
	if v.constant >= 0 {
		return Address{Space: Pool, Disp: v.constant}
	}
	v.spilled = true
	return Address{Space: Spills, Disp: int32(place)}
}

// assignSlots gives offsets to the spill slots, and returns their total size. Slots of one size whose values
// live at different positions overlay each other.
func (a *allocator) assignSlots() int {
	starts := a.slotLifetimes()
	ends := slices.Clone(starts)
	slices.SortStableFunc(starts, func(x, y Reg) int { return cmp.Compare(a.value(x).def, a.value(y).def) })
	slices.SortStableFunc(ends, func(x, y Reg) int { return cmp.Compare(a.value(x).end, a.value(y).end) })

	var sizes [8]struct { // by the logarithm of the size
		count, base int32
		vacant      []int32
	}
	sizeOf := func(r Reg) int { return bits.TrailingZeros8(a.value(r).size) }
	number := make(map[Reg]int32, len(starts))
	for _, r := range starts {
		for ; a.value(ends[0]).end < a.value(r).def; ends = ends[1:] {
			size := &sizes[sizeOf(ends[0])]
			size.vacant = append(size.vacant, number[ends[0]])
		}
		if size := &sizes[sizeOf(r)]; len(size.vacant) > 0 {
			number[r], size.vacant = size.vacant[len(size.vacant)-1], size.vacant[:len(size.vacant)-1]
		} else {
			number[r] = size.count
			size.count++
		}
	}
	total := int32(0)
	for log := len(sizes) - 1; log >= 0; log-- {
		sizes[log].base = total
		total += sizes[log].count << log
	}
	for _, b := range a.Blocks {
		for i := range b.Insts {
			if mem := &b.Insts[i].Mem; mem.Space == Spills {
				log := sizeOf(Reg(mem.Disp))
				mem.Disp = sizes[log].base + number[Reg(mem.Disp)]<<log
			}
		}
	}
	return int(total)
}

// slotLifetimes returns the slots in use, after stretching def and end over all that touches each.
func (a *allocator) slotLifetimes() []Reg {
	for _, b := range a.Blocks {
		for _, param := range b.Params {
			v := a.value(param)
			for _, pred := range b.preds {
				v.def, v.end = min(v.def, pred.last), max(v.end, pred.last)
			}
		}
	}
	var slots []Reg
	for i := range a.values {
		r, v := firstVirtual+Reg(i), &a.values[i]
		if v.spilled {
			slots = append(slots, r)
		}
		owner := a.value(a.slotOf(r))
		owner.end = max(owner.end, v.end)
	}
	return slots
}
