package builtin

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"

	"github.com/blazar-lang/blazar/internal/quasar/value"
)

func arkRows() []row {
	return []row{
		{"arkread(table: string, key?: string)", withSpeech(arkread), "Two results, the keys and the values of a Kaldi table as cell vectors; or the value of one key. A table is an .ark or .scp file, or an rspecifier."},
		{"arkwrite(table: string, keys: cell, values: cell, kind?: string)", withSpeech(arkwrite), `Writes a Kaldi table to a file or a wspecifier. The kind is "vector" if all values are vectors, and otherwise "matrix".`},
		{"arkopen(table: string)", withSpeech(arkopen), "Opens a table that may be too large for memory. The result has the fields key and value."},
		{"arknext(table)", using("arkopen", arknext), "Puts the next entry in key and value. It is false at the end."},
		{"arkcreate(table: string, kind?: string)", withSpeech(arkcreate), `Starts a table, whose kind is "matrix" unless it is "vector".`},
		{"arkadd(table, key: string, x: reals)", using("arkcreate", arkadd), "Adds an entry."},
		{"arkclose(table)", using("arkopen or arkcreate", closeResource), "Closes a table."},
	}
}

const arkType = "qtable"

func arkread(c call, speech Speech) (value.Value, error) {
	path, _ := c.findFile(c.text(0))
	var keys []string
	var values []value.Value
	only := ""
	if c.has(1) {
		if only = c.text(1); only == "" {
			return none, errors.New("the key is empty")
		}
	}
	for entry, err := range speech.ReadArchive(c.Context(), path, only) {
		if err != nil {
			return none, err
		}
		v, err := c.valueOfFloats(entry.Floats)
		if err != nil || c.has(1) {
			return v, err
		}
		keys, values = append(keys, entry.Key), append(values, v)
	}
	if c.has(1) {
		return none, fmt.Errorf("%q has no key %q", path, c.text(1))
	}
	return value.Tuple(cellOfStrings(keys), value.CellOf(values...)), nil
}

// holdsVectors reads the argument that names the kind of a table.
func (c call) holdsVectors(i int, otherwise bool) (bool, error) {
	if !c.has(i) {
		return otherwise, nil
	}
	if kind := c.text(i); kind != "vector" && kind != "matrix" {
		return false, fmt.Errorf(`the kind is %q, but must be "matrix" or "vector"`, kind)
	}
	return c.text(i) == "vector", nil
}

// entryOf checks an entry before anything is written.
func entryOf(key, v value.Value, asVector bool) (entry Keyed, err error) {
	if key.Kind() != value.StringKind {
		return entry, fmt.Errorf("a key must be a string, but got %s", value.Describe(key))
	}
	entry.Key = key.Text()
	if entry.Key == "" || slices.ContainsFunc([]byte(entry.Key), func(c byte) bool { return c <= ' ' }) {
		return entry, fmt.Errorf("the key %q is not a word without blanks", entry.Key)
	}
	if entry.Floats, err = floatsFrom("the value of "+entry.Key, v, asVector); err != nil {
		return entry, err
	}
	if rank := len(entry.Shape); rank > 2 || asVector && rank > 1 {
		err = fmt.Errorf("the value of %s has too many dimensions: it is %s", entry.Key, value.Describe(v))
	}
	return entry, err
}

func arkwrite(c call, speech Speech) (value.Value, error) {
	keys, values := c.args[1].Cell().Items, c.args[2].Cell().Items
	if len(keys) != len(values) {
		return none, fmt.Errorf("there are %d keys for %d values", len(keys), len(values))
	}
	vectors, err := c.holdsVectors(3, !slices.ContainsFunc(values, func(v value.Value) bool { return value.Rank(v.Shape()) > 1 }))
	entries := make([]Keyed, len(keys))
	for i := 0; i < len(keys) && err == nil; i++ {
		entries[i], err = entryOf(keys[i], values[i], vectors)
	}
	if err != nil {
		return none, err
	}
	return none, speech.WriteArchive(c.Context(), c.text(0), entries)
}

type arkReader struct {
	next func() (Keyed, error, bool)
	stop func()
	// ahead is the entry that was read on opening, to see that the table is there.
	ahead *Keyed
}

// Commit implements closer.
func (r *arkReader) Commit() error {
	r.stop()
	return nil
}

// Discard implements closer.
func (r *arkReader) Discard() { r.stop() }

// openTable is call.open for errors that already name the table.
func (c call) openTable(name string, start func(context.Context) (closer, error)) (value.Value, error) {
	r, err := c.open(arkType, "open", name, start)
	return resourceResult(r, errors.Unwrap(err))
}

func arkopen(c call, speech Speech) (value.Value, error) {
	path, _ := c.findFile(c.text(0))
	table, err := c.openTable(path, func(ctx context.Context) (closer, error) {
		r := &arkReader{}
		r.next, r.stop = iter.Pull2(speech.ReadArchive(ctx, path, ""))
		first, err, found := r.next()
		if err != nil {
			r.stop()
		} else if found {
			r.ahead = &first
		}
		return r, err
	})
	if err == nil {
		fields := &table.Host().(*resource).fields
		fields.Set("key", value.String(""))
		fields.Set("value", value.Null)
	}
	return table, err
}

func arknext(c call, r *resource, table *arkReader) (value.Value, error) {
	entry := table.ahead
	if table.ahead = nil; entry == nil {
		next, err, found := table.next()
		if err != nil {
			return c.done(err)
		} else if !found {
			return value.Bool(false), nil
		}
		entry = &next
	}
	v, err := c.valueOfFloats(entry.Floats)
	r.fields.Set("key", value.String(entry.Key))
	r.fields.Set("value", v)
	return value.Bool(true), err
}

// arkWriter keeps the entries that it has had also if the program fails, as Kaldi's tools do.
type arkWriter struct {
	ArchiveWriter
	vectors bool
}

// Commit implements closer.
func (w arkWriter) Commit() error { return w.Close() }

// Discard implements closer.
func (w arkWriter) Discard() { _ = w.Close() } // the program has an error of its own

func arkcreate(c call, speech Speech) (value.Value, error) {
	vectors, err := c.holdsVectors(1, false)
	if err != nil {
		return none, err
	}
	return c.openTable(c.text(0), func(ctx context.Context) (closer, error) {
		out, err := speech.CreateArchive(ctx, c.text(0))
		return arkWriter{out, vectors}, err
	})
}

func arkadd(c call, _ *resource, table arkWriter) (value.Value, error) {
	entry, err := entryOf(c.args[1], c.args[2], table.vectors)
	if err == nil {
		err = table.Add(entry)
	}
	return c.done(err)
}
