package exr

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/blazar-lang/blazar/internal/array/datafile"
)

// Signature starts every file.
const Signature = "\x76\x2f\x31\x01"

// The types of a channel's samples.
const (
	uintSamples  = 0
	halfSamples  = 1
	floatSamples = 2
)

// Bits of the word after the signature.
const (
	deepFlag      = 0x800
	multiPartFlag = 0x1000
)

const (
	maxChannels  = 1024
	maxAttribute = 1 << 20
)

var order = binary.LittleEndian

type channel struct {
	name string
	kind int
}

// size returns the bytes in a sample.
func (c channel) size() int {
	if c.kind == halfSamples {
		return 2
	}
	return 4
}

// header describes the first part of a file. Tiles and groups of scan lines are both chunks here.
type header struct {
	channels                []channel
	compression             int
	top, rows, columns      int
	chunkRows, chunkColumns int
	tiled, multiPart        bool
	// table is the offset of the offsets of the chunks.
	table int64
}

func (h *header) pixelSize() (size int) {
	for _, c := range h.channels {
		size += c.size()
	}
	return size
}

func integer(data []byte, index int) int { return int(int32(order.Uint32(data[4*index:]))) }

// headerReader counts what it reads.
type headerReader struct {
	*bufio.Reader
	offset int64
}

func (r *headerReader) name() (string, error) {
	text, err := r.ReadSlice(0)
	if errors.Is(err, bufio.ErrBufferFull) {
		err = errors.New("its header is damaged")
	}
	r.offset += int64(len(text))
	return strings.TrimSuffix(string(text), "\x00"), err
}

// take returns the next bytes, or skips them if they are more than any attribute of interest has.
func (r *headerReader) take(size int) (data []byte, err error) {
	if r.offset += int64(size); size < 0 || size > maxAttribute {
		_, err = r.Discard(size)
		return nil, err
	}
	data = make([]byte, size)
	_, err = io.ReadFull(r, data)
	return data, err
}

// attributes reads the header of one part, and keeps what decoding needs.
func (r *headerReader) attributes() (values map[string][]byte, empty bool, err error) {
	values = map[string][]byte{}
	for empty = true; ; empty = false {
		name, err := r.name()
		if name == "" || err != nil {
			return values, empty, err
		}
		var data []byte
		if _, err = r.name(); err == nil { // its type
			data, err = r.take(4)
		}
		if err == nil {
			data, err = r.take(integer(data, 0))
		}
		if err != nil {
			return nil, false, err
		}
		if slices.Contains([]string{"channels", "compression", "dataWindow", "tiles", "type"}, name) {
			values[name] = data
		}
	}
}

func readHeader(in *io.SectionReader) (*header, error) {
	r := &headerReader{Reader: bufio.NewReader(io.NewSectionReader(in, 0, in.Size()))}
	start, err := r.take(8)
	if err != nil {
		return nil, err
	}
	if string(start[:4]) != Signature {
		return nil, errors.New("it is not an OpenEXR file")
	}
	flags := integer(start, 1)
	h := &header{multiPart: flags&multiPartFlag != 0}
	values, last, err := r.attributes()
	for h.multiPart && !last && err == nil {
		_, last, err = r.attributes()
	}
	if err != nil {
		return nil, err
	}
	window, tiles, kind := values["dataWindow"], values["tiles"], string(values["type"])
	switch {
	case flags&deepFlag != 0 && !h.multiPart, strings.HasPrefix(kind, "deep"):
		return nil, errors.New("deep images are not supported")
	case len(window) != 16 || len(values["compression"]) != 1:
		return nil, errors.New("its header lacks a data window or a compression")
	}
	if h.compression = int(values["compression"][0]); h.compression >= len(codecs) {
		return nil, fmt.Errorf("compression %d is not supported; save it with ZIP or PIZ", h.compression)
	}
	h.table, h.top = r.offset, integer(window, 1)
	h.rows, h.columns = integer(window, 3)-h.top+1, integer(window, 2)-integer(window, 0)+1
	h.chunkRows, h.chunkColumns = codecs[h.compression].rows, h.columns
	if h.tiled = len(tiles) >= 8 && kind != "scanlineimage"; h.tiled {
		if h.chunkRows, h.chunkColumns = integer(tiles, 1), integer(tiles, 0); h.chunkRows <= 0 || h.chunkColumns <= 0 {
			return nil, errors.New("its tiles have no pixels")
		}
	}
	h.channels, err = parseChannels(string(values["channels"]))
	return h, err
}

func parseChannels(list string) (channels []channel, err error) {
	for {
		name, rest, _ := strings.Cut(list, "\x00")
		switch {
		case name == "":
			return channels, nil
		case len(rest) < 16:
			return nil, datafile.ErrCutShort
		case len(channels) == maxChannels:
			return nil, fmt.Errorf("it has more than %d channels", maxChannels)
		}
		fields := []byte(rest[:16])
		if kind := integer(fields, 0); kind < uintSamples || kind > floatSamples {
			return nil, fmt.Errorf("channel %q has an unknown type", name)
		}
		if integer(fields, 2) != 1 || integer(fields, 3) != 1 {
			return nil, fmt.Errorf("channel %q is subsampled, which is not supported; save it as RGB", name)
		}
		channels, list = append(channels, channel{name, integer(fields, 0)}), rest[16:]
	}
}

// selection returns the channels that make the image: colour or else luminance, with alpha, of the first layer
// that has them. Failing that, it is all channels.
func (h *header) selection() []int {
	places, layers, all := map[string]int{}, []string{""}, []int(nil)
	for i, c := range h.channels {
		places[c.name], all = i, append(all, i)
		layers = append(layers, c.name[:strings.LastIndexByte(c.name, '.')+1])
	}
	for _, layer := range slices.Compact(layers) {
		for _, names := range []string{"RGBA", "RGB", "YYYA", "Y"} {
			var found []int
			for _, name := range names {
				if place, ok := places[layer+string(name)]; ok {
					found = append(found, place)
				}
			}
			if len(found) == len(names) {
				return found
			}
		}
	}
	return all
}
