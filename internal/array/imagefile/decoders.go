package imagefile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"image"
	"image/gif"
	gojpeg "image/jpeg"
	"io"

	"golang.org/x/image/webp"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/array/datafile"
	"github.com/blazar-lang/blazar/internal/array/imagefile/exr"
	"github.com/blazar-lang/blazar/internal/array/imagefile/jpeg"
	"github.com/blazar-lang/blazar/internal/array/imagefile/raster"
	"github.com/blazar-lang/blazar/internal/array/imagefile/tiff"
)

// library is a decoder of Go's. These allocate whatever a header claims.
type library struct {
	config func(io.Reader) (image.Config, error)
	decode func(io.Reader) (image.Image, error)
}

// picture decodes a file in which a pixel takes bytesEach at least.
func (l library) picture(data []byte, bytesEach float64) (image.Image, error) {
	config, err := l.config(bytes.NewReader(data))
	if err == nil {
		err = raster.CheckClaim(int64(len(data)), bytesEach, config.Height, config.Width, 1)
	}
	if err == nil {
		const widestPixel = 8
		err = array.Reserve(config.Height * config.Width * widestPixel)
	}
	if err != nil {
		return nil, err
	}
	return l.decode(bytes.NewReader(data))
}

func decodeGIF(data []byte) (*array.Array, error) {
	const longestString = 4096
	picture, err := library{gif.DecodeConfig, gif.Decode}.picture(data, 1.0/longestString)
	if err != nil {
		return nil, err
	}
	return raster.FromPicture(picture)
}

func decodeWebP(data []byte) (*array.Array, error) {
	const flagsAt, animated = 20, 2
	switch {
	case len(data) <= flagsAt || int(binary.LittleEndian.Uint32(data[4:])) > len(data)-8:
		return nil, datafile.ErrCutShort
	case string(data[12:16]) == "VP8X" && data[flagsAt]&animated != 0:
		return nil, errors.New("animated WebP is not supported")
	}
	// Without loss, a blank picture of any size takes a few bytes; but the format ends at 16384 x 16384.
	const largest = 1 << 28
	picture, err := library{webp.DecodeConfig, webp.Decode}.picture(data, float64(len(data))/largest)
	switch p := picture.(type) {
	case nil:
		return nil, err
	case *image.YCbCr:
		return raster.FromYCbCr(p, nil, raster.VideoRange)
	case *image.NYCbCrA:
		if len(p.A) < p.Rect.Dy()*p.AStride || p.AStride != p.Rect.Dx() {
			return nil, errors.New("its alpha differs in size from its colours")
		}
		return raster.FromYCbCr(&p.YCbCr, &image.Alpha{Pix: p.A, Stride: p.AStride}, raster.VideoRange)
	default:
		return withoutFullAlpha(picture)
	}
}

// withoutFullAlpha serves decoders that report alpha whether or not the file has any.
func withoutFullAlpha(picture image.Image) (*array.Array, error) {
	if p, ok := picture.(*image.NRGBA); ok && p.Opaque() {
		picture = &image.RGBA{Pix: p.Pix, Stride: p.Stride, Rect: p.Rect}
	}
	return raster.FromPicture(picture)
}

func decodeJPEG(data []byte) (*array.Array, error) {
	pixels, err := jpeg.Decode(data)
	if feature, ok := errors.AsType[gojpeg.UnsupportedError](err); ok {
		return nil, costly("a JPEG with an unusual " + string(feature))
	}
	if _, malformed := errors.AsType[gojpeg.FormatError](err); malformed && !bytes.HasSuffix(data, []byte("\xff\xd9")) {
		err = datafile.ErrCutShort
	}
	if err != nil {
		return nil, err
	}
	return raster.Orient(pixels, tiff.Orientation(jpeg.Exif(data)))
}

func decodeEXR(in *io.SectionReader) (*array.Array, error) {
	pixels, err := exr.Decode(in)
	if errors.Is(err, exr.ErrLossy) {
		err = costly("OpenEXR with B44 or DWA compression")
	}
	return pixels, err
}
