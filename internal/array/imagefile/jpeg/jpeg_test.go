package jpeg

import (
	"bytes"
	library "image/jpeg"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/array/filetest"
	"github.com/blazar-lang/blazar/internal/array/imagefile/raster"
)

// noisy returns waves under noise of some strength.
func noisy(rows, columns, channels int, noise float64) *array.Array {
	random, pixels := rand.New(rand.NewPCG(1, 2)), filetest.Must(array.New(array.Uint8, raster.Shape(rows, columns, channels)...))
	for i := range pixels.Len() {
		wave := 128 + 140*math.Sin(float64(i/channels%columns)/40+float64(i/channels/columns)/30+float64(i%channels))
		array.Write[uint8](pixels)[i] = byte(min(max(wave+noise*random.NormFloat64(), 0), 255))
	}
	return pixels
}

func encoded(t testing.TB, pixels *array.Array, quality int) []byte {
	var file bytes.Buffer
	filetest.Must(0, Encode(t.Context(), &file, pixels, quality))
	return file.Bytes()
}

func byLibrary(file []byte) *array.Array {
	return filetest.Must(raster.FromPicture(filetest.Must(library.Decode(bytes.NewReader(file)))))
}

func distance(a, b *array.Array) (greatest int) {
	for i, x := range array.Read[uint8](a) {
		y := array.Read[uint8](b)[i]
		greatest = max(greatest, int(max(x, y)-min(x, y)))
	}
	return greatest
}

func checkAgainstLibrary(t *testing.T, name string, file []byte) {
	picture := decodeUsual(file)
	if picture == nil {
		t.Fatalf("%s was left to the library", name)
	}
	if d := distance(filetest.Must(raster.FromPicture(picture)), byLibrary(file)); d > 3 {
		t.Errorf("%s differs by %d from what the library reads", name, d)
	}
}

func TestWrittenFilesReadBack(t *testing.T) {
	for _, size := range [][3]int{{1, 1, 1}, {1, 1, 3}, {17, 33, 3}, {700, 70, 1}, {150, 1100, 3}} {
		smooth := noisy(size[0], size[1], size[2], 0)
		if d := distance(smooth, byLibrary(encoded(t, smooth, 100))); d > 6 {
			t.Errorf("%v comes back %d off", size, d)
		}
		for _, quality := range []int{1, 60, 100} {
			checkAgainstLibrary(t, array.FormatShape(size[:]), encoded(t, noisy(size[0], size[1], size[2], 200), quality))
		}
	}
	if grey := noisy(64, 64, 1, 200); distance(grey, byLibrary(encoded(t, grey, 100))) > 2 {
		t.Error("noise does not survive the best quality")
	}
}

func TestEverySubsamplingOfImageMagick(t *testing.T) {
	folder := t.TempDir()
	for _, factor := range []string{"1x1", "2x1", "1x2", "2x2"} {
		filetest.Run(t, folder, "convert -seed 1 -size 75x41 plasma: -sampling-factor "+factor+" a.jpg")
		checkAgainstLibrary(t, factor, filetest.Must(os.ReadFile(filepath.Join(folder, "a.jpg"))))
	}
}

func FuzzDecodeUsual(f *testing.F) {
	f.Add(encoded(f, noisy(20, 20, 3, 30), 80))
	f.Add(encoded(f, noisy(9, 9, 1, 30), 100))
	f.Fuzz(func(t *testing.T, file []byte) {
		h, _ := readHeader(file)
		if picture := decodeUsual(file); picture != nil && filetest.Must(raster.FromPicture(picture)).Len() != h.rows*h.columns*len(h.components) {
			t.Error("the picture has another size than the header")
		}
	})
}
