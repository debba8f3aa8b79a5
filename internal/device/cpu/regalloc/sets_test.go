package regalloc

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestSetsAgreeWithSlices(t *testing.T) {
	for _, limit := range []int32{1, 63, 64, 65, 1000} {
		random, f := rand.New(rand.NewPCG(uint64(limit), 0)), forest{}
		f.reset(limit)
		sets, models := []set{0}, [][]bool{make([]bool, limit)}
		for range 200 {
			i, j := random.IntN(len(sets)), random.IntN(len(sets))
			s, model := f.union(sets[i], sets[j]), slices.Clone(models[i])
			for n, member := range models[j] {
				model[n] = model[n] || member
			}
			for range random.IntN(20) {
				n, member := random.Int32N(limit), random.IntN(2) == 0
				s, model[n] = f.with(s, n, member), member
			}
			f.freeze()
			sets, models = append(sets, s), append(models, model)
		}
		for i, s := range sets {
			count := 0
			for n, member := range models[i] {
				if f.has(s, int32(n)) != member || f.countBelow(s, int32(n)) != count {
					t.Fatalf("set %d of the integers below %d is wrong at %d", i, limit, n)
				}
				if member {
					count++
				}
			}
			if got := f.countBelow(s, limit); got != count {
				t.Fatalf("set %d of the integers below %d has %d members, want %d", i, limit, got, count)
			}
		}
	}
}
