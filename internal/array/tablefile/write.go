package tablefile

import (
	"math"
	"strconv"
	"strings"
)

// guard is what spreadsheets take as the sign of text.
const guard = "'"

// needsGuard reports whether a spreadsheet, or Parse, would take text for a formula, a number, a date or a comment.
func needsGuard(text string) bool {
	text = strings.TrimSpace(strings.TrimLeft(text, guard))
	return text != "" && (strings.ContainsAny(text[:1], "=+-@#") || classOf(text) != textCell || strings.Trim(text, "0123456789-/.: ") == "")
}

func unguard(text string) string {
	if needsGuard(text) {
		return strings.TrimPrefix(text, guard)
	}
	return text
}

// AppendText appends a cell that stays text in a spreadsheet.
func AppendText(line []byte, text string) []byte {
	if needsGuard(text) {
		text = guard + text
	}
	return append(line, `"`+strings.ReplaceAll(text, `"`, `""`)+`"`...)
}

// AppendFloat appends the shortest cell that gives back a float of 32 or 64 bits.
func AppendFloat(line []byte, x float64, bits int) []byte {
	switch size := math.Abs(x); {
	case math.IsInf(x, 1): // without Go's plus, which starts a formula
		return append(line, "Inf"...)
	case size != 0 && size < 1e-5 || size >= 1e15:
		return strconv.AppendFloat(line, x, 'e', -1, bits)
	default:
		return strconv.AppendFloat(line, x, 'f', -1, bits)
	}
}
