package datafile

import (
	"bufio"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

// Output is a file that appears whole, at Commit, or not at all. A symbolic link is written through.
// A device or a pipe, which cannot be replaced, is written directly.
type Output struct {
	*bufio.Writer
	// File is where the bytes go until Commit. Flush before using it.
	File *os.File

	ctx      context.Context
	path     string // that File is still to be renamed to; empty for a device or a pipe
	replaces bool
	unwatch  func() bool
}

// Watcher is told of a file before any of it is written: its path, and the name that it has until it is whole.
// An error refuses the file.
type Watcher func(path, temporary string) error

type watcherKey struct{}

// WithWatcher returns a context under which each Output is shown to a watcher.
func WithWatcher(ctx context.Context, w Watcher) context.Context {
	return context.WithValue(ctx, watcherKey{}, w)
}

const temporaryPrefix, temporarySuffix = ".blazar-", ".part"

// IsTemporary reports whether a path is like those of unfinished outputs, which only a kill leaves behind.
func IsTemporary(path string) bool {
	return strings.HasPrefix(filepath.Base(path), temporaryPrefix) && strings.HasSuffix(path, temporarySuffix)
}

// IsClosedOutput reports whether an error only says that the reader of standard output has had enough.
func IsClosedOutput(err error) bool {
	failed, ok := errors.AsType[*fs.PathError](err)
	return ok && failed.Path == os.Stdout.Name() && errors.Is(failed, syscall.EPIPE)
}

// Create starts a file. Once ctx has ended, writes and Commit fail.
func Create(ctx context.Context, path string) (*Output, error) {
	out := &Output{ctx: ctx}
	if err := out.open(path); err != nil {
		return nil, err
	}
	// The process may exit before an interrupted program comes to Discard.
	temporary, isTemporary := out.File.Name(), out.path != ""
	out.unwatch = context.AfterFunc(ctx, func() {
		if isTemporary {
			_ = os.Remove(temporary) // Discard tries again
		}
	})
	out.Writer = bufio.NewWriterSize(interruptible{out}, 1<<14)
	return out, nil
}

func (o *Output) open(path string) error {
	if path == "" {
		return errors.New("the name is empty")
	}
	o.path = path
	// A rename needs no permission on the file itself, so a write-protected one is found by opening it.
	existing, err := os.OpenFile(path, os.O_WRONLY, 0)
	mode := fs.FileMode(0o666)
	if err == nil {
		if info, err := existing.Stat(); err == nil && !info.Mode().IsRegular() {
			o.File, o.path = existing, ""
			return nil
		} else if err == nil {
			mode = info.Mode().Perm()
		}
		_ = existing.Close() // nothing was written
		if o.path, err = filepath.EvalSymlinks(path); err != nil {
			return err
		}
		o.replaces = true
	} else if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	folder, _ := filepath.Split(o.path)
	temporary := folder + temporaryPrefix + rand.Text() + temporarySuffix
	if watch, isWatched := o.ctx.Value(watcherKey{}).(Watcher); isWatched {
		if err := watch(path, temporary); err != nil {
			return err
		}
	}
	if o.File, err = os.OpenFile(temporary, os.O_RDWR|os.O_CREATE|os.O_EXCL, mode); err == nil && o.replaces {
		_ = o.File.Chmod(mode) // to undo the umask, where the file system has modes at all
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
	if o.replaces {
		if err := o.File.Sync(); err != nil {
			return err
		}
	}
	if err := o.File.Close(); err != nil || o.path == "" {
		return err
	}
	err := os.Rename(o.File.Name(), o.path)
	if err == nil {
		o.path = ""
	}
	return err
}

// Discard drops what was written. After Commit it does nothing.
func (o *Output) Discard() {
	o.unwatch()
	// Whatever made the caller give up is the error to report.
	if _ = o.File.Close(); o.path != "" {
		_ = os.Remove(o.File.Name())
	}
}

// WriteAll writes one part after another, up to the first error.
func WriteAll(w io.Writer, parts [][]byte) error {
	for _, part := range parts {
		if _, err := w.Write(part); err != nil {
			return err
		}
	}
	return nil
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
