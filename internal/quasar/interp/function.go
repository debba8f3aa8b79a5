package interp

import (
	"math"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/profile/record"
	"github.com/blazar-lang/blazar/internal/quasar/syntax"
	"github.com/blazar-lang/blazar/internal/quasar/value"
)

// function is the compiled form of a syntax.Function, shared by all its closures.
type function struct {
	*syntax.Function
	*program
	isModule bool
	// isLasting marks a function of a file's top level. It has one closure, whose captures stay in its spare frames.
	isLasting bool
	children  map[*syntax.Function]*function

	// Set by compile.
	compiled bool
	// isPlain marks a function of the host that has no defaults, in a run without a profile.
	isPlain     bool
	usesShared  bool
	leastDirect int // see takesDirectly
	// entry and exit are labels: before the body, and where its outputs or its result are ready.
	entry, exit *detour
	result      place     // of a lambda
	defaults    []*detour // by parameter: the label of its code, or nil
	paramTypes  []*annotation
	typed       []*annotation // those that are not nil
	outputTypes []*annotation
	site        *Site
	profiled    *record.Function

	// The layout of a frame: the constants downwards from 0, the variables from 0, and then the temporaries up to end.
	// The variables from staying on keep their values between calls.
	constants                 []value.Value
	captures                  []place
	staying, temporaries, end place
	loopDepth                 int
	// starts has labels for the statements in loops, and loopIndex says where each for loop counts its rounds.
	starts    map[syntax.Stmt]*detour
	loopIndex map[syntax.Stmt]int

	spare *frame
	// specialZeros holds, by parameter, the vector that the latest launch of a kernel stood in for it.
	specialZeros []value.Value
}

func (p *program) codeOf(c *value.Closure) *function { return p.ownCode(c, (*program).compiledCodeOf) }

// ownCode takes otherwise as a parameter because Go inlines it then.
func (p *program) ownCode(c *value.Closure, otherwise func(*program, *value.Closure) *function) *function {
	if code := c.Code.(*function); code.program == p && code.compiled {
		return code
	}
	return otherwise(p, c)
}

func (code *function) compile() {
	code.compiled, code.starts, code.loopIndex = true, map[syntax.Stmt]*detour{}, map[syntax.Stmt]int{}
	code.temporaries = place(len(code.Locals)) * placeSize
	code.end = code.temporaries
	code.layOutCaptures()
	c := &compiler{function: code, free: code.temporaries, known: map[any]place{}, checked: code.isChecked(code.Function)}
	c.signature()

	code.entry, code.result = c.label(), c.constant(value.Value{})
	c.block(code.Body)
	if c.join(c.returns); code.Result != nil {
		c.point(syntax.Point{Node: code.Function})
		c.root(code.Result)
		code.result = c.temporary()
		c.expr(code.Result, code.result, false)
	} else if !code.isModule {
		c.point(syntax.Point{Node: code.Function, IsEnd: true})
	}
	code.exit, code.site = c.label(), c.newSite(code.Function)
	switch {
	case code.isModule:
		c.stop(code.result)
	case code.Kind == syntax.KernelFunc:
		code.specialZeros = make([]value.Value, len(code.Params))
		c.stop(code.result)
	case len(code.Outputs) > 1:
		all := c.emit(code.Function, opGeneral, c.temporary(), nil, func(f *frame, _ []value.Value) value.Value { return f.outputs() })
		c.add(&instruction{op: opReturn, a: all.result})
	case len(code.Outputs) == 1:
		c.add(&instruction{op: opReturn, a: placeOf(code.Outputs[0].Name.Binding)})
	default:
		c.add(&instruction{op: opReturn, a: code.result})
	}
}

// signature compiles the parameters and the outputs.
func (c *compiler) signature() {
	least, most := value.Arity(c.Function)
	if c.leastDirect = least; most == value.Variadic || c.TypeParams != nil || !c.At.File.Library && (Library{}).Has(c.Name) {
		c.leastDirect = math.MaxInt
	}
	c.isPlain = !c.Device && c.options.Cursor == nil
	for _, p := range c.Params {
		var byDefault *detour
		if p.Default != nil {
			byDefault, c.isPlain = c.label(), false
			c.root(p.Default)
			c.expr(p.Default, c.temporary(), true)
			c.stop(c.temporary())
			c.take()
		}
		declared := c.annotation(p.Type)
		if c.defaults, c.paramTypes = append(c.defaults, byDefault), append(c.paramTypes, declared); declared != nil {
			declared.of, c.typed = placeOf(p.Name.Binding), append(c.typed, declared)
		}
	}
	for _, p := range c.Outputs {
		c.outputTypes = append(c.outputTypes, c.annotation(p.Type))
	}
}

// run calls the function whose frame holds its arguments and captures.
func (t *thread) run(site *callSite, f *frame) value.Value {
	f.back = nil
	t.link(f, site)
	result, _ := t.execute(f, t.begin(f))
	return result
}

// runBody runs a kernel or a module, whose frame is on top. Only the entry at a prompt has a result.
func (f *frame) runBody() value.Value {
	result, _ := f.t.execute(f, f.code.entry.next)
	return result
}

// begin pushes a linked frame, does all that a plain call can leave out, and returns the first instruction.
func (t *thread) begin(f *frame) *instruction {
	code := f.code
	if code.Kind == syntax.KernelFunc {
		t.failf(f.from.at, "%s is a kernel; start it with parallel_do or serial_do", code.Name)
	}
	if t.push(f, f.from); t.options.Cursor != nil {
		t.enterProfile(f)
	}
	if !code.isPlain || f.from.device || !f.fitsPlainly() {
		f.prepare()
	}
	if t.due(code.site) {
		result, done, err := t.options.Accelerator.Call(t.offer(code.site, f))
		if t.check(code.At, err); done {
			if code.Result != nil {
				*f.at(code.result) = result
			}
			return code.exit.next
		}
	}
	return code.entry.next
}

func newFunction(p *program, fn *syntax.Function) *function {
	return &function{Function: fn, program: p, children: map[*syntax.Function]*function{}}
}

func (code *function) nested(fn *syntax.Function) *function {
	if code.children[fn] == nil {
		code.children[fn] = newFunction(code.program, fn)
	}
	return code.children[fn]
}

func (p *program) compiledCodeOf(c *value.Closure) *function {
	code := c.Code.(*function)
	if code.program != p {
		code = p.adopt(code)
	}
	if !code.compiled {
		code.compile()
	}
	return code
}

func (code *function) layOutCaptures() {
	own, stay := len(code.Locals)-len(code.Captures), code.isLasting
	for _, b := range code.Captures {
		code.captures, stay = append(code.captures, placeOf(b)), stay && !b.Assigned && b.Slot >= own
	}
	if code.staying = code.temporaries; stay {
		code.staying = place(own) * placeSize
	}
}

// takesDirectly reports whether a call with so many arguments in order needs no choice and no inference.
func (code *function) takesDirectly(count int) bool {
	return count >= code.leastDirect && count <= len(code.Params)
}

// end does what follows a call that is not plain, and returns its result.
func (t *thread) end(code *function, site *callSite, result value.Value) value.Value {
	if t.options.Cursor != nil {
		t.leaveProfile()
	}
	if code.Device && !site.device {
		return t.unsharedResults(result)
	}
	return result
}

// unshared turns a short vector, which is a value, into an array that can be referred to.
func (t *thread) unshared(v value.Value) value.Value {
	if v.IsShort() {
		return t.duplicate(v)
	}
	return v
}

func (t *thread) duplicate(v value.Value) value.Value { return value.OfArray(t.copyOf(v.Array())) }

// unsharedResults is unshared for what a call gives.
func (t *thread) unsharedResults(v value.Value) value.Value {
	for i, result := range v.Results() {
		v.Results()[i] = t.unshared(result)
	}
	return t.unshared(v)
}

func (t *thread) copyOf(a *array.Array) *array.Array {
	b, err := a.Copy()
	t.check(t.currentSite().at, err)
	return b
}
