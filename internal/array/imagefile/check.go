package imagefile

import (
	"errors"
	"fmt"

	"github.com/blazar-lang/blazar/internal/array"
)

// MaxPixels is the size of the largest image that is shown or written.
const MaxPixels = 1 << 30

// Check says why an array is not an image that can be written, if it is not.
func Check(pixels *array.Array) error {
	count, channels, shape := pixels.Extent(0)*pixels.Extent(1), pixels.Extent(2), array.FormatShape(pixels.Shape())
	switch {
	case pixels.Elem().IsComplex():
		return errors.New("an image cannot be complex; take abs or real first")
	case channels != 1 && channels != 3 && channels != 4, pixels.Len() != count*channels:
		return fmt.Errorf("an image has 1, 3 or 4 channels, but this array is %s", shape)
	case count == 0:
		return fmt.Errorf("a %s image has no pixels", shape)
	}
	return CheckSize(pixels)
}

// CheckSize says why there is no room for a picture with the rows and columns of an array, if there is none.
func CheckSize(pixels *array.Array) error {
	count := pixels.Extent(0) * pixels.Extent(1)
	if count > MaxPixels {
		return fmt.Errorf("a %s image is beyond the limit of %d pixels", array.FormatShape(pixels.Shape()), MaxPixels)
	}
	const pictureBytes = 4
	return array.Reserve(count * pictureBytes)
}
