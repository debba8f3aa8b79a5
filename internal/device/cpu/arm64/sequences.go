package arm64

import (
	"bytes"
	"encoding/binary"

	"github.com/blazar-lang/blazar/internal/device/cpu/codegen"
	"github.com/blazar-lang/blazar/internal/device/cpu/exec"
	"github.com/blazar-lang/blazar/internal/device/cpu/regalloc"
)

// The instructions whose encoding depends on the registers that they get, or that take several rows.
const (
	loadSigned  opcode = firstSequence + iota // Size bytes at Mem, extended to an i32
	blend                                     // the bits of Src[1] where Src[0] has ones, else of Src[2]; tied to any
	atomicAdd                                 // adds Src[1] at the address Src[0], and gives the old value; early
	compareSwap                               // replaces Src[1] at the address Src[0] by Src[2], and sets the flags
)

func isVector(r reg) bool { return r >= v0 }

func inContext(offset int32) address { return address{Base: context, Disp: offset} }

// Encode implements codegen.Target.
func (Target) Encode(a *codegen.Assembler, in *inst) {
	switch {
	case in.Op < codegen.FirstTargetOp:
		putCommon(a, in)
	case in.Op >= firstSequence:
		putSequence(a, in)
	default:
		put(a, *in)
	}
}

// putCommon appends an instruction that every target has.
func putCommon(a *codegen.Assembler, in *inst) {
	switch in.Op {
	case regalloc.Move:
		putMove(a, in.Dst, in.Src[0])
	case regalloc.Load:
		putAccess(a, byClass(in.Dst, ldr, vldr), in.Size, in.Dst, in.Mem)
	case regalloc.Store:
		putAccess(a, byClass(in.Src[0], str, vstr), in.Size, in.Src[0], in.Mem)
	case regalloc.Constant:
		putConstant(a, in.Dst, int(in.Imm))
	case regalloc.Enter:
		if in.Imm != 0 {
			putAddress(a, sp, address{Base: sp, Disp: -int32(in.Imm)})
			putAccess(a, ldr, 8, scratch, inContext(exec.StackLimitOffset))
			put(a, inst{Op: subsExtended, Size: 8, Src: [3]reg{sp, scratch}})
			a.Jump(lower, a.Overflow())
			putAccess(a, str, 8, link, address{Base: sp})
		}
	case regalloc.Return:
		if in.Imm != 0 {
			putAccess(a, ldr, 8, link, address{Base: sp})
			putAddress(a, sp, address{Base: sp, Disp: int32(in.Imm)})
		}
		put(a, inst{Op: ret})
	case regalloc.Call:
		a.Refer(codegen.Label(in.Imm))
		put(a, inst{Op: bl})
	case regalloc.Leave:
		putInteger(a, scratch, in.Imm)
		putAccess(a, str, 4, scratch, inContext(exec.StatusOffset))
		putAccess(a, ldr, 8, scratch, inContext(exec.LeaveOffset))
		put(a, inst{Op: blr, Src: [3]reg{scratch}})
	case codegen.LoadAddress:
		putAddress(a, in.Dst, in.Mem)
	case codegen.Poll:
		putAccess(a, ldr, 4, scratch, inContext(exec.InterruptOffset))
		put(a, inst{Op: subsImm, Size: 4, Src: [3]reg{scratch}})
		a.Jump(notEqual, a.Interrupted())
	case codegen.Trap:
		put(a, inst{Op: brk})
	}
}

func byClass(r reg, general, vector opcode) opcode {
	if isVector(r) {
		return vector
	}
	return general
}

func putMove(a *codegen.Assembler, to, from reg) {
	switch {
	case to == from:
	case isVector(to):
		put(a, inst{Op: vorr, Dst: to, Src: [3]reg{from, from}})
	default:
		put(a, inst{Op: orr, Size: 8, Dst: to, Src: [3]reg{zero, from}})
	}
}

func putConstant(a *codegen.Assembler, to reg, n int) {
	data := a.Constant(n)
	if !isVector(to) {
		putInteger(a, to, int64(binary.LittleEndian.Uint64(data)))
	} else if in, ok := vectorImmediate(to, data); ok {
		put(a, in)
	} else { // a literal load would reach only 1 MB
		a.Refer(a.ConstantLabel(n))
		put(a, inst{Op: adrp, Dst: scratch})
		putAccess(a, vldr, uint8(len(data)), to, address{Base: scratch})
	}
}

// vectorImmediate returns an instruction that fills a register with copies of data, if there is one.
func vectorImmediate(to reg, data []byte) (in inst, ok bool) {
	var whole [vectorBytes]byte
	for i := range whole {
		whole[i] = data[i%len(data)]
	}
	lane := int64(binary.LittleEndian.Uint64(whole[:]))
	for _, in := range [...]inst{
		{Op: vmoviBytes, Size: 8, Imm: lane},
		{Op: vfmovImm, Size: 8, Imm: lane},
		{Op: vmovi, Size: 4, Imm: lane},
		{Op: vmvni, Size: 4, Imm: ^lane},
		{Op: vfmovImm, Size: 4, Imm: lane},
	} {
		if in.Dst = to; bytes.Equal(whole[in.Size:], whole[:vectorBytes-in.Size]) && fits(in) {
			return in, true
		}
	}
	return inst{}, false
}

// putInteger sets a register without touching the flags. It starts from zeros or ones, whichever leaves fewer
// halfwords to fill in.
func putInteger(a *codegen.Assembler, to reg, n int64) {
	size := uint8(8)
	if n == int64(uint32(n)) {
		size = 4
	}
	op, background := movz, int64(0)
	if halfwordsSet(^n, size) < halfwordsSet(n, size) {
		op, background = movn, -1
	}
	count := halfwordsSet(n^background, size)
	if logical := (inst{Op: orrImm, Size: size, Dst: to, Imm: n}); count > 1 && fits(logical) {
		put(a, logical)
		return
	}
	inversion := background
	for place := range int64(size / 2) {
		if uint16((n^background)>>(16*place)) != 0 || count == 0 && place == 0 {
			put(a, inst{Op: op, Size: size, Dst: to, Imm: place<<16 | (n^inversion)>>(16*place)&0xffff})
			op, inversion = movk, 0
		}
	}
}

// halfwordsSet counts those that are not zero in the low size bytes of n.
func halfwordsSet(n int64, size uint8) (count int) {
	for place := range size / 2 {
		if uint16(n>>(16*place)) != 0 {
			count++
		}
	}
	return count
}

func putSequence(a *codegen.Assembler, in *inst) {
	x, y, z := in.Src[0], in.Src[1], in.Src[2]
	// store ends a loop that has so many instructions before it, the first a load-exclusive.
	store := func(value reg, before int64) {
		put(a, inst{Op: stlxr, Size: in.Size, Dst: value, Src: [3]reg{x, scratch2}})
		put(a, inst{Op: cbnz, Dst: scratch2, Imm: -(before + 1) * instructionBytes})
	}
	switch in.Op {
	case loadSigned:
		putAccess(a, ldrSigned, in.Size, in.Dst, in.Mem)
	case blend:
		switch in.Dst {
		case x:
			put(a, inst{Op: vbsl, Dst: x, Src: [3]reg{y, z}})
		case y:
			put(a, inst{Op: vbif, Dst: y, Src: [3]reg{z, x}})
		default:
			put(a, inst{Op: vbit, Dst: z, Src: [3]reg{y, x}})
		}
	case atomicAdd:
		put(a, inst{Op: ldaxr, Size: in.Size, Dst: in.Dst, Src: [3]reg{x}})
		put(a, inst{Op: add, Size: in.Size, Dst: scratch, Src: [3]reg{in.Dst, y}})
		store(scratch, 2)
	case compareSwap:
		put(a, inst{Op: ldaxr, Size: in.Size, Dst: scratch, Src: [3]reg{x}})
		put(a, inst{Op: subsExtended, Size: in.Size, Src: [3]reg{scratch, y}})
		done := a.NewLabel()
		a.Jump(notEqual, done)
		store(z, 3)
		a.Bind(done)
	}
}
