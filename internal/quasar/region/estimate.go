package region

import (
	"math"
	"slices"

	"github.com/blazar-lang/blazar/internal/quasar/lower"
	"github.com/blazar-lang/blazar/internal/quasar/numeric"
	"github.com/blazar-lang/blazar/internal/quasar/stdlib"
	"github.com/blazar-lang/blazar/internal/quasar/syntax"
	"github.com/blazar-lang/blazar/internal/quasar/value"
)

// Work is counted in nodes of the syntax tree that the interpreter evaluates, or elements that it handles.
const (
	// worthwhile is about the work that takes as long as compiling a region.
	worthwhile = 100_000
	// roundsBetweenOffers is how many calls, or rounds of a while loop, an offer stands for.
	roundsBetweenOffers = 32
	// unknownRounds stands in for the rounds of an inner loop that the variables do not show.
	unknownRounds = 8
	callWork      = 20
	// A function of the library that is written in Quasar runs some statements, and a loop over its arguments.
	algorithmWork, algorithmWorkPerElement = 100, 25
	// drawWork is that of one random number.
	drawWork = 30
	// entryWork is what it costs to enter compiled code.
	entryWork        = 60
	workPerBoxedWord = 12
)

// estimate returns the work of interpreting a region.
func estimate(r *lower.Region, rounds int) float64 {
	e := estimator{slots: r.Frame.Slots, countsRounds: r.Kind != lower.CallRegion}
	switch r.Kind {
	case lower.MapRegion:
		work := 0
		for _, operand := range r.Operands {
			work += operand.Len()
		}
		return float64(work * lower.Work(r.Func))
	case lower.LaunchRegion:
		return float64(rounds) * e.inside(r.Frame.Func)
	case lower.ExprRegion, lower.RunRegion:
		e.node(r.Node)
		for _, statement := range r.Run[min(1, len(r.Run)):] {
			e.node(statement)
		}
		return e.work * math.Sqrt(e.nodes) // most operations take the result of another
	default:
		return float64(rounds) * e.inside(r.Node)
	}
}

// repaysEntry reports whether a function may do enough in one call to be worth entering as compiled code.
func repaysEntry(fn *syntax.Function) bool {
	e := estimator{slots: make([]value.Value, len(fn.Locals)), countsRounds: true}
	return e.inside(fn) >= entryWork || mentionsItself(fn)
}

// mentionsItself reports whether a function is recursive, as far as its own text shows.
func mentionsItself(fn *syntax.Function) bool {
	return slices.ContainsFunc(fn.Captures, func(b *syntax.Binding) bool { return b.Name == fn.Name })
}

type estimator struct {
	slots []value.Value
	// countsRounds is false for the body of a function, whose loops make offers of their own.
	countsRounds bool
	work, nodes  float64
}

// inside returns the work of one round of a loop, or one call of a function.
func (e estimator) inside(outer syntax.Node) float64 {
	e.work = 1
	syntax.Walk(outer, func(n syntax.Node) bool {
		if n != outer {
			e.node(n)
		}
		return n == outer
	})
	return e.work
}

func (e *estimator) node(root syntax.Node) {
	syntax.Walk(root, func(n syntax.Node) bool {
		e.work, e.nodes = e.work+1, e.nodes+1
		switch n := n.(type) {
		case *syntax.For, *syntax.While, *syntax.Repeat:
			e.work += e.rounds(n) * e.inside(n)
			return false
		case *syntax.Function:
			return false
		case *syntax.Name, *syntax.Field:
			if v := e.variable(n.(syntax.Expr)); v.Kind() == value.ArrayKind {
				e.work += float64(v.Len())
			} else {
				e.work++
			}
		case *syntax.Index:
			return e.index(n)
		case *syntax.Call:
			name, named := n.Func.(*syntax.Name)
			if named && name.Binding.Scope == syntax.Local {
				e.work += callWork
			}
			if named && name.Binding.Scope == syntax.Library && e.libraryCall(name.Text, n.Args) {
				return false
			}
			return !named || name.Text != "size" && name.Text != "numel"
		}
		return true
	})
}

// libraryCall counts a call and its arguments if the function does more than a step for each element, and reports that.
func (e *estimator) libraryCall(name string, args []syntax.Expr) bool {
	fixed, each := 0.0, 1.0
	if fn := numeric.Lookup(name); fn != nil {
		each = float64(lower.Work(fn))
	} else if _, inQuasar := stdlib.Lookup(name); inQuasar {
		fixed, each = algorithmWork, algorithmWorkPerElement
	} else if name == "rand" || name == "randn" {
		fixed = drawWork
		for _, arg := range args {
			if extent := e.number(arg); extent >= 1 {
				fixed *= extent
			}
		}
	} else {
		return false
	}
	before := e.work
	for _, arg := range args {
		e.node(arg)
	}
	e.work += fixed + (each-1)*min(e.work-before, worthwhile)
	return true
}

// index counts the elements that are selected from a variable, and reports whether X is anything else.
func (e *estimator) index(n *syntax.Index) bool {
	name := n.X
	if !value.IsPath(name) {
		return true
	}
	selected, shape := 1.0, e.variable(name).Shape()
	for d, index := range n.Indices {
		switch index := index.(type) {
		case *syntax.Colon:
			if len(n.Indices) == 1 {
				selected *= float64(e.variable(name).Len())
			} else if d < len(shape) {
				selected *= float64(shape[d])
			}
		case *syntax.Range:
			selected *= e.count(index)
		default:
			e.node(index)
		}
	}
	e.work += selected
	return false
}

func (e *estimator) variable(path syntax.Expr) value.Value { return value.Peek(e.slots, path) }

func (e *estimator) rounds(loop syntax.Node) float64 {
	if !e.countsRounds {
		return 1
	}
	if counted, ok := loop.(*syntax.For); ok {
		if over, isRange := counted.Over.(*syntax.Range); isRange {
			return e.count(over)
		} else if items := e.variable(counted.Over); items.IsIndexable() {
			return float64(items.Len())
		}
	}
	return unknownRounds
}

func (e *estimator) count(r *syntax.Range) float64 {
	step := 1.0
	if r.Step != nil {
		step = e.number(r.Step)
	}
	if count := (e.number(r.Last)-e.number(r.First))/step + 1; !math.IsNaN(count) {
		return min(max(count, 1), math.MaxInt32)
	}
	return unknownRounds
}

// number returns the present value of a simple expression, or NaN.
func (e *estimator) number(x syntax.Expr) float64 {
	switch x := x.(type) {
	case *syntax.IntLit:
		return float64(x.Value)
	case *syntax.FloatLit:
		return x.Value
	case *syntax.Name, *syntax.Field:
		if v := e.variable(x); v.IsNumber() {
			return v.Float()
		}
	case *syntax.Unary:
		return -e.number(x.X)
	case *syntax.Binary:
		left, right := e.number(x.X), e.number(x.Y)
		switch x.Op {
		case syntax.Add:
			return left + right
		case syntax.Sub:
			return left - right
		case syntax.Mul:
			return left * right
		case syntax.Div:
			return left / right
		}
	case *syntax.Call:
		return e.size(x)
	}
	return math.NaN()
}

// size evaluates numel(x) or size(x, d).
func (e *estimator) size(call *syntax.Call) float64 {
	callee, named := call.Func.(*syntax.Name)
	if !named || len(call.Args) == 0 {
		return math.NaN()
	}
	v := e.variable(call.Args[0])
	if !v.IsIndexable() && v.Kind() != value.StringKind {
		return math.NaN()
	}
	if callee.Text == "numel" {
		return float64(v.Len())
	}
	if d := e.number(call.Args[len(call.Args)-1]); callee.Text == "size" && d >= 0 && d < float64(len(v.Shape())) {
		return float64(v.Shape()[int(d)])
	}
	return math.NaN()
}
