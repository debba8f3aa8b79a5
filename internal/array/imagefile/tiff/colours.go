package tiff

import (
	"errors"
	"fmt"
	"image/color"
	"math"
	"slices"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/array/datafile"
	"github.com/blazar-lang/blazar/internal/array/imagefile/raster"
)

// The values of photometric.
const (
	whiteIsZero = 0
	blackIsZero = 1
	rgb         = 2
	palette     = 3
	mask        = 4
	cmyk        = 5
	yCbCr       = 6
	mosaic      = 32803
	linearRaw   = 34892
)

// The values of extraSamples.
const (
	multipliedAlpha = 1
	separateAlpha   = 2
)

func (p *page) checkColours() error {
	switch {
	case !slices.Contains([]int{whiteIsZero, blackIsZero, rgb, palette, mask, cmyk, yCbCr, mosaic, linearRaw}, p.photometric):
		return fmt.Errorf("colour space %d is not supported; save it as RGB or grey", p.photometric)
	case p.photometric == palette && (p.format != unsigned || p.bits > 16 || p.channels > 2):
		return errors.New("its samples cannot index a palette")
	case p.photometric == cmyk && (p.channels < 4 || p.channels > 5), p.photometric == yCbCr && p.planes() > 1:
		return errors.New("this layout of its colours is not supported; save it as RGB")
	}
	return nil
}

// colours turns stored samples into grey, RGB, or RGB with separate alpha. Other sets of channels stay as they are.
func (p *page) colours(pixels *array.Array) (*array.Array, error) {
	if p.photometric == palette {
		return p.lookUp(pixels)
	}
	white := 1.0
	if p.bits < 8 {
		white = 255
		stretch(array.Write[uint8](pixels), p.bits)
	} else if pixels.Elem().IsInteger() {
		white = math.Exp2(float64(p.bits)) - 1
	}
	alpha, err := p.get(extraSamples, 0), error(nil)
	switch {
	case p.photometric == whiteIsZero && p.format == unsigned:
		invertGrey(pixels, max(p.bits, 8))
	case p.photometric == cmyk:
		pixels, err = changePixels(pixels, func(pixel []float64) {
			for c := range 3 {
				pixel[c] = (white - pixel[c]) * (white - pixel[3]) / white
			}
		})
		if err == nil {
			pixels, err = raster.Channels(pixels, []int{0, 1, 2, 4}[:p.channels-1]...)
		}
	}
	if err == nil && p.channels == 2 && (alpha == multipliedAlpha || alpha == separateAlpha) {
		pixels, err = raster.Channels(pixels, 0, 0, 0, 1)
	}
	if err == nil && pixels.Extent(2) == 4 && alpha == multipliedAlpha {
		pixels, err = changePixels(pixels, func(pixel []float64) {
			for c := 0; c < 3 && pixel[3] != 0; c++ {
				pixel[c] *= white / pixel[3]
			}
		})
	}
	return pixels, err
}

// invertGrey flips the lowest bits of the first channel.
func invertGrey(pixels *array.Array, bits int) {
	size, mask := pixels.Elem().Size(), uint64(1)<<bits-1
	for pixel := range slices.Chunk(array.Write[uint8](pixels), size*pixels.Extent(2)) {
		for b := range size {
			pixel[b] ^= byte(mask >> (8 * b))
		}
	}
}

func stretch(samples []byte, depth int) {
	top := 1<<depth - 1
	for i, x := range samples {
		samples[i] = byte((int(x)*255 + top/2) / top)
	}
}

// changePixels serves the rare colour spaces, for samples of any real type.
func changePixels(pixels *array.Array, change func(pixel []float64)) (*array.Array, error) {
	wide, err := datafile.Convert(pixels, array.Float64)
	if err != nil {
		return nil, err
	}
	for pixel := range slices.Chunk(array.Write[float64](wide), pixels.Extent(2)) {
		change(pixel)
	}
	return datafile.Convert(wide, pixels.Elem())
}

func (p *page) lookUp(pixels *array.Array) (*array.Array, error) {
	count := 1 << p.bits
	levels := p.list(colorMap, 3*count)
	if len(levels) < 3*count {
		return nil, errors.New("its palette is missing or incomplete")
	}
	shift := 8
	if slices.Max(levels) < 256 { // some writers store 8-bit levels
		shift = 0
	}
	colours := make(color.Palette, count)
	for i := range colours {
		colours[i] = color.NRGBA{byte(levels[i] >> shift), byte(levels[count+i] >> shift), byte(levels[2*count+i] >> shift), 255}
	}
	indices, err := raster.Channels(pixels, 0)
	if err != nil {
		return nil, err
	}
	result, err := raster.LookUp(indices, colours)
	if err != nil || p.channels == 1 {
		return result, err
	}
	last := result.Extent(2) - 1
	if result, err = raster.Channels(result, 0, last/2, last, 0); err != nil {
		return nil, err
	}
	alpha := array.Write[uint8](result)[3:]
	for i := range indices.Len() {
		var sample [1]float64
		pixels.CopyReals(sample[:], 2*i+1)
		alpha[4*i] = byte(math.Round(sample[0] * 255 / float64(count-1)))
	}
	return result, nil
}
