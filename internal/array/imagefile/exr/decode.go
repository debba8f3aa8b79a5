// Package exr reads and writes OpenEXR files as Float32 images.
//
// It reads the data window of the first part, in scan lines or in tiles of the finest level, on all cores. Deep
// images and subsampled channels are refused, and the lossy B44 and DWA compressions left to the caller. Colours
// stay as they are stored: linear, and multiplied by alpha. Files are written as floats with ZIP compression.
package exr

import (
	"errors"
	"io"
	"math"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/array/cores"
	"github.com/blazar-lang/blazar/internal/array/datafile"
	"github.com/blazar-lang/blazar/internal/array/imagefile/raster"
)

// ErrLossy is the error for a file that is whole, but compressed with B44 or DWA.
var ErrLossy = errors.New("it is compressed with B44 or DWA")

// chunk is a part of the image, and where its data is.
type chunk struct {
	top, left, rows, columns int
	offset, size             int64
}

// scratch is what one thread reuses from chunk to chunk.
type scratch struct {
	datafile.Inflater
	huffman
	compressed, shuffled, chunk []byte
	levels                      []uint16
}

// Decode returns the image in a file.
func Decode(in *io.SectionReader) (*array.Array, error) {
	h, err := readHeader(in)
	if err != nil {
		return nil, err
	}
	codec := codecs[h.compression]
	if err := raster.CheckClaim(in.Size(), 2/codec.ratio, h.rows, h.columns, len(h.channels)); err != nil {
		return nil, err
	}
	chunks, err := h.findChunks(in)
	if err != nil {
		return nil, err
	}
	if codec.decode == nil && h.compression != uncompressed {
		if h.compression >= firstDWA && h.pixelSize() != 2*len(h.channels) { // ffmpeg would misread it
			return nil, errors.New("DWA compression is supported for 16-bit floats only; save it with ZIP or PIZ")
		}
		return nil, ErrLossy
	}
	selection := h.selection()
	pixels, data, err := raster.New(array.Float32, h.rows, h.columns, len(selection))
	if err == nil {
		err = array.Reserve(2 * chunks[0].rows * chunks[0].columns * h.pixelSize())
	}
	if err != nil {
		return nil, err
	}
	return pixels, cores.EachWith(len(chunks), func(s *scratch, i int) error {
		c := chunks[i]
		size := c.rows * c.columns * h.pixelSize()
		if c.size > int64(size) {
			return datafile.ErrDamaged
		}
		stored := cores.Resize(&s.compressed, int(c.size))
		if err := datafile.Fill(in, c.offset, stored); err != nil {
			return err
		}
		// A chunk that compression would not shrink is stored as it is.
		if len(stored) < size {
			plain := cores.Resize(&s.chunk, size)
			if h.compression == uncompressed || !codec.decode(s, h, c, plain, stored) {
				return datafile.ErrDamaged
			}
			stored = plain
		}
		h.interleave(datafile.As[float32](data), stored, c, selection)
		return nil
	})
}

// findChunks checks that the file has every chunk, each where its table says.
func (h *header) findChunks(in *io.SectionReader) ([]chunk, error) {
	across := (h.columns + h.chunkColumns - 1) / h.chunkColumns
	count := across * ((h.rows + h.chunkRows - 1) / h.chunkRows)
	table, err := datafile.Bytes(in, h.table, 8*int64(count))
	if err != nil {
		return nil, err
	}
	chunks := make([]chunk, count)
	for i := range chunks {
		top, left := i/across*h.chunkRows, i%across*h.chunkColumns
		label := []int{h.top + top}
		if h.tiled {
			label = []int{i % across, i / across, 0, 0}
		}
		if h.multiPart {
			label = append([]int{0}, label...)
		}
		offset, labelSize := int64(order.Uint64(table[8*i:])), int64(4*len(label)+4)
		found, err := datafile.Bytes(in, offset, labelSize)
		if err != nil {
			return nil, err
		}
		for k, want := range label {
			if integer(found, k) != want {
				return nil, errors.New("its table of chunks is damaged or incomplete")
			}
		}
		c := chunk{top, left, min(h.chunkRows, h.rows-top), min(h.chunkColumns, h.columns-left), offset + labelSize, int64(integer(found, len(label)))}
		if err := datafile.Holds(in, c.offset, c.size); err != nil {
			return nil, err
		}
		chunks[i] = c
	}
	return chunks, nil
}

// interleave sets a chunk's pixels from its data, in which each row has one channel after another.
func (h *header) interleave(pixels []float32, data []byte, c chunk, selection []int) {
	starts := make([]int, len(h.channels)+1)
	for i, channel := range h.channels {
		starts[i+1] = starts[i] + c.columns*channel.size()
	}
	step := len(selection)
	for y := range c.rows {
		for place, index := range selection {
			to := pixels[((c.top+y)*h.columns+c.left)*step+place:]
			from := data[y*starts[len(h.channels)]:][starts[index]:starts[index+1]]
			switch h.channels[index].kind {
			case halfSamples:
				for x := range c.columns {
					to[x*step] = datafile.Half(order.Uint16(from[2*x:]))
				}
			case floatSamples:
				for x := range c.columns {
					to[x*step] = math.Float32frombits(order.Uint32(from[4*x:]))
				}
			default:
				for x := range c.columns {
					to[x*step] = float32(order.Uint32(from[4*x:]))
				}
			}
		}
	}
}
