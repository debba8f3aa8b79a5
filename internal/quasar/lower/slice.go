package lower

import (
	"maps"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/quasar/syntax"
)

// suspending returns the liveness of a function one of whose loops may be left before any round, and taken up again.
func (f *liveness) suspending(loop syntax.Stmt) *liveness {
	changed := *f
	changed.after = maps.Clone(f.after)
	changed.after[loop] = f.after[loop].with(f.head[loop])
	return &changed
}

func (l *lowerer) isSliced(loop syntax.Stmt) bool {
	return l.region.Sliced && loop == l.region.Node && l.inOwnFunction()
}

// boundsSlice reports whether an input says where a slice starts or ends.
func (l *lowerer) boundsSlice(in *Input) bool {
	if !l.region.Sliced {
		return false
	}
	if counter := l.counterOf(l.region.Node); counter != nil && in.Origin == FromSlot {
		return in.Index == counter.Slot
	}
	return in.Origin == FromOperand && in.Index >= len(l.region.Operands)-2
}

// endOf returns where a loop goes when it is over. One that is sliced keeps its usual exit for when it is suspended.
func (l *lowerer) endOf(loop syntax.Stmt, usual *exit) *exit {
	if l.isSliced(loop) {
		return l.lastRound
	}
	return usual
}

// slicedLoop translates a while or repeat that stops after the rounds that its operand allows.
func (l *lowerer) slicedLoop(loop syntax.Stmt, body []syntax.Stmt, condition syntax.Expr, testFirst bool) {
	b, allowed := l.b, l.input(nil, step{origin: FromOperand})
	if counter := l.counterOf(loop); counter != nil && l.slicesByLimit(loop.(*syntax.While), counter, allowed) {
		return
	}
	left := b.Var(ir.I32)
	b.Set(left, l.load(allowed).(number).Re)
	l.endlessLoop(loop, testFirst, func(r *rounds) {
		l.leaveIf(b.Le(b.Get(left), b.Int(0)), r.done)
		b.Set(left, b.AddInt(b.Get(left), -1))
		r.tested(body, condition, l.lastRound)
	})
}

// slicesByLimit translates a while that counts up or down to a limit, if both are ints, and reports that. Its slice has a nearer
// limit in place of a second exit, which would keep the passes from making a parallel for of it.
func (l *lowerer) slicesByLimit(loop *syntax.While, counter *syntax.Binding, allowed symbol) bool {
	in, isInput := l.frame.slots[counter.Slot].(*Input)
	if !isInput || !in.sample.IsInt() {
		return false
	}
	b, condition, first := l.b, loop.Cond.(*syntax.Binary), l.sizeOperand(in)
	limit, isNumber := l.value(condition.Y).(number)
	if !isNumber || limit.Elem != array.Int32 {
		return false
	}
	from, way, end := b.Convert(ir.I64, first), b.Convert(ir.I64, l.sizeOperand(allowed)), b.Convert(ir.I64, limit.Re)
	if countsDown(condition) {
		end = b.Max(b.Sub(from, way), end)
	} else {
		end = b.Min(b.Add(from, way), end)
	}
	nearer := b.Convert(ir.I32, end)
	isPast := func(end *ir.Value) *ir.Value {
		low, high := end, b.Convert(ir.I32, l.value(condition.X).(number).Re)
		if countsDown(condition) {
			low, high = high, low
		}
		if condition.Op == syntax.Less || condition.Op == syntax.Greater {
			return b.Le(low, high)
		}
		return b.Lt(low, high)
	}
	l.endlessLoop(loop, true, func(r *rounds) {
		l.leaveIf(isPast(nearer), r.done)
		r.body(loop.Body)
	})
	l.leaveIf(isPast(limit.Re), l.lastRound)
	return true
}

func countsDown(condition *syntax.Binary) bool {
	return condition.Op == syntax.Greater || condition.Op == syntax.GreaterEqual
}

// counterOf returns the variable of a while that tests it against a fixed limit and moves it that way in every round, or nil.
func (l *lowerer) counterOf(node syntax.Node) *syntax.Binding {
	loop, _ := node.(*syntax.While)
	if loop == nil {
		return nil
	}
	condition, _ := loop.Cond.(*syntax.Binary)
	if condition == nil || condition.Op != syntax.Less && condition.Op != syntax.LessEqual && !countsDown(condition) {
		return nil
	}
	counter, _ := condition.X.(*syntax.Name)
	fn := l.region.Frame.Func
	facts := l.Analyses.loop(fn, loop)
	if counter == nil || counter.Binding.Scope != syntax.Local || counter.Declared != nil || facts.continues || !isFixed(condition.Y, facts.assigned) {
		return nil
	}
	steps, towards := 0, syntax.Add
	if countsDown(condition) {
		towards = syntax.Sub
	}
	for _, s := range loop.Body {
		if moves(s, counter.Binding, towards) {
			steps++
		} else if inner, counts := s.(*syntax.For); counts && inner.Var.Binding == counter.Binding || l.Analyses.loop(fn, s).assigned.has(counter.Binding.Slot) {
			return nil
		}
	}
	if steps == 0 {
		return nil
	}
	return counter.Binding
}

// isFixed reports whether an expression is arithmetic on numbers and sizes that a loop does not assign.
func isFixed(e syntax.Expr, assigned slotSet) bool {
	fixed := true
	syntax.Walk(e, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.IntLit, *syntax.Binary:
		case *syntax.Name:
			fixed = fixed && (n.Binding.Scope != syntax.Local || !assigned.has(n.Binding.Slot))
		case *syntax.Call:
			fixed = fixed && (syntax.LibraryCallee(n) == "numel" || syntax.LibraryCallee(n) == "size")
		default:
			fixed = false
		}
		return fixed
	})
	return fixed
}

// moves reports whether a statement is i += 1 or i = i + 1, with the operator given and any positive whole number.
func moves(s syntax.Stmt, variable *syntax.Binding, op syntax.Op) bool {
	isVariable := func(e syntax.Expr) bool { name, ok := e.(*syntax.Name); return ok && name.Binding == variable }
	isPositive := func(e syntax.Expr) bool { n, ok := e.(*syntax.IntLit); return ok && n.Value > 0 }
	statement, _ := s.(*syntax.ExprStmt)
	if statement == nil {
		return false
	}
	assign, _ := statement.X.(*syntax.Assign)
	if assign == nil || !isVariable(assign.Target) {
		return false
	}
	if sum, ok := assign.Value.(*syntax.Binary); ok && assign.Op == syntax.NoOp {
		return sum.Op == op && isVariable(sum.X) && isPositive(sum.Y)
	}
	return assign.Op == op && isPositive(assign.Value)
}
