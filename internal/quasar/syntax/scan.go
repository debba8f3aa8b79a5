package syntax

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

type scanner struct {
	text       string // up to the end of what is scanned
	at         int
	startsLine bool
	tokens     []token
	open       []int // the tokens of brackets that are not yet closed
}

// scan splits text[from:] into tokens, the last of which is tokEOF.
func scan(text string, from int) []token {
	s := &scanner{text: text, at: from, startsLine: true}
	for s.skipBlanks(); s.at < len(text); s.skipBlanks() {
		s.token()
	}
	s.startsLine = true
	s.emit(tokEOF, 0, "")
	return s.tokens
}

func (s *scanner) skipBlanks() {
	for s.at < len(s.text) {
		rest := s.text[s.at:]
		r, size := utf8.DecodeRuneInString(rest)
		switch {
		case r == '\n':
			s.startsLine = true
		case r == '%':
			size = lineLength(rest)
		case r == '_' && endsLine(rest[1:]):
			size = min(lineLength(rest)+1, len(rest))
		case !isBlank(r):
			return
		}
		s.at += size
	}
}

func isBlank(r rune) bool { return strings.ContainsRune(" \t\r\f\v\u00A0\uFEFF", r) }

func endsLine(text string) bool {
	text = strings.TrimLeftFunc(text, isBlank)
	return text == "" || text[0] == '\n' || text[0] == '%'
}

func lineLength(text string) int {
	if n := strings.IndexByte(text, '\n'); n >= 0 {
		return n
	}
	return len(text)
}

func isDigit(c byte) bool  { return c >= '0' && c <= '9' }
func isLetter(c byte) bool { return c|0x20 >= 'a' && c|0x20 <= 'z' }
func isAlnum(c byte) bool  { return isDigit(c) || isLetter(c) }
func isWord(c byte) bool   { return isAlnum(c) || c == '_' }

// skip returns the first index from i on whose byte is not in the class.
func skip(text string, i int, class func(byte) bool) int {
	for i < len(text) && class(text[i]) {
		i++
	}
	return i
}

func (s *scanner) emit(kind tokenKind, length int, text string) {
	s.tokens = append(s.tokens, token{
		kind: kind, startsLine: s.startsLine, start: int32(s.at), end: int32(s.at + length), text: text,
	})
	s.at += length
	s.startsLine = false
}

func (s *scanner) token() {
	rest := s.text[s.at:]
	switch c := rest[0]; {
	case strings.HasPrefix(rest, "__=") && !strings.HasPrefix(rest, "__=="):
		s.emit(tokSymbol, 3, rest[:3])
	case isLetter(c) || c == '_':
		word, kind := rest[:skip(rest, 0, isWord)], tokName
		if _, reserved := keywords[word]; reserved {
			kind = tokKeyword
		}
		if s.startsLine && (keywords[word] || word == "function") {
			s.open = s.open[:0] // no bracket reaches across this, so one that is still open is a mistake
		}
		s.emit(kind, len(word), word)
	case isDigit(c) || c == '.' && len(rest) > 1 && isDigit(rest[1]):
		n := numberLength(rest)
		s.emit(tokNumber, n, rest[:n])
	case c == '"':
		s.quoted(tokString, rest, 1)
	case strings.HasPrefix(rest, `$"`):
		s.quoted(tokInterpolation, rest, 2)
	case strings.HasPrefix(rest, "{!"):
		s.attribute(rest)
	case strings.HasPrefix(rest, "#pragma"):
		line := rest[:lineLength(rest)]
		words, _, _ := strings.Cut(line[len("#pragma"):], "%")
		s.emit(tokAttribute, len(line), words)
	default:
		s.symbol(rest)
	}
}

// numberLength includes any letters that follow, so that 12abc is one malformed number.
func numberLength(text string) int {
	i := skip(text, 0, isDigit)
	if i < len(text) && text[i] == '.' && (i+1 == len(text) || !strings.ContainsRune(".*/^", rune(text[i+1]))) {
		i = skip(text, i+1, isDigit)
	}
	if i+2 < len(text) && text[i]|0x20 == 'e' && (text[i+1] == '+' || text[i+1] == '-') && isDigit(text[i+2]) {
		i += 2
	}
	return skip(text, i, isAlnum)
}

// quoted scans a string whose contents begin at from. The token's text is the raw contents.
func (s *scanner) quoted(kind tokenKind, rest string, from int) {
	inBraces := false
	i := from
	for ; i < len(rest) && rest[i] != '\n'; i++ {
		c := rest[i]
		doubled := i+1 < len(rest) && rest[i+1] == c
		switch {
		case inBraces:
			inBraces = c != '}'
		case doubled && (c == '"' || c == '{'):
			i++
		case c == '{':
			inBraces = kind == tokInterpolation
		case c == '"':
			s.emit(kind, i+1, rest[from:i])
			return
		}
	}
	s.emit(tokInvalid, i, "this string does not end on its line")
}

func (s *scanner) attribute(rest string) {
	quoted := false
	for i := 2; i < len(rest) && (quoted || rest[i] != '{'); i++ {
		quoted = quoted != (rest[i] == '"') && rest[i] != '\n'
		if rest[i] == '}' && !quoted {
			s.emit(tokAttribute, i+1, rest[2:i])
			return
		}
	}
	s.emit(tokInvalid, lineLength(rest), "this attribute has no closing `}`")
}

func (s *scanner) symbol(rest string) {
	for _, symbol := range symbols {
		if symbol[0] != rest[0] || !strings.HasPrefix(rest, symbol) {
			continue
		}
		switch last := len(s.open) - 1; {
		case symbol == "(" || symbol == "[":
			s.open = append(s.open, len(s.tokens))
		case (symbol == ")" || symbol == "]") && last >= 0:
			s.tokens[s.open[last]].closer = int32(len(s.tokens))
			s.open = s.open[:last]
		}
		s.emit(tokSymbol, len(symbol), symbol)
		return
	}
	r, size := utf8.DecodeRuneInString(rest)
	s.emit(tokInvalid, size, fmt.Sprintf("unexpected character %q", r))
}
