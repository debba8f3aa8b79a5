package syntax

// Op is an operator.
type Op uint8

// The operators. Min to BitAnd occur only in compound assignments.
const (
	NoOp Op = iota
	Add
	Sub
	Mul // the matrix product on two arrays
	Div
	Pow // the matrix power on a square matrix
	ElemMul
	ElemDiv
	ElemPow
	Equal
	NotEqual
	Less
	LessEqual
	Greater
	GreaterEqual
	And
	Or
	Min
	Max
	BitXor
	BitOr
	BitAnd
	Negate
	Plus
	Not
)

var opSpellings = [...]string{
	Add: "+", Sub: "-", Mul: "*", Div: "/", Pow: "^", ElemMul: ".*", ElemDiv: "./", ElemPow: ".^",
	Equal: "==", NotEqual: "!=", Less: "<", LessEqual: "<=", Greater: ">", GreaterEqual: ">=",
	And: "&&", Or: "||", Min: "__", Max: "^^", BitXor: "~", BitOr: "|", BitAnd: "&",
	Negate: "-", Plus: "+", Not: "!",
}

func (op Op) String() string { return opSpellings[op] }

// IsComparison reports whether op is one of == != < <= > >=.
func (op Op) IsComparison() bool { return op >= Equal && op <= GreaterEqual }
