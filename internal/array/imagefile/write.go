package imagefile

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/array/datafile"
	"github.com/blazar-lang/blazar/internal/array/imagefile/exr"
	"github.com/blazar-lang/blazar/internal/array/imagefile/jpeg"
	"github.com/blazar-lang/blazar/internal/array/imagefile/pnm"
	"github.com/blazar-lang/blazar/internal/array/imagefile/raster"
	"github.com/blazar-lang/blazar/internal/array/imagefile/tiff"
	"github.com/blazar-lang/blazar/internal/array/videofile"
)

// Options says how to write an image.
type Options struct {
	// Elem is the type of the samples in the file: one of its Types, or any float where that has floats.
	Elem array.Elem
	// Quality is that of a JPEG file, from 1 to 100.
	Quality int
}

// job is an image that is ready for its format.
type job struct {
	ctx     context.Context
	out     *datafile.Output
	pixels  *array.Array
	quality int
}

// format is a kind of file, and what it can hold.
type format struct {
	encode func(job) error
	// elems starts with the usual type.
	elems    []array.Elem
	channels []int
}

func encodeJPEG(j job) error {
	const usualQuality = 95
	return jpeg.Encode(j.ctx, j.out, j.pixels, cmp.Or(j.quality, usualQuality))
}

func encodeTIFF(j job) error {
	w := tiff.NewWriter(j.out)
	if err := w.Add(j.pixels); err != nil {
		return err
	}
	return w.Finish()
}

func formats() map[string]format {
	var (
		shallow = []array.Elem{array.Uint8}
		deep    = []array.Elem{array.Uint8, array.Uint16}
		floats  = []array.Elem{array.Float32}
		all     = []array.Elem{
			array.Uint8, array.Uint16, array.Uint32, array.Uint64, array.Int8, array.Int16, array.Int32, array.Int64, array.Float32, array.Float64,
		}
		opaque, withAlpha = []int{1, 3}, []int{1, 3, 4}
	)
	encodePNM := func(j job) error { return pnm.Encode(j.out, j.pixels) }
	return map[string]format{
		".png":  {func(j job) error { return encodePNG(j.ctx, j.out, j.pixels) }, deep, withAlpha},
		".tif":  {encodeTIFF, all, withAlpha},
		".tiff": {encodeTIFF, all, withAlpha},
		".jpg":  {encodeJPEG, shallow, opaque},
		".jpeg": {encodeJPEG, shallow, opaque},
		".bmp":  {encodeBMP, shallow, opaque},
		".webp": {func(j job) error { return videofile.EncodeWebP(j.ctx, j.out, j.pixels) }, shallow, withAlpha},
		".pgm":  {encodePNM, deep, []int{1}},
		".ppm":  {encodePNM, deep, []int{3}},
		".pnm":  {encodePNM, deep, opaque},
		".pfm":  {encodePNM, floats, opaque},
		".exr":  {func(j job) error { return exr.Encode(j.out, j.pixels) }, floats, withAlpha},
	}
}

// Types returns those that the samples of a file can have, the usual one first, or says why an image cannot go there.
func Types(path string, pixels *array.Array) ([]array.Elem, error) {
	f, err := formatOf(path)
	return f.elems, datafile.Error("write the image", path, cmp.Or(err, Check(pixels)))
}

// Write saves an image. Numbers are rounded and clipped to the file's type, never scaled. A format without alpha drops
// it. The file appears whole or not at all, also if ctx ends.
func Write(ctx context.Context, path string, pixels *array.Array, options Options) error {
	f, err := formatOf(path)
	if err == nil {
		pixels, err = f.fit(pixels, options.Elem)
	}
	if err == nil {
		err = datafile.Write(ctx, path, func(out *datafile.Output) error { return f.encode(job{ctx, out, pixels, options.Quality}) })
	}
	return datafile.Error("write the image", path, err)
}

func formatOf(path string) (format, error) {
	all := formats()
	found, known := all[strings.ToLower(filepath.Ext(path))]
	if !known {
		return format{}, errors.New("the name must end in one of " + strings.Join(slices.Sorted(maps.Keys(all)), " "))
	}
	return found, nil
}

// fit returns an image with samples and channels that the format can hold.
func (f format) fit(pixels *array.Array, elem array.Elem) (*array.Array, error) {
	if err := Check(pixels); err != nil {
		return nil, err
	}
	switch {
	case elem.IsFloat() && f.elems[0].IsFloat():
		elem = f.elems[0]
	case !slices.Contains(f.elems, elem):
		return nil, fmt.Errorf("this format cannot hold %s samples; it has %v", elem, f.elems)
	}
	pixels, err := datafile.Convert(pixels, elem)
	switch {
	case err != nil || slices.Contains(f.channels, pixels.Extent(2)):
		return pixels, err
	case slices.Contains(f.channels, 3):
		return raster.RGB(pixels)
	default:
		return nil, errors.New("this format holds grey only; use rgb2gray, or the extension .ppm")
	}
}

// EncodePNG writes a picture. An *image.RGBA is taken to be opaque.
func EncodePNG(ctx context.Context, w io.Writer, picture image.Image) error {
	pixels, err := withoutFullAlpha(picture)
	if err != nil {
		return err
	}
	return encodePNG(ctx, w, pixels)
}

// Save is EncodePNG to a file, which appears whole or not at all.
func Save(ctx context.Context, path string, picture image.Image) error {
	err := datafile.Write(ctx, path, func(out *datafile.Output) error { return EncodePNG(ctx, out, picture) })
	return datafile.Error("write the image", path, err)
}
