package builtin

import (
	"math"
	"sync/atomic"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/quasar/value"
)

func randomRows() []row {
	return []row{
		{"rand(...dims)", random(uniform), "Uniform numbers in [0, 1); one number if there are no extents. Every run gives the same ones."},
		{"randn(...dims)", random(normal), "Standard normal numbers; one number if there are no extents."},
	}
}

// generator hashes a seed and a running counter, so a number does not depend on who computes it.
type generator struct {
	seed    uint64
	counter atomic.Uint64
}

// mix is the output function of SplitMix64.
func mix(z uint64) uint64 {
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return z ^ z>>31
}

func (g *generator) bits(counter uint64) uint64 { return mix(g.seed + (counter+1)*0x9e3779b97f4a7c15) }

// distribution turns 64 random bits into a number for elements of the type elem.
type distribution func(bits uint64, elem array.Elem) float64

// uniform uses no more bits than elem has, or rounding could give 1.
func uniform(bits uint64, elem array.Elem) float64 {
	if elem == array.Float32 {
		return float64(int64(bits>>40)) * 0x1p-24
	}
	return float64(int64(bits>>11)) * 0x1p-53
}

// normal inverts the distribution function on the open interval (-1, 1).
func normal(bits uint64, _ array.Elem) float64 {
	return math.Sqrt2 * math.Erfinv(float64(int64(bits)>>11|1)*0x1p-52)
}

func random(draw distribution) func(call) (value.Value, error) {
	return func(c call) (value.Value, error) {
		seed, elem := optionsOf(c.Thread).Seed, c.Scalar()
		g := stateOf(c.Thread, func() *generator { return &generator{seed: mix(seed)} })
		if len(c.args) == 0 {
			return c.scalar(draw(g.bits(g.counter.Add(1)-1), elem)), nil
		}
		a, err := c.newArray(elem)
		if err != nil {
			return none, err
		}
		first := g.counter.Add(uint64(a.Len())) - uint64(a.Len())
		var buffer [256]float64
		for start := 0; start < a.Len(); start += len(buffer) {
			block := buffer[:min(len(buffer), a.Len()-start)]
			for i := range block {
				block[i] = draw(g.bits(first+uint64(start+i)), elem)
			}
			a.SetReals(start, block)
		}
		return value.OfArray(a), nil
	}
}
