// Package datafile holds what the readers and writers of all file formats share: errors that name the
// file, reads that are checked against its size, atomic writes, and conversions of samples.
//
// A reader believes no header. Before it allocates, it asks whether a file of this size can hold what the
// header claims. Like the rest of Blazar, this package assumes a little-endian processor.
package datafile

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/array/cores"
)

// ErrCutShort says that a file ends before its data does.
var ErrCutShort = errors.New("the file is cut short")

// DeflateRatio is the most bytes that one byte of deflate data expands to.
const DeflateRatio = 1032

// Open opens a regular file. Any other kind could block, or never end.
func Open(path string) (*os.File, fs.FileInfo, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, nil, err
	case !info.Mode().IsRegular():
		return nil, nil, errors.New("it is not a regular file")
	}
	file, err := os.Open(path)
	return file, info, err
}

// Read returns what decode makes of a file.
func Read[T any](path string, decode func(*io.SectionReader) (T, error)) (result T, err error) {
	file, info, err := Open(path)
	if err != nil {
		return result, err
	}
	defer func() { _ = file.Close() }() // only read from
	return decode(io.NewSectionReader(file, 0, info.Size()))
}

// Holds returns ErrCutShort unless the file has size bytes at an offset.
func Holds(in *io.SectionReader, offset, size int64) error {
	if offset < 0 || size < 0 || size > in.Size()-offset {
		return ErrCutShort
	}
	return nil
}

// Bytes returns a part of a file.
func Bytes(in *io.SectionReader, offset, size int64) ([]byte, error) {
	if err := Holds(in, offset, size); err != nil {
		return nil, err
	}
	storage, err := array.AllocateUninitialised(int(size))
	if err != nil {
		return nil, err
	}
	data := storage.Acquire(array.ForOverwrite)
	return data, Fill(in, offset, data)
}

// Fill reads the bytes at an offset, on several threads if they are many.
func Fill(in *io.SectionReader, offset int64, data []byte) error {
	const block = 4 << 20
	return cores.Each((len(data)+block-1)/block, func(i int) error {
		part := data[i*block : min(len(data), (i+1)*block)]
		if n, err := in.ReadAt(part, offset+int64(i*block)); n < len(part) {
			return err
		}
		return nil
	})
}

// CheckClaim refuses a shape that no array can have, or that needs more than the available bytes
// when each element takes at least bytesEach of them.
func CheckClaim(available int64, bytesEach float64, shape ...int) error {
	count, err := array.Count(array.Uint8, shape)
	if err != nil {
		return fmt.Errorf("its header claims a size of %s, but an array holds 0 to %d numbers", array.FormatShape(shape), array.MaxNumbers)
	}
	if float64(count)*bytesEach > float64(available) {
		return fmt.Errorf("%w: its header claims a size of %s, which %d bytes cannot hold", ErrCutShort, array.FormatShape(shape), available)
	}
	return nil
}

// Error names the file once, as in: cannot read the image "a.png": cause. It passes nil through.
func Error(action, path string, err error) error {
	if err == nil {
		return nil
	}
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathError.Err
	} else if linkError, ok := errors.AsType[*os.LinkError](err); ok {
		err = linkError.Err
	} else if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) {
		err = ErrCutShort
	}
	return fmt.Errorf("cannot %s \"%s\": %w", action, path, err)
}
