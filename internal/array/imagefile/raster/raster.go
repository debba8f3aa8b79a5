// Package raster converts between image arrays and the pictures of Go's image packages, and rearranges pixels.
//
// An image array is rows x columns for grey, and otherwise rows x columns x channels.
package raster

import (
	"fmt"
	"image"
	"image/color"
	"image/draw"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/array/cores"
	"github.com/blazar-lang/blazar/internal/array/datafile"
)

// Shape returns the shape of an image array.
func Shape(rows, columns, channels int) []int {
	if channels == 1 {
		return []int{rows, columns}
	}
	return []int{rows, columns, channels}
}

// New returns an image for a caller that sets every sample, with its bytes.
func New(elem array.Elem, rows, columns, channels int) (*array.Array, []byte, error) {
	return datafile.NewArray(elem, Shape(rows, columns, channels)...)
}

// CheckClaim refuses an image without pixels, or one whose samples, at bytesEach at least, a file cannot hold.
func CheckClaim(available int64, bytesEach float64, rows, columns, channels int) error {
	if rows <= 0 || columns <= 0 || channels <= 0 {
		return fmt.Errorf("a %s image has no pixels", array.FormatShape(Shape(rows, columns, channels)))
	}
	return datafile.CheckClaim(available, bytesEach, Shape(rows, columns, channels)...)
}

// Channels returns an image of the given channels of another. It is the same array if nothing changes.
func Channels(a *array.Array, channels ...int) (*array.Array, error) {
	same := len(channels) == a.Extent(2)
	for to, from := range channels {
		same = same && to == from
	}
	if same {
		return a, nil
	}
	result, to, err := New(a.Elem(), a.Extent(0), a.Extent(1), len(channels))
	if err != nil {
		return nil, err
	}
	from, size := array.Read[uint8](a), a.Elem().Size()
	toStep, fromStep := len(channels)*size, a.Extent(2)*size
	cores.Spans(a.Extent(0)*a.Extent(1), toStep, func(start, end int) {
		for c, channel := range channels {
			datafile.Gather(to[start*toStep+c*size:], toStep, from, start*fromStep+channel*size, fromStep, end-start, size)
		}
	})
	return result, nil
}

// RGB returns the three colour channels of an image: it repeats grey, and drops alpha.
func RGB(a *array.Array) (*array.Array, error) {
	if a.Extent(2) < 3 {
		return Channels(a, 0, 0, 0)
	}
	return Channels(a, 0, 1, 2)
}

// The orientations of Exif that have a name here.
const (
	Upright  = 1
	BottomUp = 4
)

// Orient returns an image upright, given the Exif orientation that it is stored in. Unknown ones change nothing.
func Orient(a *array.Array, orientation int) (*array.Array, error) {
	if orientation <= Upright || orientation > 8 {
		return a, nil
	}
	rows, columns, pixel := a.Extent(0), a.Extent(1), a.Extent(2)*a.Elem().Size()
	down, right := columns*pixel, pixel
	if orientation > 4 {
		rows, columns, down, right = columns, rows, right, down
	}
	origin := 0
	if orientation%4 >= 2 {
		origin, right = origin+(columns-1)*right, -right
	}
	if orientation%4 == 3 || orientation%4 == 0 {
		origin, down = origin+(rows-1)*down, -down
	}
	result, to, err := New(a.Elem(), rows, columns, a.Extent(2))
	if err != nil {
		return nil, err
	}
	from := array.Read[uint8](a)
	cores.Spans(rows, columns*pixel, func(start, end int) {
		for y := start; y < end; y++ {
			datafile.Gather(to[y*columns*pixel:], pixel, from, origin+y*down, right, columns, pixel)
		}
	})
	return result, nil
}

// FromPicture returns the Uint8 or Uint16 samples of a decoded picture. Alpha is a fourth channel, which
// the colours are not multiplied by.
func FromPicture(picture image.Image) (*array.Array, error) {
	size := picture.Bounds().Size()
	switch p := picture.(type) {
	case *image.Gray:
		return fromRows(array.Uint8, p.Pix, p.Stride, size, 1, 1)
	case *image.Gray16:
		return fromRows(array.Uint16, p.Pix, p.Stride, size, 1, 1)
	case *image.NRGBA:
		return fromRows(array.Uint8, p.Pix, p.Stride, size, 4, 4)
	case *image.NRGBA64:
		return fromRows(array.Uint16, p.Pix, p.Stride, size, 4, 4)
	case *image.RGBA: // the decoders' type for colour without alpha
		return fromRows(array.Uint8, p.Pix, p.Stride, size, 4, 3)
	case *image.RGBA64:
		return fromRows(array.Uint16, p.Pix, p.Stride, size, 4, 3)
	case *image.YCbCr:
		return FromYCbCr(p, nil, FullRange)
	case *image.Paletted:
		indices, err := fromRows(array.Uint8, p.Pix, p.Stride, size, 1, 1)
		if err != nil {
			return nil, err
		}
		return LookUp(indices, p.Palette)
	default:
		rgb := image.NewRGBA(image.Rectangle{Max: size})
		draw.Draw(rgb, rgb.Rect, picture, picture.Bounds().Min, draw.Src)
		return FromPicture(rgb)
	}
}

// fromRows keeps the first channels of pixels that have the stored number of big-endian samples.
func fromRows(elem array.Elem, pix []byte, stride int, size image.Point, stored, channels int) (*array.Array, error) {
	result, to, err := New(elem, size.Y, size.X, channels)
	if err != nil {
		return nil, err
	}
	pixel := channels * elem.Size()
	cores.Spans(size.Y, size.X*pixel, func(start, end int) {
		for y := start; y < end; y++ {
			row := to[y*size.X*pixel:][:size.X*pixel]
			datafile.Gather(row, pixel, pix, y*stride, stored*elem.Size(), size.X, pixel)
			datafile.Swap(row, elem.Size())
		}
	})
	return result, nil
}

// LookUp returns the colours of Uint8 or Uint16 indices. A palette of greys gives one channel.
func LookUp(indices *array.Array, palette color.Palette) (*array.Array, error) {
	table := make([][4]byte, 1<<(8*indices.Elem().Size()))
	channels := 1
	for i, entry := range palette[:min(len(palette), len(table))] {
		c := color.NRGBAModel.Convert(entry).(color.NRGBA)
		table[i] = [4]byte{c.R, c.G, c.B, c.A}
		if c.A != 255 {
			channels = 4
		} else if c.R != c.G || c.G != c.B {
			channels = max(channels, 3)
		}
	}
	result, to, err := New(array.Uint8, indices.Extent(0), indices.Extent(1), channels)
	if err != nil {
		return nil, err
	}
	if indices.Elem() == array.Uint8 {
		lookUp(to, array.Read[uint8](indices), table, channels)
	} else {
		lookUp(to, array.Read[uint16](indices), table, channels)
	}
	return result, nil
}

func lookUp[Index uint8 | uint16](to []byte, indices []Index, table [][4]byte, channels int) {
	for i, index := range indices {
		for c, sample := range table[index][:channels] {
			to[i*channels+c] = sample
		}
	}
}
