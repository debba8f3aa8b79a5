package debug

import (
	"fmt"
	"math"
	"math/cmplx"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/figure"
	"github.com/blazar-lang/blazar/internal/quasar/value"
)

// Sample is a real number or a real array, as a probe shows it.
type Sample struct {
	// Round is that of a recording, from 1, and Counter the variable of its loop then, if it has a name.
	Round   int
	Counter Variable

	Number float64
	Array  *array.Array // or nil
	// shown is the number as the program has it, or the type and size of the array.
	shown value.Value
}

// SampleOf returns a number, or an array of at most three dimensions without copying it. Of complex ones it takes the magnitude.
func SampleOf(v value.Value) (Sample, error) {
	switch a := v.Array(); {
	case v.IsNumber() && v.Elem().IsComplex():
		return Sample{Number: cmplx.Abs(v.Complex()), shown: v}, nil
	case v.IsNumber():
		return Sample{Number: v.Float(), shown: v}, nil
	case a == nil || a.Len() == 0 || len(a.Shape()) > 3:
		return Sample{}, fmt.Errorf("a probe shows a number, a vector, an image or a volume, but this is %s", value.Describe(v))
	case a.Elem().IsComplex():
		magnitudes, err := array.New(a.Elem().Part(), a.Shape()...)
		for i := 0; i < a.Len() && err == nil; i++ {
			value.SetAt(magnitudes, i, value.Scalar(magnitudes.Elem(), cmplx.Abs(value.At(a, i).Complex())))
		}
		return Sample{Array: magnitudes, shown: value.OfArray(array.Hollow(a.Elem(), a.Shape()...))}, err
	default:
		return Sample{Array: a, shown: value.OfArray(array.Hollow(a.Elem(), a.Shape()...))}, nil
	}
}

// keptSample is SampleOf with an array of its own.
func keptSample(v value.Value, mostBytes int) (Sample, error) {
	s, err := SampleOf(v)
	switch {
	case err != nil:
	case s.bytes() > mostBytes:
		err = fmt.Errorf("%s is too large to record: take a slice of it", value.Describe(v))
	case s.Array != nil && s.Array == v.Array():
		s.Array, err = s.Array.Copy()
	}
	return s, err
}

func (s Sample) bytes() int {
	if s.Array == nil {
		return 0
	}
	return s.Array.Len() * s.Array.Elem().Size()
}

// Text gives the number, or says what the array is.
func (s Sample) Text() string {
	if s.Array == nil {
		return value.Format(s.shown)
	}
	text := array.FormatShape(s.Array.Shape()) + " " + value.TypeOf(s.shown).String()
	if s.shown.Array().Elem().IsComplex() {
		return text + ", magnitude"
	}
	return text
}

func (s Sample) isVector() bool {
	return s.Array.Len() == max(s.Array.Extent(0), s.Array.Extent(1))
}

// Figure draws a snapshot of the array: a vector as a line, and any other as an image. The range may be nil.
func (s Sample) Figure(shown *figure.Range) (figure.Figure, error) {
	if !s.isVector() {
		snapshot := figure.NewImage
		if s.Round > 0 { // a recording's own copy never changes
			snapshot = figure.ImageOf
		}
		image, err := snapshot(s.Array, shown)
		return figure.Figure{Image: image}, err
	}
	wide, err := array.New(array.Float64, s.Array.Len())
	if err != nil {
		return figure.Figure{}, err
	}
	heights := array.Overwrite[float64](wide)
	s.Array.CopyReals(heights, 0)
	return figure.Figure{Series: []figure.Series{figure.NewSeries(nil, heights, figure.Style{Line: "-"})}, YLimits: shown}, nil
}

// Thumbnail returns a PNG file of an image with at most so many pixels a side. For a vector it returns at most twice as
// many heights from 0 to 1 instead, which trace its outline.
func (s Sample) Thumbnail(side int) (png []byte, heights []float64, err error) {
	if !s.isVector() {
		image, err := figure.ImageOf(s.Array, nil)
		if err != nil {
			return nil, nil, err
		}
		return image.Thumbnail(side), nil, nil
	}
	columns, count := min(side, s.Array.Len()), s.Array.Len()
	all := figure.Range{Low: math.Inf(1), High: math.Inf(-1)}
	for column := range columns { // each has its least and its greatest
		r := figure.ExtentOf(s.Array, column*count/columns, (column+1)*count/columns)
		heights, all = append(heights, r.Low, r.High), figure.Range{Low: min(all.Low, r.Low), High: max(all.High, r.High)}
	}
	for i, x := range heights {
		if heights[i] = (x - all.Low) / (all.High - all.Low); math.IsNaN(heights[i]) || math.IsInf(x, 0) {
			heights[i] = 0.5
		}
	}
	return nil, heights, nil
}
