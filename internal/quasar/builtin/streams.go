package builtin

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"strings"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/array/datafile"
	"github.com/blazar-lang/blazar/internal/quasar/value"
)

const fileType = "qfile"

func streamRows() []row {
	return []row{
		{"fopen(path: string, mode?: string)", fopen, `Opens a file as C does, with the mode "r", "w" or "a" and perhaps "+", or raises an error. What "w" writes appears at fclose, or when the program ends without an error.`},
		{"fclose(f)", using("fopen", closeResource), "Closes a file."},
		{"feof(f)", reading(feof), "Whether nothing is left to read."},
		{"fgets(f)", reading(fgets), `The next line with its line feed, or "" at the end.`},
		{"fgetl(f)", reading(fgetl), "The next line without its line feed."},
		{"fscanf(f, format: string)", reading(fscanf), "Reads as sscanf does."},
		{"fread(f, dims?: reals, T?)", reading(fread), `An array of little-endian numbers of the type T, which is uint8 by default, and may be named as in "float64". With [] or no dims it is all that is left.`},
		{"fprintf(f, format: string, ...values)", writing(fprintf), "Writes formatted text, and adds no newline. The files 1 and 2 are standard output and standard error."},
		{"fprint(f, ...values)", writing(fprint), "Writes a line as print does."},
		{"fwrite(f, x, T?)", writing(fwrite), "Writes a string, or the little-endian elements of an array in their own type, or rounded and clipped to T."},
		{"fgetpos(f)", using("fopen", fgetpos), "The position in bytes."},
		{"fsetpos(f, position: number)", using("fopen", fsetpos), "Moves to a position in bytes. A negative one counts from the end. Beyond 2^24 it must be an integer type, or double precision."},
	}
}

// stream is an open file. It buffers for reading or for writing, one at a time.
type stream struct {
	file   *os.File
	reader *bufio.Reader // nil unless it may be read
	writer *bufio.Writer // nil unless it may be written
	// output is set for a new file, which is written atomically. Any other is changed by each call.
	output *datafile.Output
	// atStart is true until something is read.
	atStart bool
}

// Commit implements closer.
func (s *stream) Commit() error {
	if s.output != nil {
		return s.output.Commit()
	}
	return s.file.Close()
}

// Discard implements closer.
func (s *stream) Discard() {
	if s.output != nil {
		s.output.Discard()
	} else {
		_ = s.file.Close() // the program has failed already
	}
}

// settle empties the buffers, so that the file's position is the program's.
func (s *stream) settle() (err error) {
	if s.reader != nil && s.reader.Buffered() > 0 {
		_, err = s.file.Seek(-int64(s.reader.Buffered()), io.SeekCurrent)
		s.reader.Reset(s.file)
	}
	return cmp.Or(err, s.flush())
}

func (s *stream) flush() error {
	if s.writer == nil {
		return nil
	}
	return s.writer.Flush()
}

func (s *stream) position() (int64, error) {
	at, err := s.file.Seek(0, io.SeekCurrent)
	if s.reader != nil {
		at -= int64(s.reader.Buffered())
	}
	if s.writer != nil {
		at += int64(s.writer.Buffered())
	}
	return at, err
}

// text returns the reader, past any byte-order mark.
func (s *stream) text() (*bufio.Reader, error) {
	const mark = "\uFEFF"
	if !s.atStart {
		return s.reader, nil
	}
	s.atStart = false
	first, _ := s.reader.Peek(1) // reading reports any failure
	if len(first) == 0 || first[0] < mark[0] {
		return s.reader, nil
	}
	switch start, _ := s.reader.Peek(len(mark)); {
	case string(start) == mark:
		_, err := s.reader.Discard(len(mark))
		return s.reader, err
	case start[0] >= 0xfe:
		return nil, errors.New("it is in UTF-16; read it with readlines or fileread")
	}
	return s.reader, nil
}

var openFlags = map[string]int{
	"r": os.O_RDONLY, "r+": os.O_RDWR, "w": 0, "w+": 0,
	"a": os.O_WRONLY | os.O_CREATE | os.O_APPEND, "a+": os.O_RDWR | os.O_CREATE | os.O_APPEND,
}

func fopen(c call) (value.Value, error) {
	path, mode := outputPath(c.text(0)), "r"
	if c.has(1) {
		mode = strings.NewReplacer("b", "", "t", "").Replace(c.text(1))
	}
	if _, known := openFlags[mode]; !known {
		return c.fail(`the mode must be "r", "w" or "a", perhaps with "+", but is %q`, c.text(1))
	}
	if mode[0] == 'r' {
		path, _ = c.findFile(c.text(0))
	}
	return resourceResult(c.open(fileType, "open", path, func(ctx context.Context) (closer, error) { return openStream(ctx, path, mode) }))
}

func openStream(ctx context.Context, path, mode string) (s *stream, err error) {
	s = &stream{atStart: true}
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return nil, errors.New("it is a folder")
	}
	if mode[0] == 'w' {
		if s.output, err = datafile.Create(ctx, path); err != nil {
			return nil, err
		}
		s.file, s.writer = s.output.File, s.output.Writer
	} else if s.file, err = os.OpenFile(path, openFlags[mode], 0o666); err != nil {
		return nil, err
	} else if mode != "r" {
		s.writer = bufio.NewWriter(s.file)
	}
	if mode != "w" && mode != "a" {
		s.reader = bufio.NewReaderSize(s.file, 1<<16)
	}
	return s, nil
}

func reading(read func(call, *stream) (value.Value, error)) func(call) (value.Value, error) {
	return using("fopen", func(c call, r *resource, s *stream) (result value.Value, err error) {
		if s.reader == nil {
			err = errors.New("it was opened for writing")
		} else if err = s.flush(); err == nil {
			result, err = read(c, s)
		}
		return result, datafile.Error("read", r.path, err)
	})
}

// writing makes a function that writes the bytes which produce returns.
func writing(produce func(call) ([]byte, error)) func(call) (value.Value, error) {
	return func(c call) (value.Value, error) {
		data, err := produce(c)
		if err != nil {
			return none, err
		}
		if f := c.args[0]; f.IsNumber() && (f.Float() == 1 || f.Float() == 2) {
			_, err := []io.Writer{1: c.Stdout(), 2: c.Stderr()}[c.integer(0)].Write(data)
			return c.done(err)
		}
		return using("fopen", func(_ call, r *resource, s *stream) (value.Value, error) {
			return none, datafile.Error("write", r.path, s.write(data))
		})(c)
	}
}

func (s *stream) write(data []byte) (err error) {
	if s.writer == nil {
		return errors.New("it was opened for reading")
	}
	if s.atStart = false; s.reader != nil && s.reader.Buffered() > 0 {
		err = s.settle()
	}
	if err == nil {
		_, err = s.writer.Write(data)
	}
	if err == nil && s.output == nil {
		err = s.flush()
	}
	return err
}

func feof(_ call, s *stream) (value.Value, error) {
	_, err := s.reader.Peek(1)
	if errors.Is(err, io.EOF) {
		return value.Bool(true), nil
	}
	return value.Bool(false), err
}

func fgets(_ call, s *stream) (value.Value, error) {
	r, err := s.text()
	if err != nil {
		return none, err
	}
	var line []byte
	for err = bufio.ErrBufferFull; errors.Is(err, bufio.ErrBufferFull); {
		var part []byte
		if part, err = r.ReadSlice('\n'); len(line) > value.MaxText {
			return none, value.ErrLongText
		}
		var noRoom error
		if line, noRoom = withRoom(line, len(part)); noRoom != nil {
			return none, noRoom
		}
		line = append(line, part...)
	}
	text := strings.ToValidUTF8(string(line), "\uFFFD")
	if bare, found := strings.CutSuffix(text, "\r\n"); found {
		text = bare + "\n"
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return value.String(text), err
}

func fgetl(c call, s *stream) (value.Value, error) {
	line, err := fgets(c, s)
	return value.String(strings.TrimSuffix(line.Text(), "\n")), err
}

func fscanf(c call, s *stream) (value.Value, error) {
	r, err := s.text()
	if err != nil {
		return none, err
	}
	return scan(r, c.text(1), c.Scalar())
}

func fread(c call, s *stream) (_ value.Value, err error) {
	elem, left := array.Uint8, int64(math.MaxInt64)
	if c.has(2) {
		if elem, err = c.sampleType(2); err != nil {
			return none, err
		}
	}
	if info, err := s.file.Stat(); err == nil && info.Mode().IsRegular() {
		at, _ := s.position() // a regular file has one
		left = max(info.Size()-at, 0)
	}
	extents := []int{int(left) / elem.Size()}
	if c.has(1) && c.args[1].Len() > 0 {
		if extents, err = value.Extents(c.args[1:2]); err != nil {
			return none, err
		}
	} else if left == math.MaxInt64 {
		return none, errors.New("its size is unknown, so fread needs dims")
	}
	shape := value.Normalize(extents)
	if count, err := array.Count(elem, shape); err == nil && int64(count*elem.Size()) > left {
		return none, fmt.Errorf("%w: %d bytes are wanted, and %d are left", datafile.ErrCutShort, count*elem.Size(), left)
	}
	numbers, data, err := datafile.NewArray(elem, shape...)
	if s.atStart = false; err == nil {
		_, err = io.ReadFull(s.reader, data)
	}
	if err != nil {
		return none, err
	}
	c.depth().noteRaw(numbers)
	return arrayResult(datafile.Convert(numbers, c.ownPrecision(elem)))
}

func fprintf(c call) ([]byte, error) {
	c.args = c.args[1:]
	text, err := sprintf(c)
	return []byte(text.Text()), err
}

func fprint(c call) ([]byte, error) {
	line, err := printed(c.args[1:])
	return append([]byte(line), '\n'), err
}

func fwrite(c call) ([]byte, error) {
	if c.args[1].Kind() == value.StringKind {
		return []byte(c.text(1)), nil
	} else if !isNumeric(c.args[1]) {
		return nil, c.errorf("`x` must be a string, a number or a numeric array, but got %s", value.Describe(c.args[1]))
	}
	numbers, err := c.samplesAs(c.array(1), 2)
	if err != nil {
		return nil, err
	}
	return array.Read[uint8](numbers), nil
}

func fgetpos(_ call, r *resource, s *stream) (value.Value, error) {
	at, err := s.position()
	position := value.Int(int(at))
	if at > math.MaxInt32 {
		position = value.Cast(value.Scalar(array.Float64, float64(at)), array.Int64)
	}
	return position, datafile.Error("find the position in", r.path, err)
}

func fsetpos(c call, r *resource, s *stream) (value.Value, error) {
	position, whence := c.number(1), io.SeekStart
	if !(math.Abs(position) < 1<<62) {
		return c.fail("%g is no position", position)
	} else if position < 0 {
		whence = io.SeekEnd
	}
	if c.args[1].Elem() == array.Float32 && math.Abs(position) > 1<<24 {
		return c.fail("the position %.0f is a scalar, and so may have been rounded; compute it as int64(k) * bytes", position)
	}
	err := s.settle()
	if s.atStart = position == 0; err == nil {
		_, err = s.file.Seek(int64(position), whence)
	}
	return none, datafile.Error("move in", r.path, err)
}
