package syntax

import "strings"

type tokenKind uint8

const (
	tokEOF     tokenKind = iota
	tokInvalid           // its text says what is wrong
	tokName
	tokKeyword
	tokSymbol
	tokNumber
	tokString
	tokInterpolation
	tokAttribute
)

type token struct {
	kind       tokenKind
	startsLine bool // first on a line that the one before does not continue with _
	start, end int32
	closer     int32 // for an opening bracket, the index of the token that closes it, or 0
	text       string
}

// is reports whether the token is the given keyword, symbol or name.
func (t *token) is(text string) bool {
	return t.text == text && (t.kind == tokKeyword || t.kind == tokSymbol || t.kind == tokName)
}

func (t *token) String() string {
	switch t.kind {
	case tokEOF:
		return "the end of the file"
	case tokString, tokInterpolation:
		return "a string"
	case tokAttribute:
		return "an attribute"
	default:
		return "`" + t.text + "`"
	}
}

// keywords maps each reserved word to whether it ends a list of statements. The words type, class,
// mutable, dynamic and print are special only where the grammar expects them.
var keywords = map[string]bool{
	"end": true, "endfunction": true, "endif": true, "endfor": true, "endwhile": true, "endmatch": true,
	"endtype": true, "endtry": true, "elseif": true, "else": true, "until": true, "catch": true,

	"function": false, "if": false, "for": false, "while": false, "repeat": false, "match": false, "with": false,
	"break": false, "continue": false, "return": false, "import": false, "reduction": false, "where": false,
	"syncthreads": false, "true": false, "false": false, "null": false, "nullptr": false, "try": false,
	"__kernel__": false, "__device__": false, "_": false,
}

// symbols lists the longer of two spellings first.
var symbols = []string{
	"...", ".*=", "./=", ".^=", "^^=",
	"..", ".*", "./", ".^", "->", ":=", "??", "==", "!=", "<=", ">=", "&&", "||",
	"+=", "-=", "*=", "/=", "^=", "~=", "|=", "&=", `\=`, "|>", "<|",
	"(", ")", "[", "]", "{", "}", ",", ";", ":", ".", "?", "=", "<", ">", "+", "-", "*", "/", "^", "!", "|", "`", "'", "´",
}

var assignmentOps = map[string]Op{
	"=": NoOp, "+=": Add, "-=": Sub, "*=": Mul, "/=": Div, "^=": Pow, ".*=": ElemMul, "./=": ElemDiv, ".^=": ElemPow,
	"__=": Min, "^^=": Max, "~=": BitXor, "|=": BitOr, "&=": BitAnd,
}

var unaryOps = map[string]Op{"-": Negate, "+": Plus, "!": Not}

// The levels of precedence, loosest first.
const (
	levelOr = iota + 1
	levelAnd
	levelCompare
	levelRange
	levelAdd
	levelMul
	levelPow
)

var binaryOps = map[string]struct {
	op    Op
	level int
}{
	"||": {Or, levelOr}, "&&": {And, levelAnd},
	"==": {Equal, levelCompare}, "!=": {NotEqual, levelCompare}, "<": {Less, levelCompare},
	"<=": {LessEqual, levelCompare}, ">": {Greater, levelCompare}, ">=": {GreaterEqual, levelCompare},
	"..": {NoOp, levelRange},
	"+":  {Add, levelAdd}, "-": {Sub, levelAdd},
	"*": {Mul, levelMul}, "/": {Div, levelMul}, ".*": {ElemMul, levelMul}, "./": {ElemDiv, levelMul},
	"^": {Pow, levelPow}, ".^": {ElemPow, levelPow},
}

// hints explains, by their first characters, what programmers of other languages tend to write.
var hints = []struct {
	starts []string
	text   string
}{
	{[]string{"'"}, "`'` is not a transpose; write transpose(x), and put strings in double quotes"},
	{[]string{"“", "”", "‘", "’"}, `a string is written between plain double quotes: "text"`},
	{[]string{":"}, "a range is written first..last"},
	{[]string{`\=`, "|>", "<|"}, "this operator is reserved"},
	{[]string{"#", "//", "/*"}, "a comment starts with %"},
	{[]string{"{"}, "a block closes with `end`, and a cell vector is written `1, 2'"},
	{[]string{"&", "|", "~", "and ", "or "}, "the logical operators are &&, || and !, and the bitwise functions and, or and not"},
	{[]string{"**"}, "a power is written x^y"},
	{[]string{"=>"}, "a lambda is written x -> y"},
	{[]string{"in "}, "a loop is written for k = first..last"},
}

// hintAt returns the advice for a token that is out of place, or "".
func hintAt(text string, t *token) string {
	for _, hint := range hints {
		for _, start := range hint.starts {
			// Of two symbols it may be the second that is out of place.
			if strings.HasPrefix(text[t.start:], start) || len(start) == 2 && strings.HasSuffix(text[:t.end], start) {
				return hint.text
			}
		}
	}
	return ""
}
