package ground

import (
	"cmp"
	"math/bits"
	"slices"
)

// directory finds the values that belong to a key. Unlike a hash table it keeps neighbouring keys together in memory,
// and grounding mostly asks for them in order.
type directory[V any] struct {
	keys   []uint64 // ascending
	values []V
	// starts has where the keys begin that are equal once shifted.
	starts []int32
	shift  int
}

type entry[V any] struct {
	key   uint64
	value V
}

// sortEntries orders entries by key, and those with one key by their values.
func sortEntries[V cmp.Ordered](entries []entry[V]) {
	slices.SortFunc(entries, func(x, y entry[V]) int {
		if x.key != y.key {
			return cmp.Compare(x.key, y.key)
		}
		return cmp.Compare(x.value, y.value)
	})
}

// newDirectory takes entries in the order of their keys, and what to keep of each.
func newDirectory[E, V any](entries []entry[E], keep func(E) V) (d directory[V]) {
	if len(entries) == 0 {
		return d
	}
	last := entries[len(entries)-1].key
	d.shift = max(0, bits.Len64(last)-bits.Len(uint(len(entries))))
	d.keys, d.values, d.starts = make([]uint64, len(entries)), make([]V, len(entries)), make([]int32, last>>d.shift+2)
	for i, e := range entries {
		d.keys[i], d.values[i] = e.key, keep(e.value)
		d.starts[e.key>>d.shift+1]++
	}
	for i := range d.starts[1:] {
		d.starts[i+1] += d.starts[i]
	}
	return d
}

func (d *directory[V]) find(key uint64) []V {
	bucket := key >> d.shift
	if bucket+1 >= uint64(len(d.starts)) {
		return nil
	}
	start, end := d.starts[bucket], d.starts[bucket+1]
	first, _ := slices.BinarySearch(d.keys[start:end], key)
	last, _ := slices.BinarySearch(d.keys[start:end], key+1)
	return d.values[start:end][first:last]
}

type literal struct{ variable, value int32 }

// literals holds the atoms of a predicate that have been given a variable, by key.
type literals struct {
	// dense is used if the predicate is small enough. It has one more than each variable.
	dense  []literal
	sparse map[uint64]literal
}

func (l *literals) get(key uint64) (found literal, exists bool) {
	if l.dense == nil {
		found, exists = l.sparse[key]
		return found, exists
	}
	found = l.dense[key]
	return literal{found.variable - 1, found.value}, found.variable != 0
}

func (l *literals) set(r *relation, key uint64, to literal) {
	const maxDense = 1 << 22
	switch {
	case r.atoms > maxDense && l.sparse == nil:
		l.sparse = map[uint64]literal{key: to}
	case r.atoms > maxDense:
		l.sparse[key] = to
	default:
		if l.dense == nil {
			l.dense = make([]literal, int(r.atoms))
		}
		l.dense[key] = literal{to.variable + 1, to.value}
	}
}
