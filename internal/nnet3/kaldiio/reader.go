package kaldiio

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/array/datafile"
)

const (
	bufferSize = 64 << 10
	// maxWord and maxLine bound a key or token, and a line of a config or an scp file.
	maxWord = 4 << 10
	maxLine = 1 << 20
	// onTrust is the most that is allocated for data that a pipe has yet to deliver.
	onTrust = 16 << 20
)

// Reader decodes a stream. Its first error sticks, and every later read gives a zero value, so callers look at Err
// once for each object and in each loop.
type Reader struct {
	// Binary is the mode of the current object, which Begin sets.
	Binary bool

	source  io.Reader // nil if the buffer has all there is
	buffer  []byte
	at      int   // in buffer
	start   int64 // of buffer in the stream
	size    int64 // of the stream, or -1 if that is unknown
	lines   int   // before buffer, or -1 after a seek or binary data
	mapped  bool
	drained bool
	err     error
}

// NewReader reads a stream of unknown size.
func NewReader(source io.Reader) *Reader { return &Reader{source: source, size: -1} }

// FromBytes reads memory, to which the matrices that it returns may refer.
func FromBytes(data []byte) *Reader {
	r := &Reader{buffer: data, size: int64(len(data)), drained: true}
	r.skipByteOrderMark()
	return r
}

// skipByteOrderMark lets text be read as editors on Windows save it.
func (r *Reader) skipByteOrderMark() {
	if first, _ := r.peek(); first < 0xEF {
		return
	}
	if r.skip("\xEF\xBB\xBF") || !r.Has("\xFF\xFE") && !r.Has("\xFE\xFF") {
		return
	}
	encoded := io.Reader(bytes.NewReader(r.buffer[r.at:]))
	if r.source != nil {
		encoded = io.MultiReader(encoded, r.source)
	}
	*r = *NewReader(transform.NewReader(encoded, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewDecoder()))
}

// Err returns the first error, which says where in the stream it was met.
func (r *Reader) Err() error { return r.err }

// Failf records an error, unless there is one.
func (r *Reader) Failf(format string, args ...any) {
	if r.err != nil {
		return
	}
	place := fmt.Sprintf("byte %d", r.offset())
	if r.lines >= 0 {
		place = fmt.Sprintf("line %d", r.lines+1+bytes.Count(r.buffer[:r.at], []byte("\n")))
	}
	r.err = fmt.Errorf("%s: %w", place, fmt.Errorf(format, args...))
}

func (r *Reader) cutShort() { r.Failf("%w", datafile.ErrCutShort) }

func (r *Reader) offset() int64 { return r.start + int64(r.at) }

// discard forgets what has been read.
func (r *Reader) discard() {
	if r.lines >= 0 {
		r.lines += bytes.Count(r.buffer[:r.at], []byte("\n"))
	}
	r.start += int64(r.at)
	r.buffer, r.at = r.buffer[:copy(r.buffer, r.buffer[r.at:])], 0
}

// fill reports whether count bytes are buffered, and reads only if they are not.
func (r *Reader) fill(count int) bool {
	for r.err == nil && len(r.buffer)-r.at < count {
		if r.drained {
			return false
		}
		r.discard()
		r.buffer = slices.Grow(r.buffer, max(count, bufferSize)-len(r.buffer))
		n, err := r.source.Read(r.buffer[len(r.buffer):cap(r.buffer)])
		r.buffer = r.buffer[:len(r.buffer)+n]
		r.note(err)
	}
	return r.err == nil
}

func (r *Reader) note(err error) {
	if errors.Is(err, io.EOF) {
		r.drained = true
	} else if err != nil {
		r.Failf("%w", cause(err))
	}
}

func (r *Reader) peek() (byte, bool) {
	if !r.fill(1) {
		return 0, false
	}
	return r.buffer[r.at], true
}

// Has reports whether the stream goes on with a prefix.
func (r *Reader) Has(prefix string) bool {
	return r.fill(len(prefix)) && string(r.buffer[r.at:r.at+len(prefix)]) == prefix
}

func (r *Reader) skip(prefix string) bool {
	found := r.Has(prefix)
	if found {
		r.at += len(prefix)
	}
	return found
}

// take returns the next few bytes, which are good until the next read. After an error they are zeros.
func (r *Reader) take(count int) []byte {
	if !r.fill(count) {
		r.cutShort()
		return make([]byte, count)
	}
	r.at += count
	return r.buffer[r.at-count : r.at]
}

func isSpace(c byte) bool { return c == ' ' || c-'\t' <= '\r'-'\t' }

func isLineEnd(c byte) bool { return c == '\n' || c == '\r' }

// Peek skips blanks and returns the next byte, if there is one.
func (r *Reader) Peek() (byte, bool) {
	for {
		c, ok := r.peek()
		if !ok || !isSpace(c) {
			return c, ok
		}
		r.at++
	}
}

// until returns the bytes before the next one that ends them, or before the end of the stream.
func (r *Reader) until(ends func(byte) bool, limit int, what string) []byte {
	length := 0
	for r.fill(length + 1) {
		rest := r.buffer[r.at:]
		for length < len(rest) && length <= limit && !ends(rest[length]) {
			length++
		}
		if length > limit {
			r.Failf("a %s is longer than %d bytes", what, limit)
			return nil
		}
		if length < len(rest) {
			break
		}
	}
	return r.take(length)
}

// Line returns the rest of the line without its ending, and false at the end of the stream.
func (r *Reader) Line() (string, bool) {
	if !r.fill(1) {
		return "", false
	}
	line := string(r.until(isLineEnd, maxLine, "line"))
	r.skip("\r")
	r.skip("\n")
	return line, r.err == nil
}

// Begin starts an object, which is binary if it has the mark for that.
func (r *Reader) Begin() {
	if r.Binary = r.skip("\x00B"); r.Binary {
		r.lines = -1
	}
}

// bulk reads count bare numbers.
func bulk[T number](r *Reader, count int) []T {
	if !r.holds(count, sizeOf[T]()) {
		return nil
	}
	var data []T
	for len(data) < count && r.err == nil {
		have, want := len(data), count
		if r.size < 0 {
			want = min(count, max(2*have, onTrust/sizeOf[T]()))
		}
		grown := allocate[T](r, want)
		if grown == nil {
			return nil
		}
		copy(grown, data)
		data = grown
		r.readFull(bytesOf(data[have:]))
	}
	if r.err != nil {
		return nil
	}
	return data
}

// holds reports whether the stream may have count numbers of a size left.
func (r *Reader) holds(count, size int) bool {
	switch {
	case count < 0:
		r.Failf("a size is negative")
	case count > array.MaxNumbers:
		r.Failf("%w", array.TooLarge([]int{count}))
	case r.size >= 0 && int64(count)*int64(size) > r.size-r.offset():
		r.cutShort()
	}
	return r.err == nil
}

func allocate[T number](r *Reader, count int) []T {
	if err := array.Reserve(count * sizeOf[T]()); err != nil {
		r.Failf("%w", err)
		return nil
	}
	return make([]T, count)
}

// readFull reads straight into the caller's memory what the buffer lacks.
func (r *Reader) readFull(to []byte) {
	buffered := copy(to, r.buffer[r.at:])
	r.at += buffered
	for to = to[buffered:]; len(to) > 0 && r.err == nil; {
		if r.drained {
			r.cutShort()
			return
		}
		r.discard()
		n, err := r.source.Read(to)
		r.start, to = r.start+int64(n), to[n:]
		r.note(err)
	}
}

// Quote shows a word of the input in a message, however long or odd it is.
func Quote(word string) string {
	const most = 60
	if len(word) > most {
		word = strings.ToValidUTF8(word[:most], "") + "…"
	}
	return fmt.Sprintf("%q", word)
}
