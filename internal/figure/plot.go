package figure

import (
	"image"
	"image/color"
	"math"
	"strconv"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

const plotWidth, plotHeight = 800, 560

func (f *Figure) renderPlot() image.Image {
	canvas := newCanvas(plotWidth, plotHeight)
	f.drawPlot(draw.New(canvas))
	return canvas.Image()
}

func (f *Figure) drawPlot(canvas draw.Canvas) {
	axes := plot.New()
	axes.Title.Text, axes.Title.TextStyle.Font, axes.Title.Padding = f.Title, sans(titleSize), margin
	axes.Legend.TextStyle.Font, axes.Legend.Top = sans(tickSize), true
	axes.Legend.XOffs, axes.Legend.YOffs, axes.Legend.ThumbnailWidth = -margin, -margin, 4*margin
	grid := plotter.NewGrid()
	grid.Vertical.Color, grid.Horizontal.Color = color.Gray{215}, color.Gray{215}
	axes.Add(grid)

	axes.Add(traces{f})
	for i, name := range f.Legend[:min(len(f.Legend), len(f.Series))] {
		axes.Legend.Add(name, f.pen(i))
	}
	x, y := f.Limits()
	setUpAxis(&axes.X, f.XLabel, x)
	setUpAxis(&axes.Y, f.YLabel, y)
	axes.Draw(draw.Crop(canvas, margin, -2*margin, margin, -margin))
}

func setUpAxis(axis *plot.Axis, label string, limits Range) {
	axis.Min, axis.Max = limits.Low, limits.High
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

// mostInk is what a file draws with smooth strokes and markers, in about a second.
const mostInk = 200_000

// traces draws the series of a figure.
type traces struct{ *Figure }

// Plot implements plot.Plotter.
func (t traces) Plot(canvas draw.Canvas, axes *plot.Plot) {
	t.draw(canvas, Range{axes.X.Min, axes.X.Max}, Range{axes.Y.Min, axes.Y.Max})
}

func (t traces) draw(canvas draw.Canvas, x, y Range) {
	// The outline's pixels are a little smaller than the canvas's if that has no whole number of them.
	room := canvas.Size()
	size := image.Pt(max(1, int(math.Ceil(float64(room.X)))), max(1, int(math.Ceil(float64(room.Y)))))
	place := func(p vg.Point) vg.Point {
		return canvas.Min.Add(vg.Point{X: p.X * room.X / vg.Length(size.X), Y: p.Y * room.Y / vg.Length(size.Y)})
	}
	outlines, sketch := t.Trace(Axes{x, y, size}, mostInk)
	if sketch != nil {
		canvas.DrawImage(canvas.Rectangle, sketch.upright())
	}
	for _, outline := range outlines {
		pen := t.pen(outline.Series)
		for _, line := range outline.Lines {
			for i, point := range line {
				line[i] = place(point)
			}
			pen.stroke(canvas, line)
		}
		for _, point := range outline.Marks {
			pen.mark(canvas, place(point))
		}
	}
}

// pen draws in the style of a series.
type pen struct {
	Style  Style
	colour color.Color
}

func (f *Figure) pen(series int) pen { return pen{f.Series[series].Style, f.Colour(series)} }

// Thumbnail implements plot.Thumbnailer, for the legend.
func (p pen) Thumbnail(canvas *draw.Canvas) {
	centre := canvas.Center()
	if p.Style.Line != "" {
		p.stroke(*canvas, []vg.Point{{X: canvas.Min.X, Y: centre.Y}, {X: canvas.Max.X, Y: centre.Y}})
	}
	if p.Style.Marker != 0 {
		p.mark(*canvas, centre)
	}
}

func (p pen) mark(canvas draw.Canvas, point vg.Point) {
	glyph := markers[p.Style.Marker]
	glyph.Color = p.colour
	canvas.DrawGlyphNoClip(glyph, point)
}

func (p pen) stroke(canvas draw.Canvas, line []vg.Point) {
	// The rasteriser is quadratic in the crossings of one path, so a long line goes in pieces.
	const piece = 256
	style := draw.LineStyle{Color: p.colour, Width: 1.5, Dashes: p.Style.Dashes()}
	if len(line) == 1 {
		canvas.DrawGlyph(draw.GlyphStyle{Color: p.colour, Shape: draw.CircleGlyph{}, Radius: style.Width}, line[0])
	}
	for ; len(line) > 1; line = line[min(piece, len(line)):] {
		canvas.StrokeLines(style, line[:min(piece+1, len(line))])
	}
}
