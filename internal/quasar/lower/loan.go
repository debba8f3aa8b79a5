package lower

import (
	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/quasar/value"
)

// A loop such as that of `u = u + h * f(u)` starts from an array of the interpreter's, and would then allocate one
// in each round. So a small array whose variable the loop assigns is lent to registers. That holds while nothing
// stores in it or needs its address; a variable that still has it at the end gets the very array back.

// loan says that a small array may be an input itself, and not just have its elements.
type loan struct {
	lender *Input
	holds  *ir.Value
}

// borrow puts in registers the small arrays among some variables of the region.
func (l *lowerer) borrow(assigned, live slotSet) {
	for slot := range assigned.all() {
		in := l.frame.slots[slot].(*Input)
		if !live.has(slot) || in.keepsMemory || in.sample.Kind() != value.ArrayKind || in.sample.IsShort() || in.sample.Len() > maxHostSmall {
			continue
		}
		a := l.load(in).(*dense)
		if shape, fixed := constantShape(a.extents); fixed && l.fitsRegisters(shape) {
			v := &small{arrayHeader: a.arrayHeader, items: l.itemsOf(a, product(shape)), onHost: true, origin: l.nextDecision()}
			if v.loan = (loan{in, l.b.Bool(true)}); !v.origin.inMemory {
				l.frame.set(slot, v)
				l.lenders = append(l.lenders, in)
			}
		}
	}
}

// recall takes back the loan of an input, if there is one, for all later passes.
func (l *lowerer) recall(lender *Input) {
	if lender != nil {
		lender.keepsMemory, l.restart = true, true
	}
}

// recallShared takes back the loans of arrays that the region may reach in another way.
func (l *lowerer) recallShared() {
	for _, lender := range l.lenders {
		for _, in := range l.calling.Inputs {
			if l.calling.Boxes || l.servesEvents || in != lender && in.Kind == value.ArrayKind && in.Buffer.Arg == lender.Buffer.Arg {
				l.recall(lender)
			}
		}
	}
}

// repaid returns the value of a variable as the interpreter must get it.
func (l *lowerer) repaid(s symbol) symbol {
	v, ok := s.(*small)
	if !ok || v.lender == nil {
		return s
	}
	if l.holders(v, nil) > 1 {
		l.recall(v.lender) // the variables must still have one array
	}
	lent := l.load(v.lender).(*dense)
	l.passedOn[v.lender] = true
	return &dense{v.arrayHeader, l.b.If(v.holds,
		func() []*ir.Value { return []*ir.Value{lent.buffer} },
		func() []*ir.Value { return []*ir.Value{l.materialise(v.copied()).buffer} })[0]}
}

// copied returns a small array with the same elements that is never an input itself.
func (v *small) copied() *small {
	fresh := *v
	fresh.loan = loan{}
	return &fresh
}
