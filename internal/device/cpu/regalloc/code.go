package regalloc

import (
	"iter"
	"math/bits"
	"slices"
)

// Reg names an operand: nothing, the instruction's memory operand, a physical register or a virtual one.
type Reg int32

const (
	// None is an absent operand.
	None Reg = 0
	// Memory stands in Inst.Src for the operand that Inst.Mem addresses.
	Memory Reg = maxRegisters + 1

	maxRegisters     = 64
	firstVirtual Reg = Memory + 1
)

// Physical returns the register n. A target numbers all its registers, of every class, from 0 to 63.
func Physical(n int) Reg { return Reg(n + 1) }

// Number is the inverse of Physical.
func (r Reg) Number() int { return int(r) - 1 }

func (r Reg) isVirtual() bool { return r >= firstVirtual }

// RegSet is a set of physical registers.
type RegSet uint64

// SetOf returns the set of the given physical registers.
func SetOf(regs ...Reg) RegSet {
	var s RegSet
	for _, r := range regs {
		s |= r.set()
	}
	return s
}

// set is empty for None.
func (r Reg) set() RegSet { return 1 << uint32(r-1) }

// Has reports whether r is in s.
func (s RegSet) Has(r Reg) bool { return s&r.set() != 0 }

// Len returns the number of registers in s.
func (s RegSet) Len() int { return bits.OnesCount64(uint64(s)) }

// All visits the registers of s in increasing order.
func (s RegSet) All() iter.Seq[Reg] {
	return func(yield func(Reg) bool) {
		for rest := s; rest != 0; rest &= rest - 1 {
			if !yield(rest.first()) {
				return
			}
		}
	}
}

func (s RegSet) first() Reg { return Physical(bits.TrailingZeros64(uint64(s))) }

// Class is a kind of register.
type Class uint8

// The register classes.
const (
	General Class = iota // integers, truth values and addresses
	Vector               // floats and vectors
	Mask                 // masks, on a target that has registers for them

	Classes
)

// File is the registers of each class that may be allocated. Lower numbers are taken first.
type File [Classes]RegSet

// Opcode says what an instruction does.
type Opcode uint16

// The instructions that the allocator inserts or interprets. Those that it inserts, the first four, must
// leave the condition flags alone.
const (
	Move     Opcode = iota // Dst = Src[0], of Size bytes
	Load                   // Dst = Size bytes at Mem, extended with zeros
	Store                  // Size bytes at Mem = Src[0]
	Constant               // Dst = constant number Imm, of Size bytes
	Enter                  // opens a frame and defines the parameters
	Call                   // destroys every register
	Leave                  // like Call, but goes to Go with the status Imm
	Return                 // closes the frame and returns

	// FirstClientOp is the first opcode that means nothing to the allocator.
	FirstClientOp
)

// Space says what an address is relative to.
type Space uint8

// The address spaces.
const (
	Absolute Space = iota // Base + Index*Scale + Disp
	Locals                // Index*Scale + Disp into the frame's buffers
	Spills                // Disp into the frame's spill slots
	Pool                  // the constant number Disp
)

// Address is a memory operand.
type Address struct {
	Base, Index Reg
	Disp        int32
	Scale       uint8
	Space       Space
}

// Sources is a set of indices of Inst.Src: bit k stands for Src[k].
type Sources uint8

// Has reports whether Src[k] is in s.
func (s Sources) Has(k int) bool { return s>>k&1 != 0 }

// Inst is one instruction. Unless Tie or Early says otherwise, Dst may be any register, a source's too.
type Inst struct {
	Op   Opcode
	Size uint8 // the width of the operation in bytes
	Cond uint8 // for the target: a condition, or any other small field

	// Tie, unless empty, makes Dst the same register as one of these sources.
	Tie Sources
	// Fold lets one of these sources become Memory if its value is spilled or constant.
	Fold Sources
	// Early keeps Dst apart from all sources and address registers.
	Early bool
	// Effect keeps the instruction although nothing uses Dst. One with neither Effect nor Dst sets the
	// condition flags, and is kept if the next instruction is.
	Effect bool

	Dst Reg
	Src [3]Reg
	Mem Address
	Imm int64
	// Clobbers are scratch registers of the instruction, which no operand gets.
	Clobbers RegSet

	// Transfer indexes Func.Transfers, for Enter, Call, Leave and Return.
	Transfer int32
	// Origin is the client's note of where the instruction came from.
	Origin int32
}

// readCount is the number of operands that an instruction can read.
const readCount = 5

// read returns one of the operands that in reads, present or not: the sources come first.
func (in *Inst) read(k int) *Reg {
	switch k {
	case len(in.Src):
		return &in.Mem.Base
	case len(in.Src) + 1:
		return &in.Mem.Index
	default:
		return &in.Src[k]
	}
}

func (in *Inst) transfers() bool { return in.Op >= Enter && in.Op <= Return }

// Binding is a value in the register that a calling convention gives it.
type Binding struct {
	Value, Reg Reg

	dies bool
}

// Transfer is what crosses a function's boundary in registers.
type Transfer struct{ Uses, Defs []Binding }

// Block is a run of instructions. With one successor it jumps there, and gives Args to its Params. With two
// it goes to the first if Cond holds of the flags; these have no Params, and neither closes a loop.
type Block struct {
	Params []Reg
	Insts  []Inst
	Args   []Reg
	Succs  []*Block
	Cond   uint8
	// Rarity counts the seldom taken branches that lead here.
	Rarity int

	// Index is the block's place in Func.Blocks, and Loop the innermost loop around it. Allocate sets both.
	Index int
	Loop  *Loop

	preds           []*Block
	liveIn, liveOut set
	firstRank       int32 // of the values that it defines
	first, last     int32 // positions of the parameters and of the jump
	exit            state
}

// Func is a function in SSA form. Blocks starts with the entry and has every block after its predecessors,
// except for the one jump back that closes each loop.
type Func struct {
	Blocks    []*Block
	Transfers []Transfer

	values []value // by Reg - firstVirtual
	tables
}

// tables is the allocator's working memory, which the next function can use again.
type tables struct {
	useKeys  []int32
	useCosts []int64   // running sums, parallel to useKeys
	dying    []Sources // by position: the operands, as Inst.read numbers them, that have their last use there
	readers  []int32   // by place: the pending moves from it
	writer   []int32   // by place: one more than the index of the pending move to it
	live     forest
	output   []Inst
}

// Reset empties f, with room for n virtual registers. The instructions of its blocks become invalid.
func (f *Func) Reset(n int) {
	clear(f.Blocks)
	*f = Func{Blocks: f.Blocks[:0], values: slices.Grow(f.values[:0], n), tables: f.tables}
}

// Zeroed returns n zeros, in the memory of old if they fit.
func Zeroed[T any](old []T, n int) []T { return append(old[:0], make([]T, n)...) }

// NewValue returns a virtual register of size bytes, which one instruction or parameter must define.
func (f *Func) NewValue(class Class, size int) Reg {
	f.values = append(f.values, value{class: class, size: uint8(size), constant: -1, slot: firstVirtual + Reg(len(f.values))})
	return firstVirtual + Reg(len(f.values)-1)
}

// NewConstant returns a virtual register that needs no definition: it is the client's constant number n.
func (f *Func) NewConstant(class Class, size, n int) Reg {
	r := f.NewValue(class, size)
	f.value(r).constant = int32(n)
	return r
}

func (f *Func) value(r Reg) *value { return &f.values[r-firstVirtual] }
