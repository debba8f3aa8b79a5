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
	"github.com/blazar-lang/blazar/internal/array/cores"
	"github.com/blazar-lang/blazar/internal/array/datafile"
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

// pieceSize is about how many bytes of rows a thread reads at a time.
const pieceSize = 1 << 16

// Parse reads text whose lines end in LF.
func Parse(text string, options Options) (*Table, error) {
	l, err := findLayout(text, options)
	if err != nil {
		return nil, err
	}
	for range l.first - 1 {
		_, text, _ = strings.Cut(text, "\n")
	}
	// If no number tells, a mark is the decimal one where that is the custom.
	custom := marking{mark: '.'}
	if options.Decimal != 0 {
		custom = marking{mark: options.Decimal, isGiven: true}
	} else if l.separator == ';' {
		custom.mark = ','
	}
	// The first lines mostly tell, which saves reading all twice.
	const opening = 1 << 10
	start, _ := l.parse(text[:strings.LastIndexByte(text[:min(len(text), opening)], '\n')+1], custom)
	p, err := l.parse(text, start.better())
	if err == nil && p.better().mark != p.mark {
		p, err = l.parse(text, p.better())
	}
	if err == nil {
		err = p.conflict()
	}
	if err != nil {
		return nil, err
	}
	for column, name := range l.names {
		p.used[column] = p.used[column] || name != ""
	}
	p.Names = l.names
	p.keep(p.used)
	return &p.Table, nil
}

// marking is a decimal mark, and the first cells that bear on it. Those that were not met have the line 0.
type marking struct {
	mark    byte
	isGiven bool
	// own is a number only with this mark, and other only with the other mark.
	own, other Text
	// grouped is one with both, such as 1,234, and has the other mark.
	grouped Text
}

// read returns the number in a cell, if it is one with this mark.
func (m *marking) read(cell Text) (x float64, ok bool) {
	x, ok = parseNumber(cell.Text, m.mark)
	if m.isGiven || ok && m.own.Line != 0 || strings.IndexByte(cell.Text, '.') < 0 && strings.IndexByte(cell.Text, ',') < 0 {
		return x, ok
	}
	switch _, otherFits := parseNumber(cell.Text, otherMark(m.mark)); {
	case ok && !otherFits:
		m.own = cell
	case !ok && otherFits:
		m.other = cmp.Or(m.other, cell)
	case ok && strings.IndexByte(cell.Text, m.mark) < 0:
		m.grouped = cmp.Or(m.grouped, cell)
	}
	return x, ok
}

// better returns a fresh marking, with the other mark if only that has been seen to fit.
func (m *marking) better() marking {
	if m.other.Line != 0 && m.own.Line == 0 {
		return marking{mark: otherMark(m.mark)}
	}
	return marking{mark: m.mark, isGiven: m.isGiven}
}

func (m *marking) conflict() error {
	first, second := m.own, m.other
	if first.Line > second.Line || first.Line == second.Line && first.Column > second.Column {
		first, second = second, first
	}
	switch {
	case m.other.Line != 0:
		return fmt.Errorf("line %d: %q has another decimal mark than %q on line %d", second.Line, second.Text, first.Text, first.Line)
	case m.own.Line == 0 && m.grouped.Line != 0:
		return fmt.Errorf(`line %d: the mark in %q is either decimal or between thousands; add "decimal=." or "decimal=,"`, m.grouped.Line, m.grouped.Text)
	}
	return nil
}

// parser collects the rows of a piece of the data.
type parser struct {
	layout
	marking
	Table
	used []bool // by column
	text string
	// line is that on which the text starts, and most is how many cells it can have.
	line, most int
}

// parse reads the data in pieces on all cores, and returns a parser that has all, or what came before an error.
func (l layout) parse(text string, m marking) (*parser, error) {
	var pieces []parser
	cells, isQuoted := 0, strings.Contains(text, `"`) // and then a line's end may be inside a cell
	for line := l.first; text != ""; {
		end := len(text)
		if at := strings.IndexByte(text[min(pieceSize, end):], '\n'); at >= 0 && !isQuoted {
			end = pieceSize + at + 1
		}
		lines := strings.Count(text[:end-1], "\n") + 1
		pieces = append(pieces, parser{layout: l, marking: m, text: text[:end], line: line, most: min(lines*len(l.numeric), end+1)})
		text, line, cells = text[end:], line+lines, cells+pieces[len(pieces)-1].most
	}
	_, data, err := datafile.NewArray(array.Float64, cells)
	if err != nil {
		return &parser{marking: m}, err
	}
	numbers := datafile.As[float64](data)
	whole := &parser{marking: m, Table: Table{Numbers: numbers[:0]}, used: make([]bool, len(l.numeric))}
	for i := range pieces {
		pieces[i].Numbers, numbers = numbers[:0], numbers[pieces[i].most:]
	}
	err = cores.Each(len(pieces), func(i int) error {
		p := pieces[i] // a copy shares no cache line with another thread's
		defer func() { pieces[i] = p }()
		return p.readRows()
	})
	for i := range pieces {
		whole.add(&pieces[i])
	}
	return whole, err
}

// add appends the rows of the next piece.
func (p *parser) add(next *parser) {
	for _, cell := range next.Texts {
		cell.Row += p.Rows
		p.Texts = append(p.Texts, cell)
	}
	for column, used := range next.used {
		p.used[column] = p.used[column] || used
	}
	p.Rows, p.Numbers = p.Rows+next.Rows, append(p.Numbers, next.Numbers...)
	p.own, p.other, p.grouped = cmp.Or(p.own, next.own), cmp.Or(p.other, next.other), cmp.Or(p.grouped, next.grouped)
}

func (p *parser) readRows() error {
	p.used = make([]bool, len(p.numeric))
	for r, err := range rowsOf(p.text, p.separator, p.line, 0) {
		if err == nil && !isComment(r) {
			err = p.addRow(r)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (p *parser) addRow(r row) error {
	width := len(p.numeric)
	if len(r.cells) < width || slices.ContainsFunc(r.cells[width:], func(cell string) bool { return cell != "" }) {
		return fmt.Errorf("line %d has %d cells, but the table has %d columns", r.line, len(r.cells), width)
	}
	for column, cell := range r.cells[:width] {
		if cell != "" {
			p.used[column] = true
		}
		x, isNumber := 0.0, false
		if p.numeric[column] {
			x, isNumber = p.read(Text{p.Rows, column, r.line, cell})
		}
		if !isNumber {
			x, p.Texts = math.NaN(), append(p.Texts, Text{p.Rows, column, r.line, unguard(cell)})
		}
		p.Numbers = append(p.Numbers, x)
	}
	p.Rows++
	return nil
}
