package amd64

import (
	"encoding/binary"
	"math/bits"

	"github.com/blazar-lang/blazar/internal/device/cpu/codegen"
	"github.com/blazar-lang/blazar/internal/device/cpu/regalloc"
)

// number returns the bits that encode a register: five for a vector, and otherwise at most four.
func number(r reg) byte {
	if r >= ymm0 {
		return byte(r-ymm0) & 31
	}
	return byte(r.Number())
}

func fitsInt8(n int64) bool { return n == int64(int8(n)) }

func fitsInt32(n int64) bool { return n == int64(int32(n)) }

func (f field) operand(in *inst) reg {
	switch f {
	case dst:
		if in.Dst == none {
			return memory
		}
		return in.Dst
	case src0:
		return in.Src[0]
	case src1:
		return in.Src[1]
	case other:
		if in.Src[0] == in.Dst {
			return in.Src[1]
		}
		return in.Src[0]
	case mem:
		return memory
	case unused:
		return rax
	default:
		return rax + reg(f-digit)
	}
}

// encoding is an instruction taken apart into what its bytes say.
type encoding struct {
	form
	reg, vvvv, rm reg
	w             bool
	immBytes      int
}

func (e *encoding) describe(in *inst) {
	f := &forms[in.Op]
	e.form, e.reg, e.vvvv, e.rm = *f, f.fields.reg.operand(in), f.fields.vvvv.operand(in), f.fields.rm.operand(in)
	double := in.Cond & 1
	e.w = f.has(wide) || f.has(sized) && in.Size == 8 || f.has(doubleW) && double != 0
	switch {
	case f.has(formatPrefix):
		e.space |= space(in.Cond)
	case f.has(doublePrefix):
		e.space |= space(double)
	case f.has(conditional | formatOpcode):
		e.opcode += in.Cond
	case f.has(doubleOpcode):
		e.opcode += double
	case f.has(fusedOpcode):
		e.opcode += in.Cond>>1 + byte(in.Imm)
	case f.has(sized) && in.Size == 2:
		e.space |= p66
	}
	switch {
	case f.has(shortens) && fitsInt8(in.Imm):
		e.opcode, e.immBytes = e.opcode+2, 1
	case f.has(imm32):
		e.immBytes = 4
	case f.has(imm8 | is4):
		e.immBytes = 1
	}
}

func (f *form) has(t traits) bool { return f.traits&t != 0 }

// put appends an instruction of the table.
func put(a *codegen.Assembler, in inst) {
	// Only the second source can be memory. If it is a low register, a shorter prefix may do.
	if x, y := in.Src[0], in.Src[1]; forms[in.Op].has(commutes) && (x == memory || y != memory && number(x) < 8 && number(y) >= 8) {
		in.Src[0], in.Src[1] = y, x
	}
	var e encoding
	e.describe(&in)
	rxb, dispUnit := number(e.reg)&8>>1, int32(1)
	if e.rm != memory {
		rxb |= number(e.rm) >> 3 // EVEX takes the fifth bit from X
	} else if in.Mem.Space != regalloc.Pool {
		rxb |= number(in.Mem.Base) >> 3
		if in.Mem.Index != none {
			rxb |= number(in.Mem.Index) & 8 >> 2
		}
	}
	switch {
	case needsEVEX(&in):
		dispUnit = e.putEVEX(a, &in, rxb)
	case e.has(vex):
		a.Code = e.appendVEX(a.Code, rxb, in.Size == ymmBytes || e.has(long))
	default:
		a.Code = e.appendPrefixes(a.Code, rxb)
	}
	a.Code = append(a.Code, e.opcode)

	switch modRM := number(e.reg) & 7 << 3; {
	case e.rm != memory:
		a.Code = append(a.Code, 0xc0|modRM|number(e.rm)&7)
	case in.Mem.Space == regalloc.Pool:
		a.Code = append(a.Code, modRM|5)
		putReference(a, a.ConstantLabel(int(in.Mem.Disp)), e.immBytes)
	default:
		a.Code = appendAddress(a.Code, modRM, in.Mem, dispUnit)
	}

	switch {
	case e.has(is4):
		a.Code = append(a.Code, number(in.Src[2])<<4)
	case e.immBytes == 1:
		a.Code = append(a.Code, byte(in.Imm))
	case e.immBytes == 4:
		a.Code = binary.LittleEndian.AppendUint32(a.Code, uint32(in.Imm))
	}
}

func (e *encoding) appendVEX(code []byte, rxb byte, ymm bool) []byte {
	last := ^number(e.vvvv)&15<<3 | byte(e.space&prefixBits)
	if ymm {
		last |= 4
	}
	if e.space&^prefixBits == m0F && rxb&3 == 0 && !e.w {
		return append(code, 0xc5, ^rxb&4<<5|last)
	}
	if e.w {
		last |= 0x80
	}
	return append(code, 0xc4, ^rxb<<5|byte(e.space>>2), last)
}

func (e *encoding) appendPrefixes(code []byte, rxb byte) []byte {
	if prefix := e.space & prefixBits; prefix != 0 {
		code = append(code, [...]byte{p66: 0x66, pF3: 0xf3, pF2: 0xf2}[prefix])
	}
	if e.has(locked) {
		code = append(code, 0xf0)
	}
	if e.w {
		rxb |= 8
	}
	// Without REX, the byte registers from 4 on are AH to BH.
	if rxb != 0 || e.has(byteReg) && e.reg >= rsp || e.has(byteRM) && e.rm >= rsp && e.rm != memory {
		code = append(code, 0x40|rxb)
	}
	if e.space&m0F != 0 {
		code = append(code, 0x0f)
	}
	return code
}

// appendAddress appends ModRM, whose reg field is given, and what follows it for base + index*scale + disp.
// A displacement of one byte counts in units of dispUnit.
func appendAddress(code []byte, modRM byte, m address, dispUnit int32) []byte {
	const hasSIB, needsDisp = 4, 5 // as the low bits of a base
	base, dispBytes := number(m.Base)&7, 0
	switch {
	case m.Disp == 0 && base != needsDisp:
	case m.Disp&(dispUnit-1) == 0 && fitsInt8(int64(m.Disp/dispUnit)):
		modRM, dispBytes, m.Disp = modRM|0x40, 1, m.Disp/dispUnit
	default:
		modRM, dispBytes = modRM|0x80, 4
	}
	switch {
	case m.Index != none:
		code = append(code, modRM|hasSIB, byte(bits.TrailingZeros8(m.Scale))<<6|number(m.Index)&7<<3|base)
	case base == hasSIB:
		code = append(code, modRM|hasSIB, hasSIB<<3|base)
	default:
		code = append(code, modRM|base)
	}
	return binary.LittleEndian.AppendUint32(code, uint32(m.Disp))[:len(code)+dispBytes]
}

// putReference appends the distance to a label from the instruction's end, which is `rest` bytes after it.
func putReference(a *codegen.Assembler, to codegen.Label, rest int) {
	a.Refer(to)
	a.Code = binary.LittleEndian.AppendUint32(a.Code, uint32(-4-rest))
}

// Patch implements codegen.Target.
func (Target) Patch(code []byte, at, target int) {
	binary.LittleEndian.PutUint32(code[at:], binary.LittleEndian.Uint32(code[at:])+uint32(target-at))
}

// AppendJump implements codegen.Target.
func (Target) AppendJump(code []byte, cond codegen.Cond, distance int) []byte {
	short := int64(distance - 2)
	switch {
	case fitsInt8(short) && cond == codegen.Always:
		return append(code, 0xeb, byte(short))
	case fitsInt8(short):
		return append(code, 0x70+byte(cond), byte(short))
	case cond == codegen.Always:
		return binary.LittleEndian.AppendUint32(append(code, 0xe9), uint32(distance-5))
	default:
		return binary.LittleEndian.AppendUint32(append(code, 0x0f, 0x80+byte(cond)), uint32(distance-6))
	}
}

// nops has the recommended instruction that does nothing for each length.
var nops = [...]string{
	1: "\x90",
	2: "\x66\x90",
	3: "\x0f\x1f\x00",
	4: "\x0f\x1f\x40\x00",
	5: "\x0f\x1f\x44\x00\x00",
	6: "\x66\x0f\x1f\x44\x00\x00",
	7: "\x0f\x1f\x80\x00\x00\x00\x00",
	8: "\x0f\x1f\x84\x00\x00\x00\x00\x00",
	9: "\x66\x0f\x1f\x84\x00\x00\x00\x00\x00",
}

// AppendPadding implements codegen.Target.
func (Target) AppendPadding(code []byte, n int) []byte {
	for ; n > 0; n -= len(nops) - 1 {
		code = append(code, nops[min(n, len(nops)-1)]...)
	}
	return code
}
