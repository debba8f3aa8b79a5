// Package imagefile reads and writes image files as arrays. The content decides the format on reading, and the
// extension on writing.
//
// An image is rows x columns for grey, and rows x columns x 3 or 4 for colour, where the fourth channel is alpha;
// grey with alpha has four channels too. TIFF, PAM and OpenEXR files may have any other number. Samples keep the
// type and the numbers that the file has. Colour profiles are ignored, and orientation is applied to JPEG only.
// Formats that are costly to decode go through ffmpeg.
package imagefile

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/array/datafile"
	"github.com/blazar-lang/blazar/internal/array/imagefile/exr"
	"github.com/blazar-lang/blazar/internal/array/imagefile/pnm"
	"github.com/blazar-lang/blazar/internal/array/imagefile/tiff"
	"github.com/blazar-lang/blazar/internal/array/videofile"
)

type decoder func(*io.SectionReader) (*array.Array, error)

// reader is a format, and the ways in which its files start. A question mark stands for any byte.
type reader struct {
	signatures []string
	decode     decoder
}

func readers() []reader {
	return []reader{
		{[]string{pngSignature}, whole(decodePNG)},
		{[]string{"\xff\xd8"}, whole(decodeJPEG)},
		{tiff.Signatures(), tiff.Decode},
		{[]string{"BM????\x00\x00\x00\x00"}, whole(decodeBMP)},
		{[]string{"RIFF????WEBP"}, whole(decodeWebP)},
		{[]string{"GIF87a", "GIF89a"}, whole(decodeGIF)},
		{pnm.Signatures(), whole(pnm.Decode)},
		{[]string{exr.Signature}, decodeEXR},
		{[]string{"\x00\x00\x00\x0cjP  ", "\xff\x4f\xff\x51"}, byFFmpeg("JPEG 2000")},
		{[]string{"\x00\x00\x00\x0cJXL ", "\xff\x0a"}, byFFmpeg("JPEG XL")},
		{[]string{"????ftypavif"}, byFFmpeg("AVIF")},
		{[]string{"#?RADIANCE", "#?RGBE"}, whole(decodeRadiance)},
		{[]string{"SDPX", "XPDS"}, byFFmpeg("DPX")},
	}
}

// whole adapts a decoder that wants all of a file in memory.
func whole(decode func(data []byte) (*array.Array, error)) decoder {
	return func(in *io.SectionReader) (*array.Array, error) {
		data, err := datafile.Bytes(in, 0, in.Size())
		if err != nil {
			return nil, err
		}
		return decode(data)
	}
}

// costly is the answer of a decoder that leaves a file to ffmpeg. It names the kind of file.
type costly string

func (c costly) Error() string { return "it is " + string(c) }

func byFFmpeg(kind costly) decoder {
	return func(*io.SectionReader) (*array.Array, error) { return nil, kind }
}

// Image is the first picture in a file.
type Image struct {
	Pixels *array.Array
	// IsStack says that a page of the same size follows.
	IsStack bool
	// IsLight says that the samples are radiance, which has no range and is meant to be mapped to one.
	IsLight bool
}

// Read returns the image in a file.
func Read(ctx context.Context, path string) (Image, error) {
	var isTIFF bool
	image, err := datafile.Read(path, func(in *io.SectionReader) (image Image, err error) {
		if image.Pixels, err = Decode(in); err == nil {
			isTIFF, image.IsStack = tiff.Probe(in)
		}
		return image, err
	})
	if kind, ok := errors.AsType[costly](err); ok {
		if image.Pixels, err = videofile.ReadStill(ctx, path); err != nil {
			err = fmt.Errorf("%w: %w", kind, err)
		}
	}
	image.IsLight = err == nil && image.Pixels.Elem().IsFloat() && !isTIFF
	return image, datafile.Error("read the image", path, err)
}

// Decode is Read for the content of a file. It refuses the formats that need ffmpeg.
func Decode(in *io.SectionReader) (*array.Array, error) {
	const longestSignature = 12
	start, err := datafile.Bytes(in, 0, min(in.Size(), longestSignature))
	if err != nil {
		return nil, err
	}
	for _, r := range readers() {
		for _, signature := range r.signatures {
			if agrees(start, signature) && len(start) < len(signature) {
				return nil, datafile.ErrCutShort
			} else if agrees(start, signature) {
				return r.decode(in)
			}
		}
	}
	return nil, errors.New("it is not a PNG, JPEG, TIFF, BMP, WebP, GIF, PNM, Radiance or OpenEXR file")
}

// agrees compares as far as both go.
func agrees(start []byte, signature string) bool {
	for i := range min(len(start), len(signature)) {
		if signature[i] != start[i] && signature[i] != '?' {
			return false
		}
	}
	return true
}
