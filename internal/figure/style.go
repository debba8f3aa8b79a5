package figure

import (
	"fmt"
	"image/color"
	"strings"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Style is how a series looks, in the letters of a style string such as "r--o".
type Style struct {
	// Colour is one of "rgbcmykw", or 0 for the next colour of the cycle.
	Colour rune
	// Line is "-", "--", ":" or "-.", or empty for none.
	Line string
	// Marker is one of ".o+x*s^d", or 0 for none.
	Marker rune
}

var colours = map[rune]color.RGBA{
	'r': {214, 39, 40, 255}, 'g': {34, 139, 34, 255}, 'b': {31, 80, 220, 255}, 'c': {0, 180, 200, 255},
	'm': {200, 0, 200, 255}, 'y': {220, 190, 0, 255}, 'k': {0, 0, 0, 255}, 'w': {255, 255, 255, 255},
}

// colourCycle is Okabe and Ito's palette, which colour-blind readers can tell apart.
var colourCycle = []color.RGBA{
	{0, 114, 178, 255}, {213, 94, 0, 255}, {0, 158, 115, 255}, {204, 121, 167, 255},
	{230, 159, 0, 255}, {86, 180, 233, 255}, {0, 0, 0, 255},
}

var dashes = map[string][]vg.Length{"-": nil, "--": {8, 5}, ":": {1.5, 4}, "-.": {8, 4, 1.5, 4}}

var markers = map[rune]draw.GlyphStyle{
	'.': {Shape: draw.CircleGlyph{}, Radius: 2},
	'o': {Shape: draw.RingGlyph{}, Radius: 4},
	'+': {Shape: draw.PlusGlyph{}, Radius: 4},
	'x': {Shape: draw.CrossGlyph{}, Radius: 4},
	'*': {Shape: draw.CircleGlyph{}, Radius: 3.5},
	's': {Shape: draw.SquareGlyph{}, Radius: 4},
	'^': {Shape: draw.TriangleGlyph{}, Radius: 4},
	'd': {Shape: draw.BoxGlyph{}, Radius: 3.5},
}

// ParseStyle reads a style string. If it names neither a line nor a marker, those of usual apply.
func ParseStyle(text string, usual Style) (Style, error) {
	var style Style
	for _, line := range []string{"--", "-.", "-", ":"} {
		if strings.Contains(text, line) {
			style.Line = line
			break
		}
	}
	for _, letter := range strings.Replace(text, style.Line, "", 1) {
		if _, known := colours[letter]; known {
			style.Colour = letter
		} else if _, known := markers[letter]; known {
			style.Marker = letter
		} else {
			return Style{}, fmt.Errorf("the style %q has a %q; use a colour (rgbcmykw), a line (- -- : -.) and a marker (.o+x*s^d)", text, letter)
		}
	}
	if style.Line == "" && style.Marker == 0 {
		style.Line, style.Marker = usual.Line, usual.Marker
	}
	return style, nil
}

// Colour returns the colour of a series.
func (f *Figure) Colour(series int) color.RGBA {
	if colour, chosen := colours[f.Series[series].Style.Colour]; chosen {
		return colour
	}
	return colourCycle[series%len(colourCycle)]
}

// Dashes returns the lengths of the strokes and gaps of the line in turn, or nil for a solid one.
func (s Style) Dashes() []vg.Length { return dashes[s.Line] }
