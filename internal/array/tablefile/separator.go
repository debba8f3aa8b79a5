package tablefile

import (
	"fmt"
	"slices"
	"strings"
)

// score says how well a separator fits.
type score struct {
	// numbered has the lines of the rows that it splits and that then have a number, and texts counts their other cells.
	numbered           []int
	texts, split, rows int
}

func scoreOf(text string, separator rune, skip int) score {
	rows, err := sample(text, separator, skip)
	if err != nil { // reading reports the stray quote, if this one wins
		rows, _ = sample(strings.ReplaceAll(text, `"`, ""), separator, skip)
	}
	s := score{rows: len(rows)}
	for _, r := range rows {
		if len(r.cells) > 1 && separator != blanks {
			s.split++
		}
		if (len(r.cells) > 1 || separator == oneColumn && !strings.Contains(r.cells[0], ",")) && r.has(numberCell) {
			s.numbered, s.texts = append(s.numbered, r.line), s.texts+r.count(textCell)
		}
	}
	return s
}

// lead returns by how many rows with a number s is ahead. A few above the other's data are titles, and do not count.
func (s score) lead(other score) int {
	count := len(s.numbered)
	if len(other.numbered) > 0 && count <= 2*len(other.numbered)+1 {
		titles, _ := slices.BinarySearch(s.numbered, other.numbered[0])
		count -= titles
	}
	return count - len(other.numbered)
}

// findSeparator returns the one that gives the most rows with a number, or else that which splits the most rows.
func findSeparator(text string, skip int) rune {
	separator, best := rune(oneColumn), score{}
	// A comma may be a decimal mark, so it wins no tie with the others.
	for _, candidate := range []rune{'\t', ';', '|', ',', oneColumn} {
		if candidate != oneColumn && !strings.ContainsRune(text, candidate) {
			continue
		}
		if s := scoreOf(text, candidate, skip); s.lead(best) > 0 || len(best.numbered) == 0 && s.split > best.split {
			separator, best = candidate, s
		}
	}
	// Blanks are also found inside cells, and then they leave more text.
	if best.texts == 0 && best.split > best.rows/2 {
		return separator
	}
	s := scoreOf(text, blanks, skip)
	if s.texts < best.texts && s.lead(best) >= 0 || best.split <= best.rows/2 && s.lead(best) > 0 {
		return blanks
	}
	return separator
}

// checkCommas refuses what may as well be one column with decimal commas.
func checkCommas(headings, data []row) error {
	isDigits := func(cell string) bool {
		return cell != "" && strings.Trim(cell, "0123456789 .\u00a0eE+-") == "" && !strings.Contains(cell, ".")
	}
	suspect := len(headings) > 0 && len(headings[len(headings)-1].cells) == 1 && !isComment(headings[len(headings)-1])
	var example row
	for _, r := range data {
		if len(r.cells) == 1 {
			suspect = suspect || r.count(numberCell) == 1
			continue
		}
		if len(r.cells) > 2 || !isDigits(r.cells[0]) || !isDigits(r.cells[1]) || r.cells[1][0] == '-' {
			return nil
		}
		if suspect = suspect || len(r.cells[1]) > 1 && r.cells[1][0] == '0'; example.cells == nil {
			example = r
		}
	}
	if !suspect || example.cells == nil {
		return nil
	}
	return fmt.Errorf(`line %d: %q is either one number or two; add "decimal=," or "separator=,"`, example.line, strings.Join(example.cells, ","))
}
