// Package imagefile reads and writes PNG, JPEG, TIFF and BMP files as arrays.
//
// An image is rows x columns for grey, and rows x columns x 3 or 4 for colour, where the fourth channel
// is alpha that the colours are not multiplied by. Samples keep the file's range: 0..255, or 0..65535
// for 16 bits. The content decides the format on reading, and the extension on writing. Colour profiles
// and orientation tags are ignored, TIFF samples must be interleaved unsigned integers of at most 16 bits,
// and BMP files uncompressed. TIFF is written uncompressed.
package imagefile

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"io"
	"io/fs"
	"os"

	"github.com/blazar-lang/blazar/internal/array"
)

// MaxPixels is the size of the largest image that is read or written.
const MaxPixels = 1 << 28

// Read returns the image in a file, with elements of type elem: Float32 or Float64.
func Read(path string, elem array.Elem) (*array.Array, error) {
	data, err := readFile(path)
	if err != nil {
		return nil, fileError("read", path, err)
	}
	pixels, err := decode(data, elem)
	return pixels, fileError("read", path, err)
}

func readFile(path string) ([]byte, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, errors.New("it is not a regular file")
	}
	if err := array.Reserve(int(info.Size())); err != nil {
		return nil, err
	}
	return os.ReadFile(path)
}

func decode(data []byte, elem array.Elem) (*array.Array, error) {
	if order := tiffOrder(data); order != nil && len(data) >= 8 {
		return decodePage(data, int64(order.Uint32(data[4:])), elem)
	}
	config, format, err := image.DecodeConfig(bytes.NewReader(data))
	if errors.Is(err, image.ErrFormat) {
		return nil, errors.New("it is not a PNG, JPEG, TIFF or BMP file")
	}
	if err != nil {
		return nil, err
	}
	if err := checkSize(config.Height, config.Width); err != nil {
		return nil, err
	}
	picture, _, err := image.Decode(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	samples := samplesOf(picture)
	// Most 32-bit BMP files only pad each pixel, and the decoder reports the padding as full alpha.
	if padded, ok := picture.(*image.NRGBA); ok && format == "bmp" && padded.Opaque() {
		samples.channels = 3
	}
	return samples.toArray(elem)
}

// checkSize refuses an image before its pixels are allocated.
func checkSize(rows, columns int) error {
	if rows <= 0 || columns <= 0 {
		return fmt.Errorf("a %dx%d image has no pixels", rows, columns)
	}
	if rows > MaxPixels/columns {
		return fmt.Errorf("a %dx%d image is beyond the limit of %d pixels", rows, columns, MaxPixels)
	}
	const widestPixel = 8
	return array.Reserve(rows * columns * widestPixel)
}

// fileError names the file once, and passes nil through.
func fileError(verb, path string, err error) error {
	var pathError *fs.PathError
	switch {
	case err == nil:
		return nil
	case errors.As(err, &pathError):
		err = pathError.Err
	case errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, io.EOF):
		err = errors.New("the file is cut short")
	}
	return fmt.Errorf("cannot %s the image \"%s\": %w", verb, path, err)
}
