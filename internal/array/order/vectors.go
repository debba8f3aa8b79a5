package order

import "unsafe"

// This file has the four steps that take the time. Each is defined in plain Go, which also finishes what the
// processor's vectors leave over.

// key is a number whose order is that of the element which it stands for.
type key interface{ int32 | int64 }

// vectorSize is the bytes in a vector.
const vectorSize = 32

func sizeOf[T any]() int  { return int(unsafe.Sizeof(*new(T))) }
func lanesOf[K key]() int { return vectorSize / sizeOf[K]() }

// recoding maps the bits of elements to keys, or back. It adds before, inverts the bits of magnitude if that leaves
// a negative number, and adds after.
type recoding struct{ before, magnitude, after int64 }

func recoded[K key](x K, r recoding) K {
	x += K(r.before)
	return x ^ x>>(8*unsafe.Sizeof(x)-1)&K(r.magnitude) + K(r.after)
}

func recode[K key](to, from []K, r recoding) {
	for i := recodeVectors(to[:len(from)], from, r); i < len(from); i++ {
		to[i] = recoded(from[i], r)
	}
}

// gap is a stretch of keys that is being filled from both ends.
type gap struct{ left, right int }

// split stores the keys below a pivot at the left of a gap and the others at its right, and returns what is left of
// the gap. It may write anywhere in that. It reads in order, or backwards, so the keys may be in the gap's way.
func split[K key](to []K, g gap, from []K, pivot K, backwards bool) gap {
	if hasVectors && len(from)%splitUnit == 0 {
		return splitVectors(to, g, from, pivot, backwards)
	}
	for i := range from {
		if backwards {
			i = len(from) - 1 - i
		}
		x, step := from[i], 0
		if to[g.left], to[g.right-1] = x, x; x < pivot {
			step = 1
		}
		g.left, g.right = g.left+step, g.right-1+step
	}
	return g
}

// splitUnit is how many keys the vectors split at a time.
const splitUnit = 32

// four has the places, in bytes, of four vectors.
type four [4]uint16

// sortFours sorts each lane of four vectors, for one four after another.
func sortFours[K key](vectors []K, fours []four) {
	if hasVectors {
		sortFourVectors(vectors, fours)
		return
	}
	for _, f := range fours {
		at := func(i int) []K { return vectors[int(f[i])/sizeOf[K]():][:lanesOf[K]()] }
		first, second, third, fourth := at(0), at(1), at(2), at(3)
		for lane, a := range first {
			b, c, d := second[lane], third[lane], fourth[lane]
			a, b, c, d = min(a, b), max(a, b), min(c, d), max(c, d)
			a, b, c, d = min(a, c), min(b, d), max(a, c), max(b, d)
			first[lane], second[lane], third[lane], fourth[lane] = a, min(b, c), max(b, c), d
		}
	}
}

// transpose copies a matrix whose rows start fromPitch elements apart.
func transpose[T any](to []T, toPitch int, from []T, fromPitch, rows, columns int) {
	doneRows, doneColumns := transposeVectors(to, toPitch, from, fromPitch, rows, columns)
	for i := range rows {
		first := 0
		if i < doneRows {
			first = doneColumns
		}
		for k := first; k < columns; k++ {
			to[k*toPitch+i] = from[i*fromPitch+k]
		}
	}
}
