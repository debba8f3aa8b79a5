package lower

import "github.com/blazar-lang/blazar/internal/quasar/numeric"

// flag is an int that a loop is hoped only ever to set to one constant, as in `changed = true`. That is the same
// as taking the greater or the lesser of the two, which is a reduction, and so lets the rounds run in any order.
type flag struct {
	start    number
	decision *decision
	// raised is the constant, once it has been assigned; broken says that something else has.
	raised *number
	broken bool
}

// watchFlags starts to watch the ints that a for loop carries, and returns the function that stops.
func (l *lowerer) watchFlags(assigned, carried slotSet) (stop func()) {
	frame := l.frame
	var watched []int
	for slot := range assigned.all() {
		if outer := frame.flags[slot]; !carried.has(slot) || outer != nil && !outer.broken {
			continue
		}
		if start, ok := l.read(frame.slots[slot]).(number); ok && start.Elem.IsInteger() && l.onEntry(start.Re) {
			if d := l.slotDecision(slot); !d.decided {
				frame.flags[slot], watched = &flag{start: start, decision: d}, append(watched, slot)
			}
		}
	}
	return func() {
		for _, slot := range watched {
			delete(frame.flags, slot)
		}
	}
}

// slotDecision returns a decision about a variable at the current node, whichever other variables have one.
func (l *lowerer) slotDecision(slot int) *decision {
	return l.frame.decision.at(occurrence{l.node, -1 - slot})
}

// asFlag returns what to assign to a variable in place of a value.
func (l *lowerer) asFlag(slot int, s symbol) symbol {
	f := l.frame.flags[slot]
	if f == nil || f.broken {
		return s
	}
	n, isNumber := s.(number)
	old, wasNumber := l.read(l.frame.slots[slot]).(number)
	if isNumber && wasNumber && n.Re.IsConst() && n.Elem == f.start.Elem && old.Elem == n.Elem && (f.raised == nil || *f.raised == n) {
		for _, fn := range []string{"max", "min"} {
			if extreme := numeric.Lookup(fn); l.assume(l.b.Eq(l.build(extreme, f.start, n).Re, n.Re)) {
				f.raised = &n
				return l.build(extreme, old, n)
			}
		}
	}
	if f.broken = true; f.raised != nil {
		l.revise(&f.decision.decided)
	}
	return s
}
