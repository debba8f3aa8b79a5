package lower

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/ir"
)

// decide returns the truth of a condition if that is certain, or can be tested on entry. In the
// second case the program is specialised on it.
func (l *lowerer) decide(condition *ir.Value) (truth, ok bool) {
	if condition = l.b.Decide(condition); condition.IsConst() {
		return condition.IsTrue(), true
	}
	if !l.onEntry(condition) {
		return false, false
	}
	if truth = l.assumed.values[l.term(condition)] != 0; !truth {
		condition = l.b.Not(condition)
	}
	required := l.term(condition)
	l.calling.Assumptions[required].Required = true
	return truth, true
}

// assume specialises the program on a condition, if that can be tested on entry and holds now.
func (l *lowerer) assume(condition *ir.Value) bool {
	if condition.IsConst() || !l.onEntry(condition) {
		return condition.IsTrue()
	}
	term := l.term(condition)
	l.calling.Assumptions[term].Required = l.assumed.values[term] != 0
	return l.assumed.values[term] != 0
}

// fixedShape returns the extents of an array with at most so many elements. Inside a loop, the program is
// specialised on those that are known on entry.
func (l *lowerer) fixedShape(extents []*ir.Value, most int) ([]int, bool) {
	shape, fits := make([]int, len(extents)), l.b.Bool(true)
	for d, extent := range extents {
		if !extent.IsConst() && (l.loops == 0 || !l.onEntry(extent)) {
			return nil, false
		}
		term := l.term(extent)
		shape[d] = int(int32(l.assumed.values[term]))
		if fits = l.b.And(fits, l.b.Eq(extent, l.b.Int(shape[d]))); shape[d] < 1 || product(shape[:d+1]) > most {
			return nil, false
		}
	}
	return shape, l.assume(fits)
}

// needed returns the formula without the terms that no required one depends on.
func (f Formula) needed() Formula {
	used := make([]bool, len(f))
	for i, t := range slices.Backward(f) {
		if used[i] = used[i] || t.Required; used[i] {
			for _, arg := range t.Args {
				used[arg] = true
			}
		}
	}
	var kept Formula
	places := make([]int, len(f))
	for i, t := range f {
		if places[i] = len(kept); used[i] {
			for k, arg := range t.Args {
				t.Args[k] = places[arg]
			}
			kept = append(kept, t)
		}
	}
	return kept
}

// assumptions is the state of Calling.Assumptions while it grows.
type assumptions struct {
	computable map[*ir.Value]bool
	limits     map[*ir.Value]limits
	terms      map[*ir.Value]int
	values     []ir.Bits // on the samples
}

// onEntry reports whether v is a function of the program's arguments that ir.Eval can compute.
func (l *lowerer) onEntry(v *ir.Value) bool {
	computable, seen := l.assumed.computable[v]
	if !seen {
		_, isArgument := l.argumentOf[v]
		computable = isArgument || v.Op >= ir.OpConst && v.Op <= ir.OpWrap
		for _, arg := range v.Args {
			computable = computable && l.onEntry(arg)
		}
		l.assumed.computable[v] = computable
	}
	return computable
}

func (l *lowerer) term(v *ir.Value) int {
	if index, seen := l.assumed.terms[v]; seen {
		return index
	}
	t := Term{Op: v.Op, Result: v.Type, Bits: ir.Bits(v.Int)}
	if v.Op == ir.OpParam {
		t.Bits = ir.Bits(l.argumentOf[v])
	}
	for i, arg := range v.Args {
		t.Operand, t.Args[i] = v.Args[0].Type, l.term(arg)
	}
	l.assumed.terms[v] = len(l.calling.Assumptions)
	l.calling.Assumptions = append(l.calling.Assumptions, t)
	l.assumed.values = append(l.assumed.values, t.Eval(l.assumed.values, func(arg int) ir.Bits { return l.arguments[arg].sample }))
	return l.assumed.terms[v]
}
