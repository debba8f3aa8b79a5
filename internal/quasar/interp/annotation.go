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
	of      place // the parameter that it belongs to, if any
	// place is that of the only variable that it names, if any. While that holds the type named, the annotation means latest.
	place         place
	named, latest *value.Type
	guard         value.Guard // of latest
}

func (c *compiler) annotation(t *syntax.Type) *annotation {
	if t == nil {
		return nil
	}
	a := &annotation{written: t, device: c.Device, place: nowhere}
	if only := cmp.Or(t.Pointee, t); only.Args == nil && only.Name != nil && only.Name.Binding != nil && only.Name.Binding.Scope == syntax.Local {
		a.place = placeOf(only.Name.Binding)
	}
	if value.IsStatic(t) {
		if known, err := value.EvalType(t, nil, c.options.Scalar); err == nil { // a faulty one fails when it is used
			a.static, a.latest, a.guard = true, known, known.Guard()
		}
	}
	return a
}

// isCurrent reports whether the annotation means latest in a frame.
func (a *annotation) isCurrent(f *frame) bool {
	return a.static || a.named != nil && f.at(a.place).Type() == a.named
}

func (a *annotation) in(f *frame) *value.Type {
	if a.isCurrent(f) {
		return a.latest
	}
	t, err := value.EvalType(a.written, f.Slots, f.t.scalar)
	if f.t.check(a.written.At, err); a.place >= 0 {
		a.named, a.latest, a.guard = f.at(a.place).Type(), t, t.Guard()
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
