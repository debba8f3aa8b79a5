package interp

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/quasar/numeric"
	"github.com/blazar-lang/blazar/internal/quasar/syntax"
	"github.com/blazar-lang/blazar/internal/quasar/value"
	"github.com/blazar-lang/blazar/internal/source"
)

// call calls any callable value. The last len(names) arguments are passed by name.
func (t *thread) call(site *callSite, fn value.Value, args []value.Value, names []string) value.Value {
	if c := fn.Closure(); c != nil && t.codeOf(c).direct && names == nil && len(args) == len(c.Func.Params) {
		f := t.frameFor(c)
		copy(f.Slots, args)
		return t.run(site, f)
	}
	if typ := fn.Type(); typ != nil {
		return t.construct(site, typ, args, names)
	}
	if candidates := value.Candidates(fn); candidates != nil {
		return t.callOverloads(site, candidates, args, names)
	}
	b, ok := fn.Function().(*value.Builtin)
	if !ok {
		d := source.Errorf(site.at, "cannot call %s", value.Describe(fn))
		if fn.IsIndexable() {
			d = d.Note(source.Span{}, "arrays are indexed with [ ], from 0")
		}
		t.fail(d)
	}
	if names != nil {
		t.failf(site.at, "%s takes no named arguments", b.Name)
	}
	t.check(site.at, value.CheckCount(b.Name, b.MinArgs, b.MaxArgs, len(args)))
	outer := t.site
	t.site = site
	result, err := b.Call(t, args)
	t.site = outer
	t.check(site.at, err)
	return result
}

// arguments is a compiled argument list.
type arguments struct {
	values []evaluator
	spread []bool
	names  []string
	site   *callSite
}

func (c *compiler) arguments(e *syntax.Call) *arguments {
	list := &arguments{site: &callSite{at: e.At, args: e.Args, device: c.Device, offer: c.newSite(e)}}
	for _, arg := range e.Args {
		x, spread := arg, false
		switch arg := arg.(type) {
		case *syntax.NamedArg:
			x, list.names, list.site.args = arg.Value, append(list.names, arg.Name), nil
		case *syntax.Spread:
			x, spread, list.site.args = arg.X, true, nil
		}
		list.values, list.spread = append(list.values, c.expr(x)), append(list.spread, spread)
	}
	return list
}

// call evaluates the arguments, after any that are on the stack above base, and calls fn.
func (list *arguments) call(f *frame, site *callSite, fn value.Value, base int) value.Value {
	t := f.t
	for i, arg := range list.values {
		if v := arg(f); list.spread[i] {
			t.args = append(t.args, t.spread(site.at, v)...)
		} else {
			t.args = append(t.args, v)
		}
	}
	result := t.call(site, fn, slices.Clip(t.args[base:]), list.names)
	t.dropArgs(base)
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

// callExpr compiles a call. Its value may be a tuple, or undefined.
func (c *compiler) callExpr(e *syntax.Call) evaluator {
	list := c.arguments(e)
	switch callee := e.Func.(type) {
	case *syntax.Field:
		return c.methodCall(callee, list)
	case *syntax.Name:
		call := c.namedCall(callee, list)
		if c.Device && callee.Binding.Scope == syntax.Library && !isShared(callee.Text) && yieldsRegisters(e) {
			return func(f *frame) value.Value { return shortIfItFits(call(f)) }
		}
		return call
	}
	callee := c.expr(e.Func)
	return func(f *frame) value.Value { return list.call(f, list.site, callee(f), len(f.t.args)) }
}

func (c *compiler) namedCall(name *syntax.Name, list *arguments) evaluator {
	callee := c.name(name)
	c.usesShared = c.usesShared || isShared(name.Text)
	if fn := numeric.Lookup(name.Text); fn != nil && name.Binding.Scope == syntax.Library && list.site.args != nil {
		if least, most := fn.Arity(); len(list.values) >= least && len(list.values) <= most {
			return elementwiseCall(fn, list)
		}
	}
	hidesLibrary := name.Binding.Scope == syntax.Local && (Library{}).Has(name.Text)
	return func(f *frame) value.Value {
		fn := callee(f)
		if hidesLibrary && fn.Kind() != value.FunctionKind && fn.Kind() != value.TypeKind {
			fn = f.t.lookup(name.Text) // as in the second round of max = max(x)
		}
		return list.call(f, list.site, fn, len(f.t.args))
	}
}

func elementwiseCall(fn *numeric.Func, list *arguments) evaluator {
	return func(f *frame) value.Value {
		var operands [numeric.MaxArgs]value.Value
		for i, arg := range list.values {
			operands[i] = arg(f)
		}
		return f.t.apply(list.site, fn, operands[:len(list.values)]...)
	}
}

// yieldsRegisters reports whether the size of a library call's result is fixed by the text, as for zeros(4).
func yieldsRegisters(e *syntax.Call) bool {
	return e.Func.(*syntax.Name).Text == "size" || syntax.AreIntLits(e.Args)
}

// shortIfItFits makes a value of a new vector of device code.
func shortIfItFits(v value.Value) value.Value {
	if a := v.Array(); a != nil && a.Len() <= value.MaxShort && value.Rank(a.Shape()) == 1 {
		return value.Short(a)
	}
	return v
}

func (c *compiler) methodCall(e *syntax.Field, list *arguments) evaluator {
	receiver := c.expr(e.X)
	withSelf := &callSite{at: list.site.at, device: c.Device}
	return func(f *frame) value.Value {
		t, self := f.t, receiver(f)
		base := len(t.args)
		fn, isField := fieldOf(self, e.Name)
		if b := e.Method.Binding; !isField && b.Scope == syntax.Local && f.Slots[b.Slot].Kind() == value.FunctionKind {
			t.args = append(t.args, self)
			return list.call(f, withSelf, f.Slots[b.Slot], base)
		}
		if !isField {
			t.missingField(e, self)
		}
		return list.call(f, list.site, fn, base)
	}
}
