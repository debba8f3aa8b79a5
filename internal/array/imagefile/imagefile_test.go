package imagefile

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hhrutter/tiff"
	"golang.org/x/image/bmp"

	"github.com/blazar-lang/blazar/internal/array"
)

func must[T any](result T, err error) T {
	if err != nil {
		panic(err)
	}
	return result
}

func encoded(encode func(io.Writer, image.Image) error, picture image.Image) []byte {
	var buffer bytes.Buffer
	return must(&buffer, encode(&buffer, picture)).Bytes()
}

func numbers(a *array.Array) []float64 {
	all := make([]float64, a.Len())
	a.CopyReals(all, 0)
	return all
}

// ramp is smooth, so that JPEG keeps it closely.
func ramp(channels int) *array.Array {
	a := must(array.New(array.Float32, 9, 13, channels))
	for i := range a.Len() {
		array.Write[float32](a)[i] = float32(i/channels/13*4 + i/channels%13*3 + i%channels*50)
	}
	return a
}

func TestRoundTrip(t *testing.T) {
	for extension, format := range formats {
		for _, channels := range []int{1, 3, 4} {
			t.Run(fmt.Sprint(extension, channels), func(t *testing.T) {
				path := filepath.Join(t.TempDir(), "a"+strings.ToUpper(extension))
				if err := Write(t.Context(), path, ramp(channels)); err != nil {
					t.Fatal(err)
				}
				got, want := must(Read(path, array.Float64)), ramp(channels)
				if !format.alpha {
					want = ramp(min(channels, 3))
				}
				tolerance := 0.0
				if strings.HasPrefix(extension, ".j") {
					tolerance = 3
				}
				near := func(a, b float64) bool { return math.Abs(a-b) <= tolerance }
				if got.Extent(0) != 9 || got.Extent(1) != 13 || !slices.EqualFunc(numbers(got), numbers(want), near) {
					t.Errorf("got %v: %v", got.Shape(), numbers(got))
				}
			})
		}
	}
}

func TestSixteenBitsAndFullAlphaSurvive(t *testing.T) {
	for _, name := range []string{"a.png", "a.tif"} {
		for _, channels := range []int{1, 3, 4} {
			want := must(array.New(array.Uint16, 1, 1, channels))
			copy(array.Write[uint16](want), []uint16{40000, 258, 7, 65535})
			path := filepath.Join(t.TempDir(), name)
			if err := Write(t.Context(), path, want); err != nil {
				t.Fatal(err)
			}
			if got := numbers(must(Read(path, array.Float32))); !slices.Equal(got, numbers(want)) {
				t.Errorf("%s with %d channels: got %v", name, channels, got)
			}
		}
	}
}

func TestWriteRoundsAndClips(t *testing.T) {
	a := must(array.New(array.Float64, 1, 6))
	a.SetReals(0, []float64{-3, 0.49, 1.5, 300, math.NaN(), math.Inf(1)})
	path := filepath.Join(t.TempDir(), "a.png")
	if err := Write(t.Context(), path, a); err != nil {
		t.Fatal(err)
	}
	if got := numbers(must(Read(path, array.Float32))); !slices.Equal(got, []float64{0, 0, 2, 255, 0, 255}) {
		t.Errorf("got %v", got)
	}
}

func TestDecodeLayouts(t *testing.T) {
	one := image.Rect(0, 0, 1, 1)
	palette := func(c color.Color) image.Image { return image.NewPaletted(one, color.Palette{c}) }
	tests := map[string]struct {
		data []byte
		want []float64
	}{
		"grey palette":   {encoded(png.Encode, palette(color.Gray{9})), []float64{9}},
		"colour palette": {encoded(png.Encode, palette(color.RGBA{1, 2, 3, 255})), []float64{1, 2, 3}},
		"alpha palette":  {encoded(png.Encode, palette(color.NRGBA{200, 2, 3, 4})), []float64{200, 2, 3, 4}},
		"premultiplied":  {encoded(encodeTIFF, &image.RGBA{Pix: []byte{51, 10, 0, 51}, Stride: 4, Rect: one}), []float64{255, 50, 0, 51}},
		"CMYK":           {encoded(libraryTIFF, &image.CMYK{Pix: []byte{255, 0, 0, 0}, Stride: 4, Rect: one}), []float64{0, 255, 255}},
	}
	for name, test := range tests {
		if got := numbers(must(decode(test.data, array.Float32))); !slices.Equal(got, test.want) {
			t.Errorf("%s: got %v, want %v", name, got, test.want)
		}
	}
}

func stack() []byte {
	var pages []image.Image
	for page := range byte(3) {
		pages = append(pages, &image.Gray{Pix: []byte{page}, Stride: 1, Rect: image.Rect(0, 0, 1, 1)})
	}
	return encoded(func(w io.Writer, _ image.Image) error { return tiff.EncodeAll(w, pages, nil) }, nil)
}

func libraryTIFF(w io.Writer, picture image.Image) error { return tiff.Encode(w, picture, nil) }

func TestRGBTIFFHasThreeSamples(t *testing.T) {
	picture := image.NewRGBA(image.Rect(0, 0, 1, 2))
	copy(picture.Pix, []byte{1, 2, 3, 255, 4, 5, 6, 255})
	data := encoded(encodeTIFF, picture)
	const threeSamplesPerPixel = "\x01\x15\x00\x03\x00\x00\x00\x01\x00\x03"
	if !bytes.Contains(data, []byte(threeSamplesPerPixel)) || !bytes.HasSuffix(data, []byte{0, 1, 2, 3, 4, 5, 6}) {
		t.Errorf("the file is % x", data)
	}
}

func TestPages(t *testing.T) {
	if all := must(decodePages(stack(), array.Float32, nil)); len(all) != 3 || numbers(all[1])[0] != 1 {
		t.Errorf("got %d pages, or the wrong ones", len(all))
	}
	if last := must(decodePages(stack(), array.Float32, []int{2})); numbers(last[0])[0] != 2 {
		t.Error("page 2 is wrong")
	}
	_, err := decodePages(stack(), array.Float32, []int{3})
	wantError(t, err, "page 3 is outside 0..2")
	_, err = decodePages([]byte("II*\x00\x08\x00\x00\x00\x00\x00\x08\x00\x00\x00"), array.Float32, nil)
	wantError(t, err, "loop")
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got %v, want an error with %q", err, part)
		}
	}
}

func TestReadErrorsNameFileAndCause(t *testing.T) {
	const samplesTag = "\x15\x01\x03\x00\x01\x00\x00\x00"
	grey := image.NewGray(image.Rect(0, 0, 8, 8))
	huge := encoded(bmp.Encode, grey)
	binary.LittleEndian.PutUint64(huge[18:], 100000<<32|100000)
	for cause, data := range map[string][]byte{
		"not a PNG, JPEG, TIFF or BMP": []byte("hello"),
		"cut short":                    encoded(png.Encode, grey)[:20],
		"grey and alpha":               bytes.Replace(encoded(libraryTIFF, grey), []byte(samplesTag+"\x01"), []byte(samplesTag+"\x02"), 1),
		"beyond the limit":             huge,
	} {
		path := filepath.Join(t.TempDir(), "bad.png")
		if err := os.WriteFile(path, data, 0o600); err != nil {
			t.Fatal(err)
		}
		_, err := Read(path, array.Float32)
		wantError(t, err, path, cause)
	}
	_, err := Read(t.TempDir(), array.Float32)
	wantError(t, err, "not a regular file")
}

func TestFailedWriteLeavesNothing(t *testing.T) {
	folder := t.TempDir()
	wantError(t, Write(t.Context(), filepath.Join(folder, "a.gif"), ramp(1)), "a.gif", "must end in")
	wantError(t, Write(t.Context(), filepath.Join(folder, "a.png"), ramp(2)), "9x13x2")
	wantError(t, Write(t.Context(), filepath.Join(folder, "a.png"), must(array.New(array.Float32, 0, 4))), "no pixels")
	wantError(t, Write(t.Context(), filepath.Join(folder, "a.png"), must(array.New(array.Complex64, 2, 2))), "complex")
	wantError(t, Write(t.Context(), filepath.Join(folder, "a.jpg"), must(array.New(array.Uint8, 1, 70000))), "too large")
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	wantError(t, Write(ended, filepath.Join(folder, "a.png"), ramp(1)), "canceled")
	wantError(t, Write(t.Context(), filepath.Join(folder, "missing", "a.png"), ramp(1)), "no such file")
	if left := must(os.ReadDir(folder)); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(stack())
	for _, extension := range []string{".png", ".jpg", ".tif", ".bmp"} {
		f.Add(encoded(formats[extension].encode, Picture(ramp(3), 0, 255)))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if _, err := pageOffsets(data); err == nil && len(data) < 8 {
			t.Error("a short header was accepted")
		}
		if config, _, err := image.DecodeConfig(bytes.NewReader(data)); err == nil && config.Width*config.Height > 1<<16 {
			t.Skip("too slow to fuzz")
		}
		if pixels, err := decode(data, array.Float32); err == nil && Check(pixels) != nil {
			t.Errorf("decoded an array that is no image: %v", Check(pixels))
		}
	})
}
