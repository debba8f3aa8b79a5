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
	at, sign := 0, 1.0
	if cell != "" && cell[0] == '-' {
		at, sign = 1, -1
	}
	first, whole, decimals := at, int64(0), 0
	readDigits := func() (count int) {
		for ; at < len(cell) && cell[at]-'0' <= 9; at, count = at+1, count+1 {
			whole = 10*whole + int64(cell[at]-'0')
		}
		return count
	}
	digits := readDigits()
	if at < len(cell) && cell[at] == mark {
		at++
		decimals = readDigits()
	}
	// So few digits are exact in a float, and then one division rounds correctly.
	const exactDigits = 15
	switch digits += decimals; {
	case at == len(cell) && digits > 0 && digits <= exactDigits:
		return sign * float64(whole) / math.Pow10(decimals), true
	case first == len(cell), at < len(cell) && !mayFollowDigits(cell[at:], mark):
		return 0, false
	case mark != '.':
		cell = strings.Replace(cell, ",", ".", 1)
	}
	x, err := strconv.ParseFloat(cell, 64)
	return x, err == nil || errors.Is(err, strconv.ErrRange)
}

// mayFollowDigits keeps from ParseFloat the other mark, Go's own spellings, and most text, whose errors are slow.
func mayFollowDigits(rest string, mark byte) bool {
	for i := range len(rest) {
		if b := rest[i]; b-'0' > 9 && b != mark && b != '+' && b != '-' && strings.IndexByte("einfatyEINFATY", b) < 0 {
			return false
		}
	}
	return true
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
	if _, ok := parsePlain(cell, '.'); ok {
		return numberCell
	} else if slices.Contains(missing, cell) {
		return emptyCell
	}
	for _, mark := range []byte(".,") {
		if _, ok := parseNumber(cell, mark); ok {
			return numberCell
		}
	}
	return textCell
}
