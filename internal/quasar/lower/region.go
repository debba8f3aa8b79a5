package lower

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/quasar/numeric"
	"github.com/blazar-lang/blazar/internal/quasar/syntax"
	"github.com/blazar-lang/blazar/internal/quasar/value"
	"github.com/blazar-lang/blazar/internal/source"
)

// RegionKind is the class of a Region. Each comment gives the operands, and then the program's result.
type RegionKind uint8

// The kinds of region.
const (
	// LoopRegion is a while or repeat, a for over the elements of its one operand, or a for over the ints from one
	// operand up to another, which is excluded. LoopFinished says what it gives.
	LoopRegion RegionKind = iota
	// SteppedRegion is a for over first + k*step. The operands are first, step, the first k and the k to stop at.
	SteppedRegion
	// LaunchRegion is a kernel whose Frame is ready. The operands are the grid and then the block, if it has one.
	LaunchRegion
	// ExprRegion is an expression, which gives its value unless it is a statement.
	ExprRegion
	// MapRegion applies Func to the operands.
	MapRegion
	// CallRegion is the body of the function of Frame. A lambda gives its value.
	CallRegion
	// RunRegion is the consecutive expression statements in Run.
	RunRegion
)

// Region is a piece of a running program, with the values that it would start from.
type Region struct {
	Kind     RegionKind
	Node     syntax.Node
	Frame    *value.Frame
	Operands []value.Value
	// InTry says that the program may go on after a failure.
	InTry bool

	Run    []syntax.Stmt // of a RunRegion
	Func   *numeric.Func // of a MapRegion
	Rank   int           // of a launch's grid
	Serial bool          // of a launch
	// Done counts the operands at the end of a launch's that say which threads have run. See interp.Launch.
	Done int
	// Sliced says that a loop is to stop before its end, and give LoopSuspended. A for then has its bounds cut short,
	// and any other loop takes the most rounds to run as its operand.
	Sliced bool
}

func (r *Region) site() *source.Site {
	if r.Kind == LaunchRegion {
		return &source.Site{Span: r.Frame.Func.At, Function: r.Frame.Func.Name, Caller: &source.Site{Span: r.Node.Span()}}
	}
	return &source.Site{Span: r.Node.Span(), Function: r.Frame.Func.Name}
}

// IsOverItems reports whether the region is a for over the elements of a value.
func (r *Region) IsOverItems() bool {
	_, isFor := r.Node.(*syntax.For)
	return isFor && len(r.Operands) == 1
}

// isOwnLoop reports whether an operation is the loop that the region consists of.
func (l *lowerer) isOwnLoop(v *ir.Value) bool {
	return v.IsLoop() && l.region.Kind <= SteppedRegion && v.Site.Caller == nil && v.Site.Span == l.region.Node.Span()
}

func (l *lowerer) translateRegion() {
	r := l.region
	l.frame = l.newActivation(r.Frame.Func, l.decisions, r.site().Caller)
	for slot := range l.frame.slots {
		l.frame.slots[slot] = l.input(nil, step{origin: FromSlot, index: slot})
	}
	before := slices.Clone(l.frame.slots)
	l.calling.Assigned = l.assignedByRegion()
	l.reach(func() {
		result, live := l.regionBody()
		var results []*ir.Value
		lists := map[*list]bool{}
		for slot, s := range l.frame.slots {
			if s != before[slot] && !live.has(slot) && l.calling.Assigned != nil {
				l.calling.Dropped = append(l.calling.Dropped, slot)
			} else if s != before[slot] && live.has(slot) {
				s = l.repaid(s)
				l.requireOneHolder(s, lists)
				output := Output{slot, l.formForHost(s)}
				l.calling.Outputs, results = append(l.calling.Outputs, output), append(results, l.allLeavesOf(s, output.Form)...)
			}
		}
		l.calling.Result = l.formForHost(result)
		results = append(results, l.allLeavesOf(result, l.calling.Result)...)
		l.b.Func.Results = ir.TypesOf(results)
		l.b.Finish(results...)
		for slot, s := range before {
			if in := s.(*Input); l.frame.slots[slot] != s && isDense(l.entry.loaded[in]) && !l.passedOn[in] && !r.InTry {
				l.calling.Rebound = append(l.calling.Rebound, in)
			}
		}
	})
}

// regionBody returns the region's result, and the variables that the interpreter may read afterwards.
func (l *lowerer) regionBody() (result symbol, live slotSet) {
	r, frame := l.region, l.frame
	operands := make([]symbol, len(r.Operands))
	for i := range operands {
		operands[i] = l.input(nil, step{origin: FromOperand, index: i})
	}
	switch r.Kind {
	case LaunchRegion:
		sizes := func(operands []symbol) func() []*ir.Value {
			return func() []*ir.Value { return mapped(operands, l.sizeOperand) }
		}
		g := grid{extents: sizes(operands[:r.Rank])(), serial: r.Serial}
		if operands, g.done = operands[:len(operands)-r.Done], operands[len(operands)-r.Done:]; len(operands) > r.Rank {
			g.block = sizes(operands[r.Rank:])
		}
		l.runKernel(g)
		return nil, frame.live.outputs
	case ExprRegion:
		live, isStatement := frame.live.afterExpr[r.Node.(syntax.Expr)]
		if isStatement {
			l.discard(r.Node.(syntax.Expr))
			return nil, l.forDebugger(live)
		}
		return l.evaluate(r.Node.(syntax.Expr)), frame.live.all
	case RunRegion:
		l.statements(r.Run)
		return nil, l.forDebugger(frame.live.after[r.Run[len(r.Run)-1]])
	case MapRegion:
		return l.mapElements(r.Func, mapped(operands, l.read), false), frame.live.all
	case CallRegion:
		return l.execute(), frame.live.outputs
	}
	return l.loopRegion(r.Node.(syntax.Stmt), operands)
}

func (l *lowerer) loopRegion(loop syntax.Stmt, operands []symbol) (result symbol, live slotSet) {
	r, frame := l.region, l.frame
	facts := l.Analyses.loop(frame.fn, loop)
	if l.avoidStops(loop); r.Sliced {
		frame.live = frame.live.suspending(loop)
	}
	if guarded := frame.live.guarded[loop]; guarded != nil {
		l.protect(loop, facts.assigned, guarded)
	}
	if !r.InTry && !l.isDevice() {
		l.borrow(facts.assigned, frame.live.head[loop])
		l.trail = &trail{}
	}
	if live = frame.live.after[loop]; facts.returns {
		live = live.with(frame.live.exit)
	}
	for branch := range l.departed {
		live = live.with(frame.live.start[branch])
	}
	return l.scoped(facts.returns || len(l.departed) > 0 || r.Sliced, live, func(returned *exit) symbol {
		if frame.onExit = returned; returned != nil {
			returned.result = l.outcome(LoopReturned, nil)
		}
		if len(l.departed) > 0 {
			l.departures = departures{returned, l.b.Var(ir.I32)}
		}
		if !r.Sliced {
			l.remainingRounds(loop, operands)
			return l.outcome(LoopFinished, nil)
		}
		l.lastRound = &exit{returned.scope, returned.merge, l.outcome(LoopFinished, nil)}
		l.remainingRounds(loop, operands)
		return l.outcome(LoopSuspended, nil)
	}), live
}

// protect refuses a loop that assigns what the handler of a try may read, since a failure writes nothing back.
func (l *lowerer) protect(loop syntax.Stmt, assigned, guarded slotSet) {
	counted, _ := loop.(*syntax.For)
	for slot, variable := range l.frame.fn.Locals {
		if guarded.has(slot) && (assigned.has(slot) || counted != nil && counted.Var.Binding == variable) {
			l.refuse("`%s` may be read after a failure inside try", variable.Name)
		}
	}
}

func (l *lowerer) remainingRounds(loop syntax.Stmt, operands []symbol) {
	counted, ok := loop.(*syntax.For)
	switch {
	case !ok:
		l.statement(loop)
	case l.region.IsOverItems():
		l.loopOver(counted, l.read(operands[0]))
	case l.region.Kind == LoopRegion:
		l.countedLoop(counted, l.intSequence(l.sizeOperand(operands[0]), l.sizeOperand(operands[1])))
	default:
		steps := &progression{first: l.structural(operands[0]), step: l.structural(operands[1]), count: l.sizeOperand(operands[3])}
		over := l.stepSequence(steps, nil)
		over.lo = l.sizeOperand(operands[2])
		l.countedLoop(counted, over)
	}
}

func (l *lowerer) structural(operand symbol) number {
	operand.(*Input).structural = true
	return l.load(operand).(number)
}

func (l *lowerer) sizeOperand(operand symbol) *ir.Value { return l.structural(operand).Re }

// formForHost returns the form in which the interpreter can be given a value.
func (l *lowerer) formForHost(s symbol) *Form {
	form := l.formOf(s)
	if v, ok := s.(*small); ok && !v.short && l.holders(v, nil) > 1 {
		l.moveToMemory(v.origin) // it must still be one array
	}
	var check func(*Form)
	check = func(f *Form) {
		if f != form || f.Optional {
			l.recall(f.lender)
		}
		if f.Kind == ClosureForm || f.Kind == OverloadsForm || f.Kind == OneOfForm {
			l.refuse("a function that it defines or picks is used afterwards")
		}
		for _, part := range f.Parts {
			check(part)
		}
	}
	check(form)
	form.lender = nil // a service only reads its arguments
	return form
}
