package arm64

import "math/bits"

// immediate returns the bits that encode Inst.Imm in some row, unless the row cannot hold it.
type immediate func(in inst) (encoded uint32, ok bool)

// fits reports whether an instruction's row can hold its immediate.
func fits(in inst) bool {
	_, ok := forms[in.Op].immediate(in)
	return ok
}

func widthOf(in inst) int64 { return 8 * int64(in.Size) }

func log2(size uint8) uint32 { return uint32(bits.TrailingZeros8(size)) }

// unsigned places n in a field of so many bits.
func unsigned(n int64, width, position int) (uint32, bool) {
	return uint32(n) << position, uint64(n) < 1<<width
}

// signed is unsigned for a number in two's complement.
func signed(n int64, width, position int) (uint32, bool) {
	return uint32(n) & (1<<width - 1) << position, uint64(n+1<<(width-1)) < 1<<width
}

func shiftOfRm(in inst) (uint32, bool) { return unsigned(in.Imm, 6, 10) }

// extensionOfRm takes the low Size bytes of the register, without a sign.
func extensionOfRm(in inst) (uint32, bool) { return log2(in.Size) << 13, true }

// arithmeticImmediate is 12 bits, shifted by 0 or 12.
func arithmeticImmediate(in inst) (uint32, bool) {
	if in.Imm == 0 || in.Imm&0xfff != 0 {
		return unsigned(in.Imm, 12, 10)
	}
	encoded, ok := unsigned(in.Imm>>12, 12, 10)
	return encoded | 1<<22, ok
}

// logicalImmediate is a rotated run of ones, repeated with a period that is a power of two.
func logicalImmediate(in inst) (uint32, bool) {
	n := uint64(in.Imm)
	if in.Size < 8 {
		n = n<<32 | n&(1<<32-1)
	}
	starts := n &^ bits.RotateLeft64(n, 1)
	runs := bits.OnesCount64(starts)
	if bits.OnesCount(uint(runs)) != 1 {
		return 0, false
	}
	period, ones := 64/runs, bits.OnesCount64(n)/runs
	rotation := -bits.TrailingZeros64(starts) & (period - 1)
	return uint32(period>>6<<22 | rotation<<16 | (-2*period&63|(ones-1))<<10), bits.RotateLeft64(n, period) == n
}

// placedHalfword is 16 bits, and above them the number of the halfword that they fill.
func placedHalfword(in inst) (uint32, bool) { return unsigned(in.Imm, 18, 5) }

func leftShift(in inst) (uint32, bool) {
	last := widthOf(in) - 1
	return uint32(-in.Imm&last<<16 | (last-in.Imm)<<10), in.Imm&^last == 0
}

func rightShift(in inst) (uint32, bool) {
	last := widthOf(in) - 1
	return uint32(in.Imm<<16 | last<<10), in.Imm&^last == 0
}

func leftShiftOfLanes(in inst) (uint32, bool) {
	return uint32(widthOf(in)+in.Imm) << 16, in.Imm >= 0 && in.Imm < widthOf(in)
}

func rightShiftOfLanes(in inst) (uint32, bool) {
	return uint32(2*widthOf(in)-in.Imm) << 16, in.Imm > 0 && in.Imm <= widthOf(in)
}

// whichHalf makes a widening instruction read the lower (0) or upper (1) half of its sources.
func whichHalf(in inst) (uint32, bool) { return unsigned(in.Imm, 1, 30) }

func firstByte(in inst) (uint32, bool) { return unsigned(in.Imm, 4, 11) }

func oneLane(in inst) (uint32, bool) { return unsigned((2*in.Imm+1)*int64(in.Size), 5, 16) }

// twoLanes has the lane that is written in Imm, and the one that is read in Cond.
func twoLanes(in inst) (uint32, bool) {
	to, ok := oneLane(in)
	return to | uint32(in.Cond*in.Size)<<11, ok
}

// splitByte places the eight bits from which a vector constant expands.
func splitByte(n uint32) uint32 { return n>>5&7<<16 | n&31<<5 }

// shiftedByte is a 32-bit lane in which at most one byte is not zero.
func shiftedByte(in inst) (uint32, bool) {
	n := uint32(in.Imm)
	place := uint32(bits.TrailingZeros32(n)) / 8 % 4
	n >>= 8 * place
	return splitByte(n) | place<<13, n < 256
}

// byteMask is a 64-bit lane in which each byte is 0 or 255.
func byteMask(in inst) (uint32, bool) {
	var mask uint32
	for i := range 8 {
		mask |= uint32(in.Imm>>(8*i)&1) << i
	}
	return splitByte(mask), in.Imm&0x0101010101010101*255 == in.Imm
}

// shortFloat is a float with four bits of fraction and an exponent from -3 to 4.
func shortFloat(in inst) (uint32, bool) {
	fractionBits, bias := 23, int64(127)
	if in.Size == 8 {
		fractionBits, bias = 52, 1023
	}
	sign, exponent := in.Imm>>(widthOf(in)-1)&1, in.Imm>>fractionBits&(2*bias+1)-bias
	dropped := fractionBits - 4
	return splitByte(uint32(sign<<7 | in.Imm>>dropped&0x7f)), exponent >= -3 && exponent <= 4 && in.Imm&(1<<dropped-1) == 0
}

func pageDistance(in inst) (uint32, bool) {
	high, ok := signed(in.Imm>>2, 19, 5)
	return high | uint32(in.Imm&3)<<29, ok
}

func farDistance(in inst) (uint32, bool) { return signed(in.Imm/instructionBytes, 26, 0) }

func nearDistance(in inst) (uint32, bool) { return signed(in.Imm/instructionBytes, 19, 5) }

func conditionAndDistance(in inst) (uint32, bool) {
	distance, ok := nearDistance(in)
	return distance | uint32(in.Cond), ok
}
