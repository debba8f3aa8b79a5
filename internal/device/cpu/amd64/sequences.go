package amd64

import (
	"bytes"
	"encoding/binary"
	"slices"

	"github.com/blazar-lang/blazar/internal/device/cpu/codegen"
	"github.com/blazar-lang/blazar/internal/device/cpu/exec"
	"github.com/blazar-lang/blazar/internal/device/cpu/regalloc"
)

// The instructions whose encoding depends on the registers that they get, or that take several rows.
const (
	add          opcode = firstSequence + iota // Src[0] + Src[1]
	addImm                                     // Src[0] + Imm
	quotient                                   // Src[0] / Src[1]; clobbers rax and rdx
	remainder                                  // likewise
	set                                        // 1 if Cond holds, else 0
	choose                                     // Src[0] if Cond holds, else Src[1]; tied to either
	chooseForNaN                               // Src[1] if the float Src[2] is NaN, else Src[0]; tied to that
	compareSwap                                // replaces Src[0] at Mem by Src[1], and sets the flags; clobbers rax
	fence                                      // orders streaming writes
	fused                                      // Src[0]*Src[1] + Src[2], with the signs that Imm gives; tied to any
	gather                                     // the lanes that the mask Src[0], if any, selects; early, and clobbers ymm15 or k7
	truncate                                   // the float Src[0] as an integer of Size bytes, saturated
	ternary                                    // the function of three sources whose truth table is Imm; tied to any
	permuteTwo                                 // the words of Src[0] and Src[2] that Src[1] names; tied to either of the first two
)

// The values of Imm for fused.
const (
	negateAddend  = 2
	negateProduct = 4
)

func isVector(r reg) bool { return r >= ymm0 && r < k0 }

func isMask(r reg) bool { return r >= k0 && r <= k7 }

func inContext(offset int32) address { return address{Base: r15, Disp: offset} }

// Encode implements codegen.Target.
func (Target) Encode(a *codegen.Assembler, in *inst) {
	switch {
	case in.Op < codegen.FirstTargetOp:
		putCommon(a, *in)
	case in.Op >= firstSequence:
		putSequence(a, *in)
	case in.Op == cmp && in.Src[0] == memory:
		put(a, as(cmpReversed, *in))
	case in.Op == cmpImm && in.Imm == 0 && in.Src[0] != memory:
		put(a, inst{Op: test, Size: in.Size, Src: [3]reg{in.Src[0], in.Src[0]}})
	default:
		put(a, *in)
	}
}

func as(op opcode, in inst) inst {
	in.Op = op
	return in
}

// putCommon appends an instruction that every target has.
func putCommon(a *codegen.Assembler, in inst) {
	switch in.Op {
	case regalloc.Move:
		putMove(a, in.Size, in.Dst, in.Src[0], in.Mem)
	case regalloc.Load:
		putMove(a, in.Size, in.Dst, memory, in.Mem)
	case regalloc.Store:
		if in.Op, in.Cond = movStore, moveFormat(in.Size); isVector(in.Src[0]) {
			in.Op = vstore
		} else if isMask(in.Src[0]) {
			in.Op = kmovStore
		}
		put(a, in)
	case regalloc.Constant:
		putConstant(a, in.Dst, int(in.Imm))
	case regalloc.Enter:
		if in.Imm != 0 {
			put(a, inst{Op: addToImm, Size: 8, Dst: rsp, Imm: -in.Imm})
			put(a, inst{Op: cmp, Size: 8, Src: [3]reg{rsp, memory}, Mem: inContext(exec.StackLimitOffset)})
			a.Jump(below, a.Overflow())
		}
	case regalloc.Return:
		if in.Imm != 0 {
			put(a, inst{Op: addToImm, Size: 8, Dst: rsp, Imm: in.Imm})
		}
		a.Code = append(a.Code, 0xc3) // ret
	case regalloc.Call:
		a.Code = append(a.Code, 0xe8)
		putReference(a, codegen.Label(in.Imm), 0)
	case regalloc.Leave:
		put(a, inst{Op: movStoreImm, Size: 4, Mem: inContext(exec.StatusOffset), Imm: in.Imm})
		put(a, inst{Op: callIndirect, Mem: inContext(exec.LeaveOffset)})
	case codegen.LoadAddress:
		put(a, as(lea, in))
	case codegen.Poll:
		put(a, inst{Op: cmpImm, Size: 4, Src: [3]reg{memory}, Mem: inContext(exec.InterruptOffset)})
		a.Jump(notEqual, a.Interrupted())
	case codegen.Trap:
		a.Code = append(a.Code, 0x0f, 0x0b) // ud2
	}
}

// moveFormat returns the format of the load or store that moves so many bytes of a vector register.
func moveFormat(size uint8) uint8 {
	switch size {
	case 4:
		return ss
	case 8:
		return sd
	default:
		return ps
	}
}

// putMove copies from a register, or from memory at m.
func putMove(a *codegen.Assembler, size uint8, to, from reg, m address) {
	in := inst{Op: mov, Size: size, Dst: to, Src: [3]reg{from}, Mem: m}
	switch {
	case to == from:
		return
	case isVector(to) && from == memory:
		in.Op, in.Cond = vload, moveFormat(size)
	case isVector(to):
		in.Op = vcopy
	case isMask(to):
		in.Op = kmov
	}
	put(a, in)
}

func putConstant(a *codegen.Assembler, to reg, n int) {
	data := a.Constant(n)
	constant := address{Space: regalloc.Pool, Disp: int32(n)}
	switch {
	case to < ymm0:
		putInteger(a, to, int64(binary.LittleEndian.Uint64(data)))
	case isMask(to):
		putMove(a, 0, to, memory, constant)
	case bytes.Count(data, []byte{0}) == len(data):
		putIdiom(a, vxor, xmmBytes, to)
	case len(data) == zmmBytes:
		putWideConstant(a, to, n)
	case bytes.Count(data, []byte{0xff}) == len(data) && to <= ymm15:
		putIdiom(a, vpcmpeqd, ymmBytes, to)
	default:
		putMove(a, uint8(len(data)), to, memory, constant)
	}
}

// putWideConstant broadcasts a lane if it can, which spares the pool a cache line.
func putWideConstant(a *codegen.Assembler, to reg, n int) {
	in := inst{Op: vload, Size: zmmBytes, Dst: to, Src: [3]reg{memory}}
	if lane, ok := a.Repeated(n, 4); ok {
		in.Op, n = vbroadcastss, lane
	} else if lane, ok := a.Repeated(n, 8); ok {
		in.Op, n = vbroadcastsd, lane
	}
	in.Mem = address{Space: regalloc.Pool, Disp: int32(n)}
	put(a, in)
}

// putIdiom appends an instruction whose result does not depend on the register that it reads.
func putIdiom(a *codegen.Assembler, op opcode, size uint8, r reg) {
	put(a, inst{Op: op, Size: size, Dst: r, Src: [3]reg{r, r}})
}

// putInteger sets a register without touching the flags.
func putInteger(a *codegen.Assembler, to reg, n int64) {
	high, low := number(to)>>3, number(to)&7
	switch {
	case n == int64(uint32(n)):
		if high != 0 {
			a.Code = append(a.Code, 0x41)
		}
		a.Code = binary.LittleEndian.AppendUint32(append(a.Code, 0xb8+low), uint32(n))
	case fitsInt32(n):
		a.Code = binary.LittleEndian.AppendUint32(append(a.Code, 0x48|high, 0xc7, 0xc0|low), uint32(n))
	default:
		a.Code = binary.LittleEndian.AppendUint64(append(a.Code, 0x48|high, 0xb8+low), uint64(n))
	}
}

func putSequence(a *codegen.Assembler, in inst) {
	switch in.Op {
	case add:
		putAdd(a, in)
	case addImm:
		if x := in.Src[0]; x != in.Dst && x != memory {
			put(a, inst{Op: lea, Size: in.Size, Dst: in.Dst, Mem: address{Base: x, Disp: int32(in.Imm)}})
			return
		}
		putMove(a, in.Size, in.Dst, in.Src[0], in.Mem)
		put(a, as(addToImm, in))
	case quotient, remainder:
		putDivision(a, in)
	case set:
		putInteger(a, in.Dst, 0)
		put(a, as(setByte, in))
	case choose:
		if in.Dst == in.Src[0] {
			in.Cond ^= 1
		}
		put(a, as(cmov, in))
	case chooseForNaN:
		to, from := in.Dst, in.Src[1]
		put(a, inst{Op: vucomis, Cond: in.Cond, Src: [3]reg{in.Src[2], in.Src[2]}})
		a.OutOfLine(noParity.Not(), func(codegen.Label) { putMove(a, xmmBytes, to, from, address{}) })
	case compareSwap:
		putMove(a, 8, rax, in.Src[0], address{})
		if in.Op, in.Src[0] = cmpxchg, in.Src[1]; in.Size == 1 {
			in.Op = cmpxchg8
		}
		put(a, in)
	case fence:
		a.Code = append(a.Code, 0x0f, 0xae, 0xf8) // sfence
	case fused:
		putFused(a, in)
	case gather:
		putGather(a, in)
	case truncate:
		putTruncation(a, in)
	case ternary:
		putTernary(a, in)
	case permuteTwo:
		x, indices, y := in.Src[0], in.Src[1], in.Src[2]
		if in.Op, in.Src = vpermt2ps, [3]reg{indices, y}; in.Dst != x {
			in.Op, in.Src = vpermi2ps, [3]reg{x, y}
		}
		put(a, in)
	}
}

// putGather works on a copy of the mask, which the processor clears as it goes.
func putGather(a *codegen.Assembler, in inst) {
	mask, pending := in.Src[0], ymm15
	ones := inst{Op: vpcmpeqd, Size: ymmBytes, Dst: ymm15, Src: [3]reg{ymm15, ymm15}}
	if in.Op, in.Src = vgather, [3]reg{ymm15}; in.Size == zmmBytes {
		pending, ones = k7, inst{Op: kxnor, Dst: k7, Src: [3]reg{k0, k0}}
		in.Op, in.Src = vgatherMasked, [3]reg{2: k7}
	}
	if mask == none {
		put(a, ones)
	} else {
		putMove(a, in.Size, pending, mask, address{})
	}
	putIdiom(a, vxor, xmmBytes, in.Dst)
	put(a, in)
}

// putTernary puts the overwritten source first and any memory operand last, and reorders the table to match.
func putTernary(a *codegen.Assembler, in inst) {
	own := slices.Index(in.Src[:], in.Dst)
	order := [3]int{own, (own + 1) % 3, (own + 2) % 3}
	if in.Src[order[1]] == memory {
		order[1], order[2] = order[2], order[1]
	}
	var table int64
	for row := range 8 {
		original := 0
		for place, k := range order {
			original |= row >> (2 - place) & 1 << (2 - k)
		}
		table |= in.Imm >> original & 1 << row
	}
	in.Op, in.Imm, in.Src = vpternlog, table, [3]reg{in.Src[order[1]], in.Src[order[2]]}
	put(a, in)
}

func putAdd(a *codegen.Assembler, in inst) {
	x, y := in.Src[0], in.Src[1]
	if y == memory {
		x, y = y, x
	}
	switch {
	case in.Dst == x || in.Dst == y:
		put(a, as(addTo, in))
	case x == memory:
		putMove(a, in.Size, in.Dst, memory, in.Mem)
		put(a, inst{Op: addTo, Size: in.Size, Dst: in.Dst, Src: [3]reg{y}})
	default:
		put(a, inst{Op: lea, Size: in.Size, Dst: in.Dst, Mem: address{Base: x, Index: y, Scale: 1}})
	}
}

func putDivision(a *codegen.Assembler, in inst) {
	putMove(a, in.Size, rax, in.Src[0], in.Mem)
	if in.Size == 8 {
		a.Code = append(a.Code, 0x48)
	}
	a.Code = append(a.Code, 0x99) // cdq or cqo
	put(a, inst{Op: idiv, Size: in.Size, Src: [3]reg{in.Src[1]}, Mem: in.Mem})
	result := rax
	if in.Op == remainder {
		result = rdx
	}
	putMove(a, in.Size, in.Dst, result, address{})
}

// putFused picks the form that overwrites the right operand and has any memory operand last.
func putFused(a *codegen.Assembler, in inst) {
	x, y, z := in.Src[0], in.Src[1], in.Src[2]
	if y == in.Dst || x == memory {
		x, y = y, x
	}
	switch {
	case z == in.Dst:
		in.Op, in.Src = vfma231, [3]reg{x, y}
	case y == memory:
		in.Op, in.Src = vfma132, [3]reg{z, y}
	default:
		in.Op, in.Src = vfma213, [3]reg{y, z}
	}
	put(a, in)
}

// putTruncation repairs, out of line, the least integer that the processor gives for NaN and every overflow.
func putTruncation(a *codegen.Assembler, in inst) {
	x, r, size := in.Src[0], in.Dst, in.Size
	put(a, as(vcvttf2si, in))
	put(a, inst{Op: cmpImm, Size: size, Src: [3]reg{r}, Imm: 1})
	a.OutOfLine(overflow, func(back codegen.Label) {
		floatBytes := uint8(4) << (in.Cond & 1)
		put(a, inst{Op: vmovToGeneral, Size: floatBytes, Dst: r, Src: [3]reg{x}})
		put(a, inst{Op: shrImm, Size: floatBytes, Dst: r, Imm: 8*int64(floatBytes) - 1})
		put(a, inst{Op: addToImm, Size: size, Dst: r, Imm: -1})
		put(a, inst{Op: btcImm, Size: size, Dst: r, Imm: 8*int64(size) - 1})
		put(a, inst{Op: vucomis, Cond: in.Cond, Src: [3]reg{x, x}})
		a.Jump(noParity, back)
		putInteger(a, r, 0)
	})
}
