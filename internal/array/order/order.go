// Package order sorts the lines of an array and finds their percentiles, on all cores.
//
// Elements become signed keys of 32 or 64 bits, so one algorithm serves every type. A quicksort without branches cuts
// lines into runs of a few hundred keys, and a sorting network takes as many runs at once as a vector has lanes.
// Percentiles cut only where a wanted rank is. The vectors are AVX2's; other processors take the same steps in plain Go.
//
// Sorting works inside its result. A thread copies the lines that it is at if their elements lie apart, and so do
// percentiles; indices need eight bytes for each element of those lines.
package order

import (
	"context"
	"math"
	"math/bits"
	"slices"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/array/datafile"
)

// typed is the work on one type of element.
type typed interface {
	sort(ctx context.Context, result, x *array.Array, l Lines) error
	index(ctx context.Context, result, x *array.Array, l Lines) error
	interpolate(ctx context.Context, result, x *array.Array, l Lines, places []float64) error
}

func typedFor(elem array.Elem) typed {
	switch elem {
	case array.Int8:
		return keyingOf[int8, int32](elem)
	case array.Uint8:
		return keyingOf[uint8, int32](elem)
	case array.Int16:
		return keyingOf[int16, int32](elem)
	case array.Uint16:
		return keyingOf[uint16, int32](elem)
	case array.Int32, array.Uint32, array.Float32:
		return keyingOf[int32, int32](elem)
	default:
		return keyingOf[int64, int64](elem)
	}
}

// Sorted returns a copy of a real array whose lines ascend, with NaN last.
func Sorted(ctx context.Context, x *array.Array, l Lines) (*array.Array, error) {
	result, _, err := datafile.NewArray(x.Elem(), x.Shape()...)
	if err != nil {
		return nil, err
	}
	return result, typedFor(x.Elem()).sort(ctx, result, x, l)
}

// Indices returns the positions in their lines that Sorted takes its elements from. Equal elements keep their order.
func Indices(ctx context.Context, x *array.Array, l Lines) (*array.Array, error) {
	result, _, err := datafile.NewArray(array.Int32, x.Shape()...)
	if err != nil {
		return nil, err
	}
	return result, typedFor(x.Elem()).index(ctx, result, x, l)
}

// Percentiles returns a real array's elements with each line replaced by its percentiles, which are from 0 to 100 and
// interpolated linearly. Lines are not empty. One that has a NaN gives only NaNs.
func Percentiles(ctx context.Context, x *array.Array, l Lines, percentages []float64) ([]float64, error) {
	result, data, err := datafile.NewArray(array.Float64, x.Len()/l.Length, len(percentages))
	if err != nil {
		return nil, err
	}
	places := make([]float64, len(percentages))
	for i, p := range percentages {
		places[i] = p / 100 * float64(l.Length-1)
	}
	return datafile.As[float64](data), typedFor(x.Elem()).interpolate(ctx, result, x, l, places)
}

// settleLines puts the keys of some ranks in their places, or with nil all, in each of some lines.
func settleLines[K key](ctx context.Context, keys []K, length int, ranks []int) {
	q, s := newQuicksort[K](ctx, len(keys)), newSorter[K]()
	for start := 0; start < len(keys); start += length {
		s.settle(q, keys[start:][:length], ranks)
	}
	s.finish()
	q.threads.Wait()
}

func (k *keying[W, K]) sort(ctx context.Context, result, x *array.Array, l Lines) error {
	return eachBlock(ctx, l, array.Overwrite[W](result), array.Read[W](x), func(sorted, words []W, buffer *[]K) (err error) {
		keys := datafile.As[K](sorted)
		if k.isNarrow() && l.Length >= 1<<(8*sizeOf[W]()) {
			countingSort(sorted, words, l.Length)
			return nil
		} else if k.isNarrow() {
			if keys, err = room(buffer, len(words)); err != nil {
				return err
			}
		}
		k.encode(keys, words)
		settleLines(ctx, keys, l.Length, nil)
		k.decode(sorted, keys)
		return nil
	})
}

// countingSort serves lines that are longer than their type has values.
func countingSort[W word](sorted, words []W, length int) {
	counts := make([]int32, 1<<(8*sizeOf[W]()))
	least := min(W(len(counts)/2), 0)
	for start := 0; start < len(words); start += length {
		clear(counts)
		for _, w := range words[start:][:length] {
			counts[int(w)-int(least)]++
		}
		rest := sorted[start:]
		for value, count := range counts {
			for i := range rest[:count] {
				rest[i] = least + W(value)
			}
			rest = rest[count:]
		}
	}
}

// index sorts keys that end in their element's position, which is stable. If both do not fit in 64 bits, the key's
// last bits spill over into a second sort, of those that are otherwise equal.
func (k *keying[W, K]) index(ctx context.Context, result, x *array.Array, l Lines) error {
	tagBits := uint(bits.Len(uint(l.Length))) & 63
	tag, spill := int64(1)<<tagBits-1, uint(max(8*sizeOf[K]()+int(tagBits)-64, 0))&63
	return eachBlock(ctx, l, array.Overwrite[int32](result), array.Read[W](x), func(indices []int32, words []W, buffer *[]int64) error {
		tagged, err := room(buffer, len(words))
		if err != nil {
			return err
		}
		inSpans(len(words), func(start, end int) {
			for ; start < end; start += l.Length - start%l.Length {
				position := start % l.Length
				k.tag(tagged[start:min(end, start-position+l.Length)], words[start:], position, spill, tagBits)
			}
		})
		settleLines(ctx, tagged, l.Length, nil)
		if spill > 0 {
			q, s := newQuicksort[int64](ctx, len(tagged)), newSorter[int64]()
			for start := 0; start < len(tagged); start += l.Length {
				eachTie(tagged[start:][:l.Length], tagBits, func(tie []int64) {
					for i, t := range tie {
						tie[i] = int64(k.tied(words[start+int(t&tag)]))&(1<<spill-1)<<tagBits | t&tag
					}
					s.settle(q, tie, nil)
				})
			}
			s.finish()
			q.threads.Wait()
		}
		inSpans(len(words), func(start, end int) {
			for i, t := range tagged[start:end] {
				indices[start+i] = int32(t & tag)
			}
		})
		return nil
	})
}

// tag makes the keys of a part of one line, which starts at a position.
func (k *keying[W, K]) tag(tagged []int64, words []W, position int, spill, tagBits uint) {
	for i, w := range words[:len(tagged)] {
		tagged[i] = int64(k.tied(w))>>(spill&63)<<(tagBits&63) | int64(position+i)
	}
}

// eachTie visits the runs of sorted keys that differ only in their last bits.
func eachTie(keys []int64, lastBits uint, visit func(tie []int64)) {
	for start, end := 0, 1; end < len(keys); start, end = end, end+1 {
		for end < len(keys) && (keys[end]^keys[start])>>lastBits == 0 {
			end++
		}
		if end-start > 1 {
			visit(keys[start:end])
		}
	}
}

func (k *keying[W, K]) interpolate(ctx context.Context, result, x *array.Array, l Lines, places []float64) error {
	ranks := []int{}
	for _, place := range places {
		ranks = append(ranks, int(place), int(math.Ceil(place)))
	}
	if k.elem.IsFloat() {
		ranks = append(ranks, l.Length-1) // where a NaN would be
	}
	slices.Sort(ranks)
	ranks = slices.Compact(ranks)
	return eachBlock(ctx, l, array.Overwrite[float64](result), array.Read[W](x), func(results []float64, words []W, buffer *[]K) error {
		keys, err := room(buffer, len(words))
		if err != nil {
			return err
		}
		k.encode(keys, words)
		settleLines(ctx, keys, l.Length, ranks)
		for ; len(keys) > 0; keys, results = keys[l.Length:], results[len(places):] {
			for i, place := range places {
				results[i] = k.between(keys[:l.Length], place)
			}
		}
		return nil
	})
}

// between returns the number at a place among settled keys.
func (k *keying[W, K]) between(keys []K, place float64) float64 {
	rank := int(place)
	low, part := k.number(keys[rank]), place-float64(rank)
	switch {
	case keys[len(keys)-1] > k.greatest:
		return math.NaN()
	case part == 0 || keys[rank+1] == keys[rank]:
		return low
	default:
		return low*(1-part) + k.number(keys[rank+1])*part
	}
}
