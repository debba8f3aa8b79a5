package order

import (
	"math"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/array/cores"
	"github.com/blazar-lang/blazar/internal/array/datafile"
)

// word holds the bits of an element.
type word interface {
	int8 | uint8 | int16 | uint16 | int32 | int64
}

// keying turns one type of element into keys and back. A narrow integer is its own key.
type keying[W word, K key] struct {
	elem               array.Elem
	encoding, decoding recoding
	// greatest is the key of infinity, or of the greatest integer. NaNs have those beyond it.
	greatest K
}

func keyingOf[W word, K key](elem array.Elem) *keying[W, K] {
	k, magnitude := &keying[W, K]{elem: elem, greatest: greatestKey[K]()}, int64(greatestKey[K]())
	switch {
	case elem.IsFloat():
		// Taking away how many NaNs have each sign wraps the negative ones round to the end.
		nans := int64(1<<52 - 1)
		if elem == array.Float32 {
			nans = 1<<23 - 1
		}
		k.encoding, k.decoding, k.greatest = recoding{0, magnitude, -nans}, recoding{nans, magnitude, 0}, k.greatest-K(2*nans)
	case elem.IsUnsigned() && !k.isNarrow():
		k.encoding.before, k.decoding.before = ^magnitude, ^magnitude
	}
	return k
}

func (*keying[W, K]) isNarrow() bool { return sizeOf[W]() < sizeOf[K]() }

func (k *keying[W, K]) encode(keys []K, words []W) {
	inSpans(len(words), func(start, end int) {
		if !k.isNarrow() {
			recode(keys[start:], datafile.As[K](words[start:end]), k.encoding)
			return
		}
		for i, w := range words[start:end] {
			keys[start+i] = K(w)
		}
	})
}

func (k *keying[W, K]) decode(words []W, keys []K) {
	inSpans(len(keys), func(start, end int) {
		if !k.isNarrow() {
			recode(datafile.As[K](words[start:]), keys[start:end], k.decoding)
			return
		}
		for i, key := range keys[start:end] {
			words[start+i] = W(key)
		}
	})
}

// inSpans shares a light pass over keys among the cores, if they are many.
func inSpans(count int, work func(start, end int)) {
	const weight = 8
	cores.Spans(count, weight, work)
}

// tied returns a key that is the same for all NaNs, and for the two zeros.
func (k *keying[W, K]) tied(w W) K {
	x := K(w)
	if x&K(k.encoding.magnitude) == 0 && k.encoding.magnitude != 0 {
		x = 0
	}
	return min(recoded(x, k.encoding), k.greatest+K(k.encoding.magnitude&1))
}

// number returns the element that a key stands for.
func (k *keying[W, K]) number(key K) float64 {
	switch w := recoded(key, k.decoding); k.elem {
	case array.Float32:
		return float64(math.Float32frombits(uint32(w)))
	case array.Float64:
		return math.Float64frombits(uint64(w))
	case array.Uint32:
		return float64(uint32(w))
	case array.Uint64:
		return float64(uint64(w))
	default:
		return float64(w)
	}
}
