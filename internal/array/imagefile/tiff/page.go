package tiff

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/array/datafile"
	"github.com/blazar-lang/blazar/internal/array/imagefile/raster"
)

// The values of sampleFormat.
const (
	unsigned     = 1
	signed       = 2
	float        = 3
	undefined    = 4
	complexFloat = 6
)

// The values of predictor.
const (
	noPredictor     = 1
	differences     = 2
	floatDifference = 3
)

// formatOf returns the sampleFormat of an element type.
func formatOf(elem array.Elem) int {
	switch {
	case elem.IsUnsigned():
		return unsigned
	case elem.IsInteger():
		return signed
	case elem.IsFloat():
		return float
	default:
		return complexFloat
	}
}

// page is a checked directory. Strips and tiles are both chunks here.
type page struct {
	*directory
	rows, columns, channels int
	bits, format            int
	// elem holds a sample as it comes out of a chunk: packed ones unpacked, and 16-bit floats as their bits.
	elem                                array.Elem
	compression, predictor, photometric int
	planar, tiled, reversedBits         bool
	chunkRows, chunkColumns             int
	offsets, sizes                      []int64
	jpegTables                          []byte
}

func (p *page) planes() int {
	if p.planar {
		return p.channels
	}
	return 1
}

// chunkChannels is the samples in a pixel of a chunk.
func (p *page) chunkChannels() int { return p.channels / p.planes() }

// rowBytes is the size of a chunk's row, once it is decompressed.
func (p *page) rowBytes() int { return (p.chunkColumns*p.chunkChannels()*p.bits + 7) / 8 }

func (p *page) across() int { return (p.columns + p.chunkColumns - 1) / p.chunkColumns }
func (p *page) down() int   { return (p.rows + p.chunkRows - 1) / p.chunkRows }

func describe(d *directory) (*page, error) {
	const separatePlanes, lowBitFirst = 2, 2
	p := &page{
		directory: d, rows: d.get(imageLength, 0), columns: d.get(imageWidth, 0), channels: d.get(samplesPerPixel, 1),
		bits: d.get(bitsPerSample, 1), format: d.get(sampleFormat, unsigned),
		compression: d.get(compression, uncompressed), predictor: d.get(predictor, noPredictor),
		photometric: d.get(photometric, blackIsZero), planar: d.get(planarConfiguration, 1) == separatePlanes,
		tiled: d.get(tileWidth, 0) != 0, reversedBits: d.get(fillOrder, 1) == lowBitFirst,
	}
	p.jpegTables, _ = d.raw(jpegTables, maxText)
	for _, step := range []func() error{p.checkSamples, p.checkSize, p.findChunks} {
		if err := step(); d.err != nil { // the cause of whatever else is wrong
			return nil, d.err
		} else if err != nil {
			return nil, err
		}
	}
	return p, nil
}

func (p *page) checkSamples() error {
	if p.format == undefined {
		p.format = unsigned
	}
	for elem := array.Int8; elem <= array.Complex128; elem++ {
		if formatOf(elem) == p.format && 8*elem.Size() == p.bits {
			p.elem = elem
		}
	}
	switch {
	case p.format == unsigned && p.bits > 0 && p.bits < 8:
		p.elem = array.Uint8
	case p.format == unsigned && p.bits > 8 && p.bits < 16, p.format == float && p.bits == 16:
		p.elem = array.Uint16
	case p.elem == 0:
		return fmt.Errorf("samples of %d bits in format %d are not supported", p.bits, p.format)
	}
	codec, known := codecs[p.compression]
	if !codec.predicts {
		p.predictor = noPredictor
	}
	switch {
	case !known:
		return fmt.Errorf("compression %d is not supported; save it with none, LZW, deflate, PackBits, Zstandard or JPEG", p.compression)
	case p.channels > math.MaxUint16:
		return fmt.Errorf("a pixel claims %d samples", p.channels)
	case len(slices.Compact(p.list(bitsPerSample, p.channels))) > 1, len(slices.Compact(p.list(sampleFormat, p.channels))) > 1:
		return errors.New("channels of different types are not supported")
	case p.get(imageDepth, 1) != 1:
		return errors.New("a volume in one page is not supported; save it with a page for each slice")
	case p.predictor != noPredictor && (p.predictor != differences && p.predictor != floatDifference || p.bits%8 != 0 || p.elem.IsComplex()):
		return fmt.Errorf("predictor %d is not supported on these samples", p.predictor)
	}
	return nil
}

func (p *page) checkSize() error {
	bytesEach := float64(p.bits) / 8 / codecs[p.compression].ratio
	if p.photometric == yCbCr {
		bytesEach /= 3 // chroma may be subsampled to almost nothing
	}
	if err := raster.CheckClaim(p.in.Size(), bytesEach, p.rows, p.columns, p.channels); err != nil {
		return err
	}
	if !p.tiled {
		if p.chunkRows, p.chunkColumns = min(p.get(rowsPerStrip, p.rows), p.rows), p.columns; p.chunkRows == 0 {
			p.chunkRows = p.rows
		}
		return nil
	}
	p.chunkRows, p.chunkColumns = p.get(tileLength, 0), p.get(tileWidth, 0)
	if err := raster.CheckClaim(p.in.Size(), bytesEach, p.chunkRows, p.chunkColumns, p.chunkChannels()); err != nil {
		return fmt.Errorf("a tile: %w", err)
	}
	// Tiles that share their bytes could otherwise take any time to decode.
	if padded := float64(p.down()*p.chunkRows) * float64(p.across()*p.chunkColumns); padded*float64(p.channels)*bytesEach > float64(p.in.Size()) {
		return datafile.ErrCutShort
	}
	return nil
}

func (p *page) findChunks() error {
	count := p.planes() * p.down() * p.across()
	if p.offsets, p.sizes = p.list(tileOffsets, count), p.list(tileByteCounts, count); len(p.offsets) == 0 {
		p.offsets, p.sizes = p.list(stripOffsets, count), p.list(stripByteCounts, count)
	}
	if len(p.offsets) < count {
		return fmt.Errorf("it lists %d of its %d strips or tiles", len(p.offsets), count)
	}
	// Some writers of uncompressed pages leave out the sizes, or get them wrong.
	if p.compression == uncompressed && !p.needsLibrary() {
		p.sizes = make([]int64, count)
		for i := range p.sizes {
			if p.offsets[i] != 0 {
				p.sizes[i] = int64(p.chunk(i).rows) * int64(p.rowBytes())
			}
		}
	}
	if len(p.sizes) < count {
		return errors.New("the sizes of its strips or tiles are missing")
	}
	for i, offset := range p.offsets {
		if err := datafile.Holds(p.in, offset, p.sizes[i]); err != nil {
			return err
		}
	}
	return nil
}

// chunk is the part of a page that a strip or a tile covers.
type chunk struct{ plane, top, left, rows, columns int }

func (p *page) chunk(i int) chunk {
	top, left := i/p.across()%p.down()*p.chunkRows, i%p.across()*p.chunkColumns
	return chunk{i / p.across() / p.down(), top, left, min(p.chunkRows, p.rows-top), min(p.chunkColumns, p.columns-left)}
}
