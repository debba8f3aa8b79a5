package live

import (
	"encoding/binary"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/plot/vg"

	"github.com/blazar-lang/blazar/internal/figure"
)

// mostInk is what a page is asked to draw. Past that a plot goes as pixels.
const mostInk = 100_000

// visible returns the figure without the series that the user has hidden. The others keep their colours.
func (q question) visible(f *figure.Figure) *figure.Figure {
	shown := *f
	if len(q.Hidden) > 0 {
		shown.Series = slices.Clone(f.Series)
	}
	for _, i := range q.Hidden {
		if 0 <= i && i < len(f.Series) {
			shown.Series[i] = figure.Series{Style: f.Series[i].Style}
		}
	}
	return &shown
}

// axes returns the limits that the user has chosen, or else the figure's own. Y runs down the view.
func (q question) axes(f *figure.Figure) figure.Axes {
	axes := figure.Axes{Size: q.size()}
	if q.X != nil && q.Y != nil && q.X.isWide() && q.Y.isWide() {
		axes.X, axes.Y = q.X.asRange(), q.Y.asRange()
	} else {
		axes.X, axes.Y = f.Limits()
	}
	if f.Image == nil {
		axes.Y.Low, axes.Y.High = axes.Y.High, axes.Y.Low
	}
	return axes
}

func (p pair) isWide() bool { return finite(p[1])-finite(p[0]) > 1e-110 }

type tracesHeader struct {
	// X has the values at the left and right edges, and Y those at the top and bottom.
	X    pair   `json:"x"`
	Y    pair   `json:"y"`
	Size [2]int `json:"size"`
	// Traces describes a payload of points, or Palette one of a byte for each pixel, in which 0 is none and 1 the first colour.
	Traces  []tracePart `json:"traces,omitempty"`
	Palette []string    `json:"palette,omitempty"`
}

// tracePart stands for the next points of a payload, each two float32: those of each line, and then the marks.
type tracePart struct {
	Style stylePart `json:"style"`
	Lines []int     `json:"lines,omitempty"`
	Marks int       `json:"marks"`
}

// traces answers with the series as they fall on the pixels of a view.
func traces(q question, f *figure.Figure, _ effort) answer {
	axes := q.axes(f)
	header := tracesHeader{X: pairOf(axes.X), Y: pairOf(axes.Y), Size: [2]int{axes.Size.X, axes.Size.Y}}
	outlines, sketch := q.visible(f).Trace(axes, mostInk)
	if sketch != nil {
		for _, colour := range sketch.Palette[1:] {
			header.Palette = append(header.Palette, spell(colour))
		}
		return answer{header: header, payload: sketch.Pix}
	}
	var payload []byte
	for _, outline := range outlines {
		part := tracePart{Style: describeStyle(f, outline.Series), Marks: len(outline.Marks)}
		for _, line := range outline.Lines {
			part.Lines = append(part.Lines, len(line))
		}
		header.Traces = append(header.Traces, part)
		for _, point := range slices.Concat(append(outline.Lines, outline.Marks)...) {
			payload = binary.LittleEndian.AppendUint32(payload, math.Float32bits(float32(point.X)))
			payload = binary.LittleEndian.AppendUint32(payload, math.Float32bits(float32(point.Y)))
		}
	}
	return answer{header: header, payload: payload}
}

// nearest answers with the point in sight that is closest to a place in the view.
func nearest(q question, f *figure.Figure, _ effort) answer {
	series, index := q.axes(f).Nearest(q.visible(f).Series, vg.Point{X: vg.Length(q.Point[0]), Y: vg.Length(q.Point[1])})
	type point struct {
		Series int       `json:"series"`
		Index  int       `json:"index"`
		At     pair      `json:"at"`
		Text   [2]string `json:"text"`
		Colour string    `json:"colour"`
	}
	if series < 0 {
		return answer{header: point{Series: -1}}
	}
	x, y := f.Series[series].At(index)
	return answer{header: point{series, index, pair{x, y}, [2]string{exactly(x), exactly(y)}, describeStyle(f, series).Colour}}
}

// exactly spells a number in the fewest digits that give it back, in single precision if it was widened from that.
func exactly(x float64) string {
	if x == math.Trunc(x) && math.Abs(x) < 1e15 {
		return strconv.FormatInt(int64(x), 10)
	}
	if float64(float32(x)) == x {
		return strconv.FormatFloat(x, 'g', -1, 32)
	}
	return strconv.FormatFloat(x, 'g', -1, 64)
}
