// Package figure holds figures and forms as plain data, renders them to PNG and SVG, and serves their events.
//
// A Figure is one image or one set of axes. A Display is a window, or an area of a Form, that shows
// figures in tiles. A Gallery makes both, knows the current figure and the hold state, and writes each
// display to a file in its final state. Nothing is drawn until then, so an animation costs one copy a frame.
// A gallery may have a Screen instead, through which viewers look at it and send it input; package live is one.
//
// Memory is bounded: a gallery writes out and forgets its oldest displays once it has too many, and a
// plot drops its oldest series past maxSeries or maxPoints. A gallery belongs to the program's goroutine, and
// other goroutines go through its screen.
package figure

import (
	"fmt"
	"math"
	"slices"
)

// The most that one plot keeps of earlier drawings while it is held. The latest always stays whole.
const (
	maxSeries = 1 << 16
	maxPoints = 1 << 25
)

// Figure is an image or a plot, with its labels. Change it inside Gallery.Change.
type Figure struct {
	// ID names the figure to viewers.
	ID                    string
	Title, XLabel, YLabel string
	// Image is nil in a plot. Any series lie over it.
	Image *Image
	// Series grows or is replaced, but its elements never change, so copies of the figure can share it.
	Series []Series
	// Legend names the series, in order.
	Legend []string
	// XLimits and YLimits are nil while the axis follows the data.
	XLimits, YLimits *Range
	// OnSelectPoint is raised with the row and column of a chosen pixel.
	OnSelectPoint Event

	display *Display
	view    *view
	points  int
	changed signal
	// updates is how many the image had had when it was shown.
	updates int
}

// Range is the numbers from Low to High.
type Range struct{ Low, High float64 }

// NewLimits checks the ends of an axis.
func NewLimits(low, high float64) (*Range, error) {
	if !drawable(low) || !drawable(high) || low >= high {
		return nil, fmt.Errorf("the limits must be finite and ascending, not %g and %g", low, high)
	}
	return &Range{low, high}, nil
}

// drawable leaves out NaN, and numbers so large that arithmetic on an axis would overflow.
func drawable(x float64) bool { return math.Abs(x) < 1e100 }

// noRange contains nothing, and grows with union.
var noRange = Range{math.Inf(1), math.Inf(-1)}

func (r Range) union(other Range) Range { return Range{min(r.Low, other.Low), max(r.High, other.High)} }

func (f *Figure) setImage(image *Image) { f.Image, f.Series, f.points = image, nil, 0 }

// addSeries reports whether older series had to go. Then a quarter of the room is freed, so that it is seldom.
func (f *Figure) addSeries(series []Series) (dropped bool) {
	earlier := len(f.Series)
	f.Series = append(f.Series, series...)
	for _, s := range series {
		f.points += s.Len()
	}
	if earlier == 0 || len(f.Series) <= maxSeries && f.points <= maxPoints {
		return false
	}
	excess := 0
	for ; excess < earlier && (len(f.Series)-excess > maxSeries*3/4 || f.points > maxPoints*3/4); excess++ {
		f.points -= f.Series[excess].Len()
	}
	f.Series = slices.Clone(f.Series[excess:])
	f.Legend = f.Legend[min(excess, len(f.Legend)):]
	return true
}

func (f *Figure) bytes() int {
	if f.Image != nil {
		return f.Image.Pixels.Storage().Size() + 16*f.points
	}
	return 16 * f.points
}

// view is a node in a union-find forest of figures that zoom and pan together. It does not point back
// at them, so a link keeps no pixels alive.
type view struct {
	parent *view
	name   string
}

func (f *Figure) rootView() *view {
	if f.view == nil {
		f.view = &view{name: f.ID}
	}
	for f.view.parent != nil {
		f.view = f.view.parent
	}
	return f.view
}

// Connect links the zoom and pan of two figures, both ways and transitively.
func (f *Figure) Connect(other *Figure) {
	if !f.ConnectedTo(other) {
		other.rootView().parent = f.rootView()
	}
}

// Link has the same name for all figures that zoom and pan together.
func (f *Figure) Link() string { return f.rootView().name }

// ConnectedTo reports whether two figures zoom and pan together.
func (f *Figure) ConnectedTo(other *Figure) bool { return f.rootView() == other.rootView() }
