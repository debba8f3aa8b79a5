package interp

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/quasar/numeric"
	"github.com/blazar-lang/blazar/internal/quasar/stdlib"
	"github.com/blazar-lang/blazar/internal/quasar/syntax"
	"github.com/blazar-lang/blazar/internal/quasar/value"
	"github.com/blazar-lang/blazar/internal/source"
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

func (c *compiler) unary(e *syntax.Unary) evaluator {
	if literal, ok := e.X.(*syntax.IntLit); ok && e.Op == syntax.Negate {
		return constant(value.Int(-int(literal.Value)))
	}
	operand, o := c.expr(e.X), c.operator(e, e.Op, numeric.Operator(e.Op))
	return func(f *frame) value.Value {
		switch x := operand(f); {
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

func (c *compiler) binary(e *syntax.Binary) evaluator {
	left, right := c.operand(e.X), c.operand(e.Y)
	o := c.operator(e, e.Op, numeric.BinaryOperator(e.Op, e.X, e.Y))
	switch {
	case e.Op == syntax.And || e.Op == syntax.Or:
		return o.logical(left, right)
	case e.Op.IsComparison():
		return o.comparison(left, right)
	}
	return func(f *frame) value.Value {
		x, y := left.in(f), right.in(f)
		if x.IsInt() && y.IsInt() && o.op <= syntax.Mul {
			return onTwoInts(o.op, x, y)
		} else if x.Kind() == value.StringKind && o.op == syntax.Add {
			return f.t.concatenate(&o.site.at, x, y)
		}
		return f.t.binary(o, x, y)
	}
}

//go:noinline
func (o *operator) comparison(left, right *operand) evaluator {
	wanted := orderings[o.op]
	return func(f *frame) value.Value {
		switch x, y := left.in(f), right.in(f); {
		case x.IsInt() && y.IsInt():
			return value.Bool(wanted&orderOf(x.Int(), y.Int()) != 0)
		case x.Kind() == value.StringKind && y.Kind() == value.StringKind:
			a, b := x.Text(), y.Text()
			if len(a) != len(b) && o.op <= syntax.NotEqual {
				return value.Bool(o.op == syntax.NotEqual)
			} else if a != "" && b != "" && a[0] != b[0] {
				return value.Bool(wanted&orderOf(int(a[0]), int(b[0])) != 0)
			}
			return value.Bool(wanted&orderOfText(a, b) != 0)
		case y == value.Null && o.op <= syntax.NotEqual:
			return value.Bool((x == y) == (o.op == syntax.Equal))
		default:
			return f.t.binary(o, x, y)
		}
	}
}

//go:noinline
func (o *operator) logical(left, right *operand) evaluator {
	return func(f *frame) value.Value {
		t, x := f.t, left.in(f)
		if x.IsInt() && (x.Int() != 0) == (o.op == syntax.Or) {
			return value.Bool(o.op == syntax.Or)
		} else if x.IsIndexable() {
			return t.apply(&o.site, o.fn, x, right.in(f))
		}
		holds := t.truth(&o.site.at, x)
		if holds == (o.op == syntax.Or) {
			return value.Bool(holds)
		}
		y := right.in(f)
		if y.IsIndexable() {
			return t.apply(&o.site, o.fn, value.Bool(holds), y)
		}
		return value.Bool(t.truth(&o.site.at, y))
	}
}

// generalBinary applies an operator to anything but two real numbers.
func (t *thread) generalBinary(o *operator, x, y value.Value) value.Value {
	isData := func(v value.Value) bool { return v.IsNumber() || v.IsIndexable() }
	xText, yText := x.Kind() == value.StringKind, y.Kind() == value.StringKind
	switch op, site := o.op, &o.site; {
	case xText && yText && op.IsComparison():
		return value.Bool(orderings[op]&orderOfText(x.Text(), y.Text()) != 0)
	case op == syntax.Add && (xText || yText):
		return t.concatenate(&site.at, x, y)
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
	switch {
	case old.Kind() == value.StringKind && o.op == syntax.Add:
		return t.concatenate(&o.site.at, old, operand)
	case old.Kind() != value.ArrayKind || old.IsShort():
		return t.binary(o, old, operand)
	}
	v := t.binary(o, old, operand)
	if a, b := old.Array(), v.Array(); b != nil && a.Elem() == b.Elem() && slices.Equal(a.Shape(), b.Shape()) {
		copy(array.Overwrite[uint8](a), array.Read[uint8](b))
		return old
	}
	return v
}

func (t *thread) concatenate(at *source.Span, x, y value.Value) value.Value {
	text, err := value.Concatenate(x, y)
	if err != nil {
		t.raise(*at, err)
	}
	return text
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
