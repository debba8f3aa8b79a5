package kaldiio

import "io"

// Decoder reads the value of a table's entry: Reader.Matrix, Vector, Array or Word.
type Decoder[T any] func(*Reader) T

// Word reads a token that is all the rest of its line, as in utt2spk.
func (r *Reader) Word() string {
	r.skipBlanks()
	word := string(r.until(isSpace, maxWord, "word"))
	r.skipBlanks()
	if c, more := r.peek(); word == "" || more && !isLineEnd(c) {
		r.Failf("expected one word after the key")
	}
	return word
}

// Table reads the entries of an archive or an scp file in order.
type Table[T any] struct {
	// Only, unless it is empty, is the one key whose entries are wanted. An scp file then fetches no others.
	Only string

	fetcher[T]
	specifier
	title string // as the user wrote it
	in    *Input
	ended bool
	start int64 // of the latest value in an archive
}

// OpenTable opens an rspecifier.
func OpenTable[T any](files *Files, rspecifier string, decode Decoder[T]) (*Table[T], error) {
	spec, err := parseSpecifier(rspecifier, false)
	t := &Table[T]{fetcher: fetcher[T]{files: files, decode: decode}, specifier: spec, title: rspecifier}
	if err == nil {
		t.in, err = files.Open(spec.name)
	}
	if err != nil {
		return nil, tableError("read", rspecifier, "", err)
	}
	files.noteTable(spec)
	return t, nil
}

// Next returns io.EOF after the last entry. A command that fails gives an error in its place.
func (t *Table[T]) Next() (key string, value T, err error) {
	if t.ended {
		return "", value, io.EOF
	}
	if t.archive {
		key, value = t.nextInArchive()
	} else if key, value, err = t.nextInScript(); err != nil {
		return key, value, err
	}
	if key != "" && t.in.Err() == nil {
		return key, value, nil
	}
	if t.ended = true; t.in.file == nil { // a Lookup goes back into a file
		err = t.in.Close()
	}
	if t.in.Err() != nil {
		err = explained(t.in.Err(), err)
	}
	if err = tableError("read", t.title, key, err); err == nil || t.permissive {
		t.files.WarnOf(err)
		err = io.EOF
	}
	return "", value, err
}

func (t *Table[T]) wants(key string) bool { return t.Only == "" || key == t.Only }

func (t *Table[T]) nextInArchive() (key string, value T) {
	for {
		if _, more := t.in.Peek(); !more {
			return "", value
		}
		if t.in.Has("\x00B") {
			t.in.Failf("expected a key, but found a binary object: this is not an archive")
		}
		if key = t.in.key(); t.in.Err() != nil {
			return "", value
		}
		t.in.skipBlanks()
		t.start = t.in.offset()
		t.in.Begin()
		if value = t.decode(t.in.Reader); t.wants(key) || t.in.Err() != nil || t.files.context().Err() != nil {
			return key, value
		}
	}
}

func (t *Table[T]) nextInScript() (key string, value T, err error) {
	for key, name := t.in.scriptLine(); key != ""; key, name = t.in.scriptLine() {
		if !t.wants(key) {
			continue
		}
		value, err = t.fetch(name)
		if err = tableError("read", t.title, key, err); err == nil || !t.permissive {
			return key, value, err
		}
		t.files.WarnOf(err)
	}
	return "", value, nil
}

// Progress returns the share of the table that has been read, if its size is known.
func (t *Table[T]) Progress() (share float64, known bool) {
	return float64(t.in.offset()) / float64(max(t.in.size, 1)), t.in.size >= 0
}

// Close stops reading. A command that has failed draws a warning, since all that was wanted of it has come.
func (t *Table[T]) Close() {
	t.close()
	t.ended = true
	t.files.WarnOf(tableError("read", t.title, "", t.in.Close()))
}
