package builtin

import (
	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/quasar/numeric"
	"github.com/blazar-lang/blazar/internal/quasar/value"
)

func randomRows() []row {
	return []row{
		{"rand(...dims)", random(numeric.Uniform), "Uniform numbers in [0, 1); one number if there are no extents. Every run of a program draws the same numbers, on any device and with any number of threads, so results can be repeated."},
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

// drawnAtOnce keeps the counters for a large array small beside it.
const drawnAtOnce = 1 << 21

// random applies a distribution to the next counters, which for a large array is done by compiled code.
func random(distribution *numeric.Distribution) func(call) (value.Value, error) {
	return func(c call) (value.Value, error) {
		seed, drawn := RandomStream(c.Thread)
		next := &array.Write[int32](drawn)[0]
		draw := func(counters value.Value) (value.Value, error) {
			return c.Map(distribution.Func(c.Scalar()), value.OfNumber(numeric.StreamOf(seed)), counters)
		}
		first := *next
		if len(c.args) == 0 {
			*next++
			return draw(value.Int(int(first)))
		}
		a, err := c.newArray(c.Scalar())
		if err != nil {
			return none, err
		}
		counters, err := array.New(array.Int32, 1, min(a.Len(), drawnAtOnce))
		if err != nil {
			return none, err
		}
		*next += int32(a.Len())
		for done := 0; done < a.Len(); done += drawnAtOnce {
			elements := array.Overwrite[int32](counters)
			for i := range elements {
				elements[i] = first + int32(done+i)
			}
			numbers, err := draw(value.OfArray(counters))
			if err != nil {
				return none, err
			}
			copy(a.Storage().Acquire(array.ForWrite)[done*a.Elem().Size():], numbers.Array().Storage().Acquire(array.ForRead))
		}
		return value.OfArray(a), nil
	}
}
