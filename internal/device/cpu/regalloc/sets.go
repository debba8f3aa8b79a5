package regalloc

import (
	"math/bits"
	"slices"
)

// forest holds sets of small integers as binary tries that share their equal parts. A set that differs little
// from another therefore costs little to make, to keep and to unite with it.
type forest struct {
	nodes  []node
	height int // of every trie; the leaves have 0
	frozen set // the nodes from here on belong to the set being changed, and to no other
}

// set is the root of a trie, or 0 if it is empty.
type set int32

type node struct {
	bits   uint64 // of a leaf
	halves [2]set
	count  int32
}

const leafBits = 6

// reset forgets all sets, and prepares for the integers below limit.
func (f *forest) reset(limit int32) {
	*f = forest{nodes: Zeroed(slices.Grow(f.nodes[:0], int(limit)/2), 1), height: bits.Len32(uint32(limit) >> leafBits), frozen: 1}
}

// freeze makes all sets so far immutable.
func (f *forest) freeze() { f.frozen = set(len(f.nodes)) }

func halfOf(n int32, height int) int32 { return n >> (leafBits + height - 1) & 1 }

func bitOf(n int32) uint64 { return 1 << (n & (1<<leafBits - 1)) }

func (f *forest) has(s set, n int32) bool {
	for height := f.height; height > 0 && s != 0; height-- {
		s = f.nodes[s].halves[halfOf(n, height)]
	}
	return f.nodes[s].bits&bitOf(n) != 0
}

// countBelow returns the number of members less than n.
func (f *forest) countBelow(s set, n int32) int {
	count := 0
	for height := f.height; height > 0; height-- {
		halves, half := f.nodes[s].halves, halfOf(n, height)
		count, s = count+int(half*f.nodes[halves[0]].count), halves[half]
	}
	return count + bits.OnesCount64(f.nodes[s].bits&(bitOf(n)-1))
}

// with returns s with or without n. Unless s is frozen, it is used up.
func (f *forest) with(s set, n int32, member bool) set {
	if f.has(s, n) == member {
		return s
	}
	return f.toggle(s, n, f.height)
}

func (f *forest) toggle(s set, n int32, height int) set {
	changed := f.nodes[s]
	if height == 0 {
		changed.bits ^= bitOf(n)
	} else {
		half := &changed.halves[halfOf(n, height)]
		*half = f.toggle(*half, n, height-1)
	}
	return f.store(changed, s)
}

// store puts a node in the place of another if that is not frozen, and otherwise in a new one.
func (f *forest) store(n node, old set) set {
	n.count = int32(bits.OnesCount64(n.bits)) + f.nodes[n.halves[0]].count + f.nodes[n.halves[1]].count
	switch {
	case n.count == 0:
		return 0
	case old >= f.frozen:
		f.nodes[old] = n
		return old
	}
	f.nodes = append(f.nodes, n)
	return set(len(f.nodes) - 1)
}

// union returns the members of either of two frozen sets.
func (f *forest) union(s, t set) set {
	if s == t || s == 0 || t == 0 {
		return max(s, t)
	}
	x, y := f.nodes[s], f.nodes[t]
	both := node{bits: x.bits | y.bits, halves: [2]set{f.union(x.halves[0], y.halves[0]), f.union(x.halves[1], y.halves[1])}}
	for _, old := range [...]set{s, t} {
		if f.nodes[old].bits == both.bits && f.nodes[old].halves == both.halves {
			return old
		}
	}
	return f.store(both, 0)
}
