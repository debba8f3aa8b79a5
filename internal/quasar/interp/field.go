package interp

import (
	"slices"
	"unsafe"

	"github.com/blazar-lang/blazar/internal/quasar/syntax"
	"github.com/blazar-lang/blazar/internal/quasar/value"
	"github.com/blazar-lang/blazar/internal/source"
)

// fieldSite is a place that names a field. It remembers the layout of the latest object, as the next is likely to have it too.
type fieldSite struct {
	*syntax.Field
	// names are those of that object, and index is the field's among them or -1.
	names []string
	index int
	// extended is names with the field added, if an object has needed that. Objects that are built alike share it.
	extended []string
}

func newFieldSite(e *syntax.Field) *fieldSite { return &fieldSite{Field: e, index: -1} }

func (c *compiler) field(e *syntax.Field, result place, owner operand) {
	site := newFieldSite(e)
	c.emit(e, opField, result, []operand{owner}, func(f *frame, x []value.Value) value.Value { return site.read(f.t, x[0]) }).field = site
}

func (c *compiler) setField(e *syntax.Field, result place, stored, owner operand) {
	site := newFieldSite(e)
	c.emit(e, opSetField, result, []operand{stored, owner}, func(f *frame, x []value.Value) value.Value { return site.write(f.t, x[1], x[0]) }).field = site
}

// has reports whether o, which may be nil, has the field where the site remembers it.
func (s *fieldSite) has(o *value.Object) bool {
	return o != nil && unsafe.SliceData(o.Names) == unsafe.SliceData(s.names) && uint(s.index) < uint(len(o.Values))
}

// lacks reports whether the site remembers that o, which may be nil, has no such field.
func (s *fieldSite) lacks(o *value.Object) bool {
	return o != nil && unsafe.SliceData(o.Names) == unsafe.SliceData(s.names) && s.index < 0 && len(o.Names) == len(s.names)
}

// find returns the index of the field in o, or -1.
func (s *fieldSite) find(o *value.Object) int {
	if !s.has(o) && !s.lacks(o) {
		s.names, s.index, s.extended = o.Names, slices.Index(o.Names, s.Name), nil
	}
	return s.index
}

func (s *fieldSite) lookUp(owner value.Value) (value.Value, bool) {
	if o := owner.Object(); o != nil {
		if i := s.find(o); i >= 0 {
			return o.Values[i], true
		}
	} else if h := owner.Host(); h != nil {
		return h.Field(s.Name)
	}
	return value.Value{}, false
}

func (s *fieldSite) read(t *thread, owner value.Value) value.Value {
	v, ok := s.lookUp(owner)
	if !ok {
		t.missingField(s.Field, owner)
	}
	return v
}

func (s *fieldSite) write(t *thread, owner, v value.Value) value.Value {
	o := owner.Object()
	if o == nil {
		if owner.Host() == nil {
			t.missingField(s.Field, owner)
		}
		t.check(s.At, owner.Host().SetField(s.Name, v))
		return v
	}
	i := s.find(o)
	switch {
	case i < 0 && !o.IsOpen():
		t.missingField(s.Field, owner)
	case !isMutable(o):
		t.fail(source.Errorf(s.At, "cannot change a field of %s, which is immutable", value.Describe(owner)).
			Note(o.Class.Def.Name.At, "declare it as a `mutable class` to allow that"))
	case i < 0:
		if s.extended == nil {
			s.extended = append(slices.Clip(o.Names), s.Name)
		}
		i, o.Names, o.Values = len(o.Names), s.extended, append(o.Values, value.Null)
	}
	return t.setField(&s.At, o, i, v)
}

func isMutable(o *value.Object) bool {
	return o.Class == nil || o.Class.Def.Kind != syntax.ImmutableClass
}

// setField stores into the field at an index, converting to its type if it has one.
func (t *thread) setField(at *source.Span, o *value.Object, i int, v value.Value) value.Value {
	if v = t.unshared(v); o.Class != nil && i < len(o.Class.Types) && !v.IsPlainly(o.Class.Types[i]) {
		var err error
		if v, err = value.Convert(v, o.Class.Types[i]); err != nil {
			t.failf(*at, "field `%s`: %v", o.Names[i], err)
		}
	}
	o.Values[i] = v
	return v
}

func (t *thread) missingField(e *syntax.Field, owner value.Value) {
	at := e.At
	at.Start = at.End - int32(len(e.Name))
	d := source.Errorf(at, "%s has no field `%s`", value.Describe(owner), e.Name)
	if o := owner.Object(); o != nil {
		d.Suggestion = source.Suggest(e.Name, o.Names)
	} else if h := owner.Host(); h != nil {
		d.Suggestion = source.Suggest(e.Name, h.FieldNames())
	}
	t.fail(d)
}
