package targettest

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/blazar-lang/blazar/internal/device/cpu/codegen"
	"github.com/blazar-lang/blazar/internal/ir"
)

var programCount = flag.Int("programs", 300, "how many random programs to run")

// generator writes a random function. It keeps values alive by using them again at the ends of blocks.
type generator struct {
	*program
	callees []*ir.Func
	values  []*ir.Value // those in scope
	scopes  []scope
	depth   int
	budget  int // the statements left
	width   int // the most values that a construct or call passes
	written int
}

type scope struct {
	value   *ir.Value
	results []ir.Type
}

func (s *suite) testPrograms(t *testing.T) {
	count := *programCount
	if testing.Short() { // as under an emulator
		count /= 4
	}
	for seed := range uint64(count) {
		random := rand.New(rand.NewPCG(seed, 0))
		module := s.randomModule(random, 10+random.IntN(150), 1<<random.IntN(7))
		s.check(t, fmt.Sprint("seed ", seed), module)
	}
}

func (s *suite) testDistances(t *testing.T) {
	for seed := range uint64(6) {
		s.check(t, fmt.Sprint("seed ", seed), s.randomModule(rand.New(rand.NewPCG(seed, 2)), 30, 4))
	}
}

// testLarge has many values, many blocks and a large frame.
func (s *suite) testLarge(t *testing.T) {
	s.check(t, "large", s.randomModule(rand.New(rand.NewPCG(1, 1)), 6000, 300))
}

// testListing disassembles a wide range of instructions, and finds a line for each name that they mention.
func (s *suite) testListing(t *testing.T) {
	listing, err := codegen.Listing(s.target, s.randomModule(rand.New(rand.NewPCG(2, 2)), 600, 8))
	if err != nil {
		t.Fatal(err)
	}
	names := regexp.MustCompile(`\.[LC]\d+`).FindAllString(listing, -1)
	if len(names) == 0 {
		t.Error("the listing has no labels")
	}
	for _, name := range names {
		if !strings.Contains(listing, "\n"+name+":") {
			t.Fatalf("the listing does not define %s", name)
		}
	}
}

func (s *suite) randomModule(random *rand.Rand, statements, width int) *ir.Module {
	module := &ir.Module{}
	entry := &generator{program: s.newProgram(module, random), budget: statements, width: width}
	for range random.IntN(3) {
		g := &generator{program: s.newProgram(module, random, entry.randomTypes()...), callees: entry.callees, budget: 20, width: width}
		for _, t := range entry.randomTypes() {
			g.values = append(g.values, g.Param(t))
		}
		g.Finish(g.body(g.budget, g.Func.Results)...)
		entry.callees = append(entry.callees, g.Func)
	}
	for range width {
		entry.values = append(entry.values, entry.fresh(entry.randomType()))
	}
	entry.Finish(entry.body(statements, nil)...)
	for _, f := range module.Funcs {
		ir.RemoveDead(f)
	}
	return module
}

func (g *generator) oneIn(n int) bool { return g.random.IntN(n) == 0 }

func (g *generator) randomType() ir.Type { return g.types[g.random.IntN(len(g.types))] }

func (g *generator) randomTypes() []ir.Type {
	types := make([]ir.Type, g.random.IntN(g.width+1))
	for k := range types {
		if types[k] = g.randomType(); k > 0 && g.oneIn(2) {
			types[k] = types[k-1]
		}
	}
	return types
}

// small returns an i32 from 0 up to n, a power of two.
func (g *generator) small(n int) *ir.Value { return g.And(g.pick(ir.I32), g.Int(n-1)) }

func (g *generator) fresh(t ir.Type) *ir.Value {
	return g.read(t, g.IntOf(ir.I64, 0), g.random.IntN((inputRows-1)*rowLength))
}

// pick returns some value of a type, more often a recent one.
func (g *generator) pick(t ir.Type) *ir.Value {
	if g.oneIn(10) {
		return g.Const(t, edges(t)[g.random.IntN(edgeCount)])
	}
	values := g.values
	if g.oneIn(2) {
		values = values[:g.random.IntN(len(values)+1)]
	}
	for _, v := range slices.Backward(values) {
		if v.Type == t && !g.oneIn(3) {
			return v
		}
	}
	return g.fresh(t)
}

func (g *generator) pickAll(types []ir.Type) []*ir.Value {
	values := make([]*ir.Value, len(types))
	for k, t := range types {
		values[k] = g.pick(t)
	}
	return values
}

func (g *generator) add(values ...*ir.Value) { g.values = append(g.values, values...) }

// observe writes a value to a place of its own, as far as there are places.
func (g *generator) observe(x *ir.Value) {
	const stride = 16
	g.written++
	g.write(x, g.IntOf(ir.I64, 0), inputRows*rowLength+g.written*stride%((rows-inputRows)*rowLength))
}

// body fills a block that has some parameters, and returns what it yields.
func (g *generator) body(statements int, results []ir.Type, params ...*ir.Value) []*ir.Value {
	outer := len(g.values)
	g.add(params...)
	g.depth++
	for ; statements > 0 && g.budget > 0 && g.Reachable(); statements-- {
		g.budget--
		g.statement()
	}
	yielded := g.pickAll(results)
	if g.depth == 1 {
		outer = 0
	}
	for _, v := range g.values[outer:] {
		if !g.oneIn(3) {
			g.observe(v)
		}
	}
	g.depth--
	g.values = g.values[:outer]
	return yielded
}

func (g *generator) nested(results []ir.Type, params ...*ir.Value) []*ir.Value {
	return g.body(g.random.IntN(16), results, params...)
}

func (g *generator) statement() {
	const maxDepth = 5
	switch n := g.random.IntN(40); {
	case n < 6 && g.depth < maxDepth:
		[]func(){g.branch, g.branch, g.count, g.count, g.repeat, g.scope}[n]()
	case n == 6:
		g.leave()
	case n == 7:
		g.add(g.call()...)
	case n == 8:
		g.IfRare(g.pick(ir.Bool), func() []*ir.Value { return g.body(0, nil, g.call()...) }, nil)
	case n == 9:
		g.add(g.AddInt(g.pick(ir.I32), 1+g.random.IntN(3))) // is computed again after calls
	case n < 13:
		g.access()
	default:
		o := g.operations[g.random.IntN(len(g.operations))]
		if o.op != ir.OpBitcast || !o.operands[0].IsFloat() { // the bits of a NaN are unspecified
			g.add(g.apply(o, g.pickAll(o.operands)))
		}
	}
}

func (g *generator) condition() *ir.Value {
	switch g.random.IntN(6) {
	case 0:
		return g.And(g.condition(), g.condition())
	case 1:
		return g.Or(g.condition(), g.Not(g.condition()))
	case 2:
		return g.Lt(g.pick(ir.I32), g.pick(ir.I32))
	default:
		return g.pick(ir.Bool)
	}
}

func (g *generator) branch() {
	results := g.randomTypes()
	arm := func() []*ir.Value { return g.nested(results) }
	if g.oneIn(3) {
		g.add(g.IfRare(g.condition(), arm, arm)...)
	} else {
		g.add(g.If(g.condition(), arm, arm)...)
	}
}

func (g *generator) count() {
	types := g.randomTypes()
	counter := ir.Counter{Lo: g.small(2), Hi: g.AddInt(g.small(4), g.random.IntN(3))}
	g.add(g.For(counter, g.pickAll(types), func(i *ir.Value, carried []*ir.Value) []*ir.Value {
		for range g.random.IntN(3) {
			carried = append(carried, []*ir.Value{i, g.Mul(i, g.pick(ir.I32)), g.Shl(i, g.Int(g.random.IntN(32)))}[g.random.IntN(3)])
		}
		return g.nested(types, carried...)
	})...)
}

func (g *generator) repeat() {
	types := g.randomTypes()
	g.add(g.While(append(g.pickAll(types), g.small(4)),
		func(carried []*ir.Value) *ir.Value { return g.Lt(g.Int(0), carried[len(types)]) },
		func(carried []*ir.Value) []*ir.Value {
			g.Emit(ir.OpPoll, ir.Void, 0, nil)
			return append(g.nested(types, carried...), g.AddInt(carried[len(types)], -1))
		})...)
}

func (g *generator) scope() {
	results := g.randomTypes()
	g.add(g.Scope(results, func(value *ir.Value) []*ir.Value {
		g.scopes = append(g.scopes, scope{value, results})
		defer func() { g.scopes = g.scopes[:len(g.scopes)-1] }()
		return g.nested(results)
	})...)
}

// leave breaks out of some scope, or else fails, if a condition holds.
func (g *generator) leave() {
	if len(g.scopes) == 0 {
		g.When(g.Eq(g.fresh(ir.I32), g.Add(g.small(256), g.Int(190))), func() {
			g.EmitCall(ir.OpExit, nil, abandonCode, nil, g.pick(ir.I32))
			g.Unreachable()
		})
		return
	}
	to := g.scopes[g.random.IntN(len(g.scopes))]
	g.When(g.condition(), func() { g.Break(to.value, g.body(g.random.IntN(3), to.results)...) })
}

func (g *generator) call() []*ir.Value {
	if len(g.callees) == 0 || g.oneIn(2) {
		args := g.pickAll(slices.Repeat([]ir.Type{ir.I64}, g.random.IntN(4)))
		results := slices.DeleteFunc(g.randomTypes(), ir.Type.IsVector)
		return g.EmitCall(ir.OpExit, results, int64(len(args)), nil, args...)
	}
	callee := g.callees[g.random.IntN(len(g.callees))]
	args := slices.Concat(g.Func.Body.Params[:len(elems)], g.pickAll(ir.TypesOf(callee.Body.Params[len(elems):])))
	return g.Call(callee, args...)
}

// access reads or writes the first row of cases, so that the order of the two matters.
func (g *generator) access() {
	t, index := g.randomType(), g.index(g.small(16))
	buffer := g.buffers[t.Storage()]
	switch {
	case g.oneIn(3):
		g.write(g.pick(t), index, 0)
	case t.IsInt() && !t.IsVector() && g.oneIn(2):
		g.add(g.Emit(ir.OpAtomicAdd, t, 1, nil, buffer, index, g.pick(t)))
		g.add(g.Emit(ir.OpCompareSwap, ir.Bool, 0, nil, buffer, index, g.pick(t), g.pick(t)))
	case t.IsVector() && !t.IsTruth() && g.accesses(codegen.Query{Op: ir.OpGather}, t.Storage()) && g.oneIn(2):
		integers := g.vector(ir.KindI32)
		g.add(g.Emit(ir.OpGather, t, 0, nil, buffer, g.And(g.pick(integers), g.IntOf(integers, 63)), g.pick(t.Truth())))
	default:
		g.add(g.read(t, index, 0))
	}
}
