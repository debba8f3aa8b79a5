package fft

import (
	"math"

	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/kernel"
)

// On a GPU a pass is a few stages of Stockham's algorithm, which needs no reordering. Each is a parallel loop over all
// butterflies of all lines, from one array to another. A length with a large prime factor is left to the processor.

// largestStageRadix bounds the terms that a stage sums for one element.
const largestStageRadix = 127

// inStages reports whether transforms are laid out for a GPU.
func (l *Library) inStages() bool { return l.Machine.AlwaysBlocks() }

// leastFactor returns the least factor of n above 1, or a number above largestStageRadix.
func (t *transform) leastFactor(n *ir.Value) *ir.Value {
	return t.While([]*ir.Value{t.Int(2)}, func(p []*ir.Value) *ir.Value {
		return t.And(t.Le(p[0], t.Int(largestStageRadix)), t.Ne(t.Rem(n, p[0]), t.Int(0)))
	}, func(p []*ir.Value) []*ir.Value { return []*ir.Value{t.AddInt(p[0], 1)} })[0]
}

// isSmooth reports whether stages can transform a length.
func (t *transform) isSmooth(n *ir.Value) *ir.Value {
	rest := t.While([]*ir.Value{n, t.leastFactor(n)}, func(v []*ir.Value) *ir.Value {
		return t.And(t.Lt(t.Int(1), v[0]), t.Le(v[1], t.Int(largestStageRadix)))
	}, func(v []*ir.Value) []*ir.Value {
		rest := t.Div(v[0], v[1])
		return []*ir.Value{rest, t.leastFactor(rest)}
	})[0]
	return t.Le(rest, t.Int(1))
}

// roots returns a table of root(way*k, n). Like root, it is exact on the axes.
func (t *transform) roots(n *ir.Value, way direction) kernel.Flat {
	table := kernel.AllocFlat(t.Builder, t.Part, 2, n)
	t.Each(n, ir.Parallel, func(k *ir.Value) {
		turned, all := t.Mul(t.Convert(ir.F64, k), t.Float(ir.F64, 4)), t.Convert(ir.F64, n)
		quarters := t.Unary(ir.OpRoundEven, t.Div(turned, all))
		angle := t.Mul(t.Div(t.Sub(turned, t.Mul(quarters, all)), all), t.Float(ir.F64, math.Pi/2))
		cos, sin := t.Convert(ir.ValueOf(t.Part), t.Math(ir.Cos, angle)), t.Convert(ir.ValueOf(t.Part), t.Math(ir.Sin, angle))
		has := func(bit int) *ir.Value { return t.Ne(t.And(t.Convert(ir.I32, quarters), t.Int(bit)), t.Int(0)) }
		cos, sin = t.Select(has(1), t.Neg(sin), cos), t.Select(has(1), cos, sin)
		sign := t.Select(has(2), t.number(-1), t.number(1))
		table.Store(t.Builder, k, kernel.Complex{Re: t.Mul(cos, sign), Im: t.Mul(t.Mul(sin, sign), t.number(-float64(way)))})
	})
	return table
}

// stage turns transforms of the length done into longer ones.
type stage struct {
	*transform
	lines
	way             direction
	table, from, to kernel.Flat
	done            *ir.Value
}

// stages is a pass for a length that isSmooth.
func (t *transform) stages(l lines, way direction, from reader, to writer) {
	table, first, second := t.roots(l.length, way), t.allocate(2), t.allocate(2)
	flat := func(buffer *ir.Value) kernel.Flat { return kernel.NewFlat(t.Builder, buffer, t.count(), 2) }
	t.Each(t.count(), ir.Parallel, func(offset *ir.Value) { first.Store(t.Builder, offset, from.read(offset)) })
	result := t.While([]*ir.Value{t.Int(1), first.Buffer(), second.Buffer()}, func(v []*ir.Value) *ir.Value { return t.Lt(v[0], l.length) },
		func(v []*ir.Value) []*ir.Value {
			s := stage{t, l, way, table, flat(v[1]), flat(v[2]), v[0]}
			return []*ir.Value{t.Mul(s.done, s.run(t.Div(l.length, s.done), 16)), v[2], v[1]}
		})[1]
	t.Each(t.count(), ir.Parallel, func(offset *ir.Value) { to.write(offset, flat(result).Load(t.Builder, offset)) })
}

// run emits a stage of the largest power of two, up to radix, that divides what is left, or else of a prime. It returns which.
func (s stage) run(left *ir.Value, radix int) *ir.Value {
	if radix == 1 {
		prime := s.leastFactor(left)
		s.sums(prime)
		return prime
	}
	return s.If(s.Eq(s.Rem(left, s.Int(radix)), s.Int(0)),
		func() []*ir.Value { s.butterflies(radix); return []*ir.Value{s.Int(radix)} },
		func() []*ir.Value { return []*ir.Value{s.run(left, radix/2)} })[0]
}

// eachOf emits body for so many positions along each line, with a function that gives the offset of an element of that line.
func (s stage) eachOf(count *ir.Value, body func(j *ir.Value, at func(*ir.Value) *ir.Value)) {
	s.Each(s.lines.count, ir.Parallel, func(matrix *ir.Value) {
		s.Each(count, ir.Parallel, func(j *ir.Value) {
			s.Each(s.width, ir.Parallel, func(column *ir.Value) {
				body(j, func(e *ir.Value) *ir.Value { return s.offset(s.offset(matrix, s.length, e), s.width, column) })
			})
		})
	})
}

func (s stage) butterflies(radix int) {
	apart := s.Div(s.length, s.Int(radix))
	s.eachOf(apart, func(j *ir.Value, at func(*ir.Value) *ir.Value) {
		k, inputs := s.Rem(j, s.done), make([]kernel.Complex, radix)
		for r := range inputs {
			if inputs[r] = s.from.Load(s.Builder, at(s.Add(j, s.MulInt(apart, r)))); r > 0 {
				inputs[r] = inputs[r].Times(s.Builder, s.table.Load(s.Builder, s.MulInt(s.Mul(k, s.Div(apart, s.done)), r)))
			}
		}
		for r, z := range s.spelt(inputs) {
			s.to.Store(s.Builder, at(s.Add(s.Add(s.MulInt(s.Sub(j, k), radix), k), s.MulInt(s.done, r))), z)
		}
	})
}

// spelt returns the transform of a power of two of numbers.
func (s stage) spelt(x []kernel.Complex) []kernel.Complex {
	if len(x) == 1 {
		return x
	}
	var sides [2][]kernel.Complex
	for i, z := range x {
		sides[i%2] = append(sides[i%2], z)
	}
	even, result := s.spelt(sides[0]), make([]kernel.Complex, len(x))
	for k, odd := range s.spelt(sides[1]) {
		switch w := root(k*int(s.way), len(x)); {
		case w == 1:
		case real(w) == 0:
			odd = kernel.Complex{Re: s.Mul(odd.Im, s.number(-imag(w))), Im: s.Mul(odd.Re, s.number(imag(w)))}
		default:
			odd = odd.Times(s.Builder, kernel.Complex{Re: s.number(real(w)), Im: s.number(imag(w))})
		}
		result[k], result[k+len(even)] = even[k].Plus(s.Builder, odd), even[k].Minus(s.Builder, odd)
	}
	return result
}

// sums computes each element of a stage by itself.
func (s stage) sums(radix *ir.Value) {
	apart, longer := s.Div(s.length, radix), s.Mul(s.done, radix)
	s.eachOf(s.length, func(e *ir.Value, at func(*ir.Value) *ir.Value) {
		j := s.Add(s.Mul(s.Div(e, longer), s.done), s.Rem(e, s.done))
		step, first := s.Mul(s.Rem(e, longer), s.Div(apart, s.done)), s.from.Load(s.Builder, at(j))
		terms := ir.Counter{Lo: s.Int(1), Hi: radix, Schedule: ir.Serial}
		sum := s.For(terms, append(first.Parts(), step), func(r *ir.Value, v []*ir.Value) []*ir.Value {
			term := s.from.Load(s.Builder, at(s.Add(j, s.Mul(apart, r)))).Times(s.Builder, s.table.Load(s.Builder, v[2]))
			power := s.Add(v[2], step)
			return append(kernel.ComplexOf(v[:2]...).Plus(s.Builder, term).Parts(), s.Select(s.Lt(power, s.length), power, s.Sub(power, s.length)))
		})
		s.to.Store(s.Builder, at(e), kernel.ComplexOf(sum[:2]...))
	})
}
