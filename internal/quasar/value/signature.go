package value

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/quasar/syntax"
)

// Signature is what a function type says of its functions.
//
// A function fits unless no call of that form could work: it is a kernel and the type is not or the reverse, it takes
// another number of arguments or has too few outputs, or it declares a type that nothing of the signature's converts to.
type Signature struct {
	Kind            syntax.FuncKind
	Params, Results []*Type
}

var kindWords = [...]string{syntax.DeviceFunc: "__device__ ", syntax.KernelFunc: "__kernel__ "}

// String spells the type as a program would.
func (s *Signature) String() string {
	list := func(types []*Type) string {
		if len(types) == 1 {
			return types[0].String()
		}
		return "(" + joinTypes(types) + ")"
	}
	return "[" + kindWords[s.Kind] + list(s.Params) + " -> " + list(s.Results) + "]"
}

// evalSignature takes only built-in types into account: any other is ??.
func evalSignature(written *syntax.Signature, scalar array.Elem) *Signature {
	s := &Signature{Kind: written.Kind}
	for _, t := range written.Params {
		s.Params = append(s.Params, staticType(t, scalar))
	}
	for _, t := range written.Results {
		s.Results = append(s.Results, staticType(t, scalar))
	}
	return s
}

func staticType(written *syntax.Type, scalar array.Elem) *Type {
	if written != nil && IsStatic(written) {
		if t, err := EvalType(written, nil, scalar); err == nil {
			return t
		}
	}
	return Any
}

// signatureOf returns what the text of a function says of its type.
func signatureOf(fn *syntax.Function) *Signature {
	s := &Signature{Kind: fn.Kind}
	for _, p := range fn.Params {
		s.Params = append(s.Params, staticType(p.Type, array.Float32))
	}
	for _, p := range fn.Outputs {
		s.Results = append(s.Results, staticType(p.Type, array.Float32))
	}
	if fn.Result != nil && fn.Kind != syntax.KernelFunc {
		s.Results = []*Type{Any}
	}
	return s
}

// cost ranks how well a function, a type or null fits.
func (s *Signature) cost(v Value) Cost {
	if builtin, ok := v.Function().(*Builtin); ok {
		if s.Kind == syntax.KernelFunc || CheckCount("", builtin.MinArgs, builtin.MaxArgs, len(s.Params)) != nil {
			return Misfit
		}
		return Exact + 1
	}
	candidates := Candidates(v)
	if candidates == nil {
		return Exact + 1
	}
	least := Misfit
	for _, c := range candidates {
		least = min(least, s.costOf(c.Func))
	}
	return least
}

func (s *Signature) costOf(fn *syntax.Function) Cost {
	own, total := signatureOf(fn), Exact
	least, most := Arity(fn)
	if fn.Faulty { // calling it says what is wrong
		return Generic
	}
	switch count := len(s.Params); {
	case (fn.Kind == syntax.KernelFunc) != (s.Kind == syntax.KernelFunc), fn.Result == nil && len(own.Results) < len(s.Results):
		return Misfit
	case count == len(fn.Params): // a kernel's type may list its special parameters, or not
	case count < least || count > most && most != Variadic:
		return Misfit
	default:
		own.Params, total = ordinary(fn, own.Params), Exact+1
	}
	for i, t := range s.Params[:min(len(s.Params), len(own.Params))] {
		if most != Variadic || i < len(own.Params)-1 {
			total += typeCost(t, own.Params[i])
		}
	}
	for i, t := range own.Results[:min(len(s.Results), len(own.Results))] {
		total += typeCost(t, s.Results[i])
	}
	return min(total, Misfit)
}

// ordinary drops the types of a function's special parameters.
func ordinary(fn *syntax.Function, types []*Type) []*Type {
	i := -1
	return slices.DeleteFunc(types, func(*Type) bool {
		i++
		return fn.Params[i].Special != syntax.Ordinary
	})
}

// typeCost is 0 for types that are spelt alike, and Misfit if no ordinary value of one converts to the other.
func typeCost(from, to *Type) Cost {
	switch {
	case from.String() == to.String():
		return Exact
	case from.Kind == AnyType || to.Kind == AnyType:
		return Exact + 1
	case from.Kind != to.Kind, from.Number.IsComplex() && !to.Number.IsComplex():
		return Misfit
	case from.Kind == ArrayType && (from.IsFixed() && to.IsFixed() && !slices.Equal(from.Extents, to.Extents) || typeCost(from.Elem, to.Elem) == Misfit):
		return Misfit
	default:
		return Exact + 2
	}
}
