package builtin

import (
	"math"
	"sync/atomic"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/quasar/value"
)

// Images are read into scalars, which do not say how many bits their file had. Quasar takes them to go from 0 to 255,
// and that would ruin a microscope's. So a run remembers the deepest samples that it has read.

// beyondOvershoot is more than the ringing or the sharpening of an 8-bit image reaches.
const beyondOvershoot = 512

// depth holds the array.Elem of the latest image of more than 8 bits that was read, or 0. Pages are read side by side.
type depth struct{ elem atomic.Int32 }

func (c call) depth() *depth { return stateOf(c.Thread, func() *depth { return &depth{} }) }

func (d *depth) note(elem array.Elem) {
	if elem.Size() > 1 && !elem.IsComplex() {
		d.elem.Store(int32(elem))
	}
}

func (d *depth) read() array.Elem { return array.Elem(d.elem.Load()) }

// isOfIntegers reports whether deep integers were read. Floats are mostly light, which is meant to be mapped and clipped.
func (d *depth) isOfIntegers() bool { return d.read() != 0 && !d.read().IsFloat() }

// depthFor returns the type of samples that an image needs in place of 8 bits, or 0.
func (c call) depthFor(pixels *array.Array) array.Elem {
	if elem := c.depth().read(); elem != 0 && reaches(pixels, beyondOvershoot) {
		return elem
	}
	return 0
}

// warnOfDepth tells of a file that may not be what was meant, since the program has left its type open.
func (c call) warnOfDepth(pixels *array.Array, written array.Elem) {
	const clipped = math.MaxUint8 + 0.5
	switch isBright := isMostly(pixels, func(x float64) bool { return x >= clipped }); {
	case written != array.Uint8:
		if written == c.depth().read() && !written.IsFloat() && pixels.Elem().IsFloat() && !isBright {
			c.warnOnce("the image goes far above 255, so it was saved as %s, like the one that was read; imwrite(path, img, uint8) clips it", written)
		}
	case isMostlyDeep(pixels), c.depth().isOfIntegers() && reaches(pixels, clipped):
		c.warnOnce("the image goes above 255, and was clipped to that; imwrite(path, img, uint16) keeps 16 bits in PNG and TIFF, and uint8 says that clipping is meant")
	case isMostly(pixels, func(x float64) bool { return x > 0 && x < 1 }) && !reaches(pixels, 2):
		c.warnOnce("the image goes from 0 to 1, so the file is black; multiply it by 255, or keep floats with imwrite(\"name.tif\", img, scalar)")
	}
}

// wouldBeWhite reports whether an image is as deep as one that was read, so that 0 to 255 would show nothing of it.
func (c call) wouldBeWhite(pixels *array.Array) bool {
	return c.depth().isOfIntegers() && isMostly(pixels, func(x float64) bool { return x > math.MaxUint8 })
}

// reaches reports whether any finite sample is at least so large.
func reaches(pixels *array.Array, level float64) bool {
	for _, block := range pixels.Reals() {
		for _, x := range block {
			if x >= level && x <= math.MaxFloat64 {
				return true
			}
		}
	}
	return false
}

func isMostlyDeep(pixels *array.Array) bool {
	return isMostly(pixels, func(x float64) bool { return x >= beyondOvershoot })
}

// isMostly looks at a few samples.
func isMostly(pixels *array.Array, holds func(float64) bool) bool {
	const samples = 101
	count := 0
	for i := 0; i < samples && pixels.Len() > 0; i++ {
		if holds(value.At(pixels, i*pixels.Len()/samples).Float()) {
			count++
		}
	}
	return count > samples/2
}
