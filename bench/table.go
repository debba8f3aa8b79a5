package main

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
)

// A comparison holds the best times of a program and of its peer, in seconds.
type comparison struct {
	name         string
	peer, blazar float64
}

// ratio is above 1 when Blazar is the faster.
func (c comparison) ratio() float64 { return c.peer / c.blazar }

// table lays out the comparisons, worst ratio first, above their geometric mean.
func table(language string, comparisons []comparison) string {
	if len(comparisons) == 0 {
		return ""
	}
	worstFirst := slices.SortedStableFunc(slices.Values(comparisons), func(a, b comparison) int {
		return cmp.Compare(a.ratio(), b.ratio())
	})
	var b strings.Builder
	fmt.Fprintf(&b, "%-20s %10s %10s %10s\n", "program", language+" ms", "Blazar ms", language+"/Blazar")
	logSum := 0.0
	for _, c := range worstFirst {
		fmt.Fprintf(&b, "%-20s %10.2f %10.2f %10.2f\n", c.name, 1000*c.peer, 1000*c.blazar, c.ratio())
		logSum += math.Log(c.ratio())
	}
	fmt.Fprintf(&b, "%-42s %10.2f\n", "geometric mean", math.Exp(logSum/float64(len(comparisons))))
	return b.String()
}
