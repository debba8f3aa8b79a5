package datafile_test

import (
	"context"
	"errors"
	"math"
	"os"
	"slices"
	"testing"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/array/datafile"
	"github.com/blazar-lang/blazar/internal/array/filetest"
)

func writeNew(ctx context.Context, path string, failure error) error {
	return datafile.Write(ctx, path, func(out *datafile.Output) error {
		_, err := out.WriteString("new")
		return errors.Join(err, out.Flush(), failure)
	})
}

func TestAFailedWriteKeepsTheOldFile(t *testing.T) {
	t.Chdir(t.TempDir())
	filetest.Put(t, "a", []byte("old"))
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	filetest.WantError(t, writeNew(ended, "a", nil), "canceled")
	filetest.WantError(t, writeNew(t.Context(), "a", errors.New("midway")), "midway")
	filetest.WantError(t, writeNew(t.Context(), ".", nil), "directory")
	if text, left := filetest.Must(os.ReadFile("a")), filetest.Must(os.ReadDir(".")); string(text) != "old" || len(left) != 1 {
		t.Errorf("the file has %q, and the folder %v", text, left)
	}
}

func TestLinksAndPermissionsSurvive(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := errors.Join(os.Symlink(filetest.Put(t, "a", nil), "link"), writeNew(t.Context(), "link", nil)); err != nil {
		t.Fatal(err)
	}
	if text, mode := filetest.Must(os.ReadFile("a")), filetest.Must(os.Stat("a")).Mode(); string(text) != "new" || mode != 0o600 {
		t.Errorf("the file has %q and the mode %v", text, mode)
	}
}

func TestConvertRoundsAndClips(t *testing.T) {
	a := filetest.Must(array.New(array.Float64, 7))
	a.SetReals(0, []float64{-300, -1.5, 0.49, 1.5, 300, math.NaN(), math.Inf(1)})
	for elem, want := range map[array.Elem][]float64{
		array.Uint8: {0, 0, 0, 2, 255, 0, 255}, array.Int8: {-128, -2, 0, 2, 127, 0, 127}, array.Int64: {-300, -2, 0, 2, 300, 0, math.MaxInt64},
	} {
		if got := filetest.Numbers(filetest.Must(datafile.Convert(a, elem))); !slices.Equal(got, want) {
			t.Errorf("%s: got %v", elem, got)
		}
	}
}

func TestHalf(t *testing.T) {
	for half, want := range map[uint16]float64{0: 0, 1: 0x1p-24, 0x3ff: 1023 * 0x1p-24, 0x3c00: 1, 0xc100: -2.5, 0x7bff: 65504, 0xfc00: math.Inf(-1)} {
		if got := datafile.Half(half); float64(got) != want {
			t.Errorf("%#x is %g, want %g", half, got, want)
		}
	}
}

// Long arrays of singles take another path than doubles.
func TestSinglesConvertLikeDoubles(t *testing.T) {
	edges := []float64{-1e30, -0.6, float64(math.Nextafter32(0.5, 0)), 0.5, 2.5, 254.5, 255.4, 256, 40000.5, 65535.5, 3e9, math.NaN(), math.Inf(1), math.Inf(-1)}
	numbers := slices.Repeat(edges, 3)
	doubles := array.Borrow(numbers, []int{len(numbers)})
	singles := filetest.Must(datafile.Convert(doubles, array.Float32))
	for _, elem := range []array.Elem{array.Uint8, array.Uint16} {
		got, want := filetest.Must(datafile.Convert(singles, elem)), filetest.Must(datafile.Convert(doubles, elem))
		back, wantBack := make([]float64, len(numbers)), make([]float64, len(numbers))
		filetest.Must(datafile.Convert(got, array.Float32)).CopyReals(back, 0)
		if want.CopyReals(wantBack, 0); !slices.Equal(back, wantBack) {
			t.Errorf("%s: got %v, want %v", elem, back, wantBack)
		}
	}
	if low, high := datafile.Extremes(array.Over(singles.Storage(), array.Float32, 32)); float32(low) != -1e30 || high != 3e9 {
		t.Errorf("the extremes are %g and %g", low, high)
	}
}

func TestConvertKeepsLargeWholeNumbers(t *testing.T) {
	fromFloat := filetest.Must(datafile.Convert(array.Borrow([]float64{1<<52 + 1}, []int{1}), array.Int64))
	fromSigned := filetest.Must(datafile.Convert(array.Borrow([]int64{1<<62 + 1}, []int{1}), array.Uint64))
	if a, b := array.Read[int64](fromFloat)[0], array.Read[uint64](fromSigned)[0]; a != 1<<52+1 || b != 1<<62+1 {
		t.Errorf("got %d and %d", a, b)
	}
}
