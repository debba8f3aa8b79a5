// Package codegen turns a machine-level ir.Module into code that package exec can run.
//
// It lowers structured control flow to blocks, has a Target select instructions over virtual registers,
// allocates registers, lays out frames and blocks, and assembles. All that two processors can share is
// here; a Target supplies instruction selection and encoding.
//
// Selection goes forward and has no patterns to undo: a Target may absorb an operand's definition into an
// instruction, and a definition that nothing needs afterwards is dropped.
//
// In a register, an i32 has zeros in its upper half and a Bool is 0 or 1. Calls preserve no registers. They
// pass arguments and results in Machine.Arguments, and any more in the thread's slots. Between its prologue
// and its return a function keeps the stack pointer fixed and aligned for vectors.
//
// The module holds constructs, calls, pins, machine-level operations, and pure operations other than
// mirror, wrap, math, view and the min and max of floats. Vectors fill a register, and a Target must have
// accepted each operation on them. An integer divisor is neither 0 nor -1.
package codegen

import (
	"github.com/blazar-lang/blazar/internal/device/cpu/regalloc"
	"github.com/blazar-lang/blazar/internal/ir"
)

// The parts of linear code that a Target handles all the time.
type (
	// Inst is an instruction.
	Inst = regalloc.Inst
	// Reg is an operand.
	Reg = regalloc.Reg
	// Address is a memory operand.
	Address = regalloc.Address
)

// Target is an instruction set.
type Target interface {
	// Machine describes the registers.
	Machine() *Machine
	// Supports reports whether an operation on vectors has a short instruction sequence.
	Supports(q Query) bool

	// Select emits the instructions for v and returns the register that holds it, if it has a value. It gets
	// the pure operations other than constants, and reads, writes, gathers, atomics and fences.
	Select(s *Selector, v *ir.Value) Reg
	// Compare sets the flags from the operands of a scalar comparison, any or all, and returns the
	// condition under which v holds.
	Compare(s *Selector, v *ir.Value) Cond
	// Test sets the flags from a Bool in a register, and returns the condition under which it is true.
	Test(s *Selector, truth Reg) Cond

	// Encode appends an instruction whose registers are physical and whose address is Absolute or in the
	// Pool. Besides its own opcodes a target encodes those of this package and of regalloc:
	//
	//	Constant  a.Constant(Imm) has the bytes, and a.ConstantLabel(Imm) their place in the pool
	//	Enter     takes Imm bytes of stack, and jumps to a.Overflow() if that passes exec.StackLimitOffset
	//	Return    gives Imm bytes back, and returns
	//	Call      calls Label(Imm)
	//	Leave     stores the int32 Imm at exec.StatusOffset, and calls the address at exec.LeaveOffset
	//
	// Enter and Return have Imm 0 on a path that needs no frame, and so makes no call. Enter may come after a
	// function's first instructions, and may change the flags but no register that can be allocated.
	Encode(a *Assembler, in *Inst)
	// AppendJump appends the shortest jump, taken if cond holds, to distance bytes past its own start.
	AppendJump(code []byte, cond Cond, distance int) []byte
	// AppendPadding appends n bytes that do nothing.
	AppendPadding(code []byte, n int) []byte
	// Patch completes the reference that Assembler.Refer noted at code[at], now that its label is at
	// code[target]. The code will be loaded at the start of a page.
	Patch(code []byte, at, target int)
	// Disassemble returns the text and length of the instruction at code[at]. Name describes an offset
	// that the instruction refers to.
	Disassemble(code []byte, at int, name func(offset int) string) (text string, length int)
}

// Machine describes a target's registers and stack.
type Machine struct {
	Name        string
	VectorBytes int
	// Registers may be allocated. Masks live in vector registers unless the class Mask has any.
	Registers regalloc.File
	// Arguments pass the first arguments, and results, of each class.
	Arguments [regalloc.Classes][]Reg
	// Stack is the stack pointer, and Context the register that addresses the thread's context.
	Stack, Context Reg
	// CallBytes is what a call instruction pushes. LinkBytes is kept at the bottom of each frame, for
	// Enter to save a link register in.
	CallBytes, LinkBytes int
	// FetchBytes is the size of the aligned pieces in which code is fetched. An innermost loop spans as few as it can.
	FetchBytes int
}

// VectorRegisters returns the number of registers that can hold vectors.
func (m *Machine) VectorRegisters() int { return m.Registers[regalloc.Vector].Len() }

// Query describes an operation on vectors.
type Query struct {
	Op ir.Op
	// Result is the type of the value, or of what a write stores. Operand is the type of the first
	// operand, which for an access is the buffer with its element type.
	Result, Operand ir.Type
	// Masked and Streaming qualify a read or write.
	Masked, Streaming bool
	// Packed is the bytes of an ir.Packed access, or 0.
	Packed int
}

// Cond is a target's code for a condition of the flags. Flipping its lowest bit negates it.
type Cond uint8

// Always is the condition of an unconditional jump.
const Always Cond = 0xff

// Not returns the opposite condition.
func (c Cond) Not() Cond { return c ^ 1 }

// The instructions of this package that a Target encodes.
const (
	// LoadAddress sets Dst, which may be the stack pointer, to the address Mem.
	LoadAddress = regalloc.FirstClientOp + iota
	// Poll jumps to a.Interrupted() unless the uint32 at exec.InterruptOffset is 0. It may change the flags.
	Poll
	// Trap stops the process; control never gets to it.
	Trap

	// FirstTargetOp is the first opcode that a Target may define.
	FirstTargetOp
)
