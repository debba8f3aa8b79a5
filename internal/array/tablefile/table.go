package tablefile

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
)

// Table is the data of a file, without its titles, comments, empty rows and nameless empty columns.
type Table struct {
	Rows int
	// Names has one for each column, which may be empty.
	Names []string
	// Numbers is row-major. It has NaN for a missing value, and for text.
	Numbers []float64
	// Texts lists the cells that are no numbers, in order.
	Texts []Text
}

// Text is a cell, and its place in the table and in the file.
type Text struct {
	Row, Column, Line int
	Text              string
}

// LostInSingle reports whether single precision would garble a column, and gives one of its numbers. That is when they
// are beyond 2²⁴, and most steps from row to row would change by more than a hundredth.
func (t *Table) LostInSingle(column int) (example float64, isLost bool) {
	const judged = 1000 // steps, spread over the table
	steps, garbled, width := 0, 0, len(t.Names)
	for row := 1; row < t.Rows; row += 1 + t.Rows/judged {
		before, x := t.Numbers[(row-1)*width+column], t.Numbers[row*width+column]
		step, rounded := x-before, float64(float32(x))-float64(float32(before))
		if math.Abs(step) > 0 {
			steps++
		}
		if math.Abs(x) > 1<<24 && math.Abs(rounded-step) > math.Abs(step)/100 {
			garbled, example = garbled+1, cmp.Or(example, x)
		}
	}
	return example, garbled > steps/2
}

// keep drops the other columns.
func (t *Table) keep(columns []bool) {
	if !slices.Contains(columns, false) {
		return
	}
	places, names, numbers := make([]int, len(columns)), []string(nil), t.Numbers[:0]
	for column, kept := range columns {
		if places[column] = len(names); kept {
			names = append(names, t.Names[column])
		}
	}
	for row := range slices.Chunk(t.Numbers, len(columns)) {
		for column, x := range row {
			if columns[column] {
				numbers = append(numbers, x)
			}
		}
	}
	t.Names, t.Numbers = names, numbers
	t.Texts = slices.DeleteFunc(t.Texts, func(cell Text) bool { return !columns[cell.Column] })
	for i := range t.Texts {
		t.Texts[i].Column = places[t.Texts[i].Column]
	}
}

// DropText leaves only numbers, by dropping the columns of labels or remarks. It returns a cell of each. Text among
// numbers is an error, and so is a row of totals, which would pass for data without its label.
func (t *Table) DropText() (dropped []Text, err error) {
	texts, numeric := make([]int, len(t.Names)), slices.Repeat([]bool{true}, len(t.Names))
	for _, cell := range t.Texts {
		if cell.Row == t.Rows-1 && slices.Contains([]string{"total", "totals", "grand total", "sum"}, strings.ToLower(strings.TrimSuffix(cell.Text, ":"))) {
			return nil, fmt.Errorf("line %d has totals, not data", cell.Line)
		}
		class := classOf(cell.Text)
		if class != numberCell {
			texts[cell.Column]++
		}
		if numeric[cell.Column] && class == textCell {
			numeric[cell.Column], dropped = false, append(dropped, cell)
		}
	}
	for _, cell := range slices.Concat(dropped, t.Texts) { // a cell that looks like a number is the last suspect
		if numeric[cell.Column] || texts[cell.Column] < t.Rows || len(dropped) == len(t.Names) {
			return nil, fmt.Errorf("line %d: %.40q is not a number", cell.Line, cell.Text)
		}
	}
	t.keep(numeric)
	return dropped, nil
}
