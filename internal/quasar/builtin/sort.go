package builtin

import (
	"math"
	"math/bits"
	"slices"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/quasar/value"
)

func searchRows() []row {
	return []row{
		{"sort(x: reals, d?: number)", sorting(false), "An ascending copy along dimension d, with NaN last; by default of each row, or of a column."},
		{"argsort(x: reals, d?: number)", sorting(true), "The indices along dimension d that sort takes its elements from, as ints. Equal elements keep their order."},
	}
}

// word holds the bits of an element, or a key: bits whose order as unsigned integers is that of the elements.
type word interface {
	uint8 | uint16 | uint32 | uint64
}

// keying turns the bits of one type of element into keys and back.
type keying[W word] struct {
	sign     W // 0 for an unsigned type
	infinity W // 0 for an integer type
}

func keyingOf[W word](elem array.Elem) (k keying[W]) {
	if !elem.IsUnsigned() {
		k.sign = 1 << (8*elem.Size() - 1)
	}
	if elem.IsFloat() {
		k.infinity = W(map[int]uint64{4: 0xff << 23, 8: 0x7ff << 52}[elem.Size()])
	}
	return k
}

// encode gives every NaN the greatest key.
func (k keying[W]) encode(words []W) {
	if k.infinity == 0 {
		k.decode(words)
		return
	}
	top := bits.TrailingZeros64(uint64(k.sign)) & 63
	for i, w := range words {
		key := w ^ (-(w >> top) | k.sign)
		if w&^k.sign > k.infinity {
			key = ^W(0)
		}
		words[i] = key
	}
}

func (k keying[W]) decode(keys []W) {
	top, floats := bits.TrailingZeros64(uint64(k.sign))&63, -min(k.infinity, 1)
	for i, key := range keys {
		keys[i] = key ^ ((key>>top-1)&floats | k.sign)
	}
}

// number returns the element that a key stands for.
func (k keying[W]) number(key W) float64 {
	decoded := [1]W{key}
	k.decode(decoded[:])
	switch w := uint64(decoded[0]); {
	case k.infinity != 0 && uint64(k.sign) == 1<<31:
		return float64(math.Float32frombits(uint32(w)))
	case k.infinity != 0:
		return math.Float64frombits(w)
	case k.sign != 0:
		return float64(int64(uint64(key) - uint64(k.sign)))
	default:
		return float64(w)
	}
}

// lines is an array seen as lines of some length, whose elements are step apart.
type lines struct{ length, step int }

// linesAtOnce is how many neighbouring lines are copied together, so that each piece of memory is read once.
const linesAtOnce = 16

// eachBlock calls visit for groups of neighbouring lines in an array of so many elements, until the run is cancelled.
func (l lines) eachBlock(c call, elements int, visit func(first, count int)) error {
	for plane := 0; plane < elements; plane += l.length * l.step {
		for offset := 0; offset < l.step; offset += linesAtOnce {
			if err := c.Context().Err(); err != nil {
				return err
			}
			visit(plane+offset, min(linesAtOnce, l.step-offset))
		}
	}
	return nil
}

// gather copies count lines one after the other into a buffer.
func gather[T any](l lines, buffer, source []T, count int) {
	if l.step == 1 {
		copy(buffer[:l.length], source)
		return
	}
	for i := range l.length {
		for k, x := range source[i*l.step:][:count] {
			buffer[k*l.length+i] = x
		}
	}
}

// spread undoes gather.
func spread[T any](l lines, buffer, target []T, count int) {
	if l.step == 1 {
		copy(target, buffer[:l.length])
		return
	}
	for i := range l.length {
		for k := range count {
			target[i*l.step+k] = buffer[k*l.length+i]
		}
	}
}

// workspace returns room for so many words, or the allocator's refusal.
func workspace[W word | int32](count int) ([]W, error) {
	if err := array.Reserve(8 * count); err != nil {
		return nil, err
	}
	return make([]W, count), nil
}

func sorting(indices bool) func(call) (value.Value, error) {
	return func(c call) (value.Value, error) {
		x, d := c.array(0), 1
		if c.has(1) {
			d = c.integer(1)
		} else if len(x.Shape()) == 2 && x.Extent(1) == 1 {
			d = 0
		}
		if d < 0 {
			return c.fail("dimensions count from 0, so there is no dimension %d", d)
		}
		l, elem := lines{x.Extent(d), 1}, x.Elem()
		for _, extent := range x.Shape()[min(d+1, len(x.Shape())):] {
			l.step *= extent
		}
		if indices {
			elem = array.Int32
		}
		result, err := array.New(elem, x.Shape()...)
		if err == nil {
			sorters := [...]func(call, lines, *array.Array, bool) error{sortLines[uint8], sortLines[uint16], sortLines[uint32], sortLines[uint64]}
			err = sorters[bits.TrailingZeros(uint(x.Elem().Size()))](c, l, result, indices)
		}
		return arrayResult(result, err)
	}
}

func sortLines[W word](c call, l lines, result *array.Array, indices bool) error {
	x, room := c.array(0), l.length*(min(l.step, linesAtOnce)+1)
	source, k := array.Read[W](x), keyingOf[W](x.Elem())
	keys, err := workspace[W](room)
	var order []int32
	if err == nil && indices {
		order, err = workspace[int32](room)
	}
	if err != nil {
		return err
	}
	spare := room - l.length
	return l.eachBlock(c, x.Len(), func(first, count int) {
		gather(l, keys, source[first:], count)
		block := keys[:count*l.length]
		k.encode(block)
		for start := 0; start < len(block); start += l.length {
			line := sequence[W]{keys: keys[start:][:l.length]}
			scratch := sequence[W]{keys: keys[spare:]}
			if indices {
				line.order, scratch.order = order[start:][:l.length], order[spare:]
				line.number(k)
			}
			line.sort(scratch)
		}
		if indices {
			spread(l, order, array.Write[int32](result)[first:], count)
		} else {
			k.decode(block)
			spread(l, keys, array.Write[W](result)[first:], count)
		}
	})
}

// sequence is keys and, unless order is nil, where each came from.
type sequence[W word] struct {
	keys  []W
	order []int32
}

// number fills in the order, and makes the two zeros of a float type equal.
func (s sequence[W]) number(k keying[W]) {
	for i, key := range s.keys {
		if s.order[i] = int32(i); k.infinity != 0 && key == k.sign-1 {
			s.keys[i] = k.sign
		}
	}
}

// shortestForRadix is the length from which counting digits beats comparing.
const shortestForRadix = 48

// sort is a stable radix sort from the lowest byte up, which skips the bytes that all keys share.
func (s sequence[W]) sort(scratch sequence[W]) {
	if len(s.keys) < shortestForRadix {
		s.insertionSort()
		return
	}
	var differing W
	for _, key := range s.keys {
		differing |= key ^ s.keys[0]
	}
	from, to := s, scratch
	for shift := bits.TrailingZeros64(uint64(differing)); shift < bits.Len64(uint64(differing)); shift += 8 {
		from.distribute(to, shift&63)
		from, to = to, from
	}
	if &from.keys[0] != &s.keys[0] {
		copy(s.keys, from.keys)
		copy(s.order, from.order)
	}
}

func (s sequence[W]) distribute(to sequence[W], shift int) {
	var next [256]int32
	for _, key := range s.keys {
		next[uint8(key>>shift)]++
	}
	var total int32
	for digit, count := range &next {
		next[digit], total = total, total+count
	}
	for i, key := range s.keys {
		place := next[uint8(key>>shift)]
		next[uint8(key>>shift)] = place + 1
		if to.keys[place] = key; s.order != nil {
			to.order[place] = s.order[i]
		}
	}
}

func (s sequence[W]) insertionSort() {
	if s.order == nil {
		slices.Sort(s.keys)
		return
	}
	for i, key := range s.keys {
		j := i
		for ; j > 0 && s.keys[j-1] > key; j-- {
			s.keys[j], s.order[j] = s.keys[j-1], s.order[j-1]
		}
		s.keys[j], s.order[j] = key, int32(i)
	}
}
