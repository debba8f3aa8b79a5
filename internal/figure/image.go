package figure

import (
	"bytes"
	"errors"
	"fmt"
	"image/png"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/array/cores"
	"github.com/blazar-lang/blazar/internal/array/imagefile"
)

// Image is a snapshot of pixels: grey, RGB with any fourth channel ignored, or else a volume of grey slices.
// Only Update changes it, and never its shape. A goroutine other than the one that updates it reads it inside Read.
type Image struct {
	Pixels *array.Array
	// Range maps to black and white. If it is nil, the least and greatest finite values do.
	Range *Range
	// Linear says that the values are light intensities, to be shown through the sRGB curve.
	Linear bool
	// IsStack says that the third dimension counts slices, even if there are three or four.
	IsStack bool

	// reading is held by readers, and wanted asks those that can stop early to do so.
	reading sync.RWMutex
	wanted  atomic.Bool
	updates int
	measure *sync.Once
	extent  Range
}

// NewImage copies pixels, so that later stores do not change what is shown.
func NewImage(pixels *array.Array, shown *Range) (*Image, error) {
	return (*Image)(nil).Update(pixels, shown, false)
}

// ImageOf is NewImage without the copy, for pixels that stay as they are while the image is in use.
func ImageOf(pixels *array.Array, shown *Range) (*Image, error) {
	return &Image{Pixels: pixels, Range: shown, measure: &sync.Once{}}, checkImage(pixels)
}

// Update is NewImage for pixels that replace those of i, which may be nil. It changes and returns i itself if that has
// the right shape: fresh memory would cost a large frame several times as much.
func (i *Image) Update(pixels *array.Array, shown *Range, linear bool) (*Image, error) {
	if err := checkImage(pixels); err != nil {
		return nil, err
	}
	from := bytesOf(pixels)
	if i != nil && i.Pixels.Elem() == pixels.Elem() && slices.Equal(i.Pixels.Shape(), pixels.Shape()) {
		to := i.Pixels.Storage().Acquire(array.ForWrite)
		sameRange := i.Range == shown || i.Range != nil && shown != nil && *i.Range == *shown
		alike := sharedStart(to, from)
		if alike == len(from) && sameRange && i.Linear == linear {
			return i, nil
		}
		if i.exclude(len(from)) {
			defer i.reading.Unlock()
			copyInParts(to[alike:], from[alike:])
			i.Range, i.Linear, i.measure, i.updates = shown, linear, &sync.Once{}, i.updates+1
			return i, nil
		}
	}
	storage, err := array.AllocateUninitialised(len(from))
	if err != nil {
		return nil, err
	}
	copyInParts(storage.Acquire(array.ForOverwrite), from)
	return &Image{Pixels: array.Over(storage, pixels.Elem(), pixels.Shape()...), Range: shown, Linear: linear, measure: &sync.Once{}}, nil
}

// exclude locks out readers, and reports whether it has. It waits for them only if a fresh copy of so many bytes would take longer.
func (i *Image) exclude(bytes int) bool {
	const slowToCopy = 16 << 20
	if bytes < slowToCopy {
		return i.reading.TryLock()
	}
	i.wanted.Store(true)
	defer i.wanted.Store(false)
	i.reading.Lock()
	return true
}

// Read keeps the image, which may be nil, as it is while a function runs.
func (i *Image) Read(read func()) {
	if i != nil {
		i.reading.RLock()
		defer i.reading.RUnlock()
	}
	read()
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

// sharedStart returns how many bytes two slices of one length have alike before the first part that differs.
func sharedStart(x, y []byte) int {
	var mutex sync.Mutex
	alike := len(x)
	earliest := func(start int) int {
		mutex.Lock()
		defer mutex.Unlock()
		alike = min(alike, start)
		return alike
	}
	inParts(len(x), bytesInPart, func(start, end int) {
		if start < earliest(len(x)) && !bytes.Equal(x[start:end], y[start:end]) {
			earliest(start)
		}
	})
	return alike
}

func copyInParts(to, from []byte) {
	inParts(len(from), bytesInPart, func(start, end int) { copy(to[start:end], from[start:end]) })
}

// bytesInPart is enough to repay a goroutine, and for Go's copy to bypass the cache.
const bytesInPart = 4 << 20

// inParts calls work for each part of 0..count, on all cores if there are several parts.
func inParts(count, part int, work func(start, end int)) {
	_ = cores.Each((count+part-1)/part, func(i int) error { // which never fails
		work(i*part, min((i+1)*part, count))
		return nil
	})
}

// Shape returns the rows, columns and channels or slices.
func (i *Image) Shape() [3]int {
	return [3]int{i.Pixels.Extent(0), i.Pixels.Extent(1), i.Pixels.Extent(2)}
}

// IsColour reports whether the third dimension is taken for red, green and blue.
func (i *Image) IsColour() bool {
	return !i.IsStack && (i.Pixels.Extent(2) == 3 || i.Pixels.Extent(2) == 4)
}

// Extent returns the least and greatest finite values, alpha aside, or 0 and 0 if there are none.
func (i *Image) Extent() Range {
	i.measure.Do(func() {
		if i.extent = extentOf(i.Pixels, 0, i.Pixels.Len(), i.IsColour() && i.Pixels.Extent(2) == 4); i.extent == noRange {
			i.extent = Range{}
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
