package ir

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/source"
)

// scanner reads the words, literals and types of the text form. It reports an error by panicking with a
// *source.Diagnostic, which Parse recovers.
type scanner struct {
	file       *source.File
	token      string // "\n" ends a line, and "" the text
	start, end int
}

func (s *scanner) span() source.Span {
	return source.Span{File: s.file, Start: int32(s.start), End: int32(s.end)}
}

func (s *scanner) failf(format string, args ...any) { panic(source.Errorf(s.span(), format, args...)) }

func (s *scanner) expected(what string) {
	switch s.token {
	case "":
		s.failf("expected %s, but the text ends", what)
	case "\n":
		s.failf("expected %s, but the line ends", what)
	default:
		s.failf("expected %s, but found `%s`", what, s.token)
	}
}

// next returns the current token and moves on.
func (s *scanner) next() string {
	previous, rest := s.token, strings.TrimLeft(s.file.Text[s.end:], " \t\r")
	if strings.HasPrefix(rest, ";") {
		comment, _, _ := strings.Cut(rest, "\n")
		rest = rest[len(comment):]
	}
	s.start = len(s.file.Text) - len(rest)
	s.end = s.start + tokenLength(rest)
	s.token = s.file.Text[s.start:s.end]
	return previous
}

func tokenLength(text string) int {
	if strings.HasPrefix(text, "->") {
		return 2
	}
	rest := text
	if strings.IndexAny(text[:min(len(text), 1)], "%^@#") == 0 {
		rest = text[1:]
	}
	if strings.HasPrefix(rest, `"`) {
		if quoted, err := strconv.QuotedPrefix(rest); err == nil {
			return len(text) - len(rest) + len(quoted)
		}
	}
	_, first := utf8.DecodeRuneInString(text)
	return max(len(text)-len(strings.TrimLeftFunc(rest, isWordRune)), first)
}

func (s *scanner) accept(token string) bool {
	if s.token != token {
		return false
	}
	s.next()
	return true
}

func (s *scanner) expect(token string) {
	if !s.accept(token) {
		s.expected("`" + token + "`")
	}
}

func (s *scanner) sees(sigil string) bool { return strings.HasPrefix(s.token, sigil) }

func (s *scanner) skipLines() {
	for s.token == "\n" {
		s.next()
	}
}

// commaList reads one or more items.
func (s *scanner) commaList(item func()) {
	for more := true; more; more = s.accept(",") {
		item()
	}
}

// bracketed reads any number of items between two tokens.
func (s *scanner) bracketed(opening, closing string, item func()) {
	if s.expect(opening); !s.accept(closing) {
		s.commaList(item)
		s.expect(closing)
	}
}

func (s *scanner) integer(sigil string) int64 {
	n, err := strconv.ParseInt(strings.TrimPrefix(s.token, sigil), 10, 64)
	if err != nil {
		s.expected("an integer")
	}
	s.next()
	return n
}

func (s *scanner) quoted() string {
	text, err := strconv.Unquote(s.token)
	if err != nil {
		s.expected("text in quotes")
	}
	s.next()
	return text
}

// named reads the name of one of the values from first up to limit.
func named[T interface {
	~uint8
	String() string
}](s *scanner, first, limit T, what string) T {
	for x := first; x < limit; x++ {
		if s.accept(x.String()) {
			return x
		}
	}
	s.expected(what)
	return limit
}

func (s *scanner) typeName() Type {
	name, lanes, isVector := strings.Cut(s.token, "x")
	t := Type{Kind: Kind(max(slices.Index(kindNames[:], name), 0))}
	hasElem := t.Kind == KindBuffer || t.Kind == KindView
	if n, err := strconv.ParseUint(lanes, 10, 7); err == nil && t.Kind != KindBool && !hasElem {
		t.Lanes = uint8(n)
	}
	if t.Kind == KindVoid || !t.IsVector() && (isVector || t.Kind == KindMask32 || t.Kind == KindMask64) {
		s.expected("a type")
	}
	if s.next(); hasElem {
		s.expect("<")
		t.Elem = named(s, array.Int8, array.Complex64, "an element type")
		s.expect(">")
	}
	return t
}

// literalBits is the inverse of literal.
func literalBits(text string, t Type) (bits Bits, ok bool) {
	switch {
	case t.IsTruth():
		return BoolBits(text == "true"), text == "true" || text == "false"
	case t.IsInt():
		n, err := strconv.ParseInt(text, 10, t.Bits())
		return Bits(n), err == nil
	case !t.IsFloat():
		return 0, text == "0"
	case strings.HasPrefix(text, "0x"):
		n, err := strconv.ParseUint(text, 0, t.Bits())
		return Bits(n), err == nil && math.IsNaN(Bits(n).Float(t))
	default:
		x, err := strconv.ParseFloat(text, t.Bits())
		return FloatBits(t, x), err == nil
	}
}
