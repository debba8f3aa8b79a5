package lower

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/kernel/fft"
	"github.com/blazar-lang/blazar/internal/quasar/syntax"
)

// liveness says which variables of a function may still be read at each point.
type liveness struct {
	entry, exit  slotSet
	all, outputs slotSet
	// definitions counts the functions that are defined under each name.
	definitions map[*syntax.Binding]int
	// afterExpr is for the expressions that are statements, and guarded what the handlers around a loop read.
	afterExpr map[syntax.Expr]slotSet
	guarded   map[syntax.Stmt]slotSet
	after     map[syntax.Stmt]slotSet
	// start is for the first statement of each block.
	start map[syntax.Stmt]slotSet
	// head is for the start of a loop's round, before its test, and tail for the end of its body.
	head, tail map[syntax.Stmt]slotSet
}

// Analyses remembers what is known about functions from their text alone. The zero value is ready.
type Analyses struct {
	live  map[*syntax.Function]*liveness
	loops map[syntax.Node]*loopFacts
	// plans serves the transforms of all regions.
	plans *fft.Plans
}

func (a *Analyses) liveness(fn *syntax.Function) *liveness {
	if known, ok := a.live[fn]; ok {
		return known
	}
	flow := backwardFlow{fn: fn, always: newSlotSet(fn), liveness: &liveness{
		start: map[syntax.Stmt]slotSet{}, after: map[syntax.Stmt]slotSet{}, head: map[syntax.Stmt]slotSet{}, tail: map[syntax.Stmt]slotSet{},
		definitions: countDefinitions(fn), afterExpr: map[syntax.Expr]slotSet{}, guarded: map[syntax.Stmt]slotSet{},
	}}
	flow.solve()
	if a.live == nil {
		a.live = map[*syntax.Function]*liveness{}
	}
	a.live[fn] = flow.liveness
	return flow.liveness
}

type backwardFlow struct {
	*liveness
	fn *syntax.Function
	// always holds what a closure may look up late, and inside `try` what the handler reads.
	always              slotSet
	handlers            slotSet // always, but nil outside `try`
	onBreak, onContinue slotSet
	evaluatesText       bool
	changed             bool
}

func (f *backwardFlow) solve() {
	certain := newSlotSet(f.fn)
	for _, p := range f.fn.Params {
		certain.add(p.Name.Binding.Slot)
	}
	f.findLateCaptures(f.fn.Body, certain)
	if f.fn.Result != nil {
		f.noteClosures(f.fn.Result, certain)
	}
	f.all, f.outputs = newSlotSet(f.fn), newSlotSet(f.fn)
	for slot := range f.fn.Locals {
		f.all.add(slot)
	}
	for _, output := range f.fn.Outputs {
		f.outputs.add(output.Name.Binding.Slot)
	}
	if f.evaluatesText {
		f.always = f.all
	}
	if f.exit = f.always.with(f.outputs); f.fn.Imported {
		f.exit = f.all
	}
	for f.changed = true; f.changed; {
		f.changed = false
		f.entry = f.block(f.fn.Body, f.exit)
	}
	f.entry = f.reading(f.entry, f.fn.Result)
	for _, p := range slices.Concat(f.fn.Params, f.fn.Outputs) {
		f.entry = f.reading(f.entry, p.Default)
		readType(f.entry, p.Type)
	}
}

// findLateCaptures marks as always live what a closure may find unbound at its definition, and so look up at each call.
func (f *backwardFlow) findLateCaptures(body []syntax.Stmt, certain slotSet) {
	certain = certain.with()
	for _, s := range body {
		switch s := s.(type) {
		case *syntax.FuncDef:
			if certain.add(s.Name.Binding.Slot); f.fn.Name == syntax.TopLevel {
				f.noteClosures(s, newSlotSet(f.fn)) // it can be called before its definition
			} else {
				f.noteClosures(s, certain)
			}
		case *syntax.For:
			inside := certain.with()
			inside.add(s.Var.Binding.Slot)
			f.noteClosures(s.Over, certain)
			f.findLateCaptures(s.Body, inside)
		case *syntax.While:
			f.noteClosures(s.Cond, certain)
			f.findLateCaptures(s.Body, certain)
		case *syntax.ExprStmt:
			f.noteClosures(s, certain)
			if assign, ok := s.X.(*syntax.Assign); ok {
				eachTargetName(assign.Target, func(name *syntax.Name) { certain.add(name.Binding.Slot) })
			}
		default:
			f.noteClosures(s, certain)
		}
	}
}

func (f *backwardFlow) noteClosures(within syntax.Node, certain slotSet) {
	syntax.Walk(within, func(n syntax.Node) bool {
		if name, ok := n.(*syntax.Name); ok && name.Text == "eval" {
			f.evaluatesText = true
		}
		inner, ok := n.(*syntax.Function)
		if !ok {
			return true
		}
		for _, captured := range inner.Captures {
			if !certain.has(captured.Outer.Slot) {
				f.always.add(captured.Outer.Slot)
			}
		}
		return false
	})
}

func (f *backwardFlow) block(body []syntax.Stmt, live slotSet) slotSet {
	for _, s := range slices.Backward(body) {
		f.after[s] = live
		live = f.statement(s, live).with(f.always)
	}
	if len(body) > 0 {
		f.start[body[0]] = live
	}
	return live
}

func (f *backwardFlow) statement(s syntax.Stmt, after slotSet) slotSet {
	switch s := s.(type) {
	case *syntax.ExprStmt:
		f.afterExpr[s.X] = after
		live := after.with()
		if assign, ok := s.X.(*syntax.Assign); ok && assign.Op == syntax.NoOp {
			eachTargetName(assign.Target, func(name *syntax.Name) { live.remove(name.Binding.Slot) })
		}
		return f.reading(live, s.X)
	case *syntax.FuncDef:
		live := after.with()
		if f.definitions[s.Name.Binding] == 1 {
			live.remove(s.Name.Binding.Slot)
		}
		readCaptures(live, s.Func, s.Name.Binding)
		return live
	case *syntax.If:
		live := f.block(s.Else, after)
		for _, branch := range s.Branches {
			live = f.reading(live.with(f.block(branch.Body, after)), branch.Cond)
		}
		return live
	case *syntax.Match:
		live := f.reading(after, s.Subject)
		for _, arm := range s.Arms {
			live = f.reading(live.with(f.block(arm.Body, after)), arm.Values...)
		}
		return live
	case *syntax.For:
		body := f.loopBody(s, s.Body, f.head[s], after).with()
		body.remove(s.Var.Binding.Slot)
		readTarget(body, s.Var)
		return f.reading(f.settle(s, body.with(after)), s.Over)
	case *syntax.While:
		return f.settle(s, f.reading(after.with(f.loopBody(s, s.Body, f.head[s], after)), s.Cond))
	case *syntax.Repeat:
		return f.settle(s, f.loopBody(s, s.Body, f.reading(after.with(f.head[s]), s.Until), after))
	case *syntax.Try:
		outer, handlers := f.always, f.handlers
		f.always = outer.with(f.block(s.Handler, after))
		f.handlers = f.always
		live := f.block(s.Body, after.with(f.always))
		f.always, f.handlers = outer, handlers
		return live
	case *syntax.Break:
		return after.only(f.onBreak)
	case *syntax.Continue:
		return after.only(f.onContinue)
	case *syntax.Return:
		return f.exit
	case *syntax.TypeDef:
		live := after.with()
		readType(live, s.Alias)
		for _, field := range s.Fields {
			readType(live, field.Type)
		}
		return live
	}
	return after
}

func (f *backwardFlow) loopBody(loop syntax.Stmt, body []syntax.Stmt, next, after slotSet) slotSet {
	onBreak, onContinue := f.onBreak, f.onContinue
	f.guarded[loop] = f.handlers
	f.onBreak, f.onContinue = after, f.always.with(next)
	f.tail[loop] = f.onContinue
	live := f.block(body, f.onContinue)
	f.onBreak, f.onContinue = onBreak, onContinue
	return live
}

func (f *backwardFlow) settle(loop syntax.Stmt, live slotSet) slotSet {
	f.changed = f.changed || !f.head[loop].equal(live)
	f.head[loop] = live
	return live
}

// reading returns live with the variables that the expressions read. Nil expressions are skipped.
func (f *backwardFlow) reading(live slotSet, exprs ...syntax.Expr) slotSet {
	live = live.with()
	for _, e := range exprs {
		if e != nil {
			readExpr(live, e)
		}
	}
	return live
}

func readExpr(live slotSet, e syntax.Expr) {
	switch e := e.(type) {
	case *syntax.Name:
		readName(live, e)
	case *syntax.Assign:
		if e.Op == syntax.NoOp {
			readTarget(live, e.Target)
			readExpr(live, e.Value)
			return
		}
	case *syntax.Lambda:
		readCaptures(live, e.Func, nil)
	case *syntax.Field:
		readName(live, e.Method)
	case *syntax.Annotated:
		readType(live, e.Type)
	case *syntax.TypeLit:
		readType(live, e.Type)
	case *syntax.TypeTest:
		readType(live, e.Type)
	}
	syntax.Operands(e, func(operand *syntax.Expr) { readExpr(live, *operand) })
}

// readCaptures adds what the definition of a function reads, which is never its own name.
func readCaptures(live slotSet, fn *syntax.Function, own *syntax.Binding) {
	for _, captured := range fn.Captures {
		if captured.Outer != own {
			live.add(captured.Outer.Slot)
		}
	}
}

func readTarget(live slotSet, target syntax.Expr) {
	switch target := target.(type) {
	case *syntax.Name:
		readType(live, target.Declared)
		readWideners(live, target)
	case *syntax.Annotated:
		readType(live, target.Type)
		readTarget(live, target.X)
	case *syntax.ArrayLit:
		for _, part := range target.Elems {
			readTarget(live, part)
		}
	default:
		readExpr(live, target)
	}
}

func readName(live slotSet, name *syntax.Name) {
	if name != nil && name.Binding != nil && name.Binding.Scope == syntax.Local {
		live.add(name.Binding.Slot)
		readType(live, name.Declared)
		readWideners(live, name)
	}
}

// readWideners adds the inputs whose types decide what an assignment to a variable stores.
func readWideners(live slotSet, name *syntax.Name) {
	for _, input := range name.Binding.WidenedBy {
		live.add(input.Slot)
	}
}

func readType(live slotSet, t *syntax.Type) {
	if t == nil {
		return
	}
	readName(live, t.Name)
	readType(live, t.Pointee)
	for _, arg := range t.Args {
		readType(live, arg)
	}
}

// eachTargetName visits the variables that an assignment to target rebinds.
func eachTargetName(target syntax.Expr, visit func(*syntax.Name)) {
	switch target := target.(type) {
	case *syntax.Name:
		visit(target)
	case *syntax.Annotated:
		eachTargetName(target.X, visit)
	case *syntax.ArrayLit:
		for _, part := range target.Elems {
			eachTargetName(part, visit)
		}
	}
}
