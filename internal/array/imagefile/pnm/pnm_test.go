package pnm

import (
	"slices"
	"testing"

	"github.com/blazar-lang/blazar/internal/array/filetest"
)

var files = map[string][]float64{
	"P1 3 1 0 10":                                {255, 0, 255},
	"P2\n# a comment\n2 1\n1000\n7 1000":         {7, 1000},
	"P3 1 1 3 0 1 3\n":                           {0, 85, 255},
	"P4 2 2\n\x80\x40":                           {0, 255, 255, 0},
	"P5\r\n2 1\r\n255\r\n\n\x20":                 {10, 32},
	"P5 1 1 4095\n\x0f\xff":                      {4095},
	"Pf 1 2 1\n\x3f\x80\x00\x00\x40\x00\x00\x00": {2, 1},
	"P7\nWIDTH 1\nHEIGHT 1\nDEPTH 2\nMAXVAL 255\nTUPLTYPE GRAYSCALE_ALPHA\nENDHDR\n\x01\x02": {1, 1, 1, 2},
}

func TestDecode(t *testing.T) {
	for data, want := range files {
		if got := filetest.Numbers(filetest.Must(Decode([]byte(data)))); !slices.Equal(got, want) {
			t.Errorf("%q: got %v, want %v", data, got, want)
		}
	}
	for data, cause := range map[string]string{"P2 2 1 9 1": "cut short", "P2 1 1 9 10": "from 0 to 9", "P5 1 1 0 x": "maximum", "P5 0 1 9 x": "no pixels"} {
		_, err := Decode([]byte(data))
		filetest.WantError(t, err, cause)
	}
}

func FuzzDecode(f *testing.F) {
	for data := range files {
		f.Add([]byte(data))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if pixels, err := Decode(data); err == nil && (pixels.Len() == 0 || pixels.Len() > 8*len(data)) {
			t.Errorf("%d bytes gave the shape %v", len(data), pixels.Shape())
		}
	})
}
