package check

import (
	"maps"
	"math/bits"
	"weak"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/quasar/value"
	"github.com/blazar-lang/blazar/internal/source"
)

// unsetArrays holds the arrays that still have elements without a value. It keeps none of them alive.
type unsetArrays struct {
	byAddress map[uintptr]*unsetArray
	// sinceSweep counts the words of what has been added since the dead arrays were last dropped, and kept those left then.
	sinceSweep, kept int
}

type unsetArray struct {
	storage weak.Pointer[array.Storage]
	address uintptr
	written []uint64 // a bit for each element
	missing int
	origin  source.Span
}

// Unset notes that the elements of a new array have no values.
func (c *Checker) Unset(a *array.Array, origin source.Span) {
	if a.Len() > 0 {
		c.unset.add(a, &unsetArray{written: make([]uint64, (a.Len()+63)/64), missing: a.Len(), origin: origin})
	}
}

// Copied notes that a new array has the elements of another, which is so no read of them.
func (c *Checker) Copied(from, to *array.Array) {
	if u := c.unset.find(from); u != nil {
		c.unset.add(to, &unsetArray{written: append([]uint64(nil), u.written...), missing: u.missing, origin: u.origin})
	}
}

func (all *unsetArrays) add(a *array.Array, u *unsetArray) {
	const overhead, leastSweep = 16, 1 << 16
	if all.byAddress == nil {
		all.byAddress = map[uintptr]*unsetArray{}
	}
	if all.sinceSweep += overhead + len(u.written); all.sinceSweep > max(leastSweep, all.kept) {
		all.sinceSweep, all.kept = 0, 0
		maps.DeleteFunc(all.byAddress, func(_ uintptr, old *unsetArray) bool { return old.storage.Value() == nil })
		for _, old := range all.byAddress {
			all.kept += overhead + len(old.written)
		}
	}
	u.storage, u.address = weak.Make(a.Storage()), a.Storage().Address()
	all.byAddress[u.address] = u
}

// find returns nil for an array that is all set, and for no array.
func (all *unsetArrays) find(a *array.Array) *unsetArray {
	if a == nil || len(all.byAddress) == 0 {
		return nil
	}
	if u := all.byAddress[a.Storage().Address()]; u != nil && u.storage.Value() == a.Storage() {
		return u
	}
	return nil
}

func (all *unsetArrays) set(u *unsetArray, position int) {
	u.written[position/64] |= 1 << (position % 64)
	if u.missing--; u.missing == 0 {
		all.forget(u)
	}
}

func (all *unsetArrays) forget(u *unsetArray) { delete(all.byAddress, u.address) }

func (u *unsetArray) has(position int) bool { return u.written[position/64]>>(position%64)&1 == 0 }

// first returns the position of the first element without a value.
func (u *unsetArray) first() int {
	word := 0
	for ^u.written[word] == 0 {
		word++
	}
	return 64*word + bits.TrailingZeros64(^u.written[word])
}

func (c *Checker) unsetRead(site *Site, u *unsetArray, v value.Value, position int) *source.Diagnostic {
	if !site.isFirst(unsetFault) {
		return nil
	}
	return source.Errorf(site.At, "read of uninitialised memory%s: nothing has set %s", c.where(), site.element(v, position)).
		Note(u.origin, "the array is made here")
}
