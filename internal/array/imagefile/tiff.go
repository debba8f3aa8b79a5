package imagefile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/hhrutter/tiff"

	"github.com/blazar-lang/blazar/internal/array"
)

// ReadPages returns the given pages of a TIFF file, counted from 0, or all of them if pages is nil.
func ReadPages(path string, elem array.Elem, pages []int) ([]*array.Array, error) {
	data, err := readFile(path)
	if err != nil {
		return nil, fileError("read", path, err)
	}
	images, err := decodePages(data, elem, pages)
	return images, fileError("read", path, err)
}

func decodePages(data []byte, elem array.Elem, pages []int) ([]*array.Array, error) {
	offsets, err := pageOffsets(data)
	if err != nil {
		return nil, err
	}
	if pages == nil {
		for page := range offsets {
			pages = append(pages, page)
		}
	}
	images := make([]*array.Array, len(pages))
	for i, page := range pages {
		if page < 0 || page >= len(offsets) {
			return nil, fmt.Errorf("page %d is outside 0..%d", page, len(offsets)-1)
		}
		if images[i], err = decodePage(data, offsets[page], elem); err != nil {
			return nil, fmt.Errorf("page %d: %w", page, err)
		}
	}
	return images, nil
}

func decodePage(data []byte, offset int64, elem array.Elem) (*array.Array, error) {
	config, err := tiff.DecodeConfigAt(bytes.NewReader(data), offset)
	if err != nil {
		return nil, err
	}
	if err := checkSize(config.Height, config.Width); err != nil {
		return nil, err
	}
	if err := checkLayout(data, offset); err != nil {
		return nil, err
	}
	picture, err := tiff.DecodeAt(bytes.NewReader(data), offset)
	if err != nil {
		return nil, err
	}
	return samplesOf(picture).toArray(elem)
}

// A page's directory is a 16-bit count, that many entries, and the offset of the next page's. An
// entry is a 16-bit tag, a 16-bit type, a 32-bit count and the value.
const entrySize = 12

// tiffOrder returns the byte order of a TIFF file, and nil for any other.
func tiffOrder(data []byte) binary.ByteOrder {
	switch {
	case bytes.HasPrefix(data, []byte("II*\x00")):
		return binary.LittleEndian
	case bytes.HasPrefix(data, []byte("MM\x00*")):
		return binary.BigEndian
	default:
		return nil
	}
}

// checkLayout refuses what the decoder would misread without a word. The decoder has accepted the directory.
func checkLayout(data []byte, offset int64) error {
	const separatePlanes = 2
	order, tags := tiffOrder(data), map[uint16]uint16{}
	for entry := range slices.Chunk(data[offset+2:][:entrySize*int(order.Uint16(data[offset:]))], entrySize) {
		tags[order.Uint16(entry)] = order.Uint16(entry[8:])
	}
	switch {
	case tags[samplesPerPixel] == 2:
		return errors.New("TIFF with grey and alpha is not supported; save it as PNG")
	case tags[samplesPerPixel] > 1 && tags[planarConfiguration] == separatePlanes:
		return errors.New("TIFF with a separate plane for each channel is not supported; save it interleaved")
	}
	return nil
}

func pageOffsets(data []byte) ([]int64, error) {
	order := tiffOrder(data)
	if order == nil {
		return nil, errors.New("it is not a TIFF file")
	}
	var offsets []int64
	seen := map[int]bool{}
	for link := 4; link+4 <= len(data); {
		offset := int(order.Uint32(data[link:]))
		if offset == 0 {
			return offsets, nil
		}
		if seen[offset] {
			return nil, errors.New("its pages form a loop")
		}
		if offset+2 > len(data) {
			break
		}
		seen[offset] = true
		offsets = append(offsets, int64(offset))
		link = offset + 2 + entrySize*int(order.Uint16(data[offset:]))
	}
	return nil, io.ErrUnexpectedEOF
}
