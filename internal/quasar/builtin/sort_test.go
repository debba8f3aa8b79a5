package builtin

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/blazar-lang/blazar/internal/array"
)

// checkKeys sorts and selects among random bits of some type, few of which may differ, and compares with slices.Sort.
func checkKeys[T array.Real, W word](t *testing.T, elem array.Elem) {
	random, k := rand.New(rand.NewPCG(1, uint64(elem))), keyingOf[W](elem)
	for _, n := range []int{1, 7, shortestForRadix, 300, 5000} {
		for _, varying := range []uint64{0, 3 << 5, math.MaxUint64} {
			a, _ := array.New(elem, n)
			for i := range n {
				array.Write[W](a)[i] = W(random.Uint64() | ^varying)
			}
			want := slices.Clone(array.Read[T](a))
			isNaN := func(x T) bool { return math.IsNaN(float64(x)) }
			slices.SortFunc(want, func(x, y T) int {
				if isNaN(x) || isNaN(y) {
					return cmp.Compare(y, x)
				}
				return cmp.Compare(x, y)
			})
			same := func(key W, rank int) bool { return cmp.Compare(k.number(key), float64(want[rank])) == 0 }

			keys := slices.Clone(array.Read[W](a))
			k.encode(keys)
			selected, ranks := slices.Clone(keys), slices.Compact([]int{0, n / 3, n / 2, n - 1})
			settle(selected, 0, ranks, 20)
			if slices.ContainsFunc(ranks, func(rank int) bool { return !same(selected[rank], rank) }) {
				t.Errorf("%d of %s that vary in %#x: a rank is not in its place", n, elem, varying)
			}
			sequence[W]{keys: keys}.sort(sequence[W]{keys: make([]W, n)})
			for rank, key := range keys {
				if !same(key, rank) {
					t.Fatalf("%d of %s that vary in %#x: got %v at %d, want %v", n, elem, varying, k.number(key), rank, want[rank])
				}
			}
		}
	}
}

func TestKeysOrderEveryType(t *testing.T) {
	checkKeys[int8, uint8](t, array.Int8)
	checkKeys[uint16, uint16](t, array.Uint16)
	checkKeys[int32, uint32](t, array.Int32)
	checkKeys[int64, uint64](t, array.Int64)
	checkKeys[uint64, uint64](t, array.Uint64)
	checkKeys[float32, uint32](t, array.Float32)
	checkKeys[float64, uint64](t, array.Float64)
}
