package tiff

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/blazar-lang/blazar/internal/array"
)

// Destination takes a file in order, but for its header, which comes last.
type Destination interface {
	io.Writer
	io.WriterAt
}

// Writer writes pages as they come, and their directories at the end. By then it knows whether the file must be a
// BigTIFF, and the pixels lie in a row, as ImageJ needs.
type Writer struct {
	out   Destination
	size  int64
	pages []written
	// classicLimit is the size of the largest file that is not a BigTIFF.
	classicLimit int64
}

type written struct {
	layout
	offset int64
}

type layout struct {
	rows, columns, channels int
	elem                    array.Elem
}

const headerSize = 16

// NewWriter starts a file.
func NewWriter(out Destination) *Writer { return &Writer{out: out, classicLimit: math.MaxUint32} }

func (w *Writer) write(data []byte) error {
	n, err := w.out.Write(data)
	w.size += int64(n)
	return err
}

// Add writes an image with the type of its samples. Three channels are RGB, and four RGB with alpha.
func (w *Writer) Add(pixels *array.Array) error {
	switch {
	case pixels.Len() == 0 || len(pixels.Shape()) > 3 || pixels.Extent(2) > math.MaxUint16:
		return fmt.Errorf("an array of size %s cannot be a page", array.FormatShape(pixels.Shape()))
	case len(w.pages) == MaxPages:
		return fmt.Errorf("a file has at most %d pages", MaxPages)
	case w.size == 0:
		if err := w.write(make([]byte, headerSize)); err != nil {
			return err
		}
	}
	w.pages = append(w.pages, written{layout{pixels.Extent(0), pixels.Extent(1), pixels.Extent(2), pixels.Elem()}, w.size})
	return w.write(array.Read[uint8](pixels))
}

// Finish completes the file.
func (w *Writer) Finish() error {
	if len(w.pages) == 0 {
		return errors.New("a TIFF file needs a page at least")
	}
	start := w.size + w.size%2 // offsets are even
	header := binary.LittleEndian.AppendUint32([]byte("II*\x00"), uint32(start))
	directories := w.directories(classic, start)
	if start+int64(len(directories)) > w.classicLimit {
		header = binary.LittleEndian.AppendUint64([]byte("II+\x00\x08\x00\x00\x00"), uint64(start))
		directories = w.directories(big, start)
	}
	if err := w.write(append(make([]byte, w.size%2), directories...)); err != nil {
		return err
	}
	_, err := w.out.WriteAt(header, 0)
	return err
}

// description marks a stack of equal pages, of a type that ImageJ has, as one of its own.
func (w *Writer) description() string {
	first := w.pages[0].layout
	known := first.channels == 1 && slices.Contains([]array.Elem{array.Uint8, array.Uint16, array.Float32}, first.elem) ||
		first.channels == 3 && first.elem == array.Uint8
	if len(w.pages) == 1 || !known || slices.ContainsFunc(w.pages, func(p written) bool { return p.layout != first }) {
		return ""
	}
	return fmt.Sprintf("ImageJ=1.11a\nimages=%d\nslices=%[1]d\n\x00", len(w.pages))
}

type field struct {
	tag, kind int
	values    []byte
}

func appendNumber(data []byte, size int, n int64) []byte {
	return binary.LittleEndian.AppendUint64(data, uint64(n))[:len(data)+size]
}

func repeated(tag, kind int, n int64, count int) field {
	return field{tag, kind, slices.Repeat(appendNumber(nil, typeSizes[kind], n), count)}
}

// fields lists a page's fields in the order of their tags. Those without values are to be left out.
func (p written) fields(d dialect, description string) []field {
	colours, extra, kindOfExtra, wide := blackIsZero, p.channels-1, 0, long
	if p.channels == 3 || p.channels == 4 {
		colours, extra, kindOfExtra = rgb, p.channels-3, separateAlpha
	}
	if d == big {
		wide = long8
	}
	return []field{
		repeated(imageWidth, long, int64(p.columns), 1),
		repeated(imageLength, long, int64(p.rows), 1),
		repeated(bitsPerSample, short, int64(8*p.elem.Size()), p.channels),
		repeated(compression, short, uncompressed, 1),
		repeated(photometric, short, int64(colours), 1),
		{imageDescription, ascii, []byte(description)},
		repeated(stripOffsets, wide, p.offset, 1),
		repeated(samplesPerPixel, short, int64(p.channels), 1),
		repeated(rowsPerStrip, long, int64(p.rows), 1),
		repeated(stripByteCounts, wide, int64(p.rows*p.columns*p.channels*p.elem.Size()), 1),
		repeated(planarConfiguration, short, 1, 1),
		repeated(extraSamples, short, int64(kindOfExtra), extra),
		repeated(sampleFormat, short, int64(formatOf(p.elem)), p.channels),
	}
}

// directories returns all that follows the pixels, for the offset start.
func (w *Writer) directories(d dialect, start int64) (data []byte) {
	description := w.description()
	for i, p := range w.pages {
		fields := slices.DeleteFunc(p.fields(d, description), func(f field) bool { return len(f.values) == 0 })
		data, description = appendDirectory(data, d, start, fields, i == len(w.pages)-1), ""
	}
	return data
}

// appendDirectory puts the values that do not fit in their fields right behind them.
func appendDirectory(data []byte, d dialect, start int64, fields []field, last bool) []byte {
	var outside []byte
	end := start + int64(len(data)+d.count+len(fields)*d.fieldSize()+d.word)
	data = appendNumber(data, d.count, int64(len(fields)))
	for _, f := range fields {
		data = appendNumber(appendNumber(data, 2, int64(f.tag)), 2, int64(f.kind))
		data = appendNumber(data, d.word, int64(len(f.values)/typeSizes[f.kind]))
		if len(f.values) <= d.word {
			data = append(append(data, f.values...), make([]byte, d.word-len(f.values))...)
		} else {
			data = appendNumber(data, d.word, end+int64(len(outside)))
			outside = append(append(outside, f.values...), make([]byte, len(f.values)%2)...)
		}
	}
	next := end + int64(len(outside))
	if last {
		next = 0
	}
	return append(appendNumber(data, d.word, next), outside...)
}
