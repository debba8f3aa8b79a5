package kaldiio

import (
	"encoding/binary"
	"errors"
	"math"
	"strconv"
	"strings"
)

func (r *Reader) word(ends func(byte) bool) []byte {
	if _, ok := r.Peek(); !ok {
		r.cutShort()
		return nil
	}
	return r.until(ends, maxWord, "word")
}

// Token reads a word. In binary it takes the space after it too.
func (r *Reader) Token() string {
	token := string(r.word(isSpace))
	if r.Binary {
		r.take(1)
	}
	return token
}

// Expect reads a token that can only be one.
func (r *Reader) Expect(token string) {
	if found := r.Token(); found != token {
		r.Failf("expected %s, found %s", token, Quote(found))
	}
}

func (r *Reader) bareInt() int { return int(int32(binary.LittleEndian.Uint32(r.take(4)))) }

func (r *Reader) bareFloat() float32 {
	return math.Float32frombits(binary.LittleEndian.Uint32(r.take(4)))
}

// Int reads a 32-bit integer.
func (r *Reader) Int() int {
	if !r.Binary {
		return r.parseInt(r.word(isSpace))
	}
	if r.take(1)[0] != 4 {
		r.Failf("expected an integer")
		return 0
	}
	return r.bareInt()
}

func (r *Reader) parseInt(word []byte) int {
	n, err := strconv.ParseInt(string(word), 10, 32)
	if err != nil {
		r.Failf("expected an integer, found %s", Quote(string(word)))
		return 0
	}
	return int(n)
}

// Real reads a number of either precision.
func (r *Reader) Real() float64 {
	if !r.Binary {
		return r.parseReal(r.word(isSpace), 64)
	}
	switch r.take(1)[0] {
	case 4:
		return float64(r.bareFloat())
	case 8:
		return math.Float64frombits(binary.LittleEndian.Uint64(r.take(8)))
	}
	r.Failf("expected a real number")
	return 0
}

func (r *Reader) parseReal(word []byte, bits int) float64 {
	x, err := strconv.ParseFloat(string(word), bits)
	switch {
	case err == nil:
	case strings.EqualFold(string(word), "-nan"):
		return math.NaN()
	case errors.Is(err, strconv.ErrRange):
		r.Failf("the number %s is too large", Quote(string(word)))
	default:
		r.Failf("expected a number, found %s", Quote(string(word)))
	}
	return x
}

// Bool reads T or F.
func (r *Reader) Bool() bool {
	r.Peek()
	c := r.take(1)[0]
	if c != 'T' && c != 'F' {
		r.Failf("expected T or F")
	}
	return c == 'T'
}

// HasInts reports whether the next object could be a list of integers, and not only a vector.
func (r *Reader) HasInts() bool { return !r.Binary || r.Has("\x04") }

// Ints reads a list whose items are each width integers: 1, or 2 for pairs.
func (r *Reader) Ints(width int) []int {
	var list []int
	if r.Binary {
		count := r.Int()
		for _, n := range bulk[int32](r, count*width) {
			list = append(list, int(n))
		}
		return list
	}
	r.openBracket()
	for r.err == nil {
		if r.Peek(); r.skip("]") {
			break
		}
		for i := range width {
			if i > 0 && !r.skip(",") {
				r.Failf("expected a pair of integers")
			}
			list = append(list, r.parseInt(r.word(func(c byte) bool { return isSpace(c) || c == ',' || c == ']' })))
		}
	}
	return list
}

func (r *Reader) openBracket() {
	if r.Peek(); !r.skip("[") {
		found := string(r.word(isSpace))
		r.Failf("expected [, found %s", Quote(found))
	}
}
