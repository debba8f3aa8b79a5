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
	known bool
	// extended is names with the field added, if an object has needed that. Objects that are built alike share it.
	extended []string
}

// knows reports whether o, which may be nil, has the layout that the site remembers.
func (s *fieldSite) knows(o *value.Object) bool {
	return o != nil && unsafe.SliceData(o.Names) == unsafe.SliceData(s.names) && len(o.Names) == len(s.names) && s.known
}

// find returns the index of the field in o, or -1.
func (s *fieldSite) find(o *value.Object) int {
	if !s.knows(o) {
		s.learn(o)
	}
	return s.index
}

func (s *fieldSite) learn(o *value.Object) {
	s.names, s.index, s.known, s.extended = o.Names, slices.Index(o.Names, s.Name), true, nil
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
	if s.knows(o) && s.index >= 0 && o.Class == nil && !v.IsShort() {
		o.Values[s.index] = v
		return v
	}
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
	case o.Class != nil && o.Class.Def.Kind == syntax.ImmutableClass:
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

// construct calls a type.
func (t *thread) construct(site *callSite, typ *value.Type, args []value.Value, names []string) value.Value {
	switch t.check(site.at, typ.Err); {
	case typ.Kind == value.ClassType:
		return t.instantiate(site, typ.Class, args, names)
	case typ.Kind == value.ObjectType && len(args) == len(names):
		o := value.NewObject(nil)
		for i, name := range names {
			o.Set(name, t.unshared(args[i]))
		}
		return value.OfObject(o)
	case names != nil:
		t.failf(site.at, "%s takes no named arguments", typ)
	case typ.Kind == value.ArrayType:
		v := t.constructArray(site, typ, args)
		if site.device && typ.IsShort() {
			return value.Short(v.Array())
		}
		return v
	case len(args) == 1 && typ.Kind == value.StringType:
		return t.join(&site.at, args[0])
	case len(args) == 1 && typ.Kind == value.NumberType:
		return t.constructNumber(site, typ, args[0])
	}
	t.failf(site.at, "cannot call the type %s with %s", typ, value.CountOfArguments(len(args), len(args)))
	return value.Value{}
}

// constructNumber converts a number, or each element of an array.
func (t *thread) constructNumber(site *callSite, typ *value.Type, x value.Value) value.Value {
	if x.IsIndexable() {
		typ = value.ArrayOf(typ, syntax.AnyExtent)
	}
	v, err := value.Convert(x, typ)
	if t.check(site.at, err); v.Same(x) && v.Kind() == value.ArrayKind && !v.IsShort() {
		return t.duplicate(v)
	}
	return v
}

func (t *thread) constructArray(site *callSite, typ *value.Type, args []value.Value) value.Value {
	extents := typ.Extents
	switch {
	case len(args) == 1 && args[0].IsInt() && typ.Elem.Kind == value.AnyType && uint(args[0].Int()) <= value.MaxShort:
		c := value.NewCellVector(args[0].Int())
		fill(c.Items, value.Null)
		return value.OfCell(c)
	case len(args) == 0 && typ.IsFixed():
	case len(args) == 0:
		extents = []int{0}
	case typ.IsShort(): // the arguments are its elements
		v, err := value.Convert(t.arrayOf(&site.at, args, 0, true), typ)
		t.check(site.at, err)
		return v
	default:
		var err error
		extents, err = value.Extents(args)
		t.check(site.at, err)
	}
	v, err := value.Construct(typ, extents)
	t.check(site.at, err)
	return v
}

func (t *thread) instantiate(site *callSite, class *value.Class, args []value.Value, names []string) value.Value {
	namesFields := names != nil && !slices.ContainsFunc(names, func(name string) bool { return !slices.Contains(class.Names, name) })
	// A constructor builds its result with the default one, which it cannot hide from itself.
	if c, f, fits := t.choose(value.Candidates(class.Declared().Constructors), args, names); fits && !namesFields && c.Func != t.top.Func {
		return t.run(site, f, nil)
	}
	v, err := value.Zero(&value.Type{Kind: value.ClassType, Class: class})
	t.check(site.at, err)
	o, positional := v.Object(), len(args)-len(names)
	if positional > len(class.Names) {
		t.failf(site.at, "%s has %d fields, but got %d", class.Def.Name.Text, len(class.Names), positional)
	}
	for i, arg := range args {
		at, field := site.argument(i), i
		if i >= positional {
			field = t.namedField(site, o, names[i-positional])
		}
		t.setField(&at, o, field, arg)
	}
	return v
}

// namedField returns the index of a field that a constructor call names, which it adds to a dynamic class.
func (t *thread) namedField(site *callSite, o *value.Object, name string) int {
	if i := slices.Index(o.Names, name); i >= 0 {
		return i
	}
	if !o.IsOpen() {
		d := source.Errorf(site.at, "%s has no field `%s`", o.Class.Def.Name.Text, name)
		d.Suggestion = source.Suggest(name, o.Names)
		t.fail(d)
	}
	o.Set(name, value.Null)
	return len(o.Names) - 1
}
