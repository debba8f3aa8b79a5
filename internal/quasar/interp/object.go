package interp

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/quasar/syntax"
	"github.com/blazar-lang/blazar/internal/quasar/value"
	"github.com/blazar-lang/blazar/internal/source"
)

func fieldOf(owner value.Value, name string) (value.Value, bool) {
	if o := owner.Object(); o != nil {
		return o.Get(name)
	}
	if h := owner.Host(); h != nil {
		return h.Field(name)
	}
	return value.Value{}, false
}

func (t *thread) field(e *syntax.Field, owner value.Value) value.Value {
	v, ok := fieldOf(owner, e.Name)
	if !ok {
		t.missingField(e, owner)
	}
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

func (t *thread) setField(e *syntax.Field, owner, v value.Value) value.Value {
	if h := owner.Host(); h != nil {
		t.check(e.At, h.SetField(e.Name, v))
		return v
	}
	o := owner.Object()
	if o == nil || !mayHave(o, e.Name) {
		t.missingField(e, owner)
	}
	if o.Class != nil && o.Class.Def.Kind == syntax.ImmutableClass {
		t.fail(source.Errorf(e.At, "cannot change a field of %s, which is immutable", value.Describe(owner)).
			Note(o.Class.Def.Name.At, "declare it as a `mutable class` to allow that"))
	}
	return t.initField(e.At, o, e.Name, v)
}

func mayHave(o *value.Object, name string) bool {
	return o.Class == nil || o.Class.Def.Kind == syntax.DynamicClass || o.FieldType(name) != nil
}

func (t *thread) initField(at source.Span, o *value.Object, name string, v value.Value) value.Value {
	v = t.unshared(v)
	if declared := o.FieldType(name); declared != nil {
		var err error
		if v, err = value.Convert(v, declared); err != nil {
			t.failf(at, "field `%s`: %v", name, err)
		}
	}
	o.Set(name, v)
	return v
}

// construct calls a type.
func (t *thread) construct(site *callSite, typ *value.Type, args []value.Value, names []string) value.Value {
	switch t.check(site.at, typ.Err); {
	case typ.Kind == value.ClassType:
		return t.instantiate(site, typ.Class, args, names)
	case typ.Kind == value.ObjectType && len(args) == len(names):
		o := &value.Object{}
		for i, name := range names {
			t.initField(site.at, o, name, args[i])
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
		return t.join(site.at, args[0])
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
		return value.OfArray(t.copyOf(v.Array()))
	}
	return v
}

func (t *thread) constructArray(site *callSite, typ *value.Type, args []value.Value) value.Value {
	extents := typ.Extents
	switch {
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
	if c, f, fits := t.choose(value.Candidates(class.Constructors), args, names); fits && !namesFields && c.Func != t.top.Func {
		return t.run(site, f)
	}
	v, err := value.Zero(&value.Type{Kind: value.ClassType, Class: class})
	t.check(site.at, err)
	o, positional := v.Object(), len(args)-len(names)
	if positional > len(class.Names) {
		t.failf(site.at, "%s has %d fields, but got %d", class.Def.Name.Text, len(class.Names), positional)
	}
	for i, name := range slices.Concat(class.Names[:positional], names) {
		if !mayHave(o, name) {
			d := source.Errorf(site.at, "%s has no field `%s`", class.Def.Name.Text, name)
			d.Suggestion = source.Suggest(name, class.Names)
			t.fail(d)
		}
		t.initField(site.argument(i), o, name, args[i])
	}
	return v
}
