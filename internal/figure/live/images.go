package live

import (
	"image"
	"math"

	"github.com/blazar-lang/blazar/internal/figure"
)

const (
	// maxViewSide is the most device pixels along a side of a view, which is more than an 8K screen has.
	maxViewSide = 8192
	// quickNumbers is the most that are read for a first answer. Past that it is made from a sample.
	quickNumbers  = 1 << 20
	histogramBins = 128
)

func (q question) size() image.Point {
	return image.Pt(max(1, min(q.Size[0], maxViewSide)), max(1, min(q.Size[1], maxViewSide)))
}

// chosen returns the black and white that the user or else the program has chosen.
func (q question) chosen(i *figure.Image) figure.Range {
	if q.Range != nil {
		return q.Range.asRange()
	}
	return i.Shown()
}

// exposed returns the black and white that are in effect.
func (q question) exposed(i *figure.Image) figure.Range {
	const mostStops = 64
	r := q.chosen(i)
	r.High = r.Low + (r.High-r.Low)/math.Exp2(max(-mostStops, min(q.Exposure, mostStops)))
	return r
}

func isLarge(plane figure.Plane, area image.Rectangle) bool {
	return area.Dx()*area.Dy()*plane.Channels > quickNumbers
}

// pixels answers with a part of an image, at no more than the view's resolution: a byte for each channel.
func pixels(q question, f *figure.Figure, e effort) answer {
	if f.Image == nil {
		return answer{}
	}
	plane := f.Image.Plane(q.Cut)
	area := image.Rect(q.Area[0], q.Area[1], q.Area[2], q.Area[3]).Intersect(plane.Bounds())
	if area.Empty() {
		return answer{}
	}
	size := image.Pt(min(q.size().X, area.Dx()), min(q.size().Y, area.Dy()))
	rough := !e.exact && size != area.Size() && isLarge(plane, area)
	raster := plane.Sample(figure.Sampling{Area: area, Size: size, Shown: q.exposed(f.Image), Average: !rough, Stop: e.stop})
	return answer{struct {
		Area     [4]int `json:"area"`
		Size     [2]int `json:"size"`
		Channels int    `json:"channels"`
	}{[4]int{area.Min.X, area.Min.Y, area.Max.X, area.Max.Y}, [2]int{size.X, size.Y}, raster.Channels}, raster.Levels, rough}
}

// valueAt answers with the numbers that the array has at a pixel.
func valueAt(q question, f *figure.Figure, _ effort) answer {
	if f.Image == nil {
		return answer{}
	}
	plane, pixel := f.Image.Plane(q.Cut), image.Pt(int(q.Point[0]), int(q.Point[1]))
	if !pixel.In(plane.Bounds()) {
		return answer{}
	}
	indices, values := plane.At(pixel)
	return answer{header: struct {
		Indices []int    `json:"indices"`
		Values  []string `json:"values"`
	}{indices, values}}
}

// histogram answers with the counts of a plane's values, over a span that has both the data and the program's range.
func histogram(q question, f *figure.Figure, e effort) answer {
	if f.Image == nil {
		return answer{}
	}
	plane, extent, usual := f.Image.Plane(q.Cut), f.Image.Extent(), pairOf(f.Image.Shown())
	span := figure.Range{Low: min(extent.Low, usual[0], usual[1]), High: max(extent.High, usual[0], usual[1])}
	sampling := figure.Sampling{Area: plane.Bounds(), Size: plane.Bounds().Size(), Stop: e.stop}
	rough := !e.exact && isLarge(plane, plane.Bounds())
	if rough {
		const sampleSide = 512
		sampling.Size = image.Pt(min(sampling.Size.X, sampleSide), min(sampling.Size.Y, sampleSide))
	}
	return answer{header: struct {
		Counts [][]int `json:"counts"`
		Span   pair    `json:"span"`
		Extent pair    `json:"extent"`
		Usual  pair    `json:"usual"`
		Type   string  `json:"type"`
	}{plane.Histogram(sampling, span, histogramBins), pairOf(span), pairOf(extent), usual, f.Image.Pixels.Elem().String()}, rough: rough}
}
