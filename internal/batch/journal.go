package batch

import (
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
)

// A batch's journal is a folder with a log for each process that has worked on it. docs/batches.md describes the format.
const (
	formatName    = "blazar batch journal"
	formatVersion = "1"
	logSuffix     = ".log"

	// The kinds of line after the first. Their fields are separated by tabs, and paths are quoted as in Go.
	writingLine  = "writing"  // input, output, temporary
	finishedLine = "finished" // the stamp of the input, then those of its outputs
)

// folder is the journal of this batch and no other.
func (b *Batch) folder() string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q", b.Patterns, b.Command))
	return filepath.Join(b.Journal, fmt.Sprintf("%x", sum[:8]))
}

// stamp tells whether a file has changed.
type stamp struct {
	path           string
	size, modified int64
}

// stampOf gives a size of -1 for a file that is not there.
func stampOf(path string) stamp {
	info, err := os.Stat(path)
	if err != nil {
		return stamp{path: path, size: -1}
	}
	return stamp{path, info.Size(), info.ModTime().UnixNano()}
}

// log is this process's part of the journal. It is safe for concurrent use.
type log struct {
	mutex sync.Mutex
	file  *os.File
	err   error // the first, after which a line may be torn
}

// startLog opens a new log. A fresh start then removes the logs of earlier runs, but passes on which of the matching files are outputs.
func (b *Batch) startLog(past *history, outputs []file) (*log, error) {
	if err := os.MkdirAll(b.folder(), 0o777); err != nil {
		return nil, err
	}
	group := fmt.Sprintf("job%s-of%d-", b.Share.Job, max(1, b.Share.Count))
	own := fmt.Sprintf("%s%d-", group, b.Share.Index+1)
	created, err := os.OpenFile(filepath.Join(b.folder(), own+rand.Text()+logSuffix), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return nil, err
	}
	l := &log{file: created}
	err = l.write(formatName, formatVersion, b.Version)
	if b.Resume == Afresh {
		for _, f := range outputs {
			err = l.writing(past.writers[f.key], f.key, "")
		}
		for _, old := range past.logs {
			if isPeer := strings.HasPrefix(old.name, group) && !strings.HasPrefix(old.name, own); !isPeer && err == nil {
				err = old.remove(b.folder())
			}
		}
	}
	if err != nil {
		return nil, errors.Join(err, created.Close())
	}
	return l, nil
}

// write hands a line to the system at once, where a kill cannot reach it. After a power cut the stamps tell what is missing.
func (l *log) write(fields ...string) error {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.err == nil {
		_, l.err = l.file.WriteString(strings.Join(fields, "\t") + "\n")
	}
	return l.err
}

func (l *log) writing(input, output, temporary string) error {
	return l.write(writingLine, strconv.Quote(input), strconv.Quote(output), strconv.Quote(temporary))
}

func (l *log) finished(stamps []stamp) error {
	fields := []string{finishedLine}
	for _, s := range stamps {
		fields = append(fields, strconv.Quote(s.path), strconv.FormatInt(s.size, 10), strconv.FormatInt(s.modified, 10))
	}
	return l.write(fields...)
}

func (l *log) close() error { return l.file.Close() }

func (old *pastLog) remove(folder string) error {
	for input := range old.leftovers {
		old.removeLeftovers(input)
	}
	if err := os.Remove(filepath.Join(folder, old.name)); !errors.Is(err, fs.ErrNotExist) { // or another task was quicker
		return err
	}
	return nil
}
