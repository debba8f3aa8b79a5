package profile

import (
	"encoding/binary"
	"fmt"
	"math"
	"strconv"
	"strings"
)

// This file has the part of Python's marshal format that pstats uses.

const (
	// marshalRef is the bit of a type's letter that enters the object in the table of references.
	marshalRef = 0x80
	// A pstats file nests five deep.
	maxMarshalDepth   = 8
	maxMarshalObjects = 16 << 20
	longDigitBits     = 15
)

// An object is an int64, a float64, a string, a tuple or a dict.
type (
	tuple []any
	dict  []entry
	entry struct{ key, value any }
)

// unmarshaller keeps its first error, after which it reads only zeros.
type unmarshaller struct {
	data    []byte
	offset  int
	refs    []any
	objects int
	err     error
}

func unmarshal(data []byte) (any, error) {
	u := unmarshaller{data: data}
	object := u.object(0)
	return object, u.err
}

func (u *unmarshaller) fail(format string, args ...any) {
	if u.err == nil {
		u.err = fmt.Errorf("at byte %d, %s", u.offset, fmt.Sprintf(format, args...))
	}
}

// fixed returns the next count bytes, at most eight, as an unsigned number.
func (u *unmarshaller) fixed(count int) uint64 {
	var word [8]byte
	copy(word[:], u.take(count))
	return binary.LittleEndian.Uint64(word[:])
}

func (u *unmarshaller) int32() int { return int(int32(u.fixed(4))) }

// fits says whether the file has room for count more things of a byte or more.
func (u *unmarshaller) fits(count int) bool {
	if count < 0 {
		u.fail("a length is negative")
	} else if count > len(u.data)-u.offset {
		u.fail("the file is cut short")
	}
	return u.err == nil
}

func (u *unmarshaller) take(count int) []byte {
	if !u.fits(count) {
		return nil
	}
	u.offset += count
	return u.data[u.offset-count : u.offset]
}

func (u *unmarshaller) object(depth int) any {
	if u.objects++; u.objects > maxMarshalObjects {
		u.fail("there are more than %d values", maxMarshalObjects)
	}
	if depth > maxMarshalDepth {
		u.fail("values are nested too deeply")
	}
	code := byte(u.fixed(1))
	if u.err != nil {
		return nil
	}
	if code&marshalRef == 0 {
		return u.payload(code, depth)
	}
	slot := len(u.refs)
	u.refs = append(u.refs, nil)
	object := u.payload(code&^marshalRef, depth)
	u.refs[slot] = object
	return object
}

func (u *unmarshaller) payload(code byte, depth int) any {
	switch code {
	case '{':
		return u.dict(depth)
	case ')':
		return u.tuple(int(u.fixed(1)), depth)
	case '(', '[':
		return u.tuple(u.int32(), depth)
	case 'i':
		return int64(u.int32())
	case 'I':
		return int64(u.fixed(8))
	case 'l':
		return u.long()
	case 'g':
		return math.Float64frombits(u.fixed(8))
	case 'f':
		number, err := strconv.ParseFloat(string(u.take(int(u.fixed(1)))), 64)
		if err != nil {
			u.fail("a number is malformed")
		}
		return number
	case 'z', 'Z':
		return u.text(int(u.fixed(1)))
	case 'a', 'A', 'u', 't', 's':
		return u.text(u.int32())
	case 'r':
		if index := u.int32(); 0 <= index && index < len(u.refs) && u.refs[index] != nil {
			return u.refs[index]
		}
		u.fail("a reference is to a missing or unfinished value")
	default:
		u.offset--
		u.fail("%q is not a type that pstats uses", code)
	}
	return nil
}

func (u *unmarshaller) text(length int) string {
	return strings.ToValidUTF8(string(u.take(length)), "\uFFFD")
}

func (u *unmarshaller) tuple(count, depth int) tuple {
	items := make(tuple, 0, 5)
	for u.fits(count-len(items)) && len(items) < count {
		items = append(items, u.object(depth+1))
	}
	return items
}

func (u *unmarshaller) dict(depth int) dict {
	entries := dict{}
	for u.fits(1) && u.data[u.offset] != '0' {
		key := u.object(depth + 1)
		entries = append(entries, entry{key, u.object(depth + 1)})
	}
	u.take(1)
	return entries
}

func (u *unmarshaller) long() (value int64) {
	count := u.int32()
	digits := max(count, -count)
	if digits*longDigitBits > 63 {
		u.fail("an integer is absurdly large")
		return 0
	}
	for i := range digits {
		value += int64(u.fixed(2)) << (i * longDigitBits)
	}
	if count < 0 {
		return -value
	}
	return value
}

// marshal appends an object, using no references and only the types that all readers of pstats know.
func marshal(out []byte, object any) []byte {
	sized := func(code byte, size int) []byte {
		return binary.LittleEndian.AppendUint32(append(out, code), uint32(size))
	}
	switch object := object.(type) {
	case int64:
		if object <= math.MaxInt32 {
			return sized('i', int(object))
		}
		var digits []byte
		for ; object > 0; object >>= longDigitBits {
			digits = binary.LittleEndian.AppendUint16(digits, uint16(object&(1<<longDigitBits-1)))
		}
		out = append(sized('l', len(digits)/2), digits...)
	case float64:
		out = binary.LittleEndian.AppendUint64(append(out, 'g'), math.Float64bits(object))
	case string:
		object = strings.ToValidUTF8(object, "\uFFFD")
		out = append(sized('u', len(object)), object...)
	case tuple:
		out = sized('(', len(object))
		for _, item := range object {
			out = marshal(out, item)
		}
	case dict:
		out = append(out, '{')
		for _, e := range object {
			out = marshal(marshal(out, e.key), e.value)
		}
		out = append(out, '0')
	}
	return out
}
