package count

import (
	"context"
	"math"
	"slices"

	"github.com/blazar-lang/blazar/internal/mln/factor"
)

// kind is the units of a class that have the same table of their own.
type kind struct {
	own     []float64
	members int
	// others has the weights of its class without one of them, once those have been needed.
	others []float64
}

// formKinds reports whether some class has several.
func (c *Classes) formKinds() bool {
	c.kindsOf = make([][]int32, len(c.classes))
	for class, members := range c.classes {
		for _, u := range members {
			own, recent := c.bonds[u].log, c.kindsOf[class][max(0, len(c.kindsOf[class])-maxTries):]
			if at := slices.IndexFunc(recent, func(k int32) bool { return slices.EqualFunc(c.kinds[k].own, own, factor.AreClose) }); at >= 0 {
				c.units[u].kind = recent[at]
			} else {
				c.units[u].kind = int32(len(c.kinds))
				c.kinds, c.kindsOf[class] = append(c.kinds, kind{own: own}), append(c.kindsOf[class], c.units[u].kind)
			}
			c.kinds[c.units[u].kind].members++
		}
		slices.SortStableFunc(c.kindsOf[class], func(x, y int32) int { return c.kinds[y].members - c.kinds[x].members })
	}
	return len(c.kinds) > len(c.classes)
}

// weights returns the logarithm of the weight of each histogram of a class, without one member of each of some kinds.
// The largest kind has a closed form, and the other members are added one by one.
func (c *Classes) weights(ctx context.Context, a axis, without []int32) (logs []float64) {
	r, members := newRanks(a.members, a.types), 0
	for i, k := range c.kindsOf[a.class] {
		left := c.kinds[k].members
		for _, removed := range without {
			if removed == k {
				left--
			}
		}
		if i == 0 {
			logs, members, left = alike(left, c.kinds[k].own, true), left, 0
		}
		for range left {
			members++
			logs = r.grow(ctx, logs, members, c.kinds[k].own)
		}
	}
	return logs
}

// weighing returns the additions that one call of weights is worth.
func (c *Classes) weighing(a axis) float64 {
	const additionsEach = 8 // for an exponential and a look-up
	largest := c.kinds[c.kindsOf[a.class][0]].members
	return (histograms(a.members, a.types+1) - histograms(largest, a.types+1) + a.histograms()) * float64(a.types) * additionsEach
}

// draws says how likely each tuple of types is for some members, given a histogram.
type draws func(ways []way, counts []int) []way

// drawsOf returns the draws for members of some kinds, given the weights of their whole class.
func (c *Classes) drawsOf(ctx context.Context, a axis, kinds []int32, all []float64) draws {
	if len(c.kindsOf[a.class]) == 1 {
		lists := 1.0
		for i := range a.taken {
			lists *= float64(a.members - i)
		}
		return a.counted(lists)
	}
	r, others := newRanks(a.members, a.types), c.kinds[kinds[0]].others
	if len(kinds) > 1 {
		others = c.weights(ctx, a, kinds)
	} else if others == nil {
		others = c.weights(ctx, a, kinds)
		c.kinds[kinds[0]].others = others
	}
	var extend func(ways []way, counts []int, tuple int, log float64, kinds []int32) []way
	extend = func(ways []way, counts []int, tuple int, log float64, kinds []int32) []way {
		if len(kinds) == 0 {
			return append(ways, way{tuple, math.Exp(log + r.at(others, counts))})
		}
		for t, own := range c.kinds[kinds[0]].own {
			if counts[t]--; counts[t] >= 0 {
				ways = extend(ways, counts, tuple*a.types+t, log+own, kinds[1:])
			}
			counts[t]++
		}
		return ways
	}
	return func(ways []way, counts []int) []way {
		if whole := r.at(all, counts); !factor.IsForbidden(whole) {
			return extend(ways, counts, 0, -whole, kinds)
		}
		return ways
	}
}

// wantedBonds returns the bonds of an orbit that have marginals, in groups whose units are of the same kinds.
func (c *Classes) wantedBonds(o orbit) (kinds [][]int32, groups [][]int32) {
	var scopes factor.Scopes
	var own []int32
	for _, b := range o.bonds {
		if !slices.ContainsFunc(c.bonds[b].factors, func(f int32) bool { return c.graph.Factors[f].Marginal != nil }) {
			continue
		}
		own = own[:0]
		for _, u := range c.bonds[b].units {
			own = append(own, c.units[u].kind)
		}
		at, isNew := scopes.Number(own)
		if isNew {
			groups = append(groups, nil)
		}
		groups[at] = append(groups[at], b)
	}
	return scopes.Lists, groups
}
