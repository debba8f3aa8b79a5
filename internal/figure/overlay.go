package figure

import (
	"image"

	"golang.org/x/image/draw"
	"gonum.org/v1/plot"
	vgdraw "gonum.org/v1/plot/vg/draw"
)

// withSeries draws the series over the picture of the figure's image. Their x is a column and their y a row.
func (f *Figure) withSeries(picture image.Image) image.Image {
	bounds := picture.Bounds()
	canvas := newCanvas(bounds.Dx(), bounds.Dy())
	draw.Draw(canvas.Image(), canvas.Image().Bounds(), picture, bounds.Min, draw.Src)
	axes := plot.New()
	axes.X.Min, axes.X.Max = -0.5, float64(f.Image.Pixels.Extent(1))-0.5
	axes.Y.Min, axes.Y.Max = -0.5, float64(f.Image.Pixels.Extent(0))-0.5
	axes.Y.Scale = plot.InvertedScale{Normalizer: plot.LinearScale{}}
	for i := range f.Series {
		f.trace(i).Plot(vgdraw.New(canvas), axes)
	}
	return canvas.Image()
}

func (f *Figure) trace(i int) trace {
	colour, chosen := colours[f.Series[i].Style.Colour]
	if !chosen {
		colour = colourCycle[i%len(colourCycle)]
	}
	return trace{f.Series[i], colour}
}
