package imagefile

import (
	"encoding/binary"
	"errors"
	"slices"

	"golang.org/x/image/bmp"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/array/datafile"
	"github.com/blazar-lang/blazar/internal/array/imagefile/raster"
)

// Where the header of a BMP file has its fields.
const (
	bmpPixelsAt      = 10
	bmpColumnsAt     = 18
	bmpRowsAt        = 22
	bmpDepthAt       = 28
	bmpCompressionAt = 30
	bmpHeaderSize    = 54
)

func bmpField(data []byte, at int) int { return int(int32(binary.LittleEndian.Uint32(data[at:]))) }

func decodeBMP(data []byte) (_ *array.Array, err error) {
	const runsOfBytes = 1
	if len(data) < bmpHeaderSize {
		return nil, datafile.ErrCutShort
	}
	if data[bmpDepthAt] == 8 && bmpField(data, bmpCompressionAt) == runsOfBytes {
		if data, err = expandRuns(data); err != nil {
			return nil, err
		}
	}
	picture, err := library{bmp.DecodeConfig, bmp.Decode}.picture(data, float64(data[bmpDepthAt])/8)
	if errors.Is(err, bmp.ErrUnsupported) {
		err = costly("an unusual kind of BMP")
	}
	if err != nil {
		return nil, err
	}
	return withoutFullAlpha(picture)
}

// expandRuns returns a run-length coded file, which is how ImageMagick saves grey, as a plain one.
func expandRuns(data []byte) ([]byte, error) {
	const endOfRow, endOfImage, jump, longestRun = 0, 1, 2, 255
	start, rows, stride := bmpField(data, bmpPixelsAt), bmpField(data, bmpRowsAt), (bmpField(data, bmpColumnsAt)+3)&^3
	if err := raster.CheckClaim(int64(len(data)), 2.0/longestRun, rows, stride, 1); err != nil {
		return nil, err
	}
	if start < bmpHeaderSize || start > len(data) {
		return nil, datafile.ErrDamaged
	}
	if err := array.Reserve(rows * stride); err != nil {
		return nil, err
	}
	plain := slices.Concat(data[:start], make([]byte, rows*stride))
	plain[bmpCompressionAt] = 0
	for runs, x, y := data[start:], 0, 0; y < rows; {
		if len(runs) < 2 {
			return nil, datafile.ErrCutShort
		}
		count, code, row := int(runs[0]), int(runs[1]), plain[start+y*stride:][min(x, stride):stride]
		switch runs = runs[2:]; {
		case count > 0:
			datafile.Gather(row, 1, []byte{byte(code)}, 0, 0, min(count, len(row)), 1)
			x += count
		case code == endOfRow:
			x, y = 0, y+1
		case code == endOfImage:
			y = rows
		case len(runs) < code+code%2:
			return nil, datafile.ErrCutShort
		case code == jump:
			x, y, runs = x+int(runs[0]), y+int(runs[1]), runs[2:]
		default:
			copy(row, runs[:code])
			x, runs = x+code, runs[code+code%2:]
		}
	}
	return plain, nil
}
