package ide

import (
	"bytes"
	"fmt"
	"iter"
	"net/http"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

// charset is a way to store text, with the bytes that announce it.
type charset struct {
	name, mark string
	encoding   encoding.Encoding
}

// plainUTF8 is the charset of new files.
func plainUTF8() charset { return charset{"UTF-8", "", unicode.UTF8} }

// charsets lists them in the order of trial. The last takes any bytes.
func charsets() []charset {
	return []charset{
		{"UTF-8 with BOM", "\xEF\xBB\xBF", unicode.UTF8},
		{"UTF-16 LE", "\xFF\xFE", unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)},
		{"UTF-16 BE", "\xFE\xFF", unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)},
		plainUTF8(),
		{"Windows-1252", "", charmap.Windows1252},
		{"ISO 8859-1", "", charmap.ISO8859_1},
	}
}

// text is the content of a file, with its own line ends.
type text struct {
	charset charset
	content string
}

var errNotText = refusal{http.StatusUnsupportedMediaType, "it is not a text file"}

// decode picks the first charset that gives the same bytes back, so that saving changes only what was edited.
func decode(data []byte) (text, error) {
	for _, c := range charsets() {
		body, marked := bytes.CutPrefix(data, []byte(c.mark))
		if !marked {
			continue
		}
		content, err := c.encoding.NewDecoder().Bytes(body)
		if err != nil {
			continue
		}
		if bytes.IndexByte(content, 0) >= 0 {
			break
		}
		if again, err := c.encoding.NewEncoder().Bytes(content); err == nil && bytes.Equal(again, body) {
			return text{c, string(content)}, nil
		}
	}
	return text{}, errNotText
}

// lines yields each line and its end, which is empty for the last.
func lines(content string) iter.Seq2[string, string] {
	return func(yield func(line, end string) bool) {
		for {
			at := strings.IndexAny(content, "\r\n")
			if at < 0 {
				yield(content, "")
				return
			}
			next := at + 1
			if strings.HasPrefix(content[at:], "\r\n") {
				next++
			}
			if !yield(content[:at], content[at:next]) {
				return
			}
			content = content[next:]
		}
	}
}

// usualEnd returns the commonest line end, and whether there are others.
func (t text) usualEnd() (usual string, mixed bool) {
	both := strings.Count(t.content, "\r\n")
	feeds, returns := strings.Count(t.content, "\n")-both, strings.Count(t.content, "\r")-both
	most := max(feeds, both, returns)
	switch most {
	case feeds:
		usual = "\n"
	case both:
		usual = "\r\n"
	default:
		usual = "\r"
	}
	return usual, most < feeds+both+returns
}

// format names the charset and the line ends.
func (t text) format() string {
	usual, mixed := t.usualEnd()
	if mixed {
		return t.charset.name + ", mixed line ends"
	}
	return t.charset.name + ", " + strings.NewReplacer("\r", "CR", "\n", "LF").Replace(usual)
}

// textIn returns an empty line in a format, or in plain UTF-8 if that is unknown.
func textIn(format string) text {
	t := text{plainUTF8(), "\n"}
	for _, c := range charsets() {
		for _, end := range []string{"\n", "\r\n", "\r"} {
			if candidate := (text{c, end}); candidate.format() == format {
				t = candidate
			}
		}
	}
	return t
}

// edited returns the text with new content, whose lines may end in any way. Where line ends were mixed, a line that
// reads as before ends as before.
func (t text) edited(content string) text {
	usual, mixed := t.usualEnd()
	former := map[string][]string{}
	if mixed {
		for line, end := range lines(t.content) {
			if end != "" {
				former[line] = append(former[line], end)
			}
		}
	}
	var result strings.Builder
	result.Grow(len(content))
	previous := ""
	for line, end := range lines(content) {
		if ends := former[line]; end != "" && len(ends) > 0 {
			end, former[line] = ends[0], ends[1:]
		} else if end != "" {
			end = usual
		}
		if previous == "\r" && line == "" && end == "\n" {
			end = "\r" // or the two would read as one
		}
		result.WriteString(line)
		result.WriteString(end)
		previous = end
	}
	return text{t.charset, result.String()}
}

// encode returns the bytes of the file, or says which character the charset lacks.
func (t text) encode() ([]byte, error) {
	if before, _, found := strings.Cut(t.content, "\x00"); found { // the file could not be opened again
		return nil, refusal{http.StatusBadRequest, fmt.Sprintf("line %d has a null character, which a text file cannot hold", 1+strings.Count(before, "\n"))}
	}
	encoder := t.charset.encoding.NewEncoder()
	body, err := encoder.String(t.content)
	if err == nil {
		return []byte(t.charset.mark + body), nil
	}
	number := 0
	for line := range lines(t.content) {
		number++
		for _, r := range line {
			if r < utf8.RuneSelf {
				continue
			}
			if _, err := encoder.String(string(r)); err != nil {
				return nil, refusal{http.StatusUnprocessableEntity, fmt.Sprintf("line %d has %q, which %s cannot hold", number, r, t.charset.name)}
			}
		}
	}
	return nil, err
}
