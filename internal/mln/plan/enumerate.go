package plan

import (
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"

	"github.com/blazar-lang/blazar/internal/mln/factor"
)

// conditioned is the side of the variables that are in none of an enumeration's three groups.
const conditioned = 3

// sides has a bit for each variable, on one of four sides.
type sides [conditioned + 1]uint64

// partitioner looks for the cheapest sides.
//
// If no factor reaches all three groups, the score of a world is F[a,b]·G[b,c]·H[c,a], and summing it is a matrix
// product: one multiply-add for each world. Factors of two variables never stand in the way.
type partitioner struct {
	graph   *factor.Graph
	options Options
	// wide has the scopes of three or more variables, by variable.
	wide [][]uint64
	logs []float64 // of each variable's size
}

// enumeration returns a plan that visits every world, unless that must take longer than some seconds.
func enumeration(g *factor.Graph, options Options, toBeat float64) *Plan {
	const maxVariables, minSteps, maxSteps, perStep, share = 64, 2000, 200_000, 200e-9, 0.03
	p := partitioner{graph: g, options: options, wide: make([][]uint64, len(g.Variables))}
	worlds := 1.0
	for _, v := range g.Variables {
		p.logs, worlds = append(p.logs, math.Log2(float64(v.Size))), worlds*float64(v.Size)
	}
	if len(g.Variables) > maxVariables || worlds*perWorld > toBeat && options.Force != Enumeration {
		return hopeless()
	}
	isListed := map[uint64]bool{}
	for _, f := range g.Factors {
		scope := uint64(0)
		for _, v := range f.Scope {
			scope |= 1 << v
		}
		if len(f.Scope) > 2 && !isListed[scope] {
			isListed[scope] = true
			for _, v := range f.Scope {
				p.wide[v] = append(p.wide[v], scope)
			}
		}
	}
	steps := max(minSteps, min(worlds*perWorld*share/perStep, maxSteps)/(1+float64(len(isListed))/1000))
	best, seconds := p.anneal(int(steps))
	return &Plan{
		Method: Enumeration, Seconds: seconds, Conditioned: members(best[conditioned]),
		Groups: [3][]int32{members(best[0]), members(best[1]), members(best[2])},
	}
}

func members(set uint64) (variables []int32) {
	for ; set != 0; set &= set - 1 {
		variables = append(variables, int32(bits.TrailingZeros64(set)))
	}
	return variables
}

// seconds estimates the time, given the logarithm of the size of each side, and reports whether the tables fit.
func (p *partitioner) seconds(logs [conditioned + 1]float64) (seconds float64, fits bool) {
	// A face is held as logarithms, as scores, and as a product. Thin matrices multiply more slowly.
	const copies, thin, maxFaces = 3, 16, 1 << 23
	a, b, c := math.Exp2(logs[0]), math.Exp2(logs[1]), math.Exp2(logs[2])
	faces, each := a*b+b*c+c*a, perWorld
	if p.options.Maximise {
		each = perBestWorld
	}
	run := 5*perCall + perRun(p.graph) + faces*(perFaceCell+thin*each) + a*b*c*each
	return math.Exp2(logs[conditioned]) * run, faces <= maxFaces && p.options.Fits(copies*faces)
}

// conflicts counts the factors of a variable that reach all three groups.
func (p *partitioner) conflicts(s *sides, v int) (count int) {
	for _, scope := range p.wide[v] {
		if scope&s[0] != 0 && scope&s[1] != 0 && scope&s[2] != 0 {
			count++
		}
	}
	return count
}

// partition is a state of the search.
type partition struct {
	sides
	logs      [conditioned + 1]float64
	conflicts int
}

func (s *sides) of(v int) int {
	return slices.IndexFunc(s[:], func(side uint64) bool { return side>>v&1 != 0 })
}

func (p *partitioner) move(state *partition, v, to int) {
	from, before := state.of(v), p.conflicts(&state.sides, v)
	state.sides[from], state.logs[from] = state.sides[from]&^(1<<v), state.logs[from]-p.logs[v]
	state.sides[to], state.logs[to] = state.sides[to]|1<<v, state.logs[to]+p.logs[v]
	state.conflicts += p.conflicts(&state.sides, v) - before
}

// anneal moves and swaps variables, at a price for each conflict, and returns the best sides that had none.
func (p *partitioner) anneal(steps int) (best sides, least float64) {
	const hot, cold, firstPrice, lastPrice = 0.12, 0.02, 0.05, 0.5
	var state partition
	for v, log := range p.logs {
		state.sides[conditioned], state.logs[conditioned] = state.sides[conditioned]|1<<v, state.logs[conditioned]+log
	}
	least, _ = p.seconds(state.logs)
	best, current, random := state.sides, least, rand.New(rand.NewPCG(1, 2))
	for step := range steps {
		next, v := state, random.IntN(len(p.logs))
		if other := random.IntN(2 * len(p.logs)); other < len(p.logs) {
			p.move(&next, v, state.of(other))
			p.move(&next, other, state.of(v))
		} else {
			p.move(&next, v, random.IntN(len(next.sides)))
		}
		seconds, fits := p.seconds(next.logs)
		done := float64(step) / float64(steps)
		rise := math.Log(seconds/current) + float64(next.conflicts-state.conflicts)*(firstPrice+(lastPrice-firstPrice)*done)
		if !fits || rise > (hot+(cold-hot)*done)*random.ExpFloat64() {
			continue
		}
		if state, current = next, seconds; state.conflicts == 0 && seconds < least {
			best, least = state.sides, seconds
		}
	}
	return best, least
}
