package imagefile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"image/png"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/array/cores"
	"github.com/blazar-lang/blazar/internal/array/datafile"
	"github.com/blazar-lang/blazar/internal/array/imagefile/raster"
)

const pngSignature = "\x89PNG\r\n\x1a\n"

// pngChannels is by colour type. A palette has none.
var pngChannels = [256]int{0: 1, 2: 3, 4: 2, 6: 4}

// What a row's bytes are the differences from.
const (
	filterNone = iota
	filterLeft
	filterAbove
	filterAverage
	filterPaeth
)

// pngChunks returns the data of the first chunk, which is the header, and that of the pixels. transparent says
// whether a chunk makes some colours so.
func pngChunks(data []byte) (header []byte, pixels [][]byte, transparent bool, err error) {
	const overhead = 12 // length, name and checksum
	for rest := data[len(pngSignature):]; ; {
		if len(rest) < overhead || int(binary.BigEndian.Uint32(rest)) > len(rest)-overhead {
			return nil, nil, false, datafile.ErrCutShort
		}
		end := 8 + int(binary.BigEndian.Uint32(rest))
		if crc32.ChecksumIEEE(rest[4:end]) != binary.BigEndian.Uint32(rest[end:]) {
			return nil, nil, false, errors.New("a checksum is wrong")
		}
		switch name := string(rest[4:8]); {
		case header == nil && (name != "IHDR" || end != 8+13):
			return nil, nil, false, errors.New("its header is missing")
		case header == nil:
			header = rest[8:end]
		case name == "IDAT":
			pixels = append(pixels, rest[8:end])
		case name == "tRNS":
			transparent = true
		case name == "IEND":
			return header, pixels, transparent, nil
		}
		rest = rest[end+4:]
	}
}

// decodePNG reads plain 8-bit and 16-bit files itself, several times as fast as image/png, which gets all others.
func decodePNG(data []byte) (*array.Array, error) {
	header, compressed, transparent, err := pngChunks(data)
	if err != nil {
		return nil, err
	}
	columns, rows := int(binary.BigEndian.Uint32(header)), int(binary.BigEndian.Uint32(header[4:]))
	elem, channels := map[byte]array.Elem{8: array.Uint8, 16: array.Uint16}[header[8]], pngChannels[header[9]]
	bytesEach := float64(header[8]) / 8 / datafile.DeflateRatio
	if isInterlaced := string(header[10:]) != "\x00\x00\x00"; elem == 0 || channels == 0 || transparent || isInterlaced {
		picture, err := library{png.DecodeConfig, png.Decode}.picture(data, bytesEach)
		if err != nil {
			return nil, err
		}
		return raster.FromPicture(picture)
	}
	if err := raster.CheckClaim(int64(len(data)), bytesEach, rows, columns, channels); err != nil {
		return nil, err
	}
	pixels, samples, err := raster.New(elem, rows, columns, channels)
	if err != nil {
		return nil, err
	}
	if err := readRows(samples, compressed, rows, channels, elem.Size()); err != nil {
		return nil, err
	}
	if channels == 2 {
		return raster.Channels(pixels, 0, 0, 0, 1)
	}
	return pixels, nil
}

var inflaters cores.Pool[datafile.Inflater]

// readRows inflates on one thread, while another follows it and undoes the filters.
func readRows(samples []byte, chunks [][]byte, rows, channels, size int) error {
	width := len(samples) / rows
	storage, err := array.AllocateUninitialised(rows * (1 + width))
	if err != nil {
		return err
	}
	filtered, ready := storage.Acquire(array.ForOverwrite), make(chan int, 64)
	go func() {
		defer close(ready)
		inflater := inflaters.Get()
		defer inflaters.Put(inflater)
		// The chunks' checksums have been tested, so that of the whole is not needed.
		inflater.Progress = func(done int) { ready <- done / (1 + width) }
		err = inflater.Inflate(filtered, bytes.Join(chunks, nil))
	}()
	y, above, isSound := 0, make([]byte, width), true
	for end := range ready {
		for ; y < end; y++ {
			line, row := filtered[y*(1+width):], samples[y*width:][:width]
			copy(row, line[1:])
			unfilter(row, above, line[0], channels*size)
			datafile.Swap(above, size)
			above, isSound = row, isSound && line[0] <= filterPaeth
		}
	}
	if datafile.Swap(above, size); !isSound {
		return datafile.ErrDamaged
	}
	return err
}

func unfilter(row, above []byte, filter byte, pixel int) {
	above = above[:len(row)]
	switch filter {
	case filterAbove:
		for i, b := range above {
			row[i] += b
		}
	case filterLeft:
		for c := range pixel {
			for i, left := c, byte(0); i < len(row); i += pixel {
				left += row[i]
				row[i] = left
			}
		}
	case filterAverage:
		for c := range pixel {
			for i, left := c, byte(0); i < len(row); i += pixel {
				left = row[i] + byte((uint(left)+uint(above[i]))/2)
				row[i] = left
			}
		}
	case filterPaeth:
		for i := range pixel {
			row[i] += above[i]
		}
		for i := pixel; i < len(row); i++ {
			row[i] += paeth(row[i-pixel], above[i], above[i-pixel])
		}
	}
}

// paeth returns the neighbour that is nearest to left + above - corner. In this form it compiles without branches.
func paeth(left, above, corner byte) byte {
	a, b, c := int(left), int(above), int(corner)
	low, high, threshold := min(a, b), max(a, b), 3*c-a-b
	nearest := c
	if high <= threshold {
		nearest = low
	}
	if threshold <= low {
		nearest = high
	}
	return byte(nearest)
}
