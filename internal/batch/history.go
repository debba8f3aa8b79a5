package batch

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/blazar-lang/blazar/internal/array/datafile"
	"github.com/blazar-lang/blazar/internal/source"
)

// history is what a journal says.
type history struct {
	logs    []*pastLog
	done    map[string][]*completion // by input
	writers map[string]string        // the input that each output was begun for
}

type pastLog struct {
	name      string
	leftovers map[string][]string // the temporary files of each input that did not finish
}

type completion struct {
	version string
	stamps  []stamp // the input's first
}

var errNewerFormat = errors.New("a newer Blazar has written it; without --resume the batch starts afresh")

// readJournal passes over lines that a kill has cut short or a crash has damaged: their files count as unfinished.
// If strict, it refuses a format that it does not know.
func readJournal(folder string, strict bool) (*history, error) {
	h := &history{done: map[string][]*completion{}, writers: map[string]string{}}
	entries, err := os.ReadDir(folder)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for _, entry := range entries {
		if !entry.Type().IsRegular() || !strings.HasSuffix(entry.Name(), logSuffix) {
			continue
		}
		path := filepath.Join(folder, entry.Name())
		text, err := os.ReadFile(path)
		if errors.Is(err, fs.ErrNotExist) { // another task has put its own log in its place
			return readJournal(folder, strict)
		} else if err != nil {
			return nil, err
		}
		if err := h.add(entry.Name(), string(text)); err != nil && strict {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	}
	return h, nil
}

func (h *history) add(name, text string) error {
	l := &pastLog{name: name, leftovers: map[string][]string{}}
	h.logs = append(h.logs, l)
	lines := strings.Split(source.WithLF(text), "\n")
	header := strings.Split(lines[0], "\t")
	if len(lines) < 2 || len(header) < 3 || header[0] != formatName {
		return nil
	}
	if header[1] != formatVersion {
		return errNewerFormat
	}
	for _, line := range lines[1 : len(lines)-1] {
		kind, rest, _ := strings.Cut(line, "\t")
		r := fieldReader{fields: strings.Split(rest, "\t")}
		switch kind {
		case writingLine:
			if input, output, temporary := r.path(), r.path(), r.path(); !r.isDamaged {
				l.leftovers[input] = append(l.leftovers[input], temporary)
				if input != output {
					h.writers[output] = input
				}
			}
		case finishedLine:
			done := &completion{version: header[2]}
			for len(r.fields) > 0 {
				done.stamps = append(done.stamps, stamp{r.path(), r.number(), r.number()})
			}
			if input := done.stamps[0].path; !r.isDamaged {
				h.done[input] = append(h.done[input], done)
				delete(l.leftovers, input)
			}
		}
	}
	return nil
}

type fieldReader struct {
	fields    []string
	isDamaged bool
}

func (r *fieldReader) next() (field string) {
	if len(r.fields) > 0 {
		field, r.fields = r.fields[0], r.fields[1:]
	}
	return field
}

func (r *fieldReader) path() string {
	path, err := strconv.Unquote(r.next())
	r.isDamaged = r.isDamaged || err != nil
	return path
}

func (r *fieldReader) number() int64 {
	n, err := strconv.ParseInt(r.next(), 10, 64)
	r.isDamaged = r.isDamaged || err != nil
	return n
}

// separate keeps a batch from feeding on what it has written, which would also shift the shares of tasks that start late.
func (h *history) separate(files []file) (inputs, outputs []file) {
	for _, f := range files {
		if _, isOutput := h.writers[f.key]; isOutput {
			outputs = append(outputs, f)
		} else {
			inputs = append(inputs, f)
		}
	}
	return inputs, outputs
}

// finished returns a completion of an input whose files are all as it left them, by the given version if there is one.
func (h *history) finished(input, version string) (found *completion) {
	for _, done := range h.done[input] {
		if (found == nil || done.version == version) && !slices.ContainsFunc(done.stamps, func(s stamp) bool { return stampOf(s.path) != s }) {
			found = done
		}
	}
	return found
}

func (h *history) removeLeftovers(input string) {
	for _, l := range h.logs {
		l.removeLeftovers(input)
	}
}

func (l *pastLog) removeLeftovers(input string) {
	for _, path := range l.leftovers[input] {
		if datafile.IsTemporary(path) {
			_ = os.Remove(path) // most have been renamed or removed long since
		}
	}
}
