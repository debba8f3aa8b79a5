package live

import (
	"encoding/binary"
	"image"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/plot/vg"

	"github.com/blazar-lang/blazar/internal/figure"
)

// maxVertices is the most that a page is asked to draw, with a marker counted as several. Past that a plot goes as pixels.
const (
	maxVertices      = 60_000
	verticesInMarker = 4
)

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
	var outlines []figure.Outline
	var dense *sketch
	vertices := 0
	for i, series := range f.Series {
		if slices.Contains(q.Hidden, i) {
			continue
		}
		outline := axes.Outline(series)
		part := tracePart{Style: describeStyle(f, i), Marks: len(outline.Marks)}
		vertices += verticesInMarker * len(outline.Marks)
		for _, line := range outline.Lines {
			part.Lines, vertices = append(part.Lines, len(line)), vertices+len(line)
		}
		outlines, header.Traces = append(outlines, outline), append(header.Traces, part)
		if vertices > maxVertices {
			if dense == nil {
				dense = &sketch{size: axes.Size, colours: make([]byte, axes.Size.X*axes.Size.Y)}
			}
			for k, outline := range outlines {
				dense.draw(outline, header.Traces[k].Style.Colour)
			}
			outlines, header.Traces = nil, nil
		}
	}
	if dense != nil {
		header.Palette = dense.palette
		return answer{header: header, payload: dense.colours}
	}
	var payload []byte
	for _, outline := range outlines {
		for _, point := range slices.Concat(append(outline.Lines, outline.Marks)...) {
			payload = binary.LittleEndian.AppendUint32(payload, math.Float32bits(float32(point.X)))
			payload = binary.LittleEndian.AppendUint32(payload, math.Float32bits(float32(point.Y)))
		}
	}
	return answer{header: header, payload: payload}
}

// sketch is a plot with too many points for a page, in thin solid lines and dots.
type sketch struct {
	size    image.Point
	colours []byte
	palette []string
}

func (s *sketch) draw(outline figure.Outline, colour string) {
	if !slices.Contains(s.palette, colour) {
		s.palette = append(s.palette, colour)
	}
	index := byte(1 + slices.Index(s.palette, colour))
	set := func(x, y vg.Length) {
		if pixel := image.Pt(int(x), int(y)); pixel.In(image.Rectangle{Max: s.size}) {
			s.colours[pixel.Y*s.size.X+pixel.X] = index
		}
	}
	for _, line := range outline.Lines {
		from := line[0]
		for _, to := range line {
			way := to.Sub(from)
			steps := 1 + int(min(max(way.X, -way.X, way.Y, -way.Y), maxViewSide))
			for step, at := way.Scale(1/vg.Length(steps)), from; steps >= 0; steps, at = steps-1, at.Add(step) {
				set(at.X, at.Y)
			}
			from = to
		}
	}
	for _, mark := range outline.Marks {
		for corner := range 4 {
			set(mark.X+vg.Length(corner%2)-0.5, mark.Y+vg.Length(corner/2)-0.5)
		}
	}
}

// nearest answers with the point in sight that is closest to a place in the view.
func nearest(q question, f *figure.Figure, _ effort) answer {
	axes := q.axes(f)
	place, least := axes.Projection(), vg.Length(math.Inf(1))
	series, index := -1, 0
	for s, candidate := range f.Series {
		if slices.Contains(q.Hidden, s) {
			continue
		}
		for i, y := range candidate.Y {
			at := place(candidate.X[i], y)
			way := at.Sub(vg.Point{X: vg.Length(q.Point[0]), Y: vg.Length(q.Point[1])})
			if way.Dot(way) < least && 0 <= min(at.X, at.Y) && at.X <= vg.Length(axes.Size.X) && at.Y <= vg.Length(axes.Size.Y) {
				least, series, index = way.Dot(way), s, i
			}
		}
	}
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
	x, y := f.Series[series].X[index], f.Series[series].Y[index]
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
