package figure

import (
	"image"
	"io"
	"strings"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgsvg"
)

// WriteSVG writes a plot as a vector drawing. The series of a dense one are a picture in it.
func (f *Figure) WriteSVG(w io.Writer) error { return writeSVG(w, []Tile{{Place{1, 1, 0}, f}}) }

// writeSVG gives each tile at least the room of a plot.
func writeSVG(w io.Writer, tiles []Tile) error {
	var size image.Point
	for _, tile := range tiles {
		size = image.Pt(max(size.X, plotWidth*tile.Columns), max(size.Y, plotHeight*tile.Rows))
	}
	canvas := vgsvg.New(vg.Length(size.X), vg.Length(size.Y))
	for _, tile := range tiles {
		cell := draw.Tiles{Rows: tile.Rows, Cols: tile.Columns}.At(draw.New(canvas), tile.column(), tile.row())
		if tile.Figure.Image == nil {
			tile.Figure.forXML().drawPlot(cell)
			continue
		}
		picture, room := tile.Figure.Render(), cell.Size()
		whole := vg.Point{X: vg.Length(picture.Bounds().Dx()), Y: vg.Length(picture.Bounds().Dy())}
		half := whole.Scale(min(room.X/whole.X, room.Y/whole.Y) / 2)
		cell.DrawImage(vg.Rectangle{Min: cell.Center().Sub(half), Max: cell.Center().Add(half)}, picture)
	}
	_, err := canvas.WriteTo(w)
	return err
}

// forXML returns a plot without the control characters that XML has no way to spell.
func (f *Figure) forXML() *Figure {
	clean := func(text string) string {
		return strings.Map(func(r rune) rune {
			if r < ' ' && r != '\n' || r == 0xfffe || r == 0xffff {
				return ' '
			}
			return r
		}, text)
	}
	plain := &Figure{Title: clean(f.Title), XLabel: clean(f.XLabel), YLabel: clean(f.YLabel), Series: f.Series, XLimits: f.XLimits, YLimits: f.YLimits}
	for _, name := range f.Legend {
		plain.Legend = append(plain.Legend, clean(name))
	}
	return plain
}
