package tiff

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/blazar-lang/blazar/internal/array/datafile"
)

// The tags that are read or written.
const (
	newSubfileType      = 254
	imageWidth          = 256
	imageLength         = 257
	bitsPerSample       = 258
	compression         = 259
	photometric         = 262
	fillOrder           = 266
	imageDescription    = 270
	stripOffsets        = 273
	orientation         = 274
	samplesPerPixel     = 277
	rowsPerStrip        = 278
	stripByteCounts     = 279
	planarConfiguration = 284
	predictor           = 317
	colorMap            = 320
	tileWidth           = 322
	tileLength          = 323
	tileOffsets         = 324
	tileByteCounts      = 325
	extraSamples        = 338
	sampleFormat        = 339
	jpegTables          = 347
	imageDepth          = 32997
)

// The types of a field's values.
const (
	ascii = 2
	short = 3
	long  = 4
	long8 = 16
)

// typeSizes has the types that hold whole numbers or text. No field that is read has another.
var typeSizes = [...]int{1: 1, ascii: 1, short: 2, long: 4, 6: 1, 7: 1, 8: 2, 9: 4, 13: 4, long8: 8, 17: 8, 18: 8}

// dialect is what tells classic TIFF from BigTIFF: the bytes of an offset, and of a directory's count of fields.
type dialect struct{ word, count int }

var classic, big = dialect{4, 2}, dialect{8, 8}

// fieldSize is that of a 16-bit tag, a 16-bit type, a count, and the values or else their offset.
func (d dialect) fieldSize() int { return 4 + 2*d.word }

// container reads the structure of a file.
type container struct {
	in *io.SectionReader
	dialect
	bigEndian bool
}

// Signatures returns the ways in which a file can start.
func Signatures() []string { return []string{"II*\x00", "MM\x00*", "II+\x00", "MM\x00+"} }

// openContainer also returns the offset of the first directory.
func openContainer(in *io.SectionReader) (c container, first int64, err error) {
	signature, err := datafile.Bytes(in, 0, 4)
	if err != nil {
		return c, 0, err
	}
	kind := slices.Index(Signatures(), string(signature))
	if kind < 0 {
		return c, 0, errors.New("it is not a TIFF file")
	}
	c = container{in, []dialect{classic, big}[kind/2], kind%2 == 1}
	link, err := datafile.Bytes(in, int64(c.word), int64(c.word))
	return c, c.number(link), err
}

// number decodes up to eight bytes. It saturates where sums of its results cannot overflow.
func (c container) number(data []byte) int64 {
	var padded [8]byte
	if copy(padded[:], data); c.bigEndian {
		slices.Reverse(padded[:len(data)])
	}
	return int64(min(binary.LittleEndian.Uint64(padded[:]), math.MaxInt64>>8))
}

// directory is the fields of a page. The first failure to read one is kept in err, and defaults stand in.
type directory struct {
	container
	offset, next int64
	fields       []byte
	err          error
}

func (c container) directory(offset int64) (*directory, error) {
	head, err := datafile.Bytes(c.in, offset, int64(c.count))
	if err != nil {
		return nil, err
	}
	count := c.number(head)
	if count == 0 || count > math.MaxUint16 {
		return nil, fmt.Errorf("a directory claims %d fields", count)
	}
	size := count * int64(c.fieldSize())
	data, err := datafile.Bytes(c.in, offset+int64(c.count), size+int64(c.word))
	if err != nil {
		return nil, err
	}
	return &directory{container: c, offset: offset, next: c.number(data[size:]), fields: data[:size]}, nil
}

// raw returns the bytes of up to limit values of a field, and the size of each. A missing field has none.
func (d *directory) raw(tag, limit int) (data []byte, size int) {
	for field := range slices.Chunk(d.fields, d.fieldSize()) {
		if d.number(field[:2]) != int64(tag) || d.err != nil {
			continue
		}
		kind, count, value := int(d.number(field[2:4])), d.number(field[4:4+d.word]), field[4+d.word:]
		if kind >= len(typeSizes) || typeSizes[kind] == 0 {
			d.err = fmt.Errorf("field %d has the wrong type", tag)
			break
		}
		size = typeSizes[kind]
		wanted := min(count, int64(limit)) * int64(size)
		if count*int64(size) <= int64(d.word) {
			return value[:wanted], size
		}
		data, d.err = datafile.Bytes(d.in, d.number(value), wanted)
		return data, size
	}
	return nil, 1
}

// list returns up to limit values of a field.
func (d *directory) list(tag, limit int) []int64 {
	data, size := d.raw(tag, limit)
	values := make([]int64, len(data)/size)
	for i := range values {
		values[i] = d.number(data[i*size:][:size])
	}
	return values
}

// get returns the first value of a field.
func (d *directory) get(tag, otherwise int) int {
	if values := d.list(tag, 1); len(values) > 0 {
		return int(values[0])
	}
	return otherwise
}

// maxText is how much of a description or of JPEG tables is read.
const maxText = 64 << 20

func (d *directory) text(tag int) string {
	data, _ := d.raw(tag, maxText)
	return string(bytes.TrimRight(data, "\x00"))
}

// Orientation returns the orientation in a block of Exif data, which has the structure of a TIFF file, or else 0.
func Orientation(exif []byte) int {
	c, first, err := openContainer(io.NewSectionReader(bytes.NewReader(exif), 0, int64(len(exif))))
	if err != nil {
		return 0
	}
	d, err := c.directory(first)
	if err != nil {
		return 0
	}
	return d.get(orientation, 0)
}
