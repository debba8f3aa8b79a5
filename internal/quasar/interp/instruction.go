package interp

import (
	"math"
	"unsafe"

	"github.com/blazar-lang/blazar/internal/quasar/syntax"
	"github.com/blazar-lang/blazar/internal/quasar/value"
	"github.com/blazar-lang/blazar/internal/source"
)

// opcode says which quick way an instruction has, if any.
type opcode uint8

const (
	opGeneral opcode = iota // none: its general function does the work
	opControl               // none: its control function does, and says what follows
	opMove
	opConvert // a move to a declared variable
	opWiden   // a move to a variable that may be widened
	opAdd
	opSub
	opMul
	opDiv
	opMod
	opEqual // and not equal
	opOrder // the other comparisons
	opTest
	opShortcut
	opField
	opSetField
	opItem // X[i]
	opSetItem
	opElement // X[i, j]
	opSetElement
	opRange // starts a for loop
	opRound // of a for loop
	opLoop  // the head of any other
	opCall
	opMethod
	opReturn
	opStop // ends execute
)

// general is the whole meaning of an instruction, given the values of its operands. It must not keep the slice.
type general func(f *frame, operands []value.Value) value.Value

// instruction is a node of a function's graph.
type instruction struct {
	op opcode
	// branches says that the result picks what follows: next if it is true, and otherwise jump.
	branches bool
	wanted   ordering // by a comparison
	// single says that a call must give exactly one value.
	single bool
	// a, b, c and d are the places of the first operands.
	result, a, b, c, d place
	next, jump         *instruction
	// other follows a branch on an array, whose result is then stored, unless it is nil. It also follows a loop that returns.
	other *instruction

	field    *fieldSite
	call     *callSite
	site     *Site // of a loop
	loop     int   // its index in frame.rounds
	declared *annotation
	shortcut shortcut

	operands []operand
	general  general
	control  func(*frame) *instruction
	// dead is the first temporary that is no longer needed once the operands have been read.
	dead place
	node syntax.Node
	at   source.Span
}

// place is where a value lies in a frame, in bytes. Constants lie below the variables, and temporaries above them.
type place int32

const (
	nowhere   place = math.MinInt32
	placeSize       = place(unsafe.Sizeof(value.Value{}))
)

func placeOf(b *syntax.Binding) place { return place(b.Slot) * placeSize }

// registers points at the first variable of a frame.
type registers struct{ first unsafe.Pointer }

func (r registers) at(p place) *value.Value { return (*value.Value)(unsafe.Add(r.first, p)) }

func (f *frame) registers() registers { return registers{unsafe.Pointer(unsafe.SliceData(f.Slots))} }

func (f *frame) at(p place) *value.Value { return f.registers().at(p) }

// operand is where the value of an expression is found.
type operand struct {
	place place
	expr  syntax.Expr
}

// missing returns what an operand means while its place is empty: for a variable, what its name does in the library.
func (o *operand) missing(t *thread) value.Value {
	name, isName := o.expr.(*syntax.Name)
	if !isName {
		t.noValue(o.expr)
	}
	v := t.lookup(name.Text)
	if !v.IsDefined() {
		t.failf(name.At, "`%s` is used before it has a value", name.Text)
	}
	return v
}

func (t *thread) noValue(e syntax.Node) { t.failf(e.Span(), "this gives no value") }

// perform does an instruction in the general way, and returns the one that follows.
func (f *frame) perform(in *instruction) *instruction {
	t, base := f.t, len(f.t.args)
	for i := range in.operands {
		v := *f.at(in.operands[i].place)
		if !v.IsDefined() {
			v = in.operands[i].missing(t)
		}
		t.args = append(t.args, v)
	}
	// Quick ways leave their operands behind. Dropping those here keeps them from outliving the next allocation.
	const leftBehind = 2
	f.empty(in.dead, min(in.dead+place(len(in.operands)+leftBehind)*placeSize, f.code.end))
	v := in.general(f, t.args[base:len(t.args):len(t.args)])
	if t.dropArgs(base); in.single && !isSingle(v) {
		v = t.single(in.node, v)
	}
	next := in.next
	switch {
	case in.branches && (in.other == nil || !v.IsIndexable()):
		if !t.truth(&in.at, v) {
			return in.jump
		}
		return next
	case in.branches:
		next = in.other
	}
	if in.result != nowhere {
		*f.at(in.result) = v
	}
	return next
}

func isSingle(v value.Value) bool { return v.IsDefined() && v.Kind() != value.TupleKind }

// single returns the first of the values that an expression has given.
func (t *thread) single(e syntax.Node, v value.Value) value.Value {
	if !v.IsDefined() {
		t.noValue(e)
	}
	return v.First()
}

func (t *thread) truth(at *source.Span, v value.Value) bool {
	holds, err := value.Truth(v)
	t.check(*at, err)
	return holds
}
