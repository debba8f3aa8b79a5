package imagefile

import (
	"image"
	"image/color"
	"image/draw"

	"github.com/blazar-lang/blazar/internal/array"
)

// samples describes the bytes of a decoded image, so that one loop converts every layout.
type samples struct {
	bytes  []byte
	stride int
	size   image.Point
	// depth is the bytes in a sample, most significant first.
	depth int
	// stored is the samples in a pixel, of which the first channels are kept.
	stored, channels int
	premultiplied    bool
}

func samplesOf(picture image.Image) samples {
	size := picture.Bounds().Size()
	switch p := picture.(type) {
	case *image.Gray:
		return samples{p.Pix, p.Stride, size, 1, 1, 1, false}
	case *image.Gray16:
		return samples{p.Pix, p.Stride, size, 2, 1, 1, false}
	case *image.NRGBA:
		return samples{p.Pix, p.Stride, size, 1, 4, 4, false}
	case *image.NRGBA64:
		return samples{p.Pix, p.Stride, size, 2, 4, 4, false}
	case *image.RGBA:
		return samples{p.Pix, p.Stride, size, 1, 4, 3, false}.withAlphaUnless(p.Opaque())
	case *image.RGBA64:
		return samples{p.Pix, p.Stride, size, 2, 4, 3, false}.withAlphaUnless(p.Opaque())
	case *image.Paletted:
		return expandPalette(p)
	default: // YCbCr and CMYK, for which draw has fast paths
		rgb := image.NewRGBA(image.Rectangle{Max: size})
		draw.Draw(rgb, rgb.Rect, picture, picture.Bounds().Min, draw.Src)
		return samplesOf(rgb)
	}
}

// withAlphaUnless handles the decoders' one type for both plain RGB and premultiplied RGBA.
func (s samples) withAlphaUnless(opaque bool) samples {
	if !opaque {
		s.channels, s.premultiplied = 4, true
	}
	return s
}

// expandPalette looks up every pixel. A palette of greys gives one channel: BMP stores grey that way.
func expandPalette(p *image.Paletted) samples {
	var table [256][4]byte
	channels := 1
	for i, entry := range p.Palette[:min(len(p.Palette), len(table))] {
		c := color.NRGBAModel.Convert(entry).(color.NRGBA)
		table[i] = [4]byte{c.R, c.G, c.B, c.A}
		if c.A != 255 {
			channels = 4
		} else if c.R != c.G || c.G != c.B {
			channels = max(channels, 3)
		}
	}
	size := p.Rect.Size()
	bytes := make([]byte, 0, size.X*size.Y*channels)
	for y := range size.Y {
		for _, index := range p.Pix[y*p.Stride:][:size.X] {
			bytes = append(bytes, table[index][:channels]...)
		}
	}
	return samples{bytes, size.X * channels, size, 1, channels, channels, false}
}

func (s samples) toArray(elem array.Elem) (*array.Array, error) {
	shape := []int{s.size.Y, s.size.X, s.channels}
	if s.channels == 1 {
		shape = shape[:2]
	}
	result, err := array.New(elem, shape...)
	if err != nil {
		return nil, err
	}
	row := make([]float64, s.size.X*s.channels)
	for y := range s.size.Y {
		s.readRow(row, s.bytes[y*s.stride:])
		result.SetReals(y*len(row), row)
	}
	return result, nil
}

func (s samples) readRow(row []float64, bytes []byte) {
	for c := range s.channels {
		from := c * s.depth
		for i := c; i < len(row); i += s.channels {
			sample := int(bytes[from])
			if s.depth == 2 {
				sample = sample<<8 | int(bytes[from+1])
			}
			row[i] = float64(sample)
			from += s.stored * s.depth
		}
	}
	if !s.premultiplied {
		return
	}
	top := float64(int(1)<<(8*s.depth) - 1)
	for ; len(row) > 0; row = row[4:] {
		for c := range 3 {
			row[c] = float64(quantise(row[c]*top/row[3], top))
		}
	}
}

// quantise rounds x and clips it to 0..top. NaN gives 0.
func quantise(x, top float64) uint16 {
	switch {
	case x >= top:
		return uint16(top)
	case x > 0:
		return uint16(x + 0.5)
	default:
		return 0
	}
}

// fill stores (x - offset) * gain for each number x of an array. Channels past s.channels are dropped,
// and stored samples past it become full alpha.
func (s samples) fill(pixels *array.Array, offset, gain float64) {
	top := float64(int(1)<<(8*s.depth) - 1)
	given := pixels.Extent(2)
	row := make([]float64, s.size.X*given)
	for y := range s.size.Y {
		pixels.CopyReals(row, y*len(row))
		bytes := s.bytes[y*s.stride:]
		for x := range s.size.X {
			for c := range s.stored {
				sample := uint16(top)
				if c < s.channels {
					sample = quantise((row[x*given+c]-offset)*gain, top)
				}
				at := (x*s.stored + c) * s.depth
				bytes[at] = byte(sample >> 8)
				bytes[at+s.depth-1] = byte(sample)
			}
		}
	}
}
