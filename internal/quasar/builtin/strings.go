package builtin

import (
	"math"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/quasar/value"
)

func stringRows() []row {
	changed := func(change func(string) string) func(call) (value.Value, error) {
		return func(c call) (value.Value, error) {
			if err := value.ReserveText(len(c.text(0))); err != nil {
				return c.done(err)
			}
			return value.String(change(c.text(0))), nil
		}
	}
	tested := func(test func(a, b string) bool) func(call) (value.Value, error) {
		return func(c call) (value.Value, error) { return value.Bool(test(c.text(0), c.text(1))), nil }
	}
	return []row{
		{"sscanf(text: string, format: string)", sscanf, "Parses as C does, with %d %i %u %x %o %f %e %g %s %c and %[...], widths and *. The result is a cell vector of the values up to where the text stops matching."},
		{"str2num(text: string)", str2num, "The number that a string spells, or NaN."},
		{"num2str(x)", strcat, "What print shows for a value."},
		{"strsplit(text: string, separator?: string)", strsplit, "A cell vector of the parts between separators, or between runs of white space."},
		{"strjoin(parts: cell, separator?: string)", strjoin, "Joins values, with a blank or the separator between them."},
		{"strfind(text: string, part: string)", strfind, "The positions, from 0, at which a part starts."},
		{"strrep(text: string, old: string, new: string)", strrep, "Replaces every occurrence."},
		{"strtrim(text: string)", strtrim, "Drops the white space at both ends."},
		{"toupper(text: string)", changed(strings.ToUpper), "In upper case."},
		{"tolower(text: string)", changed(strings.ToLower), "In lower case."},
		{"contains(text: string, part: string)", tested(strings.Contains), "Whether a part occurs."},
		{"startswith(text: string, part: string)", tested(strings.HasPrefix), "Whether text starts with a part."},
		{"endswith(text: string, part: string)", tested(strings.HasSuffix), "Whether text ends with a part."},
		{"toascii(text: string)", toascii, "The bytes of a string in UTF-8, as a vec[uint8]."},
		{"fromascii(codes: reals)", fromascii, "The string with those bytes."},
		{"tounicode(text: string)", tounicode, "The code points of a string, as a vec[int]."},
		{"fromunicode(codes: reals)", fromunicode, "The string with those code points."},
	}
}

func cellOfStrings(texts []string) value.Value {
	items := make([]value.Value, len(texts))
	for i, text := range texts {
		items[i] = value.String(strings.Clone(text)) // so that it holds on to no file's text
	}
	return value.CellOf(items...)
}

func strtrim(c call) (value.Value, error) { return value.String(strings.TrimSpace(c.text(0))), nil }

func str2num(c call) (value.Value, error) {
	if x := parseNumber(strings.TrimSpace(c.text(0)), 0, c.Scalar()); x.IsDefined() {
		return x, nil
	}
	return c.scalar(math.NaN()), nil
}

func split(text, separator string) (value.Value, error) {
	parts, err := value.NewCell(value.Any, strings.Count(text, separator)+1)
	if err != nil {
		return none, err
	}
	for i := range parts.Items {
		var part string
		part, text, _ = strings.Cut(text, separator)
		parts.Items[i] = value.String(part)
	}
	return value.OfCell(parts), nil
}

func strsplit(c call) (value.Value, error) {
	switch {
	case c.has(1) && c.text(1) == "":
		return c.fail("the separator is empty")
	case c.has(1):
		return split(c.text(0), c.text(1))
	}
	count := 0
	for range strings.FieldsSeq(c.text(0)) {
		count++
	}
	words, err := value.NewCell(value.Any, count)
	if err != nil {
		return none, err
	}
	words.Items = words.Items[:0]
	for word := range strings.FieldsSeq(c.text(0)) {
		words.Items = append(words.Items, value.String(word))
	}
	return value.OfCell(words), nil
}

func strjoin(c call) (value.Value, error) {
	var joiner value.Joiner
	text, separator := value.String(""), value.String(" ")
	if c.has(1) {
		separator = c.args[1]
	}
	for i, part := range c.args[0].Cell().Items {
		var err error
		if i == 0 {
			text, err = joiner.Join(part)
		} else {
			text, err = joiner.Join(text, separator, part)
		}
		if err != nil {
			return c.done(err)
		}
	}
	return text, nil
}

func strfind(c call) (value.Value, error) {
	count := 0
	eachMatch(c.text(0), c.text(1), func(int) { count++ })
	positions, err := value.NewArray(array.Int32, count)
	if err == nil {
		next := array.Overwrite[int32](positions)[:0]
		eachMatch(c.text(0), c.text(1), func(position int) { next = append(next, int32(position)) })
	}
	return arrayResult(positions, err)
}

// eachMatch visits the characters at which a part starts. Matches may overlap.
func eachMatch(text, part string, visit func(position int)) {
	_, size := utf8.DecodeRuneInString(part)
	for position := 0; part != ""; position++ {
		at := strings.Index(text, part)
		if at < 0 {
			return
		}
		position += utf8.RuneCountInString(text[:at])
		visit(position)
		text = text[at+size:]
	}
}

func strrep(c call) (value.Value, error) {
	text, old, replacement := c.text(0), c.text(1), c.text(2)
	if old == "" {
		return c.args[0], nil
	}
	if err := value.ReserveText(len(text) + strings.Count(text, old)*(len(replacement)-len(old))); err != nil {
		return c.done(err)
	}
	return value.String(strings.ReplaceAll(text, old, replacement)), nil
}

func toascii(c call) (value.Value, error) {
	codes, err := value.NewArray(array.Uint8, len(c.text(0)))
	if err == nil {
		copy(array.Overwrite[uint8](codes), c.text(0))
	}
	return arrayResult(codes, err)
}

func tounicode(c call) (value.Value, error) { return arrayResult(c.args[0].Codes()) }

// fromCodes makes a string of the codes from 0 to highest that add appends.
func (c call) fromCodes(highest float64, add func(text []byte, code rune) []byte) (value.Value, error) {
	var text []byte
	for _, block := range c.array(0).Reals() {
		var err error
		if text, err = withRoom(text, utf8.UTFMax*len(block)); err != nil {
			return c.done(err)
		}
		for _, code := range block {
			if !(code >= 0 && code <= highest) {
				return c.fail("%g is outside 0..%g", code, highest)
			}
			text = add(text, rune(code))
		}
		if len(text) > value.MaxText {
			return c.done(value.ErrLongText)
		}
	}
	if err := array.Reserve(len(text)); err != nil {
		return c.done(err)
	}
	return value.String(strings.ToValidUTF8(string(text), "\uFFFD")), nil
}

func fromascii(c call) (value.Value, error) {
	return c.fromCodes(math.MaxUint8, func(text []byte, code rune) []byte { return append(text, byte(code)) })
}

func fromunicode(c call) (value.Value, error) { return c.fromCodes(unicode.MaxRune, utf8.AppendRune) }
