package builtin

import (
	"github.com/blazar-lang/blazar/internal/array"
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
	drawn *array.Array
}

// RandomStream returns the seed of a run, and the array of one int that counts the numbers drawn so far.
// Compiled code advances it too.
func RandomStream(t value.Thread) (seed uint64, drawn *array.Array) {
	g := stateOf(t, func() *generator { return &generator{arrayOf(value.Int(0))} })
	return optionsOf(t).Seed, g.drawn
}

// reserve takes the next count random numbers. It returns the seed, and the counter of the first.
func reserve(t value.Thread, count int) (seed uint64, first uint32) {
	seed, drawn := RandomStream(t)
	counter := &array.Write[uint32](drawn)[0]
	*counter += uint32(count)
	return seed, *counter - uint32(count)
}

func random(distribution *numeric.Distribution) func(call) (value.Value, error) {
	return func(c call) (value.Value, error) {
		if len(c.args) == 0 {
			seed, counter := reserve(c.Thread, 1)
			return c.scalar(distribution.Draw(c.Scalar(), seed, counter).Float64()), nil
		}
		a, err := c.newArray(c.Scalar())
		if err != nil {
			return none, err
		}
		seed, first := reserve(c.Thread, a.Len())
		distribution.Fill(a, seed, first)
		return value.OfArray(a), nil
	}
}
