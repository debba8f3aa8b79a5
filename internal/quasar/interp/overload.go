package interp

import (
	"math"
	"slices"

	"github.com/blazar-lang/blazar/internal/quasar/syntax"
	"github.com/blazar-lang/blazar/internal/quasar/value"
	"github.com/blazar-lang/blazar/internal/source"
)

// callOverloads calls the function that fits best. A user's function leaves to the library's of the
// same name the calls that it cannot take.
func (t *thread) callOverloads(site *callSite, fn value.Value, args []value.Value, names []string) value.Value {
	candidates := value.Candidates(fn)
	c, f, fits := t.choose(candidates, args, names)
	if overloads, several := fn.Function().(*value.Overloads); several && fits && names == nil {
		t.remember(site, overloads, c, f, args)
	}
	if first := candidates[0].Func; !fits && !first.At.File.Library {
		if fallback := t.lookup(first.Name); fallback.IsDefined() && names == nil && (f == nil || f.cost() >= value.YieldingCost(fallback)) {
			return t.call(site, fallback, args, nil)
		}
	}
	if f == nil {
		t.failToChoose(site, candidates, args, names)
	}
	return t.run(site, f)
}

// choice is the overload that a site has called for arguments like some.
type choice struct {
	among  *value.Overloads
	guards []value.Guard
	chosen *value.Closure
}

// recall returns the overload that the site knows to fit best, or nil.
func (site *callSite) recall(among *value.Overloads, args []value.Value) *value.Closure {
	for i := range site.choices {
		if c := &site.choices[i]; c.among == among && slices.EqualFunc(c.guards, args, value.Guard.Admits) {
			return c.chosen
		}
	}
	return nil
}

// remember notes a choice, if the types of the arguments alone have decided it and will always do so.
func (t *thread) remember(site *callSite, among *value.Overloads, chosen *value.Closure, f *frame, args []value.Value) {
	const maxChoices = 8
	isUnsettled := func(c *value.Closure) bool { return c.Outer != nil || !t.codeOf(c).isLasting }
	isUnguarded := func(v value.Value) bool { _, guarded := value.GuardOf(v); return !guarded }
	if len(site.choices) == maxChoices || !f.code.takesDirectly(len(args)) || slices.ContainsFunc(args, isUnguarded) ||
		slices.ContainsFunc(among.Funcs, isUnsettled) || f.cost() >= value.Narrowing {
		return
	}
	guards := make([]value.Guard, len(args))
	for i, arg := range args {
		guards[i], _ = value.GuardOf(arg)
	}
	site.choices = append(site.choices, choice{among, guards, chosen})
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
	return chosen, best, least < value.Truncating
}

func (f *frame) cost() value.Cost {
	return value.CallCost(f.Func, f.Slots, func(param int) *value.Type { return f.code.paramTypes[param].in(f) })
}

// checkCount returns an error unless a function takes so many arguments.
func checkCount(fn *syntax.Function, count int) error {
	least, most := value.Arity(fn)
	return value.CheckCount(fn.Name, least, most, count)
}

// bind puts arguments into a new frame without converting them, and infers the type parameters.
func (t *thread) bind(c *value.Closure, args []value.Value, names []string) (*frame, error) {
	f := t.frameFor(c)
	if err := value.Bind(c.Func, f.Slots, args, names, t.cellOf); err != nil {
		f.release()
		return nil, err
	}
	value.InferTypes(c.Func, f.Slots)
	return f, nil
}

func (t *thread) failToChoose(site *callSite, candidates []*value.Closure, args []value.Value, names []string) {
	d := source.Errorf(site.at, "%s", value.NoOverload(candidates[0].Func, args))
	if len(candidates) == 1 {
		_, err := t.bind(candidates[0], args, names)
		d.Message = err.Error()
	}
	for _, c := range candidates {
		if header := c.Func.At; !header.File.Library {
			d = d.Note(header, "defined here")
		}
	}
	t.fail(d)
}
