package interp

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/quasar/syntax"
	"github.com/blazar-lang/blazar/internal/quasar/value"
	"github.com/blazar-lang/blazar/internal/source"
)

// construct calls a type.
func (t *thread) construct(site *callSite, typ *value.Type, args []value.Value, names []string) value.Value {
	switch t.check(site.at, typ.Err); {
	case typ.Kind == value.ClassType:
		t.spend(&site.at, smallValue+valueSize*len(typ.Class.Names))
		return t.instantiate(site, typ.Class, args, names)
	case typ.Kind == value.ObjectType && len(args) == len(names):
		t.spend(&site.at, 2*smallValue)
		o := value.NewObject(nil)
		for i, name := range names {
			o.Set(name, t.unshared(args[i]))
		}
		return value.OfObject(o)
	case names != nil:
		t.failf(site.at, "%s takes no named arguments", typ)
	case typ.Kind == value.ArrayType:
		v := t.constructArray(site, typ, args)
		if t.spend(&site.at, sizeOf(v)); site.device && typ.IsShort() {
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
	case len(args) == 1 && args[0].IsInt() && typ.Elem.Kind == value.AnyType:
		c, err := value.NewCell(typ.Elem, 1, args[0].Int())
		t.check(site.at, err)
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
	if f := t.constructorFor(class, args, names); f != nil {
		return t.run(site, f)
	}
	o, positional := value.NewObject(class), len(args)-len(names)
	if positional > len(class.Names) {
		t.failf(site.at, "%s has %d fields, but got %d", class.Def.Name.Text, len(class.Names), positional)
	}
	for i, arg := range args {
		field := i
		if i >= positional {
			field = t.namedField(site, o, names[i-positional])
		}
		if field < len(class.Types) && arg.IsPlainly(class.Types[field]) && !arg.IsShort() {
			o.Values[field] = arg
		} else {
			t.setField(new(site.argument(i)), o, field, arg)
		}
	}
	t.check(site.at, o.Complete())
	return value.OfObject(o)
}

// constructorFor returns the frame of the program's own constructor that takes the arguments, or nil.
func (t *thread) constructorFor(class *value.Class, args []value.Value, names []string) *frame {
	constructors := class.Declared().Constructors
	if !constructors.IsDefined() || names != nil && !slices.ContainsFunc(names, func(name string) bool { return !slices.Contains(class.Names, name) }) {
		return nil
	}
	// A constructor builds its result with the default one, which it cannot hide from itself.
	if c, f, fits := t.choose(value.Candidates(constructors), args, names); fits && (t.top == nil || c.Func != t.top.Func) {
		return f
	}
	return nil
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
