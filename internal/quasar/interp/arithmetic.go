package interp

import (
	"cmp"
	"slices"
	"strings"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/quasar/numeric"
	"github.com/blazar-lang/blazar/internal/quasar/syntax"
	"github.com/blazar-lang/blazar/internal/quasar/value"
)

// What an operator does to numbers is defined in package numeric. The commonest cases are repeated here for speed.

// binary applies an operator.
func (t *thread) binary(o *operator, x, y value.Value) value.Value {
	var a, b float64
	switch {
	case x.IsInt() && y.IsInt():
		if o.op <= syntax.Mul || o.op == syntax.ElemMul {
			return onTwoInts(o.op, x, y)
		} else if o.op.IsComparison() {
			return value.Bool(orderings[o.op]&orderOf(x.Int(), y.Int()) != 0)
		}
		a, b = t.widened(x), t.widened(y)
	case x.Elem() == t.scalar && y.Elem() == t.scalar:
		a, b = x.Float(), y.Float()
	case x.Elem() == t.scalar && y.IsInt():
		a, b = x.Float(), t.widened(y)
	case x.IsInt() && y.Elem() == t.scalar:
		a, b = t.widened(x), y.Float()
	default:
		return t.generalBinary(o, x, y)
	}
	// Rounding the float64 result of two float32s gives the correctly rounded float32 result.
	switch o.op {
	case syntax.Add:
		return value.Scalar(t.scalar, a+b)
	case syntax.Sub:
		return value.Scalar(t.scalar, a-b)
	case syntax.Mul, syntax.ElemMul:
		return value.Scalar(t.scalar, a*b)
	case syntax.Div, syntax.ElemDiv:
		return value.Scalar(t.scalar, a/b)
	}
	if o.op.IsComparison() {
		return value.Bool(orderings[o.op]&orderOf(a, b) != 0)
	}
	return t.apply(&o.site, o.fn, x, y)
}

func (t *thread) widened(n value.Value) float64 {
	if t.scalar == array.Float32 {
		return float64(float32(n.Int()))
	}
	return float64(n.Int())
}

// onTwoInts adds or subtracts, and for any other operator multiplies.
func onTwoInts(op syntax.Op, x, y value.Value) value.Value {
	n := x.Int() * y.Int()
	switch op {
	case syntax.Add:
		n = x.Int() + y.Int()
	case syntax.Sub:
		n = x.Int() - y.Int()
	}
	return value.Int(n)
}

// ordering is a set of the ways in which one value may stand to another.
type ordering uint8

const (
	below ordering = 1 << iota
	equal
	above
	unordered
)

// orderings says for which each comparison holds.
var orderings = [...]ordering{
	syntax.Equal: equal, syntax.NotEqual: below | above | unordered,
	syntax.Less: below, syntax.LessEqual: below | equal, syntax.Greater: above, syntax.GreaterEqual: above | equal,
}

func orderOf[T int | float64](a, b T) ordering {
	switch {
	case a < b:
		return below
	case a > b:
		return above
	case a == b:
		return equal
	default:
		return unordered
	}
}

func orderOfText(a, b string) ordering {
	const short = 16 // up to which a call would take longer than the comparison
	if len(a) > short && len(b) > short {
		return orderOf(strings.Compare(a, b), 0)
	}
	for i := range min(len(a), len(b)) {
		if a[i] != b[i] {
			return orderOf(int(a[i]), int(b[i]))
		}
	}
	return orderOf(len(a), len(b))
}

// onInts holds the functions of two ints that have a quick form.
var onInts = map[string]func(a, b int) int{
	"min": func(a, b int) int { return min(a, b) },
	"max": func(a, b int) int { return max(a, b) },
	"and": func(a, b int) int { return a & b },
	"or":  func(a, b int) int { return a | b },
	"xor": func(a, b int) int { return a ^ b },
	"mod": func(a, b int) int {
		if b == 0 {
			return 0
		}
		return int(int32(a) % int32(b))
	},
}

// arithmetic does + - * / where the arrays have one shape and the result has their elements, which is most of the
// work on arrays and on the positions of a kernel. Otherwise it returns nil.
func (t *thread) arithmetic(site *callSite, fn *numeric.Func, x, y value.Value) *array.Array {
	if fn != numeric.Add && fn != numeric.Sub && fn != numeric.Mul && fn != numeric.Div {
		return nil
	}
	model := cmp.Or(x.Array(), y.Array())
	suits := func(v value.Value) bool {
		if a := v.Array(); a != nil {
			return a.Elem() == model.Elem() && slices.Equal(a.Shape(), model.Shape())
		}
		return v.IsInt() || v.Elem() == model.Elem()
	}
	if model == nil || model.Elem() != t.scalar && (model.Elem() != array.Int32 || fn == numeric.Div) || !suits(x) || !suits(y) {
		return nil
	}
	result := t.newArray(&site.at, model.Elem(), model.Shape()...)
	switch model.Elem() {
	case array.Int32:
		arithmeticOf(fn, array.Overwrite[int32](result), x, y)
	case array.Float32:
		arithmeticOf(fn, array.Overwrite[float32](result), x, y)
	default:
		arithmeticOf(fn, array.Overwrite[float64](result), x, y)
	}
	return result
}

func arithmeticOf[T int32 | float32 | float64](fn *numeric.Func, out []T, left, right value.Value) {
	// A number is spread over the output, where each copy is read just before it is replaced.
	elements := func(operand value.Value) []T {
		if a := operand.Array(); a != nil {
			return array.Read[T](a)
		}
		fill(out, T(operand.Float()))
		return out
	}
	x, y := elements(left)[:len(out)], elements(right)[:len(out)]
	switch fn {
	case numeric.Add:
		for i := range out {
			out[i] = x[i] + y[i]
		}
	case numeric.Sub:
		for i := range out {
			out[i] = x[i] - y[i]
		}
	case numeric.Mul:
		for i := range out {
			out[i] = x[i] * y[i]
		}
	default:
		for i := range out {
			out[i] = x[i] / y[i]
		}
	}
}

func fill[T any](out []T, x T) {
	for i := range out {
		out[i] = x
	}
}
