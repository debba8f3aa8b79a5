package irtest

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/ir"
)

// composer writes a program out of the idioms that particular passes look for, and near misses of them.
// No loop promises to be parallel, so whatever it draws has one right outcome, even where a source is also
// the target. Floats are summed only as integers.
type composer struct {
	*generator
	*ir.Builder
	elem array.Elem
	// Every array is rows x columns x channels.
	rows, columns, channels *ir.Value
	length                  int
	arrays                  []*ir.Value // variables
	bins                    *ir.Value   // a view of integers
	total                   *ir.Value   // variable
	small                   *ir.Value   // a parameter from 0 to 3
	// mode is the boundary of most accesses of the present idiom, where Inside stands for a check.
	mode ir.Boundary
}

const (
	numArrays = 3
	numBins   = 29
)

func (g *generator) compose() {
	g.begin("main", nil)
	c := &composer{generator: g, Builder: g.b, elem: pick(g, array.Float32, array.Float32, array.Int32, array.Int32, array.Float64, g.elem())}
	g.program.Module.ExactFailures, g.mayFail = g.chance(10), g.chance(15)
	g.mayFail = g.mayFail || g.program.Module.ExactFailures
	c.declareInputs()
	for range 1 + g.budget/10 {
		c.idiom()
	}
	results := []*ir.Value{c.Get(c.total)}
	g.program.results = []slot{{Type: ir.I32}}
	for _, variable := range c.arrays {
		if g.chance(70) {
			results, g.program.results = append(results, c.Get(variable)), append(g.program.results, slot{variable.Type, c.length})
		}
	}
	c.Func.Results = ir.TypesOf(results)
	c.Finish(results...)
}

func (c *composer) declareInputs() {
	g := c.generator
	shape := pick(g, [2]int{g.between(0, 6), g.between(0, 40)}, [2]int{g.between(16, 50), g.between(8, 40)},
		[2]int{g.between(1, 4), g.between(260, 400)}, [2]int{g.between(100, 200), g.between(1, 9)})
	channels := pick(g, 1, 1, 2, 3, 3, 4)
	extent := func(n int) *ir.Value {
		if g.chance(20) {
			return c.Int(n)
		}
		return g.sizeParameter(n).Value
	}
	c.rows, c.columns, c.channels, c.length = extent(shape[0]), extent(shape[1]), c.Int(channels), shape[0]*shape[1]*channels
	c.small, c.total = g.scalarParameter(ir.I32, ir.Bits(g.between(0, 3))), c.Var(ir.I32)
	c.small.Range = ir.Range{Min: 0, Max: 3}
	buffer := func(elem array.Elem, length int) *ir.Value {
		g.program.inputs = append(g.program.inputs, input{slot: slot{ir.BufferOf(elem), length}, contents: g.contents(elem, length)})
		return c.Param(ir.BufferOf(elem))
	}
	for range numArrays {
		variable := c.Var(ir.BufferOf(c.elem))
		c.Set(variable, buffer(c.elem, max(c.length, mostTiny)))
		c.arrays = append(c.arrays, variable)
	}
	c.bins = c.View(buffer(array.Int32, numBins), c.Int(numBins))
}

func (c *composer) idiom() {
	idioms := []func(){
		c.elementwise, c.elementwise, c.stencil, c.stencil, c.renew, c.pivot, c.search, c.recur, c.table, c.converge, c.stepWhile,
		c.scatter, c.mosaic, c.lookUp, c.escape, c.tiny, c.poke, c.exchange, c.recurse,
		c.slide, c.slide, c.slideColours, c.contract, c.contract, c.turn, c.chessboard, c.census, c.enlarge, c.measure, c.byColumns, c.revise, c.revise,
		c.seek, c.recount, c.follow, c.deepen, c.deepen,
	}
	if c.nesting < 2 {
		idioms = append(idioms, c.rounds, c.rounds, c.rounds)
	}
	c.Site, c.mode = c.newSite(), pick(c.generator, ir.Safe, ir.Safe, ir.Inside, ir.Inside, ir.Clamped, ir.Mirrored, ir.Circular)
	pick(c.generator, idioms...)()
}

// pair returns a target and a source, which are seldom the same buffer, and seldom chosen at run time.
func (c *composer) pair() (target, source *ir.Value) {
	order := c.Perm(numArrays)
	target, source = c.Get(c.arrays[order[0]]), c.Get(c.arrays[order[1]])
	return target, c.miss(source, target, c.Select(c.Lt(c.small, c.Int(2)), source, target))
}

// miss returns the usual value, or now and then another.
func (c *composer) miss(usual *ir.Value, others ...*ir.Value) *ir.Value {
	if c.chance(12) {
		return pick(c.generator, others...)
	}
	return usual
}

func (c *composer) near(index *ir.Value) *ir.Value {
	return c.miss(index, c.AddInt(index, 1), c.AddInt(index, -1), c.Add(index, c.small), c.MulInt(index, 2), c.small)
}

func (c *composer) width() *ir.Value { return c.Mul(c.columns, c.channels) }

func (c *composer) flat(buffer *ir.Value) *ir.Value { return c.View(buffer, c.Mul(c.rows, c.width())) }

func (c *composer) matrix(buffer *ir.Value) *ir.Value { return c.View(buffer, c.rows, c.width()) }

func (c *composer) cube(buffer *ir.Value) *ir.Value {
	return c.View(buffer, c.rows, c.columns, c.channels)
}

func (c *composer) at(view *ir.Value, indices ...*ir.Value) ir.Place {
	if c.mode != ir.Inside {
		return c.At(view, c.mode, indices...)
	}
	safe := c.At(view, ir.Safe, indices...)
	if !c.mayFail {
		return safe
	}
	c.Site = c.newSite()
	c.Check(safe.Valid, []string{"outside at ", ""}, indices[0])
	return c.At(view, ir.Inside, indices...)
}

func (c *composer) read(view *ir.Value, indices ...*ir.Value) *ir.Value {
	return c.Load(c.at(view, indices...))
}

func (c *composer) put(x, view *ir.Value, indices ...*ir.Value) {
	mode := c.mode
	c.mode = min(mode, ir.Safe)
	place := c.at(view, indices...)
	place.Valid = c.And(place.Valid, c.miss(c.Bool(true), c.Bool(true), c.Bool(true), c.Lt(c.Zero(x.Type), x)))
	c.Store(place, x)
	c.mode = mode
}

// mix combines two numbers so that their order matters.
func (c *composer) mix(x, y *ir.Value) *ir.Value {
	if x.Type.IsFloat() {
		return c.Sub(c.Mul(x, c.Float(x.Type, 0.75)), y)
	}
	return c.Sub(c.MulInt(x, 3), y)
}

func (c *composer) number(i *ir.Value) *ir.Value { return c.Convert(ir.ValueOf(c.elem), i) }

func (c *composer) addToTotal(x *ir.Value) {
	c.Set(c.total, c.Add(c.Get(c.total), c.Convert(ir.I32, x)))
}

// span runs body for the counts below n, but for a margin at either end.
func (c *composer) span(n *ir.Value, margin int, body func(i *ir.Value)) {
	counter := ir.Counter{Lo: c.miss(c.Int(margin), c.Int(margin), c.small), Hi: c.miss(c.AddInt(n, -margin), c.Sub(n, c.small), c.AddInt(n, 1))}
	c.For(counter, nil, func(i *ir.Value, _ []*ir.Value) []*ir.Value {
		body(i)
		return nil
	})
}

// eachChannel runs body in a loop over the channels, or spelt out, when it may skip one.
func (c *composer) eachChannel(body func(channel *ir.Value)) {
	if c.chance(50) {
		c.Each(c.channels, ir.Auto, body)
		return
	}
	for channel := range int(c.channels.Int) {
		if !c.chance(5) {
			body(c.Int(channel))
		}
	}
}

func (c *composer) allocate() *ir.Value {
	buffer := c.Alloc(c.elem, true, c.Max(c.Mul(c.rows, c.width()), c.Int(mostTiny)))
	if c.length >= mostTiny && c.chance(85) {
		buffer = c.Alloc(c.elem, true, c.rows, c.columns, c.channels)
	}
	return buffer
}

// rounds repeats some idioms, and may leave early.
func (c *composer) rounds() {
	c.nesting++
	defer func() { c.nesting-- }()
	c.Scope(nil, func(scope *ir.Value) []*ir.Value {
		c.Each(c.AddInt(c.small, c.between(0, 1)), pick(c.generator, ir.Auto, ir.Serial), func(round *ir.Value) {
			for range c.between(1, 3) {
				if c.idiom(); c.chance(8) {
					c.When(c.Eq(round, c.Int(1)), func() { c.Break(scope) })
				}
			}
		})
		return nil
	})
}

// exchange swaps two arrays, or makes them one.
func (c *composer) exchange() {
	order := c.Perm(numArrays)
	x, y := c.Get(c.arrays[order[0]]), c.Get(c.arrays[order[1]])
	c.Set(c.arrays[order[0]], y)
	c.Set(c.arrays[order[1]], c.miss(x, y))
}

// poke touches one element from host code, and may fail.
func (c *composer) poke() {
	target, source := c.pair()
	c.put(c.read(c.flat(source), c.small), c.flat(target), c.AddInt(c.small, 1))
	if c.mayFail {
		c.Check(c.Ne(c.And(c.Get(c.total), c.Int(3)), c.small), []string{"the total is ", ""}, c.Get(c.total))
	}
}

// recurse calls a function that makes and fills arrays of its own, as large as the caller's, and may return one.
func (c *composer) recurse() {
	callee := *c
	results := []ir.Type{ir.I32, ir.BufferOf(c.elem)}[:c.between(1, 2)]
	f := c.program.Module.NewFunc("recurse", results...)
	f.Site = c.newSite()
	callee.Builder, callee.mode = ir.NewBuilder(f), ir.Safe
	depth, size := callee.Param(ir.I32), callee.BoundedParam(ir.I32, ir.Range{Min: mostTiny, Max: array.MaxNumbers})
	view := callee.View(callee.Alloc(c.elem, true, size), size)
	callee.Each(size, pick(c.generator, ir.Auto, ir.Serial), func(i *ir.Value) {
		if callee.put(callee.number(callee.Add(i, depth)), view, i); c.mayFail {
			callee.Check(callee.Ne(callee.Mul(i, depth), callee.Int(60)), []string{"at depth ", ""}, depth)
		}
	})
	inner := callee.If(callee.Lt(callee.Int(0), depth),
		func() []*ir.Value { return callee.Call(f, callee.AddInt(depth, -1), size)[:1] },
		func() []*ir.Value { return []*ir.Value{depth} })[0]
	sum := callee.Add(inner, callee.Convert(ir.I32, callee.read(view, callee.And(inner, callee.Int(7)))))
	callee.Finish([]*ir.Value{sum, view.Args[0]}[:len(results)]...)

	size = c.Max(c.Mul(c.rows, c.width()), c.Int(mostTiny))
	if c.chance(30) {
		c.Each(c.MulInt(c.small, 4), ir.Auto, func(i *ir.Value) { c.addToTotal(c.Call(f, c.And(i, c.Int(3)), size)[0]) })
	}
	got := c.Call(f, c.And(c.small, c.Int(1)), size)
	if c.addToTotal(got[0]); slices.Contains(results, c.arrays[0].Type) {
		c.Set(pick(c.generator, c.arrays...), got[1])
	}
}
