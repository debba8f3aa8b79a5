package lower

import (
	"iter"
	"math/bits"
	"slices"

	"github.com/blazar-lang/blazar/internal/quasar/syntax"
)

// slotSet is a set of a function's variables. Each statement has sets of its own, so they share the pages of bits
// in which they agree. A page never changes, and ends with its last word that is not zero.
type slotSet [][]uint64

const slotsPerPage = 64 * 64

func newSlotSet(fn *syntax.Function) slotSet { return make(slotSet, len(fn.Locals)/slotsPerPage+1) }

func (s slotSet) has(slot int) bool {
	page, word := s[slot/slotsPerPage], slot%slotsPerPage/64
	return word < len(page) && page[word]>>(slot%64)&1 != 0
}

func (s slotSet) add(slot int) {
	if !s.has(slot) {
		s.flip(slot)
	}
}

func (s slotSet) remove(slot int) {
	if s.has(slot) {
		s.flip(slot)
	}
}

func (s slotSet) flip(slot int) {
	old, word := s[slot/slotsPerPage], slot%slotsPerPage/64
	page := make([]uint64, max(len(old), word+1))
	copy(page, old)
	page[word] ^= 1 << (slot % 64)
	for len(page) > 0 && page[len(page)-1] == 0 {
		page = page[:len(page)-1]
	}
	s[slot/slotsPerPage] = page
}

// all visits the members in order.
func (s slotSet) all() iter.Seq[int] {
	return func(yield func(int) bool) {
		for p, page := range s {
			for i, word := range page {
				for ; word != 0; word &= word - 1 {
					if !yield(p*slotsPerPage + 64*i + bits.TrailingZeros64(word)) {
						return
					}
				}
			}
		}
	}
}

// with returns a new set that also holds the members of the others.
func (s slotSet) with(others ...slotSet) slotSet {
	union := slices.Clone(s)
	for _, other := range others {
		for p, page := range other {
			union[p] = joinPages(union[p], page)
		}
	}
	return union
}

func joinPages(x, y []uint64) []uint64 {
	if len(x) < len(y) {
		x, y = y, x
	}
	if len(y) == 0 || &x[0] == &y[0] {
		return x
	}
	union := slices.Clone(x)
	for i, word := range y {
		union[i] |= word
	}
	return union
}

// only returns a copy of other, which may be nil, at the size of s.
func (s slotSet) only(other slotSet) slotSet { return make(slotSet, len(s)).with(other) }

func (s slotSet) equal(other slotSet) bool { return slices.EqualFunc(s, other, slices.Equal) }
