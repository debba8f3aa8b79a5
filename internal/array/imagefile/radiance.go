package imagefile

import (
	"bytes"
	"errors"
	"fmt"
	"math"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/array/datafile"
	"github.com/blazar-lang/blazar/internal/array/imagefile/raster"
)

// decodeRadiance reads a .hdr file, in which a pixel is three mantissas and an exponent, of a byte each.
func decodeRadiance(data []byte) (*array.Array, error) {
	header, rest, _ := bytes.Cut(data, []byte("\n\n"))
	size, rest, found := bytes.Cut(rest, []byte("\n"))
	if !found {
		return nil, datafile.ErrCutShort
	}
	var rows, columns int
	if _, err := fmt.Sscanf(string(size), "-Y %d +X %d", &rows, &columns); err != nil || bytes.Contains(header, []byte("_xyze")) {
		return nil, errors.New("only Radiance files in RGB, stored from the top left, are supported")
	}
	const longestRun = 127
	if err := raster.CheckClaim(int64(len(data)), 2.0/longestRun, rows, columns, 3); err != nil {
		return nil, err
	}
	pixels, samples, err := raster.New(array.Float32, rows, columns, 3)
	if err != nil {
		return nil, err
	}
	to, row := datafile.As[float32](samples), make([]byte, 4*columns)
	for y := range rows {
		if rest, err = readRadianceRow(row, rest); err != nil {
			return nil, err
		}
		for x := range columns {
			unit := float32(0)
			if exponent := int(row[4*x+3]); exponent != 0 {
				unit = float32(math.Ldexp(1, exponent-128-8))
			}
			for c := range 3 {
				to[3*(y*columns+x)+c] = float32(row[4*x+c]) * unit
			}
		}
	}
	return pixels, nil
}

// readRadianceRow reads plain pixels, or after a mark the runs of each of their four bytes in turn.
func readRadianceRow(row, data []byte) (rest []byte, err error) {
	columns := len(row) / 4
	data, inRuns := bytes.CutPrefix(data, []byte{2, 2, byte(columns >> 8), byte(columns)})
	if !inRuns {
		if copy(row, data) < len(row) {
			return nil, datafile.ErrCutShort
		}
		return data[len(row):], nil
	}
	for part := range 4 {
		for x := 0; x < columns; {
			if len(data) == 0 {
				return nil, datafile.ErrCutShort
			}
			count, stored, step := int(data[0]), int(data[0]), 1
			if count > 128 {
				count, stored, step = count-128, 1, 0
			}
			if count > columns-x {
				return nil, datafile.ErrDamaged
			} else if stored >= len(data) {
				return nil, datafile.ErrCutShort
			}
			datafile.Gather(row[4*x+part:], 4, data, 1, step, count, 1)
			x, data = x+count, data[1+stored:]
		}
	}
	return data, nil
}
