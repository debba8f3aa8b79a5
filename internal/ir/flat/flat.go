// Package flat turns structured IR into a list of instructions with jumps, for interpreters.
//
// Each value gets a register of its own. The package handles `if`, `scope`, `loop` and what passes through them;
// an interpreter supplies the form of the instructions, and all other operations.
package flat

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/ir"
)

// Register is a position in a frame.
type Register = int32

// Always stands for the condition of a jump that has none.
const Always Register = -1

// Code is the growing list of an interpreter's instructions.
type Code interface {
	// Len returns the position of the next instruction.
	Len() int32
	// Move appends a copy.
	Move(to, from Register)
	// Jump appends a jump that is taken unless a register is true, or Always.
	Jump(unless Register)
	// Aim sets the target of the jump at a position.
	Aim(jump, target int32)
	// Operation appends any other operation, an unreachable end, or the yield that ends a function.
	Operation(v *ir.Value)
}

// Flattener emits one function.
type Flattener struct {
	// Registers counts those handed out.
	Registers int32
	// Used lists the values that have a register, in order.
	Used []*ir.Value

	code   Code
	homes  map[*ir.Value]Register
	breaks map[*ir.Value][]int32 // by scope, the jumps that leave it
}

// New returns a flattener that appends to code.
func New(code Code) *Flattener {
	return &Flattener{code: code, homes: map[*ir.Value]Register{}, breaks: map[*ir.Value][]int32{}}
}

func (f *Flattener) fresh() Register {
	f.Registers++
	return f.Registers - 1
}

// Home returns the register of a value. They are handed out in the order of asking.
func (f *Flattener) Home(v *ir.Value) Register {
	home, known := f.homes[v]
	if !known {
		home = f.fresh()
		f.homes[v], f.Used = home, append(f.Used, v)
	}
	return home
}

// Homes returns the registers of some values.
func (f *Flattener) Homes(values []*ir.Value) []Register {
	homes := make([]Register, len(values))
	for i, v := range values {
		homes[i] = f.Home(v)
	}
	return homes
}

// Jump appends a jump without a target, and returns its position.
func (f *Flattener) Jump(unless Register) int32 {
	f.code.Jump(unless)
	return f.code.Len() - 1
}

// Land makes earlier jumps go to the next instruction.
func (f *Flattener) Land(jumps ...int32) {
	for _, jump := range jumps {
		f.code.Aim(jump, f.code.Len())
	}
}

// Assign copies values as if all at once.
func (f *Flattener) Assign(targets, values []*ir.Value) {
	to, from := f.Homes(targets), f.Homes(values)
	for i, source := range from {
		if slices.Contains(to[:i], source) {
			from[i] = f.fresh()
			f.code.Move(from[i], source)
		}
	}
	for i, source := range from {
		f.code.Move(to[i], source)
	}
}

// Block emits a block, which leaves what it yields in targets.
func (f *Flattener) Block(b *ir.Block, targets []*ir.Value) {
	for _, v := range b.Values {
		f.value(v)
	}
	switch end := b.End; {
	case end.Op == ir.OpBreak:
		f.Assign(end.Owner.Results, end.Args)
		f.breaks[end.Owner] = append(f.breaks[end.Owner], f.Jump(Always))
	case end.Op == ir.OpUnreachable || b.Owner == nil:
		f.code.Operation(end)
	default:
		f.Assign(targets, end.Args)
	}
}

func (f *Flattener) value(v *ir.Value) {
	switch v.Op {
	case ir.OpPin:
		f.Assign([]*ir.Value{v}, v.Args)
	case ir.OpIf:
		skipThen := f.Jump(f.Home(v.Args[0]))
		f.Block(v.Blocks[0], v.Results)
		skipElse := f.Jump(Always)
		f.Land(skipThen)
		f.Block(v.Blocks[1], v.Results)
		f.Land(skipElse)
	case ir.OpScope:
		f.Block(v.Body(), v.Results)
		f.Land(f.breaks[v]...)
	case ir.OpLoop:
		f.Assign(v.Carried(), v.Initial())
		top := f.code.Len()
		f.Block(v.Body(), v.Carried())
		f.code.Aim(f.Jump(Always), top)
	default:
		f.code.Operation(v)
	}
}
