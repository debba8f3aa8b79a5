package ide

import (
	"bytes"
	"image/png"
	"io"
	"math"
	"net/http"
	"path"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/array/imagefile"
)

// picture is an image file that a browser can show.
type picture struct {
	kind string
	data []byte
}

// pictureOf converts what a browser cannot read, such as TIFF.
func pictureOf(data []byte) (picture, error) {
	// The kinds of image that are recognised by content hold no script.
	if kind := http.DetectContentType(data); path.Dir(kind) == "image" {
		return picture{kind, data}, nil
	}
	pixels, err := imagefile.Decode(io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))))
	if err == nil {
		err = imagefile.Check(pixels)
	}
	if err != nil {
		return picture{}, refusal{http.StatusUnsupportedMediaType, err.Error()}
	}
	low, high := shownRange(pixels)
	var converted bytes.Buffer
	err = (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&converted, imagefile.Picture(pixels, low, high))
	return picture{"image/png", converted.Bytes()}, err
}

// shownRange stretches all but bytes, since a detector seldom fills its range.
func shownRange(pixels *array.Array) (low, high float64) {
	if pixels.Elem() == array.Uint8 {
		return 0, math.MaxUint8
	}
	low, high = math.Inf(1), math.Inf(-1)
	for _, block := range pixels.Reals() {
		for _, x := range block {
			if !math.IsNaN(x) && !math.IsInf(x, 0) {
				low, high = min(low, x), max(high, x)
			}
		}
	}
	return low, high
}
