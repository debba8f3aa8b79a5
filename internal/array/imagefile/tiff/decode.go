package tiff

import (
	"errors"
	"io"
	"math/bits"

	library "github.com/hhrutter/tiff"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/array/cores"
	"github.com/blazar-lang/blazar/internal/array/datafile"
	"github.com/blazar-lang/blazar/internal/array/imagefile/raster"
)

// scratch is what one thread reuses from chunk to chunk.
type scratch struct {
	datafile.Inflater
	compressed, chunk, row []byte
}

func (p *page) needsLibrary() bool {
	return p.compression != uncompressed && codecs[p.compression].decode == nil || p.photometric == yCbCr && p.compression != jpeg
}

func (p *page) decode() (*array.Array, error) {
	if p.needsLibrary() {
		return p.decodeByLibrary()
	}
	if err := p.checkColours(); err != nil {
		return nil, err
	}
	pixels, data, err := raster.New(p.elem, p.rows, p.columns, p.channels)
	if err == nil {
		err = array.Reserve(p.chunkRows * p.rowBytes())
	}
	if err == nil {
		err = cores.EachWith(len(p.offsets), func(s *scratch, i int) error { return p.decodeChunk(s, data, i) })
	}
	if err == nil && p.format == float && p.bits == 16 {
		pixels, err = datafile.Halves(pixels)
	}
	if err != nil {
		return nil, err
	}
	return p.colours(pixels)
}

func (p *page) decodeByLibrary() (*array.Array, error) {
	if p.dialect == big || p.planar && p.channels > 1 {
		return nil, errors.New("run-length fax, old JPEG and raw YCbCr pages are not supported in BigTIFF or in separate planes")
	}
	if err := array.Reserve(p.rows * p.columns * 4); err != nil {
		return nil, err
	}
	picture, err := library.DecodeAt(io.NewSectionReader(p.in, 0, p.in.Size()), p.offset)
	if err != nil {
		return nil, err
	}
	return raster.FromPicture(picture)
}

// decodeChunk sets a chunk's part of the pixels.
func (p *page) decodeChunk(s *scratch, pixels []byte, i int) error {
	c, size, rowBytes := p.chunk(i), p.elem.Size(), p.rowBytes()
	packed, pixel, chunkPixel := p.bits%8 != 0, p.channels*size, p.chunkChannels()*size
	inPlace := !packed && p.chunkColumns == p.columns && p.planes() == 1
	data := pixels[c.top*p.columns*pixel:]
	if !inPlace {
		data = cores.Resize(&s.chunk, c.rows*rowBytes)
	}
	if err := p.decompress(s, data[:c.rows*rowBytes], i); err != nil {
		return err
	}
	for y := range c.rows {
		row := data[y*rowBytes:][:rowBytes]
		if packed {
			row = unpack(cores.Resize(&s.row, c.columns*chunkPixel), row, p.bits)
		} else {
			p.restore(s, row)
		}
		if !inPlace {
			datafile.Gather(pixels[((c.top+y)*p.columns+c.left)*pixel+c.plane*size:], pixel, row, 0, chunkPixel, c.columns, chunkPixel)
		}
	}
	return nil
}

func (p *page) decompress(s *scratch, to []byte, i int) error {
	if p.offsets[i] == 0 && p.sizes[i] == 0 { // a sparse file leaves out what is blank
		clear(to)
		return nil
	}
	from := to
	if p.compression != uncompressed {
		// No codec doubles its data, but for the headers of JPEG.
		from = cores.Resize(&s.compressed, min(int(p.sizes[i]), 2*p.chunkRows*p.rowBytes()+1<<17))
	}
	if err := datafile.Fill(p.in, p.offsets[i], from); err != nil {
		return err
	}
	if p.reversedBits && p.compression != jpeg {
		for i, b := range from {
			from[i] = bits.Reverse8(b)
		}
	}
	if p.compression == uncompressed {
		return nil
	}
	return codecs[p.compression].decode(p, s, to, from)
}

// restore undoes the byte order and the predictor of a row.
func (p *page) restore(s *scratch, row []byte) {
	size, channels := p.elem.Part().Size(), p.chunkChannels()
	if p.predictor == floatDifference {
		// The row holds the highest byte of every number, then the next, and so on.
		accumulate(row, channels)
		planes, count := cores.Resize(&s.row, len(row)), len(row)/size
		copy(planes, row)
		for b := range size {
			datafile.Gather(row[size-1-b:], size, planes, b*count, 1, count, 1)
		}
		return
	}
	if p.bigEndian {
		datafile.Swap(row, size)
	}
	if p.predictor == differences {
		switch size {
		case 1:
			accumulate(row, channels)
		case 2:
			accumulate(datafile.As[uint16](row), channels)
		case 4:
			accumulate(datafile.As[uint32](row), channels)
		default:
			accumulate(datafile.As[uint64](row), channels)
		}
	}
}

func accumulate[T array.Real](row []T, channels int) {
	for c := range channels {
		var sum T
		for i := c; i < len(row); i += channels {
			sum += row[i]
			row[i] = sum
		}
	}
}

// unpack gives each sample of a row one byte, or two if it has more than 8 bits.
func unpack(to, from []byte, depth int) []byte {
	var window, held int
	for i := 0; i < len(to); i++ {
		for ; held < depth; held += 8 {
			window, from = window<<8|int(from[0]), from[1:]
		}
		held -= depth
		sample := window >> held & (1<<depth - 1)
		if to[i] = byte(sample); depth > 8 {
			i++
			to[i] = byte(sample >> 8)
		}
	}
	return to
}
