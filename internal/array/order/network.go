package order

import (
	"math/bits"
	"sync/atomic"
)

// This file sorts short runs of keys side by side, one in each lane of a vector.

const (
	// longestRun is the most keys in a run.
	longestRun = 512
	// runClass is how far the lengths of runs that are sorted together may differ.
	runClass = 16
)

var networks [longestRun + 1]atomic.Pointer[[]four]

// networkFor returns Batcher's bitonic network for so many vectors, with two of its stages in each step. Places
// beyond the last all stand for one more vector, of the greatest key.
func networkFor(length int) []four {
	if known := networks[length].Load(); known != nil {
		return *known
	}
	var fours []four
	// A step compares the places that differ from each other in two sets of bits, of which a holds the higher.
	step := func(a, b int) {
		for i := range length {
			if places := [4]int{i, i ^ b, min(i^a, i^a^b), max(i^a, i^a^b)}; i < places[1] && i < places[2] && places[1] < length {
				var f four
				for k, place := range places {
					f[k] = uint16(min(place, length) * vectorSize)
				}
				fours = append(fours, f)
			}
		}
	}
	for size := 4; size == 4 || size/2 < length; size *= 2 {
		step(size-1, size/4)
		for distance := size / 8; distance > 0; distance /= 4 {
			step(max(distance, 2), max(distance/2, 1))
		}
	}
	networks[length].Store(&fours)
	return fours
}

// runs collects short runs, to sort them when there are enough of a length.
type runs[K key] struct {
	waiting [longestRun/runClass + 1][][]K
	// classes has a bit for each entry of waiting that is in use.
	classes uint64
	// byRun and byPlace are copies of the runs that are being sorted, each the other's transpose.
	byRun, byPlace []K
}

func (r *runs[K]) add(run []K) {
	if len(run) < 2 {
		return
	}
	class := (len(run) + runClass - 1) / runClass
	r.waiting[class], r.classes = append(r.waiting[class], run), r.classes|1<<class
	if len(r.waiting[class]) == lanesOf[K]() {
		r.waiting[class] = r.sort(r.waiting[class])
	}
}

// flush sorts all that wait. Shorter runs fill up the lanes beside longer ones.
func (r *runs[K]) flush() {
	group := r.waiting[0]
	for r.classes != 0 {
		class := bits.Len64(r.classes) - 1
		for _, run := range r.waiting[class] {
			if group = append(group, run); len(group) == lanesOf[K]() {
				group = r.sort(group)
			}
		}
		clear(r.waiting[class])
		r.waiting[class], r.classes = r.waiting[class][:0], r.classes&^(1<<class)
	}
	r.waiting[0] = r.sort(group)
}

// sort takes up to one run for each lane, and returns the list emptied.
func (r *runs[K]) sort(group [][]K) [][]K {
	lanes, length := lanesOf[K](), 0
	for _, run := range group {
		length = max(length, len(run))
	}
	if length == 0 {
		return group
	}
	if r.byRun == nil {
		r.byRun, r.byPlace = make([]K, lanes*longestRun), make([]K, lanes*(longestRun+1))
	}
	pitch := (length + lanes - 1) &^ (lanes - 1)
	if length > runClass { // fewer networks stay in the cache
		length = pitch
	}
	for lane, run := range group {
		line := r.byRun[lane*pitch:][:length]
		fillWithGreatest(line[copy(line, run):])
	}
	transpose(r.byPlace, lanes, r.byRun, pitch, lanes, pitch)
	fillWithGreatest(r.byPlace[length*lanes:][:lanes])
	sortFours(r.byPlace, networkFor(length))
	transpose(r.byRun, pitch, r.byPlace, lanes, pitch, lanes)
	for lane, run := range group {
		copy(run, r.byRun[lane*pitch:])
	}
	clear(group)
	return group[:0]
}

func greatestKey[K key]() K { return ^(K(-1) << (8*sizeOf[K]() - 1)) }

func fillWithGreatest[K key](keys []K) {
	greatest := greatestKey[K]()
	for i := range keys {
		keys[i] = greatest
	}
}
