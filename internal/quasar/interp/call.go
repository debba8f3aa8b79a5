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
	switch callee := fn.Function().(type) {
	case *value.Closure:
		if code := t.codeOf(callee); code.takesDirectly(len(args)) && names == nil {
			f := code.newFrame()
			copy(f.Slots, args)
			return t.run(site, f.withCaptures(t, callee), nil)
		}
		return t.callOverloads(site, []*value.Closure{callee}, args, names)
	case *value.Overloads:
		return t.callOverloads(site, callee.Funcs, args, names)
	case *value.Builtin:
		return t.callBuiltin(site, callee, args, names)
	}
	if fn.Type() == nil {
		d := source.Errorf(site.at, "cannot call %s", value.Describe(fn))
		if fn.IsIndexable() {
			d = d.Note(source.Span{}, "arrays are indexed with [ ], from 0")
		}
		t.fail(d)
	}
	return t.construct(site, fn.Type(), args, names)
}

func (t *thread) callBuiltin(site *callSite, b *value.Builtin, args []value.Value, names []string) value.Value {
	if names != nil {
		t.failf(site.at, "%s takes no named arguments", b.Name)
	}
	t.check(site.at, value.CheckCount(b.Name, b.MinArgs, b.MaxArgs, len(args)))
	for _, arg := range args {
		if arg.Kind() == value.ArrayKind && t.asleep != nil && t.isLarge(arg) {
			t.wakeWatches()
		}
	}
	outer := t.site
	t.site = site
	result, err := b.Call(t, args)
	t.site = outer
	t.heedIfAlerted()
	t.check(site.at, err)
	return result
}

// arguments is a compiled argument list.
type arguments struct {
	values []*operand
	spread []bool
	names  []string
	site   *callSite
	// single is the call if it must give exactly one value, and otherwise nil.
	single *syntax.Call
	latest *function // that has taken them directly
}

func (c *compiler) arguments(e *syntax.Call) *arguments {
	list := &arguments{site: &callSite{at: e.At, args: e.Args, device: c.Device, offer: c.newOperationSite(e)}}
	if c.single == e {
		list.single = e
	}
	if e.Args == nil {
		list.site.args = []syntax.Expr{}
	}
	for _, arg := range e.Args {
		x, spread := arg, false
		switch arg := arg.(type) {
		case *syntax.NamedArg:
			x, list.names, list.site.args = arg.Value, append(list.names, arg.Name), nil
		case *syntax.Spread:
			x, spread, list.site.args = arg.X, true, nil
		}
		list.values, list.spread = append(list.values, c.operand(x)), append(list.spread, spread)
	}
	return list
}

// call evaluates the arguments and calls fn. Self, unless it is the zero Value, goes before them.
func (list *arguments) call(f *frame, site *callSite, fn, self value.Value) value.Value {
	t, base := f.t, len(f.t.args)
	if self.IsDefined() {
		t.args = append(t.args, self)
	}
	for i, arg := range list.values {
		if v := arg.in(f); list.spread[i] {
			t.args = append(t.args, t.spread(site.at, v)...)
		} else {
			t.args = append(t.args, v)
		}
	}
	result := t.call(site, fn, slices.Clip(t.args[base:]), list.names)
	t.dropArgs(base)
	if list.single != nil {
		return t.single(list.single, result)
	}
	return result
}

// calling returns the evaluator of a call. Arguments of a function that needs no choosing go straight to its frame.
//
//go:noinline
func (list *arguments) calling(function *operand) evaluator {
	return func(f *frame) value.Value {
		t, fn := f.t, function.in(f)
		c := fn.Closure()
		if c == nil || !list.isDirect(c) && !list.learn(t, c, 0) {
			return list.call(f, list.site, fn, value.Value{})
		}
		callee := list.latest.newFrame()
		for i, arg := range list.values {
			v := arg.in(f)
			callee.Slots[i] = v
		}
		return t.run(list.site, callee.withCaptures(t, c), list.single)
	}
}

func (list *arguments) isDirect(c *value.Closure) bool {
	return list.latest != nil && c.Func == list.latest.Function
}

// learn reports whether c takes the arguments directly, after some others, and if so remembers its code.
func (list *arguments) learn(t *thread, c *value.Closure, before int) bool {
	code := t.codeOf(c)
	if list.site.args == nil || !code.takesDirectly(before+len(list.values)) {
		return false
	}
	list.latest = code
	return true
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
		if c.Device && syntax.YieldsRegisters(e) {
			return func(f *frame) value.Value { return shortIfItFits(call(f)) }
		}
		return call
	}
	return list.calling(c.operand(e.Func))
}

func (c *compiler) namedCall(name *syntax.Name, list *arguments) evaluator {
	callee := c.operand(name)
	c.usesShared = c.usesShared || isShared(name.Text)
	if fn := numeric.Lookup(name.Text); fn != nil && name.Binding.Scope == syntax.Library && list.site.args != nil && shortcuts[name.Text].try == nil {
		if least, most := fn.Arity(); len(list.values) >= least && len(list.values) <= most {
			return elementwiseCall(fn, list)
		}
	}
	if quick := shortcuts[name.Text]; quick.try != nil && name.Binding.Scope == syntax.Library && len(list.site.args) == quick.arity {
		return quick.call(callee.evaluate, list)
	}
	if name.Binding.Scope != syntax.Local || !(Library{}).Has(name.Text) {
		return list.calling(callee)
	}
	return func(f *frame) value.Value {
		fn := callee.in(f)
		if fn.Kind() != value.FunctionKind && fn.Kind() != value.TypeKind {
			fn = f.t.lookup(name.Text) // as in the second round of max = max(x)
		}
		return list.call(f, list.site, fn, value.Value{})
	}
}

//go:noinline
func elementwiseCall(fn *numeric.Func, list *arguments) evaluator {
	if quick := onInts[fn.Name]; quick != nil {
		left, right := list.values[0], list.values[1]
		return func(f *frame) value.Value {
			x, y := left.in(f), right.in(f)
			if x.IsInt() && y.IsInt() {
				return value.Int(quick(x.Int(), y.Int()))
			}
			return f.t.apply(list.site, fn, x, y)
		}
	}
	return func(f *frame) value.Value {
		var operands [numeric.MaxArgs]value.Value
		for i, arg := range list.values {
			operands[i] = arg.in(f)
		}
		return f.t.apply(list.site, fn, operands[:len(list.values)]...)
	}
}

// shortIfItFits makes a value of a new vector of device code.
func shortIfItFits(v value.Value) value.Value {
	if a := v.Array(); a != nil && a.Len() <= value.MaxShort && value.Rank(a.Shape()) == 1 {
		return value.Short(a)
	}
	return v
}

func (c *compiler) methodCall(e *syntax.Field, list *arguments) evaluator {
	receiver, field := c.operand(e.X), &fieldSite{Field: e}
	withSelf, method := &callSite{at: list.site.at, device: c.Device}, e.Method.Binding
	return func(f *frame) value.Value {
		t, self := f.t, receiver.in(f)
		if !field.knows(self.Object()) || field.index >= 0 {
			if fn, isField := field.lookUp(self); isField {
				return list.call(f, list.site, fn, value.Value{})
			}
		}
		if method.Scope != syntax.Local || f.Slots[method.Slot].Kind() != value.FunctionKind {
			t.missingField(e, self)
		}
		c := f.Slots[method.Slot].Closure()
		if c == nil || !list.isDirect(c) && !list.learn(t, c, 1) {
			return list.call(f, withSelf, f.Slots[method.Slot], self)
		}
		callee := list.latest.newFrame()
		callee.Slots[0] = self
		for i, arg := range list.values {
			v := arg.in(f)
			callee.Slots[i+1] = v
		}
		return t.run(withSelf, callee.withCaptures(t, c), list.single)
	}
}
