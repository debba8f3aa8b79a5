package sample

import (
	"math"
	"slices"

	"github.com/blazar-lang/blazar/internal/mln/factor"
)

// drawOne gives a variable a new value, given all others.
func (c *chain) drawOne(v int32) {
	size := c.Size(v)
	c.odds = slices.Grow(c.odds[:0], size)[:size]
	total := 0.0
	if !c.slice && c.heat == 1 && !c.isWide[v] {
		total = c.multiplyOdds(v)
	}
	const trusted = 1e-200 // beside which the products that have underflowed cannot matter
	if total < trusted {
		total = c.exponentiateOdds(v)
	}
	// The value is how many of the partial sums lie below a draw. Counting them has no branch to mispredict.
	drawn, sum, value := c.random.Float64()*total, 0.0, int32(0)
	for _, odds := range c.odds[:size-1] {
		if sum += odds; sum <= drawn {
			value++
		}
	}
	c.set(v, value)
}

// multiplyOdds sets those of a variable's values, and returns their sum.
func (c *chain) multiplyOdds(v int32) (total float64) {
	old, odds, scores, cells := int(c.world[v]), c.odds, c.scores, c.cells
	if len(odds) == 2 {
		no, yes := 1.0, 1.0
		for _, l := range c.links[v] {
			cell := cells[l.potential] - old*int(l.stride)
			no, yes = no*scores[cell], yes*scores[cell+int(l.stride)]
		}
		odds[0], odds[1] = no, yes
		return no + yes
	}
	for value := range odds {
		odds[value] = 1
	}
	for _, l := range c.links[v] {
		cell := cells[l.potential] - old*int(l.stride)
		for value := range odds {
			odds[value] *= scores[cell+value*int(l.stride)]
		}
	}
	for _, own := range odds {
		total += own
	}
	return total
}

// exponentiateOdds is multiplyOdds by way of logarithms, which suits any chain and any potential.
func (c *chain) exponentiateOdds(v int32) (total float64) {
	old, logs := c.world[v], c.odds
	clear(logs)
	for _, l := range c.links[v] {
		if c.slice && !c.ties[l.potential] {
			continue
		}
		p := &c.potentials[l.potential]
		cell := c.cells[l.potential] - p.start - int(old*l.stride)
		for value := range logs {
			if c.world[v] = int32(value); p.Log == nil {
				logs[value] += c.weigh(l.potential, c.log(l.potential))
			} else {
				logs[value] += c.weigh(l.potential, p.Log[cell+value*int(l.stride)])
			}
		}
	}
	c.world[v] = old
	top := logs[old]
	for _, log := range logs {
		if log > top {
			top = log
		}
	}
	for value, log := range logs {
		switch {
		case log == top:
			c.odds[value] = 1
		case factor.IsForbidden(log):
			c.odds[value] = 0
		default:
			c.odds[value] = math.Exp(log - top)
		}
		total += c.odds[value]
	}
	return total
}

// weigh returns the logarithm by which the chain weighs a potential that has some logarithm of its own.
func (c *chain) weigh(p int32, own float64) float64 {
	switch {
	case !c.slice:
		return c.heat * own
	case own < c.bounds[p]:
		return factor.Forbidden()
	}
	return 0
}

// block is a set of variables that is being drawn.
type block struct {
	variables []int32
	// depths has one more than the place of each of them, and 0 for all other variables.
	depths []int32
	// checks has the potentials that each variable is the last to settle, up to its end.
	checks, ends []int32

	budget int
	// chosen is the draw so far, from values whose scores have a total in units of e^top.
	chosen     []int32
	top, total float64
}

// arrange makes some variables the block. Only ties are checked, unless all is set.
func (c *chain) arrange(variables []int32, all bool) {
	b := &c.block
	b.variables, b.checks, b.ends = variables, b.checks[:0], append(b.ends[:0], 0)
	for i, v := range variables {
		b.depths[v] = int32(i + 1)
	}
	for _, v := range variables {
		isLater := func(other int32) bool { return b.depths[other] > b.depths[v] }
		for _, p := range c.incidence[v] {
			if (all || c.ties[p]) && !slices.ContainsFunc(c.potentials[p].Scope, isLater) {
				b.checks = append(b.checks, p)
			}
		}
		b.ends = append(b.ends, int32(len(b.checks)))
	}
	for _, v := range variables {
		b.depths[v] = 0
	}
}

func (b *block) checksAt(depth int) []int32 { return b.checks[b.ends[depth]:b.ends[depth+1]] }

// draw gives some variables new values, given all others. If they have too many possibilities, it changes nothing and
// returns false. Their own values have no say in that, so either way the distribution is kept.
func (c *chain) draw(variables []int32) bool {
	const spareTries, triesPerValue = 256, 4
	b := &c.block
	c.arrange(variables, !c.slice)
	b.budget, b.top, b.total = spareTries, -math.MaxFloat64, 0
	var usual [8]int32
	old := usual[:0]
	for _, v := range variables {
		old, b.budget = append(old, c.world[v]), b.budget+triesPerValue*c.Size(v)
	}
	b.chosen = append(b.chosen[:0], old...)
	c.visit(0, 0)
	for i, v := range variables {
		if c.world[v] = old[i]; b.budget >= 0 {
			c.set(v, b.chosen[i])
		}
	}
	return b.budget >= 0
}

func (c *chain) visit(depth int, log float64) {
	b := &c.block
	if depth == len(b.variables) {
		c.offer(log)
		return
	}
	v := b.variables[depth]
	for c.world[v] = 0; c.world[v] < c.Variables[v].Size && b.budget >= 0; c.world[v]++ {
		b.budget--
		if more := c.score(b.checksAt(depth)); !factor.IsForbidden(more) {
			c.visit(depth+1, log+more)
		}
	}
}

// score returns the logarithm by which the chain weighs some potentials.
func (c *chain) score(potentials []int32) (log float64) {
	for _, p := range potentials {
		if log += c.weigh(p, c.log(p)); factor.IsForbidden(log) {
			break
		}
	}
	return log
}

// offer lets the block's present values replace those chosen, with their share of the total.
func (c *chain) offer(log float64) {
	b, score := &c.block, 1.0
	if log < b.top {
		score = math.Exp(log - b.top)
	} else if log > b.top && b.total > 0 {
		b.total *= math.Exp(b.top - log)
	}
	b.top, b.total = max(b.top, log), b.total+score
	if b.total == score || c.random.Float64()*b.total < score {
		for i, v := range b.variables {
			b.chosen[i] = c.world[v]
		}
	}
}
