package imagefile

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"image"
	"image/jpeg"
	"image/png"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2"
	"golang.org/x/image/bmp"

	"github.com/blazar-lang/blazar/internal/array"
)

// format is a kind of file, and what it can hold.
type format struct {
	encode            func(io.Writer, image.Image) error
	alpha, sixteenBit bool
}

var formats = map[string]format{
	".png":  {encode: encodePNG, alpha: true, sixteenBit: true},
	".tif":  {encode: encodeTIFF, alpha: true, sixteenBit: true},
	".tiff": {encode: encodeTIFF, alpha: true, sixteenBit: true},
	".jpg":  {encode: encodeJPEG},
	".jpeg": {encode: encodeJPEG},
	".bmp":  {encode: bmp.Encode},
}

func encodePNG(w io.Writer, picture image.Image) error {
	switch picture.(type) {
	case *image.NRGBA, *image.NRGBA64:
		if picture.(interface{ Opaque() bool }).Opaque() {
			picture = keepAlpha{picture}
		}
	}
	// A program may write thousands of figures, and the default level is several times slower.
	return (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(w, picture)
}

// keepAlpha stops the PNG encoder from dropping an alpha channel that is full everywhere.
type keepAlpha struct{ image.Image }

func (keepAlpha) Opaque() bool { return false }

func encodeJPEG(w io.Writer, picture image.Image) error {
	return jpeg.Encode(w, picture, &jpeg.Options{Quality: 95})
}

// Write rounds an array, clips it to 0..255 and saves it. In PNG and TIFF a Uint16 array keeps its
// 16 bits and a fourth channel is alpha; JPEG and BMP drop that channel. The file appears whole or not at all,
// also if ctx ends.
func Write(ctx context.Context, path string, pixels *array.Array) error {
	format, err := formatOf(path)
	if err == nil {
		err = Check(pixels)
	}
	if err != nil {
		return fileError("write", path, err)
	}
	channels := pixels.Extent(2)
	if !format.alpha {
		channels = min(channels, 3)
	}
	picture, samples := newPicture(pixels, channels, format.sixteenBit && pixels.Elem() == array.Uint16)
	samples.fill(pixels, 0, 1)
	return fileError("write", path, save(ctx, path, picture))
}

// Save writes a picture in the format that the extension names. The file appears whole or not at all.
func Save(path string, picture image.Image) error {
	return fileError("write", path, save(context.Background(), path, picture))
}

// interruptible fails once its context has ended, so that the unfinished file is removed in time.
type interruptible struct {
	ctx context.Context
	io.Writer
}

func (w interruptible) Write(data []byte) (int, error) {
	if err := w.ctx.Err(); err != nil {
		return 0, err
	}
	return w.Writer.Write(data)
}

func save(ctx context.Context, path string, picture image.Image) (err error) {
	format, err := formatOf(path)
	if err != nil {
		return err
	}
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return errors.New("it is a folder")
	}
	file, err := renameio.NewPendingFile(path, renameio.WithTempDir(filepath.Dir(path)),
		renameio.WithPermissions(0o666), renameio.WithExistingPermissions())
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Cleanup()) }()
	buffered := bufio.NewWriterSize(interruptible{ctx, file}, 1<<16)
	if err := format.encode(buffered, picture); err != nil {
		return err
	}
	if err := buffered.Flush(); err != nil {
		return err
	}
	return file.CloseAtomicallyReplace()
}

func formatOf(path string) (format, error) {
	found, known := formats[strings.ToLower(filepath.Ext(path))]
	if !known {
		return format{}, errors.New("the name must end in .png, .jpg, .jpeg, .tif, .tiff or .bmp")
	}
	return found, nil
}

// Check says why an array is not an image, if it is not.
func Check(pixels *array.Array) error {
	channels := pixels.Extent(2)
	switch {
	case pixels.Elem().IsComplex():
		return errors.New("an image cannot be complex; take abs or real first")
	case channels != 1 && channels != 3 && channels != 4, pixels.Len() != pixels.Extent(0)*pixels.Extent(1)*channels:
		return fmt.Errorf("an image has 1, 3 or 4 channels, but this array is %s", array.FormatShape(pixels.Shape()))
	}
	return checkSize(pixels.Extent(0), pixels.Extent(1))
}

// Picture returns an array that passes Check as an opaque 8-bit picture, with low as black and high as white.
func Picture(pixels *array.Array, low, high float64) image.Image {
	picture, samples := newPicture(pixels, min(pixels.Extent(2), 3), false)
	samples.fill(pixels, low, 255/(high-low))
	return picture
}

// newPicture returns a blank picture of an array's size, and the layout to fill it through.
func newPicture(pixels *array.Array, channels int, sixteenBit bool) (image.Image, samples) {
	bounds := image.Rect(0, 0, pixels.Extent(1), pixels.Extent(0))
	var picture image.Image
	switch {
	case channels == 1 && sixteenBit:
		picture = image.NewGray16(bounds)
	case channels == 1:
		picture = image.NewGray(bounds)
	case channels == 3 && sixteenBit:
		picture = image.NewRGBA64(bounds)
	case channels == 3:
		picture = image.NewRGBA(bounds)
	case sixteenBit:
		picture = image.NewNRGBA64(bounds)
	default:
		picture = image.NewNRGBA(bounds)
	}
	layout := samplesOf(picture)
	layout.channels = channels
	return picture, layout
}
