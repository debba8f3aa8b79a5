package live

import (
	"fmt"
	"image/color"
	"math"
	"reflect"

	"gonum.org/v1/plot/vg"

	"github.com/blazar-lang/blazar/internal/figure"
)

// The types here are those of web/src/figures/scene.ts.

// sceneUpdate lists all windows and figures, and describes those that have changed.
type sceneUpdate struct {
	Stage   figure.Stage   `json:"stage"`
	Failure string         `json:"failure"`
	Windows []string       `json:"windows"`
	Figures map[string]any `json:"figures"` // nil for one that is as before
	Changed map[string]any `json:"changed"` // windows
}

type windowPart struct {
	Name  string     `json:"name"`
	Form  *formPart  `json:"form,omitempty"`
	Tiles []tilePart `json:"tiles,omitempty"`
}

type formPart struct {
	Title   string      `json:"title"`
	Width   int         `json:"width"`
	Height  int         `json:"height"`
	X       int         `json:"x"`
	Y       int         `json:"y"`
	Centred bool        `json:"centred"`
	Root    controlPart `json:"root"`
}

type controlPart struct {
	ID       string        `json:"id"`
	Kind     figure.Kind   `json:"kind"`
	Label    string        `json:"label"`
	Text     string        `json:"text"`
	Value    float64       `json:"value"`
	Limits   pair          `json:"limits"`
	Step     float64       `json:"step"`
	Stamp    float64       `json:"stamp"`
	Items    []string      `json:"items,omitempty"`
	Icon     []byte        `json:"icon,omitempty"`
	Children []controlPart `json:"children,omitempty"`
	Tiles    []tilePart    `json:"tiles,omitempty"`
}

type tilePart struct {
	Rows    int    `json:"rows"`
	Columns int    `json:"columns"`
	Index   int    `json:"index"`
	Figure  string `json:"figure"`
}

type figurePart struct {
	ID     string `json:"id"`
	Title  string `json:"title"`
	XLabel string `json:"xLabel"`
	YLabel string `json:"yLabel"`
	Link   string `json:"link"`
	// Shape is that of an image.
	Shape     *[3]int      `json:"shape,omitempty"`
	Colour    bool         `json:"colour"`
	HasSeries bool         `json:"hasSeries"`
	Legend    []legendPart `json:"legend,omitempty"`
}

type legendPart struct {
	Name  string    `json:"name"`
	Style stylePart `json:"style"`
}

type stylePart struct {
	Colour string      `json:"colour"`
	Line   bool        `json:"line"`
	Dashes []vg.Length `json:"dashes,omitempty"`
	Marker string      `json:"marker,omitempty"`
}

// pair is a range.
type pair [2]float64

func pairOf(r figure.Range) pair { return pair{finite(r.Low), finite(r.High)} }

func (p pair) asRange() figure.Range { return figure.Range{Low: finite(p[0]), High: finite(p[1])} }

// finite returns the nearest number that JSON can hold and that leaves room for arithmetic, or 0 for NaN.
func finite(x float64) float64 {
	if math.IsNaN(x) {
		return 0
	}
	return max(-1e100, min(x, 1e100))
}

// sceneWatch remembers the parts that a page has, by name.
type sceneWatch struct{ windows, figures map[string]any }

func (s *sceneWatch) answer(screen *figure.Screen) (answer, <-chan struct{}) {
	update := sceneUpdate{Windows: []string{}, Figures: map[string]any{}, Changed: map[string]any{}}
	now := sceneWatch{map[string]any{}, map[string]any{}}
	changed := screen.Look(func(scene figure.Scene) {
		update.Stage, update.Failure = scene.Stage, scene.Failure
		for _, window := range scene.Windows {
			update.Windows, now.windows[window.Name] = append(update.Windows, window.Name), describeWindow(window)
		}
		for f := range scene.Figures {
			now.figures[f.ID] = describeFigure(f)
		}
	})
	for name, part := range now.windows {
		if !reflect.DeepEqual(part, s.windows[name]) {
			update.Changed[name] = part
		}
	}
	for id, part := range now.figures {
		if update.Figures[id] = nil; !reflect.DeepEqual(part, s.figures[id]) {
			update.Figures[id] = part
		}
	}
	*s = now
	return answer{header: update}, changed
}

func describeWindow(window *figure.Window) windowPart {
	if f := window.Form; f != nil {
		return windowPart{Name: window.Name, Form: &formPart{f.Title, f.Width, f.Height, f.X, f.Y, f.Centred, describeControl(f.Root)}}
	}
	return windowPart{Name: window.Name, Tiles: describeTiles(window.Display)}
}

func describeControl(c *figure.Control) controlPart {
	part := controlPart{
		ID: c.ID, Kind: c.Kind, Label: c.Label, Text: c.Text, Value: finite(c.Value), Limits: pairOf(c.Limits),
		Step: finite(c.Step), Stamp: c.Stamp, Items: c.Items, Icon: c.IconFile,
	}
	for _, child := range c.Children {
		part.Children = append(part.Children, describeControl(child))
	}
	if c.Display != nil {
		part.Tiles = describeTiles(c.Display)
	}
	return part
}

func describeTiles(display *figure.Display) (tiles []tilePart) {
	for _, tile := range display.Tiles {
		tiles = append(tiles, tilePart{tile.Rows, tile.Columns, tile.Index, tile.Figure.ID})
	}
	return tiles
}

func describeFigure(f *figure.Figure) figurePart {
	part := figurePart{ID: f.ID, Title: f.Title, XLabel: f.XLabel, YLabel: f.YLabel, Link: f.Link(), HasSeries: len(f.Series) > 0}
	if f.Image != nil {
		part.Shape, part.Colour = new(f.Image.Shape()), f.Image.IsColour()
	}
	for i, name := range f.Legend[:min(len(f.Legend), len(f.Series))] {
		part.Legend = append(part.Legend, legendPart{name, describeStyle(f, i)})
	}
	return part
}

// spell writes an opaque colour as CSS does.
func spell(colour color.Color) string {
	red, green, blue, _ := colour.RGBA()
	return fmt.Sprintf("#%02x%02x%02x", red>>8, green>>8, blue>>8)
}

func describeStyle(f *figure.Figure, series int) stylePart {
	style := f.Series[series].Style
	part := stylePart{Colour: spell(f.Colour(series)), Line: style.Line != "", Dashes: style.Dashes()}
	if style.Marker != 0 {
		part.Marker = string(style.Marker)
	}
	return part
}
