package resolve

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/quasar/numeric"
	"github.com/blazar-lang/blazar/internal/quasar/syntax"
	"github.com/blazar-lang/blazar/internal/quasar/value"
)

// widening is when an expression of device code gives scalars: always, or if any of some inputs holds them.
type widening struct {
	always bool
	inputs []*syntax.Binding
}

func (w widening) or(other widening) widening {
	w.always = w.always || other.always
	for _, input := range other.inputs {
		if !slices.Contains(w.inputs, input) {
			w.inputs = append(slices.Clip(w.inputs), input)
		}
	}
	return w
}

// widener finds the variables of a device function that are given a scalar anywhere, and so are one throughout.
type widener struct {
	fn *syntax.Function
	// given counts the values that each variable is given, other than as an argument.
	given map[*syntax.Binding]int
}

func widen(fn *syntax.Function, assigns []*syntax.Assign) {
	w := widener{fn, map[*syntax.Binding]int{}}
	assigns = slices.DeleteFunc(slices.Clone(assigns), func(a *syntax.Assign) bool {
		name, ok := a.Target.(*syntax.Name)
		return !ok || name.Declared != nil
	})
	for _, a := range assigns {
		w.given[a.Target.(*syntax.Name).Binding]++
	}
	for _, output := range fn.Outputs {
		w.given[output.Name.Binding]++ // it starts at zero
	}
	for changed := true; changed; {
		changed = false
		for _, a := range assigns {
			b := a.Target.(*syntax.Name).Binding
			now := widening{b.Widened || divides(a.Op), b.WidenedBy}.or(w.of(a.Value))
			changed = changed || now.always != b.Widened || len(now.inputs) > len(b.WidenedBy)
			b.Widened, b.WidenedBy = now.always, now.inputs
		}
	}
	for b, count := range w.given {
		if b.Widened || count == 1 && !w.isInput(b) { // then there is no int to widen
			b.WidenedBy = nil
		}
	}
	fn.GivesScalar = fn.Result != nil && w.of(fn.Result).always || fn.Outputs != nil && w.of(fn.Outputs[0].Name).always
}

func divides(op syntax.Op) bool { return op == syntax.Div || op == syntax.ElemDiv }

// isInput reports whether a variable has a value when the function starts.
func (w widener) isInput(b *syntax.Binding) bool {
	return b.Scope == syntax.Local && (b.Slot < len(w.fn.Params) || b.Outer != nil)
}

func (w widener) of(e syntax.Expr) widening {
	switch e := e.(type) {
	case *syntax.FloatLit:
		return widening{always: true}
	case *syntax.Unary:
		if e.Op != syntax.Not {
			return w.of(e.X)
		}
	case *syntax.Binary:
		if e.Op < syntax.Equal {
			return widening{always: divides(e.Op)}.or(w.of(e.X)).or(w.of(e.Y))
		}
	case *syntax.Conditional:
		return w.of(e.Then).or(w.of(e.Else))
	case *syntax.Index:
		return w.of(e.X)
	case *syntax.Call:
		return w.ofCall(e)
	case *syntax.Name:
		return w.ofName(e)
	}
	return widening{}
}

func (w widener) ofName(e *syntax.Name) widening {
	b := e.Binding
	if t := e.Declared; t != nil && t.Name != nil && t.Args == nil {
		if declared := value.BuiltinType(t.Name.Text, array.Float32); declared != nil {
			return widening{always: declared.Number.IsFloat() || declared.Elem != nil && declared.Elem.Number.IsFloat()}
		}
	}
	switch {
	case b == nil:
		return widening{}
	case b.Scope == syntax.Library:
		return widening{always: b.Name == "pi"}
	case w.isInput(b) && w.given[b] == 0:
		return widening{inputs: []*syntax.Binding{b}}
	default:
		return widening{b.Widened, b.WidenedBy}
	}
}

// keepsElements lists the library's functions of one array that give a scalar if its elements are.
var keepsElements = []string{"sum", "prod", "min", "max"}

// ofCall knows the element-wise functions and the reductions. A function that is an input says what it gives.
func (w widener) ofCall(call *syntax.Call) (result widening) {
	callee, named := call.Func.(*syntax.Name)
	switch {
	case !named:
		return result
	case callee.Binding.Scope != syntax.Library:
		if w.isInput(callee.Binding) && w.given[callee.Binding] == 0 {
			result.inputs = []*syntax.Binding{callee.Binding}
		}
		return result
	case len(call.Args) == 1 && slices.Contains(keepsElements, callee.Text):
		return w.of(call.Args[0])
	case numeric.Lookup(callee.Text) == nil:
		return result
	}
	givesScalar := func(scalarArg int) bool {
		elems := slices.Repeat([]array.Elem{array.Int32}, len(call.Args))
		if scalarArg >= 0 {
			elems[scalarArg] = array.Float32
		}
		elem, err := numeric.Lookup(callee.Text).Result(array.Float32, elems...)
		return err == nil && elem.IsFloat()
	}
	result.always = givesScalar(-1)
	for i, arg := range call.Args {
		if !result.always && givesScalar(i) {
			result = result.or(w.of(arg))
		}
	}
	return result
}
