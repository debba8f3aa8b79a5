package array

import (
	"slices"
	"sync"
	"testing"
)

func appended(t *testing.T, a *Array, x uint8) *Array {
	longer, added, err := Extend(a, 1)
	if err != nil {
		t.Error(err)
	}
	added[0] = x
	return longer
}

// Calls that only read a vector may append to it, and hand it to compiled code, at the same time.
func TestReadersOfARowStayApart(t *testing.T) {
	for range 2000 {
		row := appended(t, appended(t, Borrow([]uint8{1, 2, 3, 4}, []int{1, 4}), 5), 6)
		var longer [2]*Array
		var readers sync.WaitGroup
		for i := range longer {
			readers.Go(func() { longer[i] = appended(t, Over(row.Storage(), Uint8, 1, 6), uint8(i)) })
		}
		readers.Go(func() { row.Storage().Address() })
		readers.Wait()
		clear(Write[uint8](row))
		for i, a := range longer {
			if got, want := Read[uint8](a), []uint8{1, 2, 3, 4, 5, 6, uint8(i)}; !slices.Equal(got, want) {
				t.Fatalf("got %v, want %v", got, want)
			}
		}
	}
}
