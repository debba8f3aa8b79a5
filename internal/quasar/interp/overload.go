package interp

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/quasar/numeric"
	"github.com/blazar-lang/blazar/internal/quasar/syntax"
	"github.com/blazar-lang/blazar/internal/quasar/value"
	"github.com/blazar-lang/blazar/internal/source"
)

// callOverloads calls the function that fits best. A user's function leaves to the library's of the
// same name the calls that it cannot take.
func (t *thread) callOverloads(site *callSite, candidates []*value.Closure, args []value.Value, names []string) value.Value {
	_, f, fits := t.choose(candidates, args, names)
	if first := candidates[0].Func; !fits && !first.At.File.Library {
		if fallback := t.lookup(first.Name); fallback.IsDefined() && names == nil {
			return t.call(site, fallback, args, nil)
		}
	}
	if f == nil {
		t.failToChoose(site, candidates, args, names)
	}
	return t.run(site, f)
}

// choose returns the candidate that fits best, with a frame that holds the arguments. If they do not
// quite fit it, running it either truncates them or says what is wrong.
func (t *thread) choose(candidates []*value.Closure, args []value.Value, names []string) (chosen *value.Closure, best *frame, fits bool) {
	least, bound := value.Cost(math.MaxInt), 0
	for _, c := range candidates {
		f, err := t.bind(c, args, names)
		if err != nil {
			continue
		}
		bound++
		if cost := f.cost(); cost <= least {
			chosen, best, f, least = c, f, best, cost
		}
		if f != nil {
			f.release()
		}
	}
	if least >= value.Misfit && bound > 1 {
		return nil, nil, false
	}
	return chosen, best, least < truncating
}

// truncating is the cost of passing a fraction as an int, and still below value.Misfit.
const truncating = value.Misfit / 16

func (f *frame) cost() value.Cost {
	total := value.Exact
	for i, p := range f.Func.Params {
		switch v, declared := f.Slots[i], f.code.paramTypes[i]; {
		case !v.IsDefined():
			total++ // prefer the function that needs no default
		case p.Variadic:
			total += value.Widening - 1
		case declared == nil:
			total += value.Generic
		default:
			t := declared.in(f)
			if total += value.Fit(v, t); t.Number.IsInteger() && v.IsScalar() && v.Float() != math.Trunc(v.Float()) {
				total += truncating
			}
		}
	}
	return total + value.Cost(len(f.Func.TypeParams))*value.Generic/4
}

// arity returns how many arguments a function takes. Special parameters are never passed.
func arity(fn *syntax.Function) (least, most int) {
	for _, p := range fn.Params {
		switch {
		case p.Variadic:
			return least, value.Variadic
		case p.Special == syntax.Ordinary:
			if most++; p.Default == nil {
				least = most
			}
		}
	}
	return least, most
}

func acceptsCount(fn *syntax.Function, count int) bool {
	least, most := arity(fn)
	return count >= least && (count <= most || most == value.Variadic)
}

func countMismatch(fn *syntax.Function, count int) error {
	return fmt.Errorf("%s takes %s, but got %d", fn.Name, countOfArguments(arity(fn)), count)
}

// bind puts arguments into a new frame without converting them, and infers the type parameters.
func (t *thread) bind(c *value.Closure, args []value.Value, names []string) (*frame, error) {
	fn := c.Func
	positional, named := args[:len(args)-len(names)], args[len(args)-len(names):]
	if _, most := arity(fn); names == nil && !acceptsCount(fn, len(args)) || most != value.Variadic && len(positional) > most {
		return nil, countMismatch(fn, len(args))
	}
	f := t.frameFor(c)
	for i, p := range fn.Params {
		switch {
		case p.Variadic:
			rest := make([]value.Value, len(positional))
			for k, v := range positional {
				rest[k] = t.unshared(v)
			}
			f.Slots[i] = value.CellOf(rest...)
		case p.Special == syntax.Ordinary && len(positional) > 0:
			f.Slots[i], positional = positional[0], positional[1:]
		}
	}
	for k, name := range names {
		i := slices.IndexFunc(fn.Params, func(p *syntax.Param) bool { return p.Name.Text == name })
		if i < 0 {
			return nil, fmt.Errorf("%s has no parameter `%s`", fn.Name, name)
		}
		if f.Slots[i].IsDefined() {
			return nil, fmt.Errorf("the parameter `%s` of %s is given twice", name, fn.Name)
		}
		f.Slots[i] = named[k]
	}
	for i, p := range fn.Params {
		switch given := f.Slots[i].IsDefined(); {
		case !given && p.Default == nil && p.Special == syntax.Ordinary:
			return nil, fmt.Errorf("the parameter `%s` of %s is not given", p.Name.Text, fn.Name)
		case given && p.Type != nil && fn.TypeParams != nil:
			f.infer(p.Type, value.TypeOf(f.Slots[i]))
		}
	}
	return f, nil
}

// infer binds the type parameters in an annotation. Of two types of number it keeps the wider.
func (f *frame) infer(written *syntax.Type, actual *value.Type) {
	if len(written.Args) == 1 && actual.Kind == value.ArrayType {
		f.infer(written.Args[0], actual.Elem)
	}
	if written.Name == nil || !slices.ContainsFunc(f.Func.TypeParams, func(p *syntax.Name) bool { return p.Binding == written.Name.Binding }) {
		return
	}
	place := &f.Slots[written.Name.Binding.Slot]
	switch known := place.Type(); {
	case known == nil:
		*place = value.OfType(actual)
	case known.Kind == value.NumberType && actual.Kind == value.NumberType && known.Number != actual.Number && actual.Number != array.Int32:
		*place = value.OfType(value.NumberOf(numeric.Widest(known.Number, actual.Number)))
	}
}

func (t *thread) failToChoose(site *callSite, candidates []*value.Closure, args []value.Value, names []string) {
	types := make([]string, len(args))
	for i, arg := range args {
		types[i] = value.TypeOf(arg).String()
	}
	d := source.Errorf(site.at, "no definition of %s takes (%s)", candidates[0].Func.Name, strings.Join(types, ", "))
	if len(candidates) == 1 {
		_, err := t.bind(candidates[0], args, names)
		d.Message = err.Error()
	}
	for _, c := range candidates {
		if header := c.Func.At; !header.File.Library {
			d.Note(header, "defined here")
		}
	}
	t.fail(d)
}
