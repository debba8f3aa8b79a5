package sample

import (
	"context"

	"github.com/blazar-lang/blazar/internal/mln/factor"
)

// start finds a random world that satisfies the hard formulas: variable by variable, and then by WalkSAT.
func (c *chain) start(ctx context.Context) error {
	const spareFlips, flipsEach, pollEvery = 200_000, 100, 1 << 10
	hard := 0
	for i := range c.potentials {
		if c.ties[i] = c.potentials[i].isHard(); c.ties[i] {
			hard++
		}
	}
	c.findSets()
	for i := range len(c.ends) - 1 {
		c.arrange(c.tiedSet(i), false)
		for depth, v := range c.tiedSet(i) {
			c.world[v], _ = c.leastBroken(v, c.block.checksAt(depth), -1)
		}
	}
	broken := suspects{isListed: make([]bool, len(c.potentials))}
	for p := range c.potentials {
		broken.add(c, int32(p))
	}
	for flips := 0; len(broken.list) > 0; flips++ {
		if flips > spareFlips+flipsEach*hard {
			return ErrNoWorld
		} else if flips%pollEvery == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		if p := broken.take(c.random.IntN(len(broken.list))); c.isBroken(p) {
			for _, other := range c.incidence[c.flip(p)] {
				broken.add(c, other)
			}
		}
	}
	c.settle()
	return nil
}

// suspects lists the potentials that are broken, among others that have been mended since.
type suspects struct {
	list     []int32
	isListed []bool
}

func (s *suspects) add(c *chain, p int32) {
	if !s.isListed[p] && c.isBroken(p) {
		s.list, s.isListed[p] = append(s.list, p), true
	}
}

func (s *suspects) take(at int) int32 {
	p, last := s.list[at], len(s.list)-1
	s.list[at], s.isListed[p] = s.list[last], false
	s.list = s.list[:last]
	return p
}

func (c *chain) isBroken(p int32) bool { return c.ties[p] && factor.IsForbidden(c.log(p)) }

func (c *chain) countBroken(potentials []int32) (count int) {
	for _, p := range potentials {
		if c.isBroken(p) {
			count++
		}
	}
	return count
}

// leastBroken returns the value of a variable, other than one, that breaks the fewest of some potentials, and how many.
func (c *chain) leastBroken(v int32, potentials []int32, except int32) (best int32, least int) {
	old, size := c.world[v], c.Variables[v].Size
	best, least = old, len(potentials)+1
	offset := c.random.Int32N(size)
	for i := int32(0); i < size && least > 0; i++ {
		if c.world[v] = (i + offset) % size; c.world[v] != except {
			if count := c.countBroken(potentials); count < least {
				best, least = c.world[v], count
			}
		}
	}
	c.world[v] = old
	return best, least
}

// flip changes a variable of a broken potential, at random or for the best, and returns it.
func (c *chain) flip(p int32) int32 {
	const noise, candidates = 0.2, 8
	scope := c.potentials[p].Scope
	offset := c.random.IntN(len(scope))
	chosen := scope[offset]
	value, least := c.random.Int32N(c.Variables[chosen].Size), len(c.potentials)+1
	if c.random.Float64() >= noise {
		for i := range min(len(scope), candidates) {
			v := scope[(i+offset)%len(scope)]
			other, count := c.leastBroken(v, c.incidence[v], c.world[v])
			if change := count - c.countBroken(c.incidence[v]); change < least {
				chosen, value, least = v, other, change
			}
		}
	}
	c.world[chosen] = value
	return chosen
}
