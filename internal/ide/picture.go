package ide

import (
	"bytes"
	"io"
	"math"
	"net/http"
	"path"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/array/imagefile"
	"github.com/blazar-lang/blazar/internal/figure"
)

// longestSide bounds a converted picture, in pixels.
const longestSide = 16384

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
	if err != nil {
		return picture{}, refusal{http.StatusUnsupportedMediaType, err.Error()}
	}
	var shown *figure.Range // all but bytes are stretched, since a detector seldom fills its range
	if pixels.Elem() == array.Uint8 {
		shown = &figure.Range{High: math.MaxUint8}
	}
	image, err := figure.NewImage(pixels, shown)
	if err != nil {
		return picture{}, refusal{http.StatusUnsupportedMediaType, err.Error()}
	}
	return picture{"image/png", image.Thumbnail(longestSide)}, nil
}
