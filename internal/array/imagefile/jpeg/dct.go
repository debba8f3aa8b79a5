package jpeg

import "math"

// This file has the cosine transform of Arai, Agui and Nakajima. It leaves a factor on each coefficient, which goes
// into the steps of the quantiser.

const (
	side      = 8
	blockSize = side * side
)

// zigzag has the place in a block of each coefficient of a scan.
const zigzag = "\x00\x01\x08\x10\x09\x02\x03\x0a\x11\x18\x20\x19\x12\x0b\x04\x05\x0c\x13\x1a\x21\x28\x30\x29\x22\x1b\x14\x0d\x06\x07\x0e\x15\x1c" +
	"\x23\x2a\x31\x38\x39\x32\x2b\x24\x1d\x16\x0f\x17\x1e\x25\x2c\x33\x3a\x3b\x34\x2d\x26\x1f\x27\x2e\x35\x3c\x3d\x36\x2f\x37\x3e\x3f"

// factors returns that of each place in a block, but for one of 8 that all have.
func factors() (all [blockSize]float32) {
	var line [side]float64
	for k := range line {
		line[k] = math.Sqrt2 * math.Cos(float64(k)*math.Pi/16)
	}
	line[0] = 1
	for place := range all {
		all[place] = float32(line[place/side] * line[place%side])
	}
	return all
}

// The cosines of one, two and three eighths of π.
const (
	cos1 = 0.9238795325112867
	cos2 = math.Sqrt2 / 2
	cos3 = 0.3826834323650898
)

type block [blockSize]float32

// Both transforms take the rows of one block to the columns of another, so two calls transform a block. Products are
// rounded explicitly, or a processor that fuses them with sums would give other bytes.

func forward(to, from *block) {
	for i := range side {
		x := from[side*i:][:side]
		s0, s1, s2, s3 := x[0]+x[7], x[1]+x[6], x[2]+x[5], x[3]+x[4]
		outer, inner, turned := s0+s3, s1+s2, float32((s1-s2+s0-s3)*cos2)
		to[i], to[i+4*side], to[i+2*side], to[i+6*side] = outer+inner, outer-inner, s0-s3+turned, s0-s3-turned

		d0, d1, d2, d3 := x[0]-x[7], x[1]-x[6], x[2]-x[5], x[3]-x[4]
		low, middle, high := d3+d2, float32((d2+d1)*cos2), d1+d0
		shared := float32((low - high) * cos3)
		low, high = float32(low*(cos1-cos3))+shared, float32(high*(cos1+cos3))+shared
		to[i+5*side], to[i+3*side], to[i+side], to[i+7*side] = d0-middle+low, d0-middle-low, d0+middle+high, d0+middle-high
	}
}

func inverse(to, from *block) {
	for i := range side {
		x := from[side*i:][:side]
		sum, difference, outer := x[0]+x[4], x[0]-x[4], x[2]+x[6]
		inner := float32((x[2]-x[6])*(2*cos2)) - outer
		e0, e1, e2, e3 := sum+outer, difference+inner, difference-inner, sum-outer

		s53, d53, s17, d17 := x[5]+x[3], x[5]-x[3], x[1]+x[7], x[1]-x[7]
		o0, shared := s17+s53, float32((d53+d17)*(2*cos1))
		o1 := shared - float32(d53*(2*(cos1+cos3))) - o0
		o2 := float32((s17-s53)*(2*cos2)) - o1
		o3 := shared - float32(d17*(2*(cos1-cos3))) - o2
		to[i], to[i+side], to[i+2*side], to[i+3*side] = e0+o0, e1+o1, e2+o2, e3+o3
		to[i+7*side], to[i+6*side], to[i+5*side], to[i+4*side] = e0-o0, e1-o1, e2-o2, e3-o3
	}
}

// rounded returns the nearest integer to a number of up to 2²². Adding to a float of that size drops the fraction.
func rounded(x float32) int32 {
	const large, itsBits = 3 << 22, 0x4b400000
	return int32(math.Float32bits(x+large)) - itsBits
}
