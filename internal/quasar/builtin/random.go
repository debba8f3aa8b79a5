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
		{"rng(seed: number)", reseed, "Starts the random numbers afresh from a seed, which is an int. A program starts as after rng(0)."},
	}
}

// generator holds the stream, and the count of numbers drawn from it. Each number depends on those two alone.
type generator struct {
	state *array.Array
}

// RandomState returns the two ints of the run's generator: its stream and its count. Compiled code changes them too.
func RandomState(t value.Thread) *array.Array {
	return stateOf(t, func() *generator {
		state, _ := array.New(array.Int32, 1, 2) // too small to be refused
		value.SetAt(state, 0, value.OfNumber(numeric.StreamOf(optionsOf(t).Seed)))
		return &generator{state}
	}).state
}

func reseed(c call) (value.Value, error) {
	seed, _ := c.args[0].AsNumber()
	state := RandomState(c.Thread)
	value.SetAt(state, 0, value.Cast(seed, array.Int32))
	value.SetAt(state, 1, value.Int(0))
	return none, nil
}

// drawnAtOnce keeps the counters for a large array small beside it.
const drawnAtOnce = 1 << 21

// random applies a distribution to the next counters, which for a large array is done by compiled code.
func random(distribution *numeric.Distribution) func(call) (value.Value, error) {
	return func(c call) (value.Value, error) {
		state := array.Write[int32](RandomState(c.Thread))
		stream, next := value.Int(int(state[0])), &state[1]
		draw := func(counters value.Value) (value.Value, error) {
			return c.Map(distribution.Func(c.Scalar()), stream, counters)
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
