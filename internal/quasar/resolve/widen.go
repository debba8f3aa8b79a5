package resolve

import (
	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/quasar/numeric"
	"github.com/blazar-lang/blazar/internal/quasar/syntax"
	"github.com/blazar-lang/blazar/internal/quasar/value"
)

// widen marks the variables of a device function that its text shows to be given a scalar. What only
// the types of untyped arguments would show is widened when it happens, which differs in nothing
// but the overflow and rounding of large ints before then.
func widen(assigns []*syntax.Assign) {
	for changed := true; changed; {
		changed = false
		for _, a := range assigns {
			name, ok := a.Target.(*syntax.Name)
			if ok && name.Declared == nil && !name.Binding.Widened && (divides(a.Op) || yieldsScalar(a.Value)) {
				name.Binding.Widened, changed = true, true
			}
		}
	}
}

func divides(op syntax.Op) bool { return op == syntax.Div || op == syntax.ElemDiv }

func yieldsScalar(e syntax.Expr) bool {
	switch e := e.(type) {
	case *syntax.FloatLit:
		return true
	case *syntax.Unary:
		return e.Op != syntax.Not && yieldsScalar(e.X)
	case *syntax.Binary:
		return divides(e.Op) || e.Op < syntax.Equal && (yieldsScalar(e.X) || yieldsScalar(e.Y))
	case *syntax.Conditional:
		return yieldsScalar(e.Then) || yieldsScalar(e.Else)
	case *syntax.Index:
		return yieldsScalar(e.X)
	case *syntax.Call:
		return callYieldsScalar(e)
	case *syntax.Name:
		if t := e.Declared; t != nil && t.Name != nil && t.Args == nil {
			declared := value.BuiltinType(t.Name.Text, array.Float32)
			return declared != nil && (declared.Number.IsFloat() || declared.Elem != nil && declared.Elem.Number.IsFloat())
		}
		return e.Binding != nil && e.Binding.Widened
	}
	return false
}

// callYieldsScalar knows the element-wise functions. It takes an argument for an int unless it shows to be a scalar.
func callYieldsScalar(call *syntax.Call) bool {
	callee, named := call.Func.(*syntax.Name)
	if !named || callee.Binding.Scope != syntax.Library || numeric.Lookup(callee.Text) == nil {
		return false
	}
	elems := make([]array.Elem, len(call.Args))
	for i, arg := range call.Args {
		if elems[i] = array.Int32; yieldsScalar(arg) {
			elems[i] = array.Float32
		}
	}
	result, err := numeric.Lookup(callee.Text).Result(array.Float32, elems...)
	return err == nil && result.IsFloat()
}
