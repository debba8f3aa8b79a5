package datafile

import "strings"

// CompareNames orders runs of digits by their value, so 2.png precedes 10.png.
func CompareNames(a, b string) int {
	const digits = "0123456789"
	same := 0
	for same < min(len(a), len(b)) && a[same] == b[same] {
		same++
	}
	same = len(strings.TrimRight(a[:same], digits))
	a, b = a[same:], b[same:]
	cut := func(text string) (run, rest string) {
		if rest = strings.TrimLeft(text, digits); len(rest) == len(text) {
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
