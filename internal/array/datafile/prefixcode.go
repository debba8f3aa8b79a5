package datafile

import (
	"encoding/binary"
	"math/bits"
)

// This file has the bits and the Huffman codes of deflate.

// bitReader takes bits from the lowest up. Zeros follow its data.
type bitReader struct {
	data []byte
	// window has at least held bits, which came from the bytes before next.
	next   int
	window uint64
	held   uint
}

// refill leaves at least 56 bits.
func (r *bitReader) refill() {
	var word [8]byte
	if rest := r.data[min(r.next, len(r.data)):]; len(rest) >= len(word) {
		word = [8]byte(rest)
	} else {
		copy(word[:], rest)
	}
	r.window, r.next, r.held = r.window|binary.LittleEndian.Uint64(word[:])<<r.held, r.next+int(63-r.held)>>3, r.held|56
}

// consumed returns how many bytes have been begun.
func (r *bitReader) consumed() int { return r.next - int(r.held/8) }

// take returns the value of an entry that was found in the window, and moves past it.
func (r *bitReader) take(e entry) int {
	value := e.valueIn(r.window)
	r.window, r.held = r.window>>e.size(), r.held-e.size()
	return value
}

func (r *bitReader) read(count entry) int {
	r.refill()
	return r.take(count<<extraShift | count)
}

// decode returns the value of the next code, or -1.
func (r *bitReader) decode(c *prefixCode) int {
	r.refill()
	if e := c.find(r.window); e&invalid == 0 {
		return r.take(e)
	}
	return -1
}

// entry says what a code means. Its lowest bits count those of the code, and the extra ones that add to its value.
type entry uint32

const (
	invalid    entry = 1 << 6 // in the quick table also a code that is too long for it
	endOfBlock entry = 1 << 7
	oneLiteral entry = 1 << literalShift
	literals         = 3 * oneLiteral

	extraShift, literalShift, valueShift = 8, 12, 16
)

func (e entry) size() uint        { return uint(e & 63) }
func (e entry) literalCount() int { return int(e >> literalShift & 3) }

func (e entry) valueIn(window uint64) int {
	return int(e>>valueShift) + int(window&(1<<e.size()-1)>>((e-e>>extraShift&15)&63))
}

const (
	longestPrefix = 15
	quickBits     = 11
	quickMask     = 1<<quickBits - 1
)

// prefixCode is a canonical Huffman code.
type prefixCode struct {
	quick [1 << quickBits]entry
	// A code of some length is below ends, when both are longestPrefix bits long. Its entry is at its bits plus offsets.
	ends, offsets [longestPrefix + 1]int
	entries       [288]entry
}

// set takes the length of each symbol's code, and reports whether there is room for them all.
func (c *prefixCode) set(lengths []byte, meaning func(symbol int) entry) bool {
	var counts, starts [longestPrefix + 1]int
	for _, length := range lengths {
		counts[length]++
	}
	for length, code, index := 1, 0, 0; length <= longestPrefix; length++ {
		starts[length], c.offsets[length] = index, index-code
		if code, index = code+counts[length], index+counts[length]; code > 1<<length {
			return false
		}
		c.ends[length], code = code<<(longestPrefix-length), 2*code
	}
	for symbol, length := range lengths {
		if length > 0 {
			c.entries[starts[length]] = meaning(symbol) + entry(length)
			starts[length]++
		}
	}
	c.quick[0] = invalid
	for length := 1; length <= quickBits; length++ {
		copy(c.quick[1<<(length-1):], c.quick[:1<<(length-1)])
		for index := starts[length] - counts[length]; index < starts[length]; index++ {
			c.quick[bits.Reverse16(uint16(index-c.offsets[length]))>>(16-length)] = c.entries[index]
		}
	}
	return true
}

// pairLiterals gives two literals one entry, where the table has the bits of both.
func (c *prefixCode) pairLiterals() {
	for i := len(c.quick) - 1; i >= 0; i-- { // the second's entry is not above i, and so is still single
		first := c.quick[i]
		second := c.quick[i>>first.size()&quickMask]
		if first&second&oneLiteral != 0 && first.size()+second.size() <= quickBits {
			c.quick[i] = first + second>>valueShift<<(valueShift+8) + oneLiteral + entry(second.size())
		}
	}
}

func (c *prefixCode) find(window uint64) entry {
	if e := c.quick[window&quickMask]; e != invalid {
		return e
	}
	code := int(bits.Reverse16(uint16(window)) >> (16 - longestPrefix))
	for length := quickBits + 1; length <= longestPrefix; length++ {
		if code < c.ends[length] {
			return c.entries[code>>(longestPrefix-length)+c.offsets[length]]
		}
	}
	return invalid
}
