package value

import (
	"fmt"
	"math"
	"slices"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/quasar/numeric"
	"github.com/blazar-lang/blazar/internal/quasar/syntax"
)

// Arity returns how many arguments a function takes. Special parameters are never passed.
func Arity(fn *syntax.Function) (least, most int) {
	for _, p := range fn.Params {
		switch {
		case p.Variadic:
			return least, Variadic
		case p.Special == syntax.Ordinary:
			if most++; p.Default == nil {
				least = most
			}
		}
	}
	return least, most
}

// CheckCount returns an error unless a function of that name and arity takes so many arguments.
func CheckCount(name string, least, most, count int) error {
	if count >= least && (count <= most || most == Variadic) {
		return nil
	}
	return fmt.Errorf("%s takes %s, but got %d", name, CountOfArguments(least, most), count)
}

// CountOfArguments spells an arity.
func CountOfArguments(least, most int) string {
	switch {
	case most == Variadic:
		return "at least " + CountOfArguments(least, least)
	case least != most:
		return fmt.Sprintf("%d to %d arguments", least, most)
	case least == 1:
		return "1 argument"
	default:
		return fmt.Sprintf("%d arguments", least)
	}
}

// Bind puts arguments into the slots of their parameters, which must hold the zero T. The last len(names) are
// passed by name, and gather makes the value of a variadic parameter.
func Bind[T comparable](fn *syntax.Function, slots, args []T, names []string, gather func([]T) T) error {
	var unset T
	if fn.Faulty { // any call gets as far as its mistake
		args, names = nil, nil
	}
	positional, named := args[:len(args)-len(names)], args[len(args)-len(names):]
	if least, most := Arity(fn); names == nil || most != Variadic && len(positional) > most {
		if err := CheckCount(fn.Name, least, most, len(args)); err != nil {
			return err
		}
	}
	for i, p := range fn.Params {
		switch {
		case p.Variadic:
			slots[i] = gather(positional)
		case p.Special == syntax.Ordinary && len(positional) > 0:
			slots[i], positional = positional[0], positional[1:]
		}
	}
	for k, name := range names {
		i := slices.IndexFunc(fn.Params, func(p *syntax.Param) bool { return p.Name.Text == name })
		if i < 0 {
			return fmt.Errorf("%s has no parameter `%s`", fn.Name, name)
		}
		if slots[i] != unset {
			return fmt.Errorf("the parameter `%s` of %s is given twice", name, fn.Name)
		}
		slots[i] = named[k]
	}
	for i, p := range fn.Params {
		if slots[i] == unset && p.Default == nil && p.Special == syntax.Ordinary {
			return fmt.Errorf("the parameter `%s` of %s is not given", p.Name.Text, fn.Name)
		}
	}
	return nil
}

// InferTypes binds the type parameters of a function from the arguments in its slots.
func InferTypes(fn *syntax.Function, slots []Value) {
	for i, p := range fn.Params {
		if fn.TypeParams != nil && p.Type != nil && slots[i].IsDefined() {
			infer(fn, slots, p.Type, TypeOf(slots[i]))
		}
	}
}

// infer binds the type parameters in an annotation. Of two types of number it keeps the wider.
func infer(fn *syntax.Function, slots []Value, written *syntax.Type, actual *Type) {
	if len(written.Args) == 1 && actual.Kind == ArrayType {
		infer(fn, slots, written.Args[0], actual.Elem)
	}
	if actual.Kind == ClassType && len(written.Args) == len(actual.Class.Args) {
		for i, arg := range written.Args {
			infer(fn, slots, arg, actual.Class.Args[i])
		}
	}
	if written.Pointee != nil {
		infer(fn, slots, written.Pointee, actual)
	}
	if written.Name == nil || !slices.ContainsFunc(fn.TypeParams, func(p *syntax.Name) bool { return p.Binding == written.Name.Binding }) {
		return
	}
	place := &slots[written.Name.Binding.Slot]
	switch known := place.Type(); {
	case known == nil:
		*place = OfType(actual)
	case known.Kind == NumberType && actual.Kind == NumberType && known.Number != actual.Number && actual.Number != array.Int32:
		*place = OfType(NumberOf(numeric.Widest(known.Number, actual.Number)))
	}
}

// Truncating is the cost of passing a fraction as an int. It is still below Misfit.
const Truncating = Misfit / 16

// YieldingCost returns the cost from which a program's function leaves a call to the library's function of its name.
// It truncates arguments rather than yield to an array algorithm, but not to a built-in function such as mod.
func YieldingCost(library Value) Cost {
	if Candidates(library) != nil {
		return Misfit
	}
	return Truncating
}

// CallCost ranks how well the arguments in slots fit a function. Declared gives the type of a parameter that has one.
func CallCost(fn *syntax.Function, slots []Value, declared func(param int) *Type) Cost {
	if fn.Faulty {
		return Truncating - 1 // any other definition that fits is better
	}
	total := Exact
	for i, p := range fn.Params {
		switch v := slots[i]; {
		case !v.IsDefined():
			total++ // prefer the function that needs no default
		case p.Variadic:
			total += Widening - 1
		case p.Type == nil:
			total += Generic
		default:
			t := declared(i)
			if total += Fit(v, t); t.Number.IsInteger() && v.IsScalar() && v.Float() != math.Trunc(v.Float()) {
				total += Truncating
			}
		}
	}
	return total + Cost(len(fn.TypeParams))*Generic/4
}
