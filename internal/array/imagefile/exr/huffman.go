package exr

import (
	"encoding/binary"

	"github.com/blazar-lang/blazar/internal/array/cores"
)

const (
	maxCodeLength = 58
	// quickBits is the length of the codes that one look-up decodes.
	quickBits = 13
)

// bitReader reads the highest bit of a byte first, and zeros past the end.
type bitReader struct {
	data     []byte
	position int
}

// peek returns the next 57 bits or more, in the highest bits.
func (r *bitReader) peek() uint64 {
	at := r.position >> 3
	if at+8 <= len(r.data) {
		return binary.BigEndian.Uint64(r.data[at:]) << (r.position & 7)
	}
	var padded [8]byte
	copy(padded[:], r.data[min(at, len(r.data)):])
	return binary.BigEndian.Uint64(padded[:]) << (r.position & 7)
}

func (r *bitReader) take(count int) int {
	value := r.peek() >> (64 - count)
	r.position += count
	return int(value)
}

// huffman is a canonical code in which the longest codes have the lowest numbers.
type huffman struct {
	lengths []byte
	// symbols is sorted by length, and then by value.
	symbols  []uint32
	byLength [maxCodeLength + 1]codeRange
	// quick holds symbol<<8 | length, or 0 if the code is longer.
	quick [1 << quickBits]uint32
}

// codeRange is the codes of one length, and where their symbols start.
type codeRange struct {
	first        uint64
	count, start int
}

// readCode reads the lengths of the codes of the symbols from lowest to highest.
func (h *huffman) readCode(r *bitReader, lowest, highest int) bool {
	const shortRun, longRun = 59, 63 // of symbols without a code
	lengths := cores.Resize(&h.lengths, highest-lowest+1)
	clear(lengths)
	clear(h.byLength[:])
	clear(h.quick[:])
	for i := 0; i < len(lengths); {
		switch length := r.take(6); {
		case length == longRun:
			i += r.take(8) + longRun - shortRun + 2
		case length >= shortRun:
			i += length - shortRun + 2
		default:
			lengths[i] = byte(length)
			h.byLength[length].count++
			i++
		}
	}
	code, start := uint64(0), 0
	for length := maxCodeLength; length > 0; length-- {
		count := h.byLength[length].count
		if code+uint64(count) > 1<<length {
			return false
		}
		h.byLength[length] = codeRange{first: code, start: start}
		code, start = (code+uint64(count))/2, start+count
	}
	h.symbols = cores.Resize(&h.symbols, start)
	for i, length := range lengths {
		if length == 0 {
			continue
		}
		codes, symbol := &h.byLength[length], uint32(lowest+i)
		h.symbols[codes.start+codes.count] = symbol
		if spare := quickBits - int(length); spare >= 0 {
			entries := h.quick[(int(codes.first)+codes.count)<<spare:][:1<<spare]
			for k := range entries {
				entries[k] = symbol<<8 | uint32(length)
			}
		}
		codes.count++
	}
	return true
}

// lookUpLong returns an entry like those of quick.
func (h *huffman) lookUpLong(bits uint64) uint32 {
	for length := quickBits + 1; length <= maxCodeLength; length++ {
		codes := &h.byLength[length]
		if index := bits>>(64-length) - codes.first; index < uint64(codes.count) {
			return h.symbols[codes.start+int(index)]<<8 | uint32(length)
		}
	}
	return 0
}

// decodeWords fills to. The highest symbol says to repeat the word before it.
func (h *huffman) decodeWords(to []uint16, from []byte) bool {
	const headerSize = 20
	if len(from) < headerSize {
		return false
	}
	lowest, repeat := integer(from, 0), integer(from, 1)
	r := bitReader{data: from[headerSize:]}
	if lowest < 0 || lowest > repeat || repeat > 1<<16 || !h.readCode(&r, lowest, repeat) {
		return false
	}
	r.position = (r.position + 7) &^ 7
	for i := 0; i < len(to); {
		bits := r.peek()
		entry := h.quick[bits>>(64-quickBits)]
		if entry == 0 {
			if entry = h.lookUpLong(bits); entry == 0 {
				return false
			}
		}
		r.position += int(entry & 0xff)
		if symbol := int(entry >> 8); symbol != repeat {
			to[i] = uint16(symbol)
			i++
			continue
		}
		count := r.take(8)
		if i == 0 || count > len(to)-i || r.position > 8*len(r.data) {
			return false
		}
		for end := i + count; i < end; i++ {
			to[i] = to[i-1]
		}
	}
	return r.position <= 8*len(r.data)
}
