// Package jpeg reads and writes JPEG data on all cores.
//
// It decodes the usual file itself, several times as fast as image/jpeg: grey or YCbCr, in one sequential scan. That
// library gets all others, progressive ones too, and so also says what is wrong with a damaged file. Files are
// written with its tables, and chroma at half the resolution.
package jpeg

import (
	"bytes"
	"image"
	library "image/jpeg"
	"sync"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/array/cores"
	"github.com/blazar-lang/blazar/internal/array/datafile"
	"github.com/blazar-lang/blazar/internal/array/imagefile/raster"
)

// Ratio is the most pixels in a byte of JPEG data: each block of 64 takes a bit at least.
const Ratio = 512

// Decode returns the samples of a file as they are stored, without regard to orientation.
func Decode(file []byte) (*array.Array, error) {
	config, err := library.DecodeConfig(bytes.NewReader(file))
	if err == nil {
		err = raster.CheckClaim(int64(len(file)), 1.0/Ratio, config.Height, config.Width, 1)
	}
	if err != nil {
		return nil, err
	}
	picture := decodeUsual(file)
	if picture == nil {
		const progressivePixel = 4 * (4 + 1) // a coefficient and a sample in each of four components
		if err = array.Reserve(config.Height * config.Width * progressivePixel); err == nil {
			picture, err = library.Decode(bytes.NewReader(file))
		}
	}
	if err != nil {
		return nil, err
	}
	return raster.FromPicture(picture)
}

// plane has the samples of a component, in whole units.
type plane struct {
	samples []byte
	stride  int
	// scales turn its coefficients into those of the transform, or the reverse.
	scales block
}

type decoder struct {
	header
	planes [3]plane

	mutex    sync.Mutex // of what follows
	reader   scanReader
	nextRow  int
	unitsRun int
	failed   bool
}

// decodeUsual returns nil for a file that it cannot read.
func decodeUsual(file []byte) image.Image {
	h, ok := readHeader(file)
	d := &decoder{header: h}
	if !ok || raster.CheckClaim(int64(len(file)), 1.0/Ratio, h.rows, h.columns, 1) != nil || array.Reserve(len(file)) != nil || !d.prepare() {
		return nil
	}
	down, _ := h.units()
	if cores.EachWith((down+h.bandHeight()-1)/h.bandHeight(), d.decodeBand) != nil {
		return nil
	}
	luma, bounds := &d.planes[0], image.Rect(0, 0, h.columns, h.rows)
	if len(h.components) == 1 {
		return &image.Gray{Pix: luma.samples, Stride: luma.stride, Rect: bounds}
	}
	ratios := [2][2]image.YCbCrSubsampleRatio{
		{image.YCbCrSubsampleRatio444, image.YCbCrSubsampleRatio422}, {image.YCbCrSubsampleRatio440, image.YCbCrSubsampleRatio420},
	}
	return &image.YCbCr{
		Y: luma.samples, Cb: d.planes[1].samples, Cr: d.planes[2].samples, YStride: luma.stride, CStride: d.planes[1].stride,
		SubsampleRatio: ratios[h.components[0].down-1][h.components[0].across-1], Rect: bounds,
	}
}

func (d *decoder) prepare() (ok bool) {
	if d.reader.data, d.reader.ends, ok = unstuff(d.scan.rest); !ok {
		return false
	}
	down, across := d.units()
	factors := factors()
	for i, c := range d.components {
		dc, hasDC := newLookUp(c.dc, false)
		ac, hasAC := newLookUp(c.ac, true)
		_, samples, err := datafile.NewArray(array.Uint8, side*c.down*down, side*c.across*across)
		if !hasDC || !hasAC || err != nil {
			return false
		}
		d.reader.lookUps[i].dc, d.reader.lookUps[i].ac = dc, ac
		d.planes[i] = plane{samples: samples, stride: side * c.across * across}
		for k, step := range c.steps {
			d.planes[i].scales[zigzag[k]] = float32(step) * factors[zigzag[k]] / side
		}
	}
	return true
}

// decodeBand takes the next band, whichever that is. One thread at a time reads the scan, while the others transform.
func (d *decoder) decodeBand(blocks *[][blockSize]int16, _ int) error {
	first, end, ok := d.readBand(blocks)
	if !ok {
		return datafile.ErrDamaged
	}
	rest := *blocks
	d.eachBlock(first, end, func(component, top, left int) {
		d.planes[component].restore(&rest[0], top, left)
		rest = rest[1:]
	})
	return nil
}

func (d *decoder) readBand(blocks *[][blockSize]int16) (first, end int, ok bool) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	down, across := d.units()
	first, end = d.nextRow, min(d.nextRow+d.bandHeight(), down)
	lumas := d.components[0].across * d.components[0].down
	inUnit := lumas + len(d.components) - 1
	*blocks, d.nextRow = cores.Resize(blocks, (end-first)*across*inUnit), end
	for i := 0; i < len(*blocks) && !d.failed; i += inUnit {
		if d.unitsRun == d.interval && d.interval > 0 {
			d.unitsRun, d.failed = 0, !d.reader.restart()
		}
		for k := 0; k < inUnit && !d.failed; k++ {
			d.failed = !d.reader.readBlock(&(*blocks)[i+k], max(k-lumas+1, 0))
		}
		d.unitsRun++
	}
	return first, end, !d.failed
}

// restore sets the samples of a block, and leaves its coefficients 0 for the next.
func (p *plane) restore(coefficients *[blockSize]int16, top, left int) {
	var a, b block
	scales := &p.scales
	for i := 0; i < blockSize; i += 4 {
		to, x, by := a[i:i+4], coefficients[i:i+4], scales[i:i+4]
		to[0], to[1], to[2], to[3] = float32(x[0])*by[0], float32(x[1])*by[1], float32(x[2])*by[2], float32(x[3])*by[3]
	}
	*coefficients = [blockSize]int16{}
	a[0] += 128
	inverse(&b, &a)
	inverse(&a, &b)
	for y := range side {
		x, row := a[side*y:][:side], (*[side]byte)(p.samples[(top+y)*p.stride+left:])
		row[0], row[1], row[2], row[3] = sample(x[0]), sample(x[1]), sample(x[2]), sample(x[3])
		row[4], row[5], row[6], row[7] = sample(x[4]), sample(x[5]), sample(x[6]), sample(x[7])
	}
}

func sample(x float32) byte { return byte(min(max(rounded(x), 0), 255)) }
