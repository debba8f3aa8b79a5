package tablefile

import (
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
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

// rowsOf yields the rows that start after some lines, but for empty ones. Their cells are reused. It stops at an error.
func rowsOf(text string, separator rune, skip int) iter.Seq2[row, error] {
	return func(yield func(row, error) bool) {
		var cells []string
		for rest, line := text, 1; rest != ""; {
			record, after, _ := strings.Cut(rest, "\n")
			var err error
			switch cells = cells[:0]; {
			case line <= skip:
			case separator == blanks:
				cells = slices.AppendSeq(cells, strings.FieldsFuncSeq(record, func(r rune) bool { return r == ' ' || r == '\t' }))
			case strings.Contains(record, `"`):
				cells, after, err = cutQuoted(cells, rest, string(separator))
				record = strings.TrimSuffix(rest[:len(rest)-len(after)], "\n")
			default:
				cells = slices.AppendSeq(cells, strings.SplitSeq(record, string(separator)))
			}
			if err != nil {
				yield(row{}, fmt.Errorf("line %d: %w", line, err))
				return
			}
			filled := separator == oneColumn && line > skip && record == `""` // a missing value
			for i, cell := range cells {
				cells[i] = strings.TrimSpace(cell)
				filled = filled || cells[i] != ""
			}
			if filled && !yield(row{line, cells}, nil) {
				return
			}
			rest, line = after, line+1+strings.Count(record, "\n")
		}
	}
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
		end := strings.IndexAny(text, separator+"\n")
		if end < 0 {
			return append(cells, cell+text), "", nil
		}
		if cells = append(cells, cell+text[:end]); text[end] == '\n' {
			return cells, text[end+1:], nil
		}
		text = text[end+len(separator):]
	}
}
