package lower

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/quasar/syntax"
)

// spilled is a short vector that its variable keeps in memory, because a loop stores in it at places that vary, as
// a sort or a histogram does. In registers each such access costs a selection for every element. It is still a
// value: only indexing the variable sees the memory, and anything else reads a copy.
type spilled struct{ memory *dense }

// wantSpilled notes a store in the short vector of a variable.
func (l *lowerer) wantSpilled(variable *syntax.Binding, v *small, s *selection) {
	if len(v.items) > maxFixedExtent && s.shape == nil && s.varies() && !slices.Contains(l.spills, variable) {
		l.spills, l.restart = append(l.spills, variable), true
	}
}

// spillBefore puts in memory the short vectors that want it, unless the loop that follows replaces them.
func (l *lowerer) spillBefore(loop syntax.Stmt) {
	frame, facts := l.frame, l.Analyses.loop(l.frame.fn, loop)
	for slot := range facts.storedIn.all() {
		if !facts.assigned.has(slot) && slices.Contains(l.spills, frame.fn.Locals[slot]) && isShort(frame.slots[slot]) {
			frame.set(slot, &spilled{l.materialise(frame.slots[slot].(*small))})
		}
	}
}

// indexed returns what X is in X[indices].
func (l *lowerer) indexed(x syntax.Expr) symbol {
	if name, ok := x.(*syntax.Name); ok && name.Binding.Scope == syntax.Local {
		if v, ok := l.frame.slots[name.Binding.Slot].(*spilled); ok {
			return v.memory
		}
	}
	return l.value(x)
}

// unspilled returns the present value of a spilled vector, and any other symbol as it is.
func (l *lowerer) unspilled(s symbol) symbol {
	if v, ok := s.(*spilled); ok {
		return l.shortOf(v.memory)
	}
	return s
}
