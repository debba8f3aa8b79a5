package regalloc

import "slices"

// findLiveness gives each block the values that are live on its way in and out along paths that close no loop.
// That is all there is to know, since what is live into a loop is live throughout it (after Brandner et al.).
// Constants are not live anywhere: they can be made again.
func (a *allocator) findLiveness() {
	a.live.reset(a.member(Classes, 0))
	for _, b := range slices.Backward(a.Blocks) {
		for _, succ := range b.Succs {
			if succ.Index > b.Index {
				b.liveOut = a.live.union(b.liveOut, succ.liveIn)
			}
		}
		a.live.freeze()
		a.findLiveIn(b)
		a.live.freeze()
	}
}

func (a *allocator) findLiveIn(b *Block) {
	b.liveIn = b.liveOut
	position := b.last
	use := func(r Reg, _ bool) {
		v := a.value(r)
		if v.end = max(v.end, position); v.def >= b.first || v.constant >= 0 {
			return
		}
		b.liveIn = a.live.with(b.liveIn, a.member(v.class, v.rank), true)
		if l := b.Loop.outermostWithout(v); l != nil {
			v.end = max(v.end, l.Latch.last)
		}
	}
	for _, arg := range b.Args {
		use(arg, false)
	}
	for i := range slices.Backward(b.Insts) {
		position--
		a.eachUse(&b.Insts[i], use)
	}
	a.eachDefinition(b, func(v *value, _ int32) {
		if v.end > b.last {
			b.liveIn = a.live.with(b.liveIn, a.member(v.class, v.rank), false)
		}
	})
}

// member returns what stands for a value in a set. The values of one class that a loop defines are a range.
func (a *allocator) member(class Class, rank int32) int32 { return int32(class)*a.ranks + rank }

// isIn reports whether v is live where the set s, which is one of the block b's, is.
func (a *allocator) isIn(s set, b *Block, v *value) bool {
	if l := b.Loop.outermostWithout(v); l != nil {
		s = l.Header.liveIn
	}
	return v.constant < 0 && a.live.has(s, a.member(v.class, v.rank))
}

func (a *allocator) livesInto(b *Block, r Reg) bool { return a.isIn(b.liveIn, b, a.value(r)) }

func (a *allocator) outlives(b *Block, v *value) bool {
	return v.end >= b.last && a.isIn(b.liveOut, b, v)
}

// countDefinedIn returns how many values of each class in a set are defined in a loop around its place.
func (a *allocator) countDefinedIn(l *Loop, s set) (counts [Classes]int) {
	for class := range Classes {
		counts[class] = a.live.countBelow(s, a.member(class+1, 0)) - a.live.countBelow(s, a.member(class, l.Header.firstRank))
	}
	return counts
}
