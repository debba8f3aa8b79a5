package interp

import (
	"errors"
	"slices"
	"sync"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/quasar/builtin"
	"github.com/blazar-lang/blazar/internal/quasar/numeric"
	"github.com/blazar-lang/blazar/internal/quasar/resolve"
	"github.com/blazar-lang/blazar/internal/quasar/stdlib"
	"github.com/blazar-lang/blazar/internal/quasar/syntax"
	"github.com/blazar-lang/blazar/internal/quasar/value"
	"github.com/blazar-lang/blazar/internal/source"
)

// Library describes to the resolver the names that the interpreter provides.
type Library struct{}

var intrinsicNames = []string{"eval", "parallel_do", "serial_do", "shared", "shared_zeros"}

// Has implements resolve.Library.
func (Library) Has(name string) bool {
	_, isFunction := builtin.Lookup(name)
	_, isConstant := builtin.Constant(name, array.Float32)
	_, isStandard := stdlib.Lookup(name)
	_, isComputed := stdlib.Lookup(stdlib.MakerOf(name))
	return isFunction || isConstant || isStandard || isComputed || numeric.Lookup(name) != nil ||
		slices.Contains(intrinsicNames, name) || value.BuiltinType(name, array.Float32) != nil
}

// Names implements resolve.Library.
func (Library) Names() []string {
	names := slices.Concat(builtin.Names(), stdlib.Names(), intrinsicNames, value.TypeNames())
	for _, fn := range numeric.Functions {
		names = append(names, fn.Name)
	}
	return names
}

// HasModule implements resolve.Library.
func (Library) HasModule(name string) bool { return stdlib.IsStandardImport(name) }

// lookup returns what a name means in the library, or the zero Value.
func (t *thread) lookup(name string) value.Value {
	v, known := t.library[name]
	if !known {
		v = t.find(name)
		t.library[name] = v
	}
	return v
}

func (t *thread) find(name string) value.Value {
	function, isFunction := builtin.Lookup(name)
	if typ := value.BuiltinType(name, t.scalar); typ != nil && !isFunction {
		return value.OfType(typ)
	}
	if fn := numeric.Lookup(name); fn != nil {
		return value.OfFunction(elementwise(fn, function))
	}
	if isFunction {
		return value.OfFunction(function)
	}
	if v, ok := builtin.Constant(name, t.scalar); ok {
		return v
	}
	if file, ok := stdlib.Lookup(name); ok {
		module := t.standardModule(file)
		return module.Slots[slices.IndexFunc(module.Func.Locals, func(b *syntax.Binding) bool { return b.Name == name })]
	}
	if _, ok := stdlib.Lookup(stdlib.MakerOf(name)); ok {
		defer func(before bool) { t.makesConstant = before }(t.makesConstant)
		t.makesConstant = true
		return t.call(&callSite{at: t.currentSite().at}, t.lookup(stdlib.MakerOf(name)), nil, nil)
	}
	switch name {
	case "parallel_do", "serial_do":
		return intrinsic(name, 2, value.Variadic, func(t *thread, args []value.Value) value.Value {
			return t.startKernel(args, name == "serial_do")
		})
	case "shared", "shared_zeros":
		return intrinsic(name, 1, value.Variadic, func(t *thread, dims []value.Value) value.Value {
			return t.sharedArray(dims, name == "shared_zeros")
		})
	case "eval":
		return intrinsic(name, 1, 1, (*thread).eval)
	}
	return value.Value{}
}

// intrinsic wraps a function that needs the interpreter. Only thread.call may call the result.
func intrinsic(name string, least, most int, run func(*thread, []value.Value) value.Value) value.Value {
	return value.OfFunction(&value.Builtin{Name: name, MinArgs: least, MaxArgs: most,
		Call: func(t value.Thread, args []value.Value) (value.Value, error) { return run(t.(*thread), args), nil }})
}

// elementwise makes a value of fn. With too few arguments, as in min(x), it is the reduction of the
// same name, if that is not nil.
func elementwise(fn *numeric.Func, reduction *value.Builtin) *value.Builtin {
	least, most := fn.Arity()
	b := &value.Builtin{Name: fn.Name, MinArgs: least, MaxArgs: most}
	if reduction != nil {
		b.MinArgs = reduction.MinArgs
	}
	b.Call = func(caller value.Thread, args []value.Value) (value.Value, error) {
		if len(args) < least {
			return reduction.Call(caller, args)
		}
		t := caller.(*thread)
		return t.apply(t.site, fn, args...), nil
	}
	return b
}

// standardModules holds the modules of the library that any run has read, by their files.
var standardModules sync.Map

func (t *thread) standardModule(file *source.File) *frame {
	if t.standard[file] == nil {
		module, isRead := standardModules.Load(file)
		if !isRead {
			resolved, diagnostics := resolve.Program(file, resolve.Options{Library: Library{}})
			if len(diagnostics) > 0 {
				panic(diagnostics)
			}
			module, _ = standardModules.LoadOrStore(file, resolved)
		}
		f := t.define(module.(*syntax.Module))
		t.standard[file] = f
		f.runBody() // it has nothing but functions, which capture one another
	}
	return t.standard[file]
}

// evaluatedText is the name of the file that eval makes of its argument.
const evaluatedText = "<eval>"

// eval evaluates an expression, which sees the variables that the calling function has.
func (t *thread) eval(args []value.Value) value.Value {
	if args[0].Kind() != value.StringKind {
		t.failf(t.site.at, "eval takes a string, but got %s", value.Describe(args[0]))
	}
	if t.top == nil {
		t.failf(t.site.at, "eval can be called only from a function")
	}
	fn, err := resolve.Expr(source.NewFile(evaluatedText, args[0].Text()), t.top.Func, Library{})
	if list, faulty := errors.AsType[source.Diagnostics](err); faulty {
		t.fail(source.Errorf(t.site.at, "eval: %s", list[0].Message).Note(list[0].Span, "in this text"))
	}
	closure := t.top.newClosure(newFunction(t.program, fn))
	t.top.capture(closure)
	return t.call(t.site, value.OfFunction(closure), nil, nil)
}
