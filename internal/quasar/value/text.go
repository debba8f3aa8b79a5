package value

import (
	"cmp"
	"encoding/binary"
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

// SameText reports whether two strings are equal.
func (v Value) SameText(w Value) bool { return v.bits == w.bits && v.Text() == w.Text() }

// Characters returns the length of a string.
func (v Value) Characters() int { return int(v.bits >> 32) }

// Character is Substring for one.
func (v Value) Character(i int) Value {
	if v.tag == tag(StringKind) && v.Characters() == int(uint32(v.bits)) {
		return text((*byte)(unsafe.Add(v.ref, i)), 1, 1)
	}
	return v.Substring(i, 1)
}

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

// Codes returns the code points of a string, as a vec[int].
func (v Value) Codes() (*array.Array, error) {
	codes, err := NewArray(array.Int32, v.Characters())
	if err == nil {
		next := array.Overwrite[int32](codes)[:0]
		for _, code := range v.Text() {
			next = append(next, code)
		}
	}
	return codes, err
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
