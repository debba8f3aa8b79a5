package cpu

import (
	"math"
	"slices"

	"github.com/blazar-lang/blazar/internal/opt"
)

// queue holds consecutive launches until their results are needed, then runs them tile by tile, so that
// what one writes is still in the cache when the next reads it (after Reguly, Mudalige and Giles, 2018).
//
// The iterations are cut into strips, one task each. In a strip every stage covers only the iterations
// that depend on nothing outside it, which is a little less than the stage before. The seams that this
// leaves between the strips run afterwards. No iteration runs twice, and arrays may be updated in place.
type queue struct {
	stages []*stage
	// buffers has, for each stage, the index in addresses of each footprint's buffer.
	buffers   [][]int
	addresses []uint64
	strips    []strip
}

// span is the iterations, or bytes, from lo up to hi.
type span struct{ lo, hi int64 }

// within returns the part of s inside bounds, which may be empty.
func (s span) within(bounds span) span { return span{max(s.lo, bounds.lo), min(s.hi, bounds.hi)} }

type strip struct {
	spans []span // by stage
	// below and above bound, by buffer, the bytes that the earlier stages touch outside this strip.
	below, above []frontier
}

// frontier is the nearest byte that iterations beyond some point write, and the nearest that they touch at all.
type frontier struct{ written, touched int64 }

// limit returns the frontier that an access must stay clear of.
func (f frontier) limit(writes bool) int64 {
	if writes {
		return f.touched
	}
	return f.written
}

const (
	far = math.MaxInt64 / 2

	maxStages = 64
)

var clearFrontier = frontier{far, far}

// A footprint seen from below has its iterations and bytes negated, so one set of rules serves both ends.
func (f footprint) mirrored() footprint {
	f.lo, f.hi = f.stride-f.hi, f.stride-f.lo
	return f
}

// end returns how far a stage may go, up to wanted, without reaching the frontiers. Direction is 1, or -1
// for the low end, where wanted and the result are negated.
func (q *queue) end(index int, frontiers []frontier, direction, wanted int64) int64 {
	s := q.stages[index]
	for k, f := range s.footprints {
		limit := frontiers[q.buffers[index][k]].limit(f.written)
		if direction < 0 {
			f = f.mirrored()
		}
		switch {
		case limit == far:
		case f.stride == 0:
			wanted = -far
		default:
			wanted = min(wanted, opt.FloorDiv(limit-f.hi, f.stride)+1)
		}
	}
	if direction > 0 && wanted >= s.hi {
		return s.hi
	}
	return direction*s.lo + opt.FloorDiv(wanted-direction*s.lo, s.granule)*s.granule
}

// leave records that the iterations of a stage from end on, in the given direction, are someone else's or still to come.
func (q *queue) leave(index int, frontiers []frontier, direction, end int64) {
	s := q.stages[index]
	if direction > 0 && end >= s.hi || direction < 0 && -end <= s.lo {
		return
	}
	for k, f := range s.footprints {
		if direction < 0 {
			f = f.mirrored()
		}
		nearest, own := int64(-far), &frontiers[q.buffers[index][k]]
		if f.stride > 0 {
			nearest = f.stride*end + f.lo
		}
		if own.touched = min(own.touched, nearest); f.written {
			own.written = min(own.written, nearest)
		}
	}
}

// add appends a stage, unless too much of it would be left to the seams. The first sets the number of strips.
func (q *queue) add(s *stage, strips int) bool {
	if q.strips == nil {
		q.strips = make([]strip, strips)
	}
	var buffers []int
	for _, f := range s.footprints {
		if !slices.Contains(q.addresses, f.address) {
			q.addresses = append(q.addresses, f.address)
			for i := range q.strips {
				st := &q.strips[i]
				st.below, st.above = append(st.below, clearFrontier), append(st.above, clearFrontier)
			}
		}
		buffers = append(buffers, slices.Index(q.addresses, f.address))
	}
	index := len(q.stages)
	q.stages, q.buffers = append(q.stages, s), append(q.buffers, buffers)
	spans, covered := make([]span, len(q.strips)), int64(0)
	cut := func(i int) int64 { return min(s.lo+int64(s.chunks()*i/len(q.strips))*s.granule, s.hi) }
	for i, st := range q.strips {
		spans[i] = span{-q.end(index, st.below, -1, -cut(i)), q.end(index, st.above, 1, cut(i+1))}
		if spans[i].lo >= spans[i].hi {
			spans[i] = span{cut(i), cut(i)}
		}
		covered += spans[i].hi - spans[i].lo
	}
	if 2*covered < s.hi-s.lo {
		q.stages, q.buffers = q.stages[:index], q.buffers[:index]
		return false
	}
	for i := range q.strips {
		st := &q.strips[i]
		st.spans = append(st.spans, spans[i])
		q.leave(index, st.below, -1, -spans[i].lo)
		q.leave(index, st.above, 1, spans[i].hi)
	}
	return true
}

// bytes returns how much memory the stages sweep through.
func (q *queue) bytes() int64 {
	each, total := make([]int64, len(q.addresses)), int64(0)
	for index, s := range q.stages {
		for k, f := range s.footprints {
			swept := f.stride * (s.hi - s.lo)
			if f.stride == 0 {
				swept = int64(min(float64(f.size), s.work))
			}
			each[q.buffers[index][k]] = max(each[q.buffers[index][k]], swept)
		}
	}
	for _, bytes := range each {
		total += bytes
	}
	return total
}

// sharesWritten reports whether another stage touches a buffer that this one writes.
func (q *queue) sharesWritten(index int) bool {
	for k, f := range q.stages[index].footprints {
		for other, buffers := range q.buffers {
			// A little earlier work, such as zeroing a margin, leaves next to nothing in the cache.
			matters := other > index || other < index && 16*q.stages[other].work > q.stages[index].work
			if f.written && matters && slices.Contains(buffers, q.buffers[index][k]) {
				return true
			}
		}
	}
	return false
}

// readsFirst reports whether a stage sweeps through a buffer that no stage before it has brought into the cache.
func (q *queue) readsFirst(index int) bool {
	for k, f := range q.stages[index].footprints {
		isFetched := func(buffers []int) bool { return slices.Contains(buffers, q.buffers[index][k]) }
		if f.stride > 0 && !f.overwrites && !slices.ContainsFunc(q.buffers[:index], isFetched) {
			return true
		}
	}
	return false
}

// sweep runs a strip in so many tiles. In each, a stage goes as far as those before it allow.
func (q *queue) sweep(st strip, tiles int64, windows []*window, run func(index int, iterations span)) {
	done, pending := make([]int64, len(q.stages)), make([]frontier, len(q.addresses))
	for index, own := range st.spans {
		done[index] = own.lo
	}
	for tile := int64(1); tile <= tiles; tile++ {
		for k := range pending {
			pending[k] = clearFrontier
		}
		for index, own := range st.spans {
			if end := q.end(index, pending, 1, own.lo+(own.hi-own.lo)*tile/tiles); end > done[index] {
				run(index, span{done[index], end})
				done[index] = end
			}
			if done[index] < own.hi {
				q.leave(index, pending, 1, done[index])
			}
		}
		for _, w := range windows {
			w.slide(pending[w.buffer].touched)
		}
	}
}

// seam returns the iterations of a stage before strip i, or after the last.
func (q *queue) seam(i, index int) span {
	between := span{q.stages[index].lo, q.stages[index].hi}
	if i > 0 {
		between.lo = q.strips[i-1].spans[index].hi
	}
	if i < len(q.strips) {
		between.hi = q.strips[i].spans[index].lo
	}
	return between
}

// seamsAreApart reports whether the seams may run side by side.
func (q *queue) seamsAreApart() bool {
	lower := slices.Repeat([]frontier{clearFrontier}, len(q.addresses))
	for i := range len(q.strips) + 1 {
		for index := range q.stages {
			if own := q.seam(i, index); own.lo < own.hi && q.end(index, lower, -1, -own.lo) != -own.lo {
				return false
			}
		}
		for index := range q.stages {
			if own := q.seam(i, index); own.lo < own.hi {
				q.leave(index, lower, -1, -own.hi)
			}
		}
	}
	return true
}
