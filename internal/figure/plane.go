package figure

import (
	"image"
	"math"
	"sync"
	"sync/atomic"
)

// Cut chooses the grey slice of an image that has an Index along an Axis.
type Cut struct{ Axis, Index int }

// Plane is the two dimensions of an image that are in view.
type Plane struct {
	// Cut is nil for a whole grey or colour image.
	Cut *Cut
	// Channels is 1 for grey, and 3 for colour.
	Channels int

	image                         *Image
	numbers                       numbers
	size                          image.Point
	start, rowStride, pixelStride int
}

// Plane returns the slice nearest to a cut. Without one it is the whole image, or the middle slice of a volume.
func (i *Image) Plane(cut *Cut) Plane {
	shape := i.Shape()
	strides := [3]int{shape[1] * shape[2], shape[2], 1}
	p := Plane{Channels: 1, image: i, numbers: numbersOf(i.Pixels)}
	switch {
	case shape[2] == 1:
	case cut != nil:
		axis := max(0, min(cut.Axis, 2))
		p.Cut = &Cut{axis, max(0, min(cut.Index, shape[axis]-1))}
	case i.IsColour():
		p.Channels = 3
	default:
		p.Cut = &Cut{2, shape[2] / 2}
	}
	down, across := p.axes()
	p.size, p.rowStride, p.pixelStride = image.Pt(shape[across], shape[down]), strides[down], strides[across]
	if p.Cut != nil {
		p.start = p.Cut.Index * strides[p.Cut.Axis]
	}
	return p
}

func (p Plane) axes() (down, across int) {
	if p.Cut == nil || p.Cut.Axis == 2 {
		return 0, 1
	}
	return 1 - p.Cut.Axis, 2
}

// Bounds has the columns and rows.
func (p Plane) Bounds() image.Rectangle { return image.Rectangle{Max: p.size} }

// At returns the indices of a pixel within Bounds, as a program would write them, and the exact value of each channel.
func (p Plane) At(pixel image.Point) (indices []int, values []string) {
	indices, count := make([]int, 2, 3), p.image.Pixels.Extent(2)
	if p.Cut != nil {
		indices, count = indices[:3], 1
		indices[p.Cut.Axis] = p.Cut.Index
	}
	down, across := p.axes()
	indices[down], indices[across] = pixel.Y, pixel.X
	for channel := range count {
		values = append(values, p.numbers.text(p.start+pixel.Y*p.rowStride+pixel.X*p.pixelStride+channel))
	}
	return indices, values
}

// Sampling says how to make a picture of a plane.
type Sampling struct {
	// Area lies within the plane's bounds, and is reduced to Size. Neither is empty.
	Area image.Rectangle
	Size image.Point
	// Shown maps to black and white.
	Shown Range
	// Average makes each pixel the mean of those that it stands for, instead of the middle one.
	Average bool
	// Stop, if it is given and turns true, ends the work early and leaves the rest black. An update of the image sets it too.
	Stop *atomic.Bool
}

// Raster is a picture with a byte for each of 1 or 3 channels.
type Raster struct {
	Size     image.Point
	Channels int
	Levels   []byte
}

// Sample makes a picture, on all cores.
func (p Plane) Sample(s Sampling) Raster {
	raster := Raster{s.Size, p.Channels, make([]byte, s.Size.X*s.Size.Y*p.Channels)}
	gain, width := 1/(s.Shown.High-s.Shown.Low), s.Size.X*p.Channels
	p.rows(s, func(y int, values []float64) {
		if levels := raster.Levels[y*width:][:width]; p.image.Linear {
			toCurve(levels, values, s.Shown.Low, gain)
		} else {
			toLevels(levels, values, s.Shown.Low, gain)
		}
	})
	return raster
}

// rows gives the values of each row of a sampling, on several goroutines.
func (p Plane) rows(s Sampling, use func(y int, values []float64)) {
	columns, across := boxes(s.Area.Min.X, s.Area.Dx(), s.Size.X, s.Average)
	rows, down := boxes(s.Area.Min.Y, s.Area.Dy(), s.Size.Y, s.Average)
	offsets := make([]int, 0, len(columns)*p.Channels)
	for _, column := range columns {
		for channel := range p.Channels {
			offsets = append(offsets, column*p.pixelStride+channel)
		}
	}
	const readsInPart = 1 << 16
	taps := across * down
	inParts(len(rows), 1+readsInPart/(len(offsets)*taps), func(start, end int) {
		sums := make([]float64, len(offsets))
		for y := start; y < end && !p.isStopped(s.Stop); y++ {
			clear(sums)
			for tap := range taps {
				p.numbers.addAt(sums, p.start+(rows[y]+tap/across)*p.rowStride+tap%across*p.pixelStride, offsets)
			}
			if taps > 1 {
				for i := range sums {
					sums[i] *= 1 / float64(taps)
				}
			}
			use(y, sums)
		}
	})
}

func (p Plane) isStopped(stop *atomic.Bool) bool {
	if stop != nil && p.image.wanted.Load() {
		stop.Store(true)
	}
	return stop != nil && stop.Load()
}

// boxes covers length pixels from first on with count boxes of one width, and returns where each starts.
func boxes(first, length, count int, average bool) (starts []int, width int) {
	starts, width = make([]int, count), 1
	if average {
		width = (length + count - 1) / count
	}
	for i := range starts {
		centre := (float64(i) + 0.5) * float64(length) / float64(count)
		starts[i] = first + max(0, min(int(math.Round(centre-float64(width)/2)), length-width))
	}
	return starts, width
}

// level rounds to 0..top, and takes NaN as 0.
func level(x, top float64) int {
	switch {
	case x >= top:
		return int(top)
	case x > 0:
		return int(x + 0.5)
	}
	return 0
}

func toLevels(levels []byte, values []float64, low, gain float64) {
	gain *= 255
	for i, x := range values[:len(levels)] {
		levels[i] = byte(level((x-low)*gain, 255))
	}
}

// curveSteps keeps a step of the sRGB curve, where it is steepest, to a fifth of a level.
const curveSteps = 1 << 14

var sRGBCurve = sync.OnceValue(func() []byte {
	curve := make([]byte, curveSteps+1)
	for i := range curve {
		linear := float64(i) / curveSteps
		encoded := 12.92 * linear
		if linear > 0.0031308 {
			encoded = 1.055*math.Pow(linear, 1/2.4) - 0.055
		}
		curve[i] = byte(level(255*encoded, 255))
	}
	return curve
})

func toCurve(levels []byte, values []float64, low, gain float64) {
	curve := sRGBCurve()
	for i, x := range values[:len(levels)] {
		levels[i] = curve[level((x-low)*gain*curveSteps, curveSteps)]
	}
}

// Picture returns the raster as an opaque image.
func (r Raster) Picture() image.Image {
	bounds := image.Rectangle{Max: r.Size}
	if r.Channels == 1 {
		return &image.Gray{Pix: r.Levels, Stride: r.Size.X, Rect: bounds}
	}
	colour := image.NewRGBA(bounds)
	for i := range r.Size.X * r.Size.Y {
		rgb := r.Levels[3*i:]
		*(*[4]byte)(colour.Pix[4*i:]) = [4]byte{rgb[0], rgb[1], rgb[2], 255}
	}
	return colour
}

// Histogram counts the values of each channel in bins that share a span evenly. Other values are not counted.
// Of the sampling, Area, Size and Stop apply.
func (p Plane) Histogram(s Sampling, span Range, bins int) [][]int {
	counts := make([][]int, p.Channels)
	for channel := range counts {
		counts[channel] = make([]int, bins)
	}
	var counting sync.Mutex
	gain := float64(bins) / (span.High - span.Low)
	p.rows(s, func(_ int, values []float64) {
		counting.Lock()
		defer counting.Unlock()
		for channel, counts := range counts {
			for i := channel; i < len(values); i += p.Channels {
				if x := values[i]; span.Low <= x && x <= span.High {
					counts[level((x-span.Low)*gain-0.5, float64(bins-1))]++
				}
			}
		}
	})
	return counts
}
