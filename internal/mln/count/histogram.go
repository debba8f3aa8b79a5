package count

import (
	"context"
	"math"
	"slices"

	"github.com/blazar-lang/blazar/internal/mln/factor"
)

// pollEvery is how many histograms are visited between two looks at the context.
const pollEvery = 1 << 12

// histograms counts the ways to share out so many members among so many types.
func histograms(members, types int) float64 {
	count := 1.0
	for i := 1; i < types; i++ {
		count = math.Round(count * float64(members+i) / float64(i))
	}
	return count
}

func firstHistogram(members, types int) []int { return append([]int{members}, make([]int, types-1)...) }

func nextHistogram(counts []int) {
	if first := slices.IndexFunc(counts, func(n int) bool { return n > 0 }); first >= 0 && first+1 < len(counts) {
		moved := counts[first]
		counts[first] = 0
		counts[0], counts[first+1] = moved-1, counts[first+1]+1
	}
}

// ranks finds a histogram among those of as many members. It has, by type and by members, how many histograms of that
// type and the earlier ones there are with fewer members.
type ranks [][]int

func newRanks(members, types int) ranks {
	r := make(ranks, types-1)
	for t := range r {
		r[t] = make([]int, members+1)
		for n := range members {
			r[t][n+1] = int(histograms(n, t+2))
		}
	}
	return r
}

// at returns the entry for a histogram in a table of all those of its size.
func (r ranks) at(table []float64, counts []int) float64 {
	later, members := 0, 0
	for t, fewer := range r {
		members += counts[t]
		later += fewer[members]
	}
	return table[len(table)-1-later]
}

func logFactorials(last int) []float64 {
	logs := make([]float64, last+1)
	for n := range logs {
		logs[n], _ = math.Lgamma(float64(n + 1))
	}
	return logs
}

// alike returns the logarithm of the weight of each histogram of members that all have the same logarithms for their
// types. A weight sums over the arrangements of the members, or is that of one.
func alike(members int, own []float64, arrangements bool) []float64 {
	factorials := make([]float64, members+1)
	if arrangements {
		factorials = logFactorials(members)
	}
	logs, counts := make([]float64, int(histograms(members, len(own)))), firstHistogram(members, len(own))
	for h := range logs {
		log := factorials[members]
		for t, n := range counts {
			log += float64(n)*own[t] - factorials[n]
		}
		logs[h] = log
		nextHistogram(counts)
	}
	return logs
}

// grow returns the weights for one more member, which makes so many. It stops early if the context ends.
func (r ranks) grow(ctx context.Context, logs []float64, members int, own []float64) []float64 {
	grown, counts := make([]float64, int(histograms(members, len(own)))), firstHistogram(members, len(own))
	var terms []float64
	for h := 0; h < len(grown) && (h%pollEvery != 0 || ctx.Err() == nil); h++ {
		terms = terms[:0]
		for t := range counts {
			if counts[t]--; counts[t] >= 0 {
				terms = append(terms, own[t]+r.at(logs, counts))
			}
			counts[t]++
		}
		top, total := slices.Max(terms), 0.0
		for _, term := range terms {
			total += math.Exp(term - top)
		}
		if grown[h] = top; !factor.IsForbidden(top) {
			grown[h] += math.Log(total)
		}
		nextHistogram(counts)
	}
	return grown
}
