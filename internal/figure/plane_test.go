package figure

import (
	"fmt"
	"image"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/blazar-lang/blazar/internal/array"
)

func TestEveryCutShowsAndNamesItsOwnElements(t *testing.T) {
	data, shape := make([]uint8, 4*5*6), []int{4, 5, 6}
	for i := range data {
		data[i] = uint8(i)
	}
	volume := must(NewImage(array.Borrow(data, shape), nil))
	for axis, length := range shape {
		plane := volume.Plane(&Cut{axis, 99})
		raster := plane.Sample(Sampling{Area: plane.Bounds(), Size: plane.Bounds().Size(), Shown: Range{0, 255}})
		for i, got := range raster.Levels {
			at, values := plane.At(image.Pt(i%raster.Size.X, i/raster.Size.X))
			if want := data[(at[0]*5+at[1])*6+at[2]]; at[axis] != length-1 || got != want || values[0] != fmt.Sprint(want) {
				t.Fatalf("along %d, %v shows %d and reads %v, want %d", axis, at, got, values, want)
			}
		}
		if len(slices.Compact(raster.Levels)) != len(data)/length {
			t.Errorf("along %d the slice is %v", axis, raster.Levels)
		}
	}
}

func TestAnAverageLosesNoPixel(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		size := image.Pt(1+random.IntN(40), 1+random.IntN(40))
		data := make([]float32, size.X*size.Y*3)
		data[3*random.IntN(size.X*size.Y)+1] = 1e6
		plane := must(NewImage(array.Borrow(data, []int{size.Y, size.X, 3}), nil)).Plane(nil)
		reduced := image.Pt(1+random.IntN(size.X), 1+random.IntN(size.Y))
		levels := plane.Sample(Sampling{Area: plane.Bounds(), Size: reduced, Shown: Range{0, 1}, Average: true}).Levels
		if slices.Index(levels, 255)%3 != 1 {
			t.Fatalf("from %v to %v, the green pixel is lost", size, reduced)
		}
	}
}

func TestValuesAreExactAndAlphaSetsNoRange(t *testing.T) {
	wide := must(NewImage(array.Borrow([]int64{1<<62 + 1, 5, 7, -9}, []int{1, 1, 4}), nil))
	if _, values := wide.Plane(nil).At(image.Point{}); !slices.Equal(values, []string{"4611686018427387905", "5", "7", "-9"}) || wide.Extent().Low != 5 {
		t.Errorf("got %v from %v", values, wide.Extent())
	}
}

func TestAnUpdateReusesTheImageUnlessItIsBeingRead(t *testing.T) {
	data := make([]uint8, 3*bytesInPart)
	pixels := array.Borrow(data, []int{3, bytesInPart})
	shown := must(NewImage(pixels, &Range{0, 1}))
	if must(shown.Update(pixels, &Range{0, 1}, false)) != shown || shown.updates != 0 {
		t.Error("the same image was taken for another")
	}
	for _, at := range []int{len(data) - 1, bytesInPart, 0} {
		data[at] = slices.Max(data) + 1
		if must(shown.Update(pixels, nil, false)) != shown || !slices.Equal(bytesOf(shown.Pixels), data) || shown.Shown().High != float64(data[at]) {
			t.Errorf("a change at %d gave the range %v", at, shown.Shown())
		}
	}
	data[1] = 9
	shown.Read(func() {
		if next := must(shown.Update(pixels, nil, false)); next.Extent().High != 9 || bytesOf(shown.Pixels)[1] != 0 {
			t.Error("an update is lost, or has changed the image under its reader")
		}
	})
}

func BenchmarkSample(b *testing.B) {
	for _, side := range []int{512, 4096} {
		plane := must(NewImage(must(array.New(array.Float32, side, side, 3)), nil)).Plane(nil)
		for _, average := range []bool{false, true} {
			b.Run(fmt.Sprint(side, "/average=", average), func(b *testing.B) {
				for b.Loop() {
					plane.Sample(Sampling{Area: plane.Bounds(), Size: image.Pt(480, 480), Shown: Range{-1, 1}, Average: average})
				}
			})
		}
	}
}

func TestHistogram(t *testing.T) {
	plane := must(NewImage(array.Borrow([]float64{0, 0.9, 1, 3.5, 4, 5}, []int{2, 3}), nil)).Plane(nil)
	if got := plane.Histogram(Sampling{Area: plane.Bounds(), Size: image.Pt(3, 2)}, Range{0, 4}, 4); !slices.Equal(got[0], []int{2, 1, 0, 2}) {
		t.Errorf("got %v", got)
	}
}

func TestAnOutlineKeepsASpikeAndLittleElse(t *testing.T) {
	y := make([]float64, 100000)
	y[54321] = 1
	lines := Axes{Range{50000, 60000}, Range{-1, 1}, image.Pt(100, 100)}.projection().outline(new(line(y...))).Lines
	points, top := slices.Concat(lines...), 0.0
	for _, point := range points {
		top = max(top, float64(point.Y))
	}
	if len(points) > 4*102 || top != 100 {
		t.Errorf("%d points reach %v", len(points), top)
	}
}

func TestAnUpdateOfALargeImageStopsItsReaderAndKeepsItsMemory(t *testing.T) {
	pixels := must(array.New(array.Float32, 2048, 2048))
	shown := must(NewImage(pixels, nil))
	var stop atomic.Bool
	reading := make(chan struct{})
	go shown.Read(func() {
		close(reading)
		for plane := shown.Plane(nil); !stop.Load(); {
			plane.Sample(Sampling{Area: plane.Bounds(), Size: image.Pt(1, 1), Stop: &stop})
		}
	})
	<-reading
	pixels.SetReals(0, []float64{1})
	if updated := must(shown.Update(pixels, nil, false)); updated != shown || updated.Extent().High != 1 {
		t.Errorf("the update made a copy, or has the range %v", updated.Extent())
	}
	stop.Store(true)
}
