package order

import (
	"cmp"
	"context"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/array/cores"
	"github.com/blazar-lang/blazar/internal/array/datafile"
)

// Lines is an array seen as lines of some length, whose elements are Step apart.
type Lines struct{ Length, Step int }

// LinesOf returns those along a dimension.
func LinesOf(x *array.Array, dimension int) Lines {
	l := Lines{x.Extent(dimension), 1}
	for d := dimension + 1; d < len(x.Shape()); d++ {
		l.Step *= x.Extent(d)
	}
	return l
}

const (
	// longLine is the length from which all cores share one line.
	longLine = 1 << 15
	// blockSize is about how many elements of shorter lines a thread takes at a time.
	blockSize = 1 << 14
	// neighbours is the fewest lines that are copied together, so that each piece of memory is read once.
	neighbours = 16
	// mostGathered bounds the elements of those copies, unless one line has more.
	mostGathered = 1 << 22
)

// blockWork makes lines of results from as many lines of words. Both lie one after the other. The buffer is the
// thread's own, for room.
type blockWork[W word, R array.Real, K key] func(results []R, words []W, buffer *[]K) error

// eachBlock does work for all lines of an array. The lines of results have the same step.
func eachBlock[W word, R array.Real, K key](ctx context.Context, l Lines, results []R, source []W, work blockWork[W, R, K]) error {
	if len(source) == 0 || len(results) == 0 {
		return nil
	}
	if l.Step == 1 && len(source) <= blockSize {
		return cmp.Or(work(results, source, new([]K)), ctx.Err())
	}
	lines := len(source) / l.Length
	width, sideBySide, together := len(results)/lines, l.Step, max(blockSize/l.Length, 1)
	if l.Step == 1 {
		sideBySide = lines
	} else {
		together = max(min(max(together&^(neighbours-1), neighbours), mostGathered/l.Length), 1)
	}
	blocksInPlane, planesTogether := (sideBySide+together-1)/together, max(together/sideBySide, 1)
	planes := lines / sideBySide
	type scratch struct {
		words   []W
		results []R
		keys    []K
	}
	do := func(s *scratch, block int) error {
		plane, offset := block/blocksInPlane*planesTogether, block%blocksInPlane*together
		count, planesHere := min(together, sideBySide-offset), min(planesTogether, planes-plane)
		if l.Step == 1 {
			return cmp.Or(work(results[offset*width:][:count*width], source[offset*l.Length:][:count*l.Length], &s.keys), ctx.Err())
		}
		words, err := room(&s.words, planesHere*count*l.Length)
		if err != nil {
			return err
		}
		made, err := room(&s.results, planesHere*count*width)
		if err != nil {
			return err
		}
		for p := range planesHere {
			transpose(words[p*count*l.Length:], l.Length, source[(plane+p)*l.Length*l.Step+offset:], l.Step, l.Length, count)
		}
		err = work(made, words, &s.keys)
		for p := range planesHere {
			transpose(results[(plane+p)*width*l.Step+offset:], l.Step, made[p*count*width:], width, count, width)
		}
		return cmp.Or(err, ctx.Err())
	}
	return cores.EachWith((planes+planesTogether-1)/planesTogether*blocksInPlane, do)
}

// room gives a buffer a length, and returns it with arbitrary contents, unless the allocator refuses.
func room[T array.Real](buffer *[]T, length int) ([]T, error) {
	if cap(*buffer) < length {
		storage, err := array.AllocateUninitialised(length * sizeOf[T]())
		if err != nil {
			return nil, err
		}
		*buffer = datafile.As[T](storage.Acquire(array.ForOverwrite))
	}
	return (*buffer)[:length], nil
}
