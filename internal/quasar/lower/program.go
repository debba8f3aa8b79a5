package lower

import (
	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/quasar/syntax"
	"github.com/blazar-lang/blazar/internal/quasar/value"
	"github.com/blazar-lang/blazar/internal/source"
)

// Program is a translated region.
type Program struct {
	Module *ir.Module
	Calling
}

// Calling says when a program applies, and how values pass between it and the interpreter.
type Calling struct {
	// Inputs lists what the code reads from the running program, each after its parent.
	Inputs []*Input
	// Args counts the arguments of the entry function, which the parts of the inputs fill.
	Args int
	// Assumptions must hold of the arguments.
	Assumptions Formula
	// The entry function gives the leaves of each output, and then those of the result.
	Outputs []Output
	Result  *Form
	// Rebound lists the inputs that are arrays in variables which the region assigns. While it runs, nothing reads
	// them but through their buffers.
	Rebound []*Input
	// Loops are the loops and kernels that the program wrote, as opposed to those of array expressions.
	Loops []Loop
	// Departures are the branches at which a loop region hands over to the interpreter.
	Departures []Departure
	// Services are the calls that the code makes, by their number.
	Services []Service
	// Constants are what the first opaque values stand for, and services add others. A negative one, -1-k, is input k.
	Constants []value.Value
	// KeepsText says that a string from a service may be needed after the same service has given another.
	KeepsText bool
	// Faults holds the full diagnostics of failures that have more than a message.
	Faults []*source.Diagnostic
	// Under a debugger, Assigned lists the variables that the region may assign, and Dropped those of them that are no
	// outputs. Witnesses has what each failure tells of the variables around it. Only then is Length set.
	Assigned, Dropped []int
	Witnesses         [][]Witness
	Length            Length
	// Boxes reports whether any value is boxed, and WritesBoxes whether the code changes one.
	Boxes, WritesBoxes bool
}

// Loop is a loop or a kernel.
type Loop struct {
	Site *source.Site
	// Ordered says that the program asks for it to run in order.
	Ordered bool
}

// Output is a variable that the region assigns and the interpreter may read.
type Output struct {
	Slot int
	Form *Form
}

// Service is a call that the interpreter makes for compiled code.
type Service struct {
	// Text marks one that makes or compares strings.
	Text bool
	Site *source.Site
	Args []*Form
	Call func(t value.Thread, args []value.Value) (value.Value, error)
	// Result is nil if the code ignores it.
	Result *Form
	// Counted, if set, stands in for all those: it has the function whose calls each argument counts.
	Counted []*source.Site
	// Tables, if set, stands in for all those: it takes ints, and gives buffers that the code only reads.
	Tables func(args ...int) ([]*array.Storage, error)
}

// Origin says where an input is found.
type Origin uint8

// The origins.
const (
	FromSlot     Origin = iota // variable Index of the frame
	FromOperand                // operand Index of the region
	FromConstant               // Constant
	FromCapture                // capture Index of the parent
	FromOverload               // candidate Index of the parent
	FromField                  // field Name of the parent
	FromItem                   // element Index of the parent
)

// Input is a value that the region reads on entry, and what the code takes for granted about it.
type Input struct {
	Origin   Origin
	Parent   *Input
	Index    int
	Name     string
	Constant value.Value
	// Position is the input's place in Calling.Inputs.
	Position int

	Guard
	path     string
	sample   value.Value
	children map[step]*Input
	// structural marks a number that bounds a loop, or is a size or an exponent.
	structural bool
	boxed      bool
	// keepsMemory marks an array that cannot be lent to registers.
	keepsMemory bool
}

// Guard is what must hold of an input.
type Guard struct {
	Checked    bool // false if the value is only passed on
	Kind       value.Kind
	Elem       array.Elem       // of a number or an array
	Short      bool             // of an array
	Same       value.Value      // if defined, the very value
	Func       *syntax.Function // of a closure
	Candidates int              // of any Quasar function
	// Repeats, if not nil, is an earlier input that must be the same function, as in one that captures itself.
	Repeats  *Input
	Class    *value.Class // of an object
	CellElem *value.Type  // of a cell array
	// Boxed, if not nil, is the form in which an object or cell array is copied to memory.
	Boxed *Form
	// Buffer is the argument that holds the memory of an array or a box.
	Buffer Part
	// Parts are the real and imaginary parts of a number, or the extents of an array or cell array.
	Parts []Part
}

// PartRole says how a part of an input reaches the code.
type PartRole uint8

// The roles.
const (
	Fixed    PartRole = iota // it must be Bits
	Passed                   // it is argument Arg, whatever it holds
	Bounded                  // it is a whole number within Range, passed as the i32 argument Arg
	Repeated                 // it must be the whole number or the memory that argument Arg already holds
)

// Part is one number of an input, or its memory.
type Part struct {
	Role  PartRole
	Arg   int
	Bits  ir.Bits
	Range ir.Range
}

// Formula is a list of pure operations on the arguments of a program.
type Formula []Term

// Term is one operation of a Formula. Its operands are earlier terms.
type Term struct {
	Op              ir.Op // ir.OpParam for argument Bits
	Result, Operand ir.Type
	Bits            ir.Bits
	Args            [3]int
	// Required marks a truth value that must be true.
	Required bool
}

// Eval computes the term from the values of the earlier ones.
func (t *Term) Eval(earlier []ir.Bits, argument func(int) ir.Bits) ir.Bits {
	switch t.Op {
	case ir.OpConst:
		return t.Bits
	case ir.OpParam:
		return argument(int(t.Bits))
	default:
		return ir.Eval(t.Op, t.Result, t.Operand, earlier[t.Args[0]], earlier[t.Args[1]], earlier[t.Args[2]])
	}
}

// Refusal says why a region cannot be translated.
type Refusal struct {
	Site   *source.Site
	Reason string
	// WantsSlices says that the region is a loop which could be translated if it were Sliced.
	WantsSlices bool
}

func (r *Refusal) Error() string { return r.Reason }
