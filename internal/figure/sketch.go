package figure

import (
	"image"
	"image/color"
	"slices"

	"gonum.org/v1/plot/vg"
)

// Ink measures the work of drawing with smooth strokes. A vertex counts one.
const (
	inkInMarker  = 4
	pixelsPerInk = 32 // along a line
)

func (o Outline) ink() int {
	ink := float64(inkInMarker * len(o.Marks))
	for _, line := range o.Lines {
		for i, to := range line {
			ink += 1 + longerSide(to.Sub(line[max(i-1, 0)]))/pixelsPerInk
		}
	}
	return int(ink)
}

func longerSide(way vg.Point) float64 { return float64(max(way.X, -way.X, way.Y, -way.Y)) }

// Trace returns the outlines of the series that are in sight or, if those would take more than so much ink, a sketch.
func (f *Figure) Trace(axes Axes, mostInk int) (outlines []Outline, sketch *Sketch) {
	p, ink := axes.projection(), 0
	for i := range f.Series {
		outline := p.outline(&f.Series[i])
		if outline.Series = i; outline.Lines == nil && outline.Marks == nil {
			continue
		}
		if outlines = append(outlines, outline); sketch == nil {
			if ink += outline.ink(); ink <= mostInk {
				continue
			}
			sketch = &Sketch{image.NewPaletted(image.Rectangle{Max: axes.Size}, color.Palette{color.Transparent})}
		}
		for _, outline := range outlines {
			sketch.draw(outline, f.Colour(outline.Series))
		}
		outlines = nil
	}
	return outlines, sketch
}

// Sketch is a dense plot in thin solid lines and dots. Its first colour is transparent, and its rows run as Axes.Y does.
type Sketch struct{ *image.Paletted }

func (s *Sketch) draw(outline Outline, colour color.Color) {
	if !slices.Contains(s.Palette, colour) {
		s.Palette = append(s.Palette, colour)
	}
	index, pixels, width, height := byte(slices.Index(s.Palette, colour)), s.Pix, uint(s.Rect.Dx()), uint(s.Rect.Dy())
	// Places are in fixed point, in which a step is two additions.
	const fraction = 32
	fixed := func(length vg.Length) int64 { return int64(length * (1 << fraction)) }
	set := func(x, y int64) {
		if column, row := uint(x>>fraction), uint(y>>fraction); column < width && row < height {
			pixels[row*width+column] = index
		}
	}
	for _, line := range outline.Lines {
		for i, to := range line {
			from := line[max(i-1, 0)]
			steps := 1 + int(min(longerSide(to.Sub(from)), float64(width+height)))
			step := to.Sub(from).Scale(1 / vg.Length(steps))
			for x, y, right, down := fixed(from.X), fixed(from.Y), fixed(step.X), fixed(step.Y); steps >= 0; steps-- {
				set(x, y)
				x, y = x+right, y+down
			}
		}
	}
	for _, mark := range outline.Marks {
		for corner := range 4 {
			set(fixed(mark.X+vg.Length(corner%2)-0.5), fixed(mark.Y+vg.Length(corner/2)-0.5))
		}
	}
}

// upright returns the picture for a canvas, which measures upwards.
func (s *Sketch) upright() image.Image {
	picture := image.NewPaletted(s.Rect, s.Palette)
	picture.Pix = picture.Pix[:0]
	for y := s.Rect.Dy() - 1; y >= 0; y-- {
		picture.Pix = append(picture.Pix, s.Pix[y*s.Stride:][:s.Stride]...)
	}
	return picture
}
