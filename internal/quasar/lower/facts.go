package lower

import "github.com/blazar-lang/blazar/internal/quasar/syntax"

// loopFacts is what the text of a loop, or of a function's body, shows.
type loopFacts struct {
	// assigned holds the variables that the statements rebind.
	assigned slotSet
	// breaks and continues concern the loop itself.
	breaks, continues, returns bool
	updatesElements            bool
}

func countDefinitions(fn *syntax.Function) map[*syntax.Binding]int {
	counts := map[*syntax.Binding]int{}
	syntax.Walk(fn, func(n syntax.Node) bool {
		def, defines := n.(*syntax.FuncDef)
		if defines {
			counts[def.Name.Binding]++
		}
		_, isExpr := n.(syntax.Expr)
		return !defines && !isExpr
	})
	return counts
}

// loop returns the facts about the inside of a loop of fn, or of fn itself.
func (a *Analyses) loop(fn *syntax.Function, loop syntax.Node) *loopFacts {
	if known, ok := a.loops[loop]; ok {
		return known
	}
	facts := &loopFacts{assigned: newSlotSet(fn)}
	assign := func(name *syntax.Name) { facts.assigned.add(name.Binding.Slot) }
	syntax.Walk(loop, func(n syntax.Node) bool {
		if n == loop {
			return true
		}
		switch n := n.(type) {
		case *syntax.For, *syntax.While, *syntax.Repeat:
			inner := a.loop(fn, n)
			facts.assigned = facts.assigned.with(inner.assigned)
			facts.returns = facts.returns || inner.returns
			facts.updatesElements = facts.updatesElements || inner.updatesElements
			if counted, ok := n.(*syntax.For); ok {
				assign(counted.Var)
			}
			return false
		case *syntax.Function:
			return false
		case *syntax.FuncDef:
			assign(n.Name)
		case *syntax.Assign:
			eachTargetName(n.Target, assign)
			_, isElement := n.Target.(*syntax.Index)
			facts.updatesElements = facts.updatesElements || isElement && n.Op != syntax.NoOp
		case *syntax.Break:
			facts.breaks = true
		case *syntax.Continue:
			facts.continues = true
		case *syntax.Return:
			facts.returns = true
		}
		return true
	})
	if a.loops == nil {
		a.loops = map[syntax.Node]*loopFacts{}
	}
	a.loops[loop] = facts
	return facts
}
