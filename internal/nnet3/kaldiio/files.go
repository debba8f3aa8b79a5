package kaldiio

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"
)

// Files opens what Kaldi's extended file names mean. Its zero value has no standard streams and drops warnings.
type Files struct {
	// Context ends the commands of pipes.
	Context context.Context
	Stdin   io.Reader
	// Stdout and Stderr are those of commands too.
	Stdout, Stderr io.Writer
	// Warn may be called on any goroutine.
	Warn func(message string)

	tables  []fs.FileInfo // the files that are read as tables, which must not be overwritten
	scripts []string      // the paths of those that are scp files, whose archives must not be either
	stdin   *Reader       // one for all, since a model and its features may follow each other there

	makesDrafts bool // during WriteTable
	drafts      []draft
}

func (f *Files) context() context.Context {
	if f.Context == nil {
		return context.Background()
	}
	return f.Context
}

// WarnOf passes an error, if there is one, to Warn.
func (f *Files) WarnOf(err error) {
	if err != nil && f.Warn != nil {
		f.Warn(err.Error())
	}
}

// cause leaves out the path that our messages already have.
func cause(err error) error {
	if path := (*fs.PathError)(nil); errors.As(err, &path) {
		return path.Err
	}
	return err
}

func isStandard(name string) bool { return name == "" || name == "-" }

// splitOffset takes path:123 apart. Without an offset it returns the name and -1.
func splitOffset(name string) (string, int64) {
	colon := strings.LastIndexByte(name, ':')
	if offset, err := strconv.ParseUint(name[colon+1:], 10, 63); colon > 0 && err == nil {
		return name[:colon], int64(offset)
	}
	return name, -1
}

func checkPath(name string) error {
	switch {
	case strings.TrimSpace(name) != name:
		return errors.New("the name starts or ends with a blank")
	case strings.Contains(name, "|"):
		return errors.New("a | must come last to read from a command, or first to write to one")
	}
	return nil
}

// Input is an open file, pipe or standard input.
type Input struct {
	*Reader
	closer io.Closer
	file   *os.File // if it is regular, and its bytes are what Reader reads
}

// Open opens an input name: - for standard input, a command and |, a path, or a path, a colon and an offset.
func (f *Files) Open(name string) (*Input, error) {
	if isStandard(name) {
		if f.Stdin == nil {
			return nil, errors.New("there is no standard input")
		}
		if f.stdin == nil {
			f.stdin = NewReader(f.Stdin)
			f.stdin.skipByteOrderMark()
		}
		return &Input{Reader: f.stdin}, nil
	}
	if line, piped := strings.CutSuffix(name, "|"); piped {
		p, err := f.startPipe(strings.TrimSpace(line), false)
		if err != nil {
			return nil, err
		}
		in := &Input{Reader: NewReader(p), closer: p}
		in.skipByteOrderMark()
		return in, nil
	}
	if err := checkPath(name); err != nil {
		return nil, err
	}
	return openFile(splitOffset(name))
}

func openFile(path string, offset int64) (*Input, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, cause(err)
	}
	in := &Input{Reader: NewReader(file), closer: file}
	if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
		in.file, in.size = file, info.Size()
	}
	if offset < 0 {
		if in.skipByteOrderMark(); in.size < 0 {
			in.file = nil
		}
		return in, nil
	}
	if in.file == nil {
		return nil, errors.Join(errors.New("only a regular file can be read from an offset"), file.Close())
	}
	in.Reader = in.readerAt(offset, nil)
	return in, nil
}

// readerAt returns another reader of a regular file. It takes over an old one that it has made, if given, with the bytes
// that that has buffered.
func (in *Input) readerAt(offset int64, old *Reader) *Reader {
	if old != nil && old.err == nil && old.start <= offset && offset < old.start+int64(len(old.buffer)) {
		old.at = int(offset - old.start)
		return old
	}
	r := &Reader{source: io.NewSectionReader(in.file, offset, max(in.size-offset, 0)), start: offset, size: in.size, lines: -1}
	if old != nil {
		r.buffer = old.buffer[:0]
	}
	return r
}

// Map makes the matrices of a regular file refer to its pages, which then stay mapped for the life of the process.
// That saves a copy, but the file must not change while they are in use.
func (in *Input) Map() {
	if in.file == nil || in.offset() >= in.size {
		return
	}
	if data := mapFile(in.file, in.size); data != nil {
		in.Reader = &Reader{buffer: data, at: int(in.offset()), size: in.size, lines: in.lines, mapped: true, drained: true}
	}
}

// Close returns a PipeError if a command failed.
func (in *Input) Close() error {
	if in.closer == nil {
		return nil
	}
	err := in.closer.Close()
	in.closer = nil
	if failed := (*PipeError)(nil); errors.As(err, &failed) && !in.drained && failed.brokenPipe() {
		return nil
	}
	return err
}

// Read opens an input name for the time that decode takes. It fails if a command does, even after a whole object:
// that is when gunzip finds a wrong checksum.
func (f *Files) Read(name string, decode func(*Input) error) error {
	in, err := f.Open(name)
	if err != nil {
		return err
	}
	if err = decode(in); err != nil {
		return explained(err, in.Close())
	}
	return in.Close()
}

// explained adds to an error the failure of the command that is likely to be behind it.
func explained(err, closing error) error {
	if closing == nil {
		return err
	}
	return fmt.Errorf("%w; %w", err, closing)
}

type nopCloser struct{ io.Writer }

func (nopCloser) Close() error { return nil }

// noteTable remembers a table that is being read.
func (f *Files) noteTable(spec specifier) {
	if info, err := os.Stat(spec.name); err == nil && info.Mode().IsRegular() {
		if f.tables = append(f.tables, info); spec.script {
			f.scripts = append(f.scripts, spec.name)
		}
	}
}

// isInput reports whether a file is a table that is being read, or an archive that one points into.
func (f *Files) isInput(file fs.FileInfo) bool {
	for _, script := range f.scripts {
		f.tables = append(f.tables, archivesOf(script)...)
	}
	f.scripts = nil
	return slices.ContainsFunc(f.tables, func(read fs.FileInfo) bool { return os.SameFile(read, file) })
}

// Create opens an output name: - for standard output, | and a command, or a path.
func (f *Files) Create(name string) (io.WriteCloser, error) {
	if isStandard(name) {
		if f.Stdout == nil {
			return nil, errors.New("there is no standard output")
		}
		return nopCloser{f.Stdout}, nil
	}
	if line, piped := strings.CutPrefix(name, "|"); piped {
		return f.startPipe(strings.TrimSpace(line), true)
	}
	if err := checkPath(name); err != nil {
		return nil, err
	}
	if _, offset := splitOffset(name); offset >= 0 {
		return nil, errors.New("the name ends like an offset, so it could not be read back")
	}
	if info, err := os.Stat(name); err == nil && f.isInput(info) {
		return nil, errors.New("it is also an input")
	}
	if f.makesDrafts {
		return f.createDraft(name)
	}
	file, err := os.Create(name)
	return file, cause(err)
}
