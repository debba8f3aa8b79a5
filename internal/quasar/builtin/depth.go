package builtin

import (
	"fmt"
	"math"
	"math/bits"
	"slices"
	"sync/atomic"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/array/datafile"
	"github.com/blazar-lang/blazar/internal/quasar/value"
)

// Images are read into scalars, which do not say how many bits their file had. Quasar takes them to go from 0 to 255,
// and that would ruin a microscope's. So a run writes images as deep as the deepest that it has read. The numbers in
// an image never choose its type; they can only be refused.

// beyondOvershoot is more than the ringing or the sharpening of an 8-bit image reaches.
const beyondOvershoot = 512

// depth has a bit for each array.Elem of more than 8 bits that was read. Pages are read side by side.
type depth struct{ elems atomic.Uint32 }

func (c call) depth() *depth { return stateOf(c.Thread, func() *depth { return &depth{} }) }

// note takes the type of an image's samples.
func (d *depth) note(elem array.Elem) {
	if elem.Size() > 1 && !elem.IsComplex() {
		d.elems.Or(1 << elem)
	}
}

// noteRaw takes numbers from a file that does not say what they are: a camera's, unless they could be a header.
func (d *depth) noteRaw(numbers *array.Array) {
	const longestHeader = 256
	if numbers.Elem() == array.Uint16 && numbers.Len() > longestHeader {
		d.note(array.Uint16)
	}
}

// deepest returns 0 if all images had 8 bits.
func (d *depth) deepest() array.Elem { return array.Elem(bits.Len32(d.elems.Load() >> 1)) }

// sourceOf returns the type that an image's samples were measured in, or 0 for the usual 0 to 255.
func (d *depth) sourceOf(pixels *array.Array) array.Elem {
	switch own := pixels.Elem(); own {
	case array.Uint8, array.Uint16, array.Int16, array.Uint32:
		return own
	default:
		return d.deepest()
	}
}

// typeFor picks a file's type from those that its format has, of which the first is the usual one.
func typeFor(source array.Elem, offered []array.Elem) array.Elem {
	switch {
	case slices.Contains(offered, source):
		return source
	case source.IsInteger() && slices.Contains(offered, array.Uint16):
		return array.Uint16
	default:
		return offered[0]
	}
}

// checkFit says what an image would lose in a file whose type the program has left open.
func checkFit(pixels *array.Array, source, file array.Elem) error {
	switch {
	case file.IsFloat() || file == pixels.Elem():
		return nil
	case source == 0 && isMostly(pixels, func(x float64) bool { return x >= beyondOvershoot }):
		return fmt.Errorf("most of the image is far above 255, so in %s it would be white", file)
	case source == 0:
		return nil
	}
	low, high := datafile.Extremes(pixels)
	bottom, top := datafile.Limits(file)
	// Filters undershoot, and nothing is darker than black; but in a signed file that was a measurement.
	isSigned := !file.IsUnsigned() || source.IsInteger() && !source.IsUnsigned()
	switch {
	case math.Round(high) > top:
		return fmt.Errorf("the image reaches %.7g, but %s ends at %.0f", high, file, top)
	case math.Round(low) < bottom && isSigned:
		return fmt.Errorf("the image goes down to %.7g, but %s starts at %.0f", low, file, bottom)
	}
	return nil
}

// checkBrightness refuses an image whose numbers are all lost in rounding.
func checkBrightness(pixels *array.Array, file array.Elem) error {
	if file.IsInteger() && isNormalised(pixels) {
		return fmt.Errorf("the image goes from 0 to 1, so in %s it would be black", file)
	}
	return nil
}

// warnOfDepth tells of a file that loses nothing, but looks black since it is deeper than its image.
func (c call) warnOfDepth(pixels *array.Array, file array.Elem) {
	if file == array.Uint8 || !file.IsInteger() || file == pixels.Elem() || anyOfFew(pixels, func(x float64) bool { return x > math.MaxUint8 }) {
		return
	}
	if _, high := datafile.Extremes(pixels); high == math.MaxUint8 {
		c.warnOnce("the image ends at 255, but was saved as %s since the program has read such an image; imwrite(path, img, uint8) saves 8 bits", file)
	}
}

// isNormalised reports whether an image seems to go from 0 to 1.
func isNormalised(pixels *array.Array) bool {
	if !isMostly(pixels, func(x float64) bool { return x > 0 && x < 1 }) {
		return false
	}
	_, high := datafile.Extremes(pixels)
	return high < 2
}

// wouldBeWhite reports whether 0 to 255 would clip an image that is as deep as one that was read.
func (c call) wouldBeWhite(pixels *array.Array) bool {
	if c.depth().deepest() == 0 || pixels.Elem().IsComplex() {
		return false
	}
	_, high := datafile.Extremes(pixels)
	return high >= beyondOvershoot || isMostly(pixels, func(x float64) bool { return x > math.MaxUint8 })
}

// fewSamples is how many tell what an image is like. It is prime, so that they fall on all channels.
const fewSamples = 101

func isMostly(pixels *array.Array, holds func(float64) bool) bool {
	return countAmongFew(pixels, holds) > fewSamples/2
}

func anyOfFew(pixels *array.Array, holds func(float64) bool) bool {
	return countAmongFew(pixels, holds) > 0
}

func countAmongFew(pixels *array.Array, holds func(float64) bool) (count int) {
	for i := 0; i < fewSamples && pixels.Len() > 0; i++ {
		if holds(value.At(pixels, i*pixels.Len()/fewSamples).Float()) {
			count++
		}
	}
	return count
}
