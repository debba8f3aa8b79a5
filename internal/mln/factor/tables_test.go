package factor

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func randomExpression(random *rand.Rand, variables []Variable, depth int) Expression {
	if depth == 0 {
		v := random.IntN(len(variables))
		return Expression{{Op: Is, Negated: random.IntN(2) == 0, Length: 1, Variable: int32(v), Value: random.Int32N(variables[v].Size)}}
	}
	e := Expression{{Op: And + Op(random.IntN(3)), Negated: random.IntN(2) == 0}}
	if e = append(e, randomExpression(random, variables, depth-1)...); random.IntN(5) == 0 {
		e = append(e, Node{Op: Constant, Length: 1, Truth: 0.25 * float64(1+random.IntN(3))})
	} else {
		e = append(e, randomExpression(random, variables, random.IntN(depth))...)
	}
	e[0].Length = int32(len(e))
	return e
}

// logOf completes a world with the one allowed value of each gate, and returns the logarithm of its score.
func logOf(t *testing.T, g *Graph, world []int32) (log float64) {
	for _, f := range g.Factors {
		if gate := f.Scope[len(f.Scope)-1]; int(gate) == len(world) {
			world = append(world, 0)
			values := f.Log[g.Cell(f.Scope, world):][:g.Size(gate)]
			if allowed := slices.DeleteFunc(slices.Clone(values), IsForbidden); len(allowed) != 1 {
				t.Fatalf("a gate allows %v", values)
			}
			world[gate] = int32(slices.Index(values, slices.Max(values)))
		}
		log += f.Log[g.Cell(f.Scope, world)]
	}
	return log
}

func TestTablesAndCircuitsScoreAsTheFormulaDoes(t *testing.T) {
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 0))
		variables := []Variable{{Size: 1}, {Size: 2}, {Size: 2}, {Size: 3}, {Size: 11}}
		term := Term{Expression: randomExpression(random, variables, 1+random.IntN(4)), Weight: random.NormFloat64()}
		table, circuit := Tables{Graph: Graph{Variables: slices.Clone(variables)}}, Tables{Graph: Graph{Variables: slices.Clone(variables)}, Wide: []Term{term}}
		table.Add(term)
		for _, tables := range []*Tables{&table, &circuit} {
			tables.Narrow()
			var offsets []float64 // which must be the same in every world
			for range 30 {
				var world []int32
				for _, v := range variables {
					world = append(world, random.Int32N(v.Size))
				}
				offsets = append(offsets, logOf(t, &tables.Graph, world)-term.Weight*term.Truth(world))
			}
			if spread := slices.Max(offsets) - slices.Min(offsets); math.IsNaN(spread) || spread > 1e-12 {
				t.Fatalf("seed %d: the scores of %+v are off by %v", seed, term, offsets)
			}
		}
	}
}
