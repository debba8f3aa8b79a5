package interp

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/quasar/syntax"
	"github.com/blazar-lang/blazar/internal/quasar/value"
)

// patience is how many times in a row a watch finds no large array before it falls asleep.
const patience = 256

// watch tests whether an expression reads a large array, and so is worth offering.
//
// One that keeps finding none, as in a loop on numbers, falls asleep: its detour closes, and it costs nothing.
// All wake when the interpreter finds itself at work on a large array, so a sleeper misses one chance.
type watch struct {
	*detour
	slots  []int
	fields []*syntax.Field
	least  int
	misses int
}

// watch appends one, whose control the caller sets. It returns nil if e cannot read a large array, or nobody cares.
func (c *compiler) watch(e syntax.Expr) *watch {
	if c.options.Accelerator == nil || c.checked {
		return nil
	}
	slots, fields := arrayOperands(e)
	if slots == nil && fields == nil {
		return nil
	}
	w := &watch{detour: c.detour(nil), slots: slots, fields: fields, least: c.options.Accelerator.MinElements()}
	w.setOpen(true)
	return w
}

// sees is findsLarge for a watch that may fall asleep.
func (w *watch) sees(f *frame) bool {
	large := w.findsLarge(f)
	if w.misses++; large {
		w.misses = 0
	} else if w.misses == patience {
		w.setOpen(false)
		f.t.asleep = append(f.t.asleep, w)
	}
	return large
}

func (p *program) wakeWatches() {
	for _, w := range p.asleep {
		w.misses = 0
		w.setOpen(true)
	}
	p.asleep = nil
}

func (w *watch) findsLarge(f *frame) (large bool) {
	for _, slot := range w.slots {
		large = large || hasElements(f.Slots[slot], w.least)
	}
	for _, field := range w.fields {
		large = large || hasElements(value.Peek(f.Slots, field), w.least)
	}
	return large
}

func hasElements(v value.Value, least int) bool {
	return v.Kind() == value.ArrayKind && v.Array().Len() >= least
}

// isLarge may be called only if there is an accelerator.
func (p *program) isLarge(v value.Value) bool {
	return hasElements(v, p.options.Accelerator.MinElements())
}

// arrayOperands returns the slots of the variables, and the fields, that e may use as whole arrays or slices.
func arrayOperands(e syntax.Expr) (slots []int, fields []*syntax.Field) {
	var visit func(syntax.Node) bool
	visit = func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.Name:
			if n.Binding.Scope == syntax.Local {
				slots = append(slots, n.Binding.Slot)
			}
		case *syntax.Field:
			if value.IsPath(n) {
				fields = append(fields, n)
				return false
			}
		case *syntax.Assign:
			if n.Op != syntax.NoOp || isSlice(n.Target) {
				return true
			} else if !value.IsPath(n.Value) {
				syntax.Walk(n.Value, visit)
			}
			if target, indexes := n.Target.(*syntax.Index); indexes {
				visit(target)
			}
			return false
		case *syntax.Index:
			if index := onlyIndex(n); index != nil {
				visit(index)
			}
			return isSlice(n)
		case *syntax.Call:
			name, ok := n.Func.(*syntax.Name)
			return !ok || name.Text != "size" && name.Text != "numel"
		case *syntax.Lambda:
			return false
		}
		return true
	}
	syntax.Walk(e, visit)
	slices.Sort(slots)
	return slices.Compact(slots), fields
}
