package lower

import (
	"fmt"
	"math"
	"slices"

	"github.com/blazar-lang/blazar/internal/quasar/stdlib"
	"github.com/blazar-lang/blazar/internal/quasar/syntax"
	"github.com/blazar-lang/blazar/internal/quasar/value"
	"github.com/blazar-lang/blazar/internal/source"
)

// arguments is what a call passes. The last len(names) values are passed by name.
type arguments struct {
	values []symbol
	names  []string
	// written, if not nil, has the expression of each value.
	written []syntax.Expr
}

func (l *lowerer) evaluateArguments(e *syntax.Call) arguments {
	args := arguments{written: e.Args}
	for _, arg := range e.Args {
		switch arg := arg.(type) {
		case *syntax.NamedArg:
			args.values, args.names, args.written = append(args.values, l.value(arg.Value)), append(args.names, arg.Name), nil
		case *syntax.Spread:
			args.values, args.written = append(args.values, l.spread(l.value(arg.X))...), nil
		default:
			args.values = append(args.values, l.value(arg))
		}
	}
	return args
}

func (l *lowerer) callExpr(e *syntax.Call) symbol {
	discarded := l.discarded == syntax.Node(e)
	call := func(fn symbol, args arguments) symbol {
		if l.discarded = nil; discarded {
			l.discarded = e
		}
		return l.call(fn, args)
	}
	switch callee := e.Func.(type) {
	case *syntax.Field:
		self := l.value(callee.X)
		if fn := l.findField(callee, self); fn != nil {
			if in, ok := self.(*Input); ok && in.Kind == value.HostKind {
				l.refuse("it calls a method of %s", value.Describe(in.sample))
			}
			return call(fn, l.evaluateArguments(e))
		}
		var method symbol
		if b := callee.Method.Binding; b.Scope == syntax.Local {
			method = l.read(l.frame.slots[b.Slot])
		}
		l.require(l.b.Bool(l.candidates(method) != nil), missingField(callee, self))
		args := l.evaluateArguments(e)
		return call(method, arguments{values: slices.Concat([]symbol{self}, args.values), names: args.names})
	case *syntax.Name:
		result := call(l.calledName(callee), l.evaluateArguments(e))
		if l.isDevice() && syntax.YieldsRegisters(e) {
			return l.shortIfItFits(result)
		}
		return result
	}
	return call(l.value(e.Func), l.evaluateArguments(e))
}

// calledName is name, except that a variable which holds no function does not hide the library's.
func (l *lowerer) calledName(name *syntax.Name) symbol {
	if name.Binding.Scope == syntax.Local {
		s := l.read(l.frame.slots[name.Binding.Slot])
		if sometimes, ok := s.(partial); ok {
			s = sometimes.value
		}
		if l.isData(s) {
			if fn := l.global(name.Text); fn != nil {
				return fn
			}
		}
	}
	return l.value(name)
}

func (l *lowerer) callLibrary(name string, args ...symbol) symbol {
	return l.call(l.global(name), arguments{values: args})
}

func (l *lowerer) call(fn symbol, args arguments) symbol {
	if picked, ok := fn.(*oneOf); ok {
		return l.either(picked.alternatives, picked.which, func(fn symbol) symbol { return l.call(fn, args) })
	}
	if candidates := l.candidates(fn); candidates != nil {
		model := functionOf(candidates[0])
		if model.Name == stdlib.PlainProduct && model.At.File.Library && l.launch == nil {
			return l.plainProduct(args.values[0].(tensor), args.values[1].(tensor))
		}
		limit := noAlternative
		if hidden, found := l.Thread.Global(model.Name); found && !model.At.File.Library && args.names == nil {
			limit = value.YieldingCost(hidden)
		}
		best := l.chooseOverload(candidates, args, limit)
		if !best.fits && limit != noAlternative {
			return l.callLibrary(model.Name, args.values...)
		}
		if result := l.standIn(best.fn, args); result != nil {
			return result
		}
		return l.run(best, args)
	}
	c, _ := fn.(constant)
	if t := c.Type(); t != nil {
		return l.construct(t, args)
	}
	builtin, ok := c.Function().(*value.Builtin)
	if !ok {
		l.fail(func(fill *blanks) error {
			d := source.Errorf(l.b.Site.Span, "cannot call %s", fill.describe(fn))
			if fill.value(fn).IsIndexable() {
				d = d.Note(source.Span{}, "arrays are indexed with [ ], from 0")
			}
			return d
		})
	}
	if args.names != nil {
		l.failf("%s takes no named arguments", builtin.Name)
	}
	l.must(value.CheckCount(builtin.Name, builtin.MinArgs, builtin.MaxArgs, len(args.values)))
	return l.callBuiltin(builtin, args)
}

// candidates returns the Quasar functions that a symbol stands for, each a *closure or an *Input.
func (l *lowerer) candidates(s symbol) []symbol {
	switch s := s.(type) {
	case *closure:
		return []symbol{s}
	case *overloads:
		return mapped(s.funcs, l.load)
	case *Input:
		if s.Func != nil {
			return []symbol{s}
		}
		var funcs []symbol
		for i := range s.Candidates {
			funcs = append(funcs, l.load(l.input(s, step{origin: FromOverload, index: i})))
		}
		return funcs
	}
	return nil
}

func functionOf(candidate symbol) *syntax.Function {
	if c, ok := candidate.(*closure); ok {
		return c.fn
	}
	return candidate.(*Input).Func
}

// slotsFor returns the variables of a call, with the captures in place.
func (l *lowerer) slotsFor(candidate symbol) []symbol {
	fn := functionOf(candidate)
	slots := make([]symbol, len(fn.Locals))
	for i, b := range fn.Captures {
		c, ok := candidate.(*closure)
		if !ok {
			captured := l.input(candidate.(*Input), step{origin: FromCapture, index: i})
			if slots[b.Slot] = captured; captured.sample.Kind() == value.FunctionKind {
				slots[b.Slot] = l.load(captured) // which finds the functions that refer to each other
			}
			continue
		}
		slots[b.Slot] = c.captured[i]
		switch late := c.outer.slots[b.Outer.Slot]; {
		case c.captured[i] == nil && b.Name == fn.Name:
			slots[b.Slot] = c
		case late == c.captured[i] || late == nil || l.read(c.captured[i]) != nil:
		case c.outer.finished || c.outer.unit != l.unit:
			l.refuse("`%s` gets its value after a function that uses it is defined", b.Name)
		default:
			slots[b.Slot] = l.unspilled(late)
		}
	}
	return slots
}

// choice is a function with the variables that a call of it starts from.
type choice struct {
	fn    *syntax.Function
	slots []symbol
	// fits is false if the cost reaches the caller's limit, or if err is set.
	fits bool
	err  func(*blanks) error
}

// noAlternative is the limit of a caller that has nothing else to call.
const noAlternative = value.Cost(math.MaxInt)

// chooseOverload binds arguments to the candidate that fits best. From a cost of limit, the caller has something
// else to call.
func (l *lowerer) chooseOverload(candidates []symbol, args arguments, limit value.Cost) choice {
	var best choice
	var unbound error
	least, bound, model := value.Cost(math.MaxInt), 0, functionOf(candidates[0])
	for _, candidate := range candidates {
		c := choice{fn: functionOf(candidate), slots: l.slotsFor(candidate)}
		if unbound = value.Bind(c.fn, c.slots, args.values, args.names, l.newList); unbound != nil {
			continue
		}
		bound++
		if cost := l.inferAndRank(c, limit != noAlternative || len(candidates) > 1); cost <= least {
			best, least = c, cost
		}
	}
	mayBeWhole := func(s symbol) bool { n, ok := s.(number); return ok && n.Elem.IsFloat() && !n.Re.IsConst() }
	if least >= limit && least < value.Misfit && !l.isDevice() && slices.ContainsFunc(args.values, mayBeWhole) {
		l.refuse("which `%s` it calls depends on whether a scalar is whole", model.Name)
	}
	if best.fits = least < limit; bound == 1 || least < value.Misfit {
		return best
	}
	return choice{err: func(fill *blanks) error {
		d := source.Errorf(l.b.Site.Span, "%s", value.NoOverload(model, mapped(args.values, fill.value)))
		if len(candidates) == 1 {
			d.Message = unbound.Error()
		}
		for _, candidate := range candidates {
			if header := functionOf(candidate).At; !header.File.Library {
				d = d.Note(header, "defined here")
			}
		}
		return d
	}}
}

// inferAndRank binds the type parameters of a choice and, if asked to, returns its cost.
func (l *lowerer) inferAndRank(c choice, ranked bool) value.Cost {
	if !ranked && c.fn.TypeParams == nil {
		return value.Exact
	}
	values := make([]value.Value, len(c.slots))
	for i, p := range c.fn.Params {
		if values = l.typeSlots(c.slots, values, p.Type); c.slots[i] != nil {
			values[i] = (&blanks{l: l}).value(c.slots[i])
		}
		// In the library, overloads differ in element type and agree where a rank is in doubt.
		if ranked && p.Type != nil && c.slots[i] != nil && !c.fn.At.File.Library {
			values[i] = l.specimen(c.slots[i])
		}
	}
	value.InferTypes(c.fn, values)
	for _, name := range c.fn.TypeParams {
		if t := values[name.Binding.Slot]; t.IsDefined() {
			c.slots[name.Binding.Slot] = constant{t}
		}
	}
	if !ranked {
		return value.Exact
	}
	return value.CallCost(c.fn, values, func(param int) *value.Type {
		t, err := value.EvalType(c.fn.Params[param].Type, values, l.Scalar)
		l.must(err)
		return t
	})
}

// enter makes a choice the current function, converts its arguments and supplies defaults.
// It returns the function that goes back to the caller.
func (l *lowerer) enter(c choice, written []syntax.Expr) (leave func()) {
	if c.err != nil {
		l.fail(c.err)
	}
	caller, site := l.frame, l.b.Site
	frame := l.newActivation(c.fn, l.nextDecision(), site)
	frame.slots, l.frame = c.slots, frame
	for i, p := range c.fn.Params {
		s := l.read(frame.slots[i])
		if s == nil && p.Default != nil {
			s = l.value(p.Default)
		}
		if s == nil {
			continue // a special parameter
		}
		if !c.fn.Device {
			s = l.unshared(s)
		}
		at := site.Span
		if len(written) > 0 {
			at, written = written[0].Span(), written[1:]
		}
		if p.Type != nil && !p.Variadic {
			s = l.declared(s, p.Type, func(err error) error {
				d := source.Errorf(at, "%s", value.BadArgument(c.fn, p.Name.Text, err))
				if !p.At.File.Library {
					d = d.Note(p.At, "declared here")
				}
				return d
			})
		}
		frame.slots[i] = s
	}
	if l.countCall(c.fn); c.fn.Device {
		l.zeroOutputs()
	}
	return func() { l.frame, frame.finished = caller, true }
}

func (l *lowerer) zeroOutputs() {
	for _, p := range l.frame.fn.Outputs {
		place := &l.frame.slots[p.Name.Binding.Slot]
		switch {
		case l.read(*place) != nil:
		case p.Type != nil:
			t := l.typeOf(p.Type)
			if !l.frame.live.entry.has(p.Name.Binding.Slot) {
				continue
			}
			if *place = l.zero(t, 0); t.IsShort() {
				*place = l.shortOf((*place).(tensor))
			}
		case l.isWidened(p.Name.Binding):
			*place = l.zeroOf(l.Scalar)
		default:
			*place = l.int(0)
		}
	}
}

// run calls a function that is not a kernel.
func (l *lowerer) run(c choice, args arguments) symbol {
	if c.fn != nil && c.fn.Kind == syntax.KernelFunc {
		l.failf("%s is a kernel; start it with parallel_do or serial_do", c.fn.Name)
	}
	leave := l.enter(c, args.written)
	var result symbol
	if l.shouldOutline() {
		result = l.callOutlined()
	} else {
		result = l.results(l.execute())
	}
	leave()
	if c.fn.Device && !l.isDevice() {
		return l.unshared(result)
	}
	return result
}

// execute translates the body of the current function, and returns the value of a lambda.
func (l *lowerer) execute() symbol {
	frame := l.frame
	if l.avoidStops(frame.fn); frame.fn.Result != nil {
		return l.evaluate(frame.fn.Result)
	}
	return l.scoped(l.Analyses.loop(frame.fn, frame.fn).returns, frame.live.exit, func(returned *exit) symbol {
		frame.onExit = returned
		l.statements(frame.fn.Body)
		return nil
	})
}

// results returns the outputs of the current function, or else what execute gave.
func (l *lowerer) results(executed symbol) symbol {
	fn := l.frame.fn
	outputs := mapped(fn.Outputs, func(p *syntax.Param) symbol {
		defer l.at(p.Name)()
		s, bound := l.read(l.frame.slots[p.Name.Binding.Slot]), l.b.Bool(true)
		if sometimes, ok := s.(partial); ok {
			bound = sometimes.bound
		}
		l.require(l.b.And(bound, l.b.Bool(s != nil)), func(*blanks) error {
			return fmt.Errorf("%s ended without assigning its output `%s`", fn.Name, p.Name.Text)
		})
		return l.bound(s)
	})
	switch len(outputs) {
	case 0:
		return executed
	case 1:
		return outputs[0]
	default:
		return &tuple{outputs}
	}
}

// bound returns the value of a variable that has been checked to have one.
func (l *lowerer) bound(s symbol) symbol {
	sometimes, ok := s.(partial)
	if !ok {
		return s
	}
	if a, ok := sometimes.value.(*dense); ok {
		return &dense{a.arrayHeader, l.b.Pin(a.buffer)} // the extents mean nothing before the check
	}
	return l.read(sometimes.value)
}
