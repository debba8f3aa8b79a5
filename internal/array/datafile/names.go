package datafile

import "strings"

// CompareNames orders runs of digits by their value, so 2.png precedes 10.png.
func CompareNames(a, b string) int {
	cut := func(text string) (run, rest string) {
		if rest = strings.TrimLeft(text, "0123456789"); len(rest) == len(text) {
			return text[:1], text[1:]
		}
		number := strings.TrimLeft(text[:len(text)-len(rest)], "0")
		return "0" + string(rune(len(number))) + number, rest
	}
	for a != "" && b != "" {
		var x, y string
		x, a = cut(a)
		if y, b = cut(b); x != y {
			return strings.Compare(x, y)
		}
	}
	return len(a) - len(b)
}
