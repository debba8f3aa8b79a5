package builtin

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"unicode"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/quasar/value"
)

func sscanf(c call) (value.Value, error) {
	values, err := scan(bufio.NewReaderSize(strings.NewReader(c.text(0)), min(len(c.text(0))+1, maxNumberText)), c.text(1), c.Scalar())
	if err != nil {
		return c.fail("%w", err)
	}
	return values, nil
}

// maxNumberText is the longest number that is scanned whole.
const maxNumberText = 1024

// scanner reads text by a format of C's scanf. Its first failure other than the end is kept in err.
type scanner struct {
	in  *bufio.Reader
	err error
}

// scan returns a cell vector of the values that were read before the text stopped matching.
func scan(in *bufio.Reader, pattern string, scalar array.Elem) (value.Value, error) {
	s, values := scanner{in: in}, []value.Value(nil)
	for rest, matches := []rune(pattern), true; len(rest) > 0 && matches; {
		literal, expansion := rest[0], escaped(string(rest[:min(2, len(rest))]))
		if expansion != 0 {
			literal, rest = rune(expansion), rest[1:]
		}
		switch rest = rest[1:]; {
		case unicode.IsSpace(literal):
			s.take(math.MaxInt, unicode.IsSpace)
		case literal != '%' || expansion != 0:
			matches = s.take(1, func(r rune) bool { return r == literal }) != ""
		default:
			var d directive
			if d, rest = parseDirective(rest); d.verb == 0 {
				return none, fmt.Errorf("unknown conversion in %q", pattern)
			}
			v := s.convert(d, scalar)
			if matches = v.IsDefined(); matches && !d.discard {
				values = append(values, v)
			}
		}
	}
	return value.CellOf(values...), s.err
}

// directive is one % of a format. Its verb is 0 if it is malformed.
type directive struct {
	verb    rune
	width   int
	discard bool
	set     []rune // of %[...]
}

func parseDirective(rest []rune) (d directive, _ []rune) {
	for ; len(rest) > 0 && strings.ContainsRune("*0123456789hlL", rest[0]); rest = rest[1:] {
		if d.discard = d.discard || rest[0] == '*'; unicode.IsDigit(rest[0]) {
			d.width = min(10*d.width+int(rest[0]-'0'), value.MaxText)
		}
	}
	if len(rest) == 0 || !strings.ContainsRune("diuxXofeEgGsc[", rest[0]) {
		return d, nil
	}
	if rest[0] != '[' {
		d.verb = rest[0]
		return d, rest[1:]
	}
	for end := 2; end < len(rest); end++ {
		if rest[end] == ']' && (end > 2 || rest[1] != '^') {
			d.verb, d.set = '[', []rune(strings.NewReplacer(`\n`, "\n", `\t`, "\t").Replace(string(rest[1:end])))
			return d, rest[end+1:]
		}
	}
	return d, nil
}

func (d directive) inSet(r rune) bool {
	set, negated := d.set, d.set[0] == '^'
	if negated {
		set = set[1:]
	}
	for i, member := range set {
		isRange := member == '-' && i > 0 && i+1 < len(set)
		if isRange && set[i-1] <= r && r <= set[i+1] || !isRange && r == member {
			return !negated
		}
	}
	return negated
}

// take reads up to limit characters, for as long as they are accepted.
func (s *scanner) take(limit int, accept func(rune) bool) string {
	var text strings.Builder
	for ; limit > 0 && s.err == nil; limit-- {
		r, _, err := s.in.ReadRune()
		if errors.Is(err, io.EOF) {
			break
		} else if s.err = err; err == nil && !accept(r) {
			s.err = s.in.UnreadRune()
			break
		}
		if text.WriteRune(r); text.Len() > value.MaxText {
			s.err = value.ErrLongText
		}
	}
	return text.String()
}

// convert returns no value if the text does not match.
func (s *scanner) convert(d directive, scalar array.Elem) value.Value {
	accept, width := func(r rune) bool { return !unicode.IsSpace(r) }, d.width
	switch d.verb {
	case 'c':
		accept, width = func(rune) bool { return true }, max(width, 1)
	case '[':
		accept = d.inSet
	default:
		s.take(math.MaxInt, unicode.IsSpace)
	}
	if width == 0 {
		width = math.MaxInt
	}
	if !strings.ContainsRune("sc[", d.verb) {
		return s.number(d.verb, min(width, maxNumberText), scalar)
	}
	if text := s.take(width, accept); text != "" {
		return value.String(text)
	}
	return none
}

// number reads the longest start of the text that is a number. An integer beyond int is a scalar, as in a program.
func (s *scanner) number(verb rune, width int, scalar array.Elem) value.Value {
	base, characters := 10, "+-0123456789"
	switch verb {
	case 'x', 'X':
		base, characters = 16, characters+"abcdefABCDEFxX"
	case 'o':
		base = 8
	case 'f', 'e', 'E', 'g', 'G':
		base, characters = 0, characters+".eEinfatyINFATY"
	}
	length := 0
	for ; length < width; length++ {
		if ahead, _ := s.in.Peek(length + 1); len(ahead) <= length || strings.IndexByte(characters, ahead[length]) < 0 {
			break
		}
	}
	ahead, _ := s.in.Peek(length) // just seen
	for text := string(ahead); text != ""; text = text[:len(text)-1] {
		if v := parseNumber(text, base, scalar); v.IsDefined() {
			_, s.err = s.in.Discard(len(text))
			return v
		}
	}
	return none
}

// parseNumber reads an integer, or with base 0 a float. It returns no value for other text.
func parseNumber(text string, base int, scalar array.Elem) value.Value {
	if base == 16 {
		text = strings.TrimPrefix(strings.ToLower(text), "0x")
	}
	n, err := strconv.ParseInt(text, max(base, 2), 64)
	x := float64(n)
	switch {
	case base != 0 && err == nil && n == int64(int32(n)):
		return value.Int(int(n))
	case base == 0 || base == 10 && errors.Is(err, strconv.ErrRange):
		x, err = strconv.ParseFloat(text, 64)
	}
	if errors.Is(err, strconv.ErrSyntax) {
		return none
	}
	return value.Scalar(scalar, x)
}
