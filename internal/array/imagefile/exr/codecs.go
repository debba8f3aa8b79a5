package exr

import (
	"github.com/blazar-lang/blazar/internal/array/cores"
	"github.com/blazar-lang/blazar/internal/array/datafile"
)

// The compressions that have a name here.
const (
	uncompressed = 0
	zip          = 3
	firstDWA     = 8
	zipRows      = 16
)

var codecs = [...]struct {
	// rows is the scan lines in a chunk.
	rows int
	// ratio is the most bytes that one expands to.
	ratio float64
	// decode fills to, and reports whether the data was sound.
	decode func(s *scratch, h *header, c chunk, to, from []byte) bool
}{
	uncompressed: {1, 1, nil},
	1:            {1, 64, decodeRLE},
	2:            {1, datafile.DeflateRatio, decodeZIP},
	zip:          {zipRows, datafile.DeflateRatio, decodeZIP},
	4:            {32, 512, decodePIZ},
	5:            {16, 2 * datafile.DeflateRatio, decodePXR24},
	6:            {32, 4, nil},        // B44
	7:            {32, 16, nil},       // B44A
	8:            {32, 1 << 16, nil},  // DWAA
	9:            {256, 1 << 16, nil}, // DWAB
}

func decodeZIP(s *scratch, _ *header, _ chunk, to, from []byte) bool {
	shuffled := cores.Resize(&s.shuffled, len(to))
	if s.Inflate(shuffled, from) != nil {
		return false
	}
	unshuffle(to, shuffled)
	return true
}

func decodeRLE(s *scratch, _ *header, _ chunk, to, from []byte) bool {
	shuffled := cores.Resize(&s.shuffled, len(to))
	for rest := shuffled; len(rest) > 0; {
		if len(from) < 2 {
			return false
		}
		if n := int(int8(from[0])); n < 0 {
			n = copy(rest, from[1:min(1-n, len(from))])
			rest, from = rest[n:], from[1+n:]
		} else {
			n = min(n+1, len(rest))
			datafile.Gather(rest, 1, from, 1, 0, n, 1)
			rest, from = rest[n:], from[2:]
		}
	}
	unshuffle(to, shuffled)
	return true
}

// unshuffle undoes what comes before ZIP and RLE: the even bytes precede the odd ones, and each is stored as its
// difference from the one before, plus 128.
func unshuffle(to, from []byte) {
	sum, half := byte(128), len(from)/2
	for odd := range 2 {
		for i, difference := range from[odd*half:][:half] {
			sum += difference - 128
			to[2*i+odd] = sum
		}
	}
}

func shuffle(to, from []byte) {
	previous, half := byte(128), len(from)/2
	for odd := range 2 {
		for i := range half {
			b := from[2*i+odd]
			to[odd*half+i], previous = b-previous+128, b
		}
	}
}

// decodePXR24 reads differences between samples, cut into planes of bytes. Floats have lost their lowest byte.
func decodePXR24(s *scratch, h *header, c chunk, to, from []byte) bool {
	planesOf := [...]int{uintSamples: 4, halfSamples: 2, floatSamples: 3}
	size := 0
	for _, channel := range h.channels {
		size += planesOf[channel.kind] * c.rows * c.columns
	}
	data := cores.Resize(&s.shuffled, size)
	if s.Inflate(data, from) != nil {
		return false
	}
	to = to[:0]
	for range c.rows {
		for _, channel := range h.channels {
			planes, sample := planesOf[channel.kind], uint32(0)
			for x := range c.columns {
				for plane := range planes {
					sample += uint32(data[plane*c.columns+x]) << (8 * (channel.size() - 1 - plane))
				}
				if channel.kind == halfSamples {
					to = order.AppendUint16(to, uint16(sample))
				} else {
					to = order.AppendUint32(to, sample)
				}
			}
			data = data[planes*c.columns:]
		}
	}
	return true
}
