// Package pnm reads and writes the Netpbm formats: PBM, PGM and PPM as text or binary, PAM, and PFM for floats.
//
// Samples keep their numbers, but a maximum below 255 is stretched to it. Of several images in a file the first is
// read. PAM, and the text forms, are not written.
package pnm

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/array/datafile"
	"github.com/blazar-lang/blazar/internal/array/imagefile/raster"
)

// Signatures returns the ways in which a file can start.
func Signatures() []string { return []string{"P1", "P2", "P3", "P4", "P5", "P6", "P7", "Pf", "PF"} }

// scanner reads words. Its first failure is kept in err.
type scanner struct {
	rest []byte
	err  error
}

func isSpace(b byte) bool { return b == ' ' || b >= '\t' && b <= '\r' }

// skip passes over white space and comments.
func (s *scanner) skip() {
	for inComment := false; len(s.rest) > 0; s.rest = s.rest[1:] {
		b := s.rest[0]
		if inComment = b == '#' || inComment && b != '\n' && b != '\r'; !inComment && !isSpace(b) {
			return
		}
	}
	if s.err == nil {
		s.err = datafile.ErrCutShort
	}
}

func (s *scanner) word(limit int) []byte {
	s.skip()
	n := 0
	for n < min(len(s.rest), limit) && !isSpace(s.rest[n]) && s.rest[n] != '#' {
		n++
	}
	word := s.rest[:n]
	s.rest = s.rest[n:]
	return word
}

const maxWord = 64

func (s *scanner) number(digits, highest int) int {
	word := s.word(digits)
	n, err := strconv.Atoi(string(word))
	if s.err == nil && (err != nil || n < 0 || n > highest) {
		s.err = fmt.Errorf("%q is not a number from 0 to %d", word, highest)
	}
	return n
}

type header struct {
	kind                         byte
	rows, columns, channels, top int
	// scale is negative if floats are little-endian.
	scale float64
}

func (h header) isText() bool   { return h.kind <= '3' }
func (h header) isBitmap() bool { return h.kind == '1' || h.kind == '4' }
func (h header) isFloat() bool  { return h.kind == 'f' || h.kind == 'F' }

func (s *scanner) header() (header, error) {
	signature := string(s.word(2))
	if !slices.Contains(Signatures(), signature) {
		return header{}, errors.New("it is not a PNM file")
	}
	h := header{kind: signature[1], channels: 1, top: 1}
	if h.kind == '3' || h.kind == '6' || h.kind == 'F' {
		h.channels = 3
	}
	if h.kind == '7' {
		fields := map[string]*int{"WIDTH": &h.columns, "HEIGHT": &h.rows, "DEPTH": &h.channels, "MAXVAL": &h.top}
		for word := ""; word != "ENDHDR" && s.err == nil; word = string(s.word(maxWord)) {
			if field := fields[word]; field != nil {
				*field = s.number(maxWord, math.MaxInt)
			}
		}
	} else {
		h.columns = s.number(maxWord, math.MaxInt)
		h.rows = s.number(maxWord, math.MaxInt)
		if h.isFloat() {
			h.scale, _ = strconv.ParseFloat(string(s.word(maxWord)), 64) // 0 is refused below
		} else if !h.isBitmap() {
			h.top = s.number(maxWord, math.MaxInt)
		}
	}
	if s.err == nil && (h.top == 0 || h.top > math.MaxUint16 || h.isFloat() && h.scale == 0) {
		s.err = errors.New("its header has no valid maximum")
	}
	return h, s.err
}

// Decode returns the image in a file.
func Decode(data []byte) (*array.Array, error) {
	s := &scanner{rest: data}
	h, err := s.header()
	if err != nil {
		return nil, err
	}
	elem := array.Uint8
	if h.isFloat() {
		elem = array.Float32
	} else if h.top > math.MaxUint8 {
		elem = array.Uint16
	}
	bytesEach := float64(elem.Size())
	if h.kind == '4' {
		bytesEach = 1.0 / 8
	}
	if err := raster.CheckClaim(int64(len(data)), bytesEach, h.rows, h.columns, h.channels); err != nil {
		return nil, err
	}
	pixels, samples, err := raster.New(elem, h.rows, h.columns, h.channels)
	if err != nil {
		return nil, err
	}
	if h.isText() {
		s.readText(h, samples, elem.Size())
	} else {
		s.readBinary(h, samples, elem.Size())
	}
	switch {
	case s.err != nil:
		return nil, s.err
	case h.isFloat():
		return raster.Orient(pixels, raster.BottomUp)
	case h.top < math.MaxUint8:
		for i, x := range samples {
			if h.isBitmap() { // 1 is black
				x ^= 1
			}
			samples[i] = byte(min((int(x)*255+h.top/2)/h.top, 255))
		}
	}
	if h.channels == 2 {
		return raster.Channels(pixels, 0, 0, 0, 1)
	}
	return pixels, nil
}

func (s *scanner) readText(h header, samples []byte, size int) {
	digits := maxWord
	if h.isBitmap() { // its digits need no space between them
		digits = 1
	}
	for i := 0; i < len(samples) && s.err == nil; i += size {
		n := s.number(digits, h.top)
		samples[i+size-1], samples[i] = byte(n>>8), byte(n)
	}
}

func (s *scanner) readBinary(h header, samples []byte, size int) {
	needed, rowBytes := len(samples), (h.columns+7)/8
	if h.isBitmap() {
		needed = h.rows * rowBytes
	}
	if len(s.rest) <= needed {
		s.err = datafile.ErrCutShort
		return
	}
	// One byte ends the header, or two if it was written with Windows line ends.
	data := s.rest[1:]
	if len(data) == needed+1 && bytes.HasPrefix(s.rest, []byte("\r\n")) {
		data = data[1:]
	}
	if h.isBitmap() {
		for i := range samples {
			y, x := i/h.columns, i%h.columns
			samples[i] = data[y*rowBytes+x/8] >> (7 - x%8) & 1
		}
	} else if copy(samples, data); h.scale >= 0 {
		datafile.Swap(samples, size)
	}
}

// Encode writes an image of one or three channels: Uint8 and Uint16 as PGM or PPM, and Float32 as PFM.
func Encode(w io.Writer, pixels *array.Array) (err error) {
	signatures, top := [2]string{"P5", "P6"}, "255"
	switch pixels.Elem() {
	case array.Uint16:
		top = "65535"
		if pixels, err = pixels.Copy(); err == nil {
			datafile.Swap(array.Write[uint8](pixels), 2)
		}
	case array.Float32:
		signatures, top = [2]string{"Pf", "PF"}, "-1.0"
		pixels, err = raster.Orient(pixels, raster.BottomUp)
	}
	if err == nil {
		_, err = fmt.Fprintf(w, "%s\n%d %d\n%s\n", signatures[pixels.Extent(2)/3], pixels.Extent(1), pixels.Extent(0), top)
	}
	if err == nil {
		_, err = w.Write(array.Read[uint8](pixels))
	}
	return err
}
