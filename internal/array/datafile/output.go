package datafile

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"
)

// Output is a file that appears whole, at Commit, or not at all. A symbolic link is written through.
// A device or a pipe, which cannot be replaced, is written directly.
type Output struct {
	*bufio.Writer
	// File is where the bytes go until Commit. Flush before using it.
	File *os.File

	ctx     context.Context
	pending *renameio.PendingFile // nil for a device or a pipe
	newPath string                // set if no file is replaced
}

// Create starts a file. Once ctx has ended, writes and Commit fail.
func Create(ctx context.Context, path string) (*Output, error) {
	out := &Output{ctx: ctx}
	if err := out.open(path); err != nil {
		return nil, err
	}
	out.Writer = bufio.NewWriterSize(interruptible{out}, 1<<16)
	return out, nil
}

func (o *Output) open(path string) error {
	if path == "" {
		return errors.New("the name is empty")
	}
	// A rename needs no permission on the file itself, so a write-protected one is found by opening it.
	existing, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err == nil {
		if info, err := existing.Stat(); err == nil && !info.Mode().IsRegular() {
			o.File = existing
			return nil
		}
		_ = existing.Close() // nothing was written
		path, err = filepath.EvalSymlinks(path)
	}
	if errors.Is(err, fs.ErrNotExist) {
		o.newPath = path
	} else if err != nil {
		return err
	}
	o.pending, err = renameio.NewPendingFile(path, renameio.WithTempDir(filepath.Dir(path)),
		renameio.WithPermissions(0o666), renameio.WithExistingPermissions())
	if err == nil {
		o.File = o.pending.File
	}
	return err
}

// interruptible writes in pieces, so that an interrupt need not wait for a large array.
type interruptible struct{ *Output }

func (w interruptible) Write(data []byte) (written int, err error) {
	const piece = 16 << 20
	for written < len(data) && err == nil {
		if err = w.ctx.Err(); err == nil {
			var n int
			n, err = w.File.Write(data[written:min(len(data), written+piece)])
			written += n
		}
	}
	return written, err
}

// WriteAt changes bytes that have been written.
func (o *Output) WriteAt(data []byte, offset int64) (int, error) {
	if err := o.Flush(); err != nil {
		return 0, err
	}
	return o.File.WriteAt(data, offset)
}

// Commit puts the file in its place.
func (o *Output) Commit() error {
	defer o.Discard()
	if err := cmp.Or(o.Flush(), o.ctx.Err()); err != nil {
		return err
	}
	// Waiting for the disk takes several times as long as writing, so only a file that replaces another does.
	if o.pending != nil && o.newPath == "" {
		return o.pending.CloseAtomicallyReplace()
	}
	if err := o.File.Close(); err != nil || o.pending == nil {
		return err
	}
	return os.Rename(o.File.Name(), o.newPath)
}

// Discard drops what was written. After Commit it does nothing.
func (o *Output) Discard() {
	// Whatever made the caller give up is the error to report.
	if o.pending == nil {
		_ = o.File.Close()
	} else {
		_ = o.pending.Cleanup()
	}
}

// Write makes a file of what encode writes. As write errors stick, encode may leave them to Write.
func Write(ctx context.Context, path string, encode func(*Output) error) error {
	out, err := Create(ctx, path)
	if err != nil {
		return err
	}
	defer out.Discard()
	if err := encode(out); err != nil {
		return err
	}
	return out.Commit()
}
