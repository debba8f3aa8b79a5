package interp

import (
	"github.com/blazar-lang/blazar/internal/quasar/value"
	"github.com/blazar-lang/blazar/internal/source"
)

// call calls any callable value. The last len(names) arguments are passed by name.
func (t *thread) call(site *callSite, fn value.Value, args []value.Value, names []string) value.Value {
	if b := fn.Builtin(); b != nil {
		return t.callBuiltin(site, b, args, names)
	} else if typ := fn.Type(); typ != nil {
		return t.construct(site, typ, args, names)
	}
	c := fn.Closure()
	if overloads, several := fn.Function().(*value.Overloads); several && names == nil {
		c = site.recall(overloads, args)
	}
	if c != nil && names == nil {
		if code := t.codeOf(c); code.takesDirectly(len(args)) {
			f := code.newFrame()
			copy(f.Slots, args)
			return t.run(site, f.withCaptures(c))
		}
	}
	if fn.Kind() != value.FunctionKind {
		d := source.Errorf(site.at, "cannot call %s", value.Describe(fn))
		if fn.IsIndexable() {
			d = d.Note(source.Span{}, "arrays are indexed with [ ], from 0")
		}
		t.fail(d)
	}
	return t.callOverloads(site, fn, args, names)
}

func (t *thread) callBuiltin(site *callSite, b *value.Builtin, args []value.Value, names []string) value.Value {
	if names != nil {
		t.failf(site.at, "%s takes no named arguments", b.Name)
	}
	if len(args) < b.MinArgs || len(args) > b.MaxArgs {
		t.check(site.at, value.CheckCount(b.Name, b.MinArgs, b.MaxArgs, len(args)))
	}
	for i := range args {
		if args[i].Kind() == value.ArrayKind && t.asleep != nil && t.isLarge(args[i]) {
			t.wakeWatches()
		}
	}
	outer := t.site
	t.site = site
	result, err := b.Call(t, args)
	t.site = outer
	t.heedIfAlerted()
	t.check(site.at, err)
	t.spend(&site.at, sizeOf(result))
	return result
}

// maxSpread is the most elements that ... expands.
const maxSpread = 1 << 20

func (t *thread) spread(at source.Span, v value.Value) []value.Value {
	if !v.IsIndexable() || v.Len() > maxSpread {
		t.failf(at, "cannot spread %s", value.Describe(v))
	}
	items := make([]value.Value, v.Len())
	for i := range items {
		items[i] = v.Item(i)
	}
	return items
}

// shortIfItFits makes a value of a new vector of device code.
func shortIfItFits(v value.Value) value.Value {
	if a := v.Array(); a != nil && a.Len() <= value.MaxShort && value.Rank(a.Shape()) == 1 {
		return value.Short(a)
	}
	return v
}
