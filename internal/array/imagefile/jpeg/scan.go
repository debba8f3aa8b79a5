package jpeg

import (
	"bytes"
	"encoding/binary"
)

// This file reads the coefficients of a scan.

// The symbols of an AC table that have no coefficient. Any other is the zeros before one, and then its size in bits.
const (
	endOfBlock   = 0x00
	sixteenZeros = 0xf0
)

// quickBits is how many bits are looked up at once.
const quickBits = 11

// step is what some bits of a scan say: a value above 16 bits, then how far on in the zigzag it is, and in the last
// byte the bits that it takes. A table has 0 where that is more than it looks at.
type step int32

// pastBlock is how far endOfBlock goes.
const pastBlock = 2 * blockSize

// lookUp decodes one table.
type lookUp struct {
	quick [1 << quickBits]step
	// A code of some length is below ends, when both are 16 bits long, and has the symbol at its bits plus offsets.
	ends, offsets [longestCode + 1]int32
	symbols       []byte
	isAC          bool
}

func newLookUp(h huffman, isAC bool) (l *lookUp, ok bool) {
	l = &lookUp{symbols: h[longestCode:], isAC: isAC}
	index := int32(0)
	for symbol, c := range h.codes() {
		if c.bits>>c.length != 0 || !isAC && symbol > 15 {
			return nil, false
		}
		l.ends[c.length], l.offsets[c.length] = int32(c.bits+1)<<(longestCode-c.length), index-int32(c.bits)
		index++
		if c.length+uint(symbol&15) <= quickBits {
			for at := c.bits << (quickBits - c.length); at < (c.bits+1)<<(quickBits-c.length); at++ {
				l.quick[at] = l.stepOf(symbol, c.length, uint64(at)<<(64-quickBits))
			}
		}
	}
	return l, true
}

func (l *lookUp) stepOf(symbol byte, length uint, window uint64) step {
	size, distance := uint(symbol&15), step(symbol>>4+1)
	value := step(window << length >> 1 >> (63 - size))
	if size > 0 && value>>(size-1) == 0 {
		value -= 1<<size - 1
	}
	if l.isAC && size == 0 && symbol != sixteenZeros {
		distance = pastBlock
	}
	return value<<16 | distance<<8 | step(length+size)
}

// slow returns 0 for bits that are no code.
func (l *lookUp) slow(window uint64) step {
	bits := int32(window >> (64 - longestCode))
	for length, end := range &l.ends {
		if bits < end {
			return l.stepOf(l.symbols[bits>>(longestCode-length)+l.offsets[length]], uint(length), window)
		}
	}
	return 0
}

// mostBytesInBlock is what 64 of the longest steps take, and what a reader looks ahead.
const mostBytesInBlock = 4*blockSize + 16

// unstuff returns a scan without its escapes and markers, and where each interval ends. It must end the file.
func unstuff(scan []byte) (data []byte, ends []int, ok bool) {
	data = make([]byte, 0, len(scan)+mostBytesInBlock)
	for {
		at := bytes.IndexByte(scan, 0xff)
		if at < 0 || at+1 == len(scan) {
			return nil, nil, false
		}
		data = append(data, scan[:at]...)
		switch marker := scan[at+1]; {
		case marker == 0:
			data = append(data, 0xff)
		case marker == 0xff: // padding
			at--
		case marker == firstRestart+byte(len(ends)%8):
			ends = append(ends, len(data))
		default:
			return data[:len(data)+mostBytesInBlock], append(ends, len(data)), marker == endOfImage
		}
		scan = scan[at+2:]
	}
}

// scanReader goes through the intervals of a scan.
type scanReader struct {
	data []byte
	ends []int
	// position counts bits.
	position uint
	// lookUps and previous are by component. The first coefficient is stored as a difference.
	lookUps  [3]struct{ dc, ac *lookUp }
	previous [3]int16
}

// restart moves to the next interval.
func (r *scanReader) restart() bool {
	r.position, r.previous, r.ends = 8*uint(r.ends[0]), [3]int16{}, r.ends[1:]
	return len(r.ends) > 0
}

// readBlock sets the coefficients that are not 0, and reports whether the data is sound.
func (r *scanReader) readBlock(to *[blockSize]int16, component int) bool {
	// The bytes are few enough for an index that needs no test.
	data, position := (*[mostBytesInBlock]byte)(r.data[r.position/8:]), r.position%8
	window := binary.BigEndian.Uint64(data[:]) << position
	table := r.lookUps[component].dc
	s := table.quick[window>>(64-quickBits)]
	if s == 0 {
		if s = table.slow(window); s == 0 {
			return false
		}
	}
	r.previous[component] += int16(s >> 16)
	window, position, table = window<<(s&63), position+uint(s&63), r.lookUps[component].ac
	// Each coefficient is stored a round late, so that no look-up waits for the place of a store.
	place, value, k := byte(0), r.previous[component], 0
	for k < blockSize-1 {
		// The window has enough bits left for the look-up, so the next can be loaded meanwhile.
		s, window = table.quick[window>>(64-quickBits)], binary.BigEndian.Uint64(data[uint8(position/8):])<<(position%8)
		if s == 0 {
			if s = table.slow(window); s == 0 {
				return false
			}
		}
		to[place%blockSize] = value
		window, position, k = window<<(s&63), position+uint(s&63), k+int(uint8(s>>8))
		place, value = zigzag[k&(blockSize-1)], int16(s>>16)
	}
	if k == blockSize-1 {
		to[blockSize-1] = value
	}
	r.position = r.position&^7 + position
	return (k < blockSize || k >= pastBlock) && r.position <= 8*uint(r.ends[0])
}
