package value

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"strconv"
	"sync"
	"sync/atomic"
	"unicode/utf8"
	"unsafe"

	"github.com/blazar-lang/blazar/internal/array"
)

// A string holds its lengths in bytes and in characters, and refers to its first byte or to a textBuffer.

const (
	// MaxText is the most bytes in a string that a program joins.
	MaxText = 1 << 30
	// shortText is the length up to which copying or scanning a string costs too little to avoid.
	shortText = 64
	// markSpacing is how many characters lie between the marks of a textBuffer.
	markSpacing = 8
)

// textBuffer holds the bytes of strings that all start at its beginning. The longest of them may grow into the
// room after it, so appending takes constant time on average, while every string stays as it is.
type textBuffer struct {
	bytes []byte
	used  atomic.Int64

	// marks says where every markSpacing'th character starts. Who extends it holds the mutex.
	marks atomic.Pointer[[]uint32]
	mutex sync.Mutex
}

// String returns a string value.
func String(s string) Value { return counted(s, utf8.RuneCountInString(s)) }

func counted(s string, characters int) Value {
	if characters == len(s) || len(s) <= shortText {
		return text(unsafe.StringData(s), len(s), characters)
	}
	b := &textBuffer{bytes: unsafe.Slice(unsafe.StringData(s), len(s))}
	b.used.Store(int64(len(s)))
	return b.text(len(s), characters)
}

func text(start *byte, bytes, characters int) Value {
	return Value{tag(StringKind), uint64(characters)<<32 | uint64(bytes), unsafe.Pointer(start)}
}

func (b *textBuffer) text(bytes, characters int) Value {
	v := text(nil, bytes, characters)
	v.tag, v.ref = bufferedTag, unsafe.Pointer(b)
	return v
}

func (v Value) buffer() *textBuffer { return (*textBuffer)(v.refIf(bufferedTag)) }

// Text returns the text of a string, and "" for any other value.
func (v Value) Text() string {
	switch v.tag {
	case tag(StringKind):
		return unsafe.String((*byte)(v.ref), uint32(v.bits))
	case bufferedTag:
		return unsafe.String(unsafe.SliceData((*textBuffer)(v.ref).bytes), uint32(v.bits))
	default:
		return ""
	}
}

// Characters returns the length of a string.
func (v Value) Characters() int { return int(v.bits >> 32) }

// Substring returns count characters of a string, from the first on. They must all be in it.
func (v Value) Substring(first, count int) Value {
	s := v.Text()
	if len(s) == v.Characters() {
		return text(unsafe.StringData(s[first:first+count]), count, count)
	}
	if b := v.buffer(); b != nil {
		marks, k := b.marks.Load(), first/markSpacing
		if marks == nil || len(*marks) <= k {
			marks = b.markAll(s, k)
		}
		s, first = s[min(int((*marks)[k]), len(s)):], first%markSpacing
	}
	const word, highBits = 8, 0x8080808080808080
	if end := first + count; end <= word && len(s) >= word && binary.LittleEndian.Uint64([]byte(s[:word]))&highBits<<(8*(word-end)) == 0 {
		return text(unsafe.StringData(s[first:]), count, count) // all up to there is ASCII
	}
	s = s[offsetOf(s, first):]
	return counted(s[:offsetOf(s, count)], count)
}

// offsetOf returns where a character starts, or the length of s if it has too few.
func offsetOf(s string, character int) int {
	for offset := range s {
		if character--; character < 0 {
			return offset
		}
	}
	return len(s)
}

// markAll extends the marks to the end of s, which is one of the buffer's strings, and at least to the k'th.
func (b *textBuffer) markAll(s string, k int) *[]uint32 {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	marks := *cmp.Or(b.marks.Load(), &[]uint32{0})
	for {
		last := min(int(marks[len(marks)-1]), len(s))
		next := last + offsetOf(s[last:], markSpacing)
		if next == len(s) && len(marks) > k {
			break
		}
		marks = append(marks, uint32(next))
	}
	b.marks.Store(&marks)
	return &marks
}

// Join returns the string of what print shows for each part.
func Join(parts ...Value) (Value, error) {
	head := text(nil, 0, 0)
	if len(parts) > 0 && parts[0].Kind() == StringKind {
		head, parts = parts[0], parts[1:]
	}
	var room [2 * shortText]byte
	tail := room[:0]
	for _, part := range parts {
		if size := len(tail) + len(part.Text()); size > MaxText {
			return Value{}, textTooLong(size)
		}
		tail = AppendFormat(tail, part)
	}
	return head.extended(unsafe.String(unsafe.SliceData(tail), len(tail)), utf8.RuneCount(tail))
}

// Concatenate is Join for two parts.
func Concatenate(x, y Value) (Value, error) {
	switch {
	case x.Kind() != StringKind:
		return Join(x, y)
	case y.Kind() == StringKind && x.bits == 0:
		return y, nil
	case y.Kind() == StringKind:
		return x.extended(y.Text(), y.Characters())
	case y.IsInt():
		var room [len("-2147483648")]byte
		digits := strconv.AppendInt(room[:0], int64(y.Int()), 10)
		return x.extended(unsafe.String(unsafe.SliceData(digits), len(digits)), len(digits))
	default:
		return Join(x, y)
	}
}

func textTooLong(size int) error {
	return fmt.Errorf("cannot make a string of %d bytes: the limit is %d", size, MaxText)
}

// extended returns v followed by a copy of tail, which has so many characters.
func (v Value) extended(tail string, characters int) (Value, error) {
	head := v.Text()
	size, characters := len(head)+len(tail), characters+v.Characters()
	b := v.buffer()
	switch {
	case size <= shortText:
		bytes := make([]byte, size)
		copy(bytes[copy(bytes, head):], tail)
		return text(unsafe.SliceData(bytes), size, characters), nil
	case size > MaxText:
		return Value{}, textTooLong(size)
	case b == nil || size > len(b.bytes) || !b.used.CompareAndSwap(int64(len(head)), int64(size)):
		capacity := size
		if b != nil { // it has been joined before, and so may well be again
			capacity += size / 2
		}
		if err := array.Reserve(capacity); err != nil {
			return Value{}, err
		}
		b = &textBuffer{bytes: make([]byte, capacity)}
		b.used.Store(int64(size))
		copy(b.bytes, head)
	}
	copy(b.bytes[len(head):], tail)
	return b.text(size, characters), nil
}
