package builtin

import (
	"sync/atomic"

	"github.com/blazar-lang/blazar/internal/quasar/numeric"
	"github.com/blazar-lang/blazar/internal/quasar/value"
)

func randomRows() []row {
	return []row{
		{"rand(...dims)", random(numeric.Uniform), "Uniform numbers in [0, 1); one number if there are no extents. Every run gives the same ones."},
		{"randn(...dims)", random(numeric.Normal), "Standard normal numbers; one number if there are no extents."},
	}
}

// generator counts the numbers drawn so far. Each depends only on the seed and on that count.
type generator struct {
	counter atomic.Uint32
}

// Draw reserves the next count random numbers of a run. It returns the seed, and the counter of the first.
func Draw(t value.Thread, count int) (seed uint64, first uint32) {
	g := stateOf(t, func() *generator { return &generator{} })
	return optionsOf(t).Seed, g.counter.Add(uint32(count)) - uint32(count)
}

func random(distribution *numeric.Distribution) func(call) (value.Value, error) {
	return func(c call) (value.Value, error) {
		if len(c.args) == 0 {
			seed, counter := Draw(c.Thread, 1)
			return c.scalar(distribution.Draw(c.Scalar(), seed, counter).Float64()), nil
		}
		a, err := c.newArray(c.Scalar())
		if err != nil {
			return none, err
		}
		seed, first := Draw(c.Thread, a.Len())
		distribution.Fill(a, seed, first)
		return value.OfArray(a), nil
	}
}
