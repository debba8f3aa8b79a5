package figure

import (
	"math"

	"gonum.org/v1/plot/vg"
)

// blockPoints is how many points of a series are summed up together. A view passes over the blocks that it need not
// look into, so a signal of ten million points is drawn as fast as one of a hundred thousand.
const blockPoints = 128

// Series is a line or a set of points, and never changes. A point that is not finite leaves a gap.
type Series struct {
	Style Style

	x, y   []float64
	blocks []block
}

// block sums up consecutive points.
type block struct {
	// x and y are the ranges of the coordinates that can be drawn, and lowest and highest the indices of the extremes of y.
	x, y            Range
	lowest, highest int
	hasGap          bool
}

// NewSeries keeps the coordinates that it is given. If x is nil, it counts from 0.
func NewSeries(x, y []float64, style Style) Series {
	s := Series{style, x, y, make([]block, (len(y)+blockPoints-1)/blockPoints)}
	const blocksInPart = 1 << 10
	inParts(len(s.blocks), blocksInPart, func(start, end int) {
		for k := start; k < end; k++ {
			s.blocks[k] = s.sumUp(s.span(k))
		}
	})
	return s
}

// Len returns the number of points.
func (s *Series) Len() int { return len(s.y) }

// At returns a point.
func (s *Series) At(i int) (x, y float64) {
	if s.x == nil {
		return float64(i), s.y[i]
	}
	return s.x[i], s.y[i]
}

// span returns the indices of the points of a block.
func (s *Series) span(block int) (start, end int) {
	return block * blockPoints, min((block+1)*blockPoints, len(s.y))
}

func (s *Series) sumUp(start, end int) block {
	b := block{x: noRange, y: noRange}
	for i := start; i < end; i++ {
		x, y := s.At(i)
		if !drawable(x) {
			x, b.hasGap = math.NaN(), true
		}
		if !drawable(y) {
			y, b.hasGap = math.NaN(), true
		}
		if x < b.x.Low {
			b.x.Low = x
		}
		if x > b.x.High {
			b.x.High = x
		}
		if y < b.y.Low {
			b.y.Low, b.lowest = y, i
		}
		if y > b.y.High {
			b.y.High, b.highest = y, i
		}
	}
	return b
}

// Limits returns the ranges of a plot's axes: those that the program has set, or else the data's and a little more.
func (f *Figure) Limits() (x, y Range) {
	x, y = noRange, noRange
	for _, series := range f.Series {
		for _, b := range series.blocks {
			x, y = x.union(b.x), y.union(b.y)
		}
	}
	choose := func(limits *Range, data Range, slack float64) Range {
		if limits != nil {
			return limits.widened(0)
		}
		return data.widened(slack)
	}
	return choose(f.XLimits, x, 0.01), choose(f.YLimits, y, 0.04)
}

// widened adds a fraction on each side, or more if the labels of ticks could not resolve the range.
func (r Range) widened(slack float64) Range {
	if r == noRange {
		r = Range{0, 1}
	}
	extra := slack * (r.High - r.Low)
	if size := max(-r.Low, r.High); r.High-r.Low <= max(size*1e-10, 1e-100) {
		extra = max(1, size/10)
	}
	return Range{r.Low - extra, r.High + extra}
}

// Nearest finds the point in sight that is closest to a place in the area. If there is none, series is -1.
func (a Axes) Nearest(all []Series, to vg.Point) (series, index int) {
	p, least := a.projection(), vg.Length(math.Inf(1))
	series = -1
	// The first point of each block gives a bound, which then rules out most blocks.
	for _, step := range [...]int{blockPoints, 1} {
		for s := range all {
			for k, b := range all[s].blocks {
				box := p.box(b)
				gap := vg.Point{X: max(box.Min.X-to.X, to.X-box.Max.X, 0), Y: max(box.Min.Y-to.Y, to.Y-box.Max.Y, 0)}
				if gap.Dot(gap) > least || !p.meets(box) {
					continue
				}
				for i, end := all[s].span(k); i < end; i += step {
					at := p.place(all[s].At(i))
					if way := at.Sub(to); way.Dot(way) < least && p.contains(at) {
						least, series, index = way.Dot(way), s, i
					}
				}
			}
		}
	}
	return series, index
}
