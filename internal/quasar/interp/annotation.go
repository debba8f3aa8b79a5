package interp

import (
	"cmp"

	"github.com/blazar-lang/blazar/internal/quasar/syntax"
	"github.com/blazar-lang/blazar/internal/quasar/value"
)

// annotation is a declared type, ready for use. It is nil where there is none.
type annotation struct {
	written *syntax.Type
	static  bool // it names only built-in types, and always means latest
	device  bool
	// slot is that of the only variable that it names, or -1. While that holds the type named, the annotation means latest.
	slot   int
	named  value.Value
	latest *value.Type
}

func (c *compiler) annotation(t *syntax.Type) *annotation {
	if t == nil {
		return nil
	}
	a := &annotation{written: t, device: c.Device, slot: -1}
	if only := cmp.Or(t.Pointee, t); only.Args == nil && only.Name != nil && only.Name.Binding != nil && only.Name.Binding.Scope == syntax.Local {
		a.slot = only.Name.Binding.Slot
	}
	if value.IsStatic(t) {
		a.latest, _ = value.EvalType(t, nil, c.options.Scalar) // a faulty one fails when it is used
		a.static = a.latest != nil
	}
	return a
}

// isCurrent reports whether the annotation means latest in a frame.
func (a *annotation) isCurrent(f *frame) bool {
	return a.static || a.named.IsDefined() && f.Slots[a.slot] == a.named
}

func (a *annotation) in(f *frame) *value.Type {
	if a.isCurrent(f) {
		return a.latest
	}
	t, err := value.EvalType(a.written, f.Slots, f.t.scalar)
	if f.t.check(a.written.At, err); a.slot >= 0 {
		a.named, a.latest = f.Slots[a.slot], t
	}
	return t
}

func (a *annotation) convert(f *frame, v value.Value) (value.Value, error) {
	t := a.in(f)
	if v.IsPlainly(t) {
		return v, nil
	}
	v, err := value.Convert(v, t)
	if err == nil && a.device && t.IsShort() && !v.IsShort() {
		v = value.Short(f.t.copyOf(v.Array()))
	}
	return v, err
}

func (a *annotation) zero(f *frame) value.Value {
	t := a.in(f)
	v, err := value.Zero(t)
	if f.t.check(a.written.At, err); a.device && t.IsShort() {
		return value.Short(v.Array())
	}
	return v
}
