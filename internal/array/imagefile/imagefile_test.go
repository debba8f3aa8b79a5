package imagefile

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"image"
	"image/color"
	"image/png"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/array/filetest"
	"github.com/blazar-lang/blazar/internal/array/imagefile/raster"
)

func must[T any](result T, err error) T { return filetest.Must(result, err) }

func read(path string) *array.Array { return must(Read(context.Background(), path)).Pixels }

func write(t testing.TB, path string, pixels *array.Array) string {
	elems := must(Types(path, pixels))
	must(0, Write(t.Context(), path, pixels, Options{Elem: elems[max(slices.Index(elems, pixels.Elem()), 0)]}))
	return path
}

func sample(elem array.Elem, channels int) *array.Array {
	top := map[array.Elem]float64{array.Uint8: 255, array.Uint16: 65535, array.Float32: 1}[elem]
	return filetest.Image(elem, top, 21, 35, channels)
}

// asImageMagickSees returns a file's samples in 0..65535.
func asImageMagickSees(t *testing.T, path string, channels int) *array.Array {
	kind := []string{1: "gray", 3: "rgb", 4: "rgba"}[channels]
	raw := filetest.Run(t, filepath.Dir(path), fmt.Sprintf("convert %s -auto-orient -depth 16 -endian lsb %s:-", filepath.Base(path), kind))
	rows, columns := read(path).Extent(0), read(path).Extent(1)
	pixels, data, err := raster.New(array.Uint16, rows, columns, channels)
	if err != nil || copy(data, raw) != len(raw) || len(raw) != len(data) {
		t.Fatalf("got %d bytes for %dx%d: %v", len(raw), rows, columns, err)
	}
	return pixels
}

func TestWrittenFilesReadBackHereAndInImageMagick(t *testing.T) {
	for extension, f := range formats() {
		for _, elem := range f.elems[:min(2, len(f.elems))] {
			for _, channels := range f.channels {
				t.Run(fmt.Sprint(extension, "/", elem, "/", channels), func(t *testing.T) {
					want, tolerance := sample(elem, channels), 0.0
					if strings.HasPrefix(extension, ".j") {
						tolerance = 20
					} else if extension == ".webp" { // which has no grey
						filetest.Run(t, ".", "ffmpeg -version")
						want = sample(elem, max(channels, 3))
					}
					path := write(t, filepath.Join(t.TempDir(), "a"+strings.ToUpper(extension)), want)
					filetest.Compare(t, read(path), want, 1, tolerance)
					if extension != ".exr" { // see that package
						scale := map[array.Elem]float64{array.Uint8: 257, array.Uint16: 1, array.Float32: 65535}[elem]
						filetest.Compare(t, asImageMagickSees(t, path, want.Extent(2)), want, scale, 257*tolerance+0.6)
					}
				})
			}
		}
	}
}

func TestSignedSamplesStaySignedInTIFF(t *testing.T) {
	scan := must(array.New(array.Int16, 1, 3))
	copy(array.Write[int16](scan), []int16{-1000, 0, 3000})
	filetest.Compare(t, read(write(t, filepath.Join(t.TempDir(), "a.tif"), scan)), scan, 1, 0)
}

func TestBandsJoinUp(t *testing.T) {
	for name, want := range map[string]*array.Array{
		"a.png": filetest.Image(array.Uint16, 65535, 900, 401, 3), "a.jpg": filetest.Image(array.Uint8, 255, 601, 1001, 3),
		"grey.jpg": filetest.Image(array.Uint8, 255, 2500, 1001, 1),
	} {
		picture, _, err := image.Decode(bytes.NewReader(must(os.ReadFile(write(t, filepath.Join(t.TempDir(), name), want)))))
		tolerance := map[string]float64{".jpg": 40}[filepath.Ext(name)]
		filetest.Compare(t, must(raster.FromPicture(must(picture, err))), want, 1, tolerance)
	}
}

func TestEveryPNGFilter(t *testing.T) {
	for filter := range filterPaeth + 1 {
		for _, channels := range []int{1, 3} {
			path := convert(t, channels, fmt.Sprintf("-quality 9%d -define png:color-type=%d", filter, channels-1), "a.png")
			filetest.Compare(t, read(path), sample(array.Uint8, channels), 1, 0)
		}
	}
	distance := func(a, b int) int { return max(a-b, b-a) }
	for i := 0; i < 1<<24; i += 7 {
		neighbours := []int{i & 255, i >> 8 & 255, i >> 16}
		guess := neighbours[0] + neighbours[1] - neighbours[2]
		want := slices.MinFunc(neighbours, func(a, b int) int { return distance(a, guess) - distance(b, guess) })
		if got := paeth(byte(i), byte(i>>8), byte(i>>16)); int(got) != want {
			t.Fatalf("%v gave %d, want %d", neighbours, got, want)
		}
	}
}

// others are files that ImageMagick makes of an image with some channels. The tolerance is in levels of 8 bits.
var others = []struct {
	name, options   string
	given, channels int
	tolerance       float64
}{
	{"palette.png", "-colors 40 -type palette", 3, 3, 0},
	{"palette-alpha.png", "-colors 40 -type palettealpha", 4, 4, 0},
	{"grey-alpha.png", "-colorspace gray", 4, 4, 0},
	{"interlaced.png", "-interlace png", 3, 3, 0},
	{"two-bits.png", "-depth 2", 1, 1, 0},
	{"420.jpg", "-sampling-factor 2x2", 3, 3, 3},
	{"422.jpg", "-sampling-factor 2x1 -interlace plane", 3, 3, 3},
	{"440.jpg", "-sampling-factor 1x2", 3, 3, 3},
	{"411.jpg", "-sampling-factor 4x1", 3, 3, 3},
	{"lossy.webp", "", 3, 3, 3},
	{"lossy-alpha.webp", "", 4, 4, 3},
	{"runs.bmp", "-type palette -compress rle", 1, 1, 0},
	{"palette.gif", "", 3, 3, 0},
	{"text.pbm", "-monochrome -compress none", 1, 1, 0},
	{"binary.pbm", "-monochrome", 1, 1, 0},
	{"text.ppm", "-compress none", 3, 3, 0},
	{"four-bits.pgm", "-depth 4", 1, 1, 0},
	{"alpha.pam", "", 4, 4, 0},
	{"grey-alpha.pam", "-colorspace gray", 4, 4, 0},
	{"runs.hdr", "-set colorspace rgb", 3, 3, 1},
	{"palette.tif", "-colors 9 -type palette", 3, 3, 1},
	{"palette-alpha.tif", "-colors 40 -type palettealpha", 4, 4, 1},
	{"grey-alpha.tif", "-colorspace gray", 4, 4, 0},
	{"multiplied.tif", "-define tiff:alpha=associated", 4, 4, 1},
	{"cmyk.tif", "-colorspace cmyk", 3, 3, 1},
	{"fax.tif", "-monochrome -compress group4", 1, 1, 0},
	{"four-bits.tif", "-depth 4", 1, 1, 0},
	{"jpeg.tif", "-compress jpeg", 3, 3, 3},
	{"ycbcr.tif", "-colorspace ycbcr -sampling-factor 1x1 -quality 100 -compress jpeg", 3, 3, 3},
}

func convert(t testing.TB, channels int, options, name string) string {
	folder := t.TempDir()
	write(t, filepath.Join(folder, "given.png"), sample(array.Uint8, channels))
	filetest.Run(t, folder, "convert given.png "+options+" "+name)
	return filepath.Join(folder, name)
}

func TestFilesOfImageMagick(t *testing.T) {
	for _, other := range others {
		t.Run(other.name, func(t *testing.T) {
			path := convert(t, other.given, other.options, other.name)
			switch got := read(path); other.name {
			case "runs.hdr":
				filetest.Compare(t, got, sample(array.Uint8, 3), 1.0/255, other.tolerance/255)
			case "ycbcr.tif", "multiplied.tif", "cmyk.tif": // which ImageMagick gives back as they are stored
				filetest.Compare(t, got, sample(array.Uint8, other.channels), 1, 3*other.tolerance)
			default:
				filetest.Compare(t, got, asImageMagickSees(t, path, other.channels), 1.0/257, other.tolerance+0.01)
			}
		})
	}
}

func TestCostlyFormatsGoThroughFFmpeg(t *testing.T) {
	filetest.Run(t, ".", "ffmpeg -version")
	path := convert(t, 3, "", "a.jp2")
	filetest.Compare(t, read(path), sample(array.Uint8, 3), 1, 0)
	t.Setenv("PATH", "")
	_, err := Read(t.Context(), path)
	filetest.WantError(t, err, path, "JPEG 2000", "install the ffmpeg package")
}

func withOrientation(jpeg []byte, orientation byte) []byte {
	exif := "\xff\xe1\x00\x22Exif\x00\x00MM\x00*\x00\x00\x00\x08\x00\x01\x01\x12\x00\x03\x00\x00\x00\x01\x00" + string(orientation) + "\x00\x00\x00\x00\x00\x00"
	return slices.Concat(jpeg[:2], []byte(exif), jpeg[2:])
}

func TestJPEGOrientation(t *testing.T) {
	path := write(t, filepath.Join(t.TempDir(), "a.jpg"), sample(array.Uint8, 3))
	upright := must(os.ReadFile(path))
	for orientation := range byte(9) {
		got := read(filetest.Put(t, path, withOrientation(upright, orientation)))
		filetest.Compare(t, got, asImageMagickSees(t, path, 3), 1.0/257, 3)
	}
}

func TestPalettesAndFullAlpha(t *testing.T) {
	for _, test := range []struct {
		colour color.Color
		want   []float64
	}{{color.Gray{9}, []float64{9}}, {color.RGBA{1, 2, 3, 255}, []float64{1, 2, 3}}, {color.NRGBA{200, 2, 3, 4}, []float64{200, 2, 3, 4}}} {
		var file bytes.Buffer
		if err := png.Encode(&file, image.NewPaletted(image.Rect(0, 0, 1, 1), color.Palette{test.colour})); err != nil {
			t.Fatal(err)
		}
		if got := filetest.Numbers(must(decodePNG(file.Bytes()))); !slices.Equal(got, test.want) {
			t.Errorf("got %v, want %v", got, test.want)
		}
	}
	opaque := must(array.New(array.Uint16, 1, 1, 4))
	copy(array.Write[uint16](opaque), []uint16{40000, 258, 7, 65535})
	filetest.Compare(t, read(write(t, filepath.Join(t.TempDir(), "a.png"), opaque)), opaque, 1, 0)
}

// ownFiles returns a file in each format that needs no other program.
func ownFiles(t testing.TB) map[string][]byte {
	files := map[string][]byte{}
	for _, extension := range []string{".png", ".jpg", ".tif", ".bmp", ".ppm", ".pfm", ".exr"} {
		files[extension] = must(os.ReadFile(write(t, filepath.Join(t.TempDir(), "a"+extension), filetest.Image(array.Uint8, 255, 5, 4, 3))))
	}
	return files
}

func TestEveryTruncationIsAnError(t *testing.T) {
	for extension, data := range ownFiles(t) {
		for size := range len(data) {
			if _, err := Decode(filetest.Input(data[:size])); err == nil {
				t.Errorf("%s: %d of %d bytes were accepted", extension, size, len(data))
			}
		}
		path := filetest.Put(t, filepath.Join(t.TempDir(), "a"+extension), data[:len(data)-20])
		_, err := Read(t.Context(), path)
		filetest.WantError(t, err, path, "cut short")
	}
}

func TestAbsurdSizesAreRefusedBeforeAllocating(t *testing.T) {
	const side = 20000
	files, big, little := ownFiles(t), binary.BigEndian, binary.LittleEndian
	after := func(extension, mark string) []byte {
		return files[extension][bytes.Index(files[extension], []byte(mark))+len(mark):]
	}
	big.PutUint64(after(".png", "IHDR"), side<<32|side)
	big.PutUint32(after(".png", "IHDR")[13:], crc32.ChecksumIEEE(files[".png"][12:29]))
	big.PutUint32(after(".jpg", "\xff\xc0")[3:], side<<16|side)
	little.PutUint64(files[".bmp"][bmpColumnsAt:], side<<32|side)
	little.PutUint64(after(".exr", "dataWindow\x00box2i\x00")[12:], side<<32|side)
	little.PutUint32(after(".tif", "\x00\x01\x04\x00\x01\x00\x00\x00"), side*side/10)
	files[".ppm"], files[".pfm"] = []byte("P6 20000 20000 255 ..."), []byte("Pf 9999999999 9999999999 -1 ...")
	files[".hdr"] = []byte("#?RADIANCE\n\n-Y 20000 +X 20000\n...")
	for extension, data := range files {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := Decode(filetest.Input(data))
		filetest.WantError(t, err, "its header claims a size of")
		if runtime.ReadMemStats(&after); after.TotalAlloc-before.TotalAlloc > 1<<20 {
			t.Errorf("%s: allocated %d bytes", extension, after.TotalAlloc-before.TotalAlloc)
		}
	}
}

func TestErrorsNameFileAndCause(t *testing.T) {
	t.Chdir(t.TempDir())
	for cause, test := range map[string]struct {
		path   string
		pixels *array.Array
		elem   array.Elem
	}{
		"must end in":       {"a.xyz", sample(array.Uint8, 1), 0},
		"21x35x2":           {"a.png", sample(array.Uint8, 2), 0},
		"no pixels":         {"a.png", must(array.New(array.Float32, 0, 4)), 0},
		"complex":           {"a.png", must(array.New(array.Complex64, 2, 2)), 0},
		"too large":         {"a.jpg", must(array.New(array.Uint8, 1, 70000)), 0},
		"grey only":         {"a.pgm", sample(array.Uint8, 3), 0},
		"cannot hold int16": {"a.png", sample(array.Uint8, 3), array.Int16},
		"no such file":      {"missing/a.png", sample(array.Uint8, 1), 0},
	} {
		err := Write(t.Context(), test.path, test.pixels, Options{Elem: cmp.Or(test.elem, array.Uint8)})
		filetest.WantError(t, err, test.path, cause)
	}
	if left := must(os.ReadDir(".")); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
	_, err := Read(t.Context(), ".")
	filetest.WantError(t, err, "not a regular file")
	_, err = Read(t.Context(), filetest.Put(t, "a.png", []byte("hello")))
	filetest.WantError(t, err, "a.png", "not a PNG")
}

// FuzzDecode covers the choice of a format, and all that has no package of its own.
func FuzzDecode(f *testing.F) {
	files := ownFiles(f)
	for _, data := range [][]byte{files[".png"], files[".bmp"], withOrientation(files[".jpg"], 6)} {
		f.Add(data)
	}
	for _, other := range others {
		if extension := filepath.Ext(other.name); slices.Contains([]string{".jpg", ".webp", ".bmp", ".gif", ".hdr"}, extension) {
			f.Add(must(os.ReadFile(convert(f, other.given, other.options, other.name))))
		}
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if config, _, err := image.DecodeConfig(bytes.NewReader(data)); err == nil && config.Width*config.Height > 1<<20 {
			t.Skip("too slow to fuzz")
		}
		pixels, err := Decode(filetest.Input(data))
		if _, left := errors.AsType[costly](err); err == nil && pixels.Len() == 0 || left && pixels != nil {
			t.Errorf("got the shape %v and %v", pixels.Shape(), err)
		}
	})
}

// FuzzPNG sets the checksums right, which would otherwise stop every change.
func FuzzPNG(f *testing.F) {
	for _, elem := range []array.Elem{array.Uint8, array.Uint16} {
		var file bytes.Buffer
		must(0, encodePNG(f.Context(), &file, filetest.Image(elem, 255, 6, 5, 3)))
		header, pixels, _, err := pngChunks(file.Bytes())
		f.Add(header, bytes.Join(must(pixels, err), nil))
	}
	f.Fuzz(func(t *testing.T, header, pixels []byte) {
		data := slices.Concat([]byte(pngSignature), pngChunk("IHDR", header), pngChunk("IDAT", pixels), pngChunk("IEND", nil))
		if got, err := decodePNG(data); err == nil {
			if picture, err := png.Decode(bytes.NewReader(data)); err == nil {
				filetest.Compare(t, got, must(raster.FromPicture(picture)), 1, 0)
			}
		}
	})
}
