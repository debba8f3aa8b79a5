package arm64

import (
	"encoding/binary"
	"fmt"

	"github.com/blazar-lang/blazar/internal/device/cpu/codegen"
)

// pageBytes is the unit of adrp, whatever pages the system has.
const pageBytes = 4096

// number returns the five bits that encode a register.
func number(r reg) uint32 { return uint32(r.Number()) & 31 }

// wordOf returns the encoding of an instruction of the table.
func wordOf(in inst) uint32 {
	f := &forms[in.Op]
	word := f.bits
	if in.Size == 8 {
		word ^= f.wide
	}
	for k, operand := range [...]uint32{number(in.Dst), number(in.Src[0]) << 5, number(in.Src[1]) << 16, number(in.Src[2]) << 10, uint32(in.Cond) << 12} {
		if f.fields&(rd<<k) != 0 {
			word |= operand
		}
	}
	if f.fields&accesses != 0 {
		word |= log2(in.Size)<<30 | log2(in.Size)>>2<<23
	}
	if f.immediate == nil {
		return word
	}
	encoded, ok := f.immediate(in)
	if !ok {
		panic(fmt.Sprintf("arm64: instruction %#08x cannot hold %d", word, in.Imm))
	}
	return word | encoded
}

// accessLog returns the logarithm of the bytes that a load or store of a vector register moves.
func accessLog(word uint32) uint32 { return word>>30 | word>>23&1<<2 }

func wordAt(code []byte, at int) uint32 { return binary.LittleEndian.Uint32(code[at:]) }

func appendInst(code []byte, in inst) []byte {
	return binary.LittleEndian.AppendUint32(code, wordOf(in))
}

// put appends an instruction of the table.
func put(a *codegen.Assembler, in inst) { a.Code = appendInst(a.Code, in) }

// The bits that choose how a load or store finds its address. Without any, it adds a small signed offset.
const (
	scaledOffset  = 1 << 24
	indexRegister = 0x206800
	scaledIndex   = 1 << 12
)

// addressing returns the bits with which an access of size bytes adds m's index or displacement to its base,
// unless one instruction cannot.
func addressing(m address, size uint8) (encoded uint32, ok bool) {
	switch disp := int64(m.Disp); {
	case m.Index != none:
		encoded = indexRegister | number(m.Index)<<16
		if m.Scale > 1 {
			encoded |= scaledIndex
		}
		return encoded, disp == 0 && (m.Scale == 1 || m.Scale == size)
	case disp >= 0 && disp%int64(size) == 0:
		encoded, ok = unsigned(disp/int64(size), 12, 10)
		return encoded | scaledOffset, ok
	default:
		return signed(disp, 9, 12)
	}
}

// putAccess appends a load or store of r. Whatever part of the address it cannot hold goes to scratch first.
func putAccess(a *codegen.Assembler, op opcode, size uint8, r reg, m address) {
	encoded, ok := addressing(m, size)
	if !ok {
		rest := address{Base: scratch}
		if m.Disp%int32(size) == 0 && m.Disp > 0 {
			rest.Disp = m.Disp & 0xfff
		}
		m.Disp -= rest.Disp
		putAddress(a, scratch, m)
		m = rest
		encoded, _ = addressing(m, size)
	}
	a.Code = binary.LittleEndian.AppendUint32(a.Code, wordOf(inst{Op: op, Size: size, Dst: r, Src: [3]reg{m.Base}})|encoded)
}

// putAddress sets a register, which may be the stack pointer, without touching the flags.
func putAddress(a *codegen.Assembler, to reg, m address) {
	from := m.Base
	add := func(op opcode, r reg, imm int64) {
		put(a, inst{Op: op, Size: 8, Dst: to, Src: [3]reg{from, r}, Imm: imm})
		from = to
	}
	if m.Index != none {
		add(addExtended, m.Index, int64(log2(m.Scale)))
	}
	op, n := signAndMagnitude(addImm, subImm, int64(m.Disp))
	if n >= 1<<24 {
		putInteger(a, scratch2, int64(m.Disp))
		add(addExtended, scratch2, 0)
		return
	}
	if high := n &^ 0xfff; high != 0 {
		add(op, none, high)
	}
	if low := n & 0xfff; low != 0 || from != to {
		add(op, none, low)
	}
}

// signAndMagnitude returns the row, of two opposite ones, that applies n with an immediate that has no sign.
func signAndMagnitude(positive, negative opcode, n int64) (opcode, int64) {
	if n < 0 {
		return negative, -n
	}
	return positive, n
}

// Patch implements codegen.Target. The reference is a call, or an adrp and the load that follows it.
func (Target) Patch(code []byte, at, target int) {
	if wordAt(code, at) == forms[bl].bits {
		appendInst(code[:at], inst{Op: bl, Imm: int64(target - at)})
		return
	}
	load := wordAt(code, at+instructionBytes)
	code = appendInst(code[:at], inst{Op: adrp, Dst: scratch, Imm: int64(target/pageBytes - at/pageBytes)})
	binary.LittleEndian.AppendUint32(code, load|uint32(target%pageBytes)>>accessLog(load)<<10)
}

// AppendJump implements codegen.Target. A conditional jump reaches 1 MB; a longer one skips a plain jump.
func (Target) AppendJump(code []byte, cond codegen.Cond, distance int) []byte {
	if cond != codegen.Always {
		if near := (inst{Op: bCond, Cond: uint8(cond), Imm: int64(distance)}); fits(near) {
			return appendInst(code, near)
		}
		code = appendInst(code, inst{Op: bCond, Cond: uint8(cond.Not()), Imm: 2 * instructionBytes})
		distance -= instructionBytes
	}
	return appendInst(code, inst{Op: b, Imm: int64(distance)})
}

// AppendPadding implements codegen.Target.
func (Target) AppendPadding(code []byte, n int) []byte {
	for range n / instructionBytes {
		code = appendInst(code, inst{Op: nop})
	}
	return code
}
