package figure

import (
	"image"
	"math"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Axes places data in an area of pixels: the Low ends at 0, and the High ends at Size.
type Axes struct {
	X, Y Range
	Size image.Point
}

// Limits returns the ranges of a plot's axes: those that the program has set, or else the data's and a little more.
func (f *Figure) Limits() (x, y Range) {
	span := func(limits *Range, slack float64, values func(Series) []float64) Range {
		if limits != nil {
			return limits.widened(0)
		}
		data := noRange
		for _, series := range f.Series {
			data = data.union(typed[float64](values(series)).extent(0, len(series.Y), false))
		}
		return data.widened(slack)
	}
	return span(f.XLimits, 0.01, func(s Series) []float64 { return s.X }), span(f.YLimits, 0.04, func(s Series) []float64 { return s.Y })
}

// widened adds a fraction on each side, or more if the labels of ticks could not resolve the range.
func (r Range) widened(slack float64) Range {
	if r == noRange {
		r = Range{0, 1}
	}
	extra := slack * (r.High - r.Low)
	if size := max(-r.Low, r.High); r.High-r.Low <= max(size*1e-10, 1e-100) {
		extra = max(1, size/10)
	}
	return Range{r.Low - extra, r.High + extra}
}

// Outline is what a series puts in an area, in pixels. It leaves out what would land on the same pixels, so that
// drawing a million points costs little more than drawing a thousand.
type Outline struct {
	// Lines has a line for each stretch between gaps. A point that stands alone is a line of one.
	Lines [][]vg.Point
	Marks []vg.Point
}

// Projection returns the function that places a point.
func (a Axes) Projection() func(x, y float64) vg.Point {
	xGain, yGain := float64(a.Size.X)/(a.X.High-a.X.Low), float64(a.Size.Y)/(a.Y.High-a.Y.Low)
	return func(x, y float64) vg.Point {
		return vg.Point{X: vg.Length((x - a.X.Low) * xGain), Y: vg.Length((y - a.Y.Low) * yGain)}
	}
}

// Outline projects a series.
func (a Axes) Outline(series Series) Outline {
	var outline Outline
	area := draw.Canvas{Rectangle: vg.Rectangle{Max: vg.Point{X: vg.Length(a.Size.X), Y: vg.Length(a.Size.Y)}}}
	line, place := thinLine{width: area.Max.X}, a.Projection()
	endLine := func() {
		if points := line.end(); len(points) > 1 {
			outline.Lines = append(outline.Lines, area.ClipLinesXY(points)...)
		} else if len(points) == 1 && area.Contains(points[0]) {
			outline.Lines = append(outline.Lines, points)
		}
	}
	const fewMarks = 1000
	var marked []uint64 // a bit for each pixel
	if series.Style.Marker != 0 && len(series.Y) > fewMarks {
		marked = make([]uint64, (a.Size.X+1)*(a.Size.Y+1)/64+1)
	}
	for i, y := range series.Y {
		if !drawable(series.X[i]) || !drawable(y) {
			endLine()
			continue
		}
		point := place(series.X[i], y)
		if series.Style.Line != "" {
			line.add(point)
		}
		if series.Style.Marker == 0 || !area.Contains(point) {
			continue
		}
		if pixel := int(point.Y)*(a.Size.X+1) + int(point.X); marked != nil {
			if marked[pixel/64]>>(pixel%64)&1 != 0 {
				continue
			}
			marked[pixel/64] |= 1 << (pixel % 64)
		}
		outline.Marks = append(outline.Marks, point)
	}
	endLine()
	return outline
}

// thinLine reduces each run of points in one pixel column to its ends and its extremes.
// All that lies to the left of the area is one column, and so is all to the right.
type thinLine struct {
	width vg.Length
	kept  []vg.Point

	column                       float64
	count                        int
	first, last, lowest, highest vg.Point
	lowestAt, highestAt          int
}

func (t *thinLine) add(point vg.Point) {
	column := math.Floor(float64(point.X))
	if point.X < 0 {
		column = -1
	} else if point.X > t.width {
		column = math.Inf(1)
	}
	switch {
	case t.count == 0 || column != t.column:
		t.endColumn()
		t.column, t.first, t.lowest, t.highest, t.lowestAt, t.highestAt = column, point, point, point, 0, 0
	case point.Y < t.lowest.Y:
		t.lowest, t.lowestAt = point, t.count
	case point.Y > t.highest.Y:
		t.highest, t.highestAt = point, t.count
	}
	t.last = point
	t.count++
}

func (t *thinLine) endColumn() {
	if t.count == 0 {
		return
	}
	points := [...]vg.Point{t.first, t.lowest, t.highest, t.last}
	if t.highestAt < t.lowestAt {
		points[1], points[2] = points[2], points[1]
	}
	t.kept, t.count = append(t.kept, slices.Compact(points[:])...), 0
}

// end returns the line, and starts another.
func (t *thinLine) end() []vg.Point {
	t.endColumn()
	line := t.kept
	t.kept = nil
	return line
}
