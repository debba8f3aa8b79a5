package profile

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/blazar-lang/blazar/internal/array/datafile"
)

// maxFileBytes bounds a file, and what it holds once it is decompressed.
const maxFileBytes = 128 << 20

var errTooLarge = fmt.Errorf("it holds more than %d MiB", maxFileBytes>>20)

// Read reads and validates a file of Blazar's, any other pprof profile, or Python's pstats. The content tells which.
func Read(path string) (*Profile, error) { return ReadMeasure(path, "") }

// ReadMeasure is Read with a choice among the kinds of value that a pprof profile has, such as "alloc_space".
// The empty one is the file's default.
func ReadMeasure(path, measure string) (*Profile, error) {
	file, err := os.Open(path)
	var p *Profile
	if err == nil {
		defer func() { _ = file.Close() }() // it was only read
		p, err = decode(file, measure)
	}
	if err != nil {
		return nil, fileError("read", path, err)
	}
	return p, nil
}

func fileError(verb, path string, err error) error {
	if inner, ok := errors.AsType[*fs.PathError](err); ok {
		err = inner.Err
	}
	return fmt.Errorf("cannot %s the profile %s: %w", verb, path, err)
}

func decode(r io.Reader, measure string) (p *Profile, err error) {
	data, err := readBounded(r)
	if err == nil && bytes.HasPrefix(data, []byte{0x1f, 0x8b}) {
		data, err = decompress(data)
	}
	switch {
	case err != nil:
	case len(data) == 0:
		err = errors.New("the file is empty")
	case data[0] == '{' && bytes.HasPrefix(bytes.TrimSpace(data[1:]), []byte(`"`)):
		err = errors.New("it is JSON; Blazar writes Chrome traces, but reads only pprof and pstats files")
	case data[0]&^marshalRef != '{':
		p, err = decodePprof(data, measure)
	case measure != "":
		err = fmt.Errorf("it does not measure %q: Python's profiles measure only time", measure)
	default:
		p, err = decodePstats(data)
	}
	if err != nil {
		return nil, err
	}
	return p, p.Validate()
}

func readBounded(r io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, maxFileBytes+1))
	if len(data) > maxFileBytes {
		return nil, errTooLarge
	}
	return data, err
}

func decompress(data []byte) ([]byte, error) {
	r, err := gzip.NewReader(bytes.NewReader(data))
	if err == nil {
		data, err = readBounded(r)
	}
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF):
		return nil, errors.New("the file is cut short")
	case err != nil && !errors.Is(err, errTooLarge):
		return nil, fmt.Errorf("the file is damaged (%w)", err)
	}
	return data, err
}

// Format writes a valid profile in one file format: Pprof, Pstats or Trace.
type Format func(io.Writer, *Profile) error

// Write saves a profile in Blazar's own format, which is pprof's.
func Write(path string, p *Profile) error { return WriteAs(path, p, Pprof) }

// WriteAs validates a profile and makes a file of it, which appears whole or not at all.
func WriteAs(path string, p *Profile, format Format) error {
	err := p.Validate()
	if err == nil {
		// No context: the profile of an interrupted run is still wanted.
		err = datafile.Write(context.Background(), path, func(out *datafile.Output) error { return format(out, p) })
	}
	if err != nil {
		return fileError("write", path, err)
	}
	return nil
}
