package syntax

import "github.com/blazar-lang/blazar/internal/source"

// Node is any part of the tree.
type Node interface {
	Span() source.Span
}

// Located is embedded in every node.
type Located struct {
	At source.Span
}

// Span returns the text that the node covers.
func (l *Located) Span() source.Span { return l.At }

// Expr is an expression.
type Expr interface {
	Node
	isExpr()
}

// Name is one use of a variable, function or type.
type Name struct {
	Located
	Text string

	Binding *Binding // set by resolve
	// Declared is the annotation in force at this point of the text, or nil. An assignment to the
	// name converts to it. Set by resolve.
	Declared *Type
	// Mode is the access mode at this point: declared, or inherited through `B = A`. Set by resolve.
	Mode Mode
	// Overflow is the mode of the element type, which says what a store does with a number that does not
	// fit: declared, inherited, or taken from a constructor such as vec[uint8'checked](n). Set by resolve.
	Overflow Mode
}

// IntLit is an integer literal that fits in 32 bits, or true or false.
type IntLit struct {
	Located
	Value int32
}

// FloatLit is a scalar literal, or an imaginary one. Its user rounds it to the program's precision.
type FloatLit struct {
	Located
	Value     float64
	Imaginary bool
}

// StringLit is a string literal.
type StringLit struct {
	Located
	Value string
}

// Interpolation is $"...": the printed forms of its parts, joined.
type Interpolation struct {
	Located
	Parts []Expr
}

// Null is null or nullptr.
type Null struct{ Located }

// Blank is the target _, which discards a value.
type Blank struct{ Located }

// Colon is the index that selects a whole dimension.
type Colon struct{ Located }

// ArrayLit is [a, b]. As the target of an assignment it unpacks.
type ArrayLit struct {
	Located
	Elems []Expr
}

// CellLit is `a, b'.
type CellLit struct {
	Located
	Elems []Expr
}

// Unary is -X, +X or !X.
type Unary struct {
	Located
	Op Op
	X  Expr
}

// Binary is X Op Y.
type Binary struct {
	Located
	Op   Op
	X, Y Expr
}

// Range is First..Last, or First..Step..Last.
type Range struct {
	Located
	First, Step, Last Expr // Step may be nil
}

// Conditional is Cond ? Then : Else.
type Conditional struct {
	Located
	Cond, Then, Else Expr
}

// Assign is Target = Value, or with an Op the compound form. The target is a *Name, *Index, *Field or
// *Blank; without an Op also an *Annotated name or field, or an *ArrayLit of targets.
type Assign struct {
	Located
	Op            Op // NoOp for a plain assignment
	Target, Value Expr
}

// Annotated is X : Type. It converts X, or the value assigned to X.
type Annotated struct {
	Located
	X    Expr
	Type *Type
}

// Call is Func(Args). The statement `print a, b` is a call too.
type Call struct {
	Located
	Func Expr
	Args []Expr // may hold *Spread and *NamedArg
}

// NamedArg is the argument Name := Value.
type NamedArg struct {
	Located
	Name  string
	Value Expr
}

// Spread is the argument or index ...X.
type Spread struct {
	Located
	X Expr
}

// Index is X[Indices].
type Index struct {
	Located
	X       Expr
	Indices []Expr // may hold *Colon and *Spread
}

// Field is X.Name. When it is called and X has no such field, it names a method.
type Field struct {
	Located
	X    Expr
	Name string
	// Method is a use of that name, which may be Unknown, if the field is called. Set by resolve.
	Method *Name
}

// Sequence is (a; b), whose value is that of the last expression. Plain brackets leave no node.
type Sequence struct {
	Located
	Exprs []Expr
}

// Lambda is params -> expr.
type Lambda struct {
	Located
	Func *Function
}

// TypeLit is a type used as a value that a name and indices cannot spell: ??, ^T, cube{4}, uint8'checked.
type TypeLit struct {
	Located
	Type *Type
}

// TypeTest is 1 if X has the type and otherwise 0. Only rewrite rules produce it.
type TypeTest struct {
	Located
	X    Expr
	Type *Type
}

// Fault stands for text with a mistake. Evaluating it is that error.
type Fault struct {
	Located
	Problem *source.Diagnostic
}

// Statement returns a statement that evaluates f.
func (f *Fault) Statement() Stmt { return &ExprStmt{Located: f.Located, X: f} }

// FaultOf returns the Fault that a statement starts by evaluating, or nil.
func FaultOf(s Stmt) *Fault {
	var first Expr
	switch s := s.(type) {
	case *ExprStmt:
		first = s.X
	case *If:
		first = s.Branches[0].Cond
	case *While:
		first = s.Cond
	case *Match:
		first = s.Subject
	}
	fault, _ := first.(*Fault)
	return fault
}

func (*Fault) isExpr()         {}
func (*Name) isExpr()          {}
func (*IntLit) isExpr()        {}
func (*FloatLit) isExpr()      {}
func (*StringLit) isExpr()     {}
func (*Interpolation) isExpr() {}
func (*Null) isExpr()          {}
func (*Blank) isExpr()         {}
func (*Colon) isExpr()         {}
func (*ArrayLit) isExpr()      {}
func (*CellLit) isExpr()       {}
func (*Unary) isExpr()         {}
func (*Binary) isExpr()        {}
func (*Range) isExpr()         {}
func (*Conditional) isExpr()   {}
func (*Assign) isExpr()        {}
func (*Annotated) isExpr()     {}
func (*Call) isExpr()          {}
func (*NamedArg) isExpr()      {}
func (*Spread) isExpr()        {}
func (*Index) isExpr()         {}
func (*Field) isExpr()         {}
func (*Sequence) isExpr()      {}
func (*Lambda) isExpr()        {}
func (*TypeLit) isExpr()       {}
func (*TypeTest) isExpr()      {}

// LibraryCallee returns the name of the library's function that a resolved expression calls, or "".
func LibraryCallee(e Expr) string {
	if call, ok := e.(*Call); ok {
		if name, named := call.Func.(*Name); named && name.Binding.Scope == Library {
			return name.Text
		}
	}
	return ""
}

// YieldsRegisters reports whether a call gives device code an array of its own whose size the text fixes, as zeros(4) does.
func YieldsRegisters(call *Call) bool {
	switch LibraryCallee(call) {
	case "", "shared", "shared_zeros":
		return false
	case "size":
		return true
	}
	return AreIntLits(call.Args)
}

// AreIntLits reports whether every expression is an integer literal.
func AreIntLits(exprs []Expr) bool {
	for _, e := range exprs {
		if _, isLiteral := e.(*IntLit); !isLiteral {
			return false
		}
	}
	return true
}
