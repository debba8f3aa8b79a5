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

// projection places points for some axes.
type projection struct {
	Axes
	xGain, yGain float64
	corner       vg.Point
}

func (a Axes) projection() *projection {
	return &projection{
		a, float64(a.Size.X) / (a.X.High - a.X.Low), float64(a.Size.Y) / (a.Y.High - a.Y.Low),
		vg.Point{X: vg.Length(a.Size.X), Y: vg.Length(a.Size.Y)},
	}
}

func (p *projection) place(x, y float64) vg.Point {
	return vg.Point{X: vg.Length((x - p.X.Low) * p.xGain), Y: vg.Length((y - p.Y.Low) * p.yGain)}
}

// box returns the rectangle around the points of a block.
func (p *projection) box(b block) vg.Rectangle {
	from, to := p.place(b.x.Low, b.y.Low), p.place(b.x.High, b.y.High)
	return vg.Rectangle{Min: vg.Point{X: min(from.X, to.X), Y: min(from.Y, to.Y)}, Max: vg.Point{X: max(from.X, to.X), Y: max(from.Y, to.Y)}}
}

func (p *projection) meets(box vg.Rectangle) bool {
	return box.Max.X >= 0 && box.Max.Y >= 0 && box.Min.X <= p.corner.X && box.Min.Y <= p.corner.Y
}

func (p *projection) contains(point vg.Point) bool {
	return p.meets(vg.Rectangle{Min: point, Max: point})
}

// Outline is what a series puts in an area, in pixels. It leaves out what would land on the same pixels, so that
// drawing a million points costs little more than drawing a thousand.
type Outline struct {
	// Series is the index of the series in its figure.
	Series int
	// Lines has a line for each stretch between gaps. A point that stands alone is a line of one.
	Lines [][]vg.Point
	Marks []vg.Point
}

// outliner makes the outline of one series.
type outliner struct {
	*projection
	Outline
	hasLine, hasMarks bool
	line              thinLine
	// marked has a bit for each pixel, unless the marks are few.
	marked []uint64
}

func (p *projection) outline(series *Series) Outline {
	o := outliner{projection: p, hasLine: series.Style.Line != "", hasMarks: series.Style.Marker != 0, line: thinLine{width: p.corner.X}}
	const fewMarks = 1000
	if o.hasMarks && series.Len() > fewMarks {
		o.marked = make([]uint64, (p.Size.X+1)*(p.Size.Y+1)/64+1)
	}
	for k, b := range series.blocks {
		start, end := series.span(k)
		box := p.box(b)
		if isThin := !o.hasMarks && o.line.columnOf(box.Min) == o.line.columnOf(box.Max); b.hasGap || !isThin && p.meets(box) {
			for i := start; i < end; i++ {
				o.add(series.At(i))
			}
			continue
		}
		for _, i := range [...]int{start, min(b.lowest, b.highest), max(b.lowest, b.highest), end - 1} {
			o.add(series.At(i))
		}
	}
	o.endLine()
	return o.Outline
}

func (o *outliner) add(x, y float64) {
	if !drawable(x) || !drawable(y) {
		o.endLine()
		return
	}
	point := o.place(x, y)
	if o.hasLine {
		o.line.add(point)
	}
	if !o.hasMarks || !o.contains(point) {
		return
	}
	if pixel := int(point.Y)*(o.Size.X+1) + int(point.X); o.marked != nil {
		if o.marked[pixel/64]>>(pixel%64)&1 != 0 {
			return
		}
		o.marked[pixel/64] |= 1 << (pixel % 64)
	}
	o.Marks = append(o.Marks, point)
}

func (o *outliner) endLine() {
	switch points := o.line.end(); {
	case points == nil:
	case !slices.ContainsFunc(points, func(point vg.Point) bool { return !o.contains(point) }):
		o.Lines = append(o.Lines, points)
	case len(points) > 1:
		area := draw.Canvas{Rectangle: vg.Rectangle{Max: o.corner}}
		o.Lines = append(o.Lines, area.ClipLinesXY(points)...)
	}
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

func (t *thinLine) columnOf(point vg.Point) float64 {
	switch {
	case point.X < 0:
		return -1
	case point.X > t.width:
		return math.Inf(1)
	}
	return math.Floor(float64(point.X))
}

func (t *thinLine) add(point vg.Point) {
	column := t.columnOf(point)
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
