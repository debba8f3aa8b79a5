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

func random(distribution *numeric.Distribution) func(call) (value.Value, error) {
	return func(c call) (value.Value, error) {
		seed, elem := optionsOf(c.Thread).Seed, c.Scalar()
		g := stateOf(c.Thread, func() *generator { return &generator{} })
		if len(c.args) == 0 {
			return c.scalar(distribution.Draw(elem, seed, g.counter.Add(1)-1).Float64()), nil
		}
		a, err := c.newArray(elem)
		if err != nil {
			return none, err
		}
		distribution.Fill(a, seed, g.counter.Add(uint32(a.Len()))-uint32(a.Len()))
		return value.OfArray(a), nil
	}
}
