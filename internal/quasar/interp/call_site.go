package interp

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/quasar/numeric"
	"github.com/blazar-lang/blazar/internal/quasar/syntax"
	"github.com/blazar-lang/blazar/internal/quasar/value"
	"github.com/blazar-lang/blazar/internal/source"
)

// callSite is a place that calls.
type callSite struct {
	at     source.Span
	args   []syntax.Expr // if they correspond one to one to the values passed
	device bool
	offer  *Site
	// withSelf is the site of a method call for when its receiver is the first argument.
	withSelf *callSite
	// kernel is the latest that was launched here, and lined the site that its points are called from.
	kernel  *syntax.Function
	lined   *callSite
	choices []choice
}

// argument returns the place of the i'th argument, as nearly as it is known.
func (site *callSite) argument(i int) source.Span {
	if i < len(site.args) {
		return site.args[i].Span()
	}
	return site.at
}

// arguments is an argument list without its marks.
type arguments struct {
	site   *callSite
	values []syntax.Expr
	names  []string
	spread []int // the positions of those that are
}

func (c *compiler) arguments(e *syntax.Call) *arguments {
	list := &arguments{site: &callSite{at: e.At, device: c.Device, offer: c.newOperationSite(e)}}
	for i, arg := range e.Args {
		switch marked := arg.(type) {
		case *syntax.NamedArg:
			arg, list.names = marked.Value, append(list.names, marked.Name)
		case *syntax.Spread:
			arg, list.spread = marked.X, append(list.spread, i)
		}
		list.values = append(list.values, arg)
	}
	if list.isPlain() {
		list.site.args = e.Args
	}
	return list
}

func (list *arguments) isPlain() bool { return list.names == nil && list.spread == nil }

// call calls fn on the values of the arguments, which a receiver may precede.
func (list *arguments) call(t *thread, site *callSite, fn value.Value, args []value.Value) value.Value {
	before := len(args) - len(list.values)
	for _, i := range slices.Backward(list.spread) {
		args = slices.Concat(args[:before+i], t.spread(site.at, args[before+i]), args[before+i+1:])
	}
	return t.call(site, fn, args, list.names)
}

// callExpr compiles a call. Its value may be a tuple, or undefined.
func (c *compiler) callExpr(e *syntax.Call, result place) *instruction {
	list := c.arguments(e)
	name, isName := e.Func.(*syntax.Name)
	c.usesShared = c.usesShared || isName && isShared(name.Text)
	if method, ok := e.Func.(*syntax.Field); ok {
		return c.methodCall(e, method, list, result)
	} else if syntax.LibraryCallee(e) != "" {
		return c.libraryCall(e, name.Text, list, result)
	}
	hidesLibrary := isName && (Library{}).Has(name.Text)
	in := c.operation(e, list.opcode(opCall), result, append([]syntax.Expr{e.Func}, list.values...), func(f *frame, x []value.Value) value.Value {
		fn := x[0]
		if hidesLibrary && fn.Kind() != value.FunctionKind && fn.Kind() != value.TypeKind {
			fn = f.t.lookup(name.Text) // as in the second round of max = max(x)
		}
		return list.call(f.t, list.site, fn, x[1:])
	})
	in.call = list.site
	return in
}

// opcode returns quick if that can pass the arguments.
func (list *arguments) opcode(quick opcode) opcode {
	if list.isPlain() {
		return quick
	}
	return opGeneral
}

func (c *compiler) methodCall(e *syntax.Call, named *syntax.Field, list *arguments, result place) *instruction {
	field, method := newFieldSite(named), c.constant(value.Value{})
	if b := named.Method.Binding; b.Scope == syntax.Local {
		method = placeOf(b)
	}
	list.site.withSelf = &callSite{at: e.At, device: c.Device}
	in := c.operation(e, list.opcode(opMethod), result, append([]syntax.Expr{named.X}, list.values...), func(f *frame, x []value.Value) value.Value {
		if fn, isField := field.lookUp(x[0]); isField {
			return list.call(f.t, list.site, fn, x[1:])
		}
		if f.at(method).Kind() != value.FunctionKind {
			f.t.missingField(named, x[0])
		}
		return list.call(f.t, list.site.withSelf, *f.at(method), x)
	})
	in.call, in.field, in.b = list.site, field, method
	return in
}

func (c *compiler) libraryCall(e *syntax.Call, name string, list *arguments, result place) *instruction {
	callee, count := &libraryName{text: name}, len(list.values)
	run := func(f *frame, args []value.Value) value.Value { return list.call(f.t, list.site, callee.in(f.t), args) }
	if fn := numeric.Lookup(name); fn != nil && list.isPlain() {
		if least, most := fn.Arity(); count >= least && count <= most {
			run = func(f *frame, args []value.Value) value.Value { return f.t.apply(list.site, fn, args...) }
		}
	}
	if call := run; c.Device && syntax.YieldsRegisters(e) {
		run = func(f *frame, args []value.Value) value.Value { return shortIfItFits(call(f, args)) }
	}
	if name == "horzcat" && count == 2 && list.isPlain() && !c.checked {
		if in := c.appendingItem(e, list, result, run); in != nil {
			return in
		}
	}
	op, quick := opGeneral, shortcutFor(name, count)
	if name == "mod" && count == 2 {
		op = opMod
	} else if quick != nil && (!c.checked || name != "horzcat") {
		op = opShortcut
	}
	in := c.operation(e, list.opcode(op), result, list.values, run)
	if in.call, in.shortcut = list.site, quick; count == 1 {
		in.b = in.a
	}
	return in
}
