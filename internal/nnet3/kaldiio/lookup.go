package kaldiio

import (
	"errors"
	"fmt"
	"io"
)

// Lookup finds the entries of a table by key, and reads no further than it must. Of an archive in a file it
// remembers only where the entries are. Of one in a pipe it keeps the values too, unless the options o or s,cs
// say that they will not be wanted.
type Lookup[T any] struct {
	table *Table[T]
	names map[string]string // of an scp file
	seen  map[string]*entry[T]
	// latest is the last key that was read, and asked the last that was sought.
	latest, asked string
	again         *Reader
}

type entry[T any] struct {
	start int64
	value *T // nil for a file, and once it is spent
}

// OpenLookup opens an rspecifier.
func OpenLookup[T any](files *Files, rspecifier string, decode Decoder[T]) (*Lookup[T], error) {
	if spec, err := parseSpecifier(rspecifier, false); err == nil && spec.script {
		table := &Table[T]{fetcher: fetcher[T]{files: files, decode: decode}, specifier: spec, title: rspecifier, in: &Input{}}
		files.noteTable(spec)
		names, err := files.readScript(spec.name)
		return &Lookup[T]{table: table, names: names}, tableError("read", rspecifier, "", err)
	}
	table, err := OpenTable(files, rspecifier, decode)
	return &Lookup[T]{table: table, seen: map[string]*entry[T]{}}, err
}

// Find returns the value of a key.
func (l *Lookup[T]) Find(key string) (value T, found bool, err error) {
	t := l.table
	if t.script {
		return l.findInScript(key)
	}
	if t.sorted && t.sortedCalls && key != l.asked {
		if key < l.asked {
			return value, false, l.errorf(key, "the option cs is given, but it is sought after %s", Quote(l.asked))
		}
		for old := range l.seen {
			if old < key {
				delete(l.seen, old)
			}
		}
	}
	l.asked = key
	for l.seen[key] == nil && (!t.sorted || l.latest < key) {
		if value, err = l.advance(); errors.Is(err, io.EOF) {
			return value, false, nil
		} else if err != nil || l.latest == key && t.in.file != nil {
			return value, err == nil, err
		}
	}
	return l.recall(key)
}

func (l *Lookup[T]) errorf(key, format string, args ...any) error {
	return tableError("read", l.table.title, key, fmt.Errorf(format, args...))
}

func (l *Lookup[T]) findInScript(key string) (value T, found bool, err error) {
	name, listed := l.names[key]
	if !listed {
		return value, false, nil
	}
	value, err = l.table.fetch(name)
	if err = tableError("read", l.table.title, key, err); err != nil && l.table.permissive {
		l.table.files.WarnOf(err)
		return value, false, nil
	}
	return value, err == nil, err
}

// advance reads one more entry.
func (l *Lookup[T]) advance() (T, error) {
	t := l.table
	key, value, err := t.Next()
	switch {
	case err != nil:
		return value, err
	case l.seen[key] != nil:
		return value, l.errorf(key, "the key is there twice")
	case t.sorted && key <= l.latest:
		return value, l.errorf(key, "the option s is given, but it follows %s", Quote(l.latest))
	}
	if l.latest = key; t.sorted && t.sortedCalls && key < l.asked {
		return value, nil
	}
	if l.seen[key] = (&entry[T]{start: t.start}); t.in.file == nil {
		l.seen[key].value = &value
	}
	return value, nil
}

func (l *Lookup[T]) recall(key string) (value T, found bool, err error) {
	t, e := l.table, l.seen[key]
	switch {
	case e == nil:
		return value, false, nil
	case t.in.file != nil:
		l.again = t.in.readerAt(e.start, l.again)
		l.again.Begin()
		value = t.decode(l.again)
		return value, true, tableError("read", t.title, key, l.again.Err())
	case e.value == nil:
		return value, false, l.errorf(key, "the option o is given, but it is sought twice")
	}
	if value = *e.value; t.once {
		e.value = nil
	}
	return value, true, nil
}

// Close stops reading.
func (l *Lookup[T]) Close() { l.table.Close() }
