// Package tablefile reads and writes CSV files and their relatives, as spreadsheets and programs save them.
//
// The first rows decide the separator, where the data starts, and which columns are numeric. The numbers of the whole
// file decide the decimal mark. Where a file can be read in two ways, the error names the line and the option that settles it.
package tablefile

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/blazar-lang/blazar/internal/array"
)

// Options settles what a file leaves open. The zero value settles nothing.
type Options struct {
	// Separator stands between cells. A space means any run of spaces and tabs.
	Separator rune
	// Decimal is '.' or ','.
	Decimal byte
	// Header is the lines before the data, if HasHeader is set.
	Header    int
	HasHeader bool
}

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

// parser collects the rows of data.
type parser struct {
	layout
	Table
	used []bool // by column
	// mark is 0 until a number settles it. Those that can be read both ways wait for that.
	mark     byte
	settler  Text
	doubtful []Text
}

// Parse reads text whose lines end in LF.
func Parse(text string, options Options) (*Table, error) {
	l, err := findLayout(text, options)
	if err != nil {
		return nil, err
	}
	cells := min((strings.Count(text, "\n")+1)*len(l.numeric), len(text)+1)
	if err := array.Reserve(8 * cells); err != nil {
		return nil, err
	}
	p := parser{layout: l, Table: Table{Numbers: make([]float64, 0, cells)}, used: make([]bool, len(l.numeric)), mark: options.Decimal}
	for r, err := range rowsOf(text, l.separator, l.first-1) {
		if err == nil && !isComment(r) {
			err = p.addRow(r)
		}
		if err != nil {
			return nil, err
		}
	}
	if err := p.settle(); err != nil {
		return nil, err
	}
	for column, name := range l.names {
		p.used[column] = p.used[column] || name != ""
	}
	p.Names = l.names
	p.keep(p.used)
	return &p.Table, nil
}

func (p *parser) addRow(r row) error {
	width := len(p.numeric)
	if len(r.cells) < width || slices.ContainsFunc(r.cells[width:], func(cell string) bool { return cell != "" }) {
		return fmt.Errorf("line %d has %d cells, but the table has %d columns", r.line, len(r.cells), width)
	}
	for column, cell := range r.cells[:width] {
		p.used[column] = p.used[column] || cell != ""
		x, isNumber := math.NaN(), false
		if p.numeric[column] {
			var err error
			if x, isNumber, err = p.number(Text{p.Rows, column, r.line, cell}); err != nil {
				return err
			}
		}
		if !isNumber {
			x, p.Texts = math.NaN(), append(p.Texts, Text{p.Rows, column, r.line, unguard(cell)})
		}
		p.Numbers = append(p.Numbers, x)
	}
	p.Rows++
	return nil
}

func (p *parser) number(cell Text) (x float64, ok bool, err error) {
	if p.mark != 0 {
		if x, ok = parseNumber(cell.Text, p.mark); !ok && p.settler.Line != 0 && classOf(cell.Text) == numberCell {
			err = fmt.Errorf("line %d: %q has another decimal mark than %q on line %d", cell.Line, cell.Text, p.settler.Text, p.settler.Line)
		}
		return x, ok, err
	}
	if x, ok = parseNumber(cell.Text, '.'); !strings.ContainsAny(cell.Text, ".,") {
		return x, ok, nil
	}
	switch y, commaFits := parseNumber(cell.Text, ','); {
	case ok && commaFits:
		p.doubtful = append(p.doubtful, cell)
	case ok:
		p.mark, p.settler = '.', cell
	case commaFits:
		p.mark, p.settler = ',', cell
		return y, true, nil
	}
	return x, ok, nil
}

// settle reads numbers such as 1,234. If no other tells, a mark is the decimal one where that is the custom: a comma
// between semicolons, and otherwise a point.
func (p *parser) settle() error {
	mark := p.mark
	if mark == 0 {
		if mark = '.'; p.separator == ';' {
			mark = ','
		}
	}
	for _, cell := range p.doubtful {
		if p.mark == 0 && strings.IndexByte(cell.Text, mark) < 0 {
			return fmt.Errorf(`line %d: the mark in %q is either decimal or between thousands; add "decimal=." or "decimal=,"`, cell.Line, cell.Text)
		}
		p.Numbers[cell.Row*len(p.numeric)+cell.Column], _ = parseNumber(cell.Text, mark)
	}
	return nil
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
	for i, x := range t.Numbers {
		if columns[i%len(columns)] {
			numbers = append(numbers, x)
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
