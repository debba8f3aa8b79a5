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
	cores.Spans(size.Y, size.X*channels, func(start, end int) {
		cb, cr := make([]int32, size.X+3), make([]int32, size.X+3)
		for y := start; y < end; y++ {
			upsample(cb, p.Cb, p, y)
			upsample(cr, p.Cr, p, y)
			row := to[y*size.X*channels:]
			for x, sample := range p.Y[y*p.YStride:][:size.X] {
				luma, pixel := (int32(sample)-m.black)*m.luma+1<<15, row[x*channels:][:3]
				pixel[0] = clip(luma + m.redCr*cr[x])
				pixel[1] = clip(luma - m.greenCb*cb[x] - m.greenCr*cr[x])
				pixel[2] = clip(luma + m.blueCb*cb[x])
			}
			if alpha != nil {
				datafile.Gather(row[3:], channels, alpha.Pix, y*alpha.Stride, 1, size.X, 1)
			}
		}
	})
	return result, nil
}

func clip(fixed int32) byte { return byte(min(max(fixed>>16, 0), 255)) }

// upsample gives each pixel of a row its chroma, centred on 0. It may set up to three more.
func upsample(row []int32, plane []byte, p *image.YCbCr, y int) {
	size, share := p.Rect.Size(), subsampling[p.SubsampleRatio]
	width, neighbour := (size.X+share.X-1)/share.X, y/share.Y
	if share.Y == 2 && share.X <= 2 {
		neighbour = min(max(y/2+y%2*2-1, 0), (size.Y-1)/2)
	}
	near, far := plane[y/share.Y*p.CStride:][:width], plane[neighbour*p.CStride:][:width]
	blend := func(i int) int32 { return 3*int32(near[i]) + int32(far[i]) - 4*128 }
	if share.X != 2 {
		for i := range width {
			for x := i * share.X; x < (i+1)*share.X; x++ {
				row[x] = (blend(i) + 2) >> 2
			}
		}
		return
	}
	left, here := blend(0), blend(0)
	for i := range width {
		right := blend(min(i+1, width-1))
		row[2*i], row[2*i+1] = (3*here+left+8)>>4, (3*here+right+7)>>4
		left, here = here, right
	}
}
