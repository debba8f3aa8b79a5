package raster

import (
	"image"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/array/cores"
	"github.com/blazar-lang/blazar/internal/array/datafile"
)

// Matrix turns luma and chroma into RGB. Its factors have 16 bits after the point.
type Matrix struct{ black, luma, redCr, greenCb, greenCr, blueCb int32 }

// The two scalings of BT.601.
var (
	// FullRange is that of JPEG.
	FullRange = Matrix{0, 65536, 91881, 22554, 46802, 116130}
	// VideoRange, with luma from 16 to 235, is that of WebP.
	VideoRange = Matrix{16, 76309, 104597, 25675, 53279, 132201}
)

// subsampling gives the pixels across and down that share a chroma sample.
var subsampling = [...]image.Point{
	image.YCbCrSubsampleRatio444: {1, 1}, image.YCbCrSubsampleRatio422: {2, 1}, image.YCbCrSubsampleRatio420: {2, 2},
	image.YCbCrSubsampleRatio440: {1, 2}, image.YCbCrSubsampleRatio411: {4, 1}, image.YCbCrSubsampleRatio410: {4, 2},
}

// FromYCbCr returns a picture as RGB, with the alpha plane, which may be nil, as a fourth channel. Chroma at half
// the resolution is interpolated as libjpeg and libwebp do; Go's own conversion repeats it, which shows at edges.
func FromYCbCr(p *image.YCbCr, alpha *image.Alpha, m Matrix) (*array.Array, error) {
	size, channels := p.Rect.Size(), 3
	if alpha != nil {
		channels = 4
	}
	result, to, err := New(array.Uint8, size.Y, size.X, channels)
	if err != nil {
		return nil, err
	}
	parts := m.parts()
	cores.Spans(size.Y, 4*size.X*channels, func(start, end int) {
		chroma := make([]uint32, size.X+3)
		for y := start; y < end; y++ {
			upsample(chroma, p, y)
			row := to[y*size.X*channels:][:size.X*channels]
			parts.mix(row, channels, p.Y[y*p.YStride:][:size.X], chroma)
			if alpha != nil {
				datafile.Gather(row[3:], channels, alpha.Pix, y*alpha.Stride, 1, size.X, 1)
			}
		}
	})
	return result, nil
}

// parts has what each value of luma and chroma adds to red, green and blue. Those lie side by side in a word, each with
// fractionBits after the point.
type parts struct{ luma, cb, cr [256]uint64 }

const (
	fieldBits, fractionBits = 21, 10
	eachField               = 1 | 1<<fieldBits | 1<<(2*fieldBits)
	// bias keeps sums positive. One from 0 to 255 then has the bit of 512 set, and neither of its neighbours.
	bias = 512
)

func (m Matrix) parts() *parts {
	p := new(parts)
	word := func(red, green, blue int32) (sum uint64) {
		for i, part := range [...]int32{red, green, blue} {
			sum += uint64(int64(part+1<<(15-fractionBits))>>(16-fractionBits)) << (i * fieldBits)
		}
		return sum
	}
	for i := range int32(256) {
		luma := (i-m.black)*m.luma + bias<<16 + 1<<15
		p.luma[i], p.cb[i], p.cr[i] = word(luma, luma, luma), word(0, (128-i)*m.greenCb, (i-128)*m.blueCb), word((i-128)*m.redCr, (128-i)*m.greenCr, 0)
	}
	return p
}

func (p *parts) mix(row []byte, channels int, lumas []byte, chroma []uint32) {
	chroma = chroma[:len(lumas)]
	for x, luma := range lumas {
		sum := (p.luma[luma] + p.cb[uint8(chroma[x])] + p.cr[uint8(chroma[x]>>16)]) >> fractionBits
		if sum&(0x700*eachField) != bias*eachField {
			tooHigh, positive := (sum>>10|sum>>9&(sum>>8))&eachField, (sum>>10|sum>>9)&eachField
			sum = sum&(255*positive) | 255*tooHigh
		}
		pixel := row[x*channels : x*channels+3 : x*channels+3]
		pixel[0], pixel[1], pixel[2] = byte(sum), byte(sum>>fieldBits), byte(sum>>(2*fieldBits))
	}
}

// upsample gives each pixel of a row its Cb and Cr, in the low bytes of two halves. It may set up to three more.
func upsample(row []uint32, p *image.YCbCr, y int) {
	const both = 1<<16 | 1
	size, share := p.Rect.Size(), subsampling[p.SubsampleRatio]
	width, neighbour := (size.X+share.X-1)/share.X, y/share.Y
	if share.Y == 2 && share.X <= 2 {
		neighbour = min(max(y/2+y%2*2-1, 0), (size.Y-1)/2)
	}
	// The blend of two rows waits at the end, where it is read before it is overwritten.
	blends, near, far := row[len(row)-width:], y/share.Y*p.CStride, neighbour*p.CStride
	nearCb, nearCr, farCb, farCr := p.Cb[near:][:len(blends)], p.Cr[near:][:len(blends)], p.Cb[far:][:len(blends)], p.Cr[far:][:len(blends)]
	for i := range blends {
		blends[i] = 3*(uint32(nearCb[i])|uint32(nearCr[i])<<16) + (uint32(farCb[i]) | uint32(farCr[i])<<16)
	}
	if share.X != 2 {
		for x := range size.X {
			row[x] = (blends[x>>(share.X/2)] + 2*both) >> 2
		}
		return
	}
	left, here := blends[0], blends[0]
	for i, right := range blends[1:] {
		row[2*i], row[2*i+1] = (3*here+left+8*both)>>4, (3*here+right+7*both)>>4
		left, here = here, right
	}
	row[2*width-2], row[2*width-1] = (3*here+left+8*both)>>4, (4*here+7*both)>>4
}
