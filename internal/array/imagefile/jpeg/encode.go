package jpeg

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"image"
	library "image/jpeg"
	"io"
	"math"
	"math/bits"
	"slices"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/array/cores"
	"github.com/blazar-lang/blazar/internal/array/datafile"
)

// codeBook has the code of each symbol above a byte with its length. Both already count the bits of the value.
type codeBook [256]uint64

func codeBookOf(h huffman) (book codeBook) {
	for symbol, c := range h.codes() {
		book[symbol] = uint64(c.bits)<<(8+symbol&15) | uint64(c.length) + uint64(symbol&15)
	}
	return book
}

// coding is how a component's blocks become bits.
type coding struct {
	scales block
	dc, ac codeBook
}

type encoder struct {
	header
	pixels   []byte
	channels int
	codings  [3]coding
}

// Encode writes a Uint8 image of one or three channels, at a quality from 1 to 100. Bands lie between restart markers,
// so each is coded by itself.
func Encode(ctx context.Context, w io.Writer, pixels *array.Array, quality int) error {
	if max(pixels.Extent(0), pixels.Extent(1)) > math.MaxUint16 {
		return fmt.Errorf("the image is too large for JPEG, which has up to %d pixels on a side", math.MaxUint16)
	}
	e := &encoder{pixels: array.Read[uint8](pixels), channels: pixels.Extent(2)}
	opening, err := e.prepare(pixels.Extent(0), pixels.Extent(1), quality)
	if err != nil {
		return err
	}
	down, _ := e.units()
	height := e.bandHeight()
	bands := make([][]byte, (down+height-1)/height)
	err = cores.EachWith(len(bands), func(s *bandWriter, i int) error {
		marker := firstRestart + byte(i%8)
		if i == len(bands)-1 {
			marker = endOfImage
		}
		bands[i] = append(e.encodeBand(s, i*height, min(down, (i+1)*height)), 0xff, marker)
		return ctx.Err()
	})
	if err != nil {
		return err
	}
	return datafile.WriteAll(w, slices.Insert(bands, 0, opening))
}

// prepare returns all that precedes the scan's data. It has the library write a file of one pixel, for the tables.
func (e *encoder) prepare(rows, columns, quality int) ([]byte, error) {
	var model bytes.Buffer
	var pixel image.Image = image.NewGray(image.Rect(0, 0, 1, 1))
	if e.channels > 1 {
		pixel = image.NewRGBA(pixel.Bounds())
	}
	if err := library.Encode(&model, pixel, &library.Options{Quality: quality}); err != nil {
		return nil, err
	}
	e.header, _ = readHeader(model.Bytes()) // it is the usual kind
	e.rows, e.columns = rows, columns
	binary.BigEndian.PutUint32(e.frame.data[1:], uint32(rows<<16|columns))
	factors := factors()
	for i, c := range e.components {
		e.codings[i].dc, e.codings[i].ac = codeBookOf(c.dc), codeBookOf(c.ac)
		for k, step := range c.steps {
			e.codings[i].scales[k] = 1 / (float32(step) * factors[zigzag[k]] * side)
		}
	}
	_, across := e.units()
	interval := binary.BigEndian.AppendUint16([]byte{0xff, restartEvery, 0, 4}, uint16(across*e.bandHeight()))
	end := model.Len() - len(e.scan.rest)
	return slices.Insert(model.Bytes()[:end], end-len(e.scan.data)-4, interval...), nil
}

// bandWriter is what one thread reuses from band to band.
type bandWriter struct {
	planes [3][]float32
	padded [2][]byte
	// data has whole bytes up to length, and then the last few of the bits in pending.
	data            []byte
	length          int
	pending, filled uint64
	previous        [3]int32
}

func (e *encoder) encodeBand(s *bandWriter, first, end int) []byte {
	_, across := e.units()
	s.length, s.filled, s.previous = 0, 0, [3]int32{}
	for row := first; row < end; row++ {
		e.separate(s, row)
		e.eachBlock(0, 1, func(component, top, left int) {
			stride := side * across * e.components[component].across
			var a, b block
			for y := range side {
				*(*[side]float32)(a[side*y:]) = [side]float32(s.planes[component][(top+y)*stride+left:])
			}
			forward(&b, &a)
			forward(&a, &b)
			s.writeBlock(&a, &e.codings[component], &s.previous[component])
		})
	}
	if s.filled > 0 {
		s.data[s.length] |= 0xff >> s.filled
		s.length++
	}
	return bytes.ReplaceAll(s.data[:s.length], []byte{0xff}, []byte{0xff, 0})
}

// separate fills the planes with a row of units, centred on 0. The last row and column repeat.
func (e *encoder) separate(s *bandWriter, row int) {
	_, across := e.units()
	share := e.components[0].across // pixels across and down for one of chroma
	width := side * share * across
	line := func(y int) []byte {
		padded := cores.Resize(&s.padded[y%2], width*e.channels)
		n := copy(padded, e.pixels[min(side*share*row+y, e.rows-1)*e.columns*e.channels:][:e.columns*e.channels])
		for i := n; i < len(padded); i++ {
			padded[i] = padded[i-e.channels]
		}
		return padded
	}
	luma := cores.Resize(&s.planes[0], side*share*width)
	for y := range side {
		if e.channels == 1 {
			for x, grey := range line(y) {
				luma[y*width+x] = float32(int(grey) - 128)
			}
			continue
		}
		blue, red := cores.Resize(&s.planes[1], side*width/2), cores.Resize(&s.planes[2], side*width/2)
		upper, lower := line(2*y), line(2*y+1)
		lumaOf(luma[2*y*width:][:width], upper)
		lumaOf(luma[(2*y+1)*width:][:width], lower)
		chromaOf(blue[y*width/2:][:width/2], red[y*width/2:], upper, lower)
	}
}

// The factors of BT.601 here have 16 bits after the point.

func lumaOf(luma []float32, rgb []byte) {
	for x := range luma {
		p := rgb[3*x : 3*x+3 : 3*x+3]
		luma[x] = float32(19595*int32(p[0])+38470*int32(p[1])+7471*int32(p[2])-128<<16) * 0x1p-16
	}
}

func chromaOf(blue, red []float32, upper, lower []byte) {
	for x := range blue {
		p, q := upper[6*x:6*x+6:6*x+6], lower[6*x:6*x+6:6*x+6]
		r := int32(p[0]) + int32(p[3]) + int32(q[0]) + int32(q[3])
		g := int32(p[1]) + int32(p[4]) + int32(q[1]) + int32(q[4])
		b := int32(p[2]) + int32(p[5]) + int32(q[2]) + int32(q[5])
		blue[x], red[x] = float32(32768*b-11056*r-21712*g)*0x1p-18, float32(32768*r-27440*g-5328*b)*0x1p-18
	}
}

func (s *bandWriter) writeBlock(transformed *block, c *coding, previous *int32) {
	var values [blockSize]int32
	var nonzero uint64 // a bit for each
	for k := blockSize - 1; k >= 0; k-- {
		values[k] = rounded(float32(transformed[zigzag[k]%blockSize] * c.scales[k]))
		nonzero = 2*nonzero + uint64(uint32(values[k]|-values[k])>>31)
	}
	values[0], *previous = values[0]-*previous, values[0]
	if len(s.data) < s.length+2*mostBytesInBlock {
		s.data = append(s.data, make([]byte, s.length+2*mostBytesInBlock)...)
	}
	data, length, pending, filled := (*[mostBytesInBlock]byte)(s.data[s.length:]), uint8(0), s.pending, s.filled
	put := func(entry, value uint64) {
		pending, filled = pending<<(entry&63)|entry>>8|value, filled+entry&63
		binary.BigEndian.PutUint64(data[length:], pending<<(-filled&63))
		length, filled = length+uint8(filled/8), filled%8
	}
	size, value := sized(values[0])
	put(c.dc[size], value)
	last := 0
	for nonzero &^= 1; nonzero != 0; nonzero &= nonzero - 1 {
		k := bits.TrailingZeros64(nonzero)
		for ; k-last > 16; last += 16 {
			put(c.ac[sixteenZeros], 0)
		}
		size, value = sized(values[k%blockSize])
		put(c.ac[uint8(k-last-1)<<4|size], value)
		last = k
	}
	if last < blockSize-1 {
		put(c.ac[endOfBlock], 0)
	}
	s.length, s.pending, s.filled = s.length+int(length), pending, filled
}

// sized returns how many bits a value takes, and those. A negative one has the complement of its magnitude's.
func sized(value int32) (size uint8, stored uint64) {
	sign := value >> 31
	size = uint8(bits.Len32(uint32((value + sign) ^ sign)))
	return size, uint64(uint32(value+sign) & (1<<(size&31) - 1))
}
