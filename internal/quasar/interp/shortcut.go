package interp

import (
	"math"

	"github.com/blazar-lang/blazar/internal/quasar/value"
)

// A shortcut does the commonest calls of a library function of one or two arguments, for which calling it would
// take longer than the work. It returns the zero Value for any other call. A single argument is given twice.
type shortcut func(t *thread, site *callSite, x, y value.Value) value.Value

// shortcutFor returns nil if the call has none. What element-wise functions do is defined in package numeric.
func shortcutFor(name string, arguments int) shortcut {
	type call struct {
		name      string
		arguments int
	}
	switch (call{name, arguments}) {
	case call{"numel", 1}:
		return func(_ *thread, _ *callSite, x, _ value.Value) value.Value { return value.Int(x.Len()) }
	case call{"int", 1}:
		return quickInt
	case call{"size", 2}:
		return quickSize
	case call{"horzcat", 2}:
		return appendRow
	case call{"min", 2}:
		return onNumbers(func(a, b int) int { return min(a, b) }, func(a, b float64) float64 { return chosen(a < b, a, b) })
	case call{"max", 2}:
		return onNumbers(func(a, b int) int { return max(a, b) }, func(a, b float64) float64 { return chosen(a > b, a, b) })
	case call{"and", 2}:
		return onNumbers(func(a, b int) int { return a & b }, nil)
	case call{"or", 2}:
		return onNumbers(func(a, b int) int { return a | b }, nil)
	case call{"xor", 2}:
		return onNumbers(func(a, b int) int { return a ^ b }, nil)
	case call{"shl", 2}:
		return onNumbers(func(a, n int) int { return a << (n & 31) }, nil)
	case call{"shr", 2}:
		return onNumbers(func(a, n int) int { return a >> (n & 31) }, nil)
	case call{"abs", 1}:
		return onNumbers(func(a, _ int) int { return max(a, -a) }, func(a, _ float64) float64 { return math.Abs(a) })
	case call{"float", 1}:
		return onNumbers(nil, func(a, _ float64) float64 { return a })
	case call{"floor", 1}:
		return onNumbers(nil, func(a, _ float64) float64 { return math.Floor(a) })
	case call{"ceil", 1}:
		return onNumbers(nil, func(a, _ float64) float64 { return math.Ceil(a) })
	case call{"round", 1}:
		return onNumbers(nil, func(a, _ float64) float64 { return math.Round(a) })
	case call{"sqrt", 1}:
		return onNumbers(nil, func(a, _ float64) float64 { return math.Sqrt(a) })
	}
	return nil
}

// onNumbers makes a shortcut of what a function does to ints and to scalars. Either may be nil.
//
//go:noinline
func onNumbers(onInts func(a, b int) int, onScalars func(a, b float64) float64) shortcut {
	return func(t *thread, _ *callSite, x, y value.Value) (n value.Value) {
		if onInts != nil && x.IsInt() && y.IsInt() {
			return value.Int(onInts(x.Int(), y.Int()))
		}
		a, isReal := t.real(x)
		if b, alsoReal := t.real(y); isReal && alsoReal && onScalars != nil {
			if result := onScalars(a, b); !math.IsNaN(result) { // which a checked run must see
				n = value.Scalar(t.scalar, result)
			}
		}
		return n
	}
}

// chosen skips NaN, as min and max do.
func chosen(first bool, a, b float64) float64 {
	if first || math.IsNaN(b) {
		return a
	}
	return b
}

func quickInt(_ *thread, _ *callSite, x, _ value.Value) (n value.Value) {
	if x.IsInt() || x.IsScalar() {
		n = value.Int(indexOf(x))
	}
	return n
}

func quickSize(_ *thread, _ *callSite, x, d value.Value) (n value.Value) {
	if x.IsIndexable() && d.IsInt() && d.Int() >= 0 {
		n = value.Int(extent(x.Shape(), d.Int()))
	}
	return n
}
