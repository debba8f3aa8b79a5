package lower

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/quasar/numeric"
	"github.com/blazar-lang/blazar/internal/quasar/syntax"
)

func (l *lowerer) statements(list []syntax.Stmt) {
	outer := l.trail
	defer func() { l.trail = outer }()
	for i, s := range list {
		l.follow(outer, list[i+1:])
		l.statement(s)
		if l.goOn(); l.b.Func.NumValues() > maxValues {
			l.refuse("it is too large")
		}
	}
}

func (l *lowerer) statement(s syntax.Stmt) {
	defer l.at(s)()
	l.avoidStops(s)
	switch s := s.(type) {
	case *syntax.ExprStmt:
		l.discard(s.X)
	case *syntax.If:
		l.ifChain(s, s.Branches)
	case *syntax.For:
		l.spillBefore(s)
		l.forLoop(s)
	case *syntax.While:
		l.spillBefore(s)
		l.conditionalLoop(s, s.Body, s.Cond, true)
	case *syntax.Repeat:
		l.spillBefore(s)
		l.conditionalLoop(s, s.Body, s.Until, false)
	case *syntax.Match:
		l.matchArms(s, l.value(s.Subject), s.Arms)
	case *syntax.Break:
		l.leave(l.frame.onBreak)
	case *syntax.Continue:
		l.leave(l.frame.onContinue)
	case *syntax.Return:
		l.leave(l.frame.onExit)
	case *syntax.Barrier:
		l.barrier()
	case *syntax.FuncDef:
		l.define(s)
	case *syntax.Try:
		l.refuse("it contains a try statement")
	case *syntax.Import, *syntax.TypeDef:
		l.refuse("it imports a module or defines a type")
	}
}

// branch is a condition that could be tested on entry, or a loop that could be unrolled, among those around the current code.
type branch struct {
	decision *decision
	outer    *branch
	counter  *ir.Value // of a loop
	// long marks a loop that is unrolled only for the sake of a list.
	long bool
}

// branchOn is choose for a condition that the program wrote. One that can be tested on entry is decided there if
// the other side cannot be translated, and always in the library, which picks its algorithms that way.
func (l *lowerer) branchOn(condition *ir.Value, live slotSet, then, otherwise func() symbol) symbol {
	if !condition.IsConst() && l.onEntry(condition) {
		d := l.nextDecision()
		if d.decided || l.frame.fn.At.File.Library {
			l.wantConstant(condition)
			truth, _ := l.decide(condition)
			condition = l.b.Bool(truth)
		} else {
			outer := l.branches
			l.branches = &branch{decision: d, outer: outer}
			defer func() { l.branches = outer }()
		}
	}
	return l.choose(condition, live, then, otherwise)
}

func (l *lowerer) ifChain(s *syntax.If, branches []*syntax.Branch) {
	if len(branches) == 0 {
		l.branchBody(s.Else)
		return
	}
	l.branchOn(l.condition(branches[0].Cond), l.frame.live.after[s],
		func() symbol { l.branchBody(branches[0].Body); return nil },
		func() symbol { l.ifChain(s, branches[1:]); return nil })
}

func (l *lowerer) matchArms(s *syntax.Match, subject symbol, arms []*syntax.Arm) {
	if len(arms) == 0 {
		return
	}
	fits := l.b.Bool(len(arms[0].Values) == 0)
	for _, candidate := range arms[0].Values {
		fits = l.shortCircuit(fits, true, func() *ir.Value {
			return l.truth(l.binary(syntax.Equal, numeric.Equal, subject, l.value(candidate)))
		})
	}
	l.branchOn(fits, l.frame.live.after[s],
		func() symbol { l.branchBody(arms[0].Body); return nil },
		func() symbol { l.matchArms(s, subject, arms[1:]); return nil })
}

// define makes a nested function, or adds it to the overloads of its name.
func (l *lowerer) define(def *syntax.FuncDef) {
	slot := def.Name.Binding.Slot
	var funcs []symbol
	if l.frame.live.definitions[def.Name.Binding] > 1 {
		funcs = slices.DeleteFunc(l.candidates(l.read(l.frame.slots[slot])), func(old symbol) bool {
			return functionOf(old) == def.Func || functionOf(old).Name != def.Func.Name
		})
	}
	l.frame.set(slot, nil) // a function that calls itself finds itself late
	if funcs = append(funcs, l.newClosure(def.Func)); len(funcs) == 1 {
		l.frame.set(slot, funcs[0])
	} else {
		l.frame.set(slot, &overloads{funcs})
	}
}

func (l *lowerer) newClosure(fn *syntax.Function) *closure {
	captured := mapped(fn.Captures, func(b *syntax.Binding) symbol { return l.unspilled(l.frame.slots[b.Outer.Slot]) })
	return &closure{fn, keep(captured), l.frame}
}
