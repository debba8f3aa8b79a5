package interp

import (
	"cmp"
	"slices"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/quasar/numeric"
	"github.com/blazar-lang/blazar/internal/quasar/syntax"
	"github.com/blazar-lang/blazar/internal/quasar/value"
)

// What an operator does to numbers is defined in package numeric. The commonest cases are repeated here for speed.

// opcodes gives the quick way of each operator that has one.
var opcodes = [syntax.Not]opcode{
	syntax.Add: opAdd, syntax.Sub: opSub, syntax.Mul: opMul, syntax.ElemMul: opMul, syntax.Div: opDiv, syntax.ElemDiv: opDiv,
	syntax.Equal: opEqual, syntax.NotEqual: opEqual,
	syntax.Less: opOrder, syntax.LessEqual: opOrder, syntax.Greater: opOrder, syntax.GreaterEqual: opOrder,
}

// binary applies an operator.
func (t *thread) binary(o *operator, x, y value.Value) value.Value {
	a, isReal := t.real(x)
	b, alsoReal := t.real(y)
	switch op, areInts := opcodes[o.op], x.IsInt() && y.IsInt(); {
	case areInts && op == opAdd:
		return value.Int(x.Int() + y.Int())
	case !isReal || !alsoReal || op < opAdd || op > opDiv || areInts:
		return t.generalBinary(o, x, y)
	default:
		return value.Scalar(t.scalar, onReals(op, a, b))
	}
}

// onReals does + - * or /. Rounding the float64 result of two float32s gives the correctly rounded float32 result.
func onReals(op opcode, a, b float64) float64 {
	switch op {
	case opAdd:
		return a + b
	case opSub:
		return a - b
	case opMul:
		return a * b
	default:
		return a / b
	}
}

// real returns a scalar, or the scalar that an int becomes, and reports whether v is either.
func (t *thread) real(v value.Value) (float64, bool) {
	if v.IsScalar() {
		return v.ScalarFloat(), true
	}
	if t.scalar == array.Float32 {
		return float64(float32(v.Int())), v.IsInt()
	}
	return float64(v.Int()), v.IsInt()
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
var orderings = [syntax.Not]ordering{
	syntax.Equal: equal, syntax.NotEqual: below | above | unordered,
	syntax.Less: below, syntax.LessEqual: below | equal, syntax.Greater: above, syntax.GreaterEqual: above | equal,
}

// admits compares two ints, without a branch.
func (wanted ordering) admits(a, b int) bool {
	return wanted>>((value.Bool(a >= b).Int()+value.Bool(a > b).Int())&3)&1 != 0
}

func orderOf(a, b float64) ordering {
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

// decisive returns two ints that are in the order of two strings.
func decisive(a, b string) (int, int) {
	for i := range min(len(a), len(b)) {
		if a[i] != b[i] {
			return int(a[i]), int(b[i])
		}
	}
	return len(a), len(b)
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
