package figure

import (
	"bytes"
	"errors"
	"fmt"
	"image/png"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/array/imagefile"
)

// Image is a snapshot of pixels: grey, RGB with any fourth channel ignored, or else a volume of grey slices.
// It does not change once it is shown, so any goroutine may read it.
type Image struct {
	Pixels *array.Array
	// Range maps to black and white. If it is nil, the least and greatest finite values do.
	Range *Range
	// Linear says that the values are light intensities, to be shown through the sRGB curve.
	Linear bool

	measure sync.Once
	extent  Range
}

// NewImage copies pixels, so that later stores do not change what is shown.
func NewImage(pixels *array.Array, shown *Range) (*Image, error) {
	return (*Image)(nil).Next(pixels, shown, false)
}

// Next is NewImage for pixels that replace those of i, which may be nil. It copies nothing if they are the same,
// and returns i itself if all else is too.
func (i *Image) Next(pixels *array.Array, shown *Range, linear bool) (*Image, error) {
	if err := checkImage(pixels); err != nil {
		return nil, err
	}
	if i != nil && sameArray(i.Pixels, pixels) {
		if i.Linear == linear && (i.Range == shown || i.Range != nil && shown != nil && *i.Range == *shown) {
			return i, nil
		}
		return &Image{Pixels: i.Pixels, Range: shown, Linear: linear}, nil
	}
	from := bytesOf(pixels)
	storage, err := array.AllocateUninitialised(len(from))
	if err != nil {
		return nil, err
	}
	to := storage.Acquire(array.ForOverwrite)
	inParts(len(from), bytesInPart, func(start, end int) { copy(to[start:end], from[start:end]) })
	return &Image{Pixels: array.Over(storage, pixels.Elem(), pixels.Shape()...), Range: shown, Linear: linear}, nil
}

func checkImage(pixels *array.Array) error {
	shape := array.FormatShape(pixels.Shape())
	switch {
	case pixels.Elem().IsComplex():
		return errors.New("an image cannot be complex; take abs or real first")
	case pixels.Len() == 0:
		return fmt.Errorf("a %s image has no pixels", shape)
	case pixels.Len() != pixels.Extent(0)*pixels.Extent(1)*pixels.Extent(2):
		return fmt.Errorf("an image or a volume has at most three dimensions, but this array is %s", shape)
	}
	return imagefile.CheckSize(pixels)
}

func bytesOf(a *array.Array) []byte {
	return a.Storage().Acquire(array.ForRead)[:a.Len()*a.Elem().Size()]
}

func sameArray(a, b *array.Array) bool {
	if a.Elem() != b.Elem() || !slices.Equal(a.Shape(), b.Shape()) {
		return false
	}
	x, y := bytesOf(a), bytesOf(b)
	var differ atomic.Bool
	inParts(len(x), bytesInPart, func(start, end int) {
		if !differ.Load() && !bytes.Equal(x[start:end], y[start:end]) {
			differ.Store(true)
		}
	})
	return !differ.Load()
}

// bytesInPart is enough to repay a goroutine, and for Go's copy to bypass the cache.
const bytesInPart = 4 << 20

// inParts calls work for each part of 0..count, on all cores if there are several parts.
func inParts(count, part int, work func(start, end int)) {
	var next atomic.Int64
	worker := func() {
		for start := 0; ; {
			if start = int(next.Add(int64(part))) - part; start >= count {
				return
			}
			work(start, min(start+part, count))
		}
	}
	var helpers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0)-1, (count-1)/part) {
		helpers.Go(worker)
	}
	worker()
	helpers.Wait()
}

// Shape returns the rows, columns and channels or slices.
func (i *Image) Shape() [3]int {
	return [3]int{i.Pixels.Extent(0), i.Pixels.Extent(1), i.Pixels.Extent(2)}
}

// IsColour reports whether the third dimension is taken for red, green and blue.
func (i *Image) IsColour() bool { return i.Pixels.Extent(2) == 3 || i.Pixels.Extent(2) == 4 }

// Extent returns the least and greatest finite values, alpha aside, or 0 and 0 if there are none.
func (i *Image) Extent() Range {
	i.measure.Do(func() {
		var merging sync.Mutex
		numbers, extent := numbersOf(i.Pixels), noRange
		inParts(i.Pixels.Len(), bytesInPart/4, func(start, end int) {
			part := numbers.extent(start, end, i.Pixels.Extent(2) == 4)
			merging.Lock()
			defer merging.Unlock()
			extent = extent.union(part)
		})
		if extent != noRange {
			i.extent = extent
		}
	})
	return i.extent
}

// Shown returns the values that the program has chosen for black and white.
func (i *Image) Shown() Range {
	if i.Range != nil {
		return *i.Range
	}
	return i.Extent()
}

// Thumbnail returns a PNG file of the image, reduced if a side is longer than given.
func (i *Image) Thumbnail(side int) []byte {
	plane := i.Plane(nil)
	size := plane.Bounds().Size()
	if longest := max(size.X, size.Y); longest > side {
		size.X, size.Y = max(1, size.X*side/longest), max(1, size.Y*side/longest)
	}
	var file bytes.Buffer
	_ = png.Encode(&file, plane.Sample(Sampling{Area: plane.Bounds(), Size: size, Shown: i.Shown(), Average: true}).Picture()) // a buffer takes all
	return file.Bytes()
}
