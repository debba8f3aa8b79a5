package figure

import (
	"image"
	"image/color"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

const plotWidth, plotHeight = 800, 560

func (f *Figure) renderPlot() image.Image {
	axes := plot.New()
	axes.Title.Text, axes.Title.TextStyle.Font, axes.Title.Padding = f.Title, sans(titleSize), margin
	axes.Legend.TextStyle.Font, axes.Legend.Top = sans(tickSize), true
	axes.Legend.XOffs, axes.Legend.YOffs, axes.Legend.ThumbnailWidth = -margin, -margin, 4*margin
	grid := plotter.NewGrid()
	grid.Vertical.Color, grid.Horizontal.Color = color.Gray{215}, color.Gray{215}
	axes.Add(grid)

	xs, ys := noRange, noRange
	for i, series := range f.Series {
		xs.include(series.X)
		ys.include(series.Y)
		axes.Add(f.trace(i))
		if i < len(f.Legend) {
			axes.Legend.Add(f.Legend[i], f.trace(i))
		}
	}
	setUpAxis(&axes.X, f.XLabel, f.XLimits, xs, 0.01)
	setUpAxis(&axes.Y, f.YLabel, f.YLimits, ys, 0.04)

	canvas := newCanvas(plotWidth, plotHeight)
	axes.Draw(draw.Crop(draw.New(canvas), margin, -2*margin, margin, -margin))
	return canvas.Image()
}

// setUpAxis spans the limits if there are any, and otherwise the data and a fraction more on each side.
func setUpAxis(axis *plot.Axis, label string, limits *Range, data Range, slack float64) {
	if limits != nil {
		data, slack = *limits, 0
	}
	if data == noRange {
		data = Range{0, 1}
	}
	extra := slack * (data.High - data.Low)
	// Ticks need a span that their labels can resolve.
	if size := max(-data.Low, data.High); data.High-data.Low <= max(size*1e-10, 1e-100) {
		extra = max(1, size/10)
	}
	axis.Min, axis.Max = data.Low-extra, data.High+extra
	axis.Label.Text, axis.Label.TextStyle.Font, axis.Label.Padding = label, sans(labelSize), margin/2
	axis.Tick.Label.Font, axis.Tick.Marker, axis.Padding = sans(tickSize), plot.TickerFunc(ticks), 0
}

// ticks marks multiples of 1, 2 or 5 times a power of ten. gonum's own choice is as few as three.
func ticks(low, high float64) []plot.Tick {
	const most = 9
	power := math.Pow10(int(math.Floor(math.Log10((high - low) / most))))
	step := 10 * power
	for _, factor := range []float64{5, 2, 1} {
		if factor*power*most >= high-low {
			step = factor * power
		}
	}
	var marks []plot.Tick
	for k := int64(math.Ceil(low/step - 1e-6)); float64(k) <= high/step+1e-6; k++ {
		value := float64(k) * step
		marks = append(marks, plot.Tick{Value: max(low, min(high, value)), Label: strconv.FormatFloat(value, 'g', 12, 64)})
	}
	return marks
}

// trace draws a series. It leaves out what would land on the same pixels, so that drawing
// a million points costs little more than drawing a thousand.
type trace struct {
	Series
	colour color.Color
}

// Plot implements plot.Plotter.
func (t trace) Plot(canvas draw.Canvas, axes *plot.Plot) {
	toX, toY := axes.Transforms(&canvas)
	var line []vg.Point
	marks := map[image.Point]bool{}
	for i, y := range t.Y {
		if !drawable(t.X[i]) || !drawable(y) {
			t.stroke(canvas, line)
			line = line[:0]
			continue
		}
		point := vg.Point{X: toX(t.X[i]), Y: toY(y)}
		if t.Style.Line != "" {
			line = append(line, point)
		}
		if t.Style.Marker != 0 && canvas.Contains(point) {
			if pixel := image.Pt(int(point.X), int(point.Y)); !marks[pixel] {
				marks[pixel] = true
				t.mark(canvas, point)
			}
		}
	}
	t.stroke(canvas, line)
}

// Thumbnail implements plot.Thumbnailer, for the legend.
func (t trace) Thumbnail(canvas *draw.Canvas) {
	centre := canvas.Center()
	if t.Style.Line != "" {
		t.stroke(*canvas, []vg.Point{{X: canvas.Min.X, Y: centre.Y}, {X: canvas.Max.X, Y: centre.Y}})
	}
	if t.Style.Marker != 0 {
		t.mark(*canvas, centre)
	}
}

func (t trace) mark(canvas draw.Canvas, point vg.Point) {
	glyph := markers[t.Style.Marker]
	glyph.Color = t.colour
	canvas.DrawGlyphNoClip(glyph, point)
}

func (t trace) stroke(canvas draw.Canvas, line []vg.Point) {
	// The rasteriser is quadratic in the crossings of one path, so a long line goes in pieces.
	const piece = 256
	style := draw.LineStyle{Color: t.colour, Width: 1.5, Dashes: dashes[t.Style.Line]}
	if len(line) == 1 {
		canvas.DrawGlyph(draw.GlyphStyle{Color: t.colour, Shape: draw.CircleGlyph{}, Radius: style.Width}, line[0])
	}
	for line = thin(line); len(line) > 1; line = line[min(piece, len(line)):] {
		canvas.StrokeLines(style, canvas.ClipLinesXY(line[:min(piece+1, len(line))])...)
	}
}

// thin reduces each run of points in one pixel column to its ends and its extremes.
func thin(line []vg.Point) []vg.Point {
	var kept []vg.Point
	for first := 0; first < len(line); {
		last, lowest, highest := first, first, first
		for column := math.Floor(float64(line[first].X)); last+1 < len(line) && math.Floor(float64(line[last+1].X)) == column; {
			last++
			if line[last].Y < line[lowest].Y {
				lowest = last
			} else if line[last].Y > line[highest].Y {
				highest = last
			}
		}
		for _, i := range slices.Compact([]int{first, min(lowest, highest), max(lowest, highest), last}) {
			kept = append(kept, line[i])
		}
		first = last + 1
	}
	return kept
}
