package datafile

import (
	"math"
	"slices"
	"sync"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/array/cores"
)

// Limits returns the least and the greatest number of an integer type.
func Limits(elem array.Elem) (bottom, top float64) {
	count := math.Ldexp(1, 8*elem.Size())
	if elem.IsUnsigned() {
		return 0, count - 1
	}
	return -count / 2, count/2 - 1
}

// Extremes returns the least and the greatest among 0 and the finite numbers of a real array.
func Extremes(a *array.Array) (low, high float64) {
	var mutex sync.Mutex
	data, size := array.Read[uint8](a), a.Elem().Size()
	cores.Spans(a.Len(), size, func(start, end int) {
		spanLow, spanHigh := extremesOf[a.Elem()](data[start*size : end*size])
		mutex.Lock()
		defer mutex.Unlock()
		low, high = min(low, spanLow), max(high, spanHigh)
	})
	return low, high
}

var extremesOf = [...]func(data []byte) (low, high float64){
	array.Int8: extremes[int8], array.Uint8: extremes[uint8], array.Int16: extremes[int16], array.Uint16: extremes[uint16],
	array.Int32: extremes[int32], array.Uint32: extremes[uint32], array.Int64: extremes[int64], array.Uint64: extremes[uint64],
	array.Float32: extremesOfSingles, array.Float64: extremes[float64],
}

func extremesOfSingles(data []byte) (low, high float64) {
	var lanes [vectorUnit]float32
	low, high = extremes[float32](data[4*narrowExtremes(As[float32](data), &lanes):])
	return min(low, float64(slices.Min(lanes[:]))), max(high, float64(slices.Max(lanes[:])))
}

func extremes[T array.Real](data []byte) (_, _ float64) {
	var low, high T
	for _, x := range As[T](data) {
		if x > high && float64(x) <= math.MaxFloat64 {
			high = x
		} else if x < low && float64(x) >= -math.MaxFloat64 {
			low = x
		}
	}
	return float64(low), float64(high)
}
