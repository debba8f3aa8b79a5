package figure

import (
	"image"

	"golang.org/x/image/draw"
	vgdraw "gonum.org/v1/plot/vg/draw"
)

// withSeries draws the series over the picture of an image of a size. Their x is a column and their y a row.
func (f *Figure) withSeries(picture image.Image, size image.Point) image.Image {
	bounds := picture.Bounds()
	canvas := newCanvas(bounds.Dx(), bounds.Dy())
	draw.Draw(canvas.Image(), canvas.Image().Bounds(), picture, bounds.Min, draw.Src)
	for i := range f.Series {
		f.trace(i).draw(vgdraw.New(canvas), Range{-0.5, float64(size.X) - 0.5}, Range{float64(size.Y) - 0.5, -0.5})
	}
	return canvas.Image()
}
