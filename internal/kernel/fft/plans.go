package fft

import (
	"math"
	"math/cmplx"
	"slices"

	lru "github.com/hashicorp/golang-lru/v2"
	"gonum.org/v1/gonum/dsp/fourier"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/kernel"
)

// direction is the sign of the exponent, negated.
type direction int

const (
	forward direction = 1
	inverse direction = -1
)

// What running code asks for.
const (
	planQuestion = iota // how to transform a tile
	pairQuestion        // the same for pairs of real rows
	foldQuestion        // how to fold one long line
)

// An answer is a buffer of ints and one of complex factors. The ints start with a header of lengths and offsets.
const (
	intCount = iota
	factorCount
	ownFields
	headerLength = foldFilter + 1
)

// The header of a plan. The position of each result in the tile follows it.
const (
	planPoints  = ownFields + iota
	planColumns // for pairs of real rows: see addColumns
	planSteps
	planStepCount
)

// The header of a fold. Its factors start with those for each row and lane.
const (
	foldHeight = ownFields + iota
	foldWidth
	foldCoarse // the factors for each tile and row
	foldChirp
	foldFilter
)

const (
	// The cache has at most keptAnswers, and beyond the few that one transform uses at most keptBytes.
	keptAnswers, answersInUse = 256, 6
	keptBytes                 = 16 << 20
	// These are about the memory that planning takes for each element of a line, directly or by convolution.
	directBytes, convolutionBytes = 64, 512
)

// Plans works out the tables for the code of a Library, and keeps the latest. It is safe for concurrent use.
type Plans struct {
	machine kernel.Machine
	part    array.Elem
	answers *lru.Cache[[4]int, []*array.Storage]
}

// NewPlans returns the plans for libraries with the given Machine and Part.
func NewPlans(machine kernel.Machine, part array.Elem) *Plans {
	answers, _ := lru.New[[4]int, []*array.Storage](keptAnswers) // fails only for a capacity below 1
	return &Plans{machine, part, answers}
}

// Answer returns the buffers for the arguments of Library.Ask, or an error if there is no memory for them.
func (p *Plans) Answer(args ...int) ([]*array.Storage, error) {
	if known, ok := p.answers.Get([4]int(args)); ok {
		return known, nil
	}
	question, length, channels, way := args[0], max(args[1], 0), args[2], direction(args[3])
	w := planner{Machine: p.machine, pointBytes: 2 * p.machine.Lanes * p.part.Size(), ints: make([]int32, headerLength)}
	var err error
	if question == foldQuestion {
		err = w.fold(length, way)
	} else {
		err = w.plan(length, channels, way, question == pairQuestion)
	}
	if err != nil {
		return nil, err
	}
	w.ints[intCount], w.ints[factorCount] = int32(len(w.ints)), int32(len(w.factors)/2)
	ints, err := array.New(array.Int32, len(w.ints))
	if err != nil {
		return nil, err
	}
	factors, err := array.New(p.part, len(w.factors))
	if err != nil {
		return nil, err
	}
	copy(array.Overwrite[int32](ints), w.ints)
	factors.SetReals(0, w.factors)
	answer := []*array.Storage{ints.Storage(), factors.Storage()}
	p.answers.Add([4]int(args), answer)
	p.trim()
	return answer, nil
}

func (p *Plans) trim() {
	bytes, answers := 0, p.answers.Values()
	for older, answer := range slices.Backward(answers) {
		if bytes += answer[0].Size() + answer[1].Size(); bytes > keptBytes && len(answers)-older > answersInUse {
			p.answers.RemoveOldest()
		}
	}
}

// planner writes one answer. Factors are computed in float64, each from its own angle.
type planner struct {
	kernel.Machine
	pointBytes int
	ints       []int32
	factors    []float64

	// channels is the number of interleaved lines in a tile. To the steps they are just longer spans.
	channels int
	steps    []int32
}

// root returns e to the power -2πik/n. It is exact on the axes, and equally accurate in every quadrant.
func root(k, n int) complex128 {
	k = (k%n + n) % n
	quarters := (8*k + n) / (2 * n)
	sin, cos := math.Sincos(math.Pi / 2 * float64(4*k-quarters*n) / float64(n))
	return complex(cos, -sin) * [4]complex128{1, -1i, -1, 1i}[quarters%4]
}

// addFactors appends so many factors and returns the offset of the first.
func (w *planner) addFactors(count int, factor func(i int) complex128) int {
	for i := range count {
		z := factor(i)
		w.factors = append(w.factors, real(z), imag(z))
	}
	return len(w.factors)/2 - count
}

// addPoints appends, for each channel of so many points, that channel of another point. It returns the offset of the first.
func (w *planner) addPoints(count int, point func(j int) int) int {
	for e := range count * w.channels {
		w.ints = append(w.ints, int32(point(e/w.channels)*w.channels+e%w.channels))
	}
	return len(w.ints) - count*w.channels
}

func (w *planner) addStep(kind, first, groups, span, factors, table int) {
	for _, field := range [stepLength]int{kind, first * w.channels, groups, span * w.channels, factors, table} {
		w.steps = append(w.steps, int32(field))
	}
}

// radices splits n for the steps, in their order. It reports false if a prime factor is too large.
func radices(n int) (list []int, ok bool) {
	for prime := 3; prime <= maxRadix; prime += 2 {
		for ; n%prime == 0; n /= prime {
			list = append(list, prime)
		}
	}
	var eights int
	for ; n%8 == 0 && n != 16; n /= 8 {
		eights++
	}
	powers, ok := map[int][]int{1: {}, 2: {2}, 4: {4}, 16: {4, 4}}[n]
	// The first steps wait for the far cache, so they had better have much to compute. The last is the leaves.
	return slices.Concat(list, slices.Repeat([]int{8}, max(eights-1, 0)), powers, slices.Repeat([]int{8}, min(eights, 1))), ok
}

// position returns where steps with some radices leave the frequency k of n.
func position(k, n int, radices []int) int {
	at := 0
	for _, radix := range radices {
		n /= radix
		at, k = at+k%radix*n, k/radix
	}
	return at
}

func (w *planner) plan(n, channels int, way direction, inPairs bool) error {
	w.channels = channels
	list, direct := radices(max(n, 1))
	points, bytes := n*channels, convolutionBytes
	if direct {
		bytes = directBytes
	}
	if err := array.Reserve(points * bytes); err != nil {
		return err
	}
	// The inverse is the forward transform read backwards.
	frequency := func(k int) int { return (n + k*int(way)) % n }
	if direct {
		w.addPoints(n, func(k int) int { return position(frequency(k), n, list) })
		w.addButterflies(0, n, list)
		if len(list) > 0 {
			points += slices.Max(list) // for primeButterflies
		}
	} else {
		w.addPoints(n, frequency)
		points = w.addConvolution(n) * channels
	}
	if inPairs {
		w.addColumns(n, way, points)
		points++
	}
	w.ints[planPoints] = int32(min(points, array.MaxNumbers))
	w.ints[planSteps], w.ints[planStepCount] = int32(len(w.ints)), int32(len(w.steps)/stepLength)
	w.ints = append(w.ints, w.steps...)
	return nil
}

// addColumns appends, for each lane of each tile of a half plane, the offsets in a tile of rows of that column's own
// element and of its opposite: after a forward transform, or before an inverse. A lane without a column gets a spare point.
func (w *planner) addColumns(n int, way direction, spare int) {
	w.ints[planColumns] = int32(len(w.ints))
	add := func(first, count, lanes int) {
		for lane := range lanes {
			points := [2]int{spare, spare}
			if e := first + lane; lane < count {
				points = [2]int{ownSide: e, oppositeSide: (n-e/w.channels)%n*w.channels + e%w.channels}
			}
			for _, point := range points {
				if way == forward && lane < count {
					point = int(w.ints[headerLength+point])
				}
				w.ints = append(w.ints, int32(point*2*w.Lanes))
			}
		}
	}
	together := n / 2 * w.channels
	add(w.channels, together, (together+w.Lanes-1)/w.Lanes*w.Lanes)
	add(0, min(n, 1)*w.channels, w.Lanes)
}

// addButterflies transforms n points. Each part that fits the near cache is finished before the next.
func (w *planner) addButterflies(first, n int, radices []int) {
	type stage struct{ kind, factors, table int }
	stages, size := make([]stage, len(radices)), n
	for i, radix := range radices {
		stages[i].kind = radix
		stages[i].factors = w.addFactors(size/radix*w.channels*(radix-1), func(at int) complex128 {
			return root(at/(radix-1)/w.channels*(at%(radix-1)+1), size)
		})
		if size == leafRadix && w.channels == 1 {
			stages[i].kind = leafKind
		} else if side := radix/2 + 1; !slices.Contains(writtenOut, radix) {
			stages[i].table = w.addFactors(side*side, func(at int) complex128 { return root(at/side*(at%side), radix) })
		}
		size /= radix
	}
	var descend func(level, first, groups, size int)
	descend = func(level, first, groups, size int) {
		if level == len(stages) {
			return
		}
		radix, span := radices[level], size/radices[level]
		w.addStep(stages[level].kind, first, groups, span, stages[level].factors, stages[level].table)
		if size*w.channels*w.pointBytes <= w.NearCache/2 {
			descend(level+1, first, groups*radix, span)
			return
		}
		for q := range radix {
			descend(level+1, first+q*span, 1, span)
		}
	}
	descend(0, first, 1, n)
}

// bluestein makes a transform a circular convolution of a convenient size, through 2jk = j² + k² - (k-j)²:
// multiply by the chirp, convolve with the filter, and multiply by the chirp again.
type bluestein struct {
	chirp []complex128
	// filter is a spectrum, already divided by its length. It is symmetric, so it serves both directions.
	filter []complex128
}

func newBluestein(n int, way direction) bluestein {
	size := math.MaxInt
	for _, candidate := range []int{8, 3 * 8, 5 * 8} {
		for candidate < 2*n-1 {
			candidate *= 2
		}
		size = min(size, candidate)
	}
	b := bluestein{make([]complex128, n), make([]complex128, size)}
	for k := range b.chirp {
		b.chirp[k] = root(int(way)*k*k, 2*n)
		b.filter[k] = cmplx.Conj(b.chirp[k]) / complex(float64(size), 0)
		b.filter[(size-k)%size] = b.filter[k]
	}
	fourier.NewCmplxFFT(size).Coefficients(b.filter, b.filter)
	return b
}

// addConvolution transforms n points in their own order, and returns how many the tile must have for that.
func (w *planner) addConvolution(n int) int {
	b := newBluestein(n, forward)
	size := len(b.filter)
	list, _ := radices(size)
	remap := func(first int, factors []complex128, from func(j int) int) {
		offset := w.addFactors(len(factors)*w.channels, func(e int) complex128 { return factors[e/w.channels] })
		w.addStep(remapKind, first, 1, len(factors), offset, w.addPoints(len(factors), from))
	}
	remap(0, append(b.chirp, make([]complex128, size-n)...), func(j int) int { return min(j, n-1) })
	w.addButterflies(0, size, list)
	remap(size, b.filter, func(k int) int { return position(k, size, list) })
	w.addButterflies(size, size, list)
	remap(0, b.chirp, func(j int) int { return size + position((size-j)%size, size, list) })
	return 2 * size
}

// height returns the divisor of n that folds it best: near its square root, and filling the lanes both ways.
func (w *planner) height(n int) int {
	best, least := 1, math.Inf(1)
	waste := func(width int) float64 { return float64((width+w.Lanes-1)/w.Lanes*w.Lanes) / float64(width) }
	for height := 1; height*height <= n; height++ {
		if n%height != 0 {
			continue
		}
		// Of two folds that fill the lanes alike, the squarer has the smaller tiles.
		const squareness = 0.01
		if cost := waste(height) + waste(n/height) - squareness*math.Log2(float64(height)); cost < least {
			best, least = height, cost
		}
	}
	return best
}

func (w *planner) fold(n int, way direction) error {
	const fewestRows = 4
	size, height := n, w.height(n)
	var b bluestein
	if n >= minFolded && height < fewestRows {
		if err := array.Reserve(n * convolutionBytes); err != nil {
			return err
		}
		b = newBluestein(n, way)
		size, height = len(b.filter), w.height(len(b.filter))
	}
	width := size / height
	power := func(k int) complex128 { return root(int(way)*k, max(size, 1)) }
	w.ints[foldHeight], w.ints[foldWidth] = int32(height), int32(width)
	w.addFactors(height*w.Lanes, func(at int) complex128 { return power(at / w.Lanes * (at % w.Lanes)) })
	w.ints[foldCoarse] = int32(w.addFactors((width+w.Lanes-1)/w.Lanes*height, func(at int) complex128 { return power(at / height * w.Lanes * (at % height)) }))
	w.ints[foldChirp] = int32(w.addFactors(len(b.chirp), func(j int) complex128 { return b.chirp[j] }))
	w.ints[foldFilter] = int32(w.addFactors(len(b.filter), func(k int) complex128 { return b.filter[k] }))
	return nil
}
