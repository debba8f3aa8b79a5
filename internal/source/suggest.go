package source

import (
	"cmp"
	"strings"

	"github.com/agnivade/levenshtein"
)

// shortestAbbreviation keeps the short names of variables from being taken for the start of others.
const shortestAbbreviation = 4

// Suggest returns the candidate that name most likely stands for, or "" if none is close. A single slip is likelier than
// an abbreviation, and that than several slips. Of equally close candidates the first wins.
func Suggest(name string, candidates []string) string {
	near, edits := nearest(name, candidates)
	if near != "" && edits <= 1 {
		return near
	}
	return cmp.Or(abbreviated(name, candidates), near)
}

// abbreviated returns the longest candidate that starts with name: that is the one a writer would shorten.
func abbreviated(name string, candidates []string) (longest string) {
	if len(name) < shortestAbbreviation {
		return ""
	}
	for _, candidate := range candidates {
		if len(candidate) > max(len(name), len(longest)) && strings.EqualFold(candidate[:len(name)], name) {
			longest = candidate
		}
	}
	return longest
}

func nearest(name string, candidates []string) (best string, edits int) {
	limit := min((len(name)+2)/3, len(name)-1, 3)
	lower := strings.ToLower(name)
	for _, candidate := range candidates {
		if candidate == name || max(len(candidate)-len(name), len(name)-len(candidate)) > limit {
			continue
		}
		if d := distance(lower, strings.ToLower(candidate)); d <= limit {
			best, edits, limit = candidate, d, d-1
		}
	}
	return best, edits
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
