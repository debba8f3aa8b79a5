package codegen

import "github.com/blazar-lang/blazar/internal/ir"

// replacement remembers what was known about a value before it was computed again, or checked.
type replacement struct {
	value *ir.Value
	old   fact
}

// recomputeOperands computes again the operands of v that are an integer plus a constant, unless they are recent.
// No register survives a call, and this way a function saves n alone, and not n-1 and n-2 as well.
func (l *lowering) recomputeOperands(v *ir.Value) {
	if l.calls == 0 {
		return
	}
	for _, arg := range v.Args {
		switch old := l.facts[arg.ID]; {
		case old.loop != l.loop:
		case arg.Type == ir.Bool && arg.Op.IsComparison(): // a branch compares again
			l.recomputeOperands(arg)
		case arg.Op == ir.OpAdd && arg.Type.IsInt() && !arg.Type.IsVector() && arg.Args[1].IsConst() &&
			old.epoch != l.epoch && old.calls != l.calls:
			l.replaced = append(l.replaced, replacement{arg, old})
			l.define(arg, l.selectValue(arg))
			l.facts[arg.ID].calls = l.calls
		}
	}
}

// restore forgets all replacements but the first few, where the block that made them ends.
func (l *lowering) restore(kept int) {
	for i := len(l.replaced) - 1; i >= kept; i-- {
		l.facts[l.replaced[i].value.ID] = l.replaced[i].old
	}
	l.replaced = l.replaced[:kept]
}
