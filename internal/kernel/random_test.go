package kernel

import (
	"math"
	"testing"

	"github.com/blazar-lang/blazar/internal/ir"
)

const draws = 1 << 15

func stream(t *testing.T, typ ir.Type, generator func(*ir.Builder, ir.Type, *ir.Value, *ir.Value) *ir.Value) func(seed, counter int) float64 {
	p := NewProgram(func(b *ir.Builder) []*ir.Value {
		return []*ir.Value{generator(b, typ, b.Param(ir.I32), b.Param(ir.I32))}
	})
	return func(seed, counter int) float64 { return run(t, p, ir.Bits(seed), ir.Bits(counter)).Float(typ) }
}

// Pairs that programs draw side by side must fill a square evenly.
func TestUniformPairsAreIndependent(t *testing.T) {
	const side = 16
	for _, typ := range floatTypes {
		draw := stream(t, typ, Uniform)
		for name, pair := range map[string]func(i int) (x, y float64){
			"next counter": func(i int) (x, y float64) { return draw(0, 2*i), draw(0, 2*i+1) },
			"next row":     func(i int) (x, y float64) { return draw(1, i), draw(1, i+1<<16) },
			"next seed":    func(i int) (x, y float64) { return draw(1, i), draw(2, i) },
			"many seeds":   func(i int) (x, y float64) { return draw(i, 0), draw(i, 1) },
			"low digits":   func(i int) (x, y float64) { return draw(3, i), math.Mod(draw(3, i)*pick(typ, 0x1p20, 0x1p49), 1) },
		} {
			var counts [side][side]float64
			for i := range draws {
				x, y := pair(i)
				counts[int(x*side)][int(y*side)]++
			}
			const expected, freedom = draws / (side * side), side*side - 1
			chiSquared := 0.0
			for _, row := range counts {
				for _, count := range row {
					chiSquared += (count - expected) * (count - expected) / expected
				}
			}
			if math.Abs(chiSquared-freedom) > 4*math.Sqrt(2*freedom) {
				t.Errorf("%s, %s: chi squared is %.0f for %d degrees of freedom", typ, name, chiSquared, freedom)
			}
		}
	}
}

func TestNormalMoments(t *testing.T) {
	for _, typ := range floatTypes {
		draw := stream(t, typ, Normal)
		var sums [4]float64
		for i := range draws {
			x := draw(7, i)
			for k := range sums {
				sums[k] += math.Pow(x, float64(k+1))
			}
		}
		for k, moment := range []struct{ mean, variance float64 }{{0, 1}, {1, 2}, {0, 15}, {3, 96}} {
			if got := sums[k] / draws; !(math.Abs(got-moment.mean) < 4*math.Sqrt(moment.variance/draws)) {
				t.Errorf("%s: moment %d is %.3f, want %v", typ, k+1, got, moment.mean)
			}
		}
	}
}
