package builtin

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/array/datafile"
	"github.com/blazar-lang/blazar/internal/array/imagefile"
	"github.com/blazar-lang/blazar/internal/array/imagefile/raster"
	"github.com/blazar-lang/blazar/internal/quasar/value"
)

// sampleName is the picture that ships with Quasar, which programs open by its bare name.
const sampleName = "lena_big.tif"

func imageRows() []row {
	return []row{
		{"imread(path: string, T?)", imread, "A PNG, JPEG, TIFF, BMP, WebP, GIF, PNM, Radiance or OpenEXR file as rows x columns x channels, with the file's numbers: 0..255, or for 16 bits 0..65535. The elements are scalar, or of the type T. A relative path is tried in the working folder, then in the program's. If there is no lena_big.tif, a generated scene stands in. A stack is an error: see tiffread."},
		{"imwrite(path: string, img: reals, T?)", imwrite, "Saves in the format of the extension, rounded and never scaled: in 8 bits, clipped to 0..255, or in the type of the deepest image that the program has read, or in that of a uint8, uint16, int16 or uint32 array. A deep image that does not fit is an error, as is one from 0 to 1, which would be black. OpenEXR and PFM take floats. T chooses the file's samples instead, as uint8, uint16 or scalar, and clips to them; or it is the quality of a JPEG from 1 to 100. A fourth channel is alpha."},
		{"exrread(path: string)", exrread, "An object whose data field is the linear RGB of an OpenEXR file. It has an alpha field if the file has."},
	}
}

// sampleType returns the element type that an argument names: a type, or a name of NumPy's such as "float64".
func (c call) sampleType(i int) (array.Elem, error) {
	if t := c.args[i].Type(); t != nil && t.Kind == value.NumberType {
		return t.Number, nil
	}
	for elem := array.Int8; elem <= array.Complex128; elem++ {
		if c.text(i) == elem.String() {
			return elem, nil
		}
	}
	return 0, c.errorf(`the type must be numeric, as uint8, scalar or "float64" are, but got %s`, value.Describe(c.args[i]))
}

// samplesAs converts numbers for a file to the type that argument i names, if there is that argument.
func (c call) samplesAs(numbers *array.Array, i int) (*array.Array, error) {
	if !c.has(i) {
		return numbers, nil
	}
	elem, err := c.sampleType(i)
	if err != nil {
		return nil, err
	}
	return datafile.Convert(numbers, elem)
}

// ownPrecision returns the type in which the program holds numbers of a type from a file.
func (c call) ownPrecision(elem array.Elem) array.Elem {
	switch {
	case elem.IsComplex():
		return value.ComplexOf(c.Scalar())
	case elem.IsFloat():
		return c.Scalar()
	default:
		return elem
	}
}

// pixelsAs converts an image to the type that argument i names, and without that argument to scalar.
func (c call) pixelsAs(pixels *array.Array, i int) (*array.Array, error) {
	elem := c.Scalar()
	if c.has(i) {
		var err error
		if elem, err = c.sampleType(i); err != nil {
			return nil, err
		}
	} else if pixels.Elem().IsComplex() {
		elem = pixels.Elem()
	}
	return datafile.Convert(pixels, c.ownPrecision(elem))
}

func (c call) readImage() (*array.Array, error) {
	path, found := c.findFile(c.text(0))
	if !found && strings.EqualFold(path, sampleName) {
		c.warn("%s was not found, so a generated 512x512 scene stands in for it", path)
		return sampleScene(c.Scalar())
	}
	image, err := imagefile.Read(c.Context(), path)
	switch {
	case err != nil:
		return nil, err
	case image.IsStack:
		return nil, c.errorf(`"%s" is a stack; tiffread(path).slices has all its pages, and tiffread(path, 0).slices[0] the first`, path)
	case !image.IsLight:
		c.depth().note(image.Pixels.Elem())
	}
	return image.Pixels, nil
}

func imread(c call) (value.Value, error) {
	pixels, err := c.readImage()
	if err != nil {
		return none, err
	}
	return arrayResult(c.pixelsAs(pixels, 1))
}

func exrread(c call) (value.Value, error) {
	pixels, err := c.readImage()
	if err == nil {
		pixels, err = c.pixelsAs(pixels, 1)
	}
	if err != nil {
		return none, err
	}
	data, err := arrayResult(raster.RGB(pixels))
	result := &value.Object{}
	if result.Set("data", data); err == nil && pixels.Extent(2) == 4 {
		data, err = arrayResult(raster.Channels(pixels, 3))
		result.Set("alpha", data)
	}
	return value.OfObject(result), err
}

func imwrite(c call) (value.Value, error) {
	var options imagefile.Options
	path, pixels := outputPath(c.text(0)), c.array(1)
	if c.has(2) && c.args[2].IsNumber() {
		isJPEG := strings.HasPrefix(strings.ToLower(filepath.Ext(path)), ".jp")
		if options.Quality = c.integer(2); !isJPEG || options.Quality < 1 || options.Quality > 100 {
			return c.fail("a quality is for JPEG only, and goes from 1 to 100")
		}
	} else if c.has(2) {
		var err error
		if options.Elem, err = c.sampleType(2); err != nil {
			return none, err
		}
	}
	if options.Elem == 0 {
		offered, err := imagefile.Types(path, pixels)
		if err != nil {
			return none, err
		}
		source := c.depth().sourceOf(pixels)
		options.Elem = typeFor(source, offered)
		if err := cmp.Or(checkFit(pixels, source, options.Elem), checkBrightness(pixels, options.Elem)); err != nil {
			return none, datafile.Error("write the image", path,
				fmt.Errorf(`%w; scale it, keep it with imwrite("name.tif", img, scalar), or accept that with imwrite(path, img, %s)`, err, options.Elem))
		}
		c.warnOfDepth(pixels, options.Elem)
	}
	return none, imagefile.Write(c.Context(), path, pixels, options)
}
