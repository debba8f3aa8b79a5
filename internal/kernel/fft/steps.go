package fft

import (
	"math"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/kernel"
)

// A step of a plan is these ints. Most steps are butterflies, decimating in frequency and in place: in each
// of some groups of radix*span points, each of the first span points and those a multiple of span further
// on are transformed, and all but the first multiplied by the next radix-1 factors.
const (
	stepKind = iota // a radix or one of the kinds below
	stepFirst
	stepGroups
	stepSpan
	stepFactors
	stepTable // for a radix that has no code of its own, the factors that are its roots of unity
	stepLength
)

const (
	// leafKind is butterflies of leafRadix neighbouring points, whose factors are all 1.
	leafKind  = 0
	leafRadix = 8
	// remapKind sets span points to those that the ints at table name, each times a factor.
	remapKind = 1
	// maxRadix is the largest prime for which a butterfly, in quadratic time, beats Bluestein's convolution.
	maxRadix = 61
)

// writtenOut lists the radices that have code of their own, the commonest first.
var writtenOut = []int{8, 4, 5, 3, 2, 7}

// step emits one step of a plan.
type step struct {
	tile
	kind, first, groups, span, factors, table *ir.Value
}

func (t tile) runSteps() {
	t.Each(t.field(planStepCount), ir.Serial, func(i *ir.Value) {
		field := func(name int) *ir.Value {
			return t.int(t.AddInt(t.Add(t.field(planSteps), t.MulInt(i, stepLength)), name))
		}
		// Knowing that a count times the size of a point cannot wrap makes addresses cheaper.
		count := func(name int) *ir.Value {
			return t.Min(field(name), t.Int(array.MaxNumbers/(2*t.library.Machine.Lanes)))
		}
		s := step{t, field(stepKind), field(stepFirst), count(stepGroups), count(stepSpan), field(stepFactors), field(stepTable)}
		t.Scope(nil, func(done *ir.Value) []*ir.Value {
			on := func(kind int, run func()) { t.When(t.Eq(s.kind, t.Int(kind)), func() { run(); t.Break(done) }) }
			on(leafKind, s.leaves)
			for _, radix := range writtenOut {
				on(radix, func() { s.butterflies(radix) })
			}
			on(remapKind, s.remap)
			s.primeButterflies()
			return nil
		})
	})
}

func (s step) eachLane(body func(lane *ir.Value)) {
	s.Each(s.Int(s.library.Machine.Lanes), ir.Parallel, body)
}

// eachButterfly gives body the points of a butterfly, and an offset from which the factor of the q-th lies q further on.
func (s step) eachButterfly(radix *ir.Value, body func(point func(q *ir.Value) *ir.Value, factors *ir.Value)) {
	s.Each(s.groups, ir.Serial, func(group *ir.Value) {
		first := s.Add(s.first, s.Mul(group, s.Mul(radix, s.span)))
		s.Each(s.span, ir.Serial, func(j *ir.Value) {
			body(func(q *ir.Value) *ir.Value { return s.Add(s.Add(first, s.Mul(s.span, q)), j) },
				s.AddInt(s.Add(s.factors, s.Mul(j, s.AddInt(radix, -1))), -1))
		})
	})
}

func (s step) butterflies(radix int) {
	s.eachButterfly(s.Int(radix), func(point func(q *ir.Value) *ir.Value, factors *ir.Value) {
		s.butterfly(radix, func(q int) *ir.Value { return point(s.Int(q)) }, func(q int, z kernel.Complex) kernel.Complex {
			if q == 0 {
				return z
			}
			return z.Times(s.Builder, s.factor(s.AddInt(factors, q)))
		})
	})
}

func (s step) leaves() {
	s.Each(s.Min(s.groups, s.Int(int(s.groups.Range.Max/leafRadix))), ir.Serial, func(group *ir.Value) {
		point := func(q int) *ir.Value { return s.AddInt(s.Add(s.first, s.MulInt(group, leafRadix)), q) }
		s.butterfly(leafRadix, point, func(_ int, z kernel.Complex) kernel.Complex { return z })
	})
}

func (s step) butterfly(radix int, point func(q int) *ir.Value, finish func(q int, z kernel.Complex) kernel.Complex) {
	s.eachLane(func(lane *ir.Value) {
		x := make([]kernel.Complex, radix)
		for q := range x {
			x[q] = s.get(point(q), lane)
		}
		s.dft(x, func(q int, z kernel.Complex) { s.put(point(q), lane, finish(q, z)) })
	})
}

// dft emits the transform of a few numbers. It gives up each result as soon as it can, to free its registers.
func (s step) dft(x []kernel.Complex, yield func(k int, z kernel.Complex)) {
	n := len(x)
	if n%2 == 1 {
		s.oddDFT(x, yield)
		return
	}
	sums, differences := make([]kernel.Complex, n/2), make([]kernel.Complex, n/2)
	for j := range sums {
		sums[j], differences[j] = x[j].Plus(s.Builder, x[j+n/2]), s.turnedDifference(x[j], x[j+n/2], 8*j/n)
	}
	s.dft(sums, func(k int, z kernel.Complex) { yield(2*k, z) })
	s.dft(differences, func(k int, z kernel.Complex) { yield(2*k+1, z) })
}

// turnedDifference returns x - y turned clockwise by up to three eighths of a circle.
func (s step) turnedDifference(x, y kernel.Complex, eighths int) kernel.Complex {
	var d kernel.Complex
	if eighths < 2 {
		d = x.Minus(s.Builder, y)
	} else {
		d = kernel.Complex{Re: s.Sub(x.Im, y.Im), Im: s.Sub(y.Re, x.Re)}
	}
	if eighths%2 == 0 {
		return d
	}
	return kernel.Complex{Re: s.Add(d.Re, d.Im), Im: s.Sub(d.Im, d.Re)}.Times(s.Builder, s.constant(math.Sqrt2/2))
}

func (s step) constant(x float64) kernel.Complex {
	return kernel.ComplexOf(s.Float(ir.ValueOf(s.library.Part), x))
}

// oddDFT pairs x[j] with x[-j]: their sum meets only cosines, and their difference only sines.
func (s step) oddDFT(x []kernel.Complex, yield func(k int, z kernel.Complex)) {
	n, total := len(x), x[0]
	var sums, differences []kernel.Complex
	for j := 1; 2*j < n; j++ {
		sums, differences = append(sums, x[j].Plus(s.Builder, x[n-j])), append(differences, x[j].Minus(s.Builder, x[n-j]))
		total = total.Plus(s.Builder, sums[j-1])
	}
	yield(0, total)
	for k := 1; 2*k < n; k++ {
		even, odd := x[0], differences[0].Times(s.Builder, s.constant(imag(root(k, n))))
		for j := range sums {
			w := root((j+1)*k, n)
			if even = even.Plus(s.Builder, sums[j].Times(s.Builder, s.constant(real(w)))); j > 0 {
				odd = odd.Plus(s.Builder, differences[j].Times(s.Builder, s.constant(imag(w))))
			}
		}
		own, opposite := s.join(even, odd)
		yield(k, own)
		yield(n-k, opposite)
	}
}

// join returns even + i*odd and even - i*odd.
func (s step) join(even, odd kernel.Complex) (own, opposite kernel.Complex) {
	return kernel.Complex{Re: s.Sub(even.Re, odd.Im), Im: s.Add(even.Im, odd.Re)},
		kernel.Complex{Re: s.Add(even.Re, odd.Im), Im: s.Sub(even.Im, odd.Re)}
}

// primeButterflies is oddDFT in loops. The sums and differences wait in the last points of the tile.
func (s step) primeButterflies() {
	radix := s.Max(s.Min(s.kind, s.Int(maxRadix)), s.Int(1))
	half, spare := s.Div(radix, s.Int(2)), s.Sub(s.field(planPoints), radix)
	pairs := ir.Counter{Lo: s.Int(1), Hi: s.AddInt(half, 1), Schedule: ir.Serial}
	sum := func(j *ir.Value) *ir.Value { return s.Add(spare, j) }
	difference := func(j *ir.Value) *ir.Value { return s.Add(s.Add(spare, half), j) }
	s.eachButterfly(radix, func(point func(q *ir.Value) *ir.Value, factors *ir.Value) {
		s.eachLane(func(lane *ir.Value) {
			first := s.get(point(s.Int(0)), lane)
			total := s.For(pairs, first.Parts(), func(j *ir.Value, total []*ir.Value) []*ir.Value {
				x, y := s.get(point(j), lane), s.get(point(s.Sub(radix, j)), lane)
				s.put(sum(j), lane, x.Plus(s.Builder, y))
				s.put(difference(j), lane, x.Minus(s.Builder, y))
				return kernel.ComplexOf(total...).Plus(s.Builder, x.Plus(s.Builder, y)).Parts()
			})
			s.put(point(s.Int(0)), lane, kernel.ComplexOf(total...))
			s.For(pairs, nil, func(k *ir.Value, _ []*ir.Value) []*ir.Value {
				zero := s.constant(0).Re
				sums := s.For(pairs, append(first.Parts(), zero, zero), func(j *ir.Value, sums []*ir.Value) []*ir.Value {
					w := s.factor(s.Add(s.Add(s.table, s.Mul(k, s.AddInt(half, 1))), j))
					even := kernel.ComplexOf(sums[:2]...).Plus(s.Builder, s.get(sum(j), lane).Times(s.Builder, kernel.ComplexOf(w.Re)))
					odd := kernel.ComplexOf(sums[2:]...).Plus(s.Builder, s.get(difference(j), lane).Times(s.Builder, kernel.ComplexOf(w.Im)))
					return append(even.Parts(), odd.Parts()...)
				})
				own, opposite := s.join(kernel.ComplexOf(sums[:2]...), kernel.ComplexOf(sums[2:]...))
				s.put(point(k), lane, own.Times(s.Builder, s.factor(s.Add(factors, k))))
				s.put(point(s.Sub(radix, k)), lane, opposite.Times(s.Builder, s.factor(s.Add(factors, s.Sub(radix, k)))))
				return nil
			})
		})
	})
}

func (s step) remap() {
	s.Each(s.span, ir.Serial, func(j *ir.Value) {
		from, factor := s.int(s.Add(s.table, j)), s.factor(s.Add(s.factors, j))
		s.eachLane(func(lane *ir.Value) { s.put(s.Add(s.first, j), lane, s.get(from, lane).Times(s.Builder, factor)) })
	})
}
