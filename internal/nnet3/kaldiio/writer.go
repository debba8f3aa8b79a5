package kaldiio

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
)

// output is a buffered file or pipe that counts its bytes. Its first error sticks.
type output struct {
	*bufio.Writer
	target io.WriteCloser
	sent   int64 // to the target
	// ends has where entries end, from the last one that has reached the target on.
	ends []int64
	// after, unless nil, must have sent all that it has before this one sends anything.
	after *output
}

func (f *Files) createOutput(name string) (*output, error) {
	target, err := f.Create(name)
	if err != nil {
		return nil, err
	}
	o := &output{target: target, ends: []int64{0}}
	o.Writer = bufio.NewWriterSize(counter{o}, bufferSize)
	return o, nil
}

type counter struct{ *output }

func (c counter) Write(data []byte) (int, error) {
	if c.after != nil {
		if err := c.after.Flush(); err != nil {
			return 0, err
		}
	}
	n, err := c.target.Write(data)
	c.sent += int64(n)
	for len(c.ends) > 1 && c.ends[1] <= c.sent {
		c.ends = c.ends[1:]
	}
	return n, cause(err)
}

func (o *output) offset() int64 { return o.sent + int64(o.Buffered()) }

func (o *output) endEntry(flush bool) error {
	if o.offset() == o.sent {
		o.ends = o.ends[:0]
	}
	if o.ends = append(o.ends, o.offset()); flush {
		return o.Flush()
	}
	_, err := o.Write(nil)
	return err
}

// close leaves a file with whole entries only. It fails if a command does, even one that has taken everything.
func (o *output) close() error {
	err := o.Flush()
	if file, ok := o.target.(*os.File); ok && o.sent > o.ends[0] {
		_ = file.Truncate(o.ends[0]) // a device cannot be cut
	}
	closing := cause(o.target.Close())
	if err != nil {
		return explained(err, closing)
	}
	return closing
}

// TableWriter writes the entries of a wspecifier, whole or a few rows at a time.
type TableWriter struct {
	specifier
	files *Files
	title string
	// out takes the values. For an scp file alone it is that of the current entry, or nil if that is skipped.
	out, index *output
	names      map[string]string

	key           string
	start         int64
	left, columns int
	isVector      bool
}

// CreateTable opens a wspecifier.
func (f *Files) CreateTable(wspecifier string) (*TableWriter, error) {
	spec, err := parseSpecifier(wspecifier, true)
	w := &TableWriter{specifier: spec, files: f, title: wspecifier}
	if err == nil {
		err = w.open()
	}
	if err != nil {
		return nil, tableError("write", wspecifier, "", err)
	}
	return w, nil
}

func (w *TableWriter) open() (err error) {
	if !w.archive {
		w.names, err = w.files.readScript(w.name)
		return err
	}
	var script string
	if w.script {
		var both bool
		if w.name, script, both = strings.Cut(w.name, ","); !both {
			return errors.New("ark,scp: needs two names with a comma between them")
		}
		if isStandard(w.name) || strings.HasPrefix(w.name, "|") {
			w.files.WarnOf(fmt.Errorf("the archive of %q is not a file, so its scp file will be of no use", w.title))
		}
	}
	if w.out, err = w.files.createOutput(w.name); err != nil || !w.script {
		return err
	}
	if w.index, err = w.files.createOutput(script); err != nil {
		return errors.Join(err, w.out.close())
	}
	w.index.after = w.out // whoever reads the scp file, even after a crash, finds its entries in the archive
	return nil
}

// Write adds a whole entry.
func (w *TableWriter) Write(key string, a Array) error {
	if err := w.begin(key, a); err != nil {
		return tableError("write", w.title, key, err)
	}
	return w.WriteRows(a.Data)
}

// BeginMatrix starts an entry, which ends once WriteRows has had all its rows.
func (w *TableWriter) BeginMatrix(key string, rows, columns int) error {
	return tableError("write", w.title, key, w.begin(key, Array{Matrix: Matrix{Rows: rows, Cols: columns}}))
}

func (w *TableWriter) begin(key string, a Array) (err error) {
	if !IsKey(key) {
		return errors.New("a key must be a word without blanks")
	}
	if w.left = a.Rows * a.Cols; w.left == 0 {
		a.Rows, a.Cols = 0, 0
	}
	w.key, w.columns, w.isVector = key, a.Cols, a.IsVector
	var header []byte
	if name, listed := w.names[key]; w.archive {
		header = append([]byte(key), ' ')
		w.start = w.out.offset() + int64(len(header))
	} else if !listed && w.permissive {
		return nil
	} else if !listed {
		return errors.New("the scp file does not list it")
	} else if w.out, err = w.files.createOutput(name); err != nil {
		return fmt.Errorf("%q: %w", name, err)
	}
	switch {
	case w.text && (a.IsVector || w.left == 0):
		header = append(header, " [ "...)
	case w.text:
		header = append(header, " ["...)
	case a.IsVector:
		header = AppendInt(append(header, "\x00BFV "...), a.Cols)
	default:
		header = AppendInt(AppendInt(append(header, "\x00BFM "...), a.Rows), a.Cols)
	}
	_, err = w.out.Write(header)
	return err
}

// AppendInt appends an integer in binary form.
func AppendInt(to []byte, n int) []byte {
	return binary.LittleEndian.AppendUint32(append(to, 4), uint32(n))
}

// WriteRows adds whole rows to the current entry.
func (w *TableWriter) WriteRows(rows []float32) (err error) {
	if w.left -= len(rows); w.out == nil {
		return nil
	}
	if w.text {
		err = w.writeText(rows)
	} else {
		_, err = w.out.Write(bytesOf(rows))
	}
	if err == nil && w.left == 0 {
		err = w.end()
	}
	return tableError("write", w.title, w.key, err)
}

func (w *TableWriter) writeText(rows []float32) error {
	const numbersEach = 256 // in one write
	column := 0
	for part := range slices.Chunk(rows, numbersEach) {
		text := w.out.AvailableBuffer()
		for _, x := range part {
			if column == 0 && !w.isVector {
				text = append(text, "\n  "...)
			}
			if column++; column == w.columns {
				column = 0
			}
			text = append(appendFeature(text, x), ' ')
		}
		if _, err := w.out.Write(text); err != nil {
			return err
		}
	}
	if w.left > 0 {
		return nil
	}
	_, err := w.out.WriteString("]\n")
	return err
}

func (w *TableWriter) end() error {
	err := w.out.endEntry(w.flush)
	if !w.archive {
		err, w.out = cmp.Or(w.out.close(), err), nil
	}
	if err != nil || w.index == nil {
		return err
	}
	_, _ = fmt.Fprintf(w.index, "%s %s:%d\n", w.key, w.name, w.start) // an error sticks
	return w.index.endEntry(w.flush)
}

// Close drops an unfinished entry, if the output is a file.
func (w *TableWriter) Close() (err error) {
	for _, out := range []*output{w.out, w.index} {
		if out != nil {
			err = cmp.Or(err, out.close())
		}
	}
	w.out, w.index = nil, nil
	return tableError("write", w.title, "", err)
}
