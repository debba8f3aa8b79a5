package builtin

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/array/cores"
	"github.com/blazar-lang/blazar/internal/array/datafile"
	"github.com/blazar-lang/blazar/internal/array/tablefile"
	"github.com/blazar-lang/blazar/internal/quasar/value"
)

func csvRows() []row {
	return []row{
		{"csvread(path: string, ...options: string)", csvread, `The numbers of a CSV file as a mat, with NaN for empty cells and without columns of text; a second result has the names of the columns. It finds the separator, the decimal mark and the first row itself. Where a file is ambiguous, options such as "separator=;", "decimal=," and "header=2" settle it. A column of time stamps that single precision would garble is an error, unless "precision=single" accepts that.`},
		{"csvtable(path: string, ...options: string)", csvtable, "A CSV file that may have text, as an object with names and columns. A column is a vec, or a cell vector if it has text, or of int64 if a scalar would round its whole numbers. Each column with a name is a field too."},
		{"csvwrite(path: string, rows, names?: cell)", csvwrite, "Saves a mat, a cell matrix or a cell vector of rows, below the names of the columns. Text stays text in a spreadsheet. The extension .tsv separates with tabs."},
	}
}

type csvOptions struct {
	tablefile.Options
	mayRound bool
}

func (c call) csvOptions() (options csvOptions, err error) {
	options.mayRound = c.Scalar() != array.Float32
	for _, arg := range c.args[1:] {
		key, setting, _ := strings.Cut(strings.ReplaceAll(arg.Text(), `\t`, "\t"), "=")
		lines, notLines := strconv.ParseUint(setting, 10, 31)
		switch {
		case key == "separator" && utf8.RuneCountInString(setting) == 1 && setting != `"`:
			options.Separator, _ = utf8.DecodeRuneInString(setting)
		case key == "decimal" && (setting == "." || setting == ","):
			options.Decimal = setting[0]
		case key == "header" && notLines == nil:
			options.Header, options.HasHeader = int(lines), true
		case key == "precision" && setting == "single":
			options.mayRound = true
		default:
			return options, c.errorf(`%q is no option; they look like "separator=;", "decimal=," and "header=2"`, arg.Text())
		}
	}
	return options, nil
}

// readTable returns what use makes of the table in the file of the first argument.
func (c call) readTable(use func(*tablefile.Table, csvOptions) (value.Value, error)) (value.Value, error) {
	options, err := c.csvOptions()
	if err != nil {
		return none, err
	}
	path, _ := c.findFile(c.text(0))
	text, err := readText(path)
	var table *tablefile.Table
	if err == nil {
		table, err = tablefile.Parse(text, options.Options)
	}
	result := none
	if err == nil {
		result, err = use(table, options)
	}
	return result, datafile.Error("read the table", path, err)
}

// checkRounding refuses a column, of time stamps for instance, that is lost in single precision.
func (o csvOptions) checkRounding(t *tablefile.Table, column int) error {
	if x, isLost := t.LostInSingle(column); isLost && !o.mayRound {
		return fmt.Errorf(`column %d has numbers such as %s, whose steps single precision cannot hold; `+
			`--precision double keeps them, as csvtable does if they are whole, and "precision=single" rounds them`, column, strconv.FormatFloat(x, 'f', -1, 64))
	}
	return nil
}

// vectorOf returns a column's numbers.
func (c call) vectorOf(t *tablefile.Table, column int, options csvOptions) (*array.Array, error) {
	numbers, err := value.NewArray(array.Float64, t.Rows)
	if err != nil {
		return nil, err
	}
	floats := array.Overwrite[float64](numbers)
	for y := range floats {
		floats[y] = t.Numbers[y*len(t.Names)+column]
	}
	const exactInDouble = 1 << 53
	isRounded := slices.ContainsFunc(floats, func(x float64) bool { return float64(float32(x)) != x })
	isWhole := !slices.ContainsFunc(floats, func(x float64) bool { return x != math.Trunc(x) || math.Abs(x) > exactInDouble })
	if isWhole && isRounded && !options.mayRound {
		return datafile.Convert(numbers, array.Int64)
	}
	if err := options.checkRounding(t, column); err != nil {
		return nil, err
	}
	return datafile.Convert(numbers, c.Scalar())
}

func csvread(c call) (value.Value, error) {
	return c.readTable(func(t *tablefile.Table, options csvOptions) (value.Value, error) {
		dropped, err := t.DropText()
		if err != nil {
			return none, fmt.Errorf("%w; csvtable reads a table with text", err)
		}
		for _, cell := range dropped {
			c.warn(`column %d of "%s" has text such as %.40q, and is left out; csvtable keeps it`, cell.Column, c.text(0), cell.Text)
		}
		for column := range t.Names {
			if err := options.checkRounding(t, column); err != nil {
				return none, err
			}
		}
		numbers, err := datafile.Convert(array.Borrow(t.Numbers, []int{t.Rows, len(t.Names)}), c.Scalar())
		if err != nil {
			return none, err
		}
		return value.Tuple(value.OfArray(numbers), cellOfStrings(t.Names)), nil
	})
}

func csvtable(c call) (value.Value, error) {
	return c.readTable(func(t *tablefile.Table, options csvOptions) (value.Value, error) {
		columns := make([]value.Value, len(t.Names))
		for column := range columns {
			vector, err := c.vectorOf(t, column, options)
			if err != nil {
				return none, err
			}
			columns[column] = value.OfArray(vector)
		}
		for _, text := range t.Texts {
			if vector := columns[text.Column].Array(); vector != nil {
				cell, err := value.NewCell(value.Any, t.Rows)
				if err != nil {
					return none, err
				}
				for y := range cell.Items {
					cell.Items[y] = value.At(vector, y)
				}
				columns[text.Column] = value.OfCell(cell)
			}
			columns[text.Column].Cell().Items[text.Row] = value.String(strings.Clone(text.Text))
		}
		table := &value.Object{Names: []string{"names", "columns"}, Values: []value.Value{cellOfStrings(t.Names), value.CellOf(columns...)}}
		taken := map[string]bool{"": true, "names": true, "columns": true}
		for column, name := range t.Names {
			if !taken[name] {
				taken[name], table.Names, table.Values = true, append(table.Names, name), append(table.Values, columns[column])
			}
		}
		return value.OfObject(table), nil
	})
}

func csvwrite(c call) (value.Value, error) {
	path, rows := outputPath(c.text(0)), c.args[1]
	if rows.IsNumber() {
		rows = value.OfArray(c.array(1))
	}
	if !rows.IsIndexable() || len(rows.Shape()) > 2 {
		return c.fail("the rows must be a mat or a cell array, but got %s", value.Describe(rows))
	}
	count, width := rows.Shape()[0], rows.Shape()[1]
	rowAt := func(y int) (value.Value, int) { return rows, y * width }
	if rows.Cell() != nil && rows.Len() > 0 && rows.Item(0).IsIndexable() {
		count, width = rows.Len(), rows.Item(0).Len()
		rowAt = func(y int) (value.Value, int) { return rows.Item(y), 0 }
		for y, cells := range rows.Cell().Items {
			if !cells.IsIndexable() || cells.Len() != width {
				return c.fail("row %d must have %d cells, but is %s", y, width, value.Describe(cells))
			}
		}
	}
	if c.has(2) && c.args[2].Len() != width {
		return c.fail("there are %d names for %d columns", c.args[2].Len(), width)
	}
	w := rowWriter{width, ','}
	if strings.HasSuffix(strings.ToLower(path), ".tsv") {
		w.separator = '\t'
	}
	return none, datafile.Error("write the table", path, datafile.Write(c.Context(), path, func(out *datafile.Output) error {
		if c.has(2) {
			names, err := w.appendRow(nil, c.args[2], 0)
			if err != nil {
				return err
			}
			_, _ = out.Write(names) // errors stick
		}
		return w.write(out, count, rowAt)
	}))
}

type rowWriter struct {
	width     int
	separator byte
}

// write has all cores format a block of rows each, in rounds.
func (w rowWriter) write(out io.Writer, count int, rowAt func(y int) (cells value.Value, start int)) (err error) {
	const blockCells, blocksInRound = 1 << 12, 64
	height, blocks := 1+blockCells/max(w.width, 1), make([][]byte, blocksInRound)
	for top := 0; top < count && err == nil; top += height * len(blocks) {
		blocks = blocks[:min(len(blocks), (count-top+height-1)/height)]
		err = cores.Each(len(blocks), func(i int) (err error) {
			text := blocks[i][:0]
			for y := top + i*height; y < min(count, top+(i+1)*height) && err == nil; y++ {
				cells, start := rowAt(y)
				text, err = w.appendRow(text, cells, start)
			}
			blocks[i] = text
			return err
		})
		if err == nil {
			err = datafile.WriteAll(out, blocks)
		}
	}
	return err
}

// appendRow makes a line of the elements of cells from start on.
func (w rowWriter) appendRow(text []byte, cells value.Value, start int) ([]byte, error) {
	for i := range w.width {
		if i > 0 {
			text = append(text, w.separator)
		}
		switch cell := cells.Item(start + i); {
		case cell.Kind() == value.StringKind:
			text = tablefile.AppendText(text, cell.Text())
		case cell.IsScalar():
			text = tablefile.AppendFloat(text, cell.Float(), 8*cell.Elem().Size())
		case cell.Elem() == array.Uint64:
			text = strconv.AppendUint(text, uint64(cell.Int()), 10)
		case cell.Elem().IsInteger():
			text = strconv.AppendInt(text, int64(cell.Int()), 10)
		case cell.Kind() != value.NullKind:
			return nil, errors.New("a cell must be a real number, a string or null, but got " + value.Describe(cell))
		}
	}
	return append(text, '\n'), nil
}
