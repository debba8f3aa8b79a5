package tablefile

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// sampleRows is how many rows decide the layout.
const sampleRows = 1000

// sample returns the first rows, up to any error.
func sample(text string, separator rune, skip int) (rows []row, err error) {
	const enoughCells = 100_000
	cells := 0
	for r, err := range rowsOf(text, separator, 1, skip) {
		if err != nil {
			return rows, err
		}
		rows = append(rows, row{r.line, slices.Clone(r.cells)})
		if cells += len(r.cells); len(rows) == sampleRows || len(rows) >= sampleRows/20 && cells > enoughCells {
			break
		}
	}
	return rows, nil
}

// layout is where a table's data is.
type layout struct {
	separator rune
	// first is the line of the first row of data.
	first int
	names []string
	// numeric says for each column whether most of its cells are numbers.
	numeric []bool
}

func findLayout(text string, o Options) (layout, error) {
	l, skip := layout{separator: o.Separator}, 0
	if firstLine, _, _ := strings.Cut(text, "\n"); len(firstLine) == len("sep=;") && strings.HasPrefix(firstLine, "sep=") { // Excel's hint
		if skip = 1; l.separator == 0 {
			l.separator = rune(firstLine[4])
		}
	}
	if l.separator == 0 {
		l.separator = findSeparator(text, max(skip, o.Header))
	}
	if l.separator == ',' && o.Decimal == ',' && o.Separator == 0 && !strings.Contains(text, `"`) {
		l.separator = oneColumn
	}
	const headings = 10 // the last lines of a header that may have the names
	rows, err := sample(text, l.separator, max(skip, o.Header-headings))
	if err != nil {
		return l, err
	}
	start := slices.IndexFunc(rows, func(r row) bool { return r.line > o.Header && !isComment(r) })
	if start < 0 {
		return l, errors.New("it has no data")
	}
	if l.numeric = numericColumns(rows[start:]); !o.HasHeader {
		if start, err = l.findData(rows); err != nil {
			return l, err
		}
	}
	l.first = rows[start].line
	l.names = l.findNames(rows[:start])
	if l.separator == ',' && o.Separator == 0 && o.Decimal == 0 {
		err = checkCommas(rows[:start], rows[start:])
	}
	return l, err
}

// isComment reports whether a row starts with a hash that is no cell's, as those of #ff0000 and #DIV/0! are.
// Markdown's fence counts as one.
func isComment(r row) bool {
	first := r.cells[0]
	if first == "" || first[0] != '#' && first[0] != '`' {
		return false
	}
	return first == "#" || strings.HasPrefix(first, "# ") || strings.HasPrefix(first, "```") ||
		strings.HasPrefix(first, "#") && !isSpreadsheetError(first) && !r.has(numberCell)
}

// numericColumns judges by the later half of the rows from the first number on, which no title reaches.
func numericColumns(rows []row) []bool {
	rows = slices.DeleteFunc(slices.Clone(rows), isComment)
	rows = rows[max(0, slices.IndexFunc(rows, func(r row) bool { return r.has(numberCell) })):]
	widths, width := map[int]int{}, 0
	for _, r := range rows[len(rows)/2:] {
		if widths[len(r.cells)]++; widths[len(r.cells)] > widths[width] {
			width = len(r.cells)
		}
	}
	votes := make([][textCell + 1]int, width)
	for _, r := range rows[len(rows)/2:] {
		for column, cell := range r.cells[:min(width, len(r.cells))] {
			votes[column][classOf(cell)]++
		}
	}
	numeric := make([]bool, width)
	for column, v := range votes {
		numeric[column] = v[numberCell] >= v[textCell]
	}
	// A column of remarks may be empty there.
	for column, v := range votes {
		if v[numberCell]+v[textCell] == 0 {
			numeric[column] = !slices.ContainsFunc(rows, func(r row) bool {
				return column < len(r.cells) && classOf(r.cells[column]) == textCell && r.has(numberCell)
			})
		}
	}
	return numeric
}

// tally counts the classes of a row's cells in the numeric columns.
func (l layout) tally(r row) (counts [textCell + 1]int) {
	for column, cell := range r.cells {
		if column >= len(l.numeric) || l.numeric[column] {
			counts[classOf(cell)]++
		}
	}
	return counts
}

// findData returns the index of the first row of data.
func (l layout) findData(rows []row) (int, error) {
	isData := func(r row) bool { return !isComment(r) && l.tally(r)[textCell] == 0 }
	// A title may be a year, or a name and a value; so look for a row that is as full as the usual one.
	var filled []int
	for _, r := range rows {
		if counts := l.tally(r); !isComment(r) && counts[textCell] == 0 {
			filled = append(filled, counts[numberCell])
		}
	}
	slices.Sort(filled)
	if len(filled) == 0 || filled[len(filled)-1] == 0 {
		return l.findText(rows)
	}
	enough := max(1, filled[len(filled)/2]/2+1)
	start := slices.IndexFunc(rows, func(r row) bool { return isData(r) && l.tally(r)[numberCell] >= enough })
	// Sparse rows above it are data too, but for units, and for a title with no heading above it.
	for ; start > 0 && isData(rows[start-1]) && !isUnits(rows[start-1]); start-- {
		if r := rows[start-1]; l.tally(r)[numberCell] == 0 && r.has(textCell) && !slices.ContainsFunc(rows[:start-1], l.isHeading) {
			break
		}
	}
	if start > 0 && l.mayBeData(rows[:start], enough) {
		return 0, fmt.Errorf(`line %d has both numbers and text, so it is either a heading or faulty data; if it is a heading, add "header=%[1]d"`, rows[start-1].line)
	}
	return start, nil
}

// mayBeData reports whether the last row above the data could be data with a faulty cell.
func (l layout) mayBeData(rows []row, enough int) bool {
	r := rows[len(rows)-1]
	counts := l.tally(r)
	if isComment(r) || len(r.cells) < len(l.numeric) {
		return false
	}
	if counts[numberCell] > 0 || counts[textCell] != 1 {
		return counts[numberCell] >= max(1, enough-1)
	}
	hasHeading := slices.ContainsFunc(rows[:len(rows)-1], l.isHeading)
	for column, numeric := range l.numeric {
		if cell := r.cells[column]; numeric && (isSpreadsheetError(cell) || hasHeading && l.isHeading(r) && strings.ContainsFunc(cell, unicode.IsDigit)) {
			return true
		}
	}
	return false
}

// isSpreadsheetError recognises #DIV/0!, #NAME? and their like.
func isSpreadsheetError(cell string) bool {
	return strings.HasPrefix(cell, "#") && strings.ContainsAny(cell, "!?/") && cell == strings.ToUpper(cell)
}

// isUnits reports whether a row has only units in brackets, or dashes for none.
func isUnits(r row) bool {
	return !r.has(numberCell) && slices.ContainsFunc(r.cells, func(cell string) bool { return cell != "" }) &&
		!slices.ContainsFunc(r.cells, func(cell string) bool { return cell != "" && cell != "-" && cell[0] != '(' && cell[0] != '[' })
}

// findText serves a table without a number: its first full row has the names.
func (l layout) findText(rows []row) (int, error) {
	start := slices.IndexFunc(rows, func(r row) bool { return !isComment(r) && l.isHeading(r) }) + 1
	if start == len(rows) {
		return 0, fmt.Errorf("it has no data below line %d", rows[start-1].line)
	}
	return start, nil
}

// isHeading reports whether a row has a name for most columns.
func (l layout) isHeading(r row) bool {
	filled := 0
	for _, cell := range r.cells {
		if cell != "" {
			filled++
		}
	}
	return len(r.cells) >= len(l.numeric) && (filled > 1 || len(l.numeric) == 1 || r.cells[0] == "" && filled == 1)
}

// findNames takes the last row before the data that could name the columns.
func (l layout) findNames(rows []row) []string {
	names := make([]string, len(l.numeric))
	for _, r := range slices.Backward(rows) {
		if r.cells[0] == "#" && l.separator == blanks { // NumPy's heading, between blanks
			r.cells = r.cells[1:]
		}
		if len(r.cells) > 0 && l.isHeading(r) && !isUnits(r) {
			copy(names, r.cells)
			names[0] = strings.TrimPrefix(names[0], "# ")
			break
		}
	}
	for i, name := range names {
		names[i] = unguard(name)
	}
	return names
}
