package figure

import (
	"fmt"
	"sync"

	"github.com/blazar-lang/blazar/internal/array"
)

// numbers is the inner loops over the elements of a real array, for its own type.
type numbers interface {
	// addAt adds to each sum the element at start plus the offset with the same index.
	addAt(sums []float64, start int, offsets []int)
	// extent returns the range of the drawable elements from start to end, with or without every fourth.
	extent(start, end int, skipFourth bool) Range
	// text spells an element exactly.
	text(at int) string
}

func numbersOf(a *array.Array) numbers {
	return [...]func(*array.Array) numbers{
		array.Int8: typedOf[int8], array.Uint8: typedOf[uint8], array.Int16: typedOf[int16], array.Uint16: typedOf[uint16],
		array.Int32: typedOf[int32], array.Uint32: typedOf[uint32], array.Int64: typedOf[int64], array.Uint64: typedOf[uint64],
		array.Float32: typedOf[float32], array.Float64: typedOf[float64],
	}[a.Elem()](a)
}

// ExtentOf returns the range of the finite elements of a real array from start to end, or +Inf to -Inf if there are none.
func ExtentOf(a *array.Array, start, end int) Range { return extentOf(a, start, end, false) }

func extentOf(a *array.Array, start, end int, skipFourth bool) Range {
	var merging sync.Mutex
	numbers, extent := numbersOf(a), noRange
	inParts(end-start, bytesInPart/4, func(from, to int) {
		part := numbers.extent(start+from, start+to, skipFourth)
		merging.Lock()
		defer merging.Unlock()
		extent = extent.union(part)
	})
	return extent
}

type typed[T array.Real] []T

func typedOf[T array.Real](a *array.Array) numbers { return typed[T](array.Read[T](a)) }

func (t typed[T]) addAt(sums []float64, start int, offsets []int) {
	row, sums := t[start:], sums[:len(offsets)]
	for i, offset := range offsets {
		sums[i] += float64(row[offset])
	}
}

func (t typed[T]) extent(start, end int, skipFourth bool) Range {
	low, high := noRange.Low, noRange.High
	for i, element := range t[start:end] {
		if x := float64(element); (x < low || x > high) && drawable(x) && (!skipFourth || (start+i)%4 != 3) {
			low, high = min(low, x), max(high, x)
		}
	}
	return Range{low, high}
}

func (t typed[T]) text(at int) string { return fmt.Sprint(t[at]) }
