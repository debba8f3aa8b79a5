package mapping

import (
	"math/rand/v2"
	"testing"
)

func TestReciprocalDividesExactly(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 100_000 {
		d := min(1+random.Uint64N(1<<random.IntN(32)), huge-1)
		multiple, r := random.Uint64N(huge)/d*d, reciprocal(d)
		for _, n := range []uint64{0, multiple, max(multiple, 1) - 1, huge - 1} {
			if got := n * uint64(uint32(r)) >> (r >> 32); got != n/d {
				t.Fatalf("%d / %d gives %d", n, d, got)
			}
		}
	}
}
