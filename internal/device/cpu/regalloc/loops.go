package regalloc

// Loop is a natural loop. Its blocks are consecutive in Func.Blocks, from Header to Latch.
type Loop struct {
	Header, Latch *Block
	Parent        *Loop
	// Innermost says that it contains no other loop, except in rare blocks.
	Innermost bool

	depth   int
	members []*Block // its own blocks, and the headers of its children

	// The usual path through the loop, which leaves out its rare blocks, has these needs.
	pressure   [Classes]int // the most registers that values defined in the loop take at once
	clobbers   RegSet
	calls      bool
	invariants []Reg // the constants that it uses itself, and the values from outside that it or an inner loop does

	entry state // at the header
}

// defines reports whether v, which is live in the loop, is defined there.
func (l *Loop) defines(v *value) bool { return v.def >= l.Header.first }

// outermostWithout returns the outermost of l, which may be nil, and the loops around it that do not define v.
func (l *Loop) outermostWithout(v *value) (outermost *Loop) {
	for ; l != nil && !l.defines(v); l = l.Parent {
		outermost = l
	}
	return outermost
}

// usually reports whether b, which is in the loop, is on its usual path.
func (l *Loop) usually(b *Block) bool { return b.Rarity <= l.Header.Rarity }

// pins reports whether the value r is in a register at the header.
func (l *Loop) pins(r Reg) bool { return l != nil && l.entry.find(r) != None }

// Joins reports whether usual paths within one round of a loop meet at b. It holds after Allocate.
func (b *Block) Joins() bool {
	usual := 0
	for _, pred := range b.preds {
		if pred.Rarity <= b.Rarity {
			usual++
		}
	}
	return usual > 1 && !b.isHeader()
}

func (b *Block) isHeader() bool { return b.Loop != nil && b.Loop.Header == b }

// splitEdges puts a block on each edge from a fork to a join, for the moves that only that path needs.
func (f *Func) splitEdges() {
	preds := make([]int32, len(f.Blocks))
	for i, b := range f.Blocks {
		b.Index = i
	}
	for _, b := range f.Blocks {
		for _, succ := range b.Succs {
			preds[succ.Index]++
		}
	}
	blocks := make([]*Block, 0, len(f.Blocks))
	for _, b := range f.Blocks {
		blocks = append(blocks, b)
		for k, succ := range b.Succs {
			if len(b.Succs) > 1 && preds[succ.Index] > 1 {
				b.Succs[k] = &Block{Succs: []*Block{succ}, Rarity: max(b.Rarity, succ.Rarity)}
				blocks = append(blocks, b.Succs[k])
			}
		}
	}
	f.Blocks = blocks
}

// findLoops links predecessors and loops, and moves the blocks that leave a loop to after it.
func (f *Func) findLoops() {
	for i, b := range f.Blocks {
		b.Index = i
		for _, succ := range b.Succs {
			succ.preds = append(succ.preds, b)
		}
	}
	for _, b := range f.Blocks {
		if len(b.Succs) == 1 && b.Succs[0].Index <= b.Index {
			collectLoop(b.Succs[0], b)
		}
	}
	var outermost []*Block
	for _, b := range f.Blocks {
		l := b.Loop
		if b.isHeader() {
			l = l.Parent
		}
		if l == nil {
			outermost = append(outermost, b)
		} else {
			l.members = append(l.members, b)
		}
	}
	f.Blocks = f.Blocks[:0]
	f.arrange(outermost, 0)
}

// collectLoop walks back from a latch. The loops inside are known, since their latches come earlier.
func collectLoop(header, latch *Block) {
	l := &Loop{Header: header, Latch: latch, Innermost: true}
	header.Loop = l
	for pending := []*Block{latch}; len(pending) > 0; {
		b := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if b.Loop == nil {
			b.Loop = l
			pending = append(pending, b.preds...)
			continue
		}
		inner := b.Loop
		for inner.Parent != nil {
			inner = inner.Parent
		}
		if inner != l {
			inner.Parent, l.Innermost = l, l.Innermost && !l.usually(inner.Header)
			pending = append(pending, inner.Header.preds[0])
		}
	}
}

func (f *Func) arrange(members []*Block, depth int) {
	for _, b := range members {
		b.Index = len(f.Blocks)
		f.Blocks = append(f.Blocks, b)
		if b.isHeader() {
			b.Loop.depth = depth + 1
			f.arrange(b.Loop.members, depth+1)
		}
	}
}
