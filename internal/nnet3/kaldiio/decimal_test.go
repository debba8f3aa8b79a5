package kaldiio

import (
	"math"
	"math/rand/v2"
	"strconv"
	"testing"
)

func TestShortDecimalsAreThoseOfStrconv(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	values := []float32{0, 1, -0.5, 1e-4, 0.001, 0.01, 0.099999994, 9.9999999, 999999.94, 1234566.5, 1234567.5, 9999999, 1e7}
	for range 100_000 {
		values = append(values, float32(random.NormFloat64()*math.Pow10(random.IntN(16)-7)))
	}
	taken := 0
	for _, x := range values {
		if got, want := string(appendFeature(nil, x)), strconv.FormatFloat(float64(x), 'g', 7, 64); got != want {
			t.Fatalf("wrote %s for %s", got, want)
		}
		halfway := (float64(x) + float64(math.Nextafter32(x, 0))) / 2
		text := strconv.FormatFloat(halfway, 'f', random.IntN(15), 64)
		want, _ := strconv.ParseFloat(text, 32)
		if got, length := shortDecimal([]byte(text + " ")); length > 0 {
			if taken++; length != len(text) || math.Float32bits(got) != math.Float32bits(float32(want)) {
				t.Fatalf("read %v from %d bytes of %s", got, length, text)
			}
		}
	}
	if taken < len(values)/2 {
		t.Errorf("only %d numbers were short", taken)
	}
	for _, text := range []string{"- ", ". ", "1.2.3 ", "1e5 ", "1,5 ", "12"} {
		if _, length := shortDecimal([]byte(text)); length > 0 {
			t.Errorf("%q is taken for a short decimal", text)
		}
	}
}
