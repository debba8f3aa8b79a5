package opt

import (
	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/ir"
)

// takeSteps emits what one running thread does in a stretch.
func (t *team) takeSteps(steps []func()) {
	t.Scope(nil, func(scope *ir.Value) []*ir.Value {
		t.sitOut = scope
		for _, step := range steps {
			if t.Reachable() {
				step()
			}
		}
		return nil
	})
}

// run copies one operation of the stretch, and saves what later stretches need of it.
func (t *team) run(v *ir.Value) {
	eachOperand(v, func(operand *ir.Value) { t.restore(operand) })
	if t.Visit(v); !t.Reachable() {
		return
	}
	for _, defined := range append([]*ir.Value{v}, v.Results...) {
		t.present[defined] = true
		if _, hasSlot := t.slots[defined]; hasSlot {
			t.save(defined, t.Map(defined))
		}
	}
}

// rewrite is the rule inside a stretch, for breaks that leave it and for accesses to private arrays.
func (t *team) rewrite(v *ir.Value) bool {
	switch {
	case t.isEscape(v):
		t.pass(v.Args, v.Owner.Results)
		t.waitUnless(t.Bool(false), t.divergent[v.Owner])
		t.Break(t.sitOut)
	case v.IsAccess() && t.private[v.Buffer()] > 0:
		t.accessPrivate(v)
	default:
		return false
	}
	return true
}

// slot returns the current thread's element in one of the slots for elem.
func (t *team) slot(elem array.Elem, position *ir.Value) ir.Place {
	return t.At(t.storage[elem], ir.Inside, append([]*ir.Value{position}, t.thread...)...)
}

func (t *team) state() ir.Place { return t.slot(array.Int32, t.Int(0)) }

func (t *team) waitUnless(runs *ir.Value, number int) {
	t.Store(t.state(), t.Select(runs, t.Int(running), t.Int(number)))
}

func (t *team) save(old, x *ir.Value) {
	if x.IsBuffer() {
		x = t.Handle(x)
	}
	elem := slotElem(old.Type)
	t.Store(t.slot(elem, t.Int(t.slots[old])), t.Convert(ir.ValueOf(elem), x))
}

// restore makes an old value present in the current stretch, and returns its copy.
func (t *team) restore(old *ir.Value) *ir.Value {
	if !t.kept[old] || t.present[old] {
		return t.Map(old)
	}
	t.present[old] = true
	position, hasSlot := t.slots[old]
	if !hasSlot {
		for _, arg := range old.Args {
			t.restore(arg)
		}
		t.Visit(old)
		return t.Map(old)
	}
	x := t.Load(t.slot(slotElem(old.Type), t.Int(position)))
	if old.IsBuffer() {
		x = t.Resolve(old.Type.Elem, x)
	}
	t.Bind(old, t.Convert(old.Type, x))
	return t.Map(old)
}

// pass saves values for those of their targets that vary. Targets may be among the values, so it reads all first.
func (t *team) pass(values, targets []*ir.Value) {
	for _, v := range values {
		t.restore(v)
	}
	for k, target := range targets {
		if t.varying[target] && values[k] != target {
			t.save(target, t.Map(values[k]))
		}
	}
}

func (t *team) clearPrivate(alloc *ir.Value) {
	if zeroed, elem := alloc.Int != 0, alloc.Type.Elem; zeroed {
		t.Each(t.Int(t.private[alloc]), ir.Serial, func(i *ir.Value) {
			t.Store(t.slot(elem, t.AddInt(i, t.slots[alloc])), t.Zero(ir.ValueOf(elem)))
		})
	}
}

// accessPrivate redirects an access to the slots that hold the array, so that neighbouring threads
// touch neighbouring elements.
func (t *team) accessPrivate(v *ir.Value) {
	old, position := t.MapPlace(v), t.Int(0)
	for d, index := range old.Indices {
		position = t.Add(t.Mul(position, old.View.Extents()[d]), index)
	}
	place := t.slot(old.View.Type.Elem, t.AddInt(position, t.slots[v.Buffer()]))
	place.Valid = old.Valid
	switch v.Op {
	case ir.OpLoad:
		t.Bind(v, t.Load(place))
	case ir.OpStore:
		t.Store(place, t.Map(v.Stored()))
	default:
		t.Bind(v.Results[0], t.Atomic(place, func(x *ir.Value) *ir.Value { return t.Inline(v.Body(), x)[0] }))
	}
}
