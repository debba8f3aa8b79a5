package jpeg

import (
	"bytes"
	"encoding/binary"
	"iter"
)

// The markers that have a name here.
const (
	baselineFrame = 0xc0
	extendedFrame = 0xc1
	huffmanTables = 0xc4
	firstRestart  = 0xd0
	endOfImage    = 0xd9
	startOfScan   = 0xda
	quantisation  = 0xdb
	restartEvery  = 0xdd
	application0  = 0xe0
	application1  = 0xe1
	application14 = 0xee
	comment       = 0xfe
)

// segment is a marker's data, which is a part of the file, and all that follows it.
type segment struct {
	marker     byte
	data, rest []byte
}

// segments yields those that open a file, up to the first scan or any damage.
func segments(file []byte) iter.Seq[segment] {
	return func(yield func(segment) bool) {
		for rest := file[min(2, len(file)):]; len(rest) >= 4 && rest[0] == 0xff; {
			if rest[1] == 0xff { // padding
				rest = rest[1:]
				continue
			}
			end := 2 + int(binary.BigEndian.Uint16(rest[2:]))
			if end < 4 || end > len(rest) || !yield(segment{rest[1], rest[4:end], rest[end:]}) || rest[1] == startOfScan {
				return
			}
			rest = rest[end:]
		}
	}
}

// Exif returns the Exif data of a file, or nil.
func Exif(file []byte) []byte {
	for s := range segments(file) {
		if exif, found := bytes.CutPrefix(s.data, []byte("Exif\x00\x00")); found && s.marker == application1 {
			return exif
		}
	}
	return nil
}

// huffman is a table as a file has it: how many codes have each length from 1 to 16, and then their symbols.
type huffman []byte

const longestCode = 16

type code struct {
	bits   uint32
	length uint
}

// codes yields each symbol with its code. In a damaged table those go beyond their length.
func (h huffman) codes() iter.Seq2[byte, code] {
	return func(yield func(byte, code) bool) {
		symbols, next := h[longestCode:], uint32(0)
		for i, count := range h[:longestCode] {
			for _, symbol := range symbols[:count] {
				if next++; !yield(symbol, code{next - 1, uint(i + 1)}) {
					return
				}
			}
			symbols, next = symbols[count:], 2*next
		}
	}
}

// component is luma, or one of the two of chroma.
type component struct {
	// across and down count its blocks in a unit.
	across, down int
	// steps quantise its coefficients, in the order of the zigzag.
	steps  []byte
	dc, ac huffman
}

// header describes a file that has grey or YCbCr in one sequential scan of 8-bit samples. The scan is a series of
// units, each with the blocks of all components for one patch of the image.
type header struct {
	rows, columns int
	components    []component
	// interval is the units between restart markers, or 0.
	interval int
	// frame and scan are those segments.
	frame, scan segment
}

// readHeader returns false for any other kind of file, and for a damaged one.
func readHeader(file []byte) (h header, ok bool) {
	var steps [4][]byte
	var tables [32]huffman // by class and number
	for s := range segments(file) {
		switch data := s.data; s.marker {
		case quantisation:
			for ; len(data) > 0; data = data[1+blockSize:] {
				if len(data) <= blockSize || int(data[0]) >= len(steps) {
					return h, false
				}
				steps[data[0]] = data[1:][:blockSize]
			}
		case huffmanTables:
			for len(data) > 0 {
				end := 1 + longestCode
				for _, count := range data[1:min(end, len(data))] {
					end += int(count)
				}
				if end > len(data) || int(data[0]) >= len(tables) {
					return h, false
				}
				tables[data[0]], data = data[1:end], data[end:]
			}
		case baselineFrame, extendedFrame:
			h.frame = s
		case restartEvery:
			if len(data) != 2 {
				return h, false
			}
			h.interval = int(binary.BigEndian.Uint16(data))
		case application14:
			const transformAt, yCbCr = 11, 1
			if bytes.HasPrefix(data, []byte("Adobe")) && len(data) > transformAt && data[transformAt] != yCbCr {
				return h, false
			}
		case startOfScan:
			h.scan = s
			return h, h.readComponents(&steps, &tables)
		default:
			if s.marker < application0 || s.marker > comment {
				return h, false
			}
		}
	}
	return h, false
}

func (h *header) readComponents(steps *[4][]byte, tables *[32]huffman) bool {
	frame, scan := h.frame.data, h.scan.data
	if len(frame) < 6 || frame[0] != 8 {
		return false
	}
	count := int(frame[5])
	if count != 1 && count != 3 || len(frame) != 6+3*count || len(scan) != 4+2*count || int(scan[0]) != count || frame[6] == 'R' {
		return false
	}
	h.rows, h.columns = int(binary.BigEndian.Uint16(frame[1:])), int(binary.BigEndian.Uint16(frame[3:]))
	for i := range count {
		inFrame, inScan := frame[6+3*i:], scan[1+2*i:]
		c := component{int(inFrame[1] >> 4), int(inFrame[1] & 15), steps[inFrame[2]&3], tables[inScan[1]>>4], tables[16+inScan[1]&15]}
		if count == 1 {
			c.across, c.down = 1, 1
		}
		most := 2
		if i > 0 {
			most = 1
		}
		if inFrame[0] != inScan[0] || min(c.across, c.down) < 1 || max(c.across, c.down) > most || c.steps == nil || c.dc == nil || c.ac == nil {
			return false
		}
		h.components = append(h.components, c)
	}
	return true
}

// units returns how many cover the image, down and across.
func (h *header) units() (down, across int) {
	height, width := side*h.components[0].down, side*h.components[0].across
	return (h.rows + height - 1) / height, (h.columns + width - 1) / width
}

// bandHeight is the rows of units that a thread takes at a time.
func (h *header) bandHeight() int {
	const blocks = 512
	_, across := h.units()
	return 1 + blocks/(across*h.components[0].across*h.components[0].down)
}

// eachBlock visits the blocks of some rows of units in the order of the scan, with their first row and column in the
// plane of their component.
func (h *header) eachBlock(first, end int, visit func(component, top, left int)) {
	_, across := h.units()
	for y := first; y < end; y++ {
		for x := range across {
			for i := range h.components {
				c := &h.components[i]
				for down := range c.down {
					for right := range c.across {
						visit(i, side*(y*c.down+down), side*(x*c.across+right))
					}
				}
			}
		}
	}
}
