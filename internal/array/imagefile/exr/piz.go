package exr

import (
	"math/bits"

	"github.com/blazar-lang/blazar/internal/array/cores"
	"github.com/blazar-lang/blazar/internal/array/datafile"
)

// decodePIZ undoes three steps: the 16-bit words that occur were numbered, each channel was put through
// a Haar wavelet, and the result was Huffman coded.
func decodePIZ(s *scratch, h *header, c chunk, to, from []byte) bool {
	if len(from) < 4 {
		return false
	}
	first, last := int(order.Uint16(from)), int(order.Uint16(from[2:]))
	bitmapSize := max(last-first+1, 0)
	if last >= 1<<16/8 || len(from) < 4+bitmapSize+4 {
		return false
	}
	s.levels = append(s.levels[:0], 0)
	for i, present := range from[4:][:bitmapSize] {
		for ; present != 0; present &= present - 1 {
			if word := 8*(first+i) + bits.TrailingZeros8(present); word != 0 {
				s.levels = append(s.levels, uint16(word))
			}
		}
	}
	words := datafile.As[uint16](cores.Resize(&s.shuffled, len(to)))
	if !s.decodeWords(words, from[4+bitmapSize+4:]) {
		return false
	}
	rowWords, result := len(words)/c.rows, datafile.As[uint16](to)
	for _, channel := range h.channels {
		each := channel.size() / 2
		width := c.columns * each
		for part := range each {
			invertWavelet(words[part:], c.columns, each, c.rows, width, len(s.levels) > 1<<14)
		}
		for y := range c.rows {
			for x, number := range words[y*width:][:width] {
				if int(number) >= len(s.levels) {
					return false
				}
				result[y*rowWords+x] = s.levels[number]
			}
		}
		words, result = words[c.rows*width:], result[width:]
	}
	return true
}

// invertWavelet works in place, from the coarsest level down. Wide data needs arithmetic modulo 2^16.
func invertWavelet(data []uint16, columns, right, rows, down int, wide bool) {
	split := func(mean, difference uint16) (a, b uint16) {
		if wide {
			b = mean - difference>>1
			return difference + b - 1<<15, b
		}
		a = mean + difference&1 + uint16(int16(difference)>>1)
		return a, a - difference
	}
	for half := 1 << bits.Len(uint(min(rows, columns))) >> 2; half >= 1; half /= 2 {
		for y := 0; y+half <= rows; y += 2 * half {
			hasBelow := y+2*half <= rows
			for x := 0; x+half <= columns; x += 2 * half {
				i := y*down + x*right
				beside, below := i+half*right, i+half*down
				switch hasBeside := x+2*half <= columns; {
				case hasBeside && hasBelow:
					a, c := split(data[i], data[below])
					b, d := split(data[beside], data[below+half*right])
					data[i], data[beside] = split(a, b)
					data[below], data[below+half*right] = split(c, d)
				case hasBelow:
					data[i], data[below] = split(data[i], data[below])
				case hasBeside:
					data[i], data[beside] = split(data[i], data[beside])
				}
			}
		}
	}
}
