package syntax

// Mode says what an access outside an array does.
type Mode uint8

// The access modes. DefaultMode is Checked in host code and Safe in device code.
const (
	DefaultMode Mode = iota
	Checked
	Safe
	Circular
	Mirror
	Clamped
	Unchecked
)

var modeNames = [...]string{
	Checked: "checked", Safe: "safe", Circular: "circular", Mirror: "mirror", Clamped: "clamped", Unchecked: "unchecked",
}

func (m Mode) String() string { return modeNames[m] }

// In replaces DefaultMode by what it means in fn.
func (m Mode) In(fn *Function) Mode {
	switch {
	case m != DefaultMode:
		return m
	case fn.Device:
		return Safe
	default:
		return Checked
	}
}

// AnyExtent stands for a rank or an extent that a type leaves open.
const AnyExtent = -1

// Type is an annotation as written. With no Name, Pointee or Signature it is ??.
type Type struct {
	Located
	Name      *Name   // resolve leaves its Binding nil for a built-in type
	Rank      int     // the N of cube{N}, AnyExtent for cube{:}, otherwise 0
	Args      []*Type // the T of vec[T]
	Extents   []int   // of mat(2,:); AnyExtent for all but integer literals
	Pointee   *Type   // the T of ^T
	Signature *Signature
	Mode      Mode // on an element type, Checked and Unchecked say how a store treats overflow
	Const     bool
	// Param is the number, from 1, of the type parameter of a class that this is. It then has no Name. Set by resolve.
	Param int
}

// Signature is a function type.
type Signature struct {
	Kind            FuncKind
	Params, Results []*Type
}
