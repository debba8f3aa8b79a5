package imagefile

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"hash/adler32"
	"hash/crc32"
	"io"
	"slices"

	"github.com/klauspost/compress/flate"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/array/cores"
	"github.com/blazar-lang/blazar/internal/array/datafile"
)

// bandSize is about how many bytes of an image one thread compresses at a time. The bands do not depend on the
// number of threads, so neither does the file.
const bandSize = 1 << 18

func pngChunk(name string, data []byte) []byte {
	chunk := append(append(binary.BigEndian.AppendUint32(nil, uint32(len(data))), name...), data...)
	return binary.BigEndian.AppendUint32(chunk, crc32.ChecksumIEEE(chunk[4:]))
}

// pngLevels are tried in turn on each band. The first finds the repeats in drawings; on noise it gives up, and the
// second does better than any search.
var pngLevels = [...]int{2, flate.HuffmanOnly}

type pngScratch struct {
	filtered   []byte
	compressed [len(pngLevels)]bytes.Buffer
	deflaters  [len(pngLevels)]*flate.Writer
}

// pngScratches saves a batch of small images from making deflaters, each of which takes longer than its work.
var pngScratches cores.Pool[pngScratch]

// deflate returns blocks that end on a whole byte, so that those of all bands are one stream.
func (s *pngScratch) deflate(data []byte) (best []byte, err error) {
	for i, level := range pngLevels {
		if s.deflaters[i] == nil {
			if s.deflaters[i], err = flate.NewWriter(nil, level); err != nil {
				return nil, err
			}
		}
		out, deflater := &s.compressed[i], s.deflaters[i]
		out.Reset()
		deflater.Reset(out)
		_, err = deflater.Write(data)
		if err = cmp.Or(err, deflater.Flush()); best == nil || out.Len() < len(best) {
			best = out.Bytes()
		}
		if err != nil || len(best) < len(data)/4 {
			break
		}
	}
	return best, err
}

// filter returns the difference of each byte from the mean of its left and upper neighbours, which is cheap and
// suits noisy images. A row that repeats becomes zeros.
func (s *pngScratch) filter(samples []byte, first, end, width, pixel, size int) []byte {
	filtered := cores.Resize(&s.filtered, (end-first)*(1+width))
	for y := first; y < end; y++ {
		line, row, above := filtered[(y-first)*(1+width):][:1+width], samples[y*width:][:width], samples[max(y-1, 0)*width:][:width]
		to := line[1:]
		if line[0] = filterAverage; y == 0 {
			above = make([]byte, width)
		} else if bytes.Equal(row, above) {
			line[0] = filterAbove
			clear(to)
			continue
		}
		for i := range pixel {
			to[i] = row[i] - above[i]/2
		}
		i := pixel
		for ; i+8 <= len(row); i += 8 {
			const highBits = 0x8080808080808080 // kept apart, so that no byte carries into the next
			here, left, up := binary.LittleEndian.Uint64(row[i:]), binary.LittleEndian.Uint64(row[i-pixel:]), binary.LittleEndian.Uint64(above[i:])
			mean := left&up + (left^up)>>1&^highBits
			binary.LittleEndian.PutUint64(to[i:], (here|highBits-mean&^highBits)^(here^^mean)&highBits)
		}
		for ; i < len(row); i++ {
			to[i] = row[i] - byte((uint(row[i-pixel])+uint(above[i]))/2)
		}
		datafile.Swap(to, size)
	}
	return filtered
}

// encodePNG deflates bands on all cores.
func encodePNG(ctx context.Context, w io.Writer, pixels *array.Array) error {
	rows, size, samples := pixels.Extent(0), pixels.Elem().Size(), array.Read[uint8](pixels)
	width := len(samples) / rows
	step := 1 + bandSize/width
	chunks := make([][]byte, (rows+step-1)/step)
	sums := make([]uint32, len(chunks))
	err := cores.EachFrom(&pngScratches, len(chunks), func(s *pngScratch, i int) error {
		filtered := s.filter(samples, i*step, min(rows, (i+1)*step), width, pixels.Extent(2)*size, size)
		compressed, err := s.deflate(filtered)
		chunks[i], sums[i] = pngChunk("IDAT", compressed), adler32.Checksum(filtered)
		return cmp.Or(err, ctx.Err())
	})
	if err != nil {
		return err
	}
	sum := adler32.Checksum(nil)
	for i, next := range sums {
		sum = joinAdler(sum, next, min(step, rows-i*step)*(1+width))
	}
	const zlibHeader, lastBlock = "\x78\x01", "\x03\x00"
	header := binary.BigEndian.AppendUint64(nil, uint64(pixels.Extent(1))<<32|uint64(rows))
	header = append(header, byte(8*size), byte(slices.Index(pngChannels[:], pixels.Extent(2))), 0, 0, 0)
	parts := slices.Concat(
		[][]byte{[]byte(pngSignature), pngChunk("IHDR", header), pngChunk("IDAT", []byte(zlibHeader))}, chunks,
		[][]byte{pngChunk("IDAT", binary.BigEndian.AppendUint32([]byte(lastBlock), sum)), pngChunk("IEND", nil)})
	return datafile.WriteAll(w, parts)
}

// joinAdler returns the checksum of two pieces of data from theirs, and the length of the second.
func joinAdler(first, second uint32, length int) uint32 {
	const modulus = 65521
	carried := int(first&0xffff) + modulus - 1
	low, high := carried+int(second&0xffff), int(first>>16)+int(second>>16)+length%modulus*carried
	return uint32(high%modulus<<16 | low%modulus)
}
