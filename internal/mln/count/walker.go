package count

import (
	"context"
	"math"
	"slices"

	"github.com/blazar-lang/blazar/internal/mln/factor"
)

// state is how a walk stands once the types before some depth have their counts.
type state struct {
	depth int
	// left is the members of the class at that depth that have no type yet. It is never 0 before the end.
	left      int
	log, sign float64
	// field has, for each later type, what one member of it would add to the logarithm.
	field []float64
}

// times multiplies a logarithm, which may be forbidden, by a count.
func times(count int, log float64) float64 {
	if count == 0 {
		return 0
	}
	return float64(count) * log
}

// fewest returns the least count of the next type: the last of a class takes all who are left.
func (w *Walk) fewest(s *state) int {
	if s.depth+1 == w.groups[w.types[s.depth].group].end {
		return s.left
	}
	return 0
}

// step gives the next type a count, and reports whether that is allowed.
func (w *Walk) step(s *state, count int, next *state) bool {
	t, pair := &w.types[s.depth], w.pair[s.depth]
	next.depth, next.left, next.sign = s.depth+1, s.left-count, s.sign
	next.log = s.log + times(count, s.field[s.depth]) + times(count*(count-1)/2, pair[s.depth]) - w.factorials[count]
	if count%2 == 1 {
		next.sign *= t.sign
	}
	if next.left == 0 {
		if next.depth = w.groups[t.group].end; next.depth < w.counted {
			next.left = w.groups[t.group+1].members
		}
	}
	for u := next.depth; u < w.counted; u++ {
		next.field[u] = s.field[u] + times(count, pair[u])
	}
	return !factor.IsForbidden(next.log)
}

// bound returns a logarithm that the sum of all scores from a state on cannot pass. It lets each member have the
// partners that suit it best, and the members are then independent.
func (w *Walk) bound(s *state) float64 {
	if s.depth == w.counted {
		return s.log
	}
	var room [8]group
	groups := append(room[:0], w.groups[w.types[s.depth].group:]...)
	groups[0].first, groups[0].members = s.depth, s.left
	bound := s.log
	for _, g := range groups {
		top, total := -math.MaxFloat64, 0.0
		for t := g.first; t < g.end; t++ {
			log := s.field[t]
			for _, other := range groups {
				if other == g {
					other.members--
				}
				log += times(other.members, w.most[t][other.first]) / 2
			}
			if log > top {
				top, total = log, total*math.Exp(top-log)+1
			} else {
				total += math.Exp(log - top)
			}
		}
		if w.maximise {
			total = 1
		}
		bound += float64(g.members)*(top+math.Log(total)) - w.factorials[g.members]
	}
	return bound
}

// The totals of a walk: of its scores, and of what rounding may have added to them or taken away.
const (
	totalScore = iota
	totalDoubt
	totalCount
)

// sums are views of one slice, all in one unit.
type sums struct {
	all, totals []float64
	// singles and pairs weigh each score by its members of a type, and by its ordered pairs of two in ascending order.
	singles []float64
	pairs   [][]float64
	// levels has, by depth, the singles of the histograms below the state there, and after them their scores.
	levels [][]float64
}

// walker does one task at a time.
type walker struct {
	*Walk
	sums sums
	// unit is the logarithm of the unit of the sums, and top that of the best score so far.
	unit, top float64
	// best has the counts of that score, when maximising.
	best []int

	ctx    context.Context
	visits int
	states []state // by how many steps lead there
	counts []int
	// shares has, by type, its part in the score of one member of its base. Present lists those that have any.
	shares  []float64
	present []int
}

func (w *Walk) newWalker() *walker {
	types, depths := len(w.types), w.counted+1
	all := make([]float64, totalCount+types+types*types+depths*depths)
	pairs := all[totalCount+types:][:types*types]
	k := &walker{Walk: w, unit: -math.MaxFloat64, top: -math.MaxFloat64, counts: make([]int, w.counted), shares: make([]float64, types)}
	k.sums = sums{
		all: all, totals: all[:totalCount], singles: all[totalCount:][:types],
		pairs: slices.Collect(slices.Chunk(pairs, types)), levels: slices.Collect(slices.Chunk(all[len(all)-depths*depths:], depths)),
	}
	for _, field := range square(depths) {
		k.states = append(k.states, state{field: field})
	}
	return k
}

// run replaces the sums by those of a task, given the best score that is known.
func (k *walker) run(ctx context.Context, t *task, top float64) error {
	k.ctx, k.unit, k.top, k.best = ctx, top, top, nil
	clear(k.sums.all)
	copy(k.counts, t.counts)
	if level := k.sums.levels[0]; k.visit(&t.state, 0) {
		for depth := t.depth - 1; depth >= 0; depth-- {
			k.extend(level, depth)
		}
		copy(k.sums.singles, level[:k.counted])
		k.sums.totals[totalScore] = level[k.counted]
	}
	return ctx.Err()
}

func (k *walker) rescale(unit float64) {
	ratio := math.Exp(k.unit - unit)
	for i := range k.sums.all {
		k.sums.all[i] *= ratio
	}
	k.unit = unit
}

func (k *walker) absorb(other *walker) {
	k.rescale(max(k.unit, other.unit))
	other.rescale(k.unit)
	for i, x := range other.sums.all {
		k.sums.all[i] += x
	}
	if other.top > k.top {
		k.top, k.best = other.top, other.best
	}
}

// isHopeless reports whether scores up to some logarithm can be passed over.
func (k *walker) isHopeless(log float64) bool { return log <= k.top-k.margin }

// weight returns a score in the unit of the sums, which it may change.
func (k *walker) weight(log float64) float64 {
	const headroom = 200
	if log > k.unit+headroom {
		k.rescale(log)
	}
	return math.Exp(log - k.unit)
}

// visit adds the histograms below a state to the level of so many steps, and reports whether there were any.
func (k *walker) visit(s *state, steps int) (found bool) {
	level := k.sums.levels[steps]
	if s.depth == k.counted {
		return k.arrive(s, level)
	}
	// A bound is worth its cost if it may spare some dozens of histograms.
	const fewTypes, fewMembers = 2, 4
	if k.counted-s.depth > fewTypes && (s.left > fewMembers || k.types[s.depth].group+1 < len(k.groups)) && k.isHopeless(k.bound(s)) {
		return false
	}
	if k.visits++; k.visits%pollEvery == 0 && k.ctx.Err() != nil {
		k.visits--
		return false
	}
	if s.depth+2 == k.counted && k.fewest(s) == 0 && !k.hasSigns && !k.maximise {
		return k.visitLastTwo(s, level)
	}
	next, inner := &k.states[steps], k.sums.levels[steps+1]
	for count := k.fewest(s); count <= s.left; count++ {
		if k.counts[s.depth] = count; !k.step(s, count, next) || !k.visit(next, steps+1) {
			continue
		}
		k.extend(inner, s.depth)
		for i := s.depth; i < len(inner); i++ {
			level[i], inner[i] = level[i]+inner[i], 0
		}
		found = true
	}
	k.counts[s.depth] = 0
	return found
}

// extend adds the count at a depth to the sums of the histograms below it.
func (k *walker) extend(level []float64, depth int) {
	count, pairs := float64(k.counts[depth]), k.sums.pairs[depth]
	level[depth] = count * level[k.counted]
	pairs[depth] += (count - 1) * level[depth]
	for u := depth + 1; u < k.counted; u++ {
		pairs[u] += count * level[u]
	}
}

// visitLastTwo is visit for the two types that share the last members, where most of the time goes.
func (k *walker) visitLastTwo(s *state, level []float64) (found bool) {
	x, y := s.depth, s.depth+1
	xx, xy, yy, pairs := k.pair[x][x], k.pair[x][y], k.pair[y][y], k.sums.pairs
	for m := 0; m <= s.left; m++ {
		n := s.left - m
		log := s.log + times(m, s.field[x]) + times(n, s.field[y]) + times(m*(m-1)/2, xx) + times(m*n, xy) + times(n*(n-1)/2, yy) - k.factorials[m] - k.factorials[n]
		if k.isHopeless(log) {
			continue
		} else if log > k.top {
			k.top = log
		}
		score, xs, ys := k.weight(log), float64(m), float64(n)
		level[x], level[y], level[y+1], found = level[x]+xs*score, level[y]+ys*score, level[y+1]+score, true
		pairs[x][x], pairs[x][y], pairs[y][y] = pairs[x][x]+xs*(xs-1)*score, pairs[x][y]+xs*ys*score, pairs[y][y]+ys*(ys-1)*score
	}
	return found
}

// arrive is visit for a whole histogram.
func (k *walker) arrive(s *state, level []float64) bool {
	switch {
	case k.isHopeless(s.log):
		return false
	case k.maximise:
		k.top, k.best = s.log, slices.Clone(k.counts)
		return false
	case k.counted < len(k.types):
		k.addWithShadows(s.log)
		return false // the levels know only the counted types
	}
	score := k.weight(s.log)
	if k.top, level[k.counted] = max(k.top, s.log), s.sign*score; k.hasSigns {
		k.sums.totals[totalDoubt] += score * k.rounding * float64(k.members*k.members)
	}
	return true
}

// addWithShadows adds a histogram of bases, each of whose members may be in a shadow instead.
func (k *walker) addWithShadows(log float64) {
	highest, cancelling := log, 1.0
	k.present = k.present[:0]
	for base, count := range k.counts {
		if count == 0 {
			continue
		}
		start := len(k.present)
		k.present = append(append(k.present, base), k.types[base].shadows...)
		total, size := k.sumShadows(base)
		doubt := (size - 1) * k.rounding * float64(k.members)
		if highest += float64(count) * math.Log(max(total, 0)+doubt); total <= doubt {
			log = factor.Forbidden()
			continue
		}
		log, cancelling = log+float64(count)*math.Log(total), max(cancelling, size/total)
		for _, t := range k.present[start:] {
			k.shares[t] /= total
		}
	}
	if k.isHopeless(highest) {
		return
	}
	most := k.weight(highest)
	score := k.weight(log)
	k.top = max(k.top, log)
	k.sums.totals[totalScore] += score
	if k.wantsPairs { // whose sums cancel for both members
		cancelling *= cancelling
	}
	k.sums.totals[totalDoubt] += most - score + score*epsilon*(cancelling-1)
	if score > 0 {
		k.addShares(score)
	}
}

// sumShadows sets the shares of a base and its shadows, in units of the base's. It returns their sum, and that of their sizes.
func (k *walker) sumShadows(base int) (total, size float64) {
	k.shares[base], total, size = 1, 1, 1
	for _, s := range k.types[base].shadows {
		log := k.types[s].own
		for t, count := range k.counts {
			if t == base {
				count--
			}
			log += times(count, k.pair[s][t])
		}
		share := math.Exp(log)
		k.shares[s], total, size = k.types[s].sign*share, total+k.types[s].sign*share, size+share
	}
	return total, size
}

func (k *walker) addShares(score float64) {
	for i, x := range k.present {
		base := k.types[x].base
		single := score * k.shares[x] * float64(k.counts[base])
		if k.sums.singles[x] += single; !k.wantsPairs {
			continue
		}
		for _, y := range k.present[i:] {
			partners := k.counts[k.types[y].base]
			if k.types[y].base == base {
				partners--
			}
			k.sums.pairs[min(x, y)][max(x, y)] += single * k.shares[y] * float64(partners)
		}
	}
}
