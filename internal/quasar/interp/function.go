package interp

import (
	"errors"
	"math"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/profile/record"
	"github.com/blazar-lang/blazar/internal/quasar/syntax"
	"github.com/blazar-lang/blazar/internal/quasar/value"
	"github.com/blazar-lang/blazar/internal/source"
)

// function is the compiled form of a syntax.Function, shared by all its closures.
type function struct {
	*syntax.Function
	*program
	isModule bool
	children map[*syntax.Function]*function

	// Set by compile.
	compiled     bool
	body         block
	result       evaluator
	defaults     []evaluator
	paramTypes   []*annotation
	outputTypes  []*annotation
	height       int
	captureSlots []int
	onlyOutput   int // its slot, or -1
	leastDirect  int // see takesDirectly
	// prepares is false if arguments from the host need at most to be converted, and hasTypes if not even that.
	prepares, hasTypes bool
	usesShared         bool
	site               *Site
	profiled           *record.Function
	// The points of a debugger: before the result of a lambda, and after any other body.
	start, end *point

	spare []*frame
	// specialZeros holds, by parameter, the vector that the latest launch of a kernel stood in for it.
	specialZeros []value.Value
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

func (p *program) codeOf(c *value.Closure) *function {
	if code := c.Code.(*function); code.program == p && code.compiled {
		return code
	}
	return p.compiledCodeOf(c)
}

func (p *program) compiledCodeOf(c *value.Closure) *function {
	code := c.Code.(*function)
	if code.program != p {
		code = p.adopt(c.Func)
	}
	if !code.compiled {
		code.compile()
	}
	return code
}

// compiler turns the tree of one function into closures.
type compiler struct {
	*function
	nesting int
	blocks  int
	// offered reports that the expression being compiled is an operand of one that is offered whole.
	offered bool
	// single is the call that is about to be compiled for exactly one value.
	single  *syntax.Call
	watches map[syntax.Expr]*watch

	checked   bool
	readWhole map[syntax.Expr]bool // the operands of which every element is read
	updated   syntax.Expr          // the target of the latest compound assignment
	forced    *syntax.For          // the loop that runs side by side because the one around it does
}

func (c *compiler) enter() {
	c.nesting++
	c.height = max(c.height, c.nesting)
}

func (c *compiler) leave() { c.nesting-- }

func (code *function) compile() {
	c := &compiler{function: code, watches: map[syntax.Expr]*watch{}, checked: code.isChecked(code.Function)}
	if c.checked {
		c.readWhole = map[syntax.Expr]bool{}
	}
	code.compiled = true
	least, most := value.Arity(code.Function)
	if code.leastDirect = least; most == value.Variadic || code.TypeParams != nil || !code.At.File.Library && (Library{}).Has(code.Name) {
		code.leastDirect = math.MaxInt
	}
	for _, b := range code.Captures {
		code.captureSlots = append(code.captureSlots, b.Slot)
	}
	if code.prepares, code.onlyOutput = code.Device, -1; len(code.Outputs) == 1 {
		code.onlyOutput = code.Outputs[0].Name.Binding.Slot
	}
	for _, p := range code.Params {
		var byDefault evaluator
		if p.Default != nil {
			byDefault = c.expr(p.Default)
		}
		code.defaults = append(code.defaults, byDefault)
		code.paramTypes = append(code.paramTypes, c.annotation(p.Type))
		code.prepares = code.prepares || p.Default != nil
		code.hasTypes = code.hasTypes || p.Type != nil
	}
	for _, p := range code.Outputs {
		code.outputTypes = append(code.outputTypes, c.annotation(p.Type))
	}
	code.body = c.block(code.Body)
	if code.Result != nil {
		code.result = c.effect(code.Result)
		c.watches[code.Result].mayBypass(&code.result)
		code.start = c.newPoint(syntax.Point{Node: code.Function}, nil)
	} else if !code.isModule {
		code.end = c.endOf(code.Function)
	}
	code.site = c.newSite(code.Function)
	if code.Kind == syntax.KernelFunc {
		code.specialZeros = make([]value.Value, len(code.Params))
	}
}

func (code *function) newFrame() *frame {
	if n := len(code.spare); n > 0 {
		f := code.spare[n-1]
		code.spare = code.spare[:n-1]
		return f
	}
	return &frame{Frame: value.Frame{Func: code.Function, Slots: make([]value.Value, len(code.Locals))}, code: code}
}

// release lets a later call reuse the frame, unless a closure refers to it.
func (f *frame) release() {
	if !f.referred {
		for i := len(f.Slots) - 1; i >= 0; i-- { // for a few, faster than the call that clear makes
			f.Slots[i] = value.Value{}
		}
		f.code.spare = append(f.code.spare, f)
	}
}

// frameFor returns a frame with the closure's captures in place.
func (t *thread) frameFor(c *value.Closure) *frame { return t.codeOf(c).newFrame().withCaptures(t, c) }

func (f *frame) withCaptures(t *thread, c *value.Closure) *frame {
	f.t = t
	for i, slot := range f.code.captureSlots {
		f.Slots[slot] = c.Capture(i)
	}
	return f
}

// takesDirectly reports whether a call with so many arguments in order needs no choice and no inference.
func (code *function) takesDirectly(count int) bool {
	return count >= code.leastDirect && count <= len(code.Params)
}

// fitsPlainly is a quick test that no argument needs converting.
func (f *frame) fitsPlainly() bool {
	for i, declared := range f.code.paramTypes {
		if declared != nil && (!declared.isCurrent(f) || !f.Slots[i].IsPlainly(declared.latest)) {
			return false
		}
	}
	return true
}

// prepare converts the arguments in a frame that is on top, and supplies defaults.
func (f *frame) prepare() {
	code := f.code
	for i, p := range code.Params {
		v := f.Slots[i]
		if !v.IsDefined() {
			if code.defaults[i] == nil {
				continue // a special parameter
			}
			v = code.defaults[i](f)
		}
		if !code.Device {
			v = f.t.unshared(v)
		}
		if declared := code.paramTypes[i]; declared != nil && !p.Variadic {
			var err error
			if v, err = declared.convert(f, v); err != nil {
				f.t.pop()
				f.t.fail(argumentMismatch(f, i, err))
			}
		}
		f.Slots[i] = v
	}
	if code.Device {
		f.zeroOutputs()
	}
}

func argumentMismatch(f *frame, i int, err error) *source.Diagnostic {
	if d, ok := errors.AsType[*source.Diagnostic](err); ok {
		return d
	}
	p := f.Func.Params[i]
	d := source.Errorf(f.from.argument(i), "%s", value.BadArgument(f.Func, p.Name.Text, err))
	switch {
	case d.Span.File == nil:
		d.Span = p.At
	case !p.At.File.Library:
		d = d.Note(p.At, "declared here")
	}
	return d
}

func (f *frame) zeroOutputs() {
	for i, p := range f.Func.Outputs {
		place, declared := &f.Slots[p.Name.Binding.Slot], f.code.outputTypes[i]
		switch {
		case place.IsDefined():
		case declared != nil:
			*place = declared.zero(f)
		case f.isWidened(p.Name.Binding):
			*place = value.Scalar(f.t.scalar, 0)
		default:
			*place = value.Int(0)
		}
	}
}

// run calls the function whose frame holds its arguments. If single is not nil, that call wants exactly one value.
func (t *thread) run(site *callSite, f *frame, single *syntax.Call) value.Value {
	code := f.code
	if code.Kind == syntax.KernelFunc {
		t.failf(site.at, "%s is a kernel; start it with parallel_do or serial_do", code.Name)
	}
	if t.link(f, site); !t.admits(f) { // push, without a call
		t.refuse(f)
	}
	if t.top = f; t.options.Cursor != nil {
		t.enterProfile(f)
	}
	if site.device || code.prepares || code.hasTypes && !f.fitsPlainly() {
		f.prepare()
	}
	result, done := value.Value{}, false
	if t.due(code.site) {
		var err error
		result, done, err = t.options.Accelerator.Call(t.offer(code.site, f))
		t.check(code.At, err)
	}
	switch {
	case done:
	case code.result != nil:
		code.start.pass(f)
		result = code.result(f)
	default:
		code.body.run(f)
		code.end.pass(f)
	}
	if code.onlyOutput >= 0 && f.Slots[code.onlyOutput].IsDefined() {
		result = f.Slots[code.onlyOutput]
	} else if code.Outputs != nil {
		result = f.outputs()
	}
	if t.pop(); f.line != nil {
		t.leaveProfile()
	}
	f.release()
	if code.Device && !site.device {
		result = t.unsharedResults(result)
	}
	if single != nil && (!result.IsDefined() || result.Kind() == value.TupleKind) {
		return t.single(single, result)
	}
	return result
}

func (f *frame) execute() value.Value {
	if f.code.result != nil {
		f.code.start.pass(f)
		return f.code.result(f)
	}
	f.code.body.run(f)
	f.code.end.pass(f)
	return value.Value{}
}

func (f *frame) outputs() value.Value {
	output := func(p *syntax.Param) value.Value {
		v := f.Slots[p.Name.Binding.Slot]
		if !v.IsDefined() {
			f.t.failf(p.Name.At, "%s ended without assigning its output `%s`", f.Func.Name, p.Name.Text)
		}
		return v
	}
	if len(f.Func.Outputs) == 1 {
		return output(f.Func.Outputs[0])
	}
	results := make([]value.Value, len(f.Func.Outputs))
	for i, p := range f.Func.Outputs {
		results[i] = output(p)
	}
	return value.Tuple(results...)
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
