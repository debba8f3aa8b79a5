package raster

import (
	"bytes"
	"image/jpeg"

	"github.com/blazar-lang/blazar/internal/array"
)

// JPEGRatio is the most pixels in a byte of JPEG data: each block of 64 takes a bit at least.
const JPEGRatio = 512

// DecodeJPEG returns the samples of a JPEG stream as they are stored, without regard to orientation.
func DecodeJPEG(data []byte) (*array.Array, error) {
	config, err := jpeg.DecodeConfig(bytes.NewReader(data))
	if err == nil {
		err = CheckClaim(int64(len(data)), 1.0/JPEGRatio, config.Height, config.Width, 1)
	}
	if err == nil {
		const progressivePixel = 4 * (4 + 1) // a coefficient and a sample in each of four components
		err = array.Reserve(config.Height * config.Width * progressivePixel)
	}
	if err != nil {
		return nil, err
	}
	picture, err := jpeg.Decode(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	return FromPicture(picture)
}
