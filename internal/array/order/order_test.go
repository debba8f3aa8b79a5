package order

import (
	"cmp"
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/array/datafile"
	"github.com/blazar-lang/blazar/internal/array/filetest"
)

// kinds makes the ith element of each kind of data.
func kinds[T array.Real](random *rand.Rand) map[string]func(i int) T {
	bitsOf := func(w uint64) T { return datafile.As[T]([]uint64{w})[0] }
	return map[string]func(int) T{
		"any bits":   func(int) T { return bitsOf(random.Uint64()) },
		"normal":     func(int) T { return T(50 + 10*random.NormFloat64()) },
		"few values": func(int) T { return T(random.IntN(5)) },
		"zeros":      func(int) T { return T(math.Copysign(0, random.NormFloat64())) },
		"descending": func(i int) T { return -T(i) },
		"outliers": func(i int) T {
			if i%5003 == 2 {
				return bitsOf(random.Uint64())
			}
			return bitsOf(0x3ff0_0000_3f80_0000 + random.Uint64N(999))
		},
	}
}

func ascending[T array.Real](x, y T) int {
	if math.IsNaN(float64(x)) || math.IsNaN(float64(y)) {
		return cmp.Compare(y, x)
	}
	return cmp.Compare(x, y)
}

// checkLines compares all three functions with a stable sort, along the middle dimension of a cube.
func checkLines[T array.Real](t *testing.T, name string, element func(int) T, planes int, l Lines) {
	data := make([]T, planes*l.Length*l.Step)
	for i := range data {
		data[i] = element(i)
	}
	x, percentages := array.Borrow(data, []int{planes, l.Length, l.Step}), []float64{50, 0, 100, 25}
	sorted := array.Read[T](filetest.Must(Sorted(t.Context(), x, LinesOf(x, 1))))
	indices := array.Read[int32](filetest.Must(Indices(t.Context(), x, l)))
	percentiles := filetest.Must(Percentiles(t.Context(), x, l, percentages))
	for line := range planes * l.Step {
		at := func(length, i int) int { return (line/l.Step*length+i)*l.Step + line%l.Step }
		item, want := func(i int) T { return data[at(l.Length, i)] }, make([]int, l.Length)
		for i := range want {
			want[i] = i
		}
		slices.SortFunc(want, func(i, j int) int { return cmp.Or(ascending(item(i), item(j)), i-j) })
		for i, index := range want {
			if got := sorted[at(l.Length, i)]; ascending(got, item(index)) != 0 || int(indices[at(l.Length, i)]) != index {
				t.Fatalf("%s %s %v: got %v from %d at %d, want %v from %d", name, x.Elem(), l, got, indices[at(l.Length, i)], i, item(index), index)
			}
		}
		for i, p := range percentages {
			place, got := p/100*float64(l.Length-1), percentiles[at(len(percentages), i)]
			low, high, part := float64(item(want[int(place)])), float64(item(want[int(math.Ceil(place))])), place-math.Floor(place)
			if math.IsNaN(float64(item(want[l.Length-1]))) {
				low = math.NaN()
			} else if low != high {
				low = low*(1-part) + high*part
			}
			if cmp.Compare(got, low) != 0 {
				t.Fatalf("%s %s %v: percentile %v is %v, want %v", name, x.Elem(), l, p, got, low)
			}
		}
	}
}

func checkType[T array.Real](t *testing.T) {
	for name, element := range kinds[T](rand.New(rand.NewPCG(1, 2))) {
		for _, length := range []int{1, 2, 7, 8, 19, 64, 131, 300} {
			checkLines(t, name, element, 19, Lines{length, 1})
			checkLines(t, name, element, 2, Lines{length, 19})
		}
		checkLines(t, name, element, 1, Lines{5000, 1})
		checkLines(t, name, element, 1, Lines{2*longLine + 5, 1})
	}
}

func TestEveryTypeAndShape(t *testing.T) {
	checkType[int8](t)
	checkType[uint16](t)
	checkType[uint32](t)
	checkType[int64](t)
	checkType[float32](t)
	checkType[float64](t)
	checkLines(t, "long columns", func(i int) uint64 { return uint64(i) * 0x9e3779b97f4a7c15 }, 1, Lines{longLine + 9, 2})
}

func TestWithoutVectors(t *testing.T) {
	defer func(had bool) { hasVectors = had }(hasVectors)
	hasVectors = false
	checkType[float32](t)
}

func TestNetworksOfEveryLength(t *testing.T) {
	element := kinds[int32](rand.New(rand.NewPCG(3, 4)))["any bits"]
	for length := 1; length <= longestRun; length += 1 + length/32 {
		checkLines(t, "any bits", element, 24, Lines{length, 1})
	}
}

func TestCancelling(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	x := filetest.Must(array.New(array.Float32, 4, longLine))
	for _, l := range []Lines{LinesOf(x, 0), LinesOf(x, 1)} {
		if _, err := Sorted(ctx, x, l); !errors.Is(err, context.Canceled) {
			t.Errorf("%v: got %v", l, err)
		}
	}
}
