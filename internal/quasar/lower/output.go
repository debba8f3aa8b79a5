package lower

import (
	"github.com/blazar-lang/blazar/internal/ir"
)

// common is an output of a kernel, which all its threads share: IR variables around a plain grid, and memory
// around blocks, whose threads carry nothing.
type common struct {
	slot      int
	decision  *decision
	variables []*ir.Value
	memory    *dense
}

func (l *lowerer) shareOutputs(inMemory bool) []*common {
	var outputs []*common
	for _, p := range l.frame.fn.Outputs {
		c := &common{slot: p.Name.Binding.Slot, decision: l.nextDecision()}
		initial := l.read(l.frame.slots[c.slot])
		if _, isNumber := initial.(number); !isNumber && !isShort(initial) {
			l.refuse("the output `%s` of a kernel is neither a number nor a short vector", p.Name.Text)
		}
		if c.decision.result == nil {
			c.decision.result = l.formOf(initial)
		}
		if form := c.decision.result; inMemory {
			c.memory = l.allocate(arrayHeader{elem: form.Elem, extents: l.ints([]int{1, product(form.Shape)})}, false)
		} else {
			c.variables = mapped(form.Leaves(), l.b.Var)
		}
		l.writeCommon(c, initial)
		l.frame.slots[c.slot], outputs = c, append(outputs, c)
	}
	return outputs
}

func (l *lowerer) readCommon(c *common) symbol {
	leaves := mapped(c.variables, l.b.Get)
	if c.memory != nil {
		for _, n := range l.itemsOf(c.memory, product(c.decision.result.Shape)) {
			leaves = append(leaves, n.Parts()...)
		}
	}
	return l.rebuild(c.decision.result, &leaves, nil)
}

// admitCommon widens an output to hold a value, which ends the pass.
func (l *lowerer) admitCommon(c *common, s symbol) {
	form := l.join(c.decision.result, l.formOf(s))
	if form == nil || form.Kind != NumberForm && form.Kind != SmallForm {
		l.refuse("an output of the kernel is both %s and %s", c.decision.result, l.formOf(s))
	}
	if !form.equal(c.decision.result) {
		c.decision.result, l.revised = form, true
		l.startOver()
	}
}

func (l *lowerer) writeCommon(c *common, s symbol) {
	l.admitCommon(c, s)
	if c.memory != nil {
		l.scatter(c.memory, l.wholeOf(c.memory.extents), s)
		return
	}
	for i, leaf := range l.leavesOf(s, c.decision.result) {
		l.b.Set(c.variables[i], leaf)
	}
}

func (l *lowerer) updateCommon(c *common, u *updater, operand symbol) symbol {
	result := l.combine(u, l.readCommon(c), operand)
	if l.admitCommon(c, result); l.parallel == nil || l.parallel.inOrder {
		l.writeCommon(c, result)
	} else {
		l.updateAtomically(c.memory, l.wholeOf(c.memory.extents), u, operand)
	}
	return l.readCommon(c)
}
