package syntax

import "github.com/blazar-lang/blazar/internal/source"

// Module is one source file.
type Module struct {
	File *source.File
	// Top holds the top-level statements as a function without parameters. Its locals are the
	// module's variables, those it imports included.
	Top *Function
	// Hoisted lists the functions and types that exist before the first statement runs. Set by resolve.
	Hoisted []Stmt
}

// Stmt is a statement.
type Stmt interface {
	Node
	isStmt()
}

// ExprStmt evaluates an expression, such as an assignment or a call, and drops its value.
type ExprStmt struct {
	Located
	X Expr
}

// Declare is Name : Type without a value. It does nothing at run time.
type Declare struct {
	Located
	Name *Name
	Type *Type
}

// Import is import "Path".
type Import struct {
	Located
	Path string

	Module *Module // nil for a module that is built in or missing; set by resolve
	// Names are the importing module's variables that receive a value; the value's slot in
	// Module.Top is at the same index of Slots. Set by resolve.
	Names []*Binding
	Slots []int
}

// FuncDef defines a function, or adds an overload to one of the same name.
type FuncDef struct {
	Located
	Name *Name
	Func *Function
}

// ClassKind says what may be stored in the instances of a class.
type ClassKind uint8

// The kinds of class.
const (
	ImmutableClass ClassKind = iota
	MutableClass
	DynamicClass
)

// TypeDef defines an alias, or else a class.
type TypeDef struct {
	Located
	Name       *Name
	Alias      *Type
	Kind       ClassKind
	TypeParams []*Name
	Fields     []*ClassField
}

// ClassField is one field of a class.
type ClassField struct {
	Located
	Name string
	Type *Type
}

// Rule is a rewrite rule, written with the keyword reduction. Resolve applies and removes it.
type Rule struct {
	Located
	Params               []*Param
	Pattern, Replacement Expr
	Guard                Expr // may be nil
}

// Attribute is {!words key=value} or #pragma words. It does nothing at run time.
type Attribute struct {
	Located
	Words  []string
	Values map[string]string
}

// If is a chain of if and elseif branches.
type If struct {
	Located
	Branches []*Branch
	Else     []Stmt
}

// Branch is one condition of an If with its statements.
type Branch struct {
	Cond Expr
	Body []Stmt
}

// Schedule is what an attribute asks of a loop nest.
type Schedule uint8

// The schedules.
const (
	Automatic Schedule = iota
	ForceParallel
	ForceSerial
	Interpreted
)

// For runs Body for each element of Over, which is often a *Range.
type For struct {
	Located
	Var      *Name
	Over     Expr
	Body     []Stmt
	Schedule Schedule
}

// While tests Cond before each round.
type While struct {
	Located
	Cond Expr
	Body []Stmt
}

// Repeat tests Until after each round.
type Repeat struct {
	Located
	Body  []Stmt
	Until Expr
}

// Match runs the first arm that has a value equal to Subject.
type Match struct {
	Located
	Subject Expr
	Arms    []*Arm
}

// Arm is one case of a Match. Without Values it is the default.
type Arm struct {
	Values []Expr
	Body   []Stmt
}

// Try runs Handler if Body fails, with the message in Var if that is not nil.
type Try struct {
	Located
	Body    []Stmt
	Var     *Name
	Handler []Stmt
}

// Break leaves the innermost loop.
type Break struct{ Located }

// Continue starts the next round of the innermost loop.
type Continue struct{ Located }

// Return leaves the function with its outputs as they stand.
type Return struct{ Located }

// Barrier is syncthreads.
type Barrier struct{ Located }

func (*ExprStmt) isStmt()  {}
func (*Declare) isStmt()   {}
func (*Import) isStmt()    {}
func (*FuncDef) isStmt()   {}
func (*TypeDef) isStmt()   {}
func (*Rule) isStmt()      {}
func (*Attribute) isStmt() {}
func (*If) isStmt()        {}
func (*For) isStmt()       {}
func (*While) isStmt()     {}
func (*Repeat) isStmt()    {}
func (*Match) isStmt()     {}
func (*Try) isStmt()       {}
func (*Break) isStmt()     {}
func (*Continue) isStmt()  {}
func (*Return) isStmt()    {}
func (*Barrier) isStmt()   {}
