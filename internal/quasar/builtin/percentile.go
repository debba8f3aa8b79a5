package builtin

import (
	"errors"
	"math"
	"math/bits"
	"slices"

	"github.com/blazar-lang/blazar/internal/array"
)

// percentiles replaces each line of an array by its percentiles, interpolated linearly.
func percentiles(c call) ([][]float64, error) {
	x, l := c.array(0), lines{c.integer(2), c.integer(3)}
	percentages, err := floatsOf(c.array(1))
	switch {
	case err != nil:
		return nil, err
	case l.length < 1 || l.step < 0 || x.Len() > 0 && (l.step == 0 || x.Len()%(l.length*l.step) != 0):
		return nil, errors.New("the array is empty")
	case slices.ContainsFunc(percentages, func(p float64) bool { return !(p >= 0 && p <= 100) }):
		return nil, errors.New("a percentile must be from 0 to 100")
	}
	results, err := array.New(array.Float64, x.Len()/l.length, len(percentages))
	if err != nil {
		return nil, err
	}
	selectors := [...]func(call, lines, []float64, []float64) error{selectLines[uint8], selectLines[uint16], selectLines[uint32], selectLines[uint64]}
	elements := array.Overwrite[float64](results)
	return [][]float64{elements}, selectors[bits.TrailingZeros(uint(x.Elem().Size()))](c, l, percentages, elements)
}

func selectLines[W word](c call, l lines, percentages, results []float64) error {
	x := c.array(0)
	source, k := array.Read[W](x), keyingOf[W](x.Elem())
	keys, err := workspace[W](l.length * min(l.step, linesAtOnce))
	if err != nil {
		return err
	}
	var ranks []int
	for _, p := range percentages {
		place := p / 100 * float64(l.length-1)
		ranks = append(ranks, int(place), int(math.Ceil(place)))
	}
	slices.Sort(ranks)
	ranks = slices.Compact(ranks)
	return l.eachBlock(c, x.Len(), func(first, count int) {
		gather(l, keys, source[first:], count)
		k.encode(keys[:count*l.length])
		target := results[first/(l.length*l.step)*len(percentages)*l.step+first%l.step:]
		for n := range count {
			line := keys[n*l.length:][:l.length]
			missing := k.infinity != 0 && slices.Contains(line, ^W(0))
			settle(line, 0, ranks, 2*bits.Len(uint(l.length)))
			for i, p := range percentages {
				if target[i*l.step+n] = k.interpolate(line, p/100*float64(l.length-1)); missing {
					target[i*l.step+n] = math.NaN()
				}
			}
		}
	})
}

func (k keying[W]) interpolate(keys []W, place float64) float64 {
	low, high := k.number(keys[int(place)]), k.number(keys[int(math.Ceil(place))])
	if low == high {
		return low
	}
	t := place - math.Floor(place)
	return low*(1-t) + high*t
}

// settle puts the keys of some ascending ranks, counted from offset, where a sort would. It is a quickselect
// that sorts once it has had so many rounds, which bounds its time on any input.
func settle[W word](keys []W, offset int, ranks []int, rounds int) {
	const shortest = 6
	for ; len(ranks) > 0; rounds-- {
		n := len(keys)
		if n <= shortest || rounds == 0 {
			slices.Sort(keys)
			return
		}
		pivot := pivotFor(keys, ranks[len(ranks)/2]-offset)
		left := partition(keys, pivot)
		leftRanks, _ := slices.BinarySearch(ranks, offset+left)
		if left == 0 { // the pivot is the least key, so its copies can be put in place
			if pivot+1 == 0 {
				return
			}
			left = partition(keys, pivot+1)
			leftRanks, _ = slices.BinarySearch(ranks, offset+left)
		} else {
			settle(keys[:left], offset, ranks[:leftRanks], rounds-1)
		}
		keys, offset, ranks = keys[left:], offset+left, ranks[leftRanks:]
	}
}

// pivotFor returns a key that probably leaves a rank in the smaller part.
func pivotFor[W word](keys []W, rank int) W {
	const samples = 63
	n := len(keys)
	if n < 64*samples {
		a, b, c := keys[n/4], keys[n/2], keys[n-1-n/4]
		return max(min(a, b), min(max(a, b), c))
	}
	var sample [samples]W
	for i := range sample {
		sample[i] = keys[uint64(uint32(i+1)*0x9e3779b9)*uint64(n)>>32] // scattered by the golden ratio
	}
	slices.Sort(sample[:])
	at := rank * samples / n
	return sample[at+max(min(samples/2-at, 3), -3)]
}

// partition moves the keys below the pivot to the front, and counts them. It has no branch to mispredict.
func partition[W word](keys []W, pivot W) (below int) {
	for i, key := range keys {
		keys[i], keys[below] = keys[below], key
		step := 0
		if key < pivot {
			step = 1
		}
		below += step
	}
	return below
}
