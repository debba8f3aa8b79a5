package imagefile

import (
	"encoding/binary"
	"image"
	"io"
	"slices"
)

// The tags of TIFF 6.0 that are used here.
const (
	imageWidth                = 256
	imageLength               = 257
	bitsPerSample             = 258
	compression               = 259
	photometricInterpretation = 262
	stripOffsets              = 273
	samplesPerPixel           = 277
	rowsPerStrip              = 278
	stripByteCounts           = 279
	planarConfiguration       = 284
	extraSamples              = 338
)

// encodeTIFF writes one uncompressed strip. The encoders of Go's TIFF packages give every colour
// image a fourth sample, so that other programs would see alpha in it.
func encodeTIFF(w io.Writer, picture image.Image) error {
	s := samplesOf(picture)
	if _, err := w.Write(tiffHeader(s)); err != nil {
		return err
	}
	row := make([]byte, 0, s.size.X*s.channels*s.depth)
	for y := range s.size.Y {
		row = row[:0]
		for pixel := range slices.Chunk(s.bytes[y*s.stride:][:s.size.X*s.stored*s.depth], s.stored*s.depth) {
			row = append(row, pixel[:s.channels*s.depth]...)
		}
		if _, err := w.Write(row); err != nil {
			return err
		}
	}
	return nil
}

// tiffHeader returns all that comes before the pixels. It is big-endian, as the samples are.
func tiffHeader(s samples) []byte {
	const (
		short, long                     = 3, 4
		uncompressed, grey, rgb         = 1, 1, 2
		associatedAlpha, separateAlpha  = 1, 2
		depthsAt, directoryAt, pixelsAt = 8, 16, 256
	)
	type entry struct{ tag, kind, count, value int }
	depths, photometric := entry{bitsPerSample, short, 1, 8 * s.depth}, grey
	if s.channels > 1 {
		depths, photometric = entry{bitsPerSample, short, s.channels, depthsAt}, rgb
	}
	entries := []entry{
		{imageWidth, long, 1, s.size.X},
		{imageLength, long, 1, s.size.Y},
		depths,
		{compression, short, 1, uncompressed},
		{photometricInterpretation, short, 1, photometric},
		{stripOffsets, long, 1, pixelsAt},
		{samplesPerPixel, short, 1, s.channels},
		{rowsPerStrip, long, 1, s.size.Y},
		{stripByteCounts, long, 1, s.size.X * s.size.Y * s.channels * s.depth},
	}
	if s.premultiplied {
		entries = append(entries, entry{extraSamples, short, 1, associatedAlpha})
	} else if s.channels == 4 {
		entries = append(entries, entry{extraSamples, short, 1, separateAlpha})
	}

	order := binary.BigEndian
	header := order.AppendUint32([]byte("MM\x00*"), directoryAt)
	for len(header) < directoryAt {
		header = order.AppendUint16(header, uint16(8*s.depth))
	}
	header = order.AppendUint16(header, uint16(len(entries)))
	for _, e := range entries {
		if e.kind == short && e.count == 1 {
			e.value <<= 16 // a value starts its field
		}
		header = order.AppendUint16(order.AppendUint16(header, uint16(e.tag)), uint16(e.kind))
		header = order.AppendUint32(order.AppendUint32(header, uint32(e.count)), uint32(e.value))
	}
	return append(header, make([]byte, pixelsAt-len(header))...) // the first zeros say that no page follows
}
