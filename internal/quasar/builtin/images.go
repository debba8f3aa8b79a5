package builtin

import (
	"errors"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"strings"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/array/imagefile"
	"github.com/blazar-lang/blazar/internal/quasar/value"
)

// sampleName is the picture that ships with Quasar, which programs open by its bare name.
const sampleName = "lena_big.tif"

func imageRows() []row {
	return []row{
		{"imread(path: string)", imread, "A PNG, JPEG, TIFF or BMP file as rows x columns x channels, in 0..255 or for 16 bits 0..65535. A relative path is tried in the working folder, then in the program's. If there is no lena_big.tif, a generated scene stands in."},
		{"imwrite(path: string, img: reals)", imwrite, "Rounds, clips to 0..255 and saves in the format of the extension. In PNG and TIFF, uint16 keeps 16 bits and a fourth channel is alpha."},
		{"tiffread(path: string, pages?: reals)", tiffread, "An object whose slices field is a cell vector with the pages of a TIFF stack, counted from 0."},
	}
}

// findFile returns where a file to be read is, or the path as given if it is nowhere. Programs
// written on Windows separate folders with backslashes.
func (c call) findFile(path string) (string, bool) {
	for _, name := range []string{path, strings.ReplaceAll(path, `\`, "/")} {
		candidates := []string{name}
		if !filepath.IsAbs(name) {
			candidates = append(candidates, filepath.Join(c.Dir(), name))
		}
		for _, candidate := range candidates {
			if _, err := os.Stat(candidate); !errors.Is(err, fs.ErrNotExist) {
				return candidate, true
			}
		}
	}
	return path, false
}

func imread(c call) (value.Value, error) {
	path, found := c.findFile(c.text(0))
	if !found && strings.EqualFold(path, sampleName) {
		c.warn("%s was not found, so a generated 512x512 scene stands in for it", path)
		return arrayResult(sampleScene(c.Scalar()))
	}
	return arrayResult(imagefile.Read(path, c.Scalar()))
}

func imwrite(c call) (value.Value, error) {
	return none, imagefile.Write(c.Context(), c.text(0), c.array(1))
}

func tiffread(c call) (value.Value, error) {
	var pages []int
	if c.has(1) {
		var err error
		if pages, err = integersOf(c.array(1)); err != nil {
			return none, err
		}
	}
	path, _ := c.findFile(c.text(0))
	images, err := imagefile.ReadPages(path, c.Scalar(), pages)
	if err != nil {
		return none, err
	}
	slices := make([]value.Value, len(images))
	for i, image := range images {
		slices[i] = value.OfArray(image)
	}
	stack := &value.Object{}
	stack.Set("slices", value.CellOf(slices...))
	return value.OfObject(stack), nil
}

// sampleScene is a landscape with what image filters are tried on: gradients, edges and fine texture.
func sampleScene(elem array.Elem) (*array.Array, error) {
	const side = 512
	scene, err := array.New(elem, side, side, 3)
	if err != nil {
		return nil, err
	}
	for i := range side * side {
		colour := sceneColour(float64(i%side)/side, float64(i/side)/side)
		for channel, level := range colour {
			colour[channel] = math.Round(level)
		}
		scene.SetReals(3*i, colour[:])
	}
	return scene, nil
}

// sceneColour takes x to the right and y downwards, both from 0 to 1.
func sceneColour(x, y float64) [3]float64 {
	const horizon = 0.68
	ridge := 0.5 + 0.07*math.Sin(7*x+1) + 0.025*math.Sin(23*x)
	switch {
	case x > 0.2 && x < 0.4 && y > 0.58 && y < 0.76: // a wall with windows
		if math.Mod(x, 0.05) > 0.012 && math.Mod(x, 0.05) < 0.038 && math.Mod(y, 0.06) < 0.03 {
			return [3]float64{35, 45, 70}
		}
		return [3]float64{235, 222, 195}
	case y <= 0.58 && y > 0.47+0.9*math.Abs(x-0.3): // its roof
		tiles := 18 * math.Sin(500*y)
		return [3]float64{180 + tiles, 60 + tiles, 45}
	case y > horizon: // furrows that narrow into the distance
		furrow := 35 * math.Sin(30*(x-0.6)/(y-horizon+0.1))
		return [3]float64{110 + furrow, 150 + furrow/2, 55 - furrow/2}
	case y > ridge:
		shade := 200*(y-ridge) + 6*math.Sin(90*x)*math.Sin(130*y)
		return [3]float64{55 + shade/2, 80 + shade, 100}
	case math.Hypot(x-0.74, y-0.2) < 0.08:
		return [3]float64{255, 235, 150}
	default:
		return [3]float64{70 + 290*y, 130 + 130*y, 225 - 60*y}
	}
}
