package figure

import (
	"image"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"gonum.org/v1/plot/vg"
)

// walk returns a random walk with a few gaps.
func walk(random *rand.Rand, count int) []float64 {
	values, at := make([]float64, count), 0.0
	for i := range values {
		if at += random.NormFloat64(); random.IntN(count/3) == 0 {
			values[i] = math.NaN()
		} else {
			values[i] = at
		}
	}
	return values
}

func TestBlocksChangeNeitherTheSketchNorTheNearestPoint(t *testing.T) {
	const points = 20_000
	for seed := range uint64(24) {
		random := rand.New(rand.NewPCG(seed, 0))
		x, style := [][]float64{nil, walk(random, points)}[seed%2], []Style{{Line: "-"}, {Marker: '.'}, {Line: "-", Marker: '.'}}[seed%3]
		summed := NewSeries(x, walk(random, points), style)
		plain := summed
		plain.blocks = slices.Repeat([]block{{x: Range{-1e9, 1e9}, y: Range{-1e9, 1e9}, hasGap: true}}, len(summed.blocks))

		axes := Axes{Size: image.Pt(20, 50)}
		axes.X, axes.Y = (&Figure{Series: []Series{summed}}).Limits()
		axes.X.High -= random.Float64() * (axes.X.High - axes.X.Low) / 2
		axes.Y = Range{axes.Y.High - random.Float64()*(axes.Y.High-axes.Y.Low)/2, axes.Y.Low}
		to := vg.Point{X: vg.Length(20 * random.Float64()), Y: vg.Length(50 * random.Float64())}
		look := func(s Series) []any {
			_, sketch := (&Figure{Series: []Series{s}}).Trace(axes, -1)
			series, index := axes.Nearest([]Series{s}, to)
			return []any{sketch, series, index}
		}
		if got, want := look(summed), look(plain); !reflect.DeepEqual(got, want) {
			t.Errorf("seed %d: the sketches differ, or the nearest point is %v and not %v", seed, got[1:], want[1:])
		}
	}
}

func TestADenseFileIsUpright(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	x, y := make([]float64, mostInk/4), make([]float64, mostInk/4)
	for i := range x {
		x[i], y[i] = random.Float64(), random.Float64()
	}
	picture := (&Figure{Series: []Series{NewSeries(x, y, Style{Line: "-", Colour: 'r'})}, YLimits: &Range{0, 3}}).Render()
	upper, lower := count(picture, image.Rect(0, 0, plotWidth, plotHeight/2), red), count(picture, picture.Bounds(), red)
	if upper > 0 || lower < plotWidth*plotHeight/5 {
		t.Errorf("%d of %d pixels of the line are in the upper half", upper, lower)
	}
}
