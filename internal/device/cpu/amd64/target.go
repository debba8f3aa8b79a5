// Package amd64 is the codegen.Target for x86-64 with AVX2, FMA, BMI1 and BMI2, and optionally AVX-512.
//
// With AVX2, vectors are the 16 registers of 256 bits, and a mask is a vector whose true lanes have every bit
// set. With AVX-512 they are 32 registers of 512 bits, and a mask is the low bits of one of k1 to k7; its other
// bits are unspecified. Floats use the low lane of a vector register; the other lanes are unspecified. R15
// addresses the thread's context, which leaves 14 general registers.
//
// Selection emits the rows of one table of encodings, and a few sequences that Encode expands once the
// registers are known. A row gets the EVEX prefix only where its operands need it. The package is plain Go, so it compiles for x86-64 on any host.
package amd64

import (
	"golang.org/x/arch/x86/x86asm"
	"golang.org/x/sys/cpu"

	"github.com/blazar-lang/blazar/internal/device/cpu/codegen"
	"github.com/blazar-lang/blazar/internal/device/cpu/regalloc"
	"github.com/blazar-lang/blazar/internal/ir"
)

type (
	inst    = codegen.Inst
	reg     = codegen.Reg
	address = codegen.Address
	opcode  = regalloc.Opcode
)

// The registers, in the processor's order.
const (
	rax reg = iota + 1
	rcx
	rdx
	rbx
	rsp
	rbp
	rsi
	rdi
	r8
	r9
	r10
	r11
	r12
	r13
	r14
	r15
	ymm0

	ymm15  = ymm0 + 15
	k0     = ymm0 + 32
	k7     = k0 + 7
	none   = regalloc.None
	memory = regalloc.Memory
)

const (
	xmmBytes = 16
	ymmBytes = 32
	zmmBytes = 64
)

var avx2 = codegen.Machine{
	Name:        "avx2",
	VectorBytes: ymmBytes,
	Registers: regalloc.File{
		regalloc.General: 0xffff &^ regalloc.SetOf(rsp, r15),
		regalloc.Vector:  0xffff << 16,
	},
	Arguments: [regalloc.Classes][]reg{
		regalloc.General: {rax, rcx, rdx, rbx, rbp, rsi, rdi, r8, r9, r10, r11, r12},
		regalloc.Vector:  {ymm0, ymm0 + 1, ymm0 + 2, ymm0 + 3, ymm0 + 4, ymm0 + 5, ymm0 + 6, ymm0 + 7, ymm0 + 8, ymm0 + 9, ymm0 + 10, ymm0 + 11},
	},
	Stack:      rsp,
	Context:    r15,
	CallBytes:  8,
	FetchBytes: 64,
}

var avx512 = func() codegen.Machine {
	m := avx2
	m.Name, m.VectorBytes = "avx512", zmmBytes
	m.Registers[regalloc.Vector] = 0xffff_ffff << 16
	m.Registers[regalloc.Mask] = 0xfe << 48 // k0 cannot mask an instruction
	return m
}()

// Target is the AVX2 instruction set.
type Target struct {
	// AVX512 adds the extensions F, BW, DQ and VL of AVX-512.
	AVX512 bool
}

// Runs reports whether this processor can execute the target's code.
func (t Target) Runs() bool {
	has := &cpu.X86
	return has.HasAVX2 && has.HasFMA && has.HasBMI1 && has.HasBMI2 &&
		(!t.AVX512 || has.HasAVX512F && has.HasAVX512BW && has.HasAVX512DQ && has.HasAVX512VL)
}

// Machine implements codegen.Target.
func (t Target) Machine() *codegen.Machine {
	if t.AVX512 {
		return &avx512
	}
	return &avx2
}

// Supports implements codegen.Target.
func (t Target) Supports(q codegen.Query) bool {
	switch q.Op {
	case ir.OpRead, ir.OpWrite, ir.OpGather:
		plain := q.Op != ir.OpGather && (!q.Masked || t.AVX512) && !q.Streaming
		return plain || q.Operand.Elem.Size() >= 4 && (!q.Masked || !q.Streaming)
	case ir.OpDiv, ir.OpRem:
		return q.Result.IsFloat()
	case ir.OpMul:
		return q.Operand.Kind != ir.KindI64 || t.AVX512
	case ir.OpMulHigh, ir.OpWithin:
		return q.Operand.Kind != ir.KindI64
	case ir.OpConvert:
		return q.Result.Bits() == q.Operand.Bits() && (q.Result.Bits() == 32 || t.AVX512)
	case ir.OpMin, ir.OpMax:
		return q.Result.IsInt()
	case ir.OpMirror, ir.OpWrap, ir.OpMath, ir.OpLowBit:
		return false
	}
	return true
}

// Disassemble implements codegen.Target, in Intel's syntax.
func (Target) Disassemble(code []byte, at int, name func(offset int) string) (string, int) {
	in, err := x86asm.Decode(code[at:], 64)
	if err != nil {
		panic("amd64: cannot decode generated code: " + err.Error())
	}
	for k, arg := range in.Args {
		// The decoder leaves out the base of a VEX instruction's relative address. No address is absolute.
		if mem, ok := arg.(x86asm.Mem); ok && mem.Base == 0 && mem.Index == 0 {
			mem.Base = x86asm.RIP
			in.Args[k] = mem
		}
	}
	const origin = 1 << 12 // the printer takes address 0 for none
	symbol := func(addr uint64) (string, uint64) {
		if addr < origin || addr >= origin+uint64(len(code)) {
			return "", 0
		}
		return name(int(addr - origin)), addr
	}
	if !refersToCode(in) {
		symbol = nil // or the printer would take an immediate for an address
	}
	return x86asm.IntelSyntax(in, uint64(origin+at), symbol), in.Len
}

func refersToCode(in x86asm.Inst) bool {
	for _, arg := range in.Args {
		_, relative := arg.(x86asm.Rel)
		if mem, ok := arg.(x86asm.Mem); relative || ok && mem.Base == x86asm.RIP {
			return true
		}
	}
	return false
}
