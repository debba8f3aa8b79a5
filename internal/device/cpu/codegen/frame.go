package codegen

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/device/cpu/regalloc"
)

// layOutFrame makes the references to the frame concrete. From the stack pointer up, a frame holds the link
// register, the spill slots and the buffers.
func (l *lowering) layOutFrame(spillBytes int) {
	if !slices.ContainsFunc(l.code.Blocks, needsFrame) {
		return
	}
	m := l.machine
	spills := roundUp(m.LinkBytes, m.VectorBytes)
	locals := spills + spillBytes
	if l.locals > 0 {
		locals = roundUp(locals, m.VectorBytes)
	}
	size := int64(roundUp(locals+l.locals+m.CallBytes, m.VectorBytes) - m.CallBytes)

	openers, frameless := delayFrame(l.code.Blocks[0])
	for _, b := range openers {
		b.Insts = slices.Insert(b.Insts, 0, Inst{Op: regalloc.Enter, Imm: size})
	}
	for _, b := range l.code.Blocks {
		for k := range b.Insts {
			switch in := &b.Insts[k]; {
			case in.Op == regalloc.Return && !slices.Contains(frameless, b):
				in.Imm = size
			case in.Mem.Space == regalloc.Spills:
				in.Mem = inFrame(in.Mem, m.Stack, spills)
			case in.Mem.Space == regalloc.Locals:
				in.Mem = inFrame(in.Mem, m.Stack, locals)
			}
		}
	}
}

func inFrame(a Address, stack Reg, offset int) Address {
	a.Space, a.Base, a.Disp = regalloc.Absolute, stack, a.Disp+int32(offset)
	return a
}

func needsFrame(b *block) bool {
	for k := range b.Insts {
		in := &b.Insts[k]
		if in.Op == regalloc.Call || in.Op == regalloc.Leave || in.Mem.Space == regalloc.Spills || in.Mem.Space == regalloc.Locals {
			return true
		}
	}
	return false
}

// delayFrame returns the blocks that open the frame, and those that return without one. The base case of a
// recursion, which is half of all its calls, is usually among the latter.
func delayFrame(entry *block) (openers, frameless []*block) {
	const maxDepth = 4
	var visit func(b *block, depth int)
	visit = func(b *block, depth int) {
		opened, spared := len(openers), len(frameless)
		if len(b.Succs) != 1 && depth <= maxDepth && !needsFrame(b) {
			if len(b.Succs) == 0 {
				frameless = append(frameless, b)
			}
			for _, succ := range b.Succs {
				visit(succ, depth+1)
			}
		}
		if len(frameless) == spared {
			openers = append(openers[:opened], b)
		}
	}
	visit(entry, 0)
	return openers, frameless
}
