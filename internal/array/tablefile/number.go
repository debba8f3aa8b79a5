package tablefile

import (
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// missing is how programs write that there is no value.
var missing = []string{"", "-", "NA", "N/A", "n/a", "#N/A", "null", "NULL", "None", "-nan"}

// parseNumber reads a trimmed cell as a spreadsheet shows it, given the decimal mark: with grouped digits, a
// per cent sign, or any kind of minus. A missing value is NaN.
func parseNumber(cell string, mark byte) (x float64, ok bool) {
	if x, ok := parsePlain(cell, mark); ok {
		return x, true
	}
	switch {
	case slices.Contains(missing, cell):
		return math.NaN(), true
	case strings.EqualFold(cell, "true"):
		return 1, true
	case strings.EqualFold(cell, "false"):
		return 0, true
	}
	scale := 1.0
	if rest, found := strings.CutSuffix(cell, "%"); found {
		cell, scale = strings.TrimSpace(rest), 100
	}
	if len(cell) > 2 && cell[0] == '(' && cell[len(cell)-1] == ')' { // as accountants write
		cell = "-" + cell[1:len(cell)-1]
	}
	cell = strings.ReplaceAll(cell, "\u2212", "-")
	x, ok = parsePlain(ungroup(cell, mark), mark)
	return x / scale, ok
}

// parsePlain reads what a program prints.
func parsePlain(cell string, mark byte) (float64, bool) {
	if x, ok := parseShort(cell, mark); ok {
		return x, true
	}
	if cell == "" || strings.ContainsAny(cell, "xX_") || strings.IndexByte(cell, otherMark(mark)) >= 0 {
		return 0, false
	}
	x, err := strconv.ParseFloat(strings.Replace(cell, ",", ".", 1), 64)
	return x, err == nil || errors.Is(err, strconv.ErrRange)
}

// parseShort reads the usual number, of up to 15 digits without an exponent. One division rounds that correctly.
func parseShort(cell string, mark byte) (float64, bool) {
	digits, negative := strings.CutPrefix(cell, "-")
	if digits == "" || len(digits) > 15 {
		return 0, false
	}
	whole, decimals := 0, -1
	for i := range len(digits) {
		switch b := digits[i]; {
		case b-'0' <= 9:
			whole = 10*whole + int(b-'0')
		case b == mark && decimals < 0 && len(digits) > 1:
			decimals = len(digits) - 1 - i
		default:
			return 0, false
		}
	}
	x := float64(whole) / math.Pow10(max(decimals, 0))
	if negative {
		x = -x
	}
	return x, true
}

func otherMark(mark byte) byte { return '.' + ',' - mark }

// ungroup removes the separators of thousands, if the number has them in the right places.
func ungroup(cell string, mark byte) string {
	unsigned := strings.TrimLeft(cell, "+-")
	lead := len(unsigned) - len(strings.TrimLeft(unsigned, "0123456789"))
	separator, _ := utf8.DecodeRuneInString(unsigned[lead:])
	if lead == 0 || lead > 3 || unsigned[0] == '0' || separator != rune(otherMark(mark)) && !strings.ContainsRune(" \u00a0\u202f\u2009'\u2019", separator) {
		return cell
	}
	whole, _, _ := strings.Cut(unsigned[lead:], string(mark))
	for _, group := range strings.Split(whole, string(separator))[1:] {
		if len(group) != 3 || strings.Trim(group, "0123456789") != "" {
			return cell
		}
	}
	start := len(cell) - len(unsigned) + lead
	return cell[:start] + strings.ReplaceAll(whole, string(separator), "") + cell[start+len(whole):]
}

// class is what a cell holds.
type class uint8

const (
	emptyCell class = iota // or a missing value
	numberCell
	textCell
)

// classOf does not need to know the decimal mark.
func classOf(cell string) class {
	if slices.Contains(missing, cell) {
		return emptyCell
	}
	for _, mark := range []byte(".,") {
		if _, ok := parseNumber(cell, mark); ok {
			return numberCell
		}
	}
	return textCell
}
