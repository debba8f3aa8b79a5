package tiff

import (
	"bytes"
	"compress/zlib"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/array/filetest"
)

func must[T any](result T, err error) T { return filetest.Must(result, err) }

// memory is a Destination.
type memory struct{ bytes.Buffer }

func (m *memory) WriteAt(data []byte, offset int64) (int, error) {
	return copy(m.Bytes()[offset:], data), nil
}

func encode(classicLimit int64, pages ...*array.Array) []byte {
	var file memory
	w := NewWriter(&file)
	w.classicLimit = classicLimit
	for _, page := range pages {
		must(0, w.Add(page))
	}
	return must(&file, w.Finish()).Bytes()
}

// copied returns a file as libtiff writes it again, with the options of tiffcp.
func copied(t testing.TB, data []byte, options string) []byte {
	folder := t.TempDir()
	filetest.Put(t, filepath.Join(folder, "a.tif"), data)
	filetest.Run(t, folder, "tiffcp "+options+" a.tif b.tif")
	return must(os.ReadFile(filepath.Join(folder, "b.tif")))
}

func comparePages(t *testing.T, data []byte, pages ...*array.Array) {
	t.Helper()
	in := filetest.Input(data)
	stack := must(Index(in))
	if stack.Pages != len(pages) {
		t.Fatalf("got %d pages, want %d", stack.Pages, len(pages))
	}
	for i, want := range slices.Backward(pages) {
		got := must(stack.Page(in, i))
		if filetest.Compare(t, got, want, 1, 0); got.Elem() != want.Elem() {
			t.Errorf("page %d has the type %s, want %s", i, got.Elem(), want.Elem())
		}
	}
}

func TestEveryTypeInBothDialects(t *testing.T) {
	var pages []*array.Array
	for elem := array.Int8; elem <= array.Float64; elem++ {
		pages = append(pages, filetest.Image(elem, 120, 3, int(elem), 1+int(elem)%5))
	}
	for _, limit := range []int64{math.MaxUint32, 0} {
		data := encode(limit, pages...)
		if isBig := data[2] == '+'; isBig != (limit == 0) {
			t.Errorf("with the limit %d the file starts with %q", limit, data[:4])
		}
		comparePages(t, data, pages...)
		comparePages(t, copied(t, data, "-B"), pages...)
	}
}

var layouts = []struct {
	elem    array.Elem
	options string
}{
	{array.Uint8, "-c lzw"}, {array.Uint8, "-c lzw:2 -p separate -r 7"}, {array.Uint8, "-c packbits -f lsb2msb"},
	{array.Uint8, "-c none -p separate -t -w 16 -l 32"}, {array.Uint16, "-c zip:2 -B -r 5"}, {array.Int16, "-c zstd:2 -8 -t -w 32 -l 16"},
	{array.Uint32, "-c lzw:2 -B -8"}, {array.Float32, "-c zip:3"}, {array.Float32, "-c lzw:2"}, {array.Float64, "-c lzw:3 -t -w 48 -l 48"},
}

func TestLayoutsOfLibtiff(t *testing.T) {
	for _, layout := range layouts {
		t.Run(fmt.Sprint(layout), func(t *testing.T) {
			// The first is large enough to fill the table of LZW several times.
			pages := []*array.Array{filetest.Image(layout.elem, 250, 150, 131, 3), filetest.Image(layout.elem, 99, 9, 5, 1)}
			comparePages(t, copied(t, encode(math.MaxUint32, pages...), "-r 999 "+layout.options), pages...)
		})
	}
}

// handMade returns a file with one directory, for a page of one row and two columns, which the data follows.
func handMade(data string, changes ...field) []byte {
	const dataAt = 512
	fields := slices.Concat(changes, written{layout{1, 2, 1, array.Uint8}, dataAt}.fields(classic, "")) // the first of a tag counts
	file := appendDirectory([]byte("II*\x00\x08\x00\x00\x00"), classic, 0, fields, true)
	return slices.Concat(file, make([]byte, dataAt-len(file)), []byte(data))
}

func set(tag int, n int64) field { return repeated(tag, long, n, 1) }

func TestRareSamples(t *testing.T) {
	imageJ := field{imageDescription, ascii, []byte("ImageJ=1.54\n")}
	for name, test := range map[string]struct {
		data []byte
		want []float64
	}{
		"12 bits":        {handMade("\x12\x3f\xff", set(bitsPerSample, 12)), []float64{0x123, 0xfff}},
		"16-bit floats":  {handMade("\x00\x3c\x00\xc1", set(bitsPerSample, 16), set(sampleFormat, float)), []float64{1, -2.5}},
		"white is zero":  {handMade("\x00\x05", set(photometric, whiteIsZero)), []float64{255, 250}},
		"12 bits, white": {handMade("\x00\x1f\xff", set(bitsPerSample, 12), set(photometric, whiteIsZero)), []float64{0xffe, 0}},
		"ImageJ palette": {handMade("\x00\x05", set(photometric, palette), imageJ), []float64{0, 5}},
		"sparse":         {handMade("", set(stripOffsets, 0), set(stripByteCounts, 0)), []float64{0, 0}},
	} {
		if got := filetest.Numbers(must(Decode(filetest.Input(test.data)))); !slices.Equal(got, test.want) {
			t.Errorf("%s: got %v, want %v", name, got, test.want)
		}
	}
}

func unlisted(images int, data string, changes ...field) []byte {
	return handMade(data, append(changes, field{imageDescription, ascii, fmt.Appendf(nil, "ImageJ=1.54\nimages=%d\nchannels=2\n", images)})...)
}

// stretched is a file that goes on without end, each byte being the number of its gigabyte.
type stretched []byte

func (s stretched) ReadAt(data []byte, offset int64) (int, error) {
	for i := range data {
		if data[i] = byte((offset + int64(i)) >> 30); offset+int64(i) < int64(len(s)) {
			data[i] = s[offset+int64(i)]
		}
	}
	return len(data), nil
}

func TestImageJStackBeyondFourGigabytes(t *testing.T) {
	const side, images = 256, 90000
	in := io.NewSectionReader(stretched(unlisted(images, "", set(imageWidth, side), set(imageLength, side), set(rowsPerStrip, side))), 0, 512+images*side*side)
	stack := must(Index(in))
	if last := filetest.Numbers(must(stack.Page(in, images-1))); stack.Pages != images || stack.ImageJ("channels") != 2 || last[0] != 5 {
		t.Errorf("got %d pages, the last from gigabyte %g", stack.Pages, last[0])
	}
}

func TestFaults(t *testing.T) {
	var deflated bytes.Buffer
	z := zlib.NewWriter(&deflated)
	must(z.Write([]byte("ab")))
	must(0, z.Close())
	deflated.Bytes()[deflated.Len()-1]++
	looped := handMade("ab")
	looped[8+2+13*12] = 8
	for cause, data := range map[string][]byte{
		"holds 2 of its 3 pages": unlisted(3, "abcde"),
		"form a loop":            looped,
		"cut short":              handMade("a"),
		"compression 34712":      handMade("ab", set(compression, 34712)),
		"colour space 8":         handMade("ab", set(photometric, 8)),
		"palette is missing":     handMade("ab", set(photometric, palette)),
		"lists 1 of its 2":       handMade("abcd", set(imageLength, 2)),
		"a tile":                 handMade("ab", set(tileWidth, 1<<20), set(tileLength, 1<<10)),
		"damaged":                handMade(deflated.String(), set(compression, deflate), set(stripByteCounts, int64(deflated.Len()))),
	} {
		stack, err := Index(filetest.Input(data))
		if err == nil {
			_, err = stack.Page(filetest.Input(data), 0)
		}
		filetest.WantError(t, err, cause)
	}
}

func FuzzStack(f *testing.F) {
	f.Add(unlisted(2, "abcd"))
	f.Add(handMade("\x12\x3f", set(bitsPerSample, 2), set(photometric, palette), repeated(colorMap, short, 9, 12)))
	f.Add(handMade("abcdefgh", set(samplesPerPixel, 4), set(photometric, cmyk)))
	f.Add(handMade("abcdefghijkl", set(samplesPerPixel, 3), set(photometric, yCbCr), repeated(bitsPerSample, short, 8, 3)))
	f.Add(copied(f, handMade("\x40", set(bitsPerSample, 1)), "-c g4"))
	f.Add(copied(f, encode(0, filetest.Image(array.Uint8, 250, 5, 3, 3)), "-c jpeg -r 16"))
	for _, layout := range layouts {
		if page := filetest.Image(layout.elem, 250, 5, 3, 3); !strings.Contains(layout.options, "none") {
			f.Add(copied(f, encode(0, page, page), layout.options))
		}
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		in := filetest.Input(data)
		stack, err := Index(in)
		if err != nil {
			return
		}
		c, _, _ := openContainer(in) // as Index has
		for _, offset := range stack.directories {
			if p, err := describe(must(c.directory(offset))); err == nil && max(p.rows, p.chunkRows)*max(p.columns, p.chunkColumns)*p.channels > 1<<22 {
				t.Skip("too slow to fuzz")
			}
		}
		for _, number := range []int{0, stack.Pages - 1} {
			if pixels, err := stack.Page(in, number); err == nil && pixels.Len() == 0 {
				t.Errorf("page %d has the shape %v", number, pixels.Shape())
			}
		}
	})
}
