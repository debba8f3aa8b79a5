// Package amd64 is the codegen.Target for x86-64 with AVX2, FMA, BMI1 and BMI2.
//
// Vectors are the 256-bit registers, and a mask is a vector whose true lanes have every bit set. Floats use
// the low lane of the same registers; the other lanes are unspecified. R15 addresses the thread's context,
// which leaves 14 general registers.
//
// Selection emits the rows of one table of encodings, and a few sequences that Encode expands once the
// registers are known. The package is plain Go, so it compiles for x86-64 on any host.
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
	none   = regalloc.None
	memory = regalloc.Memory
)

const (
	vectorBytes = 32
	halfBytes   = 16
)

var machine = codegen.Machine{
	Name:        "avx2",
	VectorBytes: vectorBytes,
	Registers: regalloc.File{
		regalloc.General: 0xffff &^ regalloc.SetOf(rsp, r15),
		regalloc.Vector:  0xffff << 16,
	},
	Arguments: [regalloc.Classes][]reg{
		regalloc.General: {rax, rcx, rdx, rbx, rbp, rsi, rdi, r8, r9, r10, r11, r12},
		regalloc.Vector:  {ymm0, ymm0 + 1, ymm0 + 2, ymm0 + 3, ymm0 + 4, ymm0 + 5, ymm0 + 6, ymm0 + 7, ymm0 + 8, ymm0 + 9, ymm0 + 10, ymm0 + 11},
	},
	Stack:         rsp,
	Context:       r15,
	CallBytes:     8,
	LoopAlignment: 32,
}

// Target is the AVX2 instruction set.
type Target struct{}

// Runs reports whether this processor can execute the code.
func Runs() bool { return cpu.X86.HasAVX2 && cpu.X86.HasFMA && cpu.X86.HasBMI1 && cpu.X86.HasBMI2 }

// Machine implements codegen.Target.
func (Target) Machine() *codegen.Machine { return &machine }

// Supports implements codegen.Target.
func (Target) Supports(q codegen.Query) bool {
	switch q.Op {
	case ir.OpRead, ir.OpWrite, ir.OpGather:
		plain := q.Op != ir.OpGather && !q.Masked && !q.Streaming
		return plain || q.Operand.Elem.Size() >= 4 && (!q.Masked || !q.Streaming)
	case ir.OpDiv, ir.OpRem:
		return q.Result.IsFloat()
	case ir.OpMul, ir.OpMulHigh, ir.OpWithin:
		return q.Operand.Kind != ir.KindI64
	case ir.OpConvert:
		return q.Result.Bits() == 32 && q.Operand.Bits() == 32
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
