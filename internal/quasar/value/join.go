package value

import (
	"errors"
	"strconv"
	"unicode/utf8"
	"unsafe"

	"github.com/blazar-lang/blazar/internal/array"
)

// maxPage is the size of a Joiner's pages, and so the most memory that one short string keeps alive.
const maxPage = 4 * shortText

// Joiner makes strings of others. It cuts short ones from a page, where the latest can grow in place.
// The zero value is ready, and serves one goroutine.
type Joiner struct {
	page []byte
	used int
}

// Join returns the string of what print shows for each part.
func (j *Joiner) Join(parts ...Value) (joined Value, err error) {
	joined = text(nil, 0, 0)
	for i := 0; i < len(parts) && err == nil; i++ {
		joined, err = j.Append(joined, parts[i])
	}
	return joined, err
}

// Append returns a string followed by what print shows for any value.
func (j *Joiner) Append(head, v Value) (Value, error) {
	var room [len("-2147483648")]byte
	tail, characters := v.Text(), v.Characters()
	switch {
	case v.IsInt():
		digits := strconv.AppendInt(room[:0], int64(v.Int()), 10)
		tail, characters = unsafe.String(&digits[0], len(digits)), len(digits)
	case !v.IsString():
		var err error
		if tail, err = Printed(v); err != nil {
			return Value{}, err
		}
		characters = utf8.RuneCountInString(tail)
	case head.bits == 0:
		return v, nil
	}
	start := head.Text()
	size, used := len(start)+len(tail), j.used
	switch characters += head.Characters(); {
	case tail == "":
		return head, nil
	case size > shortText:
		return head.extended(tail, characters)
	case len(start) > used || used+len(tail) > len(j.page) || unsafe.StringData(start) != &j.page[used-len(start)]:
		if used+size > len(j.page) {
			j.page, used = make([]byte, max(size, min(2*len(j.page), maxPage))), 0
		}
		used += copy(j.page[used:], start)
	}
	if j.used = used + len(tail); len(tail) == 1 {
		j.page[used] = tail[0]
	} else {
		copy(j.page[used:], tail)
	}
	return text(&j.page[used-len(start)], size, characters), nil
}

// ErrLongText is the failure to make a string beyond MaxText.
var ErrLongText = errors.New("a string may have at most 1 GB")

// ReserveText prepares for making a string of so many bytes, or says why there can be none.
func ReserveText(bytes int) error {
	if bytes > MaxText {
		return ErrLongText
	}
	return array.Reserve(bytes)
}

// extended returns v followed by a copy of tail, which makes a long string of so many characters.
func (v Value) extended(tail string, characters int) (Value, error) {
	head, b := v.Text(), v.buffer()
	size := len(head) + len(tail)
	if b == nil || size > len(b.bytes) || !b.used.CompareAndSwap(int64(len(head)), int64(size)) {
		capacity := size
		if b != nil { // it has been joined before, and so may well be again
			capacity = max(size, min(size+size/2, MaxText))
		}
		if err := ReserveText(capacity); err != nil {
			return Value{}, err
		}
		b = &textBuffer{bytes: make([]byte, capacity)}
		b.used.Store(int64(size))
		copy(b.bytes, head)
	}
	copy(b.bytes[len(head):], tail)
	return b.text(size, characters), nil
}
