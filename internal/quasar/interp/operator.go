package interp

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/quasar/numeric"
	"github.com/blazar-lang/blazar/internal/quasar/stdlib"
	"github.com/blazar-lang/blazar/internal/quasar/syntax"
	"github.com/blazar-lang/blazar/internal/quasar/value"
)

// operator is one use of an operator. What it does to numbers is fn.
type operator struct {
	op   syntax.Op
	fn   *numeric.Func
	site callSite
}

func (c *compiler) operator(e syntax.Expr, op syntax.Op, fn *numeric.Func) *operator {
	return &operator{op, fn, callSite{at: e.Span(), device: c.Device, offer: c.newOperationSite(e)}}
}

func (c *compiler) unary(e *syntax.Unary, result place) {
	c.operation(e, opGeneral, result, []syntax.Expr{e.X}, c.applying(e))
}

func (c *compiler) applying(e *syntax.Unary) general {
	o := c.operator(e, e.Op, numeric.Operator(e.Op))
	return func(f *frame, operands []value.Value) value.Value {
		switch x := operands[0]; {
		case o.op == syntax.Negate && x.IsInt():
			return value.Int(-x.Int())
		case o.op == syntax.Negate && x.IsScalar():
			return value.Scalar(x.Elem(), -x.Float())
		case o.op == syntax.Not && (x.IsInt() || !x.IsNumber() && !x.IsIndexable()):
			return value.Bool(!f.t.truth(&o.site.at, x))
		default:
			return f.t.apply(&o.site, o.fn, x)
		}
	}
}

func (c *compiler) binary(e *syntax.Binary, result place) {
	if e.Op == syntax.And || e.Op == syntax.Or {
		c.logical(e, result)
	} else {
		c.arithmetic(e, result)
	}
}

// arithmetic compiles any operator that evaluates both its operands.
func (c *compiler) arithmetic(e *syntax.Binary, result place) *instruction {
	o := c.operator(e, e.Op, numeric.BinaryOperator(e.Op, e.X, e.Y))
	in := c.operation(e, opcodes[e.Op], result, []syntax.Expr{e.X, e.Y}, o.binary)
	in.wanted = orderings[e.Op]
	return in
}

func (o *operator) binary(f *frame, x []value.Value) value.Value { return f.t.binary(o, x[0], x[1]) }

// generalBinary applies an operator to anything but two real numbers.
func (t *thread) generalBinary(o *operator, x, y value.Value) value.Value {
	isData := func(v value.Value) bool { return v.IsNumber() || v.IsIndexable() }
	switch op, site := o.op, &o.site; {
	case x.IsString() && y.IsString() && op.IsComparison():
		return value.Bool(orderings[op].admits(decisive(x.Text(), y.Text())))
	case op == syntax.Add && (x.IsString() || y.IsString()):
		return t.join(&site.at, x, y)
	case op == syntax.Mul && isProduct(x, y):
		return t.product(site, x, y)
	case op == syntax.Pow && isSquare(x) && y.IsNumber():
		return t.callLibrary(site, stdlib.MatrixPower, x, y)
	case isData(x) && isData(y):
		if x.IsShort() || y.IsShort() {
			if result := t.arithmetic(site, o.fn, x, y); result != nil {
				return value.Short(result)
			}
		}
		return t.apply(site, o.fn, x, y)
	case op == syntax.Equal || op == syntax.NotEqual:
		same := x.Same(y) || x.Type() != nil && y.Type() != nil && x.Type().Equal(y.Type())
		return value.Bool(same == (op == syntax.Equal))
	}
	t.failf(o.site.at, "cannot apply `%s` to %s and %s", o.op, value.Describe(x), value.Describe(y))
	return value.Value{}
}

// update is binary for a compound assignment, which works in place on an array that keeps its shape and type.
func (t *thread) update(o *operator, old, operand value.Value) value.Value {
	if old.Kind() != value.ArrayKind || old.IsShort() {
		return t.binary(o, old, operand)
	}
	v := t.binary(o, old, operand)
	if a, b := old.Array(), v.Array(); b != nil && a.Elem() == b.Elem() && slices.Equal(a.Shape(), b.Shape()) {
		copy(array.Overwrite[uint8](a), array.Read[uint8](b))
		return old
	}
	return v
}

// isProduct reports whether x * y may be a matrix product. Two vecs of one length multiply element by element.
func isProduct(x, y value.Value) bool {
	a, b := x.Array(), y.Array()
	return a != nil && b != nil && (value.Rank(a.Shape()) > 1 || !slices.Equal(a.Shape(), b.Shape()))
}

func isSquare(v value.Value) bool {
	a := v.Array()
	return a != nil && value.Rank(a.Shape()) == 2 && a.Extent(0) == a.Extent(1)
}

func (t *thread) product(site *callSite, x, y value.Value) value.Value {
	result := t.callLibrary(site, stdlib.MatrixProduct, x, y)
	if site.device && (x.IsShort() || y.IsShort()) {
		return shortIfItFits(result)
	}
	return result
}

func (t *thread) callLibrary(site *callSite, name string, args ...value.Value) value.Value {
	return t.call(site, t.lookup(name), args, nil)
}
