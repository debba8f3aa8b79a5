package interp

import (
	"fmt"

	"github.com/blazar-lang/blazar/internal/quasar/resolve"
	"github.com/blazar-lang/blazar/internal/quasar/syntax"
	"github.com/blazar-lang/blazar/internal/quasar/value"
	"github.com/blazar-lang/blazar/internal/source"
)

// evaluator is a compiled expression.
type evaluator func(*frame) value.Value

// expr compiles an expression that must have exactly one value.
func (c *compiler) expr(e syntax.Expr) evaluator {
	switch e := e.(type) {
	case *syntax.Call:
		c.single = e
	case *syntax.Conditional:
		if c.readWhole[e] {
			c.readWhole[e.Then], c.readWhole[e.Else] = true, true
		}
		return c.conditional(e, c.expr)
	case *syntax.Sequence:
		x := c.effect(e)
		return func(f *frame) value.Value { return f.t.single(e, x(f)) }
	}
	return c.effect(e)
}

// single returns the first of the values that an expression has given.
func (t *thread) single(e syntax.Expr, v value.Value) value.Value {
	if !v.IsDefined() {
		t.noValue(e)
	}
	return v.First()
}

// conditional compiles c ? a : b, and its branches with compile.
func (c *compiler) conditional(e *syntax.Conditional, compile func(syntax.Expr) evaluator) evaluator {
	c.enter()
	defer c.leave()
	inside := c.offered
	c.offered = false
	cond, then, otherwise := c.condition(&condition{}, e.Cond), compile(e.Then), compile(e.Else)
	c.offered = inside
	return func(f *frame) value.Value {
		if cond.holds(f) {
			return then(f)
		}
		return otherwise(f)
	}
}

// operand is a compiled expression that is read without a call if it is a constant, or a variable that has a value.
type operand struct {
	slot     int // or -1
	constant value.Value
	evaluate evaluator
}

func (c *compiler) operand(e syntax.Expr) *operand { return c.operandAt(&operand{}, e) }

// operandAt fills in an operand, which must then not be copied.
func (c *compiler) operandAt(o *operand, e syntax.Expr) *operand {
	*o = operand{slot: -1, evaluate: c.expr(e)}
	c.watches[e].mayBypass(&o.evaluate)
	if name, ok := e.(*syntax.Name); ok && name.Binding.Scope == syntax.Local && !c.checksRead(e) {
		o.slot = name.Binding.Slot
	} else if isLiteral(e) {
		o.constant = o.evaluate(nil)
	}
	return o
}

func isLiteral(e syntax.Expr) bool {
	switch e.(type) {
	case *syntax.IntLit, *syntax.FloatLit, *syntax.StringLit, *syntax.Null:
		return true
	}
	return false
}

func (o *operand) in(f *frame) value.Value { return o.read(f, o.evaluate) }

// read takes evaluate as a parameter because Go inlines it then.
func (o *operand) read(f *frame, evaluate evaluator) value.Value {
	v := o.constant
	if o.slot >= 0 {
		v = f.Slots[o.slot]
	}
	if v.IsDefined() {
		return v
	}
	return evaluate(f)
}

func (t *thread) noValue(e syntax.Expr) { t.failf(e.Span(), "this gives no value") }

func (c *compiler) exprs(list []syntax.Expr) []evaluator {
	compiled := make([]evaluator, len(list))
	for i, e := range list {
		compiled[i] = c.expr(e)
	}
	return compiled
}

func evaluateAll(f *frame, list []evaluator) []value.Value {
	values := make([]value.Value, len(list))
	for i, x := range list {
		values[i] = x(f)
	}
	return values
}

// effect compiles an expression that may also have several values, or none.
func (c *compiler) effect(e syntax.Expr) evaluator {
	c.enter()
	defer c.leave()
	inside := c.offered
	c.offered = isArrayWork(e)
	_, isAssignment := e.(*syntax.Assign)
	offers := isAssignment || c.offered && !inside
	node := c.node
	if c.checked {
		node = c.checkedNode
	}
	x := node(e)
	if c.offered = inside; offers {
		return c.offering(e, x)
	}
	return x
}

func constant(v value.Value) evaluator { return func(*frame) value.Value { return v } }

func (c *compiler) node(e syntax.Expr) evaluator {
	switch e := e.(type) {
	case *syntax.Name:
		return c.name(e)
	case *syntax.IntLit:
		return constant(value.Int(int(e.Value)))
	case *syntax.FloatLit:
		if e.Imaginary {
			return constant(value.Complex(value.ComplexOf(c.options.Scalar), complex(0, e.Value)))
		}
		return constant(value.Scalar(c.options.Scalar, e.Value))
	case *syntax.StringLit:
		return constant(value.String(e.Value))
	case *syntax.Null:
		return constant(value.Null)
	case *syntax.Fault:
		return func(f *frame) value.Value {
			f.t.raise(e.At, e.Problem)
			return value.Value{}
		}
	case *syntax.Interpolation:
		return c.interpolation(e)
	case *syntax.ArrayLit:
		return c.arrayLit(e)
	case *syntax.CellLit:
		return c.cellLit(e)
	case *syntax.Range:
		return c.rangeLit(e)
	case *syntax.Unary:
		return c.unary(e)
	case *syntax.Binary:
		return c.binary(e)
	case *syntax.Assign:
		return c.assign(e)
	case *syntax.Call:
		return c.callExpr(e)
	case *syntax.Index:
		return c.index(e)
	case *syntax.Field:
		owner, field := c.operand(e.X), &fieldSite{Field: e}
		return func(f *frame) value.Value {
			v := owner.in(f)
			if o := v.Object(); field.knows(o) && field.index >= 0 {
				return o.Values[field.index]
			}
			return field.read(f.t, v)
		}
	case *syntax.Conditional:
		return c.conditional(e, c.effect)
	case *syntax.Sequence:
		return c.sequence(e)
	case *syntax.Lambda:
		code := c.nested(e.Func)
		return func(f *frame) value.Value {
			closure := f.newClosure(code)
			f.capture(closure)
			return value.OfFunction(closure)
		}
	default:
		return c.typed(e)
	}
}

// typed compiles the expressions that contain a type.
func (c *compiler) typed(e syntax.Expr) evaluator {
	switch e := e.(type) {
	case *syntax.Annotated:
		x, declared := c.expr(e.X), c.annotation(e.Type)
		return func(f *frame) value.Value {
			v, err := declared.convert(f, x(f))
			f.t.check(e.At, err)
			return v
		}
	case *syntax.TypeLit:
		written := c.annotation(e.Type)
		return func(f *frame) value.Value { return value.OfType(written.in(f)) }
	case *syntax.TypeTest:
		x, wanted := c.expr(e.X), c.annotation(e.Type)
		return func(f *frame) value.Value { return value.Bool(value.Fit(x(f), wanted.in(f)) < value.Narrowing) }
	default:
		panic(fmt.Sprintf("interp: %T at %s has no value", e, e.Span()))
	}
}

func (c *compiler) name(e *syntax.Name) evaluator {
	var known value.Value
	fromLibrary := func(f *frame) value.Value {
		if !known.IsDefined() {
			known = f.t.lookup(e.Text)
		}
		switch {
		case known.IsDefined():
		case e.Binding.Scope == syntax.Local:
			f.t.failf(e.At, "`%s` is used before it has a value", e.Text)
		default:
			f.t.fail(resolve.Undefined(e))
		}
		return known
	}
	if e.Binding.Scope != syntax.Local {
		return fromLibrary
	}
	slot := e.Binding.Slot
	return func(f *frame) value.Value {
		if v := f.Slots[slot]; v.IsDefined() {
			return v
		}
		return fromLibrary(f)
	}
}

func (t *thread) truth(at *source.Span, v value.Value) bool {
	if v.IsInt() {
		return v.Int() != 0
	}
	return t.generalTruth(at, v)
}

func (t *thread) generalTruth(at *source.Span, v value.Value) bool {
	holds, err := value.Truth(v)
	t.check(*at, err)
	return holds
}

func (c *compiler) sequence(e *syntax.Sequence) evaluator {
	steps := make([]evaluator, len(e.Exprs))
	for i, x := range e.Exprs {
		steps[i] = c.effect(x)
	}
	return func(f *frame) (last value.Value) {
		for _, step := range steps {
			last = step(f)
		}
		return last
	}
}
