package order

import (
	"context"
	"math/bits"
	"slices"
	"sync"
)

// sorter is a quicksort for one thread. It leaves short runs waiting, so its work is complete only after flush.
type sorter[K key] struct {
	runs[K]
	aside [3 * partitionBlock]K
}

var idleSorters [2]sync.Pool // by the width of the keys

func newSorter[K key]() *sorter[K] {
	if s, ok := idleSorters[sizeOf[K]()/8].Get().(*sorter[K]); ok {
		return s
	}
	return new(sorter[K])
}

// finish completes the work, and gives the sorter up.
func (s *sorter[K]) finish() {
	s.flush()
	idleSorters[sizeOf[K]()/8].Put(s)
}

// quicksort is what all parts of one sort share.
type quicksort struct {
	ctx context.Context
	// shortEnough is the length of the runs that are left to the network.
	shortEnough int
	threads     sync.WaitGroup
}

// newQuicksort prepares for so many keys in all. It cuts them into enough runs to fill the lanes.
func newQuicksort[K key](ctx context.Context, total int) *quicksort {
	longest := longestRun * 4 / sizeOf[K]()
	if !hasVectors {
		longest = 2 * runClass
	}
	return &quicksort{ctx: ctx, shortEnough: min(max(total/lanesOf[K]()/2, 2*runClass), longest)}
}

// part is a stretch of a line.
type part[K key] struct {
	keys []K
	// offset is the rank of its first key. ranks are the ascending ones that are wanted in it, or nil for all.
	offset int
	ranks  []int
	// rounds is how often it may still be cut. That bounds the time on any input.
	rounds int
}

// settle puts the keys of some ranks in their places, or with nil all. The caller waits for q.threads.
func (s *sorter[K]) settle(q *quicksort, keys []K, ranks []int) {
	if len(keys) <= q.shortEnough {
		s.add(keys)
	} else if !slices.IsSorted(keys) {
		s.settlePart(q, part[K]{keys, 0, ranks, 2 * bits.Len(uint(len(keys)))})
	}
}

func (p part[K]) isWanted() bool { return p.ranks == nil || len(p.ranks) > 0 }

func (p part[K]) cut(at int) (left, right part[K]) {
	count, _ := slices.BinarySearch(p.ranks, p.offset+at)
	return part[K]{p.keys[:at], p.offset, p.ranks[:count], p.rounds - 1}, part[K]{p.keys[at:], p.offset + at, p.ranks[count:], p.rounds - 1}
}

func (s *sorter[K]) settlePart(q *quicksort, p part[K]) {
	for p.isWanted() {
		switch isLong := len(p.keys) >= longLine; {
		case len(p.keys) <= q.shortEnough || p.ranks != nil && len(p.keys) <= 2*runClass:
			s.add(p.keys)
			return
		case isLong && q.ctx.Err() != nil:
			return
		case p.rounds == 0:
			slices.Sort(p.keys)
			return
		}
		pivot := p.pivot()
		left, right := p.cut(s.partition(p.keys, pivot))
		switch {
		case len(left.keys) == 0 && pivot == greatestKey[K]():
			return
		case len(left.keys) == 0: // the pivot is the least key, so its copies can be put in place
			_, right = p.cut(s.partition(p.keys, pivot+1))
		case min(len(left.keys), len(right.keys)) >= longLine/4 && len(p.keys) >= longLine && left.isWanted() && right.isWanted():
			startThread(q, left)
		default:
			s.settlePart(q, left)
		}
		p = right
	}
}

func startThread[K key](q *quicksort, p part[K]) {
	q.threads.Go(func() {
		s := newSorter[K]()
		s.settlePart(q, p)
		s.finish()
	})
}

// pivot returns a key that about halves a part, or that probably leaves a wanted rank in the smaller side.
func (p part[K]) pivot() K {
	n := len(p.keys)
	sampled := func(i int) K {
		const goldenRatio = 0x9e3779b9 // lines up with no period in the data
		return p.keys[uint64(uint32(i+1)*goldenRatio)*uint64(n)>>32]
	}
	var sample [63]K
	if n < 256*len(sample) {
		for i := range 3 {
			sample[i] = medianOf(sampled(3*i), sampled(3*i+1), sampled(3*i+2))
		}
		return medianOf(sample[0], sample[1], sample[2])
	}
	for i := range sample {
		sample[i] = sampled(i)
	}
	slices.Sort(sample[:])
	const middle, margin = len(sample) / 2, 3
	if p.ranks == nil {
		return sample[middle]
	}
	at := (p.ranks[(len(p.ranks)-1)/2] - p.offset) * len(sample) / n
	return sample[at+max(min(middle-at, margin), -margin)]
}

func medianOf[K key](a, b, c K) K { return max(min(a, b), min(max(a, b), c)) }

const partitionBlock = 16 * splitUnit

// partition moves the keys below the pivot to the front, and counts them. It puts a block from each end aside, and
// then always reads at the end that has less room, so that the other has enough for a block.
func (s *sorter[K]) partition(keys []K, pivot K) int {
	g, aside := gap{0, len(keys)}, s.aside[:0]
	unread := g
	if len(keys) > len(s.aside) {
		unread = gap{partitionBlock, len(keys) - partitionBlock}
		aside = append(append(aside, keys[:unread.left]...), keys[unread.right:]...)
		for unread.right-unread.left > partitionBlock {
			if unread.left-g.left <= g.right-unread.right {
				g = split(keys, g, keys[unread.left:][:partitionBlock], pivot, false)
				unread.left += partitionBlock
			} else {
				unread.right -= partitionBlock
				g = split(keys, g, keys[unread.right:][:partitionBlock], pivot, true)
			}
		}
	}
	aside = append(aside, keys[unread.left:unread.right]...)
	odd := len(aside) % splitUnit
	return split(keys, split(keys, g, aside[:odd], pivot, false), aside[odd:], pivot, false).left
}
