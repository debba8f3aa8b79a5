package interp

import (
	"github.com/blazar-lang/blazar/internal/quasar/numeric"
	"github.com/blazar-lang/blazar/internal/quasar/syntax"
	"github.com/blazar-lang/blazar/internal/quasar/value"
)

// Accelerator is offered work that it may do faster than the interpreter. It is not consulted from
// inside an interpreted launch. A method that declines must have changed nothing, except as Loop allows.
//
// An error may be a *source.Diagnostic whose Stack holds the calls inside the offered work, as from
// source.ErrorAt; the interpreter adds its own. Any other error is given the site's place.
type Accelerator interface {
	// MinElements is the size from which an array operand makes Expr and Map worth consulting.
	MinElements() int

	// Loop is offered a *syntax.For, While or Repeat before a round, and before a While tests its
	// condition. For a loop over a range, rest holds the rounds to go; Loop may do some, advance
	// rest.Next and decline the others. A For over an array is offered whole, and one over a cell array is not.
	Loop(o Offer, rest *Rounds) (Outcome, error)

	// Launch is offered a parallel_do or serial_do. It leaves the kernel's outputs in l.Frame, and must not keep l.
	Launch(o Offer, l *Launch) (done bool, err error)

	// Expr is offered an unevaluated *syntax.Assign, or an operator, slice, element-wise function or
	// reduction that is not an operand of another, if it reads a variable or a field that holds a large array.
	Expr(o Offer) (result value.Value, done bool, err error)

	// Statements is offered two or more consecutive assignments, launches and calls, outside any try, if the first
	// reads a variable that holds a large array. It returns how many of them, from the first on, it has executed.
	Statements(o Offer, run []syntax.Stmt) (done int, err error)

	// Map is offered one element-wise operation on evaluated numbers and arrays, one of them large,
	// whose shapes broadcast. The result has the elements that f gives.
	Map(o Offer, f *numeric.Func, operands []value.Value) (result value.Value, done bool, err error)

	// Call is offered the body of a Quasar function. The site's node is the *syntax.Function, and
	// o.Frame is the callee's, with arguments converted and captures in place. Call leaves the outputs
	// in their slots, or returns the result of a lambda.
	Call(o Offer) (result value.Value, done bool, err error)
}

// Offer is where and when work is offered.
type Offer struct {
	Thread value.Thread
	Site   *Site
	Frame  *value.Frame
	InTry  bool // a try statement is active, in this function or a caller
}

// Site is a place in the program that offers work. There is one for each place, for the whole run.
type Site struct {
	Node syntax.Node
	// Visits counts the occasions so far, skipped ones too. For a loop each round is one.
	Visits int
	// Skip is how many occasions pass before the next offer. The accelerator sets it when it declines.
	Skip int
	// State is the accelerator's own.
	State any
	// Unfinished is set by a Loop that gives Departed.
	Unfinished []Leg
}

// Leg is a part of the round of a loop that the accelerator has left unfinished: some statements, or else the rounds
// that an inner *syntax.For or While has yet to run. The first is statements, and the others are what follows those.
type Leg struct {
	Statements []syntax.Stmt
	Loop       syntax.Stmt
	Rounds     value.Range // of a For
}

// Rounds is the part of a range that a for loop has not yet run: the elements from Next on.
type Rounds struct {
	value.Range
	Next int
	// Items, if defined, is the array that the loop runs over instead. No round has run.
	Items value.Value
}

// Outcome says what became of an offered loop.
type Outcome uint8

// The outcomes.
const (
	Declined Outcome = iota
	Finished         // the loop has ended, perhaps by break
	Returned         // the loop has executed return
	Departed         // a round has begun, and is counted in rest.Next; the site says what is left of it
)

// Launch is a parallel_do or serial_do with all its operands evaluated.
type Launch struct {
	Kernel *value.Closure
	// Frame is what each thread starts with: converted arguments, captures, type parameters and zeroed
	// outputs. A special parameter holds a zero of the type it will have.
	Frame *value.Frame
	// Grid holds the extents, fitted to the length of pos. None is 0.
	Grid []int
	// Block holds the extents of a block, which divide those of Grid. It is nil if neither the kernel
	// nor a function within its reach uses block parameters, shared memory or barriers.
	Block  []int
	Serial bool
	// Done, if not nil, says which threads a debugger has run, by their row-major numbers: all before the first, and the
	// others. No other thread can stop. The kernel has no blocks and no outputs.
	Done []int
}
