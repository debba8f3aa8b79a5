package irtest

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/ir"
)

// These idioms have reductions in their innermost loops, or walk through memory in an unusual order.

// tally is a running sum or extreme of integers.
type tally struct {
	*composer
	op       ir.Op
	variable *ir.Value
}

func (c *composer) newTally(op ir.Op) tally {
	t := tally{c, op, c.Var(ir.I32)}
	c.Set(t.variable, c.small)
	return t
}

func (t tally) add(x *ir.Value) {
	t.Set(t.variable, t.Binary(t.op, t.Get(t.variable), t.Convert(ir.I32, x)))
}

// count runs body for the counts from lo up to hi.
func (c *composer) count(lo, hi *ir.Value, body func(i *ir.Value)) {
	c.For(ir.Counter{Lo: lo, Hi: hi}, nil, func(i *ir.Value, _ []*ir.Value) []*ir.Value {
		body(i)
		return nil
	})
}

// slide reduces a window around each pixel in two ways.
func (c *composer) slide() {
	target, source := c.pair()
	if c.mode == ir.Inside {
		c.mode = ir.Safe
	}
	radius := pick(c.generator, c.Int(2), c.Int(3), c.small, c.AddInt(c.small, -1), c.Sub(c.Load(c.At(c.bins, ir.Inside, c.Int(0))), c.Load(c.At(c.bins, ir.Inside, c.small))))
	radius = c.Select(c.Within(radius, c.Int(4)), radius, c.Int(-1))
	shift, columnsFirst, isClipped := pick(c.generator, c.Add, c.Add, c.Sub), c.chance(30), c.chance(30)
	reduce := func(i, j *ir.Value, tap func(row, column *ir.Value) *ir.Value) *ir.Value {
		first, second := c.newTally(ir.OpAdd), c.newTally(pick(c.generator, ir.OpAdd, ir.OpMin, ir.OpMax))
		c.count(c.Neg(radius), c.AddInt(radius, 1), func(m *ir.Value) {
			if c.chance(5) {
				first.add(c.small)
			}
			lo, hi, origin := c.miss(c.Neg(radius), c.Neg(radius), m), c.AddInt(radius, 1), c.Int(0)
			if isClipped {
				lo, hi, origin = c.Max(c.Add(j, lo), c.near(c.Int(0))), c.AddInt(c.Min(c.AddInt(c.columns, -1), c.Add(j, radius)), 1), j
			}
			c.count(lo, hi, func(n *ir.Value) {
				n = c.Sub(n, origin)
				down, across := m, n
				if columnsFirst {
					down, across = n, m
				}
				column := shift(c.miss(j, j, c.MulInt(j, 2)), across)
				x := tap(c.Add(i, down), column)
				c.When(pick(c.generator, c.Bool(true), c.Lt(c.small, column)), func() { first.add(x) })
				second.add(c.mix(x, c.number(c.miss(c.Add(column, down), down, across, j))))
			})
		})
		return c.number(c.mix(c.Get(first.variable), c.Get(second.variable)))
	}
	window := func(i, j *ir.Value, tap func(row, column *ir.Value) *ir.Value) *ir.Value {
		return c.If(pick(c.generator, c.Bool(true), c.Bool(true), c.Le(radius, j)), func() []*ir.Value { return []*ir.Value{reduce(i, j, tap)} },
			func() []*ir.Value { return []*ir.Value{tap(i, j)} })[0]
	}
	c.span(c.rows, 0, func(i *ir.Value) {
		if c.chance(50) {
			c.span(c.width(), 0, func(j *ir.Value) {
				c.put(window(i, j, func(row, column *ir.Value) *ir.Value { return c.read(c.matrix(source), row, column) }), c.matrix(target), i, j)
			})
			return
		}
		c.span(c.columns, 0, func(j *ir.Value) {
			c.eachChannel(func(channel *ir.Value) {
				c.put(window(i, j, func(row, column *ir.Value) *ir.Value { return c.read(c.cube(source), row, column, channel) }), c.cube(target), i, j, channel)
			})
		})
	})
}

// contract multiplies a matrix by a part of itself or of its transpose, and stores the sums or the least in each row.
func (c *composer) contract() {
	target, source := c.pair()
	x, byRows, isLeast := c.matrix(source), c.chance(50), c.chance(30)
	c.mode = ir.Safe
	side := c.Min(c.Min(c.rows, c.width()), c.Int(20))
	c.span(c.Min(c.rows, c.Int(23)), 0, func(i *ir.Value) {
		least, depth, across := c.newTally(ir.OpMin), side, c.width()
		if byRows {
			depth, across = across, depth
		}
		c.span(across, 0, func(j *ir.Value) {
			sum := c.newTally(ir.OpAdd)
			c.count(c.Int(0), pick(c.generator, c.Int(1), c.small), func(round *ir.Value) {
				c.count(c.miss(c.Int(0), i, j), depth, func(k *ir.Value) {
					other := c.read(x, k, j)
					if byRows {
						other = c.read(x, j, k)
					}
					sum.add(c.mix(c.read(x, c.Add(i, round), k), other))
				})
				if c.chance(10) {
					least.add(c.Get(sum.variable))
				}
			})
			if least.add(c.Get(sum.variable)); !isLeast {
				c.put(c.number(c.Get(sum.variable)), c.matrix(target), i, j)
			}
		})
		if isLeast {
			c.addToTotal(c.Get(least.variable))
		}
	})
}

// turn writes the rows of one matrix as the columns of another.
func (c *composer) turn() {
	target, source := c.pair()
	x, y := c.matrix(source), c.View(target, c.width(), c.rows)
	c.span(c.rows, 0, func(i *ir.Value) {
		c.span(c.width(), 0, func(j *ir.Value) { c.put(c.mix(c.read(x, i, j), c.read(x, i, c.AddInt(j, 1))), y, j, c.near(i)) })
	})
}

// chessboard updates every other element of a matrix from its neighbours.
func (c *composer) chessboard() {
	target, _ := c.pair()
	u := c.matrix(target)
	c.span(c.rows, 1, func(i *ir.Value) {
		colour := c.Add(c.miss(i, c.small, c.MulInt(i, 2)), c.small)
		first := pick(c.generator, c.And(colour, c.Int(1)), c.Rem(colour, c.Int(2)), c.Wrap(colour, c.miss(c.Int(2), c.Int(3))))
		c.span(c.Shr(c.width(), c.Int(1)), 1, func(k *ir.Value) {
			j := c.Add(first, c.MulInt(k, 2))
			c.put(c.mix(c.read(u, c.AddInt(i, -1), c.near(j)), c.mix(c.read(u, c.AddInt(i, 1), j), c.read(u, i, c.AddInt(j, -1)))), u, i, j)
		})
	})
}

// census counts levels in a new array of floats, where every sum is exact.
func (c *composer) census() {
	_, source := c.pair()
	size := pick(c.generator, c.Int(numBins), c.AddInt(c.small, 14))
	bins := c.View(c.Alloc(array.Float32, true, size), size)
	step := c.Float(ir.F32, pick(c.generator, 1, 1, -0.5))
	c.span(c.flat(source).Extents()[0], 0, func(i *ir.Value) {
		level := c.And(c.Convert(ir.I32, c.read(c.flat(source), i)), c.Int(pick(c.generator, 15, 31)))
		for k := range c.between(1, 2) {
			bin := c.At(bins, ir.Safe, c.AddInt(level, k))
			c.Store(bin, c.Add(c.Load(bin), c.miss(step, c.Float(ir.F32, 2), c.Convert(ir.F32, c.small))))
		}
	})
	c.count(c.Int(0), size, func(k *ir.Value) {
		c.addToTotal(c.Mul(c.Load(c.At(bins, ir.Inside, k)), c.Convert(ir.F32, c.MulInt(k, 2))))
	})
}

// slideColours sums the channels of a window side by side.
func (c *composer) slideColours() {
	target, source := c.pair()
	c.mode = max(c.mode, ir.Safe)
	c.span(c.rows, 0, func(i *ir.Value) {
		c.span(c.columns, 0, func(j *ir.Value) {
			sums := make([]tally, c.channels.Int)
			for k := range sums {
				sums[k] = c.newTally(ir.OpAdd)
			}
			c.count(c.Int(-2), c.Int(3), func(m *ir.Value) {
				c.count(c.Int(-3), c.Int(3), func(n *ir.Value) {
					for k, sum := range sums {
						sum.add(c.read(c.cube(source), c.Add(i, m), c.Add(j, n), c.Int(k)))
					}
				})
			})
			for k, sum := range sums {
				c.put(c.number(c.Get(sum.variable)), c.cube(target), i, j, c.Int(k))
			}
		})
	})
}

// enlarge reads at a fraction of the counter.
func (c *composer) enlarge() {
	target, source := c.pair()
	factor := c.Int(c.between(2, 5))
	c.span(c.rows, 0, func(i *ir.Value) {
		c.span(c.width(), 0, func(j *ir.Value) {
			phase := pick(c.generator, c.Rem, c.Wrap, c.And)(c.near(j), c.miss(factor, c.Int(1), c.Int(3)))
			x := c.read(c.matrix(source), i, c.Add(c.Div(c.AddInt(j, c.between(-1, 3)), factor), phase))
			c.put(c.mix(x, c.read(c.matrix(source), i, c.Div(j, factor))), c.matrix(target), i, j)
		})
	})
}

// measure keeps a count and some extremes for each label, in the columns of a table.
func (c *composer) measure() {
	_, source := c.pair()
	labels, columns := c.Int(numBins), c.Int(3)
	table := c.View(c.Alloc(c.elem, true, labels, columns), labels, columns)
	c.span(c.flat(source).Extents()[0], 0, func(i *ir.Value) {
		x := c.Add(c.read(c.flat(source), i), c.number(c.Int(0))) // no zero has a sign
		label := c.And(c.Convert(ir.I32, c.read(c.flat(source), c.AddInt(i, 1))), c.Int(31))
		for column := range 3 {
			cell := c.At(table, ir.Safe, label, c.miss(c.Int(column), c.Int(2), c.small))
			switch old := c.Load(cell); {
			case column == 0 && !x.Type.IsFloat():
				c.Store(cell, c.AddInt(old, 1))
			case c.chance(50):
				c.Store(cell, pick(c.generator, c.Min, c.Max)(old, x))
			default:
				c.When(pick(c.generator, c.Lt, c.Gt)(old, x), func() { c.Store(cell, x) })
			}
		}
	})
	c.count(c.Int(0), c.Int(3*numBins), func(k *ir.Value) {
		c.addToTotal(c.Mul(c.Convert(ir.I32, c.read(c.View(table.Args[0], c.Int(3*numBins)), k)), k))
	})
}

// revise changes some elements of a copy, or of zeros.
func (c *composer) revise() {
	variable, fresh := pick(c.generator, c.arrays...), c.allocate()
	other, source := c.pair()
	if c.mode = min(c.mode, ir.Safe); c.chance(65) {
		c.Each(c.flat(fresh).Extents()[0], ir.Auto, func(i *ir.Value) {
			x := c.Load(c.At(c.flat(source), ir.Inside, i))
			c.Store(c.At(c.flat(fresh), ir.Inside, i), c.miss(x, c.Add(x, c.number(i))))
		})
	}
	if c.chance(10) {
		c.poke()
	}
	visit := func(view func(*ir.Value) *ir.Value, at ...*ir.Value) {
		behind := slices.Clone(at)
		d := c.IntN(len(at))
		behind[d] = c.AddInt(at[d], pick(c.generator, 0, 0, 0, -1, -1, 1))
		x := c.mix(c.read(view(fresh), behind...), c.read(view(source), at...))
		c.When(pick(c.generator, c.Bool(true), c.Lt(c.Zero(x.Type), x), c.Eq(c.And(at[0], c.Int(1)), c.Int(0))), func() { c.put(x, view(fresh), at...) })
		if c.chance(15) {
			c.put(c.read(view(fresh), at...), view(other), at...)
		}
	}
	margin := pick(c.generator, 0, 0, 1)
	c.span(c.rows, margin, func(i *ir.Value) {
		if c.chance(50) {
			c.span(c.width(), margin, func(j *ir.Value) { visit(c.matrix, i, c.near(j)) })
			return
		}
		c.span(c.columns, margin, func(j *ir.Value) { c.eachChannel(func(channel *ir.Value) { visit(c.cube, i, j, channel) }) })
	})
	c.Set(variable, fresh)
}

// byColumns takes a few passes down each column, over every other row.
func (c *composer) byColumns() {
	target, source := c.pair()
	x, y := c.matrix(source), c.matrix(target)
	c.span(c.width(), 0, func(j *ir.Value) {
		for phase := range c.between(1, 3) {
			c.span(c.Shr(c.rows, c.Int(1)), 0, func(k *ir.Value) {
				i := c.AddInt(c.MulInt(k, 2), phase%2)
				c.put(c.mix(c.read(y, c.AddInt(i, pick(c.generator, 1, -1, -2)), c.near(j)), c.read(x, i, j)), y, i, j)
			})
		}
	})
}

// deepen sees the arrays as pixels of many channels, and goes through them pixel by pixel or plane by plane.
func (c *composer) deepen() {
	target, source := c.pair()
	depth := c.Int(c.between(5, 21))
	pixels := c.Div(c.Mul(c.rows, c.width()), depth)
	x, y := c.View(source, pixels, depth), c.View(target, pixels, depth)
	neighbour, earlier := c.between(-1, 1), c.chance(50)
	visit := func(p, k *ir.Value) {
		other := c.read(x, c.AddInt(p, neighbour), k)
		if earlier {
			other = c.read(y, c.near(p), c.AddInt(k, -1))
		}
		c.put(c.mix(c.read(x, p, k), other), y, p, c.miss(k, c.small))
	}
	if c.chance(30) {
		c.span(depth, 0, func(k *ir.Value) { c.span(pixels, 0, func(p *ir.Value) { visit(p, k) }) })
	} else {
		c.span(pixels, 0, func(p *ir.Value) { c.span(depth, 0, func(k *ir.Value) { visit(p, k) }) })
	}
}
