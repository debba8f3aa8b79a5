package irtest

import (
	"fmt"
	"slices"

	"github.com/blazar-lang/blazar/internal/ir"
)

// statementKind is one row of the table that statements are drawn from.
type statementKind struct {
	weight int
	needs  Feature
	nests  bool
	emit   func()
}

func (g *generator) statement() {
	kinds := filter([]statementKind{
		{14, 0, false, func() { g.offer(g.expression(g.scalarType(), g.between(1, 4))) }},
		{5, 0, false, g.store},
		{4, 0, true, g.kernel},
		{10, 0, true, g.loop},
		{1, 0, false, func() { g.offer(g.b.Pin(g.value(g.scalarType()))) }},
		{12, Branches, true, g.branch},
		{6, While, true, g.while},
		{5, Breaks, true, g.scope},
		{10 * min(len(g.exits), 1), Breaks, false, g.leave},
		{4, Variables, false, g.declare},
		{10 * min(len(g.variables), 1), Variables, false, g.useVariable},
		{3, Reductions, true, g.total},
		{3, Reductions | Variables, true, g.accumulate},
		{4, Calls, true, g.call},
		{5, Allocations, true, g.allocate},
		{2, Allocations, true, g.iterate},
		{2, Allocations | Atomics, true, g.histogram},
		{3, Aliases, false, g.alias},
		{1, Aliases | Branches, true, g.guardedView},
		{3, 0, true, g.recurrence},
		{3, Services, false, g.service},
		{2, Checks, false, g.check},
		{5, Barriers, true, g.blocks},
		{2, Pressure, false, g.crowd},
	}, func(k statementKind) bool { return g.has(k.needs) && (!k.nests || g.nesting < maxNesting) })
	total := 0
	for _, kind := range kinds {
		total += kind.weight
	}
	g.budget--
	g.b.Site = g.newSite()
	draw := g.IntN(total)
	for _, kind := range kinds {
		if draw -= kind.weight; draw < 0 {
			kind.emit()
			return
		}
	}
}

func (g *generator) statements(n int) {
	for ; n > 0 && g.budget > 0 && g.b.Reachable(); n-- {
		g.statement()
	}
}

// flush makes what is still unused observable, at the end of a block.
func (g *generator) flush() {
	if len(g.unused) > 0 {
		g.store()
	}
}

// results returns values of the given types for a block to yield.
func (g *generator) results(types []ir.Type) []*ir.Value {
	if len(types) == 0 {
		g.flush()
		return nil
	}
	return append(g.valuesOf(types[:len(types)-1]), g.digest(types[len(types)-1]))
}

// block returns a body of random statements that yields the given types.
func (g *generator) block(types []ir.Type, statements func()) ir.Body {
	return func() (results []*ir.Value) {
		g.nested(func() {
			statements()
			results = g.results(types)
		})
		return results
	}
}

func (g *generator) branch() {
	types := g.scalarTypes(2)
	then := g.block(types, func() { g.statements(g.between(1, 3)) })
	otherwise := g.block(types, func() { g.statements(g.IntN(3)) })
	g.offer(pick(g, g.b.If, g.b.If, g.b.If, g.b.IfRare)(g.condition(g.IntN(2)), then, otherwise)...)
}

// exit is a scope that a break may leave.
type exit struct {
	scope *ir.Value
	types []ir.Type
}

func (g *generator) scope() {
	types := g.scalarTypes(2)
	g.offer(g.b.Scope(types, func(scope *ir.Value) []*ir.Value {
		return g.block(types, func() {
			g.exits = append(g.exits, exit{scope, types})
			g.statements(g.IntN(3))
			g.leave()
			g.statements(g.IntN(3))
		})()
	})...)
}

// leave breaks out of some scope, usually on a condition.
func (g *generator) leave() {
	target := pickRecent(g, g.exits)
	condition := g.condition(g.IntN(2))
	if g.chance(3) {
		condition = g.b.Bool(true)
	}
	g.b.When(condition, func() {
		g.nested(func() {
			g.statements(pick(g, 0, 0, 1))
			g.b.Break(target.scope, g.results(target.types)...)
		})
	})
}

type variable struct {
	*ir.Value
	writable  bool
	revisited bool  // as for a window
	reduction ir.Op // if set, the variable allows this update and nothing else
}

func (g *generator) declare() {
	v := variable{Value: g.b.Var(g.scalarType()), writable: true}
	if g.chance(70) {
		g.b.Set(v.Value, g.value(v.Type))
	}
	g.variables = append(g.variables, v)
	g.statements(g.between(1, 3))
	g.offer(g.b.Get(v.Value))
}

func (g *generator) useVariable() {
	b, v := g.b, pickRecent(g, g.variables)
	if v.reduction != ir.OpInvalid {
		g.update(v)
		return
	}
	if !v.writable || g.chance(70) {
		g.offer(b.Get(v.Value))
	}
	if v.writable && g.chance(80) {
		x := g.digest(v.Type)
		if v.revisited {
			x = g.ordered(x)
		}
		b.Set(v.Value, x)
	}
}

func (g *generator) update(v variable) {
	x := g.term(v.reduction, v.Type)
	g.b.Set(v.Value, g.b.Binary(v.reduction, g.b.Get(v.Value), x))
}

// accumulate reduces into a variable, which any statement inside the loops may also update.
func (g *generator) accumulate() {
	v := variable{Value: g.b.Var(g.scalarType()), writable: true}
	v.reduction = g.reduction(v.Type)
	g.b.Set(v.Value, g.term(v.reduction, v.Type))
	g.nested(func() {
		g.variables = append(g.variables, v)
		g.sweep(g.affordableShape(), pick(g, ir.Parallel, ir.Auto), func([]*ir.Value) {
			g.statements(g.IntN(3))
			g.b.When(pick(g, g.b.Bool(true), g.condition(0)), func() { g.nested(func() { g.update(v) }) })
			g.flush()
		})
	})
	g.offer(g.b.Get(v.Value))
}

// crowd makes many values that stay live across other statements.
func (g *generator) crowd() {
	t, crowd := g.numberType(), make([]*ir.Value, g.between(10, 36))
	for k := range crowd {
		crowd[k] = g.expression(pick(g, t, t, g.scalarType()), 1)
	}
	g.values = append(g.values, crowd...)
	g.statements(g.IntN(3))
	// Using each twice, in opposite orders, defeats any scheduling.
	for range 2 {
		g.unused = append(g.unused, crowd...)
		g.offer(g.digest(t))
		slices.Reverse(crowd)
	}
}

func (g *generator) check() {
	b := g.b
	ok := b.Or(g.condition(1), b.Eq(g.zero, b.Int(0)))
	if g.mayFail {
		ok = b.Or(g.condition(1), g.condition(0))
	}
	numbers := []*ir.Value{g.value(g.scalarType()), pickRecent(g, g.values)}
	b.Site = g.newSite()
	if pieces := []string{"found ", " and ", "."}; g.chance(60) {
		b.Check(ok, pieces, numbers...)
	} else {
		b.When(b.Not(ok), func() { b.Fail(pieces, numbers...) })
	}
}

func (g *generator) service() {
	const maxCalls = 50
	if g.parallel || g.trips > maxCalls {
		return
	}
	args := append(g.valuesOf(g.scalarTypes(2)), g.digest(g.scalarType()))
	s := service{args: scalarSlots(ir.TypesOf(args)), results: g.scalarTypes(2)}
	if buffers := filter(g.windows, func(w window) bool { return w.isWhole() && w.writable }); len(buffers) > 0 && g.chance(50) {
		w := pickRecent(g, buffers)
		args, s.args = append(args, w.buffer()), append(s.args, w.slot())
	}
	if g.has(Allocations|Checks) && g.mayFail && g.chance(30) {
		// Only an allocation that escapes is sure to be made, and so to fail.
		buffer := g.b.Alloc(g.elem(), true, g.plus(g.masked(7), g.constant(-1)).Value)
		args, s.args = append(args, buffer), append(s.args, slot{Type: buffer.Type})
	}
	g.program.services = append(g.program.services, s)
	g.offer(g.b.Service(len(g.program.services)-1, s.results, args...)...)
}

// call writes a new function and calls it once or twice. Its parameters are a depth of recursion,
// random scalars, and then what it needs to share the caller's knowledge.
func (g *generator) call() {
	const maxDepth = 3
	calls, branching := g.between(1, 2), pick(g, 0, 0, 1, 2)
	runs := calls * []int{1, maxDepth + 1, 2<<maxDepth - 1}[branching]
	if !g.affords(runs) {
		return
	}
	types := append(g.scalarTypes(3), g.numberType())
	windows := filter(g.windows, func(w window) bool { return w.isWhole() && g.chance(40) })
	shared := []*ir.Value{g.zero, g.sizes[0].Value}
	for _, w := range windows {
		shared = append(shared, w.view.Args...)
	}
	var callee *ir.Func
	g.nested(func() {
		size := g.sizes[0]
		g.trips *= runs
		g.begin(fmt.Sprint("f", len(g.program.Module.Funcs)), g.scalarTypes(3))
		callee = g.b.Func
		g.function(types, size, windows, branching)
	})
	for range calls {
		args := slices.Concat([]*ir.Value{g.masked(maxDepth).Value}, g.valuesOf(types), shared)
		g.offer(g.b.Call(callee, args...)...)
	}
}

func (g *generator) function(types []ir.Type, size bounded, windows []window, branching int) {
	b := g.b
	depth := b.Param(ir.I32)
	for _, t := range types {
		g.offer(b.Param(t))
	}
	sizeParameter := func(n bounded) bounded {
		return bounded{b.BoundedParam(ir.I32, ir.Range{Max: largeTrips}), n.lo, n.hi}
	}
	g.zero = b.Param(ir.I32)
	g.sizes = []bounded{sizeParameter(size)}
	for _, w := range windows {
		buffer := b.Param(w.buffer().Type)
		w.lengths = slices.Clone(w.lengths)
		for d, length := range w.lengths {
			w.lengths[d] = sizeParameter(length)
		}
		w.view, w.valid = b.View(buffer, plain(w.lengths)...), b.Bool(true)
		g.windows, g.sizes = append(g.windows, w), append(g.sizes, w.lengths...)
	}
	shared, results := b.Func.Body.Params[1+len(types):], b.Func.Results
	b.Finish(b.Scope(results, func(scope *ir.Value) []*ir.Value {
		g.exits = []exit{{scope, results}}
		g.statements(g.IntN(3))
		if branching > 0 {
			b.When(b.Le(depth, b.Int(0)), func() { g.nested(func() { b.Break(scope, g.results(results)...) }) })
		}
		for range branching {
			g.offer(b.Call(b.Func, slices.Concat([]*ir.Value{b.AddInt(depth, -1)}, g.valuesOf(types), shared)...)...)
		}
		g.statements(g.IntN(2))
		return g.results(results)
	})...)
}
