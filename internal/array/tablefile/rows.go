package tablefile

import (
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"unicode/utf8"
)

// The separators that are not just a character.
const (
	blanks    = ' '    // any run of spaces and tabs
	oneColumn = '\x01' // occurs in no table
)

// row is the trimmed cells of a record, and the line that it starts on.
type row struct {
	line  int
	cells []string
}

func (r row) count(c class) (n int) {
	for _, cell := range r.cells {
		if classOf(cell) == c {
			n++
		}
	}
	return n
}

func (r row) has(c class) bool {
	return slices.ContainsFunc(r.cells, func(cell string) bool { return classOf(cell) == c })
}

// rowsOf yields the rows of text that starts on some line, but for empty ones and those up to the line skip. Their cells
// are reused. It stops at an error.
func rowsOf(text string, separator rune, first, skip int) iter.Seq2[row, error] {
	return func(yield func(row, error) bool) {
		var cells []string
		between := string(separator)
		for rest, line := text, first; rest != ""; {
			record, after, _ := strings.Cut(rest, "\n")
			var err error
			lines := 1
			switch cells = cells[:0]; {
			case line <= skip:
			case separator == blanks:
				cells = appendWords(cells, record)
			case strings.Contains(record, `"`):
				cells, after, err = cutQuoted(cells, rest, between)
				record = strings.TrimSuffix(rest[:len(rest)-len(after)], "\n")
				lines += strings.Count(record, "\n")
			default:
				cells = appendCells(cells, record, between)
			}
			if err != nil {
				yield(row{}, fmt.Errorf("line %d: %w", line, err))
				return
			}
			filled := separator == oneColumn && line > skip && record == `""` // a missing value
			for i, cell := range cells {
				if cell != "" && (!isInk(cell[0]) || !isInk(cell[len(cell)-1])) {
					cells[i] = strings.TrimSpace(cell)
				}
				filled = filled || cells[i] != ""
			}
			if filled && !yield(row{line, cells}, nil) {
				return
			}
			rest, line = after, line+lines
		}
	}
}

// isInk reports whether a byte is certain to be no part of a space.
func isInk(b byte) bool { return b > ' ' && b < utf8.RuneSelf }

func appendCells(cells []string, record, separator string) []string {
	for {
		end := strings.Index(record, separator)
		if end < 0 {
			return append(cells, record)
		}
		cells, record = append(cells, record[:end]), record[end+len(separator):]
	}
}

func appendWords(cells []string, record string) []string {
	for start, i := 0, 0; i <= len(record); i++ {
		if i == len(record) || record[i] == ' ' || record[i] == '\t' {
			if i > start {
				cells = append(cells, record[start:i])
			}
			start = i + 1
		}
	}
	return cells
}

// cutQuoted appends the cells of the first record, and returns what follows it. Unlike encoding/csv it allows blanks
// around quotes and a quote inside a plain cell, as in 5" disk, while it still refuses a quote that is never closed.
func cutQuoted(cells []string, text, separator string) (_ []string, rest string, err error) {
	for {
		cell := ""
		if inside, quoted := strings.CutPrefix(strings.TrimLeft(text, " "), `"`); quoted {
			end := 0
			for closed := false; !closed; end++ {
				i := strings.IndexByte(inside[end:], '"')
				if i < 0 {
					return nil, "", errors.New("a quote is never closed")
				}
				if end += i; strings.HasPrefix(inside[end:], `""`) {
					end++
				} else {
					closed = true
				}
			}
			cell, text = strings.ReplaceAll(inside[:end-1], `""`, `"`), inside[end:]
		}
		end := 0
		for end < len(text) && text[end] != '\n' && (text[end] != separator[0] || !strings.HasPrefix(text[end:], separator)) {
			end++
		}
		if end == len(text) {
			return append(cells, cell+text), "", nil
		}
		if cells = append(cells, cell+text[:end]); text[end] == '\n' {
			return cells, text[end+1:], nil
		}
		text = text[end+len(separator):]
	}
}
