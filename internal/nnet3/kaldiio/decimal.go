package kaldiio

import (
	"math"
	"strconv"
)

// Nearly all the numbers of a text archive are short decimals, for which arithmetic in float64 is exact. That gives the
// results of strconv several times sooner, and strconv takes the rest.

var powersOfTen = [...]float64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15}

// shortDecimal reads a number such as -12.5 from the start of some text, if a blank follows it. Otherwise the length is 0.
func shortDecimal(text []byte) (x float32, length int) {
	var whole, sign uint64
	if len(text) > 0 && text[0] == '-' {
		sign, length = 1<<63, 1
	}
	digits, point := 0, -1
	for ; length < len(text); length++ {
		if digit := text[length] - '0'; digit <= 9 {
			whole, digits = 10*whole+uint64(digit), digits+1
		} else if text[length] == '.' && point < 0 {
			point = digits
		} else {
			break
		}
	}
	if digits == 0 || digits >= len(powersOfTen) || length == len(text) || !isSpace(text[length]) {
		return 0, 0
	}
	if point < 0 {
		point = digits
	}
	const spare = 1 << 29 // the bits that a float32 lacks
	bits := math.Float64bits(float64(int64(whole)) / powersOfTen[digits-point])
	if bits%spare == spare/2 { // halfway, perhaps only by rounding
		return 0, 0
	}
	return float32(math.Float64frombits(bits | sign)), length
}

// appendFeature is AppendReal with the seven digits of Kaldi's tables.
func appendFeature(to []byte, x float32) []byte {
	const digits, least, most = 7, 2e-4, 9e6 // within which %g has no exponent
	size := math.Abs(float64(x))
	if !(least < size && size < most) {
		return AppendReal(to, float64(x), digits)
	}
	decimals := 0
	for size*powersOfTen[decimals] < powersOfTen[digits-1] {
		decimals++
	}
	whole := uint32(math.RoundToEven(size * powersOfTen[decimals]))
	for ; decimals > 0 && whole%10 == 0; decimals-- {
		whole /= 10
	}
	var text [16]byte
	at := len(text)
	for ; whole > 0 || decimals >= 0; whole /= 10 {
		at--
		text[at] = byte('0' + whole%10)
		if decimals--; decimals == 0 {
			at--
			text[at] = '.'
		}
	}
	if x < 0 {
		to = append(to, '-')
	}
	return append(to, text[at:]...)
}

// AppendReal appends a number as C's %g prints it with so many digits.
func AppendReal(to []byte, x float64, digits int) []byte {
	switch {
	case math.IsNaN(x):
		return append(to, "nan"...)
	case math.IsInf(x, 1):
		return append(to, "inf"...)
	case math.IsInf(x, -1):
		return append(to, "-inf"...)
	}
	return strconv.AppendFloat(to, x, 'g', digits, 64)
}
