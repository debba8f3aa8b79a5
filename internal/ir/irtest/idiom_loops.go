package irtest

import "github.com/blazar-lang/blazar/internal/ir"

// mostTiny is the length of the longest tiny array. Every buffer has room for one.
const mostTiny = 40

// elementwise runs a few loops over whole arrays, perhaps through a temporary.
func (c *composer) elementwise() {
	var temporary *ir.Value
	for range c.between(1, 3) {
		target, source := c.pair()
		if temporary != nil {
			source, temporary = temporary, nil
		} else if c.chance(30) {
			target = c.allocate()
			temporary = target
		}
		n := c.flat(target).Extents()[0]
		c.span(n, 0, func(i *ir.Value) {
			x := c.read(c.flat(source), c.miss(c.near(i), c.Sub(c.AddInt(n, -1), i)))
			x = c.mix(x, pick(c.generator, c.number(c.And(i, c.Int(3))), c.number(i), c.read(c.flat(target), i)))
			if c.put(x, c.flat(target), c.near(i)); c.chance(25) {
				c.addToTotal(x)
			}
		})
	}
}

func (c *composer) stencil() { c.filter(c.pair()) }

// renew replaces an array by a filtered copy.
func (c *composer) renew() {
	variable, fresh := pick(c.generator, c.arrays...), c.allocate()
	c.filter(fresh, c.Get(variable))
	c.Set(c.miss(variable, c.arrays...), fresh)
}

// filter sums neighbours along the rows, and perhaps across them, in a view of one, two or three dimensions.
func (c *composer) filter(target, source *ir.Value) {
	radius, slope := c.between(0, 3), pick(c.generator, 0, 0, 1)
	margin := pick(c.generator, 0, radius)
	taps := func(tap func(k int) *ir.Value) *ir.Value {
		sum := tap(-radius)
		for k := 1 - radius; k <= radius; k++ {
			sum = c.Sub(tap(k), sum)
		}
		return sum
	}
	rank := c.between(1, 4)
	if rank == 1 {
		c.span(c.flat(target).Extents()[0], margin, func(i *ir.Value) {
			c.put(taps(func(k int) *ir.Value { return c.read(c.flat(source), c.AddInt(i, k)) }), c.flat(target), c.near(i))
		})
		return
	}
	c.span(c.rows, margin*slope, func(i *ir.Value) {
		row := func(k int) *ir.Value { return c.AddInt(i, k*slope) }
		if rank == 2 {
			c.span(c.width(), margin, func(j *ir.Value) {
				c.put(taps(func(k int) *ir.Value { return c.read(c.matrix(source), row(k), c.AddInt(j, k)) }), c.matrix(target), i, c.near(j))
			})
			return
		}
		c.span(c.columns, margin, func(j *ir.Value) {
			from := c.miss(j, c.Sub(c.AddInt(c.columns, -1), j))
			c.eachChannel(func(channel *ir.Value) {
				other := c.miss(channel, c.Sub(c.AddInt(c.channels, -1), channel))
				c.put(taps(func(k int) *ir.Value { return c.read(c.cube(source), row(k), c.AddInt(from, k), other) }), c.cube(target), i, j, channel)
			})
		})
	})
}

// pivot updates every row from one of them.
func (c *composer) pivot() {
	target, _ := c.pair()
	d, k := c.matrix(target), pick(c.generator, c.small, c.Sub(c.rows, c.small), c.Shr(c.rows, c.Int(1)), c.AddInt(c.small, -2))
	combine, update := c.mix, c.mix
	if c.chance(50) {
		combine, update = c.Max, c.Min // the pivot stays as it is
	}
	c.mode = min(c.mode, ir.Safe)
	c.span(c.rows, 0, func(i *ir.Value) {
		c.span(c.width(), 0, func(j *ir.Value) {
			through := combine(c.read(d, c.miss(i, c.Int(0)), k), c.read(d, c.near(k), c.near(j)))
			c.put(update(c.read(d, i, j), through), d, c.near(i), j)
		})
	})
}

// search finds the position of the largest element of each row.
func (c *composer) search() {
	target, source := c.pair()
	x := c.matrix(source)
	c.mode = min(c.mode, ir.Safe)
	c.span(c.rows, 0, func(i *ir.Value) {
		best := c.Var(ir.I32)
		c.Set(best, c.miss(c.Int(0), c.small, c.Int(-1)))
		c.span(c.width(), 0, func(j *ir.Value) {
			challenger, champion := c.read(x, i, j), c.read(x, c.near(i), c.Get(best))
			c.When(pick(c.generator, c.Lt(champion, challenger), c.Not(c.Lt(challenger, champion))), func() { c.Set(best, c.near(j)) })
			if c.chance(15) {
				c.put(c.mix(champion, challenger), c.matrix(target), i, c.Get(best))
			}
		})
		c.addToTotal(c.Mul(c.Get(best), i))
	})
}

// recur filters each row from its own earlier outputs or through a variable, forwards or backwards.
func (c *composer) recur() {
	target, source := c.pair()
	x, y, step := c.matrix(source), c.matrix(target), pick(c.generator, 1, 1, -1)
	c.mode = min(c.mode, ir.Safe)
	c.span(c.rows, 0, func(i *ir.Value) {
		state, inVariable := c.Var(ir.ValueOf(c.elem)), c.chance(40)
		c.span(c.width(), c.between(0, 1), func(j *ir.Value) {
			if step < 0 {
				j = c.Sub(c.AddInt(c.width(), -1), j)
			}
			if !inVariable {
				c.Set(state, c.read(y, c.near(i), c.near(c.AddInt(j, -step))))
			}
			c.Set(state, c.mix(c.Get(state), c.read(x, i, j)))
			for range c.between(0, 2) {
				c.Set(state, c.mix(c.Get(state), c.read(pick(c.generator, x, y), i, c.AddInt(j, -step*c.between(-1, 3)))))
			}
			if c.put(c.Get(state), y, i, j); c.chance(10) {
				c.addToTotal(c.read(y, i, c.AddInt(j, -step)))
			}
		})
	})
}

// table fills a new matrix, perhaps after its first row, with cells that depend on their neighbours.
func (c *composer) table() {
	variable, fresh := pick(c.generator, c.arrays...), c.allocate()
	x, y := c.matrix(c.Get(variable)), c.matrix(fresh)
	c.mode = ir.Safe
	if c.chance(50) {
		c.span(c.width(), 0, func(j *ir.Value) { c.put(c.number(j), y, c.near(c.Int(0)), j) })
	}
	offset := c.between(0, 1)
	c.span(c.rows, 1-offset, func(i *ir.Value) {
		i = c.AddInt(i, offset)
		state, edge := c.Var(ir.ValueOf(c.elem)), func() *ir.Value { return c.near(c.Int(0)) }
		if c.chance(30) {
			c.Set(state, c.read(y, c.near(i), edge()))
		}
		c.span(c.width(), 1-offset, func(j *ir.Value) {
			j = c.AddInt(j, offset)
			above := c.read(y, c.AddInt(i, pick(c.generator, -1, -1, -1, -2, 0, 1)), c.AddInt(j, pick(c.generator, 0, 0, -1, 1)))
			c.Set(state, c.mix(c.mix(c.Get(state), above), c.read(x, i, j)))
			c.put(c.Get(state), y, i, j)
		})
		if c.chance(30) {
			c.put(c.Get(state), y, c.near(i), edge())
		}
	})
	c.Set(variable, fresh)
}

// converge filters a few times, and measures each change.
func (c *composer) converge() {
	c.mode = max(c.mode, ir.Safe)
	c.Each(c.AddInt(c.small, 1), ir.Serial, func(*ir.Value) {
		variable, fresh := pick(c.generator, c.arrays...), c.allocate()
		c.filter(fresh, c.Get(variable))
		x, y, extreme := c.flat(fresh), c.flat(c.Get(variable)), pick(c.generator, ir.OpMax, ir.OpMax, ir.OpMin)
		change := c.Var(ir.ValueOf(c.elem))
		c.Set(change, c.Const(change.Type, ir.Identity(extreme, change.Type)))
		c.span(x.Extents()[0], 0, func(i *ir.Value) {
			step := c.Sub(c.read(x, c.near(i)), c.read(y, i))
			c.Set(change, c.Binary(extreme, c.Get(change), pick(c.generator, step, c.Unary(ir.OpAbs, step))))
		})
		c.addToTotal(c.Get(change))
		c.addToTotal(c.Eq(c.Get(change), c.Get(change)))
		c.Set(variable, fresh)
	})
}

// stepWhile walks an array in a `while`, up or down.
func (c *composer) stepWhile() {
	target, source := c.pair()
	c.mode = ir.Safe
	ends := [2]*ir.Value{c.near(c.Int(0)), c.Min(c.flat(target).Extents()[0], c.Int(1<<20))}
	step, compare := pick(c.generator, c.Int(1), c.Int(3), c.AddInt(c.small, 1)), pick(c.generator, c.Lt, c.Le)
	if c.chance(40) {
		ends[0], ends[1], step, compare = ends[1], ends[0], c.Neg(step), pick(c.generator, c.Gt, c.Ge)
	}
	last := c.While(ends[:1], func(i []*ir.Value) *ir.Value { return compare(i[0], ends[1]) }, func(i []*ir.Value) []*ir.Value {
		c.put(c.mix(c.read(c.flat(source), c.near(i[0])), c.number(i[0])), c.flat(target), i[0])
		return []*ir.Value{c.Add(i[0], c.miss(step, c.Mul(step, c.AddInt(c.And(i[0], c.Int(1)), 1))))}
	})
	c.addToTotal(last[0])
}

// scatter sums into bins that the data picks.
func (c *composer) scatter() {
	_, source := c.pair()
	c.span(c.rows, 0, func(i *ir.Value) {
		c.span(c.width(), 0, func(j *ir.Value) {
			level := c.And(c.Convert(ir.I32, c.read(c.matrix(source), i, j)), c.Int(pick(c.generator, 15, 15, 31)))
			for k := range c.between(1, 2) {
				bin := c.At(c.bins, ir.Safe, c.AddInt(level, k))
				old := c.Load(bin)
				operand := pick(c.generator, c.Int(1), j, c.small)
				if c.chance(15) {
					c.When(pick(c.generator, c.Lt, c.Gt, c.Le)(old, operand), func() { c.Store(bin, c.miss(operand, j)) })
				} else {
					c.Store(bin, c.miss(pick(c.generator, c.Add, c.Sub, c.Add, c.Sub, c.Min, c.Max)(old, operand), c.Sub(j, old)))
				}
				if c.chance(6) {
					c.addToTotal(old)
				}
			}
		})
	})
}

// mosaic reads and writes a channel that depends on the pixel.
func (c *composer) mosaic() {
	target, source := c.pair()
	c.span(c.rows, 0, func(i *ir.Value) {
		c.span(c.columns, 0, func(j *ir.Value) {
			channel := c.Add(c.And(i, c.Int(1)), c.And(j, c.Int(1)))
			c.put(c.mix(c.read(c.cube(source), i, c.near(j), channel), c.number(j)), c.cube(target), i, c.near(j), c.near(channel))
		})
	})
}

// lookUp reads a few neighbouring elements, with gaps, at a place that jumps about.
func (c *composer) lookUp() {
	target, source := c.pair()
	table := c.flat(source)
	n := table.Extents()[0]
	c.span(n, 0, func(i *ir.Value) {
		first, sum := c.Wrap(c.Mul(i, i), c.AddInt(n, -7)), c.number(i)
		for k := range 8 {
			if place := c.At(table, ir.Inside, c.AddInt(first, k)); c.chance(55) {
				place.Valid = c.Lt(c.Int(7), n)
				sum = c.mix(sum, c.Load(place))
			}
		}
		c.put(sum, c.flat(target), i)
	})
}

// escape counts the steps that each element takes to pass a bound, up to a limit.
func (c *composer) escape() {
	target, source := c.pair()
	c.span(c.flat(target).Extents()[0], 0, func(i *ir.Value) {
		first := c.read(c.flat(source), i)
		last := c.While([]*ir.Value{c.Int(0), first}, func(x []*ir.Value) *ir.Value {
			return c.And(c.Lt(x[0], c.AddInt(c.small, 2)), c.Lt(x[1], c.number(c.Int(20))))
		}, func(x []*ir.Value) []*ir.Value { return []*ir.Value{c.AddInt(x[0], 1), c.mix(first, x[1])} })
		c.put(c.mix(last[1], c.number(last[0])), c.flat(target), i)
	})
}

// tiny diffuses between two short arrays of constant length, which may take turns.
func (c *composer) tiny() {
	n := c.Int(pick(c.generator, 8, 16, 16, 24, 32, 21, mostTiny))
	c.mode = max(c.mode, ir.Safe)
	diffuse := func(target, source *ir.Value) {
		c.Each(n, ir.Auto, func(i *ir.Value) {
			x := c.View(source, n)
			c.Store(c.At(c.View(target, n), ir.Safe, c.near(i)), c.mix(c.read(x, c.AddInt(i, -1)), c.read(x, c.AddInt(i, c.between(0, 2)))))
		})
	}
	target, source := c.pair()
	c.For(ir.Counter{Lo: c.Int(0), Hi: c.MulInt(c.small, 20)}, []*ir.Value{target, source}, func(_ *ir.Value, buffers []*ir.Value) []*ir.Value {
		if diffuse(buffers[0], buffers[1]); c.chance(50) {
			return []*ir.Value{buffers[1], c.miss(buffers[0], buffers[1])}
		}
		diffuse(buffers[1], buffers[0])
		return buffers
	})
}

// seek goes through a whole array for the place of its extreme, its first match or a list of matches.
func (c *composer) seek() {
	target, source := c.pair()
	x, place, kind := c.flat(source), c.Var(ir.I32), c.between(0, 2)
	best := c.Var(ir.ValueOf(c.elem))
	c.Set(best, c.read(x, c.small))
	c.Scope(nil, func(scope *ir.Value) []*ir.Value {
		c.span(x.Extents()[0], c.between(0, 1), func(i *ir.Value) {
			challenger := c.read(x, c.near(i))
			wins := c.Lt(c.Get(best), challenger)
			if c.chance(30) {
				wins = c.And(wins, c.Lt(c.read(x, c.AddInt(i, 1)), challenger))
			}
			c.When(wins, func() {
				c.Set(best, c.miss(challenger, c.Get(best)))
				c.Set(place, pick(c.generator, i, c.AddInt(c.Get(place), 1)))
				switch kind {
				case 1:
					c.put(c.number(i), c.flat(target), c.Get(place))
				case 2:
					c.When(c.Lt(c.Int(300), i), func() { c.Break(scope) })
				}
			})
		})
		return nil
	})
	c.addToTotal(c.Add(c.Get(place), c.Convert(ir.I32, c.Get(best))))
}

// recount works out, for each element, a count over a row or over all the array.
func (c *composer) recount() {
	target, source := c.pair()
	x, y := c.matrix(source), c.matrix(target)
	c.span(c.Int(c.between(1, 6)), 0, func(i *ir.Value) {
		c.span(c.Int(c.between(1, 40)), 0, func(j *ir.Value) {
			row, count := pick(c.generator, i, c.small, j), c.Var(pick(c.generator, ir.I32, ir.F64))
			c.span(c.width(), 0, func(k *ir.Value) {
				c.Set(count, c.Add(c.Get(count), c.Convert(count.Type, c.Lt(c.Zero(ir.ValueOf(c.elem)), c.read(x, row, k)))))
			})
			c.put(c.mix(c.read(x, i, j), c.number(c.Get(count))), y, i, j)
		})
	})
}

// follow keeps an envelope of a whole array, with math functions before and after it.
func (c *composer) follow() {
	target, source := c.pair()
	x, level := c.flat(source), c.Var(ir.F32)
	c.mode = max(c.mode, ir.Safe)
	curve := func(v *ir.Value) *ir.Value { return c.miss(c.Math(ir.Atan, v), v) }
	c.span(x.Extents()[0], c.between(0, 1), func(i *ir.Value) {
		before, input := c.Get(level), curve(c.Convert(ir.F32, c.read(x, c.near(i))))
		rises := c.Lt(before, input)
		c.Set(level, c.Select(rises, c.mix(input, c.miss(before, curve(before))), c.Mul(before, c.Float(ir.F32, 0.5))))
		output := c.Mul(c.Add(curve(pick(c.generator, before, c.Get(level))), input), c.Float(ir.F32, 30))
		c.When(pick(c.generator, rises, c.Bool(true)), func() { c.put(c.number(output), c.flat(target), c.near(i)) })
		if c.chance(50) {
			c.addToTotal(output)
		}
	})
	c.addToTotal(c.Mul(c.Get(level), c.Float(ir.F32, 100)))
}
