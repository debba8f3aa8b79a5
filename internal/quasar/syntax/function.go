package syntax

// TopLevel is the name of the function that holds the statements of a module.
const TopLevel = "<top level>"

// FuncKind says where a function runs.
type FuncKind uint8

// The kinds of function.
const (
	HostFunc FuncKind = iota
	DeviceFunc
	KernelFunc
)

// Function is a named function, a lambda, or the top level of a module.
//
// Every variable that it uses has a slot in its frame. That holds for captured ones too: a call
// copies them from the closure, so a local that shadows an outer name starts with its value.
type Function struct {
	Located
	Name       string // "<lambda>" and "<top level>" for those without one
	Kind       FuncKind
	TypeParams []*Name
	Params     []*Param
	Outputs    []*Param
	Body       []Stmt
	Result     Expr // the body of a lambda, which has neither Outputs nor Body
	// Faulty marks a stand-in for a definition that could not be read. Its body is a Fault.
	Faulty bool

	// Set by resolve.
	Device      bool       // has kernel semantics: it is a kernel or device function, or is nested in one
	Locals      []*Binding // by slot; the parameters come first, in order
	Captures    []*Binding // the locals that have an Outer, in the order of a closure's values
	Imported    bool       // is the top level of a module whose variables another one reads
	GivesScalar bool       // is device code whose text shows that its first result is a scalar
	HasBarrier  bool       // contains syncthreads itself
}

// Special identifies a kernel parameter that the launch supplies.
type Special uint8

// The special parameters.
const (
	Ordinary Special = iota
	Pos
	BlockPos
	BlockDim
	BlockIndex
	BlockCount
	WarpSize
)

var specials = map[string]Special{
	"pos": Pos, "blkpos": BlockPos, "blkdim": BlockDim, "blkidx": BlockIndex, "blkcnt": BlockCount, "warpsize": WarpSize,
}

// Param is a parameter or an output.
type Param struct {
	Located
	Name     *Name
	Type     *Type // may be nil
	Default  Expr  // may be nil; evaluated in the callee's frame
	Variadic bool
	Special  Special
}

// Scope says where a name's value is found.
type Scope uint8

// The scopes.
const (
	// Local is a slot of the frame. While the slot is empty the name means what it does in the library.
	Local Scope = iota
	// Library is a built-in or standard function, constant or type, found by its name.
	Library
	// Unknown is defined nowhere. Evaluating it is an error.
	Unknown
)

// Binding is a variable of one function, or a name that is not a variable.
type Binding struct {
	Name  string
	Scope Scope
	Slot  int
	// Outer is the enclosing function's variable that gives this one its first value, or nil.
	Outer *Binding
	// Assigned reports whether the function itself gives the variable a value, as a parameter too.
	Assigned bool
	// Widened marks an undeclared variable of device code that is visibly given a scalar somewhere.
	// An int assigned to it becomes a scalar.
	Widened bool
	// WidenedBy lists, for any other, the parameters and captures that make it so if they hold scalars. The function
	// assigns none of them.
	WidenedBy []*Binding
	// Suggestion is a known name that is spelt much like an Unknown one, or empty.
	Suggestion string
	// Missing lists, for an Unknown name, the program's imports that could not be loaded.
	Missing []*Import
}
