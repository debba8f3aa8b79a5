package imagefile

import (
	"encoding/binary"
	"errors"
	"slices"

	"golang.org/x/image/bmp"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/array/cores"
	"github.com/blazar-lang/blazar/internal/array/datafile"
	"github.com/blazar-lang/blazar/internal/array/imagefile/raster"
)

// Where the header of a BMP file has its fields.
const (
	bmpFileSizeAt    = 2
	bmpPixelsAt      = 10
	bmpInfoSizeAt    = 14
	bmpColumnsAt     = 18
	bmpRowsAt        = 22
	bmpPlanesAt      = 26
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
	if pixels, isUsual, err := decodeUsualBMP(data); isUsual {
		return pixels, err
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

// bmpStride is the bytes in a row, which is padded.
func bmpStride(columns, channels int) int { return (columns*channels + 3) &^ 3 }

// copyTurned copies rows from the bottom up, and exchanges red and blue.
func copyTurned(to []byte, toStride int, from []byte, fromStride, rows, columns, channels int) {
	cores.Spans(rows, toStride, func(start, end int) {
		for y := start; y < end; y++ {
			row := to[y*toStride:][:toStride]
			clear(row[copy(row, from[(rows-1-y)*fromStride:][:columns*channels]):])
			for x := 2; channels == 3 && x < len(row[:3*columns]); x += 3 {
				row[x-2], row[x] = row[x], row[x-2]
			}
		}
	})
}

// decodeUsualBMP reads a whole file of 24 bits from the bottom up, without the library's copy.
func decodeUsualBMP(data []byte) (_ *array.Array, isUsual bool, _ error) {
	start, rows, columns := bmpField(data, bmpPixelsAt), bmpField(data, bmpRowsAt), bmpField(data, bmpColumnsAt)
	if data[bmpDepthAt] != 24 || bmpField(data, bmpCompressionAt) != 0 || bmpField(data, bmpInfoSizeAt) < bmpHeaderSize-bmpInfoSizeAt ||
		min(rows, columns) <= 0 || start < bmpHeaderSize || rows > (len(data)-start)/bmpStride(columns, 3) {
		return nil, false, nil
	}
	pixels, samples, err := raster.New(array.Uint8, rows, columns, 3)
	if err == nil {
		copyTurned(samples, 3*columns, data[start:], bmpStride(columns, 3), rows, columns, 3)
	}
	return pixels, true, err
}

// encodeBMP writes colour in 24 bits, and grey with a palette.
func encodeBMP(j job) error {
	rows, columns, channels := j.pixels.Extent(0), j.pixels.Extent(1), j.pixels.Extent(2)
	_, body, err := datafile.NewArray(array.Uint8, rows, bmpStride(columns, channels))
	if err != nil {
		return err
	}
	copyTurned(body, bmpStride(columns, channels), array.Read[uint8](j.pixels), columns*channels, rows, columns, channels)
	header := append([]byte("BM"), make([]byte, bmpHeaderSize-2)...)
	for grey := 0; channels == 1 && grey < 256; grey++ {
		header = append(header, byte(grey), byte(grey), byte(grey), 0)
	}
	for _, field := range [][2]int{
		{bmpFileSizeAt, len(header) + len(body)}, {bmpPixelsAt, len(header)}, {bmpInfoSizeAt, bmpHeaderSize - bmpInfoSizeAt},
		{bmpColumnsAt, columns}, {bmpRowsAt, rows}, {bmpPlanesAt, 1}, {bmpDepthAt, 8 * channels},
	} {
		binary.LittleEndian.PutUint32(header[field[0]:], uint32(field[1]))
	}
	return datafile.WriteAll(j.out, [][]byte{header, body})
}

// expandRuns returns a run-length coded file, which is how ImageMagick saves grey, as a plain one.
func expandRuns(data []byte) ([]byte, error) {
	const endOfRow, endOfImage, jump, longestRun = 0, 1, 2, 255
	start, rows, stride := bmpField(data, bmpPixelsAt), bmpField(data, bmpRowsAt), bmpStride(bmpField(data, bmpColumnsAt), 1)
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
