package blazar

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"sync"

	"github.com/blazar-lang/blazar/internal/nnet3/kaldiio"
)

// kaldiFiles has the process's standard input and output, which the name - means.
func kaldiFiles(ctx context.Context, stderr io.Writer) *kaldiio.Files {
	files := &kaldiio.Files{Context: ctx, Stdin: os.Stdin, Stdout: os.Stdout}
	if stderr != nil {
		shared := lockedWriter{&sync.Mutex{}, stderr}
		files.Stderr = shared
		files.Warn = func(message string) { _, _ = fmt.Fprintln(shared, "warning:", message) } // no reason to fail
	}
	return files
}

// ArchiveEntry is an entry of one of Kaldi's tables. A matrix has two extents, and a vector one.
type ArchiveEntry struct {
	Key string
	Array[float32]
}

// ReadArchive yields the entries of an rspecifier, or of a plain .ark or .scp path, as they are read. An error is the
// last thing that it yields. As in Kaldi, a name that ends in | is a shell command, in an scp file too. The messages
// of such commands go to the process's standard error.
func ReadArchive(ctx context.Context, name string) iter.Seq2[ArchiveEntry, error] {
	return func(yield func(ArchiveEntry, error) bool) { readArchive(kaldiFiles(ctx, os.Stderr), name, "", yield) }
}

// readArchive yields the entries with a key or, if that is empty, all.
func readArchive(files *kaldiio.Files, name, key string, yield func(ArchiveEntry, error) bool) {
	table, err := kaldiio.OpenTable(files, kaldiio.Specify(name), (*kaldiio.Reader).Array)
	if err != nil {
		yield(ArchiveEntry{}, err)
		return
	}
	defer table.Close()
	for table.Only = key; ; {
		key, a, err := table.Next()
		switch {
		case files.Context.Err() != nil:
			yield(ArchiveEntry{}, files.Context.Err())
			return
		case errors.Is(err, io.EOF):
			return
		case err != nil:
			yield(ArchiveEntry{}, err)
			return
		}
		entry := ArchiveEntry{key, Shaped(a.Data, a.Rows, a.Cols)}
		if a.IsVector {
			entry.Shape = entry.Shape[1:]
		}
		if !yield(entry, nil) {
			return
		}
	}
}

// ArchiveWriter writes one of Kaldi's tables.
type ArchiveWriter struct{ table *kaldiio.TableWriter }

// CreateArchive opens a wspecifier, or a plain path: a text archive if that ends in .txt, and otherwise a binary one.
func CreateArchive(ctx context.Context, name string) (*ArchiveWriter, error) {
	return createArchive(kaldiFiles(ctx, os.Stderr), name)
}

func createArchive(files *kaldiio.Files, name string) (*ArchiveWriter, error) {
	table, err := files.CreateTable(kaldiio.Specify(name))
	if err != nil {
		return nil, err
	}
	return &ArchiveWriter{table}, nil
}

// Write adds a matrix, which has two extents, or a vector.
func (w *ArchiveWriter) Write(key string, value Array[float32]) error {
	a, err := kaldiArray("the value of "+key, value)
	if err != nil {
		return err
	}
	return w.table.Write(key, a)
}

// Close writes what is buffered. If the table goes to a command, it waits for that, and fails if that does.
func (w *ArchiveWriter) Close() error { return w.table.Close() }
