// Package arm64 is the codegen.Target for ARMv8.0 with NEON.
//
// Vectors are the 128-bit registers, and a mask is a vector whose true lanes have every bit set. Floats use
// the low lane of the same registers; the other lanes are unspecified. X19 addresses the thread's context, and
// X16 and X17 are scratch within a sequence. The platform's X18, Go's X28 and the frame pointer are never
// touched, and X30 only links calls, which leaves 24 general registers.
//
// Selection emits the rows of one table of encodings, and a few sequences that Encode expands once the
// registers and the frame are known. A module's code may take up to 128 MB, the reach of a branch. The package
// is plain Go, so it compiles for arm64 on any host.
package arm64

import (
	"runtime"
	"strings"

	"golang.org/x/arch/arm64/arm64asm"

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
	x0 reg = 1

	scratch  = x0 + 16
	scratch2 = x0 + 17
	context  = x0 + 19
	link     = x0 + 30
	sp       = x0 + 31
	v0       = x0 + 32

	none = regalloc.None
	// zero is how an absent operand encodes. Where a row reads it as the stack pointer, selection avoids it.
	zero = none
)

const (
	vectorBytes      = 16
	instructionBytes = 4
)

var machine = codegen.Machine{
	Name:        "neon",
	VectorBytes: vectorBytes,
	Registers: regalloc.File{
		regalloc.General: 0xffff | 0xff<<20,
		regalloc.Vector:  0xffffffff << 32,
	},
	Arguments: [regalloc.Classes][]reg{
		regalloc.General: sixteenFrom(x0),
		regalloc.Vector:  sixteenFrom(v0),
	},
	Stack:      sp,
	Context:    context,
	LinkBytes:  8,
	FetchBytes: 32,
}

func sixteenFrom(r reg) []reg {
	regs := make([]reg, 16)
	for i := range regs {
		regs[i] = r + reg(i)
	}
	return regs
}

// Target is the NEON instruction set.
type Target struct{}

// Runs reports whether this processor can execute the code. Go itself needs NEON on arm64.
func (Target) Runs() bool { return runtime.GOARCH == "arm64" }

// Machine implements codegen.Target.
func (Target) Machine() *codegen.Machine { return &machine }

// Supports implements codegen.Target.
func (Target) Supports(q codegen.Query) bool {
	switch q.Op {
	case ir.OpRead, ir.OpWrite:
		return !q.Masked && !q.Streaming && q.Packed == 0
	case ir.OpDiv:
		return q.Result.IsFloat()
	case ir.OpMul:
		return q.Result.Kind != ir.KindI64
	case ir.OpConvert:
		return q.Result.Bits() == q.Operand.Bits()
	case ir.OpMin, ir.OpMax:
		return q.Result.IsInt()
	case ir.OpGather, ir.OpPrefetch, ir.OpRem, ir.OpMirror, ir.OpWrap, ir.OpMath, ir.OpLowBit:
		return false
	}
	return true
}

// Disassemble implements codegen.Target, in the GNU assembler's syntax.
func (Target) Disassemble(code []byte, at int, name func(offset int) string) (string, int) {
	in, err := arm64asm.Decode(code[at:])
	if err != nil {
		panic("arm64: cannot decode generated code: " + err.Error())
	}
	text := strings.TrimSpace(arm64asm.GNUSyntax(in))
	for _, arg := range in.Args {
		if distance, ok := arg.(arm64asm.PCRel); ok {
			target := at + int(distance)
			if in.Op == arm64asm.ADRP {
				load := wordAt(code, at+instructionBytes)
				target = target&^(pageBytes-1) + int(load>>10&0xfff)<<accessLog(load)
			}
			text = strings.Replace(text, distance.String(), name(target), 1)
		}
	}
	return text, instructionBytes
}
