package syntax

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/blazar-lang/blazar/internal/source"
)

// scanner reads one statement. An error is a panic with a diagnostic, which catch recovers.
type scanner struct {
	file *source.File
	// text is the file's, without comments and cut off where the statement ends.
	text    string
	at      int
	grammar Grammar
}

// catch must be deferred.
func catch(err *error) {
	switch problem := recover().(type) {
	case nil:
	case *source.Diagnostic:
		*err = problem
	default:
		panic(problem)
	}
}

func fail(span source.Span, format string, args ...any) { panic(source.Errorf(span, format, args...)) }

// statements yields the lines of a file that are not empty, trimmed.
func statements(file *source.File, grammar Grammar) iter.Seq[scanner] {
	return func(yield func(scanner) bool) {
		text, start := withoutComments(file), 0
		for line := range strings.Lines(text) {
			s := scanner{file: file, text: text[:start+len(strings.TrimRightFunc(line, unicode.IsSpace))], at: start, grammar: grammar}
			if start += len(line); !s.atEnd() && !yield(s) {
				return
			}
		}
	}
}

// withoutComments returns the text with a space for each byte of a comment, the line ends in a block comment too.
func withoutComments(file *source.File) string {
	text := file.Text
	if !strings.Contains(text, "/") {
		return text
	}
	blanked := []byte(text)
	for at := 0; at < len(text); {
		rest, length := text[at:], 0
		switch {
		case rest[0] == '"':
			at += max(quotedLength(rest), 1)
		case strings.HasPrefix(rest, "//"):
			line, _, _ := strings.Cut(rest, "\n")
			length = len(line)
		case strings.HasPrefix(rest, "/*"):
			inside, _, closed := strings.Cut(rest[2:], "*/")
			if !closed {
				fail(source.Span{File: file, Start: int32(at), End: int32(at + 2)}, "this comment is never closed")
			}
			length = len(inside) + 4
		default:
			at++
		}
		for end := at + length; at < end; at++ {
			blanked[at] = ' '
		}
	}
	return string(blanked)
}

// quotedLength returns the length of the quotation that text starts with, or 0 if its line does not close it.
func quotedLength(text string) int {
	if end := strings.IndexAny(text[1:], "\"\n"); end >= 0 && text[1+end] == '"' {
		return end + 2
	}
	return 0
}

// rest skips blanks, and returns what is left of the statement.
func (s *scanner) rest() string {
	if s.at < len(s.text) && s.text[s.at]-'!' > '~'-'!' { // no printable ASCII
		s.skipBlanks()
	}
	return s.text[s.at:]
}

func (s *scanner) skipBlanks() { s.run(unicode.IsSpace) }

func (s *scanner) atEnd() bool { return s.rest() == "" }

// start skips blanks, and returns where the next token is.
func (s *scanner) start() int { return len(s.text) - len(s.rest()) }

func (s *scanner) sees(token string) bool { return strings.HasPrefix(s.rest(), token) }

func (s *scanner) accept(token string) bool {
	found := s.sees(token)
	if found {
		s.at += len(token)
	}
	return found
}

func (s *scanner) expect(token string) {
	if !s.accept(token) {
		s.expected(token)
	}
}

func (s *scanner) expectEnd() {
	if !s.atEnd() {
		s.expected("the end of the line")
	}
}

// expected fails at the next character.
func (s *scanner) expected(what string) {
	start := s.start()
	if s.atEnd() {
		fail(s.since(start), "expected %s, but the line ends", what)
	}
	r, size := utf8.DecodeRuneInString(s.rest())
	s.at += size
	d := source.Errorf(s.since(start), "expected %s, but found %q", what, r)
	if s.grammar == Standard && (r == '?' || Prac.isNameCharacter(r) && !Standard.isNameCharacter(r) && r != '!') {
		d = d.Note(source.Span{}, "this looks like the prac grammar, but is being read with --grammar standard")
	}
	panic(d)
}

func (s *scanner) since(start int) source.Span {
	return source.Span{File: s.file, Start: int32(start), End: int32(s.at)}
}

// remainder returns the span of what is left of the statement.
func (s *scanner) remainder() source.Span {
	return source.Span{File: s.file, Start: int32(s.start()), End: int32(len(s.text))}
}

// run takes the characters that pass a test, without skipping blanks.
func (s *scanner) run(passes func(rune) bool) string {
	start := s.at
	for s.at < len(s.text) {
		r, size := utf8.DecodeRuneInString(s.text[s.at:])
		if !passes(r) {
			break
		}
		s.at += size
	}
	return s.text[start:s.at]
}

// name takes a name, or returns "".
func (s *scanner) name() string {
	s.rest()
	return s.nameCharacters()
}

func (s *scanner) nameCharacters() string {
	start := s.at
	for s.at < len(s.text) && isWordCharacter(rune(s.text[s.at])) { // which most are, and which takes no calls
		s.at++
	}
	s.run(s.grammar.isNameCharacter)
	return s.text[start:s.at]
}

// domainName takes the name of a domain, or returns "".
func (s *scanner) domainName() string {
	start := s.start()
	s.accept(":")
	if !startsLowerCase(s.run(isWordCharacter)) {
		s.at = start
	}
	return s.text[start:s.at]
}

func isDigit(r rune) bool { return '0' <= r && r <= '9' }

func isWordCharacter(r rune) bool {
	return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || isDigit(r) || r == '_'
}

func startsLowerCase(name string) bool { return name != "" && 'a' <= name[0] && name[0] <= 'z' }

func (g Grammar) isNameCharacter(r rune) bool {
	switch r {
	case '-', '\'':
		return true
	case '.', ':', ';', '$', '~', '\\', '!', '/', 'Ä', 'Ö', 'Ü', 'ä', 'ö', 'ü':
		return g == Prac
	}
	return isWordCharacter(r)
}

// IsVariable reports whether the grammar takes the text of a term for a variable.
func (g Grammar) IsVariable(term string) bool {
	if term = strings.TrimPrefix(term, "+"); g == Prac {
		return strings.HasPrefix(term, "?")
	}
	return startsLowerCase(term)
}

// term takes a variable or a constant.
func (s *scanner) term() source.Span {
	start := s.start()
	if s.sees(`"`) {
		if s.at += quotedLength(s.rest()); s.at == start {
			fail(s.remainder(), "this quotation is never closed")
		}
		return s.since(start)
	}
	isTemplate := s.accept("+")
	if s.grammar == Prac {
		s.accept("?")
	}
	if s.nameCharacters() == "" {
		s.expected("a variable or a constant")
	}
	if isTemplate {
		s.requireVariable(s.since(start))
	}
	return s.since(start)
}

func (s *scanner) requireVariable(term source.Span) {
	if s.grammar.IsVariable(term.Text()) {
		return
	}
	d := source.Errorf(term, "expected a variable, but %s is a constant", strings.TrimPrefix(term.Text(), "+"))
	if Standard.IsVariable(term.Text()) {
		d = d.Note(source.Span{}, "this looks like the standard grammar: add --grammar standard")
	}
	panic(d)
}

// arguments takes the bracketed terms of an atom, and appends them to a list.
func (s *scanner) arguments(terms []source.Span) []source.Span {
	s.expect("(")
	for terms = append(terms, s.term()); !s.accept(")"); terms = append(terms, s.term()) {
		if !s.accept(",") {
			s.expected(", or )")
		}
	}
	return terms
}

func checkArity(p *Predicate, atom source.Span, given int) {
	if noun := "arguments"; given != len(p.Domains) {
		if len(p.Domains) == 1 {
			noun = "argument"
		}
		panic(source.Errorf(atom, "%s takes %d %s, not %d", p.Name, len(p.Domains), noun, given).Note(p.Span, "it is declared here"))
	}
}

// domainLine takes a statement such as `dom = {A, B}`, or takes nothing.
func (s *scanner) domainLine() (line DomainLine, found bool) {
	start := s.start()
	if line.Domain = s.name(); line.Domain == "" || !s.accept("=") || !s.accept("{") {
		s.at = start
		return line, false
	}
	for more := !s.accept("}"); more; {
		line.Constants = append(line.Constants, s.domainItem())
		if more = s.accept(","); !more {
			s.expect("}")
		}
	}
	s.expectEnd()
	return line, true
}

func (s *scanner) domainItem() string {
	if s.sees(`"`) {
		return s.term().Text()
	}
	start := s.start()
	item := strings.TrimSpace(s.run(func(r rune) bool { return r != ',' && r != '}' }))
	if item == "" {
		s.expected("a constant")
	} else if strings.Contains(item, "...") {
		fail(s.since(start), "a domain has no ranges: list every constant")
	}
	return item
}
