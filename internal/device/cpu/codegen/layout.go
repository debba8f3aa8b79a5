package codegen

import (
	"cmp"
	"slices"

	"github.com/blazar-lang/blazar/internal/device/cpu/regalloc"
)

// functionAlignment is the multiple of bytes at which functions start.
const functionAlignment = 16

// assemble allocates a function's registers and appends its code.
func (m *module) assemble(l *lowering, entry Label, name string) {
	a := m.assembler
	l.layOutFrame(regalloc.Allocate(l.code, m.machine.Registers))
	labels := make([]Label, len(l.code.Blocks))
	for i := range labels {
		labels[i] = a.NewLabel()
	}
	a.align(functionAlignment)
	a.Bind(entry)
	m.name(entry, name)

	order := orderBlocks(l.code.Blocks)
	for i, b := range order {
		if loop := tightLoop(order, i); loop != nil && loop != tightLoop(order, i-1) {
			a.mark(markLoopStart, Always, Label(m.machine.FetchBytes))
		}
		a.Bind(labels[b.Index])
		for k := range b.Insts {
			in := &b.Insts[k]
			m.noteOrigin(in.Origin)
			m.target.Encode(a, in)
		}
		var next *block
		if i+1 < len(order) {
			next = order[i+1]
		}
		appendJumps(a, b, next, labels)
		if loop := tightLoop(order, i); loop != nil && loop != tightLoop(order, i+1) {
			a.mark(markLoopEnd, Always, 0)
		}
	}
	a.appendOutOfLine()
}

// tightLoop returns the innermost loop on whose usual path the i-th block lies, or nil.
func tightLoop(order []*block, i int) *regalloc.Loop {
	if i < 0 || i == len(order) || order[i].Loop == nil || !order[i].Loop.Innermost || order[i].Rarity > 0 {
		return nil
	}
	return order[i].Loop
}

func appendJumps(a *Assembler, b, next *block, labels []Label) {
	if len(b.Succs) == 0 {
		return
	}
	other := destination(b.Succs[0])
	if len(b.Succs) == 2 {
		cond, taken := Cond(b.Cond), other
		other = destination(b.Succs[1])
		// Fall through if possible, and otherwise spare the path that stays in the loop a second jump.
		if taken == next || other != next && other.Loop == b.Loop && taken.Loop != b.Loop {
			cond, taken, other = cond.Not(), other, taken
		}
		a.Jump(cond, labels[taken.Index])
	}
	if other != next {
		a.Jump(Always, labels[other.Index])
	}
}

// onlyJumps reports whether b needs no code of its own. A loop of such blocks keeps its header.
func onlyJumps(b *block) bool {
	return len(b.Insts) == 0 && len(b.Succs) == 1 && (b.Loop == nil || b.Loop.Header != b)
}

// destination returns the first block with code that a jump to b gets to.
func destination(b *block) *block {
	end := b
	for onlyJumps(end) {
		end = end.Succs[0]
	}
	for b != end { // shorten the way for the next jump
		b, b.Succs[0] = b.Succs[0], end
	}
	return end
}

// orderBlocks returns the blocks that need code: loops rotated, and the rare ones after all others.
func orderBlocks(blocks []*block) []*block {
	order := slices.Clone(blocks)
	for _, b := range blocks {
		if b.Loop != nil && b.Loop.Latch == b {
			rotate(order[b.Loop.Header.Index:b.Index+1], b.Loop)
		}
	}
	order = slices.DeleteFunc(order, onlyJumps)
	slices.SortStableFunc(order, func(x, y *block) int { return cmp.Compare(x.Rarity, y.Rarity) })
	return order
}

// rotate moves the blocks after a loop's last exit test to its front, so that the test also jumps back. If
// that test is where paths join, it goes along: each path then takes one jump, to the test, where some would take two.
func rotate(blocks []*block, loop *regalloc.Loop) {
	leaves := func(succ *block) bool { return succ.Index > loop.Latch.Index && succ.Rarity <= loop.Header.Rarity }
	for i, b := range slices.Backward(blocks) {
		if b.Loop == loop && b.Rarity == loop.Header.Rarity && slices.ContainsFunc(b.Succs, leaves) {
			if !b.Joins() {
				i++
			}
			slices.Reverse(blocks[:i])
			slices.Reverse(blocks[i:])
			slices.Reverse(blocks)
			return
		}
	}
}
