package source

import (
	"strings"

	"github.com/agnivade/levenshtein"
)

// Suggest returns the candidate that name is most likely a misspelling of, or "" if none is close.
// Of equally close candidates the first wins.
func Suggest(name string, candidates []string) string {
	best, limit := "", min((len(name)+2)/3, len(name)-1, 3)
	lower := strings.ToLower(name)
	for _, candidate := range candidates {
		if candidate == name || max(len(candidate)-len(name), len(name)-len(candidate)) > limit {
			continue
		}
		if d := distance(lower, strings.ToLower(candidate)); d <= limit {
			best, limit = candidate, d-1
		}
	}
	return best
}

// distance counts edits. Two swapped neighbours, the commonest slip, count as one.
func distance(a, b string) int {
	for i := 0; len(a) == len(b) && i+1 < len(a); i++ {
		if a[i] != b[i] {
			if a[i] == b[i+1] && a[i+1] == b[i] && a[i+2:] == b[i+2:] {
				return 1
			}
			break
		}
	}
	return levenshtein.ComputeDistance(a, b)
}
