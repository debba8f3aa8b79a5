package interp

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/quasar/numeric"
	"github.com/blazar-lang/blazar/internal/quasar/syntax"
	"github.com/blazar-lang/blazar/internal/quasar/value"
	"github.com/blazar-lang/blazar/internal/source"
)

// apply maps fn over numbers, arrays and cell arrays.
func (t *thread) apply(site *callSite, fn *numeric.Func, operands ...value.Value) value.Value {
	var numbers [numeric.MaxArgs]numeric.Number
	for i, v := range operands {
		if !v.IsNumber() {
			return t.applyNested(site, fn, operands, 0)
		}
		numbers[i] = v.Number()
	}
	n, err := fn.Apply(t.scalar, numbers[:len(operands)]...)
	t.check(site.at, err)
	return value.OfNumber(n)
}

func (t *thread) applyNested(site *callSite, fn *numeric.Func, operands []value.Value, depth int) value.Value {
	var cell *value.Cell
	arrays, short := false, false
	for _, v := range operands {
		switch v.Kind() {
		case value.NumberKind:
		case value.ArrayKind:
			arrays, short = true, short || v.IsShort()
		case value.CellKind:
			cell = v.Cell()
		default:
			t.failf(site.at, "`%s` takes numbers or arrays, but got %s", fn.Name, value.Describe(v))
		}
	}
	switch {
	case cell != nil:
		return t.applyToCells(site, fn, operands, cell.Shape, depth)
	case !arrays:
		return t.apply(site, fn, operands...)
	case short:
		return shortIfItFits(value.OfArray(t.applyToArrays(site, fn, operands)))
	default:
		return value.OfArray(t.applyToArrays(site, fn, operands))
	}
}

func (t *thread) applyToCells(site *callSite, fn *numeric.Func, operands []value.Value, shape []int, depth int) value.Value {
	if t.poll(&site.at); depth > value.MaxDepth {
		t.check(site.at, value.ErrTooDeep)
	}
	result, err := value.NewCell(value.Any, shape...)
	t.check(site.at, err)
	for _, v := range operands {
		if c := v.Cell(); c != nil && !slices.Equal(c.Shape, shape) {
			t.sizeMismatch(site, fn, c.Shape, shape)
		}
	}
	items := slices.Clone(operands)
	for i := range result.Items {
		for k, v := range operands {
			if c := v.Cell(); c != nil {
				items[k] = c.Items[i]
			}
		}
		if len(items) == 2 && items[0].Kind() == value.StringKind && (fn == numeric.Equal || fn == numeric.NotEqual) {
			result.Items[i] = value.Bool(items[0].Same(items[1]) == (fn == numeric.Equal))
		} else {
			result.Items[i] = t.unshared(t.applyNested(site, fn, items, depth+1))
		}
	}
	return value.OfCell(result)
}

func (t *thread) sizeMismatch(site *callSite, fn *numeric.Func, a, b []int) {
	t.failf(site.at, "cannot apply `%s` to arrays of sizes %s and %s", fn.Name, array.FormatShape(a), array.FormatShape(b))
}

func (t *thread) applyToArrays(site *callSite, fn *numeric.Func, operands []value.Value) *array.Array {
	t.poll(&site.at)
	shape := t.commonShape(site, fn, operands)
	var result *array.Array
	if v, done := t.offerMap(site, fn, operands); done {
		result = v.Array()
	} else {
		result = t.mapArrays(site, fn, operands, shape)
	}
	if givesTruth(fn) && slices.ContainsFunc(operands, func(v value.Value) bool { return v.Array() != nil && !v.Array().Elem().IsInteger() }) {
		return t.cast(&site.at, result, t.scalar)
	}
	return result
}

func (t *thread) mapArrays(site *callSite, fn *numeric.Func, operands []value.Value, shape []int) *array.Array {
	var full [numeric.MaxArgs]value.Value
	var room [numeric.MaxArgs]numeric.Operand
	inputs := room[:len(operands)]
	for i, v := range operands {
		if full[i] = v; v.IsNumber() {
			inputs[i].Number = v.Number()
		} else {
			inputs[i].Array = t.broadcast(&site.at, v.Array(), shape)
			full[i] = value.OfArray(inputs[i].Array)
		}
	}
	if result := t.arithmetic(site, fn, full[0], full[1]); result != nil {
		return result
	}
	result, err := fn.Map(t.scalar, inputs...)
	t.check(site.at, err)
	return result
}

// givesTruth reports whether fn is a comparison or a logical operator. On arrays other than of
// integers those give scalar elements.
func givesTruth(fn *numeric.Func) bool {
	switch fn {
	case numeric.Equal, numeric.NotEqual, numeric.Less, numeric.LessEqual, numeric.Greater, numeric.GreaterEqual,
		numeric.And, numeric.Or, numeric.Not:
		return true
	}
	return false
}

func (t *thread) cast(at *source.Span, a *array.Array, elem array.Elem) *array.Array {
	b, err := value.CastArray(a, elem)
	t.check(*at, err)
	return b
}

func extent(shape []int, d int) int {
	if d < len(shape) {
		return shape[d]
	}
	return 1
}

// commonShape returns the shape that the array operands broadcast to.
func (t *thread) commonShape(site *callSite, fn *numeric.Func, operands []value.Value) (shape []int) {
	for _, v := range operands {
		a := v.Array()
		switch {
		case a == nil:
		case shape == nil:
			shape = a.Shape()
		case !slices.Equal(shape, a.Shape()):
			common := make([]int, max(len(shape), len(a.Shape())))
			for d := range common {
				m, n := extent(shape, d), a.Extent(d)
				if m != n && m != 1 && n != 1 {
					t.sizeMismatch(site, fn, shape, a.Shape())
				}
				if common[d] = m; m == 1 {
					common[d] = n
				}
			}
			shape = common
		}
	}
	return shape
}

// broadcast returns a with its extents of 1 repeated to fill shape.
func (t *thread) broadcast(at *source.Span, a *array.Array, shape []int) *array.Array {
	if slices.Equal(a.Shape(), shape) {
		return a
	}
	axes := make([]axis, len(shape))
	for d, n := range shape {
		axes[d] = axis{count: n, step: min(1, a.Extent(d)-1)}
	}
	s := selection{at: at, extents: a.Shape(), axes: axes, shape: shape}
	return t.gather(&s, value.OfArray(a), syntax.Checked).Array()
}
