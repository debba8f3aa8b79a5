package lower

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/quasar/syntax"
)

// A branch that cannot be translated need not keep its whole loop interpreted. The program ends where the branch
// begins, and says what is left of the loop's round, for the interpreter to finish. That serves the branches of the
// region's own function, within while loops and ranges of ints.

const (
	// maxDepartures bounds the passes that a region takes, since each departure is found by one.
	maxDepartures = 8
	// maxDepartedLoops is how deep a departure may lie in loops, beside the region's own.
	maxDepartedLoops = 4
)

// What a loop region gives. If it has departures, that is the first element of a vector of ints. There follow how many
// rounds have begun, and for each leg that is a for, the next value, the step and the number of rounds to go.
const (
	LoopFinished = iota
	LoopReturned
	LoopSuspended
	FirstDeparture // and so on, by their places in Calling.Departures
)

// Departure is a branch at which the program hands over to the interpreter.
type Departure struct {
	Cause *Refusal
	// Legs are what is left of the round, in order. The first is the branch.
	Legs []Leg
}

// Leg is some statements, or else the rounds that a loop has yet to run.
type Leg struct {
	Statements []syntax.Stmt
	Loop       syntax.Stmt
}

// trail is the legs that follow the current statement. It is nil where the interpreter cannot take over.
type trail struct {
	Leg
	outer  *trail
	block  *ir.Block   // that the statement began in
	rounds []*ir.Value // of all the inner for loops, as the result has them
}

// departures is the state of one pass.
type departures struct {
	exit  *exit
	begun *ir.Value // variable: the rounds of the region's loop
}

func (l *lowerer) inOwnFunction() bool { return l.unit == l.entry && l.frame.caller == nil }

// follow notes the statements that come after the next one.
func (l *lowerer) follow(outer *trail, rest []syntax.Stmt) {
	if outer != nil && l.inOwnFunction() {
		l.trail = &trail{Leg{Statements: rest}, outer, l.b.Block(), outer.rounds}
	}
}

// beginRound extends the trail into the body of a loop. Resumable says that the interpreter can go on with it, if
// it is a for then from so many rounds.
func (l *lowerer) beginRound(loop syntax.Stmt, resumable bool, rounds []*ir.Value) {
	switch outer := l.trail; {
	case outer == nil || !l.inOwnFunction():
	case !resumable || l.parallel != nil:
		l.trail = nil
	case loop == l.region.Node:
		if l.departures.begun != nil {
			l.b.Set(l.departures.begun, l.b.AddInt(l.b.Get(l.departures.begun), 1))
		}
	case len(outer.rounds)+len(rounds) > 3*maxDepartedLoops:
		l.trail = nil
	default:
		l.trail = &trail{Leg{Loop: loop}, outer, nil, slices.Concat(rounds, outer.rounds)}
	}
}

// branchBody translates the statements of a branch, or leaves them to the interpreter.
func (l *lowerer) branchBody(body []syntax.Stmt) {
	if l.trail == nil || !l.inOwnFunction() || len(body) == 0 || l.trail.block == l.b.Block() {
		l.statements(body)
		return
	}
	if cause := l.departed[body[0]]; cause != nil {
		l.depart(body, cause)
	}
	defer func(outer syntax.Stmt) { l.departsAt = outer }(l.departsAt)
	l.departsAt = body[0]
	l.statements(body)
}

// departRather decides to leave the innermost branch around a refusal to the interpreter, unless the next pass may do better.
func (l *lowerer) departRather(refusal *Refusal) {
	if l.departsAt != nil && !l.revised && !l.restart && len(l.departed) < maxDepartures {
		l.departed[l.departsAt], l.restart = refusal, true
	}
}

func (l *lowerer) depart(body []syntax.Stmt, cause *Refusal) {
	d := Departure{cause, []Leg{{Statements: body}}}
	for t := l.trail; t.outer != nil; t = t.outer {
		if t.Loop != nil || len(t.Statements) > 0 {
			d.Legs = append(d.Legs, t.Leg)
		}
	}
	to := *l.departures.exit
	to.result = l.outcome(FirstDeparture+len(l.calling.Departures), slices.Concat([]*ir.Value{l.b.Get(l.departures.begun)}, l.trail.rounds))
	l.calling.Departures = append(l.calling.Departures, d)
	l.leave(&to)
}

// outcome returns the result of a loop region.
func (l *lowerer) outcome(code int, details []*ir.Value) symbol {
	if len(l.departed) == 0 {
		return l.int(code)
	}
	const length = 2 + 3*maxDepartedLoops
	items := mapped(slices.Concat(l.ints([]int{code}), details, l.ints(make([]int, length)))[:length], l.intOf)
	return &small{arrayHeader: arrayHeader{elem: array.Int32, extents: l.ints([]int{1, length})}, items: items, short: true}
}
