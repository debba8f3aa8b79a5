package tiff

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/klauspost/compress/zstd"
	"golang.org/x/image/ccitt"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/array/datafile"
	jpegdata "github.com/blazar-lang/blazar/internal/array/imagefile/jpeg"
)

// The values of compression.
const (
	uncompressed = 1
	faxRLE       = 2
	fax3         = 3
	fax4         = 4
	lzw          = 5
	oldJPEG      = 6
	jpeg         = 7
	deflate      = 8
	packBits     = 32773
	oldDeflate   = 32946
	zstandard    = 50000
)

type codec struct {
	// decode fills to. The data may go on, as that of a tile does below the page's edge.
	decode func(p *page, s *scratch, to, from []byte) error
	// ratio is the most bytes that one expands to.
	ratio    float64
	predicts bool
}

var codecs = map[int]codec{
	uncompressed: {ratio: 1},
	faxRLE:       {ratio: 1 << 14},
	fax3:         {decodeFax, 1 << 14, false},
	fax4:         {decodeFax, 1 << 14, false},
	lzw:          {decodeLZW, lzwCodes * 8 / 9, true},
	oldJPEG:      {ratio: 3 * jpegdata.Ratio},
	jpeg:         {decodeJPEG, 3 * jpegdata.Ratio, false},
	deflate:      {decodeDeflate, datafile.DeflateRatio, true},
	packBits:     {decodePackBits, 64, false},
	oldDeflate:   {decodeDeflate, datafile.DeflateRatio, true},
	zstandard:    {decodeZstandard, 1 << 15, true},
}

func decodeDeflate(_ *page, s *scratch, to, from []byte) error { return s.Inflate(to, from) }

func decodeFax(p *page, _ *scratch, to, from []byte) error {
	kind := ccitt.Group4
	if p.compression == fax3 {
		kind = ccitt.Group3
	}
	if p.bits*p.chunkChannels() != 1 {
		return errors.New("fax compression is for pixels of one bit")
	}
	rows := len(to) / p.rowBytes()
	if _, err := io.ReadFull(ccitt.NewReader(bytes.NewReader(from), ccitt.MSB, kind, p.chunkColumns, rows, &ccitt.Options{Invert: true}), to); err != nil {
		return fmt.Errorf("its fax data is damaged, or of a kind that is not supported: %w", err)
	}
	return nil
}

var zstandardDecoders sync.Pool

func decodeZstandard(_ *page, _ *scratch, to, from []byte) (err error) {
	decoder, _ := zstandardDecoders.Get().(*zstd.Decoder)
	if decoder == nil {
		const largestUsualWindow = 128 << 20
		if decoder, err = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(largestUsualWindow)); err != nil {
			return err
		}
	}
	defer zstandardDecoders.Put(decoder)
	if err = decoder.Reset(bytes.NewReader(from)); err == nil {
		_, err = io.ReadFull(decoder, to)
	}
	if err != nil {
		return datafile.ErrDamaged
	}
	return nil
}

func decodePackBits(_ *page, _ *scratch, to, from []byte) error {
	for len(to) > 0 {
		if len(from) < 2 {
			return datafile.ErrDamaged
		}
		switch n := int(int8(from[0])); {
		case n >= 0:
			n = copy(to, from[1:min(n+2, len(from))])
			to, from = to[n:], from[1+n:]
		case n == -128:
			from = from[1:]
		default:
			n = min(1-n, len(to))
			datafile.Gather(to, 1, from, 1, 0, n, 1)
			to, from = to[n:], from[2:]
		}
	}
	return nil
}

const lzwCodes = 4096

// decodeLZW keeps each string of the table as a place in the output, so that a code costs one copy.
// That is several times faster than the streaming decoder of x/image.
func decodeLZW(_ *page, _ *scratch, to, from []byte) error {
	const clearCode, endCode, firstCode = 256, 257, 258
	// The string of a code runs from its start to that of the next code, inclusive.
	var starts [lzwCodes + 1]int
	var window uint64
	var held, width uint = 0, 9
	for next, at := firstCode, 0; at < len(to); {
		if held < width {
			for ; held <= 56 && len(from) > 0; held += 8 {
				window, from = window<<8|uint64(from[0]), from[1:]
			}
			if held < width {
				return datafile.ErrDamaged
			}
		}
		held -= width
		code := int(window >> (held & 63) & (1<<(width&63) - 1))
		if code == clearCode {
			next, width = firstCode, 9
			continue
		}
		if code == endCode || code >= next {
			return datafile.ErrDamaged
		}
		if next <= lzwCodes {
			starts[next] = at
			if next++; next == 1<<width && width < 12 {
				width++
			}
		}
		if code < clearCode {
			to[at] = byte(code)
			at++
			continue
		}
		start, last := starts[code], starts[code+1]
		if last-start <= 16 && at+16 <= len(to) {
			*(*[16]byte)(to[at:]) = [16]byte(to[start:])
		} else {
			copy(to[at:], to[start:last])
		}
		// The last byte may be one that was just copied.
		if at += last - start + 1; at <= len(to) {
			to[at-1] = to[last]
		}
	}
	return nil
}

// decodeJPEG completes a chunk with the tables that the page's chunks share.
func decodeJPEG(p *page, _ *scratch, to, from []byte) error {
	const start, end = "\xff\xd8", "\xff\xd9"
	const adobeRGB = "\xff\xee\x00\x0eAdobe\x00\x64\x00\x00\x00\x00\x00" // the only way to say that there is no luma and chroma
	header := []byte(start)
	if p.photometric == rgb {
		header = append(header, adobeRGB...)
	}
	if p.bits != 8 || p.chunkChannels() != 1 && p.chunkChannels() != 3 {
		return errors.New("JPEG compression is supported for 8-bit grey and RGB only")
	}
	tables := bytes.TrimSuffix(bytes.TrimPrefix(p.jpegTables, []byte(start)), []byte(end))
	pixels, err := jpegdata.Decode(slices.Concat(header, tables, bytes.TrimPrefix(from, []byte(start))))
	if err != nil {
		return err
	}
	if pixels.Extent(1) != p.chunkColumns || pixels.Extent(2) != p.chunkChannels() || copy(to, array.Read[uint8](pixels)) < len(to) {
		return datafile.ErrDamaged
	}
	return nil
}
