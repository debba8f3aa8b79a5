package imagefile

import (
	"errors"
	"fmt"
	"image"

	"github.com/blazar-lang/blazar/internal/array"
)

// MaxPixels is the size of the largest image that is shown or written.
const MaxPixels = 1 << 30

// Check says why an array is not an image that can be shown or written, if it is not.
func Check(pixels *array.Array) error {
	count, channels, shape := pixels.Extent(0)*pixels.Extent(1), pixels.Extent(2), array.FormatShape(pixels.Shape())
	switch {
	case pixels.Elem().IsComplex():
		return errors.New("an image cannot be complex; take abs or real first")
	case channels != 1 && channels != 3 && channels != 4, pixels.Len() != count*channels:
		return fmt.Errorf("an image has 1, 3 or 4 channels, but this array is %s", shape)
	case count == 0:
		return fmt.Errorf("a %s image has no pixels", shape)
	case count > MaxPixels:
		return fmt.Errorf("a %s image is beyond the limit of %d pixels", shape, MaxPixels)
	}
	const pictureBytes = 4
	return array.Reserve(count * pictureBytes)
}

// Picture returns an array that passes Check as an opaque 8-bit picture, with low as black and high as white.
func Picture(pixels *array.Array, low, high float64) image.Image {
	bounds, channels, gain := image.Rect(0, 0, pixels.Extent(1), pixels.Extent(0)), pixels.Extent(2), 255/(high-low)
	level := func(x float64) byte {
		if x = (x - low) * gain; x > 0 { // not NaN
			return byte(min(x, 255) + 0.5)
		}
		return 0
	}
	if channels == 1 {
		grey := image.NewGray(bounds)
		for start, block := range pixels.Reals() {
			for i, x := range block {
				grey.Pix[start+i] = level(x)
			}
		}
		return grey
	}
	colour, row := image.NewRGBA(bounds), make([]float64, bounds.Dx()*channels)
	for y := range bounds.Dy() {
		pixels.CopyReals(row, y*len(row))
		for x := range bounds.Dx() {
			pixel := row[x*channels:]
			*(*[4]byte)(colour.Pix[y*colour.Stride+4*x:]) = [4]byte{level(pixel[0]), level(pixel[1]), level(pixel[2]), 255}
		}
	}
	return colour
}
