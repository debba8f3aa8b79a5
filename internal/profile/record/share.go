package record

import (
	"slices"
	"time"
)

// ShareOut hands the time spent on a line to others, in proportion to their shares, and marks them as estimates. Its arrays
// go to the largest share. It is for work that serves several lines at once. The cursor must have left the line.
func (l *Line) ShareOut(lines []*Line, shares []float64) {
	l.cursor.mutex.Lock()
	defer l.cursor.mutex.Unlock()
	spent, total := float64(l.spent[interpreting]), sum(shares)
	if total == 0 {
		return
	}
	lines[slices.Index(shares, slices.Max(shares))].allocated(l.arrays, l.bytes)
	l.arrays, l.bytes = 0, 0
	for i, line := range lines {
		if shares[i] > 0 {
			own := time.Duration(spent * shares[i] / total)
			l.spent[interpreting] -= own
			line.spent[interpreting] += own
			line.isEstimated = true
		}
	}
}
