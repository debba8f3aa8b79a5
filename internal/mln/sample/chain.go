package sample

import (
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
	// cells has the place of the world in each table among the model's scores, except during a search.
	cells []int
	// heat multiplies the weights.
	heat float64
	// ties marks the potentials whose variables move together. In MC-SAT those are the ones whose bound excludes something.
	ties     []bool
	bounds   []float64
	hasHeavy bool
	// sets lists the variables that the ties connect, each up to its end. In Gibbs sampling they never change.
	sets []int32
	ends []int
	// tooLoose marks those that have had too many possibilities.
	tooLoose []bool
	// odds is room for the scores of one variable's values.
	odds []float64

	// A variable or a potential has been reached by the search with the number that it is marked with.
	searches, crossings []int
	search              int
	block               block
}

func newChain(m *model, random *rand.Rand) *chain {
	variables, potentials := len(m.Variables), len(m.potentials)
	return &chain{
		model: m, random: random, world: make([]int32, variables),
		ties: make([]bool, potentials), bounds: make([]float64, potentials), cells: make([]int, potentials),
		searches: make([]int, variables), crossings: make([]int, potentials), block: block{depths: make([]int32, variables)},
	}
}

// slicer returns a chain that moves the same world by MC-SAT.
func (c *chain) slicer() *chain {
	s := newChain(c.model, c.random)
	s.slice, s.world, s.cells, s.hasHeavy = true, c.world, c.cells, c.hasHeavy
	return s
}

func (c *chain) log(index int32) float64 {
	p := &c.potentials[index]
	if p.Log == nil {
		return factor.LogOf(p.weight, p.term.Truth(c.world))
	}
	return p.Log[c.Cell(p.Scope, c.world)]
}

// settle readies the chain for its first sweep.
func (c *chain) settle() {
	// heavy is a difference in logarithms that one variable alone would seldom cross.
	const heavy = 4
	for i, p := range c.potentials {
		if c.ties[i] = p.most-p.least > heavy; p.Log != nil {
			c.cells[i] = p.start + c.Cell(p.Scope, c.world)
		}
		c.hasHeavy = c.hasHeavy || c.ties[i] && len(p.Scope) > 1
	}
	c.findSets()
}

// set changes a variable for good.
func (c *chain) set(v, value int32) {
	if step := value - c.world[v]; step != 0 {
		c.world[v] = value
		for _, l := range c.links[v] {
			c.cells[l.potential] += int(step * l.stride)
		}
	}
}

// sweep moves every variable at least once.
func (c *chain) sweep(heat float64) {
	if c.heat = heat; c.slice {
		c.drawBounds()
		c.findSets()
	}
	for i := range c.tooLoose {
		if set := c.tiedSet(i); len(set) == 1 {
			c.drawOne(set[0])
		} else if c.tooLoose[i] = c.tooLoose[i] || !c.draw(set); c.tooLoose[i] {
			c.drawInPieces(set)
		}
	}
}

func (c *chain) drawBounds() {
	scale := 1 / c.heat
	for i := range c.potentials {
		p := &c.potentials[i]
		if p.Log != nil {
			c.bounds[i] = p.Log[c.cells[i]-p.start]
		} else {
			c.bounds[i] = c.log(int32(i))
		}
		if c.bounds[i] > p.least { // or any bound below it would allow all
			c.bounds[i] -= c.random.ExpFloat64() * scale
		}
		c.ties[i] = c.bounds[i] > p.least
	}
}

func (c *chain) findSets() {
	before := c.search
	c.sets, c.ends = c.sets[:0], append(c.ends[:0], 0)
	for v := range c.searches {
		if c.searches[v] <= before {
			c.sets = c.reach(c.sets, int32(v), unlimited)
			c.ends = append(c.ends, len(c.sets))
		}
	}
	c.tooLoose = slices.Grow(c.tooLoose[:0], len(c.ends))[:len(c.ends)-1]
	clear(c.tooLoose)
}

func (c *chain) tiedSet(i int) []int32 { return c.sets[c.ends[i]:c.ends[i+1]] }

const unlimited = -1

// reach appends a variable and those tied to it, the nearest first, up to a number in all.
func (c *chain) reach(set []int32, start int32, limit int) []int32 {
	c.search++
	set, c.searches[start] = append(set, start), c.search
	for i := len(set) - 1; i < len(set); i++ {
		// A start at random lets a piece take any of the neighbours.
		around, offset := c.incidence[set[i]], 0
		if limit != unlimited && len(around) > 0 {
			offset = c.random.IntN(len(around))
		}
		for k := range around {
			if k += offset; k >= len(around) {
				k -= len(around)
			}
			p := around[k]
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
	// Without heavy potentials single variables get everywhere, and pieces only speed that up.
	const longestPiece = 6
	variablesEach := 64
	if c.hasHeavy {
		variablesEach = 4
	}
	for _, v := range set {
		c.drawOne(v)
	}
	var piece []int32
	for range (len(set) + variablesEach - 1) / variablesEach {
		piece = c.reach(piece[:0], set[c.random.IntN(len(set))], 2+c.random.IntN(longestPiece-1))
		c.draw(piece)
	}
}
