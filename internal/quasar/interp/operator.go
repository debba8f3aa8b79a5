package interp

import (
	"cmp"
	"slices"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/quasar/numeric"
	"github.com/blazar-lang/blazar/internal/quasar/stdlib"
	"github.com/blazar-lang/blazar/internal/quasar/syntax"
	"github.com/blazar-lang/blazar/internal/quasar/value"
)

func (c *compiler) operatorSite(e syntax.Expr) *callSite {
	return &callSite{at: e.Span(), device: c.Device, offer: c.newSite(e)}
}

func (c *compiler) unary(e *syntax.Unary) evaluator {
	if literal, ok := e.X.(*syntax.IntLit); ok && e.Op == syntax.Negate {
		return constant(value.Int(-int(literal.Value)))
	}
	operand, fn, site := c.expr(e.X), numeric.Operator(e.Op), c.operatorSite(e)
	return func(f *frame) value.Value {
		switch x := operand(f); {
		case e.Op == syntax.Negate && x.IsInt():
			return value.Int(-x.Int())
		case e.Op == syntax.Negate && x.IsScalar():
			return value.Scalar(x.Elem(), -x.Float())
		case e.Op == syntax.Not && (x.IsInt() || !x.IsNumber() && !x.IsIndexable()):
			return value.Bool(!f.t.truth(&site.at, x))
		default:
			return f.t.apply(site, fn, x)
		}
	}
}

func (c *compiler) binary(e *syntax.Binary) evaluator {
	left, right, op := c.expr(e.X), c.expr(e.Y), e.Op
	fn, site := numeric.BinaryOperator(op, e.X, e.Y), c.operatorSite(e)
	if op != syntax.And && op != syntax.Or {
		return func(f *frame) value.Value { return f.t.binary(site, op, fn, left(f), right(f)) }
	}
	return func(f *frame) value.Value {
		t, x := f.t, left(f)
		if x.IsIndexable() {
			return t.apply(site, fn, x, right(f))
		}
		holds := t.truth(&site.at, x)
		if holds == (op == syntax.Or) {
			return value.Bool(holds)
		}
		y := right(f)
		if y.IsIndexable() {
			return t.apply(site, fn, value.Bool(holds), y)
		}
		return value.Bool(t.truth(&site.at, y))
	}
}

// binary applies an operator. What op does to numbers is fn, whose commonest cases are repeated here for speed.
func (t *thread) binary(site *callSite, op syntax.Op, fn *numeric.Func, x, y value.Value) value.Value {
	var a, b float64
	switch {
	case x.IsInt() && y.IsInt():
		switch op {
		case syntax.Add:
			return value.Int(x.Int() + y.Int())
		case syntax.Sub:
			return value.Int(x.Int() - y.Int())
		case syntax.Mul, syntax.ElemMul:
			return value.Int(x.Int() * y.Int())
		}
		if op.IsComparison() {
			return value.Bool(compare(op, x.Int(), y.Int()))
		}
		a, b = t.widened(x), t.widened(y)
	case x.Elem() == t.scalar && y.Elem() == t.scalar:
		a, b = x.Float(), y.Float()
	case x.Elem() == t.scalar && y.IsInt():
		a, b = x.Float(), t.widened(y)
	case x.IsInt() && y.Elem() == t.scalar:
		a, b = t.widened(x), y.Float()
	default:
		return t.generalBinary(site, op, fn, x, y)
	}
	// Rounding the float64 result of two float32s gives the correctly rounded float32 result.
	switch op {
	case syntax.Add:
		return value.Scalar(t.scalar, a+b)
	case syntax.Sub:
		return value.Scalar(t.scalar, a-b)
	case syntax.Mul, syntax.ElemMul:
		return value.Scalar(t.scalar, a*b)
	case syntax.Div, syntax.ElemDiv:
		return value.Scalar(t.scalar, a/b)
	}
	if op.IsComparison() {
		return value.Bool(compare(op, a, b))
	}
	return t.apply(site, fn, x, y)
}

func (t *thread) widened(n value.Value) float64 {
	if t.scalar == array.Float32 {
		return float64(float32(n.Int()))
	}
	return float64(n.Int())
}

func compare[T cmp.Ordered](op syntax.Op, a, b T) bool {
	switch op {
	case syntax.Equal:
		return a == b
	case syntax.NotEqual:
		return a != b
	case syntax.Less:
		return a < b
	case syntax.LessEqual:
		return a <= b
	case syntax.Greater:
		return a > b
	default:
		return a >= b
	}
}

func (t *thread) generalBinary(site *callSite, op syntax.Op, fn *numeric.Func, x, y value.Value) value.Value {
	isData := func(v value.Value) bool { return v.IsNumber() || v.IsIndexable() }
	xText, yText := x.Kind() == value.StringKind, y.Kind() == value.StringKind
	switch {
	case op == syntax.Mul && isProduct(x, y):
		return t.product(site, x, y)
	case op == syntax.Pow && isSquare(x) && y.IsNumber():
		return t.callLibrary(site, stdlib.MatrixPower, x, y)
	case isData(x) && isData(y):
		return t.apply(site, fn, x, y)
	case op == syntax.Add && (xText || yText):
		return t.join(site.at, x, y)
	case op.IsComparison() && xText && yText:
		return value.Bool(compare(op, x.Text(), y.Text()))
	case op == syntax.Equal || op == syntax.NotEqual:
		same := x.Same(y) || x.Type() != nil && y.Type() != nil && x.Type().Equal(y.Type())
		return value.Bool(same == (op == syntax.Equal))
	}
	t.failf(site.at, "cannot apply `%s` to %s and %s", op, value.Describe(x), value.Describe(y))
	return value.Value{}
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
