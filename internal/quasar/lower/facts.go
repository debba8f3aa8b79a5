package lower

import "github.com/blazar-lang/blazar/internal/quasar/syntax"

// loopFacts is what the text of a loop, or of a function's body, shows.
type loopFacts struct {
	// assigned holds the variables that the statements rebind.
	assigned slotSet
	// storedIn holds those that they store elements in.
	storedIn slotSet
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
	facts := &loopFacts{assigned: newSlotSet(fn), storedIn: newSlotSet(fn)}
	assign := func(name *syntax.Name) { facts.assigned.add(name.Binding.Slot) }
	syntax.Walk(loop, func(n syntax.Node) bool {
		if n == loop {
			return true
		}
		switch n := n.(type) {
		case *syntax.For, *syntax.While, *syntax.Repeat:
			inner := a.loop(fn, n)
			facts.assigned, facts.storedIn = facts.assigned.with(inner.assigned), facts.storedIn.with(inner.storedIn)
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
			if element, ok := n.Target.(*syntax.Index); ok {
				facts.updatesElements = facts.updatesElements || n.Op != syntax.NoOp
				if name, ok := element.X.(*syntax.Name); ok && name.Binding.Scope == syntax.Local {
					facts.storedIn.add(name.Binding.Slot)
				}
			}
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
