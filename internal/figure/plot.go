package figure

import (
	"image"
	"image/color"
	"io"
	"math"
	"strconv"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgsvg"
)

const plotWidth, plotHeight = 800, 560

func (f *Figure) renderPlot() image.Image {
	canvas := newCanvas(plotWidth, plotHeight)
	f.drawPlot(draw.New(canvas))
	return canvas.Image()
}

// WriteSVG writes a plot as a vector drawing.
func (f *Figure) WriteSVG(w io.Writer) error {
	// XML has no way to spell most control characters.
	clean := func(text string) string {
		return strings.Map(func(r rune) rune {
			if r < ' ' && r != '\n' || r == 0xfffe || r == 0xffff {
				return ' '
			}
			return r
		}, text)
	}
	plain := Figure{Title: clean(f.Title), XLabel: clean(f.XLabel), YLabel: clean(f.YLabel), Series: f.Series, XLimits: f.XLimits, YLimits: f.YLimits}
	for _, name := range f.Legend {
		plain.Legend = append(plain.Legend, clean(name))
	}
	canvas := vgsvg.New(plotWidth, plotHeight)
	plain.drawPlot(draw.New(canvas))
	_, err := canvas.WriteTo(w)
	return err
}

func (f *Figure) drawPlot(canvas draw.Canvas) {
	axes := plot.New()
	axes.Title.Text, axes.Title.TextStyle.Font, axes.Title.Padding = f.Title, sans(titleSize), margin
	axes.Legend.TextStyle.Font, axes.Legend.Top = sans(tickSize), true
	axes.Legend.XOffs, axes.Legend.YOffs, axes.Legend.ThumbnailWidth = -margin, -margin, 4*margin
	grid := plotter.NewGrid()
	grid.Vertical.Color, grid.Horizontal.Color = color.Gray{215}, color.Gray{215}
	axes.Add(grid)

	for i := range f.Series {
		axes.Add(f.trace(i))
		if i < len(f.Legend) {
			axes.Legend.Add(f.Legend[i], f.trace(i))
		}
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

// trace draws a series.
type trace struct {
	Series
	colour color.Color
}

func (f *Figure) trace(i int) trace { return trace{f.Series[i], f.Colour(i)} }

// Plot implements plot.Plotter.
func (t trace) Plot(canvas draw.Canvas, axes *plot.Plot) {
	t.draw(canvas, Range{axes.X.Min, axes.X.Max}, Range{axes.Y.Min, axes.Y.Max})
}

func (t trace) draw(canvas draw.Canvas, x, y Range) {
	// The outline's pixels are a little smaller than the canvas's if that has no whole number of them.
	room := canvas.Size()
	size := image.Pt(max(1, int(math.Ceil(float64(room.X)))), max(1, int(math.Ceil(float64(room.Y)))))
	place := func(p vg.Point) vg.Point {
		return canvas.Min.Add(vg.Point{X: p.X * room.X / vg.Length(size.X), Y: p.Y * room.Y / vg.Length(size.Y)})
	}
	outline := Axes{x, y, size}.Outline(t.Series)
	for _, line := range outline.Lines {
		for i, point := range line {
			line[i] = place(point)
		}
		t.stroke(canvas, line)
	}
	for _, point := range outline.Marks {
		t.mark(canvas, place(point))
	}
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
	style := draw.LineStyle{Color: t.colour, Width: 1.5, Dashes: t.Style.Dashes()}
	if len(line) == 1 {
		canvas.DrawGlyph(draw.GlyphStyle{Color: t.colour, Shape: draw.CircleGlyph{}, Radius: style.Width}, line[0])
	}
	for ; len(line) > 1; line = line[min(piece, len(line)):] {
		canvas.StrokeLines(style, line[:min(piece+1, len(line))])
	}
}
