package kaldiio

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strconv"
	"strings"
	"unicode"
)

// scriptLine reads the next entry of an scp file. At the end, and after an error, its key is empty.
func (r *Reader) scriptLine() (key, name string) {
	if _, more := r.Peek(); !more {
		return "", ""
	}
	if r.Has("\x00B") {
		r.Failf("this is a binary object, not an scp file")
	}
	key = r.key()
	r.skipBlanks()
	if r.Has("\x00B") {
		r.Failf("this is an archive, not an scp file")
	} else if c, _ := r.peek(); c == 0 || isLineEnd(c) {
		r.Failf("the key %s has no file name after it", Quote(key))
	}
	if name, _ = r.Line(); r.err != nil {
		return "", ""
	}
	return key, strings.TrimSpace(name)
}

func (r *Reader) key() string {
	key := string(r.word(isSpace))
	if r.err == nil && !IsKey(key) {
		r.Failf("%s is not a key", Quote(key))
	}
	return key
}

// IsKey reports whether a word can name an entry of a table.
func IsKey(word string) bool {
	return word != "" && len(word) <= maxWord && !strings.ContainsFunc(word, func(c rune) bool { return c <= ' ' || c == unicode.MaxASCII })
}

func (r *Reader) skipBlanks() {
	for r.skip(" ") || r.skip("\t") {
		continue
	}
}

// readScript returns the file name of each key.
func (f *Files) readScript(name string) (map[string]string, error) {
	names := map[string]string{}
	return names, f.Read(name, func(in *Input) error {
		for key, name := in.scriptLine(); key != ""; key, name = in.scriptLine() {
			if _, twice := names[key]; twice {
				return fmt.Errorf("the key %s is listed twice", Quote(key))
			}
			names[key] = name
		}
		return in.Err()
	})
}

// splitRanges takes name[0:9] apart.
func splitRanges(name string) (source, ranges string) {
	if bracket := strings.LastIndexByte(name, '['); bracket > 0 && strings.HasSuffix(name, "]") {
		return name[:bracket], name[bracket+1 : len(name)-1]
	}
	return name, ""
}

// archivesOf lists the files that an scp file points into. Its faults are left for whoever reads it.
func archivesOf(script string) (archives []fs.FileInfo) {
	seen := map[string]bool{}
	_ = new(Files).Read(script, func(in *Input) error {
		for key, name := in.scriptLine(); key != ""; key, name = in.scriptLine() {
			source, _ := splitRanges(name)
			if path, offset := splitOffset(source); offset >= 0 && !seen[path] {
				seen[path] = true
				if info, err := os.Stat(path); err == nil {
					archives = append(archives, info)
				}
			}
		}
		return nil
	})
	return archives
}

// fetcher reads the objects that an scp file names. It keeps the latest archive open, which the next entry is
// likely to point into.
type fetcher[T any] struct {
	files  *Files
	decode Decoder[T]
	path   string
	open   *Input
}

func (f *fetcher[T]) fetch(name string) (value T, err error) {
	source, ranges := splitRanges(name)
	read := func(in *Input) error {
		in.Begin()
		value = f.decode(in.Reader)
		return in.Err()
	}
	if path, offset := splitOffset(source); offset < 0 {
		err = f.files.Read(source, read)
	} else if err = f.seek(path, offset); err == nil {
		err = read(f.open)
	}
	if err == nil && source != name {
		err = f.cut(&value, ranges)
	}
	if err != nil {
		return value, fmt.Errorf("%q: %w", name, err)
	}
	return value, nil
}

func (f *fetcher[T]) seek(path string, offset int64) (err error) {
	if f.open != nil && f.path == path {
		f.open.Reader = f.open.readerAt(offset, f.open.Reader)
		return nil
	}
	f.close()
	f.path = path
	f.open, err = openFile(path, offset)
	return err
}

func (f *fetcher[T]) close() {
	if f.open != nil {
		f.files.WarnOf(f.open.Close())
		f.open = nil
	}
}

func (f *fetcher[T]) cut(value *T, ranges string) (err error) {
	switch v := any(value).(type) {
	case *Matrix:
		*v, err = f.files.submatrix(*v, ranges)
	case *[]float32:
		*v, err = f.files.subvector(*v, ranges)
	case *Array:
		if !v.IsVector {
			v.Matrix, err = f.files.submatrix(v.Matrix, ranges)
			break
		}
		v.Data, err = f.files.subvector(v.Data, ranges)
		v.Cols = len(v.Data)
	default:
		err = errors.New("only a matrix or a vector can have a range")
	}
	return err
}

// rowSlack is how far a range may run past the last row, since segment times are rounded.
const rowSlack = 3

// span reads first:last, or a colon alone for all of length.
func (f *Files) span(text, what string, length, slack int) (start, end int, err error) {
	if text = strings.TrimSpace(text); text == ":" {
		return 0, length, nil
	}
	first, last, _ := strings.Cut(text, ":")
	start, err1 := strconv.Atoi(first)
	end, err2 := strconv.Atoi(last)
	switch {
	case err1 != nil || err2 != nil || start < 0 || end < start:
		return 0, 0, fmt.Errorf("%s is not a range such as 0:9", Quote(text))
	case start >= length || end >= length+slack:
		return 0, 0, fmt.Errorf("the range %s is beyond the %d %s", text, length, what)
	case end >= length:
		f.WarnOf(fmt.Errorf("the range %s is cut to the %d %s that there are", text, length, what))
	}
	return start, min(end+1, length), nil
}

func (f *Files) subvector(v []float32, ranges string) ([]float32, error) {
	start, end, err := f.span(ranges, "numbers", len(v), rowSlack)
	return v[start:end], err
}

func (f *Files) submatrix(m Matrix, ranges string) (Matrix, error) {
	rows, columns, hasColumns := strings.Cut(ranges, ",")
	start, end, err := f.span(rows, "rows", m.Rows, rowSlack)
	if m = m.RowRange(start, end); err != nil || !hasColumns {
		return m, err
	}
	if start, end, err = f.span(columns, "columns", m.Cols, 0); err != nil {
		return m, err
	}
	for r := range m.Rows { // in place, since nobody else has the matrix
		copy(m.Data[r*(end-start):], m.Row(r)[start:end])
	}
	return Matrix{Rows: m.Rows, Cols: end - start, Data: m.Data[:m.Rows*(end-start)]}, nil
}
