package exr

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/array/filetest"
)

func must[T any](result T, err error) T { return filetest.Must(result, err) }

func encode(pixels *array.Array) []byte {
	var file bytes.Buffer
	return must(&file, Encode(&file, pixels)).Bytes()
}

// rewritten returns the file b.exr that a command makes of a.exr.
func rewritten(t testing.TB, data []byte, command string) []byte {
	folder := t.TempDir()
	filetest.Put(t, filepath.Join(folder, "a.exr"), data)
	filetest.Run(t, folder, command+" b.exr")
	return must(os.ReadFile(filepath.Join(folder, "b.exr")))
}

const toHalves = "ffmpeg -i a.exr -format half -compression rle"

var rewrites = map[string]float64{ // with the error that they may make
	"exrmaketiled -z none -t 16 7 a.exr":         0,
	"exrmaketiled -z rle -m a.exr":               0,
	"exrmaketiled -z zip -r a.exr":               0,
	"exrmaketiled -z piz -t 29 22 a.exr":         0,
	"exrmaketiled -z pxr24 a.exr":                1e-3,
	"exrmultipart -combine -i a.exr::x a.exr -o": 0,
}

func TestFilesOfOpenEXR(t *testing.T) {
	for _, channels := range []int{1, 3, 4} {
		want := filetest.Image(array.Float32, 20, 37, 70, channels)
		floats := encode(want)
		filetest.Compare(t, must(Decode(filetest.Input(floats))), want, 1, 0)
		files := [][]byte{floats}
		if channels == 3 {
			files = append(files, rewritten(t, floats, toHalves))
			filetest.Compare(t, must(Decode(filetest.Input(files[1]))), want, 1, 0.02)
		}
		for command, tolerance := range rewrites {
			for i, data := range files {
				t.Run(fmt.Sprint(channels, i, command), func(t *testing.T) {
					filetest.Compare(t, must(Decode(filetest.Input(rewritten(t, data, command)))), must(Decode(filetest.Input(data))), 1, tolerance)
				})
			}
		}
	}
}

// More than 2^14 different words need the other wavelet, and long codes.
func TestWidePIZ(t *testing.T) {
	want, random := filetest.Image(array.Float32, 1, 400, 300, 1), rand.New(rand.NewPCG(3, 4))
	for i := range want.Len() / 3 {
		array.Write[float32](want)[i] = random.Float32()
	}
	clear(array.Write[float32](want)[want.Len()/3:])
	data := rewritten(t, encode(want), "exrmaketiled -z piz -t 512 512 a.exr")
	if filetest.Compare(t, must(Decode(filetest.Input(data))), want, 1, 0); len(data) >= 4*want.Len() {
		t.Error("the file is not compressed")
	}
}

func TestLossyFilesAreLeftToTheCaller(t *testing.T) {
	data := encode(filetest.Image(array.Float32, 1, 8, 8, 3))
	if _, err := Decode(filetest.Input(rewritten(t, data, "exrmaketiled -z b44 a.exr"))); !errors.Is(err, ErrLossy) {
		t.Errorf("got %v", err)
	}
}

func FuzzDecode(f *testing.F) {
	floats := encode(filetest.Image(array.Float32, 1, 6, 5, 3))
	smooth := encode(filetest.Image(array.Float32, 0, 18, 17, 3)) // or else PIZ would be stored plainly
	for _, data := range [][]byte{floats, rewritten(f, floats, toHalves), smooth} {
		f.Add(data)
		for command := range rewrites {
			f.Add(rewritten(f, data, command))
		}
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if pixels, err := Decode(filetest.Input(data)); err == nil && pixels.Len() == 0 {
			t.Errorf("got the shape %v", pixels.Shape())
		}
	})
}
