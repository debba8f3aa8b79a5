package value

import (
	"context"
	"io"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/quasar/numeric"
	"github.com/blazar-lang/blazar/internal/quasar/syntax"
	"github.com/blazar-lang/blazar/internal/source"
)

// Function is a *Closure, an *Overloads or a *Builtin.
type Function interface {
	// FuncName returns the name that messages use.
	FuncName() string
}

// Closure is a Quasar function with the values it has captured.
type Closure struct {
	Func *syntax.Function
	// Captured follows Func.Captures. A name that was unbound at the definition is Undefined here;
	// Capture looks it up in Outer.
	Captured []Value
	Outer    *Frame
	// Code is the interpreter's compiled form of Func.
	Code any
}

// FuncName implements Function.
func (c *Closure) FuncName() string { return c.Func.Name }

// Capture returns what a call starts with in the slot of Func.Captures[i]. It is Undefined if the
// name is still unbound.
func (c *Closure) Capture(i int) Value {
	if v := c.Captured[i]; v.IsDefined() {
		return v
	}
	return c.Outer.Slots[c.Func.Captures[i].Outer.Slot]
}

// Frame holds the variables of one call, or of a module.
type Frame struct {
	Func  *syntax.Function
	Slots []Value // by syntax.Binding.Slot
}

// IsPath reports whether e is a name, or a field of one at any depth, so that Peek can read it.
func IsPath(e syntax.Expr) bool {
	for field, ok := e.(*syntax.Field); ok; field, ok = e.(*syntax.Field) {
		e = field.X
	}
	_, isName := e.(*syntax.Name)
	return isName
}

// Peek returns what a variable in slots, or a field of one, holds now. For all else it returns the zero Value.
func Peek(slots []Value, e syntax.Expr) (v Value) {
	switch e := e.(type) {
	case *syntax.Name:
		if e.Binding != nil && e.Binding.Scope == syntax.Local {
			v = slots[e.Binding.Slot]
		}
	case *syntax.Field:
		if owner := Peek(slots, e.X).Object(); owner != nil {
			v, _ = owner.Get(e.Name)
		}
	}
	return v
}

// Overloads is several Quasar functions with one name, in the order of definition. It is immutable.
type Overloads struct {
	Funcs []*Closure
}

// FuncName implements Function.
func (o *Overloads) FuncName() string { return o.Funcs[0].Func.Name }

// Candidates returns the Quasar functions that v stands for.
func Candidates(v Value) []*Closure {
	switch f := v.Function().(type) {
	case *Closure:
		return []*Closure{f}
	case *Overloads:
		return f.Funcs
	}
	return nil
}

// Variadic is the MaxArgs of a built-in function that takes any number of arguments.
const Variadic = -1

// Builtin is a function written in Go.
//
// The interpreter itself provides the operators, the element-wise functions of package numeric, the
// calling of types (int(x), vec[T](n), mat(m,n), cell(n), object()), parallel_do, serial_do, shared,
// shared_zeros and eval. All else, print and type included, comes from the library.
type Builtin struct {
	Name             string
	MinArgs, MaxArgs int // checked before Call
	// Call returns one value, a Tuple of several, or the zero Value for none. It must not keep args.
	// The interpreter gives a plain error its place and call stack.
	Call func(t Thread, args []Value) (Value, error)
}

// FuncName implements Function.
func (b *Builtin) FuncName() string { return b.Name }

// Thread is the running program as a built-in function sees it.
type Thread interface {
	Context() context.Context
	// Scalar returns the type of scalar: array.Float32, or array.Float64 in double mode.
	Scalar() array.Elem
	Stdout() io.Writer
	Stderr() io.Writer
	// Dir returns the directory of the program's file.
	Dir() string
	// CallSite returns the place of the innermost call that the user's code has made.
	CallSite() source.Span
	// Call calls a function or a type. Several results come as a Tuple. Return its error unchanged.
	Call(fn Value, args ...Value) (Value, error)
	// Map applies f element by element, as compiled code if that pays. Return its error unchanged.
	Map(f *numeric.Func, operands ...Value) (Value, error)
	// Global returns what a name means in the library, standard modules included.
	Global(name string) (Value, bool)
	// State returns the value kept under key for the whole run, made by create on first use. The
	// embedder may supply some in advance. Keys follow the rules of context.WithValue.
	State(key any, create func() any) any
	// AtExit registers work for the end of the run, such as saving figures. It is done, last first,
	// also if the program fails.
	AtExit(func() error)
	// Failed tells such work whether the program ended with an error or an interrupt.
	Failed() bool
}

// Host is an object implemented in Go, such as a figure or a form. It should be a pointer.
type Host interface {
	TypeName() string
	// FieldNames lists the fields and methods, for suggestions.
	FieldNames() []string
	// Field reads a field. A method is a field that holds a Builtin.
	Field(name string) (Value, bool)
	SetField(name string, v Value) error
}

// GivesScalars reports whether v is a scalar or an array of them, or a device function whose text shows that it gives such.
func GivesScalars(v Value) bool {
	if c := v.Closure(); c != nil {
		return c.Func.GivesScalar
	}
	return v.IsScalar() || v.Array() != nil && v.Array().Elem().IsFloat()
}
