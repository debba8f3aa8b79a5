package figure

import (
	"image"
	"image/color"
	"math"

	"golang.org/x/image/draw"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	vgdraw "gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
)

// Sizes are in pixels.
const (
	titleSize, labelSize, tickSize = 18, 15, 13
	// minImageSide is what a small image is enlarged towards, by a whole factor.
	minImageSide = 256
	// maxSheetSide bounds a grid of subplots. Tiles that would exceed it are scaled down.
	maxSheetSide = 8192
	margin       = 8
)

// Render draws a display with each figure in its tile.
func (d *Display) Render() image.Image {
	if len(d.Tiles) == 1 && d.Tiles[0].Place == (Place{1, 1, 0}) {
		return d.Tiles[0].Figure.Render()
	}
	pictures := make([]image.Image, len(d.Tiles))
	var size image.Point
	for i, tile := range d.Tiles {
		pictures[i] = tile.Figure.Render()
		size.X = max(size.X, min(maxSheetSide, (pictures[i].Bounds().Dx()+margin)*tile.Columns))
		size.Y = max(size.Y, min(maxSheetSide, (pictures[i].Bounds().Dy()+margin)*tile.Rows))
	}
	sheet := image.NewRGBA(image.Rectangle{Max: size})
	draw.Draw(sheet, sheet.Rect, image.White, image.Point{}, draw.Src)
	for i, tile := range d.Tiles {
		cell := image.Pt(size.X/tile.Columns, size.Y/tile.Rows)
		corner := image.Pt(tile.column()*cell.X, tile.row()*cell.Y)
		drawCentred(sheet, image.Rectangle{corner, corner.Add(cell)}, pictures[i])
	}
	return sheet
}

// drawCentred scales a picture down only if it does not fit.
func drawCentred(sheet draw.Image, area image.Rectangle, picture image.Image) {
	size := picture.Bounds().Size()
	scale := min(1, float64(area.Dx())/float64(size.X), float64(area.Dy())/float64(size.Y))
	size = image.Pt(int(scale*float64(size.X)), int(scale*float64(size.Y)))
	corner := area.Min.Add(area.Size().Sub(size).Div(2))
	draw.ApproxBiLinear.Scale(sheet, image.Rectangle{corner, corner.Add(size)}, picture, picture.Bounds(), draw.Src, nil)
}

// Render draws a figure. An image without labels keeps its exact pixels, unless it is tiny.
func (f *Figure) Render() image.Image {
	if f.Image == nil {
		return f.renderPlot()
	}
	return f.RenderPlane(f.Image.Plane(nil), f.Image.Shown())
}

// RenderPlane is Render for a plane of the figure's image, and a range, that the user has chosen.
func (f *Figure) RenderPlane(plane Plane, shown Range) image.Image {
	picture := plane.Sample(Sampling{Area: plane.Bounds(), Size: plane.Bounds().Size(), Shown: shown}).Picture()
	if size := picture.Bounds().Size(); 2*max(size.X, size.Y) <= minImageSide {
		enlarged := image.NewRGBA(image.Rectangle{Max: size.Mul(minImageSide / max(size.X, size.Y))})
		draw.NearestNeighbor.Scale(enlarged, enlarged.Rect, picture, picture.Bounds(), draw.Src, nil)
		picture = enlarged
	}
	if f.Series != nil {
		picture = f.withSeries(picture, plane.Bounds().Size())
	}
	if f.Title == "" && f.XLabel == "" && f.YLabel == "" {
		return picture
	}
	return f.withLabels(picture)
}

// withSeries draws the series over the picture of an image of a size. Their x is a column and their y a row.
func (f *Figure) withSeries(picture image.Image, size image.Point) image.Image {
	bounds := picture.Bounds()
	canvas := newCanvas(bounds.Dx(), bounds.Dy())
	draw.Draw(canvas.Image(), canvas.Image().Bounds(), picture, bounds.Min, draw.Src)
	traces{f}.draw(vgdraw.New(canvas), Range{-0.5, float64(size.X) - 0.5}, Range{float64(size.Y) - 0.5, -0.5})
	return canvas.Image()
}

// withLabels puts a band for each label around a picture.
func (f *Figure) withLabels(picture image.Image) image.Image {
	title, label := textStyle(titleSize), textStyle(labelSize)
	band := func(style text.Style, s string) int {
		if s == "" {
			return 0
		}
		return min(int(style.Height(s)), minImageSide) + 2*margin
	}
	top, bottom, left := band(title, f.Title), band(label, f.XLabel), band(label, f.YLabel)
	inner := picture.Bounds().Size()
	inner.X = max(inner.X, min(int(max(title.Width(f.Title), label.Width(f.XLabel)))+2*margin, maxSheetSide))
	width, height := left+inner.X, top+inner.Y+bottom

	canvas := newCanvas(width, height)
	// The canvas measures upwards from its bottom edge.
	at := func(x, y int) vg.Point { return vg.Point{X: vg.Length(x), Y: vg.Length(height - y)} }
	area := vgdraw.New(canvas)
	area.FillText(title, at(left+inner.X/2, top/2), f.Title)
	area.FillText(label, at(left+inner.X/2, height-bottom/2), f.XLabel)
	label.Rotation = math.Pi / 2
	area.FillText(label, at(left/2, top+inner.Y/2), f.YLabel)
	drawCentred(canvas.Image(), image.Rect(left, top, width, top+inner.Y), picture)
	return canvas.Image()
}

// newCanvas returns a white canvas on which a point is a pixel.
func newCanvas(width, height int) *vgimg.Canvas {
	return vgimg.NewWith(vgimg.UseWH(vg.Length(width), vg.Length(height)), vgimg.UseDPI(int(vg.Inch)))
}

func textStyle(size vg.Length) text.Style {
	return text.Style{
		Color: color.Black, Font: sans(size), Handler: plot.DefaultTextHandler,
		XAlign: text.XCenter, YAlign: text.YCenter,
	}
}

func sans(size vg.Length) font.Font {
	return font.Font{Typeface: "Liberation", Variant: "Sans", Size: size}
}
