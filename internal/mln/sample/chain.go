package sample

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/blazar-lang/blazar/internal/mln/factor"
)

// chain is one walk through the worlds.
type chain struct {
	*model
	slice  bool
	random *rand.Rand
	world  []int32
	// heat multiplies the weights.
	heat float64
	// ties marks the potentials whose variables move together. In MC-SAT those are the ones whose bound excludes something.
	ties   []bool
	bounds []float64
	// tooLoose marks, for Gibbs, the first variable of each set that has had too many possibilities.
	tooLoose []bool

	// A variable or a potential has been reached by the search with the number that it is marked with.
	searches, crossings []int
	search              int
	block               block
}

func newChain(m *model, options Options, number uint64) *chain {
	variables, potentials := len(m.Variables), len(m.potentials)
	return &chain{
		model: m, slice: options.Slice, random: rand.New(rand.NewPCG(options.Seed, number)), world: make([]int32, variables),
		ties: make([]bool, potentials), bounds: make([]float64, potentials), tooLoose: make([]bool, variables),
		searches: make([]int, variables), crossings: make([]int, potentials), block: block{depths: make([]int32, variables)},
	}
}

func (c *chain) log(index int32) float64 {
	p := &c.potentials[index]
	if p.Log == nil {
		return factor.LogOf(p.term.Weight, p.term.Truth(c.world))
	}
	return p.Log[c.Cell(p.Scope, c.world)]
}

// sweep moves every variable at least once.
func (c *chain) sweep(heat float64) {
	// heavy is a difference in logarithms that one variable alone would seldom cross.
	const heavy = 4
	c.heat = heat
	for i := range c.potentials {
		p := &c.potentials[i]
		if c.ties[i] = p.most-p.least > heavy; c.slice {
			c.bounds[i] = c.log(int32(i)) - c.random.ExpFloat64()/heat
			c.ties[i] = c.bounds[i] > p.least
		}
	}
	c.eachTiedSet(func(set []int32) {
		if !c.tooLoose[set[0]] && c.draw(set) {
			return
		}
		c.tooLoose[set[0]] = !c.slice
		c.drawInPieces(set)
	})
}

// eachTiedSet visits the sets of variables that ties connect.
func (c *chain) eachTiedSet(visit func(set []int32)) {
	var set []int32
	before := c.search
	for v := range c.searches {
		if c.searches[v] <= before {
			set = c.reach(set[:0], int32(v), len(c.searches))
			visit(set)
		}
	}
}

// reach appends a variable and those tied to it, the nearest first, up to a number in all.
func (c *chain) reach(set []int32, start int32, limit int) []int32 {
	c.search++
	set, c.searches[start] = append(set, start), c.search
	for i := 0; i < len(set); i++ {
		// A start at random lets a piece take any of the neighbours.
		around, offset := c.incidence[set[i]], 0
		if limit < len(c.searches) && len(around) > 0 {
			offset = c.random.IntN(len(around))
		}
		for k := range around {
			p := around[(k+offset)%len(around)]
			if !c.ties[p] || c.crossings[p] == c.search {
				continue
			}
			c.crossings[p] = c.search
			for _, v := range c.potentials[p].Scope {
				if len(set) == limit {
					return set
				} else if c.searches[v] != c.search {
					set, c.searches[v] = append(set, v), c.search
				}
			}
		}
	}
	return set
}

func (c *chain) drawInPieces(set []int32) {
	const longestPiece, variablesEach = 6, 4
	for i := range set {
		c.draw(set[i : i+1])
	}
	var piece []int32
	for range (len(set) + variablesEach - 1) / variablesEach {
		piece = c.reach(piece[:0], set[c.random.IntN(len(set))], 2+c.random.IntN(longestPiece-1))
		c.draw(piece)
	}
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
			if (all || c.ties[p]) && (len(variables) == 1 || !slices.ContainsFunc(c.potentials[p].Scope, isLater)) {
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
	if c.visit(0, 0); b.budget >= 0 {
		old = b.chosen
	}
	for i, v := range variables {
		c.world[v] = old[i]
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
	c.world[v] = 0
}

// score returns the logarithm by which the chain weighs some potentials.
func (c *chain) score(potentials []int32) (log float64) {
	for _, p := range potentials {
		if own := c.log(p); !c.slice {
			log += c.heat * own
		} else if own < c.bounds[p] {
			return factor.Forbidden()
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
