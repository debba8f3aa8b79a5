package exr

import (
	"bytes"
	"cmp"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/klauspost/compress/zlib"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/array/cores"
	"github.com/blazar-lang/blazar/internal/array/datafile"
)

// channelNames is by the number of channels. A file has them in alphabetical order, the reverse of an image's.
var channelNames = [...]string{1: "Y", 3: "BGR", 4: "ABGR"}

func appendIntegers(data []byte, integers ...int) []byte {
	for _, n := range integers {
		data = order.AppendUint32(data, uint32(n))
	}
	return data
}

func encodeHeader(rows, columns, channels int) []byte {
	const version, increasingY = 2, 0
	var list []byte
	for name := range strings.SplitSeq(channelNames[channels], "") {
		list = appendIntegers(append(list, name+"\x00"...), floatSamples, 0, 1, 1)
	}
	window, one := appendIntegers(nil, 0, 0, columns-1, rows-1), order.AppendUint32(nil, math.Float32bits(1))
	data := appendIntegers([]byte(Signature), version)
	for _, attribute := range []struct {
		name, kind string
		value      []byte
	}{
		{"channels", "chlist", append(list, 0)},
		{"compression", "compression", []byte{zip}},
		{"dataWindow", "box2i", window},
		{"displayWindow", "box2i", window},
		{"lineOrder", "lineOrder", []byte{increasingY}},
		{"pixelAspectRatio", "float", one},
		{"screenWindowCenter", "v2f", make([]byte, 8)},
		{"screenWindowWidth", "float", one},
	} {
		data = append(data, attribute.name+"\x00"+attribute.kind+"\x00"...)
		data = append(appendIntegers(data, len(attribute.value)), attribute.value...)
	}
	return append(data, 0)
}

type encoder struct {
	plain, shuffled []byte
	compressed      bytes.Buffer
	deflater        *zlib.Writer
}

var encoders cores.Pool[encoder]

// chunk returns some whole rows of pixels as a file has them.
func (e *encoder) chunk(pixels []byte, top, columns, channels int) (_ []byte, err error) {
	plain, shuffled := cores.Resize(&e.plain, len(pixels)), cores.Resize(&e.shuffled, len(pixels))
	for line := range len(pixels) / (4 * columns) {
		y, channel := line/channels, channels-1-line%channels
		datafile.Gather(plain[4*line*columns:], 4, pixels, 4*(y*columns*channels+channel), 4*channels, columns, 4)
	}
	shuffle(shuffled, plain)
	if e.deflater == nil {
		if e.deflater, err = zlib.NewWriterLevel(nil, zlib.BestSpeed); err != nil {
			return nil, err
		}
	}
	e.compressed.Reset()
	e.deflater.Reset(&e.compressed)
	_, err = e.deflater.Write(shuffled)
	if err = cmp.Or(err, e.deflater.Close()); e.compressed.Len() < len(plain) {
		plain = e.compressed.Bytes()
	}
	return append(appendIntegers(nil, top, len(plain)), plain...), err
}

// Encode writes a Float32 image of 1, 3 or 4 channels.
func Encode(w io.Writer, pixels *array.Array) error {
	rows, columns, channels, data := pixels.Extent(0), pixels.Extent(1), pixels.Extent(2), array.Read[uint8](pixels)
	if err := array.Reserve(len(data)); err != nil {
		return err
	}
	chunks, size := make([][]byte, (rows+zipRows-1)/zipRows), zipRows*columns*channels*4
	err := cores.EachFrom(&encoders, len(chunks), func(e *encoder, i int) (err error) {
		chunks[i], err = e.chunk(data[i*size:min(len(data), (i+1)*size)], i*zipRows, columns, channels)
		return err
	})
	if err != nil {
		return err
	}
	head := encodeHeader(rows, columns, channels)
	offset := len(head) + 8*len(chunks)
	for _, chunk := range chunks {
		head, offset = order.AppendUint64(head, uint64(offset)), offset+len(chunk)
	}
	return datafile.WriteAll(w, slices.Insert(chunks, 0, head))
}
